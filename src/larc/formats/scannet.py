"""ScanNet as it is released, and as VoteNet's scripts export it."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

import msgspec
import numpy as np

from larc.errors import LarcError
from larc.files import at, parse_json, read_text
from larc.formats.scan_readers import read_cloud, reading
from larc.formats.scans import ply
from larc.scene.axes import Axes
from larc.scene.cloud import Cloud
from larc.scene.instances import instance_scene
from larc.scene.scene import Scene

Record = TypeVar("Record")
_MESH, _VERTICES = "_vh_clean_2.ply", "_vert.npy"


class _Group(msgspec.Struct, rename="camel"):
    object_id: int
    label: str
    segments: list[int]


class _Aggregation(msgspec.Struct, rename="camel"):
    seg_groups: list[_Group]


class _Segments(msgspec.Struct, rename="camel"):
    seg_indices: list[int]


def import_scans(source: Path) -> Iterator[tuple[Scene, Cloud]]:
    """Each scan in or below a folder, or the one whose file is named, with its points and their object ids."""
    with at(source):
        files = sorted(source.rglob("*")) if source.is_dir() else [source] * bool(source.stat())
        found = [
            path
            for path in files
            if path.name.endswith((_MESH, _VERTICES)) and not path.name.endswith("_aligned_vert.npy")
        ]
        if not found:
            raise LarcError(f"there is no file that ends in {_MESH} or {_VERTICES}")
    for path in found:
        scan_id = path.name.removesuffix(_MESH).removesuffix(_VERTICES)
        cloud, labels = _released(path, scan_id) if path.name.endswith(_MESH) else (_exported(path, scan_id), {})
        with at(path):
            scene = instance_scene(scan_id, cloud, Axes())
        objects = (msgspec.structs.replace(item, label=labels.get(int(item.id))) for item in scene.objects)
        yield replace(scene, objects=tuple(objects)), cloud


def _released(mesh: Path, scan_id: str) -> tuple[Cloud, dict[int, str]]:
    with at(mesh), reading(mesh):
        cloud = ply.read_vertices(mesh)
    with at(path := mesh.with_name(f"{scan_id}_vh_clean_2.0.010000.segs.json")):
        segments = np.array(_decoded(path, _Segments).seg_indices)
        if len(segments) != len(cloud):
            raise LarcError(f"it has {len(segments):,} entries for the mesh's {len(cloud):,} vertices")
    with at(path := mesh.with_name(f"{scan_id}.aggregation.json")):
        groups = _decoded(path, _Aggregation).seg_groups
    with at(path := mesh.with_name(f"{scan_id}.txt")):
        written = re.search(r"axisAlignment\s*=(.*)", read_text(path))
        try:
            alignment = np.array(written[1].split(), float).reshape(4, 4) if written else np.eye(4)
        except ValueError:
            raise LarcError("axisAlignment must be 16 numbers") from None
    owner = np.full(len(cloud), -1)
    for group in groups:
        owner[np.isin(segments, group.segments)] = group.object_id
    return Cloud(cloud.xyz @ alignment[:3, :3].T + alignment[:3, 3], cloud.rgb, owner), {
        group.object_id: group.label for group in groups
    }


def _exported(vertices: Path, scan_id: str) -> Cloud:
    with at(vertices):
        cloud = read_cloud(vertices)
    with at(path := vertices.with_name(f"{scan_id}_ins_label.npy")), reading(path):
        # There, 0 is unlabelled and ScanNet's ids follow from 1.
        return Cloud.checked(cloud.xyz, cloud.rgb, np.load(path).astype(np.int64) - 1)


def _decoded(path: Path, kind: type[Record]) -> Record:
    try:
        return msgspec.convert(parse_json(read_text(path)), kind)
    except msgspec.ValidationError as error:
        raise LarcError(f"not as ScanNet releases it: {error}") from None
