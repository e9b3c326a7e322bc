"""Detection and scan-to-answer accuracy on the scans in LARC_DATA, with their object ids withheld. It prints JSON."""

import argparse
import json
import os
import tempfile
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from english import read_csv
from scipy.spatial.transform import Rotation

import larc
from larc.files import write_json_lines
from larc.formats.scan_readers import read_cloud
from larc.scene.axes import DIRECTIONS
from larc.scene.cloud import Cloud
from larc.scene.geometry import Boxes, Pairs

MOST_BOXES = 64
MODELS = ("natural", "default")
SHELL = ("wall", "floor", "ceiling")
TILTS = (0, 5, 20, 45, None)  # degrees; None is any rotation at all
ROOMS_A_HOME, ROOMS_A_ROW = 6, 3
WALL, STOREY = 0.15, 3.0  # metres between two rooms, and between two floors
# The labels in the val scans that ScanNet's own table puts in each of the 18 classes that VoteNet is trained on.
# Labels that ScanNet has fewer than five of are left out.
VOTENET_CLASSES = {
    "cabinet": "cabinet, cabinets, kitchen cabinet, kitchen cabinets, file cabinet, bathroom cabinet, bathroom vanity",
    "bed": "bed, mattress",
    "chair": "chair, office chair, armchair, sofa chair",
    "sofa": "couch",
    "table": "table, coffee table, end table, dining table, folded table",
    "door": "door, doors, doorframe, bathroom stall door, closet door, closet doors",
    "window": "window",
    "bookshelf": "bookshelf",
    "picture": "picture, poster",
    "counter": "counter, kitchen counter, bathroom counter",
    "desk": "desk",
    "curtain": "curtain, curtains",
    "refrigerator": "refrigerator, mini fridge",
    "shower curtain": "shower curtain",
    "toilet": "toilet",
    "sink": "sink",
    "bathtub": "bathtub",
    "other furniture": (
        "trash can, recycling bin, radiator, ottoman, footrest, bench, closet, wardrobe closet, wardrobe cabinet, "
        "ladder, folded ladder, stand, rack, drying rack, ironing board, keyboard piano, crate, washing machine, "
        "water cooler"
    ),
}
VOTENET_LABELS = {label for labels in VOTENET_CLASSES.values() for label in labels.split(", ")}


class Scan(NamedTuple):
    room: larc.Scene  # the true boxes
    xyz: np.ndarray


def read_scans(data: Path, split: str = "val", thinned: bool = True) -> list[Scan]:
    rooms = larc.read_scenes(data / f"scannet/layouts_{split}.jsonl")
    paths = [path for path in sorted((data / "scannet/points").iterdir()) if path.stem in rooms]
    clouds = (read_cloud(path).xyz for path in paths)
    return [
        Scan(rooms[path.stem], one_point_a_voxel(xyz) if thinned else xyz)
        for path, xyz in zip(paths, clouds, strict=True)
    ]


def one_point_a_voxel(xyz: np.ndarray) -> np.ndarray:
    """Small objects are denser in these files, which would give them away."""
    return xyz[np.unique(np.floor(xyz / 0.05), axis=0, return_index=True)[1]]


def recall(scans: Sequence[Scan], found: Sequence[Boxes], labels: Collection[str] | None = None) -> dict[str, float]:
    """Of the objects with those `labels`; or of all but walls, floors and ceilings. The files lack object 0."""
    best = []
    for (room, _), boxes in zip(scans, found, strict=True):
        wanted = [
            item.id != 0 and (item.label in labels if labels else item.label not in SHELL) for item in room.objects
        ]
        best += Pairs.of(room.boxes[np.array(wanted)][:, None], boxes).iou().max(1).tolist()
    return {"objects": len(best)} | {f"recall@{iou}": float(np.mean(np.array(best) >= iou)) for iou in (0.25, 0.5)}


def both_recalls(scans: Sequence[Scan], found: Sequence[Boxes]) -> dict[str, Any]:
    return recall(scans, found) | {"VoteNet's 18 classes": recall(scans, found, VOTENET_LABELS)}


def published_votenet(data: Path, thinned: bool) -> dict[str, Any]:
    network, scans = larc.load_detector(data / "votenet/scannet_xyz.pth"), read_scans(data, thinned=thinned)
    return both_recalls(scans, [network.detect(Cloud(xyz), MOST_BOXES).boxes for _, xyz in scans])


def detected(xyz: np.ndarray, detector: Path | None, up: str = "z", rgb: np.ndarray | None = None) -> larc.Scene:
    """With no flags, unless larc asks for them."""
    try:
        return larc.Scene.from_points(xyz, rgb, detector=detector)
    except larc.LarcError:
        return larc.Scene.from_points(xyz, rgb, up=up, units="m", detector=detector)


