"""The four numbers of a box in a photo, under the names that tools give them."""

import math
import re
from collections.abc import Collection, Mapping
from typing import Any, Literal, NamedTuple

import numpy as np

from larc.errors import LarcError
from larc.files import field_name
from larc.scene.geometry import Array

# Two corners; the top left corner and the size; or the centre and the size. The names are torchvision's.
Layout = Literal["xyxy", "xywh", "cxcywh"]

_SIZES = ("width height", "w h")
_SPELLINGS: dict[Layout, list[str]] = {
    "xyxy": ["xmin ymin xmax ymax", "x1 y1 x2 y2", "x0 y0 x1 y1", "left top right bottom", "xtl ytl xbr ybr"],
    "cxcywh": [f"{place} {size}" for place in ("cx cy", "xcenter ycenter", "centerx centery") for size in _SIZES],
    "xywh": [f"{place} {size}" for place in ("x y", "left top", "xmin ymin", "originx originy") for size in _SIZES],
}
_SPELLINGS["xyxy"].append("minx miny maxx maxy")
_SPELLINGS["xywh"].append("bboxx bboxy bboxwidth bboxheight")
_NAMED = [(layout, spelling.split()) for layout, spellings in _SPELLINGS.items() for spelling in spellings]
CORNER_FIELDS = frozenset(name for _, names in _NAMED for name in names)
BOX_FIELDS = (*_SPELLINGS, "box", "bbox", "boundingbox", "bndbox", "box2d", "rect", "rectangle", "coordinates")
_COCO_FIELDS = ("categoryid", "imageid", "iscrowd")


class Written(NamedTuple):
    numbers: list[float]
    layout: Layout | None  # None for a bare list, which does not say
    field: str = ""  # the bare list's


def named_layout(names: Collection[str]) -> tuple[Layout, list[str]] | None:
    """What fields with these `field_name`s say of a box, and which four they are."""
    return next(((layout, own) for layout, own in _NAMED if all(name in names for name in own)), None)


def written_box(record: Mapping[str, Any]) -> Written:
    fields = _fields(record)
    name = next((name for name in BOX_FIELDS if name in fields), "")
    if isinstance(inner := fields.get(name), Mapping):
        fields = _fields(inner)
    if named := named_layout(fields):
        layout, own = named
        is_create_ml = name == "coordinates" and own[0] == "x"
        return Written([as_number(fields[key], key) for key in own], "cxcywh" if is_create_ml else layout)
    if not name and "points" in fields:
        return _outlined(fields["points"], fields.get("shapetype"))
    if not isinstance(inner, list | tuple) or len(inner) != 4:
        given = f", not {inner!r:.60}" if name else ""
        raise LarcError(f'a box needs "xmin", "ymin", "xmax" and "ymax", or a "box" of four numbers{given}')
    numbers = [as_number(value, name) for value in inner]
    if name == "box2d":
        raise LarcError("box_2d may have y before x, and a scale of its own; name its xmin, ymin, xmax and ymax")
    if name == "bbox" and any(key in map(field_name, record) for key in _COCO_FIELDS):
        return Written(numbers, "xywh")
    return Written(numbers, next((layout for layout in _SPELLINGS if layout == name), None), name)


def as_corners(numbers: Array, layout: Layout) -> Array:
    """Left, top, right and bottom [..., 4]."""
    first, second = numbers[..., :2], numbers[..., 2:]
    if layout == "xyxy":
        return numbers
    start = first - second / 2 if layout == "cxcywh" else first
    return np.concatenate([start, start + second], -1)


def as_number(value: Any, name: str) -> float:
    try:
        number = float(_with_a_decimal_point(value) if isinstance(value, str) else value)
    except TypeError, ValueError, OverflowError:
        number = math.nan
    if isinstance(value, bool) or not math.isfinite(number):
        raise LarcError(f"{name} must be a finite number, not {value!r:.60}")
    return number


def _with_a_decimal_point(written: str) -> str:
    """A spreadsheet may group thousands, and have a decimal comma. "1,140" could be either, and stays no number."""
    if grouped := re.fullmatch(r"(\d{1,3})(?:\s|,(?=\d{3}\.)|\.(?=\d{3},))(\d{3}(?:[.,]\d+)?)", written):
        return (grouped[1] + grouped[2]).replace(",", ".")
    return written if re.fullmatch(r"[1-9]\d{0,2},\d{3}", written) else written.replace(",", ".")


def _outlined(points: Any, shape: Any) -> Written:
    """LabelMe's rectangles and polygons."""
    is_outline = isinstance(points, list) and all(isinstance(its, list) and len(its) == 2 for its in points)
    if not (is_outline and points and shape in (None, "rectangle", "polygon")):
        raise LarcError("points must be the [x, y] of a rectangle's or a polygon's corners")
    across, down = ([as_number(point[axis], "points") for point in points] for axis in (0, 1))
    return Written([min(across), min(down), max(across), max(down)], "xyxy")


def _fields(record: Mapping[str, Any]) -> dict[str, Any]:
    plain = ((key, value.tolist() if hasattr(value, "tolist") else value) for key, value in record.items())
    return {field_name(str(key)): value for key, value in plain if value is not None}
