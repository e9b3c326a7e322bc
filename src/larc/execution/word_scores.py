"""How far each object has a step's quality, or stands in its relation: as learned, as stated, or as a rule defines."""

from collections.abc import Callable
from dataclasses import replace
from functools import reduce

import numpy as np

from larc.concepts.features import QUARTER_TURNS
from larc.concepts.scores import ConceptScores
from larc.execution.anchors import Anchors
from larc.execution.batch import Batch
from larc.execution.choice import NEVER
from larc.language.formulas import Formula
from larc.networks.arrays import Tensor, clamp, like, masked, namespace, to_numpy
from larc.scene.geometry import Array
from larc.scene.relations import side_logits

Conjunction = Callable[[Tensor, Tensor], Tensor]


def quality_logits(batch: Batch, scores: ConceptScores) -> Tensor:
    """Logits [S, N] for the best of each step's qualities, as in "red or green or blue"."""
    table, most = scores.encoding.qualities, max(len(step.concepts) for step in batch.steps)
    concepts = np.array([(step.concepts * most)[:most] for step in batch.steps])
    return reduce(namespace(table).maximum, (table[batch.room, :, concept] for concept in concepts.T))


def relation_logits(batch: Batch, scores: ConceptScores, anchors: Anchors, both: Conjunction) -> Tensor:
    """Logits [rows, K] of each object standing in its clause's relation to the row's anchors; never to itself."""
    first, second = anchors.slots.T
    if formula := batch.steps[0].formula:
        logits = _composed(batch, scores, anchors, formula, both)
    elif batch.has_two_anchors:
        logits = _ternary(batch, scores, anchors, first, second)
    else:
        logits = _binary(batch, scores, anchors, first, second)
    objects = np.arange(scores.slots) if anchors.objects is None else anchors.objects
    is_anchor = objects == first[:, None]
    if batch.has_two_anchors:
        is_anchor |= objects == second[:, None]
    return masked(clamp(logits, low=NEVER + 1), is_anchor, NEVER)


def _ternary(batch: Batch, scores: ConceptScores, anchors: Anchors, first: Array, second: Array) -> Tensor:
    concept, room = batch.concept[anchors.clause], batch.room[anchors.clause]
    return scores.ternary_relation(concept, room, first, second, anchors.objects)


def _binary(
    batch: Batch, scores: ConceptScores, anchors: Anchors, anchor: Array, faced: Array, direction: Array | None = None
) -> Tensor:
    """`direction` is from each anchor towards the viewer, where that is not the steps' own to say."""
    clause, centers = anchors.clause, scores.layout.center
    concept, room = batch.concept[clause], batch.room[clause]
    if direction is None and not any(step.perspective.is_viewed or step.perspective.is_stated for step in batch.steps):
        return scores.relation(concept, room, anchor, anchors.objects)
    viewed = batch.viewed[clause] | (direction is not None)
    if direction is None:
        viewer = np.where(batch.stands_at_view[clause, None], centers[room, faced, :2], batch.positions[clause])
        to_viewer = viewer - centers[room, anchor, :2]
        direction = np.where(to_viewer.any(1), np.arctan2(to_viewer[:, 1], to_viewer[:, 0]), np.nan)
    stated = batch.stated[clause]
    if not stated.any():
        return scores.relation(concept, room, anchor, anchors.objects, (faced, direction, viewed))
    fronts = scores.encoding.fronts[room, anchor].overruled(direction)
    likeliest = fronts.direction + QUARTER_TURNS[to_numpy(fronts.belief).argmax(-1)]
    offsets = anchors.of_objects(centers, room) - centers[room, anchor][:, None]
    exact = like(side_logits(offsets, likeliest[:, None], batch.sides[clause, None]), fronts.belief)
    if stated.all():
        return exact
    learned = scores.relation(concept, room, anchor, anchors.objects, (faced, direction, viewed))
    return namespace(exact).where(like(stated[:, None], exact), exact, learned)


def _composed(batch: Batch, scores: ConceptScores, anchors: Anchors, formula: Formula, both: Conjunction) -> Tensor:
    """The paper's section 3.5. Two anchors share one left and right: those of someone who faces the pair."""
    ends = anchors.slots.T
    first, second = scores.layout.center[batch.room[anchors.clause], ends]
    across = np.arctan2(second[:, 1] - first[:, 1], second[:, 0] - first[:, 0]) - np.pi / 2
    logits = {}
    for place, term in enumerate(formula.terms()):
        alone = replace(batch, steps=[step.parts[place] for step in batch.steps])
        if len(term.anchors) == 2:
            logits[term] = _ternary(alone, scores, anchors, *ends[list(term.anchors)])
        else:
            anchor, is_shared = ends[term.anchors[0]], batch.has_two_anchors and alone.steps[0].perspective.frame
            logits[term] = _binary(alone, scores, anchors, anchor, anchor, across if is_shared else None)

    def value(part: Formula) -> Tensor:
        if not part.op:
            return logits[part]
        values = [value(inner) for inner in part.parts]
        if part.op == "not":
            return -values[0]
        return reduce(both if part.op == "and" else namespace(values[0]).maximum, values)

    return value(formula)
