"""How one noun bears on another: the same thing, a kind of it, or a look-alike."""

from collections.abc import Container, Iterator
from functools import cache, cached_property, lru_cache

from larc.language.rules import DEFAULT_RULES, Rules, read_rules
from larc.language.thesaurus import purposes, qualities
from larc.language.thesaurus.matching import Match, Matcher
from larc.language.thesaurus.meanings import Thesaurus, general_thesaurus
from larc.language.thesaurus.spelling import is_word
from larc.language.words import plain_name, singular, slips

__all__ = ["ANY_OBJECT", "Match", "Taxonomy"]

ANY_OBJECT = "object"


class Taxonomy:
    """A model's rules name its classes. Labels are matched by the thesaurus, and by what a user's rules add to it."""

    def __init__(self, rules: Rules) -> None:
        self._rules = rules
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
        """The known concept that a noun names, or else the narrowest one that covers it, or else a synonym."""
        covering = next((concept for concept in self.lineage(noun) if concept in known), None)
        return covering or next((concept for concept in self._synonyms(noun) if concept in known), None)

    def serves(self, purpose: str, label: str) -> float:
        """How well a thing serves a use, from 0 to 1. From 0.5 up, it may be handed over.

        Args:
            purpose: the words of the use, as said: "boil water in", "dry my hands with".
            label: the thing's label.
        """
        return purposes.fitness(purpose, self._thesaurus.meaning(plain_name(label)))

    def is_material(self, word: str) -> bool:
        """Whether a word says what a thing is made of: "oak", "wooden", "stainless steel"."""
        return qualities.is_material(word)

    def same_quality(self, said: str, value: str) -> bool:
        """Whether a word is true of a thing whose attribute has this value: "metallic" of "steel"."""
        said, value = qualities.plain_value(said), qualities.plain_value(value)
        if qualities.agrees(said, value):
            return True
        wanted, held = self._thesaurus.meaning(said), self._thesaurus.meaning(value)
        is_stuff = wanted.is_listed and held.is_listed and not (self.is_material(said) or self.is_material(value))
        return is_stuff and bool(wanted.own & (held.own | held.above))  # "soda" of "Coca-Cola"

    def opposed(self, said: str, value: str) -> bool:
        """Whether a word is false of a thing whose attribute has this value: "open" of "shut", "wooden" of "glass"."""
        return qualities.contradicts(qualities.plain_value(said), qualities.plain_value(value))

    @cached_property
    def _thesaurus(self) -> Thesaurus:
        # The bundled rules put a poster with the paintings, which suits learning. The thesaurus tells them apart.
        if self._rules.text == DEFAULT_RULES.read_text(encoding="utf-8"):
            return general_thesaurus()
        bundled = _bundled_rules()
        return Thesaurus(_added(self._rules.aliases, bundled.aliases), _added(self._rules.kinds, bundled.kinds))

    @cached_property
    def _matcher(self) -> Matcher:
        return Matcher(self._thesaurus, self._rules.noun_synonyms)

    def _synonyms(self, noun: str) -> Iterator[str]:
        meaning = self._thesaurus.meaning(noun)
        if meaning.head and not meaning.is_listed:
            meaning = meaning.head
        return map(self.concept, (*sorted(meaning.own), *sorted(meaning.stands_for)))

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
        if not noun or not label:
            return Match.NONE
        said, labelled = self._thesaurus.meaning(noun), self._thesaurus.meaning(label)
        found = self._matcher.match(said, labelled)
        if _key(noun) == _key(label):
            # "the glasses" may be several of one glass, but what is labelled "glasses" is seldom a glass.
            return Match.BROADER if found < Match.BROADER and labelled.name != singular(label) else Match.SAME
        if self.concept(noun) == self.concept(label):
            return Match.SAME if found >= Match.NARROWER else max(found, Match.LOOK_ALIKE)
        if found < Match.BROADER and said.name == noun != singular(noun):  # "the glasses" may be wine glasses
            found = max(found, min(self.match(singular(noun), label), Match.BROADER))
        if found < Match.NARROWER and (_is_slip(noun, label) or _is_slip(label, noun)):
            return Match.SAME
        shared = set(singular(noun).split()) & set(singular(label).split())
        return max(found, Match.SHARED_WORD) if shared else found


@cache
def _bundled_rules() -> Rules:
    return read_rules()


def _added(table: dict[str, list[str]], bundled: dict[str, list[str]]) -> dict[str, list[str]]:
    added = {noun: [name for name in names if name not in bundled.get(noun, ())] for noun, names in table.items()}
    return {noun: names for noun, names in added.items() if names}


def _is_slip(typed: str, meant: str) -> bool:
    typed, meant = singular(typed), singular(meant)
    is_close = abs(len(typed) - len(meant)) <= 1 and typed[0] == meant[0]
    return is_close and not all(map(is_word, typed.split())) and typed in slips(meant)


def _key(noun: str) -> str:
    return singular(noun).replace(" ", "")
