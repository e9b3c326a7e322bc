"""Loading and scoring any of the joint models."""

from __future__ import annotations

from pathlib import Path
from typing import Any, TypeVar

from larc.errors import LarcError
from larc.files import PathLike, at, parse_json, read_text
from larc.joint.caption_scores import caption_scores
from larc.joint.captioner import Captioner
from larc.joint.grammar import Grammar
from larc.joint.pairs import Pairs
from larc.joint.pretrained import PHOTO_SPACE, lasting_name
from larc.joint.retrieval_scores import retrieval_scores
from larc.joint.sight import Sight
from larc.joint.space import Space
from larc.networks.devices import choose_device
from larc.networks.folders import CONFIG

JointModel = Space | Captioner | Grammar
Wanted = TypeVar("Wanted", Space, Captioner, Grammar)

OBJECT_SPACE = Path(__file__).parents[1] / "bundled" / "objects"
_USUAL: dict[PathLike, PathLike] = {"objects": OBJECT_SPACE, "photos": PHOTO_SPACE}
_KINDS: dict[str, Any] = {"space": Space, "captioner": Captioner, "grammar": Grammar}


def load(model: PathLike, *, device: str | None = None) -> JointModel:
    """A folder that training wrote; "objects" or "photos" for the usual spaces; or a pretrained joint model's name."""
    place = choose_device(device)
    name = _USUAL.get(model, model)
    folder = Path(name)
    with at(name):
        fields = parse_json(read_text(folder / CONFIG)) if folder.exists() else {}
        if not folder.exists() and (folder.parent.is_dir() or len(folder.parts) != 2 or not isinstance(name, str)):
            raise LarcError("no such model: give a model folder, objects, photos, or a hub name such as " + PHOTO_SPACE)
        if not isinstance(fields, dict) or "format_version" not in fields:
            return Space(Sight("photos", lasting_name(str(name)), device=place), None, None)
        if not (kind := _KINDS.get(str(fields.get("kind")))):
            raise LarcError(f"this is not one of the joint models: {', '.join(_KINDS)}")
    return kind.load(folder, place)


def load_as(kind: type[Wanted], model: Wanted | PathLike, device: str | None = None) -> Wanted:
    found = model if isinstance(model, JointModel) else load(model, device=device)
    if not isinstance(found, kind):
        raise LarcError(f"{model}: this is a {type(found).__name__.lower()}, where a {kind.__name__.lower()} is needed")
    return found


def evaluate(model: JointModel | PathLike, pairs: Pairs) -> dict[str, Any]:
    """A space's recalls and mutual information, a captioner's CIDEr and accuracy, or a grammar's concreteness."""
    model = model if isinstance(model, JointModel) else load(model)
    pairs.require_sight(model.sight)
    if isinstance(model, Captioner):
        return caption_scores(model, pairs)
    if isinstance(model, Grammar):
        return {"texts": len(pairs.captions), "word_concreteness": model.word_concreteness(pairs)}
    things, texts = model.embed_features(pairs.features), model.embed_texts(pairs.captions)
    return retrieval_scores(things, texts, pairs.owners, model.scale)
