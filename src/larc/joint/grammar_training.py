"""`train_grammar`: match every span to its thing, and reward the parser for concrete spans."""

import math
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor

from larc.errors import LarcError
from larc.files import PathLike
from larc.joint.grammar import SAMPLE_THINGS, Grammar, GrammarConfig, GrammarNetwork
from larc.joint.losses import MARGIN, violations
from larc.joint.pairs import CaptionPairs
from larc.joint.training_run import Count, Recipe, TrainingRun, shuffled_batches
from larc.joint.words import PADDING, WordIds, common_words, split_words, trimmed
from larc.scene.geometry import Array

_MOST_WORDS = 24  # of a caption, in training
_HEAD_INITIAL = 20.0


class GrammarRecipe(Recipe, frozen=True):
    head_initial: bool = False
    width: Count = 64


class _Task:
    def __init__(self, pairs: CaptionPairs, config: GrammarConfig, recipe: GrammarRecipe) -> None:
        self.pairs, self.config, self.recipe = pairs, config, recipe
        self.numbers = WordIds(config.words)(map(split_words, pairs.captions), _MOST_WORDS)
        self.batches_per_epoch = math.ceil(len(self.numbers) / recipe.batch)

    def new_network(self) -> GrammarNetwork:
        network, features = GrammarNetwork(self.config), self.pairs.features[np.unique(self.pairs.owners)]
        network.standardised.fit(features)
        network.sample.copy_(torch.from_numpy(features)[torch.randint(len(features), (SAMPLE_THINGS,))])
        return network

    def batches(self, random: np.random.Generator) -> Iterator[Array]:
        return shuffled_batches(len(self.numbers), self.batches_per_epoch, random)

    def loss(self, network: GrammarNetwork, rows: Array, random: np.random.Generator) -> Tensor:
        numbers = torch.nn.functional.pad(torch.from_numpy(trimmed(self.numbers[rows])), (0, 1))
        owners = self.pairs.owners[rows]
        things, others = network.embed_things(self.pairs.features[owners]), torch.from_numpy(owners[:, None] != owners)
        merges = network.merges(numbers)

        def mean_hinge(spans: Tensor, is_real: Tensor, sign: int) -> Tensor:
            """[steps, B]. With sign 1, how far each span falls short of the margin; with -1, how far it clears it."""
            rivals = others & is_real[:, None] & is_real[..., None]
            hinges = (sign * violations(things @ spans.mT, rivals, MARGIN)).relu()
            return hinges.sum((0, -1)) / rivals.sum(-1).clamp_min(1)

        is_word = (numbers != PADDING).T
        is_real = torch.cat([is_word, merges.is_real])
        matching = mean_hinge(torch.cat([network.leaves(numbers).transpose(0, 1), merges.spans]), is_real, 1)
        with torch.no_grad():
            reward = mean_hinge(merges.spans, merges.is_real, -1)
            if self.recipe.head_initial:  # an abstract word should not close a constituent
                reward = reward / (1 + _HEAD_INITIAL * mean_hinge(merges.right_children, merges.is_real, 1))
            advantage = (reward - reward.sum(1, True) / merges.is_real.sum(1, True).clamp_min(1)) * merges.is_real
        parsing = -(advantage / (advantage.std() + 1e-6) * merges.log_chances).sum() / merges.is_real.sum().clamp_min(1)
        return matching.sum() / is_real.sum() + parsing


def train_grammar(
    pairs: CaptionPairs,
    out: PathLike,
    *,
    head_initial: bool | None = None,
    epochs: int | None = None,
    seed: int | None = None,
    resume: bool = False,
    overwrite: bool = False,
    quiet: bool = False,
    settings: dict[str, Any] | None = None,
) -> Grammar:
    """Learn a parser from pairs, with no trees, and write it to the folder `out`.

    Args:
        pairs: What to learn from.
        out: The folder to write.
        head_initial: Favour abstract words on the left of a constituent, as in English.
        epochs: Passes over the pairs.
        seed: Of all that is random.
        resume: Go on from the last finished epoch. Whatever is not given is as it was.
        overwrite: Replace a run that is already in `out`.
        quiet: Print no progress.
        settings: Changes to the rest of the recipe, by name.
    """
    run = TrainingRun(Path(out), resume, overwrite, quiet)
    chosen = {"head_initial": head_initial, "epochs": epochs, "seed": seed} | (settings or {})
    recipe = run.recipe(GrammarRecipe(epochs=3, batch=64, weight_decay=0.01), **chosen)
    if len(set(pairs.owners)) < 2:
        raise LarcError("a grammar needs the captions of at least two things to learn from")
    config = GrammarConfig(pairs.encoder.config, pairs.features.shape[1], recipe.width, common_words(pairs.captions))
    grammar = Grammar(
        pairs.encoder, config, run.fit(_Task(pairs, config, recipe), recipe, pairs.fingerprint(), lambda _: "")
    )
    run.finish(lambda folder: grammar.save(folder, run.card("grammar", pairs, recipe)))
    return grammar
