"""Which of several things that a description is true of someone would name first."""

from __future__ import annotations

import numpy as np

from larc.answers.results import Results
from larc.language.names import relation_name
from larc.language.program.conditions import Addressee, Speaker
from larc.language.program.nodes import Relate
from larc.scene.geometry import Array
from larc.truth.people import distances_from, off_course

# Prominence is in metres: what a thing's other merits are worth in nearness.
_PER_RADIAN = 1.5
_PER_LOG_SIZE = 0.5
_PER_TRUTH = 2.0
_CLEAR_LEAD = 0.3


def by_prominence(results: Results, number: int, slots: Array) -> list[int]:
    return slots[np.argsort(-_prominence(results, number, slots), kind="stable")].tolist() if len(slots) else []


def narrowed(results: Results, number: int, slots: list[int]) -> list[int]:
    """Of several tables in front of a person, "the table in front of me" is the one that stands out."""
    if len(slots) < 2 or not any(map(_is_from_a_person, _clauses(results, number))):
        return slots
    merits = _prominence(results, number, np.array(slots))
    return [slots[index] for index in np.argsort(-merits, kind="stable") if merits[index] > merits.max() - _CLEAR_LEAD]


def _prominence(results: Results, number: int, slots: Array) -> Array:
    facts = results.facts
    sides = np.sort(facts.boxes.size[slots])[:, 1:]
    merits = _PER_TRUTH * results.truth[number][slots] + _PER_LOG_SIZE * np.log(sides).mean(1)
    clauses = _clauses(results, number)
    for clause in clauses:
        if _is_from_a_person(clause):
            if person := results.plan.viewpoint.person(clause.anchor):
                angles = off_course(facts, relation_name(clause.predicate.phrase), person)
                merits -= distances_from(facts, person)[0][slots] + _PER_RADIAN * angles[slots]
        elif (anchor := results.truth[results.plan.add(0, clause.anchor)]).max() > 0:
            gaps = facts.gaps(np.flatnonzero(anchor == anchor.max()), slots).min(0)
            merits -= -gaps if clause.predicate.word.startswith(("far", "fur")) else gaps
    if not clauses and (speaker := results.plan.viewpoint.person(Speaker())):
        merits -= distances_from(facts, speaker)[0][slots]
    return merits


def _clauses(results: Results, number: int) -> list[Relate]:
    programs = (results.plan.steps[step].program for step in results.plan.spine(number))
    return [program for program in programs if isinstance(program, Relate) and not program.predicate.negated]


def _is_from_a_person(clause: Relate) -> bool:
    return isinstance(clause.anchor, Speaker | Addressee)
