"""How boxes along the axes overlap. Each is its low and its high corner [..., 2, 3], in numpy or torch."""

import numpy as np

from larc.networks.arrays import Tensor, clamp, namespace
from larc.scene.geometry import Array

_BLOCK = 256  # boxes that are compared with the others at once
_SAME_BOX = 0.6  # the IoU past which one box repeats another
_THINNEST = 0.016  # metres


def extents(corners: Tensor) -> Tensor:
    return clamp(corners[..., 1, :] - corners[..., 0, :], _THINNEST)


def overlap_shares(own: Tensor, other: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """The volume in common, as a share of the union, of `own` and of `other`."""
    xp = namespace(own)
    shared = xp.minimum(own[..., 1, :], other[..., 1, :]) - xp.maximum(own[..., 0, :], other[..., 0, :])
    common, mine, theirs = _volume(clamp(shared, 0)), _volume(extents(own)), _volume(extents(other))
    return common / (mine + theirs - common), common / mine, common / theirs


def iou(own: Tensor, other: Tensor) -> Tensor:
    return overlap_shares(own, other)[0]


def near_pairs(corners: Array, gap: float) -> Array:
    """The pairs [2, E] that are at most `gap` apart on every axis, each once."""
    order = corners[:, 0, 0].argsort(kind="stable")
    low, high = np.ascontiguousarray(corners[order, 0].T), np.ascontiguousarray(corners[order, 1].T) + gap
    pairs = [np.zeros((2, 0), int)]
    for start in range(0, len(order), _BLOCK):
        rows = slice(start, start + _BLOCK)
        later = slice(start, low[0].searchsorted(high[0, rows].max(), "right"))
        meet = (low[:, None, later] <= high[:, rows, None]) & (low[:, rows, None] <= high[:, None, later])
        pairs.append(start + np.array(np.nonzero(np.triu(meet.all(0), 1))))
    return order[np.concatenate(pairs, 1)]


def pools(corners: Array, most: int) -> tuple[Array, Array]:
    """Of boxes that are in order, best first: those that repeat no better one; and pairs of a pool and a member."""
    pairs = near_pairs(corners, 0)
    better, worse = np.sort(pairs[:, iou(*corners[pairs]) > _SAME_BOX], 0)
    leaders = np.setdiff1d(np.arange(len(corners)), worse)[:most]
    is_led = np.isin(better, leaders)
    heads, members = (np.concatenate([leaders, part[is_led]]) for part in (better, worse))
    return leaders, np.stack([leaders.searchsorted(heads), members])


def _volume(sides: Tensor) -> Tensor:
    return sides[..., 0] * sides[..., 1] * sides[..., 2]
