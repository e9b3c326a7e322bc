"""What a speaker can see of a room's objects: their names, colours and sizes."""

import math
from typing import NamedTuple

from larc.concepts.labels import Labels
from larc.concepts.scores import ConceptScores
from larc.language.taxonomy import ANY_OBJECT, Match
from larc.language.words import plain_name
from larc.scene.geometry import Array
from larc.scene.scene import Scene
from larc.truth.colors import Colors


class Appearance(NamedTuple):
    """Objects are positions in the scene. It holds nothing of the model."""

    scene: Scene
    names: list[str]  # the label, or else the model's guess; empty for all but one of a set of twins
    rgb: Array
    color_names: dict[int, str | None]  # those worked out so far

    def color(self, position: int) -> str | None:
        if position not in self.color_names:
            self.color_names[position] = None if math.isnan(self.rgb[position, 0]) else Colors(self.rgb).name(position)
        return self.color_names[position]


def appearance_of(labels: Labels, scores: ConceptScores) -> Appearance:
    return Appearance(labels.room.scene, _names(labels, scores), _colors(labels), {})


def _names(labels: Labels, scores: ConceptScores) -> list[str]:
    room, nouns = labels.room, [*labels.vocabulary.concepts.nouns, ANY_OBJECT]
    names = [plain_name(item.label or "") for item in room.scene.objects]
    for slot, twins in enumerate(room.members):
        if len(twins) > 1 or not names[twins[0]]:
            name = next(filter(None, (names[position] for position in twins)), None)
            for position in twins:
                names[position] = ""
            names[twins[0]] = name or nouns[scores.nouns.beliefs[0, slot].argmax()]
    return names


def _colors(labels: Labels) -> Array:
    return labels.room.layout.color[0][labels.room.slots]


def volumes_of(labels: Labels, noun: str) -> dict[int, float]:
    """By slot, for the objects whose labels a noun is true of."""
    slots = labels.slots[labels.matches(noun) >= Match.NARROWER].tolist() if noun and labels.names else []
    return {slot: float(labels.room.layout.size[0, slot].prod()) for slot in slots}
