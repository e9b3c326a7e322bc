"""Scenes from files: boxes in JSON, JSON Lines or CSV, or a scan."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from larc.errors import LarcError
from larc.files import PathLike, at, json_lines, parse_json, read_text
from larc.formats.box_tables import read_table
from larc.formats.scan_readers import DECLARED, SCAN_SUFFIXES, read_cloud
from larc.points.upright import decide_axes, upright_points
from larc.scene.axes import Axes
from larc.scene.instances import with_points
from larc.scene.scene import Scene

if TYPE_CHECKING:
    from larc.points.detector import Detector

BOX_SUFFIXES = (".json", ".jsonl", ".ndjson", ".csv", ".tsv")


def read_scene(
    path: PathLike,
    *,
    room: str | None = None,
    points: PathLike | None = None,
    up: str | None = None,
    units: str | None = None,
    detector: Detector | PathLike | None = None,
    device: str | None = None,
) -> Scene:
    """Read one room: a file of boxes, with its scan in `points` if there is one; or a scan, whose objects are detected.

    `room` picks an id in a file of several. `up` and `units` overrule what the file says or shows.
    """
    Axes.given(up, units)  # refuse a bad flag before any file is read
    is_scan = Path(path).suffix.lower() in SCAN_SUFFIXES
    if is_scan and (points or room):
        raise LarcError(f"{path}: this is a scan; --points and --room go with a file of boxes")
    if detector and not is_scan:
        raise LarcError(f"{path}: this is a file of boxes; --detector goes with a scan")
    if not (is_scan or points):
        return _one_room(path, room, up, units)
    scan = Path(points or path)
    if not is_scan and (stated := _stated_axes(path, room)):
        up, units = up or stated.up, units or stated.units
    with at(scan):
        cloud = read_cloud(scan)
        axes = decide_axes(cloud, up, units, DECLARED.get(scan.suffix.lower(), (None, None)))
        if is_scan:
            from larc.points.scans import scene_from_cloud

            return scene_from_cloud(scan.stem, cloud, axes, detector, cache=True, device=device)
    scene = replace(_one_room(path, room, axes.up, axes.units), axes=axes)
    with at(scan):
        return with_points(scene, upright_points(cloud, axes))


def read_scenes(*paths: PathLike, up: str | None = None, units: str | None = None) -> dict[str, Scene]:
    """Every room in the files of boxes, by id."""
    scenes: dict[str, Scene] = {}
    for path in map(Path, paths):
        with at(path):
            for scene in _scenes_in(path, up, units):
                if scenes.setdefault(scene.id, scene) != scene:
                    raise LarcError(f"duplicate room id {scene.id!r}")
    return scenes


def read_points(folder: Path, scene: Scene) -> Scene:
    """The scene with its scan, if the folder has a file named after it."""
    candidates = (folder / f"{scene.id}{suffix}" for suffix in SCAN_SUFFIXES)
    if not (scan := next((path for path in candidates if path.parent == folder and path.is_file()), None)):
        return scene
    with at(scan):
        return with_points(scene, upright_points(read_cloud(scan), scene.axes))


def _one_room(path: PathLike, room: str | None, up: str | None, units: str | None) -> Scene:
    scenes = read_scenes(path, up=up, units=units)
    if room is None and len(scenes) == 1:
        return next(iter(scenes.values()))
    if room not in scenes:
        problem = f"holds {len(scenes):,} rooms" if room is None else f"has no room {room!r}"
        raise LarcError(f"{path}: the file {problem}; choose one with --room, such as {next(iter(scenes))!r}")
    return scenes[room]


def _stated_axes(path: PathLike, room: str | None) -> Axes | None:
    """The axes that a file of boxes declares, if they are not the usual ones."""
    try:
        axes = _one_room(path, room, None, None).axes
    except LarcError:  # perhaps only for want of the scan's units; if not, the next reading says why
        return None
    return None if axes == Axes() else axes


def _scenes_in(path: Path, up: str | None, units: str | None) -> Iterator[Scene]:
    axes = Axes.given(up, units)
    match path.suffix.lower():
        case ".csv" | ".tsv":
            yield from (
                Scene.from_records(room, boxes, axes) for room, boxes in read_table(read_text(path), path.stem).items()
            )
            return
        case ".jsonl" | ".ndjson":
            records: list[tuple[str, Any]] = list(json_lines(read_text(path)))
        case ".json":
            if not isinstance(data := parse_json(read_text(path)), list):
                yield Scene.from_dict(data, default_id=path.stem, up=up, units=units)
                return
            records = [(f"item {index}", record) for index, record in enumerate(data)]
        case _:
            raise LarcError(f"boxes must be .json, .jsonl or .csv, and a scan {', '.join(SCAN_SUFFIXES)}")
    # The records are whole rooms, or else the boxes of one.
    if not any(isinstance(record, dict) and "objects" in map(str.lower, record) for _, record in records):
        yield Scene.from_records(path.stem, records, axes)
        return
    for place, record in records:
        with at(place):
            scene = Scene.from_dict(record, default_id=path.stem, up=up, units=units)
        yield scene
