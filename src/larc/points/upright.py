"""Working out from a room's points which way is up, what the units are, and how its walls are turned."""

from dataclasses import replace

import numpy as np

from larc.errors import LarcError
from larc.points.levelling import commonest_turn, refined, room_frame, squareness
from larc.points.up_network import extents, up_odds
from larc.scene.axes import DIRECTIONS, METRES_IN, Axes, Stated
from larc.scene.cloud import VOXEL, Cloud, Surface
from larc.scene.geometry import Array

_FEWEST_POINTS = 500
_SAMPLE = 200_000
_COARSE_VOXEL = 0.08
_ROOM_HEIGHTS = 0.7, 6.5  # metres; taller is as likely a room in feet
_NARROWEST_ROOM = 1.1
_HABIT = {"z": 0.0, "y": 0.0, "x": -4.0, "-z": -3.0, "-y": -2.0, "-x": -4.0}  # log-odds before looking
_DECLARED = 5.0
_USUAL_TILT = np.radians(30)  # an axis's log-odds are 1 less for a direction this far from it
_MOST_GIVEN_TILT = np.radians(56)  # no direction is farther from its nearest axis
LEAST_TILT = np.radians(4)  # a scan that leans less is taken as it is
LEAST_TILT_UNDER_BOXES = np.radians(10)  # the user's boxes stand along the file's axis, which speaks for it
_SQUARER = 1.01  # times; levelling must also fit the surfaces this much better than the file's own axis
_DECIMALS = 6
_INSIST = "to take it as one, pass both --up and --units"
_SURE = 0.85
_LINED_UP = np.radians(2.5)
LEVEL_RISE, _UPRIGHT_RISE = 0.9, 0.25  # of a surface's normal
_FEWEST_WALL_POINTS = 50

Declared = tuple[str | None, str | None]  # the up axis and the units that a file's format declares


def decide_axes(
    cloud: Cloud, stated: Stated, declared: Declared = (None, None), least_tilt: float = LEAST_TILT
) -> Axes:
    """What the format declares stands unless the room plainly contradicts it. A tilted room is levelled."""
    given = Axes.given(*stated)
    has_up, has_units = stated.up is not None, stated.units is not None
    insists = has_up and has_units
    if insists and (given.vertical or len(cloud) < _FEWEST_POINTS):
        return replace(given, basis="as given")
    if len(cloud) < _FEWEST_POINTS:
        raise LarcError(f"this is not a room: it has only {len(cloud):,} points; {_INSIST}")
    sample = cloud.sample(_SAMPLE).xyz.astype(float)
    measured = given if has_units else replace(given, units=_units(sample, declared[1]))
    xyz, normals = survey(sample * measured.metres)
    found, sureness = given, 1.0
    if not given.vertical:
        vertical, sureness = _vertical(xyz, normals, given.up if has_up else None, declared[0])
        found = _levelled(vertical, normals, given.up if has_up else None, least_tilt)
    turning = replace(found, units="m", scale=1.0)
    if cause := _why_no_room(turning.upright(xyz), turning.upright(normals)):
        if insists:
            return replace(given, basis="as given")
        raise LarcError(f"this is not a room: {cause}; {_INSIST}")
    if sureness < _SURE:
        raise LarcError("which way is up cannot be told from the points; pass --up z or --up y")
    axes = replace(measured, up=found.up, vertical=found.vertical)
    up, units = _source(has_up, axes.up == declared[0]), _source(has_units, axes.units == declared[1])
    return replace(axes, basis=up if up == units else f"up {up}, units {units}")


def upright_points(cloud: Cloud, axes: Axes, voxel: float = VOXEL) -> Cloud:
    """The cloud in metres, level, with z up, thinned to one point a voxel."""
    if axes.tilt:  # voxels that lean would cut a floor into steps
        matrix = axes.upright(np.eye(3)).T.astype(np.promote_types(cloud.xyz.dtype, np.float32))
        return replace(cloud, xyz=(matrix @ cloud.xyz.T).T).thinned(voxel)
    thinned = cloud.thinned(voxel / axes.metres)
    return replace(thinned, xyz=axes.upright(thinned.xyz))


