"""What users wrote is not lost when a run goes on, or when two writers meet."""

from concurrent.futures import ThreadPoolExecutor
from itertools import count

import pytest
from rooms import box, read_lines

import larc
from larc.app.corrections import Corrections
from larc.learning import training

NOTE = "\n# checked by Ada\n"


def edit(folder):
    for name in ("rules.toml", "card.md"):
        with (folder / name).open("a") as file:
            file.write(NOTE)


def edited(folder):
    return [NOTE in (folder / name).read_text() for name in ("rules.toml", "card.md")]


@pytest.mark.parametrize("epochs", [1, 2])
def test_resuming_keeps_edits_and_brings_the_card_up_to_date(train, tmp_path, epochs):
    train("run", epochs=1)
    edit(tmp_path / "run")
    train("run", epochs=epochs, resume=True)
    assert edited(tmp_path / "run") == [True, True]
    assert f'"epochs": {epochs}' in (tmp_path / "run/card.md").read_text()


def test_a_broken_overwriting_run_does_not_inherit_the_old_texts(train, tmp_path, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    train("run", epochs=1)
    edit(tmp_path / "run")
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(training, "write_card", interrupt)
        train("run", epochs=1, seed=1, overwrite=True)
    train("run", epochs=1, resume=True)
    assert edited(tmp_path / "run") == [False, False]
    edit(tmp_path / "run")
    train("run", epochs=1, resume=True)
    assert edited(tmp_path / "run") == [True, True]


def test_a_corrections_room_keeps_its_attributes_and_regions(tmp_path):
    regions = [{"name": "den", "polygon": [[0, 0], [1, 0], [1, 1]]}]
    scene = larc.Scene.from_dict({"regions": regions, "objects": [box("mug", 0, 0) | {"owner": "Tom"}]})
    for text in ("the mug", "Tom's mug"):
        Corrections(tmp_path / "taught.jsonl", "default").add(scene, text, 0)
    assert larc.read_scene(tmp_path / "taught.rooms.jsonl") == scene


def test_viewers_with_different_caches_keep_every_correction(tmp_path, monkeypatch):
    scene, caches = larc.generate_room(0), count()

    def correct(number):
        monkeypatch.setenv("LARC_CACHE", str(tmp_path / f"cache{next(caches)}"))
        Corrections(tmp_path / "taught.jsonl", "default").add(scene, f"thing {number}", 0)

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(correct, range(40)))
    assert len(read_lines(tmp_path / "taught.jsonl")) == 40
