"""Where an image-text model puts a noun or a quality. Each is worked out once, and kept on disk."""

import hashlib
import io
from collections.abc import Sequence
from contextlib import suppress
from functools import cache, lru_cache
from pathlib import Path
from typing import Literal
from zipfile import BadZipFile

import numpy as np

from larc.errors import LarcError
from larc.files import cache_folder, write_whole
from larc.networks.arrays import unit
from larc.networks.hub import LOOK_MODEL, model_stamp, pretrained_encoder
from larc.networks.siglip_text import SiglipText
from larc.scene.geometry import Array

Kind = Literal["noun", "quality", "caption"]

BUNDLED = Path(__file__).parents[1] / "bundled" / "look" / "words.npz"  # the default model's, for the usual words
BUNDLED_CAPTIONS = BUNDLED.with_name("captions.npz")  # likewise, for photos
_PROMPTS: dict[Kind, tuple[str, ...]] = {
    "noun": ("a photo of a {}.", "a blurry 3d scan of a {} in a room."),
    "quality": ("a photo of a {} object.", "a photo of {} furniture."),
    "caption": ("a photo of a {}.",),
}
_MOST_KEPT = 4_000
_FEW = 16  # prompts; for more, torch repays its loading


class WordVectors:
    def __init__(self, model: str) -> None:
        name = hashlib.sha256(repr((model_stamp(model), _PROMPTS)).encode()).hexdigest()
        self._model, self._path = model, cache_folder() / f"{name}.words"
        self._bundled = _read(BUNDLED) | _read(BUNDLED_CAPTIONS) if model == LOOK_MODEL else {}
        self._kept = _read(self._path)

    def of(self, kind: Kind, words: Sequence[str]) -> Array:
        """Unit vectors [words, width]."""
        keys = {word: f"{kind}:{word}" for word in words}
        kept = self._kept  # another thread may replace it
        if new := [word for word, key in keys.items() if key not in self._bundled and key not in kept]:
            kept = kept | dict(zip(map(keys.__getitem__, new), encoded(self._model, kind, new), strict=True))
            self._kept = dict(list(kept.items())[-_MOST_KEPT:])
            with suppress(LarcError):  # an unusable cache only costs time
                write_whole(self._path, packed(self._kept))
        return np.array([self._bundled.get(key := keys[word], kept.get(key)) for word in words], np.float32)


@lru_cache(maxsize=4)
def word_vectors(model: str) -> WordVectors:
    return WordVectors(model)


def encoded(model: str, kind: Kind, words: Sequence[str]) -> Array:
    """By the model itself: the mean over the prompts."""
    prompts = [prompt.format(word) for word in words for prompt in _PROMPTS[kind]]
    encoder = (len(prompts) <= _FEW and _quick_encoder(model)) or pretrained_encoder(model, None, "look")
    vectors = unit(encoder.texts(prompts))
    return unit(vectors.reshape(len(words), len(_PROMPTS[kind]), -1).mean(1)).astype(np.float16)


def packed(vectors: dict[str, Array]) -> bytes:
    np.savez(file := io.BytesIO(), keys=np.array([key.encode() for key in vectors]), vectors=list(vectors.values()))
    return file.getvalue()


_quick_encoder = cache(SiglipText.on_disk)


def _read(path: Path) -> dict[str, Array]:
    with suppress(OSError, ValueError, EOFError, KeyError, BadZipFile), np.load(path) as file:
        return dict(zip(map(bytes.decode, file["keys"]), file["vectors"], strict=True))
    return {}
