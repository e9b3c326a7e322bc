"""Training the second opinion, on what a finished model's executor makes of each sentence."""

from __future__ import annotations

import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

import msgspec
import numpy as np
import torch
from torch import Tensor

from larc.answers.briefing import words_of
from larc.concepts.config import OpinionShape
from larc.concepts.designs import frozen_network
from larc.concepts.network import Network
from larc.concepts.opinion_features import Shortlist
from larc.concepts.second_opinion import UNKNOWN_WORD, Brief, Briefs, SecondOpinion, word_numbers
from larc.learning.loop import Schedule, Trainer
from larc.learning.muon import Muon
from larc.networks.arrays import mixed_precision
from larc.networks.trainable import Trainable

_FEWEST_SIGHTINGS = 5
_BATCH = 96
_LOST_WORDS = 0.08
_WRONG_ROW_CHANCE = 3e-3
_LENGTH_STEP = 4  # words; few distinct shapes keep the kernels that torch has compiled in use
# Where "right" may mean "directly", a mirror would spoil the sentence.
_UNMIRRORED = re.compile(
    r"clock|\bright (next|by|beside|above|below|under\w*|in|behind|against|at|on|over|near|up|across|out\w*|between)\b",
    re.I,
)


class Case(NamedTuple):
    brief: Brief
    room: Shortlist
    chances: np.ndarray  # [K], 1 for each object that is a right answer
    has_mirror_image: bool


def common_words(texts: Iterable[str]) -> list[str]:
    counts = Counter(word for text in set(texts) for word in words_of(text))
    return sorted(word for word, count in counts.items() if count >= _FEWEST_SIGHTINGS)


def has_mirror_image(text: str) -> bool:
    return not _UNMIRRORED.search(text)


class OpinionTask:
    def __init__(self, cases: Sequence[Case], shape: OpinionShape, classes: int, dropout: float = 0.0) -> None:
        self.cases, self.batches_per_epoch = cases, math.ceil(len(cases) / _BATCH)
        self.build = partial(SecondOpinion, shape=shape, classes=classes, dropout=dropout)
        self.lengths = np.array([len(case.brief.words) for case in cases])
        numbers = word_numbers(shape)
        self.mirrored = np.array([UNKNOWN_WORD, *(numbers.get(_mirrored(word), UNKNOWN_WORD) for word in shape.words)])

    def new_network(self) -> Trainable[SecondOpinion]:
        return Trainable(self.build)

    def batches(self, random: np.random.Generator) -> Iterator[list[Case]]:
        order = np.argsort(self.lengths // _LENGTH_STEP + random.random(len(self.cases)))
        order = np.resize(order, (self.batches_per_epoch, min(_BATCH, len(order))))
        return ([self.cases[index] for index in batch] for batch in random.permutation(order))

    def loss(self, network: Trainable[SecondOpinion], batch: list[Case], random: np.random.Generator) -> Tensor:
        briefs = Briefs.stack([case.brief for case in batch], [case.room for case in batch])
        flips = (random.random(len(batch)) < 0.5) & [case.has_mirror_image for case in batch]
        words = np.where(flips[:, None], self.mirrored[briefs.words], briefs.words)
        words[random.random(words.shape) < _LOST_WORDS] = UNKNOWN_WORD
        with mixed_precision(network.network.words, True):
            logits = network.network(briefs._replace(words=words, objects=briefs.objects.mirrored(flips)))
        right = torch.nn.utils.rnn.pad_sequence([torch.from_numpy(case.chances) for case in batch], batch_first=True)
        return -((logits.float().softmax(1) * right).sum(1) + _WRONG_ROW_CHANCE).log().mean()


def _mirrored(word: str) -> str:
    return re.sub("^(left|right)", lambda side: "right" if side[0] == "left" else "left", word)


def with_second_opinion(
    network: Network, cases: Sequence[Case], shape: OpinionShape, epochs: int, quiet: bool = False
) -> Network:
    """The same network, with a second opinion that was trained on these cases."""
    schedule = Schedule(epochs, seed=0, learning_rate=3e-3, weight_decay=0.2, optimizer=Muon)
    trainer = Trainer(OpinionTask(cases, shape, len(network.nouns.weight)), schedule)
    trainer.run(lambda _: "", quiet=quiet)
    arrays = {f"second_opinion.{name}": array for name, array in trainer.average.arrays().items()}
    return frozen_network(msgspec.structs.replace(network.config, second_opinion=shape), network.arrays | arrays)
