"""The anchors, or pairs of anchors, that are worth trying for each clause, and the objects to try them on."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from larc.execution.choice import NEVER, log_odds
from larc.networks.arrays import (
    Tensor,
    amax,
    log_softmax,
    masked,
    namespace,
    norm,
    pick,
    segment_sum,
    take,
    to_numpy,
    top_indices,
)
from larc.scene.geometry import Array, Boxes

LARGE_SCENE = 500  # objects
_MANY_PAIRS = 8_000  # of an anchor and an object in one clause; past it, only plausible objects are tried
_MOST_PAIRS = LARGE_SCENE**2  # and past this, each anchor gets a shortlist
_SHORTLIST = 48
_PAIRS_AT_ONCE = 8_000  # few enough to stay in the processor's cache
_MOST_OF_A_PAIR = 512
_TRIPLES_PER_CLAUSE = 500_000
_IMPOSSIBLE = 10 * NEVER


class AnchorSampling(NamedTuple):
    most: int  # anchors for each clause, drawn at random, the likelier ones more often
    random: np.random.Generator


class Anchors(NamedTuple):
    """One row for each anchor tried. A clause's rows are together."""

    clause: Array  # [rows]
    slots: Array  # [rows, 2]: the anchor; then the other anchor, or what the viewer faces
    weight: Tensor  # [rows], the log-probability that this row is the one meant
    objects: Array | None = None  # [rows, K], the slots that each is tried on; all N, if None

    def parts(self, slots: int) -> Iterator[Anchors]:
        size = max(_PAIRS_AT_ONCE // (slots if self.objects is None else self.objects.shape[1]), 1)
        for start in range(0, len(self.clause), size):
            yield Anchors(*(None if part is None else part[start : start + size] for part in self))

    def tried_on(self, objects: Array) -> Anchors:
        """Every row with the same slots [K]."""
        return self._replace(objects=np.broadcast_to(objects, (len(self.clause), len(objects))))

    def of_objects(self, values: Tensor, index: Array | None = None) -> Tensor:
        """For each row, its objects' entries in its clause's `values` [S, N, ...], or in those at `index` [rows]."""
        index = self.clause if index is None else index
        return take(values, index) if self.objects is None else values[index[:, None], self.objects]

    def summed(self, values: Tensor, clauses: int, slots: int) -> Tensor:
        """The sum [S, N] of each clause's rows [rows, K]."""
        if self.objects is None:
            return segment_sum(values, self.clause, clauses)
        places = (self.clause[:, None] * slots + self.objects).ravel()
        return np.bincount(places, values.ravel(), clauses * slots).astype(np.float32).reshape(clauses, slots)


class TriedAnchors(NamedTuple):
    """What a batch's anchors gave, kept so that an answer can name the ones that it rests on."""

    anchors: Anchors
    support: Tensor  # [rows, K], for each object as the answer
    holds: Tensor  # [rows, K], the probability that the relation holds between the object and the row's anchors

    def best_for(self, clause: int, slot: int) -> list[int]:
        """The `slots` of the clause's row that speaks most for that object."""
        rows = np.flatnonzero(self.anchors.clause == clause)
        best = self._most(self.support, rows, np.array([slot])).argmax() if len(rows) > 1 else 0
        return self.anchors.slots[rows[best]].tolist()

    def surest(self, clause: int, slots: Array) -> float:
        """The highest probability that the relation holds of any of these objects."""
        return self._most(self.holds, np.flatnonzero(self.anchors.clause == clause), slots).max()

    def _most(self, values: Array, rows: Array, slots: Array) -> Array:
        if self.anchors.objects is None:
            return values[rows[:, None], slots].max(1)
        return np.where(np.isin(self.anchors.objects[rows], slots), values[rows], -np.inf).max(1)


def likely_anchors(anchors: Tensor, negligible: float, sampling: AnchorSampling | None) -> Anchors:
    """Rows for clauses with one anchor each, from the log-probabilities [S, N] that each slot is it."""
    clause, slot = _kept(to_numpy(anchors), negligible, sampling)
    return Anchors(clause, slot[:, None].repeat(2, 1), _weights(anchors)[clause, slot])


def likely_pairs(
    first: Tensor, second: Tensor, distinct: bool, places: Array, negligible: float, sampling: AnchorSampling | None
) -> Anchors:
    """Rows for clauses with two anchors, or an anchor and a view. `places` are the slots' centres [S, N, 3]."""

    def shortlist(anchors: Tensor) -> tuple[Tensor, Array]:
        weights = _weights(anchors)
        known = to_numpy(weights)
        count = sampling.most if sampling else int((known > amax(known) + negligible).sum(1).max()) + 1
        slots = top_indices(known, min(count, _MOST_OF_A_PAIR))
        return pick(weights, slots), slots

    (weights_1, slots_1), (weights_2, slots_2) = shortlist(first), shortlist(second)
    joint = weights_1[:, :, None] + weights_2[:, None]
    if distinct:
        joint = masked(joint, slots_1[:, :, None] == slots_2[:, None], _IMPOSSIBLE)
    joint = joint.reshape(len(joint), -1)
    merit = to_numpy(joint)
    if merit.shape[1] > (affordable := _TRIPLES_PER_CLAUSE // first.shape[1]):
        # Too many to try: of equally likely pairs, keep those that stand closest together.
        apart = norm(pick(places, slots_1)[:, :, None] - pick(places, slots_2)[:, None])
        merit = merit - 0.01 * apart.reshape(merit.shape)
        merit = masked(merit, merit < np.sort(merit)[:, -affordable, None], _IMPOSSIBLE)
    clause, pair = _kept(merit, negligible, sampling)
    one, other = np.divmod(pair, slots_2.shape[1])
    return Anchors(clause, np.stack([slots_1[clause, one], slots_2[clause, other]], 1), joint[clause, pair])


def joined(groups: list[tuple[Array, Anchors]]) -> Anchors:
    """The rows of several groups of clauses, each given with the clauses' numbers."""
    weights = [anchors.weight for _, anchors in groups]
    return Anchors(
        np.concatenate([numbers[anchors.clause] for numbers, anchors in groups]),
        np.concatenate([anchors.slots for _, anchors in groups]),
        namespace(weights[0]).concat(weights),
    )


def is_too_many(anchors: Anchors, slots: int) -> bool:
    return slots > LARGE_SCENE and len(anchors.clause) * slots > _MANY_PAIRS


def shortlisted(anchors: Anchors, candidates: Array, boxes: Boxes, prefers_far: bool) -> Anchors:
    """One clause's anchors, each with the `candidates`; of very many, only those nearest to it, or farthest."""
    if len(candidates) <= _SHORTLIST or len(anchors.clause) * len(boxes) <= _MOST_PAIRS:
        return anchors.tried_on(candidates)
    from_anchors, centers = boxes.center[anchors.slots[:, 0]], np.ascontiguousarray(boxes.center[candidates].T)
    radii, lists = norm(boxes.size[candidates])[:, 0] / 2, []
    for part in np.array_split(from_anchors, 1 + len(from_anchors) * len(candidates) // _MOST_PAIRS):
        gaps = np.sqrt(sum(np.square(part[:, axis, None] - centers[axis]) for axis in range(3))) - radii
        lists.append(np.argpartition(-gaps if prefers_far else gaps, _SHORTLIST)[:, :_SHORTLIST].copy())
    return anchors._replace(objects=candidates[np.sort(np.concatenate(lists))])


def _weights(anchors: Tensor) -> Tensor:
    # Odds, not probabilities: "the table" also says that nothing else is a table.
    return log_softmax(masked(log_odds(anchors, 0.9), anchors <= NEVER, _IMPOSSIBLE))


def _kept(weights: Array, negligible: float, sampling: AnchorSampling | None) -> tuple[Array, ...]:
    keep = weights >= amax(weights) + negligible
    if sampling and sampling.most < weights.shape[1]:
        drawn = np.where(keep, weights + sampling.random.gumbel(0, 0.5, weights.shape), -np.inf)
        keep &= drawn >= np.sort(drawn)[:, -sampling.most, None]
    return keep.nonzero()
