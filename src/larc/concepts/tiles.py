"""Encoding a scene of any size. The encoder knows rooms, so a floor of a building is cut into room-sized parts.

The cuts run along the building's own walls, through gaps, so a small move leaves all tiles but its own as they were.
"""

from collections.abc import Callable
from dataclasses import dataclass, field, fields
from operator import attrgetter

import numpy as np

from larc.concepts.encoding import Encoding
from larc.concepts.fronts import Fronts
from larc.concepts.layout import Layout
from larc.concepts.object_points import ObjectPoints
from larc.concepts.room import Room
from larc.scene.geometry import Array, Boxes, turn

_TILE = 80  # objects
_LONGEST_BOXES = 32  # they are walls and the like, and so lie along the building
_PARALLEL = 0.98  # the cosine of four times the angle between two boxes
_SAME_GAP = 3  # decimals of a metre
_TOO_NARROW = 0.5  # of a part's length; no cut runs along a part that is narrower


@dataclass(frozen=True)
class Tile:
    """Two are equal if the encoder is told the same of them, wherever they stand."""

    content: tuple[bytes, ...]
    layout: Layout = field(compare=False)
    points: ObjectPoints | None = field(compare=False)

    @classmethod
    def of(cls, layout: Layout, points: ObjectPoints | None) -> Tile:
        arrays = [getattr(layout, its.name) for its in fields(layout)] + ([points.slots, points.xyz] if points else [])
        return cls(tuple(array.tobytes() for array in arrays), layout, points)


def encode_in_tiles(room: Room, points: ObjectPoints | None, encode: Callable[[Tile], Encoding]) -> Encoding:
    tiles = split_into_tiles(room.layout.boxes[0])
    layouts, origins = zip(*map(room.part, tiles), strict=True)
    parts = [
        encode(Tile.of(layout, points.within(slots) if points else None))
        for layout, slots in zip(layouts, tiles, strict=True)
    ]
    order = np.concatenate(tiles).argsort()

    def joined(name: str) -> Array:
        return np.concatenate([attrgetter(name)(part) for part in parts], 1).take(order, 1)

    fronts = Fronts(*(joined(f"guessed_fronts.{name}") for name in ("direction", "belief", "guessed")))
    middles = joined("middles") + np.repeat(origins, list(map(len, tiles)), 0)[order].astype(np.float32)
    by_slot = {name: joined(name) for name in ("appearance", "class_logits", "rival_features", "qualities")}
    return Encoding(room.layout, guessed_fronts=fronts, middles=middles, **by_slot)


def split_into_tiles(boxes: Boxes) -> list[Array]:
    """The sorted slots of each part of one room."""
    places = np.stack(turn(boxes.center.astype(float), -_bearing(boxes)))
    return _halve(places, np.arange(len(boxes)))


def _bearing(boxes: Boxes) -> float:
    """The yaw of the long box that the most others are parallel or square to."""
    yaws = boxes.yaw[np.argsort(-np.maximum(boxes.size[:, 0], boxes.size[:, 1]), kind="stable")[:_LONGEST_BOXES]]
    return float(yaws[(np.cos(4 * (yaws[:, None] - yaws)) > _PARALLEL).sum(1).argmax()])


def _halve(places: Array, slots: Array) -> list[Array]:
    """Cut at the widest gap near the middle, along either axis of `places` [2, N], until the parts are small."""
    if len(slots) <= _TILE:
        return [slots]
    own, third = places[:, slots], len(slots) // 3
    ordered = np.sort(own)
    spans = ordered[:, -third] - ordered[:, third]
    gaps = np.diff(ordered[:, third - 1 : len(slots) - third + 1]).round(_SAME_GAP)
    gaps[spans < _TOO_NARROW * spans.max()] = -1
    axis, cut = np.unravel_index(gaps.argmax(), gaps.shape)
    is_before = own[axis] <= ordered[axis, third - 1 + cut] if gaps[axis, cut] else np.arange(len(slots)) < 1.5 * third
    return _halve(places, slots[is_before]) + _halve(places, slots[~is_before])
