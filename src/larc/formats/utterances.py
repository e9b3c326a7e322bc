"""Utterance files: ReferIt3D CSV, ScanRefer JSON, or any table of room, sentence and target."""

import re
from collections.abc import Collection, Iterable, Mapping
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from larc.errors import LarcError
from larc.files import (
    OTHER_COLUMN,
    PathLike,
    at,
    field_name,
    is_table,
    json_records,
    read_records,
    read_text,
    table_rows,
    typed_id,
    written_numbers,
)
from larc.scene.scene import Scene

_REQUIRED = ("scan_id", "utterance", "target_id")
_REFERIT3D_FILTERS = ("mentions_target_class", "correct_guess")
_VECTORS = [f"{vector}{axis}" for vector in ("viewer", "heading") for axis in ("", "_x", "_y", "_z")]
_NAMES = {field_name(key): key for key in (*_REQUIRED, "reference_type", "stimulus_id", *_REFERIT3D_FILTERS, *_VECTORS)}
_SCANREFER_NAMES = {"sceneid": "scan_id", "description": "utterance", "objectid": "target_id"}
_ALL_NAMES = _NAMES | {name: f"{key}?" for name, key in _SCANREFER_NAMES.items()}
_SCANREFER_KEYS = {"scan_id?": "scene_id", "utterance?": "description", "target_id?": "object_id"}
NO_TARGET = -1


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
    heading: tuple[float, ...] | None = None  # which way they faced
    passes_filters: bool = True  # ReferIt3D's: the sentence names the target's class, and its listener was right


def read_utterances(
    paths: Iterable[PathLike], scenes: Mapping[str, Scene], with_targets: bool = True
) -> tuple[list[Triple], list[Notes]]:
    """Without targets, as for a hidden test set, each triple has `NO_TARGET`."""
    triples: list[Triple] = []
    notes: list[Notes] = []
    for path in map(Path, paths):
        before = len(triples)
        with at(path):
            for place, row in read_records(path, _ALL_NAMES, partial(_missing, with_target=with_targets)):
                with at(place):
                    triples.append(_triple(row, scenes, with_targets))
                    notes.append(_notes(row))
            if len(triples) == before:
                raise LarcError("the file has no rows")
    return triples, notes


def read_own_fields(paths: Iterable[Path]) -> list[dict[str, Any]]:
    """Each row that `read_utterances` gives, under the file's own keys. JSON's values keep their types."""
    rows: list[dict[str, Any]] = []
    for path in paths:
        with at(path):
            if is_table(path):
                table = table_rows(read_text(path), _ALL_NAMES, partial(_missing, with_target=False), keep_others=True)
                rows += [{_own_key(key): cell for key, cell in row.items()} for _, row in table]
            else:
                rows += [record for _, record in json_records(path)]
    return rows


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
    parts = written_numbers(cell) or ()
    return parts if len(parts) in (2, 3) else None


def _own_key(key: str) -> str:
    return _SCANREFER_KEYS.get(key, key.removeprefix(OTHER_COLUMN))


def _missing(keys: Collection[str], with_target: bool = True) -> list[str]:
    required = _REQUIRED if with_target else _REQUIRED[:-1]
    return [key for key in required if key not in keys and f"{key}?" not in keys]


def _notes(row: dict[str, str]) -> Notes:
    count = re.match(r"[^-]+-\D+-(\d{1,4})-", row.get("stimulus_id", ""))
    stands, faces = _vector_cell(row, "viewer"), _vector_cell(row, "heading")
    viewer, heading = (written_position(cell) if cell else None for cell in (stands, faces))
    # A `viewer` may also be a person's name or number.
    if stands and not viewer and ("viewer" not in row or re.search(r"\d\W*[,;]|[,;]\W*\d", stands)):
        raise LarcError(f'viewer must be a position, such as "1.5,-2", not {stands!r:.80}')
    if viewer and faces and not heading:
        raise LarcError(f'heading must be a direction, such as "0,1", not {faces!r:.80}')
    passes = not any(row.get(key, "").lower() in ("false", "0") for key in _REFERIT3D_FILTERS)
    return Notes(row.get("reference_type"), int(count[1]) if count else None, viewer, heading, passes)


def _vector_cell(row: dict[str, str], name: str) -> str:
    """From its own column, or from one for each axis."""
    if name in row:
        return row[name]
    return "; ".join([row.get(f"{name}_{axis}", "") for axis in "xyz"]).rstrip("; ")


def _triple(row: dict[str, str], scenes: Mapping[str, Scene], with_target: bool) -> Triple:
    if missing := _missing(row, with_target):
        raise LarcError(f"{missing[0]} is missing or empty")
    scan_id, text, target_id = (row.get(key) or row.get(f"{key}?", "") for key in _REQUIRED)
    if scan_id not in scenes:
        raise LarcError(f"room {scan_id!r} is not in the scene files")
    return Triple(scan_id, text, scenes[scan_id].position(target_id, typed_id(target_id)) if with_target else NO_TARGET)
