"""How well a thing serves a purpose, such as "boil water in"."""

import re
from functools import cache, lru_cache
from typing import NamedTuple

from larc.language import wordnet
from larc.language.thesaurus import senses
from larc.language.thesaurus.meanings import Meaning, general_thesaurus
from larc.language.thesaurus.spelling import CACHED_NAMES, listed_name
from larc.language.thesaurus.tables import rows, things

MADE_FOR, NAMED_FOR, AT_A_PINCH, PERHAPS = 1.0, 0.8, 0.6, 0.3

_PREPOSITIONS = frozenset({"with", "in", "into", "on", "at", "from", "of", "off", "under", "by", "through"})
_SAME_PREPOSITION = {"onto": "on", "upon": "on", "inside": "in", "using": "with"}
_IDLE = frozenset(
    {"a", "an", "the", "my", "your", "our", "his", "her", "their", "this", "that", "these", "those", "some", "any"}
    | {"it", "them", "i", "you", "we", "can", "could", "to", "up", "down", "and", "please", "something", "anything"}
    | {"thing", "things", "stuff", "use", "used", "is", "are", "am", "be", "so", "for", "bit", "little", "while", "now"}
)
_VAGUE = frozenset({"food", "drink"})
_VAGUE_WEIGHT = 0.9  # "pour tea into" is about tea, before it is about a drink or about "into"
_LONGEST_PURPOSE = 24  # words


class _Use(NamedTuple):
    slots: tuple[frozenset[str], ...]
    is_bare: bool  # it holds only if no more is said
    things: tuple[str, ...]

    @property
    def weight(self) -> float:
        return sum(_VAGUE_WEIGHT if slot <= _PREPOSITIONS or slot & _VAGUE else 1 for slot in self.slots[1:])


class _Purpose(NamedTuple):
    verb: str
    objects: list[frozenset[str]]  # for each further word, its forms and the kinds that it is of
    things: list[str]  # what the table says serves it, with the table's marks


def fitness(purpose: str, thing: Meaning) -> float:
    """From 0 to 1. `purpose` is the words of the use, as said."""
    read = _read(purpose)
    if not read.verb:
        return 0.0
    kinds = thing.own | thing.above
    if thing.contents:
        kinds |= thing.contents.own | thing.contents.above
    if any(entry[1:] in kinds for entry in read.things if entry.startswith("-")):
        return 0.0
    fits = [_listed_fit(entry, thing.own, kinds) for entry in read.things]
    return max([*fits, _fit_by_name(read, thing), _fit_by_definition(read, thing)])


def _listed_fit(entry: str, own: frozenset[str], kinds: frozenset[str]) -> float:
    if entry.strip("=?") not in (own if entry.startswith("=") else kinds):
        return 0.0
    return AT_A_PINCH if entry.endswith("?") else MADE_FOR


def _fit_by_name(purpose: _Purpose, thing: Meaning) -> float:
    """A laminator laminates, a key cutter cuts keys, and a polishing cloth polishes."""
    *front, last = thing.name.split() or [""]
    stem = re.sub("[eo]r$", "", last)
    is_tool = not thing.is_kind_of(["person", "animal"])
    if is_tool and stem != last and wordnet.verb_base(stem + "ing") == purpose.verb:
        if front and any(_forms(front[-1]) & forms for forms in purpose.objects):
            return NAMED_FOR
        return _unless_doubted(purpose, is_specialised=bool(front and purpose.objects))
    is_named = any(word.endswith("ing") and wordnet.verb_base(word) == purpose.verb for word in front)
    return _unless_doubted(purpose, is_specialised=False) if is_named else 0.0


def _fit_by_definition(purpose: _Purpose, thing: Meaning) -> float:
    """By WordNet's definition: a gimlet is "for boring holes"."""
    sense = thing.sense or senses.sense_of_listed(thing.name)
    best = 0.0
    for first, *rest in map(str.split, sense.purposes if sense else ()):
        if purpose.verb in wordnet.base_forms(first, wordnet.VERB):
            named = {form for word in rest if word not in _IDLE | _PREPOSITIONS for form in _forms(word)}
            is_shared = any(named & forms for forms in purpose.objects)
            if is_shared and not (thing.is_listed and purpose.things):
                return AT_A_PINCH
            best = max(best, min(AT_A_PINCH, _unless_doubted(purpose, is_specialised=bool(purpose.objects))))
    return best


