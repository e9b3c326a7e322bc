"""Parsing, phrase grounding, refusals and turned rooms, on the data in LARC_DATA."""

import argparse
import ast
import csv
import json
import math
import os
import random
from collections import Counter, defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np

import larc
from larc.language.program.conditions import Quantified
from larc.language.program.nodes import Noun

Rows = list[dict[str, Any]]
SMALL_THINGS = {"cup", "bottle", "book", "lamp", "pillow", "laptop", "monitor", "box", "backpack", "towel", "plant"}
SUPPORTS = {"bed", "desk", "table", "couch", "nightstand", "dresser", "counter", "shelf", "chair"}
ROOM_WORDS = {"room", "bathroom", "bedroom", "kitchen", "office"}
RELATIONS = {
    "closest": {"closest", "near", "beside"},
    "farthest": {"farthest", "far"},
    "supported-by": {"on"},
    "back": {"behind"},
}


def read_csv(path: Path) -> Rows:
    with path.open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


def by_room(rows: Rows, key: str = "scan_id") -> dict[str, Rows]:
    rooms = defaultdict(list)
    for row in rows:
        rooms[row[key]].append(row)
    return rooms


def share(outcomes: Iterable[bool]) -> dict[str, float]:
    counts = Counter(map(bool, outcomes))
    return {"rows": counts.total(), "share": counts[True] / counts.total()}


def parses_right(row: dict[str, Any]) -> bool:
    """Whether an Sr3D sentence gives the benchmark's target noun, relation and anchor nouns."""
    program, anchors = larc.parse(row["utterance"]), ast.literal_eval(row["anchors_types"])
    program = program.source if isinstance(program, Quantified) else program  # a plural
    nouns = [source.concept if isinstance(source, Noun) else None for source in program.inputs]
    relations = RELATIONS.get(row["reference_type"], {row["reference_type"]})
    return program.concept in relations and nouns[:1] == [row["instance_type"]] and set(nouns[1:]) == set(anchors)


def linked_anchors(model: larc.Model, scenes: dict[str, larc.Scene], rows: Rows, with_rooms: bool) -> Iterable[bool]:
    """For each ScanEnts3D entity that is not the target: does the phrase on its words name one of its objects?"""
    for scan_id, its_rows in by_room(rows, "scene_id").items():
        answers = model.attempt(scenes[scan_id], [row["description"] for row in its_rows])
        for row, answer in zip(its_rows, answers, strict=True):
            phrases = [] if isinstance(answer, larc.LarcError) else answer.phrases
            starts, position = [], 0
            for token in row["token"]:
                found = row["description"].lower().find(token, position)
                starts.append(found)
                position = found + len(token) if found >= 0 else position
            for tokens, objects in row["entities"]:
                ids = {name.partition("_")[0] for name in objects}
                is_room = any(row["token"][token] in ROOM_WORDS for token in tokens if token < len(starts))
                if ids and row["object_id"] not in ids and (with_rooms or not is_room):
                    places = [starts[token] for token in tokens if token < len(starts)]
                    on_it = [phrase for phrase in phrases if any(at in range(*phrase["span"]) for at in places)]
                    yield any(str(phrase["id"]) in ids for phrase in on_it)


def absent_nouns(model: larc.Model, scenes: Iterable[larc.Scene], nouns: list[str], as_anchor: bool) -> Iterable[str]:
    """Ask each room for each noun that shares no word with its labels. A synonym in the room counts against larc."""
    for scene in scenes:
        present = {word.rstrip("s") for item in scene.objects for word in str(item.label).split()}
        absent = [noun for noun in nouns if not present & {word.rstrip("s") for word in noun.split()}]
        commonest = common_labels([scene], 1)[0]
        texts = [f"the {commonest} closest to the {noun}" if as_anchor else f"the {noun}" for noun in absent]
        yield from (answer.status for answer in model.ground_many(scene, texts))


