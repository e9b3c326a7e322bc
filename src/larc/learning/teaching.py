"""Teaching a trained model from a few triples, without its forgetting the rest.

New words get weights of their own. What the model knew moves only if some triple has no new word, and is then pulled
back towards where it was, the less so the more triples there are. The objects of such a triple are remembered, so that
their names can change while no other object's does.
"""

import math
import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from itertools import groupby

import msgspec
import numpy as np
import torch
from torch import Tensor

from larc.concepts.labels import Labels
from larc.concepts.network import Network
from larc.concepts.scores import ConceptScores
from larc.concepts.vocabulary import Vocabulary
from larc.errors import LarcError
from larc.execution.executor import execute
from larc.execution.plan import Plan
from larc.formats.datasets import Inputs
from larc.language.lexicon import Role
from larc.language.names import quality_name, relation_name
from larc.language.program.nodes import Filter, Noun, Program, Relate
from larc.language.program.predicate import Predicate
from larc.language.rules import Rules
from larc.language.words import RelationWords, speller_for
from larc.learning.augmentation import reworded
from larc.learning.dataset import Example, RoomExamples, find_concepts
from larc.learning.loop import Terms
from larc.learning.objective import GroundingTask, RoomTargets, divided
from larc.learning.own_losses import OwnLosses
from larc.learning.settings import Settings
from larc.model import Model
from larc.networks.arrays import softmax, top_indices, unit
from larc.networks.trainable import Trainable
from larc.scene.geometry import Array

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
_LIGHT_PULLS = {  # on new weights, by the start of their names
    "taught_nouns.": 1.0,
    "qualities.": 1.0,
    "quality_manners.": 1.0,
    "encoder.features.qualities.": 1.0,
    "memory.": 0.3,
}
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
        self,
        rooms: list[RoomExamples],
        base: Model,
        rules: Rules,
        settings: Settings,
        device: torch.device | None,
        losses: OwnLosses | None = None,
    ) -> None:
        self.base, self.rows = base.network, sum(len(its.examples) for its in rooms)
        known = Vocabulary(base.config, rules)
        old, heard = known.concepts, find_concepts(rooms, rules)
        relations = [
            name for name in heard.relations if known.relation(name) is None and not known.definition(name, False)
        ]
        self.likeness = {name: _most_alike(name, rooms, self.base, known) for name in relations}
        nouns = [noun for noun in heard.nouns if not known.has_concept(noun)]
        qualities = [name for name in heard.qualities if known.quality(name) is None]
        new_words = {*nouns, *qualities, *relations}
        corrections = [
            (its, said)
            for its in rooms
            if (said := [each for each in its.examples if new_words.isdisjoint(_names(each.program, known))])
        ]
        self.corrects = bool(corrections)
        self.objects: list[Array] = [] if self.base.memory is None else [self.base.memory.objects]
        if self.rows <= FEW_ROWS:
            self.objects += [_in_question(its, said, self.base, known) for its, said in corrections]
        concepts = msgspec.structs.replace(
            old,
            taught_nouns=old.taught_nouns + nouns,
            remembered=sum(map(len, self.objects)),
            qualities=old.qualities + qualities,
            relations=old.relations + relations,
            distances=old.distances + [name for name in relations if self.likeness[name] in old.distances],
        )
        config = msgspec.structs.replace(base.config, concepts=concepts)
        super().__init__(rooms, config, rules, settings, device, self.base.parts, losses)
        self.rooms *= math.ceil(_FEWEST_BATCHES / self.batches_per_epoch)
        self.batches_per_epoch *= math.ceil(_FEWEST_BATCHES / self.batches_per_epoch)
        self.first_new_class = known.class_count
        self.starts: dict[str, Tensor] = {}
        self.pulls: dict[str, Tensor] = {}

    def new_network(self) -> Trainable[Network]:
        network = super().new_network()
        old = {name: torch.tensor(array) for name, array in self.base.arrays.items()}
        is_new = {name: _grow(name, weight.data, old.get(name)) for name, weight in network.named_parameters()}
        for name, buffer in network.named_buffers():
            if name.startswith("encoder."):
                buffer.copy_(old[name])
        if memory := network.network.memory:
            memory.objects.copy_(torch.from_numpy(np.concatenate(self.objects)))
        for name, alike in self.likeness.items():
            if alike:
                _copy_relation(network.network, self.vocabulary.concepts.relations, alike, name)
        for name, weight in network.named_parameters():
            moves = is_new[name] | (self.corrects and (self.rows > FEW_ROWS or name.startswith(_WORD_WEIGHTS)))
            if weight.requires_grad_(bool(moves.any())).requires_grad:
                weight.register_hook(moves.mul)
                self.starts[name] = weight.detach().clone()
                on_new = next((pull for start, pull in _LIGHT_PULLS.items() if name.startswith(start)), _PULL)
                self.pulls[name] = torch.where(is_new[name], on_new, _PULL)
        return network

    def loss(self, network: Trainable[Network], batch: list[RoomTargets], random: np.random.Generator) -> Terms:
        drift = sum(
            (pulls * (network.get_parameter(name) - self.starts[name]).square()).sum()
            for name, pulls in self.pulls.items()
        )
        # The task's loss is for a full draw of sentences from every room, where these rooms may have one each.
        drawn = np.mean([min(len(its.examples) / self.settings.sentences_per_room, 1) for its in batch])
        return divided(super().loss(network, batch, random), float(drawn)) | {
            "drift": torch.as_tensor(drift) / self.rows
        }

    def noun_losses(self, scores: ConceptScores, batch: list[RoomTargets]) -> Terms:
        taught = scores.nouns.logits[..., self.first_new_class :]
        others = torch.nn.functional.softplus(taught).clamp_max(3).sum(-1)[torch.from_numpy(scores.layout.present)]
        return super().noun_losses(scores, batch) | {"taught_nouns": _OTHERS_ARE_NOT * others.mean()}


