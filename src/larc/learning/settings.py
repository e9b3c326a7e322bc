"""The training recipe, and its presets. The values were chosen on training rooms that were held out."""

from typing import Annotated, Any, Literal

import msgspec
from torch.optim import AdamW

from larc.concepts.config import Architecture, Preset
from larc.errors import LarcError
from larc.learning.loop import Schedule
from larc.learning.muon import Muon

Supervision = Literal["answers", "labels"]
_Count = Annotated[int, msgspec.Meta(ge=1)]
_Share = Annotated[float, msgspec.Meta(ge=0, le=1)]


class LossWeights(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    naming: float = 2.0  # the answer is an instance of its sentence's noun
    existence: float = 0.3  # an anchor's noun names something in the room; as a share of `naming`
    unnamed: float = 0.5  # what nobody refers to is likely backdrop; likewise
    truth: float = 0.2  # what a sentence says is true of its answer
    # The paper's three, for each entry of the matrices
    sparsity: float = 0.2
    symmetry: float = 0.5
    exclusivity: float = 0.5
    # With label supervision only
    classification: float = 2.0
    front: float = 0.5


class EnsembleSettings(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """Object encoders to train first. The model's own then imitates them, in place of learning from the sentences."""

    members: Annotated[int, msgspec.Meta(ge=0, le=32)] = 0
    epochs: _Count = 40
    imitation_epochs: _Count = 100  # of about 1,200 rooms each
    joined_by: str | None = None  # a model of the same shape, whose encoder counts as much as all the members


class Settings(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    preset: Preset = "probabilistic"
    epochs: _Count = 30
    seed: Annotated[int, msgspec.Meta(ge=0, le=2**63 - 1)] = 0
    supervision: Supervision = "answers"
    validation_share: _Share = 0.05
    shape: Architecture = msgspec.field(default_factory=Architecture)
    weights: LossWeights = msgspec.field(default_factory=LossWeights)
    true_boxes_too: bool = False  # with detections, learn from both; then not every room needs detections
    features: bool = True  # whether to learn from the objects' `features`, where they have any
    ensemble: EnsembleSettings = msgspec.field(default_factory=EnsembleSettings)
    optimizer: Literal["adamw", "muon"] = "adamw"
    rooms_per_batch: _Count = 8
    sentences_per_room: _Count = 12
    anchors_per_clause: _Count = 4
    regularised_rooms: _Count = 1  # of each batch, on whose matrices the paper's three losses act
    regularised_objects: _Count = 12  # drawn from each of those rooms
    learning_rate: _Share = 3e-3
    weight_decay: _Share = 0.3
    dropout: _Share = 0.2
    wrong_row_chance: _Share = 1e-3  # caps the pull of a wrong parse or answer; 0 gives plain cross-entropy
    synonym_rate: _Share = 0.1
    synonyms: Literal["swap", "add"] = "swap"  # swap a noun or a relation; or add a copy with a noun swapped
    box_noise: _Share = 0.03
    rough_share: _Share = 0.3  # of the rooms, whose boxes are moved and resized far more
    color_noise: _Share = 0.03
    point_noise: _Share = 0.015
    bare_share: _Share = 0.15  # of the rooms, which lose their colours; and likewise their centroids, shell or points
    hidden_share: _Share = 0.1  # of the objects, which the encoder cannot use as context
    labelled_share: _Share = 0.5  # of the rooms, whose labels the executor may use under label supervision

    def schedule(self) -> Schedule:
        # Only these parts have the capacity to learn rooms by heart.
        decayed, optimizer = ("encoder.", "nouns.", "point"), Muon if self.optimizer == "muon" else AdamW
        return Schedule(self.epochs, self.seed, self.learning_rate, self.weight_decay, decayed, optimizer=optimizer)

    def changed(self, changes: dict[str, Any]) -> Settings:
        try:
            return msgspec.convert(_overlaid(msgspec.to_builtins(self), changes), Settings)
        except msgspec.ValidationError as error:
            raise LarcError(f"bad training setting: {error}") from None


def _overlaid(old: Any, new: Any) -> Any:
    if not (isinstance(old, dict) and isinstance(new, dict)):
        return new
    return old | {key: _overlaid(old.get(key), value) for key, value in new.items()}


_NS3D = Settings(
    preset="ns3d",
    shape=Architecture(width=128, layers=0, encoders="paper", operators="paper", composes=False),
    weights=LossWeights(naming=0, truth=0, sparsity=0, symmetry=0, exclusivity=0, classification=1, front=0),
    regularised_rooms=8, dropout=0, wrong_row_chance=0, synonym_rate=0, synonyms="add",
    box_noise=0, rough_share=0, color_noise=0, point_noise=0, bare_share=0, hidden_share=0, labelled_share=0,
)  # fmt: skip
_LARC = {
    "preset": "larc",
    "shape": {"composes": True},
    "weights": {"sparsity": 0.01, "symmetry": 0.1, "exclusivity": 0.1},
    "synonym_rate": 1,
    "weight_decay": 0.01,
}
PRESETS: dict[str, Settings] = {"probabilistic": Settings(), "larc": _NS3D.changed(_LARC), "ns3d": _NS3D}
_PAPER_WITH_POINTS = {
    "shape": {"encoders": "paper_with_boxes", "points": "small"},
    "optimizer": "muon",
    "weight_decay": 0.3,
    "sentences_per_room": 24,
    "regularised_rooms": 2,
    "box_noise": 0.03,
    "point_noise": 0.015,
}
# What changes in a preset when it is given scans
WITH_POINTS: dict[str, dict[str, Any]] = {"probabilistic": {}, "larc": _PAPER_WITH_POINTS, "ns3d": _PAPER_WITH_POINTS}
