"""The trained part of a joint space. numpy runs it to search, and torch runs the same code to train."""

from typing import Annotated

import msgspec
import numpy as np

from larc.errors import LarcError
from larc.joint.thing_encoder import ThingEncoderConfig
from larc.joint.words import PADDING, RESERVED_IDS, trimmed
from larc.networks.arrays import Tensor, amax, like, namespace, relu, silu, take, total
from larc.networks.layers import Dropout, Linear
from larc.networks.weights import Weights, constant, normal
from larc.scene.geometry import Array

Width = Annotated[int, msgspec.Meta(ge=1, le=65_536)]

MOST_WORDS = 48
_WORD_WIDTH = 96
_WINDOW = 3  # words
_MEAN_GAIN = 3  # brings the mean over a caption to about the size of the maximum
_OWN_SPREAD = 0.75  # a feature is scaled by its own spread to this extent, and by the mean spread for the rest


class SpaceConfig(msgspec.Struct, frozen=True):
    encoder: ThingEncoderConfig = msgspec.field(name="sight")
    thing_width: Width
    width: Width
    text_encoder: str = ""  # a pretrained one; or else the space has its own, over `words`
    text_width: Width = 1
    words: list[str] = []
    scale: float = 10.0  # from cosines to logits, fitted on held-out pairs


class Standardisation:
    """Features about their mean. A rare one is scaled up, but not so far that it drowns the rest."""

    def __init__(self, weights: Weights, width: int) -> None:
        self.mean = weights.take("mean", (width,), constant(0), is_learned=False)
        self.scale = weights.take("scale", (width,), constant(1), is_learned=False)

    def fit(self, features: Array) -> None:
        spread = features.std(0, dtype=np.float64)
        scale = 1 / (_OWN_SPREAD * spread + (1 - _OWN_SPREAD) * spread.mean() + 1e-12)
        self.mean[:], self.scale[:] = like(features.mean(0, dtype=np.float64), self.mean), like(scale, self.scale)

    def __call__(self, features: Tensor) -> Tensor:
        if features.shape[-1] != len(self.mean):
            raise LarcError(f"the model takes {len(self.mean)} features to a thing, not {features.shape[-1]}")
        return (like(features, self.mean) - self.mean) * self.scale


class Projection:
    """From features [B, F] into the space: a linear map, with an MLP beside it."""

    def __init__(self, weights: Weights, inputs: int, width: int, dropout: float) -> None:
        self.standardisation, self.dropout = (
            Standardisation(weights / "standardised", inputs),
            Dropout(weights, dropout),
        )
        self.straight = Linear(weights / "straight", inputs, width)
        self.hidden, self.out = Linear(weights / "curved.0", inputs, width), Linear(weights / "curved.3", width, width)

    def __call__(self, features: Array) -> Tensor:
        inputs = self.dropout(self.standardisation(features))
        return self.straight(inputs) + self.out(self.dropout(silu(self.hidden(inputs))))


class WordEncoder:
    """From word ids [B, L] into the space: three-word windows that know their place in the caption, pooled."""

    def __init__(self, weights: Weights, words: int, width: int, dropout: float) -> None:
        self.words = weights.take("words.weight", (words, _WORD_WIDTH), normal(0.3))
        self.places = weights.take("places", (MOST_WORDS, _WORD_WIDTH), normal(0.1))
        self.windows = Linear(weights / "windows", _WINDOW * _WORD_WIDTH, width)
        self.out, self.dropout = Linear(weights / "out", 2 * width, width), Dropout(weights, dropout / 2)

    def __call__(self, word_ids: Array) -> Tensor:
        xp, word_ids = namespace(self.words), trimmed(word_ids)
        is_word = like((word_ids != PADDING)[..., None].astype(np.float32), self.words)
        words = take(self.words, word_ids.ravel()).reshape(*word_ids.shape, _WORD_WIDTH)
        words = (words + self.places[: word_ids.shape[1]]) * is_word
        edge = xp.zeros_like(words[:, :1])
        before, after = xp.concat([edge, words[:, :-1]], axis=1), xp.concat([words[:, 1:], edge], axis=1)
        windows = xp.concat([before, words, after], axis=-1).reshape(-1, _WINDOW * _WORD_WIDTH)
        # Real words alone go through the wide layer. Padding, often half of a batch, takes a row of zeros.
        real = np.flatnonzero(word_ids != PADDING)
        rows = relu(self.windows(take(windows, real)))
        row_of = np.zeros(word_ids.size, int)
        row_of[real] = 1 + np.arange(len(real))
        found = take(xp.concat([xp.zeros_like(rows[:1]), rows]), row_of).reshape(*word_ids.shape, -1)
        pooled = xp.concat([amax(found, 1), _MEAN_GAIN * total(found, 1) / total(is_word, 1)], axis=-1)
        return self.out(self.dropout(pooled[:, 0]))


class SpaceNetwork:
    def __init__(self, weights: Weights, config: SpaceConfig, dropout: float = 0.0) -> None:
        self.things = Projection(weights / "things", config.thing_width, config.width, dropout)
        self.texts = (
            Projection(weights / "texts", config.text_width, config.width, dropout)
            if config.text_encoder
            else WordEncoder(weights / "texts", len(config.words) + RESERVED_IDS, config.width, dropout)
        )
