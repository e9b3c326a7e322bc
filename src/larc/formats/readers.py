"""Scenes from files: boxes in JSON, JSON Lines or CSV, or a scan."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from larc.errors import LarcError
from larc.files import PathLike, at
from larc.formats.box_files import one_room, stated_axes
from larc.formats.scan_readers import SCAN_SUFFIXES, read_cloud
from larc.points.upright import upright_points
from larc.scene.axes import Stated, Units, Up
from larc.scene.instances import with_points
from larc.scene.scene import Scene

if TYPE_CHECKING:
    from larc.points.detector import Detector


def read_scene(
    path: PathLike,
    *,
    room: str | None = None,
    points: PathLike | None = None,
    up: Up | None = None,
    units: Units | None = None,
    scale: float | None = None,
    detector: Detector | PathLike | None = None,
    device: str | None = None,
) -> Scene:
    """Read one room: a file of boxes, with its scan in `points` if there is one; or a scan, whose objects are detected.

    Args:
        path: The file of boxes, or the scan.
        room: The room's id, in a file of several.
        points: The scan under a file of boxes.
        up: The up axis, or the exact direction as 3 numbers, in place of what the file says or shows.
        units: "m", "cm", "mm", "ft" or "in", likewise.
        scale: The metres in one unit, for a scan that has no scale of its own.
        detector: A detector or its file, in place of the bundled one and of the scan's instance ids.
        device: "cuda" or "mps" detects there, through torch.
    """
    stated = Stated.checked(up, units, scale)  # refuse a bad flag before any file is read
    is_scan = Path(path).suffix.lower() in SCAN_SUFFIXES
    if is_scan and (points or room):
        raise LarcError(f"{path}: this is a scan; --points and --room go with a file of boxes")
    if detector and not is_scan:
        raise LarcError(f"{path}: this is a file of boxes; --detector goes with a scan")
    if not (is_scan or points):
        return one_room(path, room, *stated)

    from larc.formats.scan_scenes import scan_points, scan_scene

    if not points:
        return scan_scene(Path(path), stated, detector, device)
    if in_file := stated_axes(path, room):
        written = in_file.to_dict()
        stated = Stated(stated.up or written["up"], stated.units or written["units"])
    axes, cloud = scan_points(Path(points), stated)
    scene = replace(one_room(path, room, **axes.to_dict()), axes=axes)
    with at(points):
        return with_points(scene, cloud)


def read_points(folder: Path, scene: Scene) -> Scene:
    """The scene with its scan, if the folder has a file named after it."""
    candidates = (folder / f"{scene.id}{suffix}" for suffix in SCAN_SUFFIXES)
    if not (scan := next((path for path in candidates if path.parent == folder and path.is_file()), None)):
        return scene
    with at(scan):
        return with_points(scene, upright_points(read_cloud(scan), scene.axes))
