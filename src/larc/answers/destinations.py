"""Where a command's object is to go, when the words leave several places open."""

from dataclasses import replace
from functools import cache

import numpy as np

from larc.answers.answer import Answer, Destination
from larc.language.program.conditions import Quantified
from larc.language.thesaurus.tables import groups_by_name
from larc.language.words import plain_name
from larc.scene.scene import ObjectId, Scene
from larc.truth.degrees import FALSE

_AS_TRUE = 0.8  # of the best object's truth


def destination(relation: str, place: Answer | None) -> Destination | None:
    if not relation:
        return None
    if place is None or (place.status == "not_found" and not _is_near_miss(place)):
        return {"relation": relation, "id": None, "status": "not_found"}
    found: Destination = {"relation": relation, "id": [*place.ids, place.best][0], "status": place.status}
    if len(place.ids) > 1:
        found["ids"] = place.ids
    return found


def sensible(place: Answer, thing: Answer, is_implied: bool) -> Answer:
    """Nothing is put on itself; and of several bins, the one in the object's own room is meant."""
    if place.region or len(place.ids) > 1 or (place.status == "not_found" and not _is_near_miss(place)):
        return place
    scene, last = place.scene, place._steps[-1]
    takes_any = isinstance(last.program, Quantified)
    fitting = place.contenders or [place.best]
    if takes_any or place.status == "not_found":
        truth = (last if place.status == "found" else place._steps[0]).truth
        fitting = [last.ids[slot] for slot in np.flatnonzero(truth >= _AS_TRUE * truth.max())]
    moved = thing.ids if thing.status == "found" else []
    others = [its for its in fitting if its not in moved]
    if not others:
        return refused(place, "the destination is the object itself")
    if len(fitting) == 1:
        return place
    if is_implied:  # "put it back" is where it was found
        others = [its for its in others if its in thing.anchors] or others
    sources = [] if thing.region else thing.contenders or thing.ids
    rooms = {_region(scene, its) for its in sources}
    if len({scene.objects[scene.position(its)].label for its in others}) == 1 or takes_any:
        others = [its for its in others if {_region(scene, its)} == rooms != {None}] or others
    if takes_any and sources:
        others.sort(key=lambda its: _distance(scene, its, sources[0]))
    # A bare "table" is likelier a dining table than a pool table.
    others.sort(key=lambda its: _rarity(scene, its))
    if place.status == "not_found":
        return replace(place, best=others[0])
    if not place.unmet and (len(others) == 1 or place.status == "found"):
        return replace(place, status="found", best=others[0], ids=others[:1], contenders=[])
    return replace(place, best=others[0], ids=others[:1], contenders=others)


def refused(answer: Answer, reason: str) -> Answer:
    """Not found, whatever fits the words."""
    emptied = replace(answer, ids=[], contenders=[], anchors=[], unmet=[], region=None)
    return replace(emptied, status="not_found", reason=reason, probability=0.0)


def _is_near_miss(answer: Answer) -> bool:
    """Whether the best object is at least of the kind that was asked for."""
    noun = answer._steps[0]
    return bool(answer.unmet) and noun.truth.max() >= FALSE


def _region(scene: Scene, object_id: ObjectId) -> str | None:
    return scene.object_regions[scene.position(object_id)]


def _distance(scene: Scene, first: ObjectId, second: ObjectId) -> float:
    centers = scene.boxes.center
    return float(np.linalg.norm(centers[scene.position(first)] - centers[scene.position(second)]))


def _rarity(scene: Scene, object_id: ObjectId) -> int:
    """The thesaurus lists the usual kinds of a thing first."""
    return _listing_order().get(plain_name(scene.objects[scene.position(object_id)].label or ""), len(_listing_order()))


@cache
def _listing_order() -> dict[str, int]:
    return {name: order for order, name in enumerate(groups_by_name("things"))}
