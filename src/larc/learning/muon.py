"""Muon (Jordan et al. 2024), which takes a small network as far as AdamW does in fewer steps."""

from collections import defaultdict
from typing import Any

import torch
from torch import Tensor

from larc.networks.devices import quickest_type

_MOMENTUM = 0.95
_QUINTIC = 3.4445, -4.7750, 2.0315  # five rounds of it take every singular value to about 1
_ROUNDS = 5
_ADAM_STEP = 0.2  # the usual size of an entry of AdamW's step, so that one learning rate serves both
_NARROWEST = 16  # a narrower matrix is a network's output
_LONGEST = 1024  # a longer one is a table of words


class Muon(torch.optim.AdamW):
    """Each matrix moves by its momentum made orthogonal, and all else by AdamW.

    torch's own Muon takes matrices one at a time, which for many small ones costs as much as the gradient does.
    """

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        for group in self.param_groups:
            by_shape = defaultdict(list)
            for weight in group["params"]:
                if weight.grad is not None and weight.ndim == 2 and _is_hidden(*sorted(weight.shape)):
                    by_shape[weight.shape].append(weight)
            for shape, weights in by_shape.items():
                steps = _orthogonal(torch.stack([self._direction(weight) for weight in weights]))
                torch._foreach_mul_(weights, 1 - group["lr"] * group["weight_decay"])
                torch._foreach_add_(weights, steps.unbind(), alpha=-group["lr"] * _ADAM_STEP * max(shape) ** 0.5)
        return super().step(closure)

    def _direction(self, weight: Any) -> Tensor:
        """Nesterov's. It takes the gradient away, so that AdamW passes the weight over."""
        gradient, weight.grad = weight.grad, None
        if not (state := self.state[weight]):
            state["momentum"] = torch.zeros_like(weight)
            state["step"] = torch.zeros(())  # AdamW looks for one when a run is resumed
        return gradient.lerp(state["momentum"].lerp_(gradient, 1 - _MOMENTUM), _MOMENTUM)


def _is_hidden(shorter: int, longer: int) -> bool:
    return shorter >= _NARROWEST and longer <= _LONGEST


def _orthogonal(matrices: Tensor) -> Tensor:
    """By Newton-Schulz iteration, for a batch [B, rows, columns]."""
    if matrices.shape[1] > matrices.shape[2]:
        return _orthogonal(matrices.mT).mT
    linear, cubic, quintic = _QUINTIC
    near = (matrices / (matrices.norm(dim=(1, 2), keepdim=True) + 1e-12)).to(quickest_type(matrices.device))
    for _ in range(_ROUNDS):
        gram = near @ near.mT
        near = torch.baddbmm(near, torch.baddbmm(gram, gram, gram, beta=cubic, alpha=quintic), near, beta=linear)
    return near.to(matrices.dtype)
