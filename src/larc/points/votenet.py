"""VoteNet (Qi et al. 2019), for boxes that are lined up with the room."""

from __future__ import annotations

import pickle
import re
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from larc.errors import LarcError
from larc.files import at
from larc.points.proposals import Proposals, best_proposals
from larc.reasoning.old_pointnet import FeaturePropagation, SetAbstraction, SharedLayers
from larc.reasoning.old_sampling import group
from larc.scene.cloud import Cloud
from larc.scene.geometry import Array, Boxes

POINTS = 40_000
_LEAST_OBJECTNESS = 0.05
_NMS_IOU = 0.25


class Votes(NamedTuple):
    seeds: Tensor  # [B, 1024], indices of the points that vote
    votes: Tensor  # [B, 1024, 3]
    clusters: Tensor  # [B, 256, 3], where each proposal gathered its votes
    objectness: Tensor  # [B, 256, 2], logits
    centers: Tensor  # [B, 256, 3]
    size_logits: Tensor  # [B, 256, sizes]
    sizes: Tensor  # [B, 256, sizes, 3]


class VoteNet(nn.Module):
    mean_sizes: Tensor

    def __init__(self, mean_sizes: Tensor) -> None:
        super().__init__()
        self.register_buffer("mean_sizes", mean_sizes.float())
        self.abstractions = nn.ModuleList([
            SetAbstraction(2048, 0.2, 64, (1, 64, 64, 128)),
            SetAbstraction(1024, 0.4, 32, (128, 128, 128, 256)),
            SetAbstraction(512, 0.8, 16, (256, 128, 128, 256)),
            SetAbstraction(256, 1.2, 16, (256, 128, 128, 256)),
        ])  # fmt: skip
        self.propagations = nn.ModuleList(FeaturePropagation((512, 256, 256)) for _ in range(2))
        self.voting, self.vote = SharedLayers((256, 256, 256)), nn.Linear(256, 259)
        self.gathering = SetAbstraction(256, 0.3, 16, (256, 128, 128, 128))
        self.proposing, self.propose = SharedLayers((128, 128, 128)), nn.Linear(128, 5 + 4 * len(mean_sizes))

    def forward(self, xyz: Tensor, heights: Tensor) -> Votes:
        """From points [B, P, 3] and their heights above the floor [B, P, 1]."""
        levels, first_centers = [(xyz, heights)], []
        for depth, abstraction in enumerate(self.abstractions):
            assert isinstance(abstraction, SetAbstraction)
            balls = abstraction.balls(levels[-1][0], already_farthest_first=depth > 0)
            first_centers.append(balls.centers)
            levels.append(abstraction(*levels[-1], balls))
        features = self.propagations[0](*levels[3], *levels[4])
        seeds, features = levels[2][0], self.propagations[1](*levels[2], levels[3][0], features)
        offsets, residuals = self.vote(self.voting(features)).split([3, 256], -1)
        votes = seeds + offsets
        clusters, features = self.gathering(
            votes, nn.functional.normalize(features + residuals, dim=-1), self.gathering.balls(votes)
        )
        kinds = len(self.mean_sizes)
        objectness, shifts, size_logits, stretches = self.propose(self.proposing(features)).split(
            [2, 3, kinds, 3 * kinds], -1
        )
        sizes = self.mean_sizes * (1 + stretches.unflatten(-1, (kinds, 3)))
        return Votes(first_centers[0][:, :1024], votes, clusters, objectness, clusters + shifts, size_logits, sizes)

    @torch.no_grad()
    def detect(self, cloud: Cloud, most: int) -> Proposals:
        xyz = cloud.xyz[sample_indices(len(cloud), np.random.default_rng(0))]
        found = self(*network_inputs(xyz[None], self.mean_sizes.device))
        likeliest = group(found.sizes[0], found.size_logits[0].argmax(-1)).clamp_min(0.02)
        centers, sizes, scores = (
            part.cpu().numpy() for part in (found.centers[0], likeliest, found.objectness[0].softmax(-1)[:, 1])
        )
        return best_proposals(Boxes(centers, sizes, np.zeros(len(scores))), scores, _LEAST_OBJECTNESS, _NMS_IOU, most)


