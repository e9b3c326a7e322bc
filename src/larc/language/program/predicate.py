"""What a step says of its objects: a word, and how the word is used."""

import re
from functools import lru_cache
from typing import NamedTuple

from larc.language import lexicon

_COUNT_NAMES = dict(enumerate(("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"), 1))
_COUNTS = {word: count for count, word in _COUNT_NAMES.items()}
_NOT_COMPARATIVES = ("silver", "leather", "center", "corner", "west")
OWNERS = ("own", "my", "your")
_BOUND = re.compile(r"(.+?) (at least|at most|fewest|the most)")


class Predicate(NamedTuple):
    word: str  # a quality or a relation, in lower case
    negated: bool = False
    rank: int = 1  # 2 for "second from the left"
    owner: str = ""  # whose left: "own" (the anchor's), "my" or "your"
    count: int = 0  # type: ignore[assignment]  # 2 for "with two monitors on it"
    alternatives: tuple[str, ...] = ()  # "blue" of "red or blue"
    bound: str = ""  # "at least" or "at most" the count; with none, "the most" or "fewest"

    @property
    def words(self) -> tuple[str, ...]:
        return self.word, *self.alternatives

    @property
    def phrase(self) -> str:
        return " or ".join(self.words) if self.alternatives else self.word

    @property
    def compares(self) -> bool:
        """Whether this is said of the one that has the most of it: "taller", "leftmost", "second from the top"."""
        is_graded = self.phrase.endswith(("er", "est", "most")) and self.phrase not in _NOT_COMPARATIVES
        return is_graded or self.rank > 1 or bool(self.bound and not self.count)

    def __str__(self) -> str:
        ordinal = lexicon.ORDINAL_NAMES[self.rank - 1] if self.rank > 1 else ""
        parts = ("not" * self.negated, ordinal, self.owner, self.phrase, self.bound, _COUNT_NAMES.get(self.count))
        return " ".join(filter(None, parts))


@lru_cache(maxsize=1 << 12)
def read_predicate(text: str) -> Predicate:
    """From the way that a program spells one, such as "not above", "second left" or "supporting two"."""
    words = text.split()
    negated = len(words) > 1 and words[0] == "not" and bool(words.pop(0))
    rank = lexicon.ORDINALS[words.pop(0)] if len(words) > 1 and words[0] in lexicon.ORDINALS else 1
    owner = words.pop(0) if len(words) > 1 and words[0] in OWNERS else ""
    count = _COUNTS[words.pop()] if len(words) > 1 and words[-1] in _COUNTS else 0
    phrase, bound = bounded.groups() if (bounded := _BOUND.fullmatch(" ".join(words))) else (" ".join(words), "")
    word, *alternatives = phrase.split(" or ")
    return Predicate(word, negated, rank, owner, count, tuple(alternatives), bound)
