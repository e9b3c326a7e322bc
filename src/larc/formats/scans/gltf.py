"""glTF and GLB: the default scene's meshes and points, in the colours that a viewer shows."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from larc.errors import LarcError
from larc.formats.scans.gltf_buffers import Asset, Node
from larc.formats.scans.meshes import Samples, face_areas, sample_counts, texels, tiled
from larc.formats.scans.parts import joined
from larc.scene.cloud import Cloud
from larc.scene.geometry import Array

_POINTS, _TRIANGLES, _STRIP, _FAN = 0, 4, 5, 6
_CLAMP, _MIRROR = 33071, 33648
# The specification's colours are linear, but these libraries store sRGB as it comes.
_SRGB_WRITERS = ("trimesh", "open3d")


@dataclass(frozen=True)
class _Primitive:
    xyz: Array  # in the scene's coordinates
    faces: Array  # [F, 3]; none for points
    attributes: dict[str, Array]
    material: Node


def read(path: Path) -> Cloud:
    asset = Asset(path)
    primitives = list(_primitives(asset))
    counts = sample_counts([face_areas(item.xyz, item.faces).sum() for item in primitives])
    painter = _Painter(asset)
    parts = []
    for item, count in zip(primitives, counts, strict=True):
        samples = Samples.of(item.xyz, item.faces, count)
        parts.append(Cloud(samples.blend(item.xyz) if samples else item.xyz, painter.colors(item, samples)))
    return joined(parts)


def _primitives(asset: Asset) -> Iterator[_Primitive]:
    for mesh, matrix in _placed_meshes(asset.tree):
        for primitive in asset.tree["meshes"][mesh]["primitives"]:
            mode = primitive.get("mode", _TRIANGLES)
            if mode not in (_POINTS, _TRIANGLES, _STRIP, _FAN) or "POSITION" not in primitive["attributes"]:
                continue
            attributes, indices = asset.arrays(primitive)
            xyz = attributes["POSITION"] @ matrix[:3, :3].T + matrix[:3, 3]
            faces = _triangles(np.arange(len(xyz)) if indices is None else indices, mode)
            material = asset.tree["materials"][primitive["material"]] if "material" in primitive else {}
            yield _Primitive(xyz, faces, attributes, material)


def _placed_meshes(tree: Node) -> Iterator[tuple[int, Array]]:
    """Each mesh in the scene, with the matrix that puts it there."""
    nodes = tree.get("nodes", [])
    children = {child for node in nodes for child in node.get("children", ())}
    roots = [index for index in range(len(nodes)) if index not in children]
    if tree.get("scenes"):
        roots = tree["scenes"][tree.get("scene", 0)].get("nodes", [])
    waiting = [(root, np.eye(4)) for root in reversed(roots)]
    seen = set()
    while waiting:
        index, above = waiting.pop()
        if index in seen:
            raise LarcError(f"node {index} is in the scene twice")
        seen.add(index)
        matrix = above @ _matrix(nodes[index])
        if "mesh" in nodes[index]:
            yield nodes[index]["mesh"], matrix
        waiting += [(child, matrix) for child in nodes[index].get("children", ())]


def _matrix(node: Node) -> Array:
    if "matrix" in node:
        return np.reshape(node["matrix"], (4, 4)).T
    matrix = np.diag([*node.get("scale", (1, 1, 1)), 1.0])
    if "rotation" in node:
        from scipy.spatial.transform import Rotation

        matrix[:3, :3] = Rotation.from_quat(node["rotation"]).as_matrix() @ matrix[:3, :3]
    matrix[:3, 3] = node.get("translation", 0)
    return matrix


def _triangles(indices: Array, mode: int) -> Array:
    if mode == _POINTS:
        return np.empty((0, 3), int)
    if mode == _TRIANGLES:
        return indices[: len(indices) // 3 * 3].reshape(-1, 3)
    first = indices[:-2] if mode == _STRIP else np.full_like(indices[:-2], indices[0])
    return np.stack([first, indices[1:-1], indices[2:]], 1)


class _Painter:
    """A surface's colour is the product of its material's factor, its texture and its vertices' colours."""

    def __init__(self, asset: Asset) -> None:
        self._tree = asset.tree
        generator = str(asset.tree.get("asset", {}).get("generator")).lower()
        self._stores_srgb = any(writer in generator for writer in _SRGB_WRITERS)
        # Neighbouring primitives often share a texture, and one may fill hundreds of megabytes.
        self._image = lru_cache(maxsize=1)(lambda index: asset.image(asset.tree["textures"][index]))

    def colors(self, item: _Primitive, samples: Samples | None) -> Array | None:
        """sRGB bytes for each sample, or for each vertex if there are no samples; None where there is no colour."""
        factor, texture = _base_color(item.material)
        painted = self._texture_colors(texture, item, samples) if texture else None
        vertex_colors = item.attributes.get("COLOR_0")
        if vertex_colors is not None:
            vertex_colors = vertex_colors[samples.nearest_vertex() if samples else slice(None), :3]
        elif painted is None and (texture or factor is None):
            return None
        shape = len(samples.face) if samples else len(item.xyz), 3
        layers = [layer for layer in (painted, vertex_colors, factor) if layer is not None]
        if self._stores_srgb:  # such writers also put a grey factor over textures, which they do not mean
            srgb = layers[0]
        else:
            linear = np.ones(3, np.float32)
            for layer in layers:
                linear = linear * (_to_linear(layer) if layer is painted else layer)
            srgb = _to_srgb(linear.clip(0, 1))
        return np.broadcast_to((np.nan_to_num(srgb) * 255).round().clip(0, 255).astype(np.uint8), shape)

    def _texture_colors(self, texture: Node, item: _Primitive, samples: Samples | None) -> Array | None:
        """In sRGB, from 0 to 1."""
        transform = texture.get("extensions", {}).get("KHR_texture_transform", {})
        uv = item.attributes.get(f"TEXCOORD_{transform.get('texCoord', texture.get('texCoord', 0))}")
        if uv is None or (image := self._image(texture["index"])) is None:
            return None
        cos, sin = np.cos(angle := transform.get("rotation", 0)), np.sin(angle)
        uv = (uv * transform.get("scale", 1)) @ np.array([[cos, -sin], [sin, cos]]) + transform.get("offset", 0)
        uv = samples.blend(uv) if samples else uv
        number = self._tree["textures"][texture["index"]].get("sampler")
        sampler = {} if number is None else self._tree["samplers"][number]
        wrapped = [_wrapped(values, sampler.get(key)) for values, key in zip(uv.T, ("wrapS", "wrapT"), strict=True)]
        return texels(image, np.stack(wrapped, 1)) / np.float32(255)


