"""All that one photo can tell of its boxes. None of the model's weights has a say."""

from functools import cache, cached_property, lru_cache

import numpy as np

from larc.answers.appearance import Appearance
from larc.concepts.encoding import Encoding
from larc.concepts.fronts import Fronts
from larc.concepts.labels import Labels
from larc.concepts.network import Network
from larc.concepts.scores import ConceptScores
from larc.language.taxonomy import ANY_OBJECT
from larc.language.words import plain_name
from larc.photos import plane
from larc.photos.colors import PhotoColors
from larc.photos.crops import Crops
from larc.photos.nouns import PhotoNouns
from larc.scene.geometry import Array
from larc.scene.names import Guesses
from larc.truth.facts import Columns, Facts

_NOUNS_KEPT = 1_024


class PhotoFacts(Facts):
    def __init__(self, labels: Labels, network: Network) -> None:
        super().__init__(labels, ConceptScores(network, labels.vocabulary, _blank_encoding(labels)))
        self.crops = Crops(labels.room)
        self.nouns = PhotoNouns(labels, self.naming, self.crops)
        self._noun_truth = lru_cache(_NOUNS_KEPT)(self.nouns.truth)
        self._degrees = cache(lambda relation: plane.degree(relation, self.scores.layout.pairs)[0])

    def noun(self, noun: str, beliefs: Array) -> tuple[Array, bool]:
        return self._noun_truth(noun)[0].astype(np.float32), True

    def is_by_label_alone(self, noun: str) -> bool:
        truth, is_told = self._noun_truth(noun)
        return not is_told and bool(truth.any())

    def degree(self, relation: str, anchors: Array, objects: Columns) -> Array:
        """One of `plane.RELATIONS` [anchors, objects]."""
        return self._degrees(relation)[anchors][:, objects]

    def gaps(self, anchors: Array, objects: Columns) -> Array:
        return self._distances[anchors][:, objects]

    def appearance(self) -> Appearance:
        """A box with no label is only an "object", so that asking which is meant loads no model."""
        room = self.labels.room
        names = [""] * len(room.scene)
        for first, *_ in room.members:
            names[first] = plain_name(room.scene.objects[first].label or ANY_OBJECT)
        return Appearance(room.scene, names, room.layout.color[0][room.slots], {})

    @cached_property
    def places(self) -> Array:
        """The centres [N, 3], as shares of the photo's sides from its bottom left corner."""
        room = self.labels.room
        assert room.scene.photo
        x, y = (
            np.array([room.scene.objects[first].center[:2] for first, *_ in room.members]) / room.scene.photo.size
        ).T
        return np.stack([x, np.zeros_like(x), 1 - y], 1)

    @cached_property
    def colors(self) -> PhotoColors:
        return PhotoColors(self.labels.room.layout.color[0], self.crops)

    @cached_property
    def guesses(self) -> Guesses:
        return {}

    @cached_property
    def label_doubt(self) -> float:
        return 0.0

    @cached_property
    def _distances(self) -> Array:
        return plane.distance(self.scores.layout.pairs)[0]


def _blank_encoding(labels: Labels) -> Encoding:
    """The network has only ever seen rooms, so it is not run."""
    layout = labels.room.layout
    nothing = np.zeros((*layout.present.shape, 1), np.float32)
    fronts = Fronts(layout.yaw, nothing, layout.present)
    return Encoding(layout, nothing, nothing, fronts, rival_features=nothing, qualities=nothing, middles=layout.center)
