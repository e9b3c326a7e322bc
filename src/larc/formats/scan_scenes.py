"""A scan file as a scene, or as the points under one. Either is remembered for as long as the file does not change."""

from __future__ import annotations

import json
from collections.abc import Callable
from dataclasses import astuple, replace
from pathlib import Path

import numpy as np

from larc.files import PathLike, at
from larc.formats.scan_readers import declared_axes, read_cloud
from larc.points.cache import Entry, array_stamp, file_stamp, remembered
from larc.points.detector import Detector, detector_files
from larc.points.scans import scene_from_cloud
from larc.points.upright import LEAST_TILT_UNDER_BOXES, decide_axes, upright_points
from larc.scene.axes import Axes, Stated
from larc.scene.cloud import Cloud
from larc.scene.scene import Scene

_GLB_JSON_LENGTH, _GLB_JSON_START = slice(12, 16), 20  # bytes into the file
_PLY_HEADER_BYTES = 65_536


def scan_scene(path: Path, stated: Stated, detector: Detector | PathLike | None, device: str | None) -> Scene:
    """The scan's own instances, or the objects that are detected in it."""

    def read() -> Entry:
        cloud = read_cloud(path)
        axes = decide_axes(cloud, stated, declared_axes(path))
        scene = scene_from_cloud(path.stem, cloud, axes, detector, _names_other_files(path), device)
        assert scene.points is not None
        return _packed(axes, scene.points) | {"objects": np.array(json.dumps(scene.to_dict()["objects"]).encode())}

    with at(path):
        entry = _once(path, ("scene", stated, _stamp(detector), device), read)
        axes, points = _unpacked(entry)
        records = ((f"object {item['id']}", item) for item in json.loads(entry["objects"].item()))
        return replace(
            Scene.from_records(path.stem, records, axes), points=points, source=path.parent.resolve() / path.name
        )


def scan_points(path: Path, stated: Stated) -> tuple[Axes, Cloud]:
    """The scan's axes, and its points in metres, level and thinned."""

    def read() -> Entry:
        cloud = read_cloud(path)
        axes = decide_axes(cloud, stated, declared_axes(path), LEAST_TILT_UNDER_BOXES)
        return _packed(axes, upright_points(cloud, axes))

    with at(path):
        return _unpacked(_once(path, ("points", stated), read))


def _once(path: Path, settings: tuple[object, ...], read: Callable[[], Entry]) -> Entry:
    if not path.is_file() or _names_other_files(path):
        return read()
    return remembered((path.suffix.lower(), file_stamp(path), settings), read)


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


def _packed(axes: Axes, points: Cloud) -> Entry:
    arrays = {name: array for name, array in vars(points).items() if array is not None}
    return arrays | {"axes": np.array(json.dumps(astuple(axes), default=float).encode())}


def _unpacked(entry: Entry) -> tuple[Axes, Cloud]:
    up, units, basis, vertical, *others = json.loads(entry["axes"].item())
    axes = Axes(up, units, basis, vertical and tuple(vertical), *others)
    return axes, Cloud(entry["xyz"], entry.get("rgb"), entry.get("owner"))
