"""Timings through Python and the command line, on generated input. Ratios are measured in the same run."""

from __future__ import annotations

import json
import os
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import torch

import larc
from larc.learning.detection.scans import box_surfaces
from larc.points.sampling import ball_query, farthest_points
from larc.points.votenet import VoteNet, network_inputs


def seconds(job: Callable[[], object], repeats: int = 3) -> float:
    def once() -> float:
        start = time.perf_counter()
        job()
        return time.perf_counter() - start

    return min(once() for _ in range(repeats))


def command(*arguments: object, repeats: int = 3) -> float:
    return seconds(
        lambda: subprocess.run([sys.executable, *map(str, arguments)], capture_output=True, check=True), repeats
    )


def show(title: str, taken: float, baseline: str = "", its_time: float = 0.0) -> None:
    print(f"{title:<52}{taken * 1000:>10.2f} ms", f"  {taken / its_time:.3g} x {baseline}" if baseline else "")


def building(rooms: int) -> larc.Scene:
    objects = [
        item.to_dict() | {"id": f"{index}-{item.id}", "center": np.add(item.center, [index % 9 * 8, index // 9 * 7, 0])}
        for index in range(rooms)
        for item in larc.generate_room(index).objects
    ]
    return larc.Scene.from_dict({"objects": objects})


def boxes(model: larc.Model) -> None:
    rooms = [larc.generate_room(seed) for seed in range(700, 740)]
    texts = list({row["utterance"] for row in larc.generate_sentences(rooms[0])})
    model.ground(rooms[0], texts[0])
    show("parse, a sentence", seconds(lambda: [larc.parse(text) for text in texts]) / len(texts))
    show(
        "first sentence on a new room",
        seconds(lambda: [model.ground(room, texts[0]).to_dict() for room in rooms]) / len(rooms),
    )
    alone = seconds(lambda: [model.ground(rooms[0], text).status for text in texts]) / len(texts)
    show("each further sentence", alone)
    together = seconds(lambda: [answer.status for answer in model.ground_many(rooms[0], texts)]) / len(texts)
    show("ground_many, a sentence", together, "one at a time", alone)
    floor = building(76)
    show(
        f"{len(floor):,} objects, a first, ternary sentence",
        seconds(lambda: model.ground(floor, "the chair between the desk and the door").status, 1),
    )


def naive_farthest(xyz: torch.Tensor, count: int) -> None:
    nearest, latest = torch.full((len(xyz),), torch.inf), 0
    for _ in range(count):
        nearest = torch.minimum(nearest, (xyz - xyz[latest]).square().sum(1))
        latest = int(nearest.argmax())


def naive_ball_query(xyz: torch.Tensor, centers: torch.Tensor) -> None:
    for center in centers:
        ((xyz - center).norm(dim=1) < 0.2).nonzero()[:64]


@torch.no_grad()
def points(scan: np.ndarray) -> None:
    xyz, heights = network_inputs(np.random.default_rng(0).permutation(scan)[None, :40_000], torch.device("cpu"))
    show(
        "2,048 farthest of 40,000 points",
        seconds(lambda: farthest_points(xyz, 2048)),
        "a plain torch loop",
        seconds(lambda: naive_farthest(xyz[0], 2048), 1),
    )
    show(
        "ball query round them",
        seconds(lambda: ball_query(xyz, xyz[:, :2048], 0.2, 64)),
        "a plain torch loop",
        seconds(lambda: naive_ball_query(xyz[0], xyz[0, :2048]), 1),
    )
    network = VoteNet(torch.ones(18, 3)).eval()
    show("VoteNet forward pass, 40,000 points", seconds(lambda: network(xyz, heights)))
    show(f"Scene.from_points, {len(scan):,} points", seconds(lambda: larc.Scene.from_points(scan)))


def command_line(scan: np.ndarray, folder: Path) -> None:
    python, with_torch = command("-c", "pass"), command("-c", "import torch")
    (folder / "room.json").write_text(json.dumps(larc.generate_room(700).to_dict()))
    show("larc parse", command("-m", "larc", "parse", "the chair by the door"), "starting Python", python)
    show(
        "larc ground, boxes",
        command("-m", "larc", "ground", folder / "room.json", "the chair"),
        "importing torch",
        with_torch,
    )
    if data := os.environ.get("LARC_DATA"):
        files = "--scenes", f"{data}/scannet/layouts_val.jsonl", "--utterances", f"{data}/referit3d/sr3d_test.csv"
        show(
            "larc eval, all of Sr3D test",
            command("-m", "larc", "eval", *files, repeats=1),
            "importing torch",
            with_torch,
        )

    random, count = np.random.default_rng(0), 10_000_000
    with (folder / "room.ply").open("wb") as file:
        fields = [(name, "float", "f4") for name in "xyz"] + [
            (name, "uchar", "u1") for name in ("red", "green", "blue")
        ]
        properties = "".join(f"property {kind} {name}\n" for name, kind, _ in fields)
        file.write(f"ply\nformat binary_little_endian 1.0\nelement vertex {count}\n{properties}end_header\n".encode())
        for _ in range(100):
            xyz = random.choice(scan, count // 100) + random.normal(0, 0.004, (count // 100, 3))
            rgb = random.integers(80, 160, (3, len(xyz)))
            file.write(np.rec.fromarrays([*xyz.T, *rgb], [(name, code) for name, _, code in fields]).tobytes())
    os.environ["LARC_CACHE"] = str(folder)
    for title in ("larc ground, 10 million points", "the same again, with the detection kept"):
        show(
            title,
            command("-m", "larc", "ground", folder / "room.ply", "the chair", repeats=1),
            "importing torch",
            with_torch,
        )
    print(f"most memory that a command used: {resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1e6:.2f} GB")


if __name__ == "__main__":
    cloud = box_surfaces(larc.generate_room(701).boxes, np.random.default_rng(0)).xyz
    with tempfile.TemporaryDirectory() as name:
        command_line(cloud, Path(name))
    boxes(larc.load())
    points(cloud)
