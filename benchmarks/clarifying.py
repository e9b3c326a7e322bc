"""How often one question and one true reply settle an ambiguous "the X", in ScanNet's rooms with their labels.

Each object that shares its label is the one meant in turn. The reply is true of it, and is made in one of three ways.
"""

import argparse
import os
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

import larc
from larc.language.lexicon import BACKDROPS
from larc.scene.objects import ObjectId, SceneObject

REPLIES = {
    "own words": "a description that `model.describe` makes without the question, with 'one' for the noun",
    "either": "the question's words if it offers the object, and else one's own",
    "offered": "the question's words, where it offers the object",
}


def offered(answer: larc.Answer) -> dict[ObjectId, str]:
    """A question lists the contenders in order."""
    phrases = re.split(r", (?:or )?", (answer.question or "").removesuffix("?"))
    return {its: phrase for its, phrase in zip(answer.contenders, phrases, strict=False) if phrase != "another one"}


def own_words(model: larc.Model, scene: larc.Scene, item: SceneObject) -> str | None:
    with suppress(larc.LarcError):
        return re.sub(rf"\b{re.escape(item.label or '')}\b", "one", model.describe(scene, item.id), count=1)
    return None


def settles(model: larc.Model, scene: larc.Scene, item: SceneObject, reply: str | None) -> bool:
    talk = model.conversation(scene)
    talk.ground(f"bring me the {item.label}")
    with suppress(larc.LarcError):
        answer = talk.ground(reply or "")
        return (answer.status, answer.ids, answer.action) == ("found", [item.id], "bring")
    return False


def trials(model: larc.Model, scene: larc.Scene) -> Iterator[tuple[str, bool]]:
    counts = Counter(item.label for item in scene.objects if item.label not in (*BACKDROPS, "object"))
    asked = {label: model.ground(scene, f"the {label}") for label, count in counts.items() if count > 1}
    for item in scene.objects:
        if (answer := asked.get(item.label)) and answer.status == "ambiguous":
            by_own_words = settles(model, scene, item, own_words(model, scene, item))
            choice = offered(answer).get(item.id)
            by_choice = settles(model, scene, item, choice) if choice else None
            yield "own words", by_own_words
            yield "either", by_own_words if by_choice is None else by_choice
            if by_choice is not None:
                yield "offered", by_choice


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--split", choices=("train", "val"), default="val")
    parser.add_argument("--rooms", type=int, help="only the first so many")
    arguments = parser.parse_args()
    scenes = larc.read_scenes(Path(os.environ["LARC_DATA"], "scannet", f"layouts_{arguments.split}.jsonl"))
    model, outcomes = larc.load(), defaultdict(list)
    for scene in islice(scenes.values(), arguments.rooms):
        for reply, is_settled in trials(model, scene):
            outcomes[reply].append(is_settled)
    for reply, meaning in REPLIES.items():
        print(f"{sum(outcomes[reply]) / len(outcomes[reply]):6.1%} of {len(outcomes[reply]):,}: {meaning}")


if __name__ == "__main__":
    main()
