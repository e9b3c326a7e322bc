"""Whether an object has a size, a distance or a shelf that is said of it."""

import numpy as np

from larc.language.program.conditions import Amount, Dimension
from larc.scene.geometry import Array, ramp
from larc.truth.degrees import ACCEPTED, CLEAR, DOUBTFUL, LESSER, LESSER_KIND
from larc.truth.facts import Facts
from larc.truth.relations import Scope

_POWERS = {"area": 2, "volume": 3}
_SHELF_STEP = 0.12  # metres; things whose bottoms are closer stand on one shelf
_THICKEST_SHELF = 0.2


def amount_truth(values: Array, amount: Amount, least_slack: float, share: float) -> Array:
    """ "About" allows `share` of the amount, or `least_slack` if that is more. A limit allows almost nothing."""
    if amount.comparison == "about":
        misses = (values - amount.value) / max(share * amount.value, least_slack)
        return 1 / (1 + misses * misses) ** 1.5
    low, high = sorted((amount.value, amount.upper)) if amount.comparison == "between" else (amount.value,) * 2
    above, below = ramp(values, 0.98 * low - 0.005, 0.999 * low), ramp(values, 1.02 * high + 0.005, 1.001 * high)
    return above if amount.comparison == "over" else below if amount.comparison == "under" else above * below


def measure_truth(facts: Facts, dimension: Dimension, amount: Amount) -> Array:
    boxes = facts.boxes
    (short, long), height = np.sort(boxes.size[:, :2]).T, boxes.size[:, 2]
    # Each way of taking the word, with how well it serves
    readings: dict[str, list[tuple[Array, float]]] = {
        "height": [(height, 1)],
        "length": [(long, 1), (boxes.size.max(1), LESSER)],
        "width": [(long, 1), (short, 1 if amount.comparison == "about" else DOUBTFUL)],
        "thickness": [(short, 1), (boxes.size.min(1), LESSER)],
        "side": [(long, 1), (short, 1), (height, 1)] if amount.comparison == "about" else [(boxes.size.max(1), 1)],
        "area": [(long * short, 1), (long * height * (short < 0.25), LESSER)],
        "volume": [(long * short * height, 1)],
        "elevation": [(boxes.bottom - facts.floor_level, 1), (boxes.center[:, 2] - facts.floor_level, LESSER)],
    }
    power = _POWERS.get(dimension, 1)
    least = min(0.05, 0.25 * amount.value) + 1e-6
    truths = [
        weight * amount_truth(values, amount, least, 0.08 + 0.05 * power) for values, weight in readings[dimension]
    ]
    return np.max(truths, 0).astype(np.float32)


def distance_truth(gaps: Array, spans: Array, amount: Amount) -> Array:
    """A distance is the gap between two things; some people go by the centres."""
    by_gap, by_span = (amount_truth(values, amount, 0.12, 0.16) for values in (gaps, spans))
    return np.maximum(by_gap, {"about": 0.75, "between": LESSER_KIND}.get(amount.comparison, DOUBTFUL) * by_span)


def level_truth(facts: Facts, scope: Scope, level: int) -> Array:
    """Shelves are seldom boxed, so they are told by what stands on them. Level 1 is the lowest, and -1 the top."""
    boxes, truth = facts.boxes, np.zeros(facts.count, np.float32)
    things = np.arange(facts.count)
    for anchor in scope.anchors.tolist():
        holds = np.maximum(*(facts.degree(name, np.array([anchor]), things)[0] for name in ("on", "in")))
        held = np.flatnonzero((holds >= CLEAR) & (things != anchor))
        if not held.size:
            continue
        if boxes.size[anchor, 2] < _THICKEST_SHELF:  # one box for each shelf
            above_each_other = (
                facts.spans(np.array([anchor]), scope.anchors)[0]
                < np.abs(boxes.top[scope.anchors] - boxes.top[anchor]) + 0.3
            )
            stack = boxes.top[scope.anchors[above_each_other]]
            fits = np.full(len(held), _is_at_level(stack, boxes.top[[anchor]], level)[0])
        else:
            heights = (boxes.bottom[held] - boxes.bottom[anchor]) / boxes.size[anchor, 2]
            fits = _is_at_level(boxes.bottom[held], boxes.bottom[held], level) * _may_be_level(heights, level)
        truth[held] = np.maximum(truth[held], fits)
    return truth


def _is_at_level(shelves: Array, heights: Array, level: int) -> Array:
    ordered = np.sort(shelves)
    starts = ordered[np.diff(ordered, prepend=-np.inf) > _SHELF_STEP]
    numbers = np.searchsorted(starts, heights, "right")
    if level == 0:
        return np.abs(numbers - (len(starts) + 1) / 2) < 1
    return numbers == (level if level > 0 else len(starts) + 1 + level)


def _may_be_level(heights: Array, level: int) -> Array:
    """An empty shelf may be above or below those that hold something. `heights` are shares of the furniture's."""
    if level == 0:
        return ramp(np.abs(heights - 0.45), 0.4, 0.2)
    from_the_end = heights if level > 0 else 0.85 - heights
    return ramp(from_the_end, 0.45, 0.2) if abs(level) == 1 else np.where(from_the_end > 0.05, 1, ACCEPTED)
