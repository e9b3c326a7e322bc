"""Learned qualities: of an object alone ("tall", "red"), and of its place among its kind ("left", "middle")."""

from __future__ import annotations

import numpy as np
import torch
from torch import Tensor, nn

from larc.reasoning.encoder import mlp
from larc.reasoning.features import Features
from larc.reasoning.layout import Layout
from larc.scene.geometry import columns, length, squash

_PLAIN_FEATURES = 17
_DIRECTION_FEATURES, _PEER_FEATURES = 5, 4


def lead_along(direction: Tensor, places: Tensor, weights: Tensor) -> Tensor:
    """Logits [S, N] for how far each object lies along a direction [S, 2], among the candidates."""
    return 6 * (_from_middle(places, weights) * direction[:, None]).sum(-1)


def _from_middle(places: Tensor, weights: Tensor) -> Tensor:
    """Offsets from the candidates' middle, in units of their spread."""
    shares = (weights / weights.sum(1, keepdim=True))[..., None]
    offsets = places - (shares * places).sum(1, keepdim=True)
    return offsets / ((shares * offsets.norm(dim=-1, keepdim=True)).sum(1, keepdim=True) + 0.1)


class Qualities(nn.Module):
    def __init__(self, count: int) -> None:
        super().__init__()
        self.straight = nn.Linear(_PLAIN_FEATURES, count)
        self.curved = mlp(_PLAIN_FEATURES, 48, count)
        self.by_place = nn.Parameter(
            torch.zeros(2, count, _DIRECTION_FEATURES + _PEER_FEATURES)
        )  # without a viewpoint, and with one
        for layer in (self.straight, self.curved[-1]):
            nn.init.zeros_(layer.weight)  # type: ignore[arg-type]

    def forward(self, layout: Layout, features: Features) -> Tensor:
        """Logits [R, N, qualities], from each object alone."""
        boxes = layout.boxes
        long, short, tall = (
            np.log(size) for size in (boxes.size[..., :2].max(-1), boxes.size[..., :2].min(-1), boxes.size[..., 2])
        )
        floor = boxes.bottom.min(1, keepdims=True)
        red, green, blue = np.moveaxis(np.nan_to_num(layout.color, nan=0.45), -1, 0)
        warm, golden = 15 * (red - green), 6 * (red + green - 2 * blue)
        chroma = length(warm, golden) + 1e-3
        to_edges = np.sort(features.faces[..., 0], -1)
        plain = columns(
            long, short, tall, long - short, np.log(boxes.size.max(-1)), np.abs(tall - long),
            2 * (boxes.bottom - floor) - 1, 2 * (boxes.top - floor) - 2, 2 * (red + green + blue) - 2.7,
            *(part * squash(chroma, 1) / chroma for part in (warm, golden)), squash(chroma, 1),
            warm / (chroma + 0.5), golden / (chroma + 0.5), *np.moveaxis(to_edges[..., :3] - 1, -1, 0),
        )  # fmt: skip
        inputs = torch.from_numpy(plain)
        return 2 * (self.straight(inputs) + self.curved(inputs))

    def placed(
        self, concepts: Tensor, viewed: Tensor, places: Tensor, weights: Tensor, towards_viewer: Tensor
    ) -> tuple[Tensor, Tensor]:
        """Logits [S, N] for where each object [S, N, 2] lies among the candidates, whose `weights` [S, N] are 0 to 1.

        The first are for directions, and rise steadily one way; the second are for words such as "middle" and "alone".
        `towards_viewer` [S, 2, 2] holds two guesses at the direction in which the viewer stands.
        """
        offsets = _from_middle(places, weights)
        peer_weights, peers = weights.topk(max(int((weights > 0).sum(1).max()), 1))
        to_peers = places.gather(1, peers[..., None].expand(-1, -1, 2))[:, None] - places[:, :, None]
        apart = to_peers.norm(dim=-1) + 1e-3
        peer_weights = peer_weights[:, None] * (peers[:, None] != torch.arange(places.shape[1])[:, None])
        pull = peer_weights / (apart + 0.2) ** 2
        crowding = pull.sum(-1) + 0.01
        lopsided = -((pull / apart)[..., None] * to_peers).sum(2) / crowding[..., None]

        to_right = torch.stack([-towards_viewer[..., 1], towards_viewer[..., 0]], -1)
        axes = torch.cat([to_right, towards_viewer], 1).transpose(1, 2)
        ones = torch.ones_like(crowding)
        peer_features = torch.stack(
            [ones, offsets.norm(dim=-1) - 1, 2 * lopsided.norm(dim=-1) - 1, crowding.log() / 2, ones], -1
        )
        terms = 3 * torch.cat([offsets @ axes, peer_features], -1) * self.by_place[viewed.long(), concepts][:, None]
        return terms[..., :_DIRECTION_FEATURES].sum(-1), terms[..., _DIRECTION_FEATURES:].sum(-1)
