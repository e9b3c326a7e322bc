"""What the encoder is told about each object and its surroundings.

Everything is measured in the object's own axes, so moving or turning a room changes nothing.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from larc.reasoning.layout import Layout
from larc.scene.geometry import Array, Boxes, Pairs, columns, length, squash, turn

OBJECT_FEATURES = 36
CONTEXT_FEATURES = 26
FACE_FEATURES = 9
QUARTER_TURNS = np.arange(4, dtype=np.float32) * np.float32(np.pi / 2)


@dataclass(frozen=True)
class Features:
    objects: Array  # [R, N, OBJECT_FEATURES]
    context: Array  # [R, N, N, CONTEXT_FEATURES]: object i's view of object k
    faces: Array  # [R, N, 4, FACE_FEATURES], for the four upright sides of each box
    face_neighbours: Array  # [R, N, 4, N]: how squarely and closely object k stands before each side
    face_directions: Array  # [R, N, 4], radians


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


def describe(layout: Layout) -> Features:
    boxes, handedness = own_axes(layout)
    pairs = Pairs.of(boxes[:, :, None], boxes[:, None, :])
    (x, y, z), (reach_x, reach_y) = pairs.offset, pairs.reach
    floor_gap = pairs.floor_gap()
    others = layout.present[:, None, :] & ~np.eye(len(boxes[0]), dtype=bool)

    ahead = np.stack([x, y, -x, -y], 2)
    depth, width = np.stack([reach_x, reach_y] * 2, 2), np.stack([reach_y, reach_x] * 2, 2)
    own_depth = np.tile(boxes.size[..., :2], 2) / 2
    own_width = np.roll(own_depth, 1, -1)
    to_edge = np.maximum(((ahead + depth) * others[:, :, None]).max(-1) - own_depth, 0)
    free = ahead - depth - own_depth[..., None]
    in_line = np.clip((own_width[..., None] + width - np.abs(np.roll(ahead, 1, 2))) / (2 * own_width[..., None]), 0, 1)
    before = in_line * (ahead > depth) * others[:, :, None]
    neighbours = before * np.exp(-2 * np.maximum(free, 0) - 2 * np.maximum(pairs.clearance[2], 0)[:, :, None])
    blocked = (neighbours * (pairs.shared[2] / boxes.size[..., 2:])[:, :, None]).max(-1)

    has_lean, has_color = np.isfinite(layout.lean[..., 0]), np.isfinite(layout.color[..., 0])
    lean, color = np.nan_to_num(layout.lean), np.nan_to_num(layout.color - 0.45)
    lean_x, lean_y = (4 * part / boxes.size[..., axis] for axis, part in enumerate(turn(lean, -boxes.yaw)))
    log_size = np.log(boxes.size)
    far_side = np.where(handedness > 0, [to_edge[..., 0], to_edge[..., 2]], [to_edge[..., 2], to_edge[..., 0]])
    objects = columns(
        *_shape_and_height(boxes, layout.present),
        *_colors(color, has_color & layout.present),
        has_color, has_lean,
        lean_x * handedness, lean_y, 4 * lean[..., 2] / boxes.size[..., 2], np.abs(lean_x), np.abs(lean_y),
        *(squash(edge, 0.2) / 2 for edge in (*far_side, to_edge[..., 1], to_edge[..., 3])),
        squash(to_edge.min(-1), 0.1),
        np.log(to_edge[..., 0] + to_edge[..., 2] + boxes.size[..., 0]) - 1.5,
        np.log(to_edge[..., 1] + to_edge[..., 3] + boxes.size[..., 1]) - 1.5,
        np.maximum(blocked[..., 0], blocked[..., 2]), np.maximum(blocked[..., 1], blocked[..., 3]),
    )  # fmt: skip

    distance = length(x, y)
    channels = np.ascontiguousarray(np.moveaxis(color, -1, 0))
    both_colored = has_color[:, :, None] & has_color[:, None, :]
    towards = (x * lean_x[..., None] + y * lean_y[..., None]) / (distance + 0.05)
    context = columns(
        squash(x * handedness[..., None], 0.5), squash(y, 0.5), squash(z, 0.5),
        *(squash(free_space, 0.1) / 2 for free_space in pairs.clearance),
        squash(floor_gap, 0.1) / 2, squash(distance, 0.5), np.log(reach_x / reach_y) / 2,
        *height_steps(pairs), *overlap_shares(pairs),
        *(squash(np.abs(part[:, :, None] - part[:, None, :]), 0.1) / 2 for part in np.moveaxis(log_size, -1, 0)),
        both_colored * squash(np.abs(channels[..., None] - channels[:, :, None]).sum(0), 0.1),
        both_colored, towards, towards.swapaxes(1, 2),
        squash(np.abs(x), 0.1) / 2, squash(np.abs(y), 0.1) / 2,
    )  # fmt: skip

    faces = columns(
        squash(to_edge, 0.3), squash(np.roll(to_edge, 2, -1), 0.3),
        squash(np.minimum(np.roll(to_edge, 1, -1), np.roll(to_edge, 3, -1)), 0.3),
        np.log(own_width / own_depth), np.stack([lean_x, lean_y, -lean_x, -lean_y], -1),
        blocked, np.roll(blocked, 2, -1), np.roll(blocked, 1, -1) + np.roll(blocked, 3, -1), neighbours.max(-1),
    )  # fmt: skip
    return Features(objects, context, faces, neighbours.astype(np.float32), boxes.yaw[..., None] + QUARTER_TURNS)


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
    return (
        long + 0.3, short + 1, tall + 0.3, long - short - 0.7, tall - long,
        2 * (boxes.bottom - floor) - 1, 2 * (boxes.top - floor) - 2, 2 * (boxes.center[..., 2] - floor) - 1.5,
        squash(boxes.bottom - floor, 0.05) / 2, squash(boxes.bottom - bottoms[:, :1], 0.2),
        squash(np.where(present, boxes.top, -np.inf).max(1, keepdims=True) - boxes.top, 0.3) - 1,
        np.log(present.sum(1, keepdims=True)) - 3.3,
    )  # fmt: skip


def _colors(color: Array, known: Array) -> tuple[Array, ...]:
    """Brightness and hue, as they are and against the room's own lighting."""

    def opponents(rgb: Array) -> tuple[Array, ...]:
        red, green, blue = np.moveaxis(rgb, -1, 0)
        return 2 * (red + green + blue), 15 * (red - green), 6 * (red + green - 2 * blue)

    plain = opponents(color)
    against_room = opponents((color - mean_over(color, known)) * known[..., None])
    return *plain, *against_room, squash(length(plain[1], plain[2]), 0.5), np.abs(against_room[0])
