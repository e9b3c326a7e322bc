"""The paper's three losses (section 3.3) on relation probabilities [relations, N, N], as means over distinct pairs."""

from __future__ import annotations

import torch
from torch import Tensor


def symmetry_loss(probabilities: Tensor) -> Tensor:
    return _mean_off_diagonal((probabilities - probabilities.mT).square())


def exclusivity_loss(probabilities: Tensor) -> Tensor:
    return _mean_off_diagonal(probabilities * probabilities.mT)


def sparsity_loss(probabilities: Tensor) -> Tensor:
    return _mean_off_diagonal(probabilities)


def _mean_off_diagonal(matrices: Tensor) -> Tensor:
    kept = matrices[:, ~torch.eye(matrices.shape[-1], dtype=torch.bool)]
    return kept.sum() / max(kept.numel(), 1)
