"""A scan as a scene, or as the points under one. Either is remembered for as long as its files do not change."""

import json
from collections.abc import Callable
from dataclasses import astuple, replace
from functools import cached_property
from pathlib import Path
from typing import NamedTuple, Protocol

import numpy as np

from larc.files import PathLike
from larc.formats.scan_readers import declared_axes, read_cloud
from larc.points.cache import Entry, array_stamp, file_stamp, remembered
from larc.points.detector import Detector, detector_files
from larc.points.scans import scene_from_cloud
from larc.points.terms import with_terms
from larc.points.upright import LEAST_TILT, LEAST_TILT_UNDER_BOXES, decide_axes, upright_points
from larc.scene.axes import Axes, Stated
from larc.scene.cloud import Cloud
from larc.scene.scene import Scene

_GLB_JSON_LENGTH, _GLB_JSON_START = slice(12, 16), 20  # bytes into the file
_PLY_HEADER_BYTES = 65_536


class Surveyed(NamedTuple):
    cloud: Cloud  # in its own coordinates
    axes: Axes
    notes: tuple[str, ...] = ()


class Source(Protocol):
    """Where a room's points come from: a scan file, or a recording."""

    @property
    def stamp(self) -> object:
        """What changes whenever the points do; None if nothing is sure to."""

    def survey(self, stated: Stated, least_tilt: float) -> Surveyed: ...


class ScanFile:
    def __init__(self, path: Path) -> None:
        self.path = path

    @cached_property
    def stamp(self) -> object:
        if not self.path.is_file() or _names_other_files(self.path):
            return None
        return self.path.suffix.lower(), file_stamp(self.path)

    def survey(self, stated: Stated, least_tilt: float) -> Surveyed:
        cloud = read_cloud(self.path)
        return Surveyed(cloud, decide_axes(cloud, stated, declared_axes(self.path), least_tilt))


def scan_scene(
    name: str, source: Source, stated: Stated, detector: Detector | PathLike | None, device: str | None = None
) -> Scene:
    """The scan's own instances, or the objects that are detected in it."""

    def read() -> Entry:
        cloud, axes, notes = source.survey(stated, LEAST_TILT)
        scene = scene_from_cloud(name, cloud, axes, detector, isinstance(source, ScanFile) and not source.stamp, device)
        assert scene.points is not None
        objects = np.array(json.dumps(scene.to_dict()["objects"]).encode())
        return _packed(Surveyed(scene.points, axes, notes)) | {"objects": objects}

    entry = _once(source, ("scene", stated, _stamp(detector), device), read)
    points, axes, notes = _unpacked(entry)
    records = ((f"object {item['id']}", item) for item in json.loads(entry["objects"].item()))
    return with_terms(replace(Scene.from_records(name, records, axes), points=points, notes=notes), stated, detector)


def scan_points(source: Source, stated: Stated) -> Surveyed:
    """With the points in metres, level and thinned."""

    def read() -> Entry:
        found = source.survey(stated, LEAST_TILT_UNDER_BOXES)
        return _packed(found._replace(cloud=upright_points(found.cloud, found.axes)))

    return _unpacked(_once(source, ("points", stated), read))


def _once(source: Source, settings: tuple[object, ...], read: Callable[[], Entry]) -> Entry:
    return remembered((source.stamp, settings), read) if source.stamp else read()


def _names_other_files(path: Path) -> bool:
    """Buffers and textures beside a file can change when it does not."""
    with path.open("rb") as file:
        match path.suffix.lower():
            case ".glb":
                length = int.from_bytes(file.read(_GLB_JSON_START)[_GLB_JSON_LENGTH], "little")
                return b'"uri"' in file.read(min(length, path.stat().st_size))
            case ".ply":
                return b"texturefile" in file.read(_PLY_HEADER_BYTES).lower()
            case suffix:
                return suffix in (".gltf", ".obj")


def _stamp(detector: Detector | PathLike | None) -> object:
    if isinstance(detector, Detector):
        return array_stamp(*detector.arrays.values())
    # A missing file is refused when it is loaded, with its name.
    return detector and [file_stamp(path) for path in detector_files(detector) if path.is_file()]


def _packed(found: Surveyed) -> Entry:
    arrays = {name: array for name, array in vars(found.cloud).items() if array is not None}
    return arrays | {"axes": np.array(json.dumps([*astuple(found.axes), found.notes], default=float).encode())}


def _unpacked(entry: Entry) -> Surveyed:
    up, units, basis, vertical, *others, notes = json.loads(entry["axes"].item())
    axes = Axes(up, units, basis, vertical and tuple(vertical), *others)
    return Surveyed(Cloud(entry["xyz"], entry.get("rgb"), entry.get("owner")), axes, tuple(notes))
