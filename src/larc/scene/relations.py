"""Spatial relations by plain geometry, written once. Nothing here is learned.

A `Verdict` says where a relation is beyond doubt, for writing sentences. A degree, from 0 to 1, says how far someone
might fairly say that it holds, for checking them; its limits take in what people say of the training rooms.
In every `Pairs`, `own` is the anchor and `other` is the object that the relation is said of.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from larc.scene.geometry import Array, Boxes, Pairs, length, ramp, turn
from larc.scene.scene import Scene

MARGIN = 0.2  # metres by which the closest or farthest must win, for a person to see it at once
# Anticlockwise from the direction of someone who faces a thing.
SIDES = {
    "front": 0.0,
    "near": 0.0,
    "right": np.pi / 2,
    "behind": np.pi,
    "back": np.pi,
    "far": np.pi,
    "left": -np.pi / 2,
}
_SIDE_SHARPNESS = 14
REACH = 3.5  # metres, past which none of the `DEGREES` holds
_MERELY_NEAR = 0.45  # the degree of "with", of things that only stand together


class Verdict(NamedTuple):
    clearly: Array
    arguably: Array


def bearing(offset: Array, towards_front: Array | float, side: Array | float) -> tuple[Array, Array]:
    """How far objects at `offset` from an anchor lie off one of its `SIDES`, and how far across that."""
    return turn(offset, -(towards_front + side))


def side_logits(offset: Array, towards_front: Array, side: Array) -> Array:
    """Logits that objects lie on an anchor's side, where each side is a quarter of the compass."""
    ahead, aside = bearing(offset, towards_front, side)
    distance = length(ahead, aside)
    return (_SIDE_SHARPNESS * (ahead / (distance + 1e-3) - 0.5**0.5) + 1 - np.log1p(distance)).astype(np.float32)


def stacked_share(pairs: Pairs) -> Array:
    """How much of the smaller footprint lies within the other."""
    areas = (boxes.size[..., 0] * boxes.size[..., 1] for boxes in (pairs.own, pairs.other))
    return pairs.shared[0] * pairs.shared[1] / np.maximum(np.minimum(*areas), 1e-9)


def binary_verdicts(scene: Scene, anchor_at: int, rivals_at: Array) -> dict[str, Verdict]:
    """Sr3D's relations, by its names for them, of some rivals to one anchor. The sides need the anchor's front."""
    anchor, rivals = scene.boxes[anchor_at], scene.boxes[rivals_at]
    pairs = Pairs.of(anchor, rivals)
    gap, stacked = pairs.gap(), stacked_share(pairs)
    rise, drop, higher = rivals.bottom - anchor.top, anchor.bottom - rivals.top, pairs.offset[2] > 0
    over, under = (stacked > 0) & higher, (stacked > 0) & ~higher
    verdicts = {
        "closest": Verdict(gap == gap.min(), gap < gap.min() + MARGIN),
        "farthest": Verdict(gap == gap.max(), gap > gap.max() - MARGIN),
        "above": Verdict((stacked > 0.4) & (rise > 0.15), over),
        "below": Verdict((stacked > 0.4) & (drop > 0.15), under),
        "supported-by": Verdict((stacked > 0.5) & (np.abs(rise) < 0.08) & over, over),
        "supporting": Verdict((stacked > 0.5) & (np.abs(drop) < 0.08) & under, under),
    }
    if front := scene.objects[anchor_at].front:
        towards_front = np.arctan2(*scene.axes.level(front)[::-1])
        for side in ("front", "right", "back", "left"):
            ahead, aside = bearing(rivals.center - anchor.center, towards_front, SIDES[side])
            clearly = (ahead > 1.2 * np.abs(aside)) & (gap < 4) & (stacked < 0.3)
            verdicts[side] = Verdict(clearly, ahead > 0.6 * np.abs(aside))
    return verdicts


def between_verdict(boxes: Boxes, first_at: int, second_at: int, rivals_at: Array) -> Verdict:
    first, second, rivals = boxes[first_at], boxes[second_at], boxes[rivals_at]
    line = second.center - first.center
    span = length(line[..., 0], line[..., 1])
    along, across = bearing(rivals.center - first.center, np.arctan2(line[..., 1], line[..., 0]), 0)
    level = (Pairs.of(first, rivals).shared[2] > 0) & (Pairs.of(second, rivals).shared[2] > 0)
    clearly = level & (np.abs(along - span / 2) < 0.3 * span) & (np.abs(across) < 0.25) & (span > 1)
    return Verdict(clearly, (along > 0) & (along < span) & (np.abs(across) < 1.2))


def side_degree(offset: Array, towards_front: Array, side: float) -> Array:
    """1 within a side's quarter of the compass, less in the rest of its half, and 0 well within the other half."""
    ahead, aside = bearing(offset, towards_front, side)
    cos = ahead / (length(ahead, aside) + 0.05)
    return 0.6 * ramp(cos, -0.15, 0.3) + 0.4 * ramp(cos, 0.45, 0.75)


