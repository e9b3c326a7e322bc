"""Which room of a building each object is in: as the scene says, or else by what stands there."""

from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from larc.concepts.labels import Labels
from larc.language.taxonomy import Match
from larc.language.words import singular
from larc.scene.geometry import Array, Pairs, ramp
from larc.scene.regions import regions_holding
from larc.truth.attributes import words_of
from larc.truth.degrees import CLEAR, DOUBTFUL

# Model-labelled: each kind of room's other names, and the things that mark it.
_KINDS = {
    "kitchen": ("kitchenette, galley", "stove, oven, refrigerator, dishwasher, range hood, microwave, kitchen counter"),
    "bathroom": ("restroom, washroom, loo, wc, lavatory, toilet, ensuite", "toilet, bathtub, shower, urinal"),
    "bedroom": ("bed room, dormitory, guest room", "bed, nightstand, crib"),
    "living room": ("lounge, sitting room, family room, den, front room, livingroom", "couch, coffee table, tv stand"),
    "dining room": ("diningroom", "dining table"),
    "office": ("study, home office", "desk, office chair"),
    "laundry": ("laundry room, utility room, utility", "washing machine, clothes dryer"),
    "hallway": ("hall, corridor, passage, entryway, entrance hall, foyer", ""),
    "garage": ("", "car"),
}
_KIND_NAMED = {name: kind for kind, (names, _) in _KINDS.items() for name in (kind, *names.split(", ")) if name}
_VAGUE = ("room", "area", "zone", "space", "section", "the")
_WHOLE_SCENE = ("house", "home", "apartment", "flat", "building", "warehouse", "scene", "")
_SMALLEST_ROOM = 1.5  # metres, each way, of a box that is labelled as one
_ROOM_REACH = 2.5  # metres from what marks a room


def is_room_word(name: str) -> bool:
    return name in _KIND_NAMED


