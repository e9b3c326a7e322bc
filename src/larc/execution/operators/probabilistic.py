"""The probabilistic operators. Every value is a log-probability [S, N] that an object fits a description."""

import numpy as np

from larc.concepts.qualities import lead_along
from larc.concepts.scores import ConceptScores
from larc.concepts.speaker import LITERAL_ROW, Speaker, WordUse
from larc.execution.anchors import Anchors, TriedAnchors, is_too_many, joined, likely_anchors, likely_pairs, shortlisted
from larc.execution.batch import Batch, Operators, Outcome, Step, unchanged
from larc.execution.choice import NEVER, SUREST, assume_present, choose, log_odds, narrow
from larc.execution.word_scores import quality_logits, relation_logits
from larc.networks.arrays import (
    Tensor,
    amax,
    clamp,
    like,
    log_sigmoid,
    masked,
    namespace,
    norm,
    sigmoid,
    take,
    to_numpy,
    total,
    unit,
)
from larc.scene.geometry import Array, turn

_LEAST_TRUTH = 0.02  # of a side of "or"
_EXCLUDED = 0.999  # the chance that what is excluded is not meant
_SUREST_HOLD = 0.9999
_VAGUE_DIRECTION = 0.3  # a guess at where the viewer is counts for half at this length


def scene(batch: Batch, scores: ConceptScores) -> Outcome:
    return Outcome(like(np.zeros((len(batch.steps), scores.slots), np.float32), batch.computed.values))


def either(batch: Batch, scores: ConceptScores) -> Outcome:
    """Each side's best stands level with the other's, so what is true of it decides between them."""
    xp = namespace(batch.computed.values)
    sides = [batch.input(side) + xp.log(batch.input_truths(side) + _LEAST_TRUTH) for side in (0, 1)]
    candidates = xp.maximum(batch.input(0), batch.input(1))
    return Outcome(narrow(candidates, xp.maximum(*sides) - candidates))


def exclude(batch: Batch, scores: ConceptScores) -> Outcome:
    excluded = batch.input(1)
    xp = namespace(excluded)
    is_excluded = xp.exp(excluded - amax(excluded)) * like(_is_there(excluded, scores), excluded)
    return Outcome(narrow(batch.input(0), xp.log1p(-_EXCLUDED * is_excluded)))


def noun(batch: Batch, scores: ConceptScores) -> Outcome:
    chances = scores.nouns.probabilities([step.program.concept for step in batch.steps], batch.room)
    return Outcome(clamp(namespace(chances).log(chances + scores.constants.unknown_noun), high=0))


def quality(batch: Batch, scores: ConceptScores) -> Outcome:
    return _choose_by_quality(batch, scores, quality_logits(batch, scores))


def place(batch: Batch, scores: ConceptScores) -> Outcome:
    places, peers = scores.layout.center[batch.room, :, :2], _standing(batch.input(0), scores)
    towards_viewer = _towards_viewer(batch, scores, places, peers)
    along, among = scores.network.qualities.placed(batch.concept, batch.viewed, places, peers, towards_viewer)
    xp, is_direction = namespace(along), np.array([[step.perspective.frame is not None] for step in batch.steps])
    logits = xp.where(like(is_direction, along), along, among + quality_logits(batch, scores))
    if batch.stated.any():
        side = like(np.stack(turn(to_numpy(towards_viewer)[:, 0], batch.sides), -1), along)
        logits = xp.where(like(batch.stated[:, None], along), lead_along(side, places, peers), logits)
    return _choose_by_quality(batch, scores, logits)


