"""Point clouds: checking, thinning, and the shape of the surface round each point."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from larc.errors import LarcError
from larc.scene.geometry import Array, turn

VOXEL = 0.05  # metres
MAX_POINTS = 100_000_000
_DENSE_GRID = 8  # voxels for each point, up to which a table of them all is quicker than sorting the points
_FARTHEST = 20_000  # voxels from the middle; beyond it, a point is a stray return
_LARGEST_COORDINATE = 1e12  # beyond it, a number stands for "no point"
_COLOR_SAMPLE = 100_000
_OVERSHOOT = 2  # exposure and resampling take colours past the top of their range, but not this many times
_SIGNED_COLORS = -0.25  # nor this far under 0


@dataclass(frozen=True, eq=False)
class Cloud:
    xyz: Array  # [P, 3]
    rgb: Array | None = None  # [P, 3], bytes
    owner: Array | None = None  # [P], the object that each point belongs to; negative for none

    @classmethod
    def checked(cls, xyz: Any, rgb: Any = None, owner: Any = None) -> Cloud:
        """A cloud from a user's arrays, without its NaN points. Colours run from 0 to 255 or, as floats, to 1."""
        xyz = _numbers("xyz", xyz)
        if xyz.size == 0:
            raise LarcError("the cloud has no points")
        if xyz.ndim != 2 or xyz.shape[1] != 3:
            raise LarcError(f"xyz must have shape (points, 3), not {xyz.shape}")
        if len(xyz) > MAX_POINTS:
            raise LarcError(f"the cloud is over the limit of {MAX_POINTS:,} points")
        if rgb is not None:
            rgb = _numbers("rgb", rgb)
            if rgb.shape not in ((len(xyz), 3), (len(xyz), 4)):
                raise LarcError(f"rgb must have shape {xyz.shape}, not {rgb.shape}")
            rgb = as_color_bytes(rgb[:, :3])
        if owner is not None:
            owner = _numbers("object_ids", owner)
            if owner.shape not in ((len(xyz),), (len(xyz), 1)):
                raise LarcError(f"object_ids must have shape ({len(xyz)},), not {owner.shape}")
            owner = np.nan_to_num(owner.ravel(), nan=-1).astype(np.int64)
        cloud = cls(xyz, rgb, owner)
        if -_LARGEST_COORDINATE < float(xyz.min()) <= float(xyz.max()) < _LARGEST_COORDINATE:
            return cloud
        finite = (np.abs(xyz) < _LARGEST_COORDINATE).all(1)
        if not finite.any():
            raise LarcError("the cloud has no points that are finite")
        return cloud[finite]

    def __len__(self) -> int:
        return len(self.xyz)

    def __getitem__(self, index: Any) -> Cloud:
        return Cloud(self.xyz[index], *(None if part is None else part[index] for part in (self.rgb, self.owner)))

    def sample(self, count: int) -> Cloud:
        return self if len(self) <= count else self[np.random.default_rng(0).integers(len(self), size=count)]

    def renumbered(self) -> Cloud:
        """The same, with owners numbered from 0 without gaps, and -1 for none."""
        assert self.owner is not None
        return replace(self, owner=np.unique(np.append(self.owner.clip(-1), -1), return_inverse=True)[1][:-1] - 1)

    def turned(self, angle: float) -> Cloud:
        return replace(self, xyz=np.stack([*turn(self.xyz, angle), self.xyz[:, 2]], 1)) if angle else self

    def without_ceiling(self) -> Cloud:
        """Without the top of each column of points that reaches above head height, which would hide the room."""
        _, tops, column = column_ends(self.xyz, 0.3)
        return self[self.xyz[:, 2] <= np.maximum(tops[column] - 0.4, np.percentile(self.xyz[:, 2], 1) + 1.9)]

    def thinned(self, voxel: float = VOXEL) -> Cloud:
        """The mean of the points in each voxel, with the owner of one of them."""
        cloud, columns = self, np.ascontiguousarray(self.xyz.T)
        if (columns.max(1) - columns.min(1)).max() >= _FARTHEST * voxel:
            middle = np.median(self.sample(10_000).xyz, 0)
            cloud = self[(np.abs(self.xyz - middle) < _FARTHEST * voxel).all(1)]
            columns = cloud.xyz.T
        cells = _voxel_numbers(columns, voxel)
        counts = np.bincount(cells)

        def mean(columns: Array) -> Array:
            return np.stack([np.bincount(cells, column) for column in columns], 1) / counts[:, None]

        owner = None
        if cloud.owner is not None:
            owner = np.empty(len(counts), np.int64)
            owner[cells] = cloud.owner
        return Cloud(mean(columns), None if cloud.rgb is None else mean(cloud.rgb.T).round().astype(np.uint8), owner)


