"""Timings through Python and the command line, on generated input. Ratios are measured in the same run."""

import json
import os
import tempfile
from dataclasses import replace
from functools import partial
from pathlib import Path
from statistics import median

import numpy as np
import torch
from browsing import chromium, serving
from literal import POINTS, LiteralNetwork
from parts import run_parts
from timing import SHOWN, command, peak_gigabytes, seconds, show
from workloads import sentences

import larc
from larc.files import write_json_lines
from larc.learning.detection.scans import box_surfaces
from larc.networks.trainable import Trainable
from larc.points.sampling import ball_query, farthest_points
from larc.points.votenet import VoteNet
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
    model, rooms = larc.load(), [larc.generate_room(700)]
    texts = sentences(rooms[0])
    show("parse, a sentence", seconds(lambda: [larc.parse(text) for text in texts]) / len(texts))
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
    xyz = np.random.default_rng(0).permutation(scan)[None, :40_000].astype(np.float32)
    tensor, loop = torch.from_numpy(xyz[0]), "a plain torch loop"
    taken = seconds(lambda: farthest_points(xyz, 2048))
    show("2,048 farthest of 40,000 points", taken, loop, seconds(lambda: naive_farthest(tensor, 2048), 1))
    taken = seconds(lambda: ball_query(xyz, xyz[:, :2048], 0.2, 64))
    show("ball query round them", taken, loop, seconds(lambda: naive_ball_query(tensor, tensor[:2048]), 1))
    network = Trainable(partial(VoteNet, mean_sizes=np.ones((18, 3)))).frozen()
    show("VoteNet forward pass, 40,000 points", seconds(lambda: network(xyz)))
    show(f"`Scene.from_points`, {len(scan):,} points", seconds(lambda: larc.Scene.from_points(scan)))


def command_line(folder: Path) -> None:
    python = "starting Python", command("-c", "pass")
    show("`larc --help`", command("-m", "larc", "--help"), *python)
    show("`larc parse`", command("-m", "larc", "parse", "the chair by the door"), *python)
    if data := os.environ.get("LARC_DATA"):
        files = "--scenes", f"{data}/scannet/layouts_val.jsonl", "--utterances", f"{data}/referit3d/sr3d_test.csv"
        show("`larc eval`, all of Sr3D test", command("-m", "larc", "eval", *files, repeats=1), *python)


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
    show("`larc search` of them", taken, "starting Python", command("-c", "pass"))


def tables() -> dict[str, list[list[str]]]:
    made = {}
    for name, parts in (("literal", [paper]), ("speed", [boxes, points, command_line, viewer, search])):
        SHOWN.clear()
        for part in parts:
            with tempfile.TemporaryDirectory() as folder:
                part(Path(folder))
        made[name] = [["Job", "Time", "Against"], *SHOWN]
    return made


if __name__ == "__main__":
    run_parts(__doc__, paper, boxes, points, command_line, viewer, search)
