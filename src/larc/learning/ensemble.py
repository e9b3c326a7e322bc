"""Several object encoders name objects better than one does. A model can learn to name them as the several do."""

from __future__ import annotations

import copy
import math
import zlib
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

import msgspec
import numpy as np
import safetensors.torch
import torch
from torch import Tensor

from larc.concepts.config import ModelConfig
from larc.concepts.encoder import ObjectEncoder
from larc.concepts.features import Features, measure
from larc.concepts.layout import Layout
from larc.concepts.network import Network
from larc.concepts.room import Room
from larc.files import at, write_whole
from larc.learning.augmentation import disturbed
from larc.learning.dataset import place_of
from larc.learning.loop import Terms, Trainer
from larc.learning.objective import GroundingTask, RoomTargets
from larc.learning.processes import Team
from larc.learning.settings import Settings
from larc.networks.layers import Linear
from larc.networks.trainable import Trainable
from larc.networks.weights import Weights, build_from
from larc.scene.geometry import Array

ENSEMBLE = "ensemble.safetensors"
_OF_MEMBERS = {
    "optimizer": "muon",
    "rooms_per_batch": 16,
    "learning_rate": 0.004,
    "weight_decay": 1.0,
    "dropout": 0.2,
    "box_noise": 0.05,
    "hidden_share": 0.2,
    "rough_share": 0.3,
}
# The members know the training rooms by heart, and so have something to teach only about rooms unlike them.
_OF_IMITATION = Settings(box_noise=0.07, color_noise=0.05, hidden_share=0.3, rough_share=0.25)
_RESHAPED_SHARE, _RESHAPING = 0.25, 0.3
_IMITATED_BATCHES = 2  # for each batch of sentences
_SOFTENING = 1.3  # the temperature of the members' mean logits


class Member:
    """An object encoder on boxes alone. Its arrays are named as a model's are."""

    def __init__(self, weights: Weights, config: ModelConfig, dropout: float = 0.0) -> None:
        shape = config.shape
        self.encoder = ObjectEncoder(weights / "encoder", shape.width, shape.layers, dropout, points_alone=False)
        self.nouns = Linear(weights / "nouns", shape.width, len(config.concepts.nouns) + 1)


def class_logits(network: Member | Network, features: Features, present: Array) -> Tensor:
    objects, context, is_seen = map(torch.from_numpy, (features.objects, features.context, present))
    return network.nouns(network.encoder(objects, context, is_seen, None))


class Ensemble:
    """Each member has seen all the training rooms but one fold of their places."""

    def __init__(self, arrays: dict[str, Tensor], config: ModelConfig) -> None:
        self.arrays: list[dict[str, Tensor]] = [{} for _ in {name.partition(".")[0] for name in arrays}]
        for name, array in arrays.items():
            number, _, rest = name.partition(".")
            self.arrays[int(number)][rest] = array
        self.members = [build_from(partial(Member, config=config), its) for its in self.arrays]

    @classmethod
    def read(cls, folder: Path, config: ModelConfig) -> Ensemble:
        with at(folder / ENSEMBLE):
            return cls(safetensors.torch.load((folder / ENSEMBLE).read_bytes()), config)

    def logits(self, features: Features, present: Array) -> Tensor:
        return torch.stack([class_logits(member, features, present) for member in self.members]).mean(0) / _SOFTENING

    def unseen_logits(self, room: Room) -> Array:
        """Class logits [1, N, classes] that are only as good as they would be in a new place."""
        member = self.members[_fold(room, len(self.members))]
        return class_logits(member, measure(room.layout), room.layout.present).numpy() / _SOFTENING


def _fold(room: Room, folds: int) -> int:
    return zlib.adler32(place_of(room.scene.id).encode()) % folds


