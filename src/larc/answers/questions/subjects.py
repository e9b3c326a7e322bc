"""The objects that a question is about: the one that a description means, or all that it is true of."""

from __future__ import annotations

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from larc.answers.answer import Answer
from larc.answers.questions.prominence import by_prominence, narrowed
from larc.answers.results import Results
from larc.execution.frames import Person
from larc.language import lexicon, wordnet
from larc.language.names import relation_name
from larc.language.program.conditions import Addressee, Both, Quantified, Region, Speaker
from larc.language.program.nodes import Filter, Noun, Program, Relate
from larc.language.words import singular
from larc.truth.degrees import ACCEPTED, DOUBTFUL, FALSE
from larc.truth.people import needs_heading

_UNBOXED = lexicon.PARTS | lexicon.BACKDROPS | lexicon.GROUPS


class Unanswerable(Exception):
    """The scene cannot tell. The message says why."""


class Subject(NamedTuple):
    answer: Answer
    slots: list[int]  # best first; if `answer` is ambiguous, the contenders
    doubt: str = ""  # why these may not be the objects meant, or not all of them

    def required(self) -> list[int]:
        """The slots, if there are any and nothing is in doubt."""
        if self.doubt or not self.slots:
            raise Unanswerable(self.doubt or self.answer.reason)
        return self.slots


def is_person(program: Program) -> bool:
    return isinstance(program, Speaker | Addressee)


def person(results: Results, who: Program, with_heading: bool = False) -> Person:
    found = results.plan.viewpoint.person(who)
    if found is None or (with_heading and not found.heading):
        raise Unanswerable(f"the {who.op}'s {'heading' if found else 'position'} was not given")
    return found


def subject(results: Results, program: Program, answer: Answer) -> Subject:
    """`answer` is that of the description, had it been said alone."""
    number = results.plan.add(0, program)
    try:
        require_poses(results, program)
    except Unanswerable as error:
        return Subject(answer, [], str(error))
    if isinstance(program, Quantified) and not program.count and not isinstance(program.source, Both | Region):
        return _members(results, number, answer, takes_any=program.quantifier == "any")
    found = as_settled(results, answer)
    if answer.status != "ambiguous" or found.doubt:
        return found
    slots = narrowed(results, number, found.slots)
    is_settled = len(slots) == 1 < len(found.slots) and not answer.ignored
    return Subject(about(results, number, answer, slots) if is_settled else answer, slots)


def as_settled(results: Results, answer: Answer) -> Subject:
    room = results.labels.room
    ids = [answer.best] if answer.region else answer.contenders or answer.ids
    doubt = f"{answer.unmet[0]!r} is false of the best fit" if answer.unmet and ids else ""
    return Subject(answer, [int(room.slots[room.scene.position(its)]) for its in ids], doubt)


def require_poses(results: Results, program: Program) -> None:
    """A description may take "my left" from the likeliest place to stand, but an answer may not."""
    for step in program.steps():
        if isinstance(step, Filter) and step.predicate.owner in ("my", "your"):
            person(results, Speaker() if step.predicate.owner == "my" else Addressee(), with_heading=True)
        for who in filter(is_person, step.inputs):
            is_sided = isinstance(step, Relate) and needs_heading(relation_name(step.predicate.phrase))
            person(results, who, with_heading=is_sided)


def about(results: Results, number: int, answer: Answer, slots: list[int]) -> Answer:
    """The answer, with these as the objects found, and at the top of its ranking."""
    ids = [results.ids(number)[slot] for slot in slots]
    if answer.status == "found" and ids == answer.ids:
        return answer
    chances = answer._probabilities.copy()
    order = [*slots, *(slot for slot in np.argsort(-chances, kind="stable").tolist() if slot not in slots)]
    chances[order] = np.sort(chances)[::-1] * np.linspace(1, 1 - 1e-9, len(order))
    return replace(
        answer,
        status="found",
        best=ids[0],
        ids=ids,
        probability=float(results.truth[number][slots].min()),
        contenders=[],
        unmet=[],
        reason=None,
        _probabilities=chances,
    )


def _members(results: Results, number: int, answer: Answer, takes_any: bool) -> Subject:
    truth, naming = results.truth[number], results.facts.naming
    slots = by_prominence(results, number, np.flatnonzero(truth >= ACCEPTED))
    is_guessed = ((truth >= FALSE) & (truth < 1 - ACCEPTED) & ~naming.is_labelled).any()
    if is_guessed and not (takes_any and truth.max() >= 1 - ACCEPTED):
        return Subject(answer, slots, "without labels, it is not sure which objects fit")
    if not slots:
        if np.isclose(truth, DOUBTFUL).any():
            return Subject(answer, [], "the scene does not say whether anything fits")
        if not (results.labels.names or results.plan.vocabulary.knows(results.plan.steps[number].program.head.concept)):
            return Subject(answer, [], answer.reason or "no object has a label")
        nouns = (step for step in results.plan.steps[number].program.steps() if isinstance(step, Noun))
        if unseen := next((noun.name for noun in nouns if _would_have_no_box(results, noun)), None):
            return Subject(answer, [], f"the scene has no boxes for {unseen!r}")
        reason = answer.reason or "nothing fits"
        return Subject(replace(answer, status="not_found", ids=[], contenders=[], probability=0.0, reason=reason), [])
    unchecked = [
        results.plan.steps[its].program.concept for its in results.plan.spine(number) if _is_guess(results, its)
    ]
    if unread := answer.ignored or unchecked:
        return Subject(answer, slots, f"the scene cannot tell {unread[0]!r}")
    slots = slots[:1] if takes_any else slots
    return Subject(about(results, number, answer, slots), slots)


def _would_have_no_box(results: Results, noun: Noun) -> bool:
    """That a scene has no "legs" or "corners" does not mean that the room has none."""
    if results.truth[results.plan.add(0, noun)].max() >= FALSE:
        return False
    last = singular(noun.name).rpartition(" ")[2]
    return last in _UNBOXED or not (last in lexicon.NOUNS or wordnet.is_physical_thing(noun.name))


def _is_guess(results: Results, number: int) -> bool:
    return bool(results.plan.steps[number].concepts) and results.own[number].truth is None
