"""Boxes from CSV files, under the headings that people give them."""

from __future__ import annotations

import math
import re
from collections.abc import Collection
from typing import Any

from larc.errors import LarcError
from larc.files import at, table_rows, typed_id

_VECTORS = {"center": "xyz", "size": "xyz", "centroid": "xyz", "front": "xy", "color": "rgb"}
_SIZE_WORDS = ("length", "width", "depth")
_TEXT_COLUMNS = ("room", "id", "label", "name")


def _column_names() -> dict[str, str]:
    spellings = {
        "room": "room roomid scene sceneid scanid", "id": "id objectid", "label": "label class classname category",
        "name": "name", "score": "score confidence", "yaw": "yaw yawrad heading", "degrees": "yawdeg yawdegrees",
        "center": "center centre", "size": "size", "centroid": "centroid", "front": "front", "color": "color colour",
    }  # fmt: skip
    prefixes: dict[str, tuple[str, ...]] = {
        "center": ("center", "centre", "c", ""),
        "size": ("size", "extent", "s", "d"),
    }
    prefixes |= {"centroid": ("centroid",), "front": ("front",), "color": ("color", "colour", "")}
    for vector, axes in _VECTORS.items():
        for axis in axes:
            spellings[f"{vector}_{axis}"] = " ".join(f"{word}{axis} {axis}{word}" for word in prefixes[vector])
    spellings |= {word: word for word in _SIZE_WORDS}
    spellings["size_z"] += " height"
    names = {name + unit: key for key, listed in spellings.items() for name in listed.split() for unit in ("m", "")}
    return names | {"red": "color_r", "green": "color_g", "blue": "color_b"}


_COLUMNS = _column_names()


def read_table(text: str, default_id: str) -> dict[str, list[tuple[str, Any]]]:
    """Each room's boxes, as (place, fields)."""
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
    return rooms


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
    return fields | {"id": typed_id(row["id"]) if "id" in row else None, "label": row.get("label", row.get("name"))}
