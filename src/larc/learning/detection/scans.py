"""Scans to train on: real ones and layouts filled with their objects, spoilt as other sensors would spoil them.

Only instance ids are used. No class label is ever read.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.spatial import cKDTree

from larc.scene.cloud import VOXEL, Cloud
from larc.scene.geometry import Array, Boxes, turn
from larc.scene.instances import instance_boxes, is_sheet, owners_by_box

_FILLED_SHARE = 0.25
_BOXES_SHARE = 0.03  # rooms of plain boxes, as from a CAD model
_POINTS_PER_AREA = 500


class ScanSource:
    def __init__(self, scans: Sequence[Cloud], layouts: Sequence[Boxes]) -> None:
        """`scans` have owners, and are upright in metres with their walls lined up."""
        self.scans, self.layouts = [scan.renumbered() for scan in scans], layouts
        self.parts: list[Array] = []
        shapes = []
        for scan in self.scans:
            boxes = instance_boxes(scan)
            shapes.append(_shapes(boxes))
            for index in range(len(boxes)):
                unit = ((scan.xyz[scan.owner == index] - boxes.center[index]) / (boxes.size[index] + 1e-3)).astype(
                    np.float32
                )
                self.parts.append(unit[:, [1, 0, 2]] if boxes.size[index, 0] < boxes.size[index, 1] else unit)
        self._by_shape = cKDTree(np.concatenate(shapes))

    def draw(self, random: np.random.Generator, voxel: float = VOXEL) -> Cloud:
        """A thinned scan whose owners run from 0, with -1 for clutter."""
        kind = random.random() if self.layouts else 1
        if kind < _FILLED_SHARE:
            layout = self.layouts[int(random.integers(len(self.layouts)))]
            scan = box_surfaces(layout, random) if kind < _BOXES_SHARE else self.filled(layout, random)
        else:
            scan = self.scans[random.integers(len(self.scans))]
        return spoilt(scan, random).thinned(voxel).renumbered()

    def filled(self, layout: Boxes, random: np.random.Generator) -> Cloud:
        """Each box takes the points of a real object of about its size and height."""
        likes = self._by_shape.query(_shapes(layout), range(1, min(8, len(self.parts)) + 1))[1]
        parts = []
        for index, choices in enumerate(likes):
            size, unit = layout.size[index], self.parts[random.choice(choices)] * [*random.choice([-1, 1], 2), 1]
            local = (unit[:, [1, 0, 2]] if size[0] < size[1] else unit) * size
            parts.append(np.stack([*turn(local, layout.yaw[index]), local[:, 2]], 1) + layout.center[index])
        scan = _joined(parts, range(len(parts)))
        # A scanner does not see the wall behind a picture, or the wall where a door is.
        sheets = is_sheet(layout) & (layout.size.max(1) > 2.3)
        covers = replace(layout, size=np.maximum(layout.size, 0.25))[~sheets]
        return scan[~sheets[np.asarray(scan.owner)] | (owners_by_box(covers, scan.xyz) < 0)]


def one_point_a_voxel(scan: Cloud) -> Cloud:
    """Evenly dense, so that density gives no object away. Means would blur it, as each draw is thinned again."""
    return scan[np.unique(np.floor(scan.xyz / VOXEL), axis=0, return_index=True)[1]]


def box_surfaces(boxes: Boxes, random: np.random.Generator) -> Cloud:
    """Points on the sides and tops of boxes. A thin box is one sheet."""
    parts = []
    sizes = np.where(boxes.size < 0.2 * np.sqrt(boxes.size.max(1, keepdims=True) / 2), 0.01, boxes.size)
    for center, size, yaw in zip(boxes.center, sizes, boxes.yaw, strict=True):
        areas = size.prod() / size * [2, 2, 1]
        count = int(min(areas.sum(), 100) * _POINTS_PER_AREA) + 8
        local, axes = random.uniform(-0.5, 0.5, (count, 3)), random.choice(3, count, p=areas / areas.sum())
        local[np.arange(count), axes] = np.where(axes == 2, 0.5, random.choice([-0.5, 0.5], count))
        parts.append(np.stack([*turn(local * size, yaw), local[:, 2] * size[2]], 1) + center)
    return _joined(parts, range(len(parts)))


def _shapes(boxes: Boxes) -> Array:
    footprint = np.sort(boxes.size[:, :2], 1)
    return np.column_stack(
        [np.log(np.column_stack([footprint, boxes.size[:, 2]]) + 0.1), 1.5 * (boxes.bottom - boxes.bottom.min())]
    )


def _joined(parts: Sequence[Array], owners: Sequence[int | Array]) -> Cloud:
    each = [np.broadcast_to(owner, len(part)) for part, owner in zip(parts, owners, strict=True)]
    return Cloud(np.concatenate(parts), None, np.concatenate(each))


def spoilt(scan: Cloud, random: np.random.Generator) -> Cloud:
    """Moved, and with noise, holes and clutter. Its owners stay; a ceiling that is added takes the next number."""
    assert scan.owner is not None
    xyz, owner = scan.xyz - [*scan.xyz[:, :2].mean(0), scan.xyz[:, 2].min()], scan.owner
    parts, owners = [xyz], [owner]
    if random.random() < 0.5:  # a denser scan fills every voxel
        nearest = cKDTree(xyz, balanced_tree=False).query(xyz, [2, 4, 6])[1].clip(max=len(xyz) - 1)
        for other in nearest.T:
            close = (owner[other] == owner) & (np.abs(xyz[other] - xyz).max(1) < 0.1)
            parts.append(((xyz + xyz[other]) / 2)[close])
            owners.append(owner[close])
    low, high = xyz.min(0), xyz.max(0)
    if random.random() < 0.35 and high[2] > 1.8:
        count = int(min((high - low)[:2].prod(), 80) * _POINTS_PER_AREA * 1.5)
        parts.append(
            np.column_stack(
                [
                    random.uniform(low[:2], high[:2], (count, 2)),
                    np.full(count, max(high[2], 2.3) + random.uniform(-0.05, 0.3)),
                ]
            )
        )
        owners.append(np.array(owner.max() + 1))
    if random.random() < 0.6:  # crumbs of things that nobody would name, and stray returns
        for start in xyz[random.integers(len(xyz), size=random.integers(40))]:
            parts.append(start + np.cumsum(random.normal(0, 0.025, (random.integers(5, 60), 3)), 0))
        parts.append(random.uniform(low - [1, 1, 0], high + np.array([1, 1, 0]), (random.integers(200), 3)))
        owners += [np.array(-1)] * (len(parts) - len(owners))
    scan = _joined(parts, owners)

    keep = np.ones(len(scan), bool)
    for hole in scan.xyz[random.integers(len(scan), size=random.integers(12) * (random.random() < 0.5))]:
        keep &= np.abs(scan.xyz - hole).max(1) > random.uniform(0.1, 0.35)
    if random.random() < 0.3:  # a scanner on a tripod sees less of what is far off
        distances = np.linalg.norm(scan.xyz - random.uniform(low, high), axis=1)
        keep &= random.random(len(scan)) < (random.uniform(2, 4) / (distances + 0.1)).clip(0.5, 1) ** 2
    scan = scan[keep] if keep.sum() > 200 else scan
    noise = random.normal(0, random.uniform(0, 0.016) * (random.random() < 0.6), scan.xyz.shape)
    stretch = random.lognormal(0, 0.05, 3) * [random.choice([-1, 1]), 1, 1]
    askew = random.uniform(-np.pi, np.pi) if random.random() < 0.08 else random.normal(0, 0.02)
    return replace(scan, xyz=scan.xyz * stretch + noise).turned(random.integers(4) * np.pi / 2 + askew)
