"""When the honest answer is that nothing in the room fits.

People mention things that a scene does not box, and use relations loosely. So one clause that holds is enough, and a
relation fails only where the boxes leave no room for it.
"""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from larc.language import lexicon
from larc.language.program import Program
from larc.language.taxonomy import Match
from larc.language.words import singular
from larc.reasoning.outcome import Results
from larc.scene.geometry import Array, Pairs

_FALSE = 0.02  # a learned relation less likely than this holds of nothing
_FALSE_AS_STATED = 0.1
_PLAUSIBLE, _CONCEIVABLE = -3.5, -7.5  # log-probabilities below the best candidate; the second takes in look-alikes
_MOST_CHECKED = 1_000_000
_PHRASES = {"left": "left of", "right": "right of", "front": "in front of"}
_FITTINGS = frozenset({"door", "drawer", "shelf", "frame", "screen", "panel", "pillow", "seat", "shade", "paper"})


def _could_be_on(pairs: Pairs) -> Array:
    """Over the other's footprint and touching it; or hung against it, off the ground."""
    thing, support = pairs.own, pairs.other
    is_over = (pairs.floor_gap() == 0) & (pairs.clearance[2] < 0.3) & (thing.top > support.bottom)
    is_upright = support.size[..., 2] > 1.5 * support.size[..., :2].min(-1)
    return is_over | (is_upright & (pairs.gap() < 0.2))


def _could_be_above(pairs: Pairs) -> Array:
    return (pairs.floor_gap() < 0.6) & (pairs.own.top > pairs.other.center[..., 2])


def _turned_round(test: Callable[[Pairs], Array]) -> Callable[[Pairs], Array]:
    return lambda pairs: test(Pairs.of(pairs.other, pairs.own))


# The least that each relation needs, in metres. These only refuse; the ranking is always the learned one.
_POSSIBLE: dict[str, Callable[[Pairs], Array]] = {
    "on": _could_be_on,
    "supporting": _turned_round(_could_be_on),
    "above": _could_be_above,
    "below": _turned_round(_could_be_above),
    "in": lambda pairs: pairs.gap() < 0.3,
    "against": lambda pairs: pairs.gap() < 0.6,
    "with": lambda pairs: pairs.gap() < 1.5,
    "beside": lambda pairs: pairs.gap() < 2.0,
}


def refusal(results: Results, number: int, is_whole: bool) -> str | None:
    """Why nothing answers to a step's description. `is_whole` is false if some of the sentence was not understood."""
    steps = results.plan.steps
    clauses = [
        clause for clause in results.plan.spine(number) if steps[clause].concepts or steps[clause].kind == "exclude"
    ]
    # A look-alike may stand in for the noun when more is said to bear it out.
    if complaint := _missing(results, number, Match.LOOK_ALIKE if clauses else Match.BROADER):
        return complaint
    # A colour or a size only narrows the noun; a place or a relation could find the object alone.
    telling = [clause for clause in clauses if steps[clause].kind != "quality"]
    if not is_whole or len(telling) != 1 or telling[0] not in results.trace.tried or steps[telling[0]].sense.negated:
        return None
    is_plain = len(clauses) == 1 and all(
        steps[source].kind in ("noun", "either") for source in steps[telling[0]].inputs
    )
    return _failed(results, telling[0], is_plain)


def is_impossible(results: Results, clause: int) -> bool:
    """Whether a clause holds of no candidate, so that the answer cannot rest on it."""
    is_checked = results.labels.is_complete and clause in results.trace.tried
    return is_checked and not results.plan.steps[clause].sense.negated and not _may_hold(results, clause, _CONCEIVABLE)


def _missing(results: Results, number: int, least: Match) -> str | None:
    labels, nouns = results.labels, _nouns(results.plan.steps[number].program)
    lacks_label = (
        labels.is_complete
        and nouns
        and all(labels.speak_of(noun) and labels.closest_match(noun) < least for noun in nouns)
    )
    if not (lacks_label or results.absent[number]):
        return None
    if labels.names or any(map(results.plan.vocabulary.knows, nouns)):
        return f"the room has no {' or '.join(nouns)}"
    return f"the model has not learned the word {' or '.join(nouns)!r}, and no object has a label"


def _failed(results: Results, clause: int, is_plain: bool) -> str | None:
    """Whoever describes things is looking at them, boxed or not, so only a plain sentence is held to its nouns."""
    steps = results.plan.steps
    step = steps[clause]
    anchors = step.inputs[1 : 3 if step.program.op == "relate_multi" else 2]
    names = [" or ".join(_nouns(steps[anchor].program)) or "object" for anchor in anchors]
    if step.outlook.concept == "with" and (
        singular(names[0]) in _FITTINGS or not results.plan.vocabulary.knows(names[0])
    ):
        return None  # "the cabinet with two doors"
    for anchor in anchors:
        if complaint := _missing(results, anchor, Match.SHARED_WORD):
            # Every room has walls and a floor, though few scenes box them.
            return complaint if is_plain and not lexicon.BACKDROPS & set(map(singular, names)) else None
    if not results.labels.is_complete or _may_hold(results, clause, _PLAUSIBLE if is_plain else _CONCEIVABLE):
        return None
    target, relation = " or ".join(_nouns(step.program)) or "object", _PHRASES.get(step.sense.base, step.sense.base)
    return f"no {target} is {relation} the {' and the '.join(dict.fromkeys(names))}"


def _may_hold(results: Results, clause: int, least: float) -> bool:
    step = results.plan.steps[clause]
    # Qualities are matters of degree, so any object of the noun's kind may bear the relation out.
    candidates, anchors = (_plausible(results, [*results.plan.spine(source)][-1], least) for source in step.inputs[:2])
    if possible := _POSSIBLE.get(step.outlook.concept):
        if len(candidates) * len(anchors) > _MOST_CHECKED:
            return True
        boxes = results.labels.room.layout.boxes[0]
        return bool(
            (possible(Pairs.of(boxes[candidates][:, None], boxes[anchors])) & (candidates[:, None] != anchors)).any()
        )
    if step.program.op == "relate_multi" or step.outlook.concept in lexicon.DIRECTIONS:
        tried, rows = results.tried(clause)
        return bool(
            tried.holds.numpy()[np.ix_(rows, candidates)].max()
            >= (_FALSE_AS_STATED if step.outlook.is_stated else _FALSE)
        )
    return True


def _plausible(results: Results, number: int, least: float) -> Array:
    return np.flatnonzero(results.values[number] > results.values[number].max() + least)


def _nouns(program: Program) -> list[str]:
    head = program.head
    if head.op == "either":
        return list(dict.fromkeys(noun for source in head.inputs for noun in _nouns(source)))
    return [head.concept] if head.concept else []
