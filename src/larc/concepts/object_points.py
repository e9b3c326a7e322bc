"""Each object's points, made ready for the point encoders."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from larc.concepts.features import own_axes
from larc.concepts.room import Room
from larc.networks.arrays import map_arrays
from larc.points.pointnet import Balls, EncoderSize, object_balls, place_balls
from larc.scene.geometry import Array, turn

_FEWEST_POINTS = 4
_MARGIN = 0.02  # metres round a box


class ObjectPoints(NamedTuple):
    slots: Array  # [S], those that have points
    xyz: Array  # [S, points, 3], in each object's own axes, within the unit ball
    balls: tuple[Balls, Balls]
    in_room: tuple[Array, Balls] | None  # the same points in metres from the room's middle

    def within(self, part: Array) -> ObjectPoints | None:
        """Those of some of the room's slots, which are sorted, numbered by their place among them."""
        kept = np.isin(self.slots, part)
        slots = np.searchsorted(part, self.slots[kept])
        return map_arrays(lambda values: values[kept], self)._replace(slots=slots) if kept.any() else None


def sample_points(room: Room, size: EncoderSize, in_room_too: bool) -> ObjectPoints | None:
    if room.points is None or room.points.owner is None:
        return None
    order = room.points.owner.astype(np.int16).argsort(kind="stable")  # a radix sort, at this width
    starts = np.searchsorted(room.points.owner[order], np.arange(len(room) + 1))
    slots = np.flatnonzero(np.diff(starts) >= _FEWEST_POINTS)
    if not len(slots):
        return None
    drawn = [starts[slot] + _drawn(int(starts[slot + 1] - starts[slot]), size.points) for slot in slots]
    points = room.points.xyz[order[np.array(drawn)]]
    every_box, handedness = own_axes(room.layout)
    boxes = every_box[0, slots, None]
    xyz = _turned(points - boxes.center, -boxes.yaw) / (
        np.linalg.norm(boxes.size, axis=-1, keepdims=True) / 2 + _MARGIN
    )
    xyz[..., 0] *= handedness[0, slots, None]
    in_room = None
    if in_room_too:
        placed = _turned(points - room.layout.center[0].mean(0), -np.median(room.layout.yaw))
        in_room = placed, place_balls(placed)
    return ObjectPoints(slots, xyz, object_balls(xyz, size), in_room)


@lru_cache(maxsize=2_048)
def _drawn(count: int, wanted: int) -> Array:
    return np.random.default_rng(0).permutation(count)[np.arange(wanted) % count]


def _turned(points: Array, angle: Array) -> Array:
    return np.stack([*turn(points, angle), points[..., 2]], -1, dtype=np.float32)
