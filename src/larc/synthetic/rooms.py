"""Generated rooms, furnished with ordinary things of ordinary sizes. The figures are model-labelled."""

import math
import random
from typing import Any, NamedTuple

import numpy as np

from larc.scene.geometry import turn
from larc.scene.scene import Scene

_WOOD, _WHITE, _BLACK, _GRAY = (135, 100, 70), (205, 202, 195), (45, 43, 42), (125, 122, 118)
_BLUE, _RED, _GREEN = (60, 80, 135), (150, 55, 50), (75, 105, 60)
_HEIGHT, _WALL = 2.5, 0.14

# Width, depth, height, and the colours that it comes in.
_CATALOGUE = {
    "bed": (1.5, 2.05, 0.62, (_WHITE, _BLUE)),
    "book": (0.24, 0.18, 0.05, (_RED, _BLUE, _WHITE)),
    "bookshelf": (0.9, 0.35, 1.85, (_WOOD,)),
    "cabinet": (0.85, 0.5, 0.95, (_WOOD, _WHITE)),
    "chair": (0.54, 0.56, 0.86, (_BLACK, _WOOD, _BLUE, _RED)),
    "coffee table": (1.05, 0.58, 0.43, (_WOOD,)),
    "couch": (2.0, 0.92, 0.84, (_GRAY, _BLUE)),
    "desk": (1.4, 0.7, 0.76, (_WOOD, _WHITE)),
    "door": (0.92, 0.12, 2.05, (_WOOD, _WHITE)),
    "lamp": (0.3, 0.3, 0.55, (_WHITE,)),
    "monitor": (0.55, 0.18, 0.44, (_BLACK,)),
    "nightstand": (0.5, 0.44, 0.58, (_WOOD,)),
    "picture": (0.7, 0.05, 0.52, (_GRAY, _GREEN, _RED)),
    "pillow": (0.55, 0.38, 0.2, (_WHITE, _RED)),
    "plant": (0.5, 0.5, 1.1, (_GREEN,)),
    "table": (1.4, 0.85, 0.75, (_WOOD,)),
    "trash can": (0.36, 0.28, 0.4, (_BLACK, _GRAY)),
    "whiteboard": (1.8, 0.06, 1.1, (_WHITE,)),
    "window": (1.3, 0.16, 1.25, (_GRAY,)),
}


class _Piece(NamedTuple):
    """Placed in its group, whose back is at y = 0 and which faces +y."""

    label: str
    x: float = 0.0
    y: float = 0.0  # of the piece's back
    z: float = 0.0  # of its underside
    faces_back: bool = False


def _pair(label: str, x: float, y: float = 0.0, z: float = 0.0, faces_back: bool = False) -> list[_Piece]:
    return [_Piece(label, side * x, y, z, faces_back) for side in (-1, 1)]


_GROUPS = {
    "bed": [
        _Piece("bed"),
        *_pair("nightstand", 1.1),
        *_pair("pillow", 0.35, 0.1, 0.62),
        _Piece("lamp", 1.1, 0.07, 0.58),
    ],
    "desk": [_Piece("desk"), _Piece("monitor", 0.15, 0.1, 0.76), _Piece("chair", 0, 0.78, faces_back=True)],
    "sofa": [
        _Piece("couch"),
        _Piece("coffee table", 0, 1.35),
        _Piece("book", 0.2, 1.55, 0.43),
        _Piece("picture", z=1.35),
    ],
    "dining": [*_pair("chair", 0.36), _Piece("table", 0, 0.62), *_pair("chair", 0.36, 1.53, faces_back=True)],
    "cabinet": [_Piece("cabinet"), _Piece("lamp", -0.2, 0.1, 0.95), _Piece("book", 0.2, 0.2, 0.95)],
    "window": [_Piece("window", z=0.9)],
    "whiteboard": [_Piece("whiteboard", z=0.9)],
    "picture": [_Piece("picture", z=1.35)],
    **{label: [_Piece(label)] for label in ("door", "bookshelf", "plant", "trash can")},
}
_PLANS = (
    ("bed", "desk", "door", "window", "cabinet", "bookshelf", "trash can", "trash can", "picture", "picture", "plant"),
    (
        "dining",
        "desk",
        "desk",
        "door",
        "window",
        "whiteboard",
        "bookshelf",
        "cabinet",
        "trash can",
        "trash can",
        "plant",
    ),
    ("sofa", "dining", "desk", "door", "window", "bookshelf", "cabinet", "plant", "plant", "picture", "trash can"),
)


def generate_room(seed: int = 0) -> Scene:
    """A bedroom, an office or a living room, with labels, colours and fronts. A seed always gives the same room."""
    chance = random.Random(seed)
    width, depth = chance.uniform(5.5, 7.5), chance.uniform(5.0, 6.5)
    objects = _shell(width, depth)
    taken: list[tuple[np.ndarray, np.ndarray]] = []
    for group in _PLANS[seed % len(_PLANS)]:
        for _ in range(100):
            pieces = _place(_GROUPS[group], group == "dining", width, depth, chance)
            centers, halves = (np.array([piece[key][:2] for piece in pieces]) for key in ("center", "size"))
            low, high = (centers - halves / 2).min(0), (centers + halves / 2).max(0)
            is_inside = (low > -0.01).all() and (high < (width + 0.01, depth + 0.01)).all()
            if is_inside and not any((low < top + 0.2).all() and (high > bottom - 0.2).all() for bottom, top in taken):
                taken.append((low, high))
                objects += pieces
                break
    chance.shuffle(objects)
    rounded = [
        {key: value if key == "label" else np.round(value, 3) + 0 for key, value in item.items()} for item in objects
    ]
    return Scene.from_dict({"id": f"room{seed}", "objects": rounded})


def _shell(width: float, depth: float) -> list[dict[str, Any]]:
    walls = [((width / 2, y), (width, _WALL)) for y in (-_WALL / 2, depth + _WALL / 2)]
    walls += [((x, depth / 2), (_WALL, depth)) for x in (-_WALL / 2, width + _WALL / 2)]
    floor = {"label": "floor", "center": (width / 2, depth / 2, -0.04), "size": (width, depth, 0.08), "color": _GRAY}
    return [floor] + [
        {"label": "wall", "center": (*center, _HEIGHT / 2), "size": (*size, _HEIGHT), "color": _WHITE}
        for center, size in walls
    ]


def _place(
    pieces: list[_Piece], stands_free: bool, width: float, depth: float, chance: random.Random
) -> list[dict[str, Any]]:
    """The group with its back to a random wall."""
    wall = chance.randrange(4)
    corner = ((0, 0), (width, 0), (width, depth), (0, depth))[wall]
    along, out = chance.uniform(0, (width, depth)[wall % 2]), chance.uniform(1.2, 2.2) * stands_free
    placed = []
    for piece in pieces:
        wide, deep, tall, colors = _CATALOGUE[piece.label]
        wide, deep, tall = (
            wide * chance.uniform(0.92, 1.08),
            deep * chance.uniform(0.94, 1.06),
            tall * chance.uniform(0.98, 1.02),
        )
        x, y = turn(np.array([along + piece.x, out + piece.y + deep / 2]), wall * math.pi / 2)
        placed.append({
            "label": piece.label,
            "center": (corner[0] + x, corner[1] + y, piece.z + tall / 2),
            "size": (deep, wide, tall) if wall % 2 else (wide, deep, tall),
            "color": [channel + chance.randint(-8, 8) for channel in chance.choice(colors)],
            "front": turn(np.array([0, -1 if piece.faces_back else 1]), wall * math.pi / 2),
        })  # fmt: skip
    return placed
