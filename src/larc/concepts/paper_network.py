"""The paper's network: a score for every pair of objects, and for a triple the sum of three pairs' scores."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from larc.concepts.encoding import Encoding
from larc.concepts.layout import Layout
from larc.concepts.network import Network
from larc.concepts.object_points import ObjectPoints
from larc.concepts.relations import BinaryRelations
from larc.concepts.room import Room
from larc.errors import LarcError
from larc.networks.arrays import Tensor, like, pick, relu
from larc.networks.layers import Linear
from larc.networks.placement import Placed
from larc.networks.weights import Weights
from larc.points.pointnet import Balls, PlaceEncoder
from larc.scene.geometry import Array

MAX_PAIRED_OBJECTS = 500


class PaperNetwork(Network):
    """A pair's scores are three terms for each ternary relation, and then the binary relations."""

    points_size = "paper"
    reads_points_alone = True

    def encode(self, layout: Layout, points: Sequence[ObjectPoints | None], seen: Layout | None = None) -> Encoding:
        """Pairs are scored from their points where both objects have some, and otherwise from their boxes."""
        rooms = super().encode(layout, points, seen)
        logits = super().relate_all(rooms)
        for index, its in enumerate(points):
            if its and its.in_room and self.point_relations:
                xyz, balls = its.in_room
                logits[index, its.slots[:, None], its.slots] = self.point_relations(like(xyz, logits), balls)
        return replace(rooms, pair_logits=logits)

    def encode_room(self, room: Room, points: ObjectPoints | None) -> Encoding:
        if len(room) > MAX_PAIRED_OBJECTS:
            raise LarcError(f"the paper's encoders score every pair, and take at most {MAX_PAIRED_OBJECTS} objects")
        return self.encode(room.layout, [points])

    def relate(
        self,
        rooms: Encoding,
        room: Array,
        anchor: Array,
        objects: Array | None = None,
        view: tuple[Array, Array, Array] | None = None,
    ) -> Tensor:
        logits = self.relate_all(rooms)[room, anchor]
        return logits if objects is None else pick(logits, objects)

    def relate_all(self, rooms: Encoding) -> Tensor:
        assert rooms.pair_logits is not None
        return rooms.pair_logits[..., self._ternary_scores :]

    def triple_terms(self, rooms: Encoding) -> Tensor:
        """[R, anchors, N, 3, relations]: an object with each of its two anchors, and the anchors with each other."""
        assert rooms.pair_logits is not None
        return rooms.pair_logits[..., : self._ternary_scores].reshape(*rooms.pair_logits.shape[:3], 3, -1)

    def relate_triples(
        self, rooms: Encoding, room: Array, first: Array, second: Array, objects: Array | None = None
    ) -> Tensor:
        terms = self.triple_terms(rooms)
        logits = terms[room, first, :, 0] + terms[room, second, :, 1] + terms[room, first, second, 2][:, None]
        return logits if objects is None else logits[np.arange(len(room))[:, None], objects]

    def relation_tables(self) -> list[Tensor]:
        from_points = [self.point_relations.network.score] if self.point_relations else []
        return [*self.relations.tables(), *(table for head in from_points for table in (head.weight, head.bias))]

    def _build_relations(self, weights: Weights) -> None:
        concepts = self.config.concepts
        self._ternary_scores = 3 * (len(concepts.ternary_relations) + 1)
        scores = self._ternary_scores + len(concepts.relations) + 1
        self.relations = BinaryRelations(weights / "relations", [False] * scores)
        self.point_relations: Placed[PointRelations] | None = None
        if self.config.shape.points and self.reads_points_alone:
            build = partial(PointRelations, count=scores)
            self.point_relations = Placed(build, weights / "point_relations", self.device)


class PaperNetworkWithBoxes(PaperNetwork):
    """Points add to an object's box, which has the size and height that they lose in the unit ball.

    Pairs are scored from their boxes. In a room with no points, this is a `PaperNetwork`.
    """

    reads_points_alone = False


class PointRelations:
    def __init__(self, weights: Weights, count: int) -> None:
        width = PlaceEncoder.width
        self.places = PlaceEncoder(weights / "places")
        # One layer on two features side by side is the sum of a layer on each, which saves N² of them.
        self.first = Linear(weights / "first", width, 2 * width)
        self.second = Linear(weights / "rest" / 1, width, width)
        self.score = Linear(weights / "score", width, count)

    def __call__(self, xyz: Tensor, balls: Balls) -> Tensor:
        """Logits [S, S, count] from the points [S, P, 3] of a room's objects."""
        both = self.first(self.places(xyz, balls))
        as_anchor, as_object = both[:, : PlaceEncoder.width], both[:, PlaceEncoder.width :]
        return self.score(relu(self.second(relu(as_anchor[:, None] + as_object))))