def between_degree(first: Boxes, second: Boxes, things: Boxes) -> Array:
    line = second.center - first.center
    span, direction = length(line[..., 0], line[..., 1]) + 0.01, np.arctan2(line[..., 1], line[..., 0])
    along, across = bearing(things.center - first.center, direction, 0)
    corridor = np.maximum(first.reach(direction)[1], second.reach(direction)[1]) + things.reach(direction)[1]
    on_the_floor = ramp(np.minimum(along, span - along), -0.1, 0.1) * ramp(np.abs(across) - corridor, 0.9, 0.1)
    heights = np.sign(things.center[..., 2] - first.center[..., 2]) * np.sign(
        second.center[..., 2] - things.center[..., 2]
    )
    in_a_stack = (heights > 0) & (span < 0.6) & (length(along, across) < 0.6)
    return np.maximum(on_the_floor, in_a_stack)


def _over(pairs: Pairs) -> Array:
    """How far the object's footprint is within the anchor's."""
    return ramp(stacked_share(pairs), 0.02, 0.4)


def _rests_on(pairs: Pairs) -> Array:
    """On the anchor's top, its seat or one of its shelves; not on the floor beneath it."""
    support, thing = pairs.own, pairs.other
    height = support.size[..., 2]
    lowest_surface = np.where(height > 1, 0.02, np.minimum(0.25 * height, height - 0.08))
    is_raised = ramp(thing.bottom - support.bottom - lowest_surface, -0.08, 0)
    is_no_larger = ramp(_area(thing) / _area(support), 4, 2)
    return _over(pairs) * is_raised * is_no_larger * ramp(thing.bottom - support.top, 0.45, 0.12)


def _on(pairs: Pairs) -> Array:
    support, thing = pairs.own, pairs.other
    thickness = np.minimum(support.size[..., 0], support.size[..., 1])
    is_wall_like = (support.size[..., 2] > 2.5 * thickness) & (_bulk(thing) < 1.5 * _bulk(support))
    is_off_the_floor = ramp(thing.bottom - support.bottom, 0.1, 0.4)
    hangs = ramp(pairs.gap(), 0.35, 0.1) * np.where(
        is_wall_like, 0.25 + 0.75 * is_off_the_floor, 0.25 * is_off_the_floor
    )
    return np.maximum(_rests_on(pairs), hangs)


def _in(pairs: Pairs) -> Array:
    container, thing = pairs.own, pairs.other
    sunk = ramp(pairs.shared[2] / thing.size[..., 2], 0, 0.15)
    is_smaller = ramp(_bulk(thing) / _bulk(container), 2, 1)
    # A box is seldom exact about what it holds, so being right on top of it may be being in it.
    return np.maximum(_over(pairs) * sunk, 0.25 * ramp(pairs.gap(), 0.15, 0)) * is_smaller


def _above(pairs: Pairs) -> Array:
    base, thing = pairs.own, pairs.other
    is_higher = np.maximum(
        ramp(pairs.offset[2], -0.05, 0.15), ramp(thing.bottom - base.bottom, 0.1, 0.4) * (thing.top > base.top)
    )
    # A table is over the chair that is tucked under it, though the chair's back is higher.
    shelters = ramp(stacked_share(pairs), 0.02, 0.2) * (_area(thing) > _area(base)) * (thing.top > base.center[..., 2])
    return np.maximum(
        is_higher * ramp(pairs.floor_gap(), 0.7, 0.05), 0.6 * shelters * (base.bottom < thing.bottom + 0.1)
    )


def _with(pairs: Pairs) -> Array:
    turned = Pairs.of(pairs.other, pairs.own)
    return np.maximum(np.maximum(_rests_on(turned), _in(turned)), _MERELY_NEAR * ramp(pairs.gap(), 1.6, 0.4))


def _within(close: float, far: float) -> Callable[[Pairs], Array]:
    """True up to `close` metres, and false from `far`. Both are less between small things."""

    def degree(pairs: Pairs) -> Array:
        scale = 0.6 + 0.4 * ramp(np.maximum(_bulk(pairs.own), _bulk(pairs.other)), 0.2, 0.8)
        return ramp(pairs.gap() / scale, far, close)

    return degree


def _converse(degree: Callable[[Pairs], Array]) -> Callable[[Pairs], Array]:
    return lambda pairs: degree(Pairs.of(pairs.other, pairs.own))


def _area(boxes: Boxes) -> Array:
    return boxes.size[..., 0] * boxes.size[..., 1]


def _bulk(boxes: Boxes) -> Array:
    return np.maximum(np.maximum(boxes.size[..., 0], boxes.size[..., 1]), boxes.size[..., 2])


DEGREES: dict[str, Callable[[Pairs], Array]] = {
    "on": _on,
    "supporting": _converse(_on),
    "in": _in,
    "above": _above,
    "below": _converse(_above),
    "with": _with,
    "against": _within(0.15, 0.9),
    "covering": _within(0.15, 0.9),
    "at": _within(0.4, 1.5),
    "beside": _within(0.5, 1.7),
    "around": _within(0.6, 1.7),
    "near": _within(0.9, 2.7),
}
