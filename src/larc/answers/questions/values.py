"""Running a question's program. Its descriptions have been run already, and each step above them gives a value."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from larc.answers.answer import Answer, StepRecord
from larc.answers.appearance import Appearance
from larc.answers.clarification import Clarification
from larc.answers.questions.claims import claim_of_person, claim_truths, room_of
from larc.answers.questions.properties import Properties, Value
from larc.answers.questions.subjects import Subject, Unanswerable, about, as_settled, is_person, person, subject
from larc.answers.results import Results
from larc.language.english.acts import Asked
from larc.language.english.discourse import PENDING
from larc.language.english.parser import Reading
from larc.language.english.rewriting import unquantified
from larc.language.program import questions
from larc.language.program.conditions import Quantified, Region
from larc.language.program.nodes import Program, Relate
from larc.language.program.questions import Question
from larc.truth.colors import NAMED
from larc.truth.degrees import ACCEPTED, CLEAR
from larc.truth.people import distances_from

_TIE = 0.02  # of the larger of two measures
_CLEAR_LEAD = 0.05  # in truth, of one option over the next
_DECIMALS = 3


class _Outcome(NamedTuple):
    value: Value | None
    degree: float = 1.0  # how true a yes is
    about: Program | None = None  # the description whose objects the answer gives, if not the first


def answered(
    asked: Asked,
    described: Answer,
    results: Results,
    answer_to: Callable[[Reading], Answer],
    appearance: Callable[[], Appearance],
) -> Answer:
    """The answer to the first of a question's programs that the room can answer.

    Args:
        asked: the question.
        described: the answer to the utterance's main description.
        results: a run that took in all the question's descriptions.
        answer_to: grounds any of them.
        appearance: the names of the room's objects.
    """
    if not asked.programs:
        reason = "larc does not read this kind of question"
        return described if described.action else replace(described, reason=reason)
    answers = []
    for program in asked.programs:
        answers.append(answer := _Run(asked, described, results, answer_to, appearance).answer(program))
        if answer.value is not None and answer.status != "not_found":
            return answer
    return min(answers, key=lambda its: (its.value is None, its.status == "not_found"))


class _Run:
    def __init__(
        self,
        asked: Asked,
        described: Answer,
        results: Results,
        answer_to: Callable[[Reading], Answer],
        appearance: Callable[[], Appearance],
    ) -> None:
        self.asked, self.described, self.results = asked, described, results
        self.answer_to, self.appearance = answer_to, appearance
        self.subjects: dict[Program, Subject] = {}
        self.values: dict[Program, Value | None] = {}

    @cached_property
    def properties(self) -> Properties:
        return Properties(self.results, self.appearance())

    def answer(self, program: Question) -> Answer:
        reason = None
        try:
            outcome = self._outcome(program)
        except Unanswerable as error:
            outcome, reason = _Outcome(None), str(error)
        if self.asked.is_description:
            return replace(self.described, value=outcome.value, reason=self.described.reason or reason)
        things = [its for its in program.descriptions() if not is_person(its)]
        troubled = (its for its in things if its in self.subjects and self.subjects[its].answer.status != "found")
        main = outcome.about or (next(troubled, None) if reason else None)
        answer = self._subject(
            main or next(program.descriptions() if is_person_alone(program) else iter(things))
        ).answer
        others = [self.subjects[its].answer for its in things if its in self.subjects]
        phrases = {tuple(phrase["span"]): phrase for its in (*others, answer) for phrase in its.phrases}
        anchors = (its for other in others if other.status == "found" for its in (*other.anchors, *other.ids))
        is_unsure = answer.status == "ambiguous" and outcome.value is None
        return replace(
            answer,
            value=outcome.value,
            reason=reason or answer.reason,
            phrases=[phrases[span] for span in sorted(phrases) if span[0] < span[1]],
            anchors=[its for its in dict.fromkeys([*answer.anchors, *anchors]) if its not in answer.ids],
            ignored=list(dict.fromkeys(word for its in others for word in its.ignored)),
            _clarification=Clarification(self.appearance(), answer.contenders or answer.ids, False)
            if is_unsure
            else None,
            _asked=self._trace(program),
        )

    def _subject(self, program: Program) -> Subject:
        if program not in self.subjects:
            if program == PENDING and self.asked.is_description:
                self.subjects[program] = as_settled(self.results, self.described)
            else:
                answer = self.answer_to(self.asked.readings[program])
                self.subjects[program] = (
                    self._whereabouts(program, answer) if is_person(program) else subject(self.results, program, answer)
                )
        return self.subjects[program]

    def _whereabouts(self, who: Program, answer: Answer) -> Subject:
        """A person is no object, so the answer is about the one nearest to them."""
        try:
            slot = self.properties.nearest_to(who)
        except Unanswerable as error:
            return Subject(
                replace(answer, status="not_found", ids=[], contenders=[], reason=str(error)), [], str(error)
            )
        return Subject(about(self.results, self.results.plan.add(0, who), answer, [slot]), [slot])

    def _outcome(self, program: Question) -> _Outcome:
        outcome = self._worked_out(program)
        self.values[program] = outcome.value
        return outcome

    def _worked_out(self, program: Question) -> _Outcome:
        match program:
            case questions.Number():
                return _Outcome(program.value)
            case questions.Count():
                return _Outcome(self._count(program.things))
            case questions.Exists():
                return _Outcome(self._count(program.things) > 0)
            case questions.Query():
                return _Outcome(self._query(program.thing, program.attribute))
            case questions.Uniform():
                slots = self._subject(program.things).required()
                return _Outcome(len(self._distinct(slots, program.attribute)) == 1)
            case questions.Gap():
                return _Outcome(_agreed(self._gaps(program), "distance"))
            case questions.Verify():
                return self._verify(program)
            case questions.Compare():
                return _Outcome(self._compare(program))
            case questions.Not():
                return _Outcome(not self._outcome(program.question).value)
            case questions.Alternative():
                holds = self._outcome(program.question)
                main = next(program.descriptions(), None)
                return _Outcome(program.word if holds.value else None, holds.degree, main)
        assert isinstance(program, questions.Choose)
        return self._choose(program)

    def _count(self, things: Program) -> int:
        regions, program = self.results.facts.regions, unquantified(things)
        if isinstance(program, Region):
            if not regions.listed:
                raise Unanswerable("the scene has no regions")
            return len(regions.called(program.name))
        found = self._subject(things)
        if found.doubt:
            raise Unanswerable(found.doubt)
        return len(found.slots)

    def _query(self, thing: Program, attribute: str) -> Value:
        found = self._subject(thing)
        if is_person(thing) and attribute == "room" and self.results.facts.regions.listed:
            return room_of(self.results, thing).lower()
        if is_person(thing) and attribute != "room":
            raise Unanswerable(f"the scene does not give the {attribute} of the {thing.op}")
        if attribute == "name" and not (found.slots or found.doubt) and self._is_empty_place(thing):
            return "nothing"
        slots = found.required()
        is_set = found.answer.status == "found"
        values = self._distinct(slots[:1] if is_set and attribute in ("name", "direction") else slots, attribute)
        if is_set and all(isinstance(its, str) for its in values):
            return " and ".join(map(str, values))
        return _agreed(values, attribute)

    def _is_empty_place(self, things: Program) -> bool:
        """Whether a question asks what is somewhere, and that place is there."""
        if not isinstance(things, Quantified) or things.head.concept != "object" or not self.results.labels.names:
            return False
        anchors = (its for step in things.steps() for its in step.inputs[1:] if not is_person(its))
        is_placed = any(isinstance(step, Relate) for step in things.steps())
        return is_placed and all(self.results.truth[self.results.plan.add(0, its)].max() >= ACCEPTED for its in anchors)

    def _distinct(self, slots: list[int], attribute: str) -> list[Value]:
        values = list(dict.fromkeys(self.properties.of(slot, attribute) for slot in slots))
        if attribute == "color":  # one word may be true of shades that have different best names
            for word in values:
                if word in NAMED and self.results.facts.color(str(word))[slots].min() >= CLEAR:
                    return [word]
        return values

    def _gaps(self, program: questions.Gap) -> list[Value]:
        """Between each thing that the first may be, and each that the second may be."""
        first, second = sorted((program.first, program.second), key=is_person)
        if is_person(first):
            return [round(math.dist(*(person(self.results, its).position for its in (first, second))), _DECIMALS)]
        sides = [self._subject(its) for its in (first, second) if not is_person(its)]
        slots = [np.array(side.required()) for side in sides]
        if is_person(second):
            gaps = distances_from(self.results.facts, person(self.results, second))[0][slots[0], None]
        else:
            gaps = self.results.facts.gaps(*slots)
            gaps = np.where(slots[0][:, None] == slots[1], np.nan, gaps) if gaps.size > 1 else gaps
        if all(side.answer.status == "found" for side in sides):  # a set is as near as its nearest
            gaps = np.nanmin(gaps, keepdims=True)
        return [round(float(gap), _DECIMALS) for gap in gaps.flat if not np.isnan(gap)]

    def _verify(self, program: questions.Verify) -> _Outcome:
        if is_person(program.thing):
            return _Outcome(claim_of_person(self.results, program, self._subject(program.thing).required()))
        found = self._subject(program.thing)
        slots = found.required()
        truths = claim_truths(self.results, program, slots, self._subject(program.claim).answer.ignored)
        holds = truths >= ACCEPTED
        if found.answer.status == "ambiguous" and holds.any() != holds.all():
            raise Unanswerable("it is true of some of the objects that may be meant, and false of others")
        return _Outcome(bool(holds.all()), float(truths.min()))

    def _compare(self, program: questions.Compare) -> bool:
        """Which of several objects is meant does not matter, if the answer is the same for all."""
        firsts, seconds = (self._possible(side) for side in (program.first, program.second))
        verdicts = [_compared(first, second, program.comparator) for first in firsts for second in seconds]
        return bool(_agreed(list(dict.fromkeys(verdicts)), "answer"))

    def _possible(self, program: Question) -> list[Value]:
        if isinstance(program, questions.Gap):
            values = self._gaps(program)
        elif isinstance(program, questions.Query) and not is_person(program.thing):
            values = self._distinct(self._subject(program.thing).required(), program.attribute)
        elif (value := self._outcome(program).value) is None:
            raise Unanswerable("there is nothing to compare")
        else:
            return [value]
        self.values[program] = values[0] if len(values) == 1 else None
        return values

    def _choose(self, program: questions.Choose) -> _Outcome:
        holding, doubts = [], []
        for option in _options(program):
            try:
                outcome = self._outcome(option)
            except Unanswerable as error:
                doubts.append(error)
                continue
            holding += [outcome] * (outcome.value is not None)
        holding.sort(key=lambda outcome: -outcome.degree)
        if not holding:
            raise doubts[0] if doubts else Unanswerable("none of the choices holds")
        if len(holding) > 1 and holding[0].degree - holding[1].degree < _CLEAR_LEAD:
            raise Unanswerable("more than one of the choices holds")
        return holding[0]

    def _trace(self, program: Question) -> list[StepRecord]:
        """Every step after its inputs. One that gives a value shows the objects of its first input."""
        results, records = self.results, list[StepRecord]()
        places: dict[Program, int] = {}

        def visit(step: Program) -> int:
            if step not in places:
                inputs = [visit(source) for source in step.inputs]
                if isinstance(step, Question):
                    shown = records[inputs[0]] if inputs else StepRecord(step, [], [], np.zeros(0), np.zeros(0))
                    records.append(shown._replace(program=step, inputs=inputs, value=self.values.get(step)))
                else:
                    number = results.plan.add(0, step)
                    values, truth = results.values[number].copy(), results.truth[number]
                    records.append(StepRecord(step, inputs, results.ids(number), values, truth))
                places[step] = len(records) - 1
            return places[step]

        visit(program)
        return records


def is_person_alone(program: Question) -> bool:
    first = next(program.descriptions())
    return is_person(first) and (isinstance(program, questions.Verify) or all(map(is_person, program.descriptions())))


def _options(program: Question) -> list[Question]:
    return [*_options(program.first), *_options(program.second)] if isinstance(program, questions.Choose) else [program]


def _agreed(values: list[Value], what: str) -> Value:
    if not all(_compared(value, values[0], "same") for value in values):
        raise Unanswerable(f"several objects may be meant, and the {what} is not the same for all")
    return values[0]


def _compared(first: Value, second: Value, comparator: questions.Comparator) -> bool:
    if isinstance(first, str) or isinstance(second, str):
        if comparator != "same":
            raise Unanswerable(f"{first!r} and {second!r} are not both numbers")
        return first == second
    if comparator == "multiple":
        return first % second == 0 if second else not first
    is_counted = isinstance(first, int) and isinstance(second, int)
    is_same = first == second if is_counted else abs(first - second) <= _TIE * max(abs(first), abs(second))
    return is_same if comparator == "same" else not is_same and (first > second) == (comparator == "more")
