"""What an image-text model makes of each box of a photo. Nothing is loaded until a word needs it."""

from __future__ import annotations

from functools import cached_property

import numpy as np
from PIL import Image

from larc.concepts.room import Room
from larc.concepts.word_vectors import word_vectors
from larc.errors import LarcError
from larc.networks.arrays import unit
from larc.networks.hub import LOOK_MODEL, model_stamp, pretrained_encoder
from larc.points.cache import Entry, array_stamp, remembered
from larc.scene.geometry import Array

_WEIGHT = 100.0  # log-odds for each unit of cosine
_MARGIN = 0.05  # of a box's side, all round it
_CROPS_AT_ONCE = 16
_GRID = 16  # pixels a side, that stand for a box's colours
_CORE = 0.7  # of a box's side; its rim is mostly what lies behind the object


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
    def samples(self) -> Array:
        """Some pixels from the middle of each box [slots, pixels, 3], sRGB from 0 to 1."""
        steps = _CORE * ((np.arange(_GRID) + 0.5) / _GRID - 0.5)
        places = self._centers[..., None] + self._sizes[..., None] * steps
        columns, rows = (
            places[:, axis].astype(int).clip(0, side - 1) for axis, side in enumerate(self._photo.pixels.shape[1::-1])
        )
        return self._photo.pixels[rows[:, :, None], columns[:, None]].reshape(len(places), -1, 3) / 255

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
        name, image = self._photo.look_model, Image.fromarray(self._photo.pixels)
        encoder = pretrained_encoder(name, self._photo.device, "look")
        if not encoder.is_joint:
            raise LarcError(f"{name}: a photo needs a model of both images and text, such as {LOOK_MODEL}")
        batches = (corners[start : start + _CROPS_AT_ONCE] for start in range(0, len(corners), _CROPS_AT_ONCE))
        vectors = [encoder.photos([image.crop(tuple(box)) for box in batch.tolist()])[0] for batch in batches]
        return {"vectors": unit(np.concatenate(vectors))}
