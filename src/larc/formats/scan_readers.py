"""Point clouds from scan files. Each format is one library call; meshes are sampled by area."""

from __future__ import annotations

import io
import re
import warnings
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from importlib import import_module
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from larc.errors import LarcError
from larc.files import field_name
from larc.scene.cloud import Cloud
from larc.scene.geometry import Array

MAX_SCAN_BYTES = 4_000_000_000
_ROW = re.compile(r"(?:[-+\d.]+(?:e[-+]?\d+)?+|nan)(?:[\s,;|]++(?:[-+\d.]++(?:e[-+]?\d+)?+|nan)){2,}+[,;|]?", re.I)
_MESH_SAMPLES = 1_000_000
_OWNER_FIELDS = (
    "objectid",
    "objectids",
    "instanceid",
    "instanceids",
    "instance",
    "instances",
    "scalarobjectid",
    "scalarinstanceid",
)
# What a format's specification says of its up axis and units.
DECLARED = {".glb": ("y", "m"), ".gltf": ("y", "m"), ".e57": ("z", "m"), ".las": ("z", None), ".laz": ("z", None)}


def read_cloud(path: Path) -> Cloud:
    """The file's points, in its own coordinates."""
    suffix = path.suffix.lower()
    if suffix not in _READERS:
        raise LarcError(f"a scan must be one of {', '.join(_READERS)}")
    with reading(path):
        return _READERS[suffix](path)


@contextmanager
def reading(path: Path) -> Iterator[None]:
    if not (size := path.stat().st_size):
        raise LarcError("the file is empty")
    if size > MAX_SCAN_BYTES:
        raise LarcError("the file is over the limit of 4 GB")
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    except LarcError:
        raise
    except Exception as error:  # these libraries answer a damaged file with errors of every kind
        cause = " ".join(f"{type(error).__name__}: {error}".split())[:160]
        raise LarcError(f"the file is cut short, damaged or not {path.suffix[1:].upper()} ({cause})") from None


def _require_count(claimed: int, held: int, things: str = "points") -> None:
    if held < claimed:
        raise LarcError(f"the header claims {claimed:,} {things}, but the file holds {held:,}")


def _from_fields(fields: Mapping[str, Any]) -> Cloud:
    """A cloud from named columns, as PLY, PCD, LAS and NPZ hold them."""
    named = {field_name(name): name for name in fields}

    def first(*spellings: str) -> Array | None:
        for names in map(str.split, spellings):
            if all(name in named for name in names):
                parts = [np.asarray(fields[named[name]]) for name in names]
                return parts[0] if len(parts) == 1 else np.stack([part.ravel() for part in parts], 1)
        return None

    xyz = first("x y z", "cartesianx cartesiany cartesianz", "xyz", "points", "vertices", "coords", "coord")
    if xyz is None:
        raise LarcError("there are no x, y and z")
    rgb = first(
        "red green blue",
        "r g b",
        "colorred colorgreen colorblue",
        "diffusered diffusegreen diffuseblue",
        "rgb",
        "colors",
        "color",
    )
    return Cloud.checked(xyz, rgb, first(*_OWNER_FIELDS))


def read_ply_vertices(path: Path) -> tuple[Cloud, Any]:
    """A PLY file's vertices, and its faces if it has any."""
    from trimesh.exchange.ply import load_ply

    with path.open("rb") as file:
        loaded = load_ply(file, fix_texture=False, skip_materials=True)
    elements = loaded["metadata"]["_ply_raw"]
    if not elements.get("vertex", {}).get("length"):
        raise LarcError("the cloud has no points")
    for name, element in elements.items():
        if element["length"]:
            _require_count(
                element["length"], min(len(element["data"][key]) for key in element["properties"]), f"{name} rows"
            )
    vertices = elements["vertex"]
    cloud = _from_fields({key: vertices["data"][key] for key in vertices["properties"]})
    # A mesh that lost NaN vertices is read as the cloud of the rest, since its faces no longer fit.
    return cloud, loaded.get("faces") if len(cloud) == vertices["length"] else None


