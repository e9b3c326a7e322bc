"""nerfstudio's transforms.json, whose frames have a `depth_file_path`. Its cameras have OpenGL's axes."""

import math
from pathlib import Path
from typing import Any

import msgspec

from larc.errors import LarcError
from larc.files import at, parse_json, read_text
from larc.formats.frames.camera import Camera, Size, checked_pose
from larc.formats.frames.recording import Frame, Recording, usual_size

_PERSPECTIVE = ("OPENCV", "PINHOLE", "SIMPLE_PINHOLE", "SIMPLE_RADIAL", "RADIAL")


class _Entry(msgspec.Struct):
    """A frame's own fields, over those at the top of the file."""

    file_path: str
    transform_matrix: list[Any]
    depth_file_path: str | None = None
    depth_path: str | None = None  # Instant NGP's name for it
    camera_model: str = "OPENCV"
    fl_x: float | None = None
    fl_y: float | None = None
    camera_angle_x: float | None = None
    cx: float | None = None
    cy: float | None = None
    w: float | None = None
    h: float | None = None
    k1: float = 0.0
    k2: float = 0.0
    k3: float = 0.0
    p1: float = 0.0
    p2: float = 0.0


def read(path: Path) -> Recording:
    with at(path):
        entries = _entries(parse_json(read_text(path)))
    colors = [_image(path.parent, entry.file_path) for entry in entries]
    depths = [_image(path.parent, entry.depth_file_path or entry.depth_path or "") for entry in entries]
    sizes: dict[tuple[float | None, ...], tuple[Size, Size]] = {}  # of the images, for each size that is declared
    frames = []
    for index, (entry, color, depth) in enumerate(zip(entries, colors, depths, strict=True)):
        if (entry.w, entry.h) not in sizes:
            alike = [at for at, other in enumerate(entries) if (other.w, other.h) == (entry.w, entry.h)]
            sizes[entry.w, entry.h] = usual_size([colors[at] for at in alike]), usual_size([depths[at] for at in alike])
        color_size, depth_size = sizes[entry.w, entry.h]
        with at(f"{path}: frames[{index}]"):
            pose, camera = checked_pose(entry.transform_matrix), _camera(entry, color_size)
        with at(color):
            color_camera = camera.for_image(color_size)
        with at(depth):
            depth_camera = camera.for_image(depth_size)
        if pose is not None:
            frames.append(Frame(color, depth, pose, color_camera, depth_camera))
    return Recording(frames, len(entries) - len(frames), is_opengl=True)


def _entries(data: Any) -> list[_Entry]:
    if not (isinstance(data, dict) and isinstance(data.get("frames"), list) and data["frames"]):
        raise LarcError('the file needs a list of "frames"')
    entries = []
    for index, fields in enumerate(data["frames"]):
        try:
            entries.append(entry := msgspec.convert(data | fields if isinstance(fields, dict) else fields, _Entry))
        except msgspec.ValidationError as error:
            raise LarcError(f"frames[{index}]: {error}") from None
        if not (entry.depth_file_path or entry.depth_path):
            raise LarcError(f'frames[{index}]: {entry.file_path} has no "depth_file_path", and larc needs depth')
    return entries


def _image(folder: Path, name: str) -> Path:
    path = folder / name.replace("\\", "/")
    return path if path.suffix else path.with_name(f"{path.name}.png")  # the first NeRF scenes leave it off


def _camera(entry: _Entry, image_size: Size) -> Camera:
    if entry.camera_model.upper() not in _PERSPECTIVE:
        raise LarcError(f"the camera_model is {entry.camera_model:.40}; undistort the images to OPENCV or PINHOLE")
    width, height = entry.w or image_size[0], entry.h or image_size[1]
    focal = entry.fl_x or (entry.camera_angle_x and width / 2 / math.tan(entry.camera_angle_x / 2))
    # Here a pixel's centre is at a half.
    values = focal or 0, entry.fl_y or focal or 0, (entry.cx or width / 2) - 0.5, (entry.cy or height / 2) - 0.5
    if not all(0 < value < math.inf for value in (*values, width - 1, height - 1)):
        raise LarcError("fl_x, fl_y, cx, cy, w and h must be given, and above 0")
    distortion = entry.k1, entry.k2, entry.p1, entry.p2, entry.k3
    return Camera(*values, (round(width), round(height)), distortion if any(distortion) else ())
