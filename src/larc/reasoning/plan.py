"""From programs to the steps that the executor runs: each once, with its concept looked up, in batches of one kind."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Literal, NamedTuple

from larc.language import lexicon
from larc.language.program import Program
from larc.language.senses import Sense, quality_name, read_sense
from larc.reasoning.frames import Outlook, Viewpoint
from larc.reasoning.vocabulary import Vocabulary

# A step is skipped when the model has not learned its word, or the room gives no data for it.
Kind = Literal["scene", "noun", "quality", "place", "binary", "ternary", "tally", "either", "exclude", "same", "skip"]
_STRUCTURAL: dict[str, Kind] = {"scene": "scene", "either": "either", "exclude": "exclude", "seen_from": "same"}
_QUICK = ("noun", "same", "skip", "quality")


class Step(NamedTuple):
    room: int
    program: Program
    inputs: tuple[int, ...]
    kind: Kind
    sense: Sense = Sense("")
    outlook: Outlook = Outlook("")
    concepts: tuple[int, ...] = ()  # several for "red or blue"


class Plan:
    def __init__(self, vocabulary: Vocabulary, has_color: list[bool], viewpoint: Viewpoint | None = None) -> None:
        self.vocabulary, self.has_color, self.viewpoint = vocabulary, has_color, viewpoint or Viewpoint()
        self.steps: list[Step] = []
        self._numbers: dict[tuple[int, Program], int] = {}

    def add(self, room: int, program: Program) -> int:
        """The number of the step that gives the program's result."""
        if (number := self._numbers.get((room, program))) is None:
            step = self._step(room, program)
            self._numbers[room, program] = number = len(self.steps)
            self.steps.append(step)
        return number

    def spine(self, number: int) -> Iterator[int]:
        """The steps that describe the same object as this one, from it back to its noun."""
        yield number
        while (step := self.steps[number]).inputs and step.kind != "either":
            yield (number := step.inputs[0])

    def batches(self) -> Iterator[list[int]]:
        """Steps of one kind whose inputs have run. Costly kinds wait, so that their batches grow."""
        waiting = [len(step.inputs) for step in self.steps]
        users: list[list[int]] = [[] for _ in self.steps]
        ready: dict[tuple[str, bool], list[int]] = {}

        def release(number: int) -> None:
            step = self.steps[number]
            ready.setdefault((step.kind, step.program.op == "relate_multi"), []).append(number)

        for number, step in enumerate(self.steps):
            for source in step.inputs:
                users[source].append(number)
            if not step.inputs:
                release(number)
        while ready:
            yield (batch := ready.pop(max(ready, key=lambda key: (key[0] in _QUICK, len(ready[key])))))
            for user in (user for number in batch for user in users[number]):
                waiting[user] -= 1
                if not waiting[user]:
                    release(user)

    def _step(self, room: int, program: Program) -> Step:
        if program.names_a_noun:
            return Step(room, program, (), "noun")
        inputs = tuple([self.add(room, source) for source in program.inputs])
        if not program.concept:
            return Step(room, program, inputs, _STRUCTURAL[program.op])
        sense, outlook = read_sense(program.concept), self.viewpoint.outlook(program.op, program.concept)
        kind: Kind
        if program.op == "relate_multi":
            kind, found = "ternary", [self.vocabulary.ternary_relation(sense.base)]
        elif program.op.startswith("relate"):
            kind, found = "binary", [self.vocabulary.relation(outlook.concept)]
        else:
            names = [quality_name(word) for word in sense.base.split(" or ")]
            kind = "place" if outlook.concept in lexicon.AMONG_PEERS else "quality"
            found = [
                self.vocabulary.quality(name) for name in names if self.has_color[room] or name not in lexicon.COLORS
            ]
        if kind in ("binary", "ternary") and (sense.negated or sense.anchors):
            kind = "tally"
        concepts = tuple([concept for concept in found if concept is not None])
        return Step(room, program, inputs, kind if concepts else "skip", sense, outlook, concepts)
