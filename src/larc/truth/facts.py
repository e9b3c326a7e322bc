"""All that one room can tell of its objects, each part worked out when it is first needed."""

from collections.abc import Callable
from functools import cached_property, lru_cache

import numpy as np

from larc.concepts.labels import Labels
from larc.concepts.scores import SMALL_ROOM, ConceptScores
from larc.scene.geometry import Array, Pairs, length
from larc.scene.names import Guess, Guesses
from larc.scene.relations import DEGREES, REACH
from larc.truth.attributes import Attributes
from larc.truth.colors import Colors
from larc.truth.degrees import CLEAR, DOUBTFUL, FALSE, NO
from larc.truth.looks import Looks, is_material_or_pattern
from larc.truth.naming import WEAK_SCORE, Naming
from larc.truth.regions import Regions

_PAIRS_AT_ONCE = 30_000
_SURE_USE = 0.7  # below it, a thing is only a usual tool of the verb
_NOUNS_KEPT = 1_024
_POOR_LABELS = 0.35  # the share of wrong labels from which shape is worth as much as they are
Columns = Array | slice


class Facts:
    def __init__(self, labels: Labels, scores: ConceptScores) -> None:
        self.labels, self.scores, self.count = labels, scores, len(labels.room)
        self.slots = np.arange(self.count)
        self.boxes = labels.room.layout.boxes[0]
        self.attributes, self.regions = Attributes(labels), Regions(labels)
        self.naming = Naming(labels, self.attributes, self.regions, scores.constants)
        self.looks = Looks(labels.room)
        self.quality = lru_cache(maxsize=256)(self.attributes.quality)
        self.color = lru_cache(maxsize=None)(lambda name: self.colors.truth(name))
        self.serving = lru_cache(maxsize=256)(self._serving)
        self._tables: dict[str, Array] = {}
        self._nouns: dict[str, tuple[Array, bool]] = {}

    def noun(self, noun: str, beliefs: Array) -> tuple[Array, bool]:
        """`Naming.truth`, kept."""
        if (found := self._nouns.get(noun)) is None:
            if len(self._nouns) >= _NOUNS_KEPT:
                self._nouns.clear()
            found = self._nouns[noun] = self._by_its_looks(noun, beliefs) or self.naming.truth(noun, beliefs)
        return found

    def _by_its_looks(self, noun: str, beliefs: Array) -> tuple[Array, bool] | None:
        """For "velvet couch", which is read as one noun, where pictures can tell its first words."""
        words = self.labels.unused_words(noun) if self.labels.room.scene.looks else []
        if not is_material_or_pattern(first := " ".join(words)) or self.quality(first) is not None:
            return None
        kind = self.naming.truth(noun.removeprefix(f"{first} "), beliefs)[0]
        seen = self.looks.quality(first, kind)
        return None if seen is None else (np.minimum(kind, seen), True)

    def is_by_label_alone(self, noun: str) -> bool:
        """Whether a noun that has been checked names something, and no attribute or region had a say."""
        truth, is_told = self._nouns.get(noun, (np.ones(1), False))
        return not is_told and truth.max() >= FALSE

    def identified(self, ids: tuple[str, ...]) -> Array:
        room, truth, wanted = self.labels.room, np.zeros(self.count, np.float32), set(ids)
        truth[room.slots[[str(item.id) in wanted for item in room.scene.objects]]] = 1
        return truth

    def region(self, name: str) -> Array:
        """The box that is the room of that name; or else what is in the room, the most central first."""
        called, inside = self.regions.called(name), self.regions.truth(name)
        if boxes := [slot for slot, its in self.regions.boxed.items() if its in called]:
            return np.isin(np.arange(self.count), boxes).astype(np.float32)
        if inside is None or not inside.any():
            return np.zeros(self.count, np.float32)
        off_centre = length(*(self.boxes.center - inside @ self.boxes.center / inside.sum())[:, :2].T)
        return (inside if called else np.minimum(inside, DOUBTFUL)) * (1 - 0.2 * np.tanh(off_centre / 5))

    @cached_property
    def label_doubt(self) -> float:
        """What being false by the labels leaves of an object's chance: much if they are poorly scored, else little."""
        unsureness = 1 - np.nan_to_num(self.labels.scores, nan=1).mean() if self.labels.are_scored else 0
        if (self.labels.scores < WEAK_SCORE).any():
            return 1.0  # a detector that gives even its long shots
        return float(min(unsureness / _POOR_LABELS, 1) ** 4)

    @cached_property
    def guesses(self) -> Guesses:
        """For each object that has no label, by its id."""
        room, nouns = self.labels.room, self.labels.vocabulary.concepts.nouns
        unnamed = [(item.id, slot) for item, slot in zip(room.scene.objects, room.slots, strict=True) if not item.label]
        if not (unnamed and nouns):
            return {}
        beliefs = self.scores.nouns.beliefs[0, :, : len(nouns)]
        best, chances = beliefs.argmax(1).tolist(), beliefs.max(1).tolist()
        return {its: Guess(nouns[best[slot]], round(chances[slot], 2)) for its, slot in unnamed}

    @cached_property
    def colors(self) -> Colors:
        return Colors(self.labels.room.layout.color[0])

    @cached_property
    def is_scanned(self) -> bool:
        """Whether the boxes were drawn on a scan of a whole room, which leaves some things out."""
        has_centroids = not np.isnan(self.labels.room.layout.lean).all()
        return has_centroids and "wall" in self.labels.names

    @cached_property
    def floor_level(self) -> float:
        """The lowest box is often a ragged wall or floor; what stands on the floor marks it better."""
        bottoms = np.sort(self.boxes.bottom)
        low = bottoms[bottoms < bottoms[0] + 0.3]
        return float(low[len(low) // 2])

    def worth_checking(self, truth: Array) -> Columns:
        """All slots of a small room, which costs no more; in a large one, those that are still in question."""
        return slice(None) if self.count <= SMALL_ROOM else np.flatnonzero(truth >= min(FALSE, truth.max()))

    def degree(self, relation: str, anchors: Array, objects: Columns) -> Array:
        """One of `scene.relations.DEGREES` [anchors, objects]."""
        return self._table(relation, DEGREES[relation], anchors, objects, np.zeros_like)

    def gaps(self, anchors: Array, objects: Columns) -> Array:
        """Metres between the boxes [anchors, objects]."""
        return self._table("gap", Pairs.gap, anchors, objects, np.asarray)

    def spans(self, anchors: Array, objects: Columns) -> Array:
        """Metres between the centres [anchors, objects]."""
        if self.count <= SMALL_ROOM:
            return self._table("span", _span, anchors, objects, np.asarray)
        starts, ends = self.boxes.center[anchors], np.ascontiguousarray(self.boxes.center[objects].T)
        spans = np.empty((len(starts), ends.shape[1]), np.float32)
        size = max(_PAIRS_AT_ONCE // max(ends.shape[1], 1), 1)
        for first in range(0, len(starts), size):
            x, y, z = (ends[axis] - starts[first : first + size, axis, None] for axis in range(3))
            np.sqrt(x * x + y * y + z * z, out=spans[first : first + size])
        return spans

    def _serving(self, purpose: str) -> Array | None:
        labels = self.labels
        if not labels.names:
            return None
        serves = np.array([labels.vocabulary.taxonomy.serves(purpose, name) for name in labels.names], np.float32)
        return self.naming.by_slot(
            np.where(serves >= _SURE_USE, serves, np.where(serves >= CLEAR, DOUBTFUL, NO))[labels.name_of]
        )

    def _table(
        self,
        name: str,
        measure: Callable[[Pairs], Array],
        anchors: Array,
        objects: Columns,
        if_far: Callable[..., Array],
    ) -> Array:
        if self.count <= SMALL_ROOM:
            if name not in self._tables:
                self._tables[name] = measure(self.scores.layout.pairs)[0].astype(np.float32)
            return self._tables[name].take(anchors, 0)[:, objects]
        first, second = self.boxes[anchors], self.boxes[objects]
        if len(first) * len(second) <= _PAIRS_AT_ONCE:
            return measure(Pairs.of(first[:, None], second))
        # Of very many pairs, only those within reach are measured exactly.
        radii = [length(boxes.size[:, 0], boxes.size[:, 1]) / 2 for boxes in (first, second)]
        least_gaps = self.spans(anchors, objects)
        least_gaps -= radii[0][:, None]
        least_gaps -= radii[1]
        table, near = if_far(least_gaps), np.flatnonzero(least_gaps < REACH)
        for start in range(0, len(near), _PAIRS_AT_ONCE):
            rows, columns = np.divmod(near[start : start + _PAIRS_AT_ONCE], len(second))
            table[rows, columns] = measure(Pairs.of(first[rows], second[columns]))
        return table


def _span(pairs: Pairs) -> Array:
    return length(length(*pairs.offset[:2]), pairs.offset[2])
