"""RoomPlan gives a section only a name and a centre. Its region is what lies nearest, within its walls."""

from typing import NamedTuple

import numpy as np

from larc.errors import LarcError
from larc.formats.devices.parts import Fields, numbered, rounded
from larc.scene.geometry import Array

MAX_SECTIONS = 200
_LEVEL = [0, 2]  # the axes of the floor
_STOREY = 1.8  # metres; a section's centre is at about half the height of its walls
_THROUGH_A_WALL, _ON_ANOTHER_STOREY = 100.0, 10_000.0  # metres added to a distance
_IN_THE_WALL = 0.05  # metres
_MARGIN = 0.5  # metres round the objects' centres, where there is no floor


class Section(NamedTuple):
    name: str
    center: Array


def add_regions(objects: list[Fields], sections: list[Section], floors: list[Array]) -> list[Fields]:
    """Give each object its `region`, and return the regions. `floors` are outlines [corners, 3]."""
    if len(sections) > MAX_SECTIONS:
        raise LarcError(f"the capture is over the limit of {MAX_SECTIONS} sections")
    if not objects or all(section.name == "unidentified" for section in sections):
        return []
    names, middles = numbered([section.name for section in sections]), np.array([its.center for its in sections])
    walls = np.array([_ends(item) for item in objects if item["label"] == "wall"]).reshape(-1, 2, 3)
    centers = np.array([item["center"] for item in objects])
    # A floor lies as near to the middle of the storey below as to that of its own.
    centers[:, 1] += [_STOREY / 2 * (item["label"] == "floor") for item in objects]
    distances = np.stack([_distances(middle, centers, walls) for middle in middles])
    for item, nearest in zip(objects, distances.argmin(0), strict=True):
        item["region"] = names[nearest]
    regions = []
    for name, middle in zip(names, middles, strict=True):
        outline = _floor_under(middle, floors, centers)
        for other in middles[np.abs(middles[:, 1] - middle[1]) < _STOREY]:
            outline = _nearer_part(outline, middle[_LEVEL], other[_LEVEL])
        if len(outline) > 2:
            regions.append({"name": name, "polygon": rounded(outline)})
    return regions


def _ends(wall: Fields) -> Array:
    along = np.array([np.cos(wall["yaw_rad"]), 0, -np.sin(wall["yaw_rad"])]) * wall["size"][0] / 2
    return np.array([wall["center"] - along, wall["center"] + along])


def _distances(middle: Array, centers: Array, walls: Array) -> Array:
    """From a section's centre to each object's [N]."""
    on_storey = walls[np.abs(walls[:, 0, 1] - middle[1]) < _STOREY]
    start, end = (on_storey - middle)[..., _LEVEL].swapaxes(0, 1)
    rays = (centers - middle)[:, None, _LEVEL]
    passes_between = _cross(rays, start) * _cross(rays, end) < 0
    beyond = _cross(end - start, rays - start) * np.sign(_cross(end - start, start))
    is_walled_off = (passes_between & (beyond > _IN_THE_WALL * np.linalg.norm(end - start, axis=1))).any(1)
    storeys_apart = np.abs(centers[:, 1] - middle[1]) > _STOREY * 0.75
    return np.linalg.norm(rays[:, 0], axis=1) + _THROUGH_A_WALL * is_walled_off + _ON_ANOTHER_STOREY * storeys_apart


def _cross(first: Array, second: Array) -> Array:
    return first[..., 0] * second[..., 1] - first[..., 1] * second[..., 0]


def _floor_under(middle: Array, floors: list[Array], centers: Array) -> Array:
    below = [floor[:, _LEVEL] for floor in floors if -_MARGIN < middle[1] - floor[0, 1] < _STOREY + _MARGIN]
    around = [its for its in below if ((its.min(0) <= middle[_LEVEL]) & (middle[_LEVEL] <= its.max(0))).all()]
    if around:
        return min(around, key=lambda outline: np.ptp(outline, axis=0).prod())
    (left, near), (right, far) = centers[:, _LEVEL].min(0) - _MARGIN, centers[:, _LEVEL].max(0) + _MARGIN
    return np.array([[left, near], [right, near], [right, far], [left, far]])


def _nearer_part(outline: Array, own: Array, other: Array) -> Array:
    """The part of an outline [corners, 2] that is no nearer to `other` than to `own`."""
    sides = (outline - (own + other) / 2) @ (other - own)
    if (sides <= 0).all():
        return outline
    kept = []
    for corner, side, after, side_after in zip(
        outline, sides, np.roll(outline, -1, 0), np.roll(sides, -1), strict=True
    ):
        if side <= 0:
            kept.append(corner)
        if side * side_after < 0:
            kept.append(corner + (after - corner) * side / (side - side_after))
    return np.array(kept).reshape(-1, 2)
