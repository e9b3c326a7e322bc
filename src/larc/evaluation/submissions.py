"""What the ScanRefer and ReferIt3D benchmarks take.

ScanRefer's server takes a zipped `pred.json`, which its `benchmark/eval.py` reads. ReferIt3D has no server and no
hidden set: its leaderboard takes five accuracies.
"""

import io
import json
import zipfile
from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np

from larc.errors import LarcError
from larc.evaluation.answering import AnsweredRoom
from larc.files import PathLike, as_csv, at, read_records, write_whole
from larc.scene.geometry import Array, Boxes

_KEYS = ("scene_id", "object_id", "ann_id")
_OTHERS = "others"
_CLASSES = (
    *("cabinet", "bed", "chair", "sofa", "table", "door", "window", "bookshelf", "picture", "counter", "desk"),
    *("curtain", "refrigerator", "shower curtain", "toilet", "sink", "bathtub"),
)
_MAP_COLUMNS = {"rawcategory": "raw_category", "nyu40class": "nyu40class"}
_CLOCKWISE = [0, 3, 2, 1]
_NO_BOX = [[0.0] * 3] * 8


class ScanReferSubmission:
    suffixes = (".zip", ".json")

    def __init__(self, fields: list[dict[str, Any]], label_map: PathLike | None) -> None:
        """The keys are the file's own: a hidden set's `object_id` names a row, and none of our boxes."""
        for number, row in enumerate(fields, 1):
            if missing := [key for key in ("scene_id", "ann_id") if key not in row]:
                raise LarcError(f"row {number:,} of the utterances has no {missing[0]}, as ScanRefer's own files do")
        self.rows: list[dict[str, Any]] = [
            {key: row[key] for key in _KEYS if key in row} | {"bbox": _NO_BOX} | groups
            for row, groups in zip(fields, _groups(fields, label_map), strict=True)
        ]

    def add(self, room: AnsweredRoom) -> None:
        """A row that was not read keeps an empty box. The scorer would not count one that was left out."""
        corners = _corners(room.shown.boxes).tolist()
        for row, answer in zip(room.rows, room.answers, strict=True):
            if not isinstance(answer, LarcError):
                self.rows[row]["bbox"] = corners[room.shown.position(answer.best)]

    def write(self, path: Path) -> None:
        content = json.dumps(self.rows).encode()
        if path.suffix.lower() == ".zip":
            with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
                archive.writestr("pred.json", content)
            content = packed.getvalue()
        write_whole(path, content)


def _corners(boxes: Boxes) -> Array:
    """[boxes, 8, 3]: the top face and then the bottom one, each clockwise from its own +x, +y corner."""
    footprint = boxes.corners()[:, _CLOCKWISE]
    faces = (np.dstack([footprint, height.repeat(4).reshape(-1, 4)]) for height in (boxes.top, boxes.bottom))
    return np.concatenate(list(faces), 1)


def _groups(fields: list[dict[str, Any]], label_map: PathLike | None) -> list[dict[str, int]]:
    """The scorer breaks its figures down by these. A target is "multiple" if another described one has its class."""
    nyu40 = _read_label_map(Path(label_map)) if label_map else {name: name for name in _CLASSES}
    named = (nyu40.get(str(row.get("object_name")).replace("_", " ")) for row in fields)
    kinds = [(row["scene_id"], name if name in _CLASSES else _OTHERS) for row, name in zip(fields, named, strict=True)]
    objects = {(row["scene_id"], str(row.get("object_id", index))): kinds[index] for index, row in enumerate(fields)}
    counts = Counter(objects.values())
    return [
        {
            "unique_multiple": row.get("unique_multiple", int(counts[kind] > 1)),
            "others": row.get("others", int(kind[1] == _OTHERS)),
        }
        for row, kind in zip(fields, kinds, strict=True)
    ]


def _read_label_map(path: Path) -> dict[str, str]:
    with at(path):
        rows = read_records(path, _MAP_COLUMNS, lambda keys: [key for key in _MAP_COLUMNS.values() if key not in keys])
        return {row.get("raw_category", ""): row.get("nyu40class", "") for _, row in rows}


def write_referit3d(path: Path, right: Array, counted: Array, groups: dict[str, list[str]], protocol: str) -> None:
    """The leaderboard's columns, in per cent, over the `counted` rows. `groups` are a report's breakdowns."""
    difficulty, view = np.array(groups["difficulty"]), np.array(groups["view"])
    columns = {
        "Overall": counted,
        "Easy": counted & (difficulty == "easy"),
        "Hard": counted & (difficulty == "hard"),
        "View-Dependent": counted & (view == "dependent"),
        "View-Independent": counted & (view == "independent"),
    }
    figures = {
        name: round(100 * float(right[rows].mean()), 1) if rows.any() else None for name, rows in columns.items()
    }
    write_whole(path, as_csv([figures | {"Rows": int(counted.sum()), "Protocol": protocol}]))
