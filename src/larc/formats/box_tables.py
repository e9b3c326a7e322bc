"""Boxes from CSV files, under the headings that people give them."""

import re
from collections.abc import Collection
from functools import cache
from typing import Any, NamedTuple

from larc.errors import LarcError
from larc.files import OTHER_COLUMN, at, table_rows, typed_id
from larc.scene.axes import METRES_IN
from larc.scene.conventions import UNIT_WORDS
from larc.scene.records import LEVEL_SIZES
from larc.scene.scene import MAX_OBJECTS, TOO_MANY_OBJECTS

Row = dict[str, str]

_VECTORS = {"center": "xyz", "size": "xyz", "centroid": "xyz", "front": "xy", "color": "rgb"}
_LENGTHS = ("center", "size", "centroid")
_SIZE_WORDS = (*LEVEL_SIZES, "height")
_PREFIXES = {
    "center": ("center", "centre", "c", ""),
    "size": ("size", "extent", "s", "d"),
    "centroid": ("centroid",),
    "front": ("front",),
    "color": ("color", "colour", ""),
}
_TEXTS = {
    "room": "room roomid scene sceneid scanid",
    "id": "id objectid",
    "label": "label",
    "class": "class",
    "class_name": "classname",
    "category": "category",
    "name": "name",
    "region": "region",
}
_NUMBERS = {
    "score": "score confidence",
    "objectness": "objectness",
    "yaw": "yaw heading",
    "yaw_rad": "yawrad yawradians headingrad",
    "yaw_deg": "yawdeg yawdegree yawdegrees yawindegrees headingdeg headingdegrees rotationdeg",
}
_TOTALS = ("total", "totals", "grand total", "subtotal", "sum")  # a spreadsheet's last row, which is no box
_BOOLEANS = {"true": True, "false": False}


class Table(NamedTuple):
    rooms: dict[str, list[tuple[str, Any]]]  # each room's boxes, as (place, fields)
    units: str | None  # as the headings give them


def read_table(text: str, default_id: str, units: str | None) -> Table:
    """The boxes in a table's text. `units` are those of the lengths whose headings give none."""
    rooms = _rows_by_room(text, default_id)
    rows = [row for listed in rooms.values() for _, row in listed]
    numbers = [cell for row in rows for key, cell in row.items() if key not in _TEXTS and key[0] != OTHER_COLUMN]
    decimal_comma = not any("." in cell for cell in numbers)
    headed, factors = _length_units({key for row in rows for key in row}, units)
    reader = _RowReader(factors, decimal_comma, decimal_comma and any("," in cell for cell in numbers))
    return Table({room: [reader.placed(*row) for row in listed] for room, listed in rooms.items()}, headed)


@cache
def _column_names() -> dict[str, str]:
    """Each heading's key. That of a length with a unit is like `size_x cm`."""
    spellings = _TEXTS | _NUMBERS | {f"size_{word}": word for word in _SIZE_WORDS}
    spellings |= {vector: vector for vector in _VECTORS} | {"center": "center centre", "color": "color colour"}
    for vector, axes in _VECTORS.items():
        for axis in axes:
            spellings[f"{vector}_{axis}"] = " ".join(f"{word}{axis} {axis}{word}" for word in _PREFIXES[vector])
    names = {name: key for key, listed in spellings.items() for name in listed.split()}
    with_units = {
        f"{name}{joint}{word}": f"{key} {unit}"
        for name, key in names.items()
        if key.startswith(_LENGTHS)
        for word, unit in UNIT_WORDS.items()
        for joint in ("", "in")
    }
    return with_units | names | {"red": "color_r", "green": "color_g", "blue": "color_b"}


def _missing_columns(keys: Collection[str]) -> list[str]:
    found = {key.partition(" ")[0] for key in keys}
    centers, sizes = (
        [] if vector in found else [key for axis in "xyz" if (key := f"{vector}_{axis}") not in found]
        for vector in ("center", "size")
    )
    worded = min(sum(f"size_{word}" in found for word in LEVEL_SIZES), 2)
    return centers + sizes[worded : max(len(sizes) - ("size_height" in found), 0)]


