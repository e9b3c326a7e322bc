"""From programs to the steps that the executor runs: each once, with its concept looked up, in batches of one kind."""

from collections.abc import Iterator
from functools import reduce

from msgspec.structs import replace

from larc.concepts.scores import ConceptScores
from larc.execution.batch import Kind, Step
from larc.execution.frames import Perspective, Viewpoint
from larc.execution.operators import OPERATORS
from larc.execution.operators.own import overlaid
from larc.language import lexicon
from larc.language.formulas import Formula
from larc.language.names import quality_name, relation_name
from larc.language.program.conditions import Addressee, Both, Quantified, Speaker
from larc.language.program.nodes import Either, Everything, Exclude, Filter, Noun, Program, Relate, SeenFrom
from larc.language.program.predicate import Predicate

_WITHOUT_WORDS: dict[type[Program], Kind] = {
    Everything: "scene",
    Noun: "noun",
    Either: "either",
    Both: "either",
    Quantified: "same",
    Exclude: "exclude",
    SeenFrom: "same",
}
_QUICK = ("noun", "same", "given", "skip", "quality")
_PEOPLE = (Speaker(), Addressee())
_ANYWHERE = Viewpoint()


class Plan:
    def __init__(self, scores: ConceptScores, viewpoint: Viewpoint = _ANYWHERE) -> None:
        self.scores, self.vocabulary, self.viewpoint = scores, scores.vocabulary, viewpoint
        shape = scores.network.config.shape
        self.operators, self._composes = OPERATORS[shape.operators], shape.composes
        if own := scores.network.parts.operators:
            self.operators = overlaid(self.operators, own)
        self.steps: list[Step] = []
        self._numbers: dict[tuple[int, Program], int] = {}

    def add(self, room: int, program: Program) -> int:
        """The number of the step that gives the program's result."""
        if (number := self._numbers.get((room, program))) is None:
            step = self._step(room, program)
            self._numbers[room, program] = number = len(self.steps)
            self.steps.append(step)
        return number

    def number_of(self, room: int, program: Program) -> int | None:
        """As `add`, for a program that is there already."""
        return self._numbers.get((room, program))

    def spine(self, number: int) -> list[int]:
        """The steps that describe the same object as this one, from it back to its noun."""
        numbers = [number]
        while (step := self.steps[numbers[-1]]).inputs and step.kind != "either":
            numbers.append(step.inputs[0])
        return numbers

    def batches(self, relations_alone: bool = False) -> Iterator[list[int]]:
        """Steps of one kind whose inputs have run. Costly kinds wait, so that their batches grow."""
        waiting = [len(step.inputs) for step in self.steps]
        users: list[list[int]] = [[] for _ in self.steps]
        ready: dict[tuple[object, ...], list[int]] = {}

        def release(number: int) -> None:
            step = self.steps[number]
            apart = number if relations_alone and isinstance(step.program, Relate) else None
            ready.setdefault((step.kind, step.has_two_anchors, step.formula, apart), []).append(number)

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
        sources = [_first_few(program)] if isinstance(program, Quantified) else program.inputs
        inputs = tuple([self.add(room, source) for source in sources])
        if isinstance(program, Relate) and (program.predicate.bound or program.second_anchor in _PEOPLE):
            return Step(
                room, program, inputs, "given", program.predicate, Perspective(relation_name(program.predicate.word))
            )
        if isinstance(program, Relate) and isinstance(program.anchor, Speaker | Addressee):
            person, said = self.viewpoint.person(program.anchor), program.predicate
            if relation_name(said.phrase) not in ("left", "right") or (person and person.heading):
                frame = "addressee" if isinstance(program.anchor, Addressee) else "viewer"
                is_side = person and person.heading and relation_name(said.phrase) in lexicon.DIRECTIONS
                return Step(room, program, inputs, "given", said, Perspective("", frame if is_side else None))
            # With no heading, "on my left" is as they see it when they look at the candidates.
            said = said._replace(owner="your" if isinstance(program.anchor, Addressee) else "my")
            step = self._quality(room, Filter(program.source, said), inputs[:1])._replace(program=program)
        elif isinstance(program, Relate):
            step = self._relation(room, program, inputs, program.predicate)
        elif isinstance(program, Filter):
            step = self._quality(room, program, inputs)
            person = self.viewpoint.beholder(step.predicate.owner) if step.perspective.is_stated else None
            if person and (person.heading or step.perspective.concept in ("near", "far")):
                return step._replace(kind="given", concepts=())
        else:
            return Step(room, program, inputs, _WITHOUT_WORDS.get(type(program), "given" if inputs else "scene"))
        counts = step.predicate.negated or step.predicate.count or step.predicate.rank > 1
        is_understood = step.concepts and (self.operators.can_count or not counts)
        return step if is_understood else step._replace(kind="skip", concepts=())

    def _quality(self, room: int, program: Filter, inputs: tuple[int, ...]) -> Step:
        perspective, has_color = self.viewpoint.on(program), self.scores.encoding.has_color[room]
        names = (name for name in map(quality_name, program.predicate.words) if has_color or name not in lexicon.COLORS)
        concepts = tuple([concept for concept in map(self.vocabulary.quality, names) if concept is not None])
        kind: Kind = "place" if perspective.concept in lexicon.AMONG_PEERS else "quality"
        return Step(room, program, inputs, kind, program.predicate, perspective, concepts)

    def _relation(self, room: int, program: Relate, inputs: tuple[int, ...], said: Predicate) -> Step:
        is_ternary = program.second_anchor is not None
        kind: Kind = "count" if said.negated or said.count else "ternary" if is_ternary else "binary"
        perspective = self.viewpoint.on_relation(said, program.view)
        step = Step(
            room, program, inputs, kind, said, perspective, self._learned(said, perspective, is_ternary), is_ternary
        )
        if not self._composes:
            return step
        if formula := self.vocabulary.definition(said.phrase, is_ternary):
            step = self._defined(step, formula)
        # "Not above" is a complement. Its antonym serves only where there can be none.
        has_complement = self.operators.can_count and step.concepts
        if said.negated and not has_complement and (antonym := self.vocabulary.antonym(said.phrase)):
            return self._relation(room, program, inputs, said._replace(word=antonym, alternatives=(), negated=False))
        return step

    def _learned(self, said: Predicate, perspective: Perspective, is_ternary: bool) -> tuple[int, ...]:
        known = self.vocabulary
        concept = known.ternary_relation(said.phrase) if is_ternary else known.relation(perspective.concept)
        return () if concept is None else (concept,)

    def _defined(self, step: Step, formula: Formula) -> Step:
        # What lies between two things does so wherever the speaker stands.
        viewpoint, parts = _ANYWHERE if formula.is_ternary else self.viewpoint, []
        for term in formula.terms():
            said = Predicate(term.name)
            perspective = viewpoint.on_relation(said, None)
            concepts = self._learned(said, perspective, len(term.anchors) == 2)
            parts.append(step._replace(predicate=said, perspective=perspective, concepts=concepts))
        frames = (part.perspective.frame for part in parts if part.perspective.frame and not formula.is_ternary)
        return step._replace(
            perspective=Perspective("", next(frames, None)),
            concepts=parts[0].concepts if all(part.concepts for part in parts) else (),
            formula=formula,
            parts=tuple(parts),
        )


def _first_few(program: Quantified) -> Program:
    """What a set is drawn from. "The two tallest" are the tallest and the second tallest."""
    step = program.source
    if not (isinstance(step, Filter | Relate) and 1 < program.count <= len(lexicon.ORDINAL_NAMES)):
        return step
    is_at_an_end = isinstance(step, Filter) and step.concept in ("left", "right")
    if step.predicate.rank > 1 or not (is_at_an_end or step.predicate.word.endswith(("est", "most"))):
        return step
    ranks: list[Program] = [
        replace(step, predicate=step.predicate._replace(rank=at + 1)) for at in range(program.count)
    ]
    return reduce(Either, ranks)
