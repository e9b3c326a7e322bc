"""The closed classes of spoken English, and what a room's labels and WordNet say of the open ones. Model-labelled."""

from collections.abc import Callable, Collection
from functools import lru_cache
from statistics import median
from typing import NamedTuple

from larc.language import lexicon, wordnet
from larc.language.english.tokens import Tokens, word_at
from larc.language.lexicon import Role
from larc.language.words import singular


def listed(words: str) -> frozenset[str]:
    return frozenset(word.replace("_", " ") for word in words.split())


ARTICLES = listed("the a an my your our his her their")
POINTERS = listed("this that these those")
INDEFINITE = listed("a an some any one two three four five six 2 3 4 5 6 another several")
DETERMINERS = ARTICLES | POINTERS | INDEFINITE | listed("each every all both either whichever")
PRONOUNS = listed("it them em")
PERSONS = listed("me us him her")
STAND_INS = listed("one ones")
UNNAMED = listed("something anything everything somewhere anywhere someplace whatever thing things stuff")
VAGUE = UNNAMED | listed("tool device object item place appliance gadget equipment spot what")
OPENINGS = listed("door doors doorway entrance gate stairs path way")
SUBJECTS = listed("i im ive id ill we weve you youre youll youve he she hes shes they theyre somebody someone nobody")
MODALS = listed("can could would will may might should must shall")
COPULAS = listed("is are was were am be isnt arent wasnt")
FINITE = COPULAS | (MODALS - {"can"}) | listed("has have had needs need keeps looks seems does doesnt wont got fell")
RELATIVES = listed("that which who whose where thats")
SURE_RELATIVES = RELATIVES - {"that"}  # which may point too
STOPS = listed(". ! ? ;")
PAUSES = STOPS | listed(", : - \u2013 \u2014 \u2026")
JOINERS = listed("and then but or so also now next first finally afterwards just instead & plus")
SUBORDINATORS = listed("because cause cos since so if when whenever while until unless before after once as")
PARTICLES = listed("up down on off out away back over in open shut closed around aside together through")
GOALS = listed("to into onto toward towards")
LOCATIVES = listed("""
    on in at inside within atop upon under underneath beneath below above over beside besides behind near by against
    between alongside along opposite across outside
""")
PLACE_OPENINGS = LOCATIVES | {"next"}
SOURCES = listed("from off out")
PREPOSITIONS = GOALS | LOCATIVES | SOURCES | listed("with without for of next through")
_BEFORE_TO = {
    "next": "beside",
    "adjacent": "beside",
    "close": "near",
    "closer": "near",
    "nearer": "near",
    "near": "near",
}
_RELATIONS = {"into": "in", "onto": "on", "toward": "to", "towards": "to", "by": "beside", "along": "against"}
_RELATIONS |= {"across": "on"}
_SIDES = {"left": "left", "right": "right", "front": "front", "side": "beside"}
_FIRST_WORDS = GOALS | LOCATIVES | {*_BEFORE_TO, "left", "right"}  # of a preposition
_CLOSED = (
    *(DETERMINERS, PRONOUNS, PERSONS, SUBJECTS, FINITE, RELATIVES, PAUSES, JOINERS, SUBORDINATORS, PREPOSITIONS),
    listed("not no there here its theres please very too do dont what how why"),
)
FUNCTION_WORDS = frozenset().union(*_CLOSED)
NO_CONTENT = FUNCTION_WORDS | {""}  # or no word at all
_MOSTLY = 0.5  # of a word's uses
_BULKY = 0.03  # cubic metres; more than is carried in one hand

Volumes = dict[int, float]  # by slot


