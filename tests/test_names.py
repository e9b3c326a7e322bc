"""Objects that have no label: their guessed names, and what a label beside them settles."""

import json
import re

import pytest
from rooms import box, walled
from scanning import write_ply

import larc

COUCH, CHAIR = (2.1, 0.95, 0.85), (0.55, 0.55, 0.85)


def with_labels(scene, *kept):
    objects = [
        its if its["id"] in kept else {**its, "label": None, "front": None} for its in scene.to_dict()["objects"]
    ]
    return larc.Scene.from_dict({"objects": objects})


def test_a_label_settles_its_noun_against_a_look_alike_of_another_size(model):
    room = larc.generate_room(2).without_labels().to_dict()
    guesses = model.guesses(larc.Scene.from_dict(room)).values()
    likely = {name for name, chance in guesses if 0.55 < chance < 0.8} - {
        name for name, chance in guesses if chance >= 0.8
    }
    assert likely
    for name in likely:
        labelled = {"id": "mine", "label": name, "center": [1, 1, 2.3], "size": [0.03, 0.03, 0.03]}
        answer = model.ground(larc.Scene.from_dict({"objects": [*room["objects"], labelled]}), f"the {name}")
        assert (answer.status, answer.ids) == ("found", ["mine"])


def test_a_second_chair_like_the_labelled_one_still_contends(model):
    chairs = [box(f"chair {y}", 3, y, CHAIR) for y in (2.2, 3.8)]
    scene = with_labels(walled(box("table", 3, 3, (1.6, 0.9, 0.75)), *chairs), "chair 2.2")
    answer = model.ground(scene, "the chair")
    assert (answer.status, answer.contenders) == ("ambiguous", ["chair 2.2", "chair 3.8"])


def test_a_guess_is_shown_with_its_doubt_and_is_never_a_label(model, run, tmp_path):
    scene = with_labels(walled(box("couch", 5, 1.2, COUCH), box("table", 4, 3, (1.6, 0.9, 0.75))), "table")
    name, chance = model.guesses(scene)["couch"]
    assert name == "couch" and 0.1 < chance < 1 and "table" not in model.guesses(scene)
    answer, shown = model.ground(scene, "the couch"), f"couch? couch ({chance:.0%})"
    assert (answer.object["label"], answer.object["guess"]) == (None, {"name": "couch", "probability": chance})
    assert shown in answer.to_html() and "guess" not in model.ground(scene, "the table").object
    (tmp_path / "room.json").write_text(json.dumps(scene.to_dict()))
    assert f"{shown} at (" in run("ground", tmp_path / "room.json", "the couch", "--image", tmp_path / "a.svg")[1]
    assert shown in (tmp_path / "a.svg").read_text()


def test_detect_lists_and_writes_guesses_that_read_back_as_nothing(model, run, tmp_path):
    scan, out = write_ply(tmp_path / "a.ply"), tmp_path / "a.json"
    *listed, _ = run("detect", scan, "--out", out)[1].splitlines()
    written, scene = json.loads(out.read_text())["objects"], larc.read_scene(scan)
    for line, item in zip(listed, written, strict=True):
        assert line.startswith(f"{item['guess']['name']}? {item['id']} ({item['guess']['probability']:.0%}) at (")
    assert larc.read_scene(out).objects == scene.objects
    assert not any(item.label or item.attributes for item in scene.objects)


@pytest.mark.parametrize("seed", range(2))
def test_a_description_hedges_every_guessed_name_and_grounds_back(model, seed):
    room = larc.generate_room(seed)
    scene, said = with_labels(room, *(item.id for item in room.objects[::2])), []
    for item in scene.objects:
        try:
            said.append(text := model.describe(scene, item.id))
        except larc.LarcError:
            continue
        answer = model.ground(scene, text)
        assert (answer.status, answer.best, answer.ignored) == ("found", item.id, [])
        guessed = [answer.guesses[its] for noun, its in answer.nouns if noun != "object" and its in answer.guesses]
        assert not guessed or re.match("what (looks like|may be) the ", text)
        assert text.startswith("what may be") or all(guess.probability >= 0.5 for guess in guessed)
    assert len(said) > len(scene) / 2 and {text.split()[0] for text in said} == {"the", "what"}