@dataclass(frozen=True)
class Surface:
    neighbours: Array  # [P, K], nearest first, without the point itself
    normals: Array  # [P, 3], of either sign
    roughness: Array  # [P], from 0 on a plane to 1 in a blob

    @classmethod
    def of(cls, xyz: Array, count: int = 9) -> Surface:
        from scipy.spatial import cKDTree

        ranks = range(1, min(count + 1, len(xyz)) + 1)
        around = cKDTree(xyz, balanced_tree=False).query(xyz, ranks, workers=-1)[1]
        offsets = (xyz.take(around.T, 0) - xyz).astype(np.float32, copy=False)  # long rows are the quickest to sum
        offsets = (offsets - offsets.mean(0)).swapaxes(0, 1)
        spreads, directions = np.linalg.eigh(offsets.swapaxes(1, 2) @ offsets)
        return cls(around[:, 1:], directions[:, :, 0], np.sqrt(3 * spreads[:, 0].clip(0) / (spreads.sum(1) + 1e-9)))


def column_ends(xyz: Array, width: float) -> tuple[Array, Array, Array]:
    """The lowest and the highest z in each upright column that holds points, and each point's column."""
    column = np.unique((xyz[:, :2] - xyz[:, :2].min(0)) // width @ [1 << 20, 1], return_inverse=True)[1]
    bottoms, tops = np.full(column.max() + 1, np.inf), np.full(column.max() + 1, -np.inf)
    np.minimum.at(bottoms, column, xyz[:, 2])
    np.maximum.at(tops, column, xyz[:, 2])
    return bottoms, tops, column


def _voxel_numbers(columns: Array, voxel: float) -> Array:
    """Each point's voxel, from its x, y and z [3, P]. Those that hold points are numbered in order, from 0."""
    keys, grid_size = np.zeros(columns.shape[1], np.int64), 1
    for column in columns:
        # The odd start keeps surfaces at round distances off the voxels' borders.
        steps = ((column - column.min()) / voxel + 0.4137).astype(np.int32)
        length = int(steps.max()) + 1
        keys *= length
        keys += steps
        grid_size *= length
    if grid_size > _DENSE_GRID * len(keys):
        return np.unique(keys, return_inverse=True)[1]
    is_held = np.zeros(grid_size, bool)
    is_held[keys] = True
    numbers, held = np.empty(grid_size, np.int64), np.flatnonzero(is_held)
    numbers[held] = np.arange(len(held))
    return numbers.take(keys)


def _numbers(name: str, values: Any) -> Array:
    try:
        array = np.asarray(values)
    except ValueError, TypeError, RuntimeError:
        array = np.array("")
    if array.dtype.kind not in "iuf":
        raise LarcError(f"{name} must be an array of numbers")
    return array


def as_color_bytes(rgb: Array) -> Array | None:
    """Colours [P, 3] from 0 to 255, or None if all are the same, which is what exporters write for no colour.

    They may be bytes, 16-bit integers, or floats from 0 to 255, from 0 to 1 or from -1 to 1.
    """
    rgb = np.nan_to_num(rgb, posinf=0, neginf=0) if rgb.dtype.kind == "f" else rgb
    sample = rgb[:: 1 + len(rgb) // _COLOR_SAMPLE]
    if (sample == rgb[0]).all() and (rgb == rgb[0]).all():
        return None
    if rgb.dtype.itemsize == 1:
        return rgb.view(np.uint8)
    lit = sample[sample > 0]
    bright = np.percentile(lit, 99) if len(lit) else rgb.max()
    if rgb.dtype.kind == "f" and bright <= _OVERSHOOT:
        is_signed = np.percentile(sample, 5) < _SIGNED_COLORS
        scaled = (rgb + 1) * 127.5 if is_signed else rgb * 255
    else:
        scaled = rgb if bright <= 255 * _OVERSHOOT else rgb / 257
    return scaled.round().clip(0, 255).astype(np.uint8)
