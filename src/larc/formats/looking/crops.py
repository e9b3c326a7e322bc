"""Each object's best crops from a recording's photos."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from PIL import Image

from larc.formats.frames.conventions import Conventions
from larc.formats.frames.recording import Frame, each_frame
from larc.scene.geometry import Array
from larc.scene.instances import owners_by_box
from larc.scene.scene import Scene

_VIEWS = 2  # of each object
_MOST_FRAMES = 400  # that are compared, from all through the recording
_MOST_POINTS, _FEWEST_SEEN = 300, 4  # of an object
_HIDDEN_BEHIND = 0.1  # metres beyond the surface that a frame sees
_STRAY_PERCENT = 2
_MARGIN = 0.085  # of an object's longer side
_POINT_REACH = 0.03  # metres round a point that it stands for
_SHARP_SIDE = 0.15  # of a photo's width; a larger crop shows no more to the model
_LEAST_MERIT = 0.5  # of the best view's
_SAME_VIEW = 0.3  # metres between two cameras


class _View(NamedTuple):
    merit: float
    frame: int
    camera: Array  # where it stands
    corners: Array  # left, top, right and bottom, in pixels


def crops(scene: Scene, frames: list[Frame], conventions: Conventions) -> Iterator[tuple[int, Image.Image]]:
    """Each crop, after its object's place in the scene. An object that no frame sees has none."""
    frames = frames[:: -(-len(frames) // _MOST_FRAMES)]
    xyz, owner = _sampled(scene)
    world = scene.axes.in_file(xyz) * scene.axes.metres
    views: dict[int, list[_View]] = defaultdict(list)
    for number, found in enumerate(each_frame(lambda frame: _seen(frame, conventions, world, owner), frames)):
        camera = conventions.pose(frames[number])[:3, 3]
        for position, merit, corners in found:
            views[position] = _best([*views[position], _View(merit, number, camera, corners)])
    wanted = defaultdict(list)
    for position, its in views.items():
        for view in its:
            wanted[view.frame].append((position, view.corners))
    for number in sorted(wanted):
        photo = frames[number].read_photo()
        for position, corners in wanted[number]:
            yield position, _crop(photo, corners)


def _sampled(scene: Scene) -> tuple[Array, Array]:
    """Some of each object's points, and their owners, in order."""
    assert scene.points
    owner = owners_by_box(scene.boxes, scene.points.xyz)
    order = np.lexsort((np.random.default_rng(0).random(len(owner)), owner))
    rank = np.arange(len(order)) - owner[order].searchsorted(owner[order])
    kept = order[(rank < _MOST_POINTS) & (owner[order] >= 0)]
    return scene.points.xyz[kept], owner[kept]


def _seen(frame: Frame, conventions: Conventions, world: Array, owner: Array) -> list[tuple[int, float, Array]]:
    """For each object that the frame shows: how well, and where."""
    (depth, depth_camera), pose, camera = frame.read_depth(), conventions.pose(frame), frame.color_camera
    points = (world - pose[:3, 3]) @ pose[:3, :3]
    columns, rows, has_depth = depth_camera.pixels(points)
    surface = depth[rows, columns] * conventions.depth_unit * has_depth
    columns, rows, is_seen = camera.pixels(points)
    is_seen &= np.abs(points[:, 2] - surface) < _HIDDEN_BEHIND
    totals, counts = np.bincount(owner), np.bincount(owner[is_seen])
    found = []
    for position in np.flatnonzero(counts >= _FEWEST_SEEN):
        own = is_seen & (owner == position)
        low, high = np.percentile([columns[own], rows[own]], [_STRAY_PERCENT, 100 - _STRAY_PERCENT], axis=1)
        reach = _POINT_REACH * camera.fx / points[own, 2].mean()
        side = np.sqrt((high - low + 2 * reach).prod()) / camera.size[0]
        merit = counts[position] / totals[position] * np.sqrt(min(side / _SHARP_SIDE, 1))
        found.append((int(position), float(merit), np.concatenate([low - reach, high + reach])))
    return found


def _best(views: list[_View]) -> list[_View]:
    """The best few that stand apart."""
    kept: list[_View] = []
    for view in sorted(views, key=lambda view: -view.merit):
        is_new = all(np.linalg.norm(view.camera - other.camera) > _SAME_VIEW for other in kept)
        if is_new and (not kept or view.merit >= _LEAST_MERIT * kept[0].merit):
            kept.append(view)
    return kept[:_VIEWS]


def _crop(photo: Image.Image, corners: Array) -> Image.Image:
    """Square, where the photo allows, as the model would stretch it to one."""
    middle, half = (corners[:2] + corners[2:]) / 2, (corners[2:] - corners[:2]).max() * (0.5 + _MARGIN)
    left, top, right, bottom = np.concatenate([(middle - half).clip(0), np.minimum(middle + half + 1, photo.size)])
    return photo.crop((left, top, right, bottom))
