"""How one noun bears on another: the same thing, a kind of it, or a look-alike."""

from __future__ import annotations

from collections.abc import Container, Iterator
from enum import IntEnum
from functools import lru_cache

from larc.language import lexicon
from larc.language.rules import Rules
from larc.language.words import singular, slips

ANY_OBJECT = "object"


class Match(IntEnum):
    """What a label is to the noun that was said, from worst to best."""

    NONE = 0
    SHARED_WORD = 1  # "toilet paper" to "toilet"
    LOOK_ALIKE = 2  # "table" to "desk"
    BROADER = 3  # "chair" to "armchair"
    NARROWER = 4  # "armchair" to "chair"
    SAME = 5  # "couch" to "sofas"
    EXACT = 6


class Taxonomy:
    def __init__(self, rules: Rules) -> None:
        self._aliases = {
            _key(alias): singular(noun) for noun, names in rules.aliases.items() for alias in (noun, *names)
        }
        self._parents: dict[str, list[str]] = {}
        for noun, kinds in rules.kinds.items():
            for kind in kinds:
                self._parents.setdefault(self.concept(kind), []).append(self.concept(noun))
        self.look_alikes: dict[str, list[str]] = {}
        for group in rules.noun_synonyms:
            concepts = [self.concept(noun) for noun in group]
            for concept in concepts:
                self.look_alikes.setdefault(concept, []).extend(other for other in concepts if other != concept)
        self.match = lru_cache(maxsize=1 << 17)(self._match)
        self.lineage = lru_cache(maxsize=1 << 13)(self._lineage)

    def concept(self, noun: str) -> str:
        """One name for "sofa", "sofas" and "couch"."""
        return self._aliases.get(_key(noun)) or singular(noun)

    def is_listed(self, concept: str) -> bool:
        return _key(concept) in self._aliases or concept in self._parents or concept in self.look_alikes

    def nearest(self, noun: str, known: Container[str]) -> str | None:
        """The known concept that a noun names, or else the narrowest one that covers it."""
        return next((concept for concept in self.lineage(noun) if concept in known), None)

    def _lineage(self, noun: str) -> tuple[str, ...]:
        """The noun's concept, then ever broader ones."""
        found = [self.concept(noun)]
        for concept in found:  # grows as it goes
            broader = [*self._parents.get(concept, ()), *map(self.concept, self._heads(concept))]
            found.extend(other for other in dict.fromkeys(broader) if other not in found)
        return tuple(found)

    def _heads(self, concept: str) -> Iterator[str]:
        # The rules speak for a compound that they place: a trash can is a bin, and no can.
        if " " in concept and concept not in self._parents:
            yield concept.partition(" ")[2]

    def _match(self, noun: str, label: str) -> Match:
        if noun == label:
            return Match.EXACT
        said, labelled = self.lineage(noun), self.lineage(label)
        if _key(said[0]) == _key(labelled[0]):
            return Match.SAME
        if said[0] in labelled:
            return Match.NARROWER
        if labelled[0] in said:
            # A room that labels its tables would not call a nightstand one.
            endings = (self.concept(noun.split(" ", cut)[-1]) for cut in range(1, noun.count(" ") + 1))
            is_coarse = said[0].endswith(labelled[0]) or labelled[0] in (*endings, *lexicon.CATCH_ALLS)
            return Match.BROADER if is_coarse else Match.LOOK_ALIKE
        if said[0] not in lexicon.NOUNS and said[0] in slips(labelled[0]):
            return Match.SAME
        nearest = next((concept for concept in said if self.is_listed(concept)), said[-1])
        if nearest in labelled:  # "the glass table" may be the coffee table
            return Match.BROADER if labelled[0].endswith(nearest) else Match.LOOK_ALIKE
        if any(other in labelled[:2] for other in self.look_alikes.get(nearest, ())):
            return Match.LOOK_ALIKE
        shared = set(said[0].split()) & set(labelled[0].split())
        return Match.SHARED_WORD if shared else Match.NONE


def _key(noun: str) -> str:
    return singular(noun).replace(" ", "")
