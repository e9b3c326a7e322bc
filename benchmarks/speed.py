"""Timings through Python and the command line, on generated input. Ratios are measured in the same run."""

from __future__ import annotations

import json
import os
from dataclasses import replace
from functools import partial
from pathlib import Path
from statistics import median

import numpy as np
import torch
from browsing import chromium, serving
from larc.concepts.old_sampling import ball_query, farthest_points
from literal import POINTS, LiteralNetwork
from parts import run_parts
from timing import command, peak_gigabytes, seconds, show

import larc
from larc.files import write_json_lines
from larc.learning.detection.scans import box_surfaces
from larc.points.votenet import VoteNet, network_inputs
from larc.scene.cloud import Cloud

# A timer set during a frame runs once that frame has been painted.
ENTER_TO_HIGHLIGHT = """async (text) => {
  const start = performance.now();
  await ask(text);
  await new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
  return performance.now() - start;
}"""


def surfaces(room: larc.Scene) -> np.ndarray:
    return box_surfaces(room.boxes, np.random.default_rng(0)).xyz


def sentences(room: larc.Scene) -> list[str]:
    return list(dict.fromkeys(row["utterance"] for row in larc.generate_sentences(room)))


def building(rooms: int, seed: int = 0, most: int | None = None) -> larc.Scene:
    objects = [
        item.to_dict() | {"id": f"{index}-{item.id}", "center": np.add(item.center, [index % 9 * 8, index // 9 * 7, 0])}
        for index in range(rooms)
        for item in larc.generate_room(seed + index).objects
    ]
    return larc.Scene.from_dict({"id": f"floor-{seed}", "objects": objects[:most]})


def paper(folder: Path) -> None:
    """Against the paper's network, on rooms of 32 objects with 1,024 coloured points each."""
    random, model, literal = np.random.default_rng(0), larc.load(), LiteralNetwork().eval()
    rooms, clouds = [building(2, seed, 32) for seed in range(700, 780, 2)], []
    for room in rooms:
        spread = random.uniform(-0.7, 0.7, (32, POINTS, 3)).clip(-0.5, 0.5) * room.boxes.size[:, None]
        clouds.append(np.dstack([room.boxes.center[:, None] + spread, random.random(spread.shape)]).astype("f4"))
        xyz, rgb = np.hsplit(clouds[-1].reshape(-1, 6), 2)
        np.savez(folder / f"{room.id}.npz", xyz=xyz, rgb=rgb)
    write_json_lines(folder / "rooms.jsonl", (room.to_dict() for room in rooms))
    scenes = [larc.read_scene(folder / "rooms.jsonl", room=room.id, points=folder / f"{room.id}.npz") for room in rooms]
    stacked, texts, name = torch.from_numpy(np.stack(clouds)), sentences(rooms[0]), "the literal network"

    with torch.no_grad():
        baseline = seconds(lambda: [literal(room[None]) for room in stacked[:8]]) / 8
    show("the literal network, a sentence", baseline)
    first = seconds(lambda: [model.ground(scene, texts[0]).status for scene in scenes]) / len(scenes)
    show("first sentence on a new room", first, name, baseline)
    further = seconds(lambda: [model.ground(scenes[0], text).status for text in texts], 9) / len(texts)
    show("each further sentence", further, name, baseline)

    optimizer = torch.optim.AdamW(literal.train().parameters())

    def literal_step() -> None:
        optimizer.zero_grad()
        literal(stacked[:16, :10]).logsumexp(1).sum().backward()  # the authors keep 10 objects of each room
        optimizer.step()

    baseline = seconds(literal_step) / 16
    show("the literal network, training, a sentence", baseline)
    rows = [larc.generate_sentences(room, 12) for room in rooms]
    write_json_lines(folder / "rows.jsonl", (row for its in rows for row in its))
    files = folder / "rooms.jsonl", folder / "rows.jsonl", folder / "run"
    options = {"points": folder, "overwrite": True, "quiet": True, "settings": {"validation_share": 0}}
    for preset in ("probabilistic", "larc"):
        epochs = 10 if preset == "probabilistic" else 2
        taken = seconds(partial(larc.train, *files, preset=preset, epochs=epochs, **options), 1)
        show(f"training {preset}, files to model, a sentence", taken / epochs / sum(map(len, rows)), name, baseline)


def boxes(folder: Path) -> None:
    model, rooms = larc.load(), [larc.generate_room(seed) for seed in range(700, 740)]
    texts = sentences(rooms[0])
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
    chairs = [item.id for item in rooms[0].objects if item.label == "chair"]
    show("describe, an object", seconds(lambda: [model.describe(rooms[0], chair) for chair in chairs]) / len(chairs))
    floor, text = building(78), "the chair between the desk and the door"
    for scene, labels in ((floor, "labelled"), (floor.without_labels(), "bare")):
        taken = seconds(partial(model.ground, scene, text), 1)
        show(f"{len(floor):,} {labels} objects, a first, ternary sentence", taken)
        (folder / "floor.json").write_text(json.dumps(scene.to_dict()))
        print(f"  as a command, {peak_gigabytes('ground', folder / 'floor.json', text):.2f} GB")


def naive_farthest(xyz: torch.Tensor, count: int) -> None:
    nearest, latest = torch.full((len(xyz),), torch.inf), 0
    for _ in range(count):
        nearest = torch.minimum(nearest, (xyz - xyz[latest]).square().sum(1))
        latest = int(nearest.argmax())


def naive_ball_query(xyz: torch.Tensor, centers: torch.Tensor) -> None:
    for center in centers:
        ((xyz - center).norm(dim=1) < 0.2).nonzero()[:64]


@torch.no_grad()
def points(folder: Path) -> None:
    scan = surfaces(larc.generate_room(701))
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


def command_line(folder: Path) -> None:
    scan = surfaces(larc.generate_room(701))
    python, with_torch = command("-c", "pass"), command("-c", "import torch")
    (folder / "room.json").write_text(json.dumps(larc.generate_room(700).to_dict()))
    show("larc --help", command("-m", "larc", "--help"), "starting Python", python)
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
    os.environ["LARC_CACHE"] = str(folder / "empty")
    print(f"  with detection, {peak_gigabytes('ground', folder / 'room.ply', 'the chair'):.2f} GB")


def viewer(folder: Path) -> None:
    room, random = larc.generate_room(702), np.random.default_rng(0)
    xyz = random.choice(surfaces(room), 1_000_000) + random.normal(0, 0.004, (1_000_000, 3))
    model, texts = larc.load(), sentences(room)[:20]
    scene = replace(room, points=Cloud(xyz, random.integers(80, 160, xyz.shape).astype(np.uint8), None))
    with chromium() as browser, serving(model, scene, folder / "taught.jsonl") as server:
        page = browser.new_page()
        page.goto(server.url)
        taken = median(page.evaluate(ENTER_TO_HIGHLIGHT, text) / 1000 for text in texts)
    alone = seconds(lambda: [model.ground(scene, text).to_dict() for text in texts]) / len(texts)
    show("Enter to the highlight, 1 million points", taken, "answering in Python", alone)


def search(folder: Path) -> None:
    rows = np.random.default_rng(0).standard_normal((1_000_000, 16), np.float32)
    pairs = larc.joint.Pairs.from_arrays(rows[:64], ["a red ball", "a blue cube"] * 32)
    index = larc.joint.Index(folder / "index", larc.joint.train_space(pairs, folder / "space", epochs=1, quiet=True))
    index.add_features(rows)
    vectors, query = map(torch.from_numpy, (index.space.embed_features(rows), index.space.embed_texts(["a ball"])[0]))
    plain = seconds(lambda: (vectors @ query).topk(10), 5)
    show(f"search, 1 million items of width {len(query)}", seconds(lambda: index.search("a ball"), 5), "torch", plain)

    rooms = larc.joint.Index(folder / "rooms", "objects")
    show("indexing 312 rooms", seconds(lambda: rooms.add_rooms(map(larc.generate_room, range(312))), 1))
    for title in ("a first search of them, with re-ranking", "the same again"):
        show(title, seconds(lambda: rooms.search("a black office chair next to a desk"), 1))
    taken = command("-m", "larc", "search", folder / "rooms", "a black office chair next to a desk")
    show("larc search of them", taken, "importing torch", command("-c", "import torch"))


if __name__ == "__main__":
    run_parts(__doc__, paper, boxes, points, command_line, viewer, search)
