"""What sets one object apart from its rivals. Plain geometry: nothing here is learned."""

from collections.abc import Iterator
from itertools import combinations
from typing import NamedTuple

import numpy as np

from larc.scene.geometry import Array, Pairs
from larc.scene.relations import MARGIN, between_verdict, binary_verdicts
from larc.scene.scene import Scene

_NARROW_MARGIN = 0.04  # metres
_ANCHORS_OF_A_PAIR = 7
_MOST_RANK = 3
_ALWAYS_TRUE = ("supported-by", "supporting", "above", "below", "front", "back")  # from wherever they are seen


class Distinction(NamedTuple):
    """Objects are positions in the scene."""

    word: str  # a superlative, or one of Sr3D's reference types
    anchors: tuple[int, ...] = ()
    rank: int = 1  # 2 for "second closest"
    is_clear: bool = True  # by a margin that a person would see at once


def superlatives(scene: Scene, target: int, rivals: Array) -> Iterator[Distinction]:
    boxes = scene.boxes[np.array([target, *rivals])]
    sizes = np.log(boxes.size + 0.01)
    for least, most, values, margin in (
        ("shortest", "tallest", sizes[:, 2], 0.25),
        ("smallest", "largest", sizes.sum(1), 0.55),
        ("lowest", "highest", boxes.center[:, 2], 0.35),
    ):
        for word, lead in ((least, values[1:].min() - values[0]), (most, values[0] - values[1:].max())):
            if lead > margin / 2:
                yield Distinction(word, is_clear=lead > margin)


def relations(scene: Scene, target: int, rivals: Array, anchors: Array) -> Iterator[Distinction]:
    """`anchors` come nearest first, and so do the results."""
    group = np.array([target, *rivals])

    def holds(clearly: Array, arguably: Array) -> bool:
        return bool(clearly[0] and not (clearly | arguably)[1:].any())

    for anchor in anchors.tolist():
        verdicts = binary_verdicts(scene, anchor, group)
        yield from (
            Distinction(word, (anchor,)) for word in _ALWAYS_TRUE if word in verdicts and holds(*verdicts[word])
        )
        yield from _by_distance(scene, group, anchor)
    for pair in combinations(anchors[:_ANCHORS_OF_A_PAIR].tolist(), 2):
        if holds(*between_verdict(scene.boxes, *pair, group)):
            yield Distinction("between", pair)


def _by_distance(scene: Scene, group: Array, anchor: int) -> Iterator[Distinction]:
    """People judge distance by the gap or by the centres, so a distinction is clear only where the two agree."""
    boxes = scene.boxes
    gaps = Pairs.of(boxes[anchor], boxes[group]).gap()
    spans = np.linalg.norm(boxes.center[group] - boxes.center[anchor], axis=1)
    by_gap, by_span = gaps[1:] - gaps[0], spans[1:] - spans[0]
    if (margin := np.abs(by_gap).min()) > _NARROW_MARGIN:
        is_clear = bool(margin > MARGIN and (by_gap * by_span > 0).all())
        for word, ahead in (("closest", by_gap < 0), ("farthest", by_gap > 0)):
            if (rank := 1 + int(ahead.sum())) <= min(_MOST_RANK, (len(group) + 1) // 2):
                yield Distinction(word, (anchor,), rank, is_clear)