def lessons(inputs: Inputs) -> Inputs:
    """The rows to learn from.

    Seen from a given place, left and right are defined and not learned, so such a row would teach the wrong thing. Of a
    few rows, which are corrections, the later of two about one sentence wins.
    """
    rows = [row for row in zip(inputs.triples, inputs.notes, strict=True) if row[1].viewer is None]
    if not rows:
        names = ", ".join(inputs.file_names["utterances"])
        raise LarcError(f"{names}: there is nothing to learn from, as every row holds only from its own viewpoint")
    if len(rows) <= FEW_ROWS:
        latest = {(its.scan_id, *re.findall(r"\w+", its.text.lower())): (its, notes) for its, notes in rows}
        rows = list(latest.values())
    return replace(inputs, triples=[triple for triple, _ in rows], notes=[notes for _, notes in rows])


def outcome(model: Model, inputs: Inputs) -> str:
    """Whether the teaching took, in the rooms as the user gave them. Only `found` counts."""
    missed = []
    for scan_id, triples in groupby(sorted(inputs.triples), lambda triple: triple.scan_id):
        scene, (_, texts, targets) = inputs.shown(scan_id, with_labels=True), zip(*triples, strict=True)
        for text, target, answer in zip(texts, targets, model.attempt(scene, texts), strict=True):
            if isinstance(answer, LarcError):
                missed.append(f"{text!r:.80} (unread)")
            elif answer.status != "found" or scene.objects[target].id not in answer.ids:
                missed.append(f"{text!r:.80} ({'another object' if answer.status == 'found' else answer.status})")
    first = f"; the first that is not is {missed[0]}" if missed else ""
    return f"{len(inputs.triples) - len(missed)} of {len(inputs.triples)} triples are now answered rightly{first}"


def _names(program: Program, known: Vocabulary) -> set[str]:
    nouns = {known.taxonomy.concept(step.name) for step in program.steps() if isinstance(step, Noun)}
    said = [step.predicate.phrase for step in program.steps() if isinstance(step, Filter | Relate)]
    return {*nouns, *map(relation_name, said), *map(quality_name, said)}


def _in_question(room: RoomExamples, said: list[Example], network: Network, known: Vocabulary) -> Array:
    """The unit embeddings of the answers, and of the objects that the sentences' nouns are now taken to name."""
    encoding = network.encode_room(room.room, room.points())
    nouns = [step.name for program, _ in said for step in program.steps() if isinstance(step, Noun)]
    seen = ConceptScores(network, known, encoding).nouns.seen_as(nouns, np.zeros(len(nouns), int))
    slots = sorted({*top_indices(seen, _REMEMBERED_PER_NOUN).ravel().tolist(), *(target for _, target in said)})
    return unit(encoding.appearance[0, slots, : network.config.shape.width])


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


def _most_alike(name: str, rooms: list[RoomExamples], network: Network, known: Vocabulary) -> str | None:
    """The learned relation that best explains the answers, in the place of a new one."""

    def swapped(step: Program, word: str) -> Program:
        step = step.map_inputs(lambda source: swapped(source, word))
        return (
            reworded(step, word) if isinstance(step, Relate) and relation_name(step.predicate.phrase) == name else step
        )

    words, rows = known.concepts.relations, 0
    likelihoods = np.zeros(len(words))
    for its in rooms:
        said = [example for example in its.examples if swapped(example.program, "") != example.program]
        if words and (said := said[: _ROWS_TO_COMPARE - rows]):
            rows += len(said)
            encoding = network.encode_room(its.room, its.points())
            plan = Plan(ConceptScores(network, known, encoding, [Labels(its.room, known)]))
            roots = np.array([[plan.add(0, swapped(program, word)) for word in words] for program, _ in said])
            chances = softmax(execute(plan).values[roots])
            likelihoods += np.log(chances[range(len(said)), :, [target for _, target in said]] + 0.01).sum(0)
    return words[int(likelihoods.argmax())] if words else None


@torch.no_grad()
def _copy_relation(network: Network, names: list[str], source: str, name: str) -> None:
    old, new = (names.index(word) - len(names) - 1 for word in (source, name))
    uses = network.speaker.classes["relation"]
    for table in (*network.relation_tables(), uses.own):
        table[new] = table[old]
    uses.own[new] += (Predicate(source).compares - Predicate(name).compares) * uses.by_form[0]
