"""Encoding a scene of any size. The encoder knows rooms, so a floor of a building is cut into room-sized parts."""

from __future__ import annotations

import numpy as np
import torch

from larc.reasoning.frames import Fronts
from larc.reasoning.labels import Labels
from larc.reasoning.network import Encoding, Network
from larc.reasoning.room import Room
from larc.reasoning.shapes import object_shapes
from larc.scene.geometry import Array

_LARGEST_ROOM = 160
_TILE = 80


def encode_scene(network: Network, room: Room, labels: Labels | None) -> Encoding:
    layout, shapes = room.layout, network.embed_shapes([object_shapes(room, network.point_encoder)], len(room))
    places = layout.center[0, :, :2].astype(float)
    if len(places) <= _LARGEST_ROOM:
        return network.encode(layout, [labels], shapes)
    tiles = _halve(places, np.arange(len(places)))
    parts = [network.encode(layout.select(tile), [None], None if shapes is None else shapes[:, tile]) for tile in tiles]
    order = np.concatenate(tiles).argsort()

    def joined(values: list[torch.Tensor]) -> torch.Tensor:
        return torch.cat(values, 1)[:, order]

    direction = np.concatenate([part.guessed_fronts.direction for part in parts], 1)[:, order]
    return Encoding(
        layout,
        [labels],
        joined([part.class_logits for part in parts]),
        Fronts(direction, joined([part.guessed_fronts.belief for part in parts]), np.ones(direction.shape, bool)),
        joined([part.looks for part in parts]),
        joined([part.qualities for part in parts]),
        np.concatenate([part.middles for part in parts], 1)[:, order],
    )


def _halve(places: Array, slots: Array) -> list[Array]:
    """Cut across the longest direction, at the widest gap near the middle, until the parts are small."""
    if len(slots) <= _TILE:
        return [slots]
    spread = places[slots] - places[slots].mean(0)
    along = spread @ np.linalg.eigh(spread.T @ spread).eigenvectors[:, -1]
    order, third = along.argsort(kind="stable"), len(slots) // 3
    cut = third + int(np.diff(along[order])[third - 1 : len(slots) - third].argmax())
    return _halve(places, np.sort(slots[order[:cut]])) + _halve(places, np.sort(slots[order[cut:]]))
