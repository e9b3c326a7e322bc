"""A room as the pages draw it: in metres with z up, about its middle. Ids are text, which JavaScript keeps whole."""

import base64
from typing import Any

import numpy as np

from larc.language.lexicon import BACKDROPS
from larc.scene.geometry import Array
from larc.scene.names import NO_GUESSES, Guesses, caption
from larc.scene.objects import SceneObject
from larc.scene.scene import Scene

_MOST_POINTS = 250_000
# Metres. An unlabelled box that is thinner, broader and longer than these is a wall, a floor or a ceiling.
_SHELL_THICKNESS, _SHELL_BREADTH, _SHELL_LENGTH = 0.4, 1.4, 2.2


def room_data(
    scene: Scene, guesses: Guesses = NO_GUESSES, with_points: bool = True, middle: Array | None = None
) -> dict[str, Any]:
    """`middle` is the point to take for the origin, in place of the room's own."""
    boxes, middle = scene.boxes, room_middle(scene) if middle is None else middle
    rows = np.column_stack([boxes.center - middle, boxes.size, boxes.yaw]).round(3).tolist()
    data: dict[str, Any] = {
        "id": scene.id,
        "objects": [_object_data(item, box, guesses) for item, box in zip(scene.objects, rows, strict=True)],
        "regions": [
            {"name": name, "outline": (outline - middle[:2]).round(3).tolist()} for name, outline in _outlines(scene)
        ],
    }
    if scene.points and with_points:
        shown = scene.points.without_ceiling().sample(_MOST_POINTS)
        data["points"] = base64.b64encode((shown.xyz - middle).astype("<f4").tobytes()).decode()
        data["colors"] = None if shown.rgb is None else base64.b64encode(shown.rgb.tobytes()).decode()
    return data


def room_middle(scene: Scene) -> Array:
    return (scene.boxes.center.min(0) + scene.boxes.center.max(0)) / 2 if scene.objects else np.zeros(3)


def _object_data(item: SceneObject, box: list[float], guesses: Guesses) -> dict[str, Any]:
    guess = guesses.get(item.id)
    return {
        "id": str(item.id),
        "name": caption(item, guesses),
        "kind": item.label or (f"{guess.name}?" if guess else "object"),
        "box": box,
        "color": item.color and [round(channel) for channel in item.color],
        "isShell": _is_shell(item.label, box[3:6]),
    }


def _is_shell(label: str | None, size: list[float]) -> bool:
    if label:
        return not BACKDROPS.isdisjoint(label.lower().replace("_", " ").removesuffix(" face").split()[-1:])
    thickness, breadth, length = sorted(size)
    return thickness < _SHELL_THICKNESS and breadth > _SHELL_BREADTH and length > _SHELL_LENGTH


def _outlines(scene: Scene) -> list[tuple[str, Array]]:
    """A region that only its objects name is the rectangle round them."""
    outlines = [(its.name, np.array([scene.axes.level(corner) for corner in its.polygon])) for its in scene.regions]
    for name in sorted({item.region for item in scene.objects if item.region} - {its.name for its in scene.regions}):
        corners = scene.boxes[np.array([item.region == name for item in scene.objects])].corners().reshape(-1, 2)
        (west, south), (east, north) = corners.min(0), corners.max(0)
        outlines.append((name, np.array([[west, south], [east, south], [east, north], [west, north]])))
    return outlines