class Regions:
    def __init__(self, labels: Labels) -> None:
        self._labels, self._room = labels, labels.room
        self.truth = lru_cache(maxsize=256)(self._truth)

    @cached_property
    def names(self) -> list[str | None]:
        """Each slot's region."""
        given = self._room.scene.object_regions
        names = [next((given[twin] for twin in twins if given[twin]), None) for twins in self._room.members]
        boxes = self._room.layout.boxes[0]
        for slot in sorted(self.boxed, key=lambda slot: boxes.size[slot].prod()):
            pairs = Pairs.of(boxes[slot], boxes)
            inside = (boxes.size[slot] / 2 + [0, 0, 1] >= np.abs(pairs.offset).T).all(1)
            names = [name or (self.boxed[slot] if is_in else None) for name, is_in in zip(names, inside, strict=True)]
        return names

    @cached_property
    def boxed(self) -> dict[int, str]:
        """The slots that are themselves rooms, with their names."""
        labels, sizes = self._labels, self._room.layout.size[0]
        are_rooms = [name in _KIND_NAMED or name.endswith("room") for name in labels.names]
        return {
            slot: self._room.scene.objects[self._room.members[slot][0]].label or labels.names[name]
            for slot, name in zip(labels.slots.tolist(), labels.name_of.tolist(), strict=True)
            if are_rooms[name] and sizes[slot, :2].min() >= _SMALLEST_ROOM
        }

    @cached_property
    def numbers(self) -> Array | None:
        """Each slot's region as a number, -1 for none; None unless there are several regions."""
        numbers = {name: number for number, name in enumerate(self.listed)}
        return np.array([numbers.get(name or "", -1) for name in self.names]) if len(numbers) > 1 else None

    @cached_property
    def listed(self) -> list[str]:
        return sorted({*filter(None, self.names), *(region.name for region in self._room.scene.regions)})

    def called(self, said: str) -> list[str]:
        """The regions that answer to a name: those that are just that, or else all that have it in theirs."""
        words = _key(said)
        same = [name for name in self.listed if _key(name) == words]
        return same or [name for name in self.listed if words and set(words) <= set(_key(name))]

    def as_object(self, name: str | None) -> dict[str, Any]:
        """A region as a box round what is in it, in the scene's coordinates."""
        scene = self._room.scene
        inside = [twins[0] for twins, its in zip(self._room.members, self.names, strict=True) if its == name]
        boxes = scene.boxes[np.array(inside)]
        outlines = [[scene.axes.level(corner) for corner in its.polygon] for its in scene.regions if its.name == name]
        corners = np.concatenate(outlines) if outlines else boxes.corners().reshape(-1, 2)
        low, high = np.append(corners.min(0), boxes.bottom.min()), np.append(corners.max(0), boxes.top.max())
        center, size = scene.axes.in_file((low + high) / 2), np.abs(scene.axes.in_file(high - low))
        return {
            "id": name,
            "label": name,
            "center": center.round(4).tolist(),
            "size": size.round(4).tolist(),
            "region": name,
        }

    def at(self, position: tuple[float, ...], gaps: Array) -> int:
        """The number of the region that holds a position of the layout, or else of the nearest object's."""
        scene, center = self._room.scene, np.array([[*position, 0]]) + self._room.origin
        [name] = regions_holding(scene.regions, scene.axes, center)
        return self.listed.index(name) if name else -1 if self.numbers is None else int(self.numbers[gaps.argmin()])

    def likeliest(self, slot: int) -> str | None:
        """With no regions: the kind of room that the things round a slot mark, if they clearly mark one."""
        kinds = [kind for kind in self._gaps_to_marks if self.truth(kind)[slot] >= CLEAR]  # type: ignore[index]
        return kinds[0] if len(kinds) == 1 else None

    def is_ruled_out(self, said: str) -> bool:
        """With no regions: whether a labelled scene has none of the things that mark this kind of room."""
        kind = _KIND_NAMED.get(said)
        return bool(kind and _KINDS[kind][1] and self._labels.is_complete) and kind not in self._gaps_to_marks

    def _truth(self, said: str) -> Array | None:
        """How far each slot is in the room of that name; None if the scene cannot tell."""
        if called := self.called(said):
            return np.array(
                [name in called if name else DOUBTFUL * (not self._room.scene.regions) for name in self.names],
                np.float32,
            )
        if " ".join(_key(said)) in _WHOLE_SCENE:
            return np.ones(len(self._room), np.float32)
        if self.listed:
            return np.zeros(len(self._room), np.float32)
        return self._inferred(
            _KIND_NAMED.get(said) or _KIND_NAMED.get(" ".join(_key(said)) + " room", " ".join(_key(said)))
        )

    def _inferred(self, kind: str) -> Array | None:
        if kind not in self._gaps_to_marks:
            return None
        own = self._gaps_to_marks[kind]
        others = [gaps for other, gaps in self._gaps_to_marks.items() if other != kind]
        if not others:
            return np.maximum(ramp(own, 2 * _ROOM_REACH, _ROOM_REACH), DOUBTFUL)
        # A desk may stand in a bedroom, so only what is far from one room's marks and by another's is not in it.
        lead = np.min(others, 0) - own
        return np.maximum(
            ramp(lead, -0.3, 0.7) * ramp(own, 2 * _ROOM_REACH, _ROOM_REACH), DOUBTFUL * ramp(lead, -4, -2)
        )

    @cached_property
    def _gaps_to_marks(self) -> dict[str, Array]:
        labels, boxes, gaps = self._labels, self._room.layout.boxes[0], {}
        for kind, (_, marks) in _KINDS.items():
            slots = [labels.slots[labels.matches(mark) >= Match.SAME] for mark in marks.split(", ") if mark]
            if slots and (marking := np.concatenate(slots)).size:
                gaps[kind] = np.min([Pairs.of(boxes[slot], boxes).gap() for slot in marking], 0)
        return gaps


def _key(name: str) -> tuple[str, ...]:
    """The words that tell a region: "Lounge_2" is living 2."""
    text = " ".join(map(singular, words_of(name)))
    for other in sorted(_KIND_NAMED, key=len, reverse=True):
        if f" {other} " in f" {text} ":
            text = f" {text} ".replace(f" {other} ", f" {_KIND_NAMED[other]} ")
            break
    return tuple(word for word in text.split() if word not in _VAGUE)
