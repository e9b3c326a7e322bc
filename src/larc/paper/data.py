"""The files that the tables are trained and scored on: the benchmark's own, and those made from them."""

import random
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from larc.errors import LarcError
from larc.files import write_json_lines
from larc.formats.box_files import read_scenes
from larc.formats.utterances import read_utterances
from larc.language.english.parser import parse
from larc.language.english.wording import word_reference
from larc.language.names import relation_name
from larc.language.program.nodes import Everything, Noun, Program, Relate
from larc.language.rules import read_rules
from larc.learning.dataset import held_out
from larc.paper.scans import detected, without_colors, without_doubtful_boxes, write_filled
from larc.scene.scene import Scene
from larc.synthetic.rooms import generate_room
from larc.synthetic.sentences import generate_sentences

Row = dict[str, Any]

PUBLISHED = {
    "train-rooms": "scannet/layouts_train.jsonl",
    "test-rooms": "scannet/layouts_val.jsonl",
    "train": "referit3d/sr3d_train.csv",
    "sample": "referit3d/sr3d_train_5pct.csv",
    "test": "referit3d/sr3d_test.csv",
    "scanrefer": "scanrefer/dev.json",
}
SCANS = "scannet/points"
_OPPOSITES = {"left": "right", "right": "left", "front": "back", "back": "front"}
_DISTANCES = ("closest", "farthest")
_TUNING_SHARE, _TUNING_ROWS = 0.12, 6_000
_DISTANCE_REPEATS = 3


@dataclass(frozen=True)
class Data:
    """`file` gives any of them by name, and writes it into `folder` the first time."""

    source: Path | None  # None for a few generated rooms in the benchmark's place
    folder: Path

    def file(self, name: str) -> Path:
        if self.source and name in PUBLISHED:
            return self.source / PUBLISHED[name]
        if not (path := self.folder / f"{name}.jsonl").exists():
            kind, _, argument = name.partition("@")
            self.folder.mkdir(parents=True, exist_ok=True)
            write_json_lines(path, _MAKERS[kind](self, argument))
        return path

    def filled_scans(self) -> Path:
        """The folder with a scan for every training room, real or filled."""
        if not (folder := self.folder / "filled").exists():
            write_filled(read_scenes(self.file("train-rooms")), self.scans, folder)
        return folder

    @cached_property
    def rooms(self) -> dict[str, Scene]:
        return read_scenes(self.file("train-rooms"), self.file("test-rooms"))

    def rows(self, name: str) -> list[Row]:
        """The relation's type is kept for choosing rows and breaking scores down; the learner never reads it."""
        return [
            {"scan_id": scan_id, "utterance": text, "target_id": self.rooms[scan_id].objects[target].id}
            | {"reference_type": notes.relation}
            for (scan_id, text, target), notes in zip(*read_utterances([self.file(name)], self.rooms), strict=True)
        ]

    @cached_property
    def scans(self) -> dict[str, Path]:
        assert self.source
        return {path.stem: path for path in sorted((self.source / SCANS).iterdir()) if path.stem in self.rooms}

    @cached_property
    def words(self) -> set[str]:
        """The nouns and relations of the training rows."""
        return {word for row in self.rows("train") for word in _words(_program(row))}


def noisy(scene: Scene, ratio: float) -> Scene:
    """Each centre and size moved by a uniform ±`ratio` of the size. A centroid goes with its centre."""
    chance = np.random.default_rng(list(scene.id.encode()))
    objects = []
    for item in scene.objects:
        shift, growth = chance.uniform(-ratio, ratio, (2, 3)) * item.size
        center, size = (tuple(values.tolist()) for values in (item.center + shift, item.size + growth))
        centroid = item.centroid and tuple((item.centroid + shift).tolist())
        objects.append(msgspec.structs.replace(item, center=center, size=size, centroid=centroid))
    return replace(scene, objects=tuple(objects))


def _program(row: Row) -> Program:
    try:
        return parse(row["utterance"])
    except LarcError:
        return Everything()


def _words(program: Program) -> set[str]:
    return {
        step.name if isinstance(step, Noun) else relation_name(step.predicate.phrase)
        for step in program.steps()
        if isinstance(step, Noun | Relate)
    }


