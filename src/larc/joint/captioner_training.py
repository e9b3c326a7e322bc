"""`train_captioner`: the lecture's captioner, and LLaVA's two stages."""

import hashlib
import math
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

import msgspec
import numpy as np
import torch
from torch import Tensor

from larc.errors import LarcError
from larc.files import PathLike
from larc.joint.captioner import Adapters, Captioner, CaptionerConfig
from larc.joint.language_model import LanguageModel
from larc.joint.models import load_as
from larc.joint.objects import class_columns
from larc.joint.pairs import CaptionPairs
from larc.joint.space import Space
from larc.joint.training_run import Count, Recipe, TrainingRun
from larc.networks.devices import choose_device
from larc.networks.folders import weights_bytes
from larc.networks.hub import LANGUAGE_MODEL, lasting_name
from larc.scene.geometry import Array

_LORA_RANK = 8
_TOKENS_TO_STANDARDISE = 1_000  # things


class CaptionerRecipe(Recipe, frozen=True):
    language_model: str = LANGUAGE_MODEL
    lora_rank: Annotated[int, msgspec.Meta(ge=0, le=512)] = 0
    turns: Count = 6  # of one thing, which share a pass; `batch` counts passes


class _Task:
    def __init__(
        self, pairs: CaptionPairs, captioner: Captioner, recipe: CaptionerRecipe, start: Captioner | None
    ) -> None:
        self.pairs, self.captioner, self.recipe, self.start = pairs, captioner, recipe, start
        self.tokens, self.rows = captioner.visual_tokens(pairs.features, pairs.tokens), pairs.rows_by_thing()
        self.turns = list(map(captioner.language.turn, pairs.questions, pairs.captions, strict=True))
        self.lengths = np.array([len(prompt + reply) for prompt, reply in self.turns])
        self.batches_per_epoch = math.ceil(
            sum(math.ceil(len(rows) / recipe.turns) for rows in self.rows) / recipe.batch
        )

    def new_network(self) -> Adapters:
        language, grounding = self.captioner.language, self.captioner.encoder.grounding
        adapters = Adapters(self.captioner.config, language).to(language.model.device)
        if self.start:
            adapters.load_state_dict(self.start.adapters.state_dict(), strict=False)
            return adapters
        adapters.standardised.fit(np.concatenate(self.tokens[:: 1 + len(self.tokens) // _TOKENS_TO_STANDARDISE]))
        if grounding and not self.captioner.space:
            adapters.name_columns(language, class_columns(grounding), grounding.vocabulary.concepts.nouns)
        return adapters

    def batches(self, random: np.random.Generator) -> Iterator[list[Array]]:
        most, passes = self.recipe.turns, list[Array]()
        for rows in filter(len, self.rows):
            passes += np.array_split(random.permutation(rows), math.ceil(len(rows) / most))
        # Passes of like length go together, which keeps the padding small.
        lengths = [len(self.tokens[self.pairs.owners[rows[0]]]) + self.lengths[rows].sum() for rows in passes]
        batches = np.array_split(np.argsort(lengths * random.lognormal(0, 0.05, len(passes))), self.batches_per_epoch)
        return ([passes[index] for index in batches[number]] for number in random.permutation(len(batches)))

    def loss(self, adapters: Adapters, passes: list[Array], random: np.random.Generator) -> Tensor:
        things = [self.tokens[self.pairs.owners[rows[0]]] for rows in passes]
        return adapters.reply_loss(
            self.captioner.language, things, [[self.turns[row] for row in rows] for rows in passes]
        )


def train_captioner(
    pairs: CaptionPairs,
    out: PathLike,
    *,
    space: Space | PathLike | None = None,
    init: Captioner | PathLike | None = None,
    language_model: PathLike | None = None,
    lora: bool | None = None,
    epochs: int | None = None,
    seed: int | None = None,
    device: str | None = None,
    resume: bool = False,
    overwrite: bool = False,
    quiet: bool = False,
    settings: dict[str, Any] | None = None,
) -> Captioner:
    """Teach a language model to caption things or answer questions about them, and write the result to `out`.

    Args:
        pairs: What to learn from.
        out: The folder to write.
        space: A joint space, from which a thing is one token. Without one, its patches or its objects are tokens.
        init: An earlier stage to go on from. It sets `lora`.
        language_model: A causal language model's hub name or folder.
        lora: Adapt the language model too, where otherwise the projector alone is trained.
        epochs: Passes over the pairs.
        seed: Of all that is random.
        device: "cpu", "cuda" or "mps"; a CUDA one if there is one.
        resume: Go on from the last finished epoch. Whatever is not given is as it was.
        overwrite: Replace a run that is already in `out`.
        quiet: Print no progress.
        settings: Changes to the rest of the recipe, by name.
    """
    run, place = TrainingRun(Path(out), resume, overwrite, quiet), choose_device(device)
    start = None if init is None else load_as(Captioner, init, device)
    if start and (space or language_model):
        raise LarcError("--init brings its own language model and space")
    through = start.space if start else None if space is None else load_as(Space, space, device)
    if earlier := start or through:
        pairs.require_encoder(earlier.encoder)
    usual = CaptionerRecipe(epochs=2, batch=3, weight_decay=0.01)
    if start:
        usual = msgspec.structs.replace(
            usual, language_model=start.config.language_model, lora_rank=start.config.lora_rank or _LORA_RANK
        )
    chosen = {"epochs": epochs, "seed": seed, "language_model": language_model and lasting_name(Path(language_model))}
    rank = None if lora is None else lora * (usual.lora_rank or _LORA_RANK)
    recipe = run.recipe(usual, **chosen | {"lora_rank": rank} | (settings or {}))
    if start and start.config.lora_rank not in (0, recipe.lora_rank):
        raise LarcError(f"--init has LoRA of rank {start.config.lora_rank}, which cannot change")

    encoder = replace(pairs.encoder, device=device)
    can_share = start and start.language.lora_rank in (0, recipe.lora_rank)
    language = start.language if start and can_share else LanguageModel(recipe.language_model, place)
    width = through.embed_features(pairs.features[:1]).shape[1] if through else pairs.tokens[0].shape[1]
    config = CaptionerConfig(encoder.config, recipe.language_model, width, through is not None, recipe.lora_rank)
    captioner = Captioner(encoder, config, language, through)
    parts = [start.adapters.state_dict() if start else None, through.arrays if through else None]
    began = hashlib.sha256(b"".join(weights_bytes(part) for part in parts if part)).hexdigest()
    task = _Task(pairs, captioner, recipe, start)
    captioner.adapters = run.fit(task, recipe, pairs.fingerprint() + began, lambda _: "", torch.get_num_threads())
    run.finish(lambda folder: captioner.save(folder, run.card("captioner", pairs, recipe)))
    return captioner