def _ply(path: Path) -> Cloud:
    cloud, faces = read_ply_vertices(path)
    if faces is None or not len(faces):
        return cloud
    from trimesh.geometry import triangulate_quads

    return _sampled(cloud, triangulate_quads(faces), _MESH_SAMPLES)


def _sampled(vertices: Cloud, faces: Array, count: int, paint: Callable[[Array, Array], Array] | None = None) -> Cloud:
    """Points spread over a mesh by area. Each takes the colour and the owner of its nearest corner, or is painted."""
    corners = vertices.xyz[faces].astype(float)
    areas = _areas(corners)
    if not areas.sum():
        return vertices
    random = np.random.default_rng(0)
    chosen = np.repeat(np.arange(len(faces)), random.multinomial(count, areas / areas.sum()))
    weights = random.dirichlet(np.ones(3), len(chosen))
    nearest = vertices[faces[chosen, weights.argmax(1)]]
    xyz = np.einsum("pc,pca->pa", weights, corners[chosen])
    return Cloud(xyz, paint(faces[chosen], weights) if paint else nearest.rgb, nearest.owner)


def _areas(corners: Array) -> Array:
    return np.linalg.norm(np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]), axis=1)


def _mesh(path: Path) -> Cloud:
    import trimesh

    parts: list[Any] = [
        part for part in trimesh.load_scene(path, process=False).dump() if len(getattr(part, "vertices", ()))
    ]
    if not parts:
        raise LarcError("the cloud has no points")
    areas = [_areas(np.nan_to_num(part.triangles)).sum() if hasattr(part, "faces") else 0 for part in parts]
    clouds = [
        _mesh_part(part, round(_MESH_SAMPLES * area / (sum(areas) or 1)))
        for part, area in zip(parts, areas, strict=True)
    ]
    colors = [np.full((len(cloud), 3), 128, np.uint8) if cloud.rgb is None else cloud.rgb for cloud in clouds]
    return Cloud.checked(np.concatenate([cloud.xyz for cloud in clouds]), np.concatenate(colors))


def _mesh_part(part: Any, count: int) -> Cloud:
    visual, xyz = part.visual, np.asarray(part.vertices)
    material = getattr(visual, "material", None)
    image = getattr(material, "baseColorTexture", None) or getattr(material, "image", None)
    paint = None
    if material is None:
        rgb = np.asarray(visual.vertex_colors)[:, :3] if visual.kind and len(visual.vertex_colors) else None
    elif "color" in visual.vertex_attributes:
        rgb = Cloud.checked(np.nan_to_num(xyz), visual.vertex_attributes["color"]).rgb
    else:
        rgb = np.broadcast_to(material.main_color[:3], xyz.shape)
    if image and visual.uv is not None:
        from trimesh.visual.color import uv_to_color

        def paint(faces: Array, weights: Array) -> Array:
            return uv_to_color(np.einsum("pc,pca->pa", weights, visual.uv[faces]), image)[:, :3]

    if not hasattr(part, "faces"):
        return Cloud(xyz, rgb)
    return _sampled(Cloud(xyz, rgb), part.faces[np.isfinite(xyz).all(1)[part.faces].all(1)], max(count, 1), paint)


def _pcd(path: Path) -> Cloud:
    from pypcd4 import PointCloud

    loaded = PointCloud.from_path(path)
    rows = np.atleast_1d(loaded.pc_data)
    _require_count(loaded.metadata.points, len(rows))
    fields = {name: rows[name] for name in rows.dtype.names or ()}
    if (packed := fields.pop("rgb", fields.pop("rgba", None))) is not None:
        fields["rgb"] = np.ascontiguousarray(packed).view(np.uint8).reshape(len(rows), -1)[:, 2::-1]
    return _from_fields(fields)


