"""The losses that teach grounding."""

from __future__ import annotations

import math
from collections.abc import Iterator

import numpy as np
import torch
from torch import Tensor

from larc.language.taxonomy import ANY_OBJECT
from larc.learning.augmentation import disturbed, disturbed_shapes, with_synonym
from larc.learning.dataset import Example, Lesson
from larc.learning.regularisers import exclusivity_loss, sparsity_loss, symmetry_loss
from larc.learning.settings import Settings
from larc.reasoning.executor import Trace, execute
from larc.reasoning.features import QUARTER_TURNS
from larc.reasoning.labels import Labels
from larc.reasoning.layout import Layout
from larc.reasoning.network import Encoding, Network
from larc.reasoning.plan import Plan
from larc.reasoning.shapes import Shapes, object_shapes
from larc.reasoning.vocabulary import Vocabulary
from larc.scene.geometry import Array

_OBJECTS_PER_ROOM = 20  # the naming losses are sums, over this many objects a room
_SMALL_EPOCH = 30  # batches
_REGULARISED_SLOTS = 24
_TINY = 1e-5


class Study:
    """A lesson, with what its sentences say of each object worked out once."""

    def __init__(self, lesson: Lesson, vocabulary: Vocabulary) -> None:
        self.room, self.examples = lesson.room, lesson.examples
        names = {pair: weight for pair, weight in lesson.names().items() if vocabulary.knows(pair[1])}
        self.named = np.array([slot for slot, _ in names], int)
        self.names = [noun for _, noun in names]
        self.name_weights = np.array(list(names.values()), np.float32)
        self.anchor_nouns = [noun for noun in lesson.anchor_nouns() if vocabulary.knows(noun)]
        labelled = lesson.labels()
        self.labels = Labels(lesson.room, vocabulary) if labelled else None
        # The more of a room people have described, the more it says that they passed an object over.
        spoken_of = {target for _, target in lesson.examples}
        self.unnamed = np.full(len(lesson.room), (len(spoken_of) / len(lesson.room)) ** 2, np.float32)
        self.unnamed[[*spoken_of, *labelled]] = 0
        self.unnamed[[slot for slot in labelled if slot not in self.named]] = 1
        self._shapes: Shapes | None = None

    def shapes(self, network: Network) -> Shapes | None:
        self._shapes = self._shapes or object_shapes(self.room, network.point_encoder)
        return self._shapes


