"""The probabilistic operators. Every value is a log-probability [S, N] that an object fits a description."""

from __future__ import annotations

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import logsigmoid

from larc.reasoning.anchors import Anchors, likely_anchors
from larc.reasoning.batch import Batch, Operators, Outcome, unchanged
from larc.reasoning.choice import LITERAL, NEVER, Manner, Manners, assume_present, choose, log_odds, narrow
from larc.reasoning.qualities import lead_along
from larc.reasoning.relation_scores import in_parts, relation_scores
from larc.scene.geometry import turn

_UNKNOWN_NOUN = 1e-7
_ABSENT = 0.003  # anchors this unlikely in all are as likely missing as there


def scene(batch: Batch) -> Outcome:
    return torch.zeros(len(batch.steps), batch.slots), None


def either(batch: Batch) -> Outcome:
    """Each side's best stands level with the other's, so what is true of it decides between them."""
    sides = [batch.input(side) + (batch.input_truths(side) + 0.02).log() for side in (0, 1)]
    candidates = torch.maximum(batch.input(0), batch.input(1))
    return narrow(candidates, torch.maximum(*sides) - candidates), None


def exclude(batch: Batch) -> Outcome:
    excluded = batch.input(1)
    is_excluded = (excluded - excluded.amax(1, True)).exp() * _found(excluded)
    return narrow(batch.input(0), torch.log1p(-0.999 * is_excluded)), None


def noun(batch: Batch) -> Outcome:
    given, left = batch.label_evidence()
    seen = batch.rooms.seen_as(batch.nouns(), batch.room, batch.vocabulary)
    return (given + left * seen + _UNKNOWN_NOUN).log().clamp_max(0), None


def quality(batch: Batch) -> Outcome:
    return _choose_by_quality(batch, batch.qualities())


def place(batch: Batch) -> Outcome:
    places = torch.from_numpy(batch.rooms.layout.center[batch.room, :, :2])
    peers = _standing(batch.input(0).detach())
    towards_viewer = _towards_viewer(batch, places, peers)
    viewed = torch.from_numpy(batch.viewed)
    along, among = batch.network.qualities.placed(batch.concepts(), viewed, places, peers, towards_viewer)
    is_direction = torch.tensor([[step.outlook.frame is not None] for step in batch.steps])
    scores = torch.where(is_direction, along, among + batch.qualities())
    if batch.stated.any():
        side = torch.from_numpy(np.stack(turn(towards_viewer[:, 0].detach().numpy(), batch.sides), -1))
        scores = torch.where(torch.from_numpy(batch.stated[:, None]), lead_along(side, places, peers), scores)
    return _choose_by_quality(batch, scores)


def relate(batch: Batch) -> Outcome:
    """Choose among the candidates for each likely anchor, then mix by the anchor's own probability."""
    candidates, anchors = batch.input(0), _anchors(batch, batch.most_anchors)
    rivals, manner, ranks = assume_present(candidates), _relation_manner(batch), _ranks(batch)
    supports, holds = [], []
    for part in in_parts(batch, anchors):
        scores = relation_scores(batch, part, both)
        its_manner = Manner(*(value[part.clause] for value in manner))
        others = rivals[part.clause].masked_fill(scores <= NEVER, NEVER)
        chance = choose(others, scores, its_manner, ranks[part.clause], batch.rooms.looks[batch.room[part.clause]])
        supports.append(part.weight[:, None] + chance.masked_fill(scores <= NEVER, NEVER))
        holds.append(scores.sigmoid())
    support, held = torch.cat(supports), torch.cat(holds)
    batch.record(anchors, support, held)
    found = _found(batch.input(1))
    if batch.is_ternary:
        found = found * _found(batch.input(2))
    chance = manner.slip.exp() + found * batch.total(anchors, support.exp()) + (1 - found)
    return narrow(candidates, chance.log()), batch.total(anchors, anchors.weight.exp()[:, None] * held)


def tally(batch: Batch) -> Outcome:
    """Count the anchors that each object stands in the relation to: none for "not", or the number said."""
    anchors = _anchors(batch, batch.most_anchors and 2 * batch.most_anchors)
    scores = torch.cat([relation_scores(batch, part, both) for part in in_parts(batch, anchors)])
    batch.record(anchors, scores, scores.sigmoid())
    is_anchor = batch.input(1)[anchors.clause, anchors.slots[:, 0], None].exp()
    none = batch.total(anchors, torch.log1p(-0.9999 * is_anchor * scores.sigmoid()))
    count = batch.total(anchors, is_anchor * (2 * scores).sigmoid())
    wanted = torch.tensor([[step.sense.anchors] for step in batch.steps])
    negated, network = _negated(batch), batch.network
    scores = torch.where(negated, none - torch.log(1e-4 - none.expm1()), 3 - 5 * (count - wanted).abs())
    manner = _pick(negated, _only(batch, network.negation_manner), _only(batch, network.count_manner))
    return _choose(batch, scores, manner), torch.where(negated, none.exp(), scores.sigmoid())


