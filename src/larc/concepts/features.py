"""What the encoder is told about each object and its surroundings.

Everything is measured in the object's own axes, so moving or turning a room changes nothing.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from larc.concepts.layout import Layout
from larc.networks.arrays import clamp
from larc.scene.geometry import Array, Boxes, Pairs, columns, length, squash, turn

OBJECT_FEATURES = 36
CONTEXT_FEATURES = 26
FACE_FEATURES = 9
NEUTRAL_GREY = np.float32(0.45)  # stands for an unknown colour
QUARTER_TURNS = np.arange(4, dtype=np.float32) * np.float32(np.pi / 2)
_NEXT, _OPPOSITE, _PREVIOUS = ((np.arange(4) + turns) % 4 for turns in (1, 2, 3))  # of the four sides
_DEPTHS, _WIDTHS = [0, 1, 0, 1], [1, 0, 1, 0]  # the axis that lies across each side, and along it


@dataclass(frozen=True)
class Features:
    objects: Array  # [R, N, OBJECT_FEATURES]
    context: Array  # [R, N, N, CONTEXT_FEATURES]: object i's view of object k
    faces: Array  # [R, N, 4, FACE_FEATURES], for the four upright sides of each box
    face_neighbours: Array  # [R, N, 4, N]: how squarely and closely object k stands before each side
    face_directions: Array  # [R, N, 4], radians


class Traits(NamedTuple):
    """All about an object that bears on its pairs. Its box is in its `own_axes`."""

    center: Array  # [..., 3]
    size: Array  # [..., 3]
    yaw: Array
    handedness: Array
    has_color: Array
    color: Array  # [..., 3], from grey
    lean: Array  # [..., 3], in quarters of the box's sides

    @classmethod
    def of(cls, layout: Layout) -> Traits:
        boxes, handedness = own_axes(layout)
        has_color = np.isfinite(layout.color[..., 0])
        color = np.where(has_color[..., None], layout.color - NEUTRAL_GREY, 0)
        lean = np.where(np.isfinite(layout.lean[..., :1]), layout.lean, 0)
        lean = 4 * np.stack([*turn(lean, -boxes.yaw), lean[..., 2]], -1) / boxes.size
        return cls(boxes.center, boxes.size, boxes.yaw, handedness, has_color, color, lean)

    @property
    def boxes(self) -> Boxes:
        return Boxes(self.center, self.size, self.yaw)


class PairFeatures(NamedTuple):
    """An object's view of each of K others. It depends on the `Traits` of those two alone."""

    context: Array  # [..., K, CONTEXT_FEATURES]
    far_sides: Array  # [..., 4, K]: how far the other reaches, off each of the four upright sides
    neighbours: Array  # [..., 4, K]: how squarely and closely it stands before that side
    blocking: Array  # [..., 4, K]: the same, times the share of the height that it covers


def overlap_shares(pairs: Pairs) -> tuple[Array, Array, Array, Array]:
    """The share of each footprint, then of each height, that the two boxes have in common."""
    area = pairs.shared[0] * pairs.shared[1]
    own, other = pairs.own.size, pairs.other.size
    return (
        np.minimum(area / (own[..., 0] * own[..., 1]), 1),
        np.minimum(area / (other[..., 0] * other[..., 1]), 1),
        pairs.shared[2] / own[..., 2],
        pairs.shared[2] / other[..., 2],
    )


def height_steps(pairs: Pairs) -> tuple[Array, ...]:
    own, other = pairs.own, pairs.other
    steps = (other.bottom - own.top, own.bottom - other.top, other.top - own.top, other.bottom - own.bottom)
    return tuple(squash(step, 0.1) / 2 for step in steps)


def measure_pairs(own: Traits, other: Traits, is_other: Array) -> PairFeatures:
    """Each `own` object's view of its `other`. They broadcast to [..., K]; `is_other` is false for a box and itself."""
    pairs = Pairs.of(own.boxes, other.boxes)
    x, y, _ = pairs.offset
    context = columns(
        *_pair_geometry(pairs, own.handedness),
        *_pair_likeness(own, other),
        _leans_towards(own, x, y),
        _leans_towards(other, *turn(own.center - other.center, -other.yaw)),
        *(squash(np.abs(x), 0.1) / 2, squash(np.abs(y), 0.1) / 2),
    )
    return PairFeatures(context, *_off_the_sides(pairs, is_other))


