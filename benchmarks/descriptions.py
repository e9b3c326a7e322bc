"""Descriptions of the val rooms' objects that have 1 to 5 others of their class, with labels given.

Each is grounded again, and is also read and checked by the plain rules here, which share no code with larc.
"""

import math
import os
import re
import statistics
import time
from collections import Counter
from collections.abc import Iterator
from typing import Any, NamedTuple

import larc

SIZES = {
    "tallest": "height",
    "shortest": "height",
    "largest": "volume",
    "smallest": "volume",
    "highest": "level",
    "lowest": "level",
}
RELATION = re.compile(
    r"(.+?) (second |third )?(closest to|farthest from|on|above|below|in front of|behind|between|with) (the .+)"
)


class Described(NamedTuple):
    text: str
    grounds_back: bool
    is_true: bool


def gap(one: Any, other: Any, axes: int = 3) -> float:
    return math.hypot(
        *(max(abs(one.center[i] - other.center[i]) - (one.size[i] + other.size[i]) / 2, 0) for i in range(axes))
    )


def holds(item: Any, relation: str, anchor: Any) -> bool:
    x, y, z = (item.center[i] - anchor.center[i] for i in range(3))
    if relation in ("in front of", "behind"):
        ahead = (x * anchor.front[0] + y * anchor.front[1]) / math.hypot(*anchor.front[:2]) / math.hypot(x, y, 1e-9)
        return (ahead if relation == "in front of" else -ahead) > math.sqrt(0.5)
    is_touching = gap(item, anchor) < 0.15 or relation in ("above", "below")
    return gap(item, anchor, 2) == 0 and is_touching and (z > 0) == (relation in ("on", "above"))


def is_between(item: Any, first: Any, second: Any) -> bool:
    point, start, end = (complex(*its.center[:2]) for its in (item, first, second))
    along = (point - start) / (end - start)
    return 0 < along.real < 1 and abs(along.imag) * abs(end - start) < 0.6


def meant(text: str, objects: list[Any]) -> list[Any]:
    """The objects that a sentence is true of. Boxes must be lined up with the axes."""
    phrase = text.removeprefix("the ")
    if named := [item for item in objects if " ".join(re.findall("[a-z0-9]+", item.label.lower())) == phrase]:
        return named
    if found := RELATION.fullmatch(phrase):
        noun, ordinal, relation, rest = found.groups()
        parts = (
            rest.split(" and ")
            if relation == "between"
            else [rest.removesuffix(" on it") if relation == "with" else rest]
        )
        anchors = [meant(part, objects) for part in parts]
        if any(len(its) != 1 for its in anchors):
            return []
        anchor, items = anchors[0][0], meant(noun, objects)
        if relation == "between":
            return [item for item in items if is_between(item, anchor, anchors[1][0])]
        if relation in ("closest to", "farthest from"):
            items.sort(key=lambda item: gap(item, anchor), reverse=relation == "farthest from")
            return items[[None, "second ", "third "].index(ordinal) :][:1]
        return [item for item in items if holds(item, relation, anchor)]
    word, _, noun = phrase.partition(" ")
    measures = {
        "height": lambda item: item.size[2],
        "volume": lambda item: math.prod(item.size),
        "level": lambda item: item.center[2],
    }
    if word not in SIZES:
        return []
    return sorted(meant(noun, objects), key=measures[SIZES[word]], reverse=word in ("tallest", "largest", "highest"))[
        :1
    ]


def described(model: larc.Model, scene: larc.Scene) -> Iterator[Described]:
    counts = Counter(item.label for item in scene.objects)
    for item in scene.objects:
        if 2 <= counts[item.label] <= 6:
            try:
                text = model.describe(scene, item.id)
            except larc.LarcError:
                yield Described("", False, False)
            else:
                yield Described(
                    text, model.ground(scene, text).best == item.id, meant(text, list(scene.objects)) == [item]
                )


if __name__ == "__main__":
    rooms, default = larc.read_scenes(f"{os.environ['LARC_DATA']}/scannet/layouts_val.jsonl"), larc.load()
    start = time.perf_counter()
    results = [its for room in rooms.values() for its in described(default, room)]
    said = [its for its in results if its.text]
    print(f"{len(results):,} objects, {1000 * (time.perf_counter() - start) / len(results):.0f} ms each")
    print(f"described and grounded back: {sum(its.grounds_back for its in results) / len(results):.1%}")
    print(f"of those, true of that object alone by plain rules: {statistics.mean(its.is_true for its in said):.1%}")
    print(f"median words: {statistics.median(len(its.text.split()) for its in said)}")
