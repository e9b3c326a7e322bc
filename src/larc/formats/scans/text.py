"""Clouds as rows of text: perhaps under a header, and in PTS in blocks that are each under their count."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, groupby, islice
from pathlib import Path
from typing import TextIO

import numpy as np

from larc.errors import LarcError
from larc.files import field_name
from larc.formats.scans.columns import POSITIONS, are_row_numbers, from_fields, from_table, require_count
from larc.formats.scans.parts import joined
from larc.scene.axes import METRES_IN
from larc.scene.cloud import Cloud
from larc.scene.geometry import Array

SUFFIXES = (".xyz", ".xyzrgb", ".xyzn", ".pts", ".asc", ".txt")
_HEAD_LINES = 100
_NUMBER = re.compile(r"[-+]?(?:(?:\d++\.?+\d*+|\.\d++)(?:e[-+]?\d++)?|nan|inf)", re.I)
_BRACKETED = re.compile(r"\s?[(\[][^()\[\]]{0,20}[)\]]")
_UNITS_OF_X = re.compile(r"\b(?:x|easting) ?[(\[_](\w+)", re.I)
_UNIT_SUFFIX = re.compile(rf"_(?:{'|'.join(METRES_IN)})\b", re.I)
_COMMENT = ("#", "/")
_FILLER = ' \t\n,;|"\0\x1a'  # all that an empty row holds


@dataclass(frozen=True)
class _Layout:
    """How a file's rows are written, judged from its first lines."""

    first_row: int
    separator: str  # or empty, for white space
    decimal_comma: bool

    @classmethod
    def of(cls, head: list[str]) -> _Layout:
        lines = {number: line for number, line in enumerate(head) if not line.lstrip().startswith(_COMMENT)}
        marks = {number: _marks(line) for number, line in lines.items()}
        kinds = {number: _numeric_cells(cls(0, *marks[number]).spaced(line)) for number, line in lines.items()}
        rows = [number for number in lines if len(kinds[number]) >= 3]
        if not rows:
            raise LarcError("there are no rows of x, y and z")
        # A title may hold numbers too, but among words that the rows do not have.
        usual = Counter(kinds[number] for number in rows).most_common(1)[0][0]
        first = next(number for number in rows if kinds[number][:3] == usual[:3])
        return cls(first, *marks[first])

    def spaced(self, line: str) -> str:
        """The line with white space between its cells, points in its numbers, and NaN for an empty cell."""
        if self.decimal_comma:
            line = line.replace(",", ".")
        if mark := self.separator:
            if mark * 2 in line:
                line = re.sub(rf"(?<=[{mark}])(?=[{mark}])", "nan", line.rstrip(_FILLER))
            line = line.replace(mark, " ")
        return line.replace('"', "")


def read(path: Path) -> Cloud:
    with _opened(path) as file:
        head = list(islice(file, _HEAD_LINES))
        layout = _Layout.of(head)
        above = head[: layout.first_row]
        names = _headings(above)
        claimed = int(above[-1]) if above and _is_count(above[-1]) else 0
        parts = []
        for are_counts, lines in groupby(_filled(chain(head[layout.first_row :], file), above), _is_count):
            if are_counts:
                claimed = sum(map(int, lines))
                continue
            cells, rows = _numbers(map(layout.spaced, lines))
            require_count(claimed, len(rows))
            parts.append(_cloud(names, cells, rows))
            claimed = 0
    require_count(claimed, 0)
    return parts[0] if len(parts) == 1 else joined(parts)


def declared_units(path: Path) -> str | None:
    """The units in the heading of x, as in `X (mm)`."""
    with _opened(path) as file:
        head = list(islice(file, _HEAD_LINES))
    written = _UNITS_OF_X.findall("".join(head[: _Layout.of(head).first_row]).lower())
    return next((units for units in written if units in METRES_IN), None)


def _opened(path: Path) -> TextIO:
    return path.open(encoding="utf-8-sig", errors="replace")


def _marks(line: str) -> tuple[str, bool]:
    """The separator, and whether commas are decimal marks: only where something else parts the numbers."""
    if other := next((mark for mark in ";|" if mark in line.strip(_FILLER)), ""):
        return other, True
    is_spaced = len(re.findall(r"\d\s+[-+]?\d", line)) >= 2 or "," not in line
    return ("", True) if is_spaced else (",", False)


def _numeric_cells(spaced: str) -> tuple[int, ...]:
    return tuple(index for index, cell in enumerate(spaced.split()) if _NUMBER.fullmatch(cell))


def _is_count(line: str) -> bool:
    return line.strip().isdecimal()


def _filled(lines: Iterable[str], above: list[str]) -> Iterator[str]:
    """Without empty rows and comments, nor the header again where files were joined end to end."""
    repeated = {line for line in above if not _is_count(line)}
    return (line for line in lines if line.strip(_FILLER) and not line.startswith(_COMMENT) and line not in repeated)


def _numbers(lines: Iterator[str]) -> tuple[tuple[int, ...], Array]:
    """Which cells hold numbers, and those numbers. A column of words, such as labels, is left out."""
    first = next(lines)
    cells = _numeric_cells(first)
    has_words = len(cells) < len(first.split())
    return cells, np.loadtxt(chain([first], lines), usecols=cells if has_words else None, ndmin=2)


def _headings(above: list[str]) -> list[str]:
    """The columns' names, from the last line that names x, y and z."""
    for line in reversed(above):
        line = _UNIT_SUFFIX.sub("", _BRACKETED.sub("", line)).rpartition(": ")[2]
        cells = re.split(r"[,;|\t]", line)
        names = [name for cell in (cells if len(cells) >= 3 else line.split()) if (name := field_name(cell))]
        if any(set(spelling.split()) <= set(names) for spelling in POSITIONS if " " in spelling):
            return names
    return []


def _cloud(names: list[str], cells: tuple[int, ...], rows: Array) -> Cloud:
    if not names:
        return from_table(rows)
    if len(names) == cells[-1] and are_row_numbers(rows[:, 0]):
        names = ["", *names]  # pandas and R give their row numbers no heading
    if len(names) == cells[-1] + 1 or (len(names) > cells[-1] and names[:3] == ["x", "y", "z"]):
        return from_fields({names[cell]: column for cell, column in zip(cells, rows.T, strict=True)})
    if [name for name in names if name in ("x", "y", "z")] == ["x", "y", "z"]:
        return from_table(rows)  # a title that speaks of x, y and z, or a header that stops short
    raise LarcError(f"the header names {len(names)} columns, but the rows have {cells[-1] + 1}")
