"""Point clouds from scan files, each read by its format's module in `scans/`."""

import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from larc.errors import LarcError
from larc.formats.scans import arrays, e57, gltf, las, obj, pcd, ply, text
from larc.scene.cloud import Cloud

MAX_SCAN_BYTES = 4_000_000_000
_LONGEST_CAUSE = 160  # characters of a library's message

_READERS: dict[str, Callable[[Path], Cloud]] = {
    ".ply": ply.read,
    ".pcd": pcd.read,
    ".glb": gltf.read,
    ".gltf": gltf.read,
    ".obj": obj.read,
    ".npy": arrays.read_npy,
    ".npz": arrays.read_npz,
    ".las": las.read,
    ".laz": las.read,
    ".e57": e57.read,
} | dict.fromkeys(text.SUFFIXES, text.read)
SCAN_SUFFIXES = tuple(_READERS)


def read_cloud(path: Path) -> Cloud:
    """The file's points, in its own coordinates."""
    suffix = path.suffix.lower()
    if suffix not in _READERS:
        raise LarcError(f"a scan must be one of {', '.join(_READERS)}")
    with reading(path):
        return _READERS[suffix](path)


def declared_axes(path: Path) -> tuple[str | None, str | None]:
    """The up axis and the units that the file or its format's specification declares; None for what is left open."""
    with reading(path):
        match path.suffix.lower():
            case ".glb" | ".gltf":
                return "y", "m"
            case ".e57":
                return "z", "m"
            case ".las" | ".laz":
                return "z", las.declared_units(path)
            case suffix if suffix in text.SUFFIXES:
                return None, text.declared_units(path)
    return None, None


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Refuse a file that is empty or too large, and turn any failure to read it into a message."""
    if not (size := path.stat().st_size):
        raise LarcError("the file is empty")
    if size > MAX_SCAN_BYTES:
        raise LarcError("the file is over the limit of 4 GB")
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    except LarcError, PermissionError, IsADirectoryError:
        raise
    except Exception as error:  # a damaged file gives errors of every kind
        cause = " ".join(f"{type(error).__name__}: {error}".split())[:_LONGEST_CAUSE]
        raise LarcError(f"the file is cut short, damaged or not {path.suffix[1:].upper()} ({cause})") from None
