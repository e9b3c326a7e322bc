"""Each object's points, made ready for the point encoder."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from larc.points.pointnet import Balls, PointEncoder
from larc.reasoning.features import own_axes
from larc.reasoning.room import Room
from larc.scene.cloud import Cloud

_FEWEST_POINTS = 4


class Shapes(NamedTuple):
    slots: Tensor  # [S], those that have points
    xyz: Tensor  # [S, points, 3], in each object's own axes, within the unit ball
    balls: tuple[Balls, Balls]


def object_shapes(room: Room, encoder: PointEncoder | None) -> Shapes | None:
    if encoder is None or room.points is None or room.points.owner is None:
        return None
    boxes, handedness = own_axes(room.layout)
    order = room.points.owner.argsort(kind="stable")
    starts = np.searchsorted(room.points.owner[order], np.arange(len(room) + 1))
    slots = np.flatnonzero(np.diff(starts) >= _FEWEST_POINTS)
    if not len(slots):
        return None
    shapes = []
    for slot in slots:
        box = boxes[0, slot]
        local = Cloud(room.points.xyz[order[starts[slot] : starts[slot + 1]]] - box.center).turned(-float(box.yaw)).xyz
        drawn = np.resize(np.random.default_rng(0).permutation(len(local)), encoder.size.points)
        shapes.append(local[drawn] * [handedness[0, slot], 1, 1] / (np.linalg.norm(box.size) / 2 + 0.02))
    xyz = torch.tensor(np.array(shapes), dtype=torch.float32)
    return Shapes(torch.from_numpy(slots), xyz, encoder.balls(xyz))
