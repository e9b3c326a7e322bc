"""Each row's prediction, its viewpoint, and what the benchmarks take."""

import csv
import json
import zipfile

import numpy as np
import pytest
from rooms import box, read_lines, write_lines

import larc

OBJECTS = [box("chair west", -2, 0), box("chair east", 2, 0), box("desk", 0, 0, (1.2, 0.6, 0.8))]
LEFT = "the chair to the left of the desk"


@pytest.fixture
def scenes(tmp_path):
    return write_lines(tmp_path / "s.jsonl", [{"id": name, "objects": OBJECTS} for name in "ab"])


def row(text, target, room="a", **more):
    return {"scan_id": room, "utterance": text, "target_id": target, **more}


def read_table(path):
    with path.open(newline="") as file:
        return list(csv.DictReader(file))


@pytest.mark.parametrize(
    "written",
    [
        lambda name, x, y: {name: [x, y]},
        lambda name, x, y: {name: f"{x},{y}"},
        lambda name, x, y: {name: {"x": x, "y": y}},
        lambda name, x, y: {f"{name}_x": x, f"{name}_y": y},
    ],
)
def test_each_row_is_seen_from_its_own_viewpoint(model, scenes, tmp_path, written):
    rows = [
        row(LEFT, "chair west", **written("viewer", 0, -3)),
        row(LEFT, "chair east", **written("viewer", 0, 3)),
        row("the chair on my left", "chair west", **written("viewer", 0, -3), **written("heading", 0, 1)),
        row("the chair on my left", "chair east", **written("viewer", 0, -3), **written("heading", 0, -1)),
    ]
    report = larc.evaluate(scenes, write_lines(tmp_path / "u.jsonl", rows), model=model, labels="given")
    assert report.accuracy == 1
    assert "viewpoint in 4 rows" in report.protocol["input"]


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"viewer_x": "n/a", "viewer_y": 1}, "line 1: viewer must be"),
        ({"viewer_y": 1, "viewer_z": 1}, "line 1: viewer must be"),
        ({"viewer": "1.5,2-"}, "line 1: viewer must be"),
        ({"viewer": [0, float("nan")]}, "row 1 .*viewer"),
        ({"viewer": [0, 1], "heading": 90}, "line 1: heading must be"),
        ({"heading": [0, 1]}, "row 1 .*needs the viewer"),
    ],
)
def test_a_viewpoint_that_cannot_be_used_is_refused(model, scenes, tmp_path, fields, cause):
    with pytest.raises(larc.LarcError, match=cause):
        larc.evaluate(scenes, write_lines(tmp_path / "u.jsonl", [row(LEFT, "desk", **fields)]), model=model)


def test_predictions_keep_the_rows_order_and_keys(run, refused, scenes, tmp_path):
    rows = [row("the desk", "desk", key=7), row("=???", "desk", "b", key=8), row("the desk", "chair west", key=9)]
    files = ("--scenes", scenes, "--utterances", write_lines(tmp_path / "u.jsonl", rows), "--labels", "given")
    assert run("eval", *files, "--predictions", tmp_path / "p.jsonl")[0] == 0
    written = [
        (its["key"], its["predicted_id"], its["status"], its["right"]) for its in read_lines(tmp_path / "p.jsonl")
    ]
    assert written == [(7, "desk", "found", True), (8, None, "unread", False), (9, "desk", "found", False)]

    assert "already there" in refused("predict", *files, "--out", tmp_path / "u.jsonl")
    assert run("predict", *files, "--out", tmp_path / "p.csv")[0] == 0
    assert [its["utterance"] for its in read_table(tmp_path / "p.csv")] == ["the desk", "'=???", "the desk"]


def test_a_table_needs_no_targets(model, scenes, tmp_path):
    (tmp_path / "u.csv").write_text("Test rows\nKey;Scene ID;Description\n007;a;the desk\n;;\n008;b;the desk\n")
    rows = larc.predict(scenes, tmp_path / "u.csv", model=model, labels="given")
    assert [(its["key"], its["scene_id"], its["predicted_id"]) for its in rows] == [
        ("007", "a", "desk"),
        ("008", "b", "desk"),
    ]


def test_a_scanrefer_submission_is_what_its_scorer_reads(run, scenes, tmp_path):
    said = [("90", "desk", "the desk"), ("91", "office_chair", "???"), ("92", "chair", "a chair"), ("93", "cup", "it")]
    hidden = [
        {"scene_id": "a", "object_id": its, "object_name": name, "ann_id": "3", "description": text}
        for its, name, text in said
    ]
    (tmp_path / "test.json").write_text(json.dumps(hidden))
    (tmp_path / "map.tsv").write_text(
        "id\traw_category\tnyu40class\n1\toffice chair\tchair\n2\tchair\tchair\n3\tdesk\tdesk\n4\tcup\totherprop\n"
    )
    files = ("--scenes", scenes, "--utterances", tmp_path / "test.json", "--label-map", tmp_path / "map.tsv")
    assert run("predict", *files, "--labels", "given", "--format", "scanrefer", "--out", tmp_path / "p.zip")[0] == 0
    with zipfile.ZipFile(tmp_path / "p.zip") as archive:
        rows = json.loads(archive.read("pred.json"))
    corners = np.array([its.pop("bbox") for its in rows])
    assert rows == [
        {"scene_id": "a", "object_id": its, "ann_id": "3", "unique_multiple": multiple, "others": others}
        for its, multiple, others in (("90", 0, 0), ("91", 1, 0), ("92", 1, 0), ("93", 0, 1))
    ]
    footprint = [[0.6, 0.3], [0.6, -0.3], [-0.6, -0.3], [-0.6, 0.3]]
    assert corners[0] == pytest.approx(np.array([[*corner, height] for height in (0.8, 0) for corner in footprint]))
    assert not corners[1].any()


def test_referit3d_gets_its_five_figures_over_the_rows_that_its_rules_keep(model, scenes, tmp_path):
    rows = [
        row("the desk", "desk", stimulus_id="a-desk-2-0-1", correct_guess=True),
        row("the desk on the left", "chair east", stimulus_id="a-chair-3-0-1-2"),
        row("the desk", "chair east", correct_guess=False),
        row("the desk", "chair east", mentions_target_class="FALSE"),
    ]
    files = scenes, write_lines(tmp_path / "u.jsonl", rows)
    larc.evaluate(*files, model=model, labels="given", referit3d=tmp_path / "entry.csv")
    [entry] = read_table(tmp_path / "entry.csv")
    assert "labels: given" in entry.pop("Protocol")
    assert {name: float(cell) for name, cell in entry.items()} == {
        "Overall": 50,
        "Easy": 100,
        "Hard": 0,
        "View-Dependent": 0,
        "View-Independent": 100,
        "Rows": 2,
    }
