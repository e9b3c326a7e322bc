"""What a recording's numbers mean, judged by whether its frames then see the same surfaces."""

from itertools import product
from typing import NamedTuple

import numpy as np

from larc.errors import LarcError
from larc.formats.frames.camera import OPENGL_AXES, Camera, rays
from larc.formats.frames.recording import Frame, Recording, each_frame
from larc.scene.geometry import Array

_DEPTH_UNITS = {1e-3: "mm", 1.0: "m", 1 / 5_000: "fifths of a mm", 1e-2: "cm", 1 / 4_000: "quarters of a mm"}
_DEPTH_UNITS |= {1e-4: "tenths of a mm", 1 / 6_553.5: "6,553.5ths of a metre"}  # as RealSense and Replica may have it
POSE_UNITS = {1.0: "m", 1e-3: "mm", 1e-2: "cm"}
_USUAL_DEPTHS = 0.45, 7.0  # metres; the median indoors
_MOST_METRES = 35  # a greater median is in some smaller unit
_OTHER_SCALES = np.geomspace(1 / 30, 30, 69)
_FINER_SCALES = np.linspace(0.93, 1.07, 15)
_ANCHORS, _SAMPLES = 12, 160  # frames, each with a companion; and the points of each
_COMPANION_TURN, _LEAST_TURN, _LEAST_STEP = np.radians(15), np.radians(2), 0.05
_TOLERANCE = 0.03  # of the depth
_FEWEST_COMPARED = 100
_PLAINLY_AGREE, _AGREE = 0.9, 0.65  # shares of the points that could be compared
_BETTER = 1.15  # times


class Conventions(NamedTuple):
    depth_unit: float  # metres
    pose_unit: float = 1.0
    is_inverted: bool = False  # poses are from the world to the camera
    has_other_axes: bool = False  # OpenGL's camera axes where the layout has OpenCV's, or the reverse
    is_opengl: bool = False  # what the layout has

    def pose(self, frame: Frame) -> Array:
        """From the camera to the world, in metres."""
        pose = np.linalg.inv(frame.pose) if self.is_inverted else frame.pose.copy()
        pose[:3, 3] *= self.pose_unit
        return pose @ OPENGL_AXES if self.has_other_axes != self.is_opengl else pose


class _Agreement(NamedTuple):
    agreeing: int  # points of one frame that lie on the surface that another sees
    conflicting: int  # those that the other sees through

    @property
    def merit(self) -> int:
        return self.agreeing - self.conflicting

    def reaches(self, share: float) -> bool:
        return self.agreeing >= max(share * (self.agreeing + self.conflicting), _FEWEST_COMPARED)


def decide_conventions(recording: Recording, pose_unit: float | None) -> tuple[Conventions, list[str]]:
    """The layout's own, unless others fit plainly better; and a note of each that differs from the layout's."""
    sample = _Sample(recording.frames)
    units = [unit for unit in _DEPTH_UNITS if _USUAL_DEPTHS[0] < unit * sample.median_depth < _USUAL_DEPTHS[1]]
    declared = recording.depth_unit or (1.0 if sample.median_depth < _MOST_METRES else 1e-3)
    likeliest = declared if declared in units or not units else units[0]
    usual = Conventions(likeliest, pose_unit or 1.0, is_opengl=recording.is_opengl)
    ways = [usual._replace(is_inverted=way[0], has_other_axes=way[1]) for way in product((False, True), repeat=2)]
    rivals = [
        way._replace(depth_unit=depth, pose_unit=pose)
        for way, depth, pose in product(ways, units or [declared], [pose_unit] if pose_unit else POSE_UNITS)
    ]
    fits = {its: sample.agreement(its) for its in dict.fromkeys([usual, usual._replace(depth_unit=declared), *rivals])}
    chosen = max(fits, key=lambda its: fits[its].merit)
    if not (fits[chosen].reaches(_AGREE) and fits[chosen].merit > _BETTER * fits[usual].merit):
        chosen = usual
    if not fits[chosen].reaches(_PLAINLY_AGREE):
        _require_agreement(sample, [way._replace(depth_unit=chosen.depth_unit) for way in ways], fits[chosen])
    notes = {
        f"depth was read in {_DEPTH_UNITS.get(chosen.depth_unit)}": chosen.depth_unit != declared,
        "the poses were world-to-camera, and were inverted": chosen.is_inverted,
        f"the cameras had {'OpenCV' if usual.is_opengl else 'OpenGL'}'s axes": chosen.has_other_axes,
    }
    return chosen, [note for note, applies in notes.items() if applies]


