"""Learned binary and ternary relations, scored from the geometry of each pair or triple."""

from __future__ import annotations

import numpy as np
import torch
from torch import Tensor, nn

from larc.reasoning.encoder import mlp
from larc.reasoning.features import QUARTER_TURNS, height_steps, overlap_shares
from larc.reasoning.frames import Fronts
from larc.scene.geometry import Array, Boxes, Pairs, columns, length, squash, turn

_PAIR_FEATURES = 24
_BEARING_FEATURES = 4
_TRIPLE_FEATURES = 19
_WIDTH = 64
_TURNED = (torch.arange(4)[None] - torch.arange(4)[:, None]) % 4  # [named side, box side] to the front's side


class BinaryRelations(nn.Module):
    def __init__(self, is_distance: list[bool]) -> None:
        super().__init__()
        count, self.uses_shape = len(is_distance), ~torch.tensor(is_distance)
        inputs = _PAIR_FEATURES + 4 * _BEARING_FEATURES + 1
        self.hidden = nn.Sequential(mlp(inputs, _WIDTH, _WIDTH), nn.SiLU())
        self.score = nn.Linear(_WIDTH, count)
        # Distance also has a straight path, so that "farthest" holds in rooms larger than any seen.
        self.by_distance = nn.Linear(1, count)
        nn.init.zeros_(self.by_distance.weight)
        nn.init.zeros_(self.by_distance.bias)

    def forward(
        self, objects: Boxes, anchors: Boxes, fronts: Fronts, facing: Tensor, middle: Array, viewed: Array
    ) -> Tensor:
        """Logits [A, N, relations] for each object [A, N] and its row's anchor [A, 1].

        `fronts` [A] names the anchors' sides, `facing` [A, N, 2] is where each object faces, `middle` [A, 1, 3] is the
        room's middle, and `viewed` [A] is true where the sentence gives a viewpoint.
        """
        pairs = Pairs.of(anchors, objects)
        offset = objects.center - anchors.center
        distance = length(offset[..., 0], offset[..., 1])
        floor_gap = pairs.floor_gap()
        gap = length(floor_gap, np.maximum(pairs.clearance[2], 0))
        inward = middle - anchors.center
        ahead, aside = turn(offset, -np.arctan2(inward[..., 1], inward[..., 0]))
        surely_inward = np.tanh(length(inward[..., 0], inward[..., 1])) * fronts.guessed[:, None]
        longways = anchors.size[..., 0] >= anchors.size[..., 1]
        within = [np.tanh(np.abs(pairs.offset[axis]) / anchors.size[..., axis]) for axis in (0, 1)]
        square = anchors.size[..., 0] == anchors.size[..., 1]
        along = np.where(square, np.maximum(*within), np.where(longways, *within))
        features = columns(
            squash(np.minimum(gap, 6), 0.1) / 2 - 1, np.exp(-floor_gap / 0.15), np.exp(-gap / 0.5),
            squash(np.minimum(distance, 6), 0.5) - 1.5, squash(pairs.clearance[2], 0.05) / 2,
            squash(offset[..., 2], 0.3),
            *height_steps(pairs), *overlap_shares(pairs), 2 * along - 1, 2 * (sum(within) - along) - 1,
            *_bulk(objects), *_bulk(anchors),
            surely_inward * ahead / (distance + 0.1), surely_inward * aside / (distance + 0.1),
            viewed[:, None], fronts.guessed[:, None],
        )  # fmt: skip
        sides = torch.from_numpy(_bearings(objects, anchors, fronts.direction, offset, distance))
        named_sides = torch.einsum("acd,andf->ancf", fronts.belief[:, _TURNED], sides)
        faces_anchor = (facing * torch.from_numpy(-offset[..., :2] / (distance[..., None] + 0.05))).sum(
            -1, keepdim=True
        )
        hidden = self.hidden(torch.cat([torch.from_numpy(features), named_sides.flatten(2), faces_anchor], -1))
        apart = gap + 0.05 * distance  # the centres settle ties between boxes that touch
        straight = self.by_distance(torch.from_numpy(columns(apart / 2 + squash(apart, 0.3) - 2.5)))
        return 3 * (self.score(hidden) * self.uses_shape + straight)


