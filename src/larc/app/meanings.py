"""Putting particular objects in the place of the descriptions that a user has said mean them."""

from collections.abc import Mapping
from functools import cache

from larc.language.english.acts import Asked, Option, Utterance
from larc.language.english.parser import Reading
from larc.language.program.conditions import Objects
from larc.language.program.nodes import Clause, Program
from larc.language.program.questions import Question, Verify

Description = tuple[Program, tuple[str, ...]]  # and its words that the program leaves out


class Corrected(Objects, frozen=True):
    op = "corrected"


def described_by(reading: Reading, text: str) -> Description:
    return reading.program, tuple(text[start:end].lower() for start, end in sorted(reading.unused))


def with_meanings(utterance: Utterance, text: str, meanings: Mapping[Description, Corrected]) -> Utterance:
    """Whole descriptions are replaced, and so are anchors; but "the chair" says nothing of "the red chair"."""
    rewriter = _Rewriter(text, meanings)
    acts = [act._replace(options=list(map(rewriter.option, act.options))) for act in utterance.acts]
    asked = utterance.asked
    return utterance._replace(acts=acts, asked=asked and rewriter.asked(asked))


class _Rewriter:
    def __init__(self, text: str, meanings: Mapping[Description, Corrected]) -> None:
        self.text, self.meanings = text, meanings
        self.reading = cache(self._reading)

    def option(self, option: Option) -> Option:
        destination = option.destination and self.reading(option.destination)
        return option._replace(thing=self.reading(option.thing), destination=destination)

    def asked(self, asked: Asked) -> Asked:
        if asked.is_description:
            return asked
        readings: dict[Program, Reading] = {}

        def description(reading: Reading) -> Program:
            return readings.setdefault(reading.program, reading).program

        def rewritten(step: Program) -> Program:
            if not isinstance(step, Question):
                return description(self.reading(asked.readings[step]))
            if isinstance(step, Verify) and isinstance(thing := rewritten(step.thing), Corrected):
                claim = _swapped(self._with_anchors(step.claim), self._with_anchors(step.thing), thing)
                return Verify(thing, description(Reading(claim)))
            return step.map_inputs(rewritten)

        programs = [its for its in map(rewritten, asked.programs) if isinstance(its, Question)]
        return Asked(programs, readings)

    def _reading(self, reading: Reading) -> Reading:
        if meaning := self.meanings.get(described_by(reading, self.text)):
            return Reading(meaning, tuple(its._replace(step=meaning) for its in reading.referents[:1]))
        referents = (
            its._replace(step=self._whole(its.step) if number else self._with_anchors(its.step))
            for number, its in enumerate(reading.referents)
        )
        sources = tuple((self._with_anchors(step), span) for step, span in reading.sources)
        program = self._with_anchors(reading.program)
        return reading._replace(program=program, referents=tuple(referents), sources=sources)

    def _whole(self, step: Program) -> Program:
        return self.meanings.get((step, ())) or self._with_anchors(step)

    def _with_anchors(self, step: Program) -> Program:
        anchors = step.inputs[1:] if isinstance(step, Clause) else ()

        def changed(source: Program) -> Program:
            # In "the chair behind the chair", one step is both, and no one object can be.
            is_anchor = source in anchors and source != step.inputs[0]
            return self._whole(source) if is_anchor else self._with_anchors(source)

        return step.map_inputs(changed)


def _swapped(step: Program, old: Program, new: Program) -> Program:
    return new if step == old else step.map_inputs(lambda source: _swapped(source, old, new))
