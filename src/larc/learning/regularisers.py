"""The paper's three losses (section 3.3), summed over any leading axes. An object's relation to itself is masked."""

import torch
from torch import Tensor


def symmetry_loss(prob: Tensor) -> Tensor:
    """The squared L2 norm of prob - probᵀ, for matrices [..., N, N]."""
    return (prob - prob.mT).square().sum()


def exclusivity_loss(prob: Tensor) -> Tensor:
    """The L1 norm of max(0, prob) ⊙ max(0, prob)ᵀ."""
    return (prob.relu() * prob.relu().mT * _distinct(prob.shape[-1], 2)).sum()


def sparsity_loss(prob: Tensor, arity: int = 2) -> Tensor:
    """The L1 norm of prob, which is [..., N, N], or [..., N, N, N] for `arity` 3."""
    return (prob.abs() * _distinct(prob.shape[-1], arity)).sum()


def _distinct(count: int, arity: int) -> Tensor:
    apart = 1 - torch.eye(count)
    return apart if arity == 2 else apart * apart[:, None] * apart[..., None]
