"""The steps that give a value, and not objects. They stand above descriptions, and never inside one."""

from collections.abc import Iterator
from typing import Literal, Self, cast

from larc.language.program.nodes import Program

Comparator = Literal["more", "less", "same", "multiple"]
ANY_ROOM = "room"  # as the name of a region


class Question(Program, frozen=True):
    """Its fields are its inputs, and then its words."""

    @property
    def inputs(self) -> tuple[Program, ...]:
        return tuple(its for its in self._fields() if isinstance(its, Program))

    @property
    def words(self) -> tuple[str, ...]:
        return tuple(str(its) for its in self._fields() if not isinstance(its, Program))

    def descriptions(self) -> Iterator[Program]:
        """The programs that pick out what is asked about, in the order that they were said."""
        for source in self.inputs:
            yield from source.descriptions() if isinstance(source, Question) else (source,)

    def about(self, old: Program, new: Program) -> Self:
        """The same question, of another of its descriptions."""
        return cast(
            Self,
            self.map_inputs(
                lambda its: its.about(old, new) if isinstance(its, Question) else new if its == old else its
            ),
        )

    def _fields(self) -> Iterator[object]:
        return (getattr(self, name) for name in self.__struct_fields__)


class Count(Question, frozen=True):
    op = "count"
    things: Program


class Exists(Question, frozen=True):
    op = "exists"
    things: Program


class Query(Question, frozen=True):
    """`attribute` is one that larc works out, such as "color", "room" or "height", or one of the scene's own."""

    op = "query"
    thing: Program
    attribute: str


class Uniform(Question, frozen=True):
    """Whether all the things have the same value of an attribute."""

    op = "uniform"
    things: Program
    attribute: str


class Gap(Question, frozen=True):
    """The metres between two things, of which either may be a person."""

    op = "gap"
    first: Program
    second: Program


class Verify(Question, frozen=True):
    """Whether the clauses of `claim` are true of the thing."""

    op = "verify"
    thing: Program
    claim: Program


class Number(Question, frozen=True):
    op = "number"
    value: int


class Compare(Question, frozen=True):
    """Whether the first value is more than the second, less, the same, or a multiple of it."""

    op = "compare"
    first: Question
    second: Question
    comparator: Comparator


class Not(Question, frozen=True):
    op = "not"
    question: Question


class Alternative(Question, frozen=True):
    """The word, if the question's answer is yes."""

    op = "option"
    question: Question
    word: str


class Choose(Question, frozen=True):
    """The word of the option that holds. For more than two, `second` is a further choice."""

    op = "choose"
    first: Question
    second: Question
