"""The executor. It runs many programs on many rooms at once, for training and for answering alike."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from larc.execution.anchors import LARGE_SCENE, AnchorSampling, TriedAnchors
from larc.execution.batch import Batch, Computed, Outcome
from larc.execution.choice import NEVER
from larc.execution.plan import Plan
from larc.networks.arrays import Tensor, masked, namespace, take

Checking = Callable[[list[int], Batch, Outcome], Tensor]


class Execution(NamedTuple):
    """What every step of a plan made of every slot."""

    values: Tensor  # [steps, N], the log-probability that the slot fits the description so far
    truths: Tensor  # [steps, N], the probability that the step's own word is true of the slot
    tried: dict[int, tuple[TriedAnchors, int]]  # by step, with its place in its batch


def execute(plan: Plan, sampling: AnchorSampling | None = None, check: Checking | None = None) -> Execution:
    """Run a plan.

    Args:
        plan: the steps.
        sampling: tries only a few anchors for each clause, to save time in training.
        check: is given each batch's step numbers and outcome, and gives the values that later steps are to use.
    """
    scores, model = plan.scores, plan.scores.encoding.class_logits
    xp, padding = namespace(model), ~scores.layout.present
    is_padded = padding.any()
    values = truths = xp.zeros((0, scores.slots), dtype=model.dtype)
    rows, tried = [0] * len(plan.steps), {}
    for numbers in plan.batches(relations_alone=scores.slots > LARGE_SCENE and not sampling):
        batch = Batch([plan.steps[number] for number in numbers], Computed(values, truths, rows), sampling)
        outcome = plan.operators.by_kind[batch.steps[0].kind](batch, scores)
        for place, number in enumerate(numbers):
            rows[number] = len(values) + place
            if outcome.tried:
                tried[number] = outcome.tried, place
        found = check(numbers, batch, outcome) if check else outcome.values
        found = masked(found, padding[batch.room], NEVER) if is_padded else found
        values = xp.concat([values, found])
        truths = xp.concat([truths, xp.ones_like(found) if outcome.truths is None else outcome.truths])
    order = np.array(rows)
    return Execution(plan.operators.as_log_probabilities(take(values, order)), take(truths, order), tried)
