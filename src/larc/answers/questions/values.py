"""Running a question's program. Its descriptions have been run already, and each step above them gives a value."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from larc.answers.answer import Answer
from larc.answers.appearance import Appearance
from larc.answers.questions.claims import claim_of_person, claim_truths, room_of
from larc.answers.questions.properties import Properties, Value
from larc.answers.questions.subjects import (
    Subject,
    Unanswerable,
    about,
    as_settled,
    is_person,
    person,
    rooms_called,
    shared_among,
    subject,
)
from larc.answers.results import Results
from larc.language import lexicon
from larc.language.english.acts import Asked
from larc.language.english.parser import Reading
from larc.language.english.rewriting import noun_of, unquantified
from larc.language.program import questions
from larc.language.program.conditions import InRegion, Quantified, Region
from larc.language.program.nodes import Noun, Program, Relate
from larc.language.program.questions import Question
from larc.truth.colors import NAMED
from larc.truth.degrees import ACCEPTED, CLEAR
from larc.truth.people import distances_from

_TIE = 0.02  # of the larger of two measures
_CLEAR_LEAD = 0.05  # in truth, of one option over the next
_MOST_LISTED = 100  # objects whose attribute is asked at once
_DECIMALS = 3


class Outcome(NamedTuple):
    value: Value | None
    degree: float = 1.0  # how true a yes is
    about: Program | None = None  # the description whose objects the answer gives, if not the first


class Evaluation:
    """Of one program. `subjects` and `values` keep what each of its steps gave."""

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

    def subject(self, program: Program) -> Subject:
        if program not in self.subjects:
            self.subjects[program] = self._resolved(program)
        return self.subjects[program]

    def _resolved(self, program: Program) -> Subject:
        if program not in self.asked.readings:
            return as_settled(self.results, self.described)
        answer = self.answer_to(self.asked.readings[program])
        return self._whereabouts(program, answer) if is_person(program) else subject(self.results, program, answer)

    def _whereabouts(self, who: Program, answer: Answer) -> Subject:
        """A person is no object, so the answer is about their room, or else about the object nearest to them."""
        results = self.results
        try:
            slot = self.properties.nearest_to(who)
            answer = about(results, results.plan.add(0, who), answer, [slot])
            if results.facts.regions.listed:
                answer = rooms_called(results, room_of(results, who), answer)[0].answer
        except Unanswerable as error:
            return Subject(
                replace(answer, status="not_found", ids=[], contenders=[], reason=str(error)), [], str(error)
            )
        return Subject(answer, [slot])

    def outcome(self, program: Question) -> Outcome:
        outcome = self._worked_out(program)
        self.values[program] = outcome.value
        return outcome

    def _worked_out(self, program: Question) -> Outcome:
        match program:
            case questions.Number():
                return Outcome(program.value)
            case questions.Count():
                return Outcome(self._count(program.things, is_exact=True))
            case questions.Exists():
                return Outcome(self._count(program.things) > 0)
            case questions.Query():
                return Outcome(self._query(program.thing, program.attribute))
            case questions.Uniform():
                slots = self.subject(program.things).required()
                return Outcome(len(self._distinct(slots, program.attribute)) == 1)
            case questions.Gap():
                return Outcome(_agreed(self._gaps(program), "distance"))
            case questions.Verify():
                return self._verify(program)
            case questions.Compare():
                return Outcome(self._compare(program))
            case questions.Not():
                return Outcome(not self.outcome(program.question).value)
            case questions.Alternative():
                holds = self.outcome(program.question)
                main = next((its for its in program.descriptions() if not is_person(its)), None)
                return Outcome(program.word if holds.value else None, holds.degree, main)
        assert isinstance(program, questions.Choose)
        return self._choose(program)

    def _count(self, things: Program, is_exact: bool = False) -> int:
        found, region = self.subject(things), unquantified(things)
        if isinstance(region, Region):
            self.subjects[things], count = rooms_called(self.results, region.name, found.answer)
            return count
        if found.doubt:
            raise Unanswerable(found.doubt)
        if is_exact and (anchor := shared_among(self.results, things, found.slots)):
            raise Unanswerable(f"several objects may be meant by {anchor!r}, and the count is not the same for all")
        return len(found.slots)

    def _query(self, thing: Program, attribute: str) -> Value:
        found = self.subject(thing)
        if is_person(thing) and attribute == "room" and self.results.facts.regions.listed:
            return room_of(self.results, thing).lower()
        if is_person(thing) and attribute != "room":
            raise Unanswerable(f"the scene does not give the {attribute} of the {thing.op}")
        if attribute == "name" and not (found.slots or found.doubt) and self._is_empty_place(thing):
            return "nothing"
        slots = found.required()
        is_set = found.are_all_meant
        if found.answer.region and attribute != "direction":
            return self.properties.of_region(found.answer.region, attribute)
        values = self._distinct(slots[:1] if is_set and attribute in ("name", "direction") else slots, attribute)
        if attribute == "name" and len(slots) == 1 and values == [self._noun(thing)]:
            return self.properties.among_its_kind(slots[0])
        if is_set and all(isinstance(its, str) for its in values):
            return " and ".join(map(str, values))
        return _agreed(values, attribute, found.doubt)

    def _noun(self, thing: Program) -> str:
        return noun_of(self.subject(thing).answer._steps[-1].program)

    def _is_empty_place(self, things: Program) -> bool:
        """Whether a question asks what is somewhere, and that place is there."""
        if not isinstance(things, Quantified) or things.head.concept != "object" or not self.results.labels.names:
            return False
        anchors = (its for step in things.steps() for its in step.inputs[1:] if not is_person(its))
        place = things.source
        # Which way a thing's left or back lies is often unsure, so such a place is not called empty.
        is_placed = isinstance(place, Relate | InRegion) and isinstance(place.source, Noun)
        is_placed &= place.concept not in lexicon.DIRECTIONS or is_person(place.inputs[-1])
        return is_placed and all(self.results.truth[self.results.plan.add(0, its)].max() >= ACCEPTED for its in anchors)

    def _distinct(self, slots: list[int], attribute: str) -> list[Value]:
        if len(slots) > _MOST_LISTED:
            raise Unanswerable(f"more than {_MOST_LISTED} objects fit")
        values = list(dict.fromkeys(self.properties.of(slot, attribute) for slot in slots))
        if attribute == "color":  # one word may be true of shades that have different best names
            for word in values:
                if word in NAMED and self.results.facts.color(str(word))[slots].min() >= CLEAR:
                    return [word]
        return values

    def _gaps(self, program: questions.Gap) -> list[Value]:
        """Between each thing that the first may be, and each that the second may be."""
        if self.described.scene.photo:
            raise Unanswerable("a photo does not give distances")
        first, second = sorted((program.first, program.second), key=is_person)
        if is_person(first):
            return [round(math.dist(*(person(self.results, its).position for its in (first, second))), _DECIMALS)]
        sides = [self.subject(its) for its in (first, second) if not is_person(its)]
        slots = [np.array(side.required()) for side in sides]
        if max(map(len, slots)) > _MOST_LISTED and not is_person(second):
            raise Unanswerable(f"more than {_MOST_LISTED} objects fit")
        if is_person(second):
            gaps = distances_from(self.results.facts, person(self.results, second))[0][slots[0], None]
        else:
            gaps = self.results.facts.gaps(*slots)
            gaps = np.where(slots[0][:, None] == slots[1], np.nan, gaps) if gaps.size > 1 else gaps
        if all(side.are_all_meant for side in sides):  # a set is as near as its nearest
            gaps = np.nanmin(gaps, keepdims=True)
        return [round(float(gap), _DECIMALS) for gap in gaps.flat if not np.isnan(gap)]

    def _verify(self, program: questions.Verify) -> Outcome:
        if is_person(program.thing):
            return Outcome(claim_of_person(self.results, program, self.subject(program.thing).required()))
        found = self.subject(program.thing)
        slots = found.required()
        truths, unknown = claim_truths(self.results, program, slots, self.subject(program.claim).answer.ignored)
        fails = truths < ACCEPTED
        if fails.all() or (fails.any() and found.are_all_meant):
            return Outcome(False)
        if unknown:
            raise Unanswerable(f"the scene cannot tell {unknown!r}")
        if fails.any():
            raise Unanswerable("it is true of some of the objects that may be meant, and false of others")
        return Outcome(True, float(truths.min()))

    def _compare(self, program: questions.Compare) -> bool:
        """Which of several objects is meant does not matter, if the answer is the same for all."""
        firsts, seconds = (self._possible(side) for side in (program.first, program.second))
        verdicts = [_compared(first, second, program.comparator) for first in firsts for second in seconds]
        return bool(_agreed(list(dict.fromkeys(verdicts)), "answer"))

    def _possible(self, program: Question) -> list[Value]:
        if isinstance(program, questions.Gap):
            values = sorted(self._gaps(program))
            values = values[:1] + values[1:][-1:]  # the nearest and the farthest decide
        elif isinstance(program, questions.Query) and not is_person(program.thing):
            values = self._distinct(self.subject(program.thing).required(), program.attribute)
        elif (value := self.outcome(program).value) is None:
            raise Unanswerable("there is nothing to compare")
        else:
            return [value]
        self.values[program] = values[0] if len(values) == 1 else None
        return values

    def _choose(self, program: questions.Choose) -> Outcome:
        holding, doubts = [], []
        for option in _options(program):
            try:
                outcome = self.outcome(option)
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


def _options(program: Question) -> list[Question]:
    return [*_options(program.first), *_options(program.second)] if isinstance(program, questions.Choose) else [program]


def _agreed(values: list[Value], what: str, doubt: str = "") -> Value:
    if not all(_compared(value, values[0], "same") for value in values):
        raise Unanswerable(doubt or f"several objects may be meant, and the {what} is not the same for all")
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
