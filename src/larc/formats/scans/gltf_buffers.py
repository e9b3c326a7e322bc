"""A glTF file's JSON, and the arrays and images that it points to."""

import base64
import io
import json
import struct
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import numpy as np

from larc.errors import LarcError
from larc.formats.scans.columns import require_count
from larc.formats.scans.meshes import file_beside
from larc.scene.cloud import MAX_POINTS
from larc.scene.geometry import Array

Node = dict[str, Any]  # any object of the JSON
_COMPONENTS = {5120: "i1", 5121: "u1", 5122: "<i2", 5123: "<u2", 5125: "<u4", 5126: "<f4"}
_WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4}
_GLB_HEADER, _CHUNK_HEADER = struct.Struct("<4sII"), struct.Struct("<I4s")
_DRACO = "KHR_draco_mesh_compression"
# Extensions that are read, or that change nothing but how surfaces are shaded.
_UNDERSTOOD = (_DRACO, "KHR_mesh_quantization", "KHR_texture_", "EXT_texture_", "KHR_materials_", "KHR_lights_")


class Asset:
    def __init__(self, path: Path) -> None:
        self._path = path
        content = memoryview(path.read_bytes())
        chunks = _chunks(content) if content[:4] == b"glTF" else {b"JSON": content}
        self.tree: Node = json.loads(bytes(chunks[b"JSON"]).rstrip(b"\0"))
        self._buffers = {0: chunks[b"BIN\0"]} if b"BIN\0" in chunks else {}
        for name in self.tree.get("extensionsRequired", ()):
            if "meshopt" in name:
                raise LarcError(
                    f"it is compressed with meshopt ({name:.40}), which larc does not read; "
                    "unpack it with: gltfpack -i IN.glb -o OUT.glb"
                )
            if not name.startswith(_UNDERSTOOD):
                raise LarcError(f"it needs the extension {name!r:.60}, which larc does not read; export it without")

    def arrays(self, primitive: Node) -> tuple[dict[str, Array], Array | None]:
        """A primitive's positions, colours and texture coordinates, by name; and its indices, if it has any."""
        wanted = ("POSITION", "COLOR_0", "TEXCOORD_")
        accessors = {
            name: self.tree["accessors"][index]
            for name, index in primitive["attributes"].items()
            if name.startswith(wanted)
        }
        stored: dict[str, Array] = {}
        if draco := primitive.get("extensions", {}).get(_DRACO):
            import DracoPy

            decoded = DracoPy.decode(bytes(self._view(draco["bufferView"])))
            by_id = {attribute["unique_id"]: attribute["data"] for attribute in decoded.attributes}
            stored = {name: by_id[number] for name, number in draco["attributes"].items()}
            indices = getattr(decoded, "faces", None)
        else:
            indices = self._stored(self.tree["accessors"][primitive["indices"]]) if "indices" in primitive else None
        attributes = {
            name: _as_floats(stored[name] if name in stored else self._stored(accessor), accessor, name)
            for name, accessor in accessors.items()
        }
        return attributes, None if indices is None else np.asarray(indices, np.int64).ravel()

    def image(self, texture: Node) -> Any:
        """A texture's Pillow image, or None if it is missing or of a kind that only graphics cards read."""
        from PIL import Image, UnidentifiedImageError

        for source in (texture, *texture.get("extensions", {}).values()):
            if "source" not in source:
                continue
            image = self.tree["images"][source["source"]]
            if content := self._view(image["bufferView"]) if "bufferView" in image else self._linked(image["uri"]):
                try:
                    return Image.open(io.BytesIO(content))
                except UnidentifiedImageError:
                    continue
        return None

    def _linked(self, uri: str) -> memoryview | None:
        if uri.startswith("data:"):
            return memoryview(base64.b64decode(uri.partition(",")[2]))
        file = file_beside(self._path, unquote(uri))
        return memoryview(file.read_bytes()) if file else None

    def _view(self, index: int) -> memoryview:
        view = self.tree["bufferViews"][index]
        if view["buffer"] not in self._buffers:
            uri = self.tree["buffers"][view["buffer"]]["uri"]
            if (content := self._linked(uri)) is None:
                raise LarcError(f"its data is in {uri!r:.80}, which is not beside it")
            self._buffers[view["buffer"]] = content
        start = view.get("byteOffset", 0)
        content = self._buffers[view["buffer"]][start : start + view["byteLength"]]
        require_count(view["byteLength"], len(content), "bytes in a buffer")
        return content

    def _rows(self, place: Node, component: int, shape: tuple[int, int]) -> Array:
        kind = np.dtype(_COMPONENTS[component])
        stride = self.tree["bufferViews"][place["bufferView"]].get("byteStride") or shape[1] * kind.itemsize
        view = self._view(place["bufferView"])
        return np.ndarray(shape, kind, view, place.get("byteOffset", 0), (stride, kind.itemsize))

    def _stored(self, accessor: Node) -> Array:
        component, shape = accessor["componentType"], (accessor["count"], _WIDTHS[accessor["type"]])
        if shape[0] > 3 * MAX_POINTS:
            raise LarcError(f"the cloud is over the limit of {MAX_POINTS:,} points")
        is_held = "bufferView" in accessor
        rows = self._rows(accessor, component, shape) if is_held else np.zeros(shape, _COMPONENTS[component])
        if sparse := accessor.get("sparse"):
            changed = self._rows(sparse["indices"], sparse["indices"]["componentType"], (sparse["count"], 1))
            rows = rows.copy()
            rows[changed[:, 0]] = self._rows(sparse["values"], component, (sparse["count"], shape[1]))
        return rows


def _chunks(content: memoryview) -> dict[bytes, memoryview]:
    length = _GLB_HEADER.unpack_from(content)[2]
    require_count(length, len(content), "bytes")
    chunks, offset = {}, _GLB_HEADER.size
    while offset < length:
        size, kind = _CHUNK_HEADER.unpack_from(content, offset)
        offset += _CHUNK_HEADER.size + size
        chunks[kind] = content[offset - size : offset]
    return chunks


def _as_floats(stored: Array, accessor: Node, name: str) -> Array:
    """Integers stand for fractions of their range where the accessor says so, and always in colours."""
    if stored.dtype.kind == "f" or not (accessor.get("normalized") or name == "COLOR_0"):
        return stored.astype(np.float32, copy=False)
    return (stored / np.float32(np.iinfo(stored.dtype).max)).clip(-1)