class Nouns:
    """Which words name things. The room's own labels come first."""

    def __init__(
        self,
        names: Collection[str] = (),
        regions: Collection[str] = (),
        volumes: Callable[[str], Volumes] = lambda noun: {},
    ) -> None:
        """`volumes` gives those of the room's objects that a noun names."""
        self._region_words = frozenset(word for name in regions for word in name.split() if len(word) > 2)
        self._volumes = volumes
        self._last_words = frozenset(name.rpartition(" ")[2] for name in names) - FUNCTION_WORDS
        self.names = frozenset(map(singular, names))
        self.words = frozenset(singular(word) for name in names for word in name.split())

    def is_label(self, word: str) -> bool:
        return singular(word) in self.names

    def is_room(self, word: str) -> bool:
        return word in lexicon.ROOMS or (word in self._region_words and not self.is_label(word))

    def is_present(self, noun: str) -> bool:
        """Whether the room has such a thing, under any name."""
        return bool(self._volumes(noun))

    def count(self, noun: str) -> int | None:
        """How many such things the room has; None if it has no labels."""
        return len(self._volumes(noun)) if self.names else None

    def is_thing(self, word: str) -> bool:
        return word not in FUNCTION_WORDS and (self.is_label(word) or _is_thing(word))

    def is_compound(self, first: str, second: str) -> bool:
        compound = singular(f"{first} {second}")
        is_listed = compound in self.names or compound in lexicon.COMPOUNDS
        return is_listed or (second not in FUNCTION_WORDS and bool(wordnet.things_named(compound)))

    def are_alike(self, first: str, second: str) -> bool:
        """Whether one might be said in mistake for the other."""
        return self._is_bulky(first) == self._is_bulky(second)

    def are_same_kind(self, first: str, second: str) -> bool:
        """As "cup" and "coffee mug" are."""
        one, other = (singular(noun.rpartition(" ")[2]) for noun in (first, second))
        return bool(one) and (one == other or not self._volumes(first).keys().isdisjoint(self._volumes(second)))

    def ends_phrase(self, word: str) -> bool:
        """Whether a noun phrase may end with this word."""
        if word in PRONOUNS or word in STAND_INS or word in PERSONS or word in self._last_words or self.is_thing(word):
            return True
        return word.isalnum() and word not in FUNCTION_WORDS and not is_modifier(word) and _may_be_noun(word)

    def _is_bulky(self, noun: str) -> bool | None:
        volumes = self._volumes(noun)
        return median(volumes.values()) > _BULKY if volumes else None


@lru_cache(maxsize=1 << 14)
def _is_thing(word: str) -> bool:
    role = lexicon.ROLES.get(word) or lexicon.ROLES.get(singular(word))
    if role is not None:
        return role is Role.NOUN and word not in STAND_INS
    return wordnet.is_physical_thing(word) and wordnet.usage(word).get(wordnet.NOUN, 0) >= _MOSTLY


def _may_be_noun(word: str) -> bool:
    if lexicon.ROLES.get(word) in (Role.RELATION, Role.VERB, Role.FILLER, Role.FACING, Role.STANDING):
        return False
    usage = wordnet.usage(word)
    return not usage or (wordnet.NOUN in usage and not word.endswith("ing"))


@lru_cache(maxsize=1 << 14)
def is_modifier(word: str) -> bool:
    role = lexicon.ROLES.get(word)
    if role is not None:
        return role in (Role.QUALITY, Role.ORDINAL)
    return wordnet.usage(word).get(wordnet.ADJECTIVE, 0) >= _MOSTLY


@lru_cache(maxsize=1 << 14)
def is_manner(word: str) -> bool:
    """Whether a word is an adverb such as "gently"."""
    return word.endswith("ly") and wordnet.usage(word).get(wordnet.ADVERB, 0) >= _MOSTLY


def is_colour(word: str) -> bool:
    return lexicon.QUALITIES.get(word) in lexicon.COLORS


def opens_phrase(word: str) -> bool:
    """Whether a word can only be the first of a noun phrase."""
    return word in DETERMINERS or word.endswith("'s")


def awaits_noun(tokens: Tokens, end: int) -> bool:
    """Whether the words up to here end as "a cold" or "a washed" does."""
    start = end
    while (word := word_at(tokens, start - 1)) and (is_modifier(word) or _is_participle(word)):
        start -= 1
    is_named = start < end and (_is_thing(tokens[end - 1].word) or tokens[end - 1].word in lexicon.ALSO_NOUNS)
    return start < end and word in ("a", "an") and not is_named and wordnet.physical_share(tokens[end - 1].word) < 1


