"""VoteNet's losses, without its class and heading terms."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import torch
from scipy.cluster.vq import kmeans2
from torch import Tensor
from torch.nn.functional import cross_entropy, smooth_l1_loss

from larc.learning.detection.scans import ScanSource
from larc.networks.arrays import to_numpy
from larc.networks.trainable import Trainable
from larc.points.sampling import group
from larc.points.votenet import VoteNet, Votes, sample_indices
from larc.scene.cloud import Cloud
from larc.scene.instances import instance_boxes

_SIZE_CLUSTERS = 18
_TRAINING_POINTS = 20_000
_NEAR, _FAR = 0.3, 0.6  # metres from an object's centre; proposals in between are not judged


def votenet_loss(found: Votes, owner: Tensor, centers: Tensor, sizes: Tensor, mean_sizes: Tensor) -> Tensor:
    """For one cloud, whose points' `owner` [P] indexes the true `centers` and `sizes` [objects, 3], or is -1."""

    def mean(values: Tensor, counted: Tensor) -> Tensor:
        return (values * counted).sum() / (counted.sum() + 1e-6)

    seed_owner = owner[found.seeds[0]]
    voting = mean((found.votes[0] - centers[seed_owner]).abs().sum(-1), seed_owner >= 0)

    distances, nearest = torch.cdist(found.clusters[0], centers).min(1)
    is_object = distances < _NEAR
    wrongness = cross_entropy(found.objectness[0], is_object.long(), centers.new_tensor([0.2, 0.8]), reduction="none")
    objectness = mean(wrongness, is_object | (distances > _FAR))

    squared = (found.centers[0, :, None] - centers).square().sum(-1)
    centring = mean(squared.amin(1), is_object) + squared.amin(0).mean()
    kind = torch.cdist(sizes.log(), mean_sizes.log()).argmin(1)[nearest]
    size_class = mean(cross_entropy(found.size_logits[0], kind, reduction="none"), is_object)
    error = (group(found.sizes[0], to_numpy(kind)) - sizes[nearest]) / mean_sizes[kind]
    size_residual = mean(smooth_l1_loss(error, torch.zeros_like(error), reduction="none").mean(1), is_object)
    return voting + 0.5 * objectness + centring + 0.1 * size_class + size_residual


class VoteNetTask:
    def __init__(self, source: ScanSource, batches_per_epoch: int, device: torch.device) -> None:
        self.source, self.batches_per_epoch, self.device = source, batches_per_epoch, device

    def new_network(self) -> Trainable[VoteNet]:
        """With no classes to average over, the mean sizes are clusters of the objects' own."""
        sizes = np.log(np.concatenate([instance_boxes(scan).size for scan in self.source.scans]) + 0.02)
        means = kmeans2(sizes, min(_SIZE_CLUSTERS, len(np.unique(sizes, axis=0))), minit="++", rng=0)[0]
        return Trainable(partial(VoteNet, mean_sizes=np.exp(means)), self.device)

    def batches(self, random: np.random.Generator) -> Iterator[list[Cloud]]:
        return ([self.source.draw(random)] for _ in range(self.batches_per_epoch))

    def loss(self, model: Trainable[VoteNet], batch: list[Cloud], random: np.random.Generator) -> Tensor:
        [scan], means = batch, model.network.mean_sizes
        boxes, scan = instance_boxes(scan), scan[sample_indices(len(scan), random, _TRAINING_POINTS)]
        found = model.network(scan.xyz[None])
        centers, sizes = (torch.from_numpy(part).to(means) for part in (boxes.center, boxes.size + 0.02))
        return votenet_loss(found, torch.from_numpy(scan.owner).to(means.device), centers, sizes, means)