class GroundingTask:
    def __init__(self, lessons: list[Lesson], vocabulary: Vocabulary, settings: Settings) -> None:
        self.vocabulary, self.settings = vocabulary, settings
        # An epoch visits each room once, or a few rooms several times over to get through their sentences.
        sentences = sum(len(lesson.examples) for lesson in lessons)
        visits = min(sentences / settings.sentences_per_room, _SMALL_EPOCH * settings.rooms_per_batch) / len(lessons)
        self.studies = [Study(lesson, vocabulary) for lesson in lessons] * math.ceil(visits)
        self.batches_per_epoch = math.ceil(len(self.studies) / settings.rooms_per_batch)
        rules, learned = vocabulary.rules, vocabulary.concepts.relations
        self.symmetric = [index for index, name in enumerate(learned) if name in rules.symmetric]
        self.exclusive = [index for index, name in enumerate(learned) if name in rules.exclusive]
        self.backdrop = torch.from_numpy(1 - vocabulary.class_shares(ANY_OBJECT))
        self.backdrop[-1] = 1

    def new_network(self) -> Network:
        return Network(self.settings.shape, self.vocabulary.concepts, self.settings.dropout)

    def losses(self, network: Network, random: np.random.Generator) -> Iterator[Tensor]:
        # Rooms of like size go together, which keeps the padding small.
        order = np.argsort([len(study.room) for study in self.studies] * random.lognormal(0, 0.1, len(self.studies)))
        batches = np.array_split(order, self.batches_per_epoch)
        for index in random.permutation(len(batches)):
            yield self._loss(
                network, [self.studies[position] for position in random.permutation(batches[index])], random
            )

    def _loss(self, network: Network, studies: list[Study], random: np.random.Generator) -> Tensor:
        settings = self.settings
        true = Layout.stack([study.room.layout for study in studies])
        shows_labels = random.random(len(studies)) < settings.labelled_share
        layout = true.without_fronts(~shows_labels[:, None])
        labels = [study.labels if shown else None for study, shown in zip(studies, shows_labels, strict=True)]
        shapes = network.embed_shapes(
            [disturbed_shapes(study.shapes(network), random) for study in studies], true.present.shape[1]
        )
        rooms = network.encode(layout, labels, shapes, disturbed(layout, settings, random))
        return (
            self._sentence_losses(network, rooms, studies, random)
            + self._noun_losses(rooms, studies)
            + self._rule_losses(network, rooms, len(studies[0].room), random)
            + settings.weights.front * _front_loss(rooms, true)
        )

    def _sentence_losses(
        self, network: Network, rooms: Encoding, studies: list[Study], random: np.random.Generator
    ) -> Tensor:
        settings = self.settings
        plan = Plan(self.vocabulary, rooms.has_color)
        drawn = [(room, example) for room, study in enumerate(studies) for example in self._draw(study, random)]
        roots = [plan.add(room, example.program) for room, example in drawn]
        targets = [example.target for _, example in drawn]
        trace = execute(plan, network, rooms, settings.anchors_per_clause)
        chances = trace.values[roots].log_softmax(1)[range(len(roots)), targets]
        # A wrong parse or a wrong row must not pull without limit.
        prediction = -(chances.exp() + 1e-3).log().sum()
        total = prediction + self._truth_losses(plan, trace, roots, targets, rooms)
        return total / (len(studies) * settings.sentences_per_room)

    def _draw(self, study: Study, random: np.random.Generator) -> list[Example]:
        drawn = [
            study.examples[index]
            for index in random.permutation(len(study.examples))[: self.settings.sentences_per_room]
        ]
        return [
            Example(
                with_synonym(program, self.vocabulary, random)
                if random.random() < self.settings.synonym_rate
                else program,
                target,
            )
            for program, target in drawn
        ]

    def _truth_losses(self, plan: Plan, trace: Trace, roots: list[int], targets: list[int], rooms: Encoding) -> Tensor:
        """What is said should be true of the answer and, for sparsity, of little else."""
        said = [
            (number, target, step.room)
            for root, target in zip(roots, targets, strict=True)
            for number in plan.spine(root)
            if (step := plan.steps[number]).concepts and step.kind != "tally" and step.sense.rank == 1
        ]
        numbers, answers, room = np.array(said, int).reshape(-1, 3).T
        truths, present = trace.truths[numbers], torch.from_numpy(rooms.layout.present[room])
        false_of_answer = -(truths[range(len(numbers)), answers] + 0.02).log().sum()
        true_of_others = -((torch.log1p(-0.99 * truths) * present).sum(1) / present.sum(1)).sum()
        return self.settings.weights.truth * (false_of_answer + 3 * true_of_others)

    def _noun_losses(self, rooms: Encoding, studies: list[Study]) -> Tensor:
        weights, classes = self.settings.weights, rooms.classes
        room = _room_of([study.names for study in studies])
        slots = np.concatenate([study.named for study in studies])
        shares = self.vocabulary.share_table([noun for study in studies for noun in study.names])
        named = (classes[room, slots] * torch.from_numpy(shares)).sum(1)
        naming = -(named + _TINY).log() @ torch.from_numpy(np.concatenate([study.name_weights for study in studies]))

        room = _room_of([study.anchor_nouns for study in studies])
        nouns = [noun for study in studies for noun in study.anchor_nouns]
        fits = rooms.seen_as(nouns, room, self.vocabulary) * torch.from_numpy(rooms.layout.present[room])
        existence = -(0.02 - torch.log1p(-0.999 * fits).sum(1).expm1()).log().sum()

        passed_over = np.zeros(rooms.layout.present.shape, np.float32)
        passed_over[rooms.layout.present] = np.concatenate([study.unnamed for study in studies])
        unnamed = -((classes @ self.backdrop + 0.02).log() * torch.from_numpy(passed_over)).sum()
        total = weights.naming * (naming + weights.existence * existence + weights.unnamed * unnamed)
        return total / (len(studies) * _OBJECTS_PER_ROOM)

    def _rule_losses(self, network: Network, rooms: Encoding, slots: int, random: np.random.Generator) -> Tensor:
        """The paper's regularisers, on a sample of the first room's objects."""
        sample = random.permutation(slots)[:_REGULARISED_SLOTS]
        unseen = np.zeros(len(sample), bool)
        logits = network.relate(rooms, unseen.astype(int), sample, sample, np.full(len(sample), np.nan), unseen)
        probabilities, weights = logits[:, sample].permute(2, 1, 0).sigmoid(), self.settings.weights
        return (
            weights.symmetry * symmetry_loss(probabilities[self.symmetric])
            + weights.exclusivity * exclusivity_loss(probabilities[self.exclusive])
            + weights.sparsity * sparsity_loss(probabilities)
        )


def _room_of(lists: list[list[str]]) -> Array:
    return np.repeat(np.arange(len(lists)), [len(items) for items in lists])


def _front_loss(rooms: Encoding, true: Layout) -> Tensor:
    known = np.nonzero(~np.isnan(true.front) & true.present)
    guessed = rooms.guessed_fronts[known]
    side = np.cos(guessed.direction[:, None] + QUARTER_TURNS - true.front[known][:, None]).argmax(1)
    return -(guessed.belief[range(len(side)), side] + _TINY).log().sum() / (len(true.front) * _OBJECTS_PER_ROOM) * 4
