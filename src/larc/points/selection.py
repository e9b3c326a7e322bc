"""The bundled detector: a patch merger whose proposals then compete, so that each object is left with one box."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import numpy as np

from larc.networks.arrays import Tensor, like, namespace, relu, sigmoid, take, to_numpy
from larc.networks.groups import Groups
from larc.networks.layers import MLP
from larc.networks.weights import Weights, constant
from larc.points.merging import FEWEST_POINTS, PatchMerger, Round, Stage, corrected, without_pieces_of_floor
from larc.points.overlaps import extents, near_pairs, overlap_shares, pools
from larc.points.patches import Patches
from larc.points.proposals import Proposals
from larc.points.views import VIEWS, View, fused
from larc.scene.cloud import Cloud
from larc.scene.geometry import Array, columns, squash

_AGREEMENT_FEATURES, _AGREEMENT_WIDTH = 9, 32
_CANDIDATE_FEATURES, _PAIR_FEATURES = 19, 20
_CANDIDATES_PER_BOX = 5  # for each box that may be kept
_LEAST_QUALITY = 0.01
_MOST_POINTS = 1_500_000  # a larger storey gets the coarsest view alone, which bounds the memory
_NEAR = 0.05  # metres between two candidates that hear of each other


class Candidates(NamedTuple):
    objectness: Tensor  # [C], logits that each is the one box of some object
    corners: Tensor  # [C, 2, 3]


class SelectingMerger(PatchMerger):
    voxel = 0.02  # finer than any view's
    thresholds = (0.85, 0.8, 0.7, 0.55, 0.4, 0.25)

    def __init__(self, weights: Weights) -> None:
        super().__init__(weights)
        self.agreement = MLP(weights / "agreement", _AGREEMENT_FEATURES, _AGREEMENT_WIDTH, 1, relu, constant(0))
        self.selector = Stage(weights / "selector", 3, _CANDIDATE_FEATURES, _PAIR_FEATURES, judges_edges=False)

    def reconsidered(self, merging: Round) -> Round:
        """Two parts of one object guess the same box."""
        corners, quality = (to_numpy(part)[merging.edges] for part in (merging.corners, merging.quality))
        overlap, *within = overlap_shares(*corners)
        apart = np.abs(corners[0] - corners[1]).sum(1) / extents(corners).sum(0)
        features = columns(
            to_numpy(merging.same_object) / 3,
            *(3 * overlap, 2 * np.minimum(*within), 2 * np.maximum(*within)),
            *(apart[:, :2].min(1), apart[:, :2].max(1), apart[:, 2]),
            *np.sort(quality, 0) / 2,
        )
        change = self.agreement(like(features, merging.quality))[:, 0]
        return merging._replace(same_object=merging.same_object + change)

    def candidates(self, rounds: Sequence[Round], most: int) -> Candidates:
        """The best segments of all rounds but the first, pooled where they agree, and judged against each other."""
        rounds, xp = rounds[1:], namespace(rounds[0].state)
        quality = np.concatenate([to_numpy(merging.quality) for merging in rounds])
        counts = np.concatenate([merging.segments.sums[:, 0] for merging in rounds])
        numbers = np.repeat(np.arange(len(rounds)), [len(merging.segments) for merging in rounds])
        chances = sigmoid(quality) * (counts >= FEWEST_POINTS)
        proposed = np.argsort(-chances, kind="stable")[: max((chances > _LEAST_QUALITY).sum(), 1)]
        corners = np.concatenate([to_numpy(merging.corners) for merging in rounds])[proposed]
        leaders, (pool, members) = pools(corners, _CANDIDATES_PER_BOX * most)

        by_pool, voters = Groups(pool, len(leaders)), proposed[members]
        votes = sigmoid(quality[voters, None]) ** 2 + np.float32(1e-6)
        pooled = by_pool.means(corners[members].reshape(-1, 6), votes).reshape(-1, 2, 3)
        doubt = by_pool.means(np.abs(corners[members] - pooled[pool]).sum(1), votes) / extents(pooled)
        states = take(xp.concat([merging.state for merging in rounds]), voters)
        state = by_pool.means(states, like(votes, states))

        best = proposed[leaders]
        features = columns(
            quality[best] / 2,
            np.log(counts[best]) / 2 - 2,
            np.log(np.bincount(pool)),
            *(numbers[best, None] == np.arange(len(rounds))).T,
            by_pool.means(numbers[voters, None].astype(np.float32), votes)[:, 0] / 2 - 1,
            np.bincount(pool, votes[:, 0]) / 2,
            *(np.log(extents(pooled)) + 1).T,
            *(pooled[:, :, 2].clip(-0.5, 3) - 1).T,
            *(10 * doubt).T,
        )
        edges = near_pairs(pooled, _NEAR)
        edges = np.concatenate([edges, edges[::-1]], 1)
        _, _, judged = self.selector(features, edges, _pair_features(pooled[edges], quality[best][edges]), state)
        return Candidates(like(quality[best], state) + judged[:, 0], corrected(like(pooled, state), judged[:, 1:] / 2))

    def detect(self, cloud: Cloud, most: int) -> Proposals:
        views = VIEWS if len(cloud) <= _MOST_POINTS else VIEWS[:1]
        with ThreadPoolExecutor(_MOST_POINTS // (len(cloud) + 1) or 1) as pool:
            seen = list(pool.map(lambda view: self._seen_in(view, cloud, most), views))
        return without_pieces_of_floor(fused(seen, most))

    def _seen_in(self, view: View, cloud: Cloud, most: int) -> tuple[Array, Array]:
        patches = Patches.of(view.of(cloud))
        logits, corners = map(to_numpy, self.candidates(list(self.rounds(patches)), most))
        return view.in_scan(corners + patches.origin), sigmoid(logits)


def _pair_features(corners: Array, quality: Array) -> Array:
    """For each edge, from the boxes [2, E, 2, 3] and the qualities [2, E] at its two ends."""
    own, other = corners
    shares = overlap_shares(own, other)
    gaps = np.maximum(other[:, 0] - own[:, 1], own[:, 0] - other[:, 1])
    return columns(
        *(3 * share for share in shares),
        *(2 * np.sqrt(share) for share in shares),
        (quality[1] - quality[0]) / 2,
        np.tanh(4 * (quality[1] - quality[0])),
        *np.log(extents(other) / extents(own)).T,
        *squash(other - own, 0.05).reshape(-1, 6).T / 2,
        *squash(gaps, 0.05).T / 2,
    )
