"""How a model sees things: photos through a pretrained encoder, objects through a grounding model, or plain rows."""

from __future__ import annotations

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

import msgspec
import numpy as np
import torch
from torch import Tensor

from larc import storage
from larc.errors import LarcError
from larc.files import PathLike, at, read_text
from larc.joint.objects import object_features
from larc.joint.photos import see_photos
from larc.joint.pretrained import encoder_named
from larc.model import Model
from larc.networks.folders import CARD, weights_bytes
from larc.scene.scene import ObjectId, Scene

Kind = Literal["photos", "objects", "features"]
Thing = PathLike | Scene | tuple[Scene, ObjectId] | np.ndarray | Tensor | list[float]

MAX_ROOM_TOKENS = 256
_ENCODER = "encoder"
_EXPECTED = {"photos": "a photo's path", "objects": "an object in a room", "features": "a row of features"}


class SightConfig(msgspec.Struct, frozen=True):
    kind: Kind
    encoder: str = ""  # of photos


@dataclass(frozen=True)
class Sight:
    kind: Kind
    encoder: str = ""
    grounding: Model | None = None  # for objects
    device: torch.device = field(default_factory=lambda: torch.device("cpu"))

    @classmethod
    def load(cls, config: SightConfig, folder: Path, device: torch.device) -> Sight:
        grounding = storage.load(folder / _ENCODER) if config.kind == "objects" else None
        return cls(config.kind, config.encoder, grounding, device)

    def save(self, folder: Path) -> SightConfig:
        """The grounding model is copied in, since features mean nothing under other weights."""
        if self.grounding:
            with at(folder):
                (folder / _ENCODER).mkdir(exist_ok=True)
                card = storage.model_folder(self.grounding.name) / CARD
                storage.save(self.grounding, folder / _ENCODER, read_text(card) if card.is_file() else "")
        return SightConfig(self.kind, self.encoder)

    @property
    def identity(self) -> tuple[str, str, bytes]:
        return (
            self.kind,
            self.encoder,
            weights_bytes(self.grounding.network.arrays) if self.grounding else b"",
        )

    def see(self, thing: Thing) -> tuple[Tensor, Tensor]:
        """One thing's features [F], and its tokens [K, F']. A whole room's tokens are its objects."""
        if self.kind == "photos" and isinstance(thing, str | Path):
            [seen] = see_photos([Path(thing)], encoder_named(self.encoder, self.device))
            if isinstance(seen, LarcError):
                raise seen
            return seen.features.float(), seen.tokens.float()
        if self.grounding and isinstance(thing, Scene):
            if len(thing) > MAX_ROOM_TOKENS:
                raise LarcError(f"room {thing.id!r} is over the limit of {MAX_ROOM_TOKENS} objects to ask about")
            # Largest first, so that the order in the file makes no difference.
            order = np.lexsort((*thing.boxes.center.T, -thing.boxes.size.prod(1)))
            tokens = object_features(self.grounding, thing)[order]
            return tokens.mean(0), tokens
        if self.grounding and isinstance(thing, tuple) and len(thing) == 2 and isinstance(thing[0], Scene):
            features = object_features(self.grounding, thing[0])[thing[0].position(thing[1])]
            return features, features[None]
        if self.kind == "features" and isinstance(thing, np.ndarray | Tensor | list):
            [tokens] = feature_array([np.asarray(thing)])
            return tokens.mean(0), tokens
        raise LarcError(f"this model was trained on {self.kind}, and needs {_EXPECTED[self.kind]}")


def feature_array(source: Any) -> Tensor:
    """Rows [T, K, F] from an array or a .npy file, which is [T, F] or has K tokens to a row."""
    if isinstance(source, str | Path):
        with at(source):
            try:
                return feature_array(np.load(source, allow_pickle=False))
            except (ValueError, EOFError):
                raise LarcError("not a .npy file of numbers") from None
    try:
        array = np.array(source, np.float32)
    except (ValueError, TypeError):
        raise LarcError("the features must be an array of numbers") from None
    if array.ndim not in (2, 3) or not array.size:
        raise LarcError(f"the features must have shape (rows, width) or (rows, tokens, width), not {array.shape}")
    if not (finite := np.isfinite(array).reshape(len(array), -1).all(1)).all():
        raise LarcError(f"row {finite.argmin()} of the features is not finite")
    return torch.from_numpy(array).view(len(array), -1, array.shape[-1])
