"""What the three trainings share: a resumable run of the one loop, and the card."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Annotated, Any

import msgspec
import numpy as np
from torch.nn import Module

from larc.errors import LarcError
from larc.files import at
from larc.joint.pairs import CaptionPairs
from larc.learning.card import SCANNET_TERMS, keeping_edits
from larc.learning.checkpoints import (
    begin_run,
    check_folder,
    check_resumable,
    end_run,
    read_checkpoint,
    write_checkpoint,
)
from larc.learning.dataset import is_scannet
from larc.learning.loop import Schedule, Task, Trainer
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


class _CheckpointRecord(msgspec.Struct):
    recipe: dict[str, Any]
    fingerprint: str
    finished: int


class TrainingRun:
    def __init__(self, out: str | Path, resume: bool, overwrite: bool, quiet: bool) -> None:
        self.folder, self.overwrite, self.quiet, self.team = Path(out), overwrite, quiet, Team.joined()
        with at(self.folder):
            check_folder(self.folder, resume, overwrite, {})
        self.earlier, self.tensors = read_checkpoint(self.folder, _CheckpointRecord) if resume else (None, {})
        self.team.wait()

    def recipe[Its: Recipe](self, usual: Its, **chosen: Any) -> Its:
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

    def fit[Net: Module](
        self, task: Task[Net], recipe: Recipe, fingerprint: str, report: Callable[[Net], str], threads: int = 1
    ) -> Net:
        progress = _CheckpointRecord(
            msgspec.to_builtins(recipe), fingerprint, self.earlier.finished if self.earlier else 0
        )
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

    def finish(self, save: Callable[[Path], None]) -> None:
        """The leading process saves the model."""
        if self.team.leads:
            save(self.folder)
            end_run(self.folder)

    def card(self, kind: str, pairs: CaptionPairs, recipe: Recipe) -> str:
        seen = pairs.encoder.name or ("the grounding model in `encoder/`" if pairs.encoder.grounding else "as given")
        card = f"""# larc {kind}: {self.folder.resolve().name}

- Pairs: {", ".join(f"`{name}`" for name in pairs.sources) or "arrays"}; {len(pairs.captions):,} texts
- Things: {pairs.encoder.kind}, {seen}
- The terms of the data, and of any pretrained model, hold for these weights too.

```json
{msgspec.json.format(msgspec.json.encode(recipe).decode(), indent=1)}
```
{SCANNET_TERMS if any(map(is_scannet, pairs.places)) else ""}"""
        return keeping_edits(self.folder, card)


def shuffled_batches(count: int, batches: int, random: np.random.Generator) -> Iterator[Array]:
    return iter(np.array_split(random.permutation(count), batches))
