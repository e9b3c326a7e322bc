"""A batch of steps of one kind, with its arguments as tensors: what an operator is given."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property, reduce
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from larc.reasoning.anchors import Anchors
from larc.reasoning.encoding import Encoding
from larc.reasoning.frames import SIDES
from larc.reasoning.network import Network
from larc.reasoning.plan import Kind, Step
from larc.reasoning.vocabulary import Vocabulary
from larc.scene.geometry import Array

Outcome = tuple[Tensor, Tensor | None]  # values [S, N]; and the chance that the step's own word is true, if it has one


class Tried(NamedTuple):
    """The anchors that a batch of steps tried, kept so that an answer can name the ones that it rests on."""

    anchors: Anchors
    support: Tensor  # [rows, N], for each slot as the answer
    holds: Tensor  # [rows, N], the probability that the relation holds between the slot and the row's anchors


@dataclass
class Progress:
    """The steps that have run."""

    values: Tensor
    truths: Tensor
    rows: Array  # where each step of the plan is in those two
    tried: dict[int, tuple[Tried, int]]


@dataclass(frozen=True)
class Batch:
    numbers: list[int]
    steps: list[Step]
    vocabulary: Vocabulary
    network: Network
    rooms: Encoding
    done: Progress
    most_anchors: int | None

    @cached_property
    def room(self) -> Array:
        return np.array([step.room for step in self.steps])

    @property
    def slots(self) -> int:
        return self.rooms.layout.present.shape[1]

    @property
    def is_ternary(self) -> bool:
        return self.steps[0].program.op == "relate_multi"

    def input(self, position: int) -> Tensor:
        return self.done.values[self._rows(position)]

    def input_truths(self, position: int) -> Tensor:
        return self.done.truths[self._rows(position)]

    def concepts(self, position: int = 0) -> Tensor:
        return torch.tensor([step.concepts[min(position, len(step.concepts) - 1)] for step in self.steps])

    def nouns(self) -> list[str]:
        return [step.program.concept for step in self.steps]

    def label_evidence(self) -> tuple[Tensor, Tensor]:
        """What the rooms' labels give each slot for each step's noun [S, N], and the share left to the encoder."""
        nouns, shape = self.nouns(), (len(self.steps), self.slots)
        given, left = np.zeros(shape, np.float32), np.ones(shape, np.float32)
        for room, labels in enumerate(self.rooms.labels):
            if labels and (here := np.flatnonzero(self.room == room)).size:
                slots = slice(len(labels.room))
                given[here, slots], left[here, slots] = labels.evidence(
                    [nouns[index] for index in here], self.rooms.trust[room]
                )
        return torch.from_numpy(given), torch.from_numpy(left)

    def qualities(self) -> Tensor:
        """Logits [S, N] for the best of each step's qualities, as in "red or green or blue"."""
        positions = range(max(len(step.concepts) for step in self.steps))
        return reduce(torch.maximum, (self.rooms.qualities[self.room, :, self.concepts(at)] for at in positions))

    @cached_property
    def viewed(self) -> Array:
        return np.array([step.outlook.uses_view or step.outlook.position is not None for step in self.steps])

    @cached_property
    def stated(self) -> Array:
        return np.array([step.outlook.is_stated for step in self.steps])

    @cached_property
    def sides(self) -> Array:
        return np.array([SIDES.get(step.outlook.concept, 0) for step in self.steps], np.float32)

    @cached_property
    def stands_at_view(self) -> Array:
        return np.array([step.outlook.uses_view and step.program.inputs[-1].op == "seen_from" for step in self.steps])

    @cached_property
    def positions(self) -> Array:
        return np.array([step.outlook.position or (np.nan, np.nan) for step in self.steps], np.float32)

    def total(self, anchors: Anchors, values: Tensor) -> Tensor:
        """The sum [S, N] of each clause's rows."""
        return values.new_zeros(len(self.steps), self.slots).index_add(0, torch.from_numpy(anchors.clause), values)

    def record(self, anchors: Anchors, support: Tensor, holds: Tensor) -> None:
        tried = Tried(anchors, support.detach(), holds.detach())
        self.done.tried.update((number, (tried, clause)) for clause, number in enumerate(self.numbers))

    def _rows(self, position: int) -> Array:
        return self.done.rows[[step.inputs[position] for step in self.steps]]


class Operators(NamedTuple):
    """One meaning for each kind of step."""

    by_kind: Mapping[Kind, Callable[[Batch], Outcome]]
    as_log_probabilities: Callable[[Tensor], Tensor]
    as_matrices: Callable[[Tensor], Tensor]  # from a relation's logits to what the regularisers act on


def unchanged(batch: Batch) -> Outcome:
    return batch.input(0), None
