import json

import descriptions
import pytest
from rooms import box, room, walled

import larc

DOOR = box("door", 0, 3, (0.1, 0.9, 2))


@pytest.mark.parametrize(
    ("objects", "sentence"),
    [
        ([box("chair a", 2, 2), DOOR], "the chair"),
        ([box("chair a", 2, 2), box("chair b", 5, 2), DOOR], "the chair closest to the door"),
        (
            [box("chair a", 3, 3), *(box(f"chair {x}", x, 3) for x in (1, 5, 7)), DOOR],
            "the chair second closest to the door",
        ),
        ([box("chair a", 2, 2, (0.5, 0.5, 1.5)), box("chair b", 5, 2), DOOR], "the tallest chair"),
        (
            [box("chair a", 2, 2), box("office chair", 5, 2, label="office chair"), DOOR],
            "the chair closest to the door",
        ),
    ],
)
def test_the_shortest_sentence(model, objects, sentence):
    assert model.describe(walled(*objects), "chair a") == sentence


def test_an_anchor_is_described_where_it_must_be(model):
    tables = [box("table a", 1, 1, (2, 1, 0.75)), box("table b", 6, 1, (0.6, 0.6, 0.75))]
    cups = [box(f"cup {x}", x, 1, (0.1, 0.1, 0.1), 0.75) for x in (1, 6)]
    assert model.describe(walled(*tables, *cups), "cup 6") == "the cup on the smallest table"


@pytest.mark.parametrize("seed", range(3))
def test_descriptions_ground_back_and_are_true(model, seed):
    scene = larc.generate_room(seed)
    found = list(descriptions.described(model, scene))
    assert sum(its.grounds_back for its in found) >= 0.9 * len(found) > 0
    assert all(its.is_true for its in found if its.text)


def test_without_labels_the_model_names_things(model):
    scene = larc.generate_room(2)
    couch = next(item.id for item in scene.objects if item.label == "couch")
    bare = scene.without_labels()
    assert model.ground(bare, model.describe(bare, couch)).best == couch


def test_it_says_when_no_sentence_can(model, run, refused, tmp_path):
    twins = room(box("chair a", 0, 0), box("chair b", 2, 0))
    with pytest.raises(larc.LarcError, match="no sentence singles out object 'chair a'"):
        model.describe(twins, "chair a")
    (tmp_path / "room.json").write_text(json.dumps(twins.to_dict()))
    assert run("describe", tmp_path / "room.json", "--object", "chair a")[:2] == (1, "")
    assert "no object '7'" in refused("describe", tmp_path / "room.json", "--object", 7)
