"""The words of an utterance as they were typed. They can be dropped, moved or replaced, and still point at the text."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from functools import lru_cache

from msgspec import Struct

from larc.language.english.attachment import Census, unknown_count
from larc.language.english.discourse import Span
from larc.language.english.parser import Reading, Referent, read
from larc.language.words import Speller

_TOKEN = re.compile(r"\w+(?:[.,/]\d\w*|-\w+| ?['\u2019](?:s|m|d|t|ll|ve|re)\b| n['\u2019]t\b)*|[^\w\s]", re.I)
_CONTRACTED = re.compile(
    r"(?:i|it|that|there|here|what|where|who|let|you|we|they|he|she)'\w+|\w+n't",
)
# Commands name the same few things again and again: "the table", "the sink".
_read_phrase = lru_cache(maxsize=1 << 10)(read)


class Token(Struct, frozen=True, gc=False):
    word: str  # in lower case. A contraction has no apostrophe, as in a transcript: "dont".
    written: str
    start: int
    end: int

    def saying(self, words: str) -> list[Token]:
        """Other words in this one's place."""
        return [Token(word.lower(), word, self.start, self.end) for word in words.split()]


Tokens = list[Token]


def tokenize(text: str) -> Tokens:
    plain = _word if "'" in text or "\u2019" in text else str.lower
    return [Token(plain(written := match[0]), written, match.start(), match.end()) for match in _TOKEN.finditer(text)]


def _word(written: str) -> str:
    word = written.lower().replace("\u2019", "'").replace(" ", "")
    return word.replace("'", "") if _CONTRACTED.fullmatch(word) else word


def words_of(tokens: Sequence[Token]) -> list[str]:
    return [token.word for token in tokens]


def word_at(tokens: Sequence[Token], index: int) -> str:
    """Empty beyond either end."""
    return tokens[index].word if 0 <= index < len(tokens) else ""


def span_of(tokens: Sequence[Token]) -> Span:
    return min([token.start for token in tokens]), max([token.end for token in tokens])


def read_tokens(tokens: Sequence[Token], speller: Speller, census: Census = unknown_count) -> Reading:
    """Read tokens as a description. The reading's spans are in the text that the tokens came from."""
    text, starts, previous_end = "", [], -1
    for token in tokens:
        text += " " * (bool(text) and not previous_end == token.start < token.end)
        starts.append(len(text))
        text, previous_end = text + token.written, token.end
    reading = _read_phrase(text, speller)
    if reading.depends_on_room and census is not unknown_count:
        reading = read(text, speller, census)

    def placed(span: Span) -> Span:
        first = max(bisect_right(starts, span[0]) - 1, 0)
        return span_of(tokens[first : max(bisect_left(starts, span[1]), first + 1)])

    return Reading(
        reading.program,
        referents=tuple([Referent(step, tuple(map(placed, spans))) for step, spans in reading.referents]),
        sources=tuple([(step, placed(span)) for step, span in reading.sources]),
        unused=tuple(map(placed, reading.unused)),
        rooms=tuple(map(placed, reading.rooms)),
    )
