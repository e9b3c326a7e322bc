"""The `open` model: what it may use, what it doubts, and the generator that it learns from."""

import os
import runpy
import shutil
import subprocess
import sys
import warnings
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from rooms import write_lines
from scanning import IDS, XYZ, write_ply

import larc
from larc.synthetic.varied.data_set import described_room

ROOT = Path(__file__).parents[1]
ROOM = larc.generate_room(2)
BARE = ROOM.without_labels()


@pytest.fixture(scope="module")
def model():
    return larc.load("open")


def test_it_grounds_what_exact_rules_say_of_rooms_that_it_never_saw(model):
    rows = larc.generate_sentences(ROOM, 150)
    answers = model.ground_many(ROOM, [row["utterance"] for row in rows])
    assert sum(answer.best == row["target_id"] for answer, row in zip(answers, rows, strict=True)) >= 0.97 * len(rows)


@pytest.mark.parametrize("text", ["the couch", "the picture above the couch", "all the chairs", "a plant", "the tuba"])
def test_it_doubts_boxes_with_no_label_and_says_why(model, text):
    answer = model.ground(BARE, text)
    assert (answer.status, "generated shapes" in answer.reason) == ("ambiguous", True)
    assert model.ground(ROOM, text).status == ("not_found" if "tuba" in text else "found")


@pytest.mark.parametrize("text", ["how many chairs are there", "is there a piano", "what colour is the couch"])
def test_it_gives_no_value_about_boxes_with_no_label(model, text):
    answer = model.ground(BARE, text)
    assert (answer.value, "label" in answer.reason) == (None, True)
    assert model.ground(ROOM, text).value is not None


def test_the_speaker_can_settle_its_doubt(model):
    talk = model.conversation(BARE)
    asked = talk.ground("bring the chair")
    assert (asked.status, bool(asked.question), talk.ground("the first one").status) == ("ambiguous", True, "found")


def test_a_score_is_not_lowered_for_an_odd_shape(model):
    boxes = [("couch", 0.5, [0.1, 0.1, 0.1]), ("box", 0.9, [2, 0.9, 0.85]), ("lamp", 0.1, [0.3, 0.3, 0.5])]
    objects = [
        {"label": label, "score": score, "center": [3 * index, 0, size[2] / 2], "size": size}
        for index, (label, score, size) in enumerate(boxes)
    ]
    scene = larc.Scene.from_dict({"objects": objects})
    answer = model.ground(scene, "the couch")
    assert (answer.status, answer.ids, model.ground(scene, "how many couches are there").value) == ("found", [0], 1)


def test_it_answers_with_the_research_only_weights_deleted(tmp_path, room_file):
    left_out = shutil.ignore_patterns("default", "natural", "objects", "matcher", "detector")
    shutil.copytree(ROOT / "src/larc", tmp_path / "larc", ignore=left_out)
    program = f"""
import larc
from larc.app.cli import main
assert larc.__file__.startswith({str(tmp_path)!r})
room, model = {str(room_file)!r}, ["--model", "open"]
assert main(["ground", room, "the couch", "--html", "answer.html", *model]) == 0
assert main(["ask", room, "how many plants are there", *model]) == 0
assert main(["describe", room, "--object", "3", *model]) == 0
assert main(["ground", room, "the couch"]) == 2
"""
    subprocess.run([sys.executable, "-c", program], cwd=tmp_path, env=os.environ | {"PYTHONPATH": "."}, check=True)


def test_rebuilding_needs_no_data_and_gives_a_wary_model(tmp_path, monkeypatch):
    monkeypatch.delenv("LARC_DATA", raising=False)
    runpy.run_path(str(ROOT / "scripts/rebuild_open.py"))["rebuild"](tmp_path / "runs", tmp_path / "out", 2, 1)
    assert larc.load(tmp_path / "out").ground(BARE, "the door").status == "ambiguous"
    assert "MIT licence" in (tmp_path / "out/card.md").read_text("utf-8")


def test_it_warns_of_each_research_only_network_that_read_a_scan(model, run, room_file, tmp_path):
    scan = write_ply(tmp_path / "scan.ply", XYZ[::3])
    for _ in ("read", "remembered"):
        with pytest.warns(larc.ResearchOnlyWarning, match="non-commercial.*detector.*up network"):
            larc.load("open").guesses(larc.read_scene(scan).updated(removed=[0]))
    err = run("ground", room_file, "the couch", "--points", scan, "--model", "open")[2]
    assert ("larc: weights that are for non-commercial" in err, "detector" in err) == (True, False)
    assert "non-commercial" not in run("ground", room_file, "the couch", "--points", scan)[2]
    with warnings.catch_warnings(action="error", category=larc.ResearchOnlyWarning):
        assert model.ground(larc.read_scene(room_file, points=scan, up=(0, 0, 1)), "the couch").status == "found"
        assert model.guesses(larc.Scene.from_points(XYZ, object_ids=IDS, up=(0, 0, 1), units="m"))


def test_a_taught_word_is_found_without_labels(tmp_path):
    rooms = [larc.generate_room(seed) for seed in (2, 5, 8)]
    couches = [next(item.id for item in room.objects if item.label == "couch") for room in rooms]
    rows = [{"scan_id": room.id, "utterance": "the blicket", "target_id": couches[at]} for at, room in enumerate(rooms)]
    scenes = write_lines(tmp_path / "rooms.jsonl", [room.without_labels().to_dict() for room in rooms])
    taught = larc.train(scenes, write_lines(tmp_path / "rows.jsonl", rows), tmp_path / "run", init="open", quiet=True)
    answer = taught.ground(BARE, "the blicket")
    assert (answer.status, answer.ids, taught.config.is_open) == ("found", couches[:1], True)
    assert taught.ground(BARE, "the door").status == "ambiguous"


def test_the_object_space_says_that_it_is_for_research(run, refused, room_file, tmp_path):
    assert "non-commercial" in refused("index", room_file, "--out", tmp_path / "index", "--model", "open")
    assert "non-commercial" in run("index", room_file, "--out", tmp_path / "index")[2]


@settings(max_examples=3)
@given(st.integers(0, 10**6))
def test_a_generated_room_holds_its_targets_and_its_sentences_parse(seed):
    room, rows = described_room(seed, 12)
    assert (room, rows) == described_room(seed, 12)
    for row in rows:
        label = room.objects[room.position(row["target_id"])].label
        assert label in row["utterance"]
        assert label.split()[-1] in str(larc.parse(row["utterance"]))