def _unless_doubted(purpose: _Purpose, is_specialised: bool) -> float:
    """A shared verb is not enough where the table knows better, or the thing is for something else."""
    return PERHAPS if purpose.things or is_specialised else NAMED_FOR


@lru_cache(maxsize=CACHED_NAMES)
def _read(purpose: str) -> _Purpose:
    words = [_SAME_PREPOSITION.get(word, word) for word in re.findall(r"[^\W_]+", purpose.lower())][:_LONGEST_PURPOSE]
    telling = [at for at, word in enumerate(words) if word not in _PREPOSITIONS and not _is_idle(words, at)]
    if not telling:
        return _Purpose("", [], [])
    verb = wordnet.verb_base(words[telling[0]]) or words[telling[0]]
    objects = [_forms(words[at]) | _kinds(words, at) for at in telling[1:]]
    others = {word for word in words if word in ("up", "for")} | (_PREPOSITIONS & {words[-1]})
    said = others.union(*objects)
    # Only the verb, or a later one, opens a use: "water" does not in "boil water".
    verbs = [words[telling[0]], *(words[at] for at in telling[1:] if words[at - 1] in ("and", "to", "or"))]
    opening = frozenset[str]().union(*map(_forms, verbs))
    held = _holding(opening | (said & {"for"}), said, is_bare=not objects)
    if not held and wordnet.is_physical_thing(words[telling[-1]]):
        guesses = [thing for use in _holding(opening, said, is_bare=True) for thing in use.things]
        if guesses:  # what cuts will perhaps cut a sponge
            return _Purpose(verb, objects, [_at_a_pinch(thing) for thing in guesses if not thing.endswith("?")])
    if not held:  # "help with my headache"
        needs = [_forms(words[at]) for at in telling[1:] if not wordnet.is_physical_thing(words[at])]
        held = _holding(frozenset[str]().union(*needs), said, is_bare=False)
    most = max((use.weight for use in held), default=0)
    return _Purpose(verb, objects, [thing for use in held if use.weight == most for thing in use.things])


def _at_a_pinch(entry: str) -> str:
    return entry if entry.startswith("-") else entry + "?"


def _holding(opening: frozenset[str], said: set[str], is_bare: bool) -> list[_Use]:
    uses = (use for word in sorted(opening) for use in _uses().get(word, ()))
    return [use for use in uses if (is_bare or not use.is_bare) and all(slot & said for slot in use.slots[1:])]


def _is_idle(words: list[str], at: int) -> bool:
    is_noun = words[at] == "can" and at > 0 and words[at - 1] not in ("i", "you", "we")
    return words[at] in _IDLE and not is_noun


def _forms(word: str) -> frozenset[str]:
    bases = (
        base for part in (wordnet.NOUN, wordnet.VERB, wordnet.ADJECTIVE) for base in wordnet.base_forms(word, part)
    )
    return frozenset({word, *bases})


def _kinds(words: list[str], at: int) -> frozenset[str]:
    """All that the thing is which ends at this word, be it a compound."""
    pair = " ".join(words[at - 1 : at + 1])
    meaning = general_thesaurus().meaning(pair if listed_name(pair) else words[at])
    synonyms = (name for group in things(meaning.name) for name in group.names)
    return meaning.own.union(meaning.above, synonyms)


@cache
def _uses() -> dict[str, list[_Use]]:
    """By each word that may open them."""
    uses: dict[str, list[_Use]] = {}
    for row in rows("purposes"):
        written, serving = row.split(" = ")
        for text in written.split(" | "):
            slots = tuple(frozenset(slot.split("/")) for slot in text.removesuffix(" .").split())
            for word in slots[0]:
                uses.setdefault(word, []).append(_Use(slots, text.endswith("."), tuple(serving.split(", "))))
    return uses
