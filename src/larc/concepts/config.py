"""All that, with its weights and its rules, decides a model's answers. It is stored as `config.json`."""

from typing import Annotated, Literal

from msgspec import UNSET, Meta, Struct, UnsetType

Preset = Literal["probabilistic", "larc", "ns3d"]
_Share = Annotated[float, Meta(gt=0, le=1)]
_Power = Annotated[float, Meta(gt=0, le=10)]
_Slip = Annotated[float, Meta(ge=0, lt=1)]
_ByMatch = tuple[float, float, float, float, float, float, float]


class Architecture(Struct, frozen=True, forbid_unknown_fields=True):
    width: Annotated[int, Meta(ge=4, le=1024, multiple_of=4)] = 96
    layers: Annotated[int, Meta(ge=0, le=16)] = 3  # of attention over the room
    points: Literal["small", "light", "paper"] | None = None  # the point encoder's size
    encoders: Literal["geometric", "paper", "paper_with_boxes"] = "geometric"  # a class in `concepts.designs`
    operators: Literal["probabilistic", "paper"] = "probabilistic"  # selects a set in `execution.operators`
    composes: bool = True  # whether the rules' definitions and antonyms apply
    detection_namer: bool = False  # whether boxes with an objectness are named by an encoder of their own


class OpinionShape(Struct, frozen=True, forbid_unknown_fields=True):
    """Of the second opinion."""

    words: list[str]
    width: Annotated[int, Meta(ge=4, le=1024, multiple_of=4)] = 64
    layers: Annotated[int, Meta(ge=1, le=16)] = 3
    say: _Share = 1.0  # the weight of its log-probabilities; the executor's have the rest


class Concepts(Struct, frozen=True):
    nouns: list[str]
    qualities: list[str]
    relations: list[str]
    ternary_relations: list[str]
    distances: list[str]  # the relations that depend on distance alone
    taught_nouns: list[str] = []  # added later; they compete with no other noun
    remembered: int = 0  # objects whose names were corrected


class Constants(Struct, frozen=True, forbid_unknown_fields=True):
    """Numbers that the weights were trained or calibrated with."""

    # How far a label answers to a noun, for each `Match`: when no label of the room answers better, and when one does
    best_label_fit: _ByMatch = (0, 0.1, 0.7, 1, 1, 1, 1)
    lesser_label_fit: _ByMatch = (0, 0.001, 0.008, 0.05, 0.1, 0.15, 1)
    label_certainty: _Share = 1 - 1e-4  # of a label with no score; the rest lets shape rank when no label fits
    highest_label_score: _Share = 0.99
    neutral_belief: _Share = 0.07  # the encoder's belief in a scored label that leaves its score as it is
    least_belief: _Share = 0.01
    confusion_sharpness: float = 4.0  # how much more readily a classifier confuses classes that look alike
    most_confusable: _Share = 0.6  # the cosine between two classes past which they are confused no more readily
    narrower_share: _Share = 0.3  # how often a kind goes by its broader word; below 1, so that "chair" means a chair
    unknown_noun: _Share = 1e-7  # the chance that any noun names any object
    absent_noun: _Share = 0.005  # a noun that fits no object better than this is not in the room
    absent_anchors: _Share = 0.003  # anchors this unlikely in all are as likely missing as there
    negligible_anchor: float = -4.5  # an anchor this far below the likeliest, in log-probability, is not tried
    negligible_peer: _Share = 0.08  # against the best candidate; those below it do not set "left" or "middle"
    rivals: Annotated[int, Meta(ge=1, le=100)] = 12  # the candidates that each object is compared with
    # The belief in a noun, by shape, below which it is plainly false; and that from which a robot may act on it
    doubtful_noun: _Share = 0.04
    accepted_noun: _Share = 0.4
    trusts_shapes: bool = True  # if not, a box with no label is never plainly a noun, nor plainly none
    false_clause: _Share = 0.1  # what a plainly false clause leaves of an object's chance, where labels are sure
    close_contender: _Share = 0.5  # of the best object's probability
    conceivable_contender: _Share = 0.1
    unsure_choice: _Share = 0.5  # the probability, after a second opinion, below which a robot should ask
    sure_choice: _Share = 0.7  # that from which a description singles out one of several, in a scanned room


class Extensions(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """What a researcher added. The names only tell whoever loads the model what to pass."""

    features: Annotated[int, Meta(ge=0)] = 0  # the length of an object's `features`
    encoder: str = ""
    operators: dict[str, str] = {}  # by kind of step


class ModelConfig(Struct, frozen=True):
    preset: Preset
    shape: Architecture
    concepts: Concepts
    is_open: bool = False  # it owes nothing to research-only data, and warns of a scene that does
    calibration: dict[str, tuple[_Power, _Slip]] = {}  # by kind of sentence and room; see `answers.calibration`
    constants: Constants = Constants()
    second_opinion: OpinionShape | None = None
    extensions: Extensions | UnsetType = UNSET  # an ordinary model's file leaves it out

    @property
    def added(self) -> Extensions:
        return _NOTHING if self.extensions is UNSET else self.extensions


_NOTHING = Extensions()
