"""A box's rotation, in the forms that other tools write it, as the upright box and yaw that larc keeps."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from larc.errors import LarcError
from larc.scene.axes import Axes
from larc.scene.geometry import Array, turn

NAME_THE_PARTS = 'name a quaternion\'s parts, as in {"x": 0, "y": 0, "z": 0, "w": 1}, or give "yaw"'
_LEVEL = 1e-4  # the sine of a lean that only comes of rounding


def checked_parts(rotation: Mapping[str, Any]) -> dict[str, float]:
    """The rotation's numbers, by their names; `qw` is `w`."""
    try:
        parts = {str(name).lower().removeprefix("q"): float(value) for name, value in rotation.items()}
    except TypeError, ValueError, OverflowError:
        parts = {}
    if not parts or not all(map(math.isfinite, parts.values())):
        raise LarcError(f"a rotation's parts must be finite numbers, not {dict(rotation)!r:.80}")
    return parts


def angle_about_up(angles: Mapping[str, float], up: str) -> float:
    """The yaw in Euler angles. Tools order those differently, so only a turn about the up axis is certain."""
    turned = {name: angle for name, angle in angles.items() if angle}
    if not angles.keys() <= {"x", "y", "z", "roll", "pitch", "yaw"} or not turned.keys() <= {up[-1], "yaw"}:
        raise LarcError(f"with {up} up, the rotation {dict(angles)!r:.80} is ambiguous; {NAME_THE_PARTS}")
    return turned.get("yaw") or turned.get(up[-1], 0.0) * (-1 if up.startswith("-") else 1)


def upright_box(quaternion: Mapping[str, float], size: tuple[float, ...], up: str) -> tuple[float, tuple[float, ...]]:
    """As `enclosing_box`, from a quaternion's named parts."""
    return enclosing_box(quaternion_matrix(quaternion), size, up)


def enclosing_box(rotation: Array, size: tuple[float, ...], up: str) -> tuple[float, tuple[float, ...]]:
    """The yaw and the size of the upright box that encloses a rotated one. They are exact unless it leans."""
    axes = Axes(up)
    file_axis = np.abs(axes.upright(np.arange(3.0))).astype(int)  # for upright x, y and z
    edges = axes.upright(axes.in_file(np.eye(3)) @ rotation.T)  # a row for each of the box's own axes
    heading = 1 if np.abs(edges[:, 2]).argmax() == 0 else 0  # the first that does not stand on end
    yaw = math.atan2(edges[heading, 1], edges[heading, 0]) - heading * math.pi / 2
    shares = np.abs([*turn(edges, -yaw), edges[:, 2]])
    shares = np.where(np.abs(shares - shares.round()) < _LEVEL, shares.round(), shares)
    extents = shares @ np.array(size)[file_axis]
    return yaw, tuple(extents[file_axis.argsort()].tolist())


def quaternion_matrix(quaternion: Mapping[str, float]) -> Array:
    length = math.hypot(*quaternion.values())
    if quaternion.keys() != set("xyzw") or not length:
        raise LarcError(f"a quaternion needs x, y, z and w, not all 0; this is {dict(quaternion)!r:.80}")
    x, y, z, w = (quaternion[part] / length for part in "xyzw")
    cross = np.array([[0, -z, y], [z, 0, -x], [-y, x, 0]])
    return np.eye(3) + 2 * w * cross + 2 * cross @ cross
