"""From a raw scan to a scene, in the scan's own coordinates."""

from dataclasses import astuple, replace

import msgspec
import numpy as np

from larc.errors import LarcError
from larc.files import PathLike
from larc.points.cache import Entry, array_stamp, remembered
from larc.points.detector import Detector, load_detector
from larc.points.proposals import Proposals
from larc.points.storeys import storey_numbers
from larc.points.upright import heading, upright_points
from larc.scene.axes import Axes
from larc.scene.cloud import Cloud, column_ends
from larc.scene.geometry import Array, Boxes
from larc.scene.instances import boxed_scene, instance_boxes, instance_scene, is_sheet, owner_means, owners_by_box
from larc.scene.scene import MAX_OBJECTS, Scene

_BOXES_PER_ROOM = 64
_ROOM_AREA = 35  # square metres of floor; a larger scan may be several rooms
_BOXES_PER_AREA = 8  # for each square metre beyond that: more than a crowded room has, so the scores alone decide
_FLOOR_CELL = 0.5  # metres
_FEWEST_VOXELS = 100
_SCORE_DECIMALS = 3
_SURE = 0.3  # objectness
MAX_VOXELS = 1_000_000


def scene_from_cloud(
    scene_id: str,
    cloud: Cloud,
    axes: Axes,
    detector: Detector | PathLike | None,
    cache: bool,
    device: str | None = None,
) -> Scene:
    """The scan's own instances if it has any, unless a detector is named; or else what the detector finds.

    With `cache`, the same points are not detected twice.
    """
    points = upright_points(cloud, axes)
    angle = heading(points.xyz)
    if detector is None and cloud.owner is not None and np.ptp(cloud.owner.clip(-1)):
        return replace(instance_scene(scene_id, cloud, axes, _tightest(points, angle)), points=points)
    if len(points) < _FEWEST_VOXELS:
        raise LarcError(
            f"the scan fills only {len(points)} voxels of 5 cm, too few to detect objects in; check --units or --scale"
        )
    if len(points) > MAX_VOXELS:
        raise LarcError(
            f"the scan fills {len(points):,} voxels of 5 cm, over the limit of {MAX_VOXELS:,}; cut it into parts"
        )

    network = detector if isinstance(detector, Detector) else load_detector(detector, device)
    lined_up = points.turned(-angle)
    origin = lined_up.xyz.min(0)
    local = Cloud((upright_points(Cloud(cloud.xyz), axes, network.network.voxel).turned(-angle).xyz - origin).round(5))

    def detect() -> Entry:
        boxes, scores = _storey_by_storey(network, local)
        return vars(boxes) | {"scores": scores}

    entry = remembered((array_stamp(local.xyz, *network.arrays.values()),), detect) if cache else detect()
    found = Boxes(entry["center"], entry["size"], entry["yaw"])
    if not len(found):
        raise LarcError("no object was found in the scan; check --up and --units")
    boxes = replace(found, center=found.center + origin)
    objectness = entry["scores"].astype(float).round(_SCORE_DECIMALS)
    owned = replace(lined_up, owner=owners_by_box(boxes, lined_up.xyz, objectness))
    scene = boxed_scene(scene_id, range(len(boxes)), boxes, owned, axes, angle)
    colors = _colors_of_sure_boxes(boxes, objectness, lined_up)
    objects = tuple(
        msgspec.structs.replace(item, objectness=score, color=colors.get(index, item.color))
        for index, (item, score) in enumerate(zip(scene.objects, objectness.tolist(), strict=True))
    )
    return replace(scene, objects=objects, points=points)


def _colors_of_sure_boxes(boxes: Boxes, objectness: Array, points: Cloud) -> dict[int, tuple[float, ...]]:
    """Measured without the doubtful boxes, which may hold a whole side of a sure one. Any wall keeps its points."""
    sure = np.flatnonzero((objectness >= _SURE) | is_sheet(boxes))
    if points.rgb is None or not len(sure):
        return {}
    means = owner_means(owners_by_box(boxes[sure], points.xyz), points.rgb, len(sure)).round()
    return {int(index): tuple(mean.tolist()) for index, mean in zip(sure, means, strict=True) if np.isfinite(mean[0])}


def _storey_by_storey(detector: Detector, points: Cloud) -> Proposals:
    numbers = storey_numbers(points.xyz)
    storeys = (points[numbers == number] for number in np.unique(numbers))
    found = [detector.detect(storey, _most_boxes(storey)) for storey in storeys]
    parts = zip(*(astuple(proposals.boxes) for proposals in found), strict=True)
    scores = np.concatenate([proposals.scores for proposals in found])
    best = np.argsort(-scores, kind="stable")[:MAX_OBJECTS]
    return Proposals(Boxes(*map(np.concatenate, parts))[best], scores[best])


def _most_boxes(points: Cloud) -> int:
    area = len(column_ends(points.xyz, _FLOOR_CELL)[0]) * _FLOOR_CELL**2
    return _BOXES_PER_ROOM + int(_BOXES_PER_AREA * max(area - _ROOM_AREA, 0))


def _tightest(points: Cloud, angle: float) -> float:
    """The walls' turn, or none if the instances fit their boxes about as well without it."""

    def footprint(turn: float) -> float:
        return float(np.sqrt(instance_boxes(points.turned(-turn).renumbered()).size[:, :2].prod(1)).sum())

    return angle if angle and footprint(angle) < 0.95 * footprint(0) else 0.0
