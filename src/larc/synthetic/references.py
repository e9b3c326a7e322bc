"""Sr3D's rules: which relations single an object out from the others of its class. Plain geometry, nothing learned."""

from collections import Counter
from collections.abc import Collection, Iterator
from itertools import combinations
from typing import NamedTuple

import numpy as np

from larc.scene.relations import Verdict, between_verdict, binary_verdicts
from larc.scene.scene import Scene

_NEVER_NAMED = ("wall", "floor", "ceiling", "object", "doorframe")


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
        tests: list[tuple[tuple[int, ...], dict[str, Verdict]]] = [
            ((anchor,), binary_verdicts(scene, anchor, rivals)) for anchor in anchors
        ]
        if "between" in relations:
            tests += [
                (pair, {"between": between_verdict(scene.boxes, *pair, rivals)}) for pair in combinations(anchors, 2)
            ]
        for chosen, verdicts in tests:
            for relation, (clearly, arguably) in verdicts.items():
                if clearly.sum() == 1 == (clearly | arguably).sum() and relation in relations:
                    yield Reference(int(rivals[clearly.argmax()]), relation, chosen)
