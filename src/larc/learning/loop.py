"""The one training loop."""

import copy
import gc
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple, Protocol

import numpy as np
import torch
from rich.console import Console
from rich.progress import Progress
from torch import Tensor, nn
from torch.nn.parallel import DistributedDataParallel

from larc.errors import LarcError
from larc.learning.processes import Team

Terms = dict[str, Tensor]  # the named parts of a loss, which is their sum

_AVERAGED_SHARE = 0.08  # the network that is kept is a moving average over about this share of the run
_LIGHT_DECAY = 0.01


class Schedule(NamedTuple):
    epochs: int
    seed: int
    learning_rate: float
    weight_decay: float = _LIGHT_DECAY
    decayed: tuple[str, ...] = ("",)  # the parts that `weight_decay` is for, by the start of their names
    threads: int = 1  # several add gradients up in no fixed order, and small tensors gain little from them
    optimizer: type[torch.optim.AdamW] = torch.optim.AdamW


class Task[Net: nn.Module](Protocol):
    batches_per_epoch: int

    def new_network(self) -> Net: ...

    def batches(self, random: np.random.Generator) -> Iterable[Any]:
        """One epoch's batches. Each is a sequence, which several processes share out."""

    def loss(self, network: Net, batch: Any, random: np.random.Generator) -> Tensor | Terms:
        """The mean over a batch."""


class _Objective(nn.Module):
    """A task's loss as a module, which is what DDP wraps."""

    def __init__(self, task: Task[Any], network: nn.Module) -> None:
        super().__init__()
        self.task, self.network = task, network

    def forward(self, batch: Any, random: np.random.Generator) -> tuple[Tensor, dict[str, float]]:
        loss = self.task.loss(self.network, batch, random)
        if isinstance(loss, Tensor):
            return loss, {}
        terms = torch.stack(list(loss.values()))
        return terms.sum(), dict(zip(loss, terms.tolist(), strict=True))


class Trainer[Net: nn.Module]:
    """Each epoch's random numbers depend only on the seed and its number, so a run can go on from any epoch."""

    def __init__(self, task: Task[Net], schedule: Schedule) -> None:
        self.task, self.schedule, self.team = task, schedule, Team.joined()
        self.terms: defaultdict[str, float] = defaultdict(float)  # each one's mean over the latest epoch
        with torch.random.fork_rng([]):
            torch.manual_seed(schedule.seed)
            self.network = task.new_network()
        self.average = copy.deepcopy(self.network).eval().requires_grad_(False)
        decays: dict[float, list[Tensor]] = {}
        for name, weight in self.network.named_parameters():
            is_decayed = weight.ndim > 1 and name.startswith(schedule.decayed)
            decay = schedule.weight_decay if is_decayed else min(schedule.weight_decay, _LIGHT_DECAY)
            decays.setdefault(decay, []).append(weight)
        self.optimizer = schedule.optimizer(
            [{"params": group, "weight_decay": decay} for decay, group in decays.items()], fused=True
        )

    def run(self, after_epoch: Callable[[float], str], first_epoch: int = 0, quiet: bool = False) -> None:
        """Train with a progress bar. The leading process prints what `after_epoch` makes of the mean loss."""
        epochs, batches = self.schedule.epochs, self.task.batches_per_epoch
        console = Console(stderr=True, quiet=quiet or not self.team.leads, highlight=False)
        objective: nn.Module = _Objective(self.task, self.network)
        if self.team.size > 1:
            objective = DistributedDataParallel(objective, find_unused_parameters=True)
        with _training(self.schedule.threads), Progress(console=console) as bar:
            done = bar.add_task("training", total=epochs * batches, completed=first_epoch * batches)
            for epoch in range(first_epoch, epochs):
                losses = []
                self.terms.clear()
                for loss in self._epoch(epoch, objective):
                    losses.append(loss)
                    bar.advance(done)
                if not np.isfinite(mean := float(np.mean(losses))):
                    raise LarcError(f"training diverged in epoch {epoch + 1}; try a lower learning rate")
                if self.team.leads:
                    console.print(f"epoch {epoch + 1}/{epochs}  loss {mean:.3f}  {after_epoch(mean)}")

    def _epoch(self, number: int, objective: nn.Module) -> Iterator[float]:
        schedule, task, team = self.schedule, self.task, self.team
        steps = schedule.epochs * task.batches_per_epoch
        weights: list[Tensor] = list(self.network.parameters())
        averages: list[Tensor] = list(self.average.parameters())
        # The processes agree on the batches, and each disturbs its share in its own way.
        order, random = (np.random.default_rng([schedule.seed, number, stream]) for stream in (0, 1 + team.rank))
        with torch.random.fork_rng([]):
            torch.manual_seed(int(random.integers(2**62)))
            for step, batch in enumerate(task.batches(order), number * task.batches_per_epoch + 1):
                for group in self.optimizer.param_groups:
                    group["lr"] = schedule.learning_rate * min(step / steps / 0.04, 1, (1.02 - step / steps) / 0.7)
                self.optimizer.zero_grad()
                share = batch[team.rank :: team.size]
                loss, terms = objective(share if len(share) else batch[:1], random)
                for name, term in terms.items():
                    self.terms[name] += term / task.batches_per_epoch
                (loss * (team.size * len(share) / len(batch))).backward()
                nn.utils.clip_grad_norm_(weights, 2.0, foreach=True)
                self.optimizer.step()
                with torch.no_grad():
                    torch._foreach_lerp_(averages, weights, min(max(1 / (_AVERAGED_SHARE * steps), 4 / step), 1))
                    for kept, latest in zip(self.average.buffers(), self.network.buffers(), strict=True):
                        kept.copy_(latest)
                yield loss.item()

    def state(self) -> dict[str, Tensor]:
        parts = {"network": self.network.state_dict(), "average": self.average.state_dict()}
        parts |= {f"optimizer.{index}": moments for index, moments in self.optimizer.state_dict()["state"].items()}
        return {f"{part}.{name}": value for part, tensors in parts.items() for name, value in tensors.items()}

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


@contextmanager
def _training(count: int) -> Iterator[None]:
    threads = torch.get_num_threads()
    torch.set_num_threads(count)
    gc.freeze()  # or the collector walks the whole data set every few batches
    try:
        with torch.enable_grad():
            yield
    finally:
        gc.unfreeze()
        torch.set_num_threads(threads)
