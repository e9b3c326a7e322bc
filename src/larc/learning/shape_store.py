"""The rooms' points during training. They wait in a file, so that memory does not grow with the number of scans."""

from __future__ import annotations

import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import torch
from torch import Tensor

from larc.devices import map_leaves
from larc.files import at
from larc.reasoning.network import Network, Shape
from larc.reasoning.room import Room
from larc.reasoning.shapes import Shapes
from larc.reasoning.vocabulary import Concepts


class ShapeStore:
    def __init__(self, shape: Shape, folder: Path) -> None:
        """The file has no name, and goes when the store does. A temporary folder will not do, as it may be memory."""
        with torch.random.fork_rng([]):
            self._network = Network(shape, Concepts([], [], [], [], []))  # only to group the points
        self._folder = next(parent for parent in (folder.resolve(), *folder.resolve().parents) if parent.is_dir())
        self._file: Any = None

    def take(self, room: Room) -> Callable[[], Shapes | None]:
        """Relieve a room of its points; the result reads them back."""
        with at(self._folder):
            places, room.points = map_leaves(self._write, self._network.shapes(room)), None
        return partial(map_leaves, lambda read: read(), places)

    def _write(self, tensor: Tensor) -> Callable[[], Tensor]:
        self._file = self._file or tempfile.TemporaryFile(dir=self._folder)  # noqa: SIM115
        start, shape, kind = self._file.seek(0, 2), tensor.shape, tensor.dtype
        self._file.write(tensor.contiguous().numpy().data)
        self._file.flush()

        def read() -> Tensor:
            self._file.seek(start)
            self._file.readinto((copy := torch.empty(shape, dtype=kind)).numpy().data)
            return copy

        return read