def in_the_benchmarks_mix(data: Data, count: int, rooms: set[str]) -> list[Row]:
    """The sample's rows, then other published ones, then regenerated closest and farthest rows."""
    chance, sample = random.Random(0), data.rows("sample")
    published = [row for row in data.rows("train") if row["scan_id"] in rooms]
    first = [row for row in sample if row["scan_id"] in rooms]
    if count <= len(first):
        return chance.sample(first, len(first))[:count]
    taken = {tuple(row.values()) for row in first}
    rest = [row for row in chance.sample(published, len(published)) if tuple(row.values()) not in taken]
    rest += chance.sample(made := [*_regenerated(data, published)], len(made))
    rows = []
    for relation, its_rows in Counter(row["reference_type"] for row in sample).items():
        pool = [row for row in first + rest if row["reference_type"] == relation]
        rows += pool[: -(-count * its_rows // len(sample))]
    return chance.sample(rows, len(rows))[:count]


def _regenerated(data: Data, published: list[Row]) -> Iterator[Row]:
    programs = [_program(row) for row in published]
    targets = {program.head.concept for program in programs}
    anchors = {source.concept for program in programs for source in program.inputs[1:]}
    for scan_id in sorted({row["scan_id"] for row in published}):
        for row in generate_sentences(data.rooms[scan_id], 200, relations=_DISTANCES):
            program = _program(row)
            if program.inputs and program.head.concept in targets and program.inputs[-1].concept in anchors:
                yield row


def _negated(data: Data, reading: str) -> Iterator[Row]:
    """From "X behind Y": the antonym, "X not in front of Y"; or the complement, "X not behind Y", of the other X."""
    chance = random.Random(0)
    for row in data.rows("test"):
        if (relation := row["reference_type"]) not in _OPPOSITES or len((program := _program(row)).inputs) < 2:
            continue
        room = data.rooms[row["scan_id"]]
        target = room.objects[room.position(row["target_id"])]
        others = [item for item in room.objects if item.label == target.label and item is not target]
        if reading == "antonym" or len(others) == 1:
            denied, meant = (_OPPOSITES[relation], target) if reading == "antonym" else (relation, others[0])
            text = word_reference(program.head.concept, denied, [program.inputs[1].head.concept], chance, negated=True)
            yield row | {"utterance": text, "target_id": meant.id}


def _familiar(data: Data, _: str) -> Iterator[Row]:
    """ScanRefer rows that use a relation, and no noun or relation that the training rows lack."""
    for row in data.rows("scanrefer"):
        program = _program(row)
        if _words(program) <= data.words and any(isinstance(step, Relate) for step in program.steps()):
            yield row


def _tuning(data: Data, part: str) -> list[Row]:
    apart = held_out(read_scenes(data.file("train-rooms")), _TUNING_SHARE)
    if part == "test":
        return in_the_benchmarks_mix(data, _TUNING_ROWS, apart)
    return [row for row in data.rows("train") if row["scan_id"] not in apart]


def _balanced(data: Data, _: str) -> Iterator[Row]:
    """One wording of each training row. Those about distance are repeated, as they are few here and most at test."""
    distances = read_rules().distances
    distinct = {(row["scan_id"], _program(row), row["target_id"]): row for row in data.rows("train")}
    for (_, program, _), row in distinct.items():
        is_distance = isinstance(program, Relate) and relation_name(program.predicate.phrase) in distances
        yield from [row] * (_DISTANCE_REPEATS if is_distance else 1)


def _each_room(name: str, change: Callable[[Scene], Scene]) -> Callable[[Data, str], Iterable[Row]]:
    return lambda data, _: (change(room).to_dict() for room in read_scenes(data.file(name)).values())


def _generated_rooms(first: int) -> Callable[[Data, str], Iterable[Row]]:
    return lambda *_: (generate_room(seed).to_dict() for seed in range(first, first + 6))


def _generated_rows(rooms: str, count: int) -> Callable[[Data, str], Iterable[Row]]:
    relations = (*_DISTANCES, *_OPPOSITES, "between", "above", "supported-by")
    return lambda data, _: (
        row
        for room in read_scenes(data.file(rooms)).values()
        for relation in relations
        for row in generate_sentences(room, count, relations=[relation])
    )


_MAKERS: dict[str, Callable[[Data, str], Iterable[Row]]] = {
    "train-rooms": _generated_rooms(0),
    "test-rooms": _generated_rooms(1_000),
    "train": _generated_rows("train-rooms", 2),
    "sample": _generated_rows("train-rooms", 1),
    "test": _generated_rows("test-rooms", 2),
    "scanrefer": _generated_rows("test-rooms", 1),
    "binary": lambda data, _: (row for row in data.rows("train") if _program(row).op != "relate_multi"),
    "between": lambda data, _: (row for row in data.rows("test") if row["reference_type"] == "between"),
    "negated": _negated,
    "mix": lambda data, count: in_the_benchmarks_mix(data, int(count), set(data.rooms)),
    "familiar": _familiar,
    "noisy": lambda data, ratio: (
        noisy(room, float(ratio)).to_dict() for room in read_scenes(data.file("test-rooms")).values()
    ),
    "tuning": _tuning,
    "balanced": _balanced,
    "colorless": _each_room("train-rooms", without_colors),
    "detected": lambda data, _: (room.to_dict() for room in detected(data.scans)),
    "confident": _each_room("detected", without_doubtful_boxes),
    "scanned": lambda data, split: (row for row in data.rows(split) if row["scan_id"] in data.scans),
}
