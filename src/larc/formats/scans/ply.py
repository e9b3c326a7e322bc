"""PLY: clouds, polygon meshes and Gaussian splats."""

from pathlib import Path

import numpy as np

from larc.errors import LarcError
from larc.formats.scans import columns, splats
from larc.formats.scans.meshes import MESH_SAMPLES, Samples, file_beside, texels, tiled
from larc.formats.scans.ply_elements import Lists, Table, places_in_runs, read_tables
from larc.scene.cloud import Cloud, as_color_bytes
from larc.scene.geometry import Array

_TEXTURE_COORDINATES = ("s t", "u v", "textureu texturev")


def read(path: Path) -> Cloud:
    tables, comments = read_tables(path)
    vertices, faces = _vertices(tables), tables.get("face", Table())
    if splats.are_splats(vertices):
        return splats.from_splats(vertices)
    polygons = faces.lists.get("vertex_indices") or faces.lists.get("vertex_index")
    if polygons is None:
        return columns.from_fields(vertices)
    xyz = columns.positions(vertices)
    if polygons.values.size and not 0 <= polygons.values.min() <= polygons.values.max() < len(xyz):
        raise LarcError(f"a face names a vertex that is not among the file's {len(xyz):,}")
    polygon, corners = _fans(polygons)
    samples = Samples.of(xyz, polygons.values.astype(np.int64)[corners], MESH_SAMPLES)
    if samples is None:
        return columns.from_fields(vertices)

    on_face, at_vertex = polygon[samples.face], samples.nearest_vertex()
    rgb = _first_given((_colors(vertices), at_vertex), (_colors(faces.scalars), on_face))
    owner = _first_given((_owners(faces.scalars), on_face), (_owners(vertices), at_vertex))
    if rgb is None and (uv := _texture_coordinates(vertices, faces, samples, corners)) is not None:
        number = faces.scalars["texnumber"][on_face] if "texnumber" in faces.scalars else np.zeros(len(uv), int)
        rgb = _texture_colors(path, comments, uv, number)
    return Cloud.checked(samples.blend(xyz), rgb, owner)


def read_vertices(path: Path) -> Cloud:
    """A mesh's vertices themselves, in the file's order."""
    return columns.from_fields(_vertices(read_tables(path)[0]))


def _vertices(tables: dict[str, Table]) -> dict[str, Array]:
    if "vertex" not in tables:
        raise LarcError("the cloud has no points")
    if "packed_position" in tables["vertex"].scalars:
        raise LarcError("these are compressed Gaussian splats, which larc does not read; export them as a plain PLY")
    return tables["vertex"].scalars


def _fans(polygons: Lists) -> tuple[Array, Array]:
    """Triangles that cover the polygons: each one's polygon [T], and its corners' places among the values [T, 3]."""
    counts = (polygons.lengths - 2).clip(0)
    polygon = np.repeat(np.arange(len(counts)), counts)
    first = (polygons.lengths.cumsum() - polygons.lengths)[polygon]
    second = first + places_in_runs(counts) + 1
    return polygon, np.stack([first, second, second + 1], 1)


def _colors(fields: dict[str, Array]) -> Array | None:
    rgb = columns.colors(fields)
    return None if rgb is None else as_color_bytes(rgb)


def _owners(fields: dict[str, Array]) -> Array | None:
    owner = columns.owners(fields)
    return None if owner is None or (owner == owner[0]).all() else owner


def _first_given(*choices: tuple[Array | None, Array]) -> Array | None:
    return next((values[rows] for values, rows in choices if values is not None), None)


def _texture_coordinates(vertices: dict[str, Array], faces: Table, samples: Samples, corners: Array) -> Array | None:
    """MeshLab and Metashape keep them at each face's corners; Blender, at the vertices."""
    if (listed := faces.lists.get("texcoord")) and len(listed.values) == 2 * (corners.max() + 1):
        return samples.blend_corners(listed.values.reshape(-1, 2)[corners[samples.face]])
    uv = columns.find(vertices, _TEXTURE_COORDINATES)
    return None if uv is None else samples.blend(uv)


def _texture_colors(path: Path, comments: list[str], uv: Array, number: Array) -> Array | None:
    from PIL import Image

    names = [comment.partition(" ")[2] for comment in comments if comment.lower().startswith("texturefile ")]
    files = [file for name in names if (file := file_beside(path, name))]
    if not files or len(files) < len(names):
        return None
    rgb, from_top = np.zeros((len(uv), 3), np.uint8), tiled(uv) * [1, -1] + [0, 1]
    for index, file in enumerate(files):
        with Image.open(file) as image:
            rgb[number == index] = texels(image, from_top[number == index])
    return rgb
