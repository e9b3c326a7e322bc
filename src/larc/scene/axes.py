"""A file's own axes and units, and the way from them to larc's: metres, level, z up."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from larc.errors import LarcError
from larc.scene.geometry import Array

METRES_IN = {"m": 1.0, "cm": 0.01, "mm": 0.001, "ft": 0.3048, "in": 0.0254}
# For each up direction, the file's axes (from 1, signed) that become x, y and z. None is a mirror image.
TURNS = {"z": (1, 2, 3), "y": (1, -3, 2), "x": (2, 3, 1), "-z": (1, -2, -3), "-y": (1, 3, -2), "-x": (3, 2, -1)}
DIRECTIONS = {name: np.sign(turn[2]) * np.eye(3)[abs(turn[2]) - 1] for name, turn in TURNS.items()}
_SCALES = 1e-9, 1e9

Up = str | Sequence[float]  # an axis of `TURNS`, or a direction: 3 numbers, perhaps written "X,Y,Z"
Units = str | float  # a name of `METRES_IN`, or the metres in one unit


@dataclass(frozen=True)
class Axes:
    up: str = "z"  # of a tilted file, the axis that is nearest to `vertical`
    units: str = "m"
    basis: str = field(default="", compare=False)  # how they were decided, where larc decided them
    vertical: tuple[float, float, float] | None = None  # the true up, where it is given as a direction
    scale: float = 1.0  # the `units` in one of the file's own
    is_left_handed: bool = False  # as in Unity and Unreal

    def __post_init__(self) -> None:
        for name, value, choices in (("up", self.up, TURNS), ("units", self.units, METRES_IN)):
            if not isinstance(value, str) or value not in choices:
                raise LarcError(f"{name} must be one of {', '.join(choices)}, not {value!r:.40}")
        if not (_is_number(self.scale) and _SCALES[0] <= self.scale <= _SCALES[1]):
            raise LarcError(f"scale must be a positive number, the metres in one unit, not {self.scale!r:.40}")

    @classmethod
    def given(cls, up: Up | None, units: Units | None, handedness: Any = None) -> Axes:
        """The user's choices, checked, with the usual ones for what is left out."""
        vertical, hand = _direction(up), str(handedness or "right").strip().lower()
        if hand not in ("left", "right"):
            raise LarcError(f"handedness must be left or right, not {handedness!r:.40}")
        axis: Any = max(DIRECTIONS, key=lambda name: DIRECTIONS[name] @ vertical) if vertical else up or "z"
        if isinstance(units, Real):
            return cls(axis, vertical=vertical, scale=units, is_left_handed=hand == "left")
        return cls(axis, units or "m", vertical=vertical, is_left_handed=hand == "left")  # type: ignore[arg-type]

    def to_dict(self) -> dict[str, Any]:
        """The `up` and `units` from which `given` makes these axes again, as a scene file holds them."""
        return {
            "up": list(self.vertical) if self.vertical else self.up,
            "units": self.units if self.scale == 1 else self.metres,
        }

    @property
    def turn(self) -> tuple[int, int, int]:
        """The file's axes (from 1, signed) that become x, y and z."""
        x, y, z = TURNS[self.up]
        return x, -y if self.is_left_handed else y, z

    @property
    def metres(self) -> float:
        """The length of one of the file's units."""
        return METRES_IN[self.units] * float(self.scale)

    @property
    def tilt(self) -> float:
        """The angle between the up axis and the true up, in radians."""
        return math.acos(min(self._levelling[2, 2], 1))

    def upright(self, vectors: Array) -> Array:
        turned = vectors[..., self._order] * self._factors
        return turned @ self._levelling.T if self.vertical else turned

    def in_file(self, vectors: Array) -> Array:
        turned = vectors @ self._levelling if self.vertical else vectors
        return (turned / self._factors)[..., self._order.argsort()]

    def upright_yaws(self, yaws: Array) -> Array:
        """Between left-handed axes, a positive turn is clockwise."""
        return -yaws if self.is_left_handed else yaws

    def upright_sizes(self, sizes: Array) -> Array:
        """A box's sides are measured along its own edges, which stand level however the file is tilted."""
        return sizes[..., self._order] * self.metres

    def sizes_in_file(self, sizes: Array) -> Array:
        return sizes[..., self._order.argsort()] / self.metres

    def level(self, vector: tuple[float, ...], height: float = 0.0) -> tuple[float, float]:
        """The upright x and y of 3 numbers, or of 2 that leave out the up axis.

        In a tilted file, 2 numbers are a leaning line, and the point on it whose upright z is `height` is meant.
        """
        whole = list(vector)
        if len(whole) == 2:
            whole.insert(self._order[2], 0.0)
        point = self.upright(np.array(whole, float))
        if len(vector) == 2 and self.vertical:
            along = self._levelling[:, 2]
            point = point + along * (height - point[2]) / along[2]
        x, y, _ = point.tolist()
        return x, y

    @cached_property
    def _order(self) -> Array:
        return np.abs(TURNS[self.up]) - 1

    @cached_property
    def _factors(self) -> Array:
        return np.sign(self.turn) * self.metres

    @cached_property
    def _levelling(self) -> Array:
        """The shortest rotation that takes the true up to z, once the up axis is there."""
        if not self.vertical:
            return np.eye(3)
        leaning = np.array(self.vertical)[self._order] * np.sign(self._factors)
        x, y, z = leaning / np.linalg.norm(leaning)
        cross = np.array([[0, 0, -x], [0, 0, -y], [x, y, 0]])
        return np.eye(3) + cross + cross @ cross / (1 + z)


class Stated(NamedTuple):
    """The user's word on a file's axes. None is for larc to work out."""

    up: Up | None = None
    units: Units | None = None

    @classmethod
    def checked(cls, up: Up | None, units: Units | None, scale: float | None = None) -> Stated:
        """`scale` multiplies the coordinates, to give `units` if those are stated, and otherwise metres."""
        axes = Axes.given(up, units)
        spelled = axes.to_dict()
        spelled_up = spelled["up"] if axes.vertical or up else None
        if scale is None:
            return cls(spelled_up, spelled["units"] if units else None)
        return cls(spelled_up, float(Axes(scale=scale).scale) * axes.metres)


def _is_number(value: Any) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool)


def _direction(up: Any) -> tuple[float, float, float] | None:
    """None for what is no list of numbers, such as the name of an axis."""
    parts = up.split(",") if isinstance(up, str) and "," in up else up
    if not isinstance(parts, list | tuple | np.ndarray):
        return None
    try:
        x, y, z = map(float, parts)
    except TypeError, ValueError, OverflowError:
        x = y = z = 0.0
    if not _SCALES[0] < math.hypot(x, y, z) < _SCALES[1]:
        raise LarcError(f"as a direction, up must be 3 finite numbers that are not all 0, not {up!r:.60}")
    return x, y, z
