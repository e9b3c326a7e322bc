"""The object encoder: attention over a room's objects, guided by how each pair lies."""

from __future__ import annotations

import math

import torch
from torch import Tensor, nn

from larc.reasoning.features import CONTEXT_FEATURES, OBJECT_FEATURES

_HEADS = 4
_PAIR_WIDTH = 24
_WAVES = 4


def mlp(inputs: int, hidden: int, outputs: int) -> nn.Sequential:
    return nn.Sequential(nn.Linear(inputs, hidden), nn.SiLU(), nn.Linear(hidden, outputs))


class ObjectEncoder(nn.Module):
    def __init__(self, width: int, layers: int, dropout: float, points_alone: bool) -> None:
        super().__init__()
        self.points_alone = points_alone  # an object's box counts only if it has no points
        # Waves of each feature let the network tell a 0.75 m desk from a 0.9 m counter early on.
        self.frequencies = nn.Parameter(torch.randn(OBJECT_FEATURES, _WAVES) * 0.5)
        self.embed = mlp(OBJECT_FEATURES * (1 + 2 * _WAVES), 2 * width, width)
        if layers:
            self.embed_pairs = nn.Sequential(mlp(CONTEXT_FEATURES, 2 * _PAIR_WIDTH, _PAIR_WIDTH), nn.SiLU())
            self.attention_bias = nn.Linear(_PAIR_WIDTH, layers * _HEADS)
        self.layers = nn.ModuleList(_ContextLayer(width, dropout) for _ in range(layers))
        self.norm = nn.LayerNorm(width)

    def forward(self, objects: Tensor, context: Tensor, present: Tensor, shapes: Tensor | None) -> Tensor:
        """[R, N, features], [R, N, N, features] and [R, N] to embeddings [R, N, width], to which `shapes` add."""
        phases = (objects[..., None] * self.frequencies).flatten(-2)
        state = self.embed(torch.cat([objects, phases.sin(), phases.cos()], -1))
        if shapes is not None:
            state = shapes + (state * ~shapes.any(-1, True) if self.points_alone else state)
        if not self.layers:
            return self.norm(state)
        pairs = self.embed_pairs(context)
        biases = (3 * self.attention_bias(pairs)).permute(0, 3, 1, 2).masked_fill(~present[:, None, None], -1e4)
        for layer, bias in zip(self.layers, biases.split(_HEADS, 1), strict=True):
            state = layer(state, pairs, bias)
        return self.norm(state)


class _ContextLayer(nn.Module):
    def __init__(self, width: int, dropout: float) -> None:
        super().__init__()
        self.attention_norm = nn.LayerNorm(width)
        self.query_key_value = nn.Linear(width, 3 * width)
        self.merge = nn.Linear(width + _HEADS * _PAIR_WIDTH, width)
        self.think = nn.Sequential(nn.LayerNorm(width), mlp(width, 2 * width, width))
        self.dropout = nn.Dropout(dropout)

    def forward(self, state: Tensor, pairs: Tensor, bias: Tensor) -> Tensor:
        projected = self.query_key_value(self.attention_norm(state)).unflatten(-1, (3, _HEADS, -1))
        query, key, value = projected.permute(2, 0, 3, 1, 4)
        attention = (query @ key.transpose(-1, -2) / math.sqrt(key.shape[-1]) + bias).softmax(-1)
        what = (attention @ value).transpose(1, 2).flatten(2)
        where = (attention.transpose(1, 2) @ pairs).flatten(2)
        state = state + self.dropout(self.merge(torch.cat([what, where], -1)))
        return state + self.dropout(self.think(state))