def relate(batch: Batch, scores: ConceptScores) -> Outcome:
    """Choose among the candidates for each likely anchor, then mix by the anchor's own probability."""
    candidates, anchors = batch.input(0), _anchors(batch, scores)
    xp, rivals, speaker = namespace(candidates), assume_present(candidates), scores.network.speaker
    uses = scores.word_uses(np.array([_relation_use(speaker, step) for step in batch.steps]))
    supports, holds = [], []
    for part in anchors.parts(scores.slots):
        logits = relation_logits(batch, scores, part, both)
        is_anchor, use = logits <= NEVER, WordUse.of(take(uses, part.clause))
        others = masked(part.of_objects(rivals), is_anchor, NEVER)
        features = part.of_objects(scores.encoding.rival_features, batch.room[part.clause])
        chance = choose(others, logits, use, batch.ranks[part.clause], features, scores.constants.rivals)
        supports.append(part.weight[:, None] + masked(chance, is_anchor, NEVER))
        holds.append(sigmoid(logits))
    tried, shape = TriedAnchors(anchors, xp.concat(supports), xp.concat(holds)), candidates.shape
    found = _is_there(batch.input(1), scores)
    found = like(found * _is_there(batch.input(2), scores) if batch.has_two_anchors else found, candidates)
    chance = xp.exp(WordUse.of(uses).slip) + found * anchors.summed(xp.exp(tried.support), *shape) + (1 - found)
    truths = anchors.summed(xp.exp(anchors.weight)[:, None] * tried.holds, *shape)
    return Outcome(narrow(candidates, xp.log(chance)), truths, tried)


def count(batch: Batch, scores: ConceptScores) -> Outcome:
    """Count the anchors that each object stands in the relation to: none for "not", or the number said."""
    anchors, xp = _anchors(batch, scores, thoroughness=2), namespace(batch.computed.values)
    logits = xp.concat([relation_logits(batch, scores, part, both) for part in anchors.parts(scores.slots)])
    holds, shape = sigmoid(logits), (len(batch.steps), scores.slots)
    is_anchor = xp.exp(batch.input(1)[anchors.clause, anchors.slots[:, 0], None])
    none = anchors.summed(xp.log1p(-_SUREST_HOLD * is_anchor * holds), *shape)
    expected = anchors.summed(is_anchor * sigmoid(2 * logits), *shape)
    wanted = like(np.array([[step.predicate.count] for step in batch.steps], np.float32), none)
    negated = like(batch.negated, none)
    fits = xp.where(negated, none - xp.log(1 - _SUREST_HOLD - xp.expm1(none)), 3 - 5 * xp.abs(expected - wanted))
    rows = [scores.network.speaker.row("negation" if step.predicate.negated else "count") for step in batch.steps]
    truths = xp.where(negated, xp.exp(none), sigmoid(fits))
    return Outcome(_choose(batch, scores, fits, rows), truths, TriedAnchors(anchors, logits, holds))


def both(first: Tensor, second: Tensor) -> Tensor:
    """The logit that two independent things are true."""
    return log_odds(log_sigmoid(first) + log_sigmoid(second), SUREST)


def _choose(batch: Batch, scores: ConceptScores, logits: Tensor, speaker_rows: list[int]) -> Tensor:
    candidates, use = batch.input(0), WordUse.of(scores.word_uses(np.array(speaker_rows)))
    features = take(scores.encoding.rival_features, batch.room)
    chance = choose(assume_present(candidates), logits, use, batch.ranks, features, scores.constants.rivals)
    return narrow(candidates, namespace(chance).logaddexp(chance, use.slip))


def _choose_by_quality(batch: Batch, scores: ConceptScores, logits: Tensor) -> Outcome:
    if batch.negated.any():
        logits = namespace(logits).where(like(batch.negated, logits), -logits, logits)
    rows = [_quality_use(scores.network.speaker, step) for step in batch.steps]
    return Outcome(_choose(batch, scores, logits, rows), sigmoid(logits))


def _quality_use(speaker: Speaker, step: Step) -> int:
    if step.predicate.negated:
        return speaker.row("negation")
    if step.perspective.is_stated:
        return LITERAL_ROW
    return speaker.row("quality", step.concepts[0], step.predicate.compares, step.perspective.is_viewed)


