"""A network that merges a scan's patches, round by round, until each segment is one object."""

from collections.abc import Iterator
from itertools import islice
from typing import ClassVar, NamedTuple

import numpy as np

from larc.networks.arrays import Tensor, clamp, like, namespace, relu, sigmoid, take, to_numpy
from larc.networks.groups import Groups
from larc.networks.layers import MLP, LayerNorm, Linear
from larc.networks.weights import Weights
from larc.points.patches import EDGE_FEATURES, SEGMENT_FEATURES, Patches, Segments, join_best
from larc.points.proposals import Proposals, best_proposals
from larc.scene.cloud import VOXEL, Cloud
from larc.scene.geometry import Array, Boxes, Pairs
from larc.scene.instances import is_sheet

_WIDTH, _MESSAGE = 96, 48
MARGIN = 0.008  # metres on each side, which thinning takes off a box
_FIRST_PROPOSING = 2
_LEAST_SCORE = 0.2
_NMS_IOU = 0.15
FEWEST_POINTS = 4
_SHIFT = 0.2  # of a box's reach, for each unit that the network moves a side by


class Round(NamedTuple):
    segments: Segments
    of_patch: Array  # each patch's segment
    edges: Array  # [2, E]
    same_object: Tensor  # [E], logits
    quality: Tensor  # [S], logits of how well each segment's corrected box fits an object
    corners: Tensor  # [S, 2, 3], the low and the high corner of that box
    state: Tensor  # [S, width]

    def boxes(self) -> Boxes:
        low, high = to_numpy(self.corners).astype(float).swapaxes(0, 1)
        return Boxes((low + high) / 2, np.maximum(high - low, 2 * MARGIN), np.zeros(len(low)))


class _Exchange:
    """Each segment hears from its neighbours, more from those that it attends to."""

    def __init__(self, weights: Weights) -> None:
        self.norm = LayerNorm(weights / "norm", _WIDTH)
        self.own = Linear(weights / "own", _WIDTH, _MESSAGE)
        self.other = Linear(weights / "other", _WIDTH, _MESSAGE)
        self.edge = Linear(weights / "edge", _MESSAGE, _MESSAGE)
        self.attention = Linear(weights / "attention", _MESSAGE, 1)
        self.update = MLP(weights / "update", _WIDTH + _MESSAGE, _WIDTH, _WIDTH, relu)

    def __call__(self, state: Tensor, edges: Array, hearers: Groups, edge_state: Tensor) -> tuple[Tensor, Tensor]:
        normed = self.norm(state)
        messages = self.edge(edge_state)
        messages += take(self.own(normed), edges[0])
        messages += take(self.other(normed), edges[1])
        messages = relu(messages)
        heard = hearers.means(messages, sigmoid(self.attention(messages)), spare_weight=0.5)
        return state + self.update(namespace(state).concat([normed, heard], axis=1)), edge_state + messages


class Stage:
    """A graph network that judges segments, and whether neighbours belong together."""

    def __init__(
        self,
        weights: Weights,
        exchanges: int,
        features: int = SEGMENT_FEATURES,
        edge_features: int = EDGE_FEATURES,
        judges_edges: bool = True,
    ) -> None:
        self.embed = MLP(weights / "embed", features, _WIDTH, _WIDTH, relu)
        self.embed_edges = MLP(weights / "embed_edges", edge_features, _MESSAGE, _MESSAGE, relu)
        self.recall_norm = LayerNorm(weights / "recall" / 0, _WIDTH)
        self.recall = Linear(weights / "recall" / 1, _WIDTH, _WIDTH)
        self.exchanges = [_Exchange(weights / "exchanges" / number) for number in range(exchanges)]
        self.same_object = MLP(weights / "same_object", _MESSAGE, _MESSAGE, 1, relu) if judges_edges else None
        self.judge_norm = LayerNorm(weights / "judge" / 0, _WIDTH)
        self.judge = MLP(weights / "judge" / 1, _WIDTH, _WIDTH, 7, relu)  # a quality, and six sides' shifts

    def __call__(
        self, features: Array, edges: Array, edge_features: Array, parts: Tensor | None
    ) -> tuple[Tensor, Tensor, Tensor]:
        """Each segment's state, each edge's logit, and each segment's judgement. `parts` is the last round's state."""
        state = self.embed(like(features, self.recall.weight))
        edge_state = self.embed_edges(like(edge_features, state))
        if parts is not None:
            state = state + self.recall(self.recall_norm(parts))
        hearers = Groups(edges[0], len(state))
        for exchange in self.exchanges:
            state, edge_state = exchange(state, edges, hearers, edge_state)
        half = len(edge_state) // 2
        same_object = self.same_object(edge_state[:half] + edge_state[half:])[:, 0] if self.same_object else None
        return state, same_object, self.judge(self.judge_norm(state))


