"""Corrections to how particular objects are named, which leave every other object as it was."""

from larc.networks.arrays import Tensor, clamp, namespace, total, unit
from larc.networks.weights import Weights, constant

_REACH = 0.04  # in cosine distance between embeddings
_GAIN = 10


class Memory:
    def __init__(self, weights: Weights, count: int, width: int, classes: int) -> None:
        self.objects = weights.take("objects", (count, width), constant(0), is_learned=False)  # unit embeddings
        self.shifts = weights.take("shifts", (count, classes), constant(0))

    def __call__(self, embeddings: Tensor) -> Tensor:
        """What to add to the class logits [..., classes] of the objects that are just like remembered ones."""
        likeness = namespace(embeddings).exp((unit(embeddings) @ self.objects.T - 1) / _REACH)
        return _GAIN * (likeness / clamp(total(likeness), low=1)) @ self.shifts
