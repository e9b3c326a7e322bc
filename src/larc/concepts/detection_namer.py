"""Naming a detector's boxes, many of which are rough, or are only a fragment or a repeat of an object."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from larc.concepts.config import Architecture
from larc.concepts.encoder import ObjectEncoder
from larc.concepts.layout import Layout
from larc.networks.arrays import Tensor, like, log_sigmoid, log_softmax, namespace
from larc.networks.layers import MLP, Linear
from larc.networks.weights import Weights, constant
from larc.scene.geometry import Array

_SUREST = 0.98
_HIDDEN_WIDTH = 32
_OPINION = 0.44  # the weight of each encoder's logits; a little under half, as both are too sure of rough boxes
_DOUBT = 0.65  # the power of the chance of being an object; below 1, as that a thing is spoken of speaks for its box
_TINY = 1e-6
_LEAST_CONTEXT = 0.1  # the objectness of a box that others are seen against, as a share of the room's highest


class Naming(NamedTuple):
    is_object: Tensor  # [R, N, 1], logits that a box is the one box of a whole object
    if_object: Tensor  # [R, N, classes], the log-probability of each class if it is

    def class_logits(self, as_true_boxes: Tensor) -> Tensor:
        """With the first encoder's logits as a second opinion. What is no object falls to the spare class."""
        xp, counts = namespace(self.is_object), _DOUBT * log_sigmoid(self.is_object) - _TINY
        named = log_softmax(_OPINION * (self.if_object + as_true_boxes)) + counts
        return xp.concat([named[..., :-1], xp.logaddexp(named[..., -1:], xp.log(-xp.expm1(counts)))], axis=-1)


class DetectionNamer:
    """A second object encoder, trained on from the model's own, so that true boxes are named as they were."""

    def __init__(self, weights: Weights, shape: Architecture, classes: int, dropout: float) -> None:
        self.encoder = ObjectEncoder(weights / "encoder", shape.width, shape.layers, dropout, points_alone=False)
        self.nouns = Linear(weights / "nouns", shape.width, classes)
        self.embed_odds = MLP(weights / "embed_odds", 1, _HIDDEN_WIDTH, shape.width, initial=constant(0))
        self.revise_odds = Linear(weights / "revise_odds", shape.width, 1, has_bias=False, initial=constant(0))

    def __call__(
        self, objects: Tensor, context: Tensor, present: Tensor, from_points: Tensor | None, odds: Tensor
    ) -> Naming:
        """`odds` are from `objectness_odds`. The other arguments are those of `ObjectEncoder`."""
        told = self.embed_odds(odds)
        embeddings = self.encoder(objects, context, present, told if from_points is None else told + from_points)
        return Naming(odds + self.revise_odds(embeddings), log_softmax(self.nouns(embeddings)))


def without_doubtful_context(layout: Layout) -> Layout:
    """Doubtful boxes are still named, but say nothing of their neighbours or of the room."""
    chances = np.nan_to_num(layout.objectness, nan=1) * layout.present
    return replace(layout, present=layout.present & (chances >= _LEAST_CONTEXT * chances.max(1, keepdims=True)))


def objectness_odds(objectness: Array, model: Tensor) -> Tensor:
    """Log-odds [R, N, 1] in the library of `model`. A box with no objectness is surely an object."""
    chances = np.nan_to_num(objectness[..., None], nan=1).clip(1 - _SUREST, _SUREST)
    return like(np.log(chances / (1 - chances), dtype=np.float32), model)
