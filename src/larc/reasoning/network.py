"""All that is learned, and a batch of rooms once it has been encoded."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Literal

import msgspec
import numpy as np
import torch
from torch import Tensor, nn

from larc.points.pointnet import ENCODER_SIZES, PointEncoder
from larc.reasoning.encoder import ObjectEncoder, mlp
from larc.reasoning.features import FACE_FEATURES, OBJECT_FEATURES, Features, describe, mean_over
from larc.reasoning.frames import Fronts
from larc.reasoning.labels import Labels
from larc.reasoning.layout import Layout
from larc.reasoning.operators import Manners
from larc.reasoning.qualities import Qualities
from larc.reasoning.relations import BinaryRelations, TernaryRelations
from larc.reasoning.shapes import Shapes
from larc.reasoning.vocabulary import Concepts, Vocabulary
from larc.scene.geometry import Array

_FACE_WIDTH = 16
_LOOK_WIDTH = 12


class Shape(msgspec.Struct, frozen=True):
    width: Annotated[int, msgspec.Meta(ge=4, le=1024, multiple_of=4)] = 96
    layers: Annotated[int, msgspec.Meta(ge=1, le=16)] = 3
    points: Literal["light", "paper"] | None = None  # the point encoder's size


@dataclass(frozen=True)
class Encoding:
    """R rooms of N slots, ready for any number of programs."""

    layout: Layout
    labels: Sequence[Labels | None]
    class_logits: Tensor  # [R, N, nouns + 1]
    guessed_fronts: Fronts
    looks: Tensor  # [R, N, features]
    qualities: Tensor  # [R, N, qualities]
    middles: Array  # [R, N, 3], the middle of the part of the room round each slot

    @cached_property
    def classes(self) -> Tensor:
        return self.class_logits.softmax(-1)

    def seen_as(self, nouns: list[str], room: Array, vocabulary: Vocabulary) -> Tensor:
        """The encoder's probability [nouns, N] that each noun names each slot of its own `room`."""
        distinct, which = np.unique(nouns, return_inverse=True)
        return (self.classes @ torch.from_numpy(vocabulary.share_table(distinct.tolist())).T)[room, :, which]

    @cached_property
    def has_color(self) -> list[bool]:
        return [not np.isnan(room).all() for room in self.layout.color]

    @cached_property
    def fronts(self) -> Fronts:
        return self.guessed_fronts.told(self.layout.front)

    @cached_property
    def facing(self) -> Tensor:
        return self.fronts.vectors()

    @cached_property
    def trust(self) -> list[Array]:
        classes = self.classes.detach().numpy()
        return [
            labels.trust(room) if labels else np.empty(0) for labels, room in zip(self.labels, classes, strict=True)
        ]


class Network(nn.Module):
    def __init__(self, shape: Shape, concepts: Concepts, dropout: float = 0.0) -> None:
        super().__init__()
        self.shape = shape
        self.encoder = ObjectEncoder(shape.width, shape.layers, dropout)
        self.nouns = nn.Linear(shape.width, len(concepts.nouns) + 1)
        self.face_context = nn.Linear(shape.width, 2 * _FACE_WIDTH)
        self.front = mlp(FACE_FEATURES + 2 * _FACE_WIDTH, 48, 1)
        self.looks = nn.Linear(OBJECT_FEATURES, _LOOK_WIDTH, bias=False)
        # Every table has a row to spare, so that none is empty.
        self.qualities = Qualities(len(concepts.qualities) + 1)
        self.relations = BinaryRelations([*(name in concepts.distances for name in concepts.relations), False])
        self.ternary_relations = TernaryRelations(len(concepts.ternary_relations) + 1)
        self.quality_manners = Manners(len(concepts.qualities) + 1)
        self.relation_manners = Manners(len(concepts.relations) + 1)
        self.ternary_manners = Manners(len(concepts.ternary_relations) + 1)
        self.negation_manner = Manners(1)
        self.count_manner = Manners(1)
        self.point_encoder = PointEncoder(ENCODER_SIZES[shape.points]) if shape.points else None
        if self.point_encoder:
            self.point_merge = nn.Sequential(
                nn.LayerNorm(self.point_encoder.width),
                nn.Dropout(dropout),
                nn.Linear(self.point_encoder.width, shape.width),
            )

    def embed_shapes(self, rooms: Sequence[Shapes | None], slots: int) -> Tensor | None:
        """What their points add to the objects [R, slots, width]; nothing for an object that has none."""
        if self.point_encoder is None or not any(rooms):
            return None
        added = torch.zeros(len(rooms), slots, self.shape.width)
        for room, shapes in enumerate(rooms):
            if shapes:
                added[room, shapes.slots] = self.point_merge(self.point_encoder(shapes.xyz, shapes.balls))
        return added

    def encode(
        self, layout: Layout, labels: Sequence[Labels | None], shapes: Tensor | None = None, seen: Layout | None = None
    ) -> Encoding:
        """`seen` is a disturbed copy of the layout, for the encoder to train on."""
        seen = seen or layout
        features = describe(seen)
        objects = torch.from_numpy(features.objects)
        embeddings = self.encoder(objects, torch.from_numpy(features.context), torch.from_numpy(seen.present), shapes)
        middles = np.broadcast_to(mean_over(layout.center, layout.present), layout.center.shape).astype(np.float32)
        return Encoding(
            layout, labels, self.nouns(embeddings), self._fronts(features, embeddings), self.looks(objects),
            self.qualities(layout, features), middles,
        )  # fmt: skip

    def relate(self, rooms: Encoding, room: Array, anchor: Array, faced: Array, viewer: Array, viewed: Array) -> Tensor:
        """Logits [A, N, relations] for every slot and each of A anchors.

        An anchor's front is towards the `viewer` direction or, where that is NaN, that of the `faced` slot.
        """
        boxes, fronts = rooms.layout.boxes, rooms.fronts[room, faced].told(viewer)
        middles = rooms.middles[room, anchor][:, None]
        return self.relations(boxes[room], boxes[room, anchor][:, None], fronts, rooms.facing[room], middles, viewed)

    def _fronts(self, features: Features, embeddings: Tensor) -> Fronts:
        faces, neighbours = torch.from_numpy(features.faces), torch.from_numpy(features.face_neighbours)
        own, shown = self.face_context(embeddings).chunk(2, -1)
        before = (neighbours @ shown[:, None]) / (1 + neighbours.sum(-1, True))
        learned = self.front(torch.cat([faces, own[:, :, None].expand_as(before), before], -1))[..., 0]
        # Answers alone cannot tell a front from a back with left and right swapped. This settles it: things face the
        # open room with their broad side.
        open_room = faces[..., 0] - faces[..., 1] + faces[..., 3]
        direction = features.face_directions[..., 0]
        return Fronts(direction, (2 * learned + open_room).softmax(-1), np.ones(direction.shape, bool))