def both(first: Tensor, second: Tensor) -> Tensor:
    """The logit that two independent things are true."""
    return log_odds(logsigmoid(first) + logsigmoid(second), 0.99999)


def _choose(batch: Batch, scores: Tensor, manner: Manner) -> Tensor:
    candidates = batch.input(0)
    chance = choose(assume_present(candidates), scores, manner, _ranks(batch), batch.rooms.looks[batch.room])
    return narrow(candidates, torch.logaddexp(chance, manner.slip))


def _choose_by_quality(batch: Batch, scores: Tensor) -> Outcome:
    negated = _negated(batch)
    scores = torch.where(negated, -scores, scores)
    learned = batch.network.quality_manners(batch.concepts(), _forms(batch))
    plain = _pick(torch.from_numpy(batch.stated[:, None]), LITERAL, learned)
    return _choose(batch, scores, _pick(negated, _only(batch, batch.network.negation_manner), plain)), scores.sigmoid()


def _towards_viewer(batch: Batch, places: Tensor, peers: Tensor) -> Tensor:
    """Two guesses [S, 2, 2]: the viewer stands before the front of what is looked at, and in the open room."""
    has_view = torch.tensor([[step.outlook.uses_view] for step in batch.steps])
    looked_at = torch.where(has_view, _standing(batch.input(-1).detach()), peers)

    def mean(values: Tensor, weights: Tensor) -> Tensor:
        return (values * weights[..., None]).sum(1) / weights.sum(1, True)

    spot = mean(places, looked_at)
    middle = mean(torch.from_numpy(batch.rooms.middles[batch.room, :, :2]), looked_at)
    guesses = torch.stack([mean(batch.rooms.facing[batch.room], looked_at), middle - spot], 1)
    guesses = guesses / (guesses.norm(dim=-1, keepdim=True) + 0.3)
    viewer = torch.where(torch.from_numpy(batch.stands_at_view)[:, None], spot, torch.from_numpy(batch.positions))
    stated = torch.nn.functional.normalize(viewer.nan_to_num() - mean(places, peers), dim=-1)
    return torch.where(viewer.isnan()[:, None], guesses, stated[:, None])


def _anchors(batch: Batch, most: int | None) -> Anchors:
    ternary = batch.is_ternary
    paired = np.array(
        [ternary or (step.outlook.uses_view and step.inputs[1] != step.inputs[-1]) for step in batch.steps]
    )
    return likely_anchors(batch.input(1), batch.input(-1), paired, ternary, batch.rooms.layout.center[batch.room], most)


def _relation_manner(batch: Batch) -> Manner:
    """A defined relation chooses as the first word of its definition does."""
    step = batch.steps[0]
    is_ternary = len(step.formula.terms()[0].anchors) == 2 if step.formula else batch.is_ternary
    manners = batch.network.ternary_manners if is_ternary else batch.network.relation_manners
    return manners(batch.concepts(), _forms(batch))


def _only(batch: Batch, manners: Manners) -> Manner:
    return manners(torch.zeros(len(batch.steps), dtype=torch.long))


def _ranks(batch: Batch) -> Tensor:
    return torch.tensor([step.sense.rank for step in batch.steps])


def _negated(batch: Batch) -> Tensor:
    return torch.tensor([[step.sense.negated] for step in batch.steps])


def _forms(batch: Batch) -> Tensor:
    return torch.from_numpy(np.array([[step.sense.compares for step in batch.steps], batch.viewed], np.float32).T)


def _found(anchors: Tensor) -> Tensor:
    expected = anchors.detach().exp().sum(1, True)
    return expected**2 / (expected**2 + _ABSENT**2)


def _standing(values: Tensor) -> Tensor:
    """Each slot's probability against the best one's; 0 where negligible."""
    relative = (values - values.amax(1, True)).exp()
    return relative * (relative > 0.08)


def _pick(condition: Tensor, this: Manner, otherwise: Manner) -> Manner:
    return Manner(*(torch.where(condition, *parts) for parts in zip(this, otherwise, strict=True)))


OPERATORS = Operators(
    {
        "scene": scene, "noun": noun, "quality": quality, "place": place, "binary": relate, "ternary": relate,
        "tally": tally, "either": either, "exclude": exclude, "same": unchanged, "skip": unchanged,
    },
    as_log_probabilities=lambda values: values,
    as_matrices=torch.sigmoid,
)  # fmt: skip
