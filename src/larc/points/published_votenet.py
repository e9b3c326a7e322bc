"""VoteNet checkpoints in the authors' layout. They are torch's own files, so reading one needs torch."""

import pickle
import re
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from larc.errors import LarcError, optional
from larc.files import at
from larc.networks.arrays import to_numpy
from larc.points.early_checkpoints import read_early_checkpoint
from larc.scene.geometry import Array

NOT_VOTENET = "this is not a VoteNet checkpoint for xyz and height, with one heading and these sizes"


def read_published(path: Path, sizes_path: Path) -> dict[str, Array]:
    """The checkpoint's arrays, under larc's names. Only tensors are read: pickled code is refused, never run."""
    with at(sizes_path):
        try:
            with np.load(sizes_path) as arrays:
                mean_sizes = arrays[arrays.files[0]].astype(np.float32).reshape(-1, 3)
        except ValueError, TypeError, IndexError, EOFError:
            raise LarcError("expected an .npz file with one array of mean box sizes") from None
    with at(path):
        saved = _unpickled(path)
        try:
            published = {
                re.sub(r"^pnet\.", "proposal.", name.removeprefix("module.")): np.array(to_numpy(tensor), np.float32)
                for name, tensor in saved.get("model_state_dict", saved).items()
            }
            return _renamed(published, len(mean_sizes)) | {"mean_sizes": mean_sizes}
        except KeyError, ValueError, TypeError, AttributeError:
            raise LarcError(NOT_VOTENET) from None


def _unpickled(path: Path) -> Any:
    try:
        if not zipfile.is_zipfile(path):
            return read_early_checkpoint(path)
        return optional("torch", "train").load(path, map_location="cpu", weights_only=True)
    except pickle.UnpicklingError, RuntimeError, EOFError, KeyError, IndexError, ValueError, TypeError, AttributeError:
        raise LarcError("the checkpoint is damaged, or holds pickled code, which larc does not run") from None


def _normalised_layers(in_sequence: bool) -> Iterator[tuple[str, int, str, str]]:
    """Our name and depth for each layer, and the authors' names for its convolution and its norm."""
    shared = [(f"abstractions.{level}", f"backbone_net.sa{level + 1}.mlp_module", 3) for level in range(4)]
    shared += [(f"propagations.{level}", f"backbone_net.fp{level + 1}.mlp", 2) for level in range(2)]
    shared += [("gathering", "proposal.vote_aggregation.mlp_module", 3)]
    for ours, theirs, layers in shared:
        for depth in range(layers):
            yield f"{ours}.layers", depth, f"{theirs}.layer{depth}.conv", f"{theirs}.layer{depth}.bn.bn"
    for depth in range(2):
        yield "voting", depth, f"vgen.conv{depth + 1}", f"vgen.bn{depth + 1}"
        if in_sequence:
            yield "proposing", depth, f"proposal.proposal.{3 * depth}", f"proposal.proposal.{3 * depth + 1}"
        else:
            yield "proposing", depth, f"proposal.conv{depth + 1}", f"proposal.bn{depth + 1}"


def _renamed(published: dict[str, Array], kinds: int) -> dict[str, Array]:
    def matrix(convolution: str) -> Array:
        weight = published[f"{convolution}.weight"]
        return weight.reshape(len(weight), -1)

    in_sequence = "proposal.proposal.0.weight" in published
    arrays = {"vote.weight": matrix("vgen.conv3"), "vote.bias": published["vgen.conv3.bias"]}
    for ours, depth, convolution, norm in _normalised_layers(in_sequence):
        arrays[f"{ours}.linears.{depth}.weight"] = matrix(convolution)
        for part in ("weight", "bias", "running_mean", "running_var"):
            arrays[f"{ours}.norms.{depth}.{part}"] = published[f"{norm}.{part}"]
        # A bias just before a norm only moves its mean.
        arrays[f"{ours}.norms.{depth}.running_mean"] -= published.get(f"{convolution}.bias", 0)
    last = "proposal.proposal.6" if in_sequence else "proposal.conv3"
    if len(published[f"{last}.bias"]) != 7 + 5 * kinds:
        raise KeyError(last)
    outputs = [*range(5), *range(7, 7 + 4 * kinds)]  # without the two for the heading, and the class scores
    return arrays | {"propose.weight": matrix(last)[outputs], "propose.bias": published[f"{last}.bias"][outputs]}
