"""A piece of furniture with all that goes with it: what is on it, under it, beside it and around it."""

import math
import random
from collections.abc import Iterator
from typing import NamedTuple

from larc.synthetic.varied.catalogue import PAINTS, Amounts, catalogue

_SAME_MAKE = 0.7  # the chance that a thing matches the last of its kind in the room
_SIZE_SPREAD, _SIDE_SPREAD, _COLOR_SPREAD = 0.12, 0.12, 14
_SEAT_HEIGHT = 0.6  # of a seat or a bed, as a share of its box
_SOFT = ("cloth", "linen")
_PUSHED_ASIDE = 0.2  # the chance that a seat was left anyhow
_TOUCH = 0.02  # metres by which boxes may overlap

Vector = tuple[float, float, float]


class Piece(NamedTuple):
    name: str
    size: Vector  # width, depth and height
    color: Vector
    x: float = 0.0
    y: float = 0.0
    z: float = 0.0  # of its underside
    yaw: float = 0.0  # at 0, it faces +y

    def moved(self, x: float, y: float, z: float = 0.0, yaw: float = 0.0) -> Piece:
        """Turned about the origin, and then shifted."""
        cos, sin = math.cos(yaw), math.sin(yaw)
        turned_x, turned_y = cos * self.x - sin * self.y, sin * self.x + cos * self.y
        return Piece(self.name, self.size, self.color, x + turned_x, y + turned_y, self.z + z, self.yaw + yaw)

    def reach(self) -> tuple[float, float]:
        """Half its extent along x and y."""
        cos, sin = abs(math.cos(self.yaw)), abs(math.sin(self.yaw))
        return (cos * self.size[0] + sin * self.size[1]) / 2, (sin * self.size[0] + cos * self.size[1]) / 2

    def hits(self, other: Piece) -> bool:
        if min(self.z + self.size[2] - other.z, other.z + other.size[2] - self.z) < _TOUCH:
            return False
        (own_x, own_y), (other_x, other_y) = self.reach(), other.reach()
        return min(own_x + other_x - abs(self.x - other.x), own_y + other_y - abs(self.y - other.y)) > _TOUCH


