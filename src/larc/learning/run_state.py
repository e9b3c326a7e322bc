"""How far a grounding run has come, and what it began with."""

from __future__ import annotations

import hashlib
from dataclasses import fields

import msgspec

from larc.language.rules import Rules
from larc.learning.dataset import RoomExamples
from larc.learning.settings import Settings
from larc.model import Model
from larc.networks.folders import weights_bytes


class EpochFigures(msgspec.Struct):
    loss: float
    validation: float | None  # accuracy on the held-out rooms, labels hidden
    validation_loss: float | None = None  # minus the mean log-probability of their answers
    terms: dict[str, float] = {}  # of the loss, as weighted


class RunState(msgspec.Struct):
    settings: Settings
    fingerprint: str  # of the data, the rules and any model that is being taught
    history: list[EpochFigures]


def fingerprint(rooms: list[RoomExamples], rules: Rules, base: Model | None) -> str:
    digest = hashlib.sha256(msgspec.json.encode(rules.text))
    digest.update(weights_bytes(base.network.arrays) if base else b"")
    for its in rooms:
        layout = its.room.layout
        digest.update(msgspec.json.encode([[(str(program), target) for program, target in its.examples], its.labels()]))
        digest.update(b"".join(getattr(layout, field.name).tobytes() for field in fields(layout)))
        digest.update(points.xyz.tobytes() if (points := its.points()) else b"")
    return digest.hexdigest()
