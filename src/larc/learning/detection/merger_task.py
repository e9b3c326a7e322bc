"""Training the patch merger on its own merges, and its selector on the candidates that they give."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import torch
from scipy.optimize import linear_sum_assignment
from scipy.sparse import csr_array
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from larc.learning.detection.scans import ScanSource
from larc.networks.arrays import like, to_numpy
from larc.networks.trainable import Trainable
from larc.points.merging import MARGIN, Round, reach
from larc.points.overlaps import iou
from larc.points.patches import Patches, totals
from larc.points.selection import Candidates, SelectingMerger
from larc.scene.cloud import Cloud
from larc.scene.geometry import Array, ramp
from larc.scene.instances import instance_boxes

_POOL = 400  # scans that are kept cut into patches, since cutting one costs as much as two steps
_STEPS_PER_SCAN = 4
_LARGEST = 11_000  # points
_VOXELS = 0.035, 0.052  # metres
_BOXES = 40  # that a scan of that size may keep
_USUAL_OBJECTS = 25  # in such a scan; the selector's loss is a sum over this many
_LEAST_MATCH = 0.1  # the IoU below which a candidate is not an object's
_RUNNER_UP = 0.15  # how much the box of a candidate counts that is not its object's best


class _Cut(NamedTuple):
    patches: Patches
    owner: Array


class MergerTask:
    def __init__(self, source: ScanSource, batches_per_epoch: int, device: torch.device) -> None:
        self.source, self.batches_per_epoch, self.device = source, batches_per_epoch, device
        self.pool: list[_Cut] = []

    def new_network(self) -> Trainable[SelectingMerger]:
        return Trainable(SelectingMerger, self.device)

    def batches(self, random: np.random.Generator) -> Iterator[list[_Cut]]:
        for step in range(self.batches_per_epoch):
            if step % _STEPS_PER_SCAN == 0:
                scan = self.source.draw(random, random.uniform(*_VOXELS))
                self.pool = [*self.pool[-_POOL:], _cut(scan, random)]
            yield [self.pool[random.integers(len(self.pool))]]

    def loss(self, model: Trainable[SelectingMerger], batch: list[_Cut], random: np.random.Generator) -> Tensor:
        [(patches, owner)] = batch
        patches = _mirrored(patches, random)
        boxes = instance_boxes(Cloud(patches.xyz, None, owner))
        half = boxes.size / 2 + MARGIN
        truth = np.stack([boxes.center - half, boxes.center + half], 1, dtype=np.float32)
        # Column 0 is clutter.
        shares = csr_array((np.ones(len(owner)), (patches.patch, owner + 1))).toarray()
        rounds = list(model.network.rounds(patches))
        losses = [_round_losses(merging, shares, truth) for merging in rounds]
        joining, edge_weight, scoring, segment_weight = torch.stack(losses).sum(0)
        selecting = _selection_loss(model.network.candidates(rounds, _BOXES), truth) / _USUAL_OBJECTS
        return 4 * joining / (edge_weight + 1) + 2 * scoring / segment_weight + 0.25 * selecting


def _cut(scan: Cloud, random: np.random.Generator) -> _Cut:
    if len(scan) > _LARGEST:
        scan = scan[np.abs(scan.xyz - scan.xyz[random.integers(len(scan))])[:, :2].max(1).argsort()[:_LARGEST]]
    return _Cut(Patches.of(scan.xyz), np.asarray(scan.renumbered().owner))


def _mirrored(patches: Patches, random: np.random.Generator) -> Patches:
    order, signs = [*random.permutation(2), 2], np.array([*random.choice([-1, 1], 2), 1], np.float32)
    stretch = random.lognormal(0, 0.04, 3).astype(np.float32)
    return replace(patches, xyz=patches.xyz[:, order] * signs * stretch, normals=patches.normals[:, order] * signs)


def _round_losses(merging: Round, shares: Array, truth: Array) -> Tensor:
    """The summed loss on the edges and their total weight; and the same for the segments."""
    counts = totals(merging.of_patch, shares, len(merging.segments))
    owner = counts.argmax(1)
    first, second = merging.edges
    # A wrong join costs by how much of an object it takes away, so a cup counts as much as a wall.
    stake = np.sqrt(counts.max(1) / shares.sum(0)[owner]) * np.where(owner > 0, 1, 0.3)
    same = owner[first] == owner[second]
    joined, parted = np.minimum(stake[first], stake[second]), 1.5 * np.sqrt(stake[first] * stake[second])
    weights = (np.where(same, joined, parted) + 0.02) * ((owner[first] > 0) | (owner[second] > 0))

    def tensor(values: Array) -> Tensor:
        return torch.from_numpy(values).to(merging.quality)

    joining = binary_cross_entropy_with_logits(merging.same_object, tensor(same), tensor(weights), reduction="sum")

    meant, heft = truth[(owner - 1).clip(0)], tensor(stake + 0.05)
    fit = tensor(ramp(iou(to_numpy(merging.corners), meant), 0.15, 0.7) * (owner > 0))
    scoring = binary_cross_entropy_with_logits(merging.quality, fit, heft, reduction="sum")
    boxing = _box_losses(merging.corners, tensor(meant)) @ tensor(stake * (owner > 0))
    return torch.stack([joining, tensor(weights).sum(), scoring + boxing, heft.sum()])


def _box_losses(corners: Tensor, meant: Tensor) -> Tensor:
    """The sides' errors lead a box from afar. Overlap then tells it that a thin thing's thickness matters."""
    errors = ((corners - meant).abs() / reach(meant)).sum((1, 2))
    return 0.6 * errors.log1p() + 1 - iou(corners, meant)


def _selection_loss(found: Candidates, truth: Array) -> Tensor:
    """Each object is matched with one candidate. Its fragments and repeats are then taught that they are no object."""
    overlaps = iou(to_numpy(found.corners)[:, None], truth)
    merits = overlaps * (overlaps > _LEAST_MATCH) * to_numpy(found.objectness.sigmoid())[:, None] ** 0.3
    chosen, objects = linear_sum_assignment(merits, maximize=True)
    owner, is_chosen = overlaps.argmax(1), np.isin(np.arange(len(overlaps)), chosen[merits[chosen, objects] > 0])
    owner[is_chosen] = objects[is_chosen[chosen]]
    overlap = overlaps[np.arange(len(owner)), owner]
    fit = is_chosen * (0.7 * ramp(overlap, 0.17, 0.33) + 0.3 * ramp(overlap, 0.4, 0.6))
    weights = np.where(is_chosen, np.float32(1), np.float32(_RUNNER_UP)) * (overlap > _LEAST_MATCH)
    scoring = binary_cross_entropy_with_logits(found.objectness, like(fit, found.corners), reduction="sum")
    return scoring + _box_losses(found.corners, like(truth[owner], scoring)) @ like(weights, scoring)
