"""Detection and scan-to-answer accuracy on the val scans in LARC_DATA, with their object ids withheld."""

from __future__ import annotations

import argparse
import os
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
from english import read_csv

import larc
from larc.files import write_json_lines
from larc.formats.scan_readers import read_cloud
from larc.scene.cloud import Cloud
from larc.scene.geometry import Boxes, Pairs

MOST_BOXES = 64
SHELL = ("wall", "floor", "ceiling")


def val_scans(data: Path) -> list[tuple[larc.Scene, np.ndarray]]:
    rooms = larc.read_scenes(data / "scannet/layouts_val.jsonl")
    return [
        (rooms[path.stem], read_cloud(path).xyz)
        for path in sorted((data / "scannet/points").iterdir())
        if path.stem in rooms
    ]


def one_point_a_voxel(xyz: np.ndarray) -> np.ndarray:
    """Small objects are denser in these files, which would give them away."""
    return xyz[np.unique(np.floor(xyz / 0.05), axis=0, return_index=True)[1]]


def recall(rooms: list[larc.Scene], found: list[Boxes]) -> dict[str, float]:
    best = []
    for room, boxes in zip(rooms, found, strict=True):
        wanted = [position for position, item in enumerate(room.objects) if item.id != 0 and item.label not in SHELL]
        best += Pairs.of(room.boxes[wanted][:, None], boxes[:MOST_BOXES]).iou().max(1).tolist()
    return {"objects": len(best)} | {f"recall@{iou}": float(np.mean(np.array(best) >= iou)) for iou in (0.25, 0.5)}


def published_votenet(data: Path, thinned: bool) -> dict[str, float]:
    network, scans = larc.load_detector(data / "votenet/scannet_xyz.pth"), val_scans(data)
    clouds = (Cloud(one_point_a_voxel(xyz) if thinned else xyz) for _, xyz in scans)
    return recall([room for room, _ in scans], [network.detect(cloud, MOST_BOXES).boxes for cloud in clouds])


def scan_to_answer(
    data: Path, detector: Path | None = None, models: tuple[str, ...] = ("natural", "default")
) -> dict[str, Any]:
    """Each cloud goes through `Scene.from_points` with no flags, unless it asks for them."""
    rooms, scans, asked = [], [], 0
    for room, xyz in val_scans(data):
        rooms.append(room)
        thinned = one_point_a_voxel(xyz)
        try:
            scans.append((thinned, larc.Scene.from_points(thinned, detector=detector)))
        except larc.LarcError:
            asked += 1
            scans.append((thinned, larc.Scene.from_points(thinned, up="z", units="m", detector=detector)))
    figures: dict[str, Any] = {"detector": recall(rooms, [scene.boxes for _, scene in scans])}
    figures["detector"]["boxes a room"] = float(np.mean([len(scene) for _, scene in scans]))
    wrong = sum((scene.axes.up, scene.axes.units) != ("z", "m") for _, scene in scans)
    figures["axes"] = {"scans": len(scans), "asked for flags": asked, "wrong": wrong}
    ids = {room.id for room in rooms}
    rows = [
        row
        for row in read_csv(data / "referit3d/sr3d_test.csv")
        if row["scan_id"] in ids and "0" not in (row["target_id"], *row["anchor_ids"].strip("[]").split(", "))
    ]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_json_lines(folder / "rows.jsonl", rows)
        write_json_lines(
            folder / "boxes.jsonl",
            (scene.to_dict() | {"id": room.id} for room, (_, scene) in zip(rooms, scans, strict=True)),
        )
        for room, (xyz, _) in zip(rooms, scans, strict=True):
            np.save(folder / f"{room.id}.npy", xyz)
        for model in models:
            files = data / "scannet/layouts_val.jsonl", folder / "rows.jsonl"
            report = larc.evaluate(*files, detections=folder / "boxes.jsonl", points=folder, model=model)
            figures[f"{model}, scan to answer"] = {"rows": report.rows} | {
                key: found["accuracy"] for key, found in report.measures.items()
            }
            figures[f"{model}, true boxes"] = {
                title: larc.evaluate(*files, points=points, model=model).accuracy
                for title, points in (("alone", None), ("with points", folder))
            }
    return figures


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--detector", type=Path)
    source = Path(os.environ["LARC_DATA"])
    results = scan_to_answer(source, parser.parse_args().detector)
    results |= {
        f"published VoteNet, {'thinned' if thin else 'as stored'}": published_votenet(source, thin)
        for thin in (False, True)
    }
    for heading, values in results.items():
        print(
            f"{heading:<34}",
            "  ".join(
                f"{key} {value:.1%}" if isinstance(value, float) and value <= 1 else f"{key} {value:,.0f}"
                for key, value in values.items()
            ),
        )
