"""Scenes from files: boxes in JSON, JSON Lines or CSV, or a scan."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from larc.errors import LarcError
from larc.files import PathLike, at
from larc.formats.box_files import one_room, stated_axes
from larc.formats.devices.bags import is_bag
from larc.formats.devices.recognition import as_scene_fields, is_device_record
from larc.formats.devices.spatiallm import is_layout
from larc.formats.photos.suffixes import is_photo_file
from larc.formats.scan_readers import SCAN_SUFFIXES, read_cloud
from larc.points.upright import upright_points
from larc.scene.axes import Stated, Units, Up
from larc.scene.instances import with_points
from larc.scene.scene import Scene

if TYPE_CHECKING:
    from larc.formats.scan_scenes import Source
    from larc.points.detector import Detector

_MIRROR = np.array([1, -1, 1], np.int8)


def read_scene(
    path: PathLike | Any,
    *,
    room: str | None = None,
    points: PathLike | None = None,
    up: Up | None = None,
    units: Units | None = None,
    scale: float | None = None,
    detector: Detector | PathLike | None = None,
    device: str | None = None,
    look: bool | PathLike = False,
) -> Scene:
    """Read one room: a file of boxes, with its scan in `points` if there is one; or a scan, whose objects are detected.

    Args:
        path: The file of boxes, a device's file (docs/devices.md), the scan, or a folder of posed RGB-D frames
            (docs/frames.md). Or a ROS `Detection3DArray` itself.
        room: The room's id, in a file of several.
        points: The scan or the frames under a file of boxes.
        up: The up axis, or the exact direction as 3 numbers, in place of what the file says or shows.
        units: "m", "cm", "mm", "ft" or "in", likewise.
        scale: The metres in one unit, for a scan that has no scale of its own.
        detector: A detector or its file, in place of the bundled one and of the scan's instance ids.
        device: "cuda" or "mps" detects there, through torch.
        look: Also name the objects by their pictures, with a pretrained image-text model, which may be downloaded:
            True for the usual one or for that of the scene's own embeddings, or a model's name or folder.
    """
    stated = Stated.checked(up, units, scale)  # refuse a bad flag before any file is read
    scene, source, stated = _read(path, room, points, stated, detector, device)
    if not look:
        return scene
    from larc.formats.looking.embedding import looked_at

    return looked_at(scene, look, source, stated, device)


def _read(
    path: Any,
    room: str | None,
    points: PathLike | None,
    stated: Stated,
    detector: Detector | PathLike | None,
    device: str | None,
) -> tuple[Scene, Source | None, Stated]:
    """The scene; where its points are from; and all that is stated of their axes."""
    if is_device_record(path):
        if room or points or detector:
            raise LarcError("room, points and detector go with a file, and not with a message")
        return Scene.from_dict(as_scene_fields(path), up=stated.up, units=stated.units), None, stated
    if is_photo_file(Path(path)):
        raise LarcError(f"{path}: this is a photo, and no room; `larc ground` and `larc.read_photo` take photos")
    is_scan = is_scan_file(Path(path)) or is_recording(Path(path))
    if is_scan and (points or room):
        raise LarcError(f"{path}: this is a scan; --points and --room go with a file of boxes")
    if detector and not is_scan:
        raise LarcError(f"{path}: this is a file of boxes; --detector goes with a scan")
    if not (is_scan or points):
        return one_room(path, room, *stated), None, stated

    from larc.formats.scan_scenes import scan_points, scan_scene
    from larc.points.terms import with_terms

    if not points:
        source, whole = _source(Path(path)), Path(path).absolute()
        with at(path):
            scene = scan_scene(_scan_name(whole), source, stated, detector, device)
        return replace(scene, source=whole.parent.resolve() / whole.name), source, stated
    if in_file := stated_axes(path, room):
        written = in_file.to_dict()
        stated = Stated(stated.up or written["up"], stated.units or written["units"])
    source = _source(Path(points))
    with at(points):
        cloud, axes, notes = scan_points(source, stated)
    scene = one_room(path, room, **axes.to_dict())
    if scene.axes.is_left_handed:  # and so is the scan under it
        axes, cloud = replace(axes, is_left_handed=True), replace(cloud, xyz=cloud.xyz * _MIRROR)
    scene = with_terms(replace(scene, axes=axes, notes=notes), stated, boxed=True)
    with at(points):
        return with_points(scene, cloud), source, stated


def is_scan_file(path: Path) -> bool:
    with at(path):
        return path.suffix.lower() in SCAN_SUFFIXES and not is_layout(path)


def read_points(folder: Path, scene: Scene) -> Scene:
    """The scene with its scan, if the folder has a file named after it."""
    candidates = (folder / f"{scene.id}{suffix}" for suffix in SCAN_SUFFIXES)
    if not (scan := next((path for path in candidates if path.parent == folder and path.is_file()), None)):
        return scene
    with at(scan):
        return with_points(scene, upright_points(read_cloud(scan), scene.axes))


def is_recording(path: Path) -> bool:
    return (path.is_dir() and not is_bag(path)) or path.name.lower() == "transforms.json"


def _scan_name(path: Path) -> str:
    if not is_recording(path):
        return path.stem
    return (path if path.is_dir() else path.parent).resolve().name


def _source(path: Path) -> Source:
    from larc.formats.scan_scenes import ScanFile

    if not is_recording(path):
        return ScanFile(path)
    from larc.formats.frames.captures import Capture, read_recording

    recording = read_recording(path)
    with at(path):
        return Capture(recording)
