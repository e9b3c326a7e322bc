"""From triples to what the learner reads: rooms, each with its programs and what they say of its objects."""

import math
import zlib
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from functools import cache
from typing import NamedTuple

import numpy as np

from larc.concepts.config import Concepts
from larc.concepts.object_points import ObjectPoints
from larc.concepts.room import Room
from larc.errors import LarcError
from larc.formats.datasets import Inputs
from larc.language import lexicon
from larc.language.english.parser import nouns_first, read
from larc.language.names import quality_name, relation_name, ternary_name
from larc.language.program.nodes import Filter, Noun, Program, Relate
from larc.language.rules import Rules
from larc.language.taxonomy import ANY_OBJECT, Taxonomy
from larc.language.words import RelationWords, plain_name, speller_for
from larc.learning.point_store import PointStore
from larc.scene.geometry import Pairs

_LEAST_OVERLAP = 0.1  # a detection that overlaps the target less than this is some other object
_ROWS_PER_SIGHTING = 4_000  # the more data, the more often a word must be seen to become a concept
_SENTENCE_BESIDE_LABEL = 0.2


class Example(NamedTuple):
    program: Program
    target: int  # a slot


@dataclass
class RoomExamples:
    """One room and all that is said of it."""

    room: Room
    is_detected: bool
    points: Callable[[], ObjectPoints | None]
    examples: list[Example] = field(default_factory=list)

    def names(self, by_sentence: float = 1, by_label: float = 1) -> dict[tuple[int, str], float]:
        """How much each (slot, noun) should count. An object's sentences share one weight, a lesser beside a label."""
        said = [(target, program.head.concept) for program, target in self.examples]
        counts = Counter(pair for pair in said if pair[1] not in ("", ANY_OBJECT))
        totals = Counter(slot for slot, _ in counts.elements())
        labelled = self.labels()
        weights = {
            (slot, noun): by_sentence * count / totals[slot] * (_SENTENCE_BESIDE_LABEL if slot in labelled else 1)
            for (slot, noun), count in counts.items()
        }
        return weights | {pair: weights.get(pair, 0) + by_label for pair in labelled.items() if pair[1] != ANY_OBJECT}

    def labels(self) -> dict[int, str]:
        objects = zip(self.room.slots.tolist(), self.room.scene.objects, strict=True)
        return {slot: name for slot, item in objects if (name := plain_name(item.label or ""))}

    def anchor_nouns(self) -> list[str]:
        steps = (step for program, _ in self.examples for step in program.steps() if step is not program.head)
        return sorted({step.concept for step in steps if isinstance(step, Noun)} - {ANY_OBJECT})


def examples_by_room(inputs: Inputs, keep_labels: bool, store: PointStore, words: RelationWords) -> list[RoomExamples]:
    """Rows are left out if they do not parse, or if no detection overlaps their target."""
    rooms: dict[str, RoomExamples] = {}
    scenes, detections, speller = inputs.scenes, inputs.detections, speller_for(relations=words)
    parse_once = cache(lambda text: nouns_first(read(text, speller).program))

    @cache
    def detected(scan_id: str, target: int) -> int | None:
        assert detections
        overlaps = Pairs.of(detections[scan_id].boxes, scenes[scan_id].boxes[target]).iou()
        return int(overlaps.argmax()) if overlaps.max() >= _LEAST_OVERLAP else None

    for scan_id, text, target in inputs.triples:
        try:
            program = parse_once(text)
        except LarcError:
            continue
        if (position := detected(scan_id, target) if detections else target) is not None:
            if scan_id not in rooms:
                scene = inputs.shown(scan_id, keep_labels)
                room = Room(scene)
                room.scene = replace(scene, points=None)
                rooms[scan_id] = RoomExamples(room, bool(detections), store.take(room))
            rooms[scan_id].examples.append(Example(program, int(rooms[scan_id].room.slots[position])))
    return list(rooms.values())


def held_out(scan_ids: Iterable[str], share: float) -> set[str]:
    """The validation rooms. Rescans of one place stay together."""
    places = {scan_id: place_of(scan_id) for scan_id in scan_ids}
    ordered = sorted(set(places.values()), key=lambda place: (zlib.crc32(place.encode()), place))
    chosen = set(ordered[: min(math.ceil(share * len(ordered)), len(ordered) - 1)])
    return {scan_id for scan_id, place in places.items() if place in chosen}


def place_of(scan_id: str) -> str:
    """ScanNet's `scene0000_00` and `scene0000_01` are one place."""
    return scan_id.rpartition("_")[0] if is_scannet(scan_id) else scan_id


def is_scannet(scan_id: str) -> bool:
    return scan_id.startswith("scene") and len(scan_id) == 12 and scan_id[9] == "_"


def find_concepts(rooms: list[RoomExamples], rules: Rules) -> Concepts:
    """The words that come up often enough to be learned."""
    taxonomy = Taxonomy(rules)
    nouns: defaultdict[str, float] = defaultdict(float)
    qualities, relations, ternary = Counter[str](), Counter[str](), Counter[str]()
    for its in rooms:
        for (_, noun), weight in its.names().items():
            nouns[taxonomy.concept(noun)] += weight
        for noun in its.anchor_nouns():
            nouns[taxonomy.concept(noun)] += 0.25
        for step in (step for program, _ in its.examples for step in program.steps()):
            if isinstance(step, Filter):
                qualities.update(map(quality_name, step.predicate.words))
            elif isinstance(step, Relate) and not (
                " " in (said := step.predicate.phrase) and said in rules.definitions
            ):
                if step.second_anchor:
                    ternary[ternary_name(said)] += 1
                else:
                    relations[relation_name(said)] += 1
    least = sum(len(its.examples) for its in rooms) / _ROWS_PER_SIGHTING

    def is_noun(noun: str, weight: float) -> bool:
        # People coin compounds freely ("work table"); most are better learned as their last word.
        is_coined = not taxonomy.is_listed(noun) and any(word in nouns for word in taxonomy.lineage(noun)[1:])
        return weight >= np.clip(least / 3, 0.25, 4) * (4 if is_coined and noun not in lexicon.COMPOUNDS else 1)

    def common(counts: Counter[str], listed: Iterable[str]) -> list[str]:
        known = set(listed)
        return sorted(word for word, count in counts.items() if count >= min(least, 15) * (1 if word in known else 4))

    return Concepts(
        sorted(noun for noun, weight in nouns.items() if is_noun(noun, weight)),
        common(qualities, [*lexicon.QUALITIES, *lexicon.PLACES, *lexicon.RELATIONS]),
        common(relations, [*lexicon.RELATIONS, *lexicon.PLACES, *lexicon.PREPOSITIONS]),
        common(ternary, ["between"]),
        rules.distances,
    )
