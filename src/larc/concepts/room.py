"""A scene made ready for reasoning: twins merged, and objects in an order that owes nothing to the file's."""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from larc.concepts.layout import Layout
from larc.scene.cloud import Cloud
from larc.scene.geometry import Array, Boxes, Pairs
from larc.scene.instances import owner_means, owners_by_box
from larc.scene.scene import Scene

TWIN_IOU = 0.9
_THINNEST = 0.01  # metres; a flat poster still has a volume
_DECIMALS = 5  # far below any sensor's error, and far above the rounding that moving a room brings
_UNKNOWN = (np.nan,) * 3
_SKEW = np.array([0.61, 0.37, 0.23])
_PAIRS_AT_ONCE = 500_000


class Room:
    """The network's objects are called slots here: one for each object, or for each set of twins."""

    def __init__(self, scene: Scene) -> None:
        self.scene = scene
        self.origin: Array = scene.boxes.center.min(0)
        given = _Given.of(scene, self.origin)
        boxes = Boxes(given.center, given.size, given.yaw)
        color = np.where(np.isnan(given.color), 0, given.color)
        order = np.lexsort((*color.T, boxes.yaw, *boxes.center.T, *boxes.size.T))
        firsts = _first_twins(boxes[order])
        slots = np.cumsum(firsts == np.arange(len(firsts)))[firsts] - 1
        self.slots: Array = slots[order.argsort()]  # for each object of the scene
        self.members: list[list[int]] = [[] for _ in range(slots.max() + 1)]  # for each slot
        for position, slot in zip(order.tolist(), slots.tolist(), strict=True):
            self.members[slot].append(position)
        merged = _Given(*(_by_slot(values[order], slots, len(self)) for values in given))
        self.points: Cloud | None = None  # each owned by a slot
        if scene.points:
            xyz = np.subtract(scene.points.xyz, self.origin, order="F")  # each axis is read by itself
            owner = owners_by_box(Boxes(merged.center, merged.size, merged.yaw), xyz, merged.objectness)
            self.points = Cloud(xyz.astype(np.float32, order="C"), None, owner)
            _fill(merged.lean, lambda: owner_means(owner, xyz, len(self)) - merged.center)
            if (rgb := scene.points.rgb) is not None:
                _fill(merged.color, lambda: owner_means(owner, rgb, len(self)) / 255)
        self._centers = scene.boxes.center[order[np.unique(firsts)]]  # for each slot, with no rounding
        features = _features_by_slot(scene, self.slots, len(self))
        self.layout = Layout(*(values[None] for values in (*merged, np.ones(len(self), bool), features)))

    def part(self, slots: Array) -> tuple[Layout, Array]:
        """Some slots as a room by itself, which owes nothing to where the others are; and its origin in the layout."""
        centers = self._centers[slots]
        origin = centers.min(0)
        center = (centers - origin).round(_DECIMALS).astype(np.float32)
        return replace(self.layout.select(slots), center=center[None]), origin - self.origin

    def level(self, position: tuple[float, ...]) -> tuple[float, ...]:
        """A position in the scene's coordinates, as x and y in the layout's."""
        return tuple(np.subtract(self.scene.axes.level(position, height=self.origin[2]), self.origin[:2]).tolist())

    def __len__(self) -> int:
        return len(self.members)


class _Given(NamedTuple):
    """The fields of a `Layout`, for each object. NaN marks what the scene does not give."""

    center: Array
    size: Array
    yaw: Array
    color: Array
    lean: Array
    front: Array
    objectness: Array

    @classmethod
    def of(cls, scene: Scene, origin: Array) -> _Given:
        def vectors(name: str) -> Array:
            return np.array([getattr(item, name) or _UNKNOWN for item in scene.objects])

        boxes, size = scene.boxes, np.maximum(scene.boxes.size, _THINNEST)
        half = size.max(1, keepdims=True) / 2
        lean = (scene.axes.upright(vectors("centroid")) - boxes.center).round(_DECIMALS)
        facing = {front: scene.axes.level(front) for front in {item.front for item in scene.objects} if front}
        front = [math.atan2(*facing[item.front][::-1]) if item.front else np.nan for item in scene.objects]
        center, lean = (boxes.center - origin).round(_DECIMALS), np.minimum(np.maximum(lean, -half), half)
        objectness = np.array([item.objectness for item in scene.objects], float)
        return cls(center, size, boxes.yaw % (2 * np.pi), vectors("color") / 255, lean, np.array(front), objectness)


def _by_slot(values: Array, slots: Array, count: int) -> Array:
    """Each slot's value, from the first twin that gives one."""
    if len(values) == count:
        return values.astype(np.float32)
    known = np.flatnonzero(~np.isnan(values.reshape(len(values), -1)[:, 0]))[::-1]
    merged = np.full((count, *values.shape[1:]), np.nan, np.float32)
    merged[slots[known]] = values[known]
    return merged


def _features_by_slot(scene: Scene, slots: Array, count: int) -> Array:
    """The mean over each slot's twins; NaN where none has any."""
    sums = np.zeros((count, scene.feature_length), np.float32)
    if not sums.size:
        return sums
    known = slots[[bool(item.features) for item in scene.objects]]
    np.add.at(sums, known, np.array([item.features for item in scene.objects if item.features], np.float32))
    twins = np.bincount(known, minlength=count)[:, None]
    return sums / np.where(twins, twins, np.nan).astype(np.float32)


def _fill(values: Array, measure: Callable[[], Array]) -> None:
    if (missing := np.isnan(values)).any():
        np.copyto(values, measure(), "same_kind", missing)


def _first_twins(boxes: Boxes) -> Array:
    """For each box, the first of the boxes that are the same object."""
    first, reach = np.arange(len(boxes)), boxes.size.max(1) * (1 - TWIN_IOU)
    # Twins lie close together along any line. This one is skew, so that rows of boxes do not.
    along = boxes.center @ _SKEW
    order = along.argsort()
    starts, ends = (along[order].searchsorted(along + sign * reach * _SKEW.sum() + sign * 1e-9) for sign in (-1, 1))
    for part in np.array_split(first.copy(), 1 + (ends - starts).sum() // _PAIRS_AT_ONCE):
        counts = (ends - starts)[part]
        later = part.repeat(counts)
        earlier = order[np.arange(len(later)) + (starts[part] - counts.cumsum() + counts).repeat(counts)]
        close = (earlier < later) & (np.abs(boxes.center[later] - boxes.center[earlier]).max(1) <= reach[later])
        if close.any():
            later, earlier = later[close], earlier[close]
            twins = Pairs.of(boxes[later], boxes[earlier]).iou(exact_above=TWIN_IOU) > TWIN_IOU
            np.minimum.at(first, later[twins], earlier[twins])
    while (first != first[first]).any():
        first = first[first]
    return first
