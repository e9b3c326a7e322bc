"""What each object is taken to be: the encoder's belief from its shape, in the light of any other evidence."""

from collections.abc import Sequence
from functools import cached_property, lru_cache

import numpy as np

from larc.concepts.encoding import Encoding
from larc.concepts.evidence import Evidence, Support
from larc.concepts.label_evidence import LabelEvidence
from larc.concepts.labels import Labels
from larc.concepts.look_evidence import LookEvidence, Pictures
from larc.concepts.network import Network
from larc.concepts.vocabulary import Vocabulary
from larc.networks.arrays import Tensor, clamp, like, namespace, sigmoid, softmax, to_numpy, total
from larc.scene.geometry import Array


class NounScores:
    """For R rooms of N slots. The learned nouns compete; a taught noun stands alone."""

    def __init__(
        self, network: Network, vocabulary: Vocabulary, encoding: Encoding, labels: Sequence[Labels | None]
    ) -> None:
        self._network, self._vocabulary, self._encoding = network, vocabulary, encoding
        self._by_shape = softmax(encoding.class_logits)
        self._evidence: list[tuple[int, int, Evidence]] = []  # with its room, and that room's number of slots
        for room, its in enumerate(labels):
            if its and (pictures := Pictures.of(its.room)):  # first, so that labels have the last word
                looks = LookEvidence(pictures, vocabulary, to_numpy(self._by_shape)[room])
                self._evidence.append((room, len(its.room), looks))
            if its and its.names:
                told = LabelEvidence(its, to_numpy(self._by_shape)[room], network)
                self._evidence.append((room, len(its.room), told))
        self._kept = lru_cache(maxsize=1024)(lambda noun: self._probabilities([noun], np.zeros(1, int))[0])

    @cached_property
    def beliefs(self) -> Array:
        """The probabilities [R, N, nouns + 1] of the competing classes, with all the evidence."""
        beliefs = to_numpy(self._competing).copy()
        for room, slots, evidence in self._evidence:
            evidence.revise(beliefs[room, :slots])
        return beliefs

    @cached_property
    def logits(self) -> Tensor:
        """[R, N, classes], with the taught nouns."""
        taught, logits = self._network.taught_nouns, self._encoding.class_logits
        if taught is None:
            return logits
        xp = namespace(logits)
        traits = xp.concat([self._encoding.appearance, like(self.beliefs, logits)], axis=-1)
        return xp.concat([logits, taught(traits)], axis=-1)

    @cached_property
    def classes(self) -> Tensor:
        """The encoder's probabilities [R, N, classes], with the taught nouns."""
        if self._network.taught_nouns is None:
            return self._competing
        taught = sigmoid(self.logits[..., self._competing.shape[-1] :])
        return namespace(taught).concat([self._competing, taught], axis=-1)

    def seen_as(self, nouns: list[str], room: Array) -> Tensor:
        """The encoder's probability [nouns, N] that each noun names each slot of its own `room`."""
        return named_by(nouns, room, self.classes, self._vocabulary)

    def support(self, nouns: list[str], room: Array) -> Support:
        """What the other evidence says of each noun, in its own `room`."""
        shape = len(nouns), self._by_shape.shape[1]
        given, undecided = np.zeros(shape, np.float32), np.ones(shape, np.float32)
        for index, slots, evidence in self._evidence:
            if (rows := np.flatnonzero(room == index)).size:
                its = evidence.support([nouns[row] for row in rows])
                given[rows, :slots] = its.given + its.undecided * given[rows, :slots]
                undecided[rows, :slots] *= its.undecided
        return Support(given, undecided)

    def probabilities(self, nouns: list[str], room: Array) -> Tensor:
        """The chance [nouns, N] that each noun names each slot of its own `room`, with all the evidence."""
        if self._network.is_frozen and len(self._by_shape) == 1:
            return np.array([self._kept(noun) for noun in nouns])
        return self._probabilities(nouns, room)

    def _probabilities(self, nouns: list[str], room: Array) -> Tensor:
        seen, (given, undecided) = self.seen_as(nouns, room), self.support(nouns, room)
        return like(given, seen) + like(undecided, seen) * seen

    @cached_property
    def _competing(self) -> Tensor:
        told = [
            (room, slots, its) for room, slots, source in self._evidence if (its := source.likelihoods()) is not None
        ]
        if not told:
            return self._by_shape
        weights = np.ones(self._by_shape.shape, np.float32)
        for room, slots, likelihoods in told:
            weights[room, :slots] *= likelihoods
        weighted = self._by_shape * like(weights, self._by_shape)
        return weighted / total(weighted)


def named_by(nouns: list[str], room: Array, classes: Tensor, vocabulary: Vocabulary) -> Tensor:
    """The chance [nouns, N] that each noun names each slot of its own `room`, from those of classes [R, N, classes]."""
    columns = {noun: column for column, noun in enumerate(dict.fromkeys(nouns))}
    shares = like(vocabulary.share_table([*columns]), classes)
    return clamp(classes @ shares.T, high=1)[room, :, np.array([columns[noun] for noun in nouns], int)]
