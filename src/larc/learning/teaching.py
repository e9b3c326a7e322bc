"""Teaching a trained model from a few triples, without its forgetting the rest.

New words get weights of their own. What the model knew moves only if some triple has no new word, and is then pulled
back towards where it was, the less so the more triples there are.
"""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterable

import msgspec
import numpy as np
import torch
from torch import Tensor

from larc.language.lexicon import Role
from larc.language.program import Program
from larc.language.rules import Rules
from larc.language.senses import quality_name, read_sense, relation_name
from larc.language.words import RelationWords, speller_for
from larc.learning.dataset import Lesson, find_concepts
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
    "nouns.", "taught_nouns.", "relations.score", "relations.by_distance", "relation_manners.own",
    "qualities.straight", "qualities.curved.2", "qualities.by_place", "quality_manners.own",
)  # fmt: skip
_PULL = {"old": 3.0, "noun": 1.0, "relation": 100.0}  # towards the starting weights, against one row's loss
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
        concepts = msgspec.structs.replace(
            old,
            taught_nouns=old.taught_nouns + [noun for noun in heard.nouns if not known.has_concept(noun)],
            qualities=old.qualities + [name for name in heard.qualities if known.quality(name) is None],
            relations=old.relations + relations,
            distances=old.distances + [name for name in relations if self.likeness[name] in old.distances],
        )
        super().__init__(lessons, Vocabulary(concepts, rules), settings, device)
        self.studies *= math.ceil(_FEWEST_BATCHES / self.batches_per_epoch)
        self.batches_per_epoch *= math.ceil(_FEWEST_BATCHES / self.batches_per_epoch)
        new_words = {*concepts.taught_nouns, *concepts.qualities, *relations} - {*old.taught_nouns, *old.qualities}
        self.corrects = any(
            new_words.isdisjoint(_names(example.program, known)) for lesson in lessons for example in lesson.examples
        )
        self.first_new_class = known.class_count
        self.starts: dict[str, Tensor] = {}
        self.pulls: dict[str, Tensor] = {}

    def new_network(self) -> Network:
        network, old = super().new_network(), self.base.state_dict()
        is_new = {name: _grow(name, weight.data, old.get(name)) for name, weight in network.named_parameters()}
        for name, alike in self.likeness.items():
            if alike:
                _copy_relation(network, self.vocabulary.concepts.relations, alike, name)
        for name, weight in network.named_parameters():
            moves = is_new[name] | (self.corrects and (self.rows > FEW_ROWS or name.startswith(_WORD_WEIGHTS)))
            if weight.requires_grad_(bool(moves.any())).requires_grad:
                weight.register_hook(moves.mul)
                pull = _PULL["relation" if name.startswith("relation") else "noun"]
                self.starts[name], self.pulls[name] = (
                    weight.detach().clone(),
                    torch.where(is_new[name], pull, _PULL["old"]),
                )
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


def _names(program: Program, known: Vocabulary) -> set[str]:
    return {
        known.taxonomy.concept(step.concept) if step.names_a_noun else name(read_sense(step.concept).base)
        for step in program.steps()
        for name in (relation_name, quality_name)
    }


def _grow(name: str, weight: Tensor, old: Tensor | None) -> Tensor:
    """Put a table's old rows at the start of a longer one. The result is true at the new words' rows."""
    is_new, is_noun = torch.ones_like(weight, dtype=torch.bool), name.startswith("taught_nouns.")
    if is_noun:
        weight.fill_(-3 if name.endswith("bias") else 0)
    if old is not None:
        weight[tuple(map(slice, old.shape))] = old
        # The spare row at the end of a table goes to its first new word.
        kept = (size - (size < grown and not is_noun) for size, grown in zip(old.shape, weight.shape, strict=True))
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
