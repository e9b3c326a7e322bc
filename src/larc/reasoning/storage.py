"""Model folders: weights as safetensors, a JSON config, the rules and a card. Nothing in one is ever executed."""

from __future__ import annotations

import hashlib
from pathlib import Path
from typing import Annotated

import msgspec
import safetensors.torch
import torch

from larc.errors import LarcError
from larc.files import PathLike, at, parse_json, read_text, write_whole
from larc.language.rules import read_rules
from larc.reasoning.model import Model
from larc.reasoning.network import Network, Shape
from larc.reasoning.vocabulary import Concepts, Vocabulary

FORMAT_VERSION = 1
CONFIG, WEIGHTS, RULES, CARD = "config.json", "weights.safetensors", "rules.toml", "card.md"
BUNDLED = {name: Path(__file__).parents[1] / "bundled" / name for name in ("default", "natural")}


class _Config(msgspec.Struct):
    format_version: int
    weights_sha256: str
    sharpness: Annotated[float, msgspec.Meta(gt=0, le=10)]
    shape: Shape
    concepts: Concepts


def load(model: PathLike = "default") -> Model:
    """A bundled model, "default" or "natural", or the one in a folder that `train` wrote."""
    folder = BUNDLED.get(model, Path(model)) if isinstance(model, str) else Path(model)
    with at(model):
        if not folder.is_dir():
            raise LarcError(f"no such model: give a model folder, or one of {', '.join(BUNDLED)}")
    with at(folder / CONFIG):
        config = _read_config(folder / CONFIG)
    rules = read_rules(folder / RULES)
    with at(folder / WEIGHTS):
        content = (folder / WEIGHTS).read_bytes()
        if hashlib.sha256(content).hexdigest() != config.weights_sha256:
            raise LarcError(f"the file is damaged: it does not match the checksum in {CONFIG}")
        with torch.random.fork_rng([]):  # loading must not disturb the caller's random numbers
            network = Network(config.shape, config.concepts)
        try:
            network.load_state_dict(safetensors.torch.load(content))
        except (RuntimeError, safetensors.SafetensorError):
            raise LarcError(f"the weights do not fit the network that {CONFIG} describes") from None
    return Model(str(model), network, Vocabulary(config.concepts, rules), config.sharpness)


def save(model: Model, folder: Path, card: str) -> None:
    weights = safetensors.torch.save(model.network.state_dict())
    config = _Config(
        FORMAT_VERSION,
        hashlib.sha256(weights).hexdigest(),
        model.sharpness,
        model.network.shape,
        model.vocabulary.concepts,
    )
    write_whole(folder / RULES, model.vocabulary.rules.text.encode())
    write_whole(folder / CARD, card.encode())
    write_whole(folder / WEIGHTS, weights)
    # Last, since it is what marks a folder as a finished model.
    write_whole(folder / CONFIG, msgspec.json.format(msgspec.json.encode(config), indent=1) + b"\n")


def _read_config(path: Path) -> _Config:
    fields = parse_json(read_text(path))
    if isinstance(fields, dict) and (version := fields.get("format_version", FORMAT_VERSION)) != FORMAT_VERSION:
        raise LarcError(f"format version {version!r:.20} is not one that this larc reads; upgrade larc")
    try:
        return msgspec.convert(fields, _Config)
    except msgspec.ValidationError as error:
        raise LarcError(f"the config is damaged: {error}") from None
