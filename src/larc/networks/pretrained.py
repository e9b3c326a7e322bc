"""Frozen pretrained encoders of photos and of text, which torch runs."""

import math
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import torch

from larc.networks.devices import choose_device, quickest_type
from larc.networks.hub import from_hub
from larc.scene.geometry import Array

_GRID = 4  # a photo's patches are averaged into this many a side
_TEXTS_AT_ONCE = 64
_MOST_TOKENS = 64


def frozen(kind: str, name: str, device: torch.device, **options: Any) -> Any:
    model = from_hub(kind, name, use_safetensors=True, dtype=quickest_type(device), **options)
    return model.to(device).eval().requires_grad_(False)


class PretrainedEncoder:
    """An image encoder, a text encoder, or a pair of them that were trained together. It loads when first needed."""

    def __init__(self, name: str, device: str | None) -> None:
        self.name, self.device = name, choose_device(device)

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

    @torch.no_grad()
    def photos(self, images: Sequence[Any]) -> tuple[Array, Array]:
        """Each photo's features [B, F], and its patch tokens [B, grid², F']."""
        pixels = torch.stack([self._processor(image, return_tensors="pt").pixel_values[0] for image in images])
        run = self.model.get_image_features if self.is_joint else self.model
        found = run(pixel_values=pixels.to(self.device, self.model.dtype))
        patches = found.last_hidden_state.float()
        if patches.ndim == 3:  # tokens, after any class token
            side = math.isqrt(patches.shape[1])
            patches = patches[:, -side * side :].mT.unflatten(-1, (side, side))
        tokens = torch.nn.functional.adaptive_avg_pool2d(patches.cpu(), _GRID).flatten(2).mT
        whole = found.pooler_output if self.is_joint else found.last_hidden_state[:, 0]
        if self.is_joint:
            return whole.float().cpu().numpy(), tokens.numpy()
        first = [whole.float().cpu()] if found.last_hidden_state.ndim == 3 else []
        return torch.cat([*first, tokens.mean(1)], 1).numpy(), tokens.numpy()

    @torch.no_grad()
    def texts(self, texts: Sequence[str]) -> Array:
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
        return torch.cat(parts).cpu()[torch.tensor(order).argsort()].numpy()
