"""Whether a noun is true of an object."""

import numpy as np

from larc.concepts.config import Constants
from larc.concepts.labels import Labels
from larc.language import lexicon, wordnet
from larc.language.taxonomy import ANY_OBJECT, Match
from larc.scene.geometry import Array
from larc.truth.attributes import Attributes
from larc.truth.degrees import ACCEPTED, DOUBTFUL, FALSE, LESSER, LESSER_KIND, NO
from larc.truth.regions import Regions, is_room_word

WEAK_SCORE = 0.35  # a label scored below this is only a hint, and shape has its say
# Beside a thing that is labelled with a noun, the belief that another needs: the less alike in size, the more.
_SIZE_RATIOS, _BELIEFS_NEEDED = (1.3, 1.6), (0.4, 0.9)
_SIZE_SLACK = 0.1  # metres, so that thin sides do not decide
_SUREST_GUESS = 0.95 * ACCEPTED  # the most truth that a shape has, to a model that does not trust shapes
OUTNAMED = 0.25  # what is left of its truth, and of its chance, if it has not that belief


class Naming:
    """A label is taken at its word, however it is scored, unless the score is weak. Without one, shape decides."""

    def __init__(self, labels: Labels, attributes: Attributes, regions: Regions, constants: Constants) -> None:
        self._labels, self._attributes, self._regions = labels, attributes, regions
        self._beliefs = [0, constants.doubtful_noun, constants.accepted_noun, 1]
        self._trusts_shapes = constants.trusts_shapes or bool(labels.room.scene.photo)  # where crops name the boxes
        self._is_strong = ~(labels.scores < WEAK_SCORE)
        self.is_labelled = np.zeros(len(labels.room), bool)
        self.is_labelled[labels.slots[self._is_strong]] = True
        self.all_labelled = bool(self.is_labelled.all())
        self.has_no_label = np.bincount(labels.slots, minlength=len(labels.room)) == 0

    def truth(self, noun: str, beliefs: Array) -> tuple[Array, bool]:
        """The noun's truth [N], and whether the scene told more of it than labels do.

        `beliefs` are the model's own probabilities [N] that the noun names each slot.
        """
        truth, is_told = self._truth(noun, beliefs)
        if noun != ANY_OBJECT or not (layout := self._labels.room.layout).has_detections:
            return truth, is_told
        # Any shape is an "object", but a box that the detector doubts may hold none.
        chances = np.where(self.is_labelled, 1, np.nan_to_num(layout.objectness[0], nan=1))
        return np.minimum(truth, self._as_truth(chances)), True

    def _as_truth(self, beliefs: Array) -> Array:
        return np.interp(beliefs, self._beliefs, [0, FALSE, ACCEPTED, 1]).astype(np.float32)

    def doubts_shapes(self, noun: str) -> bool:
        """Whether the model cannot tell the noun by shape. One that was taught is known from the user's own rooms."""
        return not (self._trusts_shapes or self._labels.vocabulary.is_taught(noun))

    def _by_shape(self, noun: str, beliefs: Array) -> Array:
        if not self.doubts_shapes(noun):
            return self._as_truth(beliefs)
        return (np.interp(beliefs, [0, 1], [FALSE, _SUREST_GUESS]) * self.has_no_label).astype(np.float32)

    def _truth(self, noun: str, beliefs: Array) -> tuple[Array, bool]:
        labels, by_shape = self._labels, self._by_shape(noun, beliefs)
        if not (labels.names and labels.speak_of(noun)):
            kind = self._attributes.kind(noun)
            return (kind, True) if kind.any() else (by_shape, False)
        told: Array | None = None
        by_label = self._by_label(noun)
        if noun == ANY_OBJECT and self._regions.boxed:
            by_label[list(self._regions.boxed)], told = 0, by_label
        elif labels.closest_match(noun) < Match.NARROWER:
            told = kind if (kind := self._attributes.kind(noun)).any() else self._as_compound(noun)
        elif labels.closest_match(noun) < Match.SAME and self._regions.listed and " " in noun:
            told = self._as_compound(noun)
        by_label = by_label if told is None else told
        if self.all_labelled and not labels.are_scored:
            return by_label, told is not None
        # A score leaves room for the label to be wrong, but shape alone is then not enough to act on.
        mislabelled = DOUBTFUL * (by_shape > LESSER) * (by_label.max() < ACCEPTED)
        if " " in noun and (told is not None or not self._is_usual(noun)):  # a shape says nothing of the first word
            mislabelled = mislabelled * 0
        weakly = np.maximum(
            by_shape * np.where(self.outnamed(noun, beliefs), OUTNAMED, 1), np.minimum(by_label, DOUBTFUL)
        )
        return np.where(self.is_labelled, np.maximum(by_label, mislabelled), weakly).astype(
            np.float32
        ), told is not None

    def outnamed(self, noun: str, beliefs: Array) -> Array:
        """The unlabelled slots [N] that give way to one which is labelled with the noun, for certain."""
        labels = self._labels
        if self.all_labelled or noun == ANY_OBJECT or not labels.names:
            return np.zeros(len(beliefs), bool)
        named = labels.slots[(labels.matches(noun) >= Match.SAME) & np.isnan(labels.scores)]
        if not named.size:
            return np.zeros(len(beliefs), bool)
        size = labels.room.layout.size[0]
        sides = np.log(np.column_stack([np.sort(size[:, :2]), size[:, 2]]) + _SIZE_SLACK)
        ratios = np.exp(np.abs(sides[:, None] - sides[named]).max(2).min(1))
        return ~self.is_labelled & (beliefs < np.interp(ratios, _SIZE_RATIOS, _BELIEFS_NEEDED))

    def is_look_alike(self, noun: str) -> bool:
        """Whether the nearest that the room has is something that people take for it."""
        is_told = self._attributes.kind(noun).any() or not self.all_labelled
        return self._labels.closest_match(noun) == Match.LOOK_ALIKE and not is_told

    def _by_label(self, noun: str) -> Array:
        labels = self._labels
        matches = labels.matches(noun)
        best = Match(matches.max())
        by_match = np.zeros(len(Match), np.float32)
        by_match[Match.NARROWER :] = LESSER_KIND
        by_match[Match.LOOK_ALIKE : Match.NARROWER] = NO, DOUBTFUL if self._is_usual(noun) else NO
        by_match[best] = (
            self._as_broader(noun)
            if best == Match.BROADER
            else DOUBTFUL
            if best == Match.LOOK_ALIKE
            else best > Match.BROADER
        )
        return self.by_slot(by_match[matches])

    def _as_compound(self, noun: str) -> Array | None:
        """For "shampoo bottle" or "bedroom lamp", where the scene can tell the first words of the last."""
        words = noun.split()
        for cut in range(1, len(words)):
            first, rest = " ".join(words[:cut]), " ".join(words[cut:])
            if self._labels.closest_match(rest) >= Match.NARROWER:
                is_room = self._regions.called(first) or (is_room_word(first) and self._regions.listed)
                told = self._regions.truth(first) if is_room else self._attributes.quality(first)
                if told is None:
                    return None
                # An office chair may stand anywhere.
                least = DOUBTFUL * (self._is_usual(noun) and not self._regions.called(first))
                return np.minimum(self._by_label(rest), np.maximum(told, least))
        return None

    def _as_broader(self, noun: str) -> float:
        """The label says less than the noun. A chair will do for "office chair"; a bottle not for "pill bottle"."""
        first, _, last = noun.rpartition(" ")
        if not first:  # "armchair" is plainly a chair, where a table may well be no desk
            return LESSER if any(noun.endswith(name) for name in self._labels.names) else DOUBTFUL
        labels, match = self._labels, self._labels.vocabulary.taxonomy.match
        # A bin will do for "trash can", which is a trash bin; a table not for "kitchen counter".
        if labels.closest_match(last) < Match.SAME and all(
            match(noun, f"{first} {name}") < Match.SAME for name in labels.names
        ):
            return DOUBTFUL
        names_a_kind = wordnet.is_physical_thing(first) and first not in lexicon.QUALITIES
        return DOUBTFUL if names_a_kind and not (self._is_usual(noun) or is_room_word(first)) else LESSER

    def _is_usual(self, noun: str) -> bool:
        vocabulary = self._labels.vocabulary
        return vocabulary.has_concept(noun) or vocabulary.taxonomy.is_listed(vocabulary.taxonomy.concept(noun))

    def by_slot(self, by_object: Array) -> Array:
        truth = np.zeros(len(self._labels.room), np.float32)
        np.maximum.at(truth, self._labels.slots, by_object)
        return truth
