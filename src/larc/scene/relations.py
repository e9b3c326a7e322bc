"""Spatial relations by plain geometry, written once. Nothing here is learned.

In every `Pairs`, `own` is the anchor and `other` is the object that the relation is said of.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from larc.scene.geometry import Array, Boxes, Pairs, length, turn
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


def _could_be_on(pairs: Pairs) -> Array:
    """Over the anchor's footprint and touching it; or hung against it, off the ground."""
    support, thing = pairs.own, pairs.other
    is_over = (pairs.floor_gap() == 0) & (pairs.clearance[2] < 0.3) & (thing.top > support.bottom)
    is_upright = support.size[..., 2] > 1.5 * support.size[..., :2].min(-1)
    return is_over | (is_upright & (pairs.gap() < 0.2))


def _could_be_above(pairs: Pairs) -> Array:
    return (pairs.floor_gap() < 0.6) & (pairs.other.top > pairs.own.center[..., 2])


def _converse(test: Callable[[Pairs], Array]) -> Callable[[Pairs], Array]:
    return lambda pairs: test(Pairs.of(pairs.other, pairs.own))


# The least that each relation needs, in metres.
POSSIBLE: dict[str, Callable[[Pairs], Array]] = {
    "on": _could_be_on,
    "supporting": _converse(_could_be_on),
    "above": _could_be_above,
    "below": _converse(_could_be_above),
    "in": lambda pairs: pairs.gap() < 0.3,
    "against": lambda pairs: pairs.gap() < 0.6,
    "with": lambda pairs: pairs.gap() < 1.5,
    "beside": lambda pairs: pairs.gap() < 2.0,
}
