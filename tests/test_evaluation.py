import json

import pytest
from rooms import box, read_lines, write_lines

import larc

OBJECTS = [box("chair 1", 0, 0), box("chair 2", 3, 0), box("desk", 4, 0), *(box(f"cup {x}", x, 2) for x in (0, 2, 4))]
ROWS = [
    ("the chair closest to the desk", "chair 2", "closest"),
    ("the chair closest to the desk", "chair 1", "closest"),  # a wrong row
    ("the cup farthest from the desk", "cup 0", "farthest"),
    ("???", "cup 0", "farthest"),  # does not parse
    ("the desk left of the piano", "desk", "left"),  # refused, and still ranked first
]


@pytest.fixture
def files(tmp_path):
    rows = [dict(zip(("utterance", "target_id", "reference_type"), row, strict=True), scan_id="a") for row in ROWS]
    return write_lines(tmp_path / "s.jsonl", [{"id": "a", "objects": OBJECTS}]), write_lines(tmp_path / "u.jsonl", rows)


def test_the_report_counts_what_happened(run, files):
    arguments = ("eval", "--scenes", files[0], "--utterances", files[1], "--labels", "given")
    report = json.loads(run(*arguments, "--json")[1])
    assert [report[key] for key in ("rows", "accuracy", "interval", "refused", "unparsed")] == [
        5,
        0.6,
        [0.6, 0.6],
        1,
        1,
    ]
    groups = {
        name: {group: (found["rows"], found["accuracy"]) for group, found in by.items()}
        for name, by in report["by"].items()
    }
    assert groups == {
        "relation": {"closest": (2, 0.5), "farthest": (2, 0.5), "left": (1, 1)},
        "difficulty": {"easy": (3, 2 / 3), "hard": (2, 0.5)},
        "view": {"dependent": (1, 1), "independent": (4, 0.5)},
    }
    assert (report["protocol"]["labels"], report["protocol"]["boxes"]) == ("given", "true")
    printed = run(*arguments)[1]
    assert "labels: given" in printed
    assert "60.0%" in printed


def test_detections_are_judged_by_overlap(files, tmp_path):
    # The chosen chair overlaps its true box by 1/3, the cup by 1/9, and the desk is exact.
    found = [box("chair a", 0, 0), box("chair b", 3.25, 0), box("desk c", 4, 0), box("cup d", 0.4, 2)]
    report = larc.evaluate(
        *files, detections=write_lines(tmp_path / "d.jsonl", [{"id": "a", "objects": found}]), labels="given"
    )
    assert {name: figures["accuracy"] for name, figures in report.measures.items()} == {
        "acc@0.25": 0.4,
        "acc@0.5": 0.2,
        "paper": 0.6,
    }
    assert report.accuracy == 0.4


def test_hidden_labels_hide_fronts_too(data_set, tmp_path):
    scenes = read_lines(data_set / "scenes.jsonl")
    for item in (item for scene in scenes for item in scene["objects"]):
        item |= {"label": "lies", "front": [1, 1]}
    honest, lying = (
        larc.evaluate(path, data_set / "utterances.jsonl", labels="hidden")
        for path in (data_set / "scenes.jsonl", write_lines(tmp_path / "s.jsonl", scenes))
    )
    assert (honest.by["relation"], honest.calibration_error) == (lying.by["relation"], lying.calibration_error)
    assert honest.interval[0] < honest.accuracy < honest.interval[1]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("u.csv", 'stimulus_id,utterance,scan_id,target_id\na-desk-1-0,"the desk, please",a,desk\n'),
        ("u.csv", "\ufeffMy rows\r\n\r\nScan ID;Target ID;Utterance\r\na;desk;the desk, please\r\n;;\r\n"),
        ("u.json", '[{"scene_id": "a", "object_id": "desk", "description": "the desk", "token": ["the", "desk"]}]'),
    ],
)
def test_utterance_files_as_published_and_as_saved(files, tmp_path, name, content):
    (tmp_path / name).write_bytes(content.encode())
    report = larc.evaluate(files[0], tmp_path / name, labels="given")
    assert (report.rows, report.accuracy) == (1, 1)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("scan_id,utterance,target_id\nb,the desk,desk", "u.csv: line 2: room 'b' is not in the scene files"),
        ("scan_id,utterance,target_id\na,the desk,9", "u.csv: line 2: room 'a' has no object '9'"),
        ("scan_id,utterance,target_id\na, ,desk", "u.csv: line 2: utterance is missing or empty"),
        ('scan_id,target_id,utterance\na,desk,"the desk\na,desk,the desk', "not valid CSV"),
        ("scan_id,utterance\na,the desk", "no column for target_id"),
        ("scan_id,utterance,target_id\n", "no rows"),
    ],
)
@pytest.mark.parametrize("command", ["eval", "train"])
def test_bad_rows_are_refused(refused, files, tmp_path, command, content, cause):
    (tmp_path / "u.csv").write_text(content)
    out = ("--out", tmp_path / "run") if command == "train" else ()
    assert cause in refused(command, "--scenes", files[0], "--utterances", tmp_path / "u.csv", *out)
