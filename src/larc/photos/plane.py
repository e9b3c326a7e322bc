"""Where boxes lie in a picture's plane. Nothing here is learned.

Lengths are those of `Scene.boxes`, in which x runs to the right and z up, and a photo's longer side is `LONGER_SIDE`.
In every `Pairs`, `own` is the anchor and `other` is the object that the relation is said of.
"""

from collections.abc import Callable

import numpy as np

from larc.scene.geometry import Array, Boxes, Pairs, length, ramp
from larc.scene.photo import LONGER_SIDE

ACROSS, UP = 0, 2  # the plane's axes
_FEET_SHARE = 0.4
_FADING = 0.15  # what a relation loses across the whole photo, so that the nearer of two that it fits comes first
_WITHIN_ITS_SPAN = 0.6  # the degree of "left", of what is over the anchor's own left half
_MERELY_NEAR = 0.45  # the degree of "with", of things that only stand together
_LOOSELY = 0.6  # that of "in", of someone who is on a boat; and of "on", of a thing that is only inside the other's box


def distance(pairs: Pairs) -> Array:
    """Boxes often overlap, so their centres count too; and so do their feet, which are level at one depth."""
    feet = np.abs(pairs.own.bottom - pairs.other.bottom)
    return (pairs.gap() + length(pairs.offset[ACROSS], pairs.offset[UP])) / 2 + _FEET_SHARE * feet


def degree(relation: str, pairs: Pairs) -> Array:
    """How far one of `RELATIONS` holds, from 0 to 1."""
    return RELATIONS[relation](pairs) * (1 - _FADING * ramp(distance(pairs), 0, LONGER_SIDE))


def between_degree(first: Boxes, second: Boxes, things: Boxes) -> Array:
    start, end, place = (boxes.center[..., [ACROSS, UP]] for boxes in (first, second, things))
    line, offset = end - start, place - start
    squared = np.maximum(np.square(line).sum(-1), np.finfo(np.float32).eps)
    along = (offset * line).sum(-1) / squared
    aside = np.linalg.norm(offset - along[..., None] * line, axis=-1)
    corridor = (np.maximum(_bulk(first), _bulk(second)) + _bulk(things)) / 2
    return ramp(np.minimum(along, 1 - along), 0, 0.15) * ramp(aside / corridor, 2, 0.5)


def _bulk(boxes: Boxes) -> Array:
    return np.sqrt(boxes.size[..., ACROSS] * boxes.size[..., UP])


def _swapped(pairs: Pairs) -> Pairs:
    return Pairs.of(pairs.other, pairs.own)


def _towards(axis: int, sign: int, widest: float) -> Callable[[Pairs], Array]:
    """A direction. It is false of what is `widest` times as far aside as it is along."""

    def holds(pairs: Pairs) -> Array:
        ahead, own, other = sign * pairs.offset[axis], pairs.own.size[..., axis], pairs.other.size[..., axis]
        is_past_the_middle = ramp(ahead / np.minimum(own, other), 0.05, 0.35)
        is_past_the_edge = ramp(ahead / own, 0.25, 0.5)
        aside = np.maximum(pairs.clearance[UP - axis], 0) / np.maximum(ahead, np.finfo(np.float32).eps)
        return is_past_the_middle * np.maximum(is_past_the_edge, _WITHIN_ITS_SPAN) * ramp(aside, widest, widest / 8)

    return holds


def _inside(pairs: Pairs) -> Array:
    """How far the object's box is within the anchor's, and smaller."""
    share = pairs.shared[ACROSS] * pairs.shared[UP] / _bulk(pairs.other) ** 2
    return ramp(share, 0.35, 0.8) * ramp(_bulk(pairs.other) / _bulk(pairs.own), 1.2, 0.9)


def _on(pairs: Pairs) -> Array:
    """Its foot is on the anchor, and not on the ground beneath that; or it sticks out above it, as a rider does."""
    support, thing = pairs.own, pairs.other
    width, height = np.minimum(support.size[..., ACROSS], thing.size[..., ACROSS]), thing.size[..., UP]
    is_over = ramp(pairs.shared[ACROSS] / width, 0.2, 0.6)
    touches = ramp((thing.bottom - support.top) / np.minimum(height, support.size[..., UP]), 0.4, 0.1)
    is_raised = ramp((thing.bottom - support.bottom) / support.size[..., UP], 0.1, 0.35)
    sticks_out = ramp((thing.top - support.top) / height, 0, 0.2)
    sits = _LOOSELY * sticks_out * ramp((support.bottom - thing.bottom) / height, 0.35, 0.1)
    return is_over * touches * np.maximum(is_raised, sits) * ramp(_bulk(thing) / _bulk(support), 3, 1.8)


def _in(pairs: Pairs) -> Array:
    return np.maximum(
        _inside(pairs), _LOOSELY * _on(pairs) * ramp(pairs.shared[UP] / pairs.other.size[..., UP], 0, 0.2)
    )


def _within(close: float, far: float) -> Callable[[Pairs], Array]:
    """True up to a gap of `close`, and false from `far`, in the two boxes' own sizes: a photo has no other scale."""
    return lambda pairs: ramp(2 * pairs.gap() / (_bulk(pairs.own) + _bulk(pairs.other)), far, close)


def _supporting(pairs: Pairs) -> Array:
    """What is held is at least partly inside its holder's box, or right at its edge."""
    turned = _swapped(pairs)
    is_at_hand = (
        _MERELY_NEAR * ramp(pairs.gap() / _bulk(pairs.other), 0.15, 0) * (_bulk(pairs.own) < _bulk(pairs.other))
    )
    return np.maximum(np.maximum(_on(turned), _inside(turned)), is_at_hand)


def _with(pairs: Pairs) -> Array:
    return np.maximum(_supporting(pairs), _MERELY_NEAR * _within(0.3, 1.5)(pairs))


def _above(pairs: Pairs) -> Array:
    """What is straight over the anchor is more truly above it than what is only higher in the picture."""
    width = np.minimum(pairs.own.size[..., ACROSS], pairs.other.size[..., ACROSS])
    return _towards(UP, 1, widest=1.5)(pairs) * np.maximum(ramp(pairs.shared[ACROSS] / width, 0, 0.6), _MERELY_NEAR)


def _below(pairs: Pairs) -> Array:
    """Or tucked under the anchor: partly inside its box, and standing no higher."""
    cover, thing = pairs.own, pairs.other
    share = pairs.shared[ACROSS] * pairs.shared[UP] / _bulk(thing) ** 2
    is_lower = ramp(-pairs.offset[UP] / thing.size[..., UP], -0.1, 0.1) * (thing.top < cover.top)
    is_grounded = ramp((thing.bottom - cover.bottom) / cover.size[..., UP], 0.3, 0.1)
    return np.maximum(_above(_swapped(pairs)), ramp(share, 0.1, 0.6) * is_lower * is_grounded)


RELATIONS: dict[str, Callable[[Pairs], Array]] = {
    "left": _towards(ACROSS, -1, widest=4),
    "right": _towards(ACROSS, 1, widest=4),
    "above": _above,
    "below": _below,
    "on": _on,
    "in": _in,
    "supporting": _supporting,
    "with": _with,
    "against": _within(0.05, 0.6),
    "at": _within(0.2, 1.2),
    "beside": _within(0.5, 2),
    "around": _within(0.6, 2),
    "near": _within(0.9, 3),
}
