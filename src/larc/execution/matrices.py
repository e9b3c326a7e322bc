"""What the executor works from, as arrays over a scene's own objects."""

import operator
from collections.abc import Sequence

import numpy as np

from larc.concepts.labels import Labels
from larc.concepts.scores import ConceptScores
from larc.errors import LarcError
from larc.execution.anchors import Anchors
from larc.execution.batch import Batch, Computed
from larc.execution.choice import NEVER
from larc.execution.frames import Viewpoint
from larc.execution.operators import probabilistic
from larc.execution.plan import Plan
from larc.execution.word_scores import relation_logits
from larc.language.names import relation_name
from larc.language.program.nodes import Everything, Relate
from larc.language.program.predicate import Predicate
from larc.language.words import plain_name
from larc.networks.arrays import masked, sigmoid
from larc.scene.geometry import Array

MAX_ENTRIES = 4_000_000
_CONJUNCTIONS = {"probabilistic": probabilistic.both, "paper": operator.add}


def noun_table(scores: ConceptScores, labels: Labels, nouns: Sequence[str]) -> Array:
    """[objects, nouns]"""
    if isinstance(nouns, str) or not all(isinstance(noun, str) for noun in nouns):
        raise LarcError(f'nouns must be a list of words, such as ["chair"], not {nouns!r:.80}')
    names, vocabulary = [plain_name(noun) for noun in nouns], scores.vocabulary
    for noun, name in zip(nouns, names, strict=True):
        if not (vocabulary.knows(name) or (name and (labels.names or labels.room.scene.looks))):
            raise LarcError(f"the model has not learned the noun {noun!r:.80}, and the scene has no labels to tell it")
    table = scores.nouns.probabilities(names, np.zeros(len(names), int)).reshape(len(names), scores.slots)
    return table.T[labels.room.slots]


def relation_table(scores: ConceptScores, slots: Array, word: str, viewpoint: Viewpoint) -> Array:
    """[objects, anchors], or [objects, anchors, anchors]. `slots` are the objects' own."""
    plan, said, anything = Plan(scores, viewpoint), Predicate(_plain_words(word)), Everything()
    numbers = [plan.add(0, Relate(anything, said, anything, second)) for second in (None, anything)]
    concepts = scores.vocabulary.concepts
    is_ternary = plan.steps[numbers[0]].kind == "skip" or relation_name(said.word) in concepts.ternary_relations
    step, rank = plan.steps[numbers[is_ternary]], 2 + is_ternary
    if step.kind == "skip":
        known = ", ".join([*concepts.relations, *concepts.ternary_relations])
        raise LarcError(f"the model has not learned the relation {word!r:.80}, and no rule defines it; it has {known}")
    if len(slots) ** rank > MAX_ENTRIES:
        raise LarcError(f"{word!r} over {len(slots):,} objects is past the limit of {MAX_ENTRIES:,} entries")

    ends = np.indices((scores.slots,) * (rank - 1)).reshape(rank - 1, -1)[[0, -1]].T
    anchors = Anchors(np.zeros(len(ends), int), ends, np.zeros(len(ends), np.float32))
    batch, both = Batch([step], Computed(None, None, []), None), _CONJUNCTIONS[scores.network.config.shape.operators]
    logits = np.concatenate([relation_logits(batch, scores, part, both) for part in anchors.parts(scores.slots)])
    is_repeated = (logits <= NEVER) | (is_ternary & (ends[:, :1] == ends[:, 1:]))
    table = masked(sigmoid(logits), is_repeated, 0).T.reshape((scores.slots,) * rank)
    return table[np.ix_(*[slots] * rank)].astype(np.float32)


def _plain_words(word: str) -> str:
    return " ".join(str(word).lower().replace("_", " ").split())
