"""Reading one program's result off the executor's trace: the answer and the anchors that it rests on."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from larc.concepts.labels import Labels
from larc.execution.executor import execute
from larc.execution.plan import Plan
from larc.networks.arrays import softmax
from larc.scene.geometry import Array
from larc.scene.scene import ObjectId

_LOOSE = 0.05


class Results:
    """One run of the executor on one room. Arrays are by step, and then by slot."""

    def __init__(self, plan: Plan, labels: Labels, sharpness: float) -> None:
        self.plan, self.labels, self.constants = plan, labels, plan.scores.constants
        self.values, self.truths, self.tried = execute(plan)
        values = self.values.astype(float)
        if sharpness != 1:
            values *= [[sharpness if step.program.is_plain else 1] for step in plan.steps]
        self.probabilities: Array = softmax(values)
        self.best: list[int] = values.argmax(1).tolist()
        # Whether nothing in the room answers to the step's noun
        self.absent: list[bool] = (self.values.max(1) < np.log(self.constants.absent_noun)).tolist()

    def ids(self, number: int) -> list[ObjectId]:
        return self.labels.ids(self.plan.steps[number].program.head.concept)

    def places_in_trace(self, root: int) -> dict[int, int]:
        """A program's steps, each after its inputs."""
        places: dict[int, int] = {}

        def visit(number: int) -> None:
            if number not in places:
                for source in self.plan.steps[number].inputs:
                    visit(source)
                places[number] = len(places)

        visit(root)
        return places

    def bindings(self, number: int, slot: int) -> Iterator[tuple[int, int]]:
        """(step, slot) for a description and for every anchor beneath it, given that the description means `slot`."""
        yield number, slot
        for clause in self.plan.spine(number):
            step = self.plan.steps[clause]
            if step.kind == "either":
                sides = [source for source in step.inputs if not self.absent[source]]
                if sides:
                    yield from self.bindings(
                        max(sides, key=lambda side: np.exp(self.values[side, slot]) * self.truths[side, slot]), slot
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
            total += np.log(self.truths[clause] * found + _LOOSE) if step.concepts else 0
        return total

    def best_near(self, number: int, slot: int) -> int:
        """The best other object for a description; of equals, the nearest to `slot`."""
        centers = self.labels.room.layout.center[0]
        merit = self.values[number] - 0.5 * np.linalg.norm(centers - centers[slot], axis=1).clip(max=8)
        merit[slot] -= 2
        return int(merit.argmax())

    def _anchors_used(self, clause: int, slot: int) -> list[int]:
        if clause not in self.tried:
            return []
        step, (tried, place) = self.plan.steps[clause], self.tried[clause]
        return tried.best_for(place, slot)[: 1 + (step.has_two_anchors or step.perspective.uses_view)]