def _relation_use(speaker: Speaker, step: Step) -> int:
    """A defined relation chooses as the first word of its definition does."""
    is_ternary = len(step.formula.terms()[0].anchors) == 2 if step.formula else step.has_two_anchors
    form = step.predicate.compares, step.perspective.is_viewed
    return speaker.row("ternary" if is_ternary else "relation", step.concepts[0], *form)


def _towards_viewer(batch: Batch, scores: ConceptScores, places: Array, peers: Array) -> Tensor:
    """Two guesses [S, 2, 2]: the viewer stands before the front of what is looked at, and in the open room."""
    has_view = np.array([[step.perspective.uses_view] for step in batch.steps])
    looked_at = np.where(has_view, _standing(batch.input(-1), scores), peers)

    def mean(values: Tensor, weights: Array) -> Tensor:
        return (like((weights / total(weights))[:, None], values) @ values)[:, 0]

    spot, facing = mean(places, looked_at), mean(scores.encoding.facing[batch.room], looked_at)
    to_middle = mean(scores.encoding.middles[batch.room, :, :2], looked_at) - spot
    xp = namespace(facing)
    guesses = xp.stack([facing, like(to_middle, facing)], axis=1)
    guesses = guesses / (norm(guesses) + _VAGUE_DIRECTION)
    viewer = np.where(batch.stands_at_view[:, None], spot, batch.positions)[:, None]
    is_unknown = np.isnan(viewer)
    stated = unit(np.where(is_unknown, 0, viewer) - mean(places, peers)[:, None])
    return xp.where(like(is_unknown, facing), guesses, like(stated, facing))


def _anchors(batch: Batch, scores: ConceptScores, thoroughness: int = 1) -> Anchors:
    sampling = batch.sampling and batch.sampling._replace(most=thoroughness * batch.sampling.most)
    first, negligible, is_ternary = batch.input(1), scores.constants.negligible_anchor, batch.has_two_anchors
    paired = [is_ternary or (step.perspective.uses_view and step.inputs[1] != step.inputs[-1]) for step in batch.steps]
    if any(paired):
        two, one = np.flatnonzero(paired), np.flatnonzero(np.logical_not(paired))
        places = scores.layout.center[batch.room[two]]
        groups = [(two, likely_pairs(first[two], batch.input(-1)[two], is_ternary, places, negligible, sampling))]
        anchors = joined([*groups, (one, likely_anchors(first[one], negligible, sampling))] if one.size else groups)
    else:
        anchors = likely_anchors(first, negligible, sampling)
    if sampling or not is_too_many(anchors, scores.slots):
        return anchors
    [step], [candidates] = batch.steps, batch.input(0)  # in a large scene, each relation is a batch
    plausible = np.flatnonzero(candidates > candidates.max() + 2 * negligible)
    if is_ternary:
        return anchors.tried_on(plausible)
    prefers_far = scores.network.relations.prefers_far(step.concepts[0])
    return shortlisted(anchors, plausible, scores.layout.boxes[step.room], prefers_far)


def _is_there(anchors: Tensor, scores: ConceptScores) -> Array:
    """The chance [S, 1] that the room has what each step's anchor describes."""
    squared = np.square(total(np.exp(to_numpy(anchors))))
    return squared / (squared + scores.constants.absent_anchors**2)


def _standing(values: Tensor, scores: ConceptScores) -> Array:
    """Each slot's probability against the best one's; 0 where negligible."""
    values = to_numpy(values)
    relative = np.exp(values - amax(values))
    return relative * (relative > scores.constants.negligible_peer)


OPERATORS = Operators(
    by_kind={
        "scene": scene,
        "noun": noun,
        "quality": quality,
        "place": place,
        "binary": relate,
        "ternary": relate,
        "count": count,
        "either": either,
        "exclude": exclude,
        "same": unchanged,
        "given": unchanged,
        "skip": unchanged,
    },
    as_log_probabilities=lambda values: values,
    as_matrices=sigmoid,
    restrict=narrow,
    can_count=True,
    takes_temperature=True,
)
