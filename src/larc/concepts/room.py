"""A scene made ready for reasoning: twins merged, and objects in an order that owes nothing to the file's."""

from __future__ import annotations

import numpy as np

from larc.concepts.layout import Layout
from larc.scene.cloud import Cloud
from larc.scene.geometry import Array, Boxes, Pairs
from larc.scene.instances import owner_means, owners_by_box
from larc.scene.scene import Scene

TWIN_IOU = 0.9
_THINNEST = 0.01  # metres; a flat poster still has a volume
_DECIMALS = 5  # far below any sensor's error, and far above the rounding that moving a room brings


class Room:
    """The network's objects are called slots here: one for each object, or for each set of twins."""

    def __init__(self, scene: Scene) -> None:
        self.scene = scene
        center = (scene.boxes.center - scene.boxes.center.min(0)).round(_DECIMALS)
        boxes = Boxes(center, np.maximum(scene.boxes.size, _THINNEST), scene.boxes.yaw % (2 * np.pi))
        self.origin: Array = scene.boxes.center.min(0)
        color = _given([item.color for item in scene.objects], 3) / 255
        lean = (scene.axes.upright(_given([item.centroid for item in scene.objects], 3)) - scene.boxes.center).round(
            _DECIMALS
        )
        facing = _given([item.front and scene.axes.level(item.front) for item in scene.objects], 2)
        front = np.arctan2(facing[:, 1], facing[:, 0])

        order = np.lexsort((*np.nan_to_num(color).T, boxes.yaw, *center.T, *boxes.size.T))
        firsts, slots = np.unique(_first_twins(boxes[order]), return_inverse=True)
        self.slots: Array = slots[order.argsort()]  # for each object of the scene
        self.members: list[list[int]] = [[] for _ in firsts]  # for each slot
        for position in order.tolist():
            self.members[self.slots[position]].append(position)

        def shared(values: Array) -> Array:
            """Each slot's value, from the first twin that gives one."""
            known = order[~np.isnan(values[order].reshape(len(order), -1)[:, 0])][::-1]
            merged = np.full((len(firsts), *values.shape[1:]), np.nan, np.float32)
            merged[self.slots[known]] = values[known]
            return merged[None]

        half = boxes.size.max(1, keepdims=True) / 2
        parts = (center, boxes.size, boxes.yaw, color, np.clip(lean, -half, half), front)
        center, size, yaw, color, lean, front = map(shared, parts)
        self.points: Cloud | None = None  # each owned by a slot
        if scene.points:
            xyz = scene.points.xyz - self.origin
            owner = owners_by_box(Boxes(center, size, yaw)[0], xyz)
            self.points = Cloud(xyz.astype(np.float32), None, owner)
            np.copyto(lean[0], owner_means(owner, xyz, len(firsts)) - center[0], "same_kind", np.isnan(lean[0]))
            if scene.points.rgb is not None:
                np.copyto(
                    color[0], owner_means(owner, scene.points.rgb, len(firsts)) / 255, "same_kind", np.isnan(color[0])
                )
        self.layout = Layout(center, size, yaw, color, lean, front, np.ones((1, len(firsts)), bool))

    def level(self, position: tuple[float, ...]) -> tuple[float, ...]:
        """A position in the scene's coordinates, as x and y in the layout's."""
        return tuple(np.subtract(self.scene.axes.level(position, height=self.origin[2]), self.origin[:2]).tolist())

    def __len__(self) -> int:
        return len(self.members)


def _given(vectors: list[tuple[float, ...] | None], width: int) -> Array:
    return np.array([vector or (np.nan,) * width for vector in vectors])


def _first_twins(boxes: Boxes) -> Array:
    """For each box, the first of the boxes that are the same object."""
    first = np.arange(len(boxes))
    reach = boxes.size.max(1) * (1 - TWIN_IOU)
    for start in range(0, len(boxes), 256):
        rows = slice(start, start + 256)
        close = np.tri(len(boxes[rows]), len(boxes), start - 1, dtype=bool)
        for axis in boxes.center.T:
            close &= np.abs(axis[rows, None] - axis) <= reach[rows, None]
        later, earlier = np.nonzero(close)
        twins = Pairs.of(boxes[later + start], boxes[earlier]).iou(exact_above=TWIN_IOU) > TWIN_IOU
        np.minimum.at(first, later[twins] + start, earlier[twins])
    while (first != first[first]).any():
        first = first[first]
    return first
