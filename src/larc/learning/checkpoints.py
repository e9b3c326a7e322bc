"""A run's state after each epoch, for `--resume`."""

from __future__ import annotations

import hashlib
from dataclasses import fields
from pathlib import Path

import msgspec
import safetensors.torch
from torch import Tensor

from larc.errors import LarcError
from larc.files import at, write_whole
from larc.learning.dataset import Lesson
from larc.learning.settings import Settings
from larc.reasoning.vocabulary import Vocabulary

CHECKPOINT = "checkpoint.safetensors"


class EpochFigures(msgspec.Struct):
    loss: float
    validation: float | None  # accuracy on the held-out rooms, labels hidden


class Progress(msgspec.Struct):
    settings: Settings
    fingerprint: str  # of the data and the rules
    history: list[EpochFigures]


def fingerprint(lessons: list[Lesson], vocabulary: Vocabulary) -> str:
    digest = hashlib.sha256(msgspec.json.encode(vocabulary.rules.text))
    for lesson in lessons:
        layout = lesson.room.layout
        digest.update(msgspec.json.encode([lesson.examples, lesson.labels()]))
        digest.update(b"".join(getattr(layout, field.name).tobytes() for field in fields(layout)))
        digest.update(lesson.room.points.xyz.tobytes() if lesson.room.points else b"")
    return digest.hexdigest()


def write_checkpoint(folder: Path, progress: Progress, tensors: dict[str, Tensor]) -> None:
    write_whole(
        folder / CHECKPOINT, safetensors.torch.save(tensors, {"progress": msgspec.json.encode(progress).decode()})
    )


def read_checkpoint(folder: Path) -> tuple[Progress, dict[str, Tensor]]:
    with at(folder / CHECKPOINT):
        try:
            with safetensors.safe_open(folder / CHECKPOINT, "pt") as file:
                progress = msgspec.json.decode((file.metadata() or {}).get("progress", ""), type=Progress)
            return progress, safetensors.torch.load((folder / CHECKPOINT).read_bytes())
        except (safetensors.SafetensorError, msgspec.DecodeError) as error:
            raise LarcError(f"the checkpoint is damaged ({error}); pass --overwrite to start again") from None
