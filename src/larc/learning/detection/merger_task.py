"""Training the patch merger on its own merges."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import torch
from scipy.sparse import csr_array
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from larc.learning.detection.scans import ScanSource
from larc.networks.trainable import Trainable
from larc.points.merging import MARGIN, PatchMerger, Round, reach
from larc.points.patches import Patches, totals
from larc.scene.cloud import Cloud
from larc.scene.geometry import Array, Boxes, Pairs
from larc.scene.instances import instance_boxes

_POOL = 400  # scans that are kept cut into patches, since cutting one costs as much as two steps
_STEPS_PER_SCAN = 3
_LARGEST = 12_000  # points


class _Cut(NamedTuple):
    patches: Patches
    owner: Array


class MergerTask:
    def __init__(self, source: ScanSource, batches_per_epoch: int, device: torch.device) -> None:
        self.source, self.batches_per_epoch, self.device = source, batches_per_epoch, device
        self.pool: list[_Cut] = []

    def new_network(self) -> Trainable[PatchMerger]:
        return Trainable(PatchMerger, self.device)

    def batches(self, random: np.random.Generator) -> Iterator[list[_Cut]]:
        for step in range(self.batches_per_epoch):
            if step % _STEPS_PER_SCAN == 0:
                self.pool = [*self.pool[-_POOL:], _cut(self.source.draw(random), random)]
            yield [self.pool[random.integers(len(self.pool))]]

    def loss(self, model: Trainable[PatchMerger], batch: list[_Cut], random: np.random.Generator) -> Tensor:
        [(patches, owner)] = batch
        patches = _mirrored(patches, random)
        truth = instance_boxes(Cloud(patches.xyz, None, owner))
        truth = replace(truth, size=truth.size + 2 * MARGIN)
        # Column 0 is clutter.
        shares = csr_array((np.ones(len(owner)), (patches.patch, owner + 1))).toarray()
        rounds = [_round_losses(merging, shares, truth) for merging in model.network.rounds(patches)]
        joining, edge_weight, scoring, segment_weight = torch.stack(rounds).sum(0)
        return 3 * joining / (edge_weight + 1) + 2 * scoring / segment_weight


def _cut(scan: Cloud, random: np.random.Generator) -> _Cut:
    if len(scan) > _LARGEST:
        scan = scan[np.abs(scan.xyz - scan.xyz[random.integers(len(scan))])[:, :2].max(1).argsort()[:_LARGEST]]
    return _Cut(Patches.of(scan.xyz), np.asarray(scan.renumbered().owner))


def _mirrored(patches: Patches, random: np.random.Generator) -> Patches:
    order, signs = [*random.permutation(2), 2], np.array([*random.choice([-1, 1], 2), 1], np.float32)
    stretch = random.lognormal(0, 0.04, 3).astype(np.float32)
    return replace(patches, xyz=patches.xyz[:, order] * signs * stretch, normals=patches.normals[:, order] * signs)


def _round_losses(merging: Round, shares: Array, truth: Boxes) -> Tensor:
    """The summed loss on the edges and their total weight; and the same for the segments."""
    counts = totals(merging.of_patch, shares, len(merging.segments))
    owner = counts.argmax(1)
    first, second = merging.edges
    # A wrong join costs by how much of an object it takes away, so a cup counts as much as a wall.
    stake = np.sqrt(counts.max(1) / shares.sum(0)[owner]) * np.where(owner > 0, 1, 0.3)
    same = owner[first] == owner[second]
    joined, parted = np.minimum(stake[first], stake[second]), 1.5 * np.sqrt(stake[first] * stake[second])
    weights = (np.where(same, joined, parted) + 0.02) * ((owner[first] > 0) | (owner[second] > 0))

    def like(values: Array) -> Tensor:
        return torch.from_numpy(values).to(merging.quality)

    joining = binary_cross_entropy_with_logits(merging.same_object, like(same), like(weights), reduction="sum")

    meant, heft = truth[(owner - 1).clip(0)], like(stake + 0.05)
    fit = like(((Pairs.of(merging.boxes(), meant).iou() - 0.15) / 0.55).clip(0, 1) * (owner > 0))
    scoring = binary_cross_entropy_with_logits(merging.quality, fit, heft, reduction="sum")
    corners = like(np.stack([meant.center - meant.size / 2, meant.center + meant.size / 2], 1))
    errors = ((merging.corners - corners).abs() / reach(corners)).sum((1, 2))
    boxing = errors.log1p() @ like(stake * (owner > 0))
    return torch.stack([joining, like(weights).sum(), scoring + boxing, heft.sum()])
