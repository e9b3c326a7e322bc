"""The triples that a user gives in the viewer, with the rooms that they are about."""

import hashlib
import json
import re
import shlex
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import lru_cache
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple

from filelock import FileLock

from larc.errors import LarcError
from larc.files import as_json_lines, at, json_lines, read_text, write_whole
from larc.formats.utterances import written_position
from larc.scene.scene import Scene

_DIGEST_LENGTH = 8


class Correction(NamedTuple):
    key: str  # stands for its row, wherever in the file that comes to be
    text: str
    target: str  # an id
    viewer: tuple[float, ...] | None  # where the speaker stood, if the sentence depends on that
    room: Scene  # as it then was


class Corrections:
    """An utterance file, and a file of rooms beside it. Several viewers may share them.

    Args:
        path: The utterance file. It need not exist yet.
        model: The name of the model that the corrections are for.
    """

    def __init__(self, path: Path, model: str) -> None:
        # JSON keeps any sentence, label or id as text, where a spreadsheet would run a CSV's formulas.
        if path.suffix.lower() != ".jsonl" or not path.parent.is_dir():
            raise LarcError(f"{path}: corrections go in a .jsonl file, in a folder that exists")
        self.path, self.rooms, self.model = path, path.with_suffix(".rooms.jsonl"), model
        self._about = lru_cache(1)(self._read_about)
        self._rows()

    @property
    def command(self) -> str:
        """What carries the corrections to other rooms. It writes a new folder each time."""
        stem = self.path.with_suffix("")
        names = (f"{stem}-{number}" if number > 1 else str(stem) for number in count(1))
        out = next(name for name in names if not Path(name).exists())
        files = ["--scenes", str(self.rooms), "--utterances", str(self.path), "--out", out]
        return shlex.join(["larc", "train", "--init", self.model, *files])

    def about(self, scene_id: str) -> tuple[Correction, ...]:
        """Those made in rooms of that name, the oldest first."""
        return self._about(scene_id, _stamp(self.path))

    def add(self, scene: Scene, text: str, position: int, viewer: Sequence[float] | None = None) -> None:
        """Say that `text` means the object at `position`, for a speaker at `viewer`."""
        with self._locked():
            self._rows()
            rooms = {room.get("id"): room for room in _records(self.rooms)}
            if rooms.get(scene.id, scene.to_dict()) != scene.to_dict():  # another room, or another scan, of that name
                scene = replace(scene, id=f"{scene.id}-{_digest(scene.to_dict())}")
            if scene.id not in rooms:
                _append(self.rooms, scene.to_dict())
            row = {"scan_id": scene.id, "utterance": text, "target_id": scene.objects[position].id}
            _append(self.path, row | ({"viewer": ",".join(map(repr, viewer))} if viewer else {}))

    def remove(self, key: str) -> None:
        """Undo a correction, so that any earlier one of its sentence holds again."""
        with self._locked():
            rows = self._rows()
            matching = [number for number, row in enumerate(rows) if _digest(row) == key]
            if not matching:
                raise LarcError("that correction has been undone already")
            del rows[matching[-1]]
            write_whole(self.path.resolve(), as_json_lines(rows))

    @contextmanager
    def _locked(self) -> Iterator[None]:
        file = self.path.resolve()  # the lock is beside it, the one place that every writer shares
        with at(self.path), FileLock(file.with_name(f".{file.name}.lock")):
            yield

    def _rows(self) -> list[dict[str, Any]]:
        rows = _records(self.path)
        if any("utterance" not in row for row in rows):
            raise LarcError(f"{self.path}: this is not a file of utterances; choose another with --teach")
        return rows

    def _read_about(self, scene_id: str, stamp: object) -> tuple[Correction, ...]:
        """`stamp` tells the cache that the file has changed."""
        rows, name = self._rows(), re.compile(rf"{re.escape(scene_id)}(-[0-9a-f]{{{_DIGEST_LENGTH}}})?")
        records = [its for its in _records(self.rooms) if name.fullmatch(str(its.get("id"))) and its.get("objects")]
        with at(self.rooms):
            rooms = {str(record["id"]): Scene.restored(record) for record in records}
        return tuple(_correction(row, room) for row in rows if (room := rooms.get(str(row.get("scan_id")))))


def _correction(row: dict[str, Any], room: Scene) -> Correction:
    viewer = written_position(str(row.get("viewer")))
    return Correction(_digest(row), str(row["utterance"]), str(row.get("target_id")), viewer, room)


def _digest(record: dict[str, Any]) -> str:
    return hashlib.sha256(json.dumps(record).encode()).hexdigest()[:_DIGEST_LENGTH]


def _stamp(path: Path) -> tuple[int, ...] | None:
    if not path.exists():
        return None
    status = path.stat()
    return status.st_ino, status.st_mtime_ns, status.st_size


def _records(path: Path) -> list[dict[str, Any]]:
    with at(path):
        if not path.exists() or not path.read_bytes().strip():
            return []
        return [record if isinstance(record, dict) else {} for _, record in json_lines(read_text(path))]


def _append(path: Path, record: dict[str, Any]) -> None:
    earlier = path.read_bytes().rstrip() if path.exists() else b""
    write_whole(path.resolve(), earlier + b"\n" * bool(earlier) + json.dumps(record).encode() + b"\n")
