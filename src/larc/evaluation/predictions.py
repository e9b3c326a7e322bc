"""`larc.predict`: each row's answer, for rows whose targets may be hidden."""

import json
from pathlib import Path
from typing import Any, Literal, get_args

from larc.answers.answer import Answer
from larc.errors import LarcError
from larc.evaluation.answering import AnsweredRoom, LabelUse, answered_rooms, check_label_use
from larc.evaluation.submissions import ScanReferSubmission
from larc.files import PathLike, as_csv, as_json_lines, write_whole
from larc.formats.datasets import Inputs, Paths, listed
from larc.formats.utterances import read_own_fields
from larc.formats.writers import require_new
from larc.language.llm import LLM
from larc.model import Model
from larc.scene.axes import Units, Up
from larc.storage import loaded

Format = Literal["rows", "scanrefer"]
Prediction = dict[str, Any]

ROW_SUFFIXES = (".jsonl", ".json", ".csv")


def predict(
    scenes: Paths,
    utterances: Paths,
    out: PathLike | None = None,
    *,
    format: Format = "rows",
    label_map: PathLike | None = None,
    points: PathLike | None = None,
    up: Up | None = None,
    units: Units | None = None,
    model: Model | PathLike = "default",
    rules: PathLike | None = None,
    labels: LabelUse = "hidden",
    parser: LLM | None = None,
    device: str = "cpu",
    look: bool = False,
    overwrite: bool = False,
) -> list[dict[str, Any]]:
    """Answer each row, in order and under its own keys. No target is read. Other arguments are as for `evaluate`.

    Args:
        scenes: one or more files of the boxes to answer on, true or detected.
        utterances: one or more files of `scan_id` and `utterance`.
        out: a file to write: .jsonl, .json or .csv for rows, and .zip or .json for ScanRefer.
        format: "rows", or "scanrefer" for a submission to that benchmark.
        label_map: ScanNet's scannetv2-labels.combined.tsv, by which ScanRefer groups its rows.
        overwrite: replace `out` if it is there.
    """
    check_label_use(labels)
    if format not in get_args(Format):
        raise LarcError(f"format must be rows or scanrefer, not {format!r}; eval --referit3d writes ReferIt3D's entry")
    if label_map and format != "scanrefer":
        raise LarcError("--label-map goes with --format scanrefer")
    require_output(out, ROW_SUFFIXES if format == "rows" else ScanReferSubmission.suffixes, overwrite)
    model, files = loaded(model, rules, device), listed(utterances)
    inputs = Inputs.read(scenes, files, None, points, up, units, with_targets=False)
    fields = read_own_fields(files)
    results = Predictions(fields) if format == "rows" else ScanReferSubmission(fields, label_map)
    for room in answered_rooms(model, inputs, labels, parser, look):
        results.add(room)
    if out:
        results.write(Path(out))
    return results.rows


def require_output(path: PathLike | None, suffixes: tuple[str, ...], overwrite: bool) -> None:
    """Before any work is done."""
    if path is None:
        return
    if Path(path).suffix.lower() not in suffixes or not Path(path).parent.is_dir():
        raise LarcError(f"{path}: the name must end in {' or '.join(suffixes)}, in a folder that exists")
    require_new(Path(path), overwrite)


class Predictions:
    def __init__(self, fields: list[dict[str, Any]]) -> None:
        self.rows: list[Prediction] = fields

    def add(self, room: AnsweredRoom) -> None:
        for row, answer in zip(room.rows, room.answers, strict=True):
            self.rows[row] |= _prediction(answer)

    def write(self, path: Path) -> None:
        match path.suffix.lower():
            case ".csv":
                content = as_csv([{key: _cell(value) for key, value in row.items()} for row in self.rows])
            case ".json":
                content = json.dumps(self.rows).encode()
            case _:
                content = as_json_lines(self.rows)
        write_whole(path, content)


def _prediction(answer: Answer | LarcError) -> Prediction:
    """The top of the ranking, whatever the status, as benchmarks judge it."""
    if isinstance(answer, LarcError):
        unknown = dict.fromkeys(("predicted_id", "predicted_center", "predicted_size", "predicted_yaw"))
        return unknown | {"status": "unread", "probability": 0.0, "program": None, "reason": str(answer), "ignored": []}
    item = answer.scene.objects[answer.scene.position(answer.best)]
    return {
        "predicted_id": item.id,
        "predicted_center": list(item.center),
        "predicted_size": list(item.size),
        "predicted_yaw": item.yaw,
        "status": answer.status,
        "probability": answer.probability,
        "program": answer.program,
        "reason": answer.reason,
        "ignored": answer.ignored,
    }


def _cell(value: Any) -> Any:
    return json.dumps(value) if isinstance(value, list | dict) else value
