"""The losses that teach grounding."""

import math
from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
import torch
from torch import Tensor

from larc.concepts.config import ModelConfig
from larc.concepts.designs import DESIGNS
from larc.concepts.encoding import Encoding
from larc.concepts.features import QUARTER_TURNS
from larc.concepts.labels import Labels
from larc.concepts.layout import Layout
from larc.concepts.network import Network
from larc.concepts.nouns import named_by
from larc.concepts.parts import NO_PARTS, Parts
from larc.concepts.scores import ConceptScores
from larc.concepts.vocabulary import Vocabulary
from larc.execution.anchors import AnchorSampling
from larc.execution.executor import Execution, execute
from larc.execution.operators import OPERATORS
from larc.execution.plan import Plan
from larc.language.rules import Rules
from larc.language.taxonomy import ANY_OBJECT
from larc.learning.augmentation import disturbed, disturbed_points, with_synonym
from larc.learning.dataset import Example, RoomExamples
from larc.learning.extensions import standardise
from larc.learning.loop import Terms
from larc.learning.own_losses import OwnLosses, TrainingBatch, own_terms
from larc.learning.regularisers import exclusivity_loss, sparsity_loss, symmetry_loss
from larc.learning.settings import LossWeights, Settings
from larc.networks.arrays import like
from larc.networks.trainable import Trainable
from larc.scene.geometry import Array

_OBJECTS_PER_ROOM = 20  # the naming losses are sums, over this many objects a room
_SMALL_EPOCH = 30  # batches
_TINY = 1e-5


class RoomTargets:
    """A room's examples, with what its sentences say of each object worked out once."""

    def __init__(self, its: RoomExamples, vocabulary: Vocabulary, weights: LossWeights) -> None:
        self.room, self.examples, self.points, self.is_detected = its.room, its.examples, its.points, its.is_detected
        weighted = its.names(weights.naming, weights.classification)
        names = {pair: weight for pair, weight in weighted.items() if vocabulary.knows(pair[1])}
        self.named = np.array([slot for slot, _ in names], int)
        self.names = [noun for _, noun in names]
        self.name_weights = np.array(list(names.values()), np.float32)
        self.anchor_nouns = [noun for noun in its.anchor_nouns() if vocabulary.knows(noun)]
        labelled = its.labels()
        self.labels = Labels(its.room, vocabulary) if labelled else None
        # The more of a room people have described, the more it says that they passed an object over.
        spoken_of = {target for _, target in its.examples}
        self.unnamed = np.full(len(its.room), (len(spoken_of) / len(its.room)) ** 2, np.float32)
        self.unnamed[[*spoken_of, *labelled]] = 0
        self.unnamed[[slot for slot in labelled if slot not in self.named]] = 1


