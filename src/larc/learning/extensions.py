"""What a researcher may add to a run: the objects' features, and code of their own."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np
import torch

from larc.concepts.network import Network
from larc.concepts.parts import Parts, name_of
from larc.concepts.room import Room
from larc.errors import LarcError
from larc.formats.datasets import Inputs
from larc.learning.dataset import RoomExamples
from larc.learning.own_losses import OwnLosses
from larc.model import Model

_DO_WITHOUT = "or pass --set features=false"


def without_features(inputs: Inputs) -> Inputs:
    scenes, detections = (
        {scan_id: scene.without_features() for scan_id, scene in (rooms or {}).items()}
        for rooms in (inputs.scenes, inputs.detections)
    )
    return replace(inputs, scenes=scenes, detections=detections or None)


def feature_length(inputs: Inputs, training: list[RoomExamples], held: list[RoomExamples], base: Model | None) -> int:
    """The length that the model is to take. Features that it could not learn from are refused."""
    holders = {its.room.scene.feature_length: its.room.scene.id for its in (*held, *training)}
    holders.pop(0, None)
    if len(holders) > 1:
        (one, first), (other, second), *_ = holders.items()
        raise LarcError(f"features differ in length: room {first!r} has {one}, and {second!r} has {other}")
    length = max(holders, default=0)
    if base and length not in (0, taken := base.config.added.features):
        raise LarcError(
            f"the objects have {length} features each, but {base.name} takes {taken or 'none'}; "
            f"train a new model, {_DO_WITHOUT}"
        )
    if not length and any(inputs.scenes[its.room.scene.id].feature_length for its in training):
        raise LarcError(f"the true boxes have features, but the detections have none; give them some, {_DO_WITHOUT}")
    if length and not base and not any(its.room.scene.feature_length for its in training):
        raise LarcError(f"only rooms that are held out have features; give more rooms some, {_DO_WITHOUT}")
    return length


def standardise(network: Network, rooms: Iterable[Room]) -> None:
    """Tell a new network how the rooms' features are spread."""
    given = [room.layout.features[0] for room in dict.fromkeys(rooms) if room.layout.features.size]
    if not (network.feature_embedding and given):
        return
    features = np.concatenate(given)
    known = features[~np.isnan(features[:, 0])]
    deviation = np.where(np.ptp(known, axis=0) > 0, known.std(0, float), 1)
    network.feature_embedding.mean.copy_(torch.from_numpy(known.mean(0, float)))
    network.feature_embedding.deviation.copy_(torch.from_numpy(deviation))


def own_code(parts: Parts, losses: OwnLosses) -> list[str]:
    """Its names, for the card and for `resume`."""
    named = [] if parts.encoder is None else [f"encoder={name_of(parts.encoder)}"]
    for option, functions in (("operators", parts.operators), ("losses", losses)):
        named += sorted(f"{option}[{key!r}]={name_of(its)}" for key, its in functions.items())
    return named
