"""What objects' pictures say of any noun, by the cosine between their embeddings and the noun's."""

from functools import lru_cache

import numpy as np

from larc.concepts.evidence import Support
from larc.concepts.room import Room
from larc.concepts.vocabulary import Vocabulary
from larc.concepts.word_vectors import Kind, word_vectors
from larc.errors import LarcError
from larc.networks.arrays import unit
from larc.scene.geometry import Array

# Chosen on the frames and the scans of ScanNet's training rooms
_WEIGHTS = {"photos": 65.0, "renders": 35.0}  # log-odds for each unit of cosine
_LEAST_BELIEFS = {"photos": 5e-4, "renders": 5e-5}  # in any class; shape cannot rule out what a photo plainly shows
_NEW_NOUN_BELIEF = 0.02  # in a noun that was never learned, before looking
_KIND_SLACK = 0.01  # the cosine by which a kind may trail its broader word, and still be as likely


class Pictures:
    """The embeddings of a room's slots."""

    def __init__(self, room: Room) -> None:
        embeddings = room.scene.embeddings
        assert embeddings
        self.source, self.weight, self._model = embeddings.source, _WEIGHTS[embeddings.source], embeddings.model
        sums = np.zeros((len(room), len(next(iter(embeddings.vectors.values())))), np.float32)
        for slot, item in zip(room.slots, room.scene.objects, strict=True):
            sums[slot] += embeddings.vectors.get(str(item.id), 0)
        self.is_seen: Array = np.asarray(sums.any(1))
        self._vectors = np.where(self.is_seen[:, None], unit(sums + ~self.is_seen[:, None]), 0)

    @classmethod
    def of(cls, room: Room) -> Pictures | None:
        """None unless the user asked to look."""
        return cls(room) if room.scene.looks else None

    def cosines(self, kind: Kind, words: list[str]) -> Array:
        """[slots, words]; 0 for a slot that was not seen."""
        vectors = word_vectors(self._model).of(kind, words)
        if (width := vectors.shape[1]) != self._vectors.shape[1]:
            raise LarcError(f"the embeddings have {self._vectors.shape[1]} numbers, but {self._model}'s have {width}")
        return self._vectors @ vectors.T


class LookEvidence:
    """Pictures weigh the learned classes against each other. Any other noun competes with them as one more class."""

    def __init__(self, pictures: Pictures, vocabulary: Vocabulary, by_shape: Array) -> None:
        """`by_shape` is the encoder's belief [slots, classes]."""
        self._pictures, self._vocabulary = pictures, vocabulary
        cosines = pictures.cosines("noun", self._vocabulary.concepts.nouns)
        self._cosines = np.c_[cosines, cosines.mean(1)]  # the spare class has no name
        self._best = self._cosines.max(1)
        by_shape = by_shape[: len(cosines)].astype(float).clip(np.finfo(np.float32).tiny)
        odds = (by_shape + _LEAST_BELIEFS[pictures.source] * pictures.is_seen[:, None]) * self._odds(self._cosines.T).T
        self._total = odds.sum(1)
        self._likelihoods = (odds / self._total[:, None] / by_shape).astype(np.float32)
        self._support_of = lru_cache(maxsize=1024)(self._one_support)

    def likelihoods(self) -> Array | None:
        return self._likelihoods

    def support(self, nouns: list[str]) -> Support:
        return Support(*np.array([self._support_of(noun) for noun in nouns]).swapaxes(0, 1))

    def revise(self, beliefs: Array) -> None:
        """The likelihoods have said it all."""

    def _odds(self, cosines: Array) -> Array:
        return np.exp(self._pictures.weight * (cosines - self._best).astype(float))

    def _one_support(self, noun: str) -> Array:
        given, undecided = np.zeros_like(self._total), np.ones_like(self._total)
        if not self._vocabulary.has_concept(noun):
            cosines = self._pictures.cosines("noun", [noun])[:, 0]
            odds = _NEW_NOUN_BELIEF * self._odds(cosines) * self._pictures.is_seen
            given = odds / (odds + self._total)
            undecided = 1 - given
            # Shape knows only the broader word: a couch, of "velvet couch".
            if (broader := np.flatnonzero(self._vocabulary.class_shares(noun)[: self._cosines.shape[1]])).size:
                lead = cosines - self._cosines[:, broader].max(1) + _KIND_SLACK
                undecided *= np.exp(self._pictures.weight * np.minimum(lead, 0))
        return np.array([given, undecided], np.float32)
