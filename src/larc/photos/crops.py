"""What an image-text model makes of each box of a photo. Nothing is loaded until a word needs it."""

from functools import cached_property

import numpy as np

from larc.concepts.room import Room
from larc.concepts.word_vectors import word_vectors
from larc.errors import LarcError
from larc.networks.arrays import unit
from larc.networks.hub import LOOK_MODEL, model_stamp, pretrained_encoder
from larc.points.cache import Entry, array_stamp, remembered
from larc.scene.geometry import Array, ramp

_WEIGHT = 100.0  # log-odds for each unit of cosine
_MARGIN = 0.05  # of a box's side, all round it
_CROPS_AT_ONCE = 16
_GRID = 16  # pixels a side, that stand for a box's colours
_CORE, _RING = 0.8, 1.2  # of a box's side: what is mostly the object, and what is not
_MUCH_OF_THE_RING = _GRID  # pixels, which are a quarter of it
_STANDS_OUT = 0.05, 0.25  # a distance in sRGB from that much of the ring: not at all, and plainly
_LEAST_WEIGHT = 0.01


class Crops:
    """One for each slot."""

    def __init__(self, room: Room) -> None:
        assert room.scene.photo
        self._photo, items = room.scene.photo, [room.scene.objects[twins[0]] for twins in room.members]
        scale = np.divide(self._photo.pixels.shape[1::-1], self._photo.size)
        self._centers, self._sizes = (scale * [getattr(its, key)[:2] for its in items] for key in ("center", "size"))

    def logits(self, captions: list[str]) -> Array:
        """How well "a photo of a CAPTION" fits each box [slots, captions]. Only their differences mean anything."""
        return _WEIGHT * self._vectors @ word_vectors(self._photo.look_model).of("caption", captions).T

    @cached_property
    def samples(self) -> tuple[Array, Array]:
        """Some pixels of each box [slots, pixels, 3], sRGB from 0 to 1; and how much each counts, summing to 1.

        One that is of a colour which lies round the box is likelier the water than the boat.
        """
        steps = (np.arange(_GRID) + 0.5) / _GRID - 0.5
        inner = self._pixels(_CORE * np.stack(np.meshgrid(steps, steps), -1).reshape(-1, 2))[0]
        sides = [np.c_[steps, np.full(_GRID, edge)] for edge in (-0.5, 0.5)]
        around, is_seen = self._pixels(_RING * np.concatenate([*sides, *(side[:, ::-1] for side in sides)]))
        weights = np.empty(inner.shape[:2])
        for slot, (own, outer, seen) in enumerate(zip(inner, around, is_seen, strict=True)):
            apart = np.where(seen, np.linalg.norm(own[:, None] - outer, axis=-1), np.inf)
            weights[slot] = _LEAST_WEIGHT + ramp(np.sort(apart)[:, _MUCH_OF_THE_RING], *_STANDS_OUT)
        return inner, weights / weights.sum(1, keepdims=True)

    def _pixels(self, offsets: Array) -> tuple[Array, Array]:
        """Those at `offsets` [P, 2] from each box's centre, in its own sides; and whether they are in the photo."""
        places = np.floor(self._centers[:, None] + self._sizes[:, None] * offsets).astype(int)
        kept = places.clip(0, np.subtract(self._photo.pixels.shape[1::-1], 1))
        return self._photo.pixels[kept[..., 1], kept[..., 0]] / 255, (kept == places).all(-1)

    @cached_property
    def _vectors(self) -> Array:
        photo, halves = self._photo, self._sizes * (0.5 + _MARGIN)
        starts, ends = np.floor(self._centers - halves), np.ceil(self._centers + halves)
        limits = np.array(photo.pixels.shape[1::-1])
        starts = starts.clip(0, limits - 1)
        corners = np.c_[starts, ends.clip(starts + 1, limits)].astype(int)
        key = "crops", photo.size, array_stamp(photo.pixels, corners), model_stamp(photo.look_model)
        return remembered(key, lambda: self._embedded(corners))["vectors"]

    def _embedded(self, corners: Array) -> Entry:
        from PIL import Image  # which a room of boxes should not wait for

        name, image = self._photo.look_model, Image.fromarray(self._photo.pixels)
        encoder = pretrained_encoder(name, self._photo.device, "look")
        if not encoder.is_joint:
            raise LarcError(f"{name}: a photo needs a model of both images and text, such as {LOOK_MODEL}")
        batches = (corners[start : start + _CROPS_AT_ONCE] for start in range(0, len(corners), _CROPS_AT_ONCE))
        vectors = [encoder.photos([image.crop(tuple(box)) for box in batch.tolist()])[0] for batch in batches]
        return {"vectors": unit(np.concatenate(vectors))}
