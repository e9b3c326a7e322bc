"""Training the small network that tells which way is up."""

from collections.abc import Iterator

import numpy as np
import torch
from torch import Tensor

from larc.learning.detection.scans import ScanSource, box_surfaces
from larc.networks.trainable import Trainable
from larc.points.up_network import UpNetwork, up_features
from larc.points.upright import survey
from larc.scene.axes import TURNS
from larc.scene.geometry import Array
from larc.scene.instances import instance_boxes, is_sheet
from larc.synthetic.rooms import generate_room


def up_examples(source: ScanSource, count: int, random: np.random.Generator) -> Array:
    """Features [count, directions, F] of rooms whose true up is the first direction."""
    examples = []
    for index in range(count):
        if index < len(source.scans):
            scan = source.scans[index]
        else:
            scan = source.draw(random) if index % 8 else box_surfaces(generate_room(index + 1000).boxes, random)
            if random.random() < 0.3:  # the floor, or some walls, were not scanned
                sheets = is_sheet(boxes := instance_boxes(scan))
                kept = scan[~np.append(sheets & (random.random(len(boxes)) < 0.5), False)[np.asarray(scan.owner)]]
                scan = kept if len(kept) > 1000 else scan
        taller = random.uniform(1, 1.8) if random.random() < 0.15 else 1
        xyz, normals = survey(scan.turned(random.uniform(0, np.pi) * (random.random() < 0.3)).xyz * [1, 1, taller])
        examples.append([up_features(xyz, normals, up) for up in TURNS])
    return np.array(examples)


class UpTask:
    batches_per_epoch = 1_000

    def __init__(self, examples: Array) -> None:
        self.examples = torch.from_numpy(examples)

    def new_network(self) -> Trainable[UpNetwork]:
        return Trainable(UpNetwork)

    def batches(self, random: np.random.Generator) -> Iterator[Tensor]:
        return (self.examples[random.integers(len(self.examples), size=64)] for _ in range(self.batches_per_epoch))

    def loss(self, model: Trainable[UpNetwork], batch: Tensor, random: np.random.Generator) -> Tensor:
        odds = model.network(batch + 0.1 * torch.randn_like(batch))
        return -odds.log_softmax(1)[:, 0].mean()
