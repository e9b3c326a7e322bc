"""A room's labels, and how each is related to a noun that is said."""

from functools import lru_cache

import numpy as np

from larc.concepts.room import Room
from larc.concepts.vocabulary import Vocabulary
from larc.language import lexicon
from larc.language.taxonomy import ANY_OBJECT, Match
from larc.language.words import SceneWords, bare_words, plain_name, speller_for
from larc.scene.geometry import Array
from larc.scene.scene import ObjectId, Scene


def scene_words(scene: Scene) -> SceneWords:
    """What a sentence may quote from a scene, besides its labels."""
    regions = {region.name for region in scene.regions} | {item.region for item in scene.objects if item.region}
    ids = {item.id.lower() for item in scene.objects if isinstance(item.id, str) and not item.id.isdigit()}
    fields = {field for item in scene.objects if item.attributes for field in item.attributes.items()}
    # A field that is true or false is asked for by its name: "the fragile box".
    said = [(name, bare_words(value if isinstance(value, str) else name).split()) for name, value in fields]
    return SceneWords(
        regions=frozenset(map(str.lower, regions)),
        ids=frozenset(ids),
        values=frozenset(word for _, words in said for word in words),
        owners=frozenset(word for name, words in said if "own" in name for word in words),
        fields=frozenset(name for name, value in fields if isinstance(value, str)),
    )


class Labels:
    """`name_of`, `scores` (NaN for none) and `slots` have an entry for each labelled object."""

    def __init__(self, room: Room, vocabulary: Vocabulary) -> None:
        self.room, self.vocabulary = room, vocabulary
        objects = room.scene.objects
        named = [plain_name(item.label or "") for item in objects]
        self.names = sorted(set(named) - {""})
        self.speller = speller_for(frozenset(self.names), vocabulary.relation_words, scene_words(room.scene))
        indices = {name: index for index, name in enumerate(self.names)}
        self._labelled = np.flatnonzero([bool(name) for name in named])
        self.name_of = np.array([indices[name] for name in named if name], int)
        self.scores = np.array([objects[position].score for position in self._labelled], float)
        self.slots = room.slots[self._labelled]
        self.are_scored = not np.isnan(self.scores).all()
        self.is_complete = len(set(self.slots[np.isnan(self.scores)])) == len(room)  # all labelled, and for certain
        floors = [item for item, name in zip(objects, named, strict=True) if name == "floor"]
        self.floor = max(floors, key=lambda item: item.size[0] * item.size[1]).id if floors else None
        self.matches = lru_cache(maxsize=1024)(self._matches)
        self._ids_without_twins = [objects[twins[0]].id for twins in room.members]
        self.ids = lru_cache(maxsize=1024)(self._ids)
        self.unused_words = lru_cache(maxsize=1024)(self._unused_words)
        self.closest_match = lru_cache(maxsize=1024)(self._closest_match)

    def _ids(self, noun: str) -> list[ObjectId]:
        """For each slot, its object's id: of twins, that of the one whose label suits the noun best."""
        objects = self.room.scene.objects
        if len(objects) == len(self.room):
            return self._ids_without_twins
        merit = dict(
            zip(self._labelled, zip(self.matches(noun), np.nan_to_num(self.scores, nan=1), strict=True), strict=True)
        )
        return [objects[max(twins, key=lambda twin: merit.get(twin, (0, 0)))].id for twins in self.room.members]

    def _closest_match(self, noun: str) -> Match:
        return Match(self.matches(noun).max(initial=0))

    def _unused_words(self, noun: str) -> list[str]:
        """A compound's leading words that neither the labels nor the model know: "Victorian" of "Victorian desk"."""
        words, taxonomy = noun.split(), self.vocabulary.taxonomy
        for cut in range(len(words)):
            rest = " ".join(words[cut:])
            if self.closest_match(rest) > Match.BROADER or (
                taxonomy.concept(rest) in self.vocabulary.noun_classes
                and not (self.is_complete and self.speak_of(rest))
            ):
                return words[:cut]
        return []

    def speak_of(self, noun: str) -> bool:
        """Whether the labels can say what is not a `noun`. They know nothing of a word that was taught since."""
        return not self.vocabulary.is_taught(noun) or self.closest_match(noun) > Match.BROADER

    def _matches(self, noun: str) -> Array:
        if noun == ANY_OBJECT:
            found = [Match.NONE if name.rpartition(" ")[2] in lexicon.BACKDROPS else Match.EXACT for name in self.names]
        else:
            found = [self.vocabulary.taxonomy.match(noun, name) for name in self.names]
        return np.array(found, int)[self.name_of]
