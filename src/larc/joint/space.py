"""A joint space, in which a thing and its captions lie close together."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from larc.errors import LarcError
from larc.files import at, read_text
from larc.joint.captions import checked_texts
from larc.joint.space_network import MOST_WORDS, SpaceConfig, SpaceNetwork
from larc.joint.thing_encoder import Thing, ThingEncoder
from larc.joint.words import WordIds, split_words
from larc.networks.arrays import unit
from larc.networks.folders import CARD, fitting, read_folder, weights_bytes, write_folder
from larc.networks.hub import pretrained_encoder
from larc.networks.weights import build_from
from larc.scene.geometry import Array

if TYPE_CHECKING:
    from larc.networks.pretrained import PretrainedEncoder

_AT_ONCE = 512


class Space:
    """Get one from `train_space` or `load`. Vectors are numpy arrays of unit length, so a product is a cosine."""

    def __init__(
        self,
        encoder: ThingEncoder,
        config: SpaceConfig | None = None,
        arrays: Mapping[str, Array] | None = None,
        card: str = "",
    ) -> None:
        """With no config, the things' own pretrained encoder is the whole space."""
        self.encoder, self.config, self.arrays, self.card = encoder, config, arrays or {}, card
        self.network = (
            build_from(partial(SpaceNetwork, config=config), arrays) if config and arrays is not None else None
        )
        self._word_ids = WordIds(config.words if config else ())

    @classmethod
    def load(cls, folder: Path, device: str | None) -> Space:
        config, arrays = read_folder(folder, "space", SpaceConfig)
        card = read_text(folder / CARD) if (folder / CARD).is_file() else ""
        encoder = ThingEncoder.load(config.encoder, folder, device)
        with fitting(folder):
            return cls(encoder, config, arrays, card)

    def save(self, folder: Path) -> None:
        assert self.config
        with at(folder):
            folder.mkdir(exist_ok=True)
        self.encoder.save(folder)
        write_folder(folder, "space", self.config, self.arrays, {CARD: self.card})

    @property
    def identity(self) -> tuple[object, ...]:
        """Equal for two spaces whose vectors can be compared."""
        return self.encoder.identity, weights_bytes(self.arrays)

    @property
    def scale(self) -> float:
        """What turns a cosine into a logit."""
        return self.config.scale if self.config else float(self._pretrained().model.logit_scale.exp())

    def embed(self, thing: Thing) -> Array:
        """A photo's path, a (scene, object id) or a row of features, as a vector."""
        return self.embed_features(self.encoder.encode(thing).features[None])[0]

    def embed_features(self, features: Any) -> Array:
        """Things' features [T, F], as their encoder gives them, as vectors."""
        rows = np.asarray(features).astype(np.float32, copy=False)
        return _in_batches(self.network.things, rows) if self.network else unit(rows)

    def embed_texts(self, texts: Sequence[str]) -> Array:
        """A vector for each text."""
        return self.embed_text_inputs(self.text_inputs(checked_texts(texts)))

    def text_inputs(self, texts: Sequence[str]) -> Array:
        """What the trained part takes: frozen features, or word ids."""
        if not self.config:
            return self._pretrained().texts(texts)
        if self.config.text_encoder:
            return pretrained_encoder(self.config.text_encoder, self.encoder.device).texts(texts)
        return self._word_ids(map(split_words, texts), MOST_WORDS)

    def embed_text_inputs(self, inputs: Array) -> Array:
        return _in_batches(self.network.texts, inputs) if self.network else unit(inputs)

    def _pretrained(self) -> PretrainedEncoder:
        if not (encoder := self.encoder.pretrained).is_joint:
            raise LarcError(f"{encoder.name}: this model does not embed both photos and text")
        return encoder


def _in_batches(layer: Callable[[Array], Array], rows: Array) -> Array:
    return np.concatenate([unit(layer(rows[start : start + _AT_ONCE])) for start in range(0, len(rows), _AT_ONCE)])
