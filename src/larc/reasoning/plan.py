"""From programs to the steps that the executor runs: each once, with its concept looked up, in batches of one kind."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Literal, NamedTuple

from larc.language import lexicon
from larc.language.formulas import Formula
from larc.language.program import Program
from larc.language.senses import Sense, quality_name, read_sense
from larc.reasoning.frames import Outlook, Viewpoint
from larc.reasoning.network import Shape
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
    formula: Formula | None = None  # of a relation that the rules define
    parts: tuple[Step, ...] = ()  # one for each of the formula's terms


class Plan:
    def __init__(
        self, vocabulary: Vocabulary, shape: Shape, has_color: list[bool], viewpoint: Viewpoint | None = None
    ) -> None:
        self.vocabulary, self.shape, self.has_color = vocabulary, shape, has_color
        self.viewpoint = viewpoint or Viewpoint()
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
        ready: dict[tuple[str, bool, Formula | None], list[int]] = {}

        def release(number: int) -> None:
            step = self.steps[number]
            ready.setdefault((step.kind, step.program.op == "relate_multi", step.formula), []).append(number)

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
        step = Step(room, program, inputs, "skip", read_sense(program.concept))
        step = self._relation(step) if program.op.startswith("relate") else self._quality(step)
        # The paper's operators have no complement, and cannot count.
        is_beyond = self.shape.operators == "paper" and (
            step.sense.negated or step.sense.anchors or step.sense.rank > 1
        )
        return step if step.concepts and not is_beyond else step._replace(kind="skip", concepts=())

    def _quality(self, step: Step) -> Step:
        outlook = self.viewpoint.outlook(step.program.op, step.program.concept)
        names = (quality_name(word) for word in step.sense.base.split(" or "))
        found = (
            self.vocabulary.quality(name) for name in names if self.has_color[step.room] or name not in lexicon.COLORS
        )
        return step._replace(
            kind="place" if outlook.concept in lexicon.AMONG_PEERS else "quality",
            outlook=outlook,
            concepts=tuple([concept for concept in found if concept is not None]),
        )

    def _relation(self, step: Step) -> Step:
        sense, is_ternary = step.sense, step.program.op == "relate_multi"
        step = self._learned(step, self.viewpoint, is_ternary)
        if self.shape.composes and (formula := self.vocabulary.definition(sense.base, is_ternary)):
            step = self._defined(step, formula)
        # "Not above" is a complement. Its antonym serves only where there can be none.
        if (
            self.shape.composes
            and sense.negated
            and (self.shape.operators == "paper" or not step.concepts)
            and (antonym := self.vocabulary.antonym(sense.base))
        ):
            opposite = sense._replace(base=antonym, negated=False)
            return self._relation(Step(step.room, step.program, step.inputs, "skip", opposite))
        return step._replace(kind="tally" if sense.negated or sense.anchors else "ternary" if is_ternary else "binary")

    def _learned(self, step: Step, viewpoint: Viewpoint, is_ternary: bool) -> Step:
        outlook, known = viewpoint.outlook(step.program.op, str(step.sense)), self.vocabulary
        concept = known.ternary_relation(step.sense.base) if is_ternary else known.relation(outlook.concept)
        return step._replace(outlook=outlook, concepts=() if concept is None else (concept,))

    def _defined(self, step: Step, formula: Formula) -> Step:
        # What lies between two things does so wherever the speaker stands.
        viewpoint = Viewpoint() if formula.is_ternary else self.viewpoint
        plain = step._replace(program=step.program._replace(op="relate"))
        parts = tuple(
            self._learned(plain._replace(sense=Sense(term.name)), viewpoint, len(term.anchors) == 2)
            for term in formula.terms()
        )
        frame = None if formula.is_ternary else next((part.outlook.frame for part in parts if part.outlook.frame), None)
        concepts = parts[0].concepts if all(part.concepts for part in parts) else ()
        return step._replace(outlook=Outlook("", frame), concepts=concepts, formula=formula, parts=parts)