def _base_color(material: Node) -> tuple[Array | None, Node | None]:
    """A material's colour factor and its texture."""
    factor: Any
    if glossy := material.get("extensions", {}).get("KHR_materials_pbrSpecularGlossiness"):
        factor, texture = glossy.get("diffuseFactor"), glossy.get("diffuseTexture")
    else:
        metallic = material.get("pbrMetallicRoughness", {})
        factor, texture = metallic.get("baseColorFactor"), metallic.get("baseColorTexture")
    if not texture and "emissiveTexture" in material:  # a scan made to look unlit
        factor, texture = material.get("emissiveFactor"), material["emissiveTexture"]
    return None if factor is None else np.array(factor[:3], np.float32), texture


def _wrapped(values: Array, mode: int | None) -> Array:
    if mode == _MIRROR:
        return 1 - np.abs(values % 2 - 1)
    return values if mode == _CLAMP else tiled(values)


# The sRGB transfer function (IEC 61966-2-1), both ways.
def _to_linear(srgb: Array) -> Array:
    return np.where(srgb <= 0.04045, srgb / 12.92, ((srgb + 0.055) / 1.055) ** 2.4)


def _to_srgb(linear: Array) -> Array:
    return np.where(linear <= 0.0031308, linear * 12.92, 1.055 * linear ** (1 / 2.4) - 0.055)
