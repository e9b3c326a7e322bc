"""Sentences that plain geometry makes clearly true in a labelled room: sizes, heights, rows and counts.

People use these words loosely, so the `default` model also sees them used exactly.
"""

import random
from collections.abc import Iterator
from typing import Any

import numpy as np

import larc
from larc.language.lexicon import BACKDROPS, ORDINAL_NAMES
from larc.scene.geometry import Array, Boxes, Pairs

Found = Iterator[tuple[int, str]]  # a position in the group, and a sentence with {} for the noun
COUNTS = ("no", "one", "two", "three", "four")


def plain_sentences(room: larc.Scene, most_of_a_kind: int) -> Iterator[dict[str, Any]]:
    chance, labels = random.Random(room.id), np.array([item.label for item in room.objects])
    nouns = sorted(noun for noun in set(labels) if noun.split()[-1] not in (*BACKDROPS, "object", "walls"))
    groups = {noun: np.flatnonzero(labels == noun) for noun in nouns}
    for kind in (extremes, rows, counts):
        found = [
            {"scan_id": room.id, "utterance": text.format(noun), "target_id": room.objects[group[member]].id}
            for noun, group in groups.items()
            if 2 <= len(group) <= 7
            for member, text in kind(room.boxes[group], room, groups)
        ]
        yield from chance.sample(found, min(most_of_a_kind, len(found)))


def extremes(boxes: Boxes, room: larc.Scene, groups: dict[str, Array]) -> Found:
    for values, margin, least, most in (
        (np.log(boxes.size.prod(1) + 1e-6), 0.6, ("small", "smallest"), ("big", "largest")),
        (np.log(boxes.size[:, 2] + 1e-3), 0.3, ("short", "shortest"), ("tall", "tallest")),
        (boxes.center[:, 2], 0.35, ("bottom", "lowest"), ("top", "highest")),
    ):
        order = values.argsort()
        for (first, second), words in ((order[:2], least), (order[:-3:-1], most)):
            if abs(values[first] - values[second]) > margin:
                yield from ((first, f"the {word} {{}}") for word in words)


def rows(boxes: Boxes, room: larc.Scene, groups: dict[str, Array]) -> Found:
    """Things in a line, as seen from the open room."""
    places = boxes.center[:, :2] - boxes.center[:, :2].mean(0)
    across, along = np.linalg.eigh(places.T @ places).eigenvectors.T
    to_middle = (room.boxes.center - boxes.center.mean(0)).mean(0)[:2] @ across
    to_viewer = across * np.sign(to_middle)
    spacing = np.diff(np.sort(places @ along))
    if np.abs(places @ across).max() > 0.3 or spacing.min() < 0.25 or spacing.max() > 2:
        return
    if len(boxes) % 2:
        middle = (places @ along).argsort()[len(boxes) // 2]
        yield from ((middle, text) for text in ("the middle {}", "the {} in the middle") * 3)
    if abs(to_middle) > 1:
        left_to_right = (places @ [-to_viewer[1], to_viewer[0]]).argsort()
        for side, order in (("left", left_to_right), ("right", left_to_right[::-1])):
            yield from ((order[0], text) for text in (f"the {side}most {{}}", f"the {{}} on the {side}"))
            for rank in range(1, len(order) - 1):
                yield order[rank], f"the {ORDINAL_NAMES[rank]} {{}} from the {side}"


def counts(boxes: Boxes, room: larc.Scene, groups: dict[str, Array]) -> Found:
    for noun, group in groups.items():
        things, supports = room.boxes[group], boxes[:, None]
        pairs = Pairs.of(supports, things)
        is_over = pairs.shared[0] * pairs.shared[1] > 0.6 * things.size[:, :2].prod(1)
        numbers = (is_over & (np.abs(things.bottom - supports.top) < 0.2) & (things.top > supports.top)).sum(1)
        for member, number in enumerate(numbers.tolist()):
            if number < len(COUNTS) and (numbers == number).sum() == 1 and np.delete(numbers, member).any():
                named = noun + "s" * (number != 1 and not noun.endswith("s"))
                yield from ((member, f"the {{}} with {COUNTS[number]} {named}{end}") for end in ("", " on it"))
