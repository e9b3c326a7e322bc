import json
import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings
from rooms import SMALL
from toy_world import write_models

import larc
from larc.app.cli import main

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def cache_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("LARC_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture(scope="session")
def model():
    return larc.load()


@pytest.fixture(scope="session", params=["default", "natural"])
def bundled(request):
    return larc.load(request.param)


@pytest.fixture(scope="session")
def data():
    folder = os.environ.get("LARC_DATA")
    if not folder or not Path(folder).is_dir():
        pytest.skip("LARC_DATA does not name the benchmark data")
    return Path(folder)


@pytest.fixture(scope="session")
def data_set(tmp_path_factory):
    """A folder of generated rooms and sentences."""
    folder = tmp_path_factory.mktemp("data")
    assert main(["generate", "--out", str(folder), "--rooms", "12", "--sentences", "20"]) == 0
    return folder


@pytest.fixture
def run(capsys):
    """Run the command line; give its exit code, stdout and stderr."""

    def run(*arguments):
        code = main([str(argument) for argument in arguments])
        return code, *capsys.readouterr()

    return run


@pytest.fixture
def refused(run):
    """Run a command that must refuse its input; give the one line that it prints."""

    def refused(*arguments):
        code, out, err = run(*arguments)
        assert (code, out, err.count("\n")) == (2, "", 1), err
        return err

    return refused


@pytest.fixture
def room_file(tmp_path):
    path = tmp_path / "room.json"
    path.write_text(json.dumps(larc.generate_room(2).to_dict()))
    return path


@pytest.fixture
def train(data_set, tmp_path):
    """Train briefly; give the weights' bytes."""

    def train(name, scenes=data_set / "scenes.jsonl", utterances=data_set / "utterances.jsonl", **options):
        larc.train(scenes, utterances, tmp_path / name, **{"epochs": 2, "quiet": True, "settings": SMALL} | options)
        return (tmp_path / name / "weights.safetensors").read_bytes()

    return train


@pytest.fixture(scope="session")
def pretrained(tmp_path_factory):
    return write_models(tmp_path_factory.mktemp("pretrained"))
