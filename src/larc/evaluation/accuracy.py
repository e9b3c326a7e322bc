"""`larc.evaluate`: accuracy on a benchmark, with its protocol."""

import re
from collections import Counter
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from larc.errors import LarcError
from larc.evaluation.answering import LabelUse, answered_rooms, check_label_use
from larc.evaluation.failures import Failures
from larc.evaluation.predictions import ROW_SUFFIXES, Predictions, require_output
from larc.evaluation.submissions import write_referit3d
from larc.files import PathLike, write_whole
from larc.formats.datasets import Inputs, Paths, listed
from larc.formats.utterances import read_own_fields
from larc.language.llm import LLM
from larc.model import Model
from larc.pages.document import require_page_path
from larc.scene.axes import Units, Up
from larc.scene.geometry import Array, Pairs
from larc.scene.scene import Scene
from larc.storage import loaded

_RESAMPLES = 2_000
_CONFIDENCE_BINS = 15
# ReferIt3D's own test for a sentence that depends on the view.
_VIEW_WORDS = re.compile(r"\b(front|behind|back|right|left|facing|leftmost|rightmost|looking|across)\b", re.I)


@dataclass(frozen=True)
class Report:
    """Accuracies are shares of all rows, from 0 to 1."""

    protocol: dict[str, Any]
    rows: int
    accuracy: float  # on detections, Acc@0.25
    interval: list[float]  # 95%, by bootstrap over rooms
    refused: int  # rows answered `not_found`; their ranking is judged all the same
    unparsed: int  # these count as wrong
    calibration_error: float
    measures: dict[str, dict[str, Any]]  # on detections: acc@0.25, acc@0.5 and the paper's measure
    by: dict[str, dict[str, dict[str, Any]]]

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)

    def protocol_lines(self) -> list[str]:
        return [f"{key}: {', '.join(its) if isinstance(its, list) else its}" for key, its in self.protocol.items()]

    def __getitem__(self, key: str) -> Any:
        return self.to_dict()[key]


class _Verdict(NamedTuple):
    chosen: int = -1  # a position among the room's boxes; -1 if the sentence did not parse
    probability: float = 0.0
    refused: bool = False


def evaluate(
    scenes: Paths,
    utterances: Paths,
    *,
    detections: PathLike | None = None,
    points: PathLike | None = None,
    up: Up | None = None,
    units: Units | None = None,
    model: Model | PathLike = "default",
    rules: PathLike | None = None,
    labels: LabelUse = "hidden",
    parser: LLM | None = None,
    report: PathLike | None = None,
    device: str = "cpu",
    look: bool = False,
    predictions: PathLike | None = None,
    referit3d: PathLike | None = None,
    overwrite: bool = False,
) -> Report:
    """Score the top of each answer's ranking.

    Args:
        scenes: one or more files of rooms.
        utterances: one or more files of `scan_id`, `utterance` and `target_id`; and perhaps `viewer` and `heading`.
        detections: boxes to answer on, in place of the true ones.
        points: a folder of the rooms' scans.
        up: the up axis, if not what the files of rooms say.
        units: their units, likewise.
        model: a model, or what `load` takes.
        rules: a rules file to add to the model's own.
        labels: "hidden" keeps every `label`, `score` and `front` from the model, and "given" does not.
        parser: an LLM to parse with, in place of larc's own parser.
        report: an HTML file to list the failures in.
        device: where the encoders run.
        look: let the embeddings that were saved with the boxes count.
        predictions: a .jsonl, .json or .csv file for each row's answer, and whether it is right.
        referit3d: a .csv file for the figures that ReferIt3D's leaderboard takes.
        overwrite: replace those two files if they are there.
    """
    check_label_use(labels)
    if report:
        require_page_path(Path(report))
    if referit3d and detections:
        raise LarcError("ReferIt3D's leaderboard is on true boxes; leave out --detections")
    require_output(predictions, ROW_SUFFIXES, overwrite)
    require_output(referit3d, (".csv",), overwrite)
    model, files = loaded(model, rules, device), listed(utterances)
    failures = Failures(model.vocabulary.taxonomy)
    inputs = Inputs.read(scenes, files, detections, points, up, units)
    inputs.require_detections()
    predicted = Predictions(read_own_fields(files)) if predictions else None

    verdicts, rooms, scanned = [_Verdict()] * len(inputs.triples), 0, 0
    looks: set[str] = set()
    names = ("acc@0.25", "acc@0.5", "paper") if inputs.detections else ("accuracy",)
    right, room_of = np.zeros((len(verdicts), len(names)), bool), np.zeros(len(verdicts), int)
    for room in answered_rooms(model, inputs, labels, parser, look):
        scan_id, shown, rows, answers = room
        if look and shown.embeddings:
            looks.add(f"{shown.embeddings.model}, on {shown.embeddings.source}")
        scanned += shown.points is not None
        for row, answer in zip(rows, answers, strict=True):
            if not isinstance(answer, LarcError):
                verdicts[row] = _Verdict(shown.position(answer.best), answer.probability, answer.status == "not_found")
        chosen, targets = np.array([(verdicts[row].chosen, inputs.triples[row].target) for row in rows]).T
        judged = (
            _by_overlap(shown, inputs.scenes[scan_id], chosen, targets)
            if inputs.detections
            else (chosen == targets)[:, None]
        )
        right[rows], room_of[rows] = judged & (chosen >= 0)[:, None], rooms
        rooms += 1
        if predicted:
            predicted.add(room)
        if report:
            wrong = [
                (inputs.triples[row].text, inputs.notes[row].relation or "", inputs.triples[row].target, answer)
                for row, answer in zip(rows, answers, strict=True)
                if not right[row, 0]
            ]
            failures.add(inputs.scenes[scan_id], inputs.detections[scan_id] if inputs.detections else None, wrong)

    score, breakdowns = _Scorer(room_of), _breakdowns(inputs)
    every = np.ones(len(verdicts), bool)
    overall = score(right[:, 0], every)
    scores = Report(
        protocol=_protocol(model, inputs, labels, rooms)
        | ({"rooms_with_points": scanned} if points else {})
        | ({"look": sorted(looks)} if look else {})
        | ({"parser": parser.model} if parser else {}),
        rows=len(verdicts),
        accuracy=overall["accuracy"],
        interval=overall["interval"],
        refused=sum(verdict.refused for verdict in verdicts),
        unparsed=sum(verdict.chosen < 0 for verdict in verdicts),
        calibration_error=_calibration_error(np.array([verdict.probability for verdict in verdicts]), right[:, 0]),
        measures={name: score(column, every) for name, column in zip(names, right.T, strict=True) if inputs.detections},
        by={
            breakdown: {group: score(right[:, 0], np.array(groups) == group) for group in sorted(set(groups) - {""})}
            for breakdown, groups in breakdowns.items()
        },
    )
    if report:
        title = f"{len(failures.found):,} failures in {scores.rows:,} rows; {scores.accuracy:.1%} right"
        write_whole(Path(report), failures.page(title, "; ".join(scores.protocol_lines())).encode())
    if predictions and predicted:
        for fields, judgements in zip(predicted.rows, right.tolist(), strict=True):
            fields |= {"right": judgements[0]} | (dict(zip(names, judgements, strict=True)) if detections else {})
        predicted.write(Path(predictions))
    if referit3d:
        counted = np.array([notes.passes_filters for notes in inputs.notes])
        write_referit3d(Path(referit3d), right[:, 0], counted, breakdowns, "; ".join(scores.protocol_lines()))
    return scores