def survey(metres: Array) -> tuple[Array, Array]:
    """Evenly spread points and their normals."""
    xyz = Cloud(metres).thinned(_COARSE_VOXEL).xyz
    return xyz, Surface.of(xyz).normals


def heading(xyz: Array) -> float:
    """The turn of an upright room's walls from the axes, within an eighth of a circle; 0 if they are about lined up."""
    normals = survey(Cloud(xyz).sample(_SAMPLE).xyz)[1]
    walls = normals[np.abs(normals[:, 2]) < _UPRIGHT_RISE]
    if len(walls) < _FEWEST_WALL_POINTS:
        return 0.0
    angle, unturned_fit = commonest_turn(walls)
    return 0.0 if abs(angle) < _LINED_UP or unturned_fit > 0.9 else angle


def _source(is_given: bool, is_declared: bool) -> str:
    return "as given" if is_given else "as the format declares" if is_declared else "worked out from the room"


def _vertical(xyz: Array, normals: Array, given: str | None, declared: str | None) -> tuple[Array, float]:
    """The likeliest of the six directions along the room's own axes, and its probability."""
    frame, axes = room_frame(normals), np.array(list(DIRECTIONS.values()))
    candidates = axes @ frame
    tilts = np.arccos((candidates @ axes.T).clip(-1, 1))  # of each candidate, from each of the file's axes
    odds = up_odds(xyz @ frame.T, normals @ frame.T).astype(float)
    if given:
        tilt = tilts[:, list(DIRECTIONS).index(given)]
        odds = np.where(tilt < _MOST_GIVEN_TILT, odds - (tilt / _USUAL_TILT) ** 2, -np.inf)
    else:
        habits = np.array([_HABIT[name] + _DECLARED * (name == declared) for name in DIRECTIONS])
        odds += (habits - (tilts / _USUAL_TILT) ** 2).max(1)
    sureness = 1.0 if given else 1 / np.exp(odds - odds.max()).sum()
    return refined(candidates[odds.argmax()], normals), sureness


def _levelled(vertical: Array, normals: Array, given: str | None, least_tilt: float) -> Axes:
    """Axes that stand the room on `vertical`, or one of the file's own if that does about as well."""
    levelled = Axes.given((vertical.round(_DECIMALS) + 0.0).tolist(), None)
    plain = Axes(given or levelled.up)
    leans = vertical @ DIRECTIONS[plain.up] < np.cos(least_tilt)
    is_squarer = squareness(vertical, normals) > _SQUARER * squareness(DIRECTIONS[plain.up], normals)
    return levelled if leans and is_squarer else plain


def _units(xyz: Array, declared: str | None) -> str:
    """A room's least extent is its height, or near it, and that fits only one of the units."""
    lengths = extents(xyz)
    principal = extents(xyz @ np.linalg.eigh(np.cov(xyz.T))[1])  # a tilted room is taller along the file's axes
    for least in (min(principal.min(), lengths.min()), lengths.min()):
        for units in filter(None, (declared, "m", "cm", "mm")):
            if _ROOM_HEIGHTS[0] <= least * METRES_IN[units] <= _ROOM_HEIGHTS[1]:
                return units
    if declared:
        return declared
    size = " x ".join(f"{length:.4g}" for length in lengths)
    raise LarcError(f"this is not a room in m, cm or mm: it measures {size}; if it is a room, pass --units or --scale")


def _why_no_room(xyz: Array, normals: Array) -> str | None:
    lengths, rise = extents(xyz), np.abs(normals[:, 2])
    level, upright = (rise > LEVEL_RISE).mean(), (rise < _UPRIGHT_RISE).mean()
    if lengths[:2].min() < _NARROWEST_ROOM or lengths[2] < _ROOM_HEIGHTS[0] or len(xyz) < _FEWEST_POINTS:
        return "it is too small, at {:.2g} x {:.2g} x {:.2g} m".format(*lengths)
    if upright < 0.05 or level + upright < 0.5:
        return "it has too few level and upright surfaces"
    return None
