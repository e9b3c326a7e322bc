"""Training a model's namer of detected boxes, on the detector's own mistakes."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import msgspec
import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from larc.concepts.designs import frozen_network
from larc.concepts.detection_namer import DetectionNamer, objectness_odds, without_doubtful_context
from larc.concepts.features import measure
from larc.concepts.layout import Layout
from larc.concepts.network import Network
from larc.concepts.room import Room
from larc.concepts.vocabulary import Vocabulary
from larc.learning.augmentation import disturbed
from larc.learning.dataset import RoomExamples
from larc.learning.loop import Schedule, Trainer
from larc.learning.muon import Muon
from larc.learning.settings import Settings
from larc.networks.arrays import softmax
from larc.networks.trainable import Trainable
from larc.scene.geometry import Array, Boxes, Pairs, ramp
from larc.scene.scene import Scene

_ROOMS_PER_BATCH = 6
_DROPOUT = 0.15
_OWN_BELIEF = 0.15  # the share of a named object's target that stays as the model had it
_REPEAT = 0.25  # how far a box that overlaps an object well, but not best, counts as that object
_NO_POINTS_SHARE, _NO_COLOR_SHARE = 0.2, 0.4
_OF_DETECTED = Settings(rough_share=0, hidden_share=0.05, bare_share=0.05)
_OF_TRUE = Settings(rough_share=0.8, hidden_share=0.2, box_noise=0.06, bare_share=0.1)


class NamedRoom(NamedTuple):
    """One room's N slots, with what each should be called."""

    layout: Layout
    from_points: Array  # [N, width]
    classes: Array  # [N, classes]; a row sums to how much it counts
    is_object: Array | None  # [N]; None for true boxes


def true_room(its: RoomExamples, network: Network, vocabulary: Vocabulary) -> NamedRoom:
    """The model's own beliefs on true boxes, in the light of what sentences or labels call each."""
    layout = its.room.layout.without_fronts()
    believed = softmax(network.encode(layout, [None]).class_logits)[0]
    called = np.zeros_like(believed)
    for (slot, noun), weight in its.names().items():
        if vocabulary.knows(noun):
            fitting = believed[slot] * vocabulary.class_shares(noun)[: believed.shape[1]] + np.float32(1e-20)
            called[slot] += weight * fitting / fitting.sum()
    called *= (1 - _OWN_BELIEF) / called.sum(1, keepdims=True).clip(1e-9)
    classes = called + (1 - called.sum(1, keepdims=True)) * believed
    return NamedRoom(layout, np.zeros((len(classes), network.config.shape.width), np.float32), classes, None)


def detected_room(scene: Scene, truth: Boxes, classes: Array, network: Network) -> NamedRoom:
    """A detected `scene`, whose boxes take the `classes` [objects, classes] of the `truth` that they overlap."""
    room, shape = Room(scene), network.config.shape
    boxes = room.layout.boxes[0]
    overlaps = Pairs.of(replace(boxes, center=boxes.center + room.origin)[:, None], truth).iou()
    owner, overlap = overlaps.argmax(1), overlaps.max(1)
    is_best = overlaps.argmax(0)[owner] == np.arange(len(room))
    is_object = (ramp(overlap, 0.12, 0.3) * np.where(is_best, 1, _REPEAT)).astype(np.float32)
    from_points = np.zeros((len(room), shape.width), np.float32)
    if network.point_embedding:
        from_points = network.point_embedding(network.sample_points(shape, room), len(room))
    return NamedRoom(room.layout, from_points, classes[owner] * is_object[:, None], is_object)


class NamingTask:
    """An epoch has every detected room, and as many true ones, which show far more kinds of object."""

    def __init__(self, network: Network, detected: Sequence[NamedRoom], true: Sequence[NamedRoom]) -> None:
        self.base, self.detected, self.true = network, detected, true
        self.batches_per_epoch = 2 * math.ceil(len(detected) / _ROOMS_PER_BATCH)

    def new_network(self) -> Trainable[DetectionNamer]:
        shape, classes = self.base.config.shape, len(self.base.nouns.weight)
        namer = Trainable(partial(DetectionNamer, shape=shape, classes=classes, dropout=_DROPOUT))
        shared = namer.state_dict().keys() & self.base.arrays.keys()
        namer.load_state_dict({name: torch.tensor(self.base.arrays[name]) for name in shared}, strict=False)
        return namer

    def batches(self, random: np.random.Generator) -> Iterator[list[NamedRoom]]:
        batches = []
        for rooms in (self.detected, [self.true[at] for at in random.choice(len(self.true), len(self.detected))]):
            # Rooms of like size go together, which keeps the padding small.
            order = np.argsort([len(its.classes) for its in rooms] * random.lognormal(0, 0.1, len(rooms)))
            batches += [[rooms[at] for at in part] for part in np.array_split(order, self.batches_per_epoch // 2)]
        return (batches[at] for at in random.permutation(len(batches)))

    def loss(self, namer: Trainable[DetectionNamer], batch: list[NamedRoom], random: np.random.Generator) -> Tensor:
        layout, is_detected = Layout.stack([its.layout for its in batch]), batch[0].is_object is not None

        def padded(parts: Sequence[Array | None]) -> Tensor:
            return torch.nn.utils.rnn.pad_sequence([torch.asarray(part) for part in parts], batch_first=True)

        def kept(share_lost: float) -> Array:
            return random.random((len(batch), 1, 1)) >= share_lost

        seen = disturbed(without_doubtful_context(layout), _OF_DETECTED if is_detected else _OF_TRUE, random)
        features = measure(replace(seen, color=np.where(kept(_NO_COLOR_SHARE), seen.color, np.float32("nan"))))
        from_points = padded([its.from_points for its in batch]) * torch.from_numpy(kept(_NO_POINTS_SHARE))
        objectness = layout.objectness if is_detected else random.uniform(0.3, 1, layout.present.shape)
        objects, context, present = map(torch.from_numpy, (features.objects, features.context, seen.present))
        naming = namer.network(objects, context, present, from_points, objectness_odds(objectness, objects))
        total = -(naming.if_object * padded([its.classes for its in batch])).sum()
        if is_detected:
            is_object, counted = padded([its.is_object for its in batch]), torch.from_numpy(layout.present).float()
            total += binary_cross_entropy_with_logits(naming.is_object[..., 0], is_object, counted, reduction="sum")
        return total / layout.present.sum()


def with_detection_namer(
    network: Network, detected: Sequence[NamedRoom], true: Sequence[NamedRoom], epochs: int, quiet: bool = False
) -> Network:
    """The same network, with a namer that was trained on these rooms in place of any that it had."""
    schedule = Schedule(epochs, seed=0, learning_rate=1e-3, weight_decay=0.1, optimizer=Muon)
    trainer = Trainer(NamingTask(network, detected, true), schedule)
    trainer.run(lambda _: "", quiet=quiet)
    shape = msgspec.structs.replace(network.config.shape, detection_namer=True)
    arrays = {f"detection_namer.{name}": array for name, array in trainer.average.arrays().items()}
    return frozen_network(msgspec.structs.replace(network.config, shape=shape), network.arrays | arrays)
