"""The sides of a room or of furniture, told by a landmark: "across the room from", "on the side with the sofa"."""

import re
from typing import NamedTuple

from larc.language import lexicon
from larc.language.english.splicing import pattern, splice
from larc.language.lexicon import Role
from larc.language.words import Word


class _Phrase(NamedTuple):
    """Its group `link` is what the new words replace."""

    cues: frozenset[str]  # one of them must be said
    pattern: re.Pattern[str]
    words: tuple[tuple[str, Role], ...]


_SIDE = "(?:side|end|corner)"
_ON_THE = r"\b(?:(?:on|at|in|to|against|along) )?(?:the )?"
_OF_THE_ROOM = r"(?: of (?:the |this )?room)?"
_OF_A_THING = r"of (?:the )?(?!the\b|this\b|room\b)(?:\w+ ){1,2}"
_FAR, _NEAR, _AND = ("far", Role.RELATION), ("near", Role.RELATION), ("and", Role.AND)
_PHRASES = [
    _Phrase(frozenset(cues.split()), pattern(source), words)
    for cues, source, words in (
        ("across", r"\b(?P<link>across (?:the )?room (?:from|to|of))\b", (_FAR,)),
        (
            "opposite other far",
            rf"(?P<link>{_ON_THE}(?:opposite|other|far) (?:{_SIDE}|wall){_OF_THE_ROOM} (?:from|as))\b",
            (_FAR,),
        ),
        (
            "opposite",
            rf"(?P<link>{_ON_THE}(?:opposite (?:wall|side of the room) (?:of|to)|{_SIDE} of the room opposite))\b",
            (_FAR,),
        ),
        (
            "with as has",
            rf"\b(?P<link>(?:on|at|in) the (?:same )?(?:side|end){_OF_THE_ROOM} (?:with|as|that has))\b"
            r"(?! (?:no|only|just|\d|one|two)\b)",
            (_NEAR,),
        ),
        # "Farthest from the side of the room with the door"
        ("room", rf"\b(?:from|to) (?P<link>the {_SIDE} of the room with)\b", ()),
        # "On the other side of the table from the door" is at the table, and far from the door.
        ("opposite other far", rf"\b(?:opposite|other|far) {_SIDE} {_OF_A_THING}(?P<link>from|as)\b", (_AND, _FAR)),
        ("same", rf"\bsame {_SIDE} {_OF_A_THING}(?P<link>as)\b", (_AND, _NEAR)),
    )
]
SIDE_CUES = frozenset({"across", "opposite", "side", "end", "corner"})
_SWEEP = pattern(r"\b(?:left(?= to right)|right(?= to left))(?P<link> to \w+)")


def with_sides(words: list[Word], text: str, said: set[str]) -> list[Word]:
    """The words, with each such phrase as the relation to its landmark. `said` is the set of them."""
    for phrase in _PHRASES:
        for match in () if said.isdisjoint(phrase.cues) else phrase.pattern.finditer(text):
            span = match.span("link")
            words = splice(words, *span, *(Word(word, role, *span) for word, role in phrase.words))
    return words


def with_sweeps(words: list[Word], text: str) -> list[Word]:
    """The words, with "the second from left" for "the second from left to right"."""
    for match in _SWEEP.finditer(text) if any(word.text in lexicon.ORDINALS for word in words) else ():
        words = splice(words, *match.span("link"))
    return words