def axes_counts(scenes: Sequence[larc.Scene], rotations: Sequence[Rotation]) -> dict[str, int]:
    rises = [scene.axes.upright(turn.apply([0, 0, 1]))[2] for scene, turn in zip(scenes, rotations, strict=True)]
    return {
        "scans": len(scenes),
        "asked for flags": sum(scene.axes.basis == "as given" for scene in scenes),
        "levelled": sum(scene.axes.tilt > 0 for scene in scenes),
        "wrong": sum(not 0.95 < rise < 1.05 for rise in rises),
    }


def in_layout(scene: larc.Scene, rotation: Rotation) -> larc.Scene:
    """Boxes that were found in a rotated scan, back among the true ones. Those have no lean, so neither have these."""

    def back(upright: np.ndarray) -> np.ndarray:
        return rotation.inv().apply(scene.axes.in_file(upright))

    boxes = scene.boxes
    sides = back(np.column_stack([np.cos(boxes.yaw), np.sin(boxes.yaw), np.zeros(len(boxes))]))
    centroids = back(scene.axes.upright(np.array([item.centroid or item.center for item in scene.objects])))
    parts = zip(scene.objects, back(boxes.center), boxes.size, sides, centroids, strict=True)
    objects = [
        item.to_dict() | {"center": center, "size": size, "yaw": np.arctan2(side[1], side[0]), "centroid": centroid}
        for item, center, size, side, centroid in parts
    ]
    return larc.Scene.from_dict({"objects": objects}, up="z", units="m")


def scan_to_answer(data: Path, detector: Path | None = None, models: Sequence[str] = MODELS) -> dict[str, Any]:
    scans = read_scans(data)
    return figures_on(data, scans, [detected(xyz, detector) for _, xyz in scans], models)


def whole_scans(data: Path, detector: Path | None = None) -> dict[str, Any]:
    """The same on scans as users have them: dense, coloured, and with all their clutter."""
    rooms = larc.read_scenes(data / "scannet/layouts_val.jsonl")
    clouds = {path.stem: read_cloud(path) for path in sorted((data / "scannet/whole_val").iterdir())}
    scans = [Scan(rooms[name], cloud.xyz) for name, cloud in clouds.items()]
    scenes = [detected(cloud.xyz, detector, rgb=cloud.rgb) for cloud in clouds.values()]
    return figures_on(data, scans, scenes, MODELS)


def finds_its_noun(model: larc.Model, scans: Sequence[Scan], scenes: Sequence[larc.Scene]) -> dict[str, float]:
    """For each label in a room but the shell's, whether "the X" ranks first a box at IoU 0.25 with an X."""
    hits = []
    for (room, _), scene in zip(scans, scenes, strict=True):
        labels, boxes = np.array([item.label for item in room.objects]), in_layout(scene, Rotation.identity()).boxes
        nouns = sorted(set(labels) - {*SHELL, "object"})
        for noun, answer in zip(nouns, model.ground_many(scene, [f"the {noun}" for noun in nouns]), strict=True):
            chosen = boxes[scene.position(answer.best)]
            hits.append(Pairs.of(chosen, room.boxes[labels == noun]).iou().max() >= 0.25)
    return {"nouns": len(hits), "right": float(np.mean(hits))}


def figures_on(
    data: Path, scans: Sequence[Scan], scenes: Sequence[larc.Scene], models: Sequence[str]
) -> dict[str, Any]:
    unturned = Rotation.identity()
    found = [in_layout(scene, unturned) for scene in scenes]
    figures: dict[str, Any] = {"detector": both_recalls(scans, [scene.boxes[:MOST_BOXES] for scene in found])}
    figures["detector"]["boxes a room"] = float(np.mean([len(scene) for scene in scenes]))
    figures["axes"] = axes_counts(scenes, [unturned] * len(scenes))
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_json_lines(folder / "rows.jsonl", sr3d_rows(data, scans))
        write_json_lines(
            folder / "boxes.jsonl",
            (scene.to_dict() | {"id": room.id} for (room, _), scene in zip(scans, found, strict=True)),
        )
        for room, xyz in scans:
            np.save(folder / f"{room.id}.npy", xyz)
        for model in models:
            files = data / "scannet/layouts_val.jsonl", folder / "rows.jsonl"
            report = larc.evaluate(*files, detections=folder / "boxes.jsonl", points=folder, model=model)
            figures[f"{model}, scan to answer"] = {"rows": report.rows} | {
                key: measure["accuracy"] for key, measure in report.measures.items()
            }
            figures[f"{model}, the X"] = finds_its_noun(larc.load(model), scans, scenes)
            figures[f"{model}, true boxes"] = {
                title: larc.evaluate(*files, points=points, model=model).accuracy
                for title, points in (("alone", None), ("with points", folder))
            }
    return figures


