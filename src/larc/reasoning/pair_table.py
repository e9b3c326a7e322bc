"""The paper's relations: a score for every pair of objects, and for a triple the sum of three pairs' scores."""

from __future__ import annotations

from typing import NamedTuple

from torch import Tensor, nn

from larc.reasoning.old_pointnet import Balls, PlaceEncoder
from larc.scene.geometry import Array


class PairTable(NamedTuple):
    """Logits, by room, then anchor, then object."""

    binary: Tensor  # [R, N, N, relations]
    ternary: Tensor  # [R, N, N, 3, relations]

    @classmethod
    def split(cls, scores: Tensor, binary: int) -> PairTable:
        return cls(scores[..., -binary:], scores[..., :-binary].unflatten(-1, (3, -1)))

    def triples(self, room: Array, first: Array, second: Array) -> Tensor:
        """Logits [A, N, relations] for every object and each row's two anchors."""
        terms = self.ternary
        return terms[room, first, :, 0] + terms[room, second, :, 1] + terms[room, first, second, 2][:, None]


class PointRelations(nn.Module):
    def __init__(self, count: int) -> None:
        super().__init__()
        width = PlaceEncoder.width
        self.places = PlaceEncoder()
        # One layer on two features side by side is the sum of a layer on each, which saves N² of them.
        self.first = nn.Linear(width, 2 * width)
        self.rest = nn.Sequential(nn.ReLU(), nn.Linear(width, width), nn.ReLU())
        self.score = nn.Linear(width, count)

    def forward(self, xyz: Tensor, balls: Balls) -> Tensor:
        """Logits [S, S, count] from the points [S, P, 3] of a room's objects."""
        as_anchor, as_object = self.first(self.places(xyz, balls)).chunk(2, -1)
        return self.score(self.rest(as_anchor[:, None] + as_object))
