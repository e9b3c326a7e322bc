"""Running one heavy network on a GPU, while its inputs and outputs stay where the rest of the work is."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np

from larc.errors import optional
from larc.networks.arrays import Tensor, map_arrays, to_numpy
from larc.networks.weights import Weights

if TYPE_CHECKING:
    import torch


def accelerator(name: str | None) -> torch.device | None:
    """The GPU that a user named; None for the CPU, which needs no torch."""
    if name in (None, "cpu"):
        return None
    optional("torch", "train")
    from larc.networks.devices import choose_device

    device = choose_device(name)
    return None if device.type == "cpu" else device


def on_device(array: Tensor, device: torch.device | None) -> Tensor:
    import torch

    return (torch.tensor(array) if isinstance(array, np.ndarray) else array).to(device)


class Placed[Net]:
    """A callable network. Without a `device`, it runs where its weights are."""

    def __init__(self, build: Callable[[Weights], Net], weights: Weights, device: torch.device | None) -> None:
        self.network, self._build, self._weights, self._device = build(weights), build, weights, device
        self._is_frozen = isinstance(next(iter(weights.arrays.values())), np.ndarray)
        self._on_device: Any = self._moved() if device and self._is_frozen else None

    def __call__(self, *inputs: Any) -> Any:
        if self._device is None:
            return self.network(*inputs)  # type: ignore[operator]
        # Weights that are being trained move afresh each time, so that their gradients come back.
        outputs = (self._on_device or self._moved())(*map_arrays(self._move, inputs))
        return map_arrays(to_numpy if self._is_frozen else lambda output: output.cpu(), outputs)

    def _moved(self) -> Any:
        return self._build(self._weights.converted(self._move))

    def _move(self, array: Tensor) -> Tensor:
        return on_device(array, self._device)
