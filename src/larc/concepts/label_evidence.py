"""The arithmetic of labels: how far each is trusted, and what it then says of a noun."""

from functools import cached_property

import numpy as np

from larc.concepts.evidence import Support
from larc.concepts.labels import Labels
from larc.concepts.network import Network
from larc.language.taxonomy import Match
from larc.scene.geometry import Array


class LabelEvidence:
    """A label without a score is certain. One with a score is weighed, by Bayes' rule, against the object's shape."""

    def __init__(self, labels: Labels, by_shape: Array, network: Network) -> None:
        """`by_shape` is the encoder's belief [slots, classes]."""
        self._labels, self._constants = labels, network.config.constants
        self._fits = np.array([self._constants.lesser_label_fit, self._constants.best_label_fit], np.float32)
        self._confusions = self._mistaken_for(network.class_confusions()) if labels.are_scored else None
        trust = self._chance_of_being_right(by_shape)
        self._trust = trust.astype(np.float32)
        self._undecided = np.ones(len(labels.room), np.float32)
        np.minimum.at(self._undecided, labels.slots, (1 - trust).astype(np.float32))

    def likelihoods(self) -> Array | None:
        """Even a wrong label says what an object looks like."""
        return self._confusions

    def support(self, nouns: list[str]) -> Support:
        return Support(*np.array([self._one_support(noun) for noun in nouns]).swapaxes(0, 1))

    def revise(self, beliefs: Array) -> None:
        named, slots = self._classes == 1, self._labels.slots
        weights = self._trust[:, None] * named.any(1, keepdims=True)
        beliefs[slots] += weights * (named / named.sum(1, keepdims=True).clip(1) - beliefs[slots])

    def _one_support(self, noun: str) -> Array:
        labels, given = self._labels, np.zeros_like(self._undecided)
        if not labels.speak_of(noun):
            return np.array([given, np.ones_like(given)])
        matches = labels.matches(noun)
        is_best = matches == matches.max()
        if labels.are_scored and labels.vocabulary.knows(noun):  # the object meant may well have a wrong label
            is_best &= np.isnan(labels.scores) | (matches >= Match.SAME)
        np.maximum.at(given, labels.slots, self._fits[is_best.astype(int), matches] * self._trust)
        return np.array([given, self._undecided])

    def _chance_of_being_right(self, by_shape: Array) -> Array:
        """For each labelled object. A wrong label is likelier on an object that looks like the class named."""
        labels, constants = self._labels, self._constants
        if self._confusions is None:
            return np.full(len(labels.scores), constants.label_certainty)
        believed, is_learned = by_shape[labels.slots], self._classes.any(1)
        belief_in_label = (believed * (self._classes == 1)).sum(1) + constants.least_belief
        if_right = np.where(is_learned, belief_in_label, constants.neutral_belief)
        if_wrong = constants.neutral_belief * (believed * self._confusions[labels.slots]).sum(1)
        score = np.minimum(labels.scores, constants.highest_label_score)
        trust = score * if_right / (score * if_right + (1 - score) * if_wrong)
        return np.where(np.isnan(trust), constants.label_certainty, trust)

    def _mistaken_for(self, class_confusions: Array) -> Array:
        """How readily each class would be given each slot's scored label by mistake [slots, classes]; about 1."""
        labels = self._labels
        named = (self._classes == 1) & ~np.isnan(labels.scores)[:, None]
        counts = named.sum(1, keepdims=True)
        confusions = np.ones((len(labels.room), len(class_confusions)), np.float32)
        order = np.nan_to_num(labels.scores).argsort(kind="stable")  # of twins, the surer label stands
        confusions[labels.slots[order]] = np.where(counts, named @ class_confusions.T / counts.clip(1), 1)[order]
        return confusions

    @cached_property
    def _classes(self) -> Array:
        """For each labelled object, how far its label applies to each competing class."""
        labels = self._labels
        return labels.vocabulary.share_table(labels.names)[labels.name_of, : labels.vocabulary.spare_class + 1]
