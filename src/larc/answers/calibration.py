"""From the executor's values to probabilities that are as high as answers of that kind are right."""

from typing import Literal, get_args

import numpy as np

from larc.concepts.config import ModelConfig
from larc.language.program.nodes import Program
from larc.networks.arrays import softmax
from larc.scene.geometry import Array
from larc.truth.facts import Facts

SentenceKind = Literal["plain", "other", "plain, reconsidered", "other, reconsidered"]
AS_IT_IS = (1.0, 0.0)
_GOOD_SCORE = 0.75  # labels that are scored this well on average are treated as sure ones are
_TWINNED = 0.9  # with fewer slots than this share of its boxes, a room is as a detector left it

Calibrations = dict[SentenceKind, tuple[float, float]]


def sentence_kind(program: Program, is_reconsidered: bool) -> SentenceKind:
    if program.is_plain:
        return "plain, reconsidered" if is_reconsidered else "plain"
    return "other, reconsidered" if is_reconsidered else "other"


def room_kind(facts: Facts) -> str:
    """What names the objects, and whether a detector drew their boxes."""
    labels, room = facts.labels, facts.labels.room
    if room.scene.photo:
        return "photo"
    is_detected = room.layout.has_detections or len(room) < _TWINNED * len(room.slots)
    is_doubted = labels.are_scored and (np.nanmean(labels.scores) < _GOOD_SCORE or is_detected)
    if labels.names and not (is_doubted or is_detected or facts.is_scanned):
        return "exact"  # a scan's labels and boxes are looser than those of a scene that was typed or generated
    evidence = "scores" if is_doubted else "labels" if labels.names else "points" if room.points else "shapes"
    return f"{evidence}, detected" if is_detected else evidence


def calibrations(config: ModelConfig, facts: Facts) -> Calibrations:
    room = room_kind(facts)
    return {kind: config.calibration.get(f"{kind}: {room}", AS_IT_IS) for kind in get_args(SentenceKind)}


def calibration_of_plain(power: float) -> dict[str, tuple[float, float]]:
    """A model's `calibration`, where all that is known is the power for plain sentences about bare boxes."""
    return dict.fromkeys(("plain: shapes", "plain: shapes, detected"), (power, 0.0))


def calibrated(values: Array, power: Array | float, slip: Array | float) -> Array:
    """Probabilities [..., N], in the same order. `slip` is the chance that the values say nothing of what is meant."""
    return softmax(np.multiply(values, power, dtype=float)) * (1 - slip) + slip / values.shape[-1]
