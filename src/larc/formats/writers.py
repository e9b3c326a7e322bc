"""Scene files that are easy to read and edit, and PLY files of points with their object ids."""

from __future__ import annotations

import json
from pathlib import Path

import numpy as np

from larc.errors import LarcError
from larc.files import at, write_json_lines, write_whole
from larc.formats.scannet import import_scans
from larc.scene.cloud import Cloud
from larc.scene.scene import Scene


def require_new(path: Path, overwrite: bool) -> None:
    if path.exists() and not overwrite:
        raise LarcError(f"{path}: the file is already there; choose another name, or pass --overwrite")


def require_scene_path(path: Path, overwrite: bool) -> None:
    if path.suffix.lower() not in (".json", ".jsonl"):
        raise LarcError(f"{path}: a scene file's name must end in .json or .jsonl")
    require_new(path, overwrite)


def write_scenes(path: Path, scenes: list[Scene]) -> None:
    if path.suffix.lower() == ".jsonl":
        write_json_lines(path, (scene.to_dict() for scene in scenes))
    else:
        texts = [_one_object_a_line(scene) for scene in scenes]
        write_whole(path, (texts[0] if len(texts) == 1 else "[" + ",\n".join(texts) + "]").encode() + b"\n")


def _one_object_a_line(scene: Scene) -> str:
    fields = scene.to_dict()
    objects = ",\n".join(f"  {json.dumps(item)}" for item in fields.pop("objects"))
    return f'{json.dumps(fields)[:-1]}, "objects": [\n{objects}\n]}}'


def write_ply(path: Path, cloud: Cloud) -> None:
    import trimesh

    mesh = trimesh.Trimesh(cloud.xyz, vertex_colors=cloud.rgb, process=False)
    mesh.vertex_attributes["object_id"] = np.asarray(cloud.owner, np.int32)
    write_whole(path, trimesh.exchange.ply.export_ply(mesh))


def write_import(source: Path, out: Path, points: Path | None, overwrite: bool) -> int:
    """Write the scenes under `source`, and their points if asked. Return how many there were."""
    require_scene_path(out, overwrite)
    scenes = []
    for scene, cloud in import_scans(source):
        scenes.append(scene)
        for folder in filter(None, (out.parent, points)):
            with at(folder):
                folder.mkdir(parents=True, exist_ok=True)
        if points:
            require_new(path := points / f"{scene.id}.ply", overwrite)
            write_ply(path, cloud)
    write_scenes(out, scenes)
    return len(scenes)
