"""How many objects are meant: one, all that fit, or any that will do."""

from __future__ import annotations

from itertools import pairwise

from larc.language.english.chunks import Chunk
from larc.language.english.discourse import Mention
from larc.language.english.splicing import pattern, splice
from larc.language.lexicon import Role
from larc.language.program.conditions import Quantified
from larc.language.program.nodes import Program
from larc.language.words import Word

_STATEMENTS = (Role.THERE, Role.FACING, Role.STANDING, Role.ENTERING)
INDIFFERENCE_CUES = frozenset({"any", "either", "whichever", "matter", "care", "mind"})
_SUFFICES = (
    r"(?:will|would|['\u2019]ll) (?:do|work|be fine)|(?:is|are) (?:fine|ok(?:ay)?|good)"
    r"|works|you (?:like|want|can find)"
)
_INDIFFERENCE = pattern(
    rf"(?:[,.;]\s*(?:any|either|whichever)(?: one)?(?: of them)?(?: (?:{_SUFFICES})|\W*$)|\b(?:{_SUFFICES})\W*$"
    r"|(?:[,.;]\s*)?\b(?:it |i )?(?:do(?:es)?(?:n['\u2019]?t| not)|no) (?:matter|care|mind) which(?: one)?)"
)


def with_indifference(words: list[Word], text: str) -> list[Word]:
    """The words, with "any will do" or "it doesn't matter which" as one."""
    for match in _INDIFFERENCE.finditer(text):
        words = splice(words, *match.span(), Word("any", Role.ANY, *match.span()))
    return words


def is_phrase(chunks: list[Chunk]) -> bool:
    """Whether the text asks for something, as "a chair that is red" does, and does not tell of it: "it is a chair"."""
    for before, chunk in pairwise([Chunk(Role.COMMAND, "", 0, 0), *chunks]):
        is_main_verb = chunk.role in (Role.COPULA, Role.HAS) and before.role not in (
            Role.RELATIVE,
            Role.AND,
            Role.PERSON,
            Role.COMMAND,
        )
        if is_main_verb or (before.role is Role.STOP and chunk.role not in (Role.STOP, Role.FILLER)):
            return False
        if chunk.role in _STATEMENTS and before.role in (Role.COMMAND, Role.COMMA):
            return False
    return True


def quantified(step: Program, mention: Mention, is_request: bool) -> Program:
    """The step for a target, under the quantifier that its words call for."""
    count = mention.count if mention.count > 1 and mention.plural else 0
    if mention.quantifier == "any" or (mention.quantifier == "a" and is_request and not mention.is_definite):
        return Quantified(step, "any", 0 if mention.is_single else count)
    if not mention.is_single and (mention.quantifier == "all" or mention.plural):
        return Quantified(step, "all", count)
    return step
