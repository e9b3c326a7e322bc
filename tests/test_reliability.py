"""Several processes, several threads, a killed run, a full disk, and what earlier releases wrote."""

import errno
import json
import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import fit_a_line
import pytest
import safetensors.torch
import torch
from rooms import SMALL
from scanning import IDS, XYZ

import larc
from larc.concepts.designs import frozen_network

HERE = Path(__file__).parent
TORCHRUN = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node=2", "--rdzv-backend=c10d"]
TORCHRUN += ["--rdzv-endpoint=127.0.0.1:0", "--local-addr=127.0.0.1"]
SETTINGS = [part for name, value in SMALL["shape"].items() for part in ("--set", f"shape.{name}={value}")]


@pytest.fixture
def command(data_set):
    return ["-m", "larc", "train", "--scenes", data_set / "scenes.jsonl", "--utterances", data_set / "utterances.jsonl"]


def test_two_processes_take_the_same_steps_as_one(tmp_path):
    subprocess.run([*TORCHRUN, HERE / "fit_a_line.py", tmp_path], check=True, timeout=120)
    for rank in (0, 1):
        found = safetensors.torch.load_file(tmp_path / f"{rank}.safetensors")
        torch.testing.assert_close(found, fit_a_line.fitted().average.state_dict())


@pytest.mark.slow
def test_two_processes_train_as_well_as_one(command, train, data_set, tmp_path):
    arguments = [*TORCHRUN, *command, *SETTINGS, "--epochs", "40", "--out", tmp_path / "two"]
    done = subprocess.run(arguments, check=True, timeout=240, capture_output=True, text=True)
    assert (done.stdout.count("\n"), done.stderr.count("epoch 40/40")) == (1, 1)
    train("one", epochs=40)
    files = data_set / "scenes.jsonl", data_set / "utterances.jsonl"
    one, two = (larc.evaluate(*files, model=tmp_path / name).accuracy for name in ("one", "two"))
    assert two > max(one - 0.12, 0.4)


def test_a_killed_run_resumes_to_the_same_weights(command, train, tmp_path):
    with subprocess.Popen(
        [sys.executable, *command, *SETTINGS, "--epochs", "20", "--out", tmp_path / "killed"]
    ) as process:
        while not (tmp_path / "killed/checkpoint.safetensors").exists() and process.poll() is None:
            time.sleep(0.005)
        time.sleep(0.1)
        process.kill()
    assert not (tmp_path / "killed/config.json").exists()
    assert train("killed", epochs=20, resume=True) == train("unbroken", epochs=20)


@pytest.mark.parametrize("writes", range(1, 5))
def test_a_full_disk_leaves_the_earlier_model_whole(train, tmp_path, monkeypatch, writes):
    before, left = train("run", epochs=1), [None] * writes

    def sync(_):
        if not left:
            raise OSError(errno.ENOSPC, "No space left on device")
        left.pop()

    monkeypatch.setattr(os, "fsync", sync)
    with pytest.raises(larc.LarcError, match="No space left"):
        train("run", epochs=2, resume=True)
    assert (tmp_path / "run/weights.safetensors").read_bytes() == before
    assert larc.load(tmp_path / "run")
    assert not list((tmp_path / "run").glob(".*"))


@pytest.mark.skipif(os.name != "posix", reason="file modes are POSIX's")
def test_a_private_file_stays_private_when_it_is_written_again(run, room_file, tmp_path):
    (page := tmp_path / "answer.html").touch(0o600)
    assert run("ground", room_file, "the couch", "--html", page)[0] == 0
    assert (page.stat().st_mode & 0o777, "couch" in page.read_text("utf-8")) == (0o600, True)


def test_one_model_serves_several_threads():
    rooms = [larc.generate_room(seed) for seed in range(24)]
    jobs = [(room, row["utterance"]) for room in rooms for row in larc.generate_sentences(room, 4)] * 2
    alone, shared = larc.load(), larc.load()
    with ThreadPoolExecutor(8) as pool:
        together = list(pool.map(lambda job: shared.ground(*job).to_dict(), jobs))
    assert together == [alone.ground(*job).to_dict() for job in jobs]


def test_a_model_of_format_1_answers_as_it_did():
    model, scene = larc.load(HERE / "released/model-1"), larc.read_scene(HERE.parent / "examples/room.json")
    for text, ranking in json.loads((HERE / "released/model-1-answers.json").read_text()).items():
        found = model.ground(scene.without_labels(), text).ranking[:3]
        assert found == [its | {"probability": pytest.approx(its["probability"], abs=1e-4)} for its in ranking]


@pytest.mark.parametrize("device", ["cpu", "cuda", "mps"])
def test_the_encoders_run_on_a_device(model, device, train):
    try:
        elsewhere = larc.load(device=device)
    except larc.LarcError as error:
        assert "is not available" in str(error)
        pytest.skip(str(error))
    # On a CPU too, take the path through torch.
    elsewhere.network = frozen_network(elsewhere.config, elsewhere.network.arrays, torch.device(device))
    scene = larc.Scene.from_points(XYZ, object_ids=IDS)
    here, there = (its.ground(scene, "the chair near the table") for its in (model, elsewhere))
    assert (there.best, there.probability) == (here.best, pytest.approx(here.probability, abs=1e-2))
    assert train("run", device=device, epochs=1)


def test_an_unknown_device_is_refused(refused, room_file):
    assert "cpu, cuda, mps" in refused("ground", room_file, "the chair", "--device", "tpu")


@pytest.mark.skipif(sys.platform != "linux", reason="the cap on memory is Linux's")
def test_input_past_each_limit_is_refused_under_a_cap_on_memory_and_time(tmp_path, room_file):
    script = f"""
import resource, numpy as np, larc
model, scene = larc.load(), larc.read_scene({str(room_file)!r})
model.ground(scene, "the chair")
used = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (used + 500_000_000,) * 2)
resource.setrlimit(resource.RLIMIT_CPU, (30, 30))
for name, size in (("big.json", 2 * 10**9), ("big.toml", 10**7)):
    with open(name, "wb") as file:
        file.truncate(size)
header = "ply\\nformat binary_little_endian 1.0\\nelement vertex 9000000000\\n"
open("big.ply", "w").write(header + "".join(f"property float {{axis}}\\n" for axis in "xyz") + "end_header\\n")
for job in (
    lambda: larc.Scene.from_dict({{"objects": [{{"center": [0, 0, 0], "size": [1, 1, 1]}}] * 1_000_000}}),
    lambda: larc.Scene.from_points(np.broadcast_to(np.zeros(3), (10**9, 3))),
    lambda: larc.read_scene("big.json"),
    lambda: larc.read_scene("big.ply"),
    lambda: larc.load(rules="big.toml"),
    lambda: model.ground(scene, "the chair near " * 10**6),
    lambda: model.ground(scene, "filter(" * 900 + "scene()" + ", red)" * 900),
):
    try:
        job()
    except larc.LarcError as error:
        print(error)
"""
    done = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True, check=True)
    assert ["limit" in line or "claims" in line for line in done.stdout.splitlines()] == [True] * 7, done.stdout