def measure_all_pairs(traits: Traits, present: Array) -> PairFeatures:
    own, other = (Traits(*(np.expand_dims(values, axis) for values in traits)) for axis in (2, 1))
    return measure_pairs(own, other, present[:, None, :] & ~np.eye(present.shape[1], dtype=bool))


def measure(layout: Layout) -> Features:
    traits = Traits.of(layout)
    return gather_features(layout, traits, measure_all_pairs(traits, layout.present))


def gather_features(layout: Layout, traits: Traits, pairs: PairFeatures) -> Features:
    boxes, handedness, has_color = traits.boxes, traits.handedness, traits.has_color
    sides, (lean_x, lean_y, lean_z) = _Sides.of(boxes, pairs), np.moveaxis(traits.lean, -1, 0)
    objects = columns(
        *_shape_and_height(boxes, layout.present),
        *_colors(traits.color, has_color & layout.present),
        *(has_color, np.isfinite(layout.lean[..., 0])),
        *(lean_x * handedness, lean_y, lean_z, np.abs(lean_x), np.abs(lean_y)),
        *_place_in_room(boxes, handedness, sides),
    )
    faces = _face_features(sides, np.stack([lean_x, lean_y, -lean_x, -lean_y], -1))
    return Features(objects, pairs.context, faces, pairs.neighbours, boxes.yaw[..., None] + QUARTER_TURNS)


def opponent_colors(rgb: Array) -> tuple[Array, Array, Array]:
    """Brightness, red against green, and yellow against blue."""
    red, green, blue = rgb[..., 0], rgb[..., 1], rgb[..., 2]
    return 2 * (red + green + blue), 15 * (red - green), 6 * (red + green - 2 * blue)


class _Sides(NamedTuple):
    """What lies off each of the four upright sides of each box [R, N, 4]."""

    aspect: Array  # the side's width over the box's depth behind it
    to_edge: Array  # metres to the far side of the farthest thing
    blocked: Array  # how far something stands right before it
    neighbours: Array  # [R, N, 4, N]

    @classmethod
    def of(cls, boxes: Boxes, pairs: PairFeatures) -> _Sides:
        own_depth, own_width = boxes.size[..., _DEPTHS] / 2, boxes.size[..., _WIDTHS] / 2
        to_edge = np.maximum(pairs.far_sides.max(-1) - own_depth, 0)
        return cls(own_width / own_depth, to_edge, pairs.blocking.max(-1), pairs.neighbours)


def _off_the_sides(pairs: Pairs, is_other: Array) -> tuple[Array, Array, Array]:
    """The fields of `PairFeatures` that are for each of the four upright sides [..., 4, K]."""
    (x, y, _), (reach_x, reach_y), size = pairs.offset, pairs.reach, pairs.own.size
    others = is_other[..., None, :]
    ahead, depth = np.stack([x, y, -x, -y], -2), np.stack([reach_x, reach_y] * 2, -2)
    width, aside = depth[..., _PREVIOUS, :], np.abs(ahead[..., _PREVIOUS, :])
    own_depth, own_width = (size.swapaxes(-1, -2)[..., sides, :] / 2 for sides in (_DEPTHS, _WIDTHS))
    free = np.maximum(ahead - depth - own_depth, 0) + np.maximum(pairs.clearance[2], 0)[..., None, :]
    in_line = clamp((own_width + width - aside) / (2 * own_width), 0, 1)
    neighbours = (in_line * ((ahead > depth) & others) * np.exp(-2 * free)).astype(np.float32, copy=False)
    return (ahead + depth) * others, neighbours, neighbours * (pairs.shared[2] / size[..., 2])[..., None, :]


def _leans_towards(own: Traits, x: Array, y: Array) -> Array:
    return (x * own.lean[..., 0] + y * own.lean[..., 1]) / (length(x, y) + 0.05)


def _place_in_room(boxes: Boxes, handedness: Array, sides: _Sides) -> tuple[Array, ...]:
    east, north, west, south = (sides.to_edge[..., side] for side in range(4))
    inner, outer = np.where(handedness > 0, [east, west], [west, east])
    return (
        *(squash(edge, 0.2) / 2 for edge in (inner, outer, north, south)),
        squash(sides.to_edge.min(-1), 0.1),
        np.log(east + west + boxes.size[..., 0]) - 1.5,
        np.log(north + south + boxes.size[..., 1]) - 1.5,
        np.maximum(sides.blocked[..., 0], sides.blocked[..., 2]),
        np.maximum(sides.blocked[..., 1], sides.blocked[..., 3]),
    )