def _is_participle(word: str) -> bool:
    return word.endswith("ed") and wordnet.verb_base(word) not in (None, word)


class Preposition(NamedTuple):
    """One of one or more words, such as "on top of", with a noun phrase after it."""

    start: int
    end: int
    relation: str
    is_goal: bool  # it can only say where something goes


def prepositions(tokens: Tokens) -> list[Preposition]:
    """The prepositions of place and of goal, in order."""
    found, resume = [], 0
    for index, token in enumerate(tokens):
        if token.word in _FIRST_WORDS and index >= resume and (preposition := _preposition(tokens, index)):
            resume = preposition.end
            if _has_object(tokens, preposition.end):
                found.append(preposition)
    return found


def _preposition(tokens: Tokens, start: int) -> Preposition | None:
    word, after = tokens[start].word, word_at(tokens, start + 1)
    if word in _BEFORE_TO and after == "to":
        return Preposition(start, start + 2, _BEFORE_TO[word], False)
    if (word, after) == ("across", "from"):
        return Preposition(start, start + 2, "opposite", False)
    if word in ("left", "right") and after == "of":
        return Preposition(start, start + 2, word, False)
    if word not in GOALS and word not in LOCATIVES:
        return None
    if word == "to" and lexicon.ROLES.get(word_at(tokens, start - 1)) is Role.RELATION:
        return None  # "closest to"
    if word in ("over", "across", "in", "on") and after in GOALS:
        return Preposition(start, start + 2, word if word in ("in", "on") else "to", True)
    relation = _RELATIONS.get(word) or lexicon.RELATIONS.get(word, word)
    end = first_place = start + 1 + (after == "the")
    while word_at(tokens, end) in lexicon.PLACES or word_at(tokens, end) in ("hand", "far", "very", "other"):
        end += 1
    if end > first_place and word_at(tokens, end) == "of":
        side = next((_SIDES[token.word] for token in tokens[first_place:end] if token.word in _SIDES), None)
        return Preposition(start, end + 1, side or relation, word in GOALS and not side)
    return Preposition(start, start + 1 + (after == "of"), relation, word in GOALS)


def _has_object(tokens: Tokens, index: int) -> bool:
    """False of "on the left", "on top" and a final "on"."""
    while (word := word_at(tokens, index)) in ARTICLES or word in lexicon.PLACES or word in ("hand", "far"):
        index += 1
    is_function_word = word in FUNCTION_WORDS and not (word in DETERMINERS or word in PRONOUNS or word in PERSONS)
    return bool(word) and (not is_function_word or word in ("there", "here", "next"))


def head_noun(tokens: Tokens, nouns: Nouns) -> tuple[int, int]:
    """Where the noun of the first noun phrase starts and ends, such as "coffee table". Empty if there is none."""
    end = 0
    while end < len(tokens) and (opens_phrase(tokens[end].word) or tokens[end].word == "of"):
        end += 1
    body = end
    while end < len(tokens) and not _ends_noun(tokens, end, body, nouns):
        end += 1
    start = end - 1
    while start > body and (
        nouns.is_compound(tokens[start - 1].word, tokens[start].word)
        or (nouns.is_thing(tokens[start - 1].word) and not nouns.is_room(tokens[start - 1].word))
    ):
        start -= 1
    return (start, end) if end > body else (end, end)


def head_word(tokens: Tokens, nouns: Nouns) -> str:
    """The last word of the first noun phrase's noun; empty if there is none."""
    start, end = head_noun(tokens, nouns)
    return tokens[end - 1].word if end > start else ""


def _ends_noun(tokens: Tokens, index: int, body: int, nouns: Nouns) -> bool:
    word = tokens[index].word
    if word in FUNCTION_WORDS:
        is_described = is_modifier(tokens[index - 1].word) or tokens[index - 1].word in lexicon.PLACES
        return word != "one" or index == body or not is_described
    is_named = index > body and (nouns.is_thing(tokens[index - 1].word) or tokens[index - 1].word in STAND_INS)
    return is_named and not nouns.is_thing(word) and not nouns.is_compound(tokens[index - 1].word, word)