def sample_indices(available: int, random: np.random.Generator, count: int = POINTS) -> Array:
    return np.resize(random.permutation(available), count)


def network_inputs(xyz: Array, device: torch.device) -> tuple[Tensor, Tensor]:
    heights = xyz[..., 2:] - np.percentile(xyz[..., 2:], 0.99, axis=1, keepdims=True)
    return torch.tensor(xyz, dtype=torch.float32, device=device), torch.tensor(
        heights, dtype=torch.float32, device=device
    )


def load_published(path: Path, mean_sizes: Path) -> VoteNet:
    """A checkpoint in the authors' layout. Only tensors are read from it: pickled code is refused, never run."""
    with at(mean_sizes):
        try:
            with np.load(mean_sizes) as arrays:
                network = VoteNet(torch.from_numpy(arrays[arrays.files[0]]).view(-1, 3))
        except (ValueError, TypeError, IndexError, RuntimeError, EOFError):
            raise LarcError("expected an .npz file with one array of mean box sizes") from None
    with at(path):
        try:
            saved = torch.load(path, map_location="cpu", weights_only=True)
        except (pickle.UnpicklingError, RuntimeError, EOFError, KeyError, IndexError, ValueError):
            raise LarcError("the checkpoint is damaged, or holds pickled code, which larc does not run") from None
        try:
            network.load_state_dict(_renamed(saved.get("model_state_dict", saved), network))
        except (KeyError, RuntimeError, AttributeError):
            raise LarcError(
                "this is not a VoteNet checkpoint for xyz and height, with one heading and these sizes"
            ) from None
    return network.eval()


def _renamed(published: dict[str, Tensor], network: VoteNet) -> dict[str, Tensor]:
    published = {
        re.sub(r"^module\.", "", re.sub(r"^pnet\.", "proposal.", name)): value for name, value in published.items()
    }
    shared = {f"abstractions.{level}.layers": f"backbone_net.sa{level + 1}.mlp_module" for level in range(4)}
    shared |= {f"propagations.{level}.layers": f"backbone_net.fp{level + 1}.mlp" for level in range(2)}
    shared |= {"gathering.layers": "proposal.vote_aggregation.mlp_module"}
    layers = {
        (ours, depth): (f"{theirs}.layer{depth}.conv", f"{theirs}.layer{depth}.bn.bn")
        for ours, theirs in shared.items()
        for depth in range(3)
    }
    in_sequence = "proposal.proposal.0.weight" in published
    for depth in range(2):
        layers["voting", depth] = f"vgen.conv{depth + 1}", f"vgen.bn{depth + 1}"
        listed = f"proposal.proposal.{3 * depth}", f"proposal.proposal.{3 * depth + 1}"
        layers["proposing", depth] = listed if in_sequence else (f"proposal.conv{depth + 1}", f"proposal.bn{depth + 1}")

    state = network.state_dict()
    for (ours, depth), (linear, norm) in layers.items():
        if f"{ours}.linears.{depth}.weight" in state:
            state[f"{ours}.linears.{depth}.weight"] = published[f"{linear}.weight"].flatten(1)
            for part in ("weight", "bias", "running_mean", "running_var"):
                state[f"{ours}.norms.{depth}.{part}"] = published[f"{norm}.{part}"]
            # A bias just before a norm only moves its mean.
            state[f"{ours}.norms.{depth}.running_mean"] = published[f"{norm}.running_mean"] - published.get(
                f"{linear}.bias", 0
            )
    state["vote.weight"], state["vote.bias"] = published["vgen.conv3.weight"].flatten(1), published["vgen.conv3.bias"]
    # The two heading outputs and the class scores are left out.
    last, outputs = (
        "proposal.proposal.6" if in_sequence else "proposal.conv3",
        [*range(5), *range(7, 7 + 4 * len(network.mean_sizes))],
    )
    if len(published[f"{last}.bias"]) != 7 + 5 * len(network.mean_sizes):
        raise KeyError(last)
    state["propose.weight"], state["propose.bias"] = (
        published[f"{last}.weight"].flatten(1)[outputs],
        published[f"{last}.bias"][outputs],
    )
    return state
