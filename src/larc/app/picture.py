"""A picture with the answer marked: of a room from above and in perspective, or of a photo with its boxes."""

from __future__ import annotations

import io
import textwrap
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib import colormaps
from matplotlib.collections import PolyCollection
from matplotlib.colors import to_rgba
from matplotlib.figure import Figure
from matplotlib.patches import Patch, Rectangle
from matplotlib.patheffects import withStroke

from larc.app.printing import value_text
from larc.errors import LarcError
from larc.files import write_whole
from larc.language.lexicon import BACKDROPS
from larc.scene.cloud import Cloud
from larc.scene.geometry import Array, turn
from larc.scene.names import NO_GUESSES, Guesses, caption
from larc.scene.photo import Photo, box_of
from larc.scene.scene import Scene

if TYPE_CHECKING:
    from larc.answers.answer import Answer, Phrase

_FORMATS = ("png", "jpg", "jpeg", "svg", "pdf")
_COLORS = {"target": "#009e73", "contender": "#e69f00", "anchor": "#0072b2", "other": "#8a8a8a"}
_ROOM_INCHES, _PHOTO_INCHES = (12, 6.4), (12, 9)
_MOST_CAPTIONS = 64
_MOST_POINTS = 150_000
_FACES = [[0, 1, 5, 4], [1, 2, 6, 5], [2, 3, 7, 6], [3, 0, 4, 7], [4, 5, 6, 7]]


def check_picture_path(path: Path) -> None:
    if path.suffix[1:].lower() not in _FORMATS:
        raise LarcError(f"{path}: a picture's name must end in one of .{', .'.join(_FORMATS)}")


def draw(scene: Scene, answer: Answer | None, path: Path, guesses: Guesses = NO_GUESSES) -> None:
    """An answer brings its own `guesses`."""
    check_picture_path(path)
    marked, title = {}, f"{scene.id}: {len(scene)} objects"
    if answer:
        guesses = answer.guesses
        mentioned = [its["id"] for its in answer.phrases if its["id"] is not None] if scene.photo else []
        marked = dict.fromkeys([*mentioned, *answer.anchors], "anchor") | dict.fromkeys(answer.contenders, "contender")
        marked |= {} if answer.region else dict.fromkeys(answer.ids, "target")
        meant = {item.id: caption(item, guesses) for item in scene.objects if marked.get(item.id) == "target"}
        named = textwrap.shorten(", ".join(meant.get(its, str(its)) for its in answer.ids), 80)
        outcome = answer.reason or f"{named}, probability {answer.probability:.2f}"
        outcome += "" if answer.value is None else f"; value: {value_text(answer.value)}"
        title = f"{textwrap.fill(textwrap.shorten(answer.text, 300), 120)}\n{answer.status}: {outcome}"
    roles = [marked.get(item.id, "other") for item in scene.objects]

    figure = Figure(_PHOTO_INCHES if scene.photo else _ROOM_INCHES, dpi=110, layout="constrained")
    if scene.photo:
        _draw_photo(figure.subplots(), scene, scene.photo, roles, answer.phrases if answer else [])
    else:
        _draw_room(figure, scene, roles, guesses)
    figure.suptitle(title, parse_math=False)
    handles = [Patch(color=color, label=role) for role, color in _COLORS.items() if role in marked.values()]
    figure.legend(handles=handles, loc="outside lower center", ncols=4, frameon=False)
    content = io.BytesIO()
    figure.savefig(content, format=path.suffix[1:].lower())
    write_whole(path, content.getvalue())


def _draw_photo(axes: Any, scene: Scene, photo: Photo, roles: list[str], phrases: list[Phrase]) -> None:
    """Each box bears the phrases that speak of it, or else its name."""
    width, height = photo.size
    axes.imshow(photo.pixels, extent=(0, width, height, 0))
    axes.set(xlim=(0, width), ylim=(height, 0))
    taken: list[tuple[float, float]] = []
    for item, role in sorted(zip(scene.objects, roles, strict=True), key=lambda its: its[1] != "other"):
        box, color, is_marked = box_of(item), _COLORS[role], role != "other"
        corner = box["xmin"], box["ymin"]
        axes.add_patch(Rectangle(corner, *item.size[:2], fill=False, color=color, linewidth=1 + 2 * is_marked))
        if not is_marked and len(scene) > _MOST_CAPTIONS:
            continue
        said = " = ".join(dict.fromkeys(its["text"] for its in phrases if its["id"] == item.id))
        text = textwrap.shorten(f"{item.id}: {said}" if said else caption(item, NO_GUESSES), 60)
        # Boxes that share a corner would share the place for a caption too.
        above = sum(abs(x - corner[0]) < width / 6 and abs(y - corner[1]) < height / 30 for x, y in taken)
        taken.append(corner)
        style = {"size": 11 if is_marked else 8, "color": "white", "bbox": {"color": color, "pad": 1.5}}
        offset = {"xytext": (2, -2 - 16 * above), "textcoords": "offset points", "va": "top"}
        axes.annotate(text, corner, parse_math=False, **offset, **style).set_in_layout(False)


