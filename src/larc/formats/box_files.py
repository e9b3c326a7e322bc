"""Scenes from files of boxes: JSON, JSON Lines or CSV."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from larc.errors import LarcError
from larc.files import PathLike, at, json_lines, parse_json, read_text
from larc.formats.box_tables import read_table
from larc.formats.scan_readers import SCAN_SUFFIXES
from larc.scene.axes import Axes
from larc.scene.scene import Scene

BOX_SUFFIXES = (".json", ".jsonl", ".ndjson", ".csv", ".tsv")


def read_scenes(*paths: PathLike, up: str | None = None, units: str | None = None) -> dict[str, Scene]:
    """Every room in the files of boxes, by id."""
    scenes: dict[str, Scene] = {}
    for path in map(Path, paths):
        with at(path):
            for scene in _scenes_in(path, up, units):
                if scenes.setdefault(scene.id, scene) != scene:
                    raise LarcError(f"duplicate room id {scene.id!r}")
    return scenes


def one_room(path: PathLike, room: str | None, up: str | None, units: str | None) -> Scene:
    scenes = read_scenes(path, up=up, units=units)
    if room is None and len(scenes) == 1:
        return next(iter(scenes.values()))
    if room not in scenes:
        problem = f"holds {len(scenes):,} rooms" if room is None else f"has no room {room!r}"
        raise LarcError(f"{path}: the file {problem}; choose one with --room, such as {next(iter(scenes))!r}")
    return scenes[room]


def stated_axes(path: PathLike, room: str | None) -> Axes | None:
    """The axes that a file of boxes declares, if they are not the usual ones."""
    try:
        axes = one_room(path, room, None, None).axes
    except LarcError:  # perhaps only for want of the scan's units; if not, the next reading says why
        return None
    return None if axes == Axes() else axes


def _scenes_in(path: Path, up: str | None, units: str | None) -> Iterator[Scene]:
    axes = Axes.given(up, units)
    match path.suffix.lower():
        case ".csv" | ".tsv":
            yield from (
                Scene.from_records(room, boxes, axes) for room, boxes in read_table(read_text(path), path.stem).items()
            )
            return
        case ".jsonl" | ".ndjson":
            records: list[tuple[str, Any]] = list(json_lines(read_text(path)))
        case ".json":
            if not isinstance(data := parse_json(read_text(path)), list):
                yield Scene.from_dict(data, default_id=path.stem, up=up, units=units)
                return
            records = [(f"item {index}", record) for index, record in enumerate(data)]
        case _:
            raise LarcError(f"boxes must be .json, .jsonl or .csv, and a scan {', '.join(SCAN_SUFFIXES)}")
    # The records are whole rooms, or else the boxes of one.
    if not any(isinstance(record, dict) and "objects" in map(str.lower, record) for _, record in records):
        yield Scene.from_records(path.stem, records, axes)
        return
    for place, record in records:
        with at(place):
            scene = Scene.from_dict(record, default_id=path.stem, up=up, units=units)
        yield scene
