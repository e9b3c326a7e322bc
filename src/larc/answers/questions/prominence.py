"""Which of several things that a description is true of someone would name first."""

import numpy as np

from larc.answers.results import Results
from larc.language.names import relation_name
from larc.language.program.conditions import Addressee, Quantified, Speaker
from larc.language.program.nodes import Relate
from larc.scene.geometry import Array
from larc.truth.degrees import ACCEPTED
from larc.truth.people import distances_from, off_course
from larc.truth.relations import relation_truth

# Prominence is in metres: what a thing's other merits are worth in nearness.
_PER_RADIAN = 1.5
_PER_LOG_SIZE = 0.5
_PER_TRUTH = 2.0
_LEAST_CHANCE = 1e-9
_CLEAR_LEAD = 0.3


def by_prominence(results: Results, number: int, slots: Array) -> list[int]:
    return slots[np.argsort(-_prominence(results, number, slots), kind="stable")].tolist() if len(slots) else []


def narrowed(results: Results, number: int, slots: list[int]) -> list[int]:
    """Of several tables in front of a person, "the table in front of me" is the one that stands out."""
    if len(slots) < 2 or not any(map(_is_from_a_person, _clauses(results, number))):
        return slots
    merits = _prominence(results, number, np.array(slots))
    return [slots[index] for index in np.argsort(-merits, kind="stable") if merits[index] > merits.max() - _CLEAR_LEAD]


def truth_at_anchors(results: Results, number: int) -> Array:
    """A description's truth, where "on the table in front of me" speaks only of the table that stands out."""
    truth = results.truth[number]
    for clause in results.plan.spine(number):
        step = results.plan.steps[clause]
        if not isinstance(step.program, Relate) or step.kind != "binary" or isinstance(step.program.anchor, Quantified):
            continue
        inputs = [results.truth[source] for source in step.inputs]
        anchors = np.flatnonzero(inputs[1] >= ACCEPTED).tolist()
        if len(chosen := narrowed(results, step.inputs[1], anchors)) < len(anchors):
            inputs[1] = np.isin(np.arange(len(truth)), chosen).astype(np.float32)
            holds = relation_truth(results.facts, step, inputs, None)
            truth = truth if holds is None else np.minimum(truth, holds)
    return truth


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
    if not all(map(_is_from_a_person, clauses)):  # the model has learned what people mean by each relation
        merits += np.log(results.probabilities[number][slots] + _LEAST_CHANCE)
    if not clauses and (speaker := results.plan.viewpoint.person(Speaker())):
        merits -= distances_from(facts, speaker)[0][slots]
    return merits


def _clauses(results: Results, number: int) -> list[Relate]:
    programs = (results.plan.steps[step].program for step in results.plan.spine(number))
    return [program for program in programs if isinstance(program, Relate) and not program.predicate.negated]


def _is_from_a_person(clause: Relate) -> bool:
    return isinstance(clause.anchor, Speaker | Addressee)
