"""Corrections to how particular objects are named, which leave every other object as it was."""

from __future__ import annotations

import torch
from torch import Tensor, nn

_REACH = 0.04  # in cosine distance between embeddings
_GAIN = 10


class Memory(nn.Module):
    def __init__(self, count: int, width: int, classes: int) -> None:
        super().__init__()
        self.objects = nn.Buffer(torch.zeros(count, width))  # their embeddings, of unit length
        self.shifts = nn.Parameter(torch.zeros(count, classes))

    def forward(self, embeddings: Tensor) -> Tensor:
        """What to add to the class logits [..., classes] of the objects that are just like remembered ones."""
        likeness = ((nn.functional.normalize(embeddings, dim=-1) @ self.objects.T - 1) / _REACH).exp()
        return _GAIN * (likeness / likeness.sum(-1, True).clamp_min(1)) @ self.shifts
