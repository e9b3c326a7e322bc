"""Learned qualities: of an object alone ("tall", "red"), and of its place among its kind ("left", "middle")."""

import numpy as np

from larc.concepts.features import NEUTRAL_GREY, Features, opponent_colors
from larc.concepts.layout import Layout
from larc.networks.arrays import Tensor, like, namespace, norm, pick, top_indices, total
from larc.networks.layers import MLP, Linear
from larc.networks.weights import Weights, constant
from larc.scene.geometry import Array, columns, length, squash

_OWN_FEATURES = 17
_DIRECTION_FEATURES, _PEER_FEATURES = 5, 4
_HIDDEN_WIDTH = 48
_LEAST_SPREAD = 0.1  # metres
_LEAD_GAIN = 6


def lead_along(direction: Tensor, places: Array, peers: Array) -> Tensor:
    """Logits [S, N] for how far each object lies along a direction [S, 2], among the candidates."""
    return _LEAD_GAIN * (like(_from_middle(places, peers), direction) @ direction[:, :, None])[..., 0]


class Qualities:
    def __init__(self, weights: Weights, count: int) -> None:
        self.straight = Linear(weights / "straight", _OWN_FEATURES, count, initial=constant(0))
        self.curved = MLP(weights / "curved", _OWN_FEATURES, _HIDDEN_WIDTH, count, initial=constant(0))
        # Without a viewpoint, and with one
        self.by_place = weights.take("by_place", (2, count, _DIRECTION_FEATURES + _PEER_FEATURES), constant(0))

    def __call__(self, layout: Layout, features: Features) -> Tensor:
        """Logits [R, N, qualities], from each object alone."""
        inputs = like(_own_features(layout, features), self.by_place)
        return 2 * (self.straight(inputs) + self.curved(inputs))

    def placed(
        self, concepts: Array, viewed: Array, places: Array, peers: Array, towards_viewer: Tensor
    ) -> tuple[Tensor, Tensor]:
        """Logits [S, N] for where each object lies among the candidates of S steps.

        The first are for directions, and rise steadily one way; the second are for words such as "middle" and "alone".

        Args:
            concepts: each step's quality [S].
            viewed: [S], true where the sentence gives a viewpoint.
            places: the objects' x and y [S, N, 2].
            peers: how far each object counts as a candidate [S, N], from 0 to 1.
            towards_viewer: two guesses [S, 2, 2] at the direction in which the viewer stands.
        """
        xp, offsets = namespace(towards_viewer), _from_middle(places, peers)
        to_right = xp.stack([-towards_viewer[..., 1], towards_viewer[..., 0]], axis=-1)
        axes = xp.concat([to_right, towards_viewer], axis=1).mT
        features = xp.concat([like(offsets, axes) @ axes, like(_peer_features(places, peers, offsets), axes)], axis=-1)
        terms = 3 * features * self.by_place[viewed.astype(int), concepts][:, None]
        return terms[..., :_DIRECTION_FEATURES].sum(-1), terms[..., _DIRECTION_FEATURES:].sum(-1)


def _own_features(layout: Layout, features: Features) -> Array:
    boxes = layout.boxes
    footprint, floor = boxes.size[..., :2], boxes.bottom.min(1, keepdims=True)
    long, short, tall = np.log(footprint.max(-1)), np.log(footprint.min(-1)), np.log(boxes.size[..., 2])
    brightness, warm, golden = opponent_colors(np.where(np.isnan(layout.color), NEUTRAL_GREY, layout.color))
    chroma = length(warm, golden) + 1e-3
    saturation = squash(chroma, 1)
    to_edges = np.sort(features.faces[..., 0], -1) - 1

    size = long, short, tall, long - short, np.maximum(long, tall), np.abs(tall - long)
    height = 2 * (boxes.bottom - floor) - 1, 2 * (boxes.top - floor) - 2
    tint = warm * saturation / chroma, golden * saturation / chroma
    hue = warm / (chroma + 0.5), golden / (chroma + 0.5)
    return columns(*size, *height, brightness - 2.7, *tint, saturation, *hue, *np.moveaxis(to_edges[..., :3], -1, 0))


def _from_middle(places: Array, peers: Array) -> Array:
    """Offsets from the candidates' middle, in units of their spread."""
    shares = (peers / total(peers))[:, None]
    offsets = places - shares @ places
    return offsets / (shares @ norm(offsets) + _LEAST_SPREAD)


def _peer_features(places: Array, peers: Array, offsets: Array) -> Array:
    """How far out each object stands, how lopsidedly the other candidates surround it, and how closely."""
    others = top_indices(peers, max(int((peers > 0).sum(1).max()), 1))
    to_others = pick(places, others)[:, None] - places[:, :, None]
    apart = length(to_others[..., 0], to_others[..., 1]) + 1e-3
    is_other = others[:, None] != np.arange(places.shape[1])[:, None]
    pull = pick(peers, others)[:, None] * is_other / (apart + 0.2) ** 2
    crowding = pull.sum(-1) + 0.01
    lopsided = norm(((pull / apart)[:, :, None] @ to_others)[:, :, 0])[..., 0] / crowding
    one = np.ones_like(crowding)
    return columns(one, norm(offsets)[..., 0] - 1, 2 * lopsided - 1, np.log(crowding) / 2, one)
