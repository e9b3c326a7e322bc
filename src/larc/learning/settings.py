"""The training recipe. The values were chosen on training rooms that were held out."""

from __future__ import annotations

from typing import Annotated, Literal

import msgspec

from larc.learning.loop import Schedule
from larc.reasoning.network import Shape

Supervision = Literal["answers", "labels"]
_Count = Annotated[int, msgspec.Meta(ge=1)]
_Share = Annotated[float, msgspec.Meta(ge=0, le=1)]


class LossWeights(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    naming: float = 2.0  # the answer is an instance of its sentence's noun
    existence: float = 0.3  # an anchor's noun names something in the room
    unnamed: float = 0.5  # what nobody refers to is likely backdrop
    truth: float = 0.2  # what a sentence says is true of its answer
    sparsity: float = 0.2
    symmetry: float = 0.5
    exclusivity: float = 0.5
    front: float = 0.5  # with label supervision only


class Settings(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    epochs: _Count = 30
    seed: Annotated[int, msgspec.Meta(ge=0, le=2**63 - 1)] = 0
    supervision: Supervision = "answers"
    validation_share: _Share = 0.05
    shape: Shape = msgspec.field(default_factory=Shape)
    weights: LossWeights = msgspec.field(default_factory=LossWeights)
    true_boxes_too: bool = False  # with detections, learn from both; then not every room needs detections
    rooms_per_batch: _Count = 8
    sentences_per_room: _Count = 12
    anchors_per_clause: _Count = 4
    learning_rate: _Share = 3e-3
    weight_decay: _Share = 0.3
    dropout: _Share = 0.2
    synonym_rate: _Share = 0.1
    box_noise: _Share = 0.03
    color_noise: _Share = 0.03
    hidden_share: _Share = 0.1  # of the objects, which the encoder cannot use as context
    labelled_share: _Share = 0.5  # of the rooms, whose labels the executor may use under label supervision

    def schedule(self) -> Schedule:
        # Only these parts have the capacity to learn rooms by heart.
        return Schedule(self.epochs, self.seed, self.learning_rate, self.weight_decay, ("encoder.", "nouns.", "point"))
