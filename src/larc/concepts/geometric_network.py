"""larc's own network, which scores a relation from the boxes' geometry when a sentence asks for it."""

from __future__ import annotations

from larc.concepts.encoding import Encoding
from larc.concepts.network import Network
from larc.concepts.object_points import ObjectPoints
from larc.concepts.relations import BinaryRelations, TernaryRelations
from larc.concepts.room import Room
from larc.concepts.tiles import join_tiles, split_into_tiles
from larc.networks.arrays import Tensor
from larc.networks.weights import Weights
from larc.scene.geometry import Array

_LARGEST_ROOM = 160  # objects; the encoder has seen no larger room whole


class GeometricNetwork(Network):
    points_size = "light"
    reads_points_alone = False

    def encode_room(self, room: Room, points: ObjectPoints | None) -> Encoding:
        if len(room) <= _LARGEST_ROOM:
            return self.encode(room.layout, [points])
        tiles = split_into_tiles(room.layout)
        parts = [self.encode(room.layout.select(tile), [points.within(tile) if points else None]) for tile in tiles]
        return join_tiles(room.layout, tiles, parts)

    def relate_triples(self, rooms: Encoding, room: Array, first: Array, second: Array) -> Tensor:
        boxes = rooms.layout.boxes
        return self.ternary_relations(boxes[room], boxes[room, first][:, None], boxes[room, second][:, None])

    def relation_tables(self) -> list[Tensor]:
        return self.relations.tables()

    def _build_relations(self, weights: Weights) -> None:
        concepts = self.config.concepts
        is_distance = [name in concepts.distances for name in concepts.relations]
        self.relations = BinaryRelations(weights / "relations", [*is_distance, False])
        self.ternary_relations = TernaryRelations(weights / "ternary_relations", len(concepts.ternary_relations) + 1)
