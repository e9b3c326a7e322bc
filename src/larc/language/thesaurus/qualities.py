"""Whether a word that is said agrees with the value of an attribute, or contradicts it."""

import re
from functools import lru_cache

from larc.language import wordnet
from larc.language.thesaurus.spelling import CACHED_NAMES
from larc.language.thesaurus.tables import Group, groups_by_name

_NEGATIONS = ("not", "non", "no", "never")
_ADJECTIVE_ENDINGS = ("en", "y")  # "golden", "rusty"
_SHORTEST_STEM = 4
_LONGEST_VALUE = 3  # words, of a listed one


def plain_value(value: str) -> str:
    """A value in lower case, with only spaces between its words."""
    return " ".join(re.findall(r"[^\W_]+", value.lower()))


def is_material(word: str) -> bool:
    """Whether a word says what a thing is made of: "oak", "wooden", "stainless steel"."""
    return any(group.lineage()[-1].id == "material" for group in _groups(plain_value(word)))


def agrees(said: str, value: str) -> bool:
    """Whether `said` is true of a thing with this value. Both are plain."""
    (said, is_said_denied), (value, is_value_denied) = _denial(said), _denial(value)
    if is_said_denied and is_value_denied:
        return _implies(said, value)
    if is_said_denied:
        return _excludes(said, value)
    if is_value_denied:
        return _excludes(said, value) and all(group.lineage()[-1].id != "material" for group in _groups(said))
    return _implies(value, said)


def contradicts(said: str, value: str) -> bool:
    """Whether `said` is false of a thing with this value. Both are plain."""
    (said, is_said_denied), (value, is_value_denied) = _denial(said), _denial(value)
    if is_said_denied and is_value_denied:
        return False
    if is_said_denied or is_value_denied:
        return _implies(value, said) if is_said_denied else _implies(said, value)
    return _excludes(said, value)


def _implies(value: str, said: str) -> bool:
    if not said or not value:
        return False
    if said.replace(" ", "") == value.replace(" ", ""):
        return True
    terms = _terms(value)
    return all(any(_term_implies(term, wanted) for term in terms) for wanted in _terms(said))


def _term_implies(term: str, wanted: str) -> bool:
    held, meant = _groups(term), _groups(wanted)
    if not held or not meant:
        return bool(_stems(term) & _stems(wanted))
    if meant[0] in held:
        return True
    return meant[0] in held[0].lineage() or held[0] in meant[0].stands_for()


def _excludes(said: str, value: str) -> bool:
    if _implies(value, said):
        return False
    if said == f"un{value}" or value == f"un{said}":
        return True
    wanted, held = _choices(said), _choices(value)
    return any(wanted[heading].isdisjoint(held[heading]) for heading in wanted.keys() & held.keys())


def _choices(value: str) -> dict[str, set[str]]:
    """Under each heading that a value speaks of, which of the exclusive groups it is in."""
    chosen: dict[str, set[str]] = {}
    for group in (group for term in _terms(value) for group in _groups(term)):
        *_, choice, heading = group.lineage()
        chosen.setdefault(heading.id, set()).add(choice.id)
    return chosen


@lru_cache(maxsize=CACHED_NAMES)
def _terms(value: str) -> list[str]:
    """A value's words, with each listed phrase kept whole, so that "half full" is not "full"."""
    words, terms, start = value.split(), [], 0
    while start < len(words):
        ends = range(start + _LONGEST_VALUE, start, -1)
        end = next((end for end in ends if _groups(" ".join(words[start:end]))), start + 1)
        terms.append(" ".join(words[start:end]))
        start = end
    return terms


def _groups(term: str) -> list[Group]:
    return [group for group in groups_by_name("qualities").get(term, []) if group.parent]


def _denial(value: str) -> tuple[str, bool]:
    first, _, rest = value.partition(" ")
    return (rest, True) if rest and first in _NEGATIONS else (value, False)


def _stems(word: str) -> set[str]:
    """The word, and what it is formed from: "rust" for "rusty" and "rusted"."""
    bases = {base for part in (wordnet.NOUN, wordnet.VERB) for base in wordnet.base_forms(word, part)}
    if wordnet.ADJECTIVE in wordnet.parts_of_speech(word):
        bases |= {word.removesuffix(ending) for ending in _ADJECTIVE_ENDINGS}
    return {word} | {base for base in bases if len(base) >= _SHORTEST_STEM}
