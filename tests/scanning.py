"""Scans of generated rooms, and the files that scanners would write of them."""

import numpy as np
import trimesh

import larc
from larc.learning.detection.scans import box_surfaces
from larc.scene.geometry import Pairs

ROOM = larc.generate_room(2)
_SCAN = box_surfaces(ROOM.boxes, np.random.default_rng(0))
XYZ, IDS = _SCAN.xyz, _SCAN.owner
RGB = np.array([item.color for item in ROOM.objects], np.uint8)[IDS]
COUCH = next(item for item in ROOM.objects if item.label == "couch")


def write_ply(path, xyz=XYZ, text=False, **fields):
    columns = dict(zip("xyz", xyz.T, strict=True)) | fields
    kinds = {"f": "double", "u": "uchar", "i": "int"}
    rows = np.rec.fromarrays(
        [values.astype("i4") if values.dtype.kind == "i" else values for values in columns.values()]
    )
    properties = "".join(f"property {kinds[values.dtype.kind]} {name}\n" for name, values in columns.items())
    form = "ascii" if text else "binary_little_endian"
    header = f"ply\nformat {form} 1.0\nelement vertex {len(xyz)}\n{properties}end_header\n"
    body = "".join(" ".join(map(str, row)) + "\n" for row in rows.tolist()).encode() if text else rows.tobytes()
    path.write_bytes(header.encode() + body)
    return path


def mesh():
    """The room as boxes of 12 triangles each, so that its vertices alone would show nothing."""
    parts = [trimesh.creation.box(item.size).apply_translation(item.center) for item in ROOM.objects]
    for part, item in zip(parts, ROOM.objects, strict=True):
        part.visual.vertex_colors = np.array(item.color, np.uint8)
    return trimesh.util.concatenate(parts)


def best_match(scene, item):
    """The scene's object that overlaps one of ROOM's best, and the IoU."""
    overlaps = Pairs.of(scene.boxes, ROOM.boxes[ROOM.position(item.id)]).iou()
    return scene.objects[overlaps.argmax()], overlaps.max()
