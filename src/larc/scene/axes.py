"""A file's own axes and units, and the way from them to larc's: metres, z up."""

from __future__ import annotations

from dataclasses import dataclass, field

import numpy as np

from larc.errors import LarcError
from larc.scene.geometry import Array

METRES_IN = {"m": 1.0, "cm": 0.01, "mm": 0.001, "ft": 0.3048, "in": 0.0254}
# For each up direction, the file's axes (from 1, signed) that become x, y and z. None is a mirror image.
TURNS = {"z": (1, 2, 3), "y": (1, -3, 2), "x": (2, 3, 1), "-z": (1, -2, -3), "-y": (1, 3, -2), "-x": (3, 2, -1)}


@dataclass(frozen=True)
class Axes:
    up: str = "z"
    units: str = "m"
    basis: str = field(default="", compare=False)  # how they were decided, where larc decided them

    def __post_init__(self) -> None:
        for name, value, choices in (("up", self.up, TURNS), ("units", self.units, METRES_IN)):
            if not isinstance(value, str) or value not in choices:
                raise LarcError(f"{name} must be one of {', '.join(choices)}, not {value!r:.40}")

    @classmethod
    def given(cls, up: str | None, units: str | None) -> Axes:
        """The user's choices, checked, with the usual ones for what is left out."""
        return cls(up or "z", units or "m")

    @property
    def _order(self) -> Array:
        return np.abs(TURNS[self.up]) - 1

    @property
    def _factors(self) -> Array:
        return np.sign(TURNS[self.up]) * METRES_IN[self.units]

    def upright(self, vectors: Array) -> Array:
        return vectors[..., self._order] * self._factors

    def in_file(self, vectors: Array) -> Array:
        return (vectors / self._factors)[..., self._order.argsort()]

    def level(self, vector: tuple[float, ...]) -> tuple[float, float]:
        """The upright x and y of 3 numbers, or of 2 that leave out the up axis."""
        whole = list(vector)
        if len(whole) == 2:
            whole.insert(self._order[2], 0.0)
        x, y, _ = self.upright(np.array(whole, float)).tolist()
        return x, y
