"""What a newcomer meets: the wheel, the examples, and the commands in the docs."""

import json
import os
import re
import runpy
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import results

from larc.app import cli

ROOT = Path(__file__).parents[1]
OFFLINE = """
import sys
def refuse(event, _):
    assert event not in ("socket.connect", "socket.getaddrinfo"), event
sys.addaudithook(refuse)
class NoTorch:
    def find_spec(self, name, *_):
        if name in ("torch", "array_api_compat"):
            raise ModuleNotFoundError(name, name=name)
sys.meta_path.insert(0, NoTorch())
import larc
from larc.app.cli import main
assert larc.__file__.startswith(sys.argv[1])
assert main(["demo"]) == main(["ground", sys.argv[2], "the picture above the couch", "--html", "answer.html"]) == 0
assert main(["index", sys.argv[2], "--out", "index"]) == main(["search", "index", "a chair"]) == 0
assert main(["describe", sys.argv[2], "--object", "8"]) == main(["generate", "--out", "data", "--rooms", "2"]) == 0
files = ["--scenes", "data/scenes.jsonl", "--utterances", "data/utterances.jsonl"]
assert (main(["eval", *files]), main(["train", *files, "--out", "run"])) == (0, 2)
"""


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_install_outside_the_checkout_runs_with_no_network_and_no_torch(tmp_path, source):
    copy, site = tmp_path / "copy", tmp_path / "site"
    shutil.copytree(ROOT / "src/larc", copy / "src/larc", ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", "LICENSE", ".gitignore"):
        shutil.copy(ROOT / name, copy)

    def pip(action, *arguments):
        subprocess.run(
            [sys.executable, "-m", "pip", action, "-q", "--no-deps", "--no-index", "--no-build-isolation", *arguments],
            check=True,
        )

    if source == "wheel":
        pip("wheel", "--wheel-dir", tmp_path, copy)
    else:
        for step in (["init", "-q"], ["add", "."], ["-c", "user.name=a", "-c", "user.email=a@a", "commit", "-qm", "a"]):
            subprocess.run(["git", *step], cwd=copy, check=True)
    pip("install", "--no-compile", "--target", site, next(tmp_path.glob("*.whl"), f"git+{copy.as_uri()}"))
    command = [sys.executable, "-c", OFFLINE, site, ROOT / "examples/room.json"]
    subprocess.run(command, cwd=tmp_path, env=os.environ | {"PYTHONPATH": str(site)}, check=True)
    assert (tmp_path / "demo.png").exists()
    assert (site / "bin/larc").exists()


@pytest.mark.parametrize(
    ("number", "printed"),
    [
        (1, "by the door: found, object c"),
        (2, r"\d+ objects; (found|ambiguous)"),
        (3, "which is a plant"),
        (4, r"([7-9]\d|100)% of"),
    ],
)
def test_an_example_runs(tmp_path, monkeypatch, capsys, number, printed):
    [example] = (ROOT / "examples").glob(f"0{number}_*.py")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "argv", [example.name])
    runpy.run_path(str(example))
    assert re.search(printed, capsys.readouterr().out)
    assert all(path.parts[0] == "cache" or path.is_relative_to("runs/examples") for path in Path().rglob("*.*"))


@pytest.mark.parametrize(
    "page", [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))], ids=lambda page: page.name
)
def test_the_docs_name_real_commands_options_and_files(page, monkeypatch):
    text = page.read_text("utf-8").replace("\\\n", "")
    monkeypatch.setattr("typer.core.TyperCommand.invoke", lambda *_: 0)
    for block in re.findall(r"(?s)```(?:sh|console)\n(.*?)```", text):
        for line in re.findall(r"(?m)(?:^|[ /])larc ([a-z].*)", block):
            assert cli.main(shlex.split(line, comments=True)) == 0, line
    for link in re.findall(r"\]\(([^):#]+)[)#]", text):
        assert (page.parent / link).exists(), link


def test_the_generated_pages_are_current():
    page = (ROOT / "docs/results.md").read_text("utf-8")
    assert results.page(page, json.loads((ROOT / "docs/results.json").read_bytes())) == page
    assert page.count("<!-- table: ") == page.count("\n|---")
    assert runpy.run_path(str(ROOT / "scripts/api_reference.py"))["page"]() == (ROOT / "docs/api.md").read_text("utf-8")
