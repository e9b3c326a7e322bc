"""Finding a room's own axes from its surfaces' normals, however the scan is turned."""

import numpy as np

from larc.scene.geometry import Array

_SPREAD = np.radians(7)  # how far the normals of one flat surface stray
_MOST_NORMALS = 4_000
_TRIED_NORMALS = 150
_SEEDS = 3
_DISTINCT = np.cos(np.radians(20))
_STEPS = 8
_DAMPING = 0.02  # keeps an axis where it is when the surfaces leave it free, as one wall alone does


def room_frame(normals: Array) -> Array:
    """A rotation [3, 3] whose rows are the directions that most surfaces face. One of them is up or down."""
    normals = normals[:: 1 + len(normals) // _MOST_NORMALS].astype(float)
    tried = normals[:: 1 + len(normals) // _TRIED_NORMALS]
    support, frames = _facing(normals @ tried.T).sum(0), []
    for _ in range(_SEEDS):  # the largest surface may be a sloping roof
        seed = tried[support.argmax()]
        frames.append(_frame_about(refined(seed, normals), normals))
        support[np.abs(tried @ seed) > _DISTINCT] = 0
    return max(frames, key=lambda frame: _facing(normals @ frame.T).sum())


def refined(up: Array, normals: Array) -> Array:
    """The direction near `up` that the level surfaces face and the upright ones hold, however those are turned."""
    for _ in range(_STEPS):
        rise = normals @ up
        weights = _holding(rise) - _facing(rise)
        misfit = (normals.T * weights) @ normals - _DAMPING * len(normals) * np.outer(up, up)
        best = np.linalg.eigh(misfit)[1][:, 0]
        up = best * np.sign(best @ up)
    return up


def squareness(up: Array, normals: Array) -> float:
    """About the share of the surfaces that would be level or upright, if this way were up."""
    rise = normals @ up
    return float((_holding(rise) + _facing(rise)).mean())


def commonest_turn(walls: Array) -> tuple[float, float]:
    """The turn of most walls, within an eighth of a circle, from the x and y of their normals [N, 2].

    Also how well no turn at all fits them, as a share of how well that one does.
    """
    phases = np.exp(4j * np.arctan2(walls[:, 1], walls[:, 0]).astype(float))

    def agreement(direction: complex) -> Array:
        return np.exp(8 * ((phases * np.conj(direction)).real - 1))

    best = max(np.exp(1j * np.radians(np.arange(0, 360, 10))), key=lambda direction: agreement(direction).sum())
    for _ in range(_STEPS):
        best = np.exp(1j * np.angle(agreement(best) @ phases))
    return float(np.angle(best) / 4), float(agreement(1).sum() / agreement(best).sum())


def _frame_about(axis: Array, normals: Array) -> Array:
    first = np.cross(axis, np.eye(3)[np.abs(axis).argmin()])
    first /= np.linalg.norm(first)
    plane = np.stack([first, np.cross(axis, first)])
    around = normals[np.abs(normals @ axis) < 2 * _SPREAD]
    angle = commonest_turn(around @ plane.T)[0] if len(around) else 0.0
    first = np.array([np.cos(angle), np.sin(angle)]) @ plane
    return np.stack([first, np.cross(axis, first), axis])


def _facing(cosines: Array) -> Array:
    return np.exp((cosines**2 - 1) / (2 * _SPREAD**2))


def _holding(cosines: Array) -> Array:
    return np.exp(-(cosines**2) / (2 * _SPREAD**2))
