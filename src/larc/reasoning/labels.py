"""What a scene's own labels say about a noun."""

from __future__ import annotations

from functools import cached_property, lru_cache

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
_NEUTRAL_BELIEF = 0.07
_LEAST_BELIEF = 0.01
_CERTAIN = 1 - 1e-4  # the rest lets shape rank the objects when no label fits


class Labels:
    def __init__(self, room: Room, vocabulary: Vocabulary) -> None:
        self.room, self.vocabulary = room, vocabulary
        objects = room.scene.objects
        named = [plain_name(item.label or "") for item in objects]
        self.names = sorted(set(named) - {""})
        self.speller = speller_for(frozenset(self.names), vocabulary.relation_words)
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
                taxonomy.concept(rest) in self.vocabulary.noun_classes
                and not (self.is_complete and self.speak_of(rest))
            ):
                return words[:cut]
        return []

    @property
    def are_scored(self) -> bool:
        return not np.isnan(self._scores).all()

    def trust(self, classes: Array, confusions: Array | None) -> Array:
        """For each labelled object, the chance that its label is right, given the encoder's `classes` [slots, classes].

        `confusions` is from `confusions_of`. A wrong label is likelier on an object that looks like the class named.
        """
        if confusions is None:
            return np.full(len(self._scores), _CERTAIN)
        believed, is_known = classes[self._slots], self._classes.any(1)
        if_right = np.where(is_known, (believed * (self._classes == 1)).sum(1) + _LEAST_BELIEF, _NEUTRAL_BELIEF)
        if_wrong = _NEUTRAL_BELIEF * (believed * confusions[self._slots]).sum(1)
        score = np.minimum(self._scores, 0.99)
        return np.nan_to_num(score * if_right / (score * if_right + (1 - score) * if_wrong), nan=_CERTAIN)

    def confusions_of(self, likeness: Array) -> Array:
        """How readily each class would be given each slot's scored label by mistake [slots, classes]; about 1."""
        named = (self._classes == 1) & ~np.isnan(self._scores)[:, None]
        counts = named.sum(1, keepdims=True)
        confusions = np.ones((len(self.room), len(likeness)), np.float32)
        order = np.nan_to_num(self._scores).argsort(kind="stable")  # of twins, the surer label stands
        confusions[self._slots[order]] = np.where(counts, named @ likeness.T / counts.clip(1), 1)[order]
        return confusions

    def evidence(self, nouns: list[str], trust: Array) -> tuple[Array, Array]:
        """What the labels give each slot for each noun [nouns, slots], and the share left to the encoder."""
        given = np.zeros((len(self.room), len(nouns)), np.float32)
        np.maximum.at(
            given, self._slots, np.stack([self.fits(noun) for noun in nouns], 1) * trust[:, None].astype("f4")
        )
        left = np.ones(len(self.room), np.float32)
        np.minimum.at(left, self._slots, 1 - trust)
        return given.T, np.where([[self.speak_of(noun)] for noun in nouns], left, 1)

    def speak_of(self, noun: str) -> bool:
        """Whether the labels can say what is not a `noun`. They know nothing of a word that was taught since."""
        return not self.vocabulary.is_taught(noun) or self.closest_match(noun) > Match.BROADER

    def revise(self, classes: Array, trust: Array) -> None:
        """Move the encoder's probabilities [slots, classes] towards the labels that it has a class for."""
        named = self._classes == 1
        weights = trust[:, None] * named.any(1, keepdims=True)
        classes[self._slots] += weights * (named / named.sum(1, keepdims=True).clip(1) - classes[self._slots])

    @cached_property
    def _classes(self) -> Array:
        """For each labelled object, how far its label applies to each competing class."""
        return self.vocabulary.share_table(self.names)[self._name_of, : self.vocabulary.spare_class + 1]

    def _matches(self, noun: str) -> Array:
        if noun == ANY_OBJECT:
            found = [Match.NONE if name.rpartition(" ")[2] in lexicon.BACKDROPS else Match.EXACT for name in self.names]
        else:
            found = [self.vocabulary.taxonomy.match(noun, name) for name in self.names]
        return np.array(found, int)[self._name_of]

    def _fits(self, noun: str) -> Array:
        matches = self.matches(noun) * self.speak_of(noun)
        is_best = matches == matches.max(initial=0)
        if self.vocabulary.knows(noun):  # where labels may be wrong, the object meant may well have a wrong one
            is_best &= np.isnan(self._scores) | (matches >= Match.SAME)
        return np.where(is_best, _AS_BEST[matches], _AS_LESSER[matches])
