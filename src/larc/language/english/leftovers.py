"""The words that no step accounts for. A word that vanishes is how a robot comes to act on the wrong thing."""

from larc.language.english.discourse import Discourse, Span
from larc.language.english.reading import Reading
from larc.language.lexicon import Role
from larc.language.program.conditions import Quantified
from larc.language.words import Word

MEANINGFUL = frozenset(
    {Role.UNKNOWN, Role.NOUN, Role.QUALITY, Role.PLACE, Role.RELATION, Role.ORDINAL, Role.NOT}
    | {Role.CONDITION, Role.NAME, Role.DISTANCE, Role.UNREAD}
)


def with_leftovers(reading: Reading, discourse: Discourse, words: list[Word]) -> Reading:
    """The reading, with every meaningful word that had no effect among its `unused`."""
    spans = [span for step, span in reading.sources if not isinstance(step, Quantified)]
    accounted = 0  # a bit for each character
    for start, end in (*spans, *discourse.heard, *reading.unused):
        accounted |= (1 << end) - (1 << start)
    left = [(word.start, word.end) for word in words if word.role in MEANINGFUL and not accounted >> word.start & 1]
    if not left and len(reading.unused) < 2:
        return reading
    unused = sorted({*reading.unused, *left})
    return reading._replace(unused=tuple(span for span in unused if not any(_holds(other, span) for other in unused)))


def _holds(outer: Span, inner: Span) -> bool:
    return outer != inner and outer[0] <= inner[0] and inner[1] <= outer[1]
