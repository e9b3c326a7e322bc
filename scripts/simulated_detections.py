"""A room's boxes as an instance segmenter might give them: some missed, merged or split, and many given twice."""

from typing import Any

import numpy as np

import larc
from larc.scene.geometry import Pairs

_MISSED_IF_TINY, _MISSED_IF_LARGE = 0.35, 0.05
_MERGED, _ROUGH, _WITH_A_FRAGMENT, _WITH_A_SPILL, _WITH_A_TWIN = 0.1, 0.15, 0.2, 0.1, 0.3
_EDGE_NOISE, _ROUGH_EDGE_NOISE = 0.03, 0.2  # of a box's size


def simulated(room: larc.Scene, random: np.random.Generator) -> list[tuple[dict[str, Any], int, float]]:
    """Each box, with no label; the position of the object that it came from; and how good a box it is, from 0 to 1."""
    boxes, found, gone = room.boxes, [], set()
    gaps = Pairs.of(boxes[:, None], boxes).gap()
    sides = np.log(np.sort(boxes.size, 1) + 0.1)

    def add(position: int, low: np.ndarray, high: np.ndarray, noise: float, quality: float) -> None:
        item = room.objects[position]
        low, high = np.sort([low, high] + random.normal(0, noise, (2, 3)) * np.minimum(high - low, 1.5), 0)
        center, size = (low + high) / 2, np.maximum(high - low, 0.02)
        lean = np.subtract(item.centroid or item.center, item.center) / np.maximum(item.size, 0.02)
        box = {"id": len(found), "center": center.tolist(), "size": size.tolist(), "yaw": item.yaw}
        box["centroid"] = (center + size * (lean + random.normal(0, noise, 3)).clip(-0.45, 0.45)).tolist()
        if item.color:
            box["color"] = (item.color + random.normal(random.normal(0, 60 * noise), 2, 3)).clip(0, 255).tolist()
        found.append((box, position, quality))

    for position in random.permutation(len(boxes)).tolist():
        center, size = boxes.center[position], boxes.size[position]
        missed = np.interp(size.max(), [0.2, 1], [_MISSED_IF_TINY, _MISSED_IF_LARGE])
        if position in gone or random.random() < missed:
            continue
        gone.add(position)
        low, high, quality = center - size / 2, center + size / 2, 1.0
        is_alike = (gaps[position] < 0.05) & (np.abs(sides - sides[position]).max(1) < 0.5)
        if (others := sorted(set(np.flatnonzero(is_alike).tolist()) - gone)) and random.random() < _MERGED:
            gone.add(others[0])
            other = boxes[others[0]]
            low, high = np.minimum(low, other.center - other.size / 2), np.maximum(high, other.center + other.size / 2)
            quality = 0.7
        is_rough = random.random() < _ROUGH
        add(position, low, high, _ROUGH_EDGE_NOISE if is_rough else _EDGE_NOISE, quality * (0.7 if is_rough else 1))
        if random.random() < _WITH_A_TWIN:
            found.append((found[-1][0] | {"id": len(found)}, position, 0.0))
        if random.random() < _WITH_A_FRAGMENT:
            part = size * random.uniform(0.2, 1, 3)
            start = low + (size - part) * random.integers(0, 2, 3)
            add(position, start, start + part, _EDGE_NOISE, 0.25)
        if random.random() < _WITH_A_SPILL:
            add(position, *([low, high] + random.exponential(0.2, (2, 3)) * [[-1, -1, 0], [1, 1, 0.5]]), 0, 0.25)
    return found
