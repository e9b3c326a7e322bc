"""Frames into one cloud, a frame at a time. Memory follows the room's surfaces, and not the recording's length."""

from functools import partial

import numpy as np

from larc.errors import LarcError
from larc.formats.frames.camera import rays
from larc.formats.frames.conventions import Conventions
from larc.formats.frames.recording import Frame, each_frame
from larc.scene.cloud import Cloud
from larc.scene.geometry import Array

_VOXEL = 0.025  # metres
_FARTHEST = 8.0  # metres; depth cameras are mostly noise beyond it
_NEAREST_TRUSTED = 1.0  # metres; error grows with the square of depth from about here
_EDGE = 0.08  # of the depth; past such a step to both neighbours, a pixel hangs between two surfaces
_KEY_BITS = 21
_MOST_VOXELS = 20_000_000
_FRAMES_WAITING = 16


def fuse(frames: list[Frame], conventions: Conventions) -> Cloud:
    """The mean place and colour of what was seen in each voxel, in metres. Nearer views count for more."""
    origin = conventions.pose(frames[0])[:3, 3]
    grid = _Grid()
    for keys, sums in each_frame(partial(_voxels, conventions=conventions, origin=origin), frames):
        grid.add(keys, sums)
    sums = grid.sums()
    means = sums[:, 1:] / sums[:, :1]
    has_color = all(frame.color for frame in frames)
    return Cloud.checked(means[:, :3] + origin, means[:, 3:].round().astype(np.uint8) if has_color else None)


def _voxels(frame: Frame, conventions: Conventions, origin: Array) -> tuple[Array, Array]:
    """The keys of the voxels that a frame sees, and their sums [voxels, 7] of weight, place and colour."""
    depth, camera = frame.read_depth()
    depth = depth * np.float32(conventions.depth_unit)
    is_kept = (depth > 0) & (depth < _FARTHEST) & ~_is_flying(depth)
    points, pose = rays(camera)[is_kept] * depth[is_kept, None], conventions.pose(frame)
    values = np.zeros((7, len(points)))
    values[0], values[1:4] = 1, pose[:3, :3] @ points.T + (pose[:3, 3] - origin)[:, None]
    if frame.color:
        photo = frame.read_photo(camera.size)
        columns, rows, is_seen = frame.color_camera.resized(photo.size).pixels(points)
        values[4:] = np.asarray(photo)[rows, columns].T
        values, points = values[:, is_seen], points[is_seen]
    steps = np.floor(values[1:4] / _VOXEL).clip(-(1 << _KEY_BITS - 1), (1 << _KEY_BITS - 1) - 1).astype(np.int64)
    keys = (((steps[0] << _KEY_BITS) + steps[1]) << _KEY_BITS) + steps[2]
    return _summed(keys, (values / np.maximum(points[:, 2], _NEAREST_TRUSTED) ** 2).T)


def _is_flying(depth: Array) -> Array:
    is_flying = np.zeros(depth.shape, bool)
    for values, flags in ((depth, is_flying), (depth.T, is_flying.T)):
        steps = np.abs(np.diff(values, axis=0))
        flags[1:-1] |= np.minimum(steps[:-1], steps[1:]) > _EDGE * values[1:-1]
    return is_flying


def _summed(keys: Array, values: Array) -> tuple[Array, Array]:
    distinct, which = np.unique(keys, return_inverse=True)
    return distinct, np.stack([np.bincount(which, column, len(distinct)) for column in values.T], 1)


class _Grid:
    """Sums by voxel. New voxels wait, and are sorted in among the others many at a time."""

    def __init__(self) -> None:
        self._keys, self._sums = np.array([np.iinfo(np.int64).max]), np.zeros((1, 7))  # an end for every search
        self._waiting: list[tuple[Array, Array]] = []

    def add(self, keys: Array, sums: Array) -> None:
        places = self._keys.searchsorted(keys)
        is_known = self._keys[places] == keys
        self._sums[places[is_known]] += sums[is_known]
        self._waiting.append((keys[~is_known], sums[~is_known]))
        if len(self._waiting) >= _FRAMES_WAITING:
            self._take_in()

    def sums(self) -> Array:
        self._take_in()
        return self._sums[:-1]

    def _take_in(self) -> None:
        if self._waiting:
            keys, sums = _summed(*map(np.concatenate, zip(*self._waiting, strict=True)))
            places, self._waiting = self._keys.searchsorted(keys), []
            self._keys, self._sums = np.insert(self._keys, places, keys), np.insert(self._sums, places, sums, 0)
        if len(self._keys) > _MOST_VOXELS:
            raise LarcError(f"the frames fill over {_MOST_VOXELS:,} voxels of 2.5 cm; cut the recording into parts")
