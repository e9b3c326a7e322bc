"""All that is learned."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import Annotated, Literal

import msgspec
import numpy as np
import torch
from torch import Tensor, nn

from larc.devices import run_on
from larc.reasoning.choice import Manners
from larc.reasoning.encoder import ObjectEncoder, mlp
from larc.reasoning.encoding import Encoding
from larc.reasoning.features import FACE_FEATURES, OBJECT_FEATURES, Features, describe, mean_over
from larc.reasoning.frames import Fronts
from larc.reasoning.labels import Labels
from larc.reasoning.layout import Layout
from larc.reasoning.memory import Memory
from larc.reasoning.old_pointnet import ENCODER_SIZES, PointEncoder
from larc.reasoning.pair_table import PairTable, PointRelations
from larc.reasoning.qualities import Qualities
from larc.reasoning.relations import BinaryRelations, TernaryRelations
from larc.reasoning.room import Room
from larc.reasoning.shapes import Shapes, object_shapes
from larc.reasoning.vocabulary import Concepts
from larc.scene.geometry import Array

_FACE_WIDTH = 16
_LOOK_WIDTH = 12


class Shape(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    width: Annotated[int, msgspec.Meta(ge=4, le=1024, multiple_of=4)] = 96
    layers: Annotated[int, msgspec.Meta(ge=0, le=16)] = 3  # of attention over the room
    points: Literal["light", "paper"] | None = None  # the point encoder's size
    encoders: Literal["geometric", "paper"] = "geometric"  # the paper's read points alone, and score every pair
    operators: Literal["probabilistic", "paper"] = "probabilistic"
    composes: bool = True  # whether the rules' definitions and antonyms apply


class Network(nn.Module):
    def __init__(self, shape: Shape, concepts: Concepts, dropout: float = 0.0) -> None:
        super().__init__()
        self.shape = shape
        self.device: torch.device | None = None  # where the encoders run, if not with their weights
        is_paper = shape.encoders == "paper"
        self.encoder = ObjectEncoder(shape.width, shape.layers, dropout, points_alone=is_paper)
        self.nouns = nn.Linear(shape.width, len(concepts.nouns) + 1)
        self.face_context = nn.Linear(shape.width, 2 * _FACE_WIDTH)
        self.front = mlp(FACE_FEATURES + 2 * _FACE_WIDTH, 48, 1)
        self.looks = nn.Linear(OBJECT_FEATURES, _LOOK_WIDTH, bias=False)
        # Every table has a row to spare, so that none is empty.
        self.qualities = Qualities(len(concepts.qualities) + 1)
        pair_scores = len(concepts.relations) + 1 + 3 * (len(concepts.ternary_relations) + 1)
        if is_paper:
            self.relations = BinaryRelations([False] * pair_scores)
        else:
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
        self.point_relations = PointRelations(pair_scores) if is_paper and shape.points else None
        traits = shape.width + OBJECT_FEATURES + len(concepts.nouns) + 1
        self.taught_nouns = nn.Linear(traits, len(concepts.taught_nouns)) if concepts.taught_nouns else None
        self.memory = Memory(concepts.remembered, *self.nouns.weight.shape[::-1]) if concepts.remembered else None

    def running_on(self, device: torch.device) -> Network:
        self.device = None if device.type == "cpu" else device
        return self

    def shapes(self, room: Room) -> Shapes | None:
        return object_shapes(room, self.point_encoder, self.point_relations.places if self.point_relations else None)

    def encode(
        self,
        layout: Layout,
        labels: Sequence[Labels | None],
        shapes: Sequence[Shapes | None],
        seen: Layout | None = None,
    ) -> Encoding:
        """`seen` is a disturbed copy of the layout, for the encoder to train on."""
        seen = seen or layout
        features = describe(seen)
        objects, context, present = map(torch.from_numpy, (features.objects, features.context, seen.present))
        embeddings = run_on(self.device, self.encoder, objects, context, present, self._embed(shapes, present.shape[1]))
        middles = np.broadcast_to(mean_over(layout.center, layout.present), layout.center.shape).astype(np.float32)
        classes = self.nouns(embeddings) + (self.memory(embeddings) if self.memory else 0)
        rooms = Encoding(
            layout, labels, torch.cat([embeddings, objects], -1), classes,
            self._fronts(features, embeddings), self.looks(objects), self.qualities(layout, features), middles,
            self.nouns.weight, self.taught_nouns,
        )  # fmt: skip
        return replace(rooms, pairs=self._pair_table(rooms, shapes)) if self.shape.encoders == "paper" else rooms

    def relate(self, rooms: Encoding, room: Array, anchor: Array, faced: Array, viewer: Array, viewed: Array) -> Tensor:
        """Logits [A, N, relations] for every slot and each of A anchors.

        An anchor's front is towards the `viewer` direction or, where that is NaN, that of the `faced` slot.
        """
        if rooms.pairs is not None:
            return rooms.pairs.binary[room, anchor]
        boxes, fronts = rooms.layout.boxes, rooms.fronts[room, faced].told(viewer)
        middles = rooms.middles[room, anchor][:, None]
        return self.relations(boxes[room], boxes[room, anchor][:, None], fronts, rooms.facing[room], middles, viewed)

    def relate_plainly(self, rooms: Encoding, room: Array, anchor: Array) -> Tensor:
        """As `relate`, with no viewpoint."""
        return self.relate(rooms, room, anchor, anchor, np.full(len(room), np.nan), np.zeros(len(room), bool))

    def relate_all(self, rooms: Encoding) -> Tensor:
        """Logits [R, anchors, N, relations], with no viewpoint."""
        room, anchor = np.indices(rooms.layout.present.shape).reshape(2, -1)
        return self.relate_plainly(rooms, room, anchor).unflatten(0, rooms.layout.present.shape)

    def relate_triples(self, rooms: Encoding, room: Array, first: Array, second: Array) -> Tensor:
        """Logits [A, N, relations] for every slot and each of A pairs of anchors."""
        if rooms.pairs is not None:
            return rooms.pairs.triples(room, first, second)
        boxes = rooms.layout.boxes
        return self.ternary_relations(boxes[room], boxes[room, first][:, None], boxes[room, second][:, None])

    def _embed(self, rooms: Sequence[Shapes | None], slots: int) -> Tensor | None:
        """What their points add to the objects [R, slots, width]; nothing for an object that has none."""
        if self.point_encoder is None or not any(rooms):
            return None
        added = torch.zeros(len(rooms), slots, self.shape.width)
        for room, shapes in enumerate(rooms):
            if shapes:
                added[room, shapes.slots] = self.point_merge(
                    run_on(self.device, self.point_encoder, shapes.xyz, shapes.balls)
                )
        return added

    def _pair_table(self, rooms: Encoding, shapes: Sequence[Shapes | None]) -> PairTable:
        """From the points where both objects have some, and otherwise from their boxes."""
        scores = self.relate_all(rooms).clone()
        for index, its in enumerate(shapes):
            if its and its.in_room and self.point_relations:
                scores[index, its.slots[:, None], its.slots] = run_on(self.device, self.point_relations, *its.in_room)
        return PairTable.split(scores, len(self.relation_manners.own))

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
