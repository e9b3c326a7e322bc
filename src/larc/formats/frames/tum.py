"""The TUM RGB-D benchmark's layout: rgb.txt, depth.txt and groundtruth.txt, each with times of its own."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from larc.errors import LarcError
from larc.files import at, read_text
from larc.formats.frames.camera import Camera, checked_pose
from larc.formats.frames.numbered import cameras_in
from larc.formats.frames.recording import Frame, Recording, usual_size
from larc.scene.geometry import Array
from larc.scene.rotations import quaternion_matrix

_DEPTH_UNIT = 1 / 5_000
_KINECT = Camera(525.0, 525.0, 319.5, 239.5, (640, 480))  # which the benchmark recommends for all its sequences
_SAME_MOMENT = 0.04  # seconds
_POSE_FIELDS = "timestamp tx ty tz qx qy qz qw"


def read(folder: Path) -> Recording:
    """Each depth image takes the colour image and the pose that are nearest in time. With none near, it is lost."""
    (color_times, colors), (times, depths) = _images(folder / "rgb.txt"), _images(folder / "depth.txt")
    pose_times, poses = _trajectory(folder / "groundtruth.txt")
    cameras = cameras_in(folder, colors, depths) or (_kinect(colors), _kinect(depths))
    color_at, pose_at = _nearest(color_times, times), _nearest(pose_times, times)
    for name, found in (("rgb.txt", color_at), ("groundtruth.txt", pose_at)):
        if found.max() < 0:
            raise LarcError(f"{folder / name}: none of its times is within {_SAME_MOMENT} s of one in depth.txt")
    frames = [
        Frame(colors[color], depth, pose, *cameras)
        for depth, color, moment in zip(depths, color_at, pose_at, strict=True)
        if min(color, moment) >= 0 and (pose := poses[moment]) is not None
    ]
    return Recording(frames, len(depths) - len(frames), _DEPTH_UNIT)


def _kinect(images: list[Path]) -> Camera:
    size = usual_size(images)
    with at(f"{images[0]}, with no intrinsic.txt"):
        return _KINECT.for_image(size)


def _images(path: Path) -> tuple[Array, list[Path]]:
    with at(path):
        rows = list(_rows(path, "timestamp filename"))
    return np.array([time for _, time, _ in rows]), [path.parent / name for _, _, (name,) in rows]


def _trajectory(path: Path) -> tuple[Array, list[Array | None]]:
    times, poses = [], []
    with at(path):
        for place, time, words in _rows(path, _POSE_FIELDS):
            with at(place):
                numbers, pose = np.array([_number(word) for word in words]), np.zeros((3, 4))
                if np.isfinite(numbers).all() and numbers[3:].any():
                    pose = np.c_[quaternion_matrix(dict(zip("xyzw", numbers[3:], strict=True))), numbers[:3]]
                times.append(time)
                poses.append(checked_pose(pose))
    return np.array(times), poses


def _rows(path: Path, fields: str) -> Iterator[tuple[str, float, list[str]]]:
    """Each line's place, its time, and its other words."""
    lines = enumerate(read_text(path).splitlines(), 1)
    rows = [(number, words) for number, line in lines if (words := line.partition("#")[0].replace(",", " ").split())]
    if not rows:
        raise LarcError("the file lists nothing")
    for number, words in rows:
        with at(f"line {number}"):
            if len(words) != len(fields.split()):
                raise LarcError(f"a line must be: {fields}")
            time = _number(words[0])
        yield f"line {number}", time, words[1:]


def _number(word: str) -> float:
    try:
        return float(word)
    except ValueError:
        raise LarcError(f"{word!r:.40} is not a number") from None


def _nearest(times: Array, wanted: Array) -> Array:
    """For each wanted time, the index of the nearest of `times`; -1 if that is another moment."""
    order = times.argsort()
    nearest = order[((times[order][1:] + times[order][:-1]) / 2).searchsorted(wanted)]
    return np.where(np.abs(times[nearest] - wanted) <= _SAME_MOMENT, nearest, -1)
