"""Learned qualities: of an object alone ("tall", "red"), and of its place among its kind ("left", "middle")."""

from __future__ import annotations

import numpy as np
import torch
from torch import Tensor, nn

from larc.reasoning.encoder import mlp
from larc.reasoning.features import Features, columns, squash
from larc.reasoning.layout import Layout
from larc.scene.geometry import length

_PLAIN_FEATURES = 17
_PLACE_FEATURES = 10


class Qualities(nn.Module):
    def __init__(self, count: int) -> None:
        super().__init__()
        self.straight = nn.Linear(_PLAIN_FEATURES, count)
        self.curved = mlp(_PLAIN_FEATURES, 48, count)
        self.by_place = nn.Parameter(torch.zeros(2, count, _PLACE_FEATURES))  # without a viewpoint, and with one
        for layer in (self.straight, self.curved[-1]):
            nn.init.zeros_(layer.weight)  # type: ignore[arg-type]

    def forward(self, layout: Layout, features: Features) -> Tensor:
        """Logits [R, N, qualities], from each object alone."""
        boxes = layout.boxes
        long, short, tall = (np.log(size) for size in (boxes.size[..., :2].max(-1), boxes.size[..., :2].min(-1), boxes.size[..., 2]))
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

    def placed(self, concepts: Tensor, viewed: Tensor, places: Tensor, weights: Tensor, towards_viewer: Tensor) -> Tensor:
        """Logits [S, N] for where each object [S, N, 2] lies among the candidates, whose `weights` [S, N] are 0 to 1.

        `towards_viewer` [S, 2, 2] holds two guesses at the direction in which the viewer stands.
        """
        shares = weights / weights.sum(1, keepdim=True)
        offsets = places - (shares[..., None] * places).sum(1, keepdim=True)
        distances = offsets.norm(dim=-1)
        spread = (shares * distances).sum(1, keepdim=True) + 0.1

        peer_weights, peers = weights.topk(max(int((weights > 0).sum(1).max()), 1))
        to_peers = places.gather(1, peers[..., None].expand(-1, -1, 2))[:, None] - places[:, :, None]
        apart = to_peers.norm(dim=-1) + 1e-3
        peer_weights = peer_weights[:, None] * (peers[:, None] != torch.arange(places.shape[1])[:, None])
        pull = peer_weights / (apart + 0.2) ** 2
        crowding = pull.sum(-1) + 0.01
        lopsided = -((pull / apart)[..., None] * to_peers).sum(2) / crowding[..., None]

        to_right = torch.stack([-towards_viewer[..., 1], towards_viewer[..., 0]], -1)
        axes = torch.cat([to_right, towards_viewer], 1).transpose(1, 2)
        features = [
            torch.asinh(offsets @ axes / spread[..., None]),
            lopsided @ axes[..., :2],
            torch.stack([distances / spread - 1, 2 * lopsided.norm(dim=-1) - 1, crowding.log() / 2, shares * 0 + 1], -1),
        ]
        return 3 * (torch.cat(features, -1) * self.by_place[viewed.long(), concepts][:, None]).sum(-1)
