"""What a list of boxes leaves unsaid, judged from the whole room: degrees, the range of colours, units and up."""

import math
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from larc.errors import LarcError
from larc.scene.axes import METRES_IN
from larc.scene.geometry import Array
from larc.scene.objects import SceneObject
from larc.scene.records import ReadObject

UNIT_WORDS = {
    word: unit
    for unit, words in {
        "m": "m metre metres meter meters",
        "cm": "cm centimetre centimetres centimeter centimeters",
        "mm": "mm millimetre millimetres millimeter millimeters",
        "ft": "ft foot feet",
        "in": "in inch inches",
    }.items()
    for word in words.split()
}

_MOST_RADIANS = 2 * math.tau  # the sum of two angles
_SURELY_DEGREES = (30, 360)  # a room's largest yaw
_MOST_UNIT_COLOR = 1.1  # a channel from 0 to 1 may overshoot a little

# The usual longest side, in metres, of things that vary little. Model-labelled.
_USUAL_LENGTHS = {
    name: length
    for length, names in {
        0.12: "cup mug",
        0.25: "book bottle",
        0.4: "keyboard laptop backpack lamp",
        0.55: "monitor pillow microwave sink nightstand stool",
        0.9: "chair armchair toilet stove picture plant tv",
        1.4: "table desk dresser cabinet window bathtub",
        1.9: "bed couch sofa door fridge refrigerator bookshelf person",
    }.items()
    for name in names.split()
}
_STANDS_ON_FLOOR = {"chair", "armchair", "table", "desk", "bed", "couch", "sofa", "door", "toilet", "dresser"}
_STANDS_ON_FLOOR |= {"nightstand", "stool", "fridge", "refrigerator", "bathtub"}
# These leave every ScanNet training room alone, with its labels and without.
_OVERSIZE = 2.3  # times the usual length; a foot read as a metre gives 3.3
_FEWEST_NAMED, _FEWEST_UNNAMED = 3, 6  # objects, to judge by
_ROOM_HEIGHT, _TALLEST_ROOM, _LARGEST_FURNITURE = 3.0, 5.0, 2.4  # metres
_LEVEL_WITH = 0.15  # metres between the undersides of things on one floor
_FAR_APART = 1.0  # metres
_SHEET = 0.2  # a floor's thickness, as a share of its breadth
_FEWEST_STANDING = 0.2  # of a room's objects
_HOVERING, _TIMES_NEARER = 0.5, 2.5  # metres above the floor on average; and how much nearer the true up brings them
_FEWEST_LEVELS = 0.35  # for each thing
_OTHER_UPS = ("y", "-y", "x", "-x")


def settled(read: Sequence[ReadObject]) -> tuple[SceneObject, ...]:
    """The objects, with yaws in radians and colours from 0 to 255."""
    objects = [its.item for its in read]
    if _are_degrees([its.item.yaw for its in read if its.may_be_degrees]):
        objects = [
            replace(its.item, yaw=math.radians(its.item.yaw)) if its.may_be_degrees else its.item for its in read
        ]
    if 0 < max((max(item.color) for item in objects if item.color), default=0) <= _MOST_UNIT_COLOR:
        objects = [replace(item, color=_as_bytes(item.color)) if item.color else item for item in objects]
    return tuple(objects)


def likelier_units(objects: Sequence[SceneObject]) -> str | None:
    """The units that the boxes seem to be in, if they are plainly too large for metres."""
    lengths = defaultdict(list)
    for item in objects:
        lengths[_head_noun(item.label)].append(max(item.size))
    known = [name for name in lengths if name in _USUAL_LENGTHS]
    if sum(len(lengths[name]) for name in known) >= _FEWEST_NAMED:
        # A vote for each name, as a classifier may call every chair a cup.
        ratio = _median(_median(lengths[name]) / _USUAL_LENGTHS[name] for name in known)
        if ratio > _OVERSIZE and _least_span(objects) > _ROOM_HEIGHT:
            return min(METRES_IN, key=lambda unit: abs(math.log(ratio * METRES_IN[unit])))
    elif len(objects) >= _FEWEST_UNNAMED and ("ceiling" in lengths or known or not any(lengths)):
        is_large = _median(max(item.size) for item in objects) > _LARGEST_FURNITURE
        return "ft" if is_large and _least_span(objects) > _TALLEST_ROOM else None
    return None


