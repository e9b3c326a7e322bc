"""ALFRED's and HuRIC's commands, by real people: is the class of the object right, and that of the destination?

They have no geometry, so each class is one cube. `ranking[0]` and the destination's id are judged, whatever the status.
"""

import argparse
import csv
import json
import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

import larc

_PER_ROW, _SPACING, _SIDE = 9, 2.0, 0.5  # cubes; metres
_KEPT_ASIDE = 10  # every tenth of ALFRED's rows is for scoring alone


class Outcome(NamedTuple):
    text: str
    expected: tuple[str, str | None]  # the object, and the destination
    got: tuple[str | None, str | None]


def cubes(labels: Iterable[str]) -> larc.Scene:
    places = ((index % _PER_ROW * _SPACING, index // _PER_ROW * _SPACING, _SIDE / 2) for index in range(1_000))
    objects = [
        {"id": index, "label": label, "center": center, "size": [_SIDE] * 3}
        for index, (label, center) in enumerate(zip(sorted(set(labels)), places, strict=False))
    ]
    return larc.Scene.from_dict({"objects": objects}, up="z", units="m")


def classes(scene: larc.Scene, answer: larc.Answer | larc.LarcError) -> tuple[str | None, str | None]:
    if isinstance(answer, larc.LarcError):
        return None, None
    labels = {item.id: item.label for item in scene.objects}
    return labels[answer.ranking[0]["id"]], labels.get(answer.destination["id"]) if answer.destination else None


def alfred(model: larc.Model, folder: Path, remainder: int) -> Iterator[Outcome]:
    with (folder / "alfred_train.csv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    scene = cubes(row[column] for row in rows for column in ("object", "destination"))
    rows = rows[remainder::_KEPT_ASIDE]
    for row, answer in zip(rows, model.attempt(scene, [row["utterance"] for row in rows]), strict=True):
        yield Outcome(row["utterance"], (row["object"], row["destination"]), classes(scene, answer))


def huric(model: larc.Model, folder: Path) -> Iterator[Outcome]:
    for row in map(json.loads, (folder / "huric.jsonl").read_text(encoding="utf-8").splitlines()):
        scene = cubes(row["labels"])
        [answer] = model.attempt(scene, [row["utterance"]])
        yield Outcome(row["utterance"], (row["object"], row["destination"]), classes(scene, answer))


def report(title: str, outcomes: list[Outcome], lists_failures: bool) -> None:
    for text, expected, got in outcomes if lists_failures else ():
        if got != expected:
            print(f"{text}  expected {expected}, got {got}")
    placed = [its for its in outcomes if its.expected[1]]
    objects = sum(its.got[0] == its.expected[0] for its in outcomes) / len(outcomes)
    destinations = sum(its.got[1] == its.expected[1] for its in placed) / len(placed)
    invented = sum(bool(its.got[1]) for its in outcomes if not its.expected[1])
    print(
        f"{title}: object {objects:.1%} of {len(outcomes):,}; destination {destinations:.1%} of {len(placed):,}", end=""
    )
    print(f"; a destination in {invented} of the {len(outcomes) - len(placed)} rows that have none")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="default")
    parser.add_argument("--tuning", type=int, choices=range(1, _KEPT_ASIDE), help="another tenth, with its failures")
    arguments = parser.parse_args()
    model, folder = larc.load(arguments.model), Path(os.environ["LARC_DATA"], "commands")
    report("ALFRED", list(alfred(model, folder, arguments.tuning or 0)), bool(arguments.tuning))
    report("HuRIC", list(huric(model, folder)), bool(arguments.tuning))


if __name__ == "__main__":
    main()