class GroundingTask:
    def __init__(
        self,
        rooms: list[RoomExamples],
        config: ModelConfig,
        rules: Rules,
        settings: Settings,
        device: torch.device | None,
        parts: Parts = NO_PARTS,
        losses: OwnLosses | None = None,
    ) -> None:
        self.parts, self.own_losses = parts, losses or {}
        # What the executor is to work from, in place of the encoder's own beliefs
        self.believed: Callable[[Encoding, list[RoomTargets]], Encoding] | None = None
        self.config, self.settings, self.device = config, settings, device
        self.vocabulary = vocabulary = Vocabulary(config, rules)
        # An epoch visits each room once, or a few rooms several times over to get through their sentences.
        sentences = sum(len(its.examples) for its in rooms)
        visits = min(sentences / settings.sentences_per_room, _SMALL_EPOCH * settings.rooms_per_batch) / len(rooms)
        self.rooms = [RoomTargets(its, vocabulary, settings.weights) for its in rooms] * math.ceil(visits)
        self.batches_per_epoch = math.ceil(len(self.rooms) / settings.rooms_per_batch)
        learned = config.concepts.relations
        self.symmetric = [index for index, name in enumerate(learned) if name in rules.symmetric]
        self.exclusive = [index for index, name in enumerate(learned) if name in rules.exclusive]
        self.backdrop = torch.from_numpy(1 - vocabulary.class_shares(ANY_OBJECT))
        self.backdrop[vocabulary.spare_class] = 1
        self.backdrop[vocabulary.spare_class + 1 :] = 0

    def new_network(self) -> Trainable[Network]:
        design = DESIGNS[self.config.shape.encoders]
        build = partial(design, config=self.config, dropout=self.settings.dropout, device=self.device, parts=self.parts)
        network = Trainable(build)
        standardise(network.network, (its.room for its in self.rooms))
        return network

    def batches(self, random: np.random.Generator) -> Iterator[list[RoomTargets]]:
        # Rooms of like size go together, which keeps the padding small.
        order = np.argsort([len(its.room) for its in self.rooms] * random.lognormal(0, 0.1, len(self.rooms)))
        batches = np.array_split(order, self.batches_per_epoch)
        for index in random.permutation(len(batches)):
            yield [self.rooms[position] for position in random.permutation(batches[index])]

    def loss(self, network: Trainable[Network], batch: list[RoomTargets], random: np.random.Generator) -> Terms:
        settings = self.settings
        true = Layout.stack([its.room.layout for its in batch])
        shows_labels = random.random(len(batch)) < settings.labelled_share
        layout = true.without_fronts(~shows_labels[:, None])
        labels = [its.labels if shown else None for its, shown in zip(batch, shows_labels, strict=True)]
        points = [disturbed_points(its.points(), settings, random) for its in batch]
        encoding = network.network.encode(layout, points, disturbed(layout, settings, random))
        scores = ConceptScores(network.network, self.vocabulary, encoding, labels)
        believed = self.believed and self.believed(encoding, batch)
        told = ConceptScores(network.network, self.vocabulary, believed, labels) if believed else scores
        executed = self._executed(told, batch, random)
        return (
            self._sentence_losses(executed)
            | self.noun_losses(scores, batch)
            | self._rule_losses(network.network, encoding, random)
            | {"front": settings.weights.front * _front_loss(encoding, true)}
            | own_terms(self.own_losses, executed)
        )

    def _executed(self, scores: ConceptScores, batch: list[RoomTargets], random: np.random.Generator) -> TrainingBatch:
        plan = Plan(scores)
        drawn = [(room, example) for room, its in enumerate(batch) for example in self._draw(its, random)]
        roots = [plan.add(room, example.program) for room, example in drawn]
        execution = execute(plan, AnchorSampling(self.settings.anchors_per_clause, random))
        return TrainingBatch(plan, execution, roots, torch.tensor([example.target for _, example in drawn]))

    def _sentence_losses(self, batch: TrainingBatch) -> Terms:
        settings, plan, execution = self.settings, batch.plan, batch.execution
        roots, targets = batch.roots, batch.targets.tolist()
        chances = batch.log_probabilities[range(len(roots)), targets]
        prediction = -chances.logaddexp(torch.tensor(settings.wrong_row_chance).log()).sum()
        terms = {"prediction": prediction, "truth": self._truth_losses(plan, execution, roots, targets)}
        return divided(terms, len(batch.present) * settings.sentences_per_room)

    def _draw(self, its: RoomTargets, random: np.random.Generator) -> Iterator[Example]:
        adds = self.settings.synonyms == "add"
        for index in random.permutation(len(its.examples))[: self.settings.sentences_per_room]:
            program, target = said = its.examples[index]
            if random.random() < self.settings.synonym_rate:
                program = with_synonym(program, self.vocabulary, adds, random)
            yield Example(program, target)
            if adds and program != said.program:
                yield said

    def _truth_losses(self, plan: Plan, execution: Execution, roots: list[int], targets: list[int]) -> Tensor:
        """What is said should be true of the answer and, for sparsity, of little else."""
        said = [
            (number, target, step.room)
            for root, target in zip(roots, targets, strict=True)
            for number in plan.spine(root)
            if (step := plan.steps[number]).concepts and step.kind != "count" and step.predicate.rank == 1
        ]
        numbers, answers, room = np.array(said, int).reshape(-1, 3).T
        truths, present = execution.truths[numbers], torch.from_numpy(plan.scores.layout.present[room])
        false_of_answer = -(truths[range(len(numbers)), answers] + 0.02).log().sum()
        true_of_others = -((torch.log1p(-0.99 * truths) * present).sum(1) / present.sum(1)).sum()
        return self.settings.weights.truth * (false_of_answer + 3 * true_of_others)

    def noun_losses(self, scores: ConceptScores, batch: list[RoomTargets]) -> Terms:
        return self.class_losses(scores.nouns.classes, scores.layout.present, batch)

    def class_losses(
        self, classes: Tensor, present: Array, batch: list[RoomTargets], counted: Tensor | None = None
    ) -> Terms:
        """On each slot's probabilities [R, N, classes]. `counted` [R] is 0 for a room that is to be left out."""
        weights, counted = self.settings.weights, torch.ones(len(batch)) if counted is None else counted
        room = like(_room_of([its.names for its in batch]), classes)
        slots = like(np.concatenate([its.named for its in batch]), classes)
        shares = like(self.vocabulary.share_table([noun for its in batch for noun in its.names]), classes)
        name_weights = counted[room] * like(np.concatenate([its.name_weights for its in batch]), classes)
        naming = -((classes[room, slots] * shares).sum(1) + _TINY).log() @ name_weights

        room = _room_of([its.anchor_nouns for its in batch])
        nouns = [noun for its in batch for noun in its.anchor_nouns]
        fits = named_by(nouns, room, classes, self.vocabulary) * like(present[room], classes)
        existence = -(0.02 - torch.log1p(-0.999 * fits).sum(1).expm1()).log() @ counted[room]

        passed_over = np.zeros(present.shape, np.float32)
        passed_over[present] = np.concatenate([its.unnamed for its in batch])
        is_backdrop = classes @ self.backdrop.to(classes.device)
        unnamed = -((is_backdrop + 0.02).log() * like(passed_over, classes)).sum(1) @ counted
        terms = {
            "naming": naming,
            "existence": weights.naming * weights.existence * existence,
            "unnamed": weights.naming * weights.unnamed * unnamed,
        }
        return divided(terms, len(batch) * _OBJECTS_PER_ROOM)

    def _rule_losses(self, network: Network, rooms: Encoding, random: np.random.Generator) -> Terms:
        """The paper's regularisers, on the matrices of a few objects from each of a few rooms."""
        settings, weights = self.settings, self.settings.weights
        terms = {name: torch.zeros(()) for name in ("symmetry", "exclusivity", "sparsity")}
        if not (weights.symmetry or weights.exclusivity or weights.sparsity):
            return terms
        as_matrices, most = OPERATORS[network.config.shape.operators].as_matrices, settings.regularised_objects
        sizes = rooms.layout.present.sum(1)[: settings.regularised_rooms]
        for room, size in enumerate(sizes):
            sample = random.permutation(size)[:most]
            binary = network.relate(rooms, np.full(len(sample), room), sample)[:, sample, :-1]
            binary = as_matrices(binary.permute(2, 1, 0))
            for name, weight, loss, prob in (
                ("symmetry", weights.symmetry, symmetry_loss, binary[self.symmetric]),
                ("exclusivity", weights.exclusivity, exclusivity_loss, binary[self.exclusive]),
                ("sparsity", weights.sparsity, sparsity_loss, binary),
            ):
                terms[name] += weight * loss(prob) / (max(len(prob), 1) * most**2)
            if weights.sparsity and self.vocabulary.concepts.ternary_relations:
                first, second = sample[np.indices((len(sample),) * 2).reshape(2, -1)]
                ternary = network.relate_triples(rooms, np.full(len(first), room), first, second)[:, sample, :-1]
                prob = as_matrices(ternary.unflatten(0, (len(sample),) * 2).permute(3, 2, 0, 1))
                terms["sparsity"] += weights.sparsity * sparsity_loss(prob, arity=3) / (len(prob) * most**3)
        return divided(terms, len(sizes))


def divided(terms: Terms, count: float) -> Terms:
    return {name: term / count for name, term in terms.items()}


def _room_of(lists: list[list[str]]) -> Array:
    return np.repeat(np.arange(len(lists)), [len(items) for items in lists])


def _front_loss(rooms: Encoding, true: Layout) -> Tensor:
    known = np.nonzero(~np.isnan(true.front) & true.present)
    guessed = rooms.guessed_fronts[known]
    side = np.cos(guessed.direction[:, None] + QUARTER_TURNS - true.front[known][:, None]).argmax(1)
    return -(guessed.belief[range(len(side)), side] + _TINY).log().sum() / (len(true.front) * _OBJECTS_PER_ROOM) * 4
