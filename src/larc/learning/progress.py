"""How far a grounding run has come, and what it began with."""

from __future__ import annotations

import hashlib
from dataclasses import fields

import msgspec
import safetensors.torch

from larc.language.rules import Rules
from larc.learning.dataset import Lesson
from larc.learning.settings import Settings
from larc.reasoning.model import Model


class EpochFigures(msgspec.Struct):
    loss: float
    validation: float | None  # accuracy on the held-out rooms, labels hidden


class Progress(msgspec.Struct):
    settings: Settings
    fingerprint: str  # of the data, the rules and any model that is being taught
    history: list[EpochFigures]


def fingerprint(lessons: list[Lesson], rules: Rules, base: Model | None) -> str:
    digest = hashlib.sha256(msgspec.json.encode(rules.text))
    digest.update(safetensors.torch.save(base.network.state_dict()) if base else b"")
    for lesson in lessons:
        layout = lesson.room.layout
        digest.update(msgspec.json.encode([lesson.examples, lesson.labels()]))
        digest.update(b"".join(getattr(layout, field.name).tobytes() for field in fields(layout)))
        digest.update(shapes.xyz.numpy().tobytes() if (shapes := lesson.shapes()) else b"")
    return digest.hexdigest()
