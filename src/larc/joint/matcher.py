"""How well a description suits objects of many rooms, by late interaction (Khattab and Zaharia 2020).

Each word is matched with the object itself, with one of its neighbours, or with nothing, and the matches are summed.
It is trained to tell apart things of one kind across rooms, which the executor is not.
"""

from collections.abc import Iterable, Mapping
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

import msgspec
import numpy as np

from larc.joint.surroundings import BEARINGS, COMPANY, TRAITS
from larc.joint.words import PADDING, RESERVED_IDS, UNKNOWN, WordIds, split_words
from larc.language.words import singular
from larc.networks.arrays import Tensor, like, logsumexp, namespace, relu, take
from larc.networks.folders import fitting, read_folder
from larc.networks.layers import Dropout, Linear
from larc.networks.weights import Weights, build_from, normal
from larc.scene.geometry import Array

BUNDLED = Path(__file__).parents[1] / "bundled" / "matcher"
KIND = "matcher"
MOST_WORDS = 40
_NAME_WORDS = 2  # the last ones of a label
_DILATIONS = (1, 2, 4)  # so each word knows the seven on either side
_ABSENT = -30.0  # the logit of a neighbour that is not there
_MATCH_SCALE = 0.25


class MatcherConfig(msgspec.Struct, frozen=True):
    words: list[str]
    width: int = 64


class Candidates(NamedTuple):
    """G groups of C objects, each with its company."""

    names: Array  # [G, C, COMPANY, words], word ids with the last word first
    traits: Array  # [G, C, COMPANY, TRAITS]
    bearings: Array  # [G, C, COMPANY, BEARINGS]
    is_present: Array  # [G, C, COMPANY]


class Matcher:
    """numpy runs it to search, and torch runs the same code to train."""

    def __init__(self, weights: Weights, config: MatcherConfig, dropout: float = 0.0) -> None:
        width, self._word_ids, self.dropout = config.width, WordIds(config.words), Dropout(weights, dropout)
        self.words = weights.take("words", (len(config.words) + RESERVED_IDS, width), normal(0.3))
        self.places = weights.take("places", (MOST_WORDS, width), normal(0.1))
        self.windows = [Linear(weights / f"window{step}", 3 * width, width) for step in _DILATIONS]
        self.query = Linear(weights / "query", width, width + 2)
        self.hidden = Linear(weights / "hidden", _NAME_WORDS * width + TRAITS + BEARINGS, 2 * width)
        self.key = Linear(weights / "key", 2 * width, width)

    @classmethod
    def of(cls, config: MatcherConfig, arrays: Mapping[str, Array]) -> Matcher:
        return build_from(partial(cls, config=config), arrays)

    def text_ids(self, texts: Iterable[str]) -> Array:
        return self._word_ids(map(words_of, texts), MOST_WORDS)

    def name_ids(self, names: Iterable[str]) -> Array:
        padded = ([*words_of(name)[::-1], *[""] * _NAME_WORDS] for name in names)
        return self._word_ids(padded, _NAME_WORDS)

    def __call__(self, word_ids: Array, candidates: Candidates) -> Tensor:
        """Logits [G, T, C], for each group's T texts [G, T, L]."""
        (groups, texts, length), model = word_ids.shape, self.words
        said = self._said(word_ids.reshape(-1, length)).reshape(groups, texts * length, -1)
        queries, echo, idle = said[..., :-2], said[..., -2:-1], said[..., -1:]
        logits = _MATCH_SCALE * queries @ self._keys(candidates).mT
        # A word that is a neighbour's very name needs no learning, which serves the rare ones.
        words, heads = word_ids.reshape(groups, -1, 1), candidates.names[..., 0].reshape(groups, 1, -1)
        logits = logits + echo * like(((words == heads) & (words != UNKNOWN)).astype(np.float32), model)
        logits = logits + like(np.float32(_ABSENT) * ~candidates.is_present.reshape(groups, 1, -1), model)
        best = logsumexp(logits.reshape(groups, texts * length, -1, COMPANY))[..., 0]
        matches = namespace(model).logaddexp(best, idle) * like((words != PADDING).astype(np.float32), model)
        return matches.reshape(groups, texts, length, -1).sum(2)

    def _said(self, word_ids: Array) -> Tensor:
        xp, length = namespace(self.words), word_ids.shape[1]
        is_word = like((word_ids != PADDING)[..., None].astype(np.float32), self.words)
        words = self.dropout(self._embedded(word_ids) + self.places[:length]) * is_word
        for step, window in zip(_DILATIONS, self.windows, strict=True):
            edge = like(np.zeros((len(word_ids), step, words.shape[2]), np.float32), words)
            padded = xp.concat([edge, words, edge], axis=1)
            around = xp.concat([padded[:, :length], words, padded[:, 2 * step :]], axis=-1)
            words = words + relu(window(around)) * is_word
        return self.query(self.dropout(words))

    def _keys(self, candidates: Candidates) -> Tensor:
        groups = len(candidates.names)
        names = self._embedded(candidates.names).reshape(*candidates.is_present.shape, -1)
        numbers = like(np.concatenate([candidates.traits, candidates.bearings], -1, dtype=np.float32), names)
        inputs = namespace(names).concat([names, numbers], axis=-1)
        return self.key(relu(self.hidden(inputs.reshape(groups, -1, inputs.shape[-1]))))

    def _embedded(self, word_ids: Array) -> Tensor:
        return take(self.words, word_ids.ravel()).reshape(*word_ids.shape, -1)


def words_of(text: str) -> list[str]:
    return [singular(word) for word in split_words(text)]


@cache
def bundled_matcher() -> Matcher:
    config, arrays = read_folder(BUNDLED, KIND, MatcherConfig)
    with fitting(BUNDLED):
        return Matcher.of(config, arrays)
