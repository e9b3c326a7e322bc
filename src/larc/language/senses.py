"""The parts of a quality's or a relation's name, such as `not_above`, `second_left` or `supporting_two`."""

from __future__ import annotations

from functools import lru_cache
from typing import NamedTuple

from larc.language import lexicon

_COUNT_NAMES = {1: "one"} | {
    value: word for word, value in lexicon.NUMBERS.items() if word.isalpha() and word != "both"
}
_COUNTS = {word: value for value, word in _COUNT_NAMES.items()}


class Sense(NamedTuple):
    base: str
    negated: bool = False
    rank: int = 1  # 2 for "second from the left"
    owner: str = ""  # whose left: "own" (the anchor's), "my" or "your"
    anchors: int = 0  # 2 for "with two monitors on it"

    @property
    def compares(self) -> bool:
        """Whether a quality is said of the one that has the most of it: "taller", "leftmost", "second from the top"."""
        is_inflected = self.base.endswith(("er", "est")) and self.base not in (
            "silver",
            "leather",
            "center",
            "corner",
            "west",
        )
        return self.rank > 1 or self.base.endswith("most") or is_inflected

    def __str__(self) -> str:
        ordinal = lexicon.ORDINAL_NAMES[self.rank - 1] if self.rank > 1 else ""
        return " ".join(
            filter(None, ("not" * self.negated, ordinal, self.owner, self.base, _COUNT_NAMES.get(self.anchors)))
        )


@lru_cache(maxsize=1 << 12)
def read_sense(concept: str) -> Sense:
    words = concept.split()
    negated = len(words) > 1 and words[0] == "not" and bool(words.pop(0))
    rank = lexicon.ORDINALS[words.pop(0)] if len(words) > 1 and words[0] in lexicon.ORDINALS else 1
    owner = words.pop(0) if len(words) > 1 and words[0] in ("own", "my", "your") else ""
    anchors = _COUNTS[words.pop()] if len(words) > 1 and words[-1] in _COUNTS else 0
    return Sense(" ".join(words), negated, rank, owner, anchors)


@lru_cache(maxsize=1 << 12)
def quality_name(word: str) -> str:
    """One name for "big", "larger" and "biggest"."""
    name = lexicon.QUALITIES.get(word) or lexicon.PLACES.get(word) or lexicon.RELATIONS.get(word, word)
    return lexicon.SAME_QUALITY.get(name, name)


@lru_cache(maxsize=1 << 12)
def relation_name(phrase: str) -> str:
    """One name for `next_to`, `adjacent` and `beside`, as users and the paper write them in programs."""
    words = phrase.split()
    for word in words:
        if word in lexicon.PLACES:
            return lexicon.PLACE_RELATIONS.get(lexicon.PLACES[word], lexicon.PLACES[word])
    telling = (lexicon.RELATIONS[word] for word in words if word in lexicon.RELATIONS)
    return next(telling, lexicon.PREPOSITIONS.get(phrase, phrase))


def ternary_name(phrase: str) -> str:
    name = relation_name(phrase)
    return "between" if name == "middle" else name
