"""What `--look` gains on the frames and the coloured scans in LARC_DATA, and what frames cost. It prints JSON."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from english import read_csv
from timing import peak_gigabytes

import larc
from larc.language.taxonomy import Match
from larc.language.words import plain_name
from larc.scene.geometry import Pairs

SHELL = ("wall", "floor", "ceiling", "object")
ROOMS = {"train": ("scene0000_00", "scene0113_00", "scene0448_01"), "val": ("scene0050_00",)}
SENTENCES = {
    "train": {"Sr3D": "sr3d_train.csv", "Nr3D": "nr3d_train_more.csv", "ScanRefer": "train.json"},
    "val": {"Sr3D": "sr3d_test.csv", "Nr3D": "nr3d_dev.csv", "ScanRefer": "dev.json"},
}
# Asked for in the rooms that have no such label: nouns that the default model has learned, and others.
LEARNED = "guitar, piano, bicycle, toilet, bathtub, microwave, umbrella, plant, laptop, backpack, lamp, printer, bed"
UNLEARNED = "violin, skateboard, aquarium, cat, drum, telescope, stroller, wheelchair, surfboard, pumpkin, robot, tent"


def with_and_without(scene: larc.Scene) -> dict[str, larc.Scene]:
    return {"without": replace(scene, embeddings=None), "with --look": scene}


def percentages(hits: dict[str, list[bool]]) -> dict[str, float]:
    return {"count": len(hits["without"])} | {key: round(100 * float(np.mean(its)), 1) for key, its in hits.items()}


def naming(model: larc.Model, scenes: list[larc.Scene]) -> dict[str, Any]:
    """True boxes over their points, with labels hidden."""
    taxonomy, nouns = model.vocabulary.taxonomy, [*model.config.concepts.nouns, ""]
    named: dict[str, list[bool]] = {"without": [], "with --look": []}
    found: dict[str, list[bool]] = {"without": [], "with --look": []}
    statuses: dict[str, Counter[str]] = {}
    for scene in scenes:
        labels = [plain_name(item.label or "") for item in scene.objects]
        things = [at for at, label in enumerate(labels) if label not in SHELL]
        seen = [at for at in things if str(scene.objects[at].id) in scene.embeddings.vectors]
        for key, hidden in with_and_without(scene.without_labels()).items():
            encoded = model.encoded(hidden)
            best = encoded.scores.nouns.beliefs[0].argmax(1)[encoded.labels.room.slots]
            named[key] += [taxonomy.match(labels[at], nouns[best[at]]) >= Match.SAME for at in seen]
            for label in {labels[at] for at in seen}:
                answer = model.ground(hidden, f"the {label}")
                found[key].append(bool(answer.ids) and labels[scene.position(answer.ids[0])] == label)
            for kind, words in (("learned", LEARNED), ("unlearned", UNLEARNED)):
                absent = [word for word in words.split(", ") if not any(taxonomy.match(word, its) for its in labels)]
                answers = model.ground_many(hidden, [f"the {word}" for word in absent])
                statuses.setdefault(f"{kind}, {key}", Counter()).update(answer.status for answer in answers)
    return {"right names": percentages(named), '"the X" finds an X': percentages(found), "absent nouns": statuses}


def sentences(data: Path, name: str, room: str) -> list[tuple[str, str]]:
    if name.endswith(".csv"):
        rows = read_csv(data / "referit3d" / name)
        return [(row["utterance"], row["target_id"]) for row in rows if row["scan_id"] == room]
    rows = json.loads((data / "scanrefer" / name).read_text())
    return [(row["description"], row["object_id"]) for row in rows if row["scene_id"] == room]


def answering(model: larc.Model, data: Path, split: str, scenes: dict[str, larc.Scene]) -> dict[str, Any]:
    """Acc@0.25 of the top-ranked box."""
    rooms, figures = larc.read_scenes(data / f"scannet/layouts_{split}.jsonl"), {}
    every: dict[str, list[bool]] = {"without": [], "with --look": []}
    for benchmark, name in SENTENCES[split].items():
        hits: dict[str, list[bool]] = {"without": [], "with --look": []}
        for room, looked in scenes.items():
            rows, true = sentences(data, name, room), rooms[room]
            for key, scene in with_and_without(looked).items():
                for (_, target), answer in zip(rows, model.attempt(scene, [text for text, _ in rows]), strict=True):
                    chosen = isinstance(answer, larc.Answer) and scene.boxes[scene.position(answer.best)]
                    hits[key].append(
                        chosen is not False and Pairs.of(chosen, true.boxes[true.position(target)]).iou() >= 0.25
                    )
        figures[benchmark] = percentages(hits)
        every = {key: every[key] + hits[key] for key in every}
    return figures | {"all": percentages(every)}


def under_boxes(data: Path, split: str, room: str, points: Path) -> larc.Scene:
    return larc.read_scene(data / f"scannet/layouts_{split}.jsonl", room=room, points=points, look=True)


def on_frames(data: Path, split: str) -> dict[str, Any]:
    model, folders = larc.load(), {room: data / "frames" / room for room in ROOMS[split]}
    true = {room: under_boxes(data, split, room, folder) for room, folder in folders.items()}
    hidden = {room: scene.without_labels() for room, scene in true.items()}
    detected = {room: larc.read_scene(folder, look=True) for room, folder in folders.items()}
    return {
        "true boxes": naming(model, list(true.values())) | {"sentences": answering(model, data, split, hidden)},
        "frames to an answer": answering(model, data, split, detected),
    }


def on_scans(data: Path, split: str) -> dict[str, Any]:
    paths = sorted((data / f"scannet/whole_{split}").iterdir())
    return naming(larc.load(), [under_boxes(data, split, path.stem, path) for path in paths])


def memory(data: Path, split: str) -> dict[str, float]:
    """Peak GB of `larc ground`. A room's frames are repeated, each time with a pose that is off by about 5 mm."""
    source, random, peaks = data.resolve() / "frames" / ROOMS[split][0], np.random.default_rng(0), {}
    frames = sorted(source.glob("*.png"))
    for count in (200, 2_000):
        with tempfile.TemporaryDirectory() as name:
            (Path(name) / "intrinsic.txt").symlink_to(source / "intrinsic.txt")
            for number in range(count):
                frame, stem = frames[number % len(frames)], Path(name) / f"{number:05}"
                for suffix in (".jpg", ".png"):
                    stem.with_suffix(suffix).symlink_to(frame.with_suffix(suffix))
                pose = np.loadtxt(frame.with_suffix(".txt"))
                pose[:3, 3] += random.normal(0, 0.005, 3)
                np.savetxt(stem.with_suffix(".txt"), pose)
            peaks[f"{count} frames"] = peak_gigabytes("ground", name, "the chair")
    return peaks


