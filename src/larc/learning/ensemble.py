"""Several object encoders, each trained without one fold of the places. Together they name objects better than one."""

import copy
import math
import zlib
from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from larc.concepts.config import ModelConfig
from larc.concepts.encoder import ObjectEncoder
from larc.concepts.features import measure
from larc.concepts.layout import Layout
from larc.concepts.room import Room
from larc.errors import LarcError
from larc.learning.augmentation import disturbed
from larc.learning.dataset import place_of
from larc.learning.loop import Terms, Trainer
from larc.learning.objective import GroundingTask, RoomTargets
from larc.model import Model
from larc.networks.layers import Linear
from larc.networks.trainable import Trainable
from larc.networks.weights import Mode, Weights

Arrays = dict[str, Tensor]
Inputs = tuple[Tensor, Tensor, Tensor]  # as `ObjectEncoder` takes them

_RECIPE = {
    "optimizer": "muon",
    "rooms_per_batch": 16,
    "learning_rate": 0.004,
    "weight_decay": 1.0,
    "dropout": 0.2,
    "box_noise": 0.05,
    "hidden_share": 0.2,
    "rough_share": 0.3,
}
_SOFTENING = 1.15  # members are a little too sure
_LACKED = 2.0  # a noun that a model lacks is this many nats less likely than its broader one, or than the spare class
_NO_SHARE = 1e-6


class Namer:
    """An object encoder on boxes alone. Its arrays are named as a model's are."""

    def __init__(self, weights: Weights, config: ModelConfig, dropout: float = 0.0) -> None:
        shape = config.shape
        self.encoder = ObjectEncoder(weights / "encoder", shape.width, shape.layers, dropout, points_alone=False)
        self.nouns = Linear(weights / "nouns", shape.width, len(config.concepts.nouns) + 1)

    def __call__(self, inputs: Inputs) -> Tensor:
        return self.nouns(self.encoder(*inputs, None))


def measured(layout: Layout, device: torch.device | None) -> Inputs:
    features = measure(layout)
    parts = features.objects, features.context, layout.present
    objects, context, present = (torch.asarray(part, device=device) for part in parts)
    return objects, context, present


class Ensemble:
    def __init__(self, arrays: Arrays, config: ModelConfig) -> None:
        """Each of the `arrays` has a first axis for the members, so that they all run at once."""
        self.arrays, self.config, self.size = arrays, config, len(arrays["nouns.bias"])

    def logits(self, inputs: Inputs) -> Tensor:
        """Class logits [R, N, classes], by all the members."""
        each = torch.vmap(lambda arrays: Namer(Weights(arrays), self.config)(inputs))(self.arrays)
        return each.mean(0) / _SOFTENING

    def unseen_logits(self, room: Room) -> Tensor:
        """Class logits [N, classes], by the one member that has never seen the place."""
        member = Namer(Weights({name: its[_fold(room, self.size)] for name, its in self.arrays.items()}), self.config)
        return member(measured(room.layout, self.arrays["nouns.bias"].device))[0].cpu() / _SOFTENING


def encoder_of(model: Model, config: ModelConfig, device: torch.device | None) -> Arrays:
    """A trained model's object encoder, with its logits in the order of another's nouns."""
    shapes = [(its.shape.width, its.shape.layers, its.shape.encoders, its.added) for its in (model.config, config)]
    if shapes[0] != shapes[1]:
        raise LarcError(f"{model.name} cannot join the ensemble, as its encoder has another shape")
    known, nouns = model.vocabulary, config.concepts.nouns
    own = {name: its for name, its in model.network.arrays.items() if name.startswith(("encoder.", "nouns."))}
    nearest = [np.argmax([*known.class_shares(noun)[: known.spare_class], _NO_SHARE]) for noun in nouns]
    rows = [*(known.noun_classes.get(noun, at) for noun, at in zip(nouns, nearest, strict=True)), known.spare_class]
    is_lacked = np.array([*(noun not in known.noun_classes for noun in nouns), False], np.float32)
    own |= {"nouns.weight": own["nouns.weight"][rows], "nouns.bias": own["nouns.bias"][rows] - _LACKED * is_lacked}
    return {name: torch.tensor(its, device=device) for name, its in own.items()}


def _fold(room: Room, folds: int) -> int:
    return zlib.crc32(place_of(room.scene.id).encode()) % folds


class _MembersTask:
    def __init__(self, task: GroundingTask) -> None:
        self.task, self.settings = copy.copy(task), task.settings.changed(_RECIPE)
        self.task.rooms = [its for its in task.rooms if not its.is_detected] or task.rooms
        self.batches_per_epoch = math.ceil(len(self.task.rooms) / self.settings.rooms_per_batch)
        self.task.batches_per_epoch = self.batches_per_epoch

    def new_network(self) -> nn.ModuleList:
        build = partial(Namer, config=self.task.config)
        return nn.ModuleList(Trainable(build, self.task.device) for _ in range(self.settings.ensemble.members))

    def batches(self, random: np.random.Generator) -> Iterator[list[RoomTargets]]:
        return self.task.batches(random)

    def loss(self, members: nn.ModuleList, batch: list[RoomTargets], random: np.random.Generator) -> Terms:
        layout, task = Layout.stack([its.room.layout for its in batch]), self.task
        inputs = measured(disturbed(layout, self.settings, random), task.device)
        may_see = np.arange(len(members))[:, None] != [_fold(its.room, len(members)) for its in batch]

        def losses(arrays: Arrays, counted: Tensor) -> Terms:
            member = Namer(Weights(arrays, mode=Mode(is_training=True)), task.config, self.settings.dropout)
            return task.class_losses(member(inputs).softmax(-1), layout.present, batch, counted)

        counted = torch.asarray(may_see, dtype=torch.float32, device=task.device)
        each = torch.vmap(losses, randomness="different")(_stacked(members), counted)
        return {name: term.mean() for name, term in each.items()}


def _stacked(members: Any) -> Arrays:
    by_array = zip(*(member.named_parameters() for member in members), strict=True)
    return {its[0][0]: torch.stack([array for _, array in its]) for its in by_array}


def train_ensemble(task: GroundingTask, quiet: bool) -> Ensemble:
    members = _MembersTask(task)
    schedule = members.settings.schedule()._replace(epochs=task.settings.ensemble.epochs, decayed=("",))
    trainer = Trainer(members, schedule)
    trainer.run(lambda _: "of the ensemble", quiet=quiet)
    return Ensemble(_stacked(trainer.average), task.config)
