"""Frames that a program hands over. They are put on disk, so that a stream can be read again without being held."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from larc.errors import LarcError
from larc.files import at
from larc.formats.frames.camera import Camera, checked_pose
from larc.formats.frames.recording import DEPTH_SIDE, MAX_FRAMES, Frame, Recording, checked_depth, thinned_depth
from larc.scene.cloud import as_color_bytes

_NAMES = {
    "color": ("color", "colour", "rgb", "image"),
    "depth": ("depth",),
    "pose": ("pose", "camera_to_world", "cam_to_world", "c2w"),
    "intrinsics": ("intrinsics", "intrinsic", "K", "k", "color_intrinsics"),
    "depth_intrinsics": ("depth_intrinsics",),
}
_IN_ORDER = ("color", "depth", "pose", "intrinsics")
_JPEG_QUALITY = 95


def stored(frames: Iterable[Any], intrinsics: Any, folder: Path, keeps_photos: bool) -> Recording:
    """Without `keeps_photos`, colour is kept only as finely as the points need it."""
    if not isinstance(frames, Iterable) or isinstance(frames, str | Mapping):
        raise LarcError("frames must be a list or a stream of frames; larc.read_scene reads a folder")
    kept, count = [], 0
    for count, given in enumerate(frames, 1):
        if count > MAX_FRAMES:
            raise LarcError(f"the recording is over the limit of {MAX_FRAMES:,} frames")
        with at(f"frames[{count - 1}]"):
            parts = {"intrinsics": intrinsics} | _parts(given)
            if missing := [name for name in ("depth", "intrinsics") if parts.get(name) is None]:
                raise LarcError(f"the frame has no {missing[0]}; a frame has {', '.join(_IN_ORDER)}")
            if "pose" in parts and (pose := checked_pose(parts["pose"])) is not None:
                kept.append(_store(parts, pose, folder / str(count), keeps_photos))
    return Recording(kept, count - len(kept))


def _parts(given: Any) -> dict[str, Any]:
    """From a mapping, an object with such attributes, or a plain tuple."""
    if isinstance(given, tuple | list) and not hasattr(given, "depth"):
        given = dict(zip(_IN_ORDER, given, strict=False))
    find = given.get if isinstance(given, Mapping) else lambda name: getattr(given, name, None)
    found = ((part, find(name)) for part, names in _NAMES.items() for name in reversed(names))
    return {part: value for part, value in found if value is not None}


def _store(parts: dict[str, Any], pose: np.ndarray, stem: Path, keeps_photos: bool) -> Frame:
    depth = checked_depth(_array(parts["depth"]))
    photo = _photo(_array(parts["color"])) if "color" in parts else None
    sizes = photo.size if photo else depth.shape[::-1], depth.shape[::-1]
    color_camera = Camera.fitted(parts["intrinsics"], *sizes).for_image(sizes[0])
    depth_camera = Camera.fitted(parts.get("depth_intrinsics", parts["intrinsics"]), *sizes[::-1]).for_image(sizes[1])
    np.save(stem.with_suffix(".npy"), depth := thinned_depth(depth))
    if photo:
        photo = photo if keeps_photos else photo.reduce(max(max(photo.size) // DEPTH_SIDE, 1))
        photo.save(stem.with_suffix(".jpg"), quality=_JPEG_QUALITY, subsampling=0)
        color_camera = color_camera.resized(photo.size)
    color = stem.with_suffix(".jpg") if photo else None
    return Frame(color, stem.with_suffix(".npy"), pose, color_camera, depth_camera.resized(depth.shape[::-1]))


def _array(values: Any) -> np.ndarray:
    try:
        return np.asarray(values)
    except TypeError, ValueError, RuntimeError:
        raise LarcError("color and depth must be arrays of numbers") from None


def _photo(color: np.ndarray) -> Image.Image:
    if color.ndim != 3 or color.shape[2] not in (3, 4) or color.dtype.kind not in "iuf" or not color.size:
        raise LarcError(f"color must be numbers of shape (rows, columns, 3), not {color.shape}")
    color = color[..., :3]
    if color.dtype != np.uint8:
        pixels = color.reshape(-1, 3)
        # Black is added, as a blank frame would pass for one with no colour.
        as_bytes = as_color_bytes(np.concatenate([pixels, np.zeros_like(pixels[:1])]))
        color = np.zeros(color.shape, np.uint8) if as_bytes is None else as_bytes[:-1].reshape(color.shape)
    return Image.fromarray(color)
