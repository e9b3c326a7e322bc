"""How a word chooses among candidates. Every value is a log-probability [rows, N] that an object fits a description."""

import numpy as np

from larc.concepts.speaker import WordUse
from larc.networks.arrays import (
    Tensor,
    amax,
    clamp,
    like,
    log_sigmoid,
    logsumexp,
    namespace,
    pick,
    sigmoid,
    softmax,
    to_numpy,
    top_indices,
    total,
)
from larc.scene.geometry import Array

NEVER = -40.0
SUREST = 0.99999
_FAR_OFF = 1e4  # beyond any score
_COUNTED_SHARPNESS = 6


def log_odds(log_probability: Tensor, most: float) -> Tensor:
    xp = namespace(log_probability)
    return log_probability - xp.log1p(-most * xp.exp(log_probability))


def choose(
    candidates: Tensor, scores: Tensor, use: WordUse, ranks: Array, features: Tensor, most_rivals: int
) -> Tensor:
    """The log-chance that a speaker who means each object would use the word that gave these scores.

    The word should be true of the object, exactly `ranks` - 1 candidates should score higher, and some candidate should
    score lower. Objects whose `features` [rows, N, F] are alike are more likely to be rivals.
    """
    xp = namespace(scores)
    rivals = _strongest(to_numpy(candidates), to_numpy(scores), most_rivals)
    # From here on, arrays are [rows, rivals, N].
    squares = total(features * features)
    unlike = pick(squares, rivals) + squares.mT - 2 * pick(features, rivals) @ features.mT
    odds = (log_odds(pick(candidates, rivals), SUREST) - 2)[..., None] + 4 / (1 + clamp(unlike, low=0))
    is_other = rivals[..., None] != np.arange(scores.shape[1])
    is_rival = clamp(sigmoid(odds), high=SUREST) * like(is_other, scores)

    sharpness, counted = use.sharpness, np.flatnonzero(ranks > 1)
    if counted.size:  # whoever counts objects off sees a clear order, however close the scores
        clear = _COUNTED_SHARPNESS / _spread(to_numpy(scores), to_numpy(candidates))
        sharpness = xp.where(like(ranks[:, None] > 1, scores), like(clear, scores), sharpness)
    sharpened = sharpness * scores
    beaten = is_rival * sigmoid(pick(sharpened, rivals)[..., None] - sharpened[:, None])

    unbeaten = xp.log(1 - use.rivalry[..., None] * beaten).sum(1)
    unrivalled = xp.log(1 - is_rival).sum(1)
    chance = use.strictness * log_sigmoid(scores) + unbeaten + xp.log(1 - use.contrast * xp.exp(unrivalled - unbeaten))
    if counted.size:
        chance[counted] = _exactly(beaten[counted], ranks[counted] - 1)
    return chance


def narrow(candidates: Tensor, chance: Tensor) -> Tensor:
    """The candidates after a clause. The best keeps its standing, so that the next clause has rivals to compare."""
    narrowed = candidates + chance
    return clamp(narrowed - amax(narrowed) + amax(candidates), NEVER, 0)


def assume_present(candidates: Tensor) -> Tensor:
    """A speaker names what is there: scale unlikely candidates up until one is expected."""
    return candidates + (candidates > NEVER) * clamp(-logsumexp(candidates), 0, -NEVER / 4)


def _strongest(candidates: Array, scores: Array, count: int) -> Array:
    """The objects [rows, count] that most need comparing with: likely candidates, and those that score well."""
    real = candidates > NEVER / 2
    low, high = -amax(np.where(real, -scores, -_FAR_OFF)), amax(np.where(real, scores, -_FAR_OFF))
    return top_indices(candidates + real * (scores - low) * (2 / np.maximum(high - low, 1e-3)), count)


def _spread(scores: Array, candidates: Array) -> Array:
    shares = softmax(2 * candidates)
    return total(shares * np.abs(scores - total(shares * scores))) + 0.05


def _exactly(events: Tensor, counts: Array) -> Tensor:
    """The log-chance [rows, N] that exactly `counts` [rows] of the independent `events` [rows, E, N] happen."""
    xp = namespace(events)
    nothing = xp.zeros_like(events[:, :1])
    chances = xp.concat([nothing + 1, *[nothing] * int(counts.max())], axis=1)  # of each count so far
    for index in range(events.shape[1]):
        one_fewer = xp.concat([nothing, chances[:, :-1]], axis=1)
        chances = chances + events[:, index : index + 1] * (one_fewer - chances)
    return xp.log(clamp(chances[np.arange(len(counts)), counts], low=0) + 1e-6)
