"""What only a box's picture can tell: "striped", "running", "in a blue shirt"."""

import numpy as np

from larc.language import lexicon, wordnet
from larc.language.names import quality_name
from larc.photos import words
from larc.photos.crops import Crops
from larc.scene.geometry import Array
from larc.truth.degrees import ACCEPTED, FALSE, NO
from larc.truth.looks import may_show, rivals_of

# A caption's log-odds against its best rival, and its truth there
_BY_LEAD = (-4.5, -3, -1, 1), (NO, FALSE, ACCEPTED, 1)
_PLAINLY_SHOWN = 1.0  # the lead over its bare noun that a word with no rivals needs, or it is taken for none that shows


def shown_quality(crops: Crops, word: str, noun: str, peers: Array) -> Array | None:
    """None for a word that pictures cannot tell."""
    rivals = [pose for pose in words.POSES if pose != word] if word in words.POSES else rivals_of(word)
    is_deed = word.endswith("ing") and wordnet.verb_base(word) and word not in lexicon.RELATIONS
    if not (rivals or is_deed or may_show(word) or word == "colorful"):
        return None
    leads = _leads(crops, f"{word} {noun}", [f"{rival} {noun}" for rival in rivals] or [noun])
    return _as_truth(leads, peers) if rivals or leads[peers].max() >= _PLAINLY_SHOWN else None


def shown_clothing(crops: Crops, wearer: str, qualities: list[str], worn: str, peers: Array) -> Array:
    """For something that is worn and has no box of its own. Its colour competes with the others."""

    def caption(said: list[str]) -> str:
        return f"{wearer} with {' '.join([*said, worn])}"

    colors = [name for name in map(quality_name, qualities) if name in words.COLORS]
    rest = [word for word in qualities if quality_name(word) not in colors]
    rivals = [caption([color, *rest]) for color in words.COLORS if colors and color not in colors]
    return _as_truth(_leads(crops, caption(qualities), [wearer, *rivals]), peers)


def _leads(crops: Crops, caption: str, rivals: list[str]) -> Array:
    logits = crops.logits([caption, *rivals])
    return logits[:, 0] - logits[:, 1:].max(1)


def _as_truth(leads: Array, peers: Array) -> Array:
    """Of two that words may fit, they are said of the one that they fit better."""
    return np.interp(leads + np.minimum(leads - leads[peers].max(), 0) / 2, *_BY_LEAD).astype(np.float32)
