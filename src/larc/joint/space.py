"""A joint space, in which a thing and its captions lie close together."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import msgspec
import safetensors.torch
import torch
from torch import Tensor, nn
from torch.nn.functional import normalize

from larc.errors import LarcError
from larc.files import at, read_text
from larc.joint.pairs import checked_texts
from larc.joint.pretrained import Encoder, encoder_named
from larc.joint.runs import Standardised
from larc.joint.sight import Sight, SightConfig, Thing
from larc.joint.words import PADDING, Numbering, split_words, trimmed
from larc.networks.folders import CARD, read_folder, write_folder
from larc.networks.trainable import fill

Width = Annotated[int, msgspec.Meta(ge=1, le=65_536)]

_WORD_WIDTH = 96
_MOST_WORDS = 48
_AT_ONCE = 2_048


class SpaceConfig(msgspec.Struct, frozen=True):
    sight: SightConfig
    thing_width: Width
    width: Width
    text_encoder: str = ""  # a pretrained one; or else the space has its own, over `words`
    text_width: Width = 1
    words: list[str] = []
    scale: float = 10.0  # from cosines to logits, fitted on held-out pairs


class _Projection(nn.Module):
    def __init__(self, inputs: int, width: int, dropout: float) -> None:
        super().__init__()
        self.standardised, self.dropout, self.straight = (
            Standardised(inputs),
            nn.Dropout(dropout),
            nn.Linear(inputs, width),
        )
        self.curved = nn.Sequential(nn.Linear(inputs, width), nn.SiLU(), nn.Dropout(dropout), nn.Linear(width, width))

    def forward(self, features: Tensor) -> Tensor:
        inputs = self.dropout(self.standardised(features))
        return self.straight(inputs) + self.curved(inputs)


class _Reader(nn.Module):
    """Three-word windows that know their place in the caption, pooled."""

    def __init__(self, words: int, width: int, dropout: float) -> None:
        super().__init__()
        self.words, self.dropout = nn.Embedding(words, _WORD_WIDTH, PADDING), nn.Dropout(dropout / 2)
        self.words.weight.data *= 0.3
        self.places = nn.Parameter(0.1 * torch.randn(_MOST_WORDS, _WORD_WIDTH))
        self.windows, self.out = nn.Linear(3 * _WORD_WIDTH, width), nn.Linear(2 * width, width)

    def forward(self, numbers: Tensor) -> Tensor:
        numbers = trimmed(numbers).to(self.places.device)
        said = (numbers != PADDING)[..., None]
        words = nn.functional.pad((self.words(numbers) + self.places[: said.shape[1]]) * said, (0, 0, 1, 1))
        found = self.windows(torch.cat([words[:, :-2], words[:, 1:-1], words[:, 2:]], -1)).relu() * said
        return self.out(self.dropout(torch.cat([found.max(1).values, 3 * found.sum(1) / said.sum(1)], 1)))


class SpaceNetwork(nn.Module):
    def __init__(self, config: SpaceConfig, dropout: float = 0.0) -> None:
        super().__init__()
        self.things = _Projection(config.thing_width, config.width, dropout)
        self.texts = (
            _Projection(config.text_width, config.width, dropout)
            if config.text_encoder
            else _Reader(len(config.words) + 2, config.width, dropout)
        )


class Space:
    """Get one from `train_space` or `load`. Vectors have unit length, so a product is a cosine."""

    def __init__(self, sight: Sight, config: SpaceConfig | None, network: SpaceNetwork | None, card: str = "") -> None:
        """With no config, the sight's own pretrained encoder is the whole space."""
        self.sight, self.config, self.network, self.card = sight, config, network, card
        self._numbering = Numbering(config.words if config else ())

    @classmethod
    def load(cls, folder: Path, device: torch.device) -> Space:
        config, weights = read_folder(folder, "space", SpaceConfig)
        with torch.random.fork_rng([]):
            fill(network := SpaceNetwork(config), weights, folder)
        card = read_text(folder / CARD) if (folder / CARD).is_file() else ""
        return cls(Sight.load(config.sight, folder, device), config, network.eval().requires_grad_(False), card)

    def save(self, folder: Path) -> None:
        assert self.config
        assert self.network
        with at(folder):
            folder.mkdir(exist_ok=True)
        self.sight.save(folder)
        write_folder(folder, "space", self.config, self.network.state_dict(), {CARD: self.card})

    @property
    def identity(self) -> tuple[object, ...]:
        return self.sight.identity, self.network and safetensors.torch.save(self.network.state_dict())

    @property
    def scale(self) -> float:
        return self.config.scale if self.config else float(self._pretrained().model.logit_scale.exp())

    def embed(self, thing: Thing) -> Tensor:
        """A photo's path, a (scene, object id) or a row of features, as a vector."""
        return self.embed_features(self.sight.see(thing)[0][None])[0]

    def embed_features(self, features: Tensor) -> Tensor:
        if not self.network:
            return normalize(features.float())
        return torch.cat([normalize(self.network.things(part)).cpu() for part in features.split(_AT_ONCE)])

    def embed_texts(self, texts: Sequence[str]) -> Tensor:
        return self.embed_read(self.read(checked_texts(texts)))

    def read(self, texts: Sequence[str]) -> Tensor:
        """What the trained part takes: frozen features, or word numbers."""
        if not self.config:
            return self._pretrained().texts(texts)
        if self.config.text_encoder:
            return encoder_named(self.config.text_encoder, self.sight.device).texts(texts)
        return self._numbering(map(split_words, texts), _MOST_WORDS)

    def embed_read(self, read: Tensor) -> Tensor:
        if not self.network:
            return normalize(read)
        return torch.cat([normalize(self.network.texts(part)).cpu() for part in read.split(_AT_ONCE)])

    def _pretrained(self) -> Encoder:
        if not (encoder := encoder_named(self.sight.encoder, self.sight.device)).is_joint:
            raise LarcError(f"{encoder.name}: this model does not embed both photos and text")
        return encoder