def _require_agreement(sample: _Sample, ways: list[Conventions], fit: _Agreement) -> None:
    scaled = [way._replace(pose_unit=way.pose_unit * scale) for way in ways for scale in _OTHER_SCALES]
    fits = {its: sample.agreement(its) for its in scaled}
    best = max(fits, key=lambda its: fits[its].merit)
    if fits[best].reaches(_AGREE) and fits[best].merit > _BETTER * fit.merit:
        finer = (best._replace(pose_unit=best.pose_unit * scale) for scale in _FINER_SCALES)
        best = max(finer, key=lambda its: sample.agreement(its).merit)
        raise LarcError(
            f"depth and poses differ in scale: if depth is in {_DEPTH_UNITS[best.depth_unit]}, pass "
            f"--scale {best.pose_unit:.3g} for the poses' unit; if not, save depth in mm"
        )
    if fit.conflicting >= _FEWEST_COMPARED and not fit.reaches(_AGREE):
        raise LarcError(
            "the frames do not see the same room, whichever way round the poses are read; check that each pose "
            "belongs to its images, the intrinsics, and the unit of depth"
        )


class _Sample:
    """A few frames from all through the recording, each with a neighbour that sees the same from another angle."""

    def __init__(self, frames: list[Frame]) -> None:
        rotations = np.array([frame.pose[:3, :3] for frame in frames])
        anchors = np.linspace(0, len(frames), _ANCHORS, endpoint=False).astype(int)
        companions = [at + int((_turns(rotations[at:], rotations[at]) > _COMPANION_TURN).argmax()) for at in anchors]
        chosen = sorted({*anchors.tolist(), *companions})
        read = zip(chosen, each_frame(Frame.read_depth, [frames[at] for at in chosen]), strict=True)
        held = [(frames[at], depth, camera) for at, (depth, camera) in read if depth.any()]
        if not held:
            raise LarcError(f"the depth images are blank, such as {frames[0].depth.name}")
        self._frames = [frame for frame, _, _ in held]
        self._views = [(depth, camera) for _, depth, camera in held]
        self._points = np.array([_some_points(*view) for view in self._views])
        self.median_depth = float(np.median(self._points[..., 2]))
        poses = np.array([frame.pose for frame in self._frames])
        # Two frames from one place agree however they are read.
        self._is_apart = [
            (_turns(poses[:, :3, :3], pose[:3, :3]) > _LEAST_TURN)
            | (np.linalg.norm(poses[:, :3, 3] - pose[:3, 3], axis=1) > _LEAST_STEP)
            for pose in poses
        ]
        if not np.any(self._is_apart):  # but a camera that is said never to move must see the same all along
            self._is_apart = list(~np.eye(len(poses), dtype=bool))

    def agreement(self, conventions: Conventions) -> _Agreement:
        poses = np.array([conventions.pose(frame) for frame in self._frames])
        world = self._points * conventions.depth_unit @ poses[:, :3, :3].mT + poses[:, None, :3, 3]
        agreeing = conflicting = 0
        for pose, (depth, camera), is_apart in zip(poses, self._views, self._is_apart, strict=True):
            points = (world[is_apart].reshape(-1, 3) - pose[:3, 3]) @ pose[:3, :3]
            columns, rows, is_seen = camera.pixels(points)
            seen = depth[rows, columns] * is_seen * conventions.depth_unit
            beyond = points[seen > 0, 2] / seen[seen > 0] - 1
            agreeing += int(np.count_nonzero(np.abs(beyond) <= _TOLERANCE))
            conflicting += int(np.count_nonzero(beyond < -_TOLERANCE))
        return _Agreement(agreeing, conflicting)


def _some_points(depth: Array, camera: Camera) -> Array:
    pixels = np.random.default_rng(0).choice(np.flatnonzero(depth), _SAMPLES)
    return rays(camera).reshape(-1, 3)[pixels] * depth.reshape(-1, 1)[pixels]


def _turns(rotations: Array, other: Array) -> Array:
    return np.arccos((((rotations * other).sum((1, 2)) - 1) / 2).clip(-1, 1))
