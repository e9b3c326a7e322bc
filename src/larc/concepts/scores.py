"""How well each learned word fits the objects, pairs and triples of some encoded rooms. The executor asks only this."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from larc.concepts.encoding import Encoding
from larc.concepts.labels import Labels
from larc.concepts.network import Network, anchored_pairs
from larc.concepts.nouns import NounScores
from larc.concepts.opinion_features import Shortlist
from larc.concepts.relations import remoteness
from larc.concepts.second_opinion import describe_slots
from larc.concepts.vocabulary import Vocabulary
from larc.networks.arrays import Tensor, pick, take
from larc.scene.geometry import Array

SMALL_ROOM = 100  # objects; scoring all their pairs once is quicker than scoring a few for each sentence


class ConceptScores:
    def __init__(
        self, network: Network, vocabulary: Vocabulary, encoding: Encoding, labels: Sequence[Labels | None] = ()
    ) -> None:
        """`labels` are those of each room, if they may be used."""
        self.network, self.vocabulary, self.encoding = network, vocabulary, encoding
        self.layout, self.constants = encoding.layout, network.config.constants
        self.nouns = NounScores(network, vocabulary, encoding, labels)
        self.slots: int = self.layout.present.shape[1]
        self._keeps_pairs = network.is_frozen and self.slots <= SMALL_ROOM

    @cached_property
    def objects(self) -> Shortlist:
        """The first room's slots, as the second opinion sees them."""
        return describe_slots(self.encoding, self.nouns.beliefs[0])

    def word_uses(self, rows: Array) -> Tensor:
        """[rows, parts of `WordUse`], for rows that `Speaker.row` gave."""
        return take(self._word_uses, rows)

    def relation(
        self,
        concept: Array,
        room: Array,
        anchor: Array,
        objects: Array | None,
        view: tuple[Array, Array, Array] | None = None,
    ) -> Tensor:
        """Logits [A, K] of each row's own `concept`. The other arguments are those of `Network.relate`."""
        relations = self.network.relations
        if not relations.uses_shape[concept].any():
            return relations.by_distance(self._remoteness(room, anchor, objects), concept[:, None])
        if self._keeps_pairs and view is None:
            logits = self._all_pairs[room, anchor, :, concept]
            return logits if objects is None else pick(logits, objects)
        rows = np.arange(len(room))
        if objects is not None:
            return self.network.relate(self.encoding, room, anchor, objects, view)[rows, :, concept]
        # Rows that share an anchor and a viewpoint share their scores.
        keys = np.stack([room, anchor, *(np.nan_to_num(part, nan=2 * np.pi) for part in view or ())], 1)
        _, first, rows = np.unique(keys.view(f"V{keys.strides[0]}")[:, 0], return_index=True, return_inverse=True)
        view = view and (view[0][first], view[1][first], view[2][first])
        return self.network.relate(self.encoding, room[first], anchor[first], None, view)[rows, :, concept]

    def ternary_relation(
        self, concept: Array, room: Array, first: Array, second: Array, objects: Array | None
    ) -> Tensor:
        """Logits [A, K] of each row's own `concept`, for its two anchors."""
        logits = self.network.relate_triples(self.encoding, room, first, second, objects)
        return logits[np.arange(len(room)), :, concept]

    def _remoteness(self, room: Array, anchor: Array, objects: Array | None) -> Array:
        if self._keeps_pairs and objects is None:
            return self._all_remoteness[room, anchor]
        return remoteness(anchored_pairs(self.layout.boxes, room, anchor, objects))

    @cached_property
    def _all_remoteness(self) -> Array:
        return remoteness(self.layout.pairs)

    @cached_property
    def _all_pairs(self) -> Tensor:
        return self.network.relate_all(self.encoding)

    @cached_property
    def _word_uses(self) -> Tensor:
        return self.network.word_uses()
