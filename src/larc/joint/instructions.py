"""Questions about a labelled room, with answers from its labels and plain geometry."""

import random
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain, islice, zip_longest

import numpy as np

from larc.language.lexicon import BACKDROPS
from larc.language.words import plain_name, singular
from larc.scene.geometry import Pairs
from larc.scene.relations import MARGIN
from larc.scene.scene import Scene

_NUMBERS = ("none", "one", "two", "three", "four", "five")


def generate_instructions(scenes: Iterable[Scene], count: int = 12, *, seed: int = 0) -> list[dict[str, str]]:
    """Up to `count` rows of `scan_id`, `question` and `answer` for each room, spread over the kinds of question.

    What a room is said to lack is drawn from the other rooms, so that a noun alone gives little away.
    """
    rooms = {scene.id: (scene, [_noun(item.label) for item in scene.objects]) for scene in scenes}
    everywhere = [noun for _, nouns in rooms.values() for noun in dict.fromkeys(nouns) if noun]
    rows = []
    for scan_id, (scene, nouns) in rooms.items():
        chance, counts = random.Random(f"{seed} {scan_id}"), Counter(filter(None, nouns))
        if not counts:
            continue
        absent = [noun for noun in dict.fromkeys(chance.choices(everywhere, k=4 * count)) if noun not in counts]
        kinds = [
            [(f"Is there {_one(noun)}?", "yes") for noun in counts],
            [(f"Is there {_one(noun)}?", "no") for noun in absent[: len(counts)]],
            [(f"How many {_many(noun)} are there?", _number(counts[noun])) for noun in [*counts, *absent[:2]]],
            list(_placed(scene, nouns, counts)),
        ]
        in_turn = chain.from_iterable(zip_longest(*(chance.sample(kind, len(kind)) for kind in kinds)))
        rows += [
            {"scan_id": scan_id, "question": question, "answer": answer}
            for question, answer in islice(filter(None, in_turn), count)
        ]
    return rows


def _placed(scene: Scene, nouns: list[str], counts: Counter[str]) -> Iterator[tuple[str, str]]:
    names = np.array(nouns)
    for position in (position for position, noun in enumerate(nouns) if counts[noun] == 1):
        base, others = scene.boxes[position], np.flatnonzero((names != "") & (names != nouns[position]))
        pairs = Pairs.of(base, boxes := scene.boxes[others])
        gaps = pairs.gap()
        if len(closest := set(names[others[gaps < gaps.min(initial=np.inf) + MARGIN]])) == 1:
            yield f"What is closest to the {nouns[position]}?", str(closest.pop())
        is_over = pairs.shared[0] * pairs.shared[1] > 0.5 * boxes.size[:, :2].prod(1)
        if len(on_top := set(names[others[is_over & (np.abs(boxes.bottom - base.top) < 0.15)]])) == 1:
            yield f"What is on the {nouns[position]}?", str(on_top.pop())


def _noun(label: str | None) -> str:
    noun = singular(plain_name(label or ""))
    return "" if noun.rpartition(" ")[2] in (*BACKDROPS, "object") else noun


def _one(noun: str) -> str:
    return f"{'an' if noun[0] in 'aeiou' else 'a'} {noun}"


def _many(noun: str) -> str:
    if noun.endswith("shelf"):
        return noun[:-1] + "ves"
    return noun + ("es" if noun.endswith(("ch", "sh", "x", "ss")) else "" if noun.endswith("s") else "s")


def _number(count: int) -> str:
    return _NUMBERS[count] if count < len(_NUMBERS) else "many"