class _MemberTask:
    def __init__(self, task: GroundingTask, settings: Settings, rooms: list[RoomTargets]) -> None:
        self.task = copy.copy(task)
        self.task.rooms, self.task.settings = rooms, settings
        self.batches_per_epoch = self.task.batches_per_epoch = math.ceil(len(rooms) / settings.rooms_per_batch)

    def new_network(self) -> Trainable[Member]:
        return Trainable(partial(Member, config=self.task.config, dropout=self.task.settings.dropout))

    def batches(self, random: np.random.Generator) -> Iterator[list[RoomTargets]]:
        return self.task.batches(random)

    def loss(self, member: Trainable[Member], batch: list[RoomTargets], random: np.random.Generator) -> Terms:
        layout = Layout.stack([its.room.layout for its in batch])
        seen = disturbed(layout, self.task.settings, random)
        classes = class_logits(member.network, measure(seen), seen.present).softmax(-1)
        return self.task.class_losses(classes, layout.present, batch)


def ensemble_for(task: GroundingTask, folder: Path, is_resumed: bool, quiet: bool) -> Ensemble:
    """Train the members and keep them in the run's folder; or read those that an interrupted run kept."""
    if is_resumed:
        return Ensemble.read(folder, task.config)
    settings = task.settings.changed(_OF_MEMBERS)
    arrays: dict[str, Tensor] = {}
    true = [its for its in task.rooms if not its.is_detected] or task.rooms
    for number in range(settings.ensemble):
        rooms = [its for its in true if _fold(its.room, settings.ensemble) != number] or true
        schedule = msgspec.structs.replace(settings, seed=(settings.seed + 1 + number) % 2**63).schedule()
        trainer = Trainer(_MemberTask(task, settings, rooms), schedule)
        trainer.run(lambda _: "a member of the ensemble", quiet=quiet)
        arrays |= {f"{number}.{name}": array for name, array in trainer.average.state_dict().items()}
    if Team.joined().leads:
        write_whole(folder / ENSEMBLE, safetensors.torch.save(arrays))
    return Ensemble(arrays, task.config)


class DistillingTask:
    """A grounding task whose encoder starts as one member, and learns to name objects as all of them together do."""

    def __init__(self, task: GroundingTask, ensemble: Ensemble) -> None:
        self.task, self.ensemble, self.batches_per_epoch = task, ensemble, task.batches_per_epoch
        self._by_size = sorted((its.room.layout for its in task.rooms), key=lambda layout: layout.present.size)

    def new_network(self) -> Trainable[Network]:
        network = self.task.new_network()
        network.load_state_dict(self.ensemble.arrays[0], strict=False)
        return network

    def batches(self, random: np.random.Generator) -> Iterator[list[RoomTargets]]:
        return self.task.batches(random)

    def loss(self, network: Trainable[Network], batch: list[RoomTargets], random: np.random.Generator) -> Terms:
        count = _IMITATED_BATCHES * len(batch)
        first = int(random.integers(1 - count, len(self._by_size)))
        seen = _unfamiliar(Layout.stack(self._by_size[max(first, 0) : first + count]), random)
        features = measure(seen)
        wanted = self.ensemble.logits(features, seen.present).log_softmax(-1)
        found = class_logits(network.network, features, seen.present).log_softmax(-1)
        divergence = (wanted.exp() * (wanted - found)).sum(-1)[torch.from_numpy(seen.present)].mean()
        weight = self.task.settings.weights.distillation
        return self.task.loss(network, batch, random) | {"distillation": weight * divergence}


def _unfamiliar(layout: Layout, random: np.random.Generator) -> Layout:
    """Disturbed, and with some objects of other proportions, which stand where they stood."""
    is_reshaped = random.random((*layout.present.shape, 1)) < _RESHAPED_SHARE
    growth = np.exp(is_reshaped * _RESHAPING * random.standard_normal(layout.size.shape)).astype(np.float32)
    center = layout.center.copy()
    center[..., 2] += (growth[..., 2] - 1) * layout.size[..., 2] / 2
    reshaped = replace(layout, center=center, size=layout.size * growth, lean=layout.lean * growth)
    return disturbed(reshaped, _OF_IMITATION, random)
