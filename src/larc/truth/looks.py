"""Whether a quality that no box shows, such as "striped" or "leather", is true of an object by its pictures."""

import numpy as np

from larc.concepts.look_evidence import Pictures
from larc.concepts.room import Room
from larc.language import lexicon, wordnet
from larc.language.names import quality_name, relation_name
from larc.language.thesaurus.qualities import agrees, is_material
from larc.scene.geometry import Array
from larc.truth.degrees import ACCEPTED, DOUBTFUL, FALSE, NO, peers_of

_MATERIALS = ["wooden", "metal", "plastic", "glass", "ceramic", "stone", "fabric", "leather", "cardboard", "wicker"]
_PATTERNS = ["plain", "striped", "floral", "checkered", "polka dot", "zigzag", "animal print"]
# A cosine means nothing alone, so a word is weighed against its rivals. Model-labelled.
RIVALS = [
    _MATERIALS,
    _PATTERNS,
    ["round", "rectangular"],
    ["open", "closed"],
    ["clean", "dirty"],
    ["tidy", "messy"],
    ["shiny", "matte"],
    ["transparent", "opaque"],
    ["broken", "intact"],
]
UNREMARKABLE = ["plain", "ordinary"]  # the rivals of any other word
_SAME_AS = {"plaid": "checkered", "checked": "checkered", "chequered": "checkered", "stripy": "striped"}
_SAME_AS |= {"spotted": "polka dot", "dotted": "polka dot", "flowery": "floral", "glossy": "shiny"}
_SAME_AS |= {"circular": "round", "oval": "round", "cylindrical": "round"}
# A word's log-odds against its best rival, and its truth there. A thing is often of several materials.
_LEADS, _TRUTHS = (-3.0, -2.0, -0.4, 0.8), (NO, FALSE, ACCEPTED, 1.0)
_PLAINLY_SHOWN = 1.0  # the lead that a word with no rivals of its own needs, or it is taken for none that shows
_NEVER_SEEN = ("same", "other", "northern", "medium")


class Looks:
    def __init__(self, room: Room) -> None:
        self._pictures = Pictures.of(room)

    def quality(self, word: str, candidates: Array) -> Array | None:
        """None if there are no pictures of the candidates, or pictures cannot tell."""
        pictures, peers = self._pictures, peers_of(candidates)
        if not (pictures and pictures.is_seen[peers].any()):
            return None
        rivals = rivals_of(word)
        if not (rivals or may_show(word)):
            return None
        odds = pictures.weight * pictures.cosines("quality", [word, *(rivals or UNREMARKABLE)])
        leads = odds[:, 0] - odds[:, 1:].max(1)
        best = leads[peers & pictures.is_seen].max()
        if not rivals and best < _PLAINLY_SHOWN:
            return None
        # Of two that it may fit, it is said of the one that it fits better.
        truth = np.interp(leads + np.minimum(leads - best, 0) / 2, _LEADS, _TRUTHS)
        return np.where(pictures.is_seen, truth, DOUBTFUL).astype(np.float32)


def is_material_or_pattern(word: str) -> bool:
    return bool(word) and (is_material(word) or _SAME_AS.get(word, word) in _PATTERNS)


def rivals_of(word: str) -> list[str]:
    usual = _SAME_AS.get(word, word)
    for family in RIVALS:
        if own := [its for its in family if agrees(its, usual)]:
            return [its for its in family if its not in own]
    return _MATERIALS if is_material(word) else []


def may_show(word: str) -> bool:
    name = quality_name(word)
    if name in lexicon.COLORS:  # which the points tell, but for patterns
        return word == "patterned"
    is_placing = name in _NEVER_SEEN or relation_name(word) in lexicon.RELATIONS
    return not is_placing and wordnet.ADJECTIVE in wordnet.parts_of_speech(word)
