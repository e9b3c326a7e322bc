"""VoteNet (Qi et al. 2019), for boxes that are lined up with the room."""

from typing import NamedTuple

import numpy as np

from larc.networks.arrays import Tensor, like, softmax, to_numpy, unit
from larc.networks.layers import Linear
from larc.networks.weights import Weights
from larc.points.pointnet import FeaturePropagation, Grouping, SetAbstraction, SharedLayers
from larc.points.proposals import Proposals, best_proposals
from larc.points.sampling import farthest_points, group
from larc.scene.cloud import VOXEL, Cloud
from larc.scene.geometry import Array, Boxes

POINTS = 40_000
_LEAST_OBJECTNESS = 0.05
_NMS_IOU = 0.25
_WIDTH = 256
_BACKBONE = (
    (Grouping(2048, 0.2, 64), (1, 64, 64, 128)),
    (Grouping(1024, 0.4, 32), (128, 128, 128, _WIDTH)),
    (Grouping(512, 0.8, 16), (_WIDTH, 128, 128, _WIDTH)),
    (Grouping(256, 1.2, 16), (_WIDTH, 128, 128, _WIDTH)),
)


class Votes(NamedTuple):
    seeds: Array  # [B, 1024], indices of the points that vote
    votes: Tensor  # [B, 1024, 3]
    clusters: Tensor  # [B, 256, 3], where each proposal gathered its votes
    objectness: Tensor  # [B, 256, 2], logits
    centers: Tensor  # [B, 256, 3]
    size_logits: Tensor  # [B, 256, sizes]
    sizes: Tensor  # [B, 256, sizes, 3]


class VoteNet:
    voxel = VOXEL

    def __init__(self, weights: Weights, mean_sizes: Array) -> None:
        """`mean_sizes` [kinds, 3] are the boxes that a proposal chooses from, and stretches."""
        self.mean_sizes = weights.take(
            "mean_sizes", (len(mean_sizes), 3), lambda *_: mean_sizes.astype(np.float32), is_learned=False
        )
        self.abstractions = [
            SetAbstraction(weights / "abstractions" / depth, grouping, widths)
            for depth, (grouping, widths) in enumerate(_BACKBONE)
        ]
        self.propagations = [
            FeaturePropagation(weights / "propagations" / depth, (2 * _WIDTH, _WIDTH, _WIDTH)) for depth in range(2)
        ]
        self.voting = SharedLayers(weights / "voting", (_WIDTH, _WIDTH, _WIDTH))
        self.vote = Linear(weights / "vote", _WIDTH, 3 + _WIDTH)
        self.gathering = SetAbstraction(weights / "gathering", Grouping(256, 0.3, 16), (_WIDTH, 128, 128, 128))
        self.proposing = SharedLayers(weights / "proposing", (128, 128, 128))
        self.propose = Linear(weights / "propose", 128, 5 + 4 * len(mean_sizes))

    def __call__(self, xyz: Array, distinct: int | None = None) -> Votes:
        """From upright points [B, P, 3]. Those after the first `distinct` are repeats."""
        seed_indices, seeds, features = self._seeds(xyz.astype(np.float32), _heights_above_floor(xyz), distinct)
        shifts = self.vote(self.voting(features))
        votes, features = seeds + shifts[..., :3], unit(features + shifts[..., 3:])
        clusters, features = self.gathering(votes, features, self.gathering.grouping.balls(to_numpy(votes)))
        outputs, kinds = self.propose(self.proposing(features)), len(self.mean_sizes)
        objectness, offsets, size_logits = outputs[..., :2], outputs[..., 2:5], outputs[..., 5 : 5 + kinds]
        sizes = self.mean_sizes * (1 + outputs[..., 5 + kinds :].reshape(*size_logits.shape, 3))
        return Votes(seed_indices, votes, clusters, objectness, clusters + offsets, size_logits, sizes)

    def _seeds(self, xyz: Array, heights: Array, distinct: int | None) -> tuple[Array, Tensor, Tensor]:
        """The indices, places and features of the points that vote."""
        first = farthest_points(xyz, self.abstractions[0].grouping.centers, distinct)
        places, features = ([like(part[:, :distinct], self.mean_sizes)] for part in (xyz, heights))
        for depth, abstraction in enumerate(self.abstractions):
            grouping = abstraction.grouping
            balls = grouping.balls(to_numpy(places[-1]), grouping.leading(len(xyz)) if depth else first)
            centers, pooled = abstraction(places[-1], features[-1], balls)
            places.append(centers)
            features.append(pooled)
        for propagation, depth in zip(self.propagations, (3, 2), strict=True):
            fine, coarse = to_numpy(places[depth]), to_numpy(places[depth + 1])
            features[depth] = propagation(fine, features[depth], coarse, features[depth + 1])
        return first[:, : places[2].shape[1]], places[2], features[2]

    def detect(self, cloud: Cloud, most: int) -> Proposals:
        found = self(cloud.xyz[None, sample_indices(len(cloud), np.random.default_rng(0))], len(cloud))
        sizes = group(to_numpy(found.sizes[0]), to_numpy(found.size_logits[0]).argmax(-1)).clip(0.02)
        scores = softmax(to_numpy(found.objectness[0]))[:, 1]
        boxes = Boxes(to_numpy(found.centers[0]), sizes, np.zeros(len(scores)))
        return best_proposals(boxes, scores, _LEAST_OBJECTNESS, _NMS_IOU, most)


def _heights_above_floor(xyz: Array) -> Array:
    return (xyz[..., 2:] - np.percentile(xyz[..., 2:], 0.99, axis=1, keepdims=True)).astype(np.float32)


def sample_indices(available: int, random: np.random.Generator, count: int = POINTS) -> Array:
    return np.resize(random.permutation(available), count)
