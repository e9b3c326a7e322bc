"""Reading one program's result off the executor's trace: the answer and the anchors that it rests on."""

import copy
import math
from collections.abc import Iterator

import numpy as np

from larc.answers.calibration import Calibrations, calibrated, sentence_kind
from larc.execution.executor import execute
from larc.execution.plan import Plan
from larc.language.program.conditions import Addressee, Distance, Quantified, Speaker
from larc.scene.geometry import Array
from larc.scene.scene import ObjectId
from larc.truth.checker import Checker
from larc.truth.degrees import FALSE, peers_of
from larc.truth.facts import Facts
from larc.truth.measures import distance_truth

_LOOSE = 0.05


class Results:
    """One run of the executor on one room. Arrays are by step, and then by slot."""

    checker: type[Checker] = Checker

    def __init__(self, plan: Plan, facts: Facts, calibrations: Calibrations) -> None:
        self.plan, self.facts, self.labels, self.constants = plan, facts, facts.labels, plan.scores.constants
        checker = self.checker(plan, facts)
        self.values, self.learned_truths, self.tried = execute(plan, check=checker)
        self.own, self.truth = checker.own, checker.whole
        self._calibrations, plain, other = calibrations, calibrations["plain"], calibrations["other"]
        by_step = [plain if step.program.is_plain else other for step in plan.steps] if plain != other else [other]
        self.probabilities: list[Array] = list(calibrated(self.values, *np.array(by_step).T[..., None]))
        self.best: list[int] = self.values.argmax(1).tolist()
        self.opinion: Array | None = None  # the values that a second opinion gave the sentence's last step
        # Whether nothing in the room answers to the step's noun
        self.absent: list[bool] = [
            self._is_absent(number, most) for number, most in enumerate(self.values.max(1).tolist())
        ]

    def with_opinion(self, root: int, values: Array) -> Results:
        """For one sentence, whose description a second opinion has weighed. Others may share its steps."""
        revised, step = copy.copy(self), self.plan.steps[root]
        revised.probabilities, revised.best, revised.opinion = self.probabilities.copy(), self.best.copy(), values
        for number in (root, step.inputs[0]) if isinstance(step.program, Quantified) else (root,):
            revised.probabilities[number] = calibrated(values, *self._calibrations[sentence_kind(step.program, True)])
            revised.best[number] = int(values.argmax())
        return revised

    def ids(self, number: int) -> list[ObjectId]:
        has_twins = len(self.labels.room) < len(self.labels.room.slots)
        return self.labels.ids(self.plan.steps[number].program.head.concept if has_twins else "")

    def checks(self, number: int) -> list[tuple[int, Array]]:
        """The steps of a description that could be checked, each with the truth of its own words."""
        return [(step, truth) for step in self.plan.spine(number) if (truth := self.own[step].truth) is not None]

    def has_guess(self, number: int) -> bool:
        """Whether a description has a word, such as "wooden", that the model weighed and nothing could check."""
        return any(self.plan.steps[step].concepts and self.own[step].truth is None for step in self.plan.spine(number))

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
                        max(sides, key=lambda side: np.exp(self.values[side, slot]) * self.learned_truths[side, slot]),
                        slot,
                    )
                continue
            chosen = self._anchors_used(clause, slot)
            for position, source in enumerate(step.inputs[1:]):
                if not self.absent[source]:
                    yield from self.bindings(
                        source, chosen[position] if position < len(chosen) else self.best_near(source, slot)
                    )

    def evidence(self, number: int) -> Array:
        """For each slot, the log-chance that the noun and every clause hold. Any of them may have been said loosely."""
        *clauses, noun = self.plan.spine(number)
        total = np.log(np.exp(self.values[noun]) + _LOOSE)
        for clause in clauses:
            step = self.plan.steps[clause]
            found = np.exp(self.values[list(step.inputs[1:])].max(1, initial=-np.inf)).prod()
            total += np.log(self.learned_truths[clause] * found + _LOOSE) if step.concepts else 0
        return total

    def best_near(self, number: int, slot: int) -> int:
        """The best other object for a description; of equals, the nearest to `slot`."""
        centers = self.labels.room.layout.center[0]
        merit = self.values[number] - 0.5 * np.linalg.norm(centers - centers[slot], axis=1).clip(max=8)
        merit[slot] -= 2
        return int(merit.argmax())

    def _anchor_by_geometry(self, clause: int, slot: int) -> list[int]:
        """Of the things that a distance's anchor may be, the one that is at that distance."""
        step = self.plan.steps[clause]
        if not isinstance(step.program, Distance) or self.absent[step.inputs[1]]:
            return []
        anchors, here = np.flatnonzero(peers_of(self.truth[step.inputs[1]])), np.array([slot])
        gaps, spans = self.facts.gaps(anchors, here)[:, 0], self.facts.spans(anchors, here)[:, 0]
        return [
            int(anchors[(distance_truth(gaps, spans, step.program.amount) - (anchors == slot) - gaps / 1e3).argmax()])
        ]

    def _is_absent(self, number: int, best_value: float) -> bool:
        step = self.plan.steps[number]
        if isinstance(step.program, Speaker | Addressee):
            return True
        return best_value < math.log(self.constants.absent_noun) and self.truth[number].max() < FALSE

    def _anchors_used(self, clause: int, slot: int) -> list[int]:
        if clause not in self.tried:
            return self._anchor_by_geometry(clause, slot)
        step, (tried, place) = self.plan.steps[clause], self.tried[clause]
        return tried.best_for(place, slot)[: 1 + (step.has_two_anchors or step.perspective.uses_view)]
