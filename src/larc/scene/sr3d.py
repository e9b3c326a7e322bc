"""Sr3D's rules: which relations single an object out from the others of its class. Plain geometry, nothing learned."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterator
from itertools import combinations
from typing import NamedTuple

import numpy as np

from larc.scene.geometry import Array, Pairs, length, turn
from larc.scene.scene import Scene

Outcomes = dict[str, tuple[Array, Array]]
MARGIN = 0.2  # metres by which the closest or farthest must win
_NEVER_NAMED = ("wall", "floor", "ceiling", "object", "doorframe")
_SIDES = {"front": 0.0, "right": np.pi / 2, "back": np.pi, "left": -np.pi / 2}  # for someone facing the front


class Reference(NamedTuple):
    """Objects are positions in the scene."""

    target: int
    relation: str  # Sr3D's `reference_type`
    anchors: tuple[int, ...]


def references(scene: Scene, labels: list[str], relations: Collection[str]) -> Iterator[Reference]:
    """Every reference to one of 2 to 6 objects of a class, by anchors that are alone in theirs."""
    counts = Counter(label for label in labels if label and label.rpartition(" ")[2] not in _NEVER_NAMED)
    classes = [np.flatnonzero([label == name for label in labels]) for name, count in counts.items() if 2 <= count <= 6]
    anchors = [position for position, label in enumerate(labels) if label and counts[label] == 1]
    for rivals in classes:
        tests: list[tuple[tuple[int, ...], Outcomes]] = [
            ((anchor,), binary_outcomes(scene, rivals, anchor)) for anchor in anchors
        ]
        if "between" in relations:
            tests += [(pair, {"between": between_outcome(scene, rivals, *pair)}) for pair in combinations(anchors, 2)]
        for chosen, outcomes in tests:
            for relation, (clearly, arguably) in outcomes.items():
                if clearly.sum() == 1 == (clearly | arguably).sum() and relation in relations:
                    yield Reference(int(rivals[clearly.argmax()]), relation, chosen)


def binary_outcomes(scene: Scene, rivals: Array, anchor: int) -> Outcomes:
    """For each relation, the rivals of which it is clearly true, and those of which it is arguably true."""
    base, boxes = scene.boxes[anchor], scene.boxes[rivals]
    pairs = Pairs.of(base, boxes)
    gap = pairs.gap()
    least = np.minimum(boxes.size[:, 0] * boxes.size[:, 1], base.size[0] * base.size[1])
    stacked = pairs.shared[0] * pairs.shared[1] / np.maximum(least, 1e-9)
    rise, drop = boxes.bottom - base.top, base.bottom - boxes.top
    higher = boxes.center[:, 2] > base.center[2]
    outcomes = {
        "closest": (gap == gap.min(), gap < gap.min() + MARGIN),
        "farthest": (gap == gap.max(), gap > gap.max() - MARGIN),
        "above": ((stacked > 0.4) & (rise > 0.15), (stacked > 0) & higher),
        "below": ((stacked > 0.4) & (drop > 0.15), (stacked > 0) & ~higher),
        "supported-by": ((stacked > 0.5) & (np.abs(rise) < 0.08) & higher, (stacked > 0) & higher),
        "supporting": ((stacked > 0.5) & (np.abs(drop) < 0.08) & ~higher, (stacked > 0) & ~higher),
    }
    if given := scene.objects[anchor].front:
        front = scene.axes.level(given)
        for side, angle in _SIDES.items():
            ahead, aside = turn(boxes.center - base.center, -np.arctan2(front[1], front[0]) - angle)
            outcomes[side] = (ahead > 1.2 * np.abs(aside)) & (gap < 4) & (stacked < 0.3), ahead > 0.6 * np.abs(aside)
    return outcomes


def between_outcome(scene: Scene, rivals: Array, first: int, second: int) -> tuple[Array, Array]:
    boxes = scene.boxes
    line = boxes.center[second] - boxes.center[first]
    span = length(line[0], line[1])
    along, across = turn(boxes.center[rivals] - boxes.center[first], -np.arctan2(line[1], line[0]))
    level = (Pairs.of(boxes[first], boxes[rivals]).shared[2] > 0) & (
        Pairs.of(boxes[second], boxes[rivals]).shared[2] > 0
    )
    clearly = level & (np.abs(along - span / 2) < 0.3 * span) & (np.abs(across) < 0.25) & (span > 1)
    return clearly, (along > 0) & (along < span) & (np.abs(across) < 1.2)
