"""Things as features: photos through a pretrained encoder, objects through a grounding model, or rows as they are."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

import msgspec
import numpy as np
from numpy.typing import ArrayLike

from larc import storage
from larc.errors import LarcError
from larc.files import PathLike, at, read_text
from larc.joint.objects import object_features
from larc.model import Model
from larc.networks.folders import CARD, weights_bytes
from larc.networks.hub import pretrained_encoder
from larc.scene.geometry import Array
from larc.scene.scene import ObjectId, Scene

if TYPE_CHECKING:
    from larc.networks.pretrained import PretrainedEncoder

Kind = Literal["photos", "objects", "features"]
type Thing = PathLike | Scene | tuple[Scene, ObjectId] | ArrayLike

MAX_ROOM_TOKENS = 256
_GROUNDING_FOLDER = "encoder"
_EXPECTED = {"photos": "a photo's path", "objects": "an object in a room", "features": "a row of features"}


class ThingEncoderConfig(msgspec.Struct, frozen=True):
    kind: Kind
    name: str = msgspec.field(default="", name="encoder")


class EncodedThing(NamedTuple):
    features: Array  # [F]
    tokens: Array  # [K, F']; a whole room's are its objects


@dataclass(frozen=True)
class ThingEncoder:
    """It is frozen: the joint models learn on top of it."""

    kind: Kind
    name: str = ""  # of the pretrained model, for photos
    grounding: Model | None = None  # for objects
    device: str | None = None  # for pretrained models

    @classmethod
    def load(cls, config: ThingEncoderConfig, folder: Path, device: str | None) -> ThingEncoder:
        grounding = storage.load(folder / _GROUNDING_FOLDER) if config.kind == "objects" else None
        return cls(config.kind, config.name, grounding, device)

    def save(self, folder: Path) -> None:
        """The grounding model is copied in, since features mean nothing under other weights."""
        if self.grounding:
            with at(folder):
                (folder / _GROUNDING_FOLDER).mkdir(exist_ok=True)
                card = storage.model_folder(self.grounding.name) / CARD
                storage.save(self.grounding, folder / _GROUNDING_FOLDER, read_text(card) if card.is_file() else "")

    @property
    def config(self) -> ThingEncoderConfig:
        return ThingEncoderConfig(self.kind, self.name)

    @property
    def identity(self) -> tuple[str, str, bytes]:
        return self.kind, self.name, weights_bytes(self.grounding.network.arrays) if self.grounding else b""

    @property
    def pretrained(self) -> PretrainedEncoder:
        return pretrained_encoder(self.name, self.device)

    def encode(self, thing: Thing) -> EncodedThing:
        """A photo's path, a scene, a (scene, object id) or a row of features, whichever kind this is for."""
        if self.kind == "photos" and isinstance(thing, str | Path):
            from larc.joint.photos import encode_photos

            [photo] = encode_photos([Path(thing)], self.pretrained)
            if isinstance(photo, LarcError):
                raise photo
            return EncodedThing(photo.features.astype(np.float32), photo.tokens.astype(np.float32))
        if self.grounding and isinstance(thing, Scene):
            if len(thing) > MAX_ROOM_TOKENS:
                raise LarcError(f"room {thing.id!r} is over the limit of {MAX_ROOM_TOKENS} objects to ask about")
            # Largest first, so that the order in the file makes no difference.
            order = np.lexsort((*thing.boxes.center.T, -thing.boxes.size.prod(1)))
            tokens = object_features(self.grounding, thing)[order]
        elif self.grounding and isinstance(thing, tuple) and len(thing) == 2 and isinstance(thing[0], Scene):
            tokens = object_features(self.grounding, thing[0])[None, thing[0].position(thing[1])]
        elif self.kind == "features" and (isinstance(thing, list) or hasattr(thing, "__array__")):
            [tokens] = feature_array([np.asarray(thing)])
        else:
            raise LarcError(f"this model was trained on {self.kind}, and needs {_EXPECTED[self.kind]}")
        return EncodedThing(tokens.mean(0), tokens)


def feature_array(source: Any) -> Array:
    """Rows [T, K, F] from an array or a .npy file, which is [T, F] or has K tokens to a row."""
    if isinstance(source, str | Path):
        with at(source):
            try:
                return feature_array(np.load(source, allow_pickle=False))
            except ValueError, EOFError:
                raise LarcError("not a .npy file of numbers") from None
    try:
        array = np.asarray(source, np.float32).copy()
    except ValueError, TypeError:
        raise LarcError("the features must be an array of numbers") from None
    if array.ndim not in (2, 3) or not array.size:
        raise LarcError(f"the features must have shape (rows, width) or (rows, tokens, width), not {array.shape}")
    if not (finite := np.isfinite(array).reshape(len(array), -1).all(1)).all():
        raise LarcError(f"row {finite.argmin()} of the features is not finite")
    return array.reshape(len(array), -1, array.shape[-1])
