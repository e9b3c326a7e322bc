"""Encoding a scene of any size. The encoder knows rooms, so a floor of a building is cut into room-sized parts."""

from __future__ import annotations

import numpy as np
import torch

from larc.devices import map_leaves
from larc.errors import LarcError
from larc.reasoning.encoding import Encoding
from larc.reasoning.frames import Fronts
from larc.reasoning.labels import Labels
from larc.reasoning.network import Network
from larc.reasoning.room import Room
from larc.reasoning.shapes import Shapes
from larc.scene.geometry import Array

MAX_PAIRED_OBJECTS = 500
_LARGEST_ROOM = 160
_TILE = 80


def encode_scene(network: Network, room: Room, labels: Labels | None, shapes: Shapes | None) -> Encoding:
    layout, is_paper = room.layout, network.shape.encoders == "paper"
    if is_paper and len(room) > MAX_PAIRED_OBJECTS:
        raise LarcError(f"the paper's encoders score every pair, and take at most {MAX_PAIRED_OBJECTS} objects")
    if is_paper or len(room) <= _LARGEST_ROOM:
        return network.encode(layout, [labels], [shapes])
    tiles = _halve(layout.center[0, :, :2].astype(float), np.arange(len(room)))
    parts = [network.encode(layout.select(tile), [None], [shapes and _within(shapes, tile)]) for tile in tiles]
    order = np.concatenate(tiles).argsort()

    def joined(values: list[torch.Tensor]) -> torch.Tensor:
        return torch.cat(values, 1)[:, order]

    direction = np.concatenate([part.guessed_fronts.direction for part in parts], 1)[:, order]
    return Encoding(
        layout,
        [labels],
        joined([part.appearance for part in parts]),
        joined([part.class_logits for part in parts]),
        Fronts(direction, joined([part.guessed_fronts.belief for part in parts]), np.ones(direction.shape, bool)),
        joined([part.looks for part in parts]),
        joined([part.qualities for part in parts]),
        np.concatenate([part.middles for part in parts], 1)[:, order],
        network.nouns.weight,
        network.taught_nouns,
    )


def _within(shapes: Shapes, tile: Array) -> Shapes | None:
    kept = np.isin(shapes.slots.numpy(), tile)
    slots = torch.from_numpy(np.searchsorted(tile, shapes.slots.numpy()[kept]))
    return map_leaves(lambda part: part[kept], shapes)._replace(slots=slots) if kept.any() else None


def _halve(places: Array, slots: Array) -> list[Array]:
    """Cut across the longest direction, at the widest gap near the middle, until the parts are small."""
    if len(slots) <= _TILE:
        return [slots]
    spread = places[slots] - places[slots].mean(0)
    along = spread @ np.linalg.eigh(spread.T @ spread).eigenvectors[:, -1]
    order, third = along.argsort(kind="stable"), len(slots) // 3
    cut = third + int(np.diff(along[order])[third - 1 : len(slots) - third].argmax())
    return _halve(places, np.sort(slots[order[:cut]])) + _halve(places, np.sort(slots[order[cut:]]))