def _rows_by_room(text: str, default_id: str) -> dict[str, list[tuple[str, Row]]]:
    rooms: dict[str | None, list[tuple[str, Row]]] = {}
    for place, row in table_rows(text, _column_names(), _missing_columns, keep_others=True):
        if next(iter(row.values())).lower().rstrip(":") in _TOTALS:
            continue
        listed = rooms.setdefault(row.pop("room", None), [])
        listed.append((place, row))
        if len(listed) > MAX_OBJECTS:
            raise LarcError(TOO_MANY_OBJECTS)
    if not rooms:
        raise LarcError("there are no rows under the header")
    if None in rooms and len(rooms) > 1:
        raise LarcError(f"{rooms[None][0][0]}: the room is missing")
    return {room or default_id: listed for room, listed in rooms.items()}


def _length_units(keys: Collection[str], given: str | None) -> tuple[str | None, dict[str, float]]:
    """The units that the centre's headings give, and what brings each length's column to the centre's units."""
    lengths = {key: key.partition(" ")[2] for key in sorted(keys) if key.startswith(_LENGTHS)}
    columns = [key.partition(" ")[0] for key in lengths]
    if twice := [column for column in columns if columns.count(column) > 1]:
        raise LarcError(f"two columns give {twice[0]}")
    vector_of = {key: re.split("[_ ]", key)[0] for key in lengths}
    of_vector = {vector_of[key]: unit for key, unit in lengths.items() if unit}
    stated = set(of_vector.values()) - {"m"}
    if stated and not given and (bare := [vector for vector in ("center", "size") if vector not in of_vector]):
        raise LarcError(f"some headings say {min(stated)}, and those of the {bare[0]} give no unit; add one to them")
    own = of_vector.get("center") or given or "m"
    units = {key: unit or of_vector.get(vector_of[key], own) for key, unit in lengths.items()}
    return of_vector.get("center"), {key: METRES_IN[unit] / METRES_IN[own] for key, unit in units.items()}


class _RowReader(NamedTuple):
    factors: dict[str, float]
    decimal_comma: bool  # a box's numbers may have one
    shows_decimal_comma: bool  # and do, so an attribute's may too

    def placed(self, place: str, row: Row) -> tuple[str, dict[str, Any]]:
        with at(place):
            return place, self._box(row)

    def _box(self, row: Row) -> dict[str, Any]:
        fields: dict[str, Any] = {}
        parts: dict[str, dict[str, float]] = {}
        for key, cell in row.items():
            column, factor = key.partition(" ")[0], self.factors.get(key, 1)
            vector, _, part = column.partition("_")
            if key[0] == OTHER_COLUMN:
                fields.setdefault(key[1:], self._attribute(cell))
            elif key in _TEXTS:
                fields[key] = cell if key in ("label", "region") else typed_id(cell)
            elif key in _NUMBERS:
                fields[key] = self._number(key, cell)
            elif part:
                parts.setdefault(vector, {})[part] = self._number(column, cell) * factor
            elif key == "color" and re.search("[#a-zA-Z]", cell):
                fields[key] = cell
            else:
                fields[vector] = [self._number(vector, its) * factor for its in re.findall(r"[^\s,;\[\]()]+", cell)]
        for vector, named in parts.items():
            if vector == "size" and named.keys() & _SIZE_WORDS:  # the up axis decides where these lie
                if len(named) >= 3 or vector not in fields:
                    fields[vector] = named
            elif lacking := [axis for axis in _VECTORS[vector] if axis not in named]:
                raise LarcError(f"{vector}_{lacking[0]} must be a number, not ''")
            else:
                fields[vector] = [named[axis] for axis in _VECTORS[vector]]
        return fields

    def _number(self, key: str, cell: str) -> float:
        written = cell.replace("\N{MINUS SIGN}", "-").replace(",", "." if self.decimal_comma else ",")
        try:
            return float(written[:-1]) / 100 if key == "score" and written.endswith("%") else float(written)
        except ValueError:
            raise LarcError(f"{key} must be a number, not {cell!r:.80}") from None

    def _attribute(self, cell: str) -> str | float | bool:
        """Text, unless it is plainly a number or a boolean. A serial number such as 007 stays as it is."""
        written = cell.replace("\N{MINUS SIGN}", "-").replace(",", "." if self.shows_decimal_comma else ",")
        if re.fullmatch(r"-?(0|[1-9][0-9]{0,17})", written):
            return int(written)
        if re.fullmatch(r"-?(0|[1-9][0-9]{0,17})?\.[0-9]+([eE][-+]?[0-9]{1,2})?", written):
            return float(written)
        return _BOOLEANS.get(cell.lower(), cell)
