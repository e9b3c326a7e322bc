"""NumPy's files: one array of columns, or arrays with names."""

from pathlib import Path

import numpy as np

from larc.formats.scans.columns import from_fields, from_table
from larc.scene.cloud import Cloud


def read_npy(path: Path) -> Cloud:
    return from_table(np.array(np.load(path, mmap_mode="r")))  # mapping checks the header against the file's length


def read_npz(path: Path) -> Cloud:
    with path.open("rb") as file, np.load(file) as arrays:
        return from_table(arrays[arrays.files[0]]) if len(arrays.files) == 1 else from_fields(arrays)
