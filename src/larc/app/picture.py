"""A picture of the room with the answer marked: from above, and in perspective."""

from __future__ import annotations

import io
import textwrap
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib.collections import PolyCollection
from matplotlib.colors import to_rgba
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from larc.errors import LarcError
from larc.files import write_whole
from larc.scene.geometry import Array, turn
from larc.scene.scene import Scene

if TYPE_CHECKING:
    from larc.reasoning.answer import Answer

_FORMATS = ("png", "jpg", "jpeg", "svg", "pdf")
_COLORS = {"target": "#009e73", "contender": "#e69f00", "anchor": "#0072b2", "other": "#8a8a8a"}
_MOST_CAPTIONS = 60
_FACES = [[0, 1, 5, 4], [1, 2, 6, 5], [2, 3, 7, 6], [3, 0, 4, 7], [4, 5, 6, 7]]


def check_picture_path(path: Path) -> None:
    if path.suffix[1:].lower() not in _FORMATS:
        raise LarcError(f"{path}: a picture's name must end in one of .{', .'.join(_FORMATS)}")


def draw(scene: Scene, answer: Answer, path: Path) -> None:
    check_picture_path(path)
    marked = dict.fromkeys(answer.anchors, "anchor") | dict.fromkeys(answer.contenders, "contender")
    marked |= {answer.best: "target"} if answer.object else {}
    roles = [marked.get(item.id, "other") for item in scene.objects]

    figure = Figure((12, 6.4), dpi=110, layout="constrained")
    above, oblique = figure.subplots(1, 2)
    _draw_from_above(above, scene, roles)
    _draw_oblique(oblique, scene, roles)
    outcome = f"{answer.status}: object {answer.best}, probability {answer.probability:.2f}" if answer.object else f"not found: {answer.reason}"
    figure.suptitle(f"{textwrap.fill(textwrap.shorten(answer.text, 300), 120)}\n{outcome}", parse_math=False)
    handles = [Patch(color=color, label=role) for role, color in _COLORS.items() if role in roles]
    figure.legend(handles=handles, loc="outside lower center", ncols=4, frameon=False)
    content = io.BytesIO()
    figure.savefig(content, format=path.suffix[1:].lower())
    write_whole(path, content.getvalue())


def _draw_from_above(axes: Any, scene: Scene, roles: list[str]) -> None:
    boxes = scene.boxes
    order = np.lexsort((boxes.top, [role != "other" for role in roles]))
    _add_polygons(axes, boxes.corners()[order], [roles[position] for position in order])
    captioned: list[Array] = []
    line = np.ptp(boxes.corners(), axis=(0, 1)).max() / 45
    for position in order[::-1]:
        item, role = scene.objects[position], roles[position]
        if role != "other" or (len(scene) <= _MOST_CAPTIONS and item.label not in ("wall", "floor", "ceiling")):
            spot = boxes.center[position, :2].copy()
            while any((np.abs(spot - other) < (5 * line, line)).all() for other in captioned):
                spot[1] -= line / 2  # things stand on each other, and so would their captions
            captioned.append(spot)
            style = {"size": 7, "color": "#444444"} if role == "other" else {"size": 9, "weight": "bold"}
            axes.text(*spot, f"{item.label or ''} {item.id}"[:40].strip(), ha="center", va="center", parse_math=False, **style)
        if len(captioned) >= _MOST_CAPTIONS:
            break
    axes.set(xlabel="x (m)", ylabel="y (m)")


def _draw_oblique(axes: Any, scene: Scene, roles: list[str]) -> None:
    boxes = scene.boxes
    across, away = (np.tile(part, 2) for part in turn(boxes.corners(), np.radians(-25) - np.median(boxes.yaw)))
    heights = np.repeat(np.stack([boxes.bottom, boxes.top], 1), 4, 1)
    faces = np.stack([across, 0.6 * away + 0.8 * heights], -1)[:, _FACES].reshape(-1, 4, 2)
    face_roles = np.repeat(roles, len(_FACES))
    order = np.lexsort((-away[:, _FACES].mean(-1).ravel(), face_roles != "other"))
    _add_polygons(axes, faces[order], face_roles[order].tolist(), opacity=0.4)
    axes.set_axis_off()


def _add_polygons(axes: Any, outlines: Array, roles: list[str], opacity: float = 1.0) -> None:
    fills = [to_rgba(_COLORS[role], opacity * (0.12 if role == "other" else 0.6)) for role in roles]
    edges = [to_rgba(_COLORS[role], 0.6 if role == "other" else 1) for role in roles]
    axes.add_collection(PolyCollection(list(outlines), facecolors=fills, edgecolors=edges, linewidths=0.7))
    axes.autoscale_view()
    axes.set_aspect("equal")
