"""The things, rooms and colours that varied rooms are made of."""

from functools import cache
from pathlib import Path

import msgspec

_FURNISHINGS = Path(__file__).parents[2] / "bundled" / "furnishings.toml"

# What each colour word calls to mind, as sRGB
PAINTS = {
    "black": (32, 32, 34),
    "white": (228, 226, 220),
    "gray": (122, 122, 122),
    "silver": (172, 174, 178),
    "brown": (112, 74, 44),
    "tan": (198, 168, 124),
    "red": (168, 42, 40),
    "orange": (224, 124, 40),
    "yellow": (224, 198, 62),
    "green": (66, 124, 62),
    "blue": (52, 86, 156),
    "purple": (108, 62, 140),
    "pink": (226, 142, 168),
}

Amounts = dict[str, float]  # how many of each thing, on average


class Thing(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    size: tuple[float, float, float]
    finish: str
    label: str = ""  # if not its name
    faces: bool = False
    hung: float = 0.0
    on: Amounts = {}
    inside: Amounts = msgspec.field(default={}, name="in")
    under: Amounts = {}
    above: Amounts = {}
    beside: Amounts = {}
    before: Amounts = {}
    around: Amounts = {}


class RoomKind(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    side: float
    walls: Amounts
    free: Amounts


class Catalogue(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    finishes: dict[str, str]
    things: dict[str, Thing]
    rooms: dict[str, RoomKind]


@cache
def catalogue() -> Catalogue:
    return msgspec.toml.decode(_FURNISHINGS.read_bytes(), type=Catalogue)
