"""The tables in a PLY file, whatever they mean."""

import struct
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import BinaryIO, Literal

import numpy as np

from larc.errors import LarcError
from larc.formats.scans.columns import require_count
from larc.scene.geometry import Array

_C_TYPES = {
    "char": "i1",
    "uchar": "u1",
    "short": "i2",
    "ushort": "u2",
    "int": "i4",
    "uint": "u4",
    "float": "f4",
    "double": "f8",
}  # the others, such as `uint8`, have numpy's names
_BYTE_ORDERS: dict[str, Literal["=", "<", ">"]] = {"ascii": "=", "binary_little_endian": "<", "binary_big_endian": ">"}
_LONGEST_HEADER_LINE = 10_000
_PADDING = b"\0\t\n\r \x1a"
_TEXT_CHUNK = 1 << 24  # bytes


@dataclass(frozen=True)
class Lists:
    """A property that holds a list in each row."""

    lengths: Array  # [rows]
    values: Array  # all rows' values, end to end


@dataclass
class Table:
    scalars: dict[str, Array] = field(default_factory=dict)
    lists: dict[str, Lists] = field(default_factory=dict)


@dataclass(frozen=True)
class _Property:
    name: str
    kind: np.dtype
    length_kind: np.dtype | None  # for a list


@dataclass(frozen=True)
class _Element:
    name: str
    rows: int
    properties: list[_Property]


def read_tables(path: Path) -> tuple[dict[str, Table], list[str]]:
    """Each element that has rows, by name; and the header's comments."""
    with path.open("rb") as file:
        is_text, elements, comments = _header(file)
        body = _numbers_in_text(file).view(np.uint8) if is_text else np.fromfile(file, np.uint8)
    tables = {}
    for element in elements:
        if element.rows and element.properties:
            stored = _as_doubles(element) if is_text else element
            table, size = _even_rows(body, stored) or _uneven_rows(body, stored)
            tables[element.name] = _with_declared_integers(table, element) if is_text else table
            body = body[size:]
    if len(body) and (is_text or body.tobytes().strip(_PADDING)):
        raise LarcError("the file holds more than its header declares, so its rows cannot be told apart")
    return tables, comments


def _header(file: BinaryIO) -> tuple[bool, list[_Element], list[str]]:
    if file.readline(_LONGEST_HEADER_LINE).decode("utf-8-sig", "replace").strip().lower() != "ply":
        raise LarcError("this is not a PLY file: it does not begin with `ply`")
    form = ""
    comments: list[str] = []
    elements: list[_Element] = []

    def kind(name: str) -> np.dtype:
        return np.dtype(_C_TYPES.get(name, name)).newbyteorder(_BYTE_ORDERS[form])

    while line := file.readline(_LONGEST_HEADER_LINE):
        match line.decode(errors="replace").split():
            case ["end_header"]:
                return form == "ascii", elements, comments
            case ["format", name, *_]:
                form = name
            case ["comment", *words]:
                comments.append(" ".join(words))
            case ["element", name, rows] if rows.isdigit():
                elements.append(_Element(name, int(rows), []))
            case ["property", "list", length, value, *words]:
                elements[-1].properties.append(_Property(" ".join(words), kind(value), kind(length)))
            case ["property", value, *words]:
                elements[-1].properties.append(_Property(" ".join(words), kind(value), None))
            case ["element", *_]:
                raise LarcError(f"the header's line {line.strip()!r:.60} must give a name and a count")
    raise LarcError("the file is cut short: its header has no end")


def _numbers_in_text(file: BinaryIO) -> Array:
    chunks = [np.empty(0)]
    while chunk := file.read(_TEXT_CHUNK) + file.readline():
        if chunk := chunk.strip(_PADDING):
            # Tools that follow the computer's language write decimal commas.
            chunks.append(np.array(chunk.replace(b",", b".").split(), float))
    return np.concatenate(chunks)


