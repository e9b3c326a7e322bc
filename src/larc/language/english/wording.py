"""English from a target, a relation and its anchors: in the style of Sr3D, or as briefly as can be."""

import random
from collections.abc import Sequence

from larc.language.lexicon import ORDINAL_NAMES
from larc.language.words import singular

_PHRASES = {
    "closest": ("closest to", "near", "close to", "nearest to"),
    "farthest": ("farthest from", "far from", "far away from", "furthest from"),
    "above": ("above", "over"),
    "below": ("below", "under", "beneath"),
    "supported-by": ("on", "on top of", "lying on"),
    "supporting": ("supporting",),
    "between": ("between", "in the middle of"),
    "front": ("in front of",),
    "back": ("behind", "at the back of"),
    "left": ("to the left of", "on the left side of"),
    "right": ("to the right of", "on the right side of"),
}
RELATION_TYPES = tuple(_PHRASES)


def word_reference(
    target: str, relation: str, anchors: Sequence[str], chance: random.Random, negated: bool = False
) -> str:
    """`relation` is one of Sr3D's reference types."""
    request = f"{chance.choice(('', 'find ', 'choose ', 'select '))}the {target}"
    clause = (
        f"that {'is' if singular(target) == target else 'are'}{' not' * negated} {chance.choice(_PHRASES[relation])}"
    )
    named = " and ".join(f"the {anchor}" for anchor in anchors)
    if relation in ("left", "right", "back"):
        facing = chance.choice(("facing", "looking at"))
        return f"{facing} the front of {named}, {request} {clause} {chance.choice(('it', named))}"
    return f"{request} {clause} {named}"


def word_briefly(noun: str, word: str, anchors: Sequence[str], rank: int = 1) -> str:
    """`word` is a reference type, whose `anchors` are whole phrases; or else an adjective."""
    if not anchors:
        return f"the {word} {noun}"
    if word == "supporting":
        return f"the {noun} with {anchors[0]} on it"
    ordinal = f"{ORDINAL_NAMES[rank - 1]} " * (rank > 1)
    return f"the {noun} {ordinal}{_PHRASES[word][0]} {' and '.join(anchors)}"
