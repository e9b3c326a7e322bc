"""Checkpoints from before PyTorch 1.6, as VoteNet's are. torch itself now reads those only by running their code."""

import math
import pickle
from collections import OrderedDict
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from larc.scene.geometry import Array

_STORAGES = {"FloatStorage": "<f4", "DoubleStorage": "<f8", "HalfStorage": "<f2", "LongStorage": "<i8"}
_HEADERS = 3  # pickles: a magic number, a version, and the writer's machine
_COUNT_BYTES = 8


class _TensorsOnly(pickle.Unpickler):
    """It calls nothing that the file names. A tensor is a view of a storage, which the file's end fills in."""

    def __init__(self, file: BinaryIO, storages: dict[str, Array], most_bytes: int) -> None:
        super().__init__(file)
        self._storages, self._bytes_left = storages, most_bytes

    def find_class(self, module: str, name: str) -> Any:
        if (module, name) == ("collections", "OrderedDict"):
            return OrderedDict
        if (module, name) == ("torch._utils", "_rebuild_tensor_v2"):
            return lambda *arguments: _view(*arguments[:4])
        if module == "torch" and name in _STORAGES:
            return _STORAGES[name]
        raise pickle.UnpicklingError(name)

    def persistent_load(self, saved: Any) -> Array:
        _, kind, key, _, count, part_of = saved
        if kind not in _STORAGES.values() or part_of is not None or count < 0:
            raise pickle.UnpicklingError(key)
        if key not in self._storages:
            self._bytes_left -= count * np.dtype(kind).itemsize
            if self._bytes_left < 0:
                raise pickle.UnpicklingError(key)
            self._storages[key] = np.zeros(count, kind)
        return self._storages[key]


def _view(storage: Array, offset: int, shape: tuple[int, ...], strides: tuple[int, ...]) -> Array:
    if math.prod(shape) > storage.size:
        raise pickle.UnpicklingError(shape)
    return np.ndarray(
        shape, storage.dtype, storage, offset * storage.itemsize, [its * storage.itemsize for its in strides]
    )


def read_early_checkpoint(path: Path) -> Any:
    """What was saved, with numpy arrays for its tensors."""
    storages: dict[str, Array] = {}
    with path.open("rb") as file:
        *_, saved, keys = (_TensorsOnly(file, storages, path.stat().st_size).load() for _ in range(_HEADERS + 2))
        for storage in map(storages.__getitem__, keys):
            file.read(_COUNT_BYTES)
            if file.readinto(storage) != storage.nbytes:
                raise EOFError
    return saved
