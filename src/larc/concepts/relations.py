"""Learned binary and ternary relations, scored from the geometry of each pair or triple."""

import numpy as np

from larc.concepts.features import QUARTER_TURNS, height_steps, overlap_shares
from larc.concepts.fronts import Fronts
from larc.networks.arrays import Tensor, like, namespace, silu, total
from larc.networks.layers import MLP, Linear
from larc.networks.weights import Weights, constant
from larc.scene.geometry import Array, Boxes, Pairs, columns, length, squash, turn

_PAIR_FEATURES = 24
_BEARING_FEATURES = 4
_TRIPLE_FEATURES = 19
_WIDTH = 64
_GAIN = 3
_OUT_OF_REACH = 6  # metres, past which all gaps look alike to the hidden layers
_TURNED = (np.arange(4)[None] - np.arange(4)[:, None]) % 4  # [named side, box side] to the front's side


class BinaryRelations:
    def __init__(self, weights: Weights, is_distance: list[bool]) -> None:
        count, self.uses_shape = len(is_distance), ~np.array(is_distance)
        self.hidden = MLP(weights / "hidden" / 0, _PAIR_FEATURES + 4 * _BEARING_FEATURES + 1, _WIDTH, _WIDTH)
        self.score = Linear(weights / "score", _WIDTH, count)
        # Distance also has a straight path, so that "farthest" holds in rooms larger than any seen.
        self.distance_slope = (weights / "by_distance").take("weight", (count, 1), constant(0))
        self.distance_bias = (weights / "by_distance").take("bias", (count,), constant(0))

    def __call__(self, pairs: Pairs, fronts: Fronts, facing: Tensor, middle: Array, viewed: Array) -> Tensor:
        """Logits [A, K, relations].

        Args:
            pairs: A anchors [A, 1], and K objects for each [A, K].
            fronts: which side of each anchor is its front [A].
            facing: where each object faces [A, K, 2].
            middle: the room's middle [A, 1, 3].
            viewed: [A], true where the sentence gives a viewpoint.
        """
        offset = pairs.other.center - pairs.own.center
        distance = length(offset[..., 0], offset[..., 1])
        geometry = like(_pair_features(pairs, offset, distance, middle, fronts.guessed, viewed), facing)
        by_box_side = like(_bearings(pairs, fronts.direction, offset, distance), facing)
        by_named_side = fronts.belief[:, _TURNED][:, None] @ by_box_side
        faces_anchor = total(facing * like(-offset[..., :2] / (distance[..., None] + 0.05), facing))
        parts = [geometry, by_named_side.reshape(*distance.shape, -1), faces_anchor]
        hidden = silu(self.hidden(namespace(facing).concat(parts, axis=-1)))
        return _GAIN * self.score(hidden) * like(self.uses_shape, hidden) + self.by_distance(
            remoteness(pairs)[..., None]
        )

    def prefers_far(self, concept: int) -> bool:
        return not self.uses_shape[concept] and bool(self.distance_slope[concept, 0] > 0)

    def tables(self) -> list[Tensor]:
        """The arrays that have a row for each relation."""
        return [self.score.weight, self.score.bias, self.distance_slope, self.distance_bias]

    def by_distance(self, remote: Array, concepts: Array | slice = slice(None)) -> Tensor:
        """The part of the logits that `remoteness` gives. For a relation of distance alone, that is all."""
        return _GAIN * (
            like(remote, self.distance_bias) * self.distance_slope[concepts, 0] + self.distance_bias[concepts]
        )