def _as_doubles(element: _Element) -> _Element:
    """Text, once parsed, is laid out as a binary file of doubles would be."""
    double = np.dtype(float)
    doubles = [
        _Property(item.name, double, None if item.length_kind is None else double) for item in element.properties
    ]
    return replace(element, properties=doubles)


def _with_declared_integers(table: Table, element: _Element) -> Table:
    for item in element.properties:
        if item.kind.kind in "iu" and item.length_kind is None:
            values = table.scalars[item.name]
            if np.array_equal(integers := values.astype(item.kind), values):
                table.scalars[item.name] = integers
    return table


def _even_rows(body: Array, element: _Element) -> tuple[Table, int] | None:
    """The table and its size in bytes, if every row's lists are as long as the first's. Nothing is copied."""
    layout: list[tuple] = []
    lengths = {}
    for index, item in enumerate(element.properties):
        if item.length_kind is None:
            layout.append((f"value{index}", item.kind))
            continue
        offset = np.dtype(layout).itemsize
        if offset + item.length_kind.itemsize > len(body):
            return None
        lengths[index] = int(np.frombuffer(body.data, item.length_kind, 1, offset)[0])
        layout += [(f"length{index}", item.length_kind), (f"value{index}", item.kind, (lengths[index],))]
    row = np.dtype(layout)
    held = len(body) // row.itemsize
    if lengths and held < element.rows:
        return None
    require_count(element.rows, held, f"{element.name} rows")
    rows = np.frombuffer(body.data, row, element.rows)
    if any((rows[f"length{index}"] != length).any() for index, length in lengths.items()):
        return None
    table = Table()
    for index, item in enumerate(element.properties):
        if index in lengths:
            table.lists[item.name] = Lists(np.full(len(rows), lengths[index]), rows[f"value{index}"].reshape(-1))
        else:
            table.scalars.setdefault(item.name, rows[f"value{index}"])
    return table, rows.nbytes


def _uneven_rows(body: Array, element: _Element) -> tuple[Table, int]:
    """The same for rows of any lengths, such as triangles among quads."""
    offsets, size = _row_offsets(body, element)

    def gather(kind: np.dtype, starts: Array) -> Array:
        return np.ndarray(len(body) - kind.itemsize + 1, kind, body.data, strides=(1,))[starts]

    table = Table()
    for item in element.properties:
        if item.length_kind is None:
            table.scalars.setdefault(item.name, gather(item.kind, offsets))
            offsets = offsets + item.kind.itemsize
            continue
        lengths = gather(item.length_kind, offsets).astype(np.int64)
        offsets = offsets + item.length_kind.itemsize
        starts = np.repeat(offsets, lengths) + places_in_runs(lengths) * item.kind.itemsize
        table.lists[item.name] = Lists(lengths, gather(item.kind, starts))
        offsets = offsets + lengths * item.kind.itemsize
    return table, size


def _row_offsets(body: Array, element: _Element) -> tuple[Array, int]:
    """Where each row starts, and where the last one ends. Only a walk from row to row can tell."""
    steps, scalar_bytes = [], 0
    for item in element.properties:
        if item.length_kind is None:
            scalar_bytes += item.kind.itemsize
            continue
        length = struct.Struct(item.length_kind.byteorder.replace("|", "=") + item.length_kind.char)
        steps.append((scalar_bytes, length.unpack_from, length.size, item.kind.itemsize))
        scalar_bytes = 0
    offsets: list[int] = []
    offset, data = 0, body.data
    try:
        for _ in range(element.rows):
            start = offset
            for skipped, read_length, length_size, value_size in steps:
                offset += skipped + length_size + abs(int(read_length(data, offset + skipped)[0])) * value_size
            offset += scalar_bytes
            if offset > len(data):
                break
            offsets.append(start)
    except struct.error:
        pass  # the file ends here, which the count reports
    require_count(element.rows, len(offsets), f"{element.name} rows")
    return np.array(offsets), offset


def places_in_runs(lengths: Array) -> Array:
    """0, 1, 2, 0, 1 for the lengths 3 and 2."""
    return np.arange(lengths.sum()) - np.repeat(lengths.cumsum() - lengths, lengths)
