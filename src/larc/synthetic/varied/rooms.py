"""Rooms of many kinds, exactly as they are. `sensing` makes of them what a scanner or a detector would."""

import math
import random
from typing import Any

from larc.scene.scene import Scene
from larc.synthetic.varied.arrangements import Furnisher, Piece
from larc.synthetic.varied.catalogue import catalogue

_TRIES = 12
_MOST_PIECES = 64
_WALL = 0.1  # metres thick
_IN_A_CORNER, _IN_A_ROW, _AJAR = 0.25, 0.45, 0.3  # chances
_QUARTER = math.pi / 2


def varied_room(seed: int) -> Scene:
    """A home's, an office's or a workplace's room, with labels and colours. Only what has a front is given one."""
    chance = random.Random(f"varied room {seed}")
    kind = chance.choice(list(catalogue().rooms.values()))
    width, depth = (kind.side * chance.uniform(0.75, 1.3) for _ in range(2))
    floor = _Floor(width, depth, chance)
    wanted = [(*its, False) for its in floor.furnisher.counts(kind.walls)]
    wanted += [(*its, True) for its in floor.furnisher.counts(kind.free)]
    for name, count, stands_free in sorted(wanted, key=lambda its: -math.prod(catalogue().things[its[0]].size)):
        floor.furnish(name, count, stands_free)
    objects = [_record(piece) for piece in floor.pieces + floor.shell()]
    chance.shuffle(objects)
    return Scene.from_dict({"id": f"varied{seed}", "objects": objects}, up="z", units="m")


class _Floor:
    """A rectangle about the origin, and what has been put on it."""

    def __init__(self, width: float, depth: float, chance: random.Random) -> None:
        self.sides, self.chance, self.furnisher = (width, depth), chance, Furnisher(chance)
        self.pieces: list[Piece] = []

    def furnish(self, name: str, count: int, stands_free: bool) -> None:
        chance, thing = self.chance, catalogue().things[name]
        in_a_row, spacing = chance.random() < _IN_A_ROW, chance.choice((0.03, 0.1, 0.3, 0.8))
        previous = None
        for _ in range(count):
            group = self.furnisher.arrangement(name)
            if name == "door" and chance.random() < _AJAR:
                group[0] = _swung_open(group[0], chance.uniform(0.6, 1.7))
            for attempt in range(_TRIES):
                if in_a_row and previous and attempt < 2:
                    spot = _next_in_row(previous, group, (-1) ** attempt, spacing)
                else:
                    spot = self._free_spot(group[0]) if stands_free else self._wall_spot(group[0])
                lift = thing.hung * chance.uniform(0.85, 1.15)
                first, *rest = (piece.moved(spot[0], spot[1], lift, spot[2]) for piece in group)
                if self._has_room_for(first):
                    self.pieces += [first, *filter(self._has_room_for, rest)]
                    previous = first if first.yaw == spot[2] else None
                    break

    def shell(self) -> list[Piece]:
        height, paint = self.chance.uniform(2.3, 3), self.furnisher.color("paint")
        pieces = [Piece("floor", (*self.sides, _WALL), self.furnisher.color("board"), z=-_WALL)]
        for wall in range(4):
            length, across = self.sides[wall % 2], self.sides[1 - wall % 2]
            piece = Piece("wall", (length, _WALL, height), paint, y=-(across + _WALL) / 2)
            pieces.append(piece.moved(0, 0, 0, wall * _QUARTER))
        return pieces

    def _wall_spot(self, piece: Piece) -> tuple[float, float, float]:
        wall = self.chance.randrange(4)
        room = max(self.sides[wall % 2] - piece.size[0], 0) / 2
        along = self.chance.uniform(-room, room)
        if self.chance.random() < _IN_A_CORNER:
            along = math.copysign(room - self.chance.uniform(0, 0.2), along)
        at_wall = Piece("", piece.size, piece.color, along, (piece.size[1] - self.sides[1 - wall % 2]) / 2)
        placed = at_wall.moved(0, 0, 0, wall * _QUARTER)
        return placed.x, placed.y, placed.yaw

    def _free_spot(self, piece: Piece) -> tuple[float, float, float]:
        x, y = (side * self.chance.uniform(-0.3, 0.3) for side in self.sides)
        is_large = piece.size[0] > 1
        return x, y, self.chance.randrange(4) * _QUARTER + self.chance.gauss(0, 0.04 if is_large else 0.4)

    def _has_room_for(self, piece: Piece) -> bool:
        (reach_x, reach_y), (width, depth) = piece.reach(), self.sides
        is_inside = max(abs(piece.x) + reach_x - width / 2, abs(piece.y) + reach_y - depth / 2) < _WALL
        return is_inside and len(self.pieces) < _MOST_PIECES and not any(map(piece.hits, self.pieces))


def _next_in_row(previous: Piece, group: list[Piece], side: int, spacing: float) -> tuple[float, float, float]:
    half_width = max(abs(piece.x) + piece.reach()[0] for piece in group)
    along, ahead = side * (previous.size[0] / 2 + spacing + half_width), (group[0].size[1] - previous.size[1]) / 2
    placed = group[0]._replace(x=along, y=ahead).moved(previous.x, previous.y, 0, previous.yaw)
    return placed.x, placed.y, previous.yaw


def _swung_open(door: Piece, angle: float) -> Piece:
    half = door.size[0] / 2
    return door._replace(name="open door", x=half).moved(-half, 0, 0, angle)


def _record(piece: Piece) -> dict[str, Any]:
    name = piece.name.removeprefix("open ")
    thing = catalogue().things.get(name)
    record = {
        "label": (thing and thing.label) or name,
        "center": (piece.x, piece.y, piece.z + piece.size[2] / 2),
        "size": piece.size,
        "yaw": piece.yaw,
        "color": [min(max(part, 0), 255) for part in piece.color],
    }
    if name == "wall" or (thing and thing.faces):
        record["front"] = -math.sin(piece.yaw), math.cos(piece.yaw)
    if name == "door":
        record["state"] = "closed" if piece.name == name else "open"
    return record
