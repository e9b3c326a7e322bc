"""A recording in any layout, and the cloud that it makes."""

import hashlib
from dataclasses import replace
from pathlib import Path

import numpy as np

from larc.errors import LarcError
from larc.files import at
from larc.formats.frames import nerfstudio, numbered, tum
from larc.formats.frames.conventions import POSE_UNITS, Conventions, decide_conventions
from larc.formats.frames.fusion import fuse
from larc.formats.frames.recording import MAX_FRAMES, Recording
from larc.formats.scan_scenes import Surveyed
from larc.points.cache import file_stamp
from larc.points.upright import decide_axes
from larc.scene.axes import DIRECTIONS, Axes, Stated

_HELD_UPRIGHT = 0.5  # the mean cosine between the cameras' up and an axis, less that of their sides


class Capture:
    """A recording, as a source of points."""

    def __init__(self, recording: Recording, lasts: bool = True) -> None:
        """`lasts` is whether its files will still be there for a second question."""
        if not recording.frames:
            raise LarcError(f"all {recording.lost:,} frames have lost their poses" if recording.lost else "no frames")
        if len(recording.frames) > MAX_FRAMES:
            raise LarcError(f"the recording is over the limit of {MAX_FRAMES:,} frames")
        self.recording, self.stamp = recording, _stamp(recording) if lasts else None
        self._conventions: dict[float | None, tuple[Conventions, list[str]]] = {}

    def survey(self, stated: Stated, least_tilt: float) -> Surveyed:
        recording, (conventions, notes) = self.recording, self.conventions(stated)
        cloud = fuse(recording.frames, conventions)
        cloud = replace(cloud, xyz=cloud.xyz / conventions.pose_unit)
        declared = _cameras_up(recording, conventions), POSE_UNITS.get(conventions.pose_unit)
        axes = decide_axes(cloud, stated, declared, least_tilt)
        axes = replace(axes, basis=axes.basis.replace("as the format declares", "as the cameras show"))
        count = len(recording.frames)
        lost = f", and {recording.lost:,} skipped for a lost pose" * bool(recording.lost)
        return Surveyed(cloud, axes, (f"{count:,} frame{'s' * (count > 1)} fused{lost}", *notes))

    def conventions(self, stated: Stated) -> tuple[Conventions, list[str]]:
        """The user's units are those of the poses."""
        unit = Axes.given(*stated).metres if stated.units else None
        if unit not in self._conventions:
            self._conventions[unit] = decide_conventions(self.recording, unit)
        return self._conventions[unit]


def read_recording(path: Path) -> Recording:
    """`path` is the recording's folder, or its transforms.json."""
    if not path.is_dir():
        return nerfstudio.read(path)
    if (path / "transforms.json").exists():
        return nerfstudio.read(path / "transforms.json")
    is_tum = any((path / name).exists() for name in ("rgb.txt", "depth.txt", "groundtruth.txt"))
    return tum.read(path) if is_tum else numbered.read(path)


def _stamp(recording: Recording) -> object:
    """What changes whenever a frame does, found without reading the images."""
    digest, newest = hashlib.sha256(), (0, Path())
    for frame in recording.frames:
        digest.update(frame.pose.tobytes() + repr((frame.color_camera, frame.depth_camera)).encode())
        for path in filter(None, (frame.color, frame.depth)):
            with at(path):
                status = path.stat()
            digest.update(repr((status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns)).encode())
            newest = max(newest, (status.st_ctime_ns, path))
    with at(newest[1]):
        return digest.hexdigest(), recording[1:], file_stamp(newest[1])


def _cameras_up(recording: Recording, conventions: Conventions) -> str | None:
    """People and robots hold a camera with its top upwards, and its sides level."""
    rotations = np.array([conventions.pose(frame)[:3, :3] for frame in recording.frames])
    merits = {
        name: np.mean(-rotations[:, :, 1] @ axis - np.abs(rotations[:, :, 0] @ axis))
        for name, axis in DIRECTIONS.items()
    }
    return next((name for name, merit in merits.items() if merit > _HELD_UPRIGHT), None)
