"""`train_space`: VSE, VSE++ or contrastive learning."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal

import msgspec
import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import normalize

from larc.errors import LarcError
from larc.files import PathLike
from larc.joint.losses import contrastive_loss, hardest_loss, triplet_loss
from larc.joint.pairs import Pairs
from larc.joint.pretrained import TEXT_ENCODER, encoder_named, lasting_name
from larc.joint.retrieval_scores import information_bound, retrieval_scores
from larc.joint.runs import Count, Recipe, Run, Share, shuffled_batches
from larc.joint.sight import SightConfig
from larc.joint.space import Space, SpaceConfig, SpaceNetwork
from larc.joint.words import common_words
from larc.learning.checkpoints import end_run
from larc.networks.devices import choose_device
from larc.scene.geometry import Array

Loss = Literal["contrastive", "triplet", "hardest"]
OWN_WORDS = "words"

_TRAINING_SCALE = 10.0
_SCALES = (1.0, 2.0, 4.0, 6.0, 8.0, 10.0, 12.0, 14.0, 17.0, 20.0, 25.0, 30.0, 40.0)


class SpaceRecipe(Recipe, frozen=True):
    loss: Loss = "contrastive"
    text_encoder: str = OWN_WORDS
    width: Count = 256
    dropout: Share = 0.3
    validation_share: Share = 0.05


class _Task:
    def __init__(
        self, pairs: Pairs, read: Tensor, config: SpaceConfig, recipe: SpaceRecipe, device: torch.device
    ) -> None:
        self.pairs, self.read, self.config, self.recipe, self.device = pairs, read, config, recipe, device
        self.batches_per_epoch = math.ceil(len(read) / recipe.batch)

    def new_network(self) -> SpaceNetwork:
        network: Any = SpaceNetwork(self.config, self.recipe.dropout)
        network.things.standardised.fit(self.pairs.features)
        if self.config.text_encoder:
            network.texts.standardised.fit(self.read)
        return network.to(self.device)

    def batches(self, random: np.random.Generator) -> Iterator[Array]:
        return shuffled_batches(len(self.read), self.batches_per_epoch, random)

    def loss(self, network: SpaceNetwork, rows: Array, random: np.random.Generator) -> Tensor:
        owners = self.pairs.owners[rows]
        cosines = normalize(network.things(self.pairs.features[owners])) @ normalize(network.texts(self.read[rows])).T
        others = torch.from_numpy(owners[:, None] != owners).to(self.device)
        if self.recipe.loss == "contrastive":
            return contrastive_loss(_TRAINING_SCALE * cosines, others)
        return (triplet_loss if self.recipe.loss == "triplet" else hardest_loss)(cosines, others)


def train_space(
    pairs: Pairs,
    out: PathLike,
    *,
    loss: Loss | None = None,
    text_encoder: PathLike | None = None,
    epochs: int | None = None,
    seed: int | None = None,
    device: str | None = None,
    resume: bool = False,
    overwrite: bool = False,
    quiet: bool = False,
    settings: dict[str, Any] | None = None,
) -> Space:
    """Learn a joint space, and write it to the folder `out`.

    `text_encoder` is a frozen pretrained model, as photos have unless told otherwise; or "words", to learn one.
    """
    run, place = Run(Path(out), resume, overwrite, quiet), choose_device(device)
    usual = SpaceRecipe(text_encoder=TEXT_ENCODER if pairs.sight.kind == "photos" else OWN_WORDS)
    named = text_encoder and (OWN_WORDS if text_encoder == OWN_WORDS else lasting_name(Path(text_encoder)))
    recipe = run.recipe(
        usual, **{"loss": loss, "text_encoder": named, "epochs": epochs, "seed": seed} | (settings or {})
    )
    training, apart = pairs.split(recipe.validation_share)
    if len(training.features) < 2:
        raise LarcError("a joint space needs the captions of at least two things to learn from")
    sight = replace(pairs.sight, device=place)
    config = SpaceConfig(SightConfig(sight.kind, sight.encoder), pairs.features.shape[1], recipe.width)
    if recipe.text_encoder == OWN_WORDS:
        config = msgspec.structs.replace(config, words=common_words(training.captions))
    else:
        text_width = encoder_named(recipe.text_encoder, place).texts(["a"]).shape[1]
        config = msgspec.structs.replace(config, text_encoder=recipe.text_encoder, text_width=text_width)
    read = Space(sight, config, None).read(training.captions + apart.captions)

    def held_out(network: SpaceNetwork) -> tuple[Tensor, Tensor, Array]:
        space = Space(sight, config, network)
        return space.embed_features(apart.features), space.embed_read(read[len(training.captions) :]), apart.owners

    def report(network: SpaceNetwork) -> str:
        if len(apart.features) < 2:
            return "too few things to hold any out"
        found = retrieval_scores(*held_out(network), config.scale)
        return f"held-out text to thing R@1 {found['text_to_thing']['R@1']:.1%} among {found['things']:,}"

    task = _Task(training, read[: len(training.captions)], config, recipe, place)
    network = run.fit(task, recipe, pairs.fingerprint(), report).cpu()
    if len(apart.features) >= 10:
        vectors = held_out(network)
        config = msgspec.structs.replace(
            config, scale=max(_SCALES, key=lambda scale: information_bound(*vectors, scale))
        )
    space = Space(sight, config, network, run.card("joint space", pairs, recipe))
    if run.team.leads:
        space.save(run.folder)
        end_run(run.folder)
    return space
