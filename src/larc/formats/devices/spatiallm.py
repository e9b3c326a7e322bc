"""SpatialLM's layouts: one wall, door, window or box a line, in metres with z up."""

import math
import re
from pathlib import Path

from larc.errors import LarcError
from larc.formats.devices.parts import Fields, as_words, numbers, reading, require_few

_ENTITY = re.compile(r"(\w+)\s*=\s*(wall|door|window|bbox)\s*\((.*)\)", re.IGNORECASE)
_FIRST_BYTES = 4_096


def is_layout(path: Path) -> bool:
    """Whether a `.txt` file is a layout, and not a list of points."""
    if path.suffix.lower() != ".txt" or not path.is_file():
        return False
    with path.open("rb") as file:
        return bool(re.search(rb"(?i)\w\s*=\s*(wall|door|window|bbox)\s*\(", file.read(_FIRST_BYTES)))


def scene_fields(text: str) -> Fields:
    """Each object's id is its name in the file, such as `bbox_3`."""
    entities = []
    for number, line in enumerate(text.splitlines(), 1):
        if found := _ENTITY.search(line.partition("#")[0]):
            values = [value.strip(" '\"") for value in found[3].split(",")]
            entities.append((f"line {number}", found[1], found[2].lower(), values))
            require_few(len(entities))
        elif re.match(r"\s*\w+\s*=", line):
            raise LarcError(f"line {number}: this is no whole Wall(...), Door(...), Window(...) or Bbox(...)")
    walls: dict[str, Fields] = {}
    for place, name, kind, values in entities:
        if kind == "wall":
            with reading(place, "a SpatialLM wall"):
                walls[name] = _wall(values)
    objects = []
    for place, name, kind, values in entities:
        with reading(place, f"a SpatialLM {kind}"):
            box = _wall(values) if kind == "wall" else _box(values) if kind == "bbox" else _fixture(values, walls)
        objects.append({"id": name, "label": kind} | box)
    return {"up": "z", "units": "m", "objects": objects}


def _wall(values: list[str]) -> Fields:
    """From one end of its foot to the other."""
    ax, ay, az, bx, by, bz, height, thickness = numbers(values, 8, "a Wall")
    return {
        "center": [(ax + bx) / 2, (ay + by) / 2, (az + bz + height) / 2],
        "size": [math.hypot(bx - ax, by - ay), thickness, height],
        "yaw_rad": math.atan2(by - ay, bx - ax),
    }


def _fixture(values: list[str], walls: dict[str, Fields]) -> Fields:
    """A door or a window, which lies along its wall."""
    *center, width, height = numbers(values[1:], 5, "what follows the wall")
    if values[0] not in walls:
        raise LarcError(f"the layout has no wall {values[0]!r:.40}")
    wall = walls[values[0]]
    return {"center": center, "size": [width, wall["size"][1], height], "yaw_rad": wall["yaw_rad"]}


def _box(values: list[str]) -> Fields:
    x, y, z, yaw, *size = numbers(values[1:], 7, "what follows the class")
    return {"label": as_words(values[0]), "center": [x, y, z], "size": size, "yaw_rad": float(yaw)}
