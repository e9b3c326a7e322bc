"""Whether what a yes-or-no question says of its subject is true, is false, or cannot be told."""

import numpy as np

from larc.answers.questions.subjects import Unanswerable, person, require_poses
from larc.answers.results import Results
from larc.language.names import quality_name
from larc.language.program.conditions import InRegion, Owned, Region
from larc.language.program.nodes import Filter, Noun, Program
from larc.language.program.questions import Verify
from larc.language.taxonomy import ANY_OBJECT
from larc.scene.geometry import Array
from larc.truth.degrees import ACCEPTED, DOUBTFUL, FALSE, peers_of
from larc.truth.people import distances_from

_OBLONG = 1.35  # a footprint's long side over its short one
_EVEN_SIDED = ("round", "square")
_SHAPES = (*_EVEN_SIDED, "rectangular")


def claim_truths(results: Results, program: Verify, slots: list[int], ignored: list[str]) -> tuple[Array, str]:
    """The truth, for each slot, of all that can be checked; and any words that cannot be, where they would matter.

    `ignored` are those of the claim's words that had no effect.
    """
    require_poses(results, program.claim)
    *clauses, noun = results.plan.spine(results.plan.add(0, program.claim))
    is_of_the_kind = program.claim.head == program.thing.head or program.claim.head == Noun(ANY_OBJECT)
    checks = [(words, np.full(len(slots), np.nan)) for words in ignored]
    for number in clauses + [noun] * (not is_of_the_kind):
        if (step := results.plan.steps[number]).kind != "same":
            checks.append((step.program.concept, _truth(results, number, noun, slots)))
    truths = np.fmin.reduce([np.ones(len(slots)), *(truth for _, truth in checks)])
    return truths, next((words for words, truth in checks if np.isnan(truth[truths >= ACCEPTED]).any()), "")


def _truth(results: Results, number: int, noun: int, slots: list[int]) -> Array:
    """Of one step's own words. NaN where the scene does not say."""
    program, (truth, force), facts = results.plan.steps[number].program, results.own[number], results.facts
    is_told = truth is not None and force != "none"
    if (
        isinstance(program, Filter)
        and not is_told
        and (shape := quality_name(program.concept)) in _SHAPES
        and program.concept != "oval"
    ):
        short, long = np.sort(facts.boxes.size[slots, :2]).T
        return np.where(long > _OBLONG * short, float(shape not in _EVEN_SIDED), np.nan)
    if truth is None:
        return np.full(len(slots), np.nan)
    own = truth[slots]
    if isinstance(program, Filter) and not is_told:
        # "Tall" is true of the taller of a kind, which says nothing where there is only one.
        is_alone = np.count_nonzero(peers_of(results.truth[noun])) < 2
        return np.where(own > ACCEPTED, own, 0) * (np.nan if is_alone else 1)
    if isinstance(program, Owned):
        has_owner = np.array([facts.attributes.has_owner(slot) for slot in slots])
        return np.where(has_owner | (own > 0), own, np.nan)
    is_negated = "not" in program.concept.split()
    return np.where(np.isclose(own, 1 - DOUBTFUL if is_negated else DOUBTFUL), np.nan, own)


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
