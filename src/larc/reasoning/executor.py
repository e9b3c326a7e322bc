"""The executor. It runs many programs on many rooms at once, for training and for answering alike."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from larc.reasoning.batch import Batch, Progress, Tried
from larc.reasoning.choice import NEVER
from larc.reasoning.encoding import Encoding
from larc.reasoning.network import Network
from larc.reasoning.operators import OPERATORS
from larc.reasoning.plan import Plan


@dataclass(frozen=True)
class Trace:
    """What every step of a plan made of every slot."""

    values: Tensor  # [steps, N], the log-probability that the slot fits the description so far
    truths: Tensor  # [steps, N], the probability that the step's own word is true of the slot
    tried: dict[int, tuple[Tried, int]]  # by step, with its clause number


def execute(plan: Plan, network: Network, rooms: Encoding, most_anchors: int | None = None) -> Trace:
    """`most_anchors` caps the anchors tried for each clause, to save time in training."""
    operators, padding = OPERATORS[network.shape.operators], torch.from_numpy(~rooms.layout.present)
    nothing = torch.empty(0, padding.shape[1])
    done = Progress(nothing, nothing, np.zeros(len(plan.steps), int), {})
    for numbers in plan.batches():
        steps = [plan.steps[number] for number in numbers]
        batch = Batch(numbers, steps, plan.vocabulary, network, rooms, done, most_anchors)
        value, truth = operators.by_kind[steps[0].kind](batch)
        done.rows[numbers] = len(done.values) + np.arange(len(value))
        done.values = torch.cat([done.values, value.masked_fill(padding[batch.room], NEVER)])
        done.truths = torch.cat([done.truths, torch.ones_like(value) if truth is None else truth])
    return Trace(operators.as_log_probabilities(done.values[done.rows]), done.truths[done.rows], done.tried)
