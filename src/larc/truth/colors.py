"""Whether a colour word is true of a mean colour. The ranges, in OKLCh, are model-labelled."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from larc.scene.geometry import Array, length, ramp
from larc.truth.degrees import ACCEPTED, CLEAR, DOUBTFUL

# Björn Ottosson's OKLab: linear sRGB to cone responses, and their cube roots to lightness and two opponent axes
_TO_CONES = np.array([[0.41222, 0.53633, 0.05145], [0.21190, 0.68070, 0.10740], [0.08830, 0.28172, 0.62998]])
_TO_LAB = np.array([[0.21045, 0.79362, -0.00407], [1.97800, -2.42859, 0.45059], [0.02590, 0.78277, -0.80867]])
_MUTED = 0.005, 0.06  # the chroma of most mean colours in a scan, where shadow and light are mixed in
_PURE = 0.17, 0.12  # a chroma at which a measured colour is as good as a typed one, and one at which it is not
_MUTED_SHARE = 0.45
_SAME_COLOR = 0.2, 0.08  # a distance in OKLab, with the opponent axes doubled
_LIGHTING = 0.7  # how much of a measured difference in lightness is the objects' own


class _Range(NamedTuple):
    lightness: tuple[float, float]
    chroma: tuple[float, float]
    hue: tuple[float, float] | None = None  # degrees, anticlockwise from the first to the second


_ANY = (0.0, 1.0)
_RANGES = {
    "black": _Range((0, 0.33), (0, 0.04)),
    "gray": _Range((0.33, 0.85), (0, 0.035)),
    "silver": _Range((0.55, 0.9), (0, 0.035)),
    "white": _Range((0.85, 1), (0, 0.04)),
    "dark": _Range((0, 0.48), _ANY),
    "light": _Range((0.6, 1), _ANY),
    "red": _Range((0.25, 0.68), (0.09, 1), (5, 36)),
    "orange": _Range((0.6, 0.86), (0.11, 1), (42, 74)),
    "brown": _Range((0.25, 0.62), (0.03, 0.13), (40, 85)),
    "tan": _Range((0.65, 0.96), (0.025, 0.09), (55, 108)),
    "yellow": _Range((0.72, 1), (0.09, 1), (85, 112)),
    "green": _Range((0.25, 0.95), (0.05, 1), (116, 190)),
    "blue": _Range((0.2, 0.92), (0.045, 1), (190, 280)),
    "purple": _Range((0.25, 0.8), (0.06, 1), (288, 332)),
    "pink": _Range((0.62, 0.95), (0.05, 1), (335, 18)),
}
_SHADES = {"green": _Range((0.25, 0.65), (0.05, 1), (102, 125))}  # a dark yellow is olive
# For measured colours, the first that fits, with lightness as a share of the room's white. From the training rooms.
_CALLED = {
    "blue": _Range((0, 2), (0.027, 1), (190, 290)),
    "green": _Range((0, 2), (0.03, 1), (100, 190)),
    "purple": _Range((0, 2), (0.034, 1), (290, 345)),
    "red": _Range((0, 0.9), (0.034, 1), (345, 36)),
    "pink": _Range((0.9, 2), (0.034, 1), (345, 36)),
    "orange": _Range((0, 2), (0.11, 1), (36, 70)),
    "yellow": _Range((0, 2), (0.09, 1), (80, 100)),
    "brown": _Range((0, 0.8), (0.02, 1), (0, 100)),
    "tan": _Range((0.8, 2), (0.055, 1), (30, 100)),
    "white": _Range((0.76, 2), _ANY),
    "black": _Range((0, 0.65), _ANY),
}
_DIMMEST_WHITE = 0.6
_WOODS = _RANGES["brown"], _RANGES["tan"]
NAMED = frozenset(_RANGES)
METALS = ("stainless", "chrome", "steel", "metal", "metallic")  # materials, though they are learned as a colour


class Colors:
    def __init__(self, rgb: Array) -> None:
        """`rgb` [N, 3] is sRGB from 0 to 1, and NaN where it is not known."""
        linear = np.where(rgb > 0.04045, ((rgb + 0.055) / 1.055) ** 2.4, rgb / 12.92)
        self._lab = np.cbrt(linear @ _TO_CONES.T) @ _TO_LAB.T
        self.lightness, a, b = self._lab.T
        self._chroma, self._hue = length(a, b), np.degrees(np.arctan2(b, a))
        self.known = ~np.isnan(self.lightness)
        muted = np.count_nonzero((self._chroma > _MUTED[0]) & (self._chroma < _MUTED[1]))
        # Colours that were measured are duller than people see them; those that were typed mean what they say.
        self._are_measured = muted > max(_MUTED_SHARE * np.count_nonzero(self.known), 3)

    def truth(self, name: str) -> Array:
        """Doubtful for an object with no colour."""
        fit = self._as_measured if self._are_measured else self._as_stated
        truth = np.maximum(fit(_RANGES[name]), self._as_stated(_SHADES[name]) if name in _SHADES else 0)
        if not self._are_measured and _RANGES[name].hue:  # what is plainly red is not doubtfully pink
            truth = np.where(self._is_plain & (truth < ACCEPTED), truth * DOUBTFUL, truth)
        return np.where(self.known, truth, DOUBTFUL).astype(np.float32)

    def likeness(self, anchors: Array, objects: Array | slice) -> Array:
        """How far each pair [anchors, objects] is of one colour; NaN where either's is not known."""
        differences = (self._lab[objects] - self._lab[anchors, None]) * (_LIGHTING if self._are_measured else 1, 2, 2)
        return ramp(np.linalg.norm(differences, axis=-1), *_SAME_COLOR)

    def name(self, slot: int) -> str | None:
        """The plain colour word that fits an object best."""
        if self._are_measured and self.known[slot] and self.truth(word := self._as_called(slot))[slot] >= ACCEPTED:
            return word
        words = [word for word in _RANGES if word not in ("dark", "light", "silver")]
        fits = {word: (self.truth(word)[slot], self._as_stated(_RANGES[word], slack=8)[slot]) for word in words}
        return max(words, key=lambda word: sum(fits[word])) if self.known[slot] else None

    def _as_called(self, slot: int) -> str:
        """What people call a measured colour. They allow for the light, which the room's lightest things show."""
        lightness, chroma, hue = self.lightness[slot], self._chroma[slot], self._hue[slot]
        share = lightness / max(np.nanpercentile(self.lightness, 90), _DIMMEST_WHITE)
        for word, named in _CALLED.items():
            is_of_hue = not named.hue or (hue - named.hue[0]) % 360 <= (named.hue[1] - named.hue[0]) % 360
            if is_of_hue and chroma >= named.chroma[0] and named.lightness[0] <= share < named.lightness[1]:
                return word
        return "gray"

    @cached_property
    def _is_plain(self) -> Array:
        """Whether each colour is well within the range of some hue."""
        return np.max([self._as_stated(named) for named in _RANGES.values() if named.hue], 0) == 1

    def _as_stated(self, named: _Range, slack: float = 1) -> Array:
        misses = [_outside(self.lightness, named.lightness) / 0.14, _outside(self._chroma, named.chroma) / 0.035]
        misses.append(self._hue_miss(named) / 14)
        return ramp(np.sqrt(np.square(misses).sum(0)), slack, 0)

    def _as_measured(self, named: _Range) -> Array:
        too_light, too_dark = self.lightness - named.lightness[1], named.lightness[0] - self.lightness
        lightness = ramp(too_light, 0.36, 0.05) * ramp(
            too_dark, 0.6 * named.lightness[0] + 0.01, 0.25 * named.lightness[0]
        )
        not_too_vivid = ramp(self._chroma - named.chroma[1], 0.05, 0)
        if named.hue is None:
            return lightness * not_too_vivid
        miss = self._hue_miss(named)
        is_vivid = ramp(self._chroma, _MUTED[1], 1.5 * _MUTED[1])  # and so leaves little doubt of its hue
        tinted = ramp(self._chroma, 0.25 * named.chroma[0], 0.65 * named.chroma[0]) * ramp(miss, 24 - 9 * is_vivid, 4)
        # Near grey, the lighting's own tint may hide the object's.
        hidden = DOUBTFUL * ramp(self._chroma * np.sin(np.radians(np.minimum(miss, 90))), 0.045, 0.025) * (1 - is_vivid)
        hidden *= ramp(self.lightness, 0.86, 0.7)  # a bright thing was lit well enough to show its colour
        if named not in _WOODS:  # the commonest tints in a room, which lie next to red, orange and yellow
            is_wood = np.maximum(*map(self._as_stated, _WOODS)) > np.maximum(2 * self._as_stated(named), CLEAR)
            tinted = np.where(is_wood, np.minimum(tinted, DOUBTFUL), tinted)
        tinted = np.minimum(tinted, np.maximum(self._as_stated(named), ramp(self._chroma, *_PURE)))
        return np.maximum(tinted * lightness * not_too_vivid, hidden)

    def _hue_miss(self, named: _Range) -> Array:
        if named.hue is None:
            return np.zeros_like(self._hue)
        start, width = named.hue[0], (named.hue[1] - named.hue[0]) % 360
        return np.maximum(np.abs((self._hue - start - width / 2 + 180) % 360 - 180) - width / 2, 0)


def color_shares(pixels: Array, weights: Array, names: list[str]) -> Array:
    """How much of each set of pixels [sets, pixels, 3] is of each colour [sets, names], by their `weights`."""
    each = Colors(pixels.reshape(-1, 3))
    return np.stack([(each._as_stated(_RANGES[name]).reshape(weights.shape) * weights).sum(1) for name in names], 1)


def _outside(values: Array, limits: tuple[float, float]) -> Array:
    return np.maximum(np.maximum(limits[0] - values, values - limits[1]), 0)
