"""A recording as its layout lists it. A frame's images stay on disk until they are needed."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image

from larc.errors import LarcError
from larc.files import at
from larc.formats.frames.camera import Camera, Size, size_text
from larc.scene.geometry import Array

MAX_FRAMES = 200_000
DEPTH_SIDE = 200  # pixels; depth is thinned to about this, which still puts several in a voxel across a room
_READERS, _READ_AHEAD = 2, 8  # threads; frames
_SIZES_COMPARED = 5
_NO_RETURN = 65_535  # as some sensors write it; most write 0
_UNREADABLE = (OSError, EOFError, ValueError, SyntaxError, Image.DecompressionBombError)


class Frame(NamedTuple):
    color: Path | None
    depth: Path
    pose: Array  # [4, 4], as it is written
    color_camera: Camera
    depth_camera: Camera

    def read_depth(self) -> tuple[Array, Camera]:
        """Thinned depth [rows, columns] in the file's own unit, with 0 for none; and its camera."""
        with _reading(self.depth):
            depth = checked_depth(_stored_depth(self.depth))
            _require_size(depth.shape[::-1], self.depth_camera)
        depth = thinned_depth(depth)
        return depth, self.depth_camera.resized(depth.shape[::-1])

    def read_photo(self, least_size: Size | None = None) -> Image.Image:
        """With `least_size`, it may come smaller than it is stored, which is much quicker."""
        assert self.color
        with _reading(self.color), Image.open(self.color) as image:
            _require_size(image.size, self.color_camera)
            image.draft("RGB", least_size)
            return image.convert("RGB")


class Recording(NamedTuple):
    frames: list[Frame]
    lost: int  # frames that were left out for having no pose
    depth_unit: float | None = None  # in metres, if the layout says
    is_opengl: bool = False  # whether its cameras have y up, and look along -z


def each_frame[Result](work: Callable[[Frame], Result], frames: Sequence[Frame]) -> Iterator[Result]:
    """In order, and a few at a time, so that memory does not follow the recording."""
    with ThreadPoolExecutor(_READERS) as pool:
        for start in range(0, len(frames), _READ_AHEAD):
            yield from pool.map(work, frames[start : start + _READ_AHEAD])


def usual_size(paths: Sequence[Path]) -> Size:
    """The size of most of the first images, so that it is the odd one that gets the blame."""
    sizes = Counter[Size]()
    for path in paths[:_SIZES_COMPARED]:
        with _reading(path):
            if path.suffix.lower() == ".npy":
                sizes[checked_depth(_stored_depth(path)).shape[::-1]] += 1
            else:
                with Image.open(path) as image:
                    sizes[image.size] += 1
    return sizes.most_common(1)[0][0]


def checked_depth(depth: Array) -> Array:
    depth = depth[..., 0] if depth.shape[2:] == (1,) else depth
    if depth.ndim != 2 or not depth.size or depth.dtype.kind not in "iuf" or depth.dtype.itemsize == 1:
        raise LarcError("this is not depth, which has one channel of 16-bit integers or of floats")
    return depth


def thinned_depth(depth: Array) -> Array:
    """Depths are picked, as the mean of two would lie between their surfaces."""
    step = max(max(depth.shape) // DEPTH_SIDE, 1)
    rows, columns = (((np.arange(side // step) + 0.5) * side / (side // step)).astype(int) for side in depth.shape)
    picked = depth[rows][:, columns].astype(np.float32)
    return np.where(np.isfinite(picked) & (picked > 0) & (picked != _NO_RETURN), picked, 0)


def _stored_depth(path: Path) -> Array:
    if path.suffix.lower() == ".npy":
        return np.load(path, allow_pickle=False)
    with Image.open(path) as image:
        return np.asarray(image)


def _require_size(size: Size, camera: Camera) -> None:
    if size != camera.size:
        raise LarcError(f"the image is {size_text(size)}, but the other frames' are {size_text(camera.size)}")


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    with at(path):
        try:
            yield
        except FileNotFoundError, PermissionError:
            raise
        except _UNREADABLE:
            raise LarcError("the file is cut short, damaged or not an image") from None
