"""The baseline: the paper's network, run literally. Its weights are random, as it is only timed.

Both point encoders run again for every sentence, pair features are made in a loop, and every pair and triple is scored.
It is spared the parse, and it samples and groups points with larc's own quick routines.
"""

from collections.abc import Sequence
from itertools import chain, pairwise

import torch
from torch import Tensor, nn

from larc.points.sampling import ball_query, farthest_points, group

POINTS, WIDTH = 1_024, 128
_NOUNS, _RELATIONS = 607, 11


def shared_layers(*widths: int) -> nn.Sequential:
    layers = ((nn.Conv2d(*pair, 1, bias=False), nn.BatchNorm2d(pair[1]), nn.ReLU()) for pair in pairwise(widths))
    return nn.Sequential(*chain.from_iterable(layers))


class PointNet(nn.Module):
    """PointNet++ in its published form, of 1x1 convolutions. A stage is its centres, its radius and its layers."""

    def __init__(self, stages: Sequence[tuple[int, float, nn.Module]], whole: nn.Module) -> None:
        super().__init__()
        self.stages, self.whole = stages, whole
        self.layers = nn.ModuleList(layers for *_, layers in stages)

    def forward(self, points: Tensor) -> Tensor:
        xyz, features = points.split(3, -1)
        for count, radius, layers in self.stages:
            centers = group(xyz, farthest_points(xyz.numpy(), count))
            members = ball_query(xyz.numpy(), centers.numpy(), radius, 32)
            balls = torch.cat([group(xyz, members) - centers[:, :, None], group(features, members)], -1)
            xyz, features = centers, layers(balls.permute(0, 3, 1, 2).contiguous()).amax(-1).mT
        return self.whole(torch.cat([xyz, features], -1).mT[..., None].contiguous()).amax((2, 3))


class LiteralNetwork(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        stages = (32, 0.2, shared_layers(6, 64, 64, 128)), (16, 0.4, shared_layers(131, 128, 128, 256))
        self.objects = PointNet(stages, shared_layers(259, 256, 512, WIDTH))
        self.places = PointNet([(8, 0.4, shared_layers(6, 32, 64))], shared_layers(67, WIDTH, WIDTH))
        self.nouns = nn.Sequential(nn.Linear(WIDTH, 256), nn.ReLU(), nn.Linear(256, _NOUNS))
        self.pair = nn.Sequential(nn.Linear(2 * WIDTH, WIDTH), nn.ReLU(), nn.Linear(WIDTH, WIDTH))
        self.relations = nn.Linear(WIDTH, _RELATIONS)
        self.ternary_relations = nn.Linear(3 * WIDTH, 1)

    def forward(self, rooms: Tensor) -> Tensor:
        """The scores [B, N] of a sentence about each room [B, N, points, xyz and rgb]."""
        xyz, rgb = rooms.flatten(0, 1).split(3, -1)
        centred = xyz - xyz.mean(1, True)
        unit = centred / centred.norm(dim=-1, keepdim=True).amax(1, True)
        nouns = self.nouns(self.objects(torch.cat([unit, rgb], -1))).unflatten(0, rooms.shape[:2])
        places = self.places(torch.cat([xyz, 0 * rgb], -1)).unflatten(0, rooms.shape[:2]).unbind(1)
        pairs = torch.stack([torch.stack([self.pair(torch.cat([a, b], -1)) for b in places], 1) for a in places], 1)
        triples = torch.cat(torch.broadcast_tensors(pairs[:, :, :, None], pairs[:, :, None], pairs[:, None]), -1)
        target, first, second = nouns[..., 0], nouns[..., 1].softmax(1), nouns[..., 2].softmax(1)
        binary = torch.einsum("bij,bj->bi", self.relations(pairs)[..., 0], first)
        ternary = torch.einsum("bijk,bj,bk->bi", self.ternary_relations(triples)[..., 0], first, second)
        return target.minimum(binary).minimum(ternary)
