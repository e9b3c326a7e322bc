"""Loading any of the joint models."""

from __future__ import annotations

import hashlib
import os
from pathlib import Path
from typing import TYPE_CHECKING

from larc.errors import LarcError, optional
from larc.files import PathLike, at, parse_json, read_text
from larc.joint.space import Space
from larc.joint.thing_encoder import ThingEncoder
from larc.networks.folders import CONFIG, weights_bytes
from larc.networks.hub import PHOTO_SPACE, lasting_name
from larc.networks.placement import accelerator

if TYPE_CHECKING:
    from larc.joint.captioner import Captioner
    from larc.joint.grammar import Grammar


OBJECT_SPACE = Path(__file__).parents[1] / "bundled" / "objects"
OBJECT_SPACE_TERMS = (
    "the bundled space for rooms is for non-commercial research only. For other uses, train one with --encoder open"
)
_USUAL: dict[PathLike, PathLike] = {"objects": OBJECT_SPACE, "photos": PHOTO_SPACE}
_KINDS = ("space", "captioner", "grammar")


def load(model: PathLike, *, device: str | None = None) -> Space | Captioner | Grammar:
    """Load a joint model. A captioner or a grammar needs torch.

    Args:
        model: A folder that training wrote; "objects" or "photos" for the usual spaces; or a hub name.
        device: Where pretrained models run: on a CUDA device if there is one, unless another is named.
    """
    accelerator(device)  # refuse a bad one before anything is read
    name = _USUAL.get(model, model)
    folder = Path(name)
    with at(name):
        fields = parse_json(read_text(folder / CONFIG)) if folder.exists() else {}
        if model == "open" and not folder.exists():
            raise LarcError(f"this is a grounding model, and no joint space; {OBJECT_SPACE_TERMS}")
        if not folder.exists() and (folder.parent.is_dir() or len(folder.parts) != 2 or not isinstance(name, str)):
            raise LarcError("no such model: give a model folder, objects, photos, or a hub name such as " + PHOTO_SPACE)
        if not isinstance(fields, dict) or "format_version" not in fields:
            return Space(ThingEncoder("photos", lasting_name(str(name)), device=device))
        if (kind := fields.get("kind")) not in _KINDS:
            raise LarcError(f"this is not one of the joint models: {', '.join(_KINDS)}")
    if kind == "space":
        return Space.load(folder, device)
    optional("torch", "train")
    from larc.joint.captioner import Captioner
    from larc.joint.grammar import Grammar

    return (Captioner if kind == "captioner" else Grammar).load(folder, device)


def is_bundled(space: Space) -> bool:
    """Whether it is the `objects` space, or an index's copy of it."""
    checksum = parse_json(read_text(OBJECT_SPACE / CONFIG))["weights_sha256"]
    return hashlib.sha256(weights_bytes(space.arrays)).hexdigest() == checksum


def load_as[Wanted: (Space, Captioner, Grammar)](
    kind: type[Wanted], model: Wanted | PathLike, device: str | None = None
) -> Wanted:
    """As `load`, for one kind of model, which may be loaded already."""
    found = load(model, device=device) if isinstance(model, str | os.PathLike) else model
    if not isinstance(found, kind):
        raise LarcError(f"{model}: this is a {type(found).__name__.lower()}, where a {kind.__name__.lower()} is needed")
    return found