def _table(rows: Array) -> Cloud:
    """Bare columns: x, y and z, then perhaps an intensity, colours or normals."""
    if rows.dtype.names:
        return _from_fields({name: rows[name] for name in rows.dtype.names})
    if rows.ndim != 2 or rows.shape[1] < 3:
        return Cloud.checked(rows)
    starts = (4, 3) if rows.shape[1] == 7 else (3, 6)
    threes = (rows[:, start : start + 3] for start in starts if start + 3 <= rows.shape[1])
    return Cloud.checked(rows[:, :3], next(filter(_are_colors, threes), None))


def _are_colors(three: Array) -> bool:
    sample = np.nan_to_num(three[:: 1 + len(three) // 10_000])
    are_normals = np.allclose(np.linalg.norm(sample, axis=1), 1, atol=0.02)
    return bool(sample.min() >= 0 and sample.max() <= 255 and (sample.std(0) > 0).all() and not are_normals)


def _text(path: Path) -> Cloud:
    with path.open(encoding="utf-8-sig") as file:
        head = [line.strip() for line in islice(file, 50)]
        first = next((row for row, line in enumerate(head) if _ROW.fullmatch(line)), None)
        if first is None:
            raise LarcError("there are no rows of x, y and z")
        file.seek(0)
        # A comma is a decimal mark only where something else parts the numbers.
        comma = "." if len(re.findall(r"\d[\s;|]+[-+]?\d", head[first])) >= 2 else " "
        marks = str.maketrans(",;|", f"{comma}  ")
        rows = np.loadtxt(
            (line.translate(marks) for line in islice(file, first, None) if line.strip(" \t\n,;")), ndmin=2
        )
    above = head[first - 1].lower() if first else ""
    if above.isdigit():
        _require_count(int(above), len(rows))
    names = re.findall(r"\w+", above)
    is_named = len(names) == rows.shape[1] and "x" in names
    return _from_fields(dict(zip(names, rows.T, strict=True))) if is_named else _table(rows)


def _npy(path: Path) -> Cloud:
    return _table(np.array(np.load(path, mmap_mode="r")))  # mapping checks the header against the file's length


def _npz(path: Path) -> Cloud:
    with np.load(io.BytesIO(path.read_bytes())) as arrays:
        return _table(arrays[arrays.files[0]]) if len(arrays.files) == 1 else _from_fields(arrays)


def _extra(module: str, extra: str) -> Any:
    try:
        return import_module(module)
    except ImportError:
        raise LarcError(
            f"this format needs the `{extra}` extra; in larc's checkout, run: pip install '.[{extra}]'"
        ) from None


def _las(path: Path) -> Cloud:
    with _extra("laspy", "las").open(path) as reader:
        header = reader.header
        if not header.are_points_compressed:
            _require_count(
                header.point_count, (path.stat().st_size - header.offset_to_point_data) // header.point_format.size
            )
        loaded = reader.read()
    return _from_fields(
        {name: loaded[name] for name in ("x", "y", "z", *list(loaded.point_format.dimension_names)[3:])}
    )


def _e57(path: Path) -> Cloud:
    with _extra("pye57", "e57").E57(str(path)) as file:
        scans = [file.read_scan(index, colors=True, ignore_missing_fields=True) for index in range(file.scan_count)]
    if not scans:
        raise LarcError("the cloud has no points")
    return _from_fields(
        {key: np.concatenate([scan[key] for scan in scans]) for key in set.intersection(*map(set, scans))}
    )


_READERS: dict[str, Callable[[Path], Cloud]] = {
    ".ply": _ply, ".pcd": _pcd, ".glb": _mesh, ".gltf": _mesh, ".obj": _mesh, ".xyz": _text, ".pts": _text,
    ".npy": _npy, ".npz": _npz, ".las": _las, ".laz": _las, ".e57": _e57,
}  # fmt: skip
SCAN_SUFFIXES = tuple(_READERS)