class TernaryRelations(nn.Module):
    """The order of the two anchors makes no difference."""

    def __init__(self, count: int) -> None:
        super().__init__()
        self.score = nn.Sequential(mlp(_TRIPLE_FEATURES, _WIDTH, _WIDTH // 2), nn.SiLU(), nn.Linear(_WIDTH // 2, count))

    def forward(self, objects: Boxes, first: Boxes, second: Boxes) -> Tensor:
        """Logits [A, N, relations] for each object [A, N] and its row's two anchors [A, 1]."""
        line = second.center - first.center
        span, direction = length(line[..., 0], line[..., 1]) + 0.01, np.arctan2(line[..., 1], line[..., 0])
        along, across = turn(objects.center - first.center, -direction)
        share = np.clip(along / span, 0, 1)
        (depth, width), (depth_1, width_1), (depth_2, width_2) = (
            box.reach(direction) for box in (objects, first, second)
        )
        corridor = width_1 + share * (width_2 - width_1)
        inside = np.clip((corridor + width - np.abs(across)) / (2 * width), 0, np.minimum(corridor / width, 1))
        pairs = Pairs.of(first, objects), Pairs.of(second, objects)
        gaps = [squash(np.minimum(pair.floor_gap(), 6), 0.2) / 2 for pair in pairs]
        shares = [overlap_shares(pair) for pair in pairs]
        to_ends = length(along, across) + 0.01, length(span - along, across) + 0.01

        def both(values: list[Array]) -> tuple[Array, Array]:
            return np.minimum(*values), np.maximum(*values)

        features = columns(
            squash(np.minimum(along, span - along), 0.2) / 2, np.tanh(np.abs(along / span - 0.5) * 2),
            squash(np.minimum(along - depth_1, span - along - depth_2) - depth, 0.2) / 2,
            squash(np.abs(across), 0.2) - 1, squash(np.abs(across) - corridor, 0.1) / 2, 2 * inside,
            (across * across - along * (span - along)) / (to_ends[0] * to_ends[1]),
            squash(np.minimum(span, 10), 0.5) - 1.5, squash(width, 0.3), *both(gaps),
            *both([share[1] for share in shares]), *both([share[3] for share in shares]),
            *both([share[0] for share in shares]), *both([squash(pair.clearance[2], 0.1) / 2 for pair in pairs]),
        )  # fmt: skip
        return 3 * self.score(torch.from_numpy(features))


def _bulk(boxes: Boxes) -> tuple[Array, Array]:
    return np.log(boxes.size[..., :2].max(-1)) / 2, np.log(boxes.size[..., 2]) / 2


def _bearings(objects: Boxes, anchors: Boxes, direction: Array, offset: Array, distance: Array) -> Array:
    """How each object lies off each of four sides of its anchor, from `direction` on: [A, N, 4, features]."""
    x, y = turn(offset, -direction[:, None])
    ahead, aside = np.stack([x, y, -x, -y], -1), np.abs(np.stack([y, x, y, x], -1))
    _, anchor_width = anchors[:, :, None].reach(direction[:, None, None] + QUARTER_TURNS)
    depth, width = objects.reach(direction[:, None])
    width = np.stack([width, depth, width, depth], -1)
    cos = ahead / (distance[..., None] + 1e-3)
    in_line = np.clip((anchor_width + width - aside) / (2 * np.minimum(width, anchor_width)), 0, 1)
    beyond = np.tanh(np.maximum(ahead, 0) / np.roll(anchor_width, 1, -1))
    return 2 * columns(np.maximum(cos, 0), np.exp(8 * (cos - 1)), in_line * beyond, beyond)
