"""A researcher's torch module as the object encoder, with its weights among the model's own."""

import copy
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from larc.concepts.features import Features
from larc.concepts.layout import Layout
from larc.concepts.object_points import ObjectPoints
from larc.concepts.parts import name_of
from larc.errors import LarcError
from larc.networks.arrays import map_arrays, to_numpy
from larc.networks.placement import on_device
from larc.networks.weights import Weights, WeightsMismatchError
from larc.scene.geometry import Array


class Objects(NamedTuple):
    """What the module is given: R rooms, padded to N objects. Zeros stand for what an object lacks."""

    boxes: Tensor  # [R, N, OBJECT_FEATURES]: shape, height, colour and place in the room, whatever the room's pose
    pairs: Tensor  # [R, N, N, CONTEXT_FEATURES]: each object's view of each other
    present: Tensor  # [R, N], false for what must not serve as context, such as the padding
    center: Tensor  # [R, N, 3], in metres with z up
    size: Tensor  # [R, N, 3]
    features: Tensor  # [R, N, F], the objects' own, standardised; F is 0 in a model that has none
    points: Tensor | None  # [R, N, P, 3], in each object's own axes and the unit ball; None if no room has a scan


class OwnEncoder:
    def __init__(self, module: nn.Module, weights: Weights, width: int, device: torch.device | None) -> None:
        """The caller's `module` gives the starting weights, and is never changed."""
        if not isinstance(module, nn.Module):
            raise LarcError(f"encoder must be an instance of torch.nn.Module, not {module!r:.80}")
        self.module, self.width, self.device, self.mode = copy.deepcopy(module), width, device, weights.mode
        own: dict[str, Tensor] = dict(self.module.named_parameters()) | dict(self.module.named_buffers())
        try:
            self.tensors = {
                name: weights.take(name, tuple(its.shape), partial(_starting_at, its), its.requires_grad)
                for name, its in own.items()
            }
        except WeightsMismatchError as error:
            name = str(error).removeprefix(weights.prefix)
            raise LarcError(f"this {name_of(module)} is not built as the trained one was: {name} differs") from None
        self.is_frozen = any(isinstance(array, np.ndarray) for array in weights.arrays.values())
        if self.is_frozen:
            for name, tensor in own.items():
                tensor.detach().copy_(torch.tensor(self.tensors[name]))
            self.module.eval().to(device or "cpu")

    def __call__(
        self, seen: Layout, measured: Features, features: Tensor | None, points: Sequence[ObjectPoints | None]
    ) -> Tensor | Array:
        """Embeddings [R, N, width]."""
        features = torch.zeros(*seen.present.shape, 0) if features is None else features
        given = measured.objects, measured.context, seen.present, seen.center, seen.size, features
        objects = Objects(*map_arrays(self._move, (*given, _padded(points, seen))))
        if self.is_frozen:
            with torch.no_grad():
                return to_numpy(self._checked(self.module(objects), seen))
        moved = {name: self._move(tensor) for name, tensor in self.tensors.items()}
        embeddings = torch.func.functional_call(self.module.train(self.mode.is_training), moved, (objects,))
        for name, _ in self.module.named_buffers() if self.device else ():
            self.tensors[name].copy_(moved[name])  # such as a batch norm's running mean
        return self._checked(embeddings, seen).cpu()

    def _move(self, array: Tensor | Array) -> Tensor:
        return on_device(array, self.device)

    def _checked(self, embeddings: Tensor, seen: Layout) -> Tensor:
        wanted, got = [*seen.present.shape, self.width], list(getattr(embeddings, "shape", ()))
        if got != wanted:
            raise LarcError(
                f"{name_of(self.module)} must return [rooms, objects, width], here {wanted}, not {got}; "
                'for another width, pass settings={"shape": {"width": ...}}'
            )
        return embeddings


def _starting_at(tensor: Tensor, *_: object) -> Array:
    return to_numpy(tensor).copy()


def _padded(points: Sequence[ObjectPoints | None], seen: Layout) -> Array | None:
    scanned = {room: its for room, its in enumerate(points) if its}
    if not scanned:
        return None
    padded = np.zeros((*seen.present.shape, *next(iter(scanned.values())).xyz.shape[1:]), np.float32)
    for room, its in scanned.items():
        padded[room, its.slots] = its.xyz
    return padded
