"""Training the small network that tells which way is up."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from larc.learning.detection.scans import ScanSource, box_surfaces
from larc.points.upright import survey, up_features, up_odds
from larc.scene.axes import TURNS
from larc.scene.geometry import Array
from larc.scene.instances import instance_boxes, is_sheet
from larc.synthetic.rooms import generate_room

_HIDDEN = 48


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

    def new_network(self) -> nn.ParameterDict:
        shapes = {"hidden": (self.examples.shape[-1], _HIDDEN), "bias": (_HIDDEN,), "output": (_HIDDEN,)}
        return nn.ParameterDict({name: 0.1 * torch.randn(shape) for name, shape in shapes.items()})

    def batches(self, random: np.random.Generator) -> Iterator[Tensor]:
        return (self.examples[random.integers(len(self.examples), size=64)] for _ in range(self.batches_per_epoch))

    def loss(self, network: Any, batch: Any, random: np.random.Generator) -> Tensor:
        odds: Any = up_odds(batch + 0.1 * torch.randn_like(batch), network)
        return -odds.log_softmax(1)[:, 0].mean()