class PatchMerger:
    voxel: ClassVar[float] = VOXEL  # metres, to which `detect` takes a scan to be thinned
    # How sure a join must be in each round. Sure joins come first, so that doubtful ones are judged on whole parts.
    thresholds: ClassVar[tuple[float, ...]] = (0.85, 0.8, 0.75, 0.65, 0.5, 0.4)

    def __init__(self, weights: Weights) -> None:
        self.first = Stage(weights / "first", exchanges=2)
        self.early = Stage(weights / "early", exchanges=3)
        self.late = Stage(weights / "late", exchanges=4)

    def rounds(self, patches: Patches) -> Iterator[Round]:
        """Judge the segments, merge them, and again."""
        segments, parts = Segments.of(patches), None
        of_patch = np.arange(len(segments))
        for number, threshold in enumerate((*self.thresholds, None)):
            features, edges, edge_features = segments.graph()
            stage = self.first if number == 0 else self.early if number < 2 else self.late
            state, same_object, judged = stage(features, edges, edge_features, parts)
            # A segment is often part of an object, or has a rim of its neighbours, so its box is corrected.
            corners = like(np.stack([segments.low - MARGIN, segments.high + MARGIN], 1, dtype=np.float32), state)
            corners, pairs = corrected(corners, judged[:, 1:]), edges[:, : len(same_object)]
            merging = self.reconsidered(Round(segments, of_patch, pairs, same_object, judged[:, 0], corners, state))
            yield merging
            if threshold:
                merits = np.tile(to_numpy(merging.same_object), 2)
                groups = join_best(len(segments), edges, merits, merits > np.log(threshold / (1 - threshold)))
                sizes = like(np.sqrt(segments.sums[:, :1], dtype=np.float32), state)
                parts = Groups(groups, int(groups.max()) + 1).means(state, sizes)
                segments, of_patch = segments.merged(groups), groups[of_patch]

    def reconsidered(self, merging: Round) -> Round:
        """A last word on a round's joins, once its boxes are known."""
        return merging

    def detect(self, cloud: Cloud, most: int) -> Proposals:
        """Every round's segments are proposals, so an object that a late merge swallowed is not lost."""
        patches = Patches.of(cloud.xyz)
        rounds = list(islice(self.rounds(patches), _FIRST_PROPOSING, None))
        boxes = [merging.boxes() for merging in rounds]
        centers, sizes = np.concatenate([part.center for part in boxes]), np.concatenate([part.size for part in boxes])
        scores = sigmoid(np.concatenate([to_numpy(merging.quality) for merging in rounds]))
        scores *= np.concatenate([merging.segments.sums[:, 0] for merging in rounds]) >= FEWEST_POINTS
        everything = Boxes(centers + patches.origin, sizes, np.zeros(len(scores)))
        return without_pieces_of_floor(best_proposals(everything, scores, _LEAST_SCORE, _NMS_IOU, most))


def without_pieces_of_floor(found: Proposals) -> Proposals:
    """A piece of a floor or a ceiling is so thin that it overlaps the whole too little to be suppressed."""
    boxes = found.boxes
    is_level = is_sheet(boxes) & (boxes.size.argmin(1) == 2)
    level = boxes[is_level]
    pairs, areas = Pairs.of(level[:, None], level), level.size[:, :2].prod(1)
    within = (pairs.shared[0] * pairs.shared[1] > 0.7 * areas[:, None]) & (pairs.clearance[2] < 0.05)
    is_piece = np.zeros(len(boxes), bool)
    is_piece[is_level] = (within & (areas > areas[:, None])).any(1)
    return Proposals(boxes[~is_piece], found.scores[~is_piece])


def corrected(corners: Tensor, shifts: Tensor) -> Tensor:
    """Boxes [S, 2, 3] with their six sides moved as a network says [S, 6]."""
    return corners + _SHIFT * shifts.reshape(-1, 2, 3) * reach(corners)


def reach(corners: Tensor) -> Tensor:
    """The length [S, 1, 3] against which a shift of each side of a box is measured."""
    return clamp(corners[:, 1:] - corners[:, :1], high=1.5) + 0.1
