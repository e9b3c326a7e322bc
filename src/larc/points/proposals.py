"""What a detector returns."""

from typing import NamedTuple

import numpy as np

from larc.scene.geometry import Array, Boxes, Pairs


class Proposals(NamedTuple):
    """Best first."""

    boxes: Boxes
    scores: Array


def best_proposals(boxes: Boxes, scores: Array, least_score: float, iou: float, most: int) -> Proposals:
    """Non-maximum suppression: a box is dropped if it overlaps a better one that was kept by more than `iou`."""
    waiting = np.argsort(-scores, kind="stable")[: (scores > least_score).sum()]
    kept: list[int] = []
    while len(waiting) and len(kept) < most:
        kept.append(waiting[0])
        waiting = waiting[1:][Pairs.of(boxes[waiting[0]], boxes[waiting[1:]]).iou() <= iou]
    return Proposals(boxes[kept], scores[kept])
