"""The baseline: the paper's network, run literally. Its weights are random, as it is only timed.

Both point encoders run again for every sentence, and pair features are made in a loop. It is spared the parse, and it
samples and groups points with larc's own quick routines.
"""

from __future__ import annotations

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from larc.points.pointnet import ENCODER_SIZES, SetAbstraction, SharedLayers

POINTS, WIDTH = 1_024, 128
_NOUNS, _RELATIONS = 607, 11


class PointNet(nn.Module):
    def __init__(self, stages: Sequence[SetAbstraction], last: Sequence[int]) -> None:
        super().__init__()
        self.stages, self.whole = nn.ModuleList(stages), SharedLayers(last)

    def forward(self, points: Tensor) -> Tensor:
        xyz, features = points.split(3, -1)
        for stage in self.stages:
            xyz, features = stage(xyz, features, stage.balls(xyz))
        return self.whole(torch.cat([xyz, features], -1)).amax(1)


class LiteralNetwork(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        first, second, last = ENCODER_SIZES["paper"].widths
        stages = SetAbstraction(32, 0.2, 32, (3, *first)), SetAbstraction(16, 0.4, 32, (first[-1], *second))
        self.objects = PointNet(stages, (3 + second[-1], *last))
        self.places = PointNet([SetAbstraction(8, 0.4, 32, (3, 32, 64))], (3 + 64, WIDTH, WIDTH))
        self.nouns = nn.Sequential(nn.Linear(WIDTH, 256), nn.ReLU(), nn.Linear(256, _NOUNS))
        self.pair = nn.Sequential(nn.Linear(2 * WIDTH, WIDTH), nn.ReLU(), nn.Linear(WIDTH, WIDTH))
        self.relations = nn.Linear(WIDTH, _RELATIONS)

    def forward(self, rooms: Tensor) -> Tensor:
        """The scores [B, N] of a one-relation sentence about each room [B, N, points, xyz and rgb]."""
        xyz, rgb = rooms.flatten(0, 1).split(3, -1)
        centred = xyz - xyz.mean(1, True)
        unit = centred / centred.norm(dim=-1, keepdim=True).amax(1, True)
        nouns = self.nouns(self.objects(torch.cat([unit, rgb], -1))).unflatten(0, rooms.shape[:2])
        places = self.places(torch.cat([xyz, 0 * rgb], -1)).unflatten(0, rooms.shape[:2]).unbind(1)
        pairs = torch.stack([torch.stack([self.pair(torch.cat([a, b], -1)) for b in places], 1) for a in places], 1)
        related = self.relations(pairs)[..., 0] @ nouns[..., 1].softmax(1)[..., None]
        return torch.minimum(nouns[..., 0], related[..., 0])
