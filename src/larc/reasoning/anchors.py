"""The few anchors, or pairs of anchors, that are worth trying for each clause."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from larc.reasoning.choice import NEVER, log_odds
from larc.scene.geometry import Array

_NEGLIGIBLE = -4.5  # log-probability below the likeliest anchor
_MOST_OF_A_PAIR = 512
_TRIPLES_PER_CLAUSE = 500_000


class Anchors(NamedTuple):
    """One row for each anchor tried. A clause's rows are together."""

    clause: Array  # [rows]
    slots: Array  # [rows, 2]: the anchor; then the other anchor, or what the viewer faces
    weight: Tensor  # [rows], the log-probability that this row is the one meant

    def part(self, rows: slice) -> Anchors:
        return Anchors(self.clause[rows], self.slots[rows], self.weight[rows])


def likely_anchors(
    first: Tensor, second: Tensor, paired: Array, distinct: bool, places: Array, most: int | None
) -> Anchors:
    """Rows for each clause's anchors [S, N]. Only `paired` clauses take the second slot from `second`.

    With `most`, as in training, that many are drawn at random, the likelier ones more often.
    """
    rows = []
    if (alone := np.flatnonzero(~paired)).size:
        clause, slot = _kept(first[alone], most)
        rows.append(Anchors(alone[clause], np.stack([slot, slot], 1), _weights(first[alone])[clause, slot]))
    if (both := np.flatnonzero(paired)).size:
        clause, slots, weight = _pairs(_weights(first[both]), _weights(second[both]), distinct, places[both], most)
        rows.append(Anchors(both[clause], slots, weight))
    clauses, anchors, weights = zip(*rows, strict=True)
    return Anchors(np.concatenate(clauses), np.concatenate(anchors), torch.cat(weights))


def _weights(anchors: Tensor) -> Tensor:
    # Odds, not probabilities: "the table" also says that nothing else is a table.
    return log_odds(anchors, 0.9).masked_fill(anchors <= NEVER, 10 * NEVER).log_softmax(1)


def _pairs(first: Tensor, second: Tensor, distinct: bool, places: Array, most: int | None) -> Anchors:
    def shortlist(weights: Tensor) -> tuple[Tensor, Tensor]:
        worthy = weights > weights.amax(1, True) + _NEGLIGIBLE
        count = min(most or int(worthy.sum(1).max()) + 1, _MOST_OF_A_PAIR, weights.shape[1])
        return weights.topk(count)

    (weights_1, slots_1), (weights_2, slots_2) = shortlist(first), shortlist(second)
    joint = weights_1[:, :, None] + weights_2[:, None]
    if distinct:
        joint = joint.masked_fill(slots_1[:, :, None] == slots_2[:, None], 10 * NEVER)
    joint = joint.flatten(1)
    key = joint.detach()
    if joint.shape[1] > (affordable := _TRIPLES_PER_CLAUSE // first.shape[1]):
        # Too many to try: of equally likely pairs, keep those that stand closest together.
        starts, ends = (
            torch.from_numpy(places).gather(1, slots[..., None].expand(-1, -1, 3)) for slots in (slots_1, slots_2)
        )
        key = key - 0.01 * torch.cdist(starts, ends).flatten(1)
        key = key.masked_fill(key < key.topk(affordable).values[:, -1:], 10 * NEVER)
    clause, pair = _kept(key, most)
    one, other = np.divmod(pair, slots_2.shape[1])
    return Anchors(
        clause, np.stack([slots_1.numpy()[clause, one], slots_2.numpy()[clause, other]], 1), joint[clause, pair]
    )


def _kept(weights: Tensor, most: int | None) -> tuple[Array, Array]:
    weights = weights.detach()
    keep = weights >= weights.amax(1, True) + _NEGLIGIBLE
    if most and most < weights.shape[1]:
        drawn = (weights - torch.empty_like(weights).exponential_().log() / 2).masked_fill(~keep, -np.inf)
        keep &= drawn >= drawn.topk(most).values[:, -1:]
    clause, column = np.nonzero(keep.numpy())
    return clause, column
