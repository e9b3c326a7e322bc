"""Utterance files: ReferIt3D CSV, ScanRefer JSON, or any table of room, sentence and target."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

from larc.errors import LarcError
from larc.files import PathLike, at, read_records, typed_id
from larc.scene.scene import Scene

_REQUIRED = ("scan_id", "utterance", "target_id")
_NAMES = {
    "scanid": "scan_id", "utterance": "utterance", "targetid": "target_id",
    "referencetype": "reference_type", "stimulusid": "stimulus_id", "viewer": "viewer",
}  # fmt: skip
_SCANREFER_NAMES = {"sceneid": "scan_id", "description": "utterance", "objectid": "target_id"}
_ALL_NAMES = _NAMES | {name: f"{key}?" for name, key in _SCANREFER_NAMES.items()}


class Triple(NamedTuple):
    """All that the learner may know of a row."""

    scan_id: str
    text: str
    target: int  # the object's position in its scene


class Notes(NamedTuple):
    """A benchmark's annotations, for breaking scores down."""

    relation: str | None
    same_class: int | None  # objects of the target's class in the room, itself included
    viewer: tuple[float, ...] | None = None  # where the speaker stood, if the sentence depends on that


def read_utterances(paths: Iterable[PathLike], scenes: Mapping[str, Scene]) -> tuple[list[Triple], list[Notes]]:
    triples: list[Triple] = []
    notes: list[Notes] = []
    for path in map(Path, paths):
        before = len(triples)
        with at(path):
            for place, row in read_records(path, _ALL_NAMES, _missing):
                with at(place):
                    triples.append(_triple(row, scenes))
                count = re.match(r"[^-]+-\D+-(\d{1,4})-", row.get("stimulus_id", ""))
                viewer = written_position(row.get("viewer", ""))
                notes.append(Notes(row.get("reference_type"), int(count[1]) if count else None, viewer))
            if len(triples) == before:
                raise LarcError("the file has no rows")
    return triples, notes


def read_sentences(paths: Iterable[Path]) -> list[str]:
    """The sentences alone, which need no rooms."""
    texts = []
    for path in paths:
        with at(path):
            rows = read_records(path, _ALL_NAMES, lambda keys: [key for key in _missing(keys) if key == "utterance"])
            texts += [row.get("utterance") or row.get("utterance?", "") for _, row in rows]
    return texts


def written_position(cell: str) -> tuple[float, ...] | None:
    """From "X,Y" or "X,Y,Z", as `--viewer` takes it. Anything else, such as a person's name, is no position."""
    try:
        parts = tuple(map(float, cell.split(",")))
    except ValueError:
        return None
    return parts if len(parts) in (2, 3) else None


def _missing(keys: Collection[str]) -> list[str]:
    return [key for key in _REQUIRED if key not in keys and f"{key}?" not in keys]


def _triple(row: dict[str, str], scenes: Mapping[str, Scene]) -> Triple:
    if missing := _missing(row):
        raise LarcError(f"{missing[0]} is missing or empty")
    scan_id, text, target_id = (row.get(key) or row[f"{key}?"] for key in _REQUIRED)
    if scan_id not in scenes:
        raise LarcError(f"room {scan_id!r} is not in the scene files")
    return Triple(scan_id, text, scenes[scan_id].position(target_id, typed_id(target_id)))
