"""Scenes from files: boxes in JSON, JSON Lines or CSV, or a scan."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from larc.errors import LarcError
from larc.files import PathLike, at
from larc.formats.box_files import one_room, stated_axes
from larc.formats.scan_readers import SCAN_SUFFIXES, declared_axes, read_cloud
from larc.points.upright import decide_axes, upright_points
from larc.scene.axes import Axes
from larc.scene.instances import with_points
from larc.scene.scene import Scene

if TYPE_CHECKING:
    from larc.points.detector import Detector


def read_scene(
    path: PathLike,
    *,
    room: str | None = None,
    points: PathLike | None = None,
    up: str | None = None,
    units: str | None = None,
    detector: Detector | PathLike | None = None,
    device: str | None = None,
) -> Scene:
    """Read one room: a file of boxes, with its scan in `points` if there is one; or a scan, whose objects are detected.

    `room` picks an id in a file of several. `up` and `units` overrule what the file says or shows.
    """
    Axes.given(up, units)  # refuse a bad flag before any file is read
    is_scan = Path(path).suffix.lower() in SCAN_SUFFIXES
    if is_scan and (points or room):
        raise LarcError(f"{path}: this is a scan; --points and --room go with a file of boxes")
    if detector and not is_scan:
        raise LarcError(f"{path}: this is a file of boxes; --detector goes with a scan")
    if not (is_scan or points):
        return one_room(path, room, up, units)
    scan = Path(points or path)
    if not is_scan and (stated := stated_axes(path, room)):
        up, units = up or stated.up, units or stated.units
    with at(scan):
        cloud = read_cloud(scan)
        axes = decide_axes(cloud, up, units, declared_axes(scan))
        if is_scan:
            from larc.points.scans import scene_from_cloud

            scene = scene_from_cloud(scan.stem, cloud, axes, detector, cache=True, device=device)
            return replace(scene, source=scan.parent.resolve() / scan.name)
    scene = replace(one_room(path, room, axes.up, axes.units), axes=axes)
    with at(scan):
        return with_points(scene, upright_points(cloud, axes))


def read_points(folder: Path, scene: Scene) -> Scene:
    """The scene with its scan, if the folder has a file named after it."""
    candidates = (folder / f"{scene.id}{suffix}" for suffix in SCAN_SUFFIXES)
    if not (scan := next((path for path in candidates if path.parent == folder and path.is_file()), None)):
        return scene
    with at(scan):
        return with_points(scene, upright_points(read_cloud(scan), scene.axes))
