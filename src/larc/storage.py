"""Loading and saving grounding models."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

from larc.answers.calibration import calibration_of_plain
from larc.concepts.config import ModelConfig
from larc.concepts.designs import frozen_network
from larc.concepts.parts import Parts
from larc.concepts.vocabulary import Vocabulary
from larc.errors import LarcError
from larc.execution.operators import OPERATORS
from larc.execution.operators.own import OwnOperators, check_operators
from larc.files import PathLike, at
from larc.language.rules import read_rules
from larc.model import Model
from larc.networks.folders import CARD, fitting, read_folder, write_folder
from larc.networks.placement import accelerator

if TYPE_CHECKING:
    from torch import nn

RULES = "rules.toml"
BUNDLED = {name: Path(__file__).parent / "bundled" / name for name in ("default", "natural", "open")}


def model_folder(model: PathLike) -> Path:
    return BUNDLED.get(model, Path(model)) if isinstance(model, str) else Path(model)


def is_grounding_model(model: PathLike) -> bool:
    """Whether it is a bundled model or a folder that `train` wrote. No other kind has rules."""
    return (model_folder(model) / RULES).is_file()


def load(
    model: PathLike = "default",
    *,
    rules: PathLike | None = None,
    device: str = "cpu",
    encoder: nn.Module | None = None,
    operators: OwnOperators | None = None,
) -> Model:
    """Load a grounding model.

    Args:
        model: "default", "natural", "open" (for any use, on scenes with labels), or a folder that `train` wrote.
        rules: a rules file to add to the model's own.
        device: where the encoders run. "cuda" and "mps" need torch.
        encoder: a module like the one that `train` was given, if it was. The folder has its weights.
        operators: those that `train` was given, if any; or others to try.
    """
    folder, place = model_folder(model), accelerator(device)
    with at(model):
        if not folder.is_dir():
            raise LarcError(f"no such model: give a model folder, or one of {', '.join(BUNDLED)}")
    config, weights = read_folder(folder, "grounding", ModelConfig, _migrated)
    known = read_rules(folder / RULES)
    known = read_rules(rules, added_to=known) if rules else known
    parts = Parts(encoder, operators or {})
    with fitting(folder), at(model):
        check_operators(OPERATORS[config.shape.operators], parts.operators)
        parts.require(config)
        config = parts.named_in(config, config.added.features)
        return Model(str(model), frozen_network(config, weights, place, parts), Vocabulary(config, known))


def loaded(model: Model | PathLike, rules: PathLike | None = None, device: str = "cpu") -> Model:
    if not isinstance(model, Model):
        return load(model, rules=rules, device=device)
    if rules:
        raise LarcError("give the rules to larc.load, since this model is already loaded")
    return model


def save(model: Model, folder: Path, card: str) -> None:
    texts = {RULES: model.vocabulary.rules.text, CARD: card}
    write_folder(folder, "grounding", model.config, model.network.arrays, texts)


def _migrated(fields: dict[str, Any]) -> dict[str, Any]:
    """Formats 1 to 3 calibrated only plain sentences about bare boxes, by their `sharpness`."""
    if "sharpness" in fields:
        fields = {"calibration": calibration_of_plain(fields["sharpness"])} | fields
    return _with_preset(fields)


def _with_preset(fields: dict[str, Any]) -> dict[str, Any]:
    """Formats 1 and 2 did not store the preset."""
    match fields.get("shape"):
        case {"operators": "paper", "composes": False}:
            return {"preset": "ns3d"} | fields
        case {"operators": "paper"}:
            return {"preset": "larc"} | fields
    return {"preset": "probabilistic"} | fields
