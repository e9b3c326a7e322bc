"""When the honest answer is that nothing in the room fits.

People mention things that a scene does not box, and use relations loosely. So one clause that holds is enough, and a
relation fails only where the boxes leave no room for it.
"""

from __future__ import annotations

import numpy as np

from larc.answers.results import Results
from larc.language import lexicon
from larc.language.program.nodes import Program
from larc.language.taxonomy import Match
from larc.language.words import singular
from larc.scene.geometry import Array, Pairs
from larc.scene.relations import POSSIBLE

_FALSE = 0.02  # a learned relation less likely than this holds of nothing
_FALSE_AS_STATED = 0.1
_PLAUSIBLE, _CONCEIVABLE = -3.5, -7.5  # log-probabilities below the best candidate; the second takes in look-alikes
_MOST_CHECKED = 1_000_000
_PHRASES = {"left": "left of", "right": "right of", "front": "in front of"}
_FITTINGS = frozenset({"door", "drawer", "shelf", "frame", "screen", "panel", "pillow", "seat", "shade", "paper"})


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
    if not is_whole or len(telling) != 1 or telling[0] not in results.tried or steps[telling[0]].predicate.negated:
        return None
    is_plain = len(clauses) == 1 and all(
        steps[source].kind in ("noun", "either") for source in steps[telling[0]].inputs
    )
    return _failed(results, telling[0], is_plain)


def is_impossible(results: Results, clause: int) -> bool:
    """Whether a clause holds of no candidate, so that the answer cannot rest on it."""
    is_checked = results.labels.is_complete and clause in results.tried
    return (
        is_checked and not results.plan.steps[clause].predicate.negated and not _may_hold(results, clause, _CONCEIVABLE)
    )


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
    anchors = step.inputs[1 : 3 if step.has_two_anchors else 2]
    names = [" or ".join(_nouns(steps[anchor].program)) or "object" for anchor in anchors]
    if step.perspective.concept == "with" and (
        singular(names[0]) in _FITTINGS or not results.plan.vocabulary.knows(names[0])
    ):
        return None  # "the cabinet with two doors"
    for anchor in anchors:
        if complaint := _missing(results, anchor, Match.SHARED_WORD):
            # Every room has walls and a floor, though few scenes box them.
            return complaint if is_plain and not lexicon.BACKDROPS & set(map(singular, names)) else None
    if not results.labels.is_complete or _may_hold(results, clause, _PLAUSIBLE if is_plain else _CONCEIVABLE):
        return None
    target, relation = (
        " or ".join(_nouns(step.program)) or "object",
        _PHRASES.get(step.predicate.phrase, step.predicate.phrase),
    )
    return f"no {target} is {relation} the {' and the '.join(dict.fromkeys(names))}"


def _may_hold(results: Results, clause: int, least: float) -> bool:
    step = results.plan.steps[clause]
    possible = POSSIBLE.get(step.perspective.concept)
    if not (possible or step.has_two_anchors or step.perspective.concept in lexicon.DIRECTIONS):
        return True
    # Qualities are matters of degree, so any object of the noun's kind may bear the relation out.
    candidates, anchors = (_plausible(results, results.plan.spine(source)[-1], least) for source in step.inputs[:2])
    if possible:
        if len(candidates) * len(anchors) > _MOST_CHECKED:
            return True
        boxes = results.labels.room.layout.boxes[0]
        return bool(
            (possible(Pairs.of(boxes[anchors][:, None], boxes[candidates])) & (anchors[:, None] != candidates)).any()
        )
    tried, place = results.tried[clause]
    return bool(tried.surest(place, candidates) >= (_FALSE_AS_STATED if step.perspective.is_stated else _FALSE))


def _plausible(results: Results, number: int, least: float) -> Array:
    return np.flatnonzero(results.values[number] > results.values[number].max() + least)


def _nouns(program: Program) -> list[str]:
    head = program.head
    if head.op == "either":
        return list(dict.fromkeys(noun for source in head.inputs for noun in _nouns(source)))
    return [head.concept] if head.concept else []