def speed(data: Path, split: str) -> dict[str, Any]:
    """Seconds of `larc ground`, by the clock and of the CPU, in this order and from an empty cache."""
    folder, figures = data / "frames" / ROOMS[split][0], {}
    runs = {
        "first question": ["the chair"],
        "second question": ["the couch"],
        "first with --look": ["the chair", "--look"],
        "second with --look": ["the leather couch", "--look"],
        "a new word with --look": ["the ukulele", "--look"],
    }
    with tempfile.TemporaryDirectory() as cache:
        for name, arguments in runs.items():
            start, before = time.perf_counter(), sum(os.times()[2:4])
            command = [sys.executable, "-m", "larc", "ground", folder, *arguments]
            told = subprocess.run(command, env=os.environ | {"LARC_CACHE": cache}, capture_output=True, text=True)
            figures[name] = {"clock": time.perf_counter() - start, "cpu": sum(os.times()[2:4]) - before}
    return figures | {"scene": told.stderr.strip()}


if __name__ == "__main__":
    measures = {"frames": on_frames, "scans": on_scans, "memory": memory, "speed": speed}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measure", choices=measures)
    parser.add_argument("--split", choices=ROOMS, default="val")
    options = parser.parse_args()
    print(json.dumps(measures[options.measure](Path(os.environ["LARC_DATA"]), options.split), indent=1))
