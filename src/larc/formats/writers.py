"""Scene files that are easy to read and edit, and PLY files of points with their object ids."""

import json
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import numpy as np

from larc.errors import LarcError
from larc.files import at, write_json_lines, write_whole
from larc.formats.scannet import import_scans
from larc.scene.cloud import Cloud
from larc.scene.names import NO_GUESSES, Guesses, guess_field
from larc.scene.scene import Scene


def require_new(path: Path, overwrite: bool) -> None:
    if path.exists() and not overwrite:
        raise LarcError(f"{path}: the file is already there; choose another name, or pass --overwrite")


def require_scene_path(path: Path, overwrite: bool) -> None:
    if path.suffix.lower() not in (".json", ".jsonl"):
        raise LarcError(f"{path}: a scene file's name must end in .json or .jsonl")
    require_new(path, overwrite)


def write_scenes(path: Path, scenes: list[Scene], guesses: Guesses = NO_GUESSES) -> None:
    """`guesses` go with a single scene. They are for whoever edits the file, and are not read back."""
    if path.suffix.lower() == ".jsonl":
        write_json_lines(path, (_fields(scene, guesses) for scene in scenes))
    else:
        texts = [_one_object_a_line(_fields(scene, guesses)) for scene in scenes]
        write_whole(path, (texts[0] if len(texts) == 1 else "[" + ",\n".join(texts) + "]").encode() + b"\n")


def _fields(scene: Scene, guesses: Guesses) -> dict[str, Any]:
    fields = scene.to_dict()
    pairs = zip(scene.objects, fields["objects"], strict=True)
    return fields | {"objects": [{"id": item.id} | guess_field(item, guesses) | written for item, written in pairs]}


def _one_object_a_line(fields: dict[str, Any]) -> str:
    objects = ",\n".join(f"  {json.dumps(item)}" for item in fields.pop("objects"))
    return f'{json.dumps(fields)[:-1]}, "objects": [\n{objects}\n]}}'


def write_ply(path: Path, cloud: Cloud) -> None:
    import trimesh

    mesh = trimesh.Trimesh(cloud.xyz, vertex_colors=cloud.rgb, process=False)
    mesh.vertex_attributes["object_id"] = np.asarray(cloud.owner, np.int32)
    write_whole(path, trimesh.exchange.ply.export_ply(mesh))


def write_import(source: Path, out: Path, points: Path | None, overwrite: bool) -> tuple[int, list[str]]:
    """Write the scenes under `source`, and their points if asked.

    Return how many there were, and the ids of the scans that were left out for having no annotations.
    """
    require_scene_path(out, overwrite)
    scenes, unannotated = [], []
    with ExitStack() as on_failure:  # new files are taken back, or they would block the next try
        for scan_id, scan in import_scans(source):
            if scan is None:
                unannotated.append(scan_id)
                continue
            scene, cloud = scan
            scenes.append(scene)
            for folder in filter(None, (out.parent, points)):
                with at(folder):
                    folder.mkdir(parents=True, exist_ok=True)
            if points:
                require_new(path := points / f"{scene.id}.ply", overwrite)
                if not path.exists():
                    on_failure.callback(path.unlink, missing_ok=True)
                write_ply(path, cloud)
        if not scenes:
            raise LarcError(
                f"{source}: no scan has annotations (an .aggregation.json, or ids in an _ins_label.npy); "
                "larc detect finds the objects in such a scan"
            )
        write_scenes(out, scenes)
        on_failure.pop_all()
    return len(scenes), unannotated
