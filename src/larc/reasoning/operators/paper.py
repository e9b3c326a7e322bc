"""The operators of NS3D and LARC (the paper's section 3.1). Every value is a score y [S, N] with no fixed scale."""

from __future__ import annotations

import numpy as np
import torch
from torch import Tensor

from larc.reasoning.anchors import Anchors
from larc.reasoning.batch import Batch, Operators, Outcome, unchanged
from larc.reasoning.choice import NEVER
from larc.reasoning.relation_scores import in_parts, relation_scores

MASKED = -10.0  # the score of an object's relation with itself
_CERTAIN = 30.0
_ANCHORS_OF_A_PAIR = 12


def scene(batch: Batch) -> Outcome:
    return torch.full((len(batch.steps), batch.slots), _CERTAIN), None


def noun(batch: Batch) -> Outcome:
    """Each noun has a score of its own: nouns do not compete."""
    is_meant = torch.from_numpy(batch.vocabulary.share_table(batch.nouns()) == 1)
    scores = batch.rooms.noun_logits[batch.room].masked_fill(~is_meant[:, None], -_CERTAIN).amax(-1)
    given, left = batch.label_evidence()
    return torch.where(left < 1, 3 * (given + left * scores.sigmoid()).logit(1e-4), scores), None


def quality(batch: Batch) -> Outcome:
    scores = batch.qualities()
    return torch.minimum(batch.input(0), scores), scores.sigmoid()


def either(batch: Batch) -> Outcome:
    return torch.maximum(batch.input(0), batch.input(1)), None


def exclude(batch: Batch) -> Outcome:
    excluded = batch.input(1)
    return batch.input(0).masked_fill(excluded == excluded.amax(1, True), -_CERTAIN), None


def relate(batch: Batch) -> Outcome:
    """y = min(y_target, prob x softmax(y_anchor))"""
    anchors = _likeliest_pairs(batch) if batch.is_ternary else _every_anchor(batch)
    scores = torch.cat([relation_scores(batch, part, torch.add) for part in in_parts(batch, anchors)])
    is_twice = batch.is_ternary & (anchors.slots[:, :1] == anchors.slots[:, 1:])
    scores = scores.masked_fill((scores <= NEVER) | torch.from_numpy(is_twice), MASKED)
    batch.record(anchors, anchors.weight[:, None] + torch.nn.functional.logsigmoid(scores), scores.sigmoid())
    if batch.is_ternary and batch.rooms.pairs is not None and not batch.steps[0].formula:
        terms = batch.rooms.pairs.ternary[batch.room, :, :, :, batch.concepts()].unbind(-1)
        mixed = over_all_pairs(terms, batch.input(1).softmax(1), batch.input(2).softmax(1))
    else:
        mixed = batch.total(anchors, anchors.weight.exp()[:, None] * scores)
    return torch.minimum(batch.input(0), mixed), mixed.sigmoid()


def over_all_pairs(terms: tuple[Tensor, ...], u: Tensor, v: Tensor) -> Tensor:
    """The sum over j and k of u_j v_k prob_ijk, where prob_ijk = a_ji + b_ki + c_jk or is masked. It takes N² steps."""
    a, b, c = (term * (1 - torch.eye(u.shape[1])) for term in terms)

    def mix(weights: Tensor, matrix: Tensor) -> Tensor:
        return (weights[..., None] * matrix).sum(1)

    distinct = (1 - u) * (1 - v) - (u * v).sum(1, True) + u * v
    with_first, with_second = (1 - v) * mix(u, a) - mix(u * v, a), (1 - u) * mix(v, b) - mix(u * v, b)
    between = (mix(u, c) * v).sum(1, True) - u * mix(v, c.mT) - v * mix(u, c)
    return with_first + with_second + between + MASKED * (1 - distinct)


def _every_anchor(batch: Batch) -> Anchors:
    clause, slot = np.nonzero(batch.rooms.layout.present[batch.room])
    has_view = np.array([step.outlook.uses_view and step.inputs[1] != step.inputs[-1] for step in batch.steps])
    faced = np.where(has_view[clause], batch.input(-1).argmax(1).numpy()[clause], slot)
    return Anchors(clause, np.stack([slot, faced], 1), batch.input(1).log_softmax(1)[clause, slot])


def _likeliest_pairs(batch: Batch) -> Anchors:
    count = min(batch.most_anchors or _ANCHORS_OF_A_PAIR, batch.slots)
    first, second = (batch.input(position).topk(count) for position in (1, 2))
    weights = first.values.log_softmax(1)[:, :, None] + second.values.log_softmax(1)[:, None]
    slots = torch.stack(torch.broadcast_tensors(first.indices[:, :, None], second.indices[:, None]), -1)
    return Anchors(np.repeat(np.arange(len(weights)), count**2), slots.reshape(-1, 2).numpy(), weights.flatten())


def _as_log_probabilities(scores: Tensor) -> Tensor:
    """The softmax stays as it is. The best object is taken to fit, unless no score was learned for its noun."""
    return scores - scores.detach().amax(1, True).clamp_min(-_CERTAIN / 2)


OPERATORS = Operators(
    {
        "scene": scene, "noun": noun, "quality": quality, "place": quality, "binary": relate, "ternary": relate,
        "either": either, "exclude": exclude, "same": unchanged, "skip": unchanged,
    },
    _as_log_probabilities,
    as_matrices=lambda logits: logits,
)  # fmt: skip
