"""The degrees of truth, and what each allows."""

from typing import Literal, NamedTuple

import numpy as np

from larc.scene.geometry import Array, ramp

FALSE = 0.1  # below this, plainly false: the words are `unmet`
ACCEPTED = 0.3  # from this, true enough to act on; between the two, doubtful
CLEAR = 0.5

# Values that checks give
NO = 0.05
DOUBTFUL = 0.2
LESSER_KIND = 0.4375  # an armchair for "chair", in a room with chairs
LESSER = 0.6  # true, but truer of another object


class Check(NamedTuple):
    """What a step's own words say of each slot."""

    truth: Array | None  # None if the scene cannot tell
    # How it bears on the ranking: not at all; as one more piece of evidence; or in the place of anything learned
    force: Literal["none", "soft", "firm"] = "soft"


UNCHECKED = Check(None, "none")


def peers_of(truth: Array) -> Array:
    """The objects among which a word such as "tallest" compares: those that the description so far fits."""
    return truth >= min(CLEAR, 0.75 * truth.max())


def at_rank(merits: Array, peers: Array, rank: int, margin: float) -> Array:
    """How far each object holds that place among the peers, by `merits` [..., N]. Within `margin`, it may be a tie."""
    if rank == 1:
        return ramp(merits - np.maximum.reduce(merits, -1, keepdims=True, initial=-1e12, where=peers), -margin, 0)
    among = merits[..., peers]
    if among.shape[-1] < rank:
        return np.zeros(merits.shape, np.float32)
    return ramp(np.abs(merits - np.sort(among)[..., -rank, None]), margin / 2, 0)
