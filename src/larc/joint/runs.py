"""What the three trainings share: a resumable run of the one loop, and the card."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Annotated, Any, TypeVar

import msgspec
import numpy as np
import torch
from torch import Tensor, nn

from larc.errors import LarcError
from larc.files import at
from larc.joint.pairs import Pairs
from larc.learning.card import SCANNET_TERMS, keeping_edits
from larc.learning.checkpoints import begin_run, check_folder, check_resumable, read_checkpoint, write_checkpoint
from larc.learning.dataset import is_scannet
from larc.learning.loop import Net, Schedule, Task, Trainer
from larc.learning.processes import Team
from larc.scene.geometry import Array

Count = Annotated[int, msgspec.Meta(ge=1)]
Share = Annotated[float, msgspec.Meta(ge=0, le=1)]


class Recipe(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    epochs: Count = 10
    seed: Annotated[int, msgspec.Meta(ge=0, le=2**63 - 1)] = 0
    batch: Count = 128
    learning_rate: Share = 2e-3
    weight_decay: Share = 0.1


Its = TypeVar("Its", bound=Recipe)


class _Progress(msgspec.Struct):
    recipe: dict[str, Any]
    fingerprint: str
    finished: int


class Run:
    def __init__(self, out: str | Path, resume: bool, overwrite: bool, quiet: bool) -> None:
        self.folder, self.overwrite, self.quiet, self.team = Path(out), overwrite, quiet, Team.joined()
        with at(self.folder):
            check_folder(self.folder, resume, overwrite, {})
        self.earlier, self.tensors = read_checkpoint(self.folder, _Progress) if resume else (None, {})
        self.team.wait()

    def recipe(self, usual: Its, **chosen: Any) -> Its:
        """With `resume`, whatever is not chosen is as it was."""
        began = self.earlier.recipe if self.earlier else msgspec.to_builtins(usual)
        try:
            recipe = msgspec.convert(
                began | {key: value for key, value in chosen.items() if value is not None}, type(usual)
            )
            if self.earlier:
                check_resumable(msgspec.convert(began, type(usual)), recipe, self.earlier.finished)
        except msgspec.ValidationError as error:
            raise LarcError(f"bad training setting: {error}") from None
        return recipe

    def fit(
        self, task: Task[Net], recipe: Recipe, fingerprint: str, report: Callable[[Net], str], threads: int = 1
    ) -> Net:
        progress = _Progress(msgspec.to_builtins(recipe), fingerprint, self.earlier.finished if self.earlier else 0)
        if self.earlier and self.earlier.fingerprint != fingerprint:
            raise LarcError(f"{self.folder}: this run began with other data; give the same files, or another --out")
        trainer = Trainer(
            task, Schedule(recipe.epochs, recipe.seed, recipe.learning_rate, recipe.weight_decay, threads=threads)
        )
        begin_run(self.folder, self.overwrite)
        with at(self.folder):
            if self.earlier:
                trainer.restore(self.tensors)

        def after_epoch(_: float) -> str:
            progress.finished += 1
            write_checkpoint(self.folder, progress, trainer.state())
            return report(trainer.average)

        trainer.run(after_epoch, progress.finished, self.quiet)
        return trainer.average

    def card(self, kind: str, pairs: Pairs, recipe: Recipe) -> str:
        seen = pairs.sight.encoder or ("the grounding model in `encoder/`" if pairs.sight.grounding else "as given")
        card = f"""# larc {kind}: {self.folder.resolve().name}

- Pairs: {", ".join(f"`{name}`" for name in pairs.sources) or "arrays"}; {len(pairs.captions):,} texts
- Things: {pairs.sight.kind}, {seen}
- The terms of the data, and of any pretrained model, hold for these weights too.

```json
{msgspec.json.format(msgspec.json.encode(recipe).decode(), indent=1)}
```
{SCANNET_TERMS if any(map(is_scannet, pairs.places)) else ""}"""
        return keeping_edits(self.folder, card)


def shuffled_batches(count: int, batches: int, random: np.random.Generator) -> Iterator[Array]:
    return iter(np.array_split(random.permutation(count), batches))


class Standardised(nn.Module):
    """Features about their mean. A rare one is scaled up, but not so far that it drowns the rest."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.mean, self.scale = nn.Buffer(torch.zeros(width)), nn.Buffer(torch.ones(width))

    def fit(self, features: Tensor) -> None:
        spread = features.std(0, correction=0)
        self.mean.copy_(features.mean(0))
        self.scale.copy_(1 / (0.75 * spread + 0.25 * spread.mean() + 1e-12))

    def forward(self, features: Tensor) -> Tensor:
        if features.shape[-1] != len(self.mean):
            raise LarcError(f"the model takes {len(self.mean)} features to a thing, not {features.shape[-1]}")
        return (features.to(self.mean) - self.mean) * self.scale
