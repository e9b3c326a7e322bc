"""How quickly a changing scene is answered, in process and over HTTP. It prints JSON.

python benchmarks/service.py            updates and http, in under 90 s
python benchmarks/service.py soak       100,000 mixed requests; it takes minutes
python benchmarks/service.py tiles      naming in buildings made of ScanNet's training rooms; it needs LARC_DATA
"""

import argparse
import asyncio
import json
import math
import os
import re
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from itertools import count, cycle
from pathlib import Path
from typing import Any

import numpy as np
import psutil

import larc
from larc.language.words import plain_name

CLIENTS, HTTP_OBJECTS, HTTP_SECONDS, MOVES_A_SECOND = 8, 60, 10, 10
MOVES, WARM_UP, STEP = 200, 40, 0.1  # a step is the deviation of a move, in metres
SOAK_REQUESTS, SOAK_SCENES, SOAK_SAMPLES = 100_000, 4, 10
BUILDINGS, WALL = (8, 12, 20, 30, 50), 0.2  # rooms in each, and the metres between two


def building(objects: int, seed: int = 700) -> tuple[larc.Scene, list[str]]:
    """Generated rooms side by side, and sentences about them in a mixed order."""
    boxes: list[dict[str, Any]] = []
    texts: list[str] = []
    for index in count():
        room, corner = larc.generate_room(seed + index), [index % 9 * 8, index // 9 * 7, 0]
        boxes += [
            its.to_dict() | {"id": f"{index}-{its.id}", "center": np.add(its.center, corner)} for its in room.objects
        ]
        texts += [row["utterance"] for row in larc.generate_sentences(room)] if index < 8 else []
        if len(boxes) >= objects:
            break
    texts = np.random.default_rng(0).permutation(sorted(set(texts))).tolist()
    return larc.Scene.from_dict({"id": "floor", "objects": boxes[:objects]}), texts


def move(scene: larc.Scene, random: np.random.Generator) -> dict[str, Any]:
    item = scene.objects[random.integers(len(scene))]
    return {"id": item.id, "center": np.add(item.center, [*random.normal(0, STEP, 2), 0]).tolist()}


def milliseconds(seconds: list[float]) -> dict[str, float]:
    median, slow = np.percentile(seconds, [50, 99])
    return {
        name: round(1000 * float(its), 2)
        for name, its in (("median", median), ("mean", np.mean(seconds)), ("p99", slow))
    }


def updates() -> dict[str, Any]:
    """One object moves, and then a sentence is answered. A scene that is built afresh for each is the baseline."""
    figures = {}
    for objects in (150, 2_000):
        (scene, texts), model, random = building(objects), larc.load(), np.random.default_rng(0)
        wall, cpu, afresh = [], [], []
        for index, text in zip(range(WARM_UP + MOVES), cycle(texts)):
            change, start, cpu_start = move(scene, random), time.perf_counter(), time.process_time()
            scene = scene.updated([change])
            model.ground(scene, text)
            if index >= WARM_UP:
                wall.append(time.perf_counter() - start)
                cpu.append(time.process_time() - cpu_start)
        for text in texts[:9]:
            model, fields, start = larc.load(), scene.to_dict(), time.perf_counter()
            model.ground(larc.Scene.from_dict(fields), text)
            afresh.append(time.perf_counter() - start)
        figures[f"{objects} objects"] = {
            "ms": milliseconds(wall),
            "cpu ms": milliseconds(cpu),
            "built afresh, median ms": milliseconds(afresh)["median"],
        }
    return figures


class Client:
    """HTTP on one kept connection, as lightly as can be, since it shares the cores with the server."""

    def __init__(self, port: int) -> None:
        self.port = port
        self.streams: tuple[asyncio.StreamReader, asyncio.StreamWriter] | None = None

    async def call(self, method: str, path: str, fields: Any = None) -> bytes:
        reader, writer = self.streams = self.streams or await asyncio.open_connection("127.0.0.1", self.port)
        body = b"" if fields is None else json.dumps(fields).encode()
        writer.write(
            f"{method} {path} HTTP/1.1\r\nHost: localhost\r\nContent-Length: {len(body)}\r\n\r\n".encode() + body
        )
        head = await reader.readuntil(b"\r\n\r\n")
        reply = await reader.readexactly(int(re.search(rb"content-length: (\d+)", head)[1]))
        if not head.startswith(b"HTTP/1.1 200"):
            raise RuntimeError(f"{method} {path} {fields}: {reply[:200]!r}")
        return reply


@contextmanager
def server() -> Iterator[tuple[int, psutil.Process]]:
    command = [sys.executable, "-m", "larc", "serve", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield int(process.stdout.readline().rpartition(":")[2]), psutil.Process(process.pid)
        finally:
            process.terminate()


async def together(port: int, jobs: list[Callable[[Client], Awaitable[None]]]) -> None:
    clients = [Client(port) for _ in jobs]
    await asyncio.gather(*(job(client) for job, client in zip(jobs, clients, strict=True)))
    for client in clients:
        if client.streams:
            client.streams[1].close()


def http() -> dict[str, Any]:
    """Each client sends its next sentence as soon as it has the whole answer to the last."""
    scene, texts = building(HTTP_OBJECTS)
    said, random = cycle(texts), np.random.default_rng(0)

    async def put(client: Client) -> None:
        await client.call("PUT", "/scenes/floor", scene.to_dict())

    def load(seconds: float, is_moving: bool) -> dict[str, Any]:
        waits: list[float] = []
        end, cpu_start = time.perf_counter() + seconds, sum(process.cpu_times()[:2])

        async def ask(client: Client) -> None:
            while (start := time.perf_counter()) < end:
                await client.call("POST", "/scenes/floor/ground", {"text": next(said)})
                waits.append(time.perf_counter() - start)

        async def robot(client: Client) -> None:
            while is_moving and time.perf_counter() < end:
                moved = client.call("PATCH", "/scenes/floor", {"objects": [move(scene, random)]})
                await asyncio.gather(moved, asyncio.sleep(1 / MOVES_A_SECOND))

        asyncio.run(together(port, [*[ask] * CLIENTS, robot]))
        cpu = (sum(process.cpu_times()[:2]) - cpu_start) / len(waits)
        return {
            "requests a second": round(len(waits) / seconds),
            "ms": milliseconds(waits),
            "server's cpu ms a request": round(1000 * cpu, 2),
        }

    with server() as (port, process):
        asyncio.run(together(port, [put]))
        load(1, False)
        return {
            "different sentences": len(texts),
            "a still scene": load(HTTP_SECONDS, False),
            f"{MOVES_A_SECOND} moves a second": load(HTTP_SECONDS, True),
        }


def soak() -> dict[str, Any]:
    """Each update swaps two harps between a plinth and the floor, so a scene with none or both on it is torn."""
    rooms = [building(20, 700 + index) for index in range(SOAK_SCENES)]
    plinth, places = (
        {"id": "p", "label": "plinth", "center": [-3, 0, 0.4], "size": [1, 1, 0.8]},
        [[-3, 0, 1], [-3, 4, 0.2]],
    )
    harps = [
        {"id": its, "label": "harp", "center": at, "size": [0.3, 0.3, 0.4]}
        for its, at in zip("ab", places, strict=True)
    ]
    tally, megabytes, numbers, random = Counter[str](), [], iter(range(SOAK_REQUESTS)), np.random.default_rng(0)

    async def put(client: Client, index: int) -> None:
        objects = [*rooms[index][0].to_dict()["objects"], plinth, *harps]
        await client.call("PUT", f"/scenes/{index}", {"objects": objects})

    async def request(client: Client, number: int) -> str:
        index, draw = int(random.integers(SOAK_SCENES)), random.random()
        (scene, texts), path = rooms[index], f"/scenes/{index}"
        if draw < 0.01:
            await put(client, index)
            return "replacements"
        if draw < 0.3:
            swap = [{"id": its, "center": at} for its, at in zip(random.permutation(["a", "b"]), places, strict=True)]
            await client.call("PATCH", path, {"objects": [swap[0], move(scene, random), swap[1]]})
            return "updates"
        if draw < 0.35:
            objects = json.loads(await client.call("GET", path))["objects"]
            return "reads" if sorted(its["center"] for its in objects[-2:]) == places else "torn"
        if draw < 0.55:
            answer = json.loads(
                await client.call("POST", f"{path}/ground", {"text": "how many harps are on the plinth?"})
            )
            return "questions" if answer["value"] == 1 else "torn"
        talk = {"conversation": f"talk {number // 10}"} if draw < 0.75 else {}
        await client.call("POST", f"{path}/ground", {"text": texts[number % len(texts)]} | talk)
        return "sentences"

    async def work(client: Client) -> None:
        for number in numbers:
            try:
                kind = await request(client, number)
            except RuntimeError as error:
                kind = "errors"
                print(error, file=sys.stderr)
            tally[kind] += 1
            if (number + 1) % (SOAK_REQUESTS // SOAK_SAMPLES) == 0:
                megabytes.append(round(process.memory_info().rss / 1e6))

    async def begin(client: Client) -> None:
        for index in range(SOAK_SCENES):
            await put(client, index)

    with server() as (port, process):
        asyncio.run(together(port, [begin]))
        asyncio.run(together(port, [work] * CLIENTS))
    return {"errors": 0, "torn": 0, **tally, "server's MB after each tenth": megabytes}


def tiles() -> dict[str, Any]:
    """The share of unlabelled objects that are named rightly, in their own rooms and with those packed in rows."""
    model, scenes = larc.load(), larc.read_scenes(Path(os.environ["LARC_DATA"]) / "scannet/layouts_train.jsonl")
    rooms = iter(scene for name, scene in scenes.items() if name.endswith("_00"))
    floors = [[next(rooms) for _ in range(size)] for size in BUILDINGS]
    nouns, concept = [*model.vocabulary.concepts.nouns, None], model.vocabulary.taxonomy.concept

    def percent_right(scenes: list[larc.Scene]) -> float:
        right = []
        for scene in scenes:
            labels, scores, *_ = model.encoded(scene.without_labels())
            guesses = scores.encoding.class_logits[0].argmax(1)[labels.room.slots]
            right += [
                nouns[guess] == concept(plain_name(its.label))
                for its, guess in zip(scene.objects, guesses, strict=True)
            ]
        return round(100 * float(np.mean(right)), 1)

    alone = [room for floor in floors for room in floor]
    return {
        "objects": sum(map(len, alone)),
        "alone": percent_right(alone),
        "packed": percent_right([*map(packed, floors)]),
    }


def packed(rooms: list[larc.Scene]) -> larc.Scene:
    objects, columns, corner, next_row = [], math.isqrt(len(rooms)), np.zeros(3), 0.0
    for index, room in enumerate(rooms):
        corners = room.boxes.corners().reshape(-1, 2)
        corner = corner if index % columns else np.array([0, next_row, 0])
        shift, far = corner - [*corners.min(0), 0], corner[:2] + np.ptp(corners, axis=0) + WALL
        moved = room.updated({"id": its.id, "center": its.center + shift} for its in room.objects)
        objects += [its.to_dict() | {"id": f"{index}-{its.id}"} for its in moved.objects]
        corner, next_row = np.array([far[0], corner[1], 0]), max(next_row, far[1])
    return larc.Scene.from_dict({"objects": objects}, up="z")


PARTS = {part.__name__: part for part in (updates, http, soak, tiles)}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(PARTS))
    chosen = parser.parse_args().parts or ["updates", "http"]
    if unknown := set(chosen) - set(PARTS):
        parser.error(f"there is no part {unknown.pop()}")
    print(json.dumps({name: PARTS[name]() for name in chosen}, indent=1))
