"""What a scene says of one object: its name, colour, size, place, or any attribute that the user gave it."""

from collections.abc import Callable
from typing import Any

import numpy as np

from larc.answers.appearance import Appearance
from larc.answers.questions.subjects import Unanswerable, person
from larc.answers.results import Results
from larc.language import lexicon
from larc.language.program.conditions import Speaker
from larc.language.program.nodes import Program
from larc.language.taxonomy import ANY_OBJECT, Match
from larc.language.words import singular
from larc.scene.objects import SceneObject
from larc.truth.attributes import MAKER_KEYS, MATERIAL_KEYS, OWNER_KEYS, words_of
from larc.truth.degrees import CLEAR
from larc.truth.people import distances_from, off_course

Value = int | float | bool | str

# Names of one attribute. Model-labelled.
_SAME_KEYS = (
    OWNER_KEYS,
    MATERIAL_KEYS,
    MAKER_KEYS,
    ("state", "status", "condition"),
    ("kind", "type", "variety", "style", "subtype", "model"),
    ("price", "cost", "value"),
    ("weight", "mass"),
    ("content", "contains", "holds", "filling"),
    ("level", "fill", "fullness"),
    ("temperature", "temp"),
    ("flavor", "flavour"),
)
_SHAPES = ("round", "circular", "oval", "square", "rectangular", "triangular")
_IN_A_PHOTO = ("name", "kind", "color", "material", "shape", "id")
_BESIDE = 1.0  # metres
_ON_THE_FLOOR = 0.15
_SMALL = 0.03  # cubic metres
_AHEAD, _ABOUT_TURN = np.radians((30, 30))  # further off than this, one turns to a side
_MOST_COMPARED = 5
_DECIMALS = 3


