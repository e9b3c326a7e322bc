"""Teaching a trained model from a few triples, without its forgetting the rest.

New words get weights of their own. What the model knew moves only if some triple has no new word, and is then pulled
back towards where it was, the less so the more triples there are. The objects of such a triple are remembered, so that
their names can change while no other object's does.
"""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterable
from itertools import groupby

import msgspec
import numpy as np
import torch
from torch import Tensor

from larc.errors import LarcError
from larc.formats.datasets import Inputs
from larc.language.lexicon import Role
from larc.language.program import Program
from larc.language.rules import Rules
from larc.language.senses import quality_name, read_sense, relation_name
from larc.language.words import RelationWords, speller_for
from larc.learning.dataset import Example, Lesson, find_concepts
from larc.learning.objective import GroundingTask, Study
from larc.learning.settings import Settings
from larc.reasoning.encoding import Encoding
from larc.reasoning.executor import execute
from larc.reasoning.labels import Labels
from larc.reasoning.model import Model
from larc.reasoning.network import Network
from larc.reasoning.plan import Plan
from larc.reasoning.tiles import encode_scene
from larc.reasoning.vocabulary import Vocabulary

FEW_ROWS = 300  # up to this many, the encoders stay as they are and no room is held out
TEACHING = {
    "epochs": 10, "learning_rate": 0.01, "weight_decay": 0, "dropout": 0, "synonym_rate": 0, "rough_share": 0,
    "weights": {"unnamed": 0, "sparsity": 0, "symmetry": 0, "exclusivity": 0},
}  # fmt: skip
_FEWEST_BATCHES = 12  # in an epoch
_WORD_WEIGHTS = (
    "memory.", "taught_nouns.", "relations.score", "relations.by_distance", "relation_manners.own",
    "qualities.straight", "qualities.curved.2", "qualities.by_place", "quality_manners.own",
)  # fmt: skip
# Towards the starting weights, against one row's loss
_PULL = 100.0
_LIGHT_PULLS = {"taught_nouns": 1.0, "qualities": 1.0, "quality_manners": 1.0, "memory": 0.3}  # on new weights
_REMEMBERED_PER_NOUN = 4
_OTHERS_ARE_NOT = 0.5  # the weight of the guess that a taught noun names none of a room's other objects
_ROWS_TO_COMPARE = 60


def relation_words_in(texts: Iterable[str], known: RelationWords) -> RelationWords:
    """With the new words that the parser would take for nouns, but that only ever stand where a relation does."""
    speller, uses = speller_for(relations=known), defaultdict(list)
    for text in texts:
        words = speller.words(f". . {text[:1_000]} . .")
        for index, word in enumerate(words):
            if word.role is Role.UNKNOWN:
                earlier, before, _, after, later = words[index - 2 : index + 3]
                follows_subject = before.role in (Role.NOUN, Role.COPULA, Role.RELATIVE)
                is_side = earlier.text in ("to", "on", "at", "in") and before.text == "the" and after.text == "of"
                leads_on = after.role is Role.PREPOSITION and later.role in (Role.DETERMINER, Role.PRONOUN)
                takes_object = after.role in (Role.DETERMINER, Role.PRONOUN)
                is_bare = after.text in ("to", "of", "from") or before.role is not Role.NOUN
                uses[word.text].append(is_side or (follows_subject and (takes_object or (leads_on and is_bare))))
    return known._replace(names=known.names | {word for word, fits in uses.items() if all(fits) and len(fits) > 1})


class TeachingTask(GroundingTask):
    def __init__(
        self, lessons: list[Lesson], base: Model, rules: Rules, settings: Settings, device: torch.device
    ) -> None:
        self.base, self.rows = base.network, sum(len(lesson.examples) for lesson in lessons)
        known = Vocabulary(base.vocabulary.concepts, rules)
        old, heard = known.concepts, find_concepts(lessons, rules)
        relations = [
            name for name in heard.relations if known.relation(name) is None and not known.definition(name, False)
        ]
        self.likeness = {name: _most_alike(name, lessons, self.base, known) for name in relations}
        nouns = [noun for noun in heard.nouns if not known.has_concept(noun)]
        qualities = [name for name in heard.qualities if known.quality(name) is None]
        new_words = {*nouns, *qualities, *relations}
        corrections = [
            (lesson, said)
            for lesson in lessons
            if (said := [its for its in lesson.examples if new_words.isdisjoint(_names(its.program, known))])
        ]
        self.corrects = bool(corrections)
        self.objects: list[Tensor] = [] if self.base.memory is None else [self.base.memory.objects]
        if self.rows <= FEW_ROWS:
            self.objects += [_in_question(lesson, said, self.base, known) for lesson, said in corrections]
        concepts = msgspec.structs.replace(
            old,
            taught_nouns=old.taught_nouns + nouns,
            remembered=sum(map(len, self.objects)),
            qualities=old.qualities + qualities,
            relations=old.relations + relations,
            distances=old.distances + [name for name in relations if self.likeness[name] in old.distances],
        )
        super().__init__(lessons, Vocabulary(concepts, rules), settings, device)
        self.studies *= math.ceil(_FEWEST_BATCHES / self.batches_per_epoch)
        self.batches_per_epoch *= math.ceil(_FEWEST_BATCHES / self.batches_per_epoch)
        self.first_new_class = known.class_count
        self.starts: dict[str, Tensor] = {}
        self.pulls: dict[str, Tensor] = {}

    def new_network(self) -> Network:
        network, old = super().new_network(), self.base.state_dict()
        is_new = {name: _grow(name, weight.data, old.get(name)) for name, weight in network.named_parameters()}
        if network.memory:
            network.memory.objects.copy_(torch.cat(self.objects))
        for name, alike in self.likeness.items():
            if alike:
                _copy_relation(network, self.vocabulary.concepts.relations, alike, name)
        for name, weight in network.named_parameters():
            moves = is_new[name] | (self.corrects and (self.rows > FEW_ROWS or name.startswith(_WORD_WEIGHTS)))
            if weight.requires_grad_(bool(moves.any())).requires_grad:
                weight.register_hook(moves.mul)
                self.starts[name] = weight.detach().clone()
                self.pulls[name] = torch.where(is_new[name], _LIGHT_PULLS.get(name.partition(".")[0], _PULL), _PULL)
        return network

    def loss(self, network: Network, studies: list[Study], random: np.random.Generator) -> Tensor:
        drift = sum(
            (pulls * (network.get_parameter(name) - self.starts[name]).square()).sum()
            for name, pulls in self.pulls.items()
        )
        # The task's loss is for a full draw of sentences from every room, where these rooms may have one each.
        drawn = np.mean([min(len(study.examples) / self.settings.sentences_per_room, 1) for study in studies])
        return super().loss(network, studies, random) / float(drawn) + drift / self.rows

    def noun_losses(self, rooms: Encoding, studies: list[Study]) -> Tensor:
        taught = rooms.noun_logits[..., self.first_new_class :]
        others = torch.nn.functional.softplus(taught).clamp_max(3).sum(-1)[torch.from_numpy(rooms.layout.present)]
        return super().noun_losses(rooms, studies) + _OTHERS_ARE_NOT * others.mean()


