"""Photos' features, kept on disk by the content of the photo and the encoder."""

from __future__ import annotations

import hashlib
import sqlite3
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import safetensors.numpy
from PIL import Image, ImageOps
from rich.console import Console
from rich.progress import track

from larc.errors import LarcError, optional
from larc.files import PathLike, at, cache_folder
from larc.formats.datasets import listed
from larc.scene.geometry import Array

if TYPE_CHECKING:
    from larc.networks.pretrained import PretrainedEncoder

_HEIF_SUFFIXES = (".heic", ".heif")
PHOTO_SUFFIXES = (".jpg", ".jpeg", ".png", ".webp", ".bmp", ".gif", ".tif", ".tiff", ".avif", *_HEIF_SUFFIXES)
MAX_PHOTO_BYTES = 200_000_000
_AT_ONCE = 16
_LARGEST_SIDE = 1_024
_DEEP_MODES = ("I", "F")  # greys of more than 8 bits, such as I;16
_UNREADABLE = (OSError, EOFError, ValueError, SyntaxError, RuntimeError, Image.DecompressionBombError)


class EncodedPhoto(NamedTuple):
    digest: str
    features: Array
    tokens: Array


def photo_files(paths: PathLike | Iterable[PathLike]) -> dict[Path, Path]:
    """The files, with the photos in each folder in its place. With each is where it was found, which may be a link."""
    found: dict[Path, Path] = {}
    for path in map(Path.resolve, listed(paths)):
        inside = (file for file in path.rglob("*") if file.suffix.lower() in PHOTO_SUFFIXES and file.is_file())
        for file in sorted(file for file in inside if not file.name.startswith(".")) if path.is_dir() else [path]:
            if (photo := file.resolve()) == file or photo not in found:
                found[photo] = file
    return found


def photo_digest(path: Path) -> str:
    with at(path):
        if path.stat().st_size > MAX_PHOTO_BYTES:
            raise LarcError(f"the photo is over the limit of {MAX_PHOTO_BYTES // 1_000_000} MB")
        digest = hashlib.sha256(path.read_bytes()).hexdigest()
    # Features are kept by digest, so it says where the pixels were scaled.
    with suppress(*_UNREADABLE), Image.open(path) as image:
        digest += "-scaled" * image.mode.startswith(_DEEP_MODES)
    return digest


def encode_photos(paths: Sequence[Path], encoder: PretrainedEncoder) -> Iterator[EncodedPhoto | LarcError]:
    """For each photo, its features, or why it cannot be read."""
    version = [encoder.name, *(file.stat().st_mtime_ns for file in sorted(Path(encoder.name).glob("*.safetensors")))]
    file = cache_folder() / f"{hashlib.sha256(str(version).encode()).hexdigest()[:16]}.features"
    starts, console = range(0, len(paths), _AT_ONCE), Console(stderr=True)
    try:
        with closing(sqlite3.connect(file, timeout=60)) as cache:
            cache.execute("create table if not exists seen (digest text primary key, tensors blob)")
            for start in track(starts, "photos", console=console, transient=True, disable=not sys.stderr.isatty()):
                yield from _batch(paths[start : start + _AT_ONCE], encoder, cache)
    except sqlite3.Error as error:
        raise LarcError(f"{file}: the cache cannot be used ({error}); delete it, or set LARC_CACHE") from None


def _batch(
    paths: Sequence[Path], encoder: PretrainedEncoder, cache: sqlite3.Connection
) -> Iterator[EncodedPhoto | LarcError]:
    digests: list[str | LarcError] = []
    kept, images = {}, {}
    for path in paths:
        try:
            digest = photo_digest(path)
            if row := cache.execute("select tensors from seen where digest = ?", [digest]).fetchone():
                kept[digest] = row[0]
            else:
                images[digest] = _opened(path)
            digests.append(digest)
        except LarcError as error:
            digests.append(error)
    if images:
        found = encoder.photos(list(images.values()))
        for digest, features, tokens in zip(images, *found, strict=True):
            halves = {"features": features.astype(np.float16), "tokens": tokens.astype(np.float16, order="C")}
            kept[digest] = safetensors.numpy.save(halves)
        with cache:
            cache.executemany("insert or ignore into seen values (?, ?)", [(key, kept[key]) for key in images])
    for key in digests:
        yield key if isinstance(key, LarcError) else EncodedPhoto(key, **safetensors.numpy.load(kept[key]))


def _opened(path: Path) -> Any:
    if path.suffix.lower() in _HEIF_SUFFIXES:
        with at(path):
            optional("pillow_heif", "joint").register_heif_opener()
    try:
        with Image.open(path) as stored:
            image = _in_8_bits(stored) if stored.mode.startswith(_DEEP_MODES) else stored
            image.thumbnail((_LARGEST_SIDE, _LARGEST_SIDE))
            return ImageOps.exif_transpose(image).convert("RGB")
    except _UNREADABLE as error:
        cause = (
            "it is in no image format that Pillow reads" if isinstance(error, Image.UnidentifiedImageError) else error
        )
        raise LarcError(f"{path}: not a readable image ({cause})") from None


def _in_8_bits(image: Image.Image) -> Image.Image:
    """Pillow's own conversion cuts off at 255, which makes nearly all of a 16-bit photo white."""
    values = np.nan_to_num(np.asarray(ImageOps.exif_transpose(image), np.float32))
    brightest = values.max()
    whites = (1, 255, 65_535) if image.mode == "F" else (255, 65_535)
    white = next((white for white in whites if brightest <= white), brightest)
    return Image.fromarray((values.clip(0) * (255 / white)).round().astype(np.uint8))
