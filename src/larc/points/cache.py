"""What was made of a scan, kept on disk so that a second question about it neither reads nor detects again."""

import hashlib
import os
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from zipfile import BadZipFile

import numpy as np

from larc.files import cache_folder
from larc.scene.geometry import Array

MOST_ENTRIES, MOST_BYTES = 200, 500_000_000
_SUFFIX = ".detected"
_BLOCKS, _BLOCK_BYTES = 64, 65_536
# How coarsely a file system may keep time, in seconds: most do, and those that give whole seconds.
_FINE_TICK, _COARSE_TICK = 0.02, 2.0

Entry = dict[str, Array]


def remembered(key: tuple[object, ...], make: Callable[[], Entry]) -> Entry:
    """The arrays that `make` gives. `key` holds all that they depend on. An unusable cache only costs time."""
    path = cache_folder() / (hashlib.sha256(repr((_code_stamp(), key)).encode()).hexdigest() + _SUFFIX)
    with suppress(OSError, ValueError, EOFError, BadZipFile), path.open("rb") as file:
        entry = dict(np.lib.npyio.NpzFile(file))
        os.utime(path)
        return entry
    entry = make()
    with suppress(OSError):
        _keep(path, entry)
        _forget_oldest(path.parent)
    return entry


def array_stamp(*arrays: Array) -> str:
    digest = hashlib.sha256()
    for array in arrays:
        digest.update(array.tobytes())
    return digest.hexdigest()


def file_stamp(path: Path) -> tuple[object, ...]:
    """What changes whenever the file does, found without reading it through. Take it before the file is read.

    Any write moves the inode's change time, which a program cannot set back. Blocks from all through the file are
    hashed as well, for file systems that keep no such time.
    """
    status = path.stat()
    # A second write within one tick of the clock would leave the same times, so that tick must be over first.
    tick = _FINE_TICK if status.st_mtime_ns % 10**9 or status.st_ctime_ns % 10**9 else _COARSE_TICK
    if 0 < (wait := max(status.st_mtime, status.st_ctime) + tick - time.time()) <= 2 * tick:
        time.sleep(wait)
    digest = hashlib.sha256()
    with path.open("rb") as file:
        for start in range(0, status.st_size, max(status.st_size // _BLOCKS, _BLOCK_BYTES)):
            file.seek(start)
            digest.update(file.read(_BLOCK_BYTES))
    return status.st_dev, status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns, digest.hexdigest()


@cache
def _code_stamp() -> list[tuple[int, int]]:
    """Entries do not outlive the code and the weights that made them."""
    package = Path(__file__).parents[1]
    patterns = "scene/*.py", "networks/*.py", "points/*.py", "formats/**/*.py", "bundled/detector/*"
    statuses = (path.stat() for pattern in patterns for path in sorted(package.glob(pattern)))
    return [(status.st_size, status.st_mtime_ns) for status in statuses]


def _keep(path: Path, entry: Entry) -> None:
    """A temporary file is its owner's alone. One that a crash leaves behind is forgotten like any entry."""
    if sum(array.nbytes for array in entry.values()) > MOST_BYTES:
        return
    handle, partial = tempfile.mkstemp(_SUFFIX, dir=path.parent)
    try:
        with os.fdopen(handle, "wb") as file:
            np.savez(file, **entry)
        os.replace(partial, path)
    finally:
        Path(partial).unlink(missing_ok=True)


def _forget_oldest(folder: Path) -> None:
    statuses = {path: path.stat() for path in folder.glob(f"*{_SUFFIX}")}
    held = 0
    for count, path in enumerate(sorted(statuses, key=lambda path: -statuses[path].st_mtime_ns), 1):
        held += statuses[path].st_size
        if count > MOST_ENTRIES or held > MOST_BYTES:
            path.unlink(missing_ok=True)
