"""larc's own network, which scores a relation from the boxes' geometry when a sentence asks for it."""

from collections.abc import Callable
from functools import cached_property, lru_cache

from larc.concepts.encoding import Encoding
from larc.concepts.features import Traits, gather_features
from larc.concepts.layout import Layout
from larc.concepts.network import Network
from larc.concepts.object_points import ObjectPoints
from larc.concepts.recent_pairs import RecentPairs
from larc.concepts.relations import BinaryRelations, TernaryRelations
from larc.concepts.room import Room
from larc.concepts.tiles import Tile, encode_in_tiles
from larc.networks.arrays import Tensor
from larc.networks.weights import Weights
from larc.scene.geometry import Array

_LARGEST_ROOM = 160  # objects; the encoder has seen no larger room whole
_FEWEST_TO_KEEP_PAIRS = 48  # objects; below it, measuring them all again is as quick
_TILES_KEPT = 256  # twice what the largest scene has


class GeometricNetwork(Network):
    points_size = "light"
    reads_points_alone = False

    def encode_room(self, room: Room, points: ObjectPoints | None) -> Encoding:
        if len(room) <= _LARGEST_ROOM:
            return self._encode_whole(room.layout, points)
        return encode_in_tiles(room, points, self._encode_tile if self.is_frozen else self._encode_afresh)

    def relate_triples(
        self, rooms: Encoding, room: Array, first: Array, second: Array, objects: Array | None = None
    ) -> Tensor:
        boxes = rooms.layout.boxes
        scored = boxes[room] if objects is None else boxes[room[:, None], objects]
        return self.ternary_relations(scored, boxes[room, first][:, None], boxes[room, second][:, None])

    def relation_tables(self) -> list[Tensor]:
        return self.relations.tables()

    def _encode_whole(self, layout: Layout, points: ObjectPoints | None) -> Encoding:
        keeps_pairs = self.is_frozen and self.device is None and self.config.shape.layers and not self.own_encoder
        if not keeps_pairs or layout.present.size < _FEWEST_TO_KEEP_PAIRS or layout.has_detections:
            return self.encode(layout, [points])
        traits = Traits.of(layout)
        with self._recent_pairs.tables_for(traits) as (pairs, embeddings):
            features = gather_features(layout, traits, pairs)
            return self._encode_measured(layout, [points], features, layout, embeddings)

    def _encode_afresh(self, tile: Tile) -> Encoding:
        return self._encode_whole(tile.layout, tile.points)

    @cached_property
    def _encode_tile(self) -> Callable[[Tile], Encoding]:
        return lru_cache(_TILES_KEPT)(self._encode_afresh)

    @cached_property
    def _recent_pairs(self) -> RecentPairs:
        return RecentPairs(self.encoder.network.pair_layers)

    def _build_relations(self, weights: Weights) -> None:
        concepts = self.config.concepts
        is_distance = [name in concepts.distances for name in concepts.relations]
        self.relations = BinaryRelations(weights / "relations", [*is_distance, False])
        self.ternary_relations = TernaryRelations(weights / "ternary_relations", len(concepts.ternary_relations) + 1)
