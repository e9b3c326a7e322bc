"""From records of boxes to a scene's objects, in the pixels of the upright photo."""

from typing import Any

import numpy as np

from larc.errors import LarcError
from larc.files import at, field_name
from larc.formats.photos.annotations import Annotations, Placed, Record
from larc.formats.photos.corners import BOX_FIELDS, CORNER_FIELDS, Layout, Written, as_corners, as_number, written_box
from larc.formats.photos.images import Opened
from larc.scene.geometry import Array
from larc.scene.records import gives_turn

MAX_BOXES = 1_000
_OVERHANG = 0.05  # of the photo's side; detectors' boxes stick out a little
_SAME_SHAPE = 0.02  # the log-ratio of two images' aspects
_PERCENT = 100
# What a tool keeps for itself, and a scene's fields that mean nothing in a plane. None is an attribute.
_LEFT_OUT = {
    *(*BOX_FIELDS, *CORNER_FIELDS, "points", "shapetype", "groupid", "area", "iscrowd", "categoryid", "classid"),
    *("filename", "file", "image", "imageid", "imagename", "imagepath", "imagewidth", "imageheight", "detectionid"),
    *("center", "centre", "centroid", "front", "objectness"),
}
# For each of EXIF's orientations on a side: whether the upright x, and the upright y, run against the stored axis
_REVERSED = {5: (False, False), 6: (True, False), 7: (True, True), 8: (False, True)}


def object_records(found: Annotations, photo: Opened) -> Placed:
    """Records for `Scene.from_records`, each with its place in the file."""
    if len(found.records) > MAX_BOXES:
        raise LarcError(f"the photo is over the limit of {MAX_BOXES:,} boxes")
    if not found.records:
        return []
    written, fields = [], []
    for place, record in found.records:
        with at(place):
            written.append(written_box(record))
            fields.append(_other_fields(record))
    numbers = np.array([box.numbers for box in written])
    are_shares = np.abs(numbers).max() <= 1 + _OVERHANG
    drawn_on, is_turned = _drawn_on(found.size, photo)
    shares = numbers if are_shares else numbers / np.tile(drawn_on, 2)
    bare = _bare_layout(written, shares, are_shares)
    corners = np.array([as_corners(its, box.layout or bare) for its, box in zip(shares, written, strict=True)])
    for (place, _), box, its in zip(found.records, written, corners, strict=True):
        with at(place):
            _require_inside(box, its, drawn_on, photo)
    corners = _stood_upright(corners, photo.orientation) if is_turned else corners
    pixels = corners.clip(0, 1) * np.tile(photo.size, 2)
    centers, sizes = (pixels[:, :2] + pixels[:, 2:]) / 2, pixels[:, 2:] - pixels[:, :2]
    return [
        (place, own | {"center": [*center, 0], "size": [*size, 0]})
        for (place, _), own, center, size in zip(found.records, fields, centers, sizes, strict=True)
    ]


def _other_fields(record: Record) -> Record:
    fields: Record = {}
    for key, value in record.items():
        name, value = field_name(str(key)), value.tolist() if hasattr(value, "tolist") else value
        if value is None or name in _LEFT_OUT:
            continue
        if gives_turn(str(key).lower()) and not isinstance(value, str):
            if value:
                raise LarcError(f"the box has a {key}, and only upright ones are read")
        elif name in ("score", "confidence", "conf"):
            fields["score"] = _score(value)
        elif name == "size":  # "small" is an attribute, under a name that the box does not need
            fields["size class"] = value
        elif name == "labelname":
            fields["class_name"] = value
        elif name != "label" or isinstance(value, str):  # a class's number names nothing
            fields[key] = value
    return fields


def _score(value: Any) -> float:
    is_percent = isinstance(value, str) and value.endswith("%")
    number = as_number(value[:-1] if is_percent else value, "score")
    return number / _PERCENT if is_percent or 1 < number <= _PERCENT else number


def _drawn_on(stated: tuple[float, float] | None, photo: Opened) -> tuple[tuple[float, float], bool]:
    """The size of the image that the boxes were drawn on, and whether that lay on its side, as the photo is stored."""
    if not stated:
        return photo.size, False
    aspect, own = (np.log(width / height) for width, height in (stated, photo.size))
    if abs(aspect - own) < _SAME_SHAPE:
        return stated, False
    if photo.is_stored_on_its_side and abs(aspect + own) < _SAME_SHAPE:
        return stated, True
    raise LarcError(f"the boxes are for an image of {_size_text(stated)}, but the photo is {_size_text(photo.size)}")


def _bare_layout(written: list[Written], shares: Array, are_shares: bool) -> Layout:
    """What bare lists of four are: corners, unless only another layout puts every one of them inside the photo."""
    bare = [row for row, box in enumerate(written) if not box.layout]
    layouts: list[Layout] = ["xyxy", "xywh", "cxcywh"] if are_shares else ["xyxy", "xywh"]
    fitting = [layout for layout in layouts if _is_inside(as_corners(shares[bare], layout)).all()]
    # Tools agree that a `box` is two corners, and differ over a `bbox`.
    if bare and len(fitting) > 1 and (fitting[0] != "xyxy" or written[bare[0]].field == "bbox"):
        box = written[bare[0]]
        raise LarcError(
            f"{box.field} {_numbers_text(box)} is ambiguous, as tools differ in its order and both fit the photo; "
            'call it "xyxy" for two corners, "xywh" for a corner and a size, or "cxcywh" for a centre and a size'
        )
    return fitting[0] if fitting else "xyxy"


def _is_inside(corners: Array) -> Array:
    has_area = (corners[..., 2:].clip(0, 1) > corners[..., :2].clip(0, 1)).all(-1)
    return np.asarray(has_area & (corners > -_OVERHANG).all(-1) & (corners < 1 + _OVERHANG).all(-1))


def _require_inside(box: Written, corners: Array, drawn_on: tuple[float, float], photo: Opened) -> None:
    if not (corners[2:] > corners[:2]).all():
        raise LarcError(f"the box {_numbers_text(box)} has no area: its right and bottom must be past its left and top")
    if not _is_inside(corners):
        turned = " once it is turned upright, as its EXIF says" * photo.is_stored_on_its_side
        raise LarcError(
            f"the box {_numbers_text(box)} is not inside the photo, which is {_size_text(drawn_on)}{turned}"
        )


def _stood_upright(corners: Array, orientation: int) -> Array:
    ends = corners.reshape(-1, 2, 2)[..., ::-1]
    return np.sort(np.where(_REVERSED[orientation], 1 - ends, ends), 1).reshape(-1, 4)


def _numbers_text(box: Written) -> str:
    return f"[{', '.join(f'{number:g}' for number in box.numbers)}]"


def _size_text(size: tuple[float, float]) -> str:
    return f"{size[0]:g} x {size[1]:g}"
