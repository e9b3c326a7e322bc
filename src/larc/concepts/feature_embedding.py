"""What a user's own `features` say of each object: of what it is, and of its qualities."""

from typing import NamedTuple

import numpy as np

from larc.concepts.layout import Layout
from larc.networks.arrays import Tensor, clamp, like, masked
from larc.networks.layers import MLP, Dropout, Linear
from larc.networks.weights import Weights, constant

_FARTHEST = 8  # standard deviations; a rare value must not drown all else
_QUALITY_GAIN = 2


class EmbeddedFeatures(NamedTuple):
    """Each is all zeros for an object that has no features."""

    standardised: Tensor  # [R, N, F]
    embeddings: Tensor  # [R, N, width]
    qualities: Tensor  # [R, N, qualities], to add to their logits


class FeatureEmbedding:
    def __init__(self, weights: Weights, length: int, width: int, qualities: int, dropout: float) -> None:
        # Of the training rooms, so that features may be on any scale
        self.mean = weights.take("mean", (length,), constant(0), is_learned=False)
        self.deviation = weights.take("deviation", (length,), constant(1), is_learned=False)
        self.embed, self.dropout = MLP(weights / "embed", length, 2 * width, width), Dropout(weights, dropout)
        self.qualities = Linear(weights / "qualities", width, qualities, has_bias=False, initial=constant(0))

    def __call__(self, layout: Layout) -> EmbeddedFeatures:
        given = layout.features_of_length(len(self.mean))
        is_missing = np.isnan(given[..., :1])
        standardised = (like(given, self.mean) - self.mean) / self.deviation
        standardised = clamp(masked(standardised, is_missing, 0), -_FARTHEST, _FARTHEST)
        embeddings = masked(self.dropout(self.embed(standardised)), is_missing, 0)
        return EmbeddedFeatures(standardised, embeddings, _QUALITY_GAIN * self.qualities(embeddings))
