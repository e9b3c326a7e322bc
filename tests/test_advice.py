"""An error says what went wrong, with an exit code and advice that can be trusted."""

import errno
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from rooms import write_lines

import larc


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="there is no device that is always full")
def test_a_full_disk_on_stdout_is_not_taken_for_not_found():
    with open("/dev/full", "w") as full:
        command = [sys.executable, "-m", "larc", "parse", "the chair"]
        done = subprocess.run(command, stdout=full, stderr=subprocess.PIPE, text=True)
    assert (done.returncode, done.stderr) == (2, "larc: the output cannot be written: No space left on device\n")


def test_a_fault_in_larc_is_not_taken_for_not_found(run, monkeypatch):
    monkeypatch.setattr(larc, "read_scene", lambda *_, **__: 1 / 0)
    code, _, err = run("ground", "room.json", "the chair")
    assert (code, "ZeroDivisionError" in err) == (3, True)


def test_a_failed_generate_does_not_block_the_retry(run, refused, tmp_path, monkeypatch):
    room_for = [None]

    def sync(_):
        if not room_for:
            raise OSError(errno.ENOSPC, "No space left on device")
        room_for.pop()

    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", sync)
        assert "No space left" in refused("generate", "--out", tmp_path / "data", "--rooms", 1)
    assert run("generate", "--out", tmp_path / "data", "--rooms", 1)[0] == 0


def test_an_extras_advice_names_its_packages(monkeypatch):
    monkeypatch.setitem(sys.modules, "openai", None)
    with pytest.raises(larc.LarcError, match=r"llm extra; run: pip install 'openai>=[\d.]+'$"):
        larc.LLM("http://127.0.0.1:9/v1", "never asked").parse("the chair")


@pytest.mark.parametrize("command", ["index", "generate", "eval", "train"])
def test_advice_about_units_can_be_followed(run, refused, tmp_path, command):
    scene = larc.generate_room(2)
    objects = [
        item.to_dict() | {key: [100 * part for part in getattr(item, key)] for key in ("center", "size")}
        for item in scene.objects
    ]
    rooms = write_lines(tmp_path / "rooms.jsonl", [{"id": scene.id, "objects": objects}])
    rows, out = write_lines(tmp_path / "rows.jsonl", larc.generate_sentences(scene, 4)), ("--out", tmp_path / "out")
    arguments = {
        "index": (rooms, *out),
        "generate": ("--scenes", rooms, *out),
        "eval": ("--scenes", rooms, "--utterances", rows),
        "train": ("--scenes", rooms, "--utterances", rows, "--epochs", 1, *out),
    }[command]
    assert "pass --units cm" in refused(command, *arguments)
    assert run(command, *arguments, "--units", "cm")[0] == 0


def test_without_torch_rooms_are_searched_and_the_rest_say_what_to_install(tmp_path, room_file):
    script = f"""
import sys
sys.modules["torch"] = None
import larc
from larc import *
from larc.app.cli import main
room = {str(room_file)!r}
assert main(["index", room, "--out", "rooms"]) == main(["search", "rooms", "a couch"]) == 0
index = joint.Index("rooms")
index.add_captions(["a soft couch", "a tall lamp"])
[hit] = index.search("the couch", 1)
[caption] = index.captions_for((read_scene(room), hit["object_id"]), 1)
assert (hit["label"], caption["caption"]) == ("couch", "a soft couch")
data = ["--scenes", room, "--out", "run"]
for command in (
    ["train", *data, "--utterances", room], ["reproduce", "--quick"], ["index", ".", "--out", "photos"],
    ["joint", "train-space", *data, "--pairs", room], ["joint", "train-captioner", *data, "--pairs", room],
    ["ground", room, "the couch", "--device", "cuda"], ["search", "rooms", "a couch", "--device", "cuda"],
):
    assert main(command) == 2
for job in (
    lambda: train(room, room, "run"), reproduce, lambda: train_detector("scans", "out"), lambda: load(device="cuda"),
    lambda: joint.train_grammar(None, "run"), lambda: joint.load("photos").embed_texts(["a dog"]),
    lambda: load_detector(device="cuda"),
):
    try:
        job()
    except LarcError as error:
        print(error, file=sys.stderr)
"""
    (tmp_path / "photo.png").touch()
    done = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True)
    lines = [line for line in done.stderr.splitlines() if "non-commercial" not in line]
    advice = [bool(re.search("train.*; run: pip install .*torch", line)) for line in lines]
    assert (done.returncode, advice) == (0, [True] * 14), done.stderr
