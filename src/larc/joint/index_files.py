"""An index on disk: parts that never change, and a list of them that is replaced whole."""

import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, NamedTuple

import msgspec
import numpy as np
import safetensors.numpy

from larc.errors import LarcError
from larc.files import at, parse_json, write_whole
from larc.scene.geometry import Array

FORMAT_VERSION = 2
MANIFEST, LOCK, PART_NAMES = "index.json", ".lock", "part-*.safetensors"
_READABLE_VERSIONS = (1, 2)  # the second only adds fields and tables
_SCORES_AT_ONCE = 4_000_000
_LARGE = 50_000  # vectors

Side = Literal["things", "captions"]
Source = tuple[str, str]  # the name of a photo, a room, an array or a caption, and its version


class PartEntry(msgspec.Struct, omit_defaults=True):
    number: int
    side: Side
    replaced: list[int] = []  # rows that a later part has a newer form of; only format 1 left them in place


class Manifest(msgspec.Struct):
    format_version: int
    pretrained: str  # the joint model's name; empty if the index holds a copy of its space
    parts: list[PartEntry]
    room_files: dict[str, str] = {}  # by id, of the rooms that are named after their files
    origins: dict[str, str] = {}  # by name, the file that a room was read from, or the link that led to a photo
    last_number: int = 0  # no number is used twice, since a reader may still hold the old part

    @classmethod
    def decoded(cls, content: bytes) -> Manifest:
        fields = parse_json(content.decode("utf-8-sig", "replace"))
        if isinstance(fields, dict) and (version := fields.get("format_version")) not in _READABLE_VERSIONS:
            raise LarcError(f"format version {version!r:.20} is not one that this larc reads; upgrade larc")
        try:
            manifest = msgspec.convert(fields, cls)
        except msgspec.ValidationError as error:
            raise LarcError(f"the index is damaged: {error}") from None
        manifest.last_number = max([manifest.last_number, *(entry.number for entry in manifest.parts)])
        return manifest

    def encoded(self) -> bytes:
        return msgspec.json.encode(msgspec.structs.replace(self, format_version=FORMAT_VERSION)) + b"\n"


class StoredRoom(NamedTuple):
    """A room's row in each of a part's tables of rooms. Format 1 has only the first."""

    scene: bytes = b""
    points: bytes = b""
    summary: bytes = b""


_ROOM_TABLES = ("rooms", "points", "summaries")


class Rows(NamedTuple):
    """What a part holds. An object's item has the number of its `room` in `rooms`."""

    vectors: Array
    items: Sequence[Mapping[str, Any]]
    sources: Sequence[Source]
    rooms: Mapping[int, StoredRoom] = {}

    def only(self, rows: Sequence[int]) -> Rows:
        items = [self.items[row] for row in rows]
        rooms = {item["room"]: self.rooms[item["room"]] for item in items if "room" in item}
        return Rows(self.vectors[rows], items, [self.sources[row] for row in rows], rooms)


@dataclass(frozen=True)
class Part:
    """Items that were added together. Each has a vector, a JSON record, and a source."""

    path: Path
    written: int = 0  # when; it tells apart the parts of an index that was deleted and made again
    _arrays: dict[str, Array] = field(default_factory=dict, compare=False, repr=False)  # each read when first needed

    @classmethod
    def numbered(cls, folder: Path, number: int) -> Part:
        path = folder / f"part-{number:06}.safetensors"
        return cls(path, path.stat().st_mtime_ns if path.exists() else 0)

    def write(self, rows: Rows) -> None:
        arrays: dict[str, Array] = {"vectors": rows.vectors.astype(np.float16, order="C")}
        for name, records in (("items", rows.items), ("sources", rows.sources)):
            text = np.frombuffer(b"\n" + msgspec.json.Encoder().encode_lines(records), np.uint8)
            arrays |= {name: text, f"{name}.breaks": np.flatnonzero(text == ord("\n"))}
        rooms = [rows.rooms.get(number, StoredRoom()) for number in range(max(rows.rooms, default=-1) + 1)]
        for name, cells in zip(_ROOM_TABLES, zip(*rooms, strict=True), strict=False):
            arrays[name] = np.frombuffer(b"\n".join([b"", *cells, b""]), np.uint8)
            arrays[f"{name}.breaks"] = np.cumsum([0, *(len(cell) + 1 for cell in cells)])
        write_whole(self.path, safetensors.numpy.save(arrays))

    def read(self) -> Rows:
        items = self.items()
        rooms = {number: self.room(number) for number in {item["room"] for item in items if "room" in item}}
        return Rows(self._read("vectors"), items, self.sources(), rooms)

    def __len__(self) -> int:
        return len(self._array("items.breaks")) - 1

    def item(self, row: int) -> dict[str, Any]:
        return msgspec.json.decode(self._cell("items", row))

    def items(self) -> list[dict[str, Any]]:
        return msgspec.json.Decoder().decode_lines(self._array("items").data)

    def sources(self) -> list[Source]:
        return msgspec.json.Decoder(Source).decode_lines(self._array("sources").data)

    def room(self, number: int) -> StoredRoom:
        return StoredRoom(self._cell("rooms", number), self._points(number), self.summary(number))

    def summary(self, number: int) -> bytes:
        return self._cell("summaries", number) if "summaries" in self._names else b""

    def nearest(self, queries: Array, top: int, left_out: list[int]) -> Iterator[tuple[list[float], list[int]]]:
        """For each query, the cosines and the rows of the `top` nearest vectors, in no order."""
        step, top = max(_SCORES_AT_ONCE // len(self), 1), min(top, len(self) - len(left_out))
        for start in range(0, len(queries), step):
            cosines = self.cosines(queries[start : start + step])
            cosines[:, left_out] = -np.inf
            rows = cosines.argpartition(-top, 1)[:, len(self) - top :]
            yield from zip(np.take_along_axis(cosines, rows, 1).tolist(), rows.tolist(), strict=True)

    def cosines(self, queries: Array) -> Array:
        # numpy has no quick product of 16-bit floats. Where torch is at hand, one query needs no wider copy.
        if len(queries) == 1 and len(self) > _LARGE and (torch := sys.modules.get("torch")):
            vectors = torch.from_numpy(self._array("vectors"))
            return torch.mv(vectors, torch.tensor(queries[0]).half()).float().numpy()[None]
        return queries @ self._wide_vectors.T

    @cached_property
    def _wide_vectors(self) -> Array:
        return self._read("vectors").astype(np.float32)

    @cached_property
    def _names(self) -> list[str]:
        with self._opened() as file:
            return file.keys()

    def _cell(self, table: str, row: int) -> bytes:
        start, end = self._array(f"{table}.breaks")[row : row + 2]
        return self._array(table)[start + 1 : end].tobytes()

    def _points(self, number: int) -> bytes:
        """They are large, so each room's are read alone."""
        if "points" not in self._names:
            return b""
        start, end = self._array("points.breaks")[number : number + 2].tolist()
        if start + 1 == end:
            return b""
        with self._opened() as file:
            return file.get_slice("points")[start + 1 : end].tobytes()

    def _array(self, name: str) -> Array:
        if name not in self._arrays:
            self._arrays[name] = self._read(name)
        return self._arrays[name]

    def _read(self, name: str) -> Array:
        with self._opened() as file:
            return file.get_tensor(name)

    @contextmanager
    def _opened(self) -> Iterator[Any]:
        with at(self.path):
            try:
                with safetensors.safe_open(self.path, "np") as file:
                    yield file
            except safetensors.SafetensorError:
                raise LarcError("the file is damaged") from None
