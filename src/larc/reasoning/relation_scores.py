"""How far each object stands in a clause's relation to each anchor: as learned, as stated, or as a rule defines."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import reduce

import numpy as np
import torch
from torch import Tensor

from larc.language.formulas import Formula
from larc.reasoning.anchors import Anchors
from larc.reasoning.batch import Batch
from larc.reasoning.choice import NEVER
from larc.reasoning.features import QUARTER_TURNS
from larc.reasoning.frames import side_score
from larc.scene.geometry import Array

Conjunction = Callable[[Tensor, Tensor], Tensor]

_PAIRS_AT_ONCE = 100_000


def in_parts(batch: Batch, anchors: Anchors) -> list[Anchors]:
    size = max(_PAIRS_AT_ONCE // batch.slots, 1)
    return [anchors.part(slice(start, start + size)) for start in range(0, len(anchors.clause), size)]


def relation_scores(batch: Batch, anchors: Anchors, both: Conjunction) -> Tensor:
    """Logits [rows, N] of each slot standing in its clause's relation to the row's anchors; never to itself."""
    first, second = anchors.slots.T
    if formula := batch.steps[0].formula:
        scores = _composed(batch, anchors, formula, both)
    elif batch.is_ternary:
        scores = _ternary(batch, anchors.clause, first, second)
    else:
        scores = _binary(batch, anchors.clause, first, second)
    slots = np.arange(batch.slots)
    is_anchor = (slots == first[:, None]) | (batch.is_ternary & (slots == second[:, None]))
    return scores.clamp_min(NEVER + 1).masked_fill(torch.from_numpy(is_anchor), NEVER)


def _ternary(batch: Batch, clause: Array, first: Array, second: Array) -> Tensor:
    table = batch.network.relate_triples(batch.rooms, batch.room[clause], first, second)
    return table[np.arange(len(clause)), :, batch.concepts()[clause]]


def _binary(batch: Batch, clause: Array, anchor: Array, faced: Array, direction: Array | None = None) -> Tensor:
    """`direction` is from each anchor towards the viewer, where that is not the steps' own to say."""
    room, boxes = batch.room[clause], batch.rooms.layout.boxes
    viewed = batch.viewed[clause] | (direction is not None)
    if batch.rooms.plain_relations and not (viewed.any() or batch.stated.any()):
        return batch.rooms.plain_relations()[room, anchor, :, batch.concepts()[clause]]
    if direction is None:
        viewer = np.where(batch.stands_at_view[clause, None], boxes.center[room, faced, :2], batch.positions[clause])
        to_viewer = viewer - boxes.center[room, anchor, :2]
        direction = np.where(to_viewer.any(1), np.arctan2(to_viewer[:, 1], to_viewer[:, 0]), np.nan)
    # Clauses that share an anchor and a viewpoint share their scores.
    keys = np.stack([room, anchor, faced, viewed, np.nan_to_num(direction, nan=9)], 1)
    _, one, row = np.unique(keys.view(f"V{keys.strides[0]}")[:, 0], return_index=True, return_inverse=True)
    table = batch.network.relate(batch.rooms, room[one], anchor[one], faced[one], direction[one], viewed[one])
    scores = table[row, :, batch.concepts()[clause]]
    if (stated := batch.stated[clause]).any():
        fronts = batch.rooms.fronts[room, anchor].told(direction)
        likeliest = fronts.direction + QUARTER_TURNS[fronts.belief.argmax(-1).numpy()]
        exact = side_score(batch.sides[clause], likeliest, boxes.center[room] - boxes.center[room, anchor][:, None])
        scores = torch.where(torch.from_numpy(stated[:, None]), torch.from_numpy(exact), scores)
    return scores


def _composed(batch: Batch, anchors: Anchors, formula: Formula, both: Conjunction) -> Tensor:
    """The paper's section 3.5. Two anchors share one left and right: those of someone who faces the pair."""
    ends = anchors.slots.T
    centers = batch.rooms.layout.center[batch.room[anchors.clause], ends]
    across = np.arctan2(*(centers[1] - centers[0]).T[1::-1]) - np.pi / 2
    scores = {}
    for place, term in enumerate(formula.terms()):
        alone = replace(batch, steps=[step.parts[place] for step in batch.steps])
        if len(term.anchors) == 2:
            scores[term] = _ternary(alone, anchors.clause, *ends[list(term.anchors)])
        else:
            anchor, is_shared = ends[term.anchors[0]], batch.is_ternary and alone.steps[0].outlook.frame
            scores[term] = _binary(alone, anchors.clause, anchor, anchor, across if is_shared else None)

    def value(part: Formula) -> Tensor:
        if part.op == "not":
            return -value(part.parts[0])
        return reduce(both if part.op == "and" else torch.maximum, map(value, part.parts)) if part.op else scores[part]

    return value(formula)
