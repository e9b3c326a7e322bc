"""How far a grounding run has come, and what it began with."""

import hashlib
from dataclasses import fields

import msgspec

from larc.errors import LarcError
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
    own_code: list[str] = []  # the names of a researcher's encoder, operators and losses

    def require_same_start(self, earlier: RunState) -> None:
        if earlier.own_code != self.own_code:
            began, given = (", ".join(its.own_code) or "no code of your own" for its in (earlier, self))
            raise LarcError(f"this run began with {began}, not {given}; pass the same again")
        if earlier.fingerprint != self.fingerprint:
            raise LarcError("this run began with other data or rules; give the same files, or another --out")


def fingerprint(rooms: list[RoomExamples], rules: Rules, base: Model | None) -> str:
    digest = hashlib.sha256(msgspec.json.encode(rules.text))
    digest.update(weights_bytes(base.network.arrays) if base else b"")
    for its in rooms:
        layout = its.room.layout
        digest.update(msgspec.json.encode([[(str(program), target) for program, target in its.examples], its.labels()]))
        digest.update(b"".join(getattr(layout, field.name).tobytes() for field in fields(layout)))
        digest.update(points.xyz.tobytes() if (points := its.points()) else b"")
    return digest.hexdigest()
