"""Whether a noun is true of a box in a photo: by its label where that can say, and else by what it shows."""

from functools import lru_cache

import numpy as np

from larc.concepts.labels import Labels
from larc.language import wordnet
from larc.language.taxonomy import ANY_OBJECT, Match
from larc.language.words import singular
from larc.networks.arrays import softmax
from larc.photos import words
from larc.photos.crops import Crops
from larc.scene.geometry import Array
from larc.truth.degrees import ACCEPTED, DOUBTFUL, FALSE, LESSER_KIND, NO
from larc.truth.naming import Naming

# Each is a row of values, and the truth at each.
_BY_BELIEF = (0, 0.03, 0.15, 0.5), (0, FALSE, ACCEPTED, 1)  # the belief in a noun, against all the everyday ones
_OVER_A_DETECTOR = (
    (0.2, 0.4, 0.6, 0.9),
    (0, FALSE, ACCEPTED, 1),
)  # the same, where a detector has named the box otherwise
_DENIED = (0.6, 0.8), (1, DOUBTFUL)  # the belief in one other name, against the detector's
_OF_A_PERSON = (0, 0.08, 0.3, 0.6), (NO, FALSE, ACCEPTED, 1)  # the belief in some kinds of people, against the others
_AS_A_KIND = (-4, -2, 0, 1.5), (NO, FALSE, ACCEPTED, 1)  # a noun's log-odds against the broader word: kayak and boat
_PERSON = "person"
_NOUNS_KEPT = 1_024


class PhotoNouns:
    def __init__(self, labels: Labels, naming: Naming, crops: Crops) -> None:
        self._labels, self._naming, self._crops = labels, naming, crops
        self._match, self._nothing = labels.vocabulary.taxonomy.match, np.zeros(len(labels.room), np.float32)
        self._detectable = labels.room.scene.photo.detectable if labels.room.scene.photo else ()

    def truth(self, noun: str) -> tuple[Array, bool]:
        """The noun's truth [N], and whether anything but labels had a say."""
        told, is_by_attribute = self._naming.truth(noun, self._nothing)
        if noun == ANY_OBJECT:
            return np.where(self._naming.is_labelled, told, 1), True
        if is_by_attribute and told.max() >= ACCEPTED:
            return told, True
        first, _, last = singular(noun).rpartition(" ")
        seen = self._as_a_person(first, last) if last in words.PEOPLE else self._as_a_thing(singular(noun), told)
        return (told, is_by_attribute) if seen is None else (np.where(np.isnan(seen), told, seen), True)

    def may_be_missed(self, noun: str) -> bool:
        """Whether the photo may well show a thing of that name, though it has no box."""
        return words.is_unboxed(noun) or (bool(self._detectable) and not self._is_detectable(noun))

    def _as_a_thing(self, noun: str, told: Array) -> Array | None:
        """NaN for a box whose label has the last word, and None if all do."""
        is_labelled, seen = self._naming.is_labelled, np.full(len(told), np.nan, np.float32)
        if not is_labelled.all():
            seen[~is_labelled] = np.maximum(told, np.interp(self._belief(noun), *_BY_BELIEF))[~is_labelled]
        # A man's box shows his shirt, and the grass behind him, but is the box of neither.
        if words.is_unboxed(noun):
            return None if is_labelled.all() else seen
        if self._detectable:
            seen = self._beside_the_detector(noun, told)
        for name in self._labels.names if told.max() < LESSER_KIND else ():
            if self._match(noun, name) == Match.BROADER:
                slots = self._labelled(name)
                seen[slots] = self._as_a_kind(noun, name)[slots]
        return None if np.isnan(seen).all() else seen

    def _beside_the_detector(self, noun: str, told: Array) -> Array:
        """A detector has only so many names, and mistakes those: it calls a goat a sheep, and a black dog a cat."""
        seen = told.copy()
        for name in self._labels.names:
            slots = self._labelled(name)
            if self._match(_PERSON, name) >= Match.SAME:  # of which it is sure, and whose box shows all that they hold
                continue
            if self._match(noun, name) >= Match.NARROWER:
                seen[slots] = np.minimum(told, np.interp(self._doubt(name), *_DENIED))[slots]
            elif _is_akin(noun, name):
                seen[slots] = np.maximum(told, np.interp(self._belief(noun), *_OVER_A_DETECTOR))[slots]
        return seen

    def _as_a_person(self, first: str, last: str) -> Array | None:
        """A box that is labelled "person" may show a man or a girl. One that is labelled "man" shows a man."""
        is_person, kinds = self._nothing.copy(), words.PEOPLE[last]
        for name in self._labels.names:
            if singular(name).rpartition(" ")[2] not in words.PEOPLE and self._match(_PERSON, name) >= Match.NARROWER:
                is_person[self._labelled(name)] = 1
        is_open = (is_person > 0) | ~self._naming.is_labelled
        if not is_open.any():
            return None
        if not self._naming.all_labelled:
            is_person = np.where(self._naming.is_labelled, is_person, np.interp(self._belief(_PERSON), *_BY_BELIEF))
        beliefs = softmax(self._crops.logits(words.KINDS_OF_PEOPLE)) @ np.isin(words.KINDS_OF_PEOPLE, kinds)
        truth = np.minimum(is_person, np.interp(beliefs, *_OF_A_PERSON))
        if first and not (first in words.OF_ANY_CHILD and "man" not in kinds and "woman" not in kinds):
            truth = np.minimum(truth, self._as_a_kind(f"{first} {last}", last))
        return np.where(is_open, truth, np.nan)

    def _belief(self, noun: str) -> Array:
        """The chance [N] that the noun, or a kind of it, is the best name for each box. A broader word is no rival."""
        matches = {other: self._match(noun, other) for other in words.EVERYDAY if other != noun}
        others = [other for other, match in matches.items() if match != Match.BROADER]
        names = [noun, *words.KINDS_OF_PEOPLE] if noun == _PERSON else [noun]
        is_meant = [True] * len(names) + [matches[other] >= Match.NARROWER for other in others]
        return softmax(self._crops.logits([*names, *others])) @ np.array(is_meant)

    def _doubt(self, label: str) -> Array:
        """The chance [N] of the likeliest other name of the label's own sort: another animal, for "sheep"."""
        others = [other for other in words.EVERYDAY if self._match(label, other) < Match.LOOK_ALIKE]
        is_akin = [False, *(_is_akin(label, other) for other in others)]
        return (softmax(self._crops.logits([label, *others])) * is_akin).max(1)

    def _as_a_kind(self, noun: str, broader: str) -> Array:
        logits = self._crops.logits([noun, singular(broader)])
        return np.interp(logits[:, 0] - logits[:, 1], *_AS_A_KIND)

    def _labelled(self, name: str) -> Array:
        labels = self._labels
        slots = labels.slots[labels.name_of == labels.names.index(name)]
        return slots[self._naming.is_labelled[slots]]

    def _is_detectable(self, noun: str) -> bool:
        return any(self._match(noun, name) >= Match.NARROWER for name in self._detectable)


@lru_cache(maxsize=_NOUNS_KEPT)
def _sort_of(noun: str) -> str:
    """Such as "animal", "food" or "artifact"; empty for a word that names no thing."""
    senses = wordnet.things_named(noun) or wordnet.things_named(noun.rpartition(" ")[2])
    return senses[0][0].category if senses and wordnet.is_physical_thing(noun) else ""


def _is_akin(noun: str, other: str) -> bool:
    return _sort_of(noun) == _sort_of(other) != ""
