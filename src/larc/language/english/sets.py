"""How many objects are meant: one, all that fit, or any that will do."""

from __future__ import annotations

from itertools import pairwise

from larc.language.english.chunks import Chunk
from larc.language.english.discourse import Mention
from larc.language.lexicon import Role
from larc.language.program.conditions import Quantified
from larc.language.program.nodes import Program

_STATEMENTS = (Role.THERE, Role.FACING, Role.STANDING, Role.ENTERING)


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
