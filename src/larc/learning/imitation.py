"""One object encoder learns to name objects as an ensemble does, and a model is then trained round it."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

import msgspec
import numpy as np
import safetensors.torch
import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from larc import storage
from larc.concepts.config import ModelConfig
from larc.concepts.encoding import Encoding
from larc.concepts.layout import Layout
from larc.concepts.network import Network
from larc.concepts.room import Room
from larc.errors import LarcError
from larc.files import at, write_whole
from larc.learning.augmentation import unfamiliar
from larc.learning.ensemble import Arrays, Ensemble, Namer, encoder_of, measured, train_ensemble
from larc.learning.loop import Schedule, Terms, Trainer
from larc.learning.muon import Muon
from larc.learning.objective import GroundingTask, RoomTargets
from larc.learning.processes import Team
from larc.networks.trainable import Trainable
from larc.networks.weights import Weights
from larc.scene.geometry import Array
from larc.synthetic.varied.rooms import varied_room

NAMERS = "namers.safetensors"
_ROOMS_PER_BATCH, _BATCHES_PER_EPOCH = 40, 30
_GENERATED_SHARE = 0.25  # generated rooms, for each real one; they have no labels here, and show new kinds of layout
_TOGETHER = 0.56  # a little over half, as a mean of logits is less sure than it should be
_OWN_SHARE = 0.15  # one member is worse than the model would be in a new place, and this much memory makes up for it


class Namers(NamedTuple):
    """What a run trains first, and keeps in its folder."""

    ensemble: Ensemble
    student: Arrays

    @classmethod
    def read(cls, folder: Path, config: ModelConfig) -> Namers:
        with at(folder / NAMERS), safetensors.safe_open(folder / NAMERS, "pt") as file:
            if file.metadata()["nouns"] != _noun_list(config):
                raise LarcError("these encoders learned other nouns; give the same files, or pass --overwrite")
            arrays = {name: file.get_tensor(name).float() for name in file.keys()}  # noqa: SIM118
        members = {name: its[1:] for name, its in arrays.items()}
        return cls(Ensemble(members, config), {name: its[0] for name, its in arrays.items()})

    def write(self, folder: Path) -> None:
        stacked = {name: torch.cat([self.student[name][None], its]) for name, its in self.ensemble.arrays.items()}
        halved = {name: its.half().cpu() for name, its in stacked.items()}
        write_whole(folder / NAMERS, safetensors.torch.save(halved, {"nouns": _noun_list(self.ensemble.config)}))


def _noun_list(config: ModelConfig) -> str:
    return msgspec.json.encode(config.concepts.nouns).decode()


def namers_for(task: GroundingTask, folder: Path, resume: bool, quiet: bool) -> Namers:
    """Train them, unless an interrupted run has."""
    team, is_kept = Team.joined(), resume and (folder / NAMERS).exists()
    team.wait()
    if not is_kept:
        ensemble = train_ensemble(task, quiet)
        namers = Namers(ensemble, train_student(task, ensemble, quiet))
        if team.leads:
            namers.write(folder)
        team.wait()
    return Namers.read(folder, task.config)


class _ImitationTask:
    """The members know the training rooms by heart, and so have something to teach only about rooms unlike them."""

    batches_per_epoch = _BATCHES_PER_EPOCH

    def __init__(self, task: GroundingTask, ensemble: Ensemble) -> None:
        self.config, self.device, self.ensemble = task.config, task.device, ensemble
        joining = task.settings.ensemble.joined_by
        self.veteran = encoder_of(storage.load(joining), task.config, task.device) if joining else None
        rooms = list(dict.fromkeys(its.room for its in task.rooms))
        rooms += [Room(varied_room(seed)) for seed in range(int(_GENERATED_SHARE * len(rooms)))]
        self.layouts = sorted((room.layout for room in rooms), key=lambda layout: layout.present.size)

    def new_network(self) -> Trainable[Namer]:
        student = Trainable(partial(Namer, config=self.config), self.device)
        student.load_state_dict(self.veteran or {name: its[0] for name, its in self.ensemble.arrays.items()})
        return student

    def batches(self, random: np.random.Generator) -> Iterator[list[Layout]]:
        """Rooms of like size go together, which keeps the padding small."""
        for first in random.integers(1 - _ROOMS_PER_BATCH, len(self.layouts), self.batches_per_epoch).tolist():
            yield self.layouts[max(first, 0) : first + _ROOMS_PER_BATCH]

    def loss(self, student: Trainable[Namer], batch: list[Layout], random: np.random.Generator) -> Tensor:
        inputs = measured(unfamiliar(Layout.stack(batch), random), self.device)
        wanted = self.ensemble.logits(inputs)
        if self.veteran:
            wanted = _TOGETHER * (wanted + Namer(Weights(self.veteran), self.config)(inputs))
        wanted, found = wanted.log_softmax(-1), student.network(inputs).log_softmax(-1)
        divergence, present = (wanted.exp() * (wanted - found)).sum(-1), inputs[-1]
        return (divergence * present).sum() / present.sum()


def train_student(task: GroundingTask, ensemble: Ensemble, quiet: bool) -> Arrays:
    settings = task.settings
    schedule = Schedule(settings.ensemble.imitation_epochs, settings.seed, 3e-3, weight_decay=0.05, optimizer=Muon)
    trainer = Trainer(_ImitationTask(task, ensemble), schedule)
    trainer.run(lambda _: "of imitating the ensemble", quiet=quiet)
    return dict(trainer.average.state_dict())


def as_if_unseen[T: (Tensor, Array)](own: T, unseen: T) -> T:
    """Class logits for a training room that are about as good as the model's would be in a new place."""
    return unseen + _OWN_SHARE * (own - unseen)


class TaskRoundStudent:
    """A grounding task whose object encoder is the student, and stays so. All else learns to live with its mistakes."""

    def __init__(self, task: GroundingTask, namers: Namers) -> None:
        self.task, self.student, self.batches_per_epoch = task, namers.student, task.batches_per_epoch
        self.unseen = {room: namers.ensemble.unseen_logits(room) for room in {its.room for its in task.rooms}}
        task.believed = self._believed

    def new_network(self) -> Trainable[Network]:
        network = self.task.new_network()
        network.load_state_dict(self.student, strict=False)
        for name in self.student:
            network.get_parameter(name).requires_grad_(False)
        return network

    def batches(self, random: np.random.Generator) -> Iterator[list[RoomTargets]]:
        return self.task.batches(random)

    def loss(self, network: Trainable[Network], batch: list[RoomTargets], random: np.random.Generator) -> Terms:
        return self.task.loss(network, batch, random)

    def _believed(self, encoding: Encoding, batch: list[RoomTargets]) -> Encoding:
        unseen = pad_sequence([self.unseen[its.room] for its in batch], batch_first=True)
        return replace(encoding, class_logits=as_if_unseen(encoding.class_logits.detach(), unseen))
