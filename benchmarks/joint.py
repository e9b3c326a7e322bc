"""Train and score the joint methods on the data in LARC_DATA. Runs are kept in `--runs`, and resume."""

import json
import math
import os
import random
import time
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from statistics import mean
from typing import Any

import numpy as np
from parts import run_parts

import larc
from larc import joint
from larc.files import write_json_lines
from larc.joint.caption_scores import cider
from larc.joint.grammar import merged_spans
from larc.joint.words import split_words

DATA = Path(os.environ["LARC_DATA"])
TRAIN_ROOMS, VAL_ROOMS = "scannet/layouts_train.jsonl", "scannet/layouts_val.jsonl"


def trained(train: Callable[..., Any], pairs: joint.Pairs, out: Path, **options: Any) -> Any:
    start = time.perf_counter()
    model = train(pairs, out, resume=True, quiet=True, **options)
    print(f"{out.name}: trained in {time.perf_counter() - start:.0f} s", flush=True)
    return model


def photos(runs: Path) -> None:
    train, test = (joint.read_pairs(DATA / f"flickr8k/{split}.csv") for split in ("train", "test"))
    for loss in ("contrastive", "triplet", "hardest"):
        print(joint.evaluate(trained(joint.train_space, train, runs / f"photos-{loss}", loss=loss), test))


def siglip(runs: Path) -> None:
    pretrained = joint.load("photos")
    print(joint.evaluate(pretrained, joint.read_pairs(DATA / "flickr8k/test.csv", encoder=pretrained.encoder)))


def objects(runs: Path) -> None:
    space = joint.load("objects")
    pairs = joint.read_pairs(DATA / "scanrefer/dev.json", scenes=DATA / VAL_ROOMS, encoder=space.encoder)
    print(joint.evaluate(space, pairs))


def captions(runs: Path) -> None:
    train, test = (joint.read_pairs(DATA / f"flickr8k/{split}.csv") for split in ("train", "test"))
    space = trained(joint.train_space, train, runs / "photos-contrastive", loss="contrastive")
    captioner = trained(joint.train_captioner, train, runs / "captioner", space=space, lora=True, epochs=1)
    print(joint.evaluate(captioner, test))
    nearest = (space.embed_features(test.features) @ space.embed_texts(train.captions).T).argmax(1)
    references = [[test.captions[row] for row in rows] for rows in test.rows_by_thing()]
    print("the nearest training caption in the space:", cider([train.captions[row] for row in nearest], references))


def questions(runs: Path) -> None:
    def generated(name: str, file: str, stride: int, count: int) -> joint.Pairs:
        rooms = list(larc.read_scenes(DATA / file).values())[::stride]
        write_json_lines(runs / f"{name}.jsonl", joint.generate_instructions(rooms, count))
        return joint.read_pairs(runs / f"{name}.jsonl", scenes=DATA / file)

    options = {"epochs": 1, "settings": {"turns": 12, "batch": 2}}
    first = trained(joint.train_captioner, generated("few", TRAIN_ROOMS, 15, 12), runs / "projector", **options)
    more = generated("more", TRAIN_ROOMS, 2, 12)
    second = trained(joint.train_captioner, more, runs / "asker", init=first, **options)
    print(joint.evaluate(second, generated("val", VAL_ROOMS, 3, 4)))


def grammar(runs: Path) -> None:
    pairs = joint.read_pairs(DATA / "scanrefer/train.json", scenes=DATA / TRAIN_ROOMS)
    entities = [
        ([word.lower() for word in row["token"]], (min(places), max(places) + 1))
        for row in json.loads((DATA / "scanrefer/dev.json").read_bytes())
        for places, _ in row.get("entities", [])
        if 1 < len(places) == max(places) + 1 - min(places)
    ]
    sentences, chance = [words for words, _ in entities], random.Random(0)

    def report(name: str, trees: list[list[tuple[int, int]]]) -> None:
        print(f"{name}: {mean(span in tree for tree, (_, span) in zip(trees, entities, strict=True)):.1%}", flush=True)

    print(f"{len(entities):,} spans")
    for name, choose in (("left", lambda _: 0), ("right", lambda count: count - 1), ("random", chance.randrange)):
        report(name, [merged_spans(len(words), [*map(choose, range(len(words) - 1, 0, -1))]) for words in sentences])
    report("mutual information", by_mutual_information([*map(split_words, pairs.captions)], sentences))
    shuffled = replace(pairs, owners=np.random.default_rng(0).permutation(pairs.owners))
    for name, its_pairs, head_initial in (
        ("vg-nsl", pairs, False),
        ("head-initial", pairs, True),
        ("shuffled", shuffled, False),
    ):
        model = trained(joint.train_grammar, its_pairs, runs / name, head_initial=head_initial)
        report(name, [tree.spans for tree in model.parse_words(sentences)])


def by_mutual_information(corpus: list[list[str]], sentences: list[list[str]]) -> list[list[tuple[int, int]]]:
    """Close the gaps between words in the order of their pointwise mutual information."""
    singles = Counter(word for words in corpus for word in words)
    doubles = Counter(pair for words in corpus for pair in pairwise(words))
    trees = []
    for words in sentences:
        pull = [math.log((doubles[a, b] + 0.01) / (singles[a] + 1) / (singles[b] + 1)) for a, b in pairwise(words)]
        gaps = sorted(range(len(pull)), key=lambda gap: -pull[gap])
        trees.append(merged_spans(len(words), [sum(later < gap for later in gaps[at:]) for at, gap in enumerate(gaps)]))
    return trees


if __name__ == "__main__":
    run_parts(__doc__, photos, siglip, objects, captions, questions, grammar, runs=Path("runs/joint"))
