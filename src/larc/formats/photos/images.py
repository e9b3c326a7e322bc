"""Opening a photo as a viewer shows it: upright, and in 8-bit colour."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import ExifTags, Image, ImageOps

from larc.errors import LarcError, optional
from larc.formats.photos.suffixes import HEIF_SUFFIXES

_DEEP_MODES = ("I", "F")  # greys of more than 8 bits, such as I;16
_UNREADABLE = (OSError, EOFError, ValueError, SyntaxError, RuntimeError, Image.DecompressionBombError)
_ON_ITS_SIDE = (5, 6, 7, 8)  # of EXIF's orientations


class Opened(NamedTuple):
    image: Image.Image
    size: tuple[int, int]  # upright, before it was made smaller
    orientation: int  # EXIF's number for how it is stored; 1 is upright

    @property
    def is_stored_on_its_side(self) -> bool:
        return self.orientation in _ON_ITS_SIDE


def open_photo(photo: Path | Image.Image, largest_side: int) -> Opened:
    """A photo, made smaller if a side has more than `largest_side` pixels."""
    if isinstance(photo, Image.Image):
        return _upright(photo.copy(), largest_side)
    if photo.suffix.lower() in HEIF_SUFFIXES:
        optional("pillow_heif", "joint").register_heif_opener()
    with photo.open("rb") as file:
        try:
            return _upright(Image.open(file), largest_side)
        except Image.UnidentifiedImageError:
            raise LarcError("not a readable image (it is in no image format that Pillow reads)") from None
        except _UNREADABLE as error:
            raise LarcError(f"not a readable image ({error})") from None


def _upright(stored: Image.Image, largest_side: int) -> Opened:
    if stored.format == "TIFF":  # which Pillow turns upright as it loads
        stored.load()
    (width, height), orientation = stored.size, stored.getexif().get(ExifTags.Base.Orientation, 1)
    image = _in_8_bits(stored) if stored.mode.startswith(_DEEP_MODES) else stored
    image.thumbnail((largest_side, largest_side))
    size = (height, width) if orientation in _ON_ITS_SIDE else (width, height)
    return Opened(ImageOps.exif_transpose(image).convert("RGB"), size, orientation)


def _in_8_bits(image: Image.Image) -> Image.Image:
    """Pillow's own conversion cuts off at 255, which makes nearly all of a 16-bit photo white."""
    values = np.nan_to_num(np.asarray(ImageOps.exif_transpose(image), np.float32))
    brightest = values.max()
    whites = (1, 255, 65_535) if image.mode == "F" else (255, 65_535)
    white = next((white for white in whites if brightest <= white), brightest)
    return Image.fromarray((values.clip(0) * (255 / white)).round().astype(np.uint8))
