"""A camera's intrinsics and pose. Its x is to the right, its y down, and it looks along z, as in OpenCV."""

from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from larc.errors import LarcError
from larc.scene.geometry import Array

Size = tuple[int, int]  # width and height, in pixels

OPENGL_AXES = np.diag([1.0, -1.0, -1.0, 1.0])  # a pose times this changes between OpenGL's camera axes and OpenCV's
_OFF_CENTRE = 0.12  # of an image's side; no principal point lies farther from the middle
_SAME_SHAPE = 0.04  # the log-ratio of two images' aspects
_FOCAL_LENGTHS = 0.15, 5.0  # in image widths
_RIGID = 0.02
_UNDISTORTING_STEPS = 8
_WIDEST_RAY = 2.0  # the tangent past which a distortion polynomial means nothing


class Camera(NamedTuple):
    """In pixels, whose centres are at whole numbers."""

    fx: float
    fy: float
    cx: float
    cy: float
    size: Size
    distortion: tuple[float, ...] = ()  # OpenCV's k1, k2, p1, p2 and k3

    @classmethod
    def fitted(cls, intrinsics: Any, *sizes: Size) -> Camera:
        """From a 3x3 or 4x4 matrix, or fx, fy, cx and cy. Its principal point tells which of `sizes` it is for.

        If it is for none of them, the images were resized since.
        """
        values = _numbers(intrinsics).ravel()
        if len(values) in (9, 12, 16):
            matrix = values.reshape(-1, 3 if len(values) == 9 else 4)
            matrix = matrix if matrix[0, 2] else matrix.T  # ARKit and Open3D list the columns
            values = matrix[[0, 1, 0, 1], [0, 1, 2, 2]]
        if len(values) != 4 or not (np.isfinite(values).all() and (values > 0).all()):
            raise LarcError("the intrinsics must be a 3x3 or 4x4 matrix, or fx, fy, cx and cy, all above 0")
        fx, fy, cx, cy = values.tolist()
        implied = round(2 * cx + 1), round(2 * cy + 1)
        nearest = min(sizes, key=lambda size: _off_centre(cx, cy, size))
        camera = cls(fx, fy, cx, cy, nearest if _off_centre(cx, cy, nearest) < _OFF_CENTRE else implied)
        if not _FOCAL_LENGTHS[0] < fx / camera.size[0] < _FOCAL_LENGTHS[1] or min(cx, cy) < 1:
            raise LarcError(f"the intrinsics are not in pixels: fx is {fx:g}, and cx {cx:g}")
        return camera

    def resized(self, size: Size) -> Camera:
        """The same view, in an image of another size."""
        across, down = size[0] / self.size[0], size[1] / self.size[1]
        cx, cy = (self.cx + 0.5) * across - 0.5, (self.cy + 0.5) * down - 0.5
        return Camera(self.fx * across, self.fy * down, cx, cy, size, self.distortion)

    def for_image(self, size: Size) -> Camera:
        """As `resized`, for an image that must show the same view."""
        has_square_pixels = abs(np.log(self.resized(size).fx / self.resized(size).fy)) < _SAME_SHAPE
        if not (has_square_pixels or same_shape(size, self.size)):
            raise LarcError(f"the image is {size_text(size)}, but the intrinsics are for {size_text(self.size)}")
        return self.resized(size)

    def pixels(self, points: Array) -> tuple[Array, Array, Array]:
        """The column and row of points [..., 3] in the camera's own frame, and whether they are in the image."""
        depth = np.maximum(points[..., 2], 1e-6)
        x, y = points[..., 0] / depth, points[..., 1] / depth
        is_seen = points[..., 2] > 0
        if self.distortion:
            is_seen &= np.hypot(x, y) < _WIDEST_RAY
            x, y = _distorted(x * is_seen, y * is_seen, self.distortion)
        column, row = np.rint(x * self.fx + self.cx), np.rint(y * self.fy + self.cy)
        is_seen &= (column >= 0) & (column < self.size[0]) & (row >= 0) & (row < self.size[1])
        return (column * is_seen).astype(int), (row * is_seen).astype(int), is_seen


@lru_cache(maxsize=8)
def rays(camera: Camera) -> Array:
    """Where each pixel looks [rows, columns, 3], at a depth of 1."""
    columns, rows = np.meshgrid(*map(np.arange, camera.size))
    x, y = seen = (columns - camera.cx) / camera.fx, (rows - camera.cy) / camera.fy
    for _ in range(_UNDISTORTING_STEPS if camera.distortion else 0):
        x, y = (np.add((x, y), seen) - _distorted(x, y, camera.distortion)).clip(-_WIDEST_RAY, _WIDEST_RAY)
    return np.stack([x, y, np.ones_like(x)], -1).astype(np.float32)


def checked_pose(values: Any) -> Array | None:
    """A rigid 4x4 matrix; or None for a lost pose, which trackers write as infinities, NaNs or zeros."""
    numbers = _numbers(values)
    if numbers.size not in (12, 16):
        raise LarcError(f"a pose must be a 4x4 matrix, but this has {numbers.size} numbers")
    pose = np.eye(4)
    pose[: numbers.size // 4] = numbers.reshape(-1, 4)
    if not (np.isfinite(pose).all() and pose[:3, :3].any()):
        return None
    if pose[3, :3].any() and not pose[:3, 3].any():  # listed by columns
        pose = pose.T
    rotation = pose[:3, :3]
    if np.abs(rotation @ rotation.T - np.eye(3)).max() > _RIGID or np.abs(pose[3] - (0, 0, 0, 1)).max() > _RIGID:
        raise LarcError("the pose is not a rotation and a translation")
    if np.linalg.det(rotation) < 0:
        raise LarcError("the pose is a mirror image, as from a left-handed world; negate one of the world's axes")
    return pose


def same_shape(first: Size, second: Size) -> bool:
    return bool(abs(np.log(first[0] * second[1] / (first[1] * second[0]))) < _SAME_SHAPE)


def size_text(size: Size) -> str:
    return "{} x {}".format(*size)


def _numbers(values: Any) -> Array:
    try:
        return np.asarray(values, float)
    except TypeError, ValueError, RuntimeError:
        raise LarcError("this is not a matrix of numbers") from None


def _off_centre(cx: float, cy: float, size: Size) -> float:
    return max(abs(cx / size[0] - 0.5), abs(cy / size[1] - 0.5))


def _distorted(x: Array, y: Array, distortion: tuple[float, ...]) -> tuple[Array, Array]:
    k1, k2, p1, p2, k3 = distortion
    squared = x * x + y * y
    radial = 1 + squared * (k1 + squared * (k2 + squared * k3))
    return (
        x * radial + 2 * p1 * x * y + p2 * (squared + 2 * x * x),
        y * radial + 2 * p2 * x * y + p1 * (squared + 2 * y * y),
    )