def outcome(model: Model, inputs: Inputs) -> str:
    """Whether the lesson took, in the rooms as the user gave them."""
    missed = []
    for scan_id, triples in groupby(sorted(inputs.triples), lambda triple: triple.scan_id):
        scene, (_, texts, targets) = inputs.shown(scan_id, with_labels=True), zip(*triples, strict=True)
        for text, target, answer in zip(texts, targets, model.attempt(scene, texts), strict=True):
            if isinstance(answer, LarcError) or answer.reason or answer.best != scene.objects[target].id:
                missed.append(text)
    first = f"; the first that is not is {missed[0]!r:.80}" if missed else ""
    return f"{len(inputs.triples) - len(missed)} of {len(inputs.triples)} triples are now answered rightly{first}"


def _names(program: Program, known: Vocabulary) -> set[str]:
    return {
        known.taxonomy.concept(step.concept) if step.names_a_noun else name(read_sense(step.concept).base)
        for step in program.steps()
        for name in (relation_name, quality_name)
    }


@torch.no_grad()
def _in_question(lesson: Lesson, said: list[Example], network: Network, known: Vocabulary) -> Tensor:
    """The unit embeddings of the answers, and of the objects that the sentences' nouns are now taken to name."""
    room = encode_scene(network, lesson.room, None, lesson.shapes())
    nouns = [step.concept for program, _ in said for step in program.steps() if step.names_a_noun]
    likeliest = room.seen_as(nouns, np.zeros(len(nouns), int), known).argsort(descending=True)[:, :_REMEMBERED_PER_NOUN]
    slots = sorted({*likeliest.flatten().tolist(), *(target for _, target in said)})
    return torch.nn.functional.normalize(room.appearance[0, slots, : network.shape.width])


def _grow(name: str, weight: Tensor, old: Tensor | None) -> Tensor:
    """Put a table's old rows at the start of a longer one. The result is true at the new words' rows."""
    is_new, has_spare = torch.ones_like(weight, dtype=torch.bool), not name.startswith(("taught_nouns.", "memory."))
    if not has_spare:
        weight.fill_(-3 if name.endswith("bias") else 0)
    if old is not None:
        weight[tuple(map(slice, old.shape))] = old
        # The spare row at the end of a table goes to its first new word.
        kept = (size - (size < grown and has_spare) for size, grown in zip(old.shape, weight.shape, strict=True))
        is_new[tuple(map(slice, kept))] = False
    return is_new


@torch.no_grad()
def _most_alike(name: str, lessons: list[Lesson], network: Network, known: Vocabulary) -> str | None:
    """The learned relation that best explains the answers, in the place of a new one."""

    def swapped(step: Program, word: str) -> Program:
        sense = read_sense(step.concept)
        is_it = step.op.startswith("relate") and relation_name(sense.base) == name
        inputs = tuple(swapped(source, word) for source in step.inputs)
        return Program(step.op, inputs, str(sense._replace(base=word)) if is_it else step.concept)

    words, rows = known.concepts.relations, 0
    likelihoods = torch.zeros(len(words))
    for lesson in lessons:
        said = [example for example in lesson.examples if swapped(example.program, "") != example.program]
        if words and (said := said[: _ROWS_TO_COMPARE - rows]):
            rows += len(said)
            labels = Labels(lesson.room, known)
            room = encode_scene(network, lesson.room, labels if labels.names else None, lesson.shapes())
            plan = Plan(known, network.shape, room.has_color)
            roots = torch.tensor([[plan.add(0, swapped(program, word)) for word in words] for program, _ in said])
            chances = execute(plan, network, room).values[roots].softmax(-1)
            likelihoods += (chances[range(len(said)), :, [target for _, target in said]] + 0.01).log().sum(0)
    return words[int(likelihoods.argmax())] if words else None


@torch.no_grad()
def _copy_relation(network: Network, names: list[str], source: str, name: str) -> None:
    old, new = (names.index(word) - len(names) - 1 for word in (source, name))
    heads = [network.relations.score, network.relations.by_distance]
    heads += [network.point_relations.score] if network.point_relations else []
    manners = network.relation_manners
    for table in (*(weight for head in heads for weight in head.parameters()), manners.own):
        table[new] = table[old]
    manners.own[new] += (read_sense(source).compares - read_sense(name).compares) * manners.by_form[0]
