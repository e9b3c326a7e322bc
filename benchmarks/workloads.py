"""Jobs to time, through the public interface alone, so that any release can run them. It prints one job's seconds."""

import json
import os
import sys
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
from timing import command, peak_gigabytes, seconds

import larc

ROOMS, CROWD = range(700, 740), 2_500


def sentences(room: larc.Scene) -> list[str]:
    return list(dict.fromkeys(row["utterance"] for row in larc.generate_sentences(room)))


def surface_points(room: larc.Scene, count: int) -> np.ndarray:
    """Points on the faces of a room's boxes, by area."""
    random, (x, y, z) = np.random.default_rng(0), room.boxes.size.T
    areas = np.column_stack([y * z, x * z, x * y]).ravel()
    box, axis = np.divmod(random.choice(len(areas), count, p=areas / areas.sum()), 3)
    offsets = random.uniform(-0.5, 0.5, (count, 3))
    offsets[np.arange(count), axis] = random.choice([-0.5, 0.5], count)
    return room.boxes.center[box] + offsets * room.boxes.size[box] + random.normal(0, 0.004, (count, 3))


def write_inputs(folder: Path) -> None:
    for room in map(larc.generate_room, ROOMS):
        (folder / f"{room.id}.json").write_text(json.dumps(room.to_dict()))
        np.save(folder / f"{room.id}.npy", surface_points(room, 30_000))
    count, kinds = 10_000_000, [*((name, "float", "f4") for name in "xyz")]
    kinds += [(name, "uchar", "u1") for name in ("red", "green", "blue")]
    colours = np.random.default_rng(0).integers(80, 160, (3, count), np.uint8)
    rows = np.rec.fromarrays([*surface_points(larc.generate_room(701), count).T, *colours], [its[::2] for its in kinds])
    header = "".join(f"property {kind} {name}\n" for name, kind, _ in kinds)
    header = f"ply\nformat binary_little_endian 1.0\nelement vertex {count}\n{header}end_header\n"
    (folder / "scan.ply").write_bytes(header.encode() + rows.tobytes())
    command("-m", "larc", "generate", "--out", folder / "data", "--rooms", 100, repeats=1)


def further_sentence(folder: Path) -> float:
    model, asked = larc.load(), [(room, sentences(room)[:40]) for room in map(larc.generate_room, ROOMS[:8])]
    taken = seconds(lambda: [model.ground(room, text).status for room, texts in asked for text in texts])
    return taken / sum(len(texts) for _, texts in asked)


def first_sentence(folder: Path, with_points: bool = False) -> float:
    model, files = larc.load(), sorted(folder.glob("room*.json"))
    rooms = [larc.read_scene(path, points=path.with_suffix(".npy") if with_points else None) for path in files]
    asked = [(room, sentences(room)[0]) for room in rooms]  # more rooms than a model keeps
    return seconds(lambda: [model.ground(room, text).status for room, text in asked]) / len(asked)


def first_sentence_with_points(folder: Path) -> float:
    return first_sentence(folder, with_points=True)


def ground_many(folder: Path) -> float:
    model, asked = larc.load(), [(room, sentences(room)) for room in map(larc.generate_room, ROOMS[:8])]
    taken = seconds(lambda: [answer.status for room, texts in asked for answer in model.ground_many(room, texts)])
    return taken / sum(len(texts) for _, texts in asked)


def cold_command(folder: Path) -> float:
    return command("-m", "larc", "ground", folder / "room700.json", "the chair closest to the door", repeats=5)


def cold_command_gigabytes(folder: Path) -> float:
    return peak_gigabytes("ground", folder / "room700.json", "the chair closest to the door")


def large_scan(folder: Path) -> float:
    os.environ["LARC_CACHE"] = str(folder / f"cache-{time.time_ns()}")
    return command("-m", "larc", "ground", folder / "scan.ply", "the chair", repeats=1)


def large_scan_again(folder: Path) -> float:
    large_scan(folder)
    return command("-m", "larc", "ground", folder / "scan.ply", "the desk", repeats=2)


def training(folder: Path) -> float:
    files = folder / "data/scenes.jsonl", folder / "data/utterances.jsonl"
    return seconds(lambda: larc.train(*files, folder / "run", epochs=4, overwrite=True, quiet=True), 2)


def crowd(folder: Path, text: str = "the chair next to a desk") -> float:
    """The first sentence on a floor of 2,500 chairs and 2,500 desks."""
    places = np.random.default_rng(0).uniform(-0.4, 0.4, (2 * CROWD, 2)) + 1.5 * np.stack(
        np.divmod(range(2 * CROWD), 71), 1
    )
    kinds = [("chair", [0.5, 0.5, 0.9]), ("desk", [1.2, 0.6, 0.75])] * CROWD
    objects = [
        {"label": label, "size": size, "center": [*place, size[2] / 2]}
        for (label, size), place in zip(kinds, places.tolist(), strict=True)
    ]
    model, scene = larc.load(), larc.Scene.from_dict({"objects": objects})
    return seconds(lambda: model.ground(scene, text).status, 1)


JOBS: dict[str, Callable[[Path], float]] = {
    "A further sentence on a room": further_sentence,
    "The first sentence on a new room": first_sentence,
    "The same, with points": first_sentence_with_points,
    "`ground_many`, a sentence": ground_many,
    "`larc ground` on boxes, from a cold start": cold_command,
    "Its peak memory, GB": cold_command_gigabytes,
    "`larc ground` on a scan of 10 million points": large_scan,
    "A second question on that scan": large_scan_again,
    "Training, 4 epochs on 100 rooms": training,
    "2,500 candidates by 2,500 anchors, a first sentence": crowd,
}

if __name__ == "__main__":
    print(globals()[sys.argv[1]](Path(sys.argv[2])))
