"""What a scene's own labels say about a noun."""

from __future__ import annotations

from functools import lru_cache

import numpy as np

from larc.language import lexicon
from larc.language.taxonomy import ANY_OBJECT, Match
from larc.language.words import plain_name, speller_for
from larc.reasoning.room import Room
from larc.reasoning.vocabulary import Vocabulary
from larc.scene.geometry import Array

# By Match: how well a label answers to the noun, when none answers better and when one does.
_AS_BEST = np.array([0, 0.1, 0.7, 1, 1, 1, 1], np.float32)
_AS_LESSER = np.array([0, 0.001, 0.008, 0.05, 0.1, 0.15, 1], np.float32)
# A scored label is weighed against the encoder's belief in it: this belief leaves the score as it is.
NEUTRAL_BELIEF = 0.1
_LEAST_BELIEF = 0.02
_CERTAIN = 1 - 1e-4  # the rest lets shape rank the objects when no label fits


class Labels:
    def __init__(self, room: Room, vocabulary: Vocabulary) -> None:
        self.room, self.vocabulary = room, vocabulary
        objects = room.scene.objects
        named = [plain_name(item.label or "") for item in objects]
        self.names = sorted(set(named) - {""})
        self.speller = speller_for(frozenset(self.names))
        indices = {name: index for index, name in enumerate(self.names)}
        self._labelled = np.flatnonzero([bool(name) for name in named])
        self._name_of = np.array([indices[name] for name in named if name], int)
        self._scores = np.array([objects[position].score for position in self._labelled], float)
        self._slots = room.slots[self._labelled]
        self.is_complete = len(set(self._slots[np.isnan(self._scores)])) == len(room)  # all labelled, and for certain
        floors = [item for item, name in zip(objects, named, strict=True) if name == "floor"]
        self.floor = max(floors, key=lambda item: item.size[0] * item.size[1]).id if floors else None
        self.matches = lru_cache(maxsize=1024)(self._matches)
        self.fits = lru_cache(maxsize=1024)(self._fits)

    def best_member(self, slot: int, noun: str) -> int:
        """Of a slot's twins, the position of the one whose label suits the noun best."""
        merit = dict(
            zip(self._labelled, zip(self.matches(noun), np.nan_to_num(self._scores, nan=1), strict=True), strict=True)
        )
        return max(self.room.members[slot], key=lambda position: merit.get(position, (0, 0)))

    def closest_match(self, noun: str) -> Match:
        return Match(self.matches(noun).max(initial=0))

    def unused_words(self, noun: str) -> list[str]:
        """A compound's leading words that neither the labels nor the model know: "Victorian" of "Victorian desk"."""
        words, taxonomy = noun.split(), self.vocabulary.taxonomy
        for cut in range(len(words)):
            rest = " ".join(words[cut:])
            if self.closest_match(rest) > Match.BROADER or (
                not self.is_complete and taxonomy.concept(rest) in self.vocabulary.noun_classes
            ):
                return words[:cut]
        return []

    def trust(self, class_probabilities: Array) -> Array:
        """For each labelled object, the chance that its label is right."""
        if np.isnan(self._scores).all():
            return np.full(len(self._scores), _CERTAIN)
        shares = self.vocabulary.share_table(self.names)[self._name_of]
        belief = np.where(
            shares.any(1), (shares * class_probabilities[self._slots]).sum(1) + _LEAST_BELIEF, NEUTRAL_BELIEF
        )
        score = np.minimum(self._scores, 0.99)
        return np.nan_to_num(score * belief / (score * belief + (1 - score) * NEUTRAL_BELIEF), nan=_CERTAIN)

    def evidence(self, nouns: list[str], trust: Array) -> tuple[Array, Array]:
        """What the labels give each slot for each noun [nouns, slots], and the share left to the encoder [slots]."""
        given = np.zeros((len(self.room), len(nouns)), np.float32)
        np.maximum.at(
            given, self._slots, np.stack([self.fits(noun) for noun in nouns], 1) * trust[:, None].astype("f4")
        )
        left = np.ones(len(self.room), np.float32)
        np.minimum.at(left, self._slots, 1 - trust)
        return given.T, left

    def _matches(self, noun: str) -> Array:
        if noun == ANY_OBJECT:
            found = [Match.NONE if name.rpartition(" ")[2] in lexicon.BACKDROPS else Match.EXACT for name in self.names]
        else:
            found = [self.vocabulary.taxonomy.match(noun, name) for name in self.names]
        return np.array(found, int)[self._name_of]

    def _fits(self, noun: str) -> Array:
        matches = self.matches(noun)
        return np.where(matches == matches.max(initial=0), _AS_BEST[matches], _AS_LESSER[matches])
