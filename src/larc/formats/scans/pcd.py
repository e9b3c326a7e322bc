"""PCD, the Point Cloud Library's format."""

from pathlib import Path

import numpy as np

from larc.errors import LarcError
from larc.formats.scans.columns import from_fields, require_count
from larc.scene.cloud import Cloud


def read(path: Path) -> Cloud:
    from pypcd4 import Encoding, MetaData, PointCloud

    with path.open("rb") as file:
        lines = []
        for line in file:
            lines.append(" ".join(line.decode("utf-8-sig", "replace").split()))
            if lines[-1].startswith("DATA"):
                break
        header = MetaData.parse_header(lines)
        if not header.points:
            raise LarcError("the cloud has no points")
        if header.data == Encoding.ASCII:
            # Any white space parts the numbers, and 64 bits keep a packed colour whole under either of its types.
            kinds = header.build_dtype()
            wide = [(name, float if kinds[name].kind == "f" else np.int64) for name in kinds.names or ()]
            rows = np.loadtxt(file, wide, ndmin=1)
        else:
            rows = np.atleast_1d(PointCloud.from_path(path).pc_data)
    require_count(header.points, len(rows))
    return from_fields({name: rows[name] for name in rows.dtype.names or ()})
