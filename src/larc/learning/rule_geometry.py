"""What the geometry of rooms says of a relation: how often it also holds the other way round."""

from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from itertools import islice
from typing import NamedTuple

import numpy as np

from larc.language.formulas import Formula, expand
from larc.language.names import relation_name
from larc.language.rules import Rules
from larc.scene.geometry import Array, Pairs
from larc.scene.relations import DEGREES, SIDES, side_degree
from larc.scene.scene import Scene
from larc.synthetic.rooms import generate_room

_MOST_ROOMS = 50
_MOST_OBJECTS = 100  # of each
_GENERATED_ROOMS = 9
_FEWEST_PAIRS = 10
_TRUE = 0.5  # the degree from which a relation holds
_MOSTLY = 0.5
_SAME_OBJECT = 0.5  # the IoU past which two boxes are one object, boxed twice
# The degrees of the other relations test only a part of their meaning: "around" is more than being close.
_BY_DEGREE = ("on", "supporting", "in", "above", "below", "against", "beside", "near")
_BY_SIDE = ("left", "right", "front", "behind")
_OF_DISTANCE = {"closest": "near", "farthest": "far"}


class Reciprocity(NamedTuple):
    pairs: int  # of objects, of which the relation holds
    both_ways: int  # those of which it also holds with the two changed round

    @property
    def is_symmetric(self) -> bool:
        return self.both_ways > _MOSTLY * self.pairs


class RoomGeometry:
    """Generated rooms stand in where the given ones show too little of a relation."""

    def __init__(self, scenes: Iterable[Scene] = ()) -> None:
        self._given = [_all_pairs(scene) for scene in islice(scenes, _MOST_ROOMS)]

    def reciprocity(self, name: str, definitions: Mapping[str, Formula]) -> Reciprocity | None:
        """None if geometry does not say what the relation means. Sides are all seen from one direction."""
        is_defined = name in definitions and not _has_geometry(name)
        formula = expand(name, definitions) if is_defined else Formula("", name=name)
        if formula.is_ternary or not all(_has_geometry(relation_name(term.name)) for term in formula.terms()):
            return None
        found = _count(formula, self._given)
        if found.pairs < _FEWEST_PAIRS:
            found = _count(formula, self._generated)
        return found if found.pairs >= _FEWEST_PAIRS else None

    def contradictions(self, rules: Rules) -> Iterator[str]:
        """One line for each symmetric or exclusive relation that is not so."""
        definitions = {} if rules.faults() else rules.definitions
        for kind, names in (("symmetric", rules.symmetric), ("exclusive", rules.exclusive)):
            for name in names:
                found = self.reciprocity(name, definitions)
                if found and found.is_symmetric != (kind == "symmetric"):
                    yield (
                        f"{name!r} is listed as {kind}, but by the rooms' geometry it holds both ways for "
                        f"{found.both_ways:,} of {found.pairs:,} pairs"
                    )

    @cached_property
    def _generated(self) -> list[Pairs]:
        return [_all_pairs(scene) for scene in (*map(generate_room, range(_GENERATED_ROOMS)), _filled_crate())]


def _filled_crate() -> Scene:
    """No generated room has one thing inside another."""
    things = [{"center": [0, 0, 0.1 + 0.1 * level], "size": [0.1] * 3} for level in range(_FEWEST_PAIRS)]
    return Scene.from_dict({"objects": [{"center": [0, 0, 0.6], "size": [1.2] * 3}, *things]})


def _all_pairs(scene: Scene) -> Pairs:
    boxes = scene.boxes[:_MOST_OBJECTS]
    return Pairs.of(boxes[:, None], boxes[None])


def _has_geometry(name: str) -> bool:
    return name in (*_BY_DEGREE, *_BY_SIDE, *_OF_DISTANCE, "far")


def _count(formula: Formula, rooms: list[Pairs]) -> Reciprocity:
    matrices = [_holds(formula, pairs) & (pairs.iou(_SAME_OBJECT) <= _SAME_OBJECT) for pairs in rooms]
    return Reciprocity(sum(int(its.sum()) for its in matrices), sum(int((its & its.T).sum()) for its in matrices))


def _holds(formula: Formula, pairs: Pairs) -> Array:
    """[anchors, objects]"""
    parts = [_holds(part, pairs) for part in formula.parts]
    match formula.op:
        case "not":
            return ~parts[0]
        case "and":
            return np.asarray(np.all(parts, axis=0))
        case "or":
            return np.asarray(np.any(parts, axis=0))
    name = relation_name(formula.name)
    name = _OF_DISTANCE.get(name, name)
    if name in _BY_SIDE:
        return side_degree(pairs.other.center - pairs.own.center, np.zeros(()), SIDES[name]) > _TRUE
    return DEGREES["near"](pairs) <= _TRUE if name == "far" else DEGREES[name](pairs) > _TRUE
