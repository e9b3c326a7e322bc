"""The bundled detector: a network that merges a scan's patches, round by round, until each segment is one object."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from larc.points.patches import EDGE_FEATURES, SEGMENT_FEATURES, Patches, Segments, join_best
from larc.points.proposals import Proposals, best_proposals
from larc.scene.cloud import Cloud
from larc.scene.geometry import Array, Boxes, Pairs
from larc.scene.instances import is_sheet

_WIDTH, _MESSAGE = 96, 48
# How sure a join must be in each round. The sure joins come first, so that the doubtful ones are judged on whole parts.
_THRESHOLDS = (0.85, 0.8, 0.75, 0.65, 0.5, 0.4)
MARGIN = 0.008  # metres on each side, which thinning takes off a box
_FIRST_PROPOSING = 2
_LEAST_SCORE = 0.2
_NMS_IOU = 0.15
_FEWEST_POINTS = 4


class Round(NamedTuple):
    segments: Segments
    of_patch: Array  # each patch's segment
    edges: Array  # [2, E]
    same_object: Tensor  # [E], logits
    quality: Tensor  # [S], logits of how well each segment's corrected box fits an object
    corners: Tensor  # [S, 2, 3], the low and the high corner of that box

    def boxes(self) -> Boxes:
        low, high = self.corners.detach().cpu().numpy().astype(float).swapaxes(0, 1)
        return Boxes((low + high) / 2, np.maximum(high - low, 2 * MARGIN), np.zeros(len(low)))


def _mlp(inputs: int, hidden: int, outputs: int) -> nn.Sequential:
    return nn.Sequential(nn.Linear(inputs, hidden), nn.ReLU(inplace=True), nn.Linear(hidden, outputs))


class _Exchange(nn.Module):
    """Each segment hears from its neighbours, more from those that it attends to."""

    def __init__(self) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(_WIDTH)
        self.own, self.other, self.edge = (
            nn.Linear(_WIDTH, _MESSAGE),
            nn.Linear(_WIDTH, _MESSAGE),
            nn.Linear(_MESSAGE, _MESSAGE),
        )
        self.attention = nn.Linear(_MESSAGE, 1)
        self.update = _mlp(_WIDTH + _MESSAGE, _WIDTH, _WIDTH)

    def forward(self, state: Tensor, edges: Tensor, edge_state: Tensor) -> tuple[Tensor, Tensor]:
        normed = self.norm(state)
        messages = (
            self.own(normed).index_select(0, edges[0])
            + self.other(normed).index_select(0, edges[1])
            + self.edge(edge_state)
        ).relu_()
        weights = self.attention(messages).sigmoid()
        heard = _sums(messages * weights, edges[0], len(state)) / (_sums(weights, edges[0], len(state)) + 0.5)
        return state + self.update(torch.cat([normed, heard], 1)), edge_state + messages


class _Stage(nn.Module):
    def __init__(self, exchanges: int) -> None:
        super().__init__()
        self.embed, self.embed_edges = _mlp(SEGMENT_FEATURES, _WIDTH, _WIDTH), _mlp(EDGE_FEATURES, _MESSAGE, _MESSAGE)
        self.recall = nn.Sequential(nn.LayerNorm(_WIDTH), nn.Linear(_WIDTH, _WIDTH))
        self.exchanges = nn.ModuleList(_Exchange() for _ in range(exchanges))
        self.same_object = _mlp(_MESSAGE, _MESSAGE, 1)
        self.judge = nn.Sequential(nn.LayerNorm(_WIDTH), _mlp(_WIDTH, _WIDTH, 7))  # a quality, and six sides' shifts

    def forward(
        self, features: Tensor, edges: Tensor, edge_features: Tensor, parts: Tensor | None
    ) -> tuple[Tensor, Tensor, Tensor]:
        state, edge_state = self.embed(features), self.embed_edges(edge_features)
        state = state if parts is None else state + self.recall(parts)
        for exchange in self.exchanges:
            state, edge_state = exchange(state, edges, edge_state)
        half = len(edge_state) // 2
        return state, self.same_object(edge_state[:half] + edge_state[half:])[:, 0], self.judge(state)


def _sums(values: Tensor, groups: Tensor, count: int) -> Tensor:
    return values.new_zeros(count, values.shape[1]).index_add_(0, groups, values)


class PatchMerger(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.first, self.early, self.late = _Stage(2), _Stage(3), _Stage(4)

    def rounds(self, patches: Patches) -> Iterator[Round]:
        """Judge the segments, merge them, and again."""
        device = next(self.parameters()).device
        segments, parts = Segments.of(patches), None
        of_patch = np.arange(len(segments))
        for number, threshold in enumerate((*_THRESHOLDS, None)):
            graph = segments.graph()
            stage = self.first if number == 0 else self.early if number < 2 else self.late
            state, same_object, judged = stage(*(torch.from_numpy(part).to(device) for part in graph), parts)
            edges = graph[1]
            # A segment is often part of an object, or has a rim of its neighbours, so its box is corrected.
            corners = torch.from_numpy(np.stack([segments.low - MARGIN, segments.high + MARGIN], 1)).to(state)
            corners = corners + 0.2 * judged[:, 1:].view(-1, 2, 3) * reach(corners)
            yield Round(segments, of_patch, edges[:, : len(same_object)], same_object, judged[:, 0], corners)
            if threshold:
                merits = np.tile(same_object.detach().cpu().numpy(), 2)
                groups = join_best(len(segments), edges, merits, merits > np.log(threshold / (1 - threshold)))
                sizes = torch.from_numpy(segments.sums[:, :1]).to(state).sqrt()
                members, count = torch.from_numpy(groups).to(device, torch.long), int(groups.max()) + 1
                parts = _sums(state * sizes, members, count) / _sums(sizes, members, count)
                segments, of_patch = segments.merged(groups), groups[of_patch]

    @torch.no_grad()
    def detect(self, cloud: Cloud, most: int) -> Proposals:
        """Every round's segments are proposals, so an object that a late merge swallowed is not lost."""
        patches = Patches.of(cloud.xyz)
        rounds = list(islice(self.rounds(patches), _FIRST_PROPOSING, None))
        boxes = [merging.boxes() for merging in rounds]
        centers, sizes = np.concatenate([part.center for part in boxes]), np.concatenate([part.size for part in boxes])
        scores = torch.cat([merging.quality for merging in rounds]).sigmoid().cpu().numpy()
        scores *= np.concatenate([merging.segments.sums[:, 0] for merging in rounds]) >= _FEWEST_POINTS
        everything = Boxes(centers + patches.origin, sizes, np.zeros(len(scores)))
        found = best_proposals(everything, scores, _LEAST_SCORE, _NMS_IOU, most)
        whole = ~_are_pieces_of_floor(found.boxes)
        return Proposals(found.boxes[whole], found.scores[whole])


def _are_pieces_of_floor(boxes: Boxes) -> Array:
    """A piece of a floor or a ceiling is so thin that it overlaps the whole too little to be suppressed."""
    is_level = is_sheet(boxes) & (boxes.size.argmin(1) == 2)
    pairs, areas = Pairs.of(boxes[:, None], boxes), boxes.size[:, :2].prod(1)
    within = (pairs.shared[0] * pairs.shared[1] > 0.7 * areas[:, None]) & (pairs.clearance[2] < 0.05)
    return is_level & (within & is_level & (areas > areas[:, None])).any(1)


def reach(corners: Tensor) -> Tensor:
    """The length [S, 1, 3] against which a shift of each side of a box is measured."""
    return (corners[:, 1:] - corners[:, :1]).clamp(max=1.5) + 0.1
