"""Whether false sentences are refused and true ones are not, on the rooms in LARC_DATA. It prints JSON."""

import argparse
import colorsys
import json
import os
import random
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

import larc
from larc.language.taxonomy import Match
from larc.scene.geometry import Pairs

Figures = dict[str, Any]
SHELL = ("wall", "floor", "ceiling", "object")
HUES = {"red": 0, "yellow": 55, "green": 120, "blue": 225, "purple": 285}
# Each relation, and the least gap along the floor, in metres, at which it is plainly false
RELATIONS = {"on": 1.0, "under": 1.5, "above": 1.5, "in": 1.0, "next to": 2.5, "near": 3.5, "against": 1.5}
COMMONEST = 60


def false_colours(color: tuple[float, ...]) -> list[str]:
    """By HSV, which larc does not use: hues far from the object's own, and the far end of the greys."""
    hue, saturation, value = colorsys.rgb_to_hsv(*(part / 255 for part in color))
    far = [name for name, its in HUES.items() if saturation < 0.08 or abs((360 * hue - its + 180) % 360 - 180) > 70]
    return far + ["black"] * (value > 0.7) + ["white"] * (value < 0.2)


def sentences(scene: larc.Scene, chance: random.Random) -> Iterator[tuple[str, str]]:
    """(kind, text): true sentences about objects that are alone in their class, and each with one false thing added."""
    counts = Counter((item.label or "").split()[-1].rstrip("s") for item in scene.objects)
    labels = [item.label or "" for item in scene.objects]
    lone = [at for at, label in enumerate(labels) if counts[label.split()[-1].rstrip("s")] == 1 and label not in SHELL]
    gaps = Pairs.of(scene.boxes[:, None], scene.boxes).floor_gap()
    for target in chance.sample(lone, min(len(lone), 4)):
        others = [at for at in lone if at != target]
        neighbours = [at for at in others if gaps[target, at] < 0.2]
        place = f" next to the {labels[chance.choice(neighbours)]}" if neighbours and chance.random() < 0.6 else ""
        noun, joined = labels[target], f"the {labels[target]}{place}{' and' if place else ''}"
        yield "true", f"the {noun}{place}"
        if (color := scene.objects[target].color) and (colours := false_colours(color)):
            yield "colour", f"the {chance.choice(colours)} {noun}{place}"
        relation = chance.choice([*RELATIONS])
        if far := [at for at in others if gaps[target, at] > RELATIONS[relation]]:
            yield "relation", f"{joined} {relation} the {labels[chance.choice(far)]}"
        if others and (gap := gaps[target, anchor := chance.choice(others)]) > 1.5:
            yield "distance", f"{joined} less than {gap / 3:.1f} meters from the {labels[anchor]}"
        elif others:
            yield "distance", f"{joined} more than {gap + 3:.0f} meters from the {labels[anchor]}"


def clauses(data: Path, model: larc.Model, split: str) -> Figures:
    """The % that are found, with certain labels and with every label scored 0.8."""
    rooms, figures = [*larc.read_scenes(data / f"scannet/layouts_{split}.jsonl").values()][:312], {}
    for name, extra in (("certain", {}), ("scored", {"score": 0.8})):
        statuses = defaultdict(list)
        for room in rooms:
            scene = larc.Scene.from_dict({"objects": [item.to_dict() | extra for item in room.objects]})
            said = list(sentences(room, random.Random(room.id)))
            for (kind, _), answer in zip(said, model.ground_many(scene, [text for _, text in said]), strict=True):
                statuses[kind].append(answer.status)
        figures[name] = {kind: shares(its) for kind, its in statuses.items()}
    return figures


def wider(data: Path, model: larc.Model, split: str) -> Figures:
    """Anywhere3D's accuracy, and Beacon3D's mean F1 of `ids`."""
    rooms, figures = larc.read_scenes(data / "scannet/layouts_val.jsonl"), {}
    for name in ("anywhere3d", "beacon3d"):
        rows = [json.loads(line) for line in (data / f"wider/{name}.jsonl").read_text().splitlines()]
        right, f1 = 0, 0.0
        for row in rows:
            [answer], meant = model.attempt(rooms[row["scan_id"]], [row["utterance"]]), set(row["target_ids"])
            if isinstance(answer, larc.Answer):
                right += answer.best in meant
                f1 += 2 * len(meant & set(answer.ids)) / (len(meant) + len(answer.ids))
        figures[name] = {"rows": len(rows), "accuracy": 100 * right / len(rows), "f1": 100 * f1 / len(rows)}
    return figures


def nouns_of_scans(data: Path, model: larc.Model, split: str) -> Iterator[tuple[str, larc.Answer]]:
    """ "The X" in each whole scan, for common nouns that it lacks, and for those that it has and that were detected."""
    from larc.formats.scan_readers import read_cloud

    common = Counter(
        item.label for room in larc.read_scenes(data / "scannet/layouts_train.jsonl").values() for item in room.objects
    )
    commonest = [label for label, _ in common.most_common() if label and label not in SHELL][:COMMONEST]
    rooms, match = larc.read_scenes(data / f"scannet/layouts_{split}.jsonl"), model.vocabulary.taxonomy.match
    for path in sorted((data / f"scannet/whole_{split}").iterdir()):
        cloud, room = read_cloud(path), rooms[path.stem]
        scene = larc.Scene.from_points(cloud.xyz, cloud.rgb, up="z", units="m")
        is_detected = Pairs.of(room.boxes[:, None], scene.boxes).iou().max(1) >= 0.25
        labels = np.array([item.label for item in room.objects])
        absent = [noun for noun in commonest if all(match(noun, label) < Match.BROADER for label in set(labels))]
        for kind, nouns in (("absent", absent), ("present", sorted(set(labels[is_detected]) - set(SHELL)))):
            yield from ((kind, answer) for answer in model.ground_many(scene, [f"the {noun}" for noun in nouns]))


def scans(data: Path, model: larc.Model, split: str) -> Figures:
    statuses = defaultdict(list)
    for kind, answer in nouns_of_scans(data, model, split):
        statuses[kind].append(answer.status)
    return {kind: shares(its) for kind, its in statuses.items()}


def shares(statuses: list[str]) -> Figures:
    counted = {status: 100 * statuses.count(status) / len(statuses) for status in ("found", "not_found")}
    return {"cases": len(statuses)} | counted


PARTS = {part.__name__: part for part in (clauses, wider, scans)}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(PARTS)}; all if none")
    parser.add_argument("--split", choices=["train", "val"], default="val", help="tune on train")
    arguments = parser.parse_args()
    given = Path(os.environ["LARC_DATA"]), larc.load(), arguments.split
    print(json.dumps({name: PARTS[name](*given) for name in arguments.parts or PARTS}, indent=1))
