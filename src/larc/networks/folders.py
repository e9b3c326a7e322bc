"""Model folders: weights as safetensors, a JSON config and a card. Nothing in one is ever executed."""

import hashlib
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
import safetensors.numpy

from larc.errors import LarcError
from larc.files import at, parse_json, read_text, write_together
from larc.networks.arrays import Tensor, to_numpy
from larc.networks.weights import WeightsMismatchError
from larc.scene.geometry import Array

FORMAT_VERSION = 4
CONFIG, WEIGHTS, CARD = "config.json", "weights.safetensors", "card.md"
_READABLE_VERSIONS = (1, 2, 3, 4)


def weights_bytes(weights: Mapping[str, Tensor]) -> bytes:
    return safetensors.numpy.save({name: np.asarray(to_numpy(array), order="C") for name, array in weights.items()})


def write_folder(
    folder: Path, kind: str, config: msgspec.Struct, weights: Mapping[str, Tensor], texts: Mapping[str, str]
) -> None:
    content = weights_bytes(weights)
    fields = {"format_version": FORMAT_VERSION, "kind": kind, "weights_sha256": hashlib.sha256(content).hexdigest()}
    written = msgspec.json.format(msgspec.json.encode(fields | msgspec.to_builtins(config)), indent=1) + b"\n"
    # The config is last, since it is what marks a folder as a finished model.
    files = {name: text.encode() for name, text in texts.items()} | {WEIGHTS: content, CONFIG: written}
    write_together({folder / name: its for name, its in files.items()})


def read_folder[Config: msgspec.Struct](
    folder: Path, kind: str, config_type: type[Config], migrate: Callable[[dict[str, Any]], dict[str, Any]] = dict
) -> tuple[Config, dict[str, Array]]:
    """The config and the weights. `migrate` adds the fields that an earlier format lacks."""
    with at(folder / CONFIG):
        fields = parse_json(read_text(folder / CONFIG))
        if not isinstance(fields, dict) or "format_version" not in fields:
            raise LarcError("the config is damaged, or is not a larc model's")
        if (version := fields["format_version"]) not in _READABLE_VERSIONS:
            raise LarcError(f"format version {version!r:.20} is not one that this larc reads; upgrade larc")
        if (its_kind := fields.get("kind", "grounding")) != kind:
            raise LarcError(f"this is a {its_kind!s:.20} model, where a {kind} model is needed")
        try:
            config = msgspec.convert(migrate(fields), config_type)
        except msgspec.ValidationError as error:
            raise LarcError(f"the config is damaged: {error}") from None
    with at(folder / WEIGHTS):
        content = (folder / WEIGHTS).read_bytes()
        if hashlib.sha256(content).hexdigest() != fields.get("weights_sha256"):
            raise LarcError(f"the file is damaged: it does not match the checksum in {CONFIG}")
        try:
            return config, safetensors.numpy.load(content)
        except safetensors.SafetensorError, TypeError, KeyError:
            raise LarcError("the file is damaged") from None


@contextmanager
def fitting(folder: Path) -> Iterator[None]:
    """Round the building of a network from a folder's weights."""
    try:
        yield
    except WeightsMismatchError, RuntimeError:  # the second is from torch's own modules
        raise LarcError(f"{folder / WEIGHTS}: the weights do not fit the network that {CONFIG} describes") from None