def sr3d_rows(data: Path, scans: Sequence[Scan], name: str = "test") -> list[dict[str, str]]:
    """Those about these rooms that do not involve object 0."""
    ids = {room.id for room, _ in scans}
    return [
        row
        for row in read_csv(data / f"referit3d/sr3d_{name}.csv")
        if row["scan_id"] in ids and "0" not in (row["target_id"], *row["anchor_ids"].strip("[]").split(", "))
    ]


def tilted(
    scans: Sequence[Scan], rows: Sequence[dict[str, str]], degrees: float | None, detector: Path | None = None
) -> dict[str, Any]:
    """Each scan is tilted about a random level axis, and the default model answers in what larc makes of it."""
    random, model = np.random.default_rng(0), larc.load()
    rotations, scenes, found, hits = [], [], [], []
    for room, xyz in scans:
        if degrees is None:
            rotation = Rotation.from_quat(random.normal(size=4))
        else:
            bearing = random.uniform(0, 2 * np.pi)
            rotation = Rotation.from_rotvec([degrees * np.cos(bearing), degrees * np.sin(bearing), 0], degrees=True)
        nearest = max(DIRECTIONS, key=lambda name: DIRECTIONS[name] @ rotation.apply([0, 0, 1]))
        rotations.append(rotation)
        scenes.append(scene := detected(rotation.apply(xyz), detector, nearest))
        found.append(boxes := in_layout(scene, rotation).boxes)
        own = [row for row in rows if row["scan_id"] == room.id]
        for row, answer in zip(own, model.ground_many(scene, [row["utterance"] for row in own]), strict=True):
            target = room.boxes[room.position(row["target_id"])]
            hits.append(answer.best is not None and Pairs.of(boxes[scene.position(answer.best)], target).iou() >= 0.25)
    return recall(scans, found) | {"rows": len(hits), "acc@0.25": float(np.mean(hits))} | axes_counts(scenes, rotations)


def home_offsets(rooms: Sequence[Scan]) -> list[np.ndarray]:
    """Where each room goes, so that they stand in rows, a wall apart. Each keeps the height that it has."""
    offsets, x, y, depth = [], 0.0, 0.0, 0.0
    for number, (_, xyz) in enumerate(rooms):
        if number % ROOMS_A_ROW == 0:
            x, y, depth = 0.0, y + depth, 0.0
        offsets.append(np.array([x, y, 0]) - [*xyz[:, :2].min(0), 0])
        width, length, _ = np.ptp(xyz, axis=0) + WALL
        x, depth = x + width, max(depth, length)
    return offsets


def two_storey_offsets(rooms: Sequence[Scan]) -> list[np.ndarray]:
    upstairs = [offset + np.array([0, 0, STOREY]) for offset in home_offsets(rooms[ROOMS_A_ROW:])]
    return home_offsets(rooms[:ROOMS_A_ROW]) + upstairs


def whole_homes(
    scans: Sequence[Scan],
    detector: Path | None = None,
    place: Callable[[Sequence[Scan]], list[np.ndarray]] = home_offsets,
) -> dict[str, Any]:
    """The same rooms, detected one by one, and six to a scan."""
    scans, unturned = scans[: len(scans) // ROOMS_A_HOME * ROOMS_A_HOME], Rotation.identity()
    alone = [in_layout(detected(xyz, detector), unturned).boxes for _, xyz in scans]
    together = []
    for start in range(0, len(scans), ROOMS_A_HOME):
        rooms = scans[start : start + ROOMS_A_HOME]
        offsets = place(rooms)
        home = np.concatenate([xyz + offset for (_, xyz), offset in zip(rooms, offsets, strict=True)])
        boxes = in_layout(detected(home, detector), unturned).boxes
        together += [replace(boxes, center=boxes.center - offset) for offset in offsets]
    return {
        "homes": len(scans) // ROOMS_A_HOME,
        "one by one": recall(scans, alone) | {"boxes a room": float(np.mean([len(boxes) for boxes in alone]))},
        "together": recall(scans, together)
        | {"boxes a room": float(np.mean([len(boxes) for boxes in together]) / ROOMS_A_HOME)},
    }


def all_figures(data: Path, detector: Path | None = None) -> dict[str, Any]:
    scans = read_scans(data)
    rows = sr3d_rows(data, scans)
    return scan_to_answer(data, detector) | {
        "whole scans": whole_scans(data, detector),
        "published VoteNet, thinned": published_votenet(data, thinned=True),
        "published VoteNet, as stored": published_votenet(data, thinned=False),
        "tilted": {"any" if angle is None else str(angle): tilted(scans, rows, angle, detector) for angle in TILTS},
        "homes of two storeys": whole_homes(scans, detector, two_storey_offsets),
        "homes": whole_homes(scans, detector),
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--detector", type=Path)
    print(json.dumps(all_figures(Path(os.environ["LARC_DATA"]), parser.parse_args().detector), indent=1))
