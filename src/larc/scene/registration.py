"""Whether boxes and a scan are in the same coordinates. Either may cover only a part of the room."""

import numpy as np

from larc.scene.geometry import Array, Boxes, turn

_SLACK = 0.05  # metres outside a box that still count as in it
_ABOVE_FLOOR = 0.12  # metres; the floor lies under every box, wherever it stands
_SLIDES = np.array([0, -0.5, 0.5])  # metres, along a box and across it
_FEWEST_POINTS = 10  # in or beside a box, to judge it by
_FEWEST_JUDGED = 3
_SCANNED_WITHIN = 0.2  # metres from a box's middle, seen from above
# Set on ScanNet's training rooms: whole, cut, with few boxes, and moved.
_SEATED, _WELL_SEATED = 0.7, 0.75
_MANY_POINTS, _NEARLY_ALL_POINTS = 0.4, 0.85
_SOME_BOXES, _HALF_THE_BOXES = 0.2, 0.5


def are_registered(boxes: Boxes, xyz: Array) -> bool:
    """Whether the boxes lie on the scan's points [P, 3], which are upright, in metres, and thinned.

    A box that lies on its object holds more points than it would if slid aside. One that lies anywhere else does not.
    """
    raised = xyz[xyz[:, 2] > np.percentile(xyz[:, 2], 1) + _ABOVE_FLOOR]
    held, most, is_scanned, covered = _slide(boxes, raised if len(raised) else xyz)
    if covered >= _NEARLY_ALL_POINTS:
        return True
    is_judged = most >= _FEWEST_POINTS
    if is_judged.sum() < _FEWEST_JUDGED:
        return bool(np.count_nonzero(_slide(boxes, xyz)[0]) >= _HALF_THE_BOXES * len(boxes))
    seated = held / most.clip(1)
    # A small box is seated anywhere on a wall or a bed, so larger ones count for more.
    overall = np.average(seated[is_judged], weights=np.sqrt(most[is_judged]))
    if overall >= _SEATED and np.count_nonzero(held) >= _SOME_BOXES * len(boxes):
        return True
    # The edge of a partial scan cuts boxes, and those gain by sliding inwards.
    within = seated[is_judged & is_scanned]
    return bool(covered >= _MANY_POINTS and len(within) and np.median(within) >= _WELL_SEATED)


def _slide(boxes: Boxes, xyz: Array) -> tuple[Array, Array, Array, float]:
    """For each box: the points that it holds, the most that it holds after any slide, and whether the scan reaches its
    middle. Then the share of all points that are in a box."""
    xyz = xyz[xyz[:, 0].argsort()]
    x = np.ascontiguousarray(xyz[:, 0])
    held, most = np.zeros((2, len(boxes)))
    is_scanned, is_covered = np.zeros(len(boxes), bool), np.zeros(len(xyz), bool)
    for index, (center, half) in enumerate(zip(boxes.center, boxes.size / 2 + _SLACK, strict=True)):
        reach = np.hypot(*(half[:2] + _SLIDES.max()))
        start, end = x.searchsorted([center[0] - reach, center[0] + reach])
        offsets = xyz[start:end] - center
        is_scanned[index] = (np.maximum(np.abs(offsets[:, 0]), np.abs(offsets[:, 1])) <= _SCANNED_WITHIN).any()
        near = np.flatnonzero((np.abs(offsets[:, 1]) <= reach) & (np.abs(offsets[:, 2]) <= half[2]))
        along, across = (
            np.abs(places - _SLIDES[:, None]) <= limit
            for places, limit in zip(turn(offsets[near], -boxes.yaw[index]), half[:2], strict=True)
        )
        counts = along.astype(np.float32) @ across.T.astype(np.float32)
        held[index], most[index] = counts[0, 0], counts.max()
        is_covered[start + near[along[0] & across[0]]] = True
    return held, most, is_scanned, float(is_covered.mean())
