"""Whether an object is taller than another, or of the same colour."""

import numpy as np

from larc.language.program.conditions import COMPARATIVES
from larc.language.program.predicate import Predicate
from larc.scene.geometry import Array, ramp
from larc.truth.degrees import DOUBTFUL
from larc.truth.facts import Facts
from larc.truth.relations import Scope

_SCALES = {"taller": "height", "larger": "size", "longer": "length", "wider": "width", "higher": "elevation"}
_SCALES |= {"lighter": "lightness"}
_MORE = 0.0, 0.08  # a lead, as a log-ratio; or in metres of elevation, or in lightness
_SAME = 0.3, 0.1  # a difference, likewise
_THINNEST = 0.01  # metres


def likeness_truth(facts: Facts, said: Predicate, scope: Scope, of_all: bool) -> Array | None:
    """None if the scene cannot tell. With `of_all`, it must hold against every anchor: "taller than the chairs"."""
    holds = _holds(facts, said.word, scope)
    if holds is None:
        return None
    holds = np.nan_to_num(1 - holds if said.negated else holds, nan=DOUBTFUL)
    if of_all or said.negated:
        holds = np.where(scope.is_other, holds, 1).min(0, keepdims=True) * scope.is_other.all(0)
    return scope.for_some_anchor(holds)


def _holds(facts: Facts, word: str, scope: Scope) -> Array | None:
    """[anchors, objects]; NaN for a pair of which the scene does not say."""
    aspect = word.removeprefix("same ")
    if aspect == "color":
        return facts.colors.likeness(scope.anchors, scope.objects) if facts.colors.known.any() else None
    if word in COMPARATIVES:
        aspect = _SCALES.get(word) or _SCALES[COMPARATIVES[word]]
    if (values := _measured(facts, aspect)) is None:
        values = facts.attributes.numbered(aspect)
    if np.isnan(values).all():
        return None
    leads = values[scope.objects] - values[scope.anchors, None]
    if word in COMPARATIVES:
        sign = 1 if word in _SCALES else -1
        middles = facts.boxes.center[:, 2]
        arguably = (aspect == "elevation") * (sign * (middles[scope.objects] - middles[scope.anchors, None]) > 0)
        return np.maximum(ramp(sign * leads, *_MORE), DOUBTFUL * arguably)
    return ramp(np.abs(leads), *_SAME)


def _measured(facts: Facts, aspect: str) -> Array | None:
    sides = np.log(facts.boxes.size + _THINNEST)
    match aspect:
        case "height":
            return sides[:, 2]
        case "size":  # a flat thing is as large as its face
            return (sides.mean(1) + np.sort(sides)[:, 1:].mean(1)) / 2
        case "length" | "width":
            return sides[:, :2].max(1)
        case "elevation":
            return facts.boxes.top
        case "lightness":
            return facts.colors.lightness
    return None
