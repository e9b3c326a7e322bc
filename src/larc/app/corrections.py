"""The triples that a user gives in the viewer, with the rooms that they are about."""

from __future__ import annotations

import hashlib
import json
import shlex
from dataclasses import replace
from pathlib import Path
from typing import Any

from filelock import FileLock

from larc.errors import LarcError
from larc.files import at, json_lines, read_text, write_whole
from larc.scene.scene import Scene


class Corrections:
    def __init__(self, path: Path, model: str) -> None:
        # JSON keeps any sentence, label or id as text, where a spreadsheet would run a CSV's formulas.
        if path.suffix.lower() != ".jsonl" or not path.parent.is_dir():
            raise LarcError(f"{path}: corrections go in a .jsonl file, in a folder that exists")
        self.path, self.rooms, self.model = path, path.with_suffix(".rooms.jsonl"), model
        self._rows()

    @property
    def command(self) -> str:
        files = ["--scenes", str(self.rooms), "--utterances", str(self.path), "--out", str(self.path.with_suffix(""))]
        return shlex.join(["larc", "train", "--init", self.model, *files])

    def add(self, scene: Scene, text: str, position: int) -> int:
        """Append the triple, and return the number that there now are."""
        file = self.path.resolve()  # the lock is beside it, the one place that every writer shares
        with at(self.path), FileLock(file.with_name(f".{file.name}.lock")):
            rows, rooms = self._rows(), {room.get("id"): room for room in _records(self.rooms)}
            if rooms.get(scene.id, scene.to_dict()) != scene.to_dict():  # another room, or another scan, of that name
                digest = hashlib.sha256(json.dumps(scene.to_dict()).encode()).hexdigest()
                scene = replace(scene, id=f"{scene.id}-{digest[:8]}")
            if scene.id not in rooms:
                _append(self.rooms, scene.to_dict())
            _append(self.path, {"scan_id": scene.id, "utterance": text, "target_id": scene.objects[position].id})
        return len(rows) + 1

    def _rows(self) -> list[dict[str, Any]]:
        rows = _records(self.path)
        if any("utterance" not in row for row in rows):
            raise LarcError(f"{self.path}: this is not a file of utterances; choose another with --teach")
        return rows


def _records(path: Path) -> list[dict[str, Any]]:
    with at(path):
        if not path.exists() or not path.read_bytes().strip():
            return []
        return [record if isinstance(record, dict) else {} for _, record in json_lines(read_text(path))]


def _append(path: Path, record: dict[str, Any]) -> None:
    earlier = path.read_bytes().rstrip() if path.exists() else b""
    write_whole(path.resolve(), earlier + b"\n" * bool(earlier) + json.dumps(record).encode() + b"\n")