def false_relations(model: larc.Model, scenes: Iterable[larc.Scene]) -> Iterable[str]:
    """Ask for "the X on the Y" wherever Y is alone in its class and no X's footprint meets it."""
    for scene in scenes:
        boxes, labels = scene.boxes, np.array([item.label for item in scene.objects])
        meets = (np.abs(boxes.center[:, None] - boxes.center) < (boxes.size[:, None] + boxes.size) / 2)[..., :2].all(-1)
        texts = [
            f"the {small} on the {support}"
            for small in sorted(set(labels) & SMALL_THINGS)
            for support in sorted(set(labels) & SUPPORTS)
            if (labels == support).sum() == 1 and not meets[np.ix_(labels == small, labels == support)].any()
        ]
        yield from (answer.status for answer in model.ground_many(scene, texts))


def common_labels(scenes: Iterable[larc.Scene], count: int = 100) -> list[str]:
    labels = Counter(item.label for scene in scenes for item in scene.objects if item.label != "object")
    return [str(label) for label, _ in labels.most_common(count)]


def turned(scene: larc.Scene, angle: float) -> larc.Scene:
    cos, sin = math.cos(angle), math.sin(angle)
    objects = [item.to_dict() | {"yaw": item.yaw + angle} for item in scene.objects]
    for item in objects:
        for key in {"center", "centroid", "front"} & set(item):
            x, y, *z = item[key]
            item[key] = [cos * x - sin * y, sin * x + cos * y, *z]
    return larc.Scene.from_dict({"id": scene.id, "objects": objects})


def right_answers(model: larc.Model, scenes: dict[str, larc.Scene], rows: Rows) -> Iterable[bool]:
    for scan_id, its_rows in by_room(rows).items():
        answers = model.attempt(scenes[scan_id], [row["utterance"] for row in its_rows])
        for row, answer in zip(its_rows, answers, strict=True):
            yield isinstance(answer, larc.Answer) and str(answer.best) == row["target_id"]


def measure(model: larc.Model, data: Path) -> dict[str, dict[str, float]]:
    scenes = larc.read_scenes(data / "scannet/layouts_val.jsonl")
    sr3d, nr3d = (read_csv(data / f"referit3d/{name}.csv") for name in ("sr3d_test", "nr3d_dev"))
    scanrefer = json.loads((data / "scanrefer/dev.json").read_text())
    nouns = common_labels(larc.read_scenes(data / "scannet/layouts_train.jsonl").values())
    chance = random.Random(0)
    askew = {scan_id: turned(scene, chance.uniform(0, math.tau)) for scan_id, scene in scenes.items()}
    figures = {
        "Sr3D test, parsed right": share(map(parses_right, sr3d)),
        "ScanRefer dev, anchor phrases linked": share(linked_anchors(model, scenes, scanrefer, with_rooms=True)),
        "the same, without words for the room": share(linked_anchors(model, scenes, scanrefer, with_rooms=False)),
    }
    for title, statuses in {
        "absent target nouns": [*absent_nouns(model, scenes.values(), nouns, as_anchor=False)],
        "absent anchor nouns": [*absent_nouns(model, scenes.values(), nouns, as_anchor=True)],
        "false relations": [*false_relations(model, scenes.values())],
    }.items():
        for status in ("not_found", "found"):
            figures[f"{title}, {status}"] = share(its == status for its in statuses)
    for pose, rooms in (("lined up", scenes), ("turned", askew)):
        hidden = {scan_id: scene.without_labels() for scan_id, scene in rooms.items()}
        figures[f"Nr3D dev, labels given, {pose}"] = share(right_answers(model, rooms, nr3d))
        figures[f"Sr3D test, labels hidden, {pose}"] = share(right_answers(model, hidden, sr3d))
    return figures


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="default")
    for title, figure in measure(larc.load(parser.parse_args().model), Path(os.environ["LARC_DATA"])).items():
        print(f"{title:<42}{figure['share']:>8.2%} of {figure['rows']:,}")
