"""Scenes from JSON, JSON Lines and CSV files."""

from __future__ import annotations

import math
import re
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path
from typing import Any

from larc.errors import LarcError
from larc.files import PathLike, at, json_lines, parse_json, read_text, table_rows
from larc.scene.scene import ObjectId, Scene

_VECTORS = {"center": "xyz", "size": "xyz", "centroid": "xyz", "front": "xy", "color": "rgb"}
_SIZE_WORDS = ("length", "width", "depth")
_TEXT_COLUMNS = ("room", "id", "label", "name")


def _column_names() -> dict[str, str]:
    spellings = {
        "room": "room roomid scene sceneid scanid", "id": "id objectid", "label": "label class classname category",
        "name": "name", "score": "score confidence", "yaw": "yaw yawrad heading", "degrees": "yawdeg yawdegrees",
        "center": "center centre", "size": "size", "centroid": "centroid", "front": "front", "color": "color colour",
    }  # fmt: skip
    prefixes = {"center": ("center", "centre", "c", ""), "size": ("size", "extent", "s", "d")}
    prefixes |= {"centroid": ("centroid",), "front": ("front",), "color": ("color", "colour", "")}
    for vector, axes in _VECTORS.items():
        for axis in axes:
            spellings[f"{vector}_{axis}"] = " ".join(f"{word}{axis} {axis}{word}" for word in prefixes[vector])
    spellings |= {word: word for word in _SIZE_WORDS}
    spellings["size_z"] += " height"
    names = {name + unit: key for key, listed in spellings.items() for name in listed.split() for unit in ("m", "")}
    return names | {"red": "color_r", "green": "color_g", "blue": "color_b"}


_COLUMNS = _column_names()


def read_scene(path: PathLike, *, room: str | None = None) -> Scene:
    """Read one room from a .json, .jsonl or .csv file. `room` picks its id in a file of several."""
    scenes = read_scenes(path)
    if room is None and len(scenes) == 1:
        return next(iter(scenes.values()))
    if room not in scenes:
        problem = f"holds {len(scenes):,} rooms" if room is None else f"has no room {room!r}"
        raise LarcError(f"{path}: the file {problem}; choose one with --room, such as {next(iter(scenes))!r}")
    return scenes[room]


def read_scenes(*paths: PathLike) -> dict[str, Scene]:
    """Every room in the files, by id."""
    scenes: dict[str, Scene] = {}
    for path in map(Path, paths):
        with at(path):
            for scene in _scenes_in(path):
                if scenes.setdefault(scene.id, scene) != scene:
                    raise LarcError(f"duplicate room id {scene.id!r}")
    return scenes


def _scenes_in(path: Path) -> Iterable[Scene]:
    match path.suffix.lower():
        case ".json":
            return _from_json(parse_json(read_text(path)), path.stem)
        case ".jsonl" | ".ndjson":
            return _from_records(list(json_lines(read_text(path))), path.stem)
        case ".csv" | ".tsv":
            return _from_table(read_text(path), path.stem)
    raise LarcError("a scene file must be .json, .jsonl or .csv")


def _from_json(data: Any, default_id: str) -> Iterable[Scene]:
    if isinstance(data, list):
        return _from_records([(f"item {index}", record) for index, record in enumerate(data)], default_id)
    return [Scene.from_dict(data, default_id=default_id)]


def _from_records(records: list[tuple[str, Any]], default_id: str) -> Iterator[Scene]:
    """The records are whole rooms, or else the boxes of one."""
    if not any(isinstance(record, dict) and "objects" in map(str.lower, record) for _, record in records):
        yield Scene.from_records(default_id, records)
        return
    for place, record in records:
        with at(place):
            scene = Scene.from_dict(record, default_id=default_id)
        yield scene


def _from_table(text: str, default_id: str) -> Iterator[Scene]:
    rows = list(table_rows(text, _COLUMNS, _missing_columns))
    if not rows:
        raise LarcError("there are no rows under the header")
    decimal_comma = not any("." in cell for _, row in rows for key, cell in row.items() if key not in _TEXT_COLUMNS)
    has_rooms = any("room" in row for _, row in rows)
    rooms: dict[str, list[tuple[str, Any]]] = {}
    for place, row in rows:
        with at(place):
            if has_rooms and "room" not in row:
                raise LarcError("the room is missing")
            rooms.setdefault(row.get("room", default_id), []).append((place, _object_fields(row, decimal_comma)))
    return (Scene.from_records(room, records) for room, records in rooms.items())


def _missing_columns(keys: Collection[str]) -> list[str]:
    found = set(keys) | ({"size_x", "size_y"} if sum(word in keys for word in _SIZE_WORDS) == 2 else set())
    needed = (f"{vector}_{axis}" for vector in ("center", "size") if vector not in keys for axis in "xyz")
    return [key for key in needed if key not in found]


def _object_fields(row: dict[str, str], decimal_comma: bool) -> dict[str, Any]:
    def number(key: str, cell: str) -> float:
        try:
            written = cell.replace("\N{MINUS SIGN}", "-").replace(",", "." if decimal_comma else ",")
            return float(written[:-1]) / 100 if key == "score" and written.endswith("%") else float(written)
        except ValueError:
            raise LarcError(f"{key} must be a number, not {cell!r:.80}") from None

    row = dict(zip(("size_x", "size_y"), (row[word] for word in _SIZE_WORDS if word in row), strict=False)) | row
    fields: dict[str, Any] = {key: number(key, row[key]) for key in ("yaw", "score") if key in row}
    if "degrees" in row:
        fields["yaw"] = math.radians(number("yaw", row["degrees"]))
    for vector, axes in _VECTORS.items():
        keys = [f"{vector}_{axis}" for axis in axes]
        if any(key in row for key in keys):
            fields[vector] = [number(key, row.get(key, "")) for key in keys]
        elif vector in row:
            fields[vector] = [number(vector, part) for part in re.findall(r"[^\s,;\[\]()]+", row[vector])]
    return fields | {"id": _typed_id(row.get("id")), "label": row.get("label", row.get("name"))}


def _typed_id(cell: str | None) -> ObjectId | None:
    return int(cell) if cell and re.fullmatch(r"0|-?[1-9][0-9]{0,18}", cell) else cell
