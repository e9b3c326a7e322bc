"""Changes to a reading's program that keep each step tied to its words."""

from collections.abc import Callable
from functools import partial

from msgspec.structs import replace

from larc.language.english.parser import Reading
from larc.language.program.conditions import Quantified
from larc.language.program.nodes import Clause, Exclude, Noun, Program
from larc.language.taxonomy import ANY_OBJECT
from larc.language.words import singular


def with_head(reading: Reading, change: Callable[[Program], Program]) -> Reading:
    """With the target's noun changed, and no anchor's."""
    spine = [reading.program]
    while isinstance(spine[-1], Clause):
        spine.append(spine[-1].source)
    changed = {spine[-1]: change(spine[-1])}
    for step in reversed(spine[:-1]):
        assert isinstance(step, Clause)
        changed[step] = replace(step, source=changed[step.source])
    program = changed[reading.program]
    sources = tuple((changed.get(step, step), span) for step, span in reading.sources)
    referents = (*(its._replace(step=program) for its in reading.referents[:1]), *reading.referents[1:])
    return reading._replace(program=program, referents=referents, sources=sources)


def without(reading: Reading, *unwanted: Program) -> Reading:
    """They leave before any ranking, so that "the closest" is the closest of the rest."""
    for other in unwanted:
        reading = with_head(reading, partial(Exclude, other=other))
    return reading


def rewritten(reading: Reading, old: Program, new: Program) -> Reading:
    def change(step: Program) -> Program:
        return new if step == old else step.map_inputs(change)

    return reading._replace(
        program=change(reading.program),
        referents=tuple(its._replace(step=change(its.step)) for its in reading.referents),
        sources=tuple((change(step), span) for step, span in reading.sources),
    )


def unquantified(program: Program) -> Program:
    return program.source if isinstance(program, Quantified) else program


def noun_of(program: Program) -> str:
    """The kind of thing that a program picks out; empty if it names none."""
    head = program.head
    return singular(head.name) if isinstance(head, Noun) and head.name != ANY_OBJECT else ""
