"""`train_space`: VSE, VSE++ or contrastive learning."""

import math
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, Literal

import msgspec
import numpy as np
import torch
from torch import Tensor

from larc.errors import LarcError
from larc.files import PathLike
from larc.joint.losses import contrastive_loss, hardest_loss, triplet_loss
from larc.joint.pairs import CaptionPairs
from larc.joint.retrieval_scores import information_bound, retrieval_scores
from larc.joint.space import Space
from larc.joint.space_network import Projection, SpaceConfig, SpaceNetwork
from larc.joint.training_run import Count, Recipe, Share, TrainingRun, shuffled_batches
from larc.joint.words import common_words
from larc.networks.arrays import unit
from larc.networks.devices import choose_device
from larc.networks.hub import TEXT_ENCODER, lasting_name, pretrained_encoder
from larc.networks.trainable import Trainable
from larc.scene.geometry import Array

Loss = Literal["contrastive", "triplet", "hardest"]
OWN_WORDS = "words"

_TRAINING_SCALE = 10.0
_FEWEST_TO_FIT_SCALE = 10  # held-out things
_SCALES = (1.0, 2.0, 4.0, 6.0, 8.0, 10.0, 12.0, 14.0, 17.0, 20.0, 25.0, 30.0, 40.0)


class SpaceRecipe(Recipe, frozen=True):
    loss: Loss = "contrastive"
    text_encoder: str = OWN_WORDS
    width: Count = 256
    dropout: Share = 0.3
    validation_share: Share = 0.05


class _Task:
    def __init__(
        self, pairs: CaptionPairs, text_inputs: Array, config: SpaceConfig, recipe: SpaceRecipe, device: torch.device
    ) -> None:
        self.pairs, self.text_inputs, self.config, self.recipe, self.device = pairs, text_inputs, config, recipe, device
        self.batches_per_epoch = math.ceil(len(text_inputs) / recipe.batch)

    def new_network(self) -> Trainable[SpaceNetwork]:
        trainable = Trainable(partial(SpaceNetwork, config=self.config, dropout=self.recipe.dropout), self.device)
        trainable.network.things.standardisation.fit(self.pairs.features)
        if isinstance(trainable.network.texts, Projection):
            trainable.network.texts.standardisation.fit(self.text_inputs)
        return trainable

    def batches(self, random: np.random.Generator) -> Iterator[Array]:
        return shuffled_batches(len(self.text_inputs), self.batches_per_epoch, random)

    def loss(self, trainable: Trainable[SpaceNetwork], rows: Array, random: np.random.Generator) -> Tensor:
        network, owners = trainable.network, self.pairs.owners[rows]
        cosines = unit(network.things(self.pairs.features[owners])) @ unit(network.texts(self.text_inputs[rows])).T
        others = torch.from_numpy(owners[:, None] != owners).to(self.device)
        if self.recipe.loss == "contrastive":
            return contrastive_loss(_TRAINING_SCALE * cosines, others)
        return (triplet_loss if self.recipe.loss == "triplet" else hardest_loss)(cosines, others)


def train_space(
    pairs: CaptionPairs,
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

    Args:
        pairs: What to learn from.
        out: The folder to write.
        loss: "contrastive" unless given; "triplet" is VSE, and "hardest" is VSE++.
        text_encoder: A frozen pretrained model, as photos have unless told otherwise; or "words", to learn one.
        epochs: Passes over the pairs.
        seed: Of all that is random.
        device: "cpu", "cuda" or "mps"; a CUDA one if there is one.
        resume: Go on from the last finished epoch. Whatever is not given is as it was.
        overwrite: Replace a run that is already in `out`.
        quiet: Print no progress.
        settings: Changes to the rest of the recipe, by name.
    """
    run, place = TrainingRun(Path(out), resume, overwrite, quiet), choose_device(device)
    usual = SpaceRecipe(text_encoder=TEXT_ENCODER if pairs.encoder.kind == "photos" else OWN_WORDS)
    named = text_encoder and (OWN_WORDS if text_encoder == OWN_WORDS else lasting_name(Path(text_encoder)))
    recipe = run.recipe(
        usual, **{"loss": loss, "text_encoder": named, "epochs": epochs, "seed": seed} | (settings or {})
    )
    training, apart = pairs.split(recipe.validation_share)
    if len(training.features) < 2:
        raise LarcError("a joint space needs the captions of at least two things to learn from")
    encoder = replace(pairs.encoder, device=device)
    config = SpaceConfig(encoder.config, pairs.features.shape[1], recipe.width)
    if recipe.text_encoder == OWN_WORDS:
        config = msgspec.structs.replace(config, words=common_words(training.captions))
    else:
        text_width = pretrained_encoder(recipe.text_encoder, device).texts(["a"]).shape[1]
        config = msgspec.structs.replace(config, text_encoder=recipe.text_encoder, text_width=text_width)
    text_inputs = Space(encoder, config).text_inputs(training.captions + apart.captions)
    training_inputs, apart_inputs = np.split(text_inputs, [len(training.captions)])

    def held_out(trainable: Trainable[SpaceNetwork]) -> tuple[Array, Array, Array]:
        space = Space(encoder, config, trainable.arrays())
        return space.embed_features(apart.features), space.embed_text_inputs(apart_inputs), apart.owners

    def report(trainable: Trainable[SpaceNetwork]) -> str:
        if len(apart.features) < 2:
            return "too few things to hold any out"
        found = retrieval_scores(*held_out(trainable), config.scale)
        return f"held-out text to thing R@1 {found['text_to_thing']['R@1']:.1%} among {found['things']:,}"

    trained = run.fit(_Task(training, training_inputs, config, recipe, place), recipe, pairs.fingerprint(), report)
    if len(apart.features) >= _FEWEST_TO_FIT_SCALE:
        vectors = held_out(trained)
        scale = max(_SCALES, key=lambda scale: information_bound(*vectors, scale))
        config = msgspec.structs.replace(config, scale=scale)
    space = Space(encoder, config, trained.arrays(), run.card("joint space", pairs, recipe))
    run.finish(space.save)
    return space
