import json
import subprocess
import sys
from itertools import pairwise
from pathlib import Path

import numpy as np
from matplotlib.image import imread
from rooms import box

import larc
from larc.app import demo

EXAMPLE = Path(__file__).parents[1] / "examples" / "room.json"
TEXT = "the picture above the couch"
TARGET, ANCHOR = (0x00, 0x9E, 0x73), (0x00, 0x72, 0xB2)


def shows(picture, color):
    return (np.abs(imread(picture)[60:-60, :, :3] * 255 - color).max(-1) < 25).any()


def test_ground_prints_the_answer_the_program_and_each_step(run, model, room_file):
    answer = model.ground(larc.read_scene(room_file), TEXT)
    code, out, _ = run("ground", room_file, TEXT)
    assert code == 0
    assert out.startswith(f"found: picture {answer.object['id']} at")
    assert f"probability {answer.probability:.2f}" in out
    assert answer.program in out
    assert f"couch {answer.anchors[0]} (1.00)" in out
    assert json.loads(run("ground", room_file, TEXT, "--json")[1]) == answer.to_dict()


def test_not_found_exits_with_1(run, room_file):
    code, out, _ = run("ground", room_file, "the piano")
    assert (code, out.splitlines()[0]) == (1, "not_found: the room has no piano")


def test_the_picture_marks_the_target_and_the_anchor(run, room_file, tmp_path):
    run("ground", room_file, TEXT + r" $\oops$", "--image", tmp_path / "found.png")
    run("ground", room_file, "the piano", "--image", tmp_path / "none.png")
    marks = [shows(tmp_path / name, color) for name in ("found.png", "none.png") for color in (TARGET, ANCHOR)]
    assert marks == [True, True, False, False]


def test_stdin_is_answered_line_by_line(room_file):
    command = [sys.executable, "-m", "larc", "ground", room_file, "-"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        statuses = []
        for line in (TEXT, "", "the piano"):
            print(line, file=process.stdin, flush=True)
            statuses.append(json.loads(process.stdout.readline())["status"])
        process.stdin.close()
    assert (statuses, process.returncode) == (["found", "error", "not_found"], 2)


def test_positions_are_passed_on(run, tmp_path):
    (tmp_path / "a.json").write_text(json.dumps([box("desk", 0, 0), box("lamp west", -2, 0), box("lamp east", 2, 0)]))
    for viewer, meant in (("0,-5", "lamp west"), ("-0.5,5,1.6", "lamp east")):
        out = run("ground", tmp_path / "a.json", "the lamp left of the desk", "--viewer", viewer, "--json")[1]
        assert json.loads(out)["object"]["id"] == meant


def test_the_trace_takes_no_object_for_a_person(run, room_file):
    for text, person in (("the chair closest to me", "--viewer"), ("the chair closest to you", "--addressee")):
        assert run("ground", room_file, text, person, "3,2")[1].splitlines()[-2].endswith("  a position")


def test_labels_cannot_drive_the_terminal(run, tmp_path):
    (tmp_path / "a.json").write_text(json.dumps([box("desk \x1b[2J", 0, 0)]))
    assert r"desk \x1b[2J" in run("ground", tmp_path / "a.json", "the desk")[1]


def test_bad_options_get_one_line(refused, room_file, tmp_path):
    assert "the sentence is empty" in refused("ground", room_file, "")
    assert "--frame" in refused("ground", room_file, TEXT, "--frame", "sideways")
    assert "--viewer" in refused("ground", room_file, TEXT, "--viewer", "here")
    assert "no such model" in refused("ground", room_file, TEXT, "--model", "nameless")
    assert "must end in" in refused("ground", room_file, TEXT, "--image", room_file)
    assert "No such file" in refused("ground", room_file, TEXT, "--image", tmp_path / "gone" / "a.png")


def test_generate_keeps_existing_files(refused, data_set):
    assert "already there" in refused("generate", "--out", data_set)


def test_the_demo_answers_and_draws_the_example_room(run, tmp_path):
    code, out, _ = run("demo", "--image", tmp_path / "demo.png")
    statuses = [line.partition(":")[0] for before, line in pairwise(out.splitlines()) if before.startswith("> ")]
    assert (code, statuses) == (0, ["found", "found", "not_found", "ambiguous", "found", "found"])
    assert shows(tmp_path / "demo.png", TARGET)
    assert larc.read_scene(EXAMPLE) == larc.generate_room(demo.ROOM_SEED)
