"""What the paper's presets need on scans, measured in training rooms. It needs LARC_DATA."""

import os
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np
import torch
from parts import run_parts

import larc
from larc.concepts.features import measure
from larc.concepts.object_points import sample_points
from larc.concepts.room import Room
from larc.files import write_json_lines
from larc.formats.readers import read_points
from larc.learning.dataset import held_out, place_of
from larc.learning.muon import Muon
from larc.networks.layers import MLP, LayerNorm
from larc.networks.trainable import Trainable
from larc.paper.data import SCANS, Data, in_the_benchmarks_mix
from larc.paper.runs import SCAN_ROWS
from larc.paper.scans import write_filled
from larc.paper.tables import SCAN_RECIPE
from larc.points.pointnet import ENCODER_SIZES, Balls, PointEncoder

SECONDS, BATCH, LEARNING_RATE, WARM_UP = 15, 32, 2e-3, 0.05
HELD_OUT_SHARE, TESTED_ROWS = 0.2, 3_000
SIZE_AND_HEIGHT = 9  # the first of an object's features
WIDTH = 128
ROOMS, MOST_OBJECTS, ROWS, STEPS = 4, 24, 24, 80


def data_in(folder):
    """The files that `larc reproduce --out folder` keeps."""
    return Data(Path(os.environ["LARC_DATA"]), folder / "data")


class Namer:
    def __init__(self, weights, size, classes, reads_box):
        self.encoder, self.norm = PointEncoder(weights / "points", size), LayerNorm(weights / "norm", WIDTH)
        self.box = MLP(weights / "box", SIZE_AND_HEIGHT, WIDTH, WIDTH) if reads_box else None
        self.score = MLP(weights / "score", WIDTH, WIDTH, classes)

    def __call__(self, box, xyz, *balls):
        features = self.encoder(xyz, (Balls(*balls[:2]), Balls(*balls[2:])))
        return self.score(self.norm(features + self.box(box) if self.box else features))


def naming(folder):
    """Each encoder learns the true boxes' labels for the same CPU time, and names the objects of other places."""
    data = data_in(folder)
    scenes = [scene for name, scene in larc.read_scenes(data.file("train-rooms")).items() if name in data.scans]
    rooms = [Room(read_points(data.source / SCANS, scene)) for scene in scenes]
    apart = held_out((scene.id for scene in scenes), HELD_OUT_SHARE)
    for name, reads_box in (("paper", False), ("light", False), ("small", False), ("small", True)):
        size = ENCODER_SIZES[name]
        parts = zip(*(objects_of(room, size, room.scene.id in apart) for room in rooms), strict=True)
        labels, is_apart, *inputs = map(np.concatenate, parts)
        classes, targets = np.unique(labels, return_inverse=True)
        torch.manual_seed(0)
        namer = Trainable(partial(Namer, size=size, classes=len(classes), reads_box=reads_box))
        steps = learn(namer, tuple(part[~is_apart] for part in inputs), targets[~is_apart])
        frozen, tested = namer.frozen(), np.flatnonzero(is_apart)
        batches = np.array_split(tested, len(tested) // BATCH)
        named = np.concatenate([frozen(*(part[rows] for part in inputs)).argmax(1) for rows in batches])
        right = (named == targets[tested]).mean()
        print(f"{name}{' with size and height' * reads_box}: {steps} steps, {right:.1%} of {len(tested)}", flush=True)


def objects_of(room, size, is_apart):
    points = sample_points(room, size, in_room_too=False)
    labels = [room.scene.objects[room.members[slot][0]].label for slot in points.slots]
    box = measure(room.layout).objects[0, points.slots, :SIZE_AND_HEIGHT]
    return labels, np.full(len(labels), is_apart), box, points.xyz, *points.balls[0], *points.balls[1]


def learn(namer, inputs, targets):
    optimizer, random = Muon(namer.parameters()), np.random.default_rng(0)
    start, steps = time.process_time(), 0
    while (done := (time.process_time() - start) / SECONDS) < 1:
        optimizer.param_groups[0]["lr"] = LEARNING_RATE * min(done / WARM_UP, 1 - done)
        rows = random.integers(len(targets), size=BATCH)
        logits = namer.network(*(torch.from_numpy(part[rows]) for part in inputs))
        optimizer.zero_grad()
        torch.nn.functional.cross_entropy(logits, torch.from_numpy(targets[rows])).backward()
        optimizer.step()
        steps += 1
    return steps


def fitting(folder):
    """Each preset is scored on the rows that it was trained on, in a few small rooms."""
    data = data_in(folder)
    by_room = {name: [] for name in data.scans if len(data.rooms[name]) <= MOST_OBJECTS}
    for row in data.rows("train"):
        by_room.get(row["scan_id"], []).append(row)
    rows = [row for its in sorted(by_room.values(), key=len)[-ROOMS:] for row in its[:ROWS]]
    files, points = (data.file("train-rooms"), written(folder / "fitting.jsonl", rows)), data.source / SCANS
    for encoders, size in (("paper", "paper"), ("paper_with_boxes", "small")):
        for preset in ("ns3d", "larc"):
            settings = {"shape": {"encoders": encoders, "points": size}, "validation_share": 0}
            model = trained(*files, points=points, preset=preset, epochs=STEPS, settings=settings)
            accuracy = larc.evaluate(*files, points=points, model=model).accuracy
            print(f"{preset}, {encoders}: {accuracy:.1%} of {len(rows)} rows", flush=True)


def causes(folder):
    """`larc` as in the table on scans, less one thing at a time, on the detected boxes of held-out training scans."""
    data = data_in(folder)
    rooms = larc.read_scenes(data.file("train-rooms"))
    apart = held_out((name for name in data.scans if name in rooms), HELD_OUT_SHARE)
    places = set(map(place_of, apart))
    kept = {name: room for name, room in rooms.items() if place_of(name) not in places}
    if not (filled := folder / "filled-apart").exists():
        write_filled(kept, data.scans, filled)
    rows = [row for row in data.rows(SCAN_ROWS) if row["scan_id"] in kept]
    real = written(folder / "real.jsonl", [row for row in rows if row["scan_id"] in data.scans])
    tested = written(folder / "tested.jsonl", in_the_benchmarks_mix(data, TESTED_ROWS, apart))
    usual = {"utterances": written(folder / "kept.jsonl", rows), "detections": data.file("confident")}
    for name, files, changes in (
        ("as it is", {}, {}),
        ("points alone", {}, {"shape": {"encoders": "paper"}}),
        ("real scans alone", {"utterances": real}, {}),
        ("every detected box", {"detections": data.file("detected")}, {}),
        ("AdamW", {}, {"optimizer": "adamw"}),
    ):
        given, settings = usual | files, SCAN_RECIPE | {"validation_share": 0} | changes
        model = trained(data.file("colorless"), **given, points=filled, preset="larc", settings=settings)
        report = larc.evaluate(
            data.file("train-rooms"), tested, detections=given["detections"], points=data.source / SCANS, model=model
        )
        figures = ", ".join(f"{measure} {its['accuracy']:.1%}" for measure, its in report.measures.items())
        print(f"{name}: {figures} of {report.rows} rows; {report.measures['paper']['interval']}", flush=True)


def written(path, rows):
    write_json_lines(path, rows)
    return path


def trained(scenes, utterances, **options):
    with tempfile.TemporaryDirectory() as out:
        return larc.train(scenes, utterances, out, quiet=True, **options)


if __name__ == "__main__":
    run_parts(__doc__, naming, fitting, causes, runs=Path("runs/paper"))
