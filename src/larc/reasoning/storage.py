"""Loading and saving grounding models."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

import msgspec
import torch

from larc.devices import choose_device
from larc.errors import LarcError
from larc.files import PathLike, at
from larc.language.rules import read_rules
from larc.reasoning.folders import CARD, fill, read_folder, write_folder
from larc.reasoning.model import Model
from larc.reasoning.network import Network, Shape
from larc.reasoning.vocabulary import Concepts, Vocabulary

RULES = "rules.toml"
BUNDLED = {name: Path(__file__).parents[1] / "bundled" / name for name in ("default", "natural")}


class _Config(msgspec.Struct):
    sharpness: Annotated[float, msgspec.Meta(gt=0, le=10)]
    shape: Shape
    concepts: Concepts


def model_folder(model: PathLike) -> Path:
    return BUNDLED.get(model, Path(model)) if isinstance(model, str) else Path(model)


def load(model: PathLike = "default", *, rules: PathLike | None = None, device: str = "cpu") -> Model:
    """A bundled model, "default" or "natural", or the one in a folder that `train` wrote.

    `rules` is a rules file to add to the model's own. The encoders run on `device`.
    """
    folder, place = model_folder(model), choose_device(device)
    with at(model):
        if not folder.is_dir():
            raise LarcError(f"no such model: give a model folder, or one of {', '.join(BUNDLED)}")
    config, weights = read_folder(folder, "grounding", _Config)
    known = read_rules(folder / RULES)
    known = read_rules(rules, added_to=known) if rules else known
    with torch.random.fork_rng([]):  # loading must not disturb the caller's random numbers
        network = Network(config.shape, config.concepts)
    fill(network, weights, folder)
    return Model(str(model), network.running_on(place), Vocabulary(config.concepts, known), config.sharpness)


def loaded(model: Model | PathLike, rules: PathLike | None = None, device: str = "cpu") -> Model:
    if not isinstance(model, Model):
        return load(model, rules=rules, device=device)
    if rules:
        raise LarcError("give the rules to larc.load, since this model is already loaded")
    return model


def save(model: Model, folder: Path, card: str) -> None:
    config = _Config(model.sharpness, model.network.shape, model.vocabulary.concepts)
    texts = {RULES: model.vocabulary.rules.text, CARD: card}
    write_folder(folder, "grounding", config, model.network.state_dict(), texts)
