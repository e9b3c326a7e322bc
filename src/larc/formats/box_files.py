"""Scenes from files of boxes: JSON, JSON Lines, CSV, or what a device wrote."""

from collections.abc import Iterator, Mapping
from contextlib import nullcontext
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path
from typing import Any

from larc.errors import LarcError
from larc.files import PathLike, at, json_lines, parse_json, read_text
from larc.formats.box_tables import read_table
from larc.formats.devices import detections
from larc.formats.devices.recognition import as_scene_fields, device_scenes, is_device_file, is_device_record
from larc.formats.scan_readers import SCAN_SUFFIXES
from larc.scene.axes import TURNS, Axes, Units, Up
from larc.scene.conventions import UNIT_WORDS
from larc.scene.scene import MAX_OBJECTS, Records, Scene

BOX_SUFFIXES = (".json", ".jsonl", ".ndjson", ".csv", ".tsv")


def read_scenes(*paths: PathLike, up: Up | None = None, units: Units | None = None) -> dict[str, Scene]:
    """Every room in the files of boxes, by id. `up` and `units` overrule what the files say."""
    scenes: dict[str, Scene] = {}
    for path in map(Path, paths):
        with at(path):
            source = path.parent.resolve() / path.name
            for scene in _scenes_in(path, up, units):
                if scenes.setdefault(scene.id, replace(scene, source=source)) != scene:
                    raise LarcError(f"duplicate room id {scene.id!r}")
    return scenes


def one_room(path: PathLike, room: str | None, up: Up | None, units: Units | None) -> Scene:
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


def _scenes_in(path: Path, up: Up | None, units: Units | None) -> Iterator[Scene]:
    Axes.given(up, units)  # refuse a bad flag before the file is read
    if is_device_file(path):
        yield from (Scene.from_dict(its, default_id=path.stem, up=up, units=units) for its in device_scenes(path))
        return
    match path.suffix.lower():
        case ".csv" | ".tsv":
            table = read_table(read_text(path), path.stem, units if isinstance(units, str) else None)
            for room, boxes in table.rooms.items():
                with at(f"room {room!r}") if len(table.rooms) > 1 else nullcontext():
                    scene = _of_bare_boxes(room, boxes, up, units or table.units)
                yield scene
            return
        case ".jsonl" | ".ndjson":
            records = json_lines(read_text(path))
        case ".json":
            if not isinstance(data := parse_json(read_text(path)), list):
                yield Scene.from_dict(as_scene_fields(data), default_id=path.stem, up=up, units=units)
                return
            records = ((f"item {index}", record) for index, record in enumerate(data))
        case _:
            scans = ", ".join(SCAN_SUFFIXES)
            raise LarcError(f"boxes must be .json, .jsonl or .csv, RoomPlan's .usdz or a ROS bag, and a scan {scans}")
    # The records are whole rooms, or else the boxes of one.
    first = list(islice(records, 1))
    if first and is_device_record(first[0][1]):
        yield from _device_scenes(chain(first, records), path.stem, up, units)
        return
    if not any(isinstance(record, dict) and "objects" in map(str.lower, record) for _, record in first):
        yield _of_bare_boxes(path.stem, first + list(islice(records, MAX_OBJECTS)), up, units)
        return
    for place, record in chain(first, records):
        with at(place):
            scene = Scene.from_dict(record, default_id=path.stem, up=up, units=units)
        yield scene


def _device_scenes(records: Records, name: str, up: Up | None, units: Units | None) -> Iterator[Scene]:
    """Several messages are a recording of one room. Several captures are rooms, which are numbered."""
    listed = list(records)
    if detections.is_message(listed[0][1]):
        listed = [("the last message", detections.latest(record for _, record in listed))]
    for number, (place, record) in enumerate(listed, 1):
        with at(place):
            room = name if len(listed) == 1 else f"{name}-{number}"
            scene = Scene.from_dict(as_scene_fields(record), default_id=room, up=up, units=units)
        yield scene


def _of_bare_boxes(room: str, records: list[tuple[str, Any]], up: Up | None, units: Units | None) -> Scene:
    """With no scene round them, the boxes themselves may say which way is up, and what the units are."""
    stated_up = _take_stated(records, ("up",), {axis: axis for axis in TURNS})
    stated_units = _take_stated(records, ("units", "unit"), UNIT_WORDS)
    return Scene.from_boxes(room, records, up or stated_up, units or stated_units)


def _take_stated(records: list[tuple[str, Any]], names: tuple[str, ...], meanings: Mapping[str, str]) -> str | None:
    """What a field says of the whole room. One that holds anything else, such as `units: 12`, is an attribute."""
    boxes = (record for _, record in records if isinstance(record, dict))
    found = [(box, key) for box in boxes for key in box if key.strip().lower() in names]
    stated = {meanings.get(str(box[key]).strip().lower(), "") for box, key in found}
    if not stated or "" in stated:
        return None
    if len(stated) > 1:
        raise LarcError(f"the boxes differ in {names[0]} ({', '.join(sorted(stated))}), which a room's must share")
    for box, key in found:
        del box[key]
    return stated.pop()
