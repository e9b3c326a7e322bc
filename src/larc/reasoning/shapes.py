"""Each object's points, made ready for the point encoders."""

from __future__ import annotations

from functools import lru_cache
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from larc.reasoning.features import own_axes
from larc.reasoning.old_pointnet import Balls, PlaceEncoder, PointEncoder
from larc.reasoning.room import Room
from larc.scene.geometry import Array, turn

_FEWEST_POINTS = 4


class Shapes(NamedTuple):
    slots: Tensor  # [S], those that have points
    xyz: Tensor  # [S, points, 3], in each object's own axes, within the unit ball
    balls: tuple[Balls, Balls]
    in_room: tuple[Tensor, Balls] | None  # the same points in metres from the room's middle, for a place encoder


def object_shapes(room: Room, encoder: PointEncoder | None, places: PlaceEncoder | None) -> Shapes | None:
    if encoder is None or room.points is None or room.points.owner is None:
        return None
    order = room.points.owner.argsort(kind="stable")
    starts = np.searchsorted(room.points.owner[order], np.arange(len(room) + 1))
    slots = np.flatnonzero(np.diff(starts) >= _FEWEST_POINTS)
    if not len(slots):
        return None
    drawn = [starts[slot] + _drawn(int(starts[slot + 1] - starts[slot]), encoder.size.points) for slot in slots]
    points = room.points.xyz[order[np.array(drawn)]]
    every_box, handedness = own_axes(room.layout)
    boxes = every_box[0, slots, None]
    radii = np.linalg.norm(boxes.size, axis=-1, keepdims=True) / 2 + 0.02
    xyz = _turned(points - boxes.center, -boxes.yaw) / torch.from_numpy(radii)
    xyz[..., 0] *= torch.from_numpy(handedness[0, slots, None])
    in_room = None
    if places:
        placed = _turned(points - room.layout.center[0].mean(0), -np.median(room.layout.yaw))
        in_room = placed, places.first.balls(placed)
    return Shapes(torch.from_numpy(slots), xyz, encoder.balls(xyz), in_room)


@lru_cache(maxsize=2_048)
def _drawn(count: int, wanted: int) -> Array:
    return np.random.default_rng(0).permutation(count)[np.arange(wanted) % count]


def _turned(points: Array, angle: Array) -> Tensor:
    return torch.from_numpy(np.stack([*turn(points, angle), points[..., 2]], -1)).float()
