"""Whether a quality is true of each object: by its attributes, its colour, or its measurements against its peers."""

from collections.abc import Callable

import numpy as np

from larc.execution.batch import Step
from larc.language import lexicon
from larc.language.names import quality_name
from larc.scene.geometry import Array, Boxes, ramp
from larc.truth import colors
from larc.truth.degrees import ACCEPTED, DOUBTFUL, UNCHECKED, Check, at_rank, peers_of
from larc.truth.facts import Facts

_SIZE_MARGIN, _HEIGHT_MARGIN = 0.2, 0.2  # as a log-ratio; and in metres


def _long_side(boxes: Boxes) -> Array:
    return np.log(boxes.size[:, :2].max(1))


# Each scale's word for more of it, its word for less, and the ways of measuring it
_SCALES: list[tuple[str, str, Callable[[Boxes], list[Array]]]] = [
    ("tall", "short", lambda boxes: [np.log(boxes.size[:, 2])]),
    ("large", "small", lambda boxes: [np.log(boxes.size).sum(1) / 2, np.log(np.sort(boxes.size)[:, 1:]).sum(1) / 1.5]),
    ("long", "short", lambda boxes: [_long_side(boxes)]),
    ("wide", "narrow", lambda boxes: [_long_side(boxes)]),
    ("high", "low", lambda boxes: [boxes.center[:, 2], boxes.top]),
]


def quality_check(facts: Facts, step: Step, candidates: Array, preference: Array | None) -> Check:
    """`preference` is the log of what the learned word does to each slot's chance; None if it was not learned."""
    said = step.predicate
    checks = [_by_data(facts, word, candidates) for word in said.words]
    if all(check.truth is not None for check in checks):
        truth = np.max([check.truth for check in checks], 0)
        return Check(1 - truth if said.negated else truth, checks[0].force)
    name, peers = quality_name(said.word), peers_of(candidates)
    merits = [
        sign * merit
        for more, less, measure in _SCALES
        if (sign := (name == more) - (name == less))
        for merit in measure(facts.boxes)
    ]
    if merits and said.compares and not said.alternatives and (said.rank > 1 or not said.word.endswith("er")):
        margin = _HEIGHT_MARGIN if name in ("high", "low") else _SIZE_MARGIN
        truth = at_rank(np.array(merits), peers, said.rank, margin)
        truth = np.maximum(truth[0], 0.7 * truth.max(0)) if name != "short" else truth.max(0)
        return Check(1 - truth if said.negated else truth, "firm" if said.rank > 1 else "soft")
    if preference is None or not (merits or _is_seen_in_boxes(name)):
        return UNCHECKED
    if np.count_nonzero(peers) < said.rank:
        return Check(np.zeros(facts.count, np.float32))
    # A matter of degree is true of whichever candidate it fits best.
    return Check(
        np.maximum(ramp(np.exp(np.minimum(preference - preference[peers].max(), 0)), 0, 0.6), ACCEPTED), "none"
    )


def _by_data(facts: Facts, word: str, candidates: Array) -> Check:
    told, name = facts.quality(word), quality_name(word)
    is_told = told is not None and (told[candidates >= ACCEPTED] != DOUBTFUL).any()
    is_sized = any(name in scale for scale in _SCALES)
    is_for_pictures = not (is_told or is_sized or _is_seen_in_boxes(name) or name == "empty")
    if is_for_pictures and (seen := facts.looks.quality(word, candidates)) is not None:
        return Check(seen)
    if name in colors.NAMED and word not in colors.METALS and facts.colors.known.any():
        seen = facts.color(name)
        return Check(seen if told is None else np.where(told == 1, told, seen), "firm" if is_told else "soft")
    if name == "empty":
        things = np.flatnonzero(facts.boxes.bottom > facts.boxes.bottom.min() - 1)
        holders = facts.worth_checking(candidates)
        slots = np.arange(facts.count)[holders]
        holds = np.maximum(*(facts.degree(relation, slots, things) for relation in ("on", "in")))
        empty = np.zeros(facts.count, np.float32)
        empty[holders] = 1 - (holds * (holds > ACCEPTED) * (slots[:, None] != things)).max(1)
        return Check(empty if told is None else np.where(told == DOUBTFUL, empty, told), "firm")
    if told is None or (not is_told and (is_sized or _is_seen_in_boxes(name))):
        return UNCHECKED
    return Check(told, "firm")


def _is_seen_in_boxes(name: str) -> bool:
    """Whether boxes show it. Of "wooden" or "open", the model can only guess."""
    shapes = ("thin", "thick", "square", "rectangular", "upright", "horizontal", "mini", "double", "room middle")
    return name in lexicon.AMONG_PEERS or name in lexicon.PLACES or name in shapes
