"""The held-out rooms, with labels hidden: each epoch's figure, and the calibration of the finished model."""

from __future__ import annotations

import copy
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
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
_SHARPNESSES = [step / 20 for step in range(14, 41)]


class Validation:
    def __init__(self, lessons: list[Lesson], vocabulary: Vocabulary) -> None:
        stride = 1 + _count(lessons) // _MOST_SENTENCES
        self.lessons, self.vocabulary = lessons, vocabulary
        self.sample = [replace(lesson, examples=lesson.examples[::stride]) for lesson in lessons]

    def accuracy(self, network: Network) -> float | None:
        right = [values.argmax(1) == targets for values, targets in self._run(network, self.sample)]
        return float(torch.cat(right).float().mean()) if right else None

    def calibrated(self, network: Network) -> Network:
        """A copy that is only as sure of its nouns as rooms that it has not seen bear out."""

        def softened(temperature: float) -> Network:
            twin = copy.deepcopy(network)
            for weight in twin.nouns.parameters():
                weight.div_(temperature)
            return twin

        def likelihood(candidate: Network) -> float:
            runs = self._run(candidate, self.sample)
            return sum(
                float((values.softmax(1).gather(1, targets[:, None]) + 1e-3).log().sum()) for values, targets in runs
            )

        # Under the paper's `min`, a temperature would change the answers.
        if _count(self.sample) < _FEWEST_TO_CALIBRATE or network.shape.operators == "paper":
            return softened(1)
        best, its_likelihood = network, -np.inf
        for candidate in map(softened, _TEMPERATURES):
            if (found := likelihood(candidate)) < its_likelihood:
                break
            best, its_likelihood = candidate, found
        return best

    def sharpness(self, network: Network) -> float:
        """The power that makes plain sentences' probabilities, on the best boxes, as high as their accuracy."""
        best = [lesson for lesson in self.lessons if not lesson.is_detected] or self.lessons
        plain = [
            replace(lesson, examples=[each for each in lesson.examples if each.program.is_plain]) for lesson in best
        ]
        if _count(plain) < _FEWEST_TO_CALIBRATE:
            return 1.0
        runs = list(self._run(network, [lesson for lesson in plain if lesson.examples]))
        right = sum(int((values.argmax(1) == targets).sum()) for values, targets in runs)
        return min(
            _SHARPNESSES,
            key=lambda power: abs(sum(float((power * values).softmax(1).amax(1).sum()) for values, _ in runs) - right),
        )

    @torch.no_grad()
    def _run(self, network: Network, lessons: list[Lesson]) -> Iterator[tuple[Tensor, Tensor]]:
        """For each room, its sentences' values [S, N] and targets [S]."""
        for lesson in lessons:
            room = encode_scene(network, lesson.room, None, lesson.shapes())
            plan = Plan(self.vocabulary, network.shape, room.has_color)
            roots = [plan.add(0, example.program) for example in lesson.examples]
            values = execute(plan, network, replace(room, layout=room.layout.without_fronts())).values[roots]
            yield values, torch.tensor([example.target for example in lesson.examples])


def _count(lessons: list[Lesson]) -> int:
    return sum(len(lesson.examples) for lesson in lessons)
