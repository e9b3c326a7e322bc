"""Telling which device wrote a file or a record."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from larc.files import read_text
from larc.formats.devices import bags, detections, mruk, roomplan, roomplan_usdz, spatiallm
from larc.formats.devices.parts import Fields


def is_device_record(data: Any) -> bool:
    return detections.is_message(data) or mruk.is_scene(data) or roomplan.is_capture(data)


def as_scene_fields(data: Any) -> Any:
    """A device's message or parsed JSON, as the fields of a scene file. Anything else is returned as it is."""
    if detections.is_message(data):
        return detections.scene_fields(data)
    if mruk.is_scene(data):
        return mruk.scene_fields(data)
    return roomplan.scene_fields(data) if roomplan.is_capture(data) else data


def is_device_file(path: Path) -> bool:
    """Whether `device_scenes` reads it. JSON is told apart later, by its records."""
    has_suffix = path.suffix.lower() in (*roomplan_usdz.USD_SUFFIXES, *bags.ECHO_SUFFIXES)
    return has_suffix or bags.is_bag(path) or spatiallm.is_layout(path)


def device_scenes(path: Path) -> Iterable[Fields]:
    if bags.is_bag(path):
        return bags.read_bag(path)
    if path.suffix.lower() in bags.ECHO_SUFFIXES:
        return [bags.read_echo(path)]
    if path.suffix.lower() in roomplan_usdz.USD_SUFFIXES:
        return [roomplan_usdz.scene_fields(path)]
    return [spatiallm.scene_fields(read_text(path))]