def _pair_geometry(pairs: Pairs, handedness: Array) -> tuple[Array, ...]:
    x, y, z = pairs.offset
    return (
        *(squash(offset, 0.5) for offset in (x * handedness, y, z)),
        *(squash(free_space, 0.1) / 2 for free_space in (*pairs.clearance, pairs.floor_gap())),
        squash(length(x, y), 0.5),
        np.log(pairs.reach[0] / pairs.reach[1]) / 2,
        *height_steps(pairs),
        *overlap_shares(pairs),
    )


def _pair_likeness(own: Traits, other: Traits) -> tuple[Array, ...]:
    def differences(first: Array, second: Array) -> list[Array]:
        return [np.abs(first[..., axis] - second[..., axis]) for axis in range(3)]

    both_colored = own.has_color & other.has_color
    by_size = (squash(its, 0.1) / 2 for its in differences(np.log(own.size), np.log(other.size)))
    red, green, blue = differences(own.color, other.color)
    return *by_size, both_colored * squash(red + green + blue, 0.1), both_colored


def _face_features(sides: _Sides, lean: Array) -> Array:
    to_edge, blocked = sides.to_edge, sides.blocked
    edges = to_edge, to_edge[..., _OPPOSITE], np.minimum(to_edge[..., _PREVIOUS], to_edge[..., _NEXT])
    blocks = blocked, blocked[..., _OPPOSITE], blocked[..., _PREVIOUS] + blocked[..., _NEXT]
    return columns(
        *(squash(edge, 0.3) for edge in edges), np.log(sides.aspect), lean, *blocks, sides.neighbours.max(-1)
    )


def mean_over(values: Array, counted: Array) -> Array:
    return (values * counted[..., None]).sum(1, keepdims=True) / np.maximum(counted.sum(1), 1)[:, None, None]


def own_axes(layout: Layout) -> tuple[Boxes, Array]:
    """The same boxes with x along the longer side and y towards the room's middle; and the sign of the middle's x."""
    inward = (mean_over(layout.center, layout.present) - layout.center).astype(np.float32)
    x, y = (part.round(3) for part in turn(inward, -layout.yaw))
    longer_by = layout.size[..., 0] - layout.size[..., 1]
    swap = np.where(longer_by == 0, np.abs(x) > np.abs(y), longer_by < 0)
    x, y = np.where(swap, y, x), np.where(swap, -x, y)
    yaw = layout.yaw + QUARTER_TURNS[swap + 2 * (y < 0)]
    size = np.where(swap[..., None], layout.size[..., [1, 0, 2]], layout.size)
    return Boxes(layout.center, size, yaw), np.where((x < 0) == (y < 0), np.float32(1), np.float32(-1))


def _shape_and_height(boxes: Boxes, present: Array) -> tuple[Array, ...]:
    long, short, tall = np.moveaxis(np.log(boxes.size), -1, 0)
    bottoms = np.sort(np.where(present, boxes.bottom, np.inf), 1)
    # The lowest box is often a ragged wall or floor; what stands on the floor marks it better.
    floor = np.take_along_axis(bottoms, present.sum(1, keepdims=True) // 6, 1)
    ceiling = np.where(present, boxes.top, -np.inf).max(1, keepdims=True)
    return (
        *(long + 0.3, short + 1, tall + 0.3, long - short - 0.7, tall - long),
        *(2 * (boxes.bottom - floor) - 1, 2 * (boxes.top - floor) - 2, 2 * (boxes.center[..., 2] - floor) - 1.5),
        squash(boxes.bottom - floor, 0.05) / 2,
        squash(boxes.bottom - bottoms[:, :1], 0.2),
        squash(ceiling - boxes.top, 0.3) - 1,
        np.log(present.sum(1, keepdims=True)) - 3.3,
    )


def _colors(color: Array, known: Array) -> tuple[Array, ...]:
    """Brightness and hue, as they are and against the room's own lighting."""
    plain = opponent_colors(color)
    against_room = opponent_colors((color - mean_over(color, known)) * known[..., None])
    return *plain, *against_room, squash(length(plain[1], plain[2]), 0.5), np.abs(against_room[0])
