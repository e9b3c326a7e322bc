"""What the parser makes of a sentence: its program, and which words went where."""

from typing import NamedTuple

from larc.language.english.discourse import Span
from larc.language.program.nodes import Program


class Referent(NamedTuple):
    """A thing that the sentence speaks of, and the step that picks it out."""

    step: Program
    spans: tuple[Span, ...]


class Reading(NamedTuple):
    program: Program
    referents: tuple[Referent, ...] = ()  # the target first
    sources: tuple[tuple[Program, Span], ...] = ()  # the words behind each step that is not a noun
    unused: tuple[Span, ...] = ()
    rooms: tuple[Span, ...] = ()  # phrases for the room itself
    depends_on_room: bool = False  # it may read otherwise in a room with other numbers of things
