"""Putting one word in the place of a phrase that has been read as a whole."""

import re

from larc.language.lexicon import Role
from larc.language.program.nodes import Program
from larc.language.words import Word

NO_WORD = Word("", Role.STOP, 0, 0)


def pattern(source: str) -> re.Pattern[str]:
    """A pattern for English in any case, in which a space stands for any run of spaces and hyphens."""
    return re.compile(source.replace(" ?", r"[\s-]{0,3}").replace(" ", r"[\s-]+"), re.IGNORECASE | re.ASCII)


def splice(words: list[Word], start: int, end: int, *new: Word) -> list[Word]:
    """The words, with `new` in the place of those that touch the characters from `start` to `end`."""
    return [*(word for word in words if word.end <= start), *new, *(word for word in words if word.start >= end)]


def word_at(words: list[Word], index: int) -> Word:
    return words[index] if 0 <= index < len(words) else NO_WORD


def condition(step: Program, start: int, end: int, role: Role = Role.CONDITION) -> Word:
    """A word that stands for a step, whose inputs are still `PENDING`."""
    return Word(step.op, role, start, end, step)
