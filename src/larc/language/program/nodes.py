"""The kinds of step. Each describes some of a room's objects, in terms of the steps beneath it."""

from collections.abc import Callable, Iterator
from typing import ClassVar

from msgspec import Struct
from msgspec.structs import replace

from larc.language.program.predicate import Predicate


class Program(Struct, frozen=True, cache_hash=True):
    """A step, with all that it rests on. `str` prints it, and `larc.parse` reads that back."""

    op: ClassVar[str]  # the operation's name in the text syntax

    @property
    def inputs(self) -> tuple[Program, ...]:
        """The steps that this one uses. The first gives its candidates."""
        return ()

    @property
    def words(self) -> tuple[str, ...]:
        """The arguments that follow the inputs in the text syntax."""
        return ()

    @property
    def concept(self) -> str:
        """What the step says of its inputs, as a trace shows it."""
        return " ".join(self.words)

    @property
    def head(self) -> Program:
        """The step that supplies the candidates: the target's noun, `either`, or `scene()`."""
        step = self
        while isinstance(step, Clause):
            step = step.source
        return step

    @property
    def is_plain(self) -> bool:
        """Whether this is one relation between bare nouns, which says more than its nouns do one by one."""
        return isinstance(self, Relate) and all(isinstance(source, Noun) for source in self.inputs)

    def steps(self) -> Iterator[Program]:
        """Every step, inputs before the step that uses them."""
        for source in self.inputs:
            yield from source.steps()
        yield self

    def map_inputs(self, change: Callable[[Program], Program]) -> Program:
        """The same step, over what `change` makes of each of its inputs."""
        fields = ((name, getattr(self, name)) for name in self.__struct_fields__)
        changed = {name: change(value) for name, value in fields if isinstance(value, Program)}
        return replace(self, **changed)

    def __str__(self) -> str:
        arguments = [*map(str, self.inputs), *(word.replace(" ", "_") for word in self.words)]
        return f"{self.op}({', '.join(arguments)})"

    def __repr__(self) -> str:
        return f"Program({self})"


class Everything(Program, frozen=True):
    op = "scene"


class Noun(Program, frozen=True):
    name: str
    op = "filter"

    @property
    def words(self) -> tuple[str, ...]:
        return (self.name,)

    def __str__(self) -> str:
        return f"filter(scene(), {self.name.replace(' ', '_')})"


class Either(Program, frozen=True):
    first: Program
    second: Program
    op = "either"

    @property
    def inputs(self) -> tuple[Program, ...]:
        return self.first, self.second


class Clause(Program, frozen=True):
    """A step that keeps some of the objects of `source`."""

    source: Program

    @property
    def inputs(self) -> tuple[Program, ...]:
        return (self.source,)


class Filter(Clause, frozen=True):
    predicate: Predicate
    view: Program | None = None  # what the viewer faces

    @property
    def op(self) -> str:  # type: ignore[override]
        return "filter_anchor" if self.view else "filter"

    @property
    def inputs(self) -> tuple[Program, ...]:
        return (self.source, self.view) if self.view else (self.source,)

    @property
    def words(self) -> tuple[str, ...]:
        return (str(self.predicate),)


class Relate(Clause, frozen=True):
    predicate: Predicate
    anchor: Program
    second_anchor: Program | None = None  # of "between"
    view: Program | None = None  # what the viewer faces, where there is one anchor

    @property
    def op(self) -> str:  # type: ignore[override]
        return "relate_multi" if self.second_anchor else "relate_anchor" if self.view else "relate"

    @property
    def inputs(self) -> tuple[Program, ...]:
        third = self.second_anchor or self.view
        return (self.source, self.anchor, third) if third else (self.source, self.anchor)

    @property
    def words(self) -> tuple[str, ...]:
        return (str(self.predicate),)


class Exclude(Clause, frozen=True):
    other: Program
    op = "exclude"

    @property
    def inputs(self) -> tuple[Program, ...]:
        return self.source, self.other


class SeenFrom(Clause, frozen=True):
    """As a view: the viewer stands at `source`, and does not face it."""

    op = "seen_from"
