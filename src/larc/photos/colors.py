"""Whether a colour word is true of a box in a photo."""

from functools import cached_property

import numpy as np

from larc.networks.arrays import softmax
from larc.photos.crops import Crops
from larc.photos.words import COLORS
from larc.scene.geometry import Array, ramp
from larc.truth.colors import Colors, color_shares
from larc.truth.degrees import ACCEPTED, FALSE, NO

_PIXEL_WEIGHT, _LEAST_SHARE = 1.5, 0.02
# A colour's log-odds against the best one, and its truth there. A thing is often of several.
_BY_LEAD = (-7, -4.5, -2.2, 0), (NO, FALSE, ACCEPTED, 1)
_AS_WELL = {"silver": ("gray",), "tan": ("tan", "brown"), "brown": ("brown", "tan")}  # what a word may be said of
_DARK_AND_LIGHT = 0.3, 0.75  # the lightness at which each is plainly so
_OTHER_COLOR = 0.15, 0.5  # the chance that two boxes share their colour: false, and true


class PhotoColors(Colors):
    """The image-text model knows which part of a box is the object, and its pixels keep it honest.

    A colour that the file gives a box has the last word.
    """

    def __init__(self, rgb: Array, crops: Crops) -> None:
        super().__init__(rgb)
        self._crops, self._given = crops, Colors(rgb)
        self.known = np.ones(len(rgb), bool)
        pixels, weights = crops.samples
        mean = Colors((pixels * weights[..., None]).sum(1))
        self.lightness = np.where(self._given.known, self.lightness, mean.lightness)

    def truth(self, name: str) -> Array:
        given = self._given.truth(name)
        return given if self._given.known.all() else np.where(self._given.known, given, self._seen(name))

    def likeness(self, anchors: Array, objects: Array | slice) -> Array:
        chances = softmax(self._logits)
        return ramp(chances[anchors] @ chances[objects].T, *_OTHER_COLOR)

    def name(self, slot: int) -> str | None:
        return self._given.name(slot) or COLORS[self._logits[slot].argmax()]

    def _seen(self, name: str) -> Array:
        if name in ("dark", "light"):
            return np.maximum(ramp(self.lightness, *_DARK_AND_LIGHT[:: 1 if name == "light" else -1]), NO)
        own = self._logits[:, [COLORS.index(color) for color in _AS_WELL.get(name, (name,))]].max(1)
        return np.interp(own - self._logits.max(1), *_BY_LEAD).astype(np.float32)

    @cached_property
    def _logits(self) -> Array:
        shares = color_shares(*self._crops.samples, COLORS)
        by_model = self._crops.logits([f"{color} object" for color in COLORS])
        return by_model + _PIXEL_WEIGHT * np.log(shares + _LEAST_SHARE)
