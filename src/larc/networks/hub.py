"""Pretrained models, by hub name or from a folder. Their code is never fetched, and no pickle is read."""

from __future__ import annotations

from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from larc.errors import LarcError, optional

if TYPE_CHECKING:
    from larc.networks.pretrained import PretrainedEncoder

PHOTO_SPACE = "google/siglip-base-patch16-224"
LOOK_MODEL = "google/siglip2-base-patch16-224"
PHOTO_DETECTOR = "facebook/detr-resnet-50"
PHOTO_ENCODER = "facebook/dinov2-small"
TEXT_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
LANGUAGE_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"


def lasting_name(name: str | Path) -> str:
    """A folder's name that holds wherever the command is run."""
    return str(Path(name).resolve()) if Path(name).is_dir() else str(name)


def model_stamp(name: str) -> object:
    """What tells one model from another, also when a folder's is replaced."""
    files = sorted(Path(name).glob("*.safetensors")) if Path(name).is_dir() else []
    return name, [(status.st_size, status.st_mtime_ns) for status in map(Path.stat, files)]


@lru_cache(maxsize=2)
def pretrained_encoder(name: str, device: str | None, extra: str = "joint") -> PretrainedEncoder:
    """The encoder of that name. With no `device`, it runs on a CUDA one if there is one.

    `extra` is the one to install, if its libraries are missing.
    """
    optional("torch", "train", extra)
    optional("transformers", extra)
    from larc.networks.pretrained import PretrainedEncoder

    return PretrainedEncoder(name, device)


def from_hub(kind: str, name: str, **options: Any) -> Any:
    """Load with one of the `Auto` classes of transformers."""
    transformers = optional("transformers", "joint")
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        return getattr(transformers, kind).from_pretrained(name, trust_remote_code=False, **options)
    except (OSError, ValueError, ImportError) as error:
        raise LarcError(f"{name}: cannot load the pretrained model: {' '.join(str(error).split())[:300]}") from None