def _by_overlap(detected: Scene, true: Scene, chosen: Array, targets: Array) -> Array:
    distinct, which = np.unique(targets, return_inverse=True)
    overlaps = Pairs.of(true.boxes[distinct][:, None], detected.boxes).iou()
    overlap, best = overlaps[which, chosen], overlaps.max(1)[which]
    return np.stack([overlap >= 0.25, overlap >= 0.5, (overlap >= best - 1e-9) & (best > 0)], 1)


class _Scorer:
    """Rooms are resampled whole, since the sentences of one room succeed and fail together."""

    def __init__(self, room_of: Array) -> None:
        self.room_of, self.rooms = room_of, int(room_of.max()) + 1
        even = np.full(self.rooms, 1 / self.rooms)
        self.draws = np.random.default_rng(0).multinomial(self.rooms, even, _RESAMPLES).astype(float)

    def __call__(self, right: Array, counted: Array) -> dict[str, Any]:
        hits, rows = (self.draws @ np.bincount(self.room_of, mask, self.rooms) for mask in (right & counted, counted))
        interval = np.percentile(hits[rows > 0] / rows[rows > 0], [2.5, 97.5])
        return {"rows": int(counted.sum()), "accuracy": float(right[counted].mean()), "interval": interval.tolist()}


def _calibration_error(probabilities: Array, right: Array) -> float:
    bins = np.minimum(probabilities * _CONFIDENCE_BINS, _CONFIDENCE_BINS - 1).astype(int)
    return float(np.abs(np.bincount(bins, probabilities - right)).sum() / len(right))


def _breakdowns(inputs: Inputs) -> dict[str, list[str]]:
    """Each row's group in each breakdown; empty where the files do not say."""
    classes = {scan_id: Counter(item.label for item in scene.objects) for scan_id, scene in inputs.scenes.items()}
    difficulty = []
    for (scan_id, _, target), notes in zip(inputs.triples, inputs.notes, strict=True):
        label = inputs.scenes[scan_id].objects[target].label
        same_class = notes.same_class or (classes[scan_id][label] if label else 0)
        difficulty.append("" if not same_class else "easy" if same_class <= 2 else "hard")
    return {
        "relation": [notes.relation or "" for notes in inputs.notes],
        "difficulty": difficulty,
        "view": ["dependent" if _VIEW_WORDS.search(triple.text) else "independent" for triple in inputs.triples],
    }


def _protocol(model: Model, inputs: Inputs, labels: LabelUse, rooms: int) -> dict[str, Any]:
    viewed = sum(notes.viewer is not None for notes in inputs.notes)
    return {
        "model": model.name,
        "boxes": "detected" if inputs.detections else "true",
        "labels": labels,
        "measure": "Acc@0.25" if inputs.detections else "the top-ranked object is the target",
        "input": "the sentence's text" + (f", and the speaker's viewpoint in {viewed:,} rows" if viewed else ""),
        "interval": f"95%, {_RESAMPLES} bootstrap resamples of {rooms} rooms",
        **{option: names for option, names in inputs.file_names.items() if names},
        **_use_of_features(model, inputs),
    }


def _use_of_features(model: Model, inputs: Inputs) -> dict[str, str]:
    asked = {triple.scan_id for triple in inputs.triples}
    having = sum((inputs.detections or inputs.scenes)[scan_id].feature_length > 0 for scan_id in asked)
    if model.config.added.features:
        return {"features": f"given in {having:,} of {len(asked):,} rooms"}
    return {"features": "ignored, as the model was trained without any"} if having else {}
