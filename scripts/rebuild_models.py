"""Rebuild the bundled models from the data in LARC_DATA. An interrupted run goes on where it stopped."""

from __future__ import annotations

import argparse
import os
import shutil
from pathlib import Path

import larc
from larc.files import write_json_lines
from larc.reasoning import storage

SCENES = "scannet/layouts_train.jsonl"
PUBLISHED = ("referit3d/sr3d_train.csv", "referit3d/nr3d_train.csv", "scanrefer/train.json")
RECIPE = {"shape": {"width": 128, "layers": 4}, "validation_share": 0.02}
EPOCHS = 80
REGENERATED_PER_ROOM = 12
CREDIT = """
The sentences are from ReferIt3D (Achlioptas et al. 2020) and ScanRefer (Chen et al. 2020), which is for non-commercial
research too.{more} The rules are model-labelled. Only training rooms were used.

## Rebuilding

    LARC_DATA=path/to/data python scripts/rebuild_models.py {name}

Its scores are in `docs/results.md`.
"""
DEFAULT_CREDIT = """ The fronts are from Scan2CAD (Avetisyan et al. 2019). `regenerated.jsonl` holds closest and
farthest rows that larc made from the labels, by Sr3D's rules."""


def rebuild(name: str, data: Path, runs: Path) -> None:
    utterances = [data / file for file in PUBLISHED]
    runs.mkdir(parents=True, exist_ok=True)
    if name == "default":
        rooms = larc.read_scenes(data / SCENES).values()
        rows = (
            larc.generate_sentences(room, REGENERATED_PER_ROOM, relations=("closest", "farthest")) for room in rooms
        )
        utterances.append(runs / "regenerated.jsonl")
        write_json_lines(utterances[-1], (row for its_rows in rows for row in its_rows))
    supervision = "labels" if name == "default" else "answers"
    larc.train(
        data / SCENES, utterances, runs / name, supervision=supervision, epochs=EPOCHS, resume=True, settings=RECIPE
    )

    bundled = storage.BUNDLED[name]
    bundled.mkdir(exist_ok=True)
    for file in (storage.WEIGHTS, storage.RULES, storage.CARD, storage.CONFIG):
        shutil.copyfile(runs / name / file, bundled / file)
    with (bundled / storage.CARD).open("a", encoding="utf-8") as card:
        card.write(CREDIT.format(name=name, more=DEFAULT_CREDIT if name == "default" else ""))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="+", choices=storage.BUNDLED)
    parser.add_argument("--runs", type=Path, default=Path("runs"), help="where to keep the checkpoints")
    arguments = parser.parse_args()
    for model in arguments.names:
        rebuild(model, Path(os.environ["LARC_DATA"]), arguments.runs)
