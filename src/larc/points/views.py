"""Detecting in several views of one scan, and fusing what they find. Each view makes mistakes of its own."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from larc.networks.groups import Groups
from larc.points.overlaps import extents, iou, near_pairs, pools
from larc.points.proposals import Proposals
from larc.scene.cloud import Cloud
from larc.scene.geometry import Array, Boxes

_OVERLAP_PENALTY = 3  # on the logarithm of a score, for each unit of IoU with a better box
# A room's worth of boxes may be long shots. Any more must be likelier, or a large scan would fill up with them.
_LONG_SHOTS, _LEAST_OF_LONG_SHOTS, _LEAST_OBJECTNESS = 64, 0.003, 0.05


class View(NamedTuple):
    """The scan on a grid of its own, which cuts it into other patches."""

    voxel: float  # metres
    axes: tuple[int, int, int]
    signs: tuple[int, int, int]

    def of(self, cloud: Cloud) -> Array:
        return Cloud((cloud.xyz * self.signs)[:, self.axes]).thinned(self.voxel).xyz

    def in_scan(self, corners: Array) -> Array:
        return np.sort(corners[..., np.argsort(self.axes)] * self.signs, axis=1)


VIEWS = (
    View(0.05, (0, 1, 2), (1, 1, 1)),
    View(0.035, (0, 1, 2), (-1, -1, 1)),
    View(0.028, (1, 0, 2), (1, -1, 1)),
)


def fused(found: Sequence[tuple[Array, Array]], most: int) -> Proposals:
    """The best boxes, from each view's corners [C, 2, 3] and the chance [C] that each is an object's one box."""
    corners, chances = (np.concatenate(parts) for parts in zip(*found, strict=True))
    order = np.argsort(-chances, kind="stable")
    corners, chances = corners[order], chances[order] / len(found)
    leaders, (pool, members) = pools(corners, len(corners))
    voted = Groups(pool, len(leaders)).means(corners[members].reshape(-1, 6), chances[members, None]).reshape(-1, 2, 3)
    scores = np.bincount(pool, chances[members]).clip(max=1)

    pairs = near_pairs(voted, 0)
    worse, overlap = np.where(scores[pairs[0]] < scores[pairs[1]], *pairs), np.zeros(len(voted))
    np.maximum.at(overlap, worse, iou(*voted[pairs]))
    scores *= np.exp(-_OVERLAP_PENALTY * overlap)
    count = max(min((scores > _LEAST_OF_LONG_SHOTS).sum(), _LONG_SHOTS), (scores > _LEAST_OBJECTNESS).sum())
    best = np.argsort(-scores, kind="stable")[: min(most, count)]
    return Proposals(Boxes(voted[best].mean(1), extents(voted[best]), np.zeros(len(best))), scores[best])
