"""Whether what a yes-or-no question says of its subject is true, is false, or cannot be told."""

from __future__ import annotations

import numpy as np

from larc.answers.questions.subjects import Unanswerable, person, require_poses
from larc.answers.results import Results
from larc.language.program.conditions import InRegion, Region
from larc.language.program.nodes import Filter, Program
from larc.language.program.questions import Verify
from larc.scene.geometry import Array
from larc.truth.degrees import ACCEPTED, DOUBTFUL, FALSE, peers_of
from larc.truth.people import distances_from


def claim_truths(results: Results, program: Verify, slots: list[int], ignored: list[str]) -> Array:
    """The claim's truth for each slot. `ignored` are those of its words that had no effect."""
    require_poses(results, program.claim)
    plan = results.plan
    *clauses, noun = plan.spine(plan.add(0, program.claim))
    is_of_the_kind = program.claim.head == program.thing.head or program.claim.head.concept == "object"
    truths = np.ones(len(slots))
    unknown = [(words, np.ones(len(slots), bool)) for words in ignored]
    for number in clauses + [noun] * (not is_of_the_kind):
        step, (truth, force) = plan.steps[number], results.own[number]
        if step.kind == "same":
            continue
        # "Tall" is true of the tallest of a kind, which says nothing where there is only one.
        is_relative = isinstance(step.program, Filter) and force == "none"
        if truth is None or (is_relative and np.count_nonzero(peers_of(results.truth[noun])) < 2):
            unknown.append((step.program.concept, np.ones(len(slots), bool)))
            continue
        own = np.where(truth[slots] > ACCEPTED, truth[slots], 0) if is_relative else truth[slots]
        is_open = np.isclose(own, DOUBTFUL) | (np.isclose(own, 1 - DOUBTFUL) & ("not" in step.program.concept.split()))
        unknown.append((step.program.concept, is_open))
        truths = np.minimum(truths, np.where(is_open, 1, own))
    for words, is_open in unknown:
        if (is_open & (truths >= ACCEPTED)).any():
            raise Unanswerable(f"the scene cannot tell {words!r}")
    return truths


def claim_of_person(results: Results, program: Verify, nearest: list[int]) -> bool:
    """All that can be told of a person is their room."""
    claim, regions = program.claim, results.facts.regions
    if not isinstance(claim, InRegion | Region):
        raise Unanswerable(f"the scene cannot tell that of the {program.thing.op}")
    if regions.listed:
        return room_of(results, program.thing) in regions.called(claim.name)
    truth = regions.truth(claim.name)
    if truth is None or FALSE <= truth[nearest[0]] < ACCEPTED:
        if regions.is_ruled_out(claim.name):
            return False
        raise Unanswerable("the scene has no regions")
    return bool(truth[nearest[0]] >= ACCEPTED)


def room_of(results: Results, who: Program) -> str:
    """For a scene that has regions."""
    regions, found = results.facts.regions, person(results, who)
    number = regions.at(found.position, distances_from(results.facts, found)[0])
    if number < 0 and len(regions.listed) > 1:
        raise Unanswerable(f"the {who.op} is in none of the scene's regions")
    return regions.listed[max(number, 0)]
