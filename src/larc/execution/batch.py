"""What an operator is given, and what it gives back."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np

from larc.concepts.scores import ConceptScores
from larc.execution.anchors import AnchorSampling, TriedAnchors
from larc.execution.frames import Perspective
from larc.language.formulas import Formula
from larc.language.program.nodes import Program
from larc.language.program.predicate import Predicate
from larc.networks.arrays import Tensor, take
from larc.scene.geometry import Array
from larc.scene.relations import SIDES

# What is "given" is not learned, and only its truth bears on it.
# A step is skipped when the model has not learned its word, or the room gives no data for it.
Kind = Literal[
    "scene", "noun", "quality", "place", "binary", "ternary", "count", "either", "exclude", "same", "given", "skip"
]
_NOWHERE = (np.nan, np.nan)


class Step(NamedTuple):
    """One node of a program in one room, with its words looked up."""

    room: int
    program: Program
    inputs: tuple[int, ...]  # the numbers of other steps
    kind: Kind
    predicate: Predicate = Predicate("")
    perspective: Perspective = Perspective("")
    concepts: tuple[int, ...] = ()  # several for "red or blue"
    has_two_anchors: bool = False
    formula: Formula | None = None  # of a relation that the rules define
    parts: tuple[Step, ...] = ()  # one for each of the formula's terms


class Computed(NamedTuple):
    """The steps that have run."""

    values: Tensor
    truths: Tensor
    rows: list[int]  # where each step of the plan is in those two


@dataclass(frozen=True)
class Batch:
    """S steps of one kind, whose inputs have been computed."""

    steps: list[Step]
    computed: Computed
    sampling: AnchorSampling | None

    def input(self, position: int) -> Tensor:
        """The values [S, N] of each step's input at that position."""
        return take(self.computed.values, self._rows(position))

    def input_truths(self, position: int) -> Tensor:
        return take(self.computed.truths, self._rows(position))

    @property
    def has_two_anchors(self) -> bool:
        return self.steps[0].has_two_anchors

    @cached_property
    def room(self) -> Array:
        return np.array([step.room for step in self.steps])

    @cached_property
    def concept(self) -> Array:
        return np.array([step.concepts[0] for step in self.steps])

    @cached_property
    def ranks(self) -> Array:
        return np.array([step.predicate.rank for step in self.steps])

    @cached_property
    def negated(self) -> Array:
        return np.array([[step.predicate.negated] for step in self.steps])

    @cached_property
    def viewed(self) -> Array:
        return np.array([step.perspective.is_viewed for step in self.steps])

    @cached_property
    def stated(self) -> Array:
        return np.array([step.perspective.is_stated for step in self.steps])

    @cached_property
    def sides(self) -> Array:
        return np.array([SIDES.get(step.perspective.concept, 0) for step in self.steps], np.float32)

    @cached_property
    def stands_at_view(self) -> Array:
        return np.array([step.perspective.stands_at_view for step in self.steps])

    @cached_property
    def positions(self) -> Array:
        return np.array([step.perspective.position or _NOWHERE for step in self.steps], np.float32)

    def _rows(self, position: int) -> Array:
        return np.array([self.computed.rows[step.inputs[position]] for step in self.steps])


class Outcome(NamedTuple):
    values: Tensor  # [S, N]
    truths: Tensor | None = None  # the chance that the step's own word is true of each slot, if it has a word
    tried: TriedAnchors | None = None


class Operators(NamedTuple):
    """One meaning for each kind of step."""

    by_kind: Mapping[Kind, Callable[[Batch, ConceptScores], Outcome]]
    as_log_probabilities: Callable[[Tensor], Tensor]
    as_matrices: Callable[[Tensor], Tensor]  # from a relation's logits to what the regularisers act on
    restrict: Callable[[Array, Array], Array]  # values, after the log of a weight on each slot
    can_count: bool  # and so negate and rank: "not" is a count of none, and "second" of one better rival
    takes_temperature: bool  # whether nouns can be made less sure without changing what a step means


def unchanged(batch: Batch, scores: ConceptScores) -> Outcome:
    return Outcome(batch.input(0))
