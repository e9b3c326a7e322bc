"""Search among ScanNet's rooms, on the data in LARC_DATA: by label, by description, and against 0.2.0's speed."""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path
from statistics import mean
from typing import Any

import larc

Table = list[list[str]]
VAL_ROOMS, DESCRIPTIONS = "scannet/layouts_val.jsonl", "scanrefer/dev.json"
MOST_HITS = 10_000
TIMED = 40  # sentences of each kind
CHECKED = 150  # descriptions whose hits are grounded again


def index_of(rooms: Any, folder: Path) -> larc.joint.Index:
    index = larc.joint.Index(folder, "objects")
    index.add_rooms(rooms)
    return index


def labels_of(rooms: dict[str, larc.Scene]) -> list[str]:
    return sorted({item.label for room in rooms.values() for item in room.objects if item.label})


def made_up_relations(rooms: dict[str, larc.Scene]) -> list[str]:
    """Between common things, so that some are true in many rooms, and some in none."""
    counts = Counter(item.label for room in rooms.values() for item in room.objects)
    nouns, relations = [noun for noun, _ in counts.most_common(2 * TIMED)], ("next to", "on", "under", "above")
    return [f"a {noun} {relations[at // 2 % 4]} a {nouns[(7 * at + 3) % len(nouns)]}" for at, noun in enumerate(nouns)]


def recalls(index: larc.joint.Index, rows: list[dict[str, Any]], rerank: bool) -> list[str]:
    found = index.search_many([row["description"] for row in rows], rerank=rerank)
    right = [
        [(hit["scan_id"], str(hit["object_id"])) == (row["scene_id"], row["object_id"]) for hit in hits]
        for row, hits in zip(rows, found, strict=True)
    ]
    return [f"{100 * mean(any(its[:k]) for its in right):.1f}" for k in (1, 5, 10)]


def descriptions(data: Path, folder: Path) -> dict[str, Table]:
    rows, rooms = json.loads((data / DESCRIPTIONS).read_bytes()), larc.read_scenes(data / VAL_ROOMS)
    index = index_of([rooms[scan_id] for scan_id in sorted({row["scene_id"] for row in rows})], folder)
    return {
        "object-search": [
            ["Text to object", "R@1", "R@5", "R@10"],
            ["The space alone", *recalls(index, rows, rerank=False)],
            ["`larc search`", *recalls(index, rows, rerank=True)],
        ]
    }


def agreement(data: Path, folder: Path) -> dict[str, Table]:
    from larc.language.taxonomy import Match
    from larc.language.words import plain_name

    rooms, model = larc.read_scenes(data / VAL_ROOMS), larc.load()
    index, labels = index_of(rooms.values(), folder), labels_of(rooms)
    described = [row["description"] for row in json.loads((data / DESCRIPTIONS).read_bytes())]
    texts = [*(f"a {label}" for label in labels), *made_up_relations(rooms), *described[:: len(described) // CHECKED]]
    found = index.search_many(texts)
    named = [
        bool(hits) and model.vocabulary.taxonomy.match(plain_name(label), plain_name(hits[0]["label"])) >= Match.SAME
        for label, hits in zip(labels, found, strict=False)
    ]
    print("missed:", [label for label, is_named in zip(labels, named, strict=True) if not is_named], file=sys.stderr)
    asked = sorted((hit["scan_id"], text) for text, hits in zip(texts, found, strict=True) for hit in hits)
    refused = {its for its in dict.fromkeys(asked) if model.ground(rooms[its[0]], its[1]).status == "not_found"}
    return {
        "search-agreement": [
            ["Measure", "Cases", "Result"],
            ['"A LABEL": the first hit has that label or a synonym, %', f"{len(labels)}", f"{100 * mean(named):.1f}"],
            [
                "Hits that `ground` refuses in their own room",
                f"{len(asked):,}",
                str(sum(its in refused for its in asked)),
            ],
        ]
    }


def timings(data: Path, folder: Path) -> dict[str, float]:
    """CPU seconds for a search, by whichever release is imported. No text is asked twice."""
    rooms = larc.read_scenes(data / VAL_ROOMS)
    index, labels = index_of(rooms.values(), folder), labels_of(rooms)
    described = [row["description"] for row in json.loads((data / DESCRIPTIONS).read_bytes())]
    kinds = {
        "A label": [f"a {label}" for label in labels],
        "A relation between two nouns": made_up_relations(rooms),
        "A ScanRefer description": described,
    }
    kinds = {title: texts[:: len(texts) // (2 * TIMED)][: 2 * TIMED] for title, texts in kinds.items()}
    index.search("an object above an object", MOST_HITS)  # this loads every room
    for texts in kinds.values():  # and these the words
        index.search_many(texts[::2])
    taken = {}
    for title, texts in kinds.items():
        start = time.process_time()
        for text in texts[1::2]:
            index.search(text)
        taken[title] = (time.process_time() - start) / TIMED
    return taken


def speed(data: Path, folder: Path) -> dict[str, Table]:
    from against_release import RELEASE, ROOT, unpack
    from timing import duration

    def run(source: Path) -> dict[str, float]:
        environment = os.environ | {"PYTHONPATH": str(source), "LARC_DATA": str(data), "OMP_NUM_THREADS": "1"}
        return json.loads(subprocess.check_output([sys.executable, __file__, timings.__name__], env=environment))

    before, now = run(unpack(RELEASE, folder)), run(ROOT / "src")
    rows = ([title, duration(before[title]), duration(its), f"{before[title] / its:.1f}"] for title, its in now.items())
    return {"search-speed": [["A search of 312 rooms", "0.2.0", "Now", "Times as fast"], *rows]}


def tables(data: Path, *parts: str) -> dict[str, Any]:
    made: dict[str, Any] = {}
    for part in parts or ("agreement", "descriptions", "speed"):
        with tempfile.TemporaryDirectory() as folder:
            made |= globals()[part](data, Path(folder))
    return made


if __name__ == "__main__":
    print(json.dumps(tables(Path(os.environ["LARC_DATA"]), *sys.argv[1:]), indent=1))
