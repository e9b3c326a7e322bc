"""The one training loop."""

from __future__ import annotations

import copy
import gc
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Generic, NamedTuple, Protocol, TypeVar

import numpy as np
import torch
from rich.console import Console
from rich.progress import Progress
from torch import Tensor, nn

from larc.errors import LarcError

Net = TypeVar("Net", bound=nn.Module)

_AVERAGED_SHARE = 0.08  # the network that is kept is a moving average over about this share of the run
_LIGHT_DECAY = 0.01


class Schedule(NamedTuple):
    epochs: int
    seed: int
    learning_rate: float
    weight_decay: float = _LIGHT_DECAY
    decayed: tuple[str, ...] = ("",)  # the parts that `weight_decay` is for, by the start of their names


class Task(Protocol[Net]):
    batches_per_epoch: int

    def new_network(self) -> Net: ...

    def losses(self, network: Net, random: np.random.Generator) -> Iterator[Tensor]:
        """One epoch's losses. The network takes a step after each."""


class Trainer(Generic[Net]):
    """Each epoch's random numbers depend only on the seed and its number, so a run can go on from any epoch."""

    def __init__(self, task: Task[Net], schedule: Schedule) -> None:
        self.task, self.schedule = task, schedule
        with torch.random.fork_rng([]):
            torch.manual_seed(schedule.seed)
            self.network = task.new_network()
        self.average = copy.deepcopy(self.network).eval().requires_grad_(False)
        decays: dict[float, list[Tensor]] = {}
        for name, weight in self.network.named_parameters():
            is_decayed = weight.ndim > 1 and name.startswith(schedule.decayed)
            decays.setdefault(schedule.weight_decay if is_decayed else _LIGHT_DECAY, []).append(weight)
        self.optimizer = torch.optim.AdamW(
            [{"params": group, "weight_decay": decay} for decay, group in decays.items()], fused=True
        )

    def run(self, after_epoch: Callable[[float], str], first_epoch: int = 0, quiet: bool = False) -> None:
        """Train with a progress bar. `after_epoch` takes the epoch's mean loss, and returns what to print beside it."""
        epochs, batches = self.schedule.epochs, self.task.batches_per_epoch
        console = Console(stderr=True, quiet=quiet, highlight=False)
        with _repeatable(), Progress(console=console) as bar:
            done = bar.add_task("training", total=epochs * batches, completed=first_epoch * batches)
            for epoch in range(first_epoch, epochs):
                losses = []
                for loss in self._epoch(epoch):
                    losses.append(loss)
                    bar.advance(done)
                if not np.isfinite(mean := float(np.mean(losses))):
                    raise LarcError(f"training diverged in epoch {epoch + 1}; try a lower learning rate")
                console.print(f"epoch {epoch + 1}/{epochs}  loss {mean:.3f}  {after_epoch(mean)}")

    def _epoch(self, number: int) -> Iterator[float]:
        schedule, random = self.schedule, np.random.default_rng([self.schedule.seed, number])
        steps = schedule.epochs * self.task.batches_per_epoch
        weights: list[Tensor] = list(self.network.parameters())
        averages: list[Tensor] = list(self.average.parameters())
        with torch.random.fork_rng([]):
            torch.manual_seed(int(random.integers(2**62)))
            for step, loss in enumerate(
                self.task.losses(self.network, random), number * self.task.batches_per_epoch + 1
            ):
                for group in self.optimizer.param_groups:
                    group["lr"] = schedule.learning_rate * min(step / steps / 0.04, 1, (1.02 - step / steps) / 0.7)
                self.optimizer.zero_grad()
                loss.backward()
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
def _repeatable() -> Iterator[None]:
    """One thread, since several add gradients up in no fixed order. These small tensors gain little from more."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    gc.freeze()  # or the collector walks the whole data set every few batches
    try:
        with torch.enable_grad():
            yield
    finally:
        gc.unfreeze()
        torch.set_num_threads(threads)
