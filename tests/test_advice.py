"""An error says what went wrong, with an exit code and advice that can be trusted."""

import errno
import os
import subprocess
import sys
from pathlib import Path

import pytest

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
