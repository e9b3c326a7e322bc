"""What a label is to a noun, judged by their meanings."""

from collections.abc import Iterable
from enum import IntEnum
from functools import cache, lru_cache

from larc.language import wordnet
from larc.language.thesaurus import senses
from larc.language.thesaurus.meanings import Meaning, Names, Thesaurus
from larc.language.thesaurus.qualities import is_material
from larc.language.thesaurus.tables import rows, things

_MOST_STEPS_UP = 2  # in WordNet, to a label that is merely coarser; "structure" says nothing of a door
_PLACES = frozenset({"hospital", "house", "corner", "wall", "floor", "ceiling", "side", "end"})


class Match(IntEnum):
    """What a label is to the noun that was said, from worst to best. From NARROWER up, the noun is true of it."""

    NONE = 0
    SHARED_WORD = 1  # "toilet paper" to "toilet"
    LOOK_ALIKE = 2  # "stool" to "chair"
    BROADER = 3  # "chair" to "armchair": the noun may be true
    NARROWER = 4  # "armchair" to "chair"; also a label that usually means the noun, as "can" does "soda can"
    SAME = 5  # "couch" to "sofas"
    EXACT = 6


class Matcher:
    def __init__(self, thesaurus: Thesaurus, look_alikes: Iterable[list[str]]) -> None:
        """`look_alikes` are groups of nouns, which join the table's own."""
        self._meaning = thesaurus.meaning
        groups = [frozenset[str]().union(*map(thesaurus.things_named, group)) for group in look_alikes]
        self._look_alikes = [*_look_alikes(), *groups]
        self._families = frozenset[str]().union(*(group for group in _look_alikes() if len(group) == 1))
        self._taken_for = lru_cache(maxsize=1 << 10)(self._grouped_with)

    def match(self, noun: Meaning, label: Meaning) -> Match:
        """Never EXACT or SHARED_WORD, which are matters of spelling."""
        if noun.own & label.own:
            return Match.SAME
        if self._is_true(noun, label):
            return Match.NARROWER
        found = max(self._as_compound(noun, label), _by_wordnet(noun, label))
        if found < Match.BROADER and self._may_be_true(noun, label):
            return Match.BROADER
        return Match.LOOK_ALIKE if found < Match.LOOK_ALIKE and self._look_alike(noun, label) else found

    def _is_true(self, noun: Meaning, label: Meaning) -> bool:
        if noun.own & label.above or label.own & noun.stands_for or noun.name in label.called:
            return True
        if label.contents and not noun.contents:
            return self.match(noun, label.contents) >= Match.NARROWER
        if noun.contents and not label.contents:
            return self.match(noun.contents, label) >= Match.NARROWER
        whole = self._whole(noun)
        return whole is not None and self.match(whole, label) >= Match.NARROWER

    def _may_be_true(self, noun: Meaning, label: Meaning) -> bool:
        if noun.filed_under & (label.own | label.stands_for):
            return True
        return bool(label.own & noun.above or label.name in noun.called) and not self._whole(noun)

    def _whole(self, noun: Meaning) -> Meaning | None:
        """What the noun is a fixed part of: the fridge, for "fridge door"."""
        front, _, part = noun.name.rpartition(" ")
        if noun.is_listed or not front:
            return None
        whole = self._meaning(front)
        return whole if part in whole.parts else None

    def _as_compound(self, noun: Meaning, label: Meaning) -> Match:
        if not noun.head or self._whole(noun):
            return Match.NONE
        by_head = self.match(noun.head, label)
        if by_head >= Match.NARROWER and label.modifier:
            if set(noun.modifier.split()) <= set(label.modifier.split()):  # "leather chair", "leather armchair"
                return Match.NARROWER
            by_modifier = self.match(self._meaning(noun.modifier), self._meaning(label.modifier))
            if by_modifier >= Match.BROADER:  # "telly remote", "tv remote"
                return min(by_modifier, Match.NARROWER)
        # A glass table may be the coffee table, but a camera bag is no backpack.
        return Match.NONE if noun.is_listed or _names_a_kind(noun.modifier) else min(by_head, Match.BROADER)

    def _look_alike(self, noun: Meaning, label: Meaning) -> bool:
        if self._whole(noun):
            return False
        return not self._taken_for(self._usual_names(noun)).isdisjoint(self._usual_names(label))

    def _grouped_with(self, names: Names) -> Names:
        return frozenset[str]().union(*(group for group in self._look_alikes if names & group))

    def _usual_names(self, meaning: Meaning) -> Names:
        return meaning.own | meaning.stands_for | (meaning.above & self._families)


def _names_a_kind(modifier: str) -> bool:
    """Whether a compound's first words say what it is for, as "pill" does, and not only how it looks or where it is."""
    word = modifier.rpartition(" ")[2]
    if word in _PLACES or is_material(word) or "room" in senses.group_names(things(word)):
        return False
    return wordnet.is_physical_thing(word) and wordnet.usage(word).get(wordnet.ADJECTIVE, 0) < 1 / 2


def _by_wordnet(noun: Meaning, label: Meaning) -> Match:
    """For a word that the table lacks. Between two that it lists, WordNet's finer and older senses only mislead."""
    if not (noun.sense or label.sense) or (noun.sense and not senses.is_main_sense(noun.name, noun.sense)):
        return Match.NONE
    said, labelled = _sense(noun), _sense(label) or (label.head and _sense(label.head))
    if not said or not labelled or not labelled.parents:
        return Match.NONE
    if said in senses.ancestry(labelled) and not noun.is_listed:
        return Match.NARROWER
    if said == labelled:
        return Match.NARROWER if label.head else Match.SAME
    is_near = senses.ancestry(said).get(labelled, _MOST_STEPS_UP + 1) <= _MOST_STEPS_UP
    return Match.BROADER if is_near and label.sense else Match.NONE


def _sense(meaning: Meaning) -> wordnet.Thing | None:
    if not meaning.is_listed:
        return meaning.sense
    return senses.sense_of_listed(meaning.name) or senses.sense_of_listed(min(meaning.own))


@cache
def _look_alikes() -> list[Names]:
    return [frozenset(row.split(", ")) for row in rows("look_alikes")]
