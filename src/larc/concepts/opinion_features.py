"""How a sentence's likeliest objects lie, from each place where its speaker may have stood.

Floor directions are complex numbers here: times the conjugate of a view, one is (ahead, to the left) in that view.
"""

from typing import NamedTuple

import numpy as np

from larc.concepts.features import overlap_shares
from larc.scene.geometry import Array, Boxes, Pairs, columns, length, squash

PLACE_FEATURES, PAIR_FEATURES = 13, 25
_NEARBY = 0.1  # metres, within which a direction fades to nothing
_MIRROR = np.array([1, -1, 1], np.float32)


class Shortlist(NamedTuple):
    """Some of a room's objects."""

    center: Array  # [..., 3]
    size: Array  # [..., 3]
    yaw: Array
    facing: Array  # [..., 2]; the less sure, the shorter
    middle: Array  # [..., 3], of the room
    traits: Array  # [..., features], which no turn or mirror changes

    def mirrored(self, rows: Array) -> Shortlist:
        """Of a batch [B, K], with those `rows` [B] seen in a mirror."""
        signs = np.where(rows[:, None, None], _MIRROR, np.float32(1))
        center, yaw, facing = self.center * signs, self.yaw * signs[..., 1], self.facing * signs[..., :2]
        return Shortlist(center, self.size, yaw, facing, self.middle * signs, self.traits)


def measure_shortlist(objects: Shortlist, candidates: Array) -> tuple[Array, Array]:
    """Each object's place among the `candidates` [B, K, PLACE_FEATURES], and its view of each other [B, K, K, ...].

    Args:
        objects: [B, K].
        candidates: [B, K], how far each object is of the kind that is meant.
    """
    spot, facing, middle = map(_on_floor, (objects.center, objects.facing, objects.middle))
    shares = candidates / candidates.sum(1, keepdims=True).clip(1e-9)
    group, group_facing, group_middle = ((shares * its).sum(1, keepdims=True) for its in (spot, facing, middle))
    in_group, outward = spot - group, _direction(spot - middle)
    from_room, from_front = _direction(group - group_middle).conj(), -group_facing.conj()
    height = objects.center[..., 2] - (shares * objects.center[..., 2]).sum(1, keepdims=True)
    bulk = np.log(objects.size).sum(-1)
    places = columns(
        *_parts(_eased(in_group * from_room), _eased(in_group * from_front), _direction(in_group) * facing.conj()),
        *_parts(facing * outward.conj()),
        *(squash(np.abs(in_group), 0.3), squash(np.abs(spot - middle), 0.5), squash(height, 0.1), np.abs(facing)),
        squash(bulk - (shares * bulk).sum(1, keepdims=True), 0.3),
    )

    boxes = Boxes(objects.center, objects.size, objects.yaw)
    pairs = Pairs.of(boxes[:, :, None], boxes[:, None])
    offset = spot[:, None] - spot[:, :, None]
    toward, apart = _direction(offset), length(np.maximum(pairs.clearance[0], 0), np.maximum(pairs.clearance[1], 0))
    own_views, other_views = (facing, outward), (facing, outward, _direction(in_group))
    in_views = (
        *(toward * view.conj()[:, :, None] for view in own_views),
        *(toward * view.conj()[:, None] for view in other_views),
        _eased(offset * from_room[..., None]),
        _eased(in_group[:, :, None] * other_views[-1].conj()[:, None]),  # as the group is seen when facing the other
        facing[:, :, None] * facing.conj()[:, None],
    )
    geometry = columns(
        *_parts(*in_views),
        *(squash(np.abs(offset), 0.5), squash(apart, 0.1) / 2, np.exp(-4 * apart), squash(pairs.offset[2], 0.2)),
        *(squash(pairs.clearance[2], 0.1) / 2, *overlap_shares(pairs)),
    )
    return places, geometry


def _on_floor(vectors: Array) -> Array:
    return vectors[..., 0] + 1j * vectors[..., 1]


def _direction(offset: Array) -> Array:
    return offset * (1 / (np.abs(offset) + _NEARBY))


def _eased(offset: Array) -> Array:
    """The same direction, with a length that levels off at 3."""
    return offset * (3 / (np.abs(offset) + 1))


def _parts(*numbers: Array) -> list[Array]:
    return [part for number in numbers for part in (number.real, number.imag)]
