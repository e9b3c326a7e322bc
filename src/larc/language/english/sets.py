"""How many objects are meant: one, all that fit, or any that will do."""

from __future__ import annotations

from larc.language.english.chunks import Chunk
from larc.language.english.discourse import Mention
from larc.language.english.splicing import pattern, splice
from larc.language.lexicon import CARDINALS, Role
from larc.language.program.conditions import Quantified
from larc.language.program.nodes import Program
from larc.language.words import Word, singular

# What each kind of chunk may follow within one phrase. A main verb, a viewpoint or a second sentence ends that.
_ANY_BUT_STOP = frozenset(Role) - {Role.STOP}
_MAY_FOLLOW = {
    **dict.fromkeys((Role.COPULA, Role.HAS), frozenset({Role.RELATIVE, Role.AND, Role.PERSON, Role.COMMAND})),
    **dict.fromkeys(
        (Role.THERE, Role.FACING, Role.STANDING, Role.ENTERING), _ANY_BUT_STOP - {Role.COMMAND, Role.COMMA}
    ),
    **dict.fromkeys((Role.STOP, Role.FILLER), frozenset(Role)),
}
INDIFFERENCE_CUES = frozenset({"any", "either", "whichever", "matter", "care", "mind"})
_SUFFICES = (
    r"(?:will|would|['\u2019]ll) (?:do|work|be fine)|(?:is|are) (?:fine|ok(?:ay)?|good)"
    r"|works|you (?:like|want|can find)"
)
_INDIFFERENCE = pattern(
    rf"(?:[,.;]\s*(?:any|either|whichever)(?: one)?(?: of them)?(?: (?:{_SUFFICES})|\W*$)|\b(?:{_SUFFICES})\W*$"
    r"|(?:[,.;]\s*)?\b(?:it |i )?(?:do(?:es)?(?:n['\u2019]?t| not)|no) (?:matter|care|mind) which(?: one)?)"
)
BOUND_CUES = frozenset({"least", "most", "than", "fewest", "more"})
COUNTING = "so many"
_BOUND = pattern(
    rf"\b(?:(?:at (?:least|most)|(?:no )?(?:more|fewer|less) than) (?P<number>\d+|{'|'.join(CARDINALS)})"
    r"|(?:(?<=with\s)|(?<=has\s))(?:the )?(?:most|fewest|least|more))\b"
)
_LONGEST_NOUN = 2  # words


def with_indifference(words: list[Word], text: str) -> list[Word]:
    """The words, with "any will do" or "it doesn't matter which" as one."""
    for match in _INDIFFERENCE.finditer(text):
        words = splice(words, *match.span(), Word("any", Role.ANY, *match.span()))
    return words


def with_bounds(words: list[Word], text: str) -> list[Word]:
    """The words, with "at least two" and "the most" as unread: a relation can hold only an exact count."""
    for match in _BOUND.finditer(text):
        following = [word for word in words if word.start >= match.end()][:_LONGEST_NOUN]
        is_counting = any(word.role is Role.NOUN and singular(word.text) != word.text for word in following)
        if is_counting and (match["number"] or following[0].role is not Role.QUALITY):
            words = splice(words, *match.span(), Word(COUNTING, Role.UNREAD, *match.span()))
    return words


def is_phrase(chunks: list[Chunk]) -> bool:
    """Whether the text asks for something, as "a chair that is red" does, and does not tell of it: "it is a chair"."""
    before = Role.COMMAND
    for chunk in chunks:
        if before not in _MAY_FOLLOW.get(chunk.role, _ANY_BUT_STOP):
            return False
        before = chunk.role
    return True


def quantified(step: Program, mention: Mention, is_request: bool) -> Program:
    """The step for a target, under the quantifier that its words call for."""
    count = mention.count if mention.count > 1 and mention.plural else 0
    if mention.quantifier == "any" or (mention.quantifier == "a" and is_request and not mention.is_definite):
        return Quantified(step, "any", 0 if mention.is_single else count)
    if not mention.is_single and (mention.quantifier == "all" or mention.plural):
        return Quantified(step, "all", count)
    return step
