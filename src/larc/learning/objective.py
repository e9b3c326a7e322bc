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
from larc.learning.settings import LossWeights, Settings
from larc.reasoning.encoding import Encoding
from larc.reasoning.executor import Trace, execute
from larc.reasoning.features import QUARTER_TURNS
from larc.reasoning.labels import Labels
from larc.reasoning.layout import Layout
from larc.reasoning.network import Network
from larc.reasoning.operators import OPERATORS
from larc.reasoning.plan import Plan
from larc.reasoning.vocabulary import Vocabulary
from larc.scene.geometry import Array

_OBJECTS_PER_ROOM = 20  # the naming losses are sums, over this many objects a room
_SMALL_EPOCH = 30  # batches
_TINY = 1e-5


class Study:
    """A lesson, with what its sentences say of each object worked out once."""

    def __init__(self, lesson: Lesson, vocabulary: Vocabulary, weights: LossWeights) -> None:
        self.room, self.examples, self.shapes = lesson.room, lesson.examples, lesson.shapes
        weighted = lesson.names(weights.naming, weights.classification)
        names = {pair: weight for pair, weight in weighted.items() if vocabulary.knows(pair[1])}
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


class GroundingTask:
    def __init__(self, lessons: list[Lesson], vocabulary: Vocabulary, settings: Settings, device: torch.device) -> None:
        self.vocabulary, self.settings, self.device = vocabulary, settings, device
        # An epoch visits each room once, or a few rooms several times over to get through their sentences.
        sentences = sum(len(lesson.examples) for lesson in lessons)
        visits = min(sentences / settings.sentences_per_room, _SMALL_EPOCH * settings.rooms_per_batch) / len(lessons)
        self.studies = [Study(lesson, vocabulary, settings.weights) for lesson in lessons] * math.ceil(visits)
        self.batches_per_epoch = math.ceil(len(self.studies) / settings.rooms_per_batch)
        rules, learned = vocabulary.rules, vocabulary.concepts.relations
        self.symmetric = [index for index, name in enumerate(learned) if name in rules.symmetric]
        self.exclusive = [index for index, name in enumerate(learned) if name in rules.exclusive]
        self.backdrop = torch.from_numpy(1 - vocabulary.class_shares(ANY_OBJECT))
        self.backdrop[vocabulary.spare_class] = 1
        self.backdrop[vocabulary.spare_class + 1 :] = 0

    def new_network(self) -> Network:
        return Network(self.settings.shape, self.vocabulary.concepts, self.settings.dropout).running_on(self.device)

    def batches(self, random: np.random.Generator) -> Iterator[list[Study]]:
        # Rooms of like size go together, which keeps the padding small.
        order = np.argsort([len(study.room) for study in self.studies] * random.lognormal(0, 0.1, len(self.studies)))
        batches = np.array_split(order, self.batches_per_epoch)
        for index in random.permutation(len(batches)):
            yield [self.studies[position] for position in random.permutation(batches[index])]

    def loss(self, network: Network, studies: list[Study], random: np.random.Generator) -> Tensor:
        settings = self.settings
        true = Layout.stack([study.room.layout for study in studies])
        shows_labels = random.random(len(studies)) < settings.labelled_share
        layout = true.without_fronts(~shows_labels[:, None])
        labels = [study.labels if shown else None for study, shown in zip(studies, shows_labels, strict=True)]
        shapes = [disturbed_shapes(study.shapes(), settings, random) for study in studies]
        rooms = network.encode(layout, labels, shapes, disturbed(layout, settings, random))
        return (
            self._sentence_losses(network, rooms, studies, random)
            + self.noun_losses(rooms, studies)
            + self._rule_losses(network, rooms, random)
            + settings.weights.front * _front_loss(rooms, true)
        )

    def _sentence_losses(
        self, network: Network, rooms: Encoding, studies: list[Study], random: np.random.Generator
    ) -> Tensor:
        settings = self.settings
        plan = Plan(self.vocabulary, network.shape, rooms.has_color)
        drawn = [(room, example) for room, study in enumerate(studies) for example in self._draw(study, random)]
        roots = [plan.add(room, example.program) for room, example in drawn]
        targets = [example.target for _, example in drawn]
        trace = execute(plan, network, rooms, settings.anchors_per_clause)
        chances = trace.values[roots].log_softmax(1)[range(len(roots)), targets]
        prediction = -chances.logaddexp(torch.tensor(settings.wrong_row_chance).log()).sum()
        total = prediction + self._truth_losses(plan, trace, roots, targets, rooms)
        return total / (len(studies) * settings.sentences_per_room)

    def _draw(self, study: Study, random: np.random.Generator) -> Iterator[Example]:
        adds = self.settings.synonyms == "add"
        for index in random.permutation(len(study.examples))[: self.settings.sentences_per_room]:
            program, target = said = study.examples[index]
            if random.random() < self.settings.synonym_rate:
                program = with_synonym(program, self.vocabulary, adds, random)
            yield Example(program, target)
            if adds and program != said.program:
                yield said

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

    def noun_losses(self, rooms: Encoding, studies: list[Study]) -> Tensor:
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
        total = naming + weights.naming * (weights.existence * existence + weights.unnamed * unnamed)
        return total / (len(studies) * _OBJECTS_PER_ROOM)

    def _rule_losses(self, network: Network, rooms: Encoding, random: np.random.Generator) -> Tensor:
        """The paper's regularisers, on the matrices of a few objects from each of a few rooms."""
        settings, weights, total = self.settings, self.settings.weights, torch.zeros(())
        if not (weights.symmetry or weights.exclusivity or weights.sparsity):
            return total
        as_matrices, most = OPERATORS[network.shape.operators].as_matrices, settings.regularised_objects
        sizes = rooms.layout.present.sum(1)[: settings.regularised_rooms]
        for room, size in enumerate(sizes):
            sample = random.permutation(size)[:most]
            binary = network.relate_plainly(rooms, np.full(len(sample), room), sample)[:, sample, :-1]
            binary = as_matrices(binary.permute(2, 1, 0))
            for weight, loss, prob in (
                (weights.symmetry, symmetry_loss, binary[self.symmetric]),
                (weights.exclusivity, exclusivity_loss, binary[self.exclusive]),
                (weights.sparsity, sparsity_loss, binary),
            ):
                total = total + weight * loss(prob) / (max(len(prob), 1) * most**2)
            if weights.sparsity and self.vocabulary.concepts.ternary_relations:
                first, second = sample[np.indices((len(sample),) * 2).reshape(2, -1)]
                ternary = network.relate_triples(rooms, np.full(len(first), room), first, second)[:, sample, :-1]
                prob = as_matrices(ternary.unflatten(0, (len(sample),) * 2).permute(3, 2, 0, 1))
                total = total + weights.sparsity * sparsity_loss(prob, arity=3) / (len(prob) * most**3)
        return total / len(sizes)


def _room_of(lists: list[list[str]]) -> Array:
    return np.repeat(np.arange(len(lists)), [len(items) for items in lists])


def _front_loss(rooms: Encoding, true: Layout) -> Tensor:
    known = np.nonzero(~np.isnan(true.front) & true.present)
    guessed = rooms.guessed_fronts[known]
    side = np.cos(guessed.direction[:, None] + QUARTER_TURNS - true.front[known][:, None]).argmax(1)
    return -(guessed.belief[range(len(side)), side] + _TINY).log().sum() / (len(true.front) * _OBJECTS_PER_ROOM) * 4