def likelier_up(objects: Sequence[SceneObject], units: str, has_named_heights: bool = False) -> str | None:
    """The axis that seems to be up, if it is plainly not z. A named height was taken to lie along z."""
    center, size = (array * METRES_IN[units] for array in _arrays(objects))
    names = [_head_noun(item.label) for item in objects]

    def seen_with(up: str) -> _Elevation:
        axis = "xyz".index(up[-1])
        middles = -center[:, axis] if up.startswith("-") else center[:, axis]
        return _Elevation(middles - size[:, 2 if has_named_heights else axis] / 2, middles)

    is_floor = np.array([name == "floor" for name in names])
    if not has_named_heights and (axis := _floors_normal(size[is_floor])):
        middles = seen_with(axis).middles
        return None if axis == "z" else axis if np.median(middles[is_floor]) <= middles.mean() else f"-{axis}"
    as_read, stands = seen_with("z"), np.array([name in _STANDS_ON_FLOOR for name in names])
    if stands.sum() >= _FEWEST_NAMED:
        if np.ptp(as_read.bottoms[stands]) < _FAR_APART:
            return None
        up = min(_OTHER_UPS, key=lambda up: np.ptp(seen_with(up).bottoms[stands]))
        if np.ptp(seen_with(up).bottoms[stands]) < _LEVEL_WITH and _is_scattered(as_read.bottoms[stands]):
            return up
    if len(objects) < _FEWEST_UNNAMED or as_read.span < _ROOM_HEIGHT or as_read.hover < _HOVERING:
        return None
    up = min(_OTHER_UPS, key=lambda up: seen_with(up).hover)
    turned = seen_with(up)
    is_grounded = turned.standing > max(_FEWEST_STANDING * len(objects), as_read.standing)
    is_nearer = as_read.hover > _TIMES_NEARER * turned.hover
    if not (is_grounded and is_nearer and _is_scattered(as_read.bottoms[turned.on_floor])):
        return None
    # Things line a wall as they do the floor, and y is by far the commonest.
    return "y" if as_read.hover > _TIMES_NEARER * seen_with("y").hover else up


class _Elevation(NamedTuple):
    """The boxes' heights, along a supposed up axis."""

    bottoms: Array
    middles: Array

    @property
    def span(self) -> float:
        return (2 * self.middles - self.bottoms).max() - self.bottoms.min()

    @property
    def from_floor(self) -> Array:
        """The lowest eighth, such as the floor's own box, may reach below the floor."""
        return np.abs(self.bottoms - np.sort(self.bottoms)[len(self.bottoms) // 8])

    @property
    def hover(self) -> float:
        return self.from_floor.mean()

    @property
    def on_floor(self) -> Array:
        return self.from_floor < _LEVEL_WITH

    @property
    def standing(self) -> int:
        """How many are on the floor. None is if they only line up for being alike, as in a row of cubes."""
        return self.on_floor.sum() if np.ptp(self.middles[self.on_floor]) > _LEVEL_WITH else 0


def _are_degrees(yaws: Sequence[float]) -> bool:
    largest = max(map(abs, yaws), default=0)
    are_whole = all(yaw == round(yaw) for yaw in yaws)
    if largest <= (math.tau if are_whole else _MOST_RADIANS):
        return False
    if _SURELY_DEGREES[0] <= largest <= _SURELY_DEGREES[1]:
        return True
    raise LarcError(f'a yaw of {largest:g} may be degrees or radians; call the field "yaw_deg" or "yaw_rad"')


def _as_bytes(color: tuple[float, ...]) -> tuple[float, ...]:
    return tuple(float(round(255 * min(channel, 1))) for channel in color)


@lru_cache(4_096)
def _head_noun(label: str | None) -> str:
    """`Office_Chair.02` is a chair."""
    return ["", *re.findall(r"[^\W\d_]+", (label or "").lower())][-1]


def _median(values: Iterable[float]) -> float:
    ordered = sorted(values)
    return ordered[(len(ordered) - 1) // 2]


def _arrays(objects: Sequence[SceneObject]) -> tuple[Array, Array]:
    return np.array([item.center for item in objects]), np.array([item.size for item in objects])


def _floors_normal(sizes: Array) -> str | None:
    """The axis along which the largest floor is thin."""
    if not len(sizes):
        return None
    size = sizes[np.median(sizes, axis=1).argmax()]
    thickness, breadth, _ = np.sort(size)
    return "xyz"[size.argmin()] if breadth > _FAR_APART and thickness < _SHEET * breadth else None


def _least_span(objects: Sequence[SceneObject]) -> float:
    """The room's height, whichever way is up."""
    center, size = _arrays(objects)
    return ((center + size / 2).max(0) - (center - size / 2).min(0)).min()


def _is_scattered(heights: Array) -> bool:
    """Things on shelves or on storeys keep to a few levels."""
    return len(np.unique((heights / _LEVEL_WITH).round())) > max(len(heights) * _FEWEST_LEVELS, 2)
