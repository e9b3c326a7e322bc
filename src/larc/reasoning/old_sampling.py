"""Farthest point sampling, ball query and grouping, for batches of clouds [B, P, 3] on any device."""

from __future__ import annotations

import numpy as np
import torch
from torch import Tensor

_LARGE = 2_000  # points; on a CPU, clouds this large go one at a time through numpy or a tree
_DISTANCES_AT_ONCE = 16_000_000


@torch.no_grad()
def farthest_points(xyz: Tensor, count: int) -> Tensor:
    """Indices [B, count]: the first point, then each time the one farthest from all so far."""
    xyz = xyz - xyz.mean(1, keepdim=True)
    squares, ones = xyz.square().sum(-1, keepdim=True), torch.ones_like(xyz[..., :1])
    # One product of these two gives the squared distances from a point to all the others.
    left, right = torch.cat([-2 * xyz, squares, ones], -1), torch.cat([xyz, ones, squares], -1).mT.contiguous()
    chosen = torch.zeros(len(xyz), count, dtype=torch.long, device=xyz.device)
    nearest, clouds = torch.full_like(xyz[..., 0], torch.inf), torch.arange(len(xyz), device=xyz.device)
    minimum = torch.minimum
    indices, arrays = chosen, (left, right, nearest, clouds)
    if xyz.is_cpu:  # the same memory through numpy, whose calls cost far less
        minimum, indices, arrays = np.minimum, chosen.numpy(), tuple(array.numpy() for array in arrays)  # type: ignore[assignment]
    left, right, nearest, clouds = arrays
    for step in range(1, count):
        minimum(nearest, (left[clouds, indices[:, step - 1]][:, None] @ right)[:, 0], out=nearest)
        indices[:, step] = nearest.argmax(1)
    return chosen


@torch.no_grad()
def ball_query(xyz: Tensor, centers: Tensor, radius: float, count: int) -> Tensor:
    """Indices [B, C, count] of the first points within `radius` of each centre; the first repeats to fill the row."""
    points = xyz.shape[1]
    if xyz.is_cpu and points > _LARGE:
        found = torch.stack([_by_tree(*pair, radius, count) for pair in zip(xyz, centers, strict=True)])
    else:
        parts = centers.split(max(_DISTANCES_AT_ONCE // (len(xyz) * points), 1), 1)
        found = torch.cat([_by_distances(xyz, part, radius, count) for part in parts], 1)
    return torch.where(found < points, found, found[..., :1] % points)


def _by_distances(xyz: Tensor, centers: Tensor, radius: float, count: int) -> Tensor:
    middle = xyz.mean(1, keepdim=True)
    inside_so_far = (torch.cdist(centers - middle, xyz - middle) < radius).cumsum(-1, dtype=torch.int32)
    wanted = torch.arange(1, count + 1, dtype=torch.int32, device=xyz.device).expand(*centers.shape[:2], -1)
    return torch.searchsorted(inside_so_far, wanted.contiguous())


def _by_tree(xyz: Tensor, centers: Tensor, radius: float, count: int) -> Tensor:
    from scipy.spatial import cKDTree

    center_tree, tree = (
        cKDTree(part.detach().numpy(), balanced_tree=False, compact_nodes=False) for part in (centers, xyz)
    )
    pairs = center_tree.sparse_distance_matrix(tree, radius, output_type="ndarray")
    rows, columns = np.divmod(np.sort(pairs["i"] * len(xyz) + pairs["j"]), len(xyz))
    places = np.arange(len(rows)) - np.searchsorted(rows, np.arange(len(centers)))[rows]
    found, kept = np.full((len(centers), count), len(xyz)), places < count
    found[rows[kept], places[kept]] = columns[kept]
    return torch.from_numpy(found)


def group(values: Tensor, indices: Tensor) -> Tensor:
    """Each cloud's rows [B, P, F] at indices [B, ...], as [B, ..., F]."""
    starts = torch.arange(len(values), device=values.device).view(-1, *[1] * (indices.ndim - 1)) * values.shape[1]
    return values.flatten(0, 1).index_select(0, (indices + starts).flatten()).view(*indices.shape, -1)
