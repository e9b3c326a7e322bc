"""A sentence's frame of function words, with gaps for its phrases.

In a pattern, `<name>` is one or more words and `{name}` is one. `...` is any words or none, `[a]` is optional, and
`(a|b c)` is a choice, which `name=(a|b)` keeps. A word in capitals is one of the classes below, and `!a` or `!(a|b)`
says what does not come next.
"""

import re
from collections.abc import Iterable, Iterator
from functools import cache

from larc.language import lexicon
from larc.language.english import grammar
from larc.language.english.tokens import Tokens

Parts = dict[str, Tokens]

_CLASSES: dict[str, Iterable[str]] = {
    "BE": ("is", "are", "was", "were", "am", "isnt", "arent"),
    "DO": ("do", "does", "did", "dont", "doesnt"),
    "HAVE": ("have", "has", "got"),
    "MODAL": grammar.MODALS,
    "I": ("i", "we"),
    "ME": ("me", "us", "myself"),
    "ANYONE": ("i", "we", "you", "one", "people", "someone"),
    "WHICH": ("what", "which"),
    "THAT": ("that", "which"),
    "DET": grammar.DETERMINERS,
    "PREP": grammar.PREPOSITIONS,
    "NUMBER": (*lexicon.CARDINALS, r"\d{1,6}"),
    "SIDE": ("left", "right", "front", "back", "rear"),
}
_PIECE = re.compile(r"<\w+>|\{\w+\}|\w+=\(|!\(|![\w']+|\.\.\.|[\w'-]+|\S")
_MARKS = {"(": "(?:", "[": "(?:", "]": ")?", ")": ")", "|": "|", "...": r"(?:\S+ )*?", "!(": "(?!", "$": "$"}


def match(pattern: str, tokens: Tokens) -> Parts | None:
    """The words in each gap, if the pattern covers all the tokens. `whole` holds them all."""
    found = _compiled(pattern).fullmatch(_text(tokens))
    return found and _parts(found, tokens)


def first_match(patterns: Iterable[str], tokens: Tokens) -> Parts | None:
    text = _text(tokens)
    found = next(filter(None, (_compiled(pattern).fullmatch(text) for pattern in patterns)), None)
    return found and _parts(found, tokens)


def search(pattern: str, tokens: Tokens) -> Iterator[tuple[int, int, Parts]]:
    """Each stretch that the pattern covers, with its start and end."""
    text = _text(tokens)
    for found in _compiled(pattern).finditer(text):
        yield text.count(" ", 0, found.start()), text.count(" ", 0, found.end()), _parts(found, tokens)


def split_off(pattern: str, tokens: Tokens) -> tuple[Tokens, list[Parts]]:
    """The tokens without the stretches that the pattern covers, and those stretches."""
    found = list(search(pattern, tokens))
    for start, end, _ in reversed(found):
        tokens = tokens[:start] + tokens[end:]
    return tokens, [parts for _, _, parts in found]


def without(pattern: str, tokens: Tokens) -> Tokens:
    return split_off(pattern, tokens)[0]


def said(tokens: Tokens) -> str:
    return " ".join([token.word for token in tokens])


def _text(tokens: Tokens) -> str:
    return said(tokens) + " " if tokens else ""


def _parts(found: re.Match[str], tokens: Tokens) -> Parts:
    def words(start: int, end: int) -> Tokens:
        return tokens[found.string.count(" ", 0, start) : found.string.count(" ", 0, end)] if end > 0 else []

    return {name: words(*found.span(name)) for name in found.re.groupindex} | {"whole": words(*found.span())}


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"(?<!\S)(?:{''.join(map(_expression, _PIECE.findall(pattern)))})")


def _expression(piece: str) -> str:
    if piece in _MARKS:
        return _MARKS[piece]
    if piece[0] in "<{":
        return rf"(?P<{piece[1:-1]}>(?:\S+ ){'+?' * (piece[0] == '<')})"
    if piece.endswith("=("):
        return f"(?P<{piece[:-2]}>"
    if piece[0] == "!":
        return f"(?!{_expression(piece[1:])})"
    return f"(?:{'|'.join(sorted(_CLASSES[piece]))}) " if piece in _CLASSES else re.escape(piece) + " "
