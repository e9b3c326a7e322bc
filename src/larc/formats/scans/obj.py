"""Wavefront OBJ, with colours from its vertices, materials or textures."""

from pathlib import Path
from typing import Any

import numpy as np

from larc.formats.scans.meshes import Samples, face_areas, sample_counts, texels, tiled
from larc.formats.scans.parts import joined
from larc.scene.cloud import Cloud
from larc.scene.geometry import Array

_NO_FACES = np.empty((0, 3), int)


def read(path: Path) -> Cloud:
    import trimesh

    loaded: list[Any] = list(trimesh.load_scene(path, process=False).geometry.values())
    parts = [part for part in loaded if len(getattr(part, "vertices", ()))]
    counts = sample_counts([face_areas(part.vertices, getattr(part, "faces", _NO_FACES)).sum() for part in parts])
    return joined([_sampled(part, count) for part, count in zip(parts, counts, strict=True)])


def _sampled(part: Any, count: int) -> Cloud:
    xyz, rgb = np.asarray(part.vertices), _vertex_colors(part)
    samples = Samples.of(xyz, np.asarray(getattr(part, "faces", _NO_FACES)), count)
    if samples is None:
        return Cloud(xyz, rgb)
    image = getattr(getattr(part.visual, "material", None), "image", None)
    if image and part.visual.uv is not None:
        from_top = tiled(samples.blend(np.asarray(part.visual.uv))) * [1, -1] + [0, 1]
        return Cloud(samples.blend(xyz), texels(image, from_top))
    return Cloud(samples.blend(xyz), None if rgb is None else rgb[samples.nearest_vertex()])


def _vertex_colors(part: Any) -> Array | None:
    if (material := getattr(part.visual, "material", None)) is not None:
        return np.broadcast_to(material.main_color[:3], part.vertices.shape)
    is_colored = part.visual.kind and len(part.visual.vertex_colors)
    return np.asarray(part.visual.vertex_colors)[:, :3] if is_colored else None
