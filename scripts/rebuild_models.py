"""Rebuild the bundled models from the data in LARC_DATA. An interrupted run goes on where it stopped.

Run rebuild_namers.py and then rebuild_opinions.py afterwards.
"""

import argparse
import os
import shutil
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from plain_sentences import plain_sentences
from simulated_detections import simulated

import larc
from larc import storage
from larc.files import write_json_lines
from larc.joint.models import OBJECT_SPACE
from larc.networks.folders import CARD, CONFIG, WEIGHTS

SCENES, SCANS = "scannet/layouts_train.jsonl", "scannet/points"
PUBLISHED = (
    "referit3d/sr3d_train.csv",
    "referit3d/nr3d_train.csv",
    "referit3d/nr3d_train_more.csv",
    "scanrefer/train.json",
)
GENERATED = ("regenerated.jsonl", "plain.jsonl")
RECIPE = {
    "validation_share": 0.04,
    "true_boxes_too": True,
    "optimizer": "muon",
    "sentences_per_room": 20,
    "dropout": 0.05,
}
ENSEMBLES = {
    "natural": {"members": 5, "epochs": 26, "imitation_epochs": 70},
    "default": {"members": 5, "epochs": 40, "imitation_epochs": 80, "joined_by": "default"},
}
EPOCHS = 14
DETECTED_EVERY = 4  # rooms
REGENERATED_PER_ROOM = 12
CREDIT = """
The sentences are from ReferIt3D (Achlioptas et al. 2020) and ScanRefer (Chen et al. 2020), which is for non-commercial
research too.{more}
`detected.jsonl` holds a quarter of the rooms again, with their boxes missed, split, merged and repeated at random.
The rules are model-labelled. Only training rooms were used.

## Rebuilding

    LARC_DATA=path/to/data python scripts/rebuild_models.py {name}

Its scores are in `docs/results.md`.
"""
DEFAULT_CREDIT = """ The fronts are from Scan2CAD (Avetisyan et al. 2019). `regenerated.jsonl` holds closest and
farthest rows that larc made from the labels, by Sr3D's rules, and `plain.jsonl` holds its
rows about sizes, heights, rows and counts. The ensemble was joined by the `default` that this one replaced."""
NATURAL_CREDIT = """ The aliases in `rules.toml` join words under heads that are nearly all ScanNet's labels.
`docs/results.md` says what a naturally supervised model owes to them."""

OBJECTS_CREDIT = """
The captions are from ScanRefer (Chen et al. 2020), which is for non-commercial research too. Only training rooms were
used. Rebuild it with `python scripts/rebuild_models.py objects`. Its scores are in `docs/results.md`.
"""


def detections(rooms: dict[str, larc.Scene]) -> Iterator[dict[str, Any]]:
    """So that the models also know boxes that are rough, split and repeated."""
    random = np.random.default_rng(0)
    for room in list(rooms.values())[::DETECTED_EVERY]:
        if boxes := [box for box, *_ in simulated(room, random)]:
            yield {"id": room.id, "objects": boxes}


def utterance_files(name: str, data: Path, runs: Path) -> list[Path]:
    """Only `default` has sentences that were made from labels."""
    return [data / file for file in PUBLISHED] + [runs / file for file in GENERATED if name == "default"]


def rebuild(name: str, data: Path, runs: Path, device: str) -> None:
    rooms, utterances = larc.read_scenes(data / SCENES), utterance_files(name, data, runs)
    runs.mkdir(parents=True, exist_ok=True)
    if not (detected := runs / "detected.jsonl").exists():
        write_json_lines(detected, detections(rooms))
    if name == "default":
        rows = (
            larc.generate_sentences(room, REGENERATED_PER_ROOM, relations=("closest", "farthest"))
            for room in rooms.values()
        )
        write_json_lines(utterances[-2], (row for its_rows in rows for row in its_rows))
        write_json_lines(utterances[-1], (row for room in rooms.values() for row in plain_sentences(room, 3)))
    larc.train(
        data / SCENES,
        utterances,
        runs / name,
        detections=detected,
        points=data / SCANS,
        supervision="labels" if name == "default" else "answers",
        epochs=EPOCHS,
        resume=True,
        settings=RECIPE | {"ensemble": ENSEMBLES[name]},
        device=device,
    )

    bundled = storage.BUNDLED[name]
    bundled.mkdir(exist_ok=True)
    for file in (WEIGHTS, storage.RULES, CARD, CONFIG):
        shutil.copyfile(runs / name / file, bundled / file)
    more = DEFAULT_CREDIT if name == "default" else NATURAL_CREDIT
    with (bundled / CARD).open("a", encoding="utf-8") as card:
        card.write(CREDIT.format(name=name, more=more))


def rebuild_object_space(data: Path, runs: Path) -> None:
    """The joint space that `larc index` uses for rooms. It holds a copy of `default`."""
    pairs = larc.joint.read_pairs(data / PUBLISHED[-1], scenes=data / SCENES)
    larc.joint.train_space(pairs, runs / "objects", epochs=6, resume=True)
    shutil.copytree(runs / "objects", OBJECT_SPACE, ignore=shutil.ignore_patterns("checkpoint.*"), dirs_exist_ok=True)
    with (OBJECT_SPACE / CARD).open("a", encoding="utf-8") as card:
        card.write(OBJECTS_CREDIT)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="+", choices=[*ENSEMBLES, "objects"])
    parser.add_argument("--runs", type=Path, default=Path("runs"), help="where to keep the checkpoints")
    parser.add_argument("--device", default="cpu", help="where the encoders run")
    arguments = parser.parse_args()
    for model in arguments.names:
        job = rebuild_object_space if model == "objects" else partial(rebuild, model, device=arguments.device)
        job(Path(os.environ["LARC_DATA"]), arguments.runs)
