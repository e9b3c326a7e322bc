"""The files that an index is made from: what they hold, and whether they are still there."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Literal

from larc.errors import LarcError
from larc.files import at
from larc.formats.box_files import BOX_SUFFIXES, read_scenes
from larc.formats.devices.bags import is_bag
from larc.formats.devices.recognition import is_device_file
from larc.formats.readers import is_scan_file, read_scene
from larc.formats.scan_readers import SCAN_SUFFIXES
from larc.joint.index_files import LOCK, MANIFEST
from larc.joint.thing_encoder import Kind
from larc.scene.axes import Stated
from larc.scene.scene import Scene

Whereabouts = Literal["there", "gone", "out of reach"]


def kind_of(path: Path) -> Kind:
    """The kind of thing that a file holds, by its name. A folder is one of photos, unless it has rooms and no photo."""
    with at(path):
        path.stat()
        if path.is_dir():
            from larc.joint.photos import PHOTO_SUFFIXES

            has_photos = any(file.suffix.lower() in PHOTO_SUFFIXES for file in path.rglob("*"))
            return "objects" if not has_photos and (is_one_room(path) or any(room_files(path))) else "photos"
        if path.suffix.lower() == ".npy":
            return "features"
        return "objects" if _holds_rooms(path) else "photos"


def is_one_room(folder: Path) -> bool:
    """Whether it is a ROS bag or a recording of frames, and so is read whole."""
    if is_bag(folder):
        return True
    from larc.formats.frames.captures import read_recording

    try:
        read_recording(folder)
    except LarcError:
        return False
    return True


def room_files(folder: Path) -> Iterator[Path]:
    """All that may hold rooms, without what is hidden or is an index's own."""
    for parent, folders, files in os.walk(folder):
        if MANIFEST in files and LOCK in files:
            folders.clear()
        elif is_one_room(Path(parent)):
            folders.clear()
            yield Path(parent)
        else:
            folders[:] = sorted(name for name in folders if not name.startswith("."))
            yield from filter(_holds_rooms, (Path(parent, name) for name in sorted(files) if not name.startswith(".")))


def rooms_in(path: Path, **options: Any) -> list[Scene]:
    """Every room in a file. The options are those of `read_scene`."""
    if is_scan_file(path) or (path.is_dir() and not is_bag(path)):
        return [read_scene(path, **options)]
    stated = Stated.checked(*map(options.get, ("up", "units", "scale")))
    rooms = list(read_scenes(path, up=stated.up, units=stated.units).values())
    if not (look := options.get("look")):
        return rooms
    from larc.formats.looking.embedding import looked_at

    with at(path):
        return [looked_at(room, look, None, stated) if room.embeddings else room for room in rooms]


def whereabouts(file: Path) -> Whereabouts:
    """A drive that is not mounted leaves an empty folder or a broken link. What lay beyond those may well come back."""
    try:
        nearest = next(path for path in (file, *file.parents) if _has_entry(path))
        if not nearest.exists():
            return "out of reach"
        if nearest == file:
            return "there"
        return "out of reach" if nearest.is_dir() and not any(nearest.iterdir()) else "gone"
    except OSError, StopIteration:
        return "out of reach"


def _has_entry(path: Path) -> bool:
    try:
        path.lstat()
    except FileNotFoundError, NotADirectoryError:
        return False
    return True


def _holds_rooms(file: Path) -> bool:
    return file.suffix.lower() in (*BOX_SUFFIXES, *SCAN_SUFFIXES) or is_device_file(file)
