"""Grounding in photos: people's view-independent sentences, on the frames in LARC_DATA. It prints JSON.

A frame's boxes are the room's true ones, projected: each is the extent of the depth pixels that lie in it. A case is a
sentence and a frame that shows its target and a rival of the same label. Chance is one over the number of those.
"""

import argparse
import json
import os
import re
import time
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from frames_and_photos import ROOMS, SHELL, sentences

import larc
from larc.formats.frames.camera import rays
from larc.formats.frames.captures import read_recording
from larc.formats.frames.recording import Frame
from larc.scene.instances import owners_by_box

SENTENCES = {
    "train": {"Nr3D": ("nr3d_train.csv", "nr3d_train_more.csv"), "ScanRefer": ("train.json",)},
    "val": {"Nr3D": ("nr3d_dev.csv",), "ScanRefer": ("dev.json",)},
}
# ReferIt3D's own test of a view-dependent sentence
VIEW_WORDS = {"front", "behind", "back", "right", "left", "facing", "leftmost", "rightmost", "looking", "across"}
LEAST_SHARE = 0.005  # of a frame's pixels, for it to show an object
STRAY_PERCENT = 1
MILLIMETRE = 0.001
ABSENT = "piano, toilet, bicycle, dog, umbrella, microwave, bed, guitar, boat, laptop"


class Shot(NamedTuple):
    photo: Path
    boxes: list[dict[str, Any]]
    cases: list[tuple[str, str, int, int]]  # the benchmark, the sentence, its target, and how many have that label


def projected(room: larc.Scene, frame: Frame) -> list[dict[str, Any]]:
    depth, camera = frame.read_depth()
    rows, columns = depth.nonzero()
    points = rays(camera)[rows, columns] * depth[rows, columns, None] * MILLIMETRE
    owner = owners_by_box(room.boxes, points @ frame.pose[:3, :3].T + frame.pose[:3, 3])
    pixels = (np.c_[columns, rows] + 0.5) * np.divide(frame.color_camera.size, camera.size)
    boxes = []
    for position, item in enumerate(room.objects):
        if (own := owner == position).sum() >= LEAST_SHARE * depth.size:
            corners = np.percentile(pixels[own], [STRAY_PERCENT, 100 - STRAY_PERCENT], axis=0)
            boxes.append({"id": item.id, "label": item.label, "xyxy": corners.ravel().round().tolist()})
    return boxes


def shots(data: Path, split: str) -> Iterator[Shot]:
    for name in ROOMS[split]:
        room = larc.read_scene(data / f"scannet/layouts_{split}.jsonl", room=name)
        rows = {
            (benchmark, text, int(target)): None
            for benchmark, files in SENTENCES[split].items()
            for file in files
            for text, target in sentences(data, file, name)
            if VIEW_WORDS.isdisjoint(re.findall("[a-z]+", text.lower()))
        }
        for frame in read_recording(data / "frames" / name).frames if rows else ():
            boxes = projected(room, frame)
            counts = Counter(box["label"] for box in boxes)
            rivalled = {box["id"]: counts[box["label"]] for box in boxes if counts[box["label"]] > 1}
            if cases := [(*row, rivalled[row[2]]) for row in rows if row[2] in rivalled]:
                yield Shot(frame.color, boxes, cases)


def scenes_of(shot: Shot) -> dict[str, larc.Scene]:
    scene = larc.read_photo(shot.photo, shot.boxes)
    return {"labels given": scene, "labels hidden": scene.without_labels()}


def accuracy(all_shots: list[Shot]) -> dict[str, Any]:
    """Of the top-ranked box, whatever the status."""
    model, outcomes = larc.load(), defaultdict(list)
    for shot in all_shots:
        for labels, scene in scenes_of(shot).items():
            answers = model.attempt(scene, [text for _, text, *_ in shot.cases])
            for (benchmark, text, target, alike), answer in zip(shot.cases, answers, strict=True):
                is_read = isinstance(answer, larc.Answer)
                outcome = text, is_read and answer.best == target, is_read and answer.status == "found"
                for group in (benchmark, "all"):
                    outcomes[f"{labels}, {group}"].append((*outcome, 1 / alike, 1 / len(shot.boxes)))
    return {"frames": len(all_shots)} | {group: summary(its) for group, its in sorted(outcomes.items())}


def summary(outcomes: list[tuple[str, bool, bool, float, float]]) -> dict[str, Any]:
    texts, right, found, chance, among_all = map(np.array, zip(*outcomes, strict=True))
    # One sentence is asked in many frames, so it is sentences that are drawn again.
    numbers = np.unique(texts, return_inverse=True)[1]
    leads, counts = np.bincount(numbers, right - chance), np.bincount(numbers)
    draws = np.random.default_rng(0).integers(len(counts), size=(2_000, len(counts)))
    shares = {
        "right": right.mean(),
        "chance": chance.mean(),
        "chance among all boxes": among_all.mean(),
        "over chance": (right - chance).mean(),
        "its 95% interval": np.percentile(leads[draws].sum(1) / counts[draws].sum(1), [2.5, 97.5]),
        "over chance, each sentence once": (leads / counts).mean(),
        "found": found.mean(),
        "right when found": right[found].sum() / max(found.sum(), 1),
    }
    return {"cases": len(texts), "sentences": len(counts)} | {
        name: np.round(100 * share, 1).tolist() for name, share in shares.items()
    }


def nouns(all_shots: list[Shot]) -> dict[str, Counter[str]]:
    """With labels hidden: what "the X" gives where a frame has one X, and where it has none."""
    model, statuses = larc.load(), {"present": Counter[str](), "absent": Counter[str]()}
    for shot in all_shots:
        scene, labels = scenes_of(shot)["labels hidden"], Counter(box["label"] for box in shot.boxes)
        for box in shot.boxes:
            if labels[box["label"]] == 1 and box["label"] not in SHELL:
                answer = model.ground(scene, f"the {box['label']}")
                statuses["present"][answer.status + ", wrong" * (bool(answer.ids) and box["id"] not in answer.ids)] += 1
        absent = [noun for noun in ABSENT.split(", ") if not any(noun in label for label in labels)]
        statuses["absent"].update(
            answer.status for answer in model.ground_many(scene, [f"the {its}" for its in absent])
        )
    return statuses


def speed(all_shots: list[Shot]) -> dict[str, float]:
    """Milliseconds of the CPU, once the models are loaded and the crops are cached."""
    model, scenes = larc.load(), [scenes_of(shot)["labels given"] for shot in all_shots]
    asked = [(scene, text) for scene, shot in zip(scenes, all_shots, strict=True) for _, text, *_ in shot.cases]
    for _ in range(2):
        start = time.process_time()
        for scene, text in asked:
            model.attempt(scene, [text])
    return {"ms a sentence": round(1_000 * (time.process_time() - start) / len(asked), 2)}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--split", choices=ROOMS, default="val")
    every = list(shots(Path(os.environ["LARC_DATA"]), parser.parse_args().split))
    print(json.dumps({measure.__name__: measure(every) for measure in (accuracy, nouns, speed)}, indent=1))
