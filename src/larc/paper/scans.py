"""Boxes and points for the table on scans, with a stand-in scan for each training room that has none."""

import shutil
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path

import msgspec
import numpy as np

from larc.formats.readers import read_scene
from larc.formats.scan_readers import read_cloud
from larc.learning.detection.scans import ScanSource, one_point_a_voxel
from larc.points.detector import load_detector
from larc.scene.scene import Scene

LEAST_OBJECTNESS = 0.2  # chosen on held-out training rooms


def detected(scans: Mapping[str, Path]) -> Iterator[Scene]:
    """What the bundled detector finds in each room's scan."""
    for scan_id, path in scans.items():
        yield replace(read_scene(path, up="z", units="m", detector=load_detector()), id=scan_id)


def without_doubtful_boxes(room: Scene) -> Scene:
    """The paper's networks are not told a box's objectness, so they would take a fragment for an object."""
    return replace(room, objects=tuple(item for item in room.objects if (item.objectness or 0) >= LEAST_OBJECTNESS))


def without_colors(room: Scene) -> Scene:
    """The scans have no colour, so what was learned from it would be lost on them."""
    return replace(room, objects=tuple(msgspec.structs.replace(item, color=None) for item in room.objects))


def write_filled(rooms: Mapping[str, Scene], scans: Mapping[str, Path], folder: Path) -> None:
    """Write a scan for each room: its own, or else its boxes filled with objects of like size and height.

    Args:
        rooms: the rooms, by name. Only their own scans give objects, and no label is read.
        scans: the files of real scans with instance ids, by room.
        folder: a new folder, which appears only once it is whole.
    """
    own = {scan_id: path for scan_id, path in scans.items() if scan_id in rooms}
    source = ScanSource([one_point_a_voxel(read_cloud(path)) for path in own.values()], [])
    unfinished = folder.with_suffix(".partial")
    unfinished.mkdir(parents=True, exist_ok=True)
    for scan_id, room in rooms.items():
        if scan_id in own:
            shutil.copyfile(own[scan_id], unfinished / own[scan_id].name)
        else:
            filled = source.filled(room.boxes, np.random.default_rng(list(scan_id.encode())))
            np.save(unfinished / f"{scan_id}.npy", filled.xyz.astype(np.float32))
    unfinished.rename(folder)
