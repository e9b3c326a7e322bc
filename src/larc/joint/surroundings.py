"""Each object with its nearest neighbours, with traits that do not change when the room is moved or turned."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from larc.joint.objects import neighbours_of
from larc.scene.geometry import Array, Boxes, turn
from larc.scene.scene import Scene

COMPANY = 16  # an object and its neighbours
TRAITS, BEARINGS = 20, 19

_PACKING = (("<f4", (7,)), ("<i2", (COMPANY,)), ("<f2", (COMPANY,)), ("<f2", (TRAITS,)), ("<f2", (COMPANY, BEARINGS)))
_FAR = 100.0  # metres; the distance of the neighbours that a small room lacks
_THINNEST = 0.02
_REACHES = (0.15, 0.5, 1.5)  # metres over which closeness fades
_RESTING = 0.15  # metres between one thing's bottom and another's top
_COLOR_GAIN, _HUE_GAIN = 4, 12  # they bring each to about the size of the other traits


class Surroundings(NamedTuple):
    boxes: Array  # [N, 7]: the centre, from the middle of the room; the size; and the yaw
    company: Array  # [N, COMPANY], positions in the scene: the object's own, then the nearest first
    distances: Array  # [N, COMPANY]
    traits: Array  # [N, TRAITS], of each object alone
    bearings: Array  # [N, COMPANY, BEARINGS], of each in its company, from the object

    @classmethod
    def of(cls, room: Scene, names: list[str]) -> Surroundings:
        """`names` are the objects' labels, or the best guesses at them."""
        boxes, own = room.boxes, np.arange(len(room))[:, None]
        boxes = Boxes(boxes.center - boxes.center.mean(0), np.maximum(boxes.size, _THINNEST), boxes.yaw)
        nearest, distances = neighbours_of(boxes)
        nearest = np.hstack([own, nearest, own.repeat(COMPANY, 1)])
        distances = np.hstack([np.full(own.shape, -1), distances, np.full((len(room), COMPANY), _FAR)])
        order = distances.argsort(1, kind="stable")[:, :COMPANY]
        company, distances = (np.take_along_axis(its, order, 1) for its in (nearest, distances.clip(0, _FAR)))
        kinds = np.unique(names, return_inverse=True)[1]
        rows = np.column_stack([boxes.center, room.boxes.size, boxes.yaw])
        return cls(rows, company, distances, _traits(room, boxes, kinds), _bearings(boxes, kinds, company, distances))

    def packed(self) -> list[bytes]:
        return [array.astype(kind).tobytes() for array, (kind, _) in zip(self, _PACKING, strict=True)]

    @classmethod
    def joined(cls, rooms: Sequence[list[bytes]]) -> Surroundings:
        """From many rooms' `packed` forms, with the objects numbered through them all."""
        boxes, company, *others = (
            np.frombuffer(b"".join(parts), kind).reshape(-1, *shape)
            for parts, (kind, shape) in zip(zip(*rooms, strict=True), _PACKING, strict=True)
        )
        starts = np.arange(len(company)) - company[:, 0]
        return cls(boxes, company + starts[:, None], *others)

    def boxes_of(self, objects: Array) -> Boxes:
        rows = self.boxes[objects]
        return Boxes(rows[:, :3], rows[:, 3:6], rows[:, 6])

    @property
    def is_present(self) -> Array:
        return self.distances < _FAR


def _traits(room: Scene, boxes: Boxes, kinds: Array) -> Array:
    has_color = np.array([[item.color is not None] for item in room.objects])
    color = np.array([item.color or (0, 0, 0) for item in room.objects]) / 255
    brightness, alike = color.mean(1, keepdims=True), np.bincount(kinds)[kinds]
    hue = color - brightness

    def against_kind(values: Array) -> Array:
        return values - np.bincount(kinds, values)[kinds] / alike

    in_room = np.hstack([_COLOR_GAIN * brightness, _HUE_GAIN * hue])
    in_room -= (in_room * has_color).sum(0) / max(has_color.sum(), 1)  # lighting differs between rooms
    colors = np.hstack([_COLOR_GAIN * (brightness - 0.5), _HUE_GAIN * hue, in_room]) * has_color
    sides = np.log(np.column_stack([np.sort(boxes.size[:, :2]), boxes.size[:, 2]]))
    floor, radius = np.quantile(boxes.bottom, 0.1), np.hypot(*boxes.center[:, :2].T)
    others = (
        *(boxes.bottom - floor, boxes.top - floor, np.log(alike), alike == 1, against_kind(sides.sum(1))),
        *(against_kind(colors[:, 0]), 2 * radius / (radius.max() + _THINNEST) - 1, np.tanh(against_kind(radius))),
    )
    return np.column_stack([colors, sides, np.full(len(boxes), np.log1p(radius.max()) - 1), *others]).clip(-4, 4)


def _bearings(boxes: Boxes, kinds: Array, company: Array, distances: Array) -> Array:
    own, other = boxes[:, None], boxes[company]
    offset = other.center - own.center
    span = np.hypot(offset[..., 0], offset[..., 1]) + _THINNEST
    # Left and right are as seen from the middle of the room; and from before the broad side that faces the middle.
    middle = (own.center + other.center) / 2
    from_middle = turn(offset, -np.arctan2(middle[..., 1], middle[..., 0]))
    depth, width = np.sort(own.size[..., :2]).transpose(2, 0, 1)
    across = own.yaw + np.pi / 2 * (own.size[..., 0] > own.size[..., 1])
    from_front = turn(offset, -across - np.pi * (turn(own.center, -across)[0] < 0))
    is_alike = kinds[company][:, :, None] == kinds[company][:, None]
    theirs = company[company]  # [N, COMPANY, COMPANY]: each neighbour's own company
    is_rival = (
        (kinds[theirs] == kinds[:, None, None]) & (theirs != company[:, :1, None]) & (theirs != company[..., None])
    )
    return np.stack(
        [
            np.broadcast_to(np.arange(COMPANY) == 0, company.shape),
            *(np.exp(-distances / reach) for reach in _REACHES),
            *(np.exp(-np.abs(gap) / _RESTING) for gap in (own.bottom - other.top, other.bottom - own.top)),
            *(np.tanh(2 * rise) for rise in (offset[..., 2], other.top - own.top, other.bottom - own.bottom)),
            *(np.exp(-2 * span / its.size[..., :2].max(-1)) for its in (own, other)),  # one is over the other
            *(along / span for along in from_middle),
            *(along / span * (1 - depth / width) for along in from_front),
            np.cos(np.pi * from_front[0] / span),  # in line with it, or askew
            is_alike[:, 0],
            np.log1p(np.tril(is_alike[:, :, 1:], -2).sum(2)),  # of its kind that are nearer to the object
            np.log1p((is_rival & (distances[company] < distances[..., None])).sum(2)),  # and the other way round
        ],
        -1,
    )