class TernaryRelations:
    """The order of the two anchors makes no difference."""

    def __init__(self, weights: Weights, count: int) -> None:
        self.hidden = MLP(weights / "score" / 0, _TRIPLE_FEATURES, _WIDTH, _WIDTH // 2)
        self.score = Linear(weights / "score" / 2, _WIDTH // 2, count)

    def __call__(self, objects: Boxes, first: Boxes, second: Boxes) -> Tensor:
        """Logits [A, N, relations] for each object [A, N] and its row's two anchors [A, 1]."""
        features = like(_triple_features(objects, first, second), self.score.weight)
        return _GAIN * self.score(silu(self.hidden(features)))


def remoteness(pairs: Pairs) -> Array:
    apart = pairs.gap() + 0.05 * length(*pairs.offset[:2])  # the centres settle ties between boxes that touch
    return apart / 2 + squash(apart, 0.3) - 2.5


def _pair_features(pairs: Pairs, offset: Array, distance: Array, middle: Array, guessed: Array, viewed: Array) -> Array:
    anchors, gap = pairs.own, pairs.gap()
    nearness = (
        squash(np.minimum(gap, _OUT_OF_REACH), 0.1) / 2 - 1,
        np.exp(-pairs.floor_gap() / 0.15),
        np.exp(-gap / 0.5),
        squash(np.minimum(distance, _OUT_OF_REACH), 0.5) - 1.5,
    )
    heights = squash(pairs.clearance[2], 0.05) / 2, squash(offset[..., 2], 0.3), *height_steps(pairs)

    within = [np.tanh(np.abs(pairs.offset[axis]) / anchors.size[..., axis]) for axis in (0, 1)]
    longer_by = anchors.size[..., 0] - anchors.size[..., 1]
    along = np.where(longer_by == 0, np.maximum(*within), np.where(longer_by > 0, *within))
    off_centre = 2 * along - 1, 2 * (within[0] + within[1] - along) - 1

    inward = middle - anchors.center
    surely_inward = np.tanh(length(inward[..., 0], inward[..., 1])) * guessed[:, None] / (distance + 0.1)
    towards_middle = (surely_inward * part for part in turn(offset, -np.arctan2(inward[..., 1], inward[..., 0])))
    bulk, given = (*_bulk(pairs.other), *_bulk(anchors)), (viewed[:, None], guessed[:, None])
    return columns(*nearness, *heights, *overlap_shares(pairs), *off_centre, *bulk, *towards_middle, *given)


def _triple_features(objects: Boxes, first: Boxes, second: Boxes) -> Array:
    line = second.center - first.center
    span, direction = length(line[..., 0], line[..., 1]) + 0.01, np.arctan2(line[..., 1], line[..., 0])
    along, across = turn(objects.center - first.center, -direction)
    aside, left = np.abs(across), span - along
    (depth, width), (depth_1, width_1), (depth_2, width_2) = (box.reach(direction) for box in (objects, first, second))
    corridor = width_1 + np.clip(along / span, 0, 1) * (width_2 - width_1)
    on_the_line = (
        squash(np.minimum(along, left), 0.2) / 2,
        np.tanh(np.abs(along / span - 0.5) * 2),
        squash(np.minimum(along - depth_1, left - depth_2) - depth, 0.2) / 2,
        squash(aside, 0.2) - 1,
        squash(aside - corridor, 0.1) / 2,
        2 * np.clip((corridor + width - aside) / (2 * width), 0, np.minimum(corridor / width, 1)),
        (across * across - along * left) / ((length(along, across) + 0.01) * (length(left, across) + 0.01)),
        squash(np.minimum(span, 10), 0.5) - 1.5,
        squash(width, 0.3),
    )

    def against(anchor: Boxes) -> tuple[Array, ...]:
        pair = Pairs.of(anchor, objects)
        own_area, other_area, _, other_height = overlap_shares(pair)
        gap = squash(np.minimum(pair.floor_gap(), _OUT_OF_REACH), 0.2) / 2
        return gap, other_area, other_height, own_area, squash(pair.clearance[2], 0.1) / 2

    with_each = zip(against(first), against(second), strict=True)
    return columns(*on_the_line, *(end(*both) for both in with_each for end in (np.minimum, np.maximum)))


def _bulk(boxes: Boxes) -> tuple[Array, Array]:
    return np.log(np.maximum(boxes.size[..., 0], boxes.size[..., 1])) / 2, np.log(boxes.size[..., 2]) / 2


def _bearings(pairs: Pairs, direction: Array, offset: Array, distance: Array) -> Array:
    """How each object lies off each of four sides of its anchor, from `direction` on: [A, K, 4, features]."""
    x, y = turn(offset, -direction[:, None])
    ahead, aside = np.array([x, y, -x, -y]), np.abs([y, x, y, x])
    _, anchor_width = pairs.own.reach(direction[:, None] + QUARTER_TURNS[:, None, None])
    depth, width = pairs.other.reach(direction[:, None])
    width = np.array([width, depth, width, depth])
    cos = ahead / (distance + 1e-3)
    in_line = np.clip((anchor_width + width - aside) / (2 * np.minimum(width, anchor_width)), 0, 1)
    beyond = np.tanh(np.maximum(ahead, 0) / anchor_width[[3, 0, 1, 2]])
    features = 2 * np.array([np.maximum(cos, 0), np.exp(8 * (cos - 1)), in_line * beyond, beyond], np.float32)
    return np.ascontiguousarray(features.transpose(2, 3, 1, 0))