class Properties:
    def __init__(self, results: Results, appearance: Appearance) -> None:
        self._results, self._facts, self._names = results, results.facts, appearance.names
        self._room = results.labels.room

    def of(self, slot: int, attribute: str) -> Value:
        """The scene's own word for it comes first, and then what the boxes show."""
        worked_out: dict[str, Callable[[int], Value | None]] = {
            "name": self.name,
            "kind": self._kind,
            "color": self._facts.colors.name,
            "material": self._material,
            "shape": self._shape,
            "room": self.room,
            "place": self._place,
            "location": self._place,
            "support": self._support,
            "direction": self._direction,
            "size": self._size,
            "dimensions": self._size,
            "id": lambda slot: self._item(slot).id,
        }
        measures = self._measures(slot)
        if self._room.scene.photo:  # which has no metres, and no depth
            worked_out, measures = {name: worked_out[name] for name in _IN_A_PHOTO}, {}
        value = None if attribute in ("name", "room", "direction", *measures) else self._told(slot, attribute)
        if value is None and attribute in measures:
            value = round(float(measures[attribute]), _DECIMALS)
        elif value is None and attribute in worked_out:
            value = worked_out[attribute](slot)
        if value is None:
            raise Unanswerable(f"the scene does not give the {attribute} of the {self.name(slot)}")
        return value.lower() if isinstance(value, str) else value

    def of_region(self, region: dict[str, Any], attribute: str) -> Value:
        """`region` is a room as a box, which says little of its height."""
        if attribute in ("name", "room"):
            return str(region["label"]).lower()
        short, long = sorted(np.abs(self._room.scene.axes.level(region["size"])).tolist())
        measures: dict[str, Value] = {"length": round(long, _DECIMALS), "width": round(short, _DECIMALS)}
        measures |= {"size": f"{long:.2f} x {short:.2f} m"}
        outlines = [its.polygon for its in self._room.scene.regions if its.name == region["label"]]
        if attribute == "area" and len(outlines) == 1:
            x, y = np.array([self._room.scene.axes.level(corner) for corner in outlines[0]]).T
            return round(abs(float(x @ np.roll(y, 1) - y @ np.roll(x, 1))) / 2, _DECIMALS)
        if attribute not in measures or not outlines:
            raise Unanswerable(f"the scene does not give the {attribute} of the {region['label']}")
        return measures[attribute]

    def name(self, slot: int) -> str:
        """Its label, and any name of its own: "pallet rack b"."""
        kind, own = self._kind(slot), str(self._item(slot).attributes.get("name", "")).lower()
        return own if own and (kind in own or kind == "person") else f"{kind} {own}".strip()

    def among_its_kind(self, slot: int) -> str:
        """Its name, with its colour where that tells it from the others of that name: "yellow forklift"."""
        name, color = self.name(slot), self._facts.colors.name
        others = [its for its in range(self._facts.count) if its != slot and self.name(its) == name]
        is_telling = color(slot) and 0 < len(others) <= _MOST_COMPARED and color(slot) not in map(color, others)
        return f"{color(slot)} {name}" if is_telling else name

    def room(self, slot: int) -> str | None:
        regions = self._facts.regions
        return regions.names[slot] if regions.listed else regions.likeliest(slot)

    def _item(self, slot: int) -> SceneObject:
        return self._room.scene.objects[self._room.members[slot][0]]

    def _kind(self, slot: int) -> str:
        return self._names[self._room.members[slot][0]]

    def _told(self, slot: int, attribute: str) -> Value | None:
        said = _key(attribute)
        keys = next((list(map(_key, group)) for group in _SAME_KEYS if said in map(_key, group)), [])
        twins = (self._room.scene.objects[position] for position in self._room.members[slot])
        given = {_key(key): value for item in twins for key, value in item.attributes.items()}
        for wanted in (said, *keys):
            if wanted in given:
                return given[wanted]
        # "weight_kg" for "weight", and "serial" for "serial number"
        alike = [key for key in given if any(set(its) < set(key) for its in (said, *keys)) or key == said[:-1]]
        return given[alike[0]] if len(alike) == 1 else None

    def _measures(self, slot: int) -> dict[str, float]:
        boxes, floor = self._facts.boxes[slot], self._facts.floor_level
        (short, long), height = sorted(boxes.size[:2].tolist()), float(boxes.size[2])
        # A thing's width runs across its front; with no front, it is the longer side.
        front = self._room.layout.front[0, slot]
        depth, width = (short, long) if np.isnan(front) else 2 * np.array(boxes.reach(front))
        measures = {"height": height, "length": long, "width": width, "depth": depth, "thickness": boxes.size.min()}
        measures |= {"area": long * short, "volume": long * short * height, "diameter": long}
        return measures | {"elevation": max(float(boxes.bottom) - floor, 0), "top": float(boxes.top) - floor}

    def _size(self, slot: int) -> str:
        measures = self._measures(slot)
        return " x ".join(f"{measures[name]:.2f}" for name in ("width", "depth", "height")) + " m"

    def _material(self, slot: int) -> str | None:
        taxonomy = self._results.labels.vocabulary.taxonomy
        return next(filter(taxonomy.is_material, self._kind(slot).split()[:-1]), None)

    def _shape(self, slot: int) -> str | None:
        return next((word for word in self._kind(slot).split() if word in _SHAPES), None)

    def _direction(self, slot: int) -> str:
        speaker = person(self._results, Speaker(), with_heading=True)
        ahead, left, right = (off_course(self._facts, side, speaker)[slot] for side in ("front", "left", "right"))
        if ahead < _AHEAD or ahead > np.pi - _ABOUT_TURN:
            return "forward" if ahead < _AHEAD else "backward"
        return "left" if left < right else "right"

    def _support(self, slot: int) -> str | None:
        holder = self._holder(slot)
        return holder[1] if holder else "floor" if self._measures(slot)["elevation"] < _ON_THE_FLOOR else None

    def _place(self, slot: int) -> str | None:
        """What holds it or stands by it, and its room."""
        room = self._facts.regions.names[slot]
        landmark = self._holder(slot) or (None if room else self._neighbour(slot))
        speaker = self._results.plan.viewpoint.person(Speaker())
        if speaker and speaker.heading and not (room or self._holder(slot)):
            return self._direction(slot).replace("backward", "behind").replace("forward", "ahead")
        parts = [" the ".join(landmark) if landmark else "", f"in the {room}" if room else ""]
        return " ".join(filter(None, parts)) or None

    def _holder(self, slot: int) -> tuple[str, str] | None:
        """The smallest thing that it is on or in."""
        facts, others = self._facts, self._landmarks(slot)
        on, inside = (facts.degree(name, others, np.array([slot]))[:, 0] for name in ("on", "in"))
        holds = np.maximum(on, inside) >= CLEAR
        if self._measures(slot)["elevation"] < _ON_THE_FLOOR:  # a chair is not in the table that it is tucked under
            holds &= self._measures(slot)["volume"] < _SMALL
        if not holds.any():
            return None
        best = np.where(holds, facts.boxes.size[others].prod(1), np.inf).argmin()
        name = self.name(others[best])
        is_container = (
            self._results.labels.vocabulary.taxonomy.match("container", self._kind(others[best])) >= Match.NARROWER
        )
        return "in" if inside[best] > on[best] or (inside[best] >= CLEAR and is_container) else "on", name

    def _neighbour(self, slot: int) -> tuple[str, str] | None:
        others = self._landmarks(slot)
        if not others.size:
            return None
        gaps = self._facts.gaps(others, np.array([slot]))[:, 0]
        return "next to" if gaps.min() < _BESIDE else "near", self.name(others[gaps.argmin()])

    def _landmarks(self, slot: int) -> np.ndarray:
        unfit = (*lexicon.BACKDROPS, ANY_OBJECT)
        others = (its for its in range(self._facts.count) if its != slot and its not in self._facts.regions.boxed)
        return np.array([its for its in others if self._kind(its) not in unfit], int)

    def nearest_to(self, who: Program) -> int:
        gaps, spans = distances_from(self._facts, person(self._results, who))
        return int((gaps + spans).argmin())


def _key(name: str) -> tuple[str, ...]:
    return tuple(map(singular, words_of(name)))
