"""Encoding a scene of any size. The encoder knows rooms, so a floor of a building is cut into room-sized parts."""

from __future__ import annotations

from operator import attrgetter

import numpy as np

from larc.concepts.encoding import Encoding
from larc.concepts.fronts import Fronts
from larc.concepts.layout import Layout
from larc.scene.geometry import Array

_TILE = 80  # objects


def split_into_tiles(layout: Layout) -> list[Array]:
    """The sorted slots of each part of one room."""
    return _halve(layout.center[0, :, :2].astype(float), np.arange(layout.present.shape[1]))


def join_tiles(layout: Layout, tiles: list[Array], parts: list[Encoding]) -> Encoding:
    order = np.concatenate(tiles).argsort()

    def joined(name: str) -> Array:
        return np.concatenate([attrgetter(name)(part) for part in parts], 1)[:, order]

    fronts = Fronts(*(joined(f"guessed_fronts.{name}") for name in ("direction", "belief", "guessed")))
    by_slot = ("appearance", "class_logits", "rival_features", "qualities", "middles")
    return Encoding(layout, guessed_fronts=fronts, **{name: joined(name) for name in by_slot})


def _halve(places: Array, slots: Array) -> list[Array]:
    """Cut across the longest direction, at the widest gap near the middle, until the parts are small."""
    if len(slots) <= _TILE:
        return [slots]
    spread = places[slots] - places[slots].mean(0)
    along = spread @ np.linalg.eigh(spread.T @ spread).eigenvectors[:, -1]
    order, third = along.argsort(kind="stable"), len(slots) // 3
    cut = third + int(np.diff(along[order])[third - 1 : len(slots) - third].argmax())
    return _halve(places, np.sort(slots[order[:cut]])) + _halve(places, np.sort(slots[order[cut:]]))
