"""The held-out rooms, with labels hidden: each epoch's figure, and the calibration of the finished model."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

from larc.concepts.designs import frozen_network
from larc.concepts.network import Network
from larc.concepts.scores import ConceptScores
from larc.concepts.vocabulary import Vocabulary
from larc.execution.executor import execute
from larc.execution.operators import OPERATORS
from larc.execution.plan import Plan
from larc.learning.dataset import RoomExamples
from larc.networks.arrays import pick, softmax
from larc.scene.geometry import Array

_MOST_SENTENCES = 2_000
_FEWEST_TO_CALIBRATE = 100
_TEMPERATURES = (1.0, 1.15, 1.3, 1.5, 1.75, 2.0, 2.4)
_SHARPNESSES = [step / 20 for step in range(14, 41)]
_WRONG_ROW_CHANCE = 1e-3


class Validation:
    def __init__(self, rooms: list[RoomExamples], vocabulary: Vocabulary) -> None:
        stride = 1 + _count(rooms) // _MOST_SENTENCES
        self.rooms, self.vocabulary = rooms, vocabulary
        self.sample = [replace(its, examples=its.examples[::stride]) for its in rooms]

    def figures(self, network: Network) -> tuple[float | None, float | None]:
        """The accuracy, and minus the mean log-probability of the answers; None if no room is held out."""
        if not (runs := list(self._run(network, self.sample))):
            return None, None
        right = np.concatenate([values.argmax(1) == targets for values, targets in runs])
        return float(right.mean()), -_likelihood(runs) / len(right)

    def calibrated(self, network: Network) -> Network:
        """A copy that is only as sure of its nouns as rooms that it has not seen bear out."""
        if (
            _count(self.sample) < _FEWEST_TO_CALIBRATE
            or not OPERATORS[network.config.shape.operators].takes_temperature
        ):
            return network
        best, its_likelihood = network, -np.inf
        for temperature in _TEMPERATURES:
            softened = {
                name: array / temperature for name, array in network.arrays.items() if name.startswith("nouns.")
            }
            candidate = frozen_network(network.config, network.arrays | softened, network.device, network.parts)
            if (likelihood := _likelihood(self._run(candidate, self.sample))) < its_likelihood:
                break
            best, its_likelihood = candidate, likelihood
        return best

    def sharpness(self, network: Network) -> float:
        """The power that makes plain sentences' probabilities, on the best boxes, as high as their accuracy."""
        best = [its for its in self.rooms if not its.is_detected] or self.rooms
        plain = [replace(its, examples=[each for each in its.examples if each.program.is_plain]) for its in best]
        if _count(plain) < _FEWEST_TO_CALIBRATE:
            return 1.0
        runs = list(self._run(network, [its for its in plain if its.examples]))
        right = sum(int((values.argmax(1) == targets).sum()) for values, targets in runs)
        return min(
            _SHARPNESSES, key=lambda power: abs(sum(softmax(power * its).max(1).sum() for its, _ in runs) - right)
        )

    def _run(self, network: Network, rooms: list[RoomExamples]) -> Iterator[tuple[Array, Array]]:
        """For each room, its sentences' values [S, N] and targets [S]."""
        for its in rooms:
            encoding = network.encode_room(its.room, its.points())
            encoding = replace(encoding, layout=encoding.layout.without_fronts())
            plan = Plan(ConceptScores(network, self.vocabulary, encoding))
            roots = [plan.add(0, example.program) for example in its.examples]
            yield execute(plan).values[roots], np.array([example.target for example in its.examples])


def _likelihood(runs: Iterable[tuple[Array, Array]]) -> float:
    chances = (pick(softmax(values), targets[:, None]) for values, targets in runs)
    return sum(float(np.log(its + _WRONG_ROW_CHANCE).sum()) for its in chances)


def _count(rooms: list[RoomExamples]) -> int:
    return sum(len(its.examples) for its in rooms)
