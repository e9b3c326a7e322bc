"""Farthest point sampling and ball query, for batches of clouds [B, P, 3]. They give indices, so they need no torch."""

from typing import NamedTuple

import numpy as np

from larc.networks.arrays import Tensor, take
from larc.scene.geometry import Array

_LARGE = 2_000  # points; a cloud this large is searched with a tree
_DISTANCES_AT_ONCE = 4_000_000
_LANES, _CASCADE = 4, 16
_TERMS = 5  # of a squared distance: x, y, z, 1 and the squared length


class Balls(NamedTuple):
    centers: Array  # [B, C], indices
    members: Array  # [B, C, K], indices


def farthest_points(xyz: Array, count: int, distinct: int | None = None) -> Array:
    """Indices [B, count]: the first point, then each time the one farthest from all so far.

    The points after the first `distinct` are repeats, and are passed over.
    """
    xyz, middle = xyz[:, :distinct], _middle(xyz)
    targets = _as_targets(xyz, middle)
    sources = np.ascontiguousarray(_as_sources(targets)).reshape(-1, 1, _TERMS)
    starts = np.arange(len(xyz)) * xyz.shape[1]
    chosen = np.zeros((count, len(xyz)), np.int64)
    nearest = np.full((len(xyz), 1, xyz.shape[1]), np.inf, xyz.dtype)
    for step in range(1, count):
        np.minimum(nearest, sources.take(starts + chosen[step - 1], 0) @ targets, out=nearest)
        nearest[:, 0].argmax(1, out=chosen[step])
    return np.ascontiguousarray(chosen.T)


def ball_query(xyz: Array, centers: Array, radius: float, count: int) -> Array:
    """Indices [B, C, count] of the first points within `radius` of each centre; the first repeats to fill the row."""
    points, balls = xyz.shape[1], centers.shape[1]
    is_large = points > _LARGE
    step = 1 if is_large else max(_DISTANCES_AT_ONCE // (points * balls), 1)
    search = _within_by_tree if is_large else _within_by_distances
    parts = [
        search(xyz[start : start + step], centers[start : start + step], radius) + start * balls * points
        for start in range(0, len(xyz), step)
    ]
    within = np.concatenate([*parts, [0]])  # the last is for an empty ball to point at
    row_starts = np.arange(len(xyz) * balls + 1) * points
    ends = np.searchsorted(within[:-1], row_starts)
    first, sizes = ends[:-1, None], np.diff(ends)[:, None]
    places = np.arange(count)
    members = within.take(first + places * (places < sizes)) - row_starts[:-1, None]
    members[sizes[:, 0] == 0] = 0
    return members.reshape(len(xyz), balls, count)


def group(values: Tensor, indices: Array) -> Tensor:
    """Each cloud's rows [B, P, F] at indices [B, ...], as [B, ..., F]."""
    rows = take(values.reshape(-1, values.shape[-1]), flat_indices(indices, values.shape[1]).ravel())
    return rows.reshape(*indices.shape, -1)


def flat_indices(indices: Array, points: int) -> Array:
    """Indices [B, ...] into each cloud, as indices into all the clouds' points end to end."""
    return indices + (np.arange(len(indices)) * points).reshape(-1, *[1] * (indices.ndim - 1))


def _within_by_distances(xyz: Array, centers: Array, radius: float) -> Array:
    """The sorted flat indices into [B, C, P] of the points that are in each ball."""
    middle = xyz[:, :1]
    squared = _as_sources(_as_targets(centers, middle)) @ _as_targets(xyz, middle)
    return np.flatnonzero(squared < radius**2)


def _within_by_tree(xyz: Array, centers: Array, radius: float) -> Array:
    from scipy.spatial import cKDTree

    center_tree, tree = (cKDTree(part[0], balanced_tree=False, compact_nodes=False) for part in (centers, xyz))
    pairs = center_tree.sparse_distance_matrix(tree, radius, output_type="ndarray")
    return np.sort(pairs["i"] * xyz.shape[1] + pairs["j"])


def _middle(xyz: Array) -> Array:
    """Each cloud's mean [B, 1, 3], summed in a cascade, as torch sums it.

    Points on a grid are often equally far, and rounding chooses between them. So this order of sums is part of what a
    trained network answers.
    """
    sums = _padded(xyz, _LANES).reshape(len(xyz), -1, 3 * _LANES)
    while sums.shape[1] > _CASCADE:
        sums = _padded(sums, _CASCADE).reshape(len(xyz), -1, _CASCADE, 3 * _LANES).sum(2)
    return sums.sum(1).reshape(-1, _LANES, 3).sum(1, keepdims=True) / xyz.shape[1]


def _padded(rows: Array, multiple: int) -> Array:
    missing = -rows.shape[1] % multiple
    return np.pad(rows, ((0, 0), (0, missing), (0, 0))) if missing else rows


def _as_targets(xyz: Array, middle: Array) -> Array:
    """The terms [B, 5, P] of points, measured from a `middle` [B, 1, 3], which keeps them precise."""
    terms = np.ones((len(xyz), _TERMS, xyz.shape[1]), xyz.dtype)
    terms[:, :3] = xyz.mT
    terms[:, :3] -= middle.mT
    terms[:, 4] = np.square(terms[:, :3]).sum(1)
    return terms


def _as_sources(targets: Array) -> Array:
    """Terms [B, P, 5] whose product with others' `_as_targets` is the squared distances between them."""
    terms = targets[:, [0, 1, 2, 4, 3]]
    terms[:, :3] *= -2
    return terms.mT
