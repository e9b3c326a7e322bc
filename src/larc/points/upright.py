"""Working out from a room's points which way is up, what the units are, and how its walls are turned."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from larc.errors import LarcError
from larc.points.up_network import extents, up_odds
from larc.scene.axes import METRES_IN, TURNS, Axes
from larc.scene.cloud import VOXEL, Cloud, Surface
from larc.scene.geometry import Array

_FEWEST_POINTS = 500
_SAMPLE = 200_000
_COARSE_VOXEL = 0.08
_ROOM_HEIGHTS = 0.7, 6.5  # metres; taller is as likely a room in feet
_NARROWEST_ROOM = 1.1
_HABIT = {"z": 0.0, "y": 0.0, "x": -4.0, "-z": -3.0, "-y": -2.0, "-x": -4.0}  # log-odds before looking
_DECLARED = 5.0
_INSIST = "to take it as one, pass both --up and --units"
_SURE = 0.85
_LINED_UP = np.radians(2.5)


def decide_axes(
    cloud: Cloud, up: str | None, units: str | None, declared: tuple[str | None, str | None] = (None, None)
) -> Axes:
    """`up` and `units` are the user's word. What the format declares stands unless the room plainly contradicts it."""
    given = Axes.given(up, units)
    if up and units:
        return replace(given, basis="as given")
    if len(cloud) < _FEWEST_POINTS:
        raise LarcError(f"this is not a room: it has only {len(cloud):,} points; {_INSIST}")
    sample = cloud.sample(_SAMPLE).xyz.astype(float)
    found_units = units or _units(sample, declared[1])
    xyz, normals = survey(sample * METRES_IN[found_units])
    odds = up_odds(xyz, normals)
    odds += [_HABIT[name] + _DECLARED * (name == declared[0]) for name in TURNS]
    found_up = up or list(TURNS)[odds.argmax()]
    _require_room(*(Axes(found_up).upright(part) for part in (xyz, normals)))
    if not up and 1 / np.exp(odds - odds.max()).sum() < _SURE:
        raise LarcError("which way is up cannot be told from the points; pass --up z or --up y")
    sources = [
        "as given" if flag else "as the format declares" if value == said else "worked out from the room"
        for flag, value, said in zip((up, units), (found_up, found_units), declared, strict=True)
    ]
    return Axes(
        found_up, found_units, sources[0] if sources[0] == sources[1] else f"up {sources[0]}, units {sources[1]}"
    )


def upright_points(cloud: Cloud, axes: Axes) -> Cloud:
    """The cloud in metres with z up, thinned to one point a voxel."""
    thinned = cloud.thinned(VOXEL / METRES_IN[axes.units])
    return replace(thinned, xyz=axes.upright(thinned.xyz))


def survey(metres: Array) -> tuple[Array, Array]:
    """Evenly spread points and their normals."""
    xyz = Cloud(metres).thinned(_COARSE_VOXEL).xyz
    return xyz, Surface.of(xyz).normals


def _units(xyz: Array, declared: str | None) -> str:
    """A room's least extent is its height, or near it, and that fits only one of the units."""
    lengths = extents(xyz)
    for units in filter(None, (declared, "m", "cm", "mm")):
        if _ROOM_HEIGHTS[0] <= lengths.min() * METRES_IN[units] <= _ROOM_HEIGHTS[1]:
            return units
    if declared:
        return declared
    size = " x ".join(f"{extent:.4g}" for extent in lengths)
    raise LarcError(f"this is not a room in m, cm or mm: it measures {size}; if it is a room, pass --units")


def _require_room(xyz: Array, normals: Array) -> None:
    lengths, rise = extents(xyz), np.abs(normals[:, 2])
    level, upright = (rise > 0.9).mean(), (rise < 0.25).mean()
    if lengths[:2].min() < _NARROWEST_ROOM or lengths[2] < _ROOM_HEIGHTS[0] or len(xyz) < _FEWEST_POINTS:
        cause = "it is too small, at {:.2g} x {:.2g} x {:.2g} m".format(*lengths)
    elif upright < 0.05 or level + upright < 0.5:
        cause = "it has too few level and upright surfaces"
    else:
        return
    raise LarcError(f"this is not a room: {cause}; {_INSIST}")


def heading(xyz: Array) -> float:
    """The turn of an upright room's walls from the axes, within an eighth of a circle; 0 if they are about lined up."""
    normals = survey(Cloud(xyz).sample(_SAMPLE).xyz)[1]
    walls = normals[np.abs(normals[:, 2]) < 0.25]
    if len(walls) < 50:
        return 0.0
    phases = np.exp(4j * np.arctan2(walls[:, 1], walls[:, 0]).astype(float))

    def agreement(direction: complex) -> Array:
        return np.exp(8 * ((phases * np.conj(direction)).real - 1))

    best = max(np.exp(1j * np.radians(np.arange(0, 360, 10))), key=lambda direction: agreement(direction).sum())
    for _ in range(8):
        best = np.exp(1j * np.angle(agreement(best) @ phases))
    angle = float(np.angle(best) / 4)
    return 0.0 if abs(angle) < _LINED_UP or agreement(1).sum() > 0.9 * agreement(best).sum() else angle
