"""The operators of NS3D and LARC (the paper's section 3.1). Every value is a score y [S, N] with no fixed scale."""

import operator

import numpy as np

from larc.concepts.scores import ConceptScores
from larc.execution.anchors import Anchors, TriedAnchors
from larc.execution.batch import Batch, Operators, Outcome, unchanged
from larc.execution.choice import NEVER
from larc.execution.word_scores import quality_logits, relation_logits
from larc.networks.arrays import (
    Tensor,
    amax,
    clamp,
    detach,
    like,
    log_sigmoid,
    log_softmax,
    masked,
    namespace,
    pick,
    sigmoid,
    softmax,
    take,
    to_numpy,
    top_indices,
    total,
)

MASKED = -10.0  # the score of an object's relation with itself
_CERTAIN = 30.0
_LABEL_GAIN, _LEAST_CHANCE = 3, 1e-4
_ANCHORS_OF_A_PAIR = 12
_RULED_OUT = -3  # the paper weighs no clause by its truth, so only what is given and false counts


def scene(batch: Batch, scores: ConceptScores) -> Outcome:
    return Outcome(like(np.full((len(batch.steps), scores.slots), _CERTAIN, np.float32), batch.computed.values))


def noun(batch: Batch, scores: ConceptScores) -> Outcome:
    """Each noun has a score of its own: nouns do not compete."""
    nouns = [step.program.concept for step in batch.steps]
    is_other = scores.vocabulary.share_table(nouns)[:, None] != 1
    logits = amax(masked(scores.nouns.logits[batch.room], is_other, -_CERTAIN))[..., 0]
    xp, (given, undecided) = namespace(logits), (like(part, logits) for part in scores.nouns.support(nouns, batch.room))
    chance = clamp(given + undecided * sigmoid(logits), _LEAST_CHANCE, 1 - _LEAST_CHANCE)
    return Outcome(xp.where(undecided < 1, _LABEL_GAIN * xp.log(chance / (1 - chance)), logits))


def quality(batch: Batch, scores: ConceptScores) -> Outcome:
    logits = quality_logits(batch, scores)
    return Outcome(namespace(logits).minimum(batch.input(0), logits), sigmoid(logits))


def either(batch: Batch, scores: ConceptScores) -> Outcome:
    return Outcome(namespace(batch.computed.values).maximum(batch.input(0), batch.input(1)))


def exclude(batch: Batch, scores: ConceptScores) -> Outcome:
    excluded = batch.input(1)
    return Outcome(masked(batch.input(0), excluded == amax(excluded), -_CERTAIN))


def relate(batch: Batch, scores: ConceptScores) -> Outcome:
    """y = min(y_target, prob x softmax(y_anchor))"""
    is_scored = scores.encoding.pair_logits is not None and not batch.steps[0].formula
    tried = None
    # An answer must name its anchors. Training need not, and is quicker on whole matrices.
    if is_scored and not scores.network.is_frozen and not batch.stated.any():
        mixed = _mixed_at_once(batch, scores)
    else:
        mixed, tried = _mixed_by_anchor(batch, scores)
        if is_scored and batch.has_two_anchors:  # only the likeliest pairs were tried
            mixed = _mixed_at_once(batch, scores)
    return Outcome(namespace(mixed).minimum(batch.input(0), mixed), sigmoid(mixed), tried)


def _mixed_by_anchor(batch: Batch, scores: ConceptScores) -> tuple[Tensor, TriedAnchors]:
    xp, is_ternary = namespace(batch.computed.values), batch.has_two_anchors
    anchors = _likeliest_pairs(batch) if is_ternary else _every_anchor(batch, scores)
    logits = xp.concat([relation_logits(batch, scores, part, operator.add) for part in anchors.parts(scores.slots)])
    is_twice = is_ternary & (anchors.slots[:, :1] == anchors.slots[:, 1:])
    logits = masked(logits, (to_numpy(logits) <= NEVER) | is_twice, MASKED)
    mixed = anchors.summed(xp.exp(anchors.weight)[:, None] * logits, len(batch.steps), scores.slots)
    return mixed, TriedAnchors(anchors, anchors.weight[:, None] + log_sigmoid(logits), sigmoid(logits))


