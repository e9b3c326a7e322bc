"""The held-out rooms, with labels hidden: each epoch's figure, and the calibration of the finished model."""

from __future__ import annotations

import copy
from dataclasses import replace

import torch
from torch import Tensor

from larc.learning.dataset import Lesson
from larc.reasoning.executor import execute
from larc.reasoning.network import Network
from larc.reasoning.plan import Plan
from larc.reasoning.tiles import encode_scene
from larc.reasoning.vocabulary import Vocabulary

_MOST_SENTENCES = 2_000
_FEWEST_TO_CALIBRATE = 100
_TEMPERATURES = (1.0, 1.15, 1.3, 1.5, 1.75, 2.0, 2.4)


class Validation:
    def __init__(self, lessons: list[Lesson], vocabulary: Vocabulary) -> None:
        stride = 1 + sum(len(lesson.examples) for lesson in lessons) // _MOST_SENTENCES
        self.lessons, self.vocabulary = [Lesson(each.room, each.examples[::stride]) for each in lessons], vocabulary

    def accuracy(self, network: Network) -> float | None:
        return float(self._judge(network)[0].mean()) if self.lessons else None

    def calibrated(self, network: Network) -> Network:
        """A copy that is only as sure of its nouns as rooms that it has not seen bear out."""
        copies = [copy.deepcopy(network) for _ in _TEMPERATURES]
        for softened, temperature in zip(copies, _TEMPERATURES, strict=True):
            for weight in softened.nouns.parameters():
                weight.div_(temperature)
        if sum(len(lesson.examples) for lesson in self.lessons) < _FEWEST_TO_CALIBRATE:
            return copies[0]
        return max(copies, key=lambda softened: float((self._judge(softened)[1] + 1e-3).log().mean()))

    @torch.no_grad()
    def _judge(self, network: Network) -> tuple[Tensor, Tensor]:
        """For each sentence, 1 if it is answered right; and the probability that its target is given."""
        right, chances = [], []
        for lesson in self.lessons:
            room = encode_scene(network, lesson.room, None)
            plan = Plan(self.vocabulary, room.has_color)
            roots = [plan.add(0, example.program) for example in lesson.examples]
            values = execute(plan, network, replace(room, layout=room.layout.without_fronts())).values[roots]
            targets = torch.tensor([example.target for example in lesson.examples])
            right.append((values.argmax(1) == targets).float())
            chances.append(values.softmax(1)[range(len(roots)), targets])
        return torch.cat(right), torch.cat(chances)
