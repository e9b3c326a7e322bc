"""The one training loop."""

from __future__ import annotations

import copy
import math
from collections.abc import Iterator

import numpy as np
import torch
from torch import Tensor

from larc.errors import LarcError
from larc.learning.dataset import Lesson
from larc.learning.objective import Objective, Study
from larc.learning.settings import Settings
from larc.reasoning.network import Network
from larc.reasoning.vocabulary import Vocabulary

_SMALL_EPOCH = 30  # batches
_AVERAGED_SHARE = 0.08  # the model that is kept is a moving average over about this share of the run


class Trainer:
    """Each epoch depends only on the seed, its number and the state before it, so a run can go on from any epoch."""

    def __init__(self, lessons: list[Lesson], vocabulary: Vocabulary, settings: Settings) -> None:
        self.settings = settings
        # An epoch visits each room once, or a few rooms several times over to get through their sentences.
        sentences = sum(len(lesson.examples) for lesson in lessons)
        visits = min(sentences / settings.sentences_per_room, _SMALL_EPOCH * settings.rooms_per_batch) / len(lessons)
        self.studies = [Study(lesson, vocabulary) for lesson in lessons] * math.ceil(visits)
        self.objective = Objective(vocabulary, settings)
        self.batches_per_epoch = math.ceil(len(self.studies) / settings.rooms_per_batch)
        with torch.random.fork_rng([]):
            torch.manual_seed(settings.seed)
            self.network = Network(settings.shape, vocabulary.concepts, settings.dropout)
        self.average = copy.deepcopy(self.network).eval().requires_grad_(False)
        # Only the encoder has the capacity to learn rooms by heart.
        decayed = [weight for weight in (*self.network.encoder.parameters(), self.network.nouns.weight) if weight.ndim > 1]
        others = [weight for weight in self.network.parameters() if all(weight is not other for other in decayed)]
        groups = [{"params": decayed, "weight_decay": settings.weight_decay}, {"params": others, "weight_decay": 0.01}]
        self.optimizer = torch.optim.AdamW(groups, fused=True)

    def epoch(self, number: int) -> Iterator[float]:
        """Train for one epoch, and yield each batch's loss."""
        settings, random = self.settings, np.random.default_rng([self.settings.seed, number])
        steps = settings.epochs * self.batches_per_epoch
        weights, averages = list(self.network.parameters()), list(self.average.parameters())
        with torch.random.fork_rng([]):
            torch.manual_seed(int(random.integers(2**62)))
            for step, batch in enumerate(self._batches(random), number * self.batches_per_epoch + 1):
                for group in self.optimizer.param_groups:
                    group["lr"] = settings.learning_rate * min(step / steps / 0.04, 1, (1.02 - step / steps) / 0.7)
                loss = self.objective(self.network, batch, random)
                self.optimizer.zero_grad()
                loss.backward()
                torch.nn.utils.clip_grad_norm_(weights, 2.0, foreach=True)
                self.optimizer.step()
                with torch.no_grad():
                    torch._foreach_lerp_(averages, weights, min(max(1 / (_AVERAGED_SHARE * steps), 4 / step), 1))
                yield loss.item()

    def _batches(self, random: np.random.Generator) -> Iterator[list[Study]]:
        """Rooms of like size go together, which keeps the padding small."""
        order = np.argsort([len(study.room) for study in self.studies] * random.lognormal(0, 0.1, len(self.studies)))
        batches = np.array_split(order, self.batches_per_epoch)
        for index in random.permutation(len(batches)):
            yield [self.studies[position] for position in random.permutation(batches[index])]

    def state(self) -> dict[str, Tensor]:
        tensors = {f"{part}.{name}": value for part in ("network", "average") for name, value in getattr(self, part).state_dict().items()}
        moments = self.optimizer.state_dict()["state"]
        return tensors | {f"optimizer.{index}.{name}": value for index in moments for name, value in moments[index].items()}

    def restore(self, tensors: dict[str, Tensor]) -> None:
        def under(prefix: str) -> dict[str, Tensor]:
            return {name.removeprefix(prefix): value for name, value in tensors.items() if name.startswith(prefix)}

        try:
            self.network.load_state_dict(under("network."))
            self.average.load_state_dict(under("average."))
        except RuntimeError:
            raise LarcError("the checkpoint does not fit this run's network; pass --overwrite to start again") from None
        indices = sorted({int(name.partition(".")[0]) for name in under("optimizer.")})
        moments = {index: under(f"optimizer.{index}.") for index in indices}
        self.optimizer.load_state_dict(self.optimizer.state_dict() | {"state": moments})