def _mixed_at_once(batch: Batch, scores: ConceptScores) -> Tensor:
    """For an encoding that holds every pair's scores."""
    network, encoding = scores.network, scores.encoding
    if batch.has_two_anchors:
        terms = _of_each_step(network.triple_terms(encoding), batch)
        return over_all_pairs(terms, softmax(batch.input(1)), softmax(batch.input(2)))
    prob = clamp(_of_each_step(network.relate_all(encoding), batch), low=NEVER + 1)
    prob = masked(prob, np.eye(scores.slots, dtype=bool), MASKED)
    return (softmax(batch.input(1))[:, None] @ prob)[:, 0]


def _of_each_step(table: Tensor, batch: Batch) -> Tensor:
    """The part [S, ...] of a table [R, ..., relations] for each step's own room and relation."""
    rows = namespace(table).moveaxis(table, -1, 1).reshape(-1, *table.shape[1:-1])
    return take(rows, batch.room * table.shape[-1] + batch.concept)


def over_all_pairs(terms: Tensor, u: Tensor, v: Tensor) -> Tensor:
    """The sum over j and k of u_j v_k prob_ijk, where prob_ijk = a_ji + b_ki + c_jk or is masked. It takes N² steps."""
    a, b, c = (masked(terms[..., index], np.eye(u.shape[1], dtype=bool), 0) for index in range(3))

    def mix(weights: Tensor, matrix: Tensor) -> Tensor:
        return (weights[..., None] * matrix).sum(1)

    distinct = (1 - u) * (1 - v) - total(u * v) + u * v
    with_first, with_second = (1 - v) * mix(u, a) - mix(u * v, a), (1 - u) * mix(v, b) - mix(u * v, b)
    between = total(mix(u, c) * v) - u * mix(v, c.mT) - v * mix(u, c)
    return with_first + with_second + between + MASKED * (1 - distinct)


def _every_anchor(batch: Batch, scores: ConceptScores) -> Anchors:
    clause, slot = np.nonzero(scores.layout.present[batch.room])
    has_view = np.array([step.perspective.uses_view and step.inputs[1] != step.inputs[-1] for step in batch.steps])
    faced = np.where(has_view[clause], to_numpy(batch.input(-1)).argmax(1)[clause], slot)
    return Anchors(clause, np.stack([slot, faced], 1), log_softmax(batch.input(1))[clause, slot])


def _likeliest_pairs(batch: Batch) -> Anchors:
    count = batch.sampling.most if batch.sampling else _ANCHORS_OF_A_PAIR
    first, second = (top_indices(to_numpy(batch.input(position)), count) for position in (1, 2))
    weights = log_softmax(pick(batch.input(1), first))[:, :, None] + log_softmax(pick(batch.input(2), second))[:, None]
    slots = np.stack(np.broadcast_arrays(first[:, :, None], second[:, None]), -1).reshape(-1, 2)
    return Anchors(np.repeat(np.arange(len(first)), first.shape[1] ** 2), slots, weights.reshape(-1))


def _as_log_probabilities(values: Tensor) -> Tensor:
    """The softmax stays as it is. The best object is taken to fit, unless no score was learned for its noun."""
    return values - clamp(amax(detach(values)), low=-_CERTAIN / 2)


OPERATORS = Operators(
    by_kind={
        "scene": scene,
        "noun": noun,
        "quality": quality,
        "place": quality,
        "binary": relate,
        "ternary": relate,
        "either": either,
        "exclude": exclude,
        "same": unchanged,
        "given": unchanged,
        "skip": unchanged,
    },
    as_log_probabilities=_as_log_probabilities,
    as_matrices=lambda logits: logits,
    restrict=lambda values, weights: values + weights * (weights < _RULED_OUT),
    can_count=False,
    takes_temperature=False,  # under `min`, it would change the answers
)
