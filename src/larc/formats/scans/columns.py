"""What a scan's columns mean: by their names where they have any, or else by their values."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from larc.errors import LarcError
from larc.files import field_name
from larc.scene.cloud import Cloud
from larc.scene.geometry import Array

# Each spelling names one field or three, as `field_name` writes them. The first that is there is taken.
POSITIONS = (
    "x y z",
    "easting northing elevation",
    "points0 points1 points2",
    "xyz",
    "points",
    "vertices",
    "coords",
    "coord",
)
_COLORS = (
    "red green blue",
    "r g b",
    "rf gf bf",
    "diffusered diffusegreen diffuseblue",
    "colorred colorgreen colorblue",
    "rgb0 rgb1 rgb2",
    "rgb",
    "rgba",
    "colors",
    "color",
    "colours",
    "colour",
)
_OWNERS = (
    "objectid",
    "objectids",
    "instanceid",
    "instanceids",
    "instance",
    "instances",
    "instancelabel",
    "instancelabels",
)
_OPAQUE = 0xFF000000
_SAMPLE_ROWS = 10_000
_COLOR_RANGE = -0.25, 65_535  # resampled floats may dip under 0
_CHANNEL_RATIO = 3  # no channel's brightest values are this many times another's
_GAP_MARGIN, _GAP_RATIO = 0.15, 1.5  # how much further from full correlation colours in their usual place may be
_NEARLY_ALWAYS = 0.98


def require_count(claimed: int, held: int, things: str = "points") -> None:
    if held < claimed:
        raise LarcError(f"the header claims {claimed:,} {things}, but the file holds {held:,}")


def find(fields: Mapping[str, Any], spellings: Iterable[str]) -> Array | None:
    """The values under the first of the spellings that the fields have, with or without CloudCompare's `scalar_`."""
    named = {field_name(name).removeprefix("scalar"): name for name in reversed(list(fields))}
    for names in map(str.split, spellings):
        if all(name in named for name in names):
            parts = [np.asarray(fields[named[name]]) for name in names]
            return parts[0] if len(parts) == 1 else np.stack([part.reshape(-1) for part in parts], 1)
    return None


def positions(fields: Mapping[str, Any]) -> Array:
    xyz = find(fields, POSITIONS)
    if xyz is None:
        raise LarcError("there are no x, y and z")
    return xyz


def colors(fields: Mapping[str, Any]) -> Array | None:
    rgb = find(fields, _COLORS)
    return _unpacked(rgb) if rgb is not None and rgb.ndim == 1 else rgb


def owners(fields: Mapping[str, Any]) -> Array | None:
    return find(fields, _OWNERS)


def from_fields(fields: Mapping[str, Any]) -> Cloud:
    """A cloud from named columns."""
    return Cloud.checked(positions(fields), colors(fields), owners(fields))


def from_table(rows: Array) -> Cloud:
    """A cloud from bare columns: perhaps a row number; x, y and z; then any of intensity, colours, normals, labels."""
    if rows.dtype.names:
        return from_fields({name: rows[name] for name in rows.dtype.names})
    if rows.ndim != 2 or rows.shape[1] < 4 or not len(rows) or rows.dtype.kind not in "iuf":
        return Cloud.checked(rows)
    if are_row_numbers(rows[:, 0]):
        rows = rows[:, 1:]
    start = _first_color_column(rows)
    return Cloud.checked(rows[:, :3], None if start is None else rows[:, start : start + 3])


def are_row_numbers(column: Array) -> bool:
    return len(column) > 2 and bool((column[1:] > column[:-1]).all()) and _are_whole(column)


def _are_whole(values: Array) -> bool:
    return bool((values == np.round(values)).all())


def _unpacked(packed: Array) -> Array:
    """PCL's colours: four bytes in one number, which is an integer, or a float that has the integer's bits."""
    if packed.dtype.kind == "f":
        bits = packed.astype(np.float32).view(np.uint32)
        # Some writers put the integer itself under the float's type. Its bits would give no one alpha for all.
        may_be_integers = _are_whole(packed) and 0 <= packed.min() <= packed.max() < 2**32
        are_integers = may_be_integers and (np.ptp(bits >> 24) or packed.min() >= _OPAQUE)
        packed = packed if are_integers else bits
    return packed.astype("<u4").view(np.uint8).reshape(-1, 4)[:, 2::-1]


def _first_color_column(rows: Array) -> int | None:
    """Where three columns hold colours. Red, green and blue rise and fall together; a label or an intensity less so."""
    sample = rows[:: 1 + len(rows) // _SAMPLE_ROWS].astype(float)
    sample = np.nan_to_num(sample[np.isfinite(sample[:, :3]).all(1)])
    # The usual place comes first. Seven columns are, as a rule, x y z intensity r g b.
    starts = (4, 3) if rows.shape[1] == 7 else range(3, rows.shape[1] - 2)
    gaps = {
        start: 1 - np.corrcoef(sample[:, start : start + 3].T).min()
        for start in starts
        if _may_be_colors(sample[:, start : start + 3])
    }
    for start in gaps:
        others = [column for column in (start - 1, start + 3) if 3 <= column < rows.shape[1]]
        if any(_is_brightness(sample[:, column], sample[:, start : start + 3]) for column in others):
            return start
    least = max(min(gaps.values(), default=0), 0) + np.finfo(float).eps
    return next((start for start in gaps if gaps[start] <= min(least + _GAP_MARGIN, least * _GAP_RATIO)), None)


def _is_brightness(column: Array, colors: Array) -> bool:
    """An intensity that was made from the colours always lies between their least and their most."""
    return bool(((colors.min(1) <= column) & (column <= colors.max(1))).mean() > _NEARLY_ALWAYS)


def _may_be_colors(three: Array) -> bool:
    if not len(three) or three.min() < _COLOR_RANGE[0] or three.max() > _COLOR_RANGE[1] or not three.std(0).all():
        return False
    brightest = np.percentile(three, 99.9, axis=0)
    are_normals = np.allclose(np.linalg.norm(three, axis=1), 1, atol=0.02)
    are_one_kind = len({_are_whole(channel) for channel in three.T}) == 1
    return bool(are_one_kind and not are_normals and brightest.max() <= _CHANNEL_RATIO * brightest.min())
