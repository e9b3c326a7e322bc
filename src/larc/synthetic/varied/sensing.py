"""A room as it reaches larc: ragged boxes from a scan, or neat ones from a planner, often with something left out."""

from collections.abc import Collection
from typing import Any

import numpy as np

from larc.language.lexicon import BACKDROPS
from larc.scene.geometry import Array, Boxes
from larc.scene.scene import ObjectId, Scene

# Shares of the rooms
_SCANNED, _WITHOUT_SHELL, _WITHOUT_COLORS, _WITHOUT_FRONTS = 0.7, 0.15, 0.1, 0.3
# Shares of a scan's objects
_PARTLY_SEEN, _MISSED = 0.25, 0.04
_MOST_UNSEEN = 0.45  # of a side
_RAGGEDNESS = 0.025  # metres
_DECIMALS = 3


def sensed(room: Scene, kept: Collection[ObjectId], random: np.random.Generator) -> Scene:
    """`room` is exact, in metres with z up. The objects whose ids are in `kept` are never left out."""
    count, is_scanned = len(room.objects), random.random() < _SCANNED
    is_shell = np.array([item.label in BACKDROPS for item in room.objects])
    is_missed = is_shell & (random.random() < _WITHOUT_SHELL) | is_scanned & (random.random(count) < _MISSED)
    boxes = _ragged(room.boxes, is_shell, random) if is_scanned else room.boxes
    fields: dict[str, Array] = {"center": boxes.center, "size": boxes.size, "yaw": boxes.yaw}
    fields["front"] = _fronts(room, is_shell, random)
    if random.random() > _WITHOUT_COLORS:
        colors = np.array([item.color for item in room.objects])
        fields["color"] = _photographed(colors, random) if is_scanned else colors
    if is_scanned:
        fields["centroid"] = _centroids(room, boxes, random)
    objects = [
        {"id": item.id, "label": item.label} | _known(fields, position)
        for position, item in enumerate(room.objects)
        if item.id in kept or not is_missed[position]
    ]
    return Scene.from_dict({"id": room.id, "objects": objects}, up="z", units="m")


def _known(fields: dict[str, Array], position: int) -> dict[str, Any]:
    values = {name: column[position] for name, column in fields.items()}
    return {name: value.round(_DECIMALS).tolist() for name, value in values.items() if np.isfinite(value).all()}


def _ragged(boxes: Boxes, is_shell: Array, random: np.random.Generator) -> Boxes:
    """Boxes along the room's axes, around what was seen of each thing and a little of its surroundings."""
    reach = np.column_stack([*boxes.reach(np.zeros(1)), boxes.size[:, 2] / 2])
    shape = (2, *reach.shape)
    unseen = random.uniform(0, _MOST_UNSEEN, shape) ** 2 * (random.random(shape) < _PARTLY_SEEN) * 2 * reach
    stray = np.abs(random.normal(0, _RAGGEDNESS, shape)) * np.where(is_shell[:, None], 3, np.minimum(4 * reach, 1))
    low, high = boxes.center - reach + unseen[0] - stray[0], boxes.center + reach - unseen[1] + stray[1]
    return Boxes((low + high) / 2, high - low, np.zeros(len(boxes)))


def _fronts(room: Scene, is_shell: Array, random: np.random.Generator) -> Array:
    """NaN for those not given."""
    fronts = np.array([item.front or (np.nan, np.nan) for item in room.objects])
    share_given = random.uniform(0.3, 1) * (random.random() > _WITHOUT_FRONTS)
    return np.where(((random.random(len(fronts)) < share_given) & ~is_shell)[:, None], fronts, np.nan)


def _photographed(colors: Array, random: np.random.Generator) -> Array:
    """An object's mean colour takes in its other parts and its shadows, under a lamp that is seldom bright or white."""
    count = len(colors)
    muddied = colors + random.uniform(0, 0.55, (count, 1)) * (colors.mean(0) * random.uniform(0.5, 1) - colors)
    gray = muddied.mean(1, keepdims=True)
    faded = gray + random.uniform(0.5, 1) * (muddied - gray)
    warmth = random.uniform(-0.03, 0.14) + random.normal(0, 0.02, (count, 1))
    light = random.uniform(0.65, 1.05) * random.lognormal(0, 0.12, (count, 1)) * (1 + warmth * np.array([1, 0, -1]))
    return np.clip(faded * light + random.normal(0, 2, colors.shape), 0, 255)


def _centroids(room: Scene, boxes: Boxes, random: np.random.Generator) -> Array:
    """A scanner sees tops and fronts. Seats and beds are the exception, as most of their surface is at the back."""
    fronts = np.array([(*(item.front or (0, 0)), 0) for item in room.objects], float)
    has_back = np.array([(item.label or "").endswith(("chair", "couch", "bed", "toilet")) for item in room.objects])
    lean = fronts * np.where(has_back, -0.1, 0.1)[:, None] + np.array([0, 0, 0.1])
    return boxes.center + boxes.size * (lean + random.normal(0, 0.06, lean.shape))