class Furnisher:
    """Makes one room's furniture, of which much is bought in sets."""

    def __init__(self, chance: random.Random) -> None:
        self.chance = chance
        self._latest: dict[str, Piece] = {}

    def counts(self, amounts: Amounts) -> Iterator[tuple[str, int]]:
        for name, mean in amounts.items():
            if count := int(mean * self.chance.uniform(0.5, 1.5) + self.chance.random()):
                yield name, count

    def color(self, finish: str) -> Vector:
        paint, shade = PAINTS[self.chance.choice(catalogue().finishes[finish].split())], self.chance.gauss(1, 0.1)
        red, green, blue = (shade * part + self.chance.gauss(0, _COLOR_SPREAD / 2) for part in paint)
        return red, green, blue

    def arrangement(self, name: str) -> list[Piece]:
        """The thing itself comes first, with its footprint about the origin and its underside at 0."""
        thing, host = catalogue().things[name], self._piece(name)
        pieces, companions = [host], list[Piece]()
        places = (
            (thing.inside, self._inside),
            (thing.on, self._on),
            (thing.under, self._under),
            (thing.around, self._around),
            (thing.before, self._before),
            (thing.beside, self._beside),
            (thing.above, self._above),
        )
        for amounts, place in places:
            for other, count in self.counts(amounts):
                for index in range(count):
                    first, *rest = self.arrangement(other)
                    spot = place(host, first, index, count)
                    if not any(map((first := first.moved(*spot)).hits, companions)):
                        companions.append(first)
                        pieces += [first, *(piece.moved(*spot) for piece in rest)]
        return pieces

    def _piece(self, name: str) -> Piece:
        chance, thing = self.chance, catalogue().things[name]
        if name not in self._latest or chance.random() > _SAME_MAKE:
            scale = chance.lognormvariate(0, _SIZE_SPREAD)
            width, depth, height = thing.size
            # Furniture is made to suit people's height, and varies most in width.
            spread = _SIDE_SPREAD * (1 if thing.faces and width < 0.8 else 2)
            size = (
                width * scale * chance.lognormvariate(0, spread),
                depth * scale * chance.lognormvariate(0, _SIDE_SPREAD),
                height * chance.lognormvariate(0, _SIDE_SPREAD) * (scale if height < 1.5 else 1),
            )
            self._latest[name] = Piece(name, size, self.color(thing.finish))
        return self._latest[name]

    def _along(self, width: float, index: int, count: int) -> float:
        """Evenly spread over a width, more or less."""
        stray = 0.35 if count == 1 else 0.12
        return width * ((index + 0.5 + self.chance.uniform(-stray, stray)) / count - 0.5)

    def _on(self, host: Piece, piece: Piece, index: int, count: int) -> tuple[float, ...]:
        things, room = catalogue().things, max(host.size[1] - piece.size[1], 0) / 2
        height = host.size[2] * (_SEAT_HEIGHT if things[host.name].finish in _SOFT else 1)
        if things[piece.name].faces and piece.size[2] > 0.1:
            return self._along(host.size[0], index, count), -room * self.chance.uniform(0.5, 1), height, self._askew()
        across = max(host.size[0] - piece.size[0], 0) / 2
        return self.chance.uniform(-across, across), self.chance.uniform(-room, room), height, self._askew()

    def _inside(self, host: Piece, piece: Piece, index: int, count: int) -> tuple[float, ...]:
        headroom, across = max(host.size[2] - piece.size[2], 0), max(host.size[0] - piece.size[0], 0) / 2
        if host.size[2] < 1.2:  # sunk into its top
            return self._along(host.size[0], index, count), 0, headroom + 0.03
        return self.chance.uniform(-across, across), 0, headroom * self.chance.randrange(1, 10, 2) / 10

    def _under(self, host: Piece, piece: Piece, index: int, count: int) -> tuple[float, ...]:
        return self.chance.uniform(-0.4, 0.4) * host.size[0], self.chance.uniform(-0.2, 0.45) * host.size[1]

    def _above(self, host: Piece, piece: Piece, index: int, count: int) -> tuple[float, ...]:
        height = max(catalogue().things[piece.name].hung, host.size[2]) + self.chance.uniform(0, 0.25)
        return self._along(max(host.size[0], count * piece.size[0]), index, count), _backs_level(host, piece), height

    def _beside(self, host: Piece, piece: Piece, index: int, count: int) -> tuple[float, ...]:
        side = self.chance.choice((-1, 1)) if count == 1 else (-1) ** index
        apart = (host.size[0] + piece.size[0]) / 2 + self.chance.uniform(0.02, 0.25)
        things = catalogue().things
        return side * apart, _backs_level(host, piece), things[piece.name].hung - things[host.name].hung

    def _before(self, host: Piece, piece: Piece, index: int, count: int) -> tuple[float, ...]:
        is_seat = catalogue().things[piece.name].faces
        gap = self.chance.uniform(-0.3, 0.3) if is_seat else self.chance.uniform(0.1, 0.5)
        ahead = (host.size[1] + piece.size[1]) / 2 + gap
        return self._along(host.size[0], index, count), ahead, 0, math.pi + is_seat * self._askew(0.3)

    def _around(self, host: Piece, piece: Piece, index: int, count: int) -> tuple[float, ...]:
        """Along both long sides, and then at the ends."""
        width, depth, _ = host.size
        per_side = max(min(count // 2, int(width / piece.size[0] / 1.15)), 1)
        out, side = piece.size[1] / 2 + self.chance.uniform(-0.3, 0.2), (-1) ** index
        if index >= 2 * per_side:
            return side * (width / 2 + out), 0, 0, side * math.pi / 2 + self._askew(0.2)
        facing = math.pi * (side > 0) + self._askew(0.2)
        return self._along(width, index // 2, per_side), side * (depth / 2 + out), 0, facing

    def _askew(self, spread: float = 0.12) -> float:
        return self.chance.gauss(0, spread * (4 if self.chance.random() < _PUSHED_ASIDE else 1))


def _backs_level(host: Piece, piece: Piece) -> float:
    return (piece.size[1] - host.size[1]) / 2
