"""Reading one program's result off the executor's trace: the answer and the anchors that it rests on."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import torch

from larc.reasoning.batch import Tried
from larc.reasoning.executor import Trace
from larc.reasoning.labels import Labels
from larc.reasoning.plan import Plan
from larc.scene.geometry import Array

_ABSENT = float(np.log(0.005))  # a noun that fits no object better than this is not in the room
_LOOSE = 0.05


@dataclass(frozen=True)
class Results:
    """One run of the executor on one room."""

    plan: Plan
    trace: Trace
    labels: Labels
    sharpness: float

    @cached_property
    def values(self) -> Array:
        return self.trace.values.numpy()

    @cached_property
    def probabilities(self) -> Array:
        powers = torch.tensor([[self.sharpness if step.program.is_plain else 1] for step in self.plan.steps])
        return (powers * self.trace.values.double()).softmax(1).numpy()

    @cached_property
    def absent(self) -> list[bool]:
        """For each step, whether nothing in the room answers to its noun."""
        return (self.values.max(1) < _ABSENT).tolist()

    def bindings(self, number: int, slot: int) -> Iterator[tuple[int, int]]:
        """(step, slot) for a description and for every anchor beneath it, given that the description means `slot`."""
        yield number, slot
        for clause in self.plan.spine(number):
            step = self.plan.steps[clause]
            if step.kind == "either":
                sides = [source for source in step.inputs if not self.absent[source]]
                if sides:
                    yield from self.bindings(
                        max(sides, key=lambda side: self.values[side, slot] + self.trace.truths[side, slot].log()), slot
                    )
                continue
            chosen = self._anchors_used(clause, slot)
            for position, source in enumerate(step.inputs[1:]):
                if not self.absent[source]:
                    yield from self.bindings(
                        source, chosen[position] if position < len(chosen) else self.best_near(source, slot)
                    )

    def truth(self, number: int) -> Array:
        """For each slot, the log-chance that the noun and every clause hold. Any of them may have been said loosely."""
        *clauses, noun = self.plan.spine(number)
        total = np.log(np.exp(self.values[noun]) + _LOOSE)
        for clause in clauses:
            step = self.plan.steps[clause]
            found = np.exp(self.values[list(step.inputs[1:])].max(1, initial=-np.inf)).prod()
            total += np.log(self.trace.truths[clause].numpy() * found + _LOOSE) if step.concepts else 0
        return total

    def best_near(self, number: int, slot: int) -> int:
        """The best other object for a description; of equals, the nearest to `slot`."""
        centers = self.labels.room.layout.center[0]
        merit = self.values[number] - 0.5 * np.linalg.norm(centers - centers[slot], axis=1).clip(max=8)
        merit[slot] -= 2
        return int(merit.argmax())

    def tried(self, clause: int) -> tuple[Tried, Array]:
        """The anchors tried, and the rows that are this step's."""
        tried, position = self.trace.tried[clause]
        return tried, np.flatnonzero(tried.anchors.clause == position)

    def _anchors_used(self, clause: int, slot: int) -> list[int]:
        if clause not in self.trace.tried:
            return []
        tried, rows = self.tried(clause)
        step = self.plan.steps[clause]
        is_pair = step.program.op == "relate_multi" or step.outlook.uses_view
        return tried.anchors.slots[rows[tried.support.numpy()[rows, slot].argmax()]].tolist()[: 1 + is_pair]
