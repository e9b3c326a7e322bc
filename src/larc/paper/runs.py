"""One training run and its scores. Both are kept on disk, so that nothing is done twice."""

import hashlib
import json
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from larc.evaluation.accuracy import evaluate
from larc.files import parse_json, read_text, write_whole
from larc.formats.box_files import read_scenes
from larc.language.rules import read_rules
from larc.learning.settings import Settings
from larc.learning.training import train
from larc.model import Model
from larc.networks.folders import CONFIG
from larc.paper.data import SCANS, Data
from larc.paper.matrices import matrix_figures
from larc.storage import load

SCAN_ROWS = "balanced"
_SUBSETS = {
    "symmetric": ("closest", "farthest"),
    "exclusive": ("above", "below", "supported-by", "supporting", "left", "right", "front", "back"),
}


class Test(NamedTuple):
    """The names of a `Data`'s files. With no rows, the relation matrices are measured."""

    rows: str = "test"
    rooms: str = "test-rooms"


class Run(NamedTuple):
    settings: Settings
    rows: str = "train"
    rules: Path | None = None

    @property
    def on_scans(self) -> bool:
        return self.rows == SCAN_ROWS

    def files(self, data: Data) -> dict[str, Any]:
        """What `train` reads. Any that is missing is made."""
        if not self.on_scans:
            return {"scenes": data.file("train-rooms"), "utterances": data.file(self.rows)}
        rooms = {"scenes": data.file("colorless"), "detections": data.file("confident"), "points": data.filled_scans()}
        return rooms | {"utterances": data.file(self.rows)}

    def folder(self, within: Path) -> Path:
        """Named after all that shapes the run, so that a changed run never takes an old one's results."""
        digest = hashlib.sha256(msgspec.json.encode([self.settings, self.rows, read_rules(self.rules).text]))
        return within / f"{self.settings.preset}-{self.rows}-{digest.hexdigest()[:10]}"


def scores_of(run: Run, tests: list[Test], data: Data, within: Path) -> dict[Test, dict[str, Any]]:
    folder = run.folder(within)
    kept = folder / "scores.json"
    scores = parse_json(read_text(kept)) if kept.exists() else {}
    if missing := [test for test in tests if "/".join(test) not in scores]:
        if not (folder / CONFIG).exists():
            settings = msgspec.to_builtins(run.settings)
            train(**run.files(data), out=folder, rules=run.rules, resume=True, quiet=True, settings=settings)
        extras: dict[str, Any] = {}
        if run.on_scans and data.source:
            extras = {"detections": data.file("confident"), "points": data.source / SCANS}
        model = load(folder)
        for test in missing:
            scores["/".join(test)] = _figures(model, test, data, extras)
            write_whole(kept, json.dumps(scores).encode())
    return {test: scores["/".join(test)] for test in tests}


def _figures(model: Model, test: Test, data: Data, extras: dict[str, Any]) -> dict[str, Any]:
    if not test.rows:
        return matrix_figures(model, list(read_scenes(data.file(test.rooms)).values()))
    report = evaluate(data.file(test.rooms), data.file(test.rows), model=model, **extras)
    figures = {"rows": report.rows, "accuracy": 100 * report.accuracy}
    figures |= {name: 100 * measure["accuracy"] for name, measure in report.measures.items()}
    for subset, relations in _SUBSETS.items():
        if parts := [part for relation, part in report.by["relation"].items() if relation in relations]:
            right, rows = sum(part["rows"] * part["accuracy"] for part in parts), sum(part["rows"] for part in parts)
            figures[subset] = 100 * right / rows
    return figures
