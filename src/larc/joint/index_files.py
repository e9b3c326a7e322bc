"""An index on disk: parts that never change, and a list of them that is replaced whole."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

import msgspec
import numpy as np
import safetensors.numpy

from larc.errors import LarcError
from larc.files import at, parse_json, read_text, write_whole
from larc.scene.geometry import Array
from larc.scene.scene import Scene

FORMAT_VERSION = 1
MANIFEST = "index.json"
_SCORES_AT_ONCE = 4_000_000
_LARGE = 50_000  # vectors

Side = Literal["things", "captions"]


class PartEntry(msgspec.Struct):
    number: int
    side: Side
    replaced: list[int] = []  # rows that a later part has a newer form of


class Manifest(msgspec.Struct):
    format_version: int
    pretrained: str  # the joint model's name; empty if the index holds a copy of its space
    parts: list[PartEntry]
    room_files: dict[str, str] = {}  # by id, of the rooms that are named after their files

    @classmethod
    def read(cls, folder: Path) -> Manifest:
        with at(folder / MANIFEST):
            fields = parse_json(read_text(folder / MANIFEST))
            if isinstance(fields, dict) and (version := fields.get("format_version")) != FORMAT_VERSION:
                raise LarcError(f"format version {version!r:.20} is not one that this larc reads; upgrade larc")
            try:
                return msgspec.convert(fields, cls)
            except msgspec.ValidationError as error:
                raise LarcError(f"the index is damaged: {error}") from None

    def write(self, folder: Path) -> None:
        write_whole(folder / MANIFEST, msgspec.json.encode(self) + b"\n")


@dataclass(frozen=True)
class Part:
    """Items that were added together. Each has a vector, a JSON record, and a source with that source's version."""

    path: Path
    _arrays: dict[str, Array] = field(default_factory=dict, compare=False, repr=False)  # each read when first needed

    @classmethod
    def numbered(cls, folder: Path, number: int) -> Part:
        return cls(folder / f"part-{number:06}.safetensors")

    def write(self, vectors: Array, items: list[Any], sources: list[tuple[str, str]], rooms: list[Scene]) -> None:
        arrays: dict[str, Array] = {"vectors": vectors.astype(np.float16, order="C")}
        for name, records in (("items", items), ("sources", sources), ("rooms", [room.to_dict() for room in rooms])):
            text = np.frombuffer(b"\n" + msgspec.json.Encoder().encode_lines(records), np.uint8)
            arrays |= {name: text, f"{name}.breaks": np.flatnonzero(text == ord("\n"))}
        write_whole(self.path, safetensors.numpy.save(arrays))

    def __len__(self) -> int:
        return len(self._array("items.breaks")) - 1

    def record(self, table: str, row: int) -> Any:
        start, end = self._array(f"{table}.breaks")[row : row + 2]
        return msgspec.json.decode(self._array(table)[start:end].data)

    def sources(self) -> list[tuple[str, str]]:
        return msgspec.json.Decoder(tuple[str, str]).decode_lines(self._array("sources").data)

    def nearest(self, queries: Array, top: int, left_out: list[int]) -> Iterator[tuple[list[float], list[int]]]:
        """For each query, the cosines and the rows of the `top` nearest vectors, in no order."""
        step, top = max(_SCORES_AT_ONCE // len(self), 1), min(top, len(self) - len(left_out))
        for start in range(0, len(queries), step):
            cosines = self._cosines(queries[start : start + step])
            cosines[:, left_out] = -np.inf
            rows = cosines.argpartition(-top, 1)[:, len(self) - top :]
            yield from zip(np.take_along_axis(cosines, rows, 1).tolist(), rows.tolist(), strict=True)

    def _cosines(self, queries: Array) -> Array:
        # numpy has no quick product of 16-bit floats. Where torch is at hand, one query needs no wider copy.
        if len(queries) == 1 and len(self) > _LARGE and (torch := sys.modules.get("torch")):
            vectors = torch.from_numpy(self._array("vectors"))
            return torch.mv(vectors, torch.tensor(queries[0]).half()).float().numpy()[None]
        return queries @ self._wide_vectors.T

    @cached_property
    def _wide_vectors(self) -> Array:
        return self._read("vectors").astype(np.float32)

    def _array(self, name: str) -> Array:
        if name not in self._arrays:
            self._arrays[name] = self._read(name)
        return self._arrays[name]

    def _read(self, name: str) -> Array:
        with at(self.path):
            try:
                with safetensors.safe_open(self.path, "np") as file:
                    return file.get_tensor(name)
            except safetensors.SafetensorError:
                raise LarcError("the file is damaged") from None
