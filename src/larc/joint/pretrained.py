"""Frozen pretrained models, by hub name or from a folder. Their code is never fetched, and no pickle is read."""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

import torch
from torch import Tensor

from larc.errors import LarcError, optional
from larc.networks.devices import quickest_type

PHOTO_SPACE = "google/siglip-base-patch16-224"
PHOTO_ENCODER = "facebook/dinov2-small"
TEXT_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
LANGUAGE_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
_GRID = 4  # a photo's patches are averaged into this many a side
_TEXTS_AT_ONCE = 64
_MOST_TOKENS = 64


def lasting_name(name: str | Path) -> str:
    """A folder's name that holds wherever the command is run."""
    return str(Path(name).resolve()) if Path(name).is_dir() else str(name)


def from_hub(kind: str, name: str, **options: Any) -> Any:
    """Load with one of the `Auto` classes."""
    transformers = optional("transformers", "joint")
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        return getattr(transformers, kind).from_pretrained(name, trust_remote_code=False, **options)
    except (OSError, ValueError, ImportError) as error:
        raise LarcError(f"{name}: cannot load the pretrained model: {' '.join(str(error).split())[:300]}") from None


def frozen(kind: str, name: str, device: torch.device, **options: Any) -> Any:
    model = from_hub(kind, name, use_safetensors=True, dtype=quickest_type(device), **options)
    return model.to(device).eval().requires_grad_(False)


class Encoder:
    """An image encoder, a text encoder, or a pair of them that were trained together. It loads when first needed."""

    def __init__(self, name: str, device: torch.device) -> None:
        self.name, self.device = name, device

    @cached_property
    def model(self) -> Any:
        return frozen("AutoModel", self.name, self.device)

    @cached_property
    def _processor(self) -> Any:
        return from_hub("AutoImageProcessor", self.name)

    @cached_property
    def _tokenizer(self) -> Any:
        return from_hub("AutoTokenizer", self.name)

    @property
    def is_joint(self) -> bool:
        return hasattr(self.model, "get_image_features") and hasattr(self.model, "get_text_features")

    def pixels(self, image: Any) -> Tensor:
        return self._processor(image, return_tensors="pt").pixel_values[0]

    @torch.no_grad()
    def photos(self, pixels: Tensor) -> tuple[Tensor, Tensor]:
        """Each photo's features [B, F], and its patch tokens [B, grid², F']."""
        run = self.model.get_image_features if self.is_joint else self.model
        found = run(pixel_values=pixels.to(self.device, self.model.dtype))
        patches = found.last_hidden_state.float()
        if patches.ndim == 3:  # tokens, after any class token
            side = math.isqrt(patches.shape[1])
            patches = patches[:, -side * side :].mT.unflatten(-1, (side, side))
        tokens = torch.nn.functional.adaptive_avg_pool2d(patches.cpu(), _GRID).flatten(2).mT
        whole = found.pooler_output if self.is_joint else found.last_hidden_state[:, 0]
        if self.is_joint:
            return whole.float().cpu(), tokens
        first = [whole.float().cpu()] if found.last_hidden_state.ndim == 3 else []
        return torch.cat([*first, tokens.mean(1)], 1), tokens

    @torch.no_grad()
    def texts(self, texts: Sequence[str]) -> Tensor:
        if self.is_joint:  # they learn from lower case, and SigLIP 2's tokenizer does not see to that
            texts = [text.lower() for text in texts]
        order = sorted(range(len(texts)), key=lambda index: len(texts[index]))
        parts = []
        for start in range(0, len(order), _TEXTS_AT_ONCE):
            tokens = self._tokenizer(
                [texts[index] for index in order[start : start + _TEXTS_AT_ONCE]], return_tensors="pt",
                padding="max_length" if self.is_joint else True, truncation=True, max_length=_MOST_TOKENS,
            ).to(self.device)  # fmt: skip
            if self.is_joint:
                parts.append(self.model.get_text_features(**tokens).pooler_output.float())
            else:
                counted = tokens.attention_mask[..., None]
                parts.append((self.model(**tokens).last_hidden_state.float() * counted).sum(1) / counted.sum(1))
        return torch.cat(parts).cpu()[torch.tensor(order).argsort()]


encoder_named = lru_cache(maxsize=2)(Encoder)
