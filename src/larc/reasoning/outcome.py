"""Reading one program's result off the executor's trace: the answer, its anchors, and what was not there."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from larc.reasoning.executor import Trace
from larc.reasoning.labels import Labels
from larc.reasoning.plan import Plan
from larc.scene.geometry import Array

_ABSENT = float(np.log(0.005))  # a noun that fits no object better than this is not in the room
_FALSE = 0.03  # a relation less likely than this of every candidate holds of none
_RELATING = ("binary", "ternary", "tally")


@dataclass(frozen=True)
class Results:
    """One run of the executor on one room."""

    plan: Plan
    trace: Trace
    labels: Labels

    @cached_property
    def values(self) -> Array:
        return self.trace.values.numpy()

    @cached_property
    def probabilities(self) -> Array:
        return self.trace.values.double().softmax(1).numpy()

    @cached_property
    def absent(self) -> list[bool]:
        """For each step, whether nothing in the room answers to its noun."""
        return (self.values.max(1) < _ABSENT).tolist()

    def complaint(self, number: int) -> str | None:
        """Why nothing answers to a description. One clause that holds is enough, since people add loose ones."""
        steps = self.plan.steps
        if self.absent[number]:
            noun = _noun(self.plan, number)
            is_known = self.plan.vocabulary.knows(noun) or self.labels.names
            return f"there is no {noun} in the room" if is_known else f"the model has not learned the word {noun!r}"
        clauses = [clause for clause in self.plan.spine(number) if steps[clause].kind in _RELATING]
        complaints = [self.clause_complaint(clause) for clause in clauses]
        return complaints[0] if complaints and all(complaints) else None

    def clause_complaint(self, number: int) -> str | None:
        step = self.plan.steps[number]
        anchors = step.inputs[1 : 3 if step.program.op == "relate_multi" else 2]
        if not step.sense.negated and (missing := [anchor for anchor in anchors if self.absent[anchor]]):
            return self.complaint(missing[0])
        if step.outlook.concept in self.plan.vocabulary.concepts.distances or step.sense.rank > 1:
            return None
        candidates = self.values[step.inputs[0]]
        if (np.exp(candidates - candidates.max()) * self.trace.truths[number].numpy()).max() >= _FALSE:
            return None
        names = " and ".join(f"the {_noun(self.plan, anchor)}" for anchor in anchors)
        return f"no {_noun(self.plan, number)} stands in the relation {step.program.concept!r} to {names}"

    def bindings(self, number: int, slot: int) -> Iterator[tuple[int, int]]:
        """(step, slot) for a description and for every anchor beneath it, given that the description means `slot`."""
        yield number, slot
        for clause in self.plan.spine(number):
            step = self.plan.steps[clause]
            if step.kind == "either":
                continue
            chosen = self._anchors_used(clause, slot)
            for position, source in enumerate(step.inputs[1:]):
                if not self.absent[source]:
                    yield from self.bindings(source, chosen[position] if position < len(chosen) else self.best_near(source, slot))

    def best_near(self, number: int, slot: int) -> int:
        """The best other object for a description; of equals, the nearest to `slot`."""
        centers = self.labels.room.layout.center[0]
        merit = self.values[number] - 0.5 * np.linalg.norm(centers - centers[slot], axis=1).clip(max=8)
        merit[slot] -= 2
        return int(merit.argmax())

    def _anchors_used(self, clause: int, slot: int) -> list[int]:
        if clause not in self.trace.tried:
            return []
        (anchors, support), position = self.trace.tried[clause]
        rows = np.flatnonzero(anchors.clause == position)
        step = self.plan.steps[clause]
        is_pair = step.program.op == "relate_multi" or step.outlook.uses_view
        return anchors.slots[rows[support.numpy()[rows, slot].argmax()]].tolist()[: 1 + is_pair]


def _noun(plan: Plan, number: int) -> str:
    head = plan.steps[number].program.head
    return " or ".join(source.head.concept or "object" for source in (head.inputs if head.op == "either" else [head]))
