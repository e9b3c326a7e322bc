"""The bundled models on the benchmarks in LARC_DATA, for `results.py accuracy`."""

from pathlib import Path

import larc
from larc.formats.utterances import read_utterances

SR3D, NR3D, SCANREFER = "referit3d/sr3d_test.csv", "referit3d/nr3d_dev.csv", "scanrefer/dev.json"
TRUE, PREDICTED, DETECTED = (f"scannet/{name}_val.jsonl" for name in ("layouts", "predicted_labels", "detections"))
# Title, sentences, rooms, detections, labels.
PROTOCOLS = (
    ("Sr3D test, labels and fronts given", SR3D, TRUE, None, "given"),
    ("Sr3D test, labels hidden", SR3D, TRUE, None, "hidden"),
    ("Sr3D test, a classifier's labels", SR3D, PREDICTED, None, "given"),
    ("Nr3D dev, labels and fronts given", NR3D, TRUE, None, "given"),
    ("Nr3D dev, labels hidden", NR3D, TRUE, None, "hidden"),
    ("ScanRefer dev, labels and fronts given", SCANREFER, TRUE, None, "given"),
    ("ScanRefer dev, labels hidden", SCANREFER, TRUE, None, "hidden"),
    ("Sr3D test, published detections and their labels, Acc@0.25", SR3D, TRUE, DETECTED, "given"),
    ("Sr3D test, published detections, labels hidden, Acc@0.25", SR3D, TRUE, DETECTED, "hidden"),
)


def cells(report: larc.Report) -> list[str]:
    low, high = (100 * end for end in report.interval)
    refused = 100 * report.refused / report.rows
    return [f"{100 * report.accuracy:.1f} ({low:.1f}-{high:.1f})", f"{refused:.1f}", f"{report.calibration_error:.3f}"]


def table(data: Path) -> list[list[str]]:
    models = {name: larc.load(name) for name in ("default", "natural", "open")}
    rows = [["Protocol", "Rows", *(title for name in models for title in (f"`{name}`", "Refused", "ECE"))]]
    for title, sentences, rooms, detections, labels in PROTOCOLS:
        options = {"detections": detections and data / detections, "labels": labels}
        suited = [model for name, model in models.items() if labels == "given" or name != "open"]
        reports = [larc.evaluate(data / rooms, data / sentences, model=model, **options) for model in suited]
        row = [title, f"{reports[0].rows:,}", *(cell for report in reports for cell in cells(report))]
        rows.append(row + ["-"] * (len(rows[0]) - len(row)))
    return rows


def found_table(data: Path) -> list[list[str]]:
    """How often a robot may act on people's descriptions, and how often it is then right."""
    rooms, rows = larc.read_scenes(data / TRUE), [["Labels and fronts given", "`found`, %", "Right, of those"]]
    for title, file, name in (("Nr3D", NR3D, "default"), ("Nr3D", NR3D, "open"), ("ScanRefer", SCANREFER, "default")):
        model, triples, right = larc.load(name), read_utterances([data / file], rooms)[0], []
        for scan_id, text, target in sorted(triples):
            [answer] = model.attempt(room := rooms[scan_id], [text])
            if isinstance(answer, larc.Answer) and answer.status == "found":
                right.append(room.position(answer.best) == target)
        shares = len(right) / len(triples), sum(right) / len(right)
        rows.append([f"{title} dev, `{name}`", *(f"{100 * share:.1f}" for share in shares)])
    return rows
