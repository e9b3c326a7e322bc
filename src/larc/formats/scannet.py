"""ScanNet as it is released, and as the scripts of VoteNet, ScanRefer and MMDetection3D export it."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import msgspec
import numpy as np

from larc.errors import LarcError
from larc.files import at, parse_json, read_text
from larc.formats.scan_readers import read_cloud, reading
from larc.formats.scans import ply
from larc.scene.axes import Axes
from larc.scene.cloud import Cloud
from larc.scene.geometry import Array
from larc.scene.instances import instance_scene
from larc.scene.scene import Scene

_MESH, _VERTICES, _MATRIX = "_vh_clean_2.ply", "_vert.npy", "_axis_align_matrix.npy"
# Best first: only the release has labels, and ScanRefer's plain vertices are not aligned.
_ENDINGS = _MESH, "_aligned_vert.npy", _VERTICES


class _Group(msgspec.Struct, rename="camel"):
    object_id: int
    label: str
    segments: list[int]


class _Aggregation(msgspec.Struct, rename="camel"):
    seg_groups: list[_Group]


class _Segments(msgspec.Struct, rename="camel"):
    seg_indices: list[int]


def import_scans(source: Path) -> Iterator[tuple[str, tuple[Scene, Cloud] | None]]:
    """Each scan in or below a folder, or the one whose file is named: its id, and then its scene and its points with
    their object ids, or None if it has no annotations, as in ScanNet's test split."""
    for scan_id, paths in _scan_files(source).items():
        yield scan_id, next(filter(None, (_annotated(path, scan_id) for path in paths)), None)


def _scan_files(source: Path) -> dict[str, list[Path]]:
    """Each scan's files, the best to read first."""
    found: dict[str, dict[str, Path]] = {}
    with at(source):
        for path in sorted(source.rglob("*")) if source.is_dir() else [source] * bool(source.stat()):
            ending = next(filter(path.name.endswith, _ENDINGS), None)
            if not ending or path.name.startswith("._"):  # macOS leaves these beside the files that it copies
                continue
            scan_id = path.name.removesuffix(ending)
            if not (first := found.setdefault(scan_id, {}).setdefault(ending, path)).samefile(path):
                raise LarcError(f"two scans are named {scan_id}, in {first.parent} and {path.parent}; name one folder")
        if not found:
            raise LarcError(f"there is no file that ends in {_MESH} or {_VERTICES}")
    return {scan_id: [paths[ending] for ending in _ENDINGS if ending in paths] for scan_id, paths in found.items()}


def _annotated(path: Path, scan_id: str) -> tuple[Scene, Cloud] | None:
    cloud, labels = _released(path, scan_id) if path.name.endswith(_MESH) else (_exported(path, scan_id), {})
    if cloud is None or cloud.owner is None or cloud.owner.max() < 0:
        return None
    with at(path):
        scene = instance_scene(scan_id, cloud, Axes())
    objects = (msgspec.structs.replace(item, label=labels.get(int(item.id))) for item in scene.objects)
    return replace(scene, objects=tuple(objects)), cloud


def _released(mesh: Path, scan_id: str) -> tuple[Cloud | None, dict[int, str]]:
    with at(path := mesh.with_name(f"{scan_id}.aggregation.json")):
        if not path.exists():
            return None, {}
        groups = _decoded(path, _Aggregation).seg_groups
    with at(mesh), reading(mesh):
        cloud = ply.read_vertices(mesh)
    with at(path := mesh.with_name(f"{scan_id}_vh_clean_2.0.010000.segs.json")):
        segments = np.array(_decoded(path, _Segments).seg_indices)
        if len(segments) != len(cloud):
            raise LarcError(f"it has {len(segments):,} entries for the mesh's {len(cloud):,} vertices")
    with at(path := mesh.with_name(f"{scan_id}.txt")):
        written = re.search(r"axisAlignment\s*=(.*)", read_text(path))
        try:
            alignment = np.array(written[1].split(), float).reshape(4, 4) if written else np.eye(4)
        except ValueError:
            raise LarcError("axisAlignment must be 16 numbers") from None
    # An object that is listed twice keeps its first id.
    ids: dict[frozenset[int], int] = {}
    for group in groups:
        ids.setdefault(frozenset(group.segments), group.object_id)
    owner = np.full(len(cloud), -1)
    for members, object_id in ids.items():
        owner[np.isin(segments, list(members))] = object_id
    return Cloud(_aligned(cloud.xyz, alignment), cloud.rgb, owner), {group.object_id: group.label for group in groups}


def _exported(vertices: Path, scan_id: str) -> Cloud | None:
    if not (instances := vertices.with_name(f"{scan_id}_ins_label.npy")).exists():
        return None
    with at(vertices):
        cloud = read_cloud(vertices)
    xyz = cloud.xyz
    # MMDetection3D leaves the vertices as they are, and keeps the matrix beside them.
    if vertices.name == scan_id + _VERTICES and (path := vertices.with_name(scan_id + _MATRIX)).exists():
        with at(path), reading(path):
            xyz = _aligned(xyz, np.load(path))
    with at(instances), reading(instances):
        # There, 0 is unlabelled and ScanNet's ids follow from 1.
        return Cloud.checked(xyz, cloud.rgb, np.load(instances).astype(np.int64) - 1)


def _aligned(xyz: Array, matrix: Array) -> Array:
    return xyz @ matrix[:3, :3].T + matrix[:3, 3]


def _decoded[Record](path: Path, kind: type[Record]) -> Record:
    try:
        return msgspec.convert(parse_json(read_text(path)), kind)
    except msgspec.ValidationError as error:
        raise LarcError(f"not as ScanNet releases it: {error}") from None
