"""From a raw scan to a scene, in the scan's own coordinates."""

from __future__ import annotations

from dataclasses import replace
from math import ceil
from typing import TYPE_CHECKING

import numpy as np

from larc.errors import LarcError
from larc.files import PathLike
from larc.points.upright import heading, upright_points
from larc.scene.axes import Axes
from larc.scene.cloud import Cloud, column_ends
from larc.scene.instances import boxed_scene, instance_boxes, instance_scene, owners_by_box
from larc.scene.scene import Scene

if TYPE_CHECKING:
    from larc.points.detector import Detector

_BOXES_PER_ROOM = 64
_ROOM_AREA = 150  # square metres of floor; a larger scan may have more boxes
_FEWEST_VOXELS = 100
MAX_VOXELS = 1_000_000


def scene_from_cloud(
    scene_id: str,
    cloud: Cloud,
    axes: Axes,
    detector: Detector | PathLike | None,
    cache: bool,
    device: str | None = None,
) -> Scene:
    """The scan's own instances if it has any, unless a detector is named; or else what the detector finds."""
    points = upright_points(cloud, axes)
    angle = heading(points.xyz)
    if detector is None and cloud.owner is not None and np.ptp(cloud.owner.clip(-1)):
        return replace(instance_scene(scene_id, cloud, axes, _tightest(points, angle)), points=points)
    if len(points) < _FEWEST_VOXELS:
        raise LarcError(
            f"the scan fills only {len(points)} voxels of 5 cm, too few to detect objects in; check --units"
        )
    if len(points) > MAX_VOXELS:
        raise LarcError(
            f"the scan fills {len(points):,} voxels of 5 cm, over the limit of {MAX_VOXELS:,}; cut it into parts"
        )

    from larc.points.cache import remembered
    from larc.points.detector import Detector, load_detector

    lined_up = points.turned(-angle)
    origin = lined_up.xyz.min(0)
    local = replace(lined_up, xyz=(lined_up.xyz - origin).round(5))
    area = len(column_ends(local.xyz, 0.5)[0]) / 4
    network = detector if isinstance(detector, Detector) else load_detector(detector, device)
    most = _BOXES_PER_ROOM * ceil(area / _ROOM_AREA)
    found = remembered(network, local, most) if cache else network.detect(local, most)
    if not len(found.boxes):
        raise LarcError("no object was found in the scan; check --up and --units")
    boxes = replace(found.boxes, center=found.boxes.center + origin)
    scene = boxed_scene(
        scene_id, range(len(boxes)), boxes, replace(lined_up, owner=owners_by_box(boxes, lined_up.xyz)), axes, angle
    )
    return replace(scene, points=points)


def _tightest(points: Cloud, angle: float) -> float:
    """The walls' turn, or none if the instances fit their boxes about as well without it."""

    def footprint(turn: float) -> float:
        return float(np.sqrt(instance_boxes(points.turned(-turn).renumbered()).size[:, :2].prod(1)).sum())

    return angle if angle and footprint(angle) < 0.95 * footprint(0) else 0.0
