"""Training the second opinion, on what a finished model's executor makes of each sentence."""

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
from larc.concepts.features import OBJECT_FEATURES
from larc.concepts.network import Network
from larc.concepts.opinion_features import Shortlist
from larc.concepts.second_opinion import UNKNOWN_WORD, Brief, Briefs, SecondOpinion, word_numbers
from larc.learning.loop import Schedule, Trainer
from larc.learning.muon import Muon
from larc.networks.arrays import mixed_precision
from larc.networks.trainable import Trainable
from larc.scene.geometry import Array

_FEWEST_SIGHTINGS = 5
_BATCH = 96
# There are a hundred sentences for each room, so a network that saw rooms as they are would learn them by heart.
_LOST_WORDS, _LOST_NAMES, _LOST_OBJECTS = 0.15, 0.3, 0.25
_TRAIT_NOISE, _FACING_NOISE, _SIZE_NOISE, _PLACE_NOISE = 0.45, 0.25, 0.12, 0.05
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
    chances: Array  # [K], 1 for each object that is a right answer
    has_mirror_image: bool


def common_words(texts: Iterable[str]) -> list[str]:
    counts = Counter(word for text in set(texts) for word in words_of(text))
    return sorted(word for word, count in counts.items() if count >= _FEWEST_SIGHTINGS)


def has_mirror_image(text: str) -> bool:
    return not _UNMIRRORED.search(text)


class OpinionTask:
    def __init__(self, cases: Sequence[Case], shape: OpinionShape, classes: int, device: torch.device | None) -> None:
        self.cases, self.batches_per_epoch = cases, math.ceil(len(cases) / _BATCH)
        self.build = partial(SecondOpinion, shape=shape, classes=classes)
        self.device = device
        self.lengths = np.array([len(case.brief.words) for case in cases])
        numbers = word_numbers(shape)
        self.mirrored = np.array([UNKNOWN_WORD, *(numbers.get(_mirrored(word), UNKNOWN_WORD) for word in shape.words)])

    def new_network(self) -> Trainable[SecondOpinion]:
        return Trainable(self.build, self.device)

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
            logits = network.network(
                _blurred(briefs._replace(words=words, objects=briefs.objects.mirrored(flips)), random)
            )
        right = torch.nn.utils.rnn.pad_sequence([torch.from_numpy(case.chances) for case in batch], batch_first=True)
        return -((logits.float().softmax(1) * right.to(logits.device)).sum(1) + _WRONG_ROW_CHANCE).log().mean()


def _blurred(briefs: Briefs, random: np.random.Generator) -> Briefs:
    def noise(scale: float, *shape: int) -> Array:
        return scale * random.standard_normal(shape, np.float32)

    objects, (count, size) = briefs.objects, briefs.is_open.shape
    traits, stretch = objects.traits.copy(), np.exp(noise(_SIZE_NOISE, count, 1, 1))
    traits[..., :OBJECT_FEATURES] += noise(_TRAIT_NOISE, count, size, OBJECT_FEATURES)
    traits[random.random((count, size)) < _LOST_NAMES, OBJECT_FEATURES:] = 0
    blurred = objects._replace(
        center=stretch * (objects.center + noise(_PLACE_NOISE, count, size, 3) * np.minimum(objects.size, 1)),
        size=stretch * objects.size * np.exp(noise(_SIZE_NOISE, count, size, 3)),
        facing=objects.facing + noise(_FACING_NOISE, count, size, 2),
        middle=stretch * objects.middle + noise(_FACING_NOISE, count, 1, 3),
        traits=traits,
    )
    is_bystander = ~briefs.is_open & (briefs.links[..., 1].max(1) < 0.5)
    is_padding = briefs.is_padding.copy()
    is_padding[:, -size:] |= is_bystander & (random.random((count, size)) < _LOST_OBJECTS)
    return briefs._replace(objects=blurred, is_padding=is_padding)


def _mirrored(word: str) -> str:
    return re.sub("^(left|right)", lambda side: "right" if side[0] == "left" else "left", word)


def with_second_opinion(
    network: Network, cases: Sequence[Case], shape: OpinionShape, epochs: int, quiet: bool = False
) -> Network:
    """The same network, with a second opinion that was trained on these cases."""
    schedule = Schedule(epochs, seed=0, learning_rate=3e-3, weight_decay=0.5, optimizer=Muon)
    trainer = Trainer(OpinionTask(cases, shape, len(network.nouns.weight), network.device), schedule)
    trainer.run(lambda _: "", quiet=quiet)
    arrays = {f"second_opinion.{name}": array for name, array in trainer.average.arrays().items()}
    return frozen_network(msgspec.structs.replace(network.config, second_opinion=shape), network.arrays | arrays)
