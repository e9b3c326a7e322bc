"""A network whose arrays are torch parameters, as optimisers, DDP and checkpoints need them."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Self

import numpy as np
import torch
from torch import nn

from larc.networks.arrays import to_numpy
from larc.networks.folders import fitting
from larc.networks.weights import Initialiser, Mode, Weights, build_from
from larc.scene.geometry import Array


class Trainable[Net](nn.Module):
    """`network` is what `build` makes of fresh parameters on `device`. torch's seed decides how they start."""

    def __init__(self, build: Callable[[Weights], Net], device: torch.device | None = None) -> None:
        super().__init__()
        random = np.random.default_rng(int(torch.randint(2**62, ())))

        def create(name: str, shape: tuple[int, ...], initial: Initialiser, is_learned: bool) -> torch.Tensor:
            *path, leaf = name.split(".")
            owner: nn.Module = self
            for part in path:
                if not hasattr(owner, part):
                    owner.add_module(part, nn.Module())
                owner = owner.get_submodule(part)
            values = torch.asarray(initial(random, shape), device=device)
            setattr(owner, leaf, nn.Parameter(values) if is_learned else nn.Buffer(values))
            return getattr(owner, leaf)

        self._build, self._mode = build, Mode(is_training=True)
        arrays: dict[str, torch.Tensor] = {}
        build(Weights(arrays, create))
        self.network = build(Weights(arrays, mode=self._mode))

    def train(self, mode: bool = True) -> Self:
        self._mode.is_training = mode
        return super().train(mode)

    def arrays(self) -> dict[str, Array]:
        return {name: to_numpy(array).copy() for name, array in self.state_dict().items()}

    def frozen(self) -> Net:
        """A copy of the network on numpy arrays, to answer with."""
        return build_from(self._build, self.arrays())


def fill(module: nn.Module, arrays: Mapping[str, Array], folder: Path) -> None:
    """Give a torch module the weights that were read from a folder."""
    with fitting(folder):
        module.load_state_dict({name: torch.tensor(array) for name, array in arrays.items()})
