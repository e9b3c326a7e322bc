"""Cutting a home into its storeys, since a detector judges each thing by its height above the floor."""

import numpy as np

from larc.points.upright import LEVEL_RISE, survey
from larc.scene.geometry import Array

# Metres.
_LOWEST_STOREY = 2.2
_LOWEST_ROOM = 1.5  # as much of it as a scan may show
_UNEVEN = 0.15  # how far a floor strays from its height
_FOOT = 0.3  # the lowest part of what stands on a floor
_STEP = 0.05
_CELL = 0.4

_LEAST_AREA = 6  # square metres
_LEAST_FOOTPRINT = 0.2  # of the whole scan's
_LEAST_FURNISHED = 0.3  # of a floor's cells have something over them, and a ceiling's have not


def storey_numbers(xyz: Array) -> Array:
    """Each point's storey, from 0, in a scan that is level and in metres."""
    ground, top = np.percentile(xyz[:, 2], [1, 99.7])
    if top - ground < _LOWEST_STOREY + _LOWEST_ROOM:
        return np.zeros(len(xyz), int)
    spread, normals = survey(xyz)
    cells = np.unique((spread[:, :2] - spread[:, :2].min(0)) // _CELL @ [1 << 20, 1], return_inverse=True)[1]
    heights = np.arange(ground + _LOWEST_STOREY, top - _LOWEST_ROOM, _STEP)
    is_level = np.abs(normals[:, 2]) > LEVEL_RISE
    may_be_floor = np.array([_may_be_floor(spread[:, 2] - height, is_level, cells) for height in heights])
    # Walls and furniture start at a floor. At a ceiling or a table's top, they end.
    sides = np.sort(spread[~is_level, 2])
    under, at, over = (sides.searchsorted(heights + reach) for reach in (-_FOOT, 0, _FOOT))
    starting = (over - at) - (at - under)
    floors = [ground]
    while (is_left := may_be_floor & (heights >= floors[-1] + _LOWEST_STOREY)).any():
        near = np.flatnonzero(is_left & (heights < heights[is_left][0] + _LOWEST_ROOM))
        floors.append(heights[near[starting[near].argmax()]])
    return np.digitize(xyz[:, 2], np.array(floors[1:]) - _UNEVEN)


def _may_be_floor(rise: Array, is_level: Array, cells: Array) -> bool:
    """Whether a wide level surface, with things over it, lies at the height from which `rise` is measured."""
    floor = np.unique(cells[is_level & (np.abs(rise) < _UNEVEN)])
    is_wide = len(floor) > max(_LEAST_AREA / _CELL**2, _LEAST_FOOTPRINT * cells.max())
    return is_wide and np.isin(floor, cells[(rise > _FOOT) & (rise < _LOWEST_ROOM)]).mean() > _LEAST_FURNISHED
