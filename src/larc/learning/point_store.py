"""The rooms' points during training. They wait in a file, so that memory does not grow with the number of scans."""

import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from larc.concepts.config import Architecture
from larc.concepts.designs import DESIGNS
from larc.concepts.object_points import ObjectPoints
from larc.concepts.room import Room
from larc.files import at
from larc.networks.arrays import map_arrays
from larc.scene.geometry import Array


class PointStore:
    def __init__(self, shape: Architecture, folder: Path) -> None:
        """The file is beside `folder`, since the system's temporary folder may be memory. It goes with the store."""
        self._sample = partial(DESIGNS[shape.encoders].sample_points, shape)
        self._folder = next(parent for parent in (folder.resolve(), *folder.resolve().parents) if parent.is_dir())
        self._file: Any = None

    def take(self, room: Room) -> Callable[[], ObjectPoints | None]:
        """Relieve a room of its points; the result reads them back."""
        with at(self._folder):
            places, room.points = map_arrays(self._write, self._sample(room)), None
        return partial(map_arrays, lambda read: read(), places)

    def _write(self, array: Array) -> Callable[[], Array]:
        self._file = self._file or tempfile.TemporaryFile(dir=self._folder)  # noqa: SIM115
        start, shape, kind = self._file.seek(0, 2), array.shape, array.dtype
        self._file.write(np.ascontiguousarray(array).data)
        self._file.flush()

        def read() -> Array:
            self._file.seek(start)
            self._file.readinto((copy := np.empty(shape, kind)).data)
            return copy

        return read
