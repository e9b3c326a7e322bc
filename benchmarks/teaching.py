"""Teach from a few triples about training rooms, and score in val rooms. The nouns need two models trained first."""

import csv
import os
import random
import re
import tempfile
import time
from pathlib import Path
from statistics import mean
from typing import Any

from parts import run_parts

import larc
from larc.files import write_json_lines
from larc.formats.utterances import read_utterances
from larc.language.program.nodes import Noun
from larc.language.rules import read_rules
from larc.language.taxonomy import Taxonomy

Rows = list[dict[str, Any]]

DATA = Path(os.environ["LARC_DATA"])
TRAIN_ROOMS, VAL_ROOMS = (DATA / f"scannet/layouts_{split}.jsonl" for split in ("train", "val"))
TRAIN, TEST = (DATA / f"referit3d/sr3d_{split}.csv" for split in ("train", "test"))
NOUNS = ("door", "window", "trash can", "monitor", "pillow")
PHRASES = {
    "closest": "(closest to|close to|nearest to|next to|near to|near|beside)",
    "farthest": "(farthest from|far away from|far from|furthest from)",
    "above": "(above|over)",
    "below": "(below|beneath|underneath|under)",
}
TAXONOMY = Taxonomy(read_rules(None))


def sr3d(file: Path, **columns: str) -> Rows:
    with file.open(newline="", encoding="utf-8") as lines:
        rows = [row for row in csv.DictReader(lines) if columns.items() <= row.items()]
    return [{key: row[key] for key in ("scan_id", "utterance", "target_id")} for row in rows]


def taught(model: larc.Model, rows: Rows) -> larc.Model:
    with tempfile.TemporaryDirectory() as folder:
        write_json_lines(file := Path(folder, "rows.jsonl"), rows)
        return larc.train(TRAIN_ROOMS, file, Path(folder, "taught"), init=model, quiet=True)


def accuracy(model: larc.Model, rows: Rows, rooms: Path = VAL_ROOMS, labels: str = "hidden") -> float:
    with tempfile.TemporaryDirectory() as folder:
        write_json_lines(file := Path(folder, "rows.jsonl"), rows)
        return 100 * larc.evaluate(rooms, file, model=model, labels=labels).accuracy


def mentioned(text: str) -> set[str]:
    try:
        steps = larc.parse(text).steps()
    except larc.LarcError:
        return set()
    return {word for step in steps if isinstance(step, Noun) for word in TAXONOMY.lineage(step.concept)} & set(NOUNS)


def about(noun: str, file: Path) -> Rows:
    """The nouns are held out together, so a row that needs a second of them cannot serve."""
    return [row for row in sr3d(file, instance_type=noun) if mentioned(row["utterance"]) == {noun}]


def two_models(runs: Path) -> list[larc.Model]:
    """One that has heard every sentence, and one that has heard none with any of the nouns."""
    rooms = larc.read_scenes(TRAIN_ROOMS)
    rows = [
        {"scan_id": scan_id, "utterance": text, "target_id": rooms[scan_id].objects[target].id}
        for scan_id, text, target in read_utterances([TRAIN, DATA / "scanrefer/train.json"], rooms)[0]
    ]
    write_json_lines(runs / "with.jsonl", rows)
    write_json_lines(runs / "without.jsonl", (row for row in rows if not mentioned(row["utterance"])))
    options = {"epochs": 10, "resume": True, "quiet": True, "settings": {"validation_share": 0.1}}
    return [larc.train(TRAIN_ROOMS, runs / f"{name}.jsonl", runs / name, **options) for name in ("with", "without")]


def nouns(runs: Path) -> None:
    (full, without), shares = two_models(runs), []
    for noun in NOUNS:
        model = taught(without, random.Random(0).sample(about(noun, TRAIN), 10))
        before, after, best = (accuracy(its, about(noun, TEST)) for its in (without, model, full))
        shares.append(after / best)
        print(f"{noun}: {before:.1f} untaught, {after:.1f} taught, {best:.1f} fully trained", flush=True)
    print(f"mean share of the fully trained accuracy: {mean(shares):.1%}")


def renamed(file: Path, relation: str) -> Rows:
    rows = ((row, re.subn(rf"\b{PHRASES[relation]} the\b", "zorp to the", row["utterance"], count=1)) for row in
            sr3d(file, reference_type=relation))  # fmt: skip
    return [row | {"utterance": text} for row, (text, count) in rows if count]


def relations(runs: Path) -> None:
    for relation in PHRASES:
        model = taught(larc.load(), random.Random(0).sample(renamed(TRAIN, relation), 20))
        print(f"a made-up word for {relation}: {accuracy(model, renamed(TEST, relation), labels='given'):.1f}")


def forgetting(runs: Path) -> None:
    default, chance = larc.load(), random.Random(0)
    rooms = {name: room.without_labels() for name, room in larc.read_scenes(TRAIN_ROOMS).items()}
    wrong = [
        row
        for row in chance.sample(sr3d(TRAIN), 400)
        if str(default.ground(rooms[row["scan_id"]], row["utterance"]).best) != row["target_id"]
    ]
    pillows = chance.sample(sr3d(TRAIN, instance_type="pillow"), 10)
    lessons = {
        "a noun": [row | {"utterance": row["utterance"].replace("pillow", "blicket")} for row in pillows],
        "a relation": chance.sample(renamed(TRAIN, "above"), 20),
        "20 corrections": wrong[:20],
    }
    print(f"untaught: Sr3D test {accuracy(default, sr3d(TEST)):.2f}")
    for name, rows in lessons.items():
        start = time.perf_counter()
        model = taught(default, rows)
        seconds, own = time.perf_counter() - start, accuracy(model, rows, TRAIN_ROOMS)
        print(f"{name}: {seconds:.1f} s; its own rows {own:.0f}; Sr3D test {accuracy(model, sr3d(TEST)):.2f}")


if __name__ == "__main__":
    run_parts(__doc__, nouns, relations, forgetting, runs=Path("runs/teaching"))