def _draw_room(figure: Figure, scene: Scene, roles: list[str], guesses: Guesses) -> None:
    above, oblique = figure.subplots(1, 2)
    _draw_from_above(above, scene, roles, guesses)
    _draw_oblique(oblique, scene, roles)
    if scene.points:
        _draw_points(above, oblique, scene, scene.points)


def _draw_from_above(axes: Any, scene: Scene, roles: list[str], guesses: Guesses) -> None:
    boxes = scene.boxes
    order = np.lexsort((boxes.top, np.array(roles) != "other"))
    _add_polygons(axes, boxes.corners()[order], [roles[position] for position in order])
    _add_captions(axes, scene, roles, order[::-1], guesses)
    across, along = (f"{'-' * (axis < 0)}{'xyz'[abs(axis) - 1]} (m)" for axis in scene.axes.turn[:2])
    axes.set(xlabel=across, ylabel=along)


def _add_captions(axes: Any, scene: Scene, roles: list[str], order: Array, guesses: Guesses) -> None:
    """Marked objects first, and others where there is space."""
    line, taken = np.ptp(scene.boxes.corners(), axis=(0, 1)).max() / 42, list[tuple[Array, float]]()
    names_all = len(scene) <= _MOST_CAPTIONS and (scene.points is None or set(roles) == {"other"})
    for position in order[:_MOST_CAPTIONS]:
        item, is_marked = scene.objects[position], roles[position] != "other"
        if not is_marked and (not names_all or item.label in BACKDROPS):
            continue
        text = caption(item, guesses)[:40]
        reach = len(text) * line * (0.45 if is_marked else 0.33)
        # Things stand on each other, and so would their captions.
        spots = [scene.boxes.center[position, :2] + (0, shift * line) for shift in (0, -1.01, 1.01, -2.02)]
        free = [
            spot
            for spot in spots
            if not any((np.abs(spot - other) < (reach + its, line)).all() for other, its in taken)
        ]
        if free or is_marked:
            taken.append((spot := (free or spots)[0], reach))
            style = {"size": 9, "weight": "bold"} if is_marked else {"size": 7, "color": "#333333"}
            halo = [withStroke(linewidth=2, foreground="white")]
            axes.text(*spot, text, ha="center", va="center", parse_math=False, path_effects=halo, **style)


def _draw_oblique(axes: Any, scene: Scene, roles: list[str]) -> None:
    boxes = scene.boxes
    across, away = (np.tile(part, 2) for part in turn(boxes.corners(), _view_angle(scene)))
    heights = np.repeat(np.stack([boxes.bottom, boxes.top], 1), 4, 1)
    faces = _oblique(across, away, heights)[:, _FACES].reshape(-1, 4, 2)
    face_roles = np.repeat(roles, len(_FACES))
    order = np.lexsort((-away[:, _FACES].mean(-1).ravel(), face_roles != "other"))
    _add_polygons(axes, faces[order], face_roles[order].tolist(), opacity=0.4)
    axes.set_axis_off()


def _view_angle(scene: Scene) -> float:
    return float(np.radians(-25) - np.median(scene.boxes.yaw))


def _oblique(across: Array, away: Array, heights: Array) -> Array:
    return np.stack([across, 0.8 * away + 0.6 * heights], -1)


def _draw_points(above: Any, oblique: Any, scene: Scene, points: Cloud) -> None:
    corners = scene.boxes.corners().reshape(-1, 2)
    in_view = ((points.xyz[:, :2] > corners.min(0) - 2) & (points.xyz[:, :2] < corners.max(0) + 2)).all(1)
    shown = points[in_view].without_ceiling().sample(_MOST_POINTS)
    heights = shown.xyz[:, 2] - shown.xyz[:, 2].min()
    colors = colormaps["copper"](0.25 + heights / 3) if shown.rgb is None else (shown.rgb / 255) ** 0.7
    across, away = turn(shown.xyz, _view_angle(scene))
    size = np.clip(700 / np.ptp(shown.xyz[:, :2], axis=0).max() ** 2, 0.3, 24)
    for axes, places, nearness in (
        (above, shown.xyz, heights),
        (oblique, _oblique(across, away, shown.xyz[:, 2]), 0.8 * heights - 0.6 * away),
    ):
        order = nearness.argsort()
        axes.scatter(*places[order, :2].T, size, colors[order], linewidths=0, zorder=0, rasterized=True)


def _add_polygons(axes: Any, outlines: Array, roles: list[str], opacity: float = 1.0) -> None:
    fills = [to_rgba(_COLORS[role], opacity * (0.03 if role == "other" else 0.6)) for role in roles]
    edges = [to_rgba(_COLORS[role], 0.6 if role == "other" else 1) for role in roles]
    axes.add_collection(PolyCollection(list(outlines), facecolors=fills, edgecolors=edges, linewidths=0.7))
    axes.autoscale_view()
    axes.set_aspect("equal")
