"""A task with no chance in its loss, so that any number of processes must end at the same weights."""

import sys

import safetensors.torch
import torch

from larc.learning.loop import Schedule, Trainer


class Line:
    batches_per_epoch = 5

    def new_network(self):
        return torch.nn.Linear(3, 1)

    def batches(self, random):
        return (torch.from_numpy(random.normal(size=(size, 3))).float() for size in (8, 5, 1, 2, 7))

    def loss(self, network, batch, random):
        return (network(batch)[:, 0] - batch.sum(1)).square().mean()


def fitted():
    trainer = Trainer(Line(), Schedule(epochs=4, seed=0, learning_rate=0.1))
    trainer.run(lambda _: "", quiet=True)
    return trainer


if __name__ == "__main__":
    trainer = fitted()
    safetensors.torch.save_file(trainer.average.state_dict(), f"{sys.argv[1]}/{trainer.team.rank}.safetensors")
