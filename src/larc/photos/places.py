"""Whether a word of size or of place, such as "smaller" or "left", is true of a box among its peers in a photo."""

import numpy as np

from larc.language.program.predicate import Predicate
from larc.photos.plane import ACROSS, UP
from larc.scene.geometry import Array, Boxes, length, ramp
from larc.truth.degrees import LESSER, at_rank

_SIZE_MARGIN = 0.3  # the log-ratio by which a rival must lead, for a superlative to be plainly false
_PLACE_MARGIN = 0.08  # likewise, as a share of the photo's side
SHADE_MARGIN = 0.1  # and as a difference in lightness
_ITS_HALF = 0.3, 0.5  # of the way to the photo's edge from the opposite one: false, and true, of a box that has no peer
_OFF_CENTRE = 0.4, 0.15  # likewise for "middle", from the photo's centre
_IN_THE_BETTER_HALF = 0.4, 0.65  # of the way from the worst peer to the best: false, and true

# Each word's measure, and whether it says more of that or less
SIZES = {"large": ("area", 1), "small": ("area", -1), "tall": ("height", 1), "short": ("height", -1)}
SIZES |= {"wide": ("width", 1), "narrow": ("width", -1), "long": ("length", 1)}
EDGES = {"left": (ACROSS, -1), "right": (ACROSS, 1), "top": (UP, 1), "bottom": (UP, -1)}
EDGES |= {"high": (UP, 1), "above": (UP, 1), "low": (UP, -1), "below": (UP, -1)}


def size_truth(name: str, said: Predicate, boxes: Boxes, peers: Array) -> Array:
    """As large as they look: a photo does not say how far off they are."""
    (measure, sign), (width, height) = SIZES[name], np.log(boxes.size[:, [ACROSS, UP]]).T
    merits = {"area": width + height, "height": height, "width": width, "length": np.maximum(width, height)}[measure]
    return ranked(sign * merits, said, peers, _SIZE_MARGIN)


def edge_truth(name: str, said: Predicate, places: Array, peers: Array) -> Array:
    """`places` [N, 3] are the centres, as shares of the photo's sides."""
    axis, sign = EDGES[name]
    merits = 0.5 + sign * (places[:, axis] - 0.5)
    if np.count_nonzero(peers) == 1 and not said.compares:
        return ramp(merits, *_ITS_HALF)
    return ranked(merits, said, peers, _PLACE_MARGIN)


def middle_truth(places: Array, peers: Array) -> Array:
    """Of three or more, the one that has as many on either side; of fewer, the one at the photo's centre."""
    among = places[peers]
    if len(among) < 3:
        off_centre = length(places[:, ACROSS] - 0.5, (places[:, UP] - 0.5) / 2)
        return np.minimum(ramp(off_centre, *_OFF_CENTRE), at_rank(-off_centre, peers, 1, 2 * _PLACE_MARGIN))
    axis = np.ptp(among, axis=0).argmax()
    return at_rank(-np.abs(places[:, axis] - np.median(among[:, axis])), peers, 1, _PLACE_MARGIN)


def ranked(merits: Array, said: Predicate, peers: Array, margin: float) -> Array:
    """A superlative is true of the best alone. A plain word is true, but less so, of all in the better half."""
    truth = at_rank(merits, peers, said.rank, margin)
    if said.rank > 1 or said.word.endswith(("est", "most")):
        return truth
    least, most = merits[peers].min(), merits[peers].max()
    return np.maximum(truth, LESSER * ramp((merits - least) / max(most - least, margin), *_IN_THE_BETTER_HALF))
