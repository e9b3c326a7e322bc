"""All that is learned, but for relations, which each design of network scores in its own way."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from functools import cached_property, partial
from typing import TYPE_CHECKING, ClassVar, Literal

import numpy as np

from larc.concepts.config import Architecture, ModelConfig
from larc.concepts.detection_namer import DetectionNamer, objectness_odds, without_doubtful_context
from larc.concepts.encoder import ObjectEncoder, PairEmbeddings
from larc.concepts.encoding import Encoding
from larc.concepts.feature_embedding import FeatureEmbedding
from larc.concepts.features import OBJECT_FEATURES, Features, mean_over, measure
from larc.concepts.fronts import FrontGuesser
from larc.concepts.layout import Layout
from larc.concepts.memory import Memory
from larc.concepts.object_points import ObjectPoints, sample_points
from larc.concepts.parts import NO_PARTS, Parts
from larc.concepts.qualities import Qualities
from larc.concepts.relations import BinaryRelations
from larc.concepts.room import Room
from larc.concepts.second_opinion import SecondOpinion
from larc.concepts.speaker import Speaker
from larc.networks.arrays import Tensor, like, namespace, segment_sum, to_numpy, unit
from larc.networks.layers import Dropout, LayerNorm, Linear
from larc.networks.placement import Placed
from larc.networks.weights import Weights
from larc.points.pointnet import ENCODER_SIZES, PointEncoder
from larc.scene.geometry import Array, Boxes, Pairs

if TYPE_CHECKING:
    import torch

    from larc.concepts.own_encoder import OwnEncoder

_RIVAL_FEATURES = 12


class Network(ABC):
    """On numpy weights it answers; on torch's it trains. Every table of words has a row to spare, so none is empty."""

    points_size: ClassVar[Literal["light", "paper"]]  # of the point encoder, unless the architecture says
    reads_points_alone: ClassVar[bool]  # whether an object's points take the place of its box, for relations too
    relations: BinaryRelations
    encoder: Placed[ObjectEncoder]  # unless there is an `own_encoder`
    own_encoder: OwnEncoder | None = None
    feature_embedding: FeatureEmbedding | None = None

    def __init__(
        self,
        weights: Weights,
        config: ModelConfig,
        dropout: float = 0.0,
        device: torch.device | None = None,
        parts: Parts = NO_PARTS,
    ) -> None:
        """The encoders run on `device`, if there is one."""
        parts.require(config)
        self.config, self.arrays, self.device, self.parts = config, weights.arrays, device, parts
        shape, concepts = config.shape, config.concepts
        width, classes = shape.width, len(concepts.nouns) + 1
        encoder = partial(
            ObjectEncoder, width=width, layers=shape.layers, dropout=dropout, points_alone=self.reads_points_alone
        )
        if parts.encoder is None:
            self.encoder = Placed(encoder, weights / "encoder", device)
        self.nouns = Linear(weights / "nouns", width, classes)
        namer = partial(DetectionNamer, shape=shape, classes=classes, dropout=dropout)
        self.detection_namer = Placed(namer, weights / "detection_namer", device) if shape.detection_namer else None
        self.fronts = FrontGuesser(weights, width)
        self.rival_features = Linear(weights / "looks", OBJECT_FEATURES, _RIVAL_FEATURES, has_bias=False)
        self.qualities = Qualities(weights / "qualities", len(concepts.qualities) + 1)
        self.speaker = Speaker(weights, concepts)
        embeds_points = shape.points and parts.encoder is None
        self.point_embedding = _PointEmbedding(weights, shape, dropout, device) if embeds_points else None
        taught, remembered = len(concepts.taught_nouns), concepts.remembered
        traits = width + OBJECT_FEATURES + classes
        self.taught_nouns = Linear(weights / "taught_nouns", traits, taught) if taught else None
        self.memory = Memory(weights / "memory", remembered, width, classes) if remembered else None
        opinion = config.second_opinion
        self.second_opinion = SecondOpinion(weights / "second_opinion", opinion, classes) if opinion else None
        self.is_frozen = isinstance(self.nouns.weight, np.ndarray)
        self._build_relations(weights)
        self._build_extensions(weights / "encoder", dropout)

    @classmethod
    def sample_points(cls, shape: Architecture, room: Room) -> ObjectPoints | None:
        return sample_points(room, ENCODER_SIZES[shape.points], cls.reads_points_alone) if shape.points else None

    def encode(self, layout: Layout, points: Sequence[ObjectPoints | None], seen: Layout | None = None) -> Encoding:
        """Encode R rooms, with each one's `points`. `seen` is a disturbed layout, to train the encoder on."""
        seen = seen or layout
        if self.detection_namer and layout.has_detections:
            seen = without_doubtful_context(seen)
        return self._encode_measured(layout, points, measure(seen), seen)

    def _encode_measured(
        self,
        layout: Layout,
        points: Sequence[ObjectPoints | None],
        features: Features,
        seen: Layout,
        pairs: PairEmbeddings | None = None,
    ) -> Encoding:
        weight = self.nouns.weight
        objects, context, present = (like(part, weight) for part in (features.objects, features.context, seen.present))
        from_points = None
        if self.point_embedding and any(points):
            from_points = namespace(weight).stack([self.point_embedding(its, present.shape[1]) for its in points])
        qualities, standardised, from_features = self.qualities(layout, features), None, None
        if self.feature_embedding:
            standardised, from_features, their_qualities = self.feature_embedding(seen)
            qualities = qualities + their_qualities
        if self.own_encoder:
            embeddings: Tensor = self.own_encoder(seen, features, standardised, points)
        else:
            embeddings = self.encoder(objects, pairs or context, present, from_points, from_features)
        class_logits = self.nouns(embeddings)
        if self.detection_namer and layout.has_detections:
            odds, is_detected = objectness_odds(layout.objectness, weight), np.isfinite(layout.objectness[..., None])
            as_detected = self.detection_namer(objects, context, present, from_points, odds).class_logits(class_logits)
            class_logits = namespace(weight).where(like(is_detected, weight), as_detected, class_logits)
        return Encoding(
            layout,
            appearance=namespace(weight).concat([embeddings, objects], axis=-1),
            class_logits=class_logits + self.memory(embeddings) if self.memory else class_logits,
            guessed_fronts=self.fronts(features, embeddings),
            rival_features=self.rival_features(objects),
            qualities=qualities,
            middles=np.broadcast_to(mean_over(layout.center, layout.present), layout.center.shape).astype(np.float32),
        )

    @abstractmethod
    def encode_room(self, room: Room, points: ObjectPoints | None) -> Encoding:
        """Encode one room of any size, to answer about it."""

    def relate(
        self,
        rooms: Encoding,
        room: Array,
        anchor: Array,
        objects: Array | None = None,
        view: tuple[Array, Array, Array] | None = None,
    ) -> Tensor:
        """Logits [A, K, relations] for A anchors.

        Args:
            room, anchor: each anchor's room and slot [A].
            objects: the slots to score for each anchor [A, K]; all, if None.
            view: for each anchor [A], the slot whose front serves as its own; the direction of the viewer, which
                overrules that unless it is NaN; and whether the sentence gives a viewpoint.
        """
        fronts = rooms.fronts[room, anchor] if view is None else rooms.fronts[room, view[0]].overruled(view[1])
        viewed = np.zeros(len(room), bool) if view is None else view[2]
        facing = rooms.facing[room] if objects is None else rooms.facing[room[:, None], objects]
        pairs = anchored_pairs(rooms.layout.boxes, room, anchor, objects)
        return self.relations(pairs, fronts, facing, rooms.middles[room, anchor][:, None], viewed)

    def relate_all(self, rooms: Encoding) -> Tensor:
        """Logits [R, anchors, N, relations], with no viewpoint."""
        shape = rooms.layout.present.shape
        return Network.relate(self, rooms, *np.indices(shape).reshape(2, -1)).reshape(*shape, shape[1], -1)

    @abstractmethod
    def relate_triples(
        self, rooms: Encoding, room: Array, first: Array, second: Array, objects: Array | None = None
    ) -> Tensor:
        """Logits [A, K, relations] for each of A pairs of anchors, and its `objects` [A, K] or else every slot."""

    def triple_terms(self, rooms: Encoding) -> Tensor | None:
        """[R, anchors, N, 3, relations], if a triple's logit is the sum of a term for each of its three pairs."""
        return None

    @abstractmethod
    def relation_tables(self) -> list[Tensor]:
        """The arrays that end with one row for each binary relation, and then the spare one."""

    def word_uses(self) -> Tensor:
        return self._frozen_word_uses if self.is_frozen else self.speaker.table()

    def class_confusions(self) -> Array:
        """How readily a classifier takes each class for each other [classes, classes]; 1 on average."""
        return self._frozen_confusions if self.is_frozen else self._confusions()

    @abstractmethod
    def _build_relations(self, weights: Weights) -> None: ...

    def _build_extensions(self, weights: Weights, dropout: float) -> None:
        width, qualities = self.config.shape.width, len(self.config.concepts.qualities) + 1
        if length := self.config.added.features:
            self.feature_embedding = FeatureEmbedding(weights / "features", length, width, qualities, dropout)
        if self.parts.encoder is not None:
            from larc.concepts.own_encoder import OwnEncoder  # it needs torch

            self.own_encoder = OwnEncoder(self.parts.encoder, weights / "own", width, self.device)

    def _confusions(self) -> Array:
        # Any classifier is taken to confuse the classes that this one finds alike.
        weight, constants = to_numpy(self.nouns.weight), self.config.constants
        directions = unit(weight - weight.mean(0))
        cosines = np.minimum(directions @ directions.T, constants.most_confusable)
        likeness = np.exp(constants.confusion_sharpness * cosines)
        return likeness / likeness.mean(1, keepdims=True)

    @cached_property
    def _frozen_confusions(self) -> Array:
        return self._confusions()

    @cached_property
    def _frozen_word_uses(self) -> Array:
        return self.speaker.table()


def anchored_pairs(boxes: Boxes, room: Array, anchor: Array, objects: Array | None) -> Pairs:
    return Pairs.of(boxes[room, anchor][:, None], boxes[room] if objects is None else boxes[room[:, None], objects])


class _PointEmbedding:
    def __init__(self, weights: Weights, shape: Architecture, dropout: float, device: torch.device | None) -> None:
        size = ENCODER_SIZES[shape.points or ""]
        build: Callable[[Weights], PointEncoder] = partial(PointEncoder, size=size)
        self.encoder, features = Placed(build, weights / "point_encoder", device), size.widths[-1][-1]
        self.norm, self.dropout = LayerNorm(weights / "point_merge" / 0, features), Dropout(weights, dropout)
        self.project = Linear(weights / "point_merge" / 2, features, shape.width)

    def __call__(self, points: ObjectPoints | None, slots: int) -> Tensor:
        """What their points add to one room's objects [slots, width]; nothing for an object that has none."""
        weight = self.project.weight
        if points is None:
            return like(np.zeros((slots, len(weight)), np.float32), weight)
        features = self.encoder(like(points.xyz, weight), points.balls)
        return segment_sum(self.project(self.dropout(self.norm(features))), points.slots, slots)
