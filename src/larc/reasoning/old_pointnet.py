"""PointNet++ (Qi et al. 2017): set abstraction, feature propagation, and the paper's object encoder."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import torch
from torch import Tensor, nn

from larc.devices import quickest_type
from larc.reasoning.old_sampling import ball_query, farthest_points, group

_ROWS_AT_ONCE = 8_192  # small enough to stay in the processor's cache


class SharedLayers(nn.Module):
    """The same layers for every point, on the last axis."""

    def __init__(self, widths: Sequence[int], normalised: bool = True) -> None:
        super().__init__()
        self.linears = nn.ModuleList(nn.Linear(*pair, bias=not normalised) for pair in pairwise(widths))
        self.norms = nn.ModuleList(nn.BatchNorm1d(width) if normalised else nn.Identity() for width in widths[1:])
        for linear in self.linears:
            nn.init.kaiming_normal_(linear.weight)  # type: ignore[arg-type]

    def forward(self, values: Tensor) -> Tensor:
        rows = values.flatten(0, -2)
        for linear, norm in zip(self.linears, self.norms, strict=True):
            rows = norm(linear(rows)).relu_()
        return rows.unflatten(0, values.shape[:-1])


class Balls(NamedTuple):
    centers: Tensor  # [B, C], indices
    members: Tensor  # [B, C, K], indices


class SetAbstraction(nn.Module):
    def __init__(
        self, centers: int, radius: float, neighbours: int, widths: Sequence[int], normalised: bool = True
    ) -> None:
        """`widths` starts with the number of input features."""
        super().__init__()
        self.count, self.radius, self.neighbours = centers, radius, neighbours
        self.layers = SharedLayers([3 + widths[0], *widths[1:]], normalised)

    def balls(self, xyz: Tensor, already_farthest_first: bool = False) -> Balls:
        first = torch.arange(self.count, device=xyz.device).expand(len(xyz), -1)
        centers = first if already_farthest_first else farthest_points(xyz, self.count)
        return Balls(centers, ball_query(xyz, group(xyz, centers), self.radius, self.neighbours))

    def forward(self, xyz: Tensor, features: Tensor, balls: Balls) -> tuple[Tensor, Tensor]:
        """[B, P, 3] and [B, P, F] to the centres [B, C, 3] and their features."""
        centers = group(xyz, balls.centers)
        offsets = (group(xyz, balls.members) - centers[:, :, None]) / self.radius
        inputs = torch.cat([offsets, group(features, balls.members)], -1).flatten(0, 1)
        parts = [inputs] if self.training or not xyz.is_cpu else inputs.split(_ROWS_AT_ONCE // self.neighbours)
        pooled = [self.layers(part).max(1).values if self.training else self.layers(part).amax(1) for part in parts]
        return centers, torch.cat(pooled).unflatten(0, centers.shape[:2])


class FeaturePropagation(nn.Module):
    def __init__(self, widths: Sequence[int]) -> None:
        super().__init__()
        self.layers = SharedLayers(widths)

    def forward(self, xyz: Tensor, skipped: Tensor, coarse_xyz: Tensor, coarse: Tensor) -> Tensor:
        distances, nearest = torch.cdist(xyz, coarse_xyz, compute_mode="donot_use_mm_for_euclid_dist").topk(
            3, largest=False
        )
        weights = nn.functional.normalize(1 / (distances + 1e-8), p=1, dim=-1)
        return self.layers(torch.cat([(group(coarse, nearest) * weights[..., None]).sum(2), skipped], -1))


class EncoderSize(NamedTuple):
    points: int
    neighbours: int
    widths: tuple[tuple[int, ...], ...]


ENCODER_SIZES = {
    "paper": EncoderSize(1024, 32, ((64, 64, 128), (128, 128, 256), (256, 512, 128))),
    "light": EncoderSize(192, 12, ((24, 48), (48, 96), (128, 128))),
}


class PointEncoder(nn.Module):
    """One feature vector for each object's points, scaled into the unit ball."""

    def __init__(self, size: EncoderSize) -> None:
        super().__init__()
        self.size, (first, second, last) = size, size.widths
        # No batch statistics: an object's features must not depend on the others in its batch.
        self.first = SetAbstraction(32, 0.2, size.neighbours, (3, *first), normalised=False)
        self.second = SetAbstraction(16, 0.4, size.neighbours, (first[-1], *second), normalised=False)
        self.whole = SharedLayers((3 + second[-1], *last), normalised=False)
        self.width = last[-1]

    def balls(self, xyz: Tensor) -> tuple[Balls, Balls]:
        """The groups do not change when an object is turned or mirrored, so training finds them once."""
        first = self.first.balls(xyz)
        return first, self.second.balls(group(xyz, first.centers), already_farthest_first=True)

    def forward(self, xyz: Tensor, balls: tuple[Balls, Balls]) -> Tensor:
        is_mixed = self.training and quickest_type(xyz.device) == torch.bfloat16
        with torch.autocast(xyz.device.type, torch.bfloat16, enabled=is_mixed):
            centers, features = self.second(*self.first(xyz, xyz, balls[0]), balls[1])
            return self.whole(torch.cat([centers, features], -1)).amax(1).float()


class PlaceEncoder(nn.Module):
    """The paper's second, small PointNet++. It reads each object's points in the room's coordinates."""

    width = 128

    def __init__(self) -> None:
        super().__init__()
        self.first = SetAbstraction(8, 0.4, 32, (3, 32, 64), normalised=False)
        self.whole = SharedLayers((3 + 64, self.width, self.width), normalised=False)

    def forward(self, xyz: Tensor, balls: Balls) -> Tensor:
        return self.whole(torch.cat(self.first(xyz, torch.zeros_like(xyz), balls), -1)).amax(1)
