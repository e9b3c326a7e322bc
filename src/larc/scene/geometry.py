"""Upright boxes, turned about z. Every function broadcasts over the leading axes."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

type Array = NDArray[Any]

_CORNER_SIGNS = np.array([[1, 1], [-1, 1], [-1, -1], [1, -1]], dtype=np.float32)


@dataclass(frozen=True)
class Boxes:
    center: Array  # [..., 3]
    size: Array  # [..., 3], the full extent before the turn
    yaw: Array  # [...]

    def __getitem__(self, index: Any) -> Boxes:
        """Index the leading axes."""
        return Boxes(self.center[index], self.size[index], self.yaw[index])

    def __len__(self) -> int:
        return len(self.yaw)

    @property
    def bottom(self) -> Array:
        return self.center[..., 2] - self.size[..., 2] / 2

    @property
    def top(self) -> Array:
        return self.center[..., 2] + self.size[..., 2] / 2

    def corners(self) -> Array:
        """The footprint, anticlockwise: [..., 4, 2]."""
        local = _CORNER_SIGNS * self.size[..., None, :2] / 2
        return np.stack(turn(local, self.yaw[..., None]), -1) + self.center[..., None, :2]

    def reach(self, direction: Array) -> tuple[Array, Array]:
        """Half the footprint's extent along a compass direction (radians), and across it."""
        cos, sin = np.abs(np.cos(self.yaw - direction)), np.abs(np.sin(self.yaw - direction))
        x, y = self.size[..., 0] / 2, self.size[..., 1] / 2
        return cos * x + sin * y, sin * x + cos * y


def turn(vector: Array, angle: Array | float) -> tuple[Array, Array]:
    """The x and y of vectors turned anticlockwise about z."""
    cos, sin = np.cos(angle), np.sin(angle)
    return cos * vector[..., 0] - sin * vector[..., 1], sin * vector[..., 0] + cos * vector[..., 1]


def length(x: Array, y: Array) -> Array:
    return np.sqrt(x * x + y * y)  # several times faster than np.hypot


def squash(value: Array, scale: float) -> Array:
    """Linear within `scale` of zero, and logarithmic beyond."""
    return np.copysign(np.log(np.abs(value) / scale + 1), value)  # np.log is vectorised, and np.log1p is not


def ramp(values: Array, false_at: Array | float, true_at: Array | float) -> Array:
    """0 at and beyond `false_at`, 1 at and beyond `true_at`, and a straight line between."""
    line = np.asarray((values - false_at) / (true_at - false_at))
    return np.minimum(np.maximum(line, 0, out=line), 1, out=line)


def columns(*features: Array) -> Array:
    """Measurements side by side on a new last axis, as a network takes them."""
    stacked = np.empty((len(features), *np.broadcast_shapes(*{np.shape(its) for its in features})), np.float32)
    for index, feature in enumerate(features):
        stacked[index] = feature
    return stacked.transpose(*range(1, stacked.ndim), 0)


@dataclass(frozen=True)
class Pairs:
    """How the `other` boxes lie, in the axes of the `own` boxes."""

    own: Boxes
    other: Boxes
    offset: tuple[Array, Array, Array]
    reach: tuple[Array, Array]  # half the other's footprint
    clearance: tuple[Array, Array, Array]  # free space on each axis; negative where the two overlap
    shared: tuple[Array, Array, Array]  # the length that they share on each axis

    @classmethod
    def of(cls, own: Boxes, other: Boxes) -> Pairs:
        between = other.center - own.center
        offset = (*turn(between, -own.yaw), between[..., 2])
        reach = other.reach(own.yaw)
        halves = [(own.size[..., axis] / 2, half) for axis, half in enumerate((*reach, other.size[..., 2] / 2))]
        x, y, z = (np.abs(along) - mine - theirs for along, (mine, theirs) in zip(offset, halves, strict=True))
        u, v, w = (
            np.minimum(np.maximum(-free, 0), 2 * np.minimum(*half))
            for free, half in zip((x, y, z), halves, strict=True)
        )
        return cls(own, other, offset, reach, (x, y, z), (u, v, w))

    def floor_gap(self) -> Array:
        """The shortest distance between the two footprints."""
        return self._floor_gap

    @cached_property
    def _floor_gap(self) -> Array:
        gaps = np.asarray(length(np.maximum(self.clearance[0], 0), np.maximum(self.clearance[1], 0)))
        askew = self._askew()
        if askew.any():
            own, other = self._select(askew)
            back = Pairs.of(other, own)
            apart = (gaps[askew] > 0) | (np.maximum(back.clearance[0], back.clearance[1]) > 0)
            gaps[askew] = apart * np.minimum(_corner_gap(own, other), _corner_gap(other, own))
        return gaps

    def gap(self) -> Array:
        """The shortest distance between the two boxes."""
        return self._gap

    @cached_property
    def _gap(self) -> Array:
        return length(self.floor_gap(), np.maximum(self.clearance[2], 0))

    def iou(self, exact_above: float = 0.0) -> Array:
        """Intersection over union. Values up to `exact_above` may be overestimates, which is quicker."""
        volumes = self.own.size.prod(-1), self.other.size.prod(-1)

        def over_union(area: Array) -> Array:
            common = np.minimum(area * self.shared[2], np.minimum(*volumes))
            return common / np.maximum(volumes[0] + volumes[1] - common, 1e-12)

        area = np.asarray(self.shared[0] * self.shared[1])
        unsure = self._askew() & (over_union(area) > exact_above)
        if unsure.any():
            own, other = self._select(unsure)
            outlines = _corners_within(own, other)
            area[unsure] = [_area_inside(*pair) for pair in zip(outlines, own.size[:, :2] / 2, strict=True)]
        return over_union(area)

    def _askew(self) -> Array:
        return np.abs(np.sin(2 * (self.own.yaw - self.other.yaw))) > 1e-4

    def _select(self, chosen: Array) -> tuple[Boxes, Boxes]:
        def pick(boxes: Boxes) -> Boxes:
            center, size = (np.broadcast_to(part, (*chosen.shape, 3)) for part in (boxes.center, boxes.size))
            return Boxes(center, size, np.broadcast_to(boxes.yaw, chosen.shape))[chosen]

        return pick(self.own), pick(self.other)


def _corners_within(own: Boxes, other: Boxes) -> Array:
    return np.stack(turn(other.corners() - own.center[..., None, :2], -own.yaw[..., None]), -1)


def _corner_gap(own: Boxes, other: Boxes) -> Array:
    outside = np.maximum(np.abs(_corners_within(own, other)) - own.size[..., None, :2] / 2, 0)
    return length(outside[..., 0], outside[..., 1]).min(-1)


def _area_inside(outline: Array, half: Array) -> float:
    """The area of a convex outline within the rectangle from -half to half."""
    points = list(outline)
    for axis, sign in ((0, 1), (0, -1), (1, 1), (1, -1)):
        kept = []
        for start, end in zip(points, points[1:] + points[:1], strict=True):
            before, after = half[axis] - sign * start[axis], half[axis] - sign * end[axis]
            if before >= 0:
                kept.append(start)
            if before * after < 0:
                kept.append(start + (end - start) * before / (before - after))
        points = kept
    return abs(sum(a[0] * b[1] - a[1] * b[0] for a, b in zip(points, points[1:] + points[:1], strict=True))) / 2
