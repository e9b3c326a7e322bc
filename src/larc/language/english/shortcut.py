"""Most descriptions hold nothing that the reading of speech and commands would act on. They are known at a glance."""

import re
from functools import lru_cache

from larc.language.english import grammar, indirect, paraphrases, repairs, speech, verbs
from larc.language.english.grammar import Nouns, listed

_WORD = re.compile(r"[a-z0-9']+")
_CHOOSING = listed("find select choose")
_OPENERS = listed("the this it it's its there a an facing looking") | _CHOOSING
_SHORTEST = 4  # words; "the other one" needs what went before
_ASKING = listed("you i i'm im i'd i've we we're let's lets not don't dont do never help try time instead rather")
# `\w++` takes a word whole, which spares trying each of its beginnings.
_REPEAT = re.compile(
    r"\b(?:(\w++(?: \w++){0,3})(?:,| -)? \1\b|(?:the|a|my) (?:\w++ ?- |\w++ (?:the|a|my) |(\w\w\w?) \2))", re.ASCII
)
_QUESTION = re.compile(r"\?|\b(?:what|how)\b", re.ASCII)
_BEFORE_PRONOUN = re.compile(r"\b(\w++) (?:it|them|em)\b", re.ASCII)


def plain_description(text: str, nouns: Nouns) -> str | None:
    """The verb that a plain description opens with, or "" for none. None if the text needs a closer reading."""
    lowered = text.lower()
    first, *rest = _WORD.findall(lowered) or [""]
    if first not in _OPENERS or len(rest) + 1 < _SHORTEST or not text.isascii() or any(map(_is_telling, rest)):
        return None
    if speech.misheard_labels(rest, nouns.words) or _QUESTION.search(lowered) or _REPEAT.search(lowered):
        return None
    if any(word not in grammar.FUNCTION_WORDS and verbs.may_be_verb(word) for word in _BEFORE_PRONOUN.findall(lowered)):
        return None
    return first if first in _CHOOSING else ""


@lru_cache(maxsize=1 << 14)
def _is_telling(word: str) -> bool:
    is_cue = word in _ASKING or word in repairs.FIRST_WORDS or word in indirect.CUES or word in verbs.MOVING
    is_cue |= word in paraphrases.CUES
    return is_cue or verbs.is_common(word) or speech.may_change(word)
