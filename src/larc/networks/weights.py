"""A network's named arrays. Its layers take theirs as they are built, so one definition serves to load and to train."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from larc.networks.arrays import Tensor
from larc.scene.geometry import Array

Initialiser = Callable[[np.random.Generator, tuple[int, ...]], Array]


class WeightsMismatchError(Exception):
    """The arrays are not those of the network that is being built."""


def constant(value: float) -> Initialiser:
    return lambda random, shape: np.full(shape, value, np.float32)


def uniform(bound: float) -> Initialiser:
    return lambda random, shape: random.uniform(-bound, bound, shape).astype(np.float32)


def normal(deviation: float) -> Initialiser:
    return lambda random, shape: deviation * random.standard_normal(shape, np.float32)


@dataclass
class Mode:
    is_training: bool = False


@dataclass(frozen=True)
class Weights:
    """The arrays under one prefix. `weights / "embed"` gives those of a part."""

    arrays: dict[str, Tensor]
    create: Callable[[str, tuple[int, ...], Initialiser, bool], Tensor] | None = None  # makes a missing array
    mode: Mode = field(default_factory=Mode)
    prefix: str = ""
    taken: set[str] = field(default_factory=set)

    def __truediv__(self, name: str | int) -> Weights:
        return replace(self, prefix=f"{self.prefix}{name}.")

    def take(self, name: str, shape: tuple[int, ...], initial: Initialiser, is_learned: bool = True) -> Tensor:
        """The array of that name. A network that is to be trained starts it from `initial`."""
        name = self.prefix + name
        if name not in self.arrays and self.create:
            self.arrays[name] = self.create(name, shape, initial, is_learned)
        if name not in self.arrays or tuple(self.arrays[name].shape) != shape:
            raise WeightsMismatchError(name)
        self.taken.add(name)
        return self.arrays[name]

    def converted(self, convert: Callable[[Tensor], Tensor]) -> Weights:
        """These weights in another library, or on another device."""
        arrays = {name: convert(array) for name, array in self.arrays.items() if name.startswith(self.prefix)}
        return Weights(arrays, None, self.mode, self.prefix)


def build_from[Net](build: Callable[[Weights], Net], arrays: Mapping[str, Tensor]) -> Net:
    """The network that holds exactly these arrays."""
    weights = Weights(dict(arrays))
    network = build(weights)
    if unused := weights.arrays.keys() - weights.taken:
        raise WeightsMismatchError(min(unused))
    return network
