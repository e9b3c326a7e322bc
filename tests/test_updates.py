"""A scene that changes: `Scene.updated`, and the answers that follow."""

import json
import math
from unittest.mock import Mock

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import larc
from larc import LarcError, Scene

TABLE = {"id": 1, "label": "table", "center": [2, 1, 0.45], "size": [1.2, 0.8, 0.9], "yaw": 0.5}
MUG = {"id": "m", "label": "mug", "center": [2, 1, 0.95], "size": [0.1, 0.1, 0.1], "owner": "Tom", "color": "red"}
SINK = {"id": 3, "label": "sink", "center": [6, 1, 0.8], "size": [0.5, 0.4, 0.2]}
ROOM = Scene.from_dict({"objects": [TABLE, MUG, SINK]})


def test_an_update_adds_changes_and_removes_and_leaves_the_old_scene_alone():
    before, lamp = ROOM.to_dict(), {"id": 9, "label": "lamp", "center": [0, 0, 1], "size": [0.3, 0.3, 0.5]}
    scene = ROOM.updated(objects=[{"id": "1", "center": np.array([0, 3, 0.45])}, lamp], removed=[np.int64(3)])
    assert scene == Scene.from_dict({"objects": [TABLE | {"center": [0, 3, 0.45]}, MUG, lamp]})
    assert ROOM.to_dict() == before


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        ({"state": "dirty"}, {"state": "dirty"}),
        ({"Owner": None}, {"owner": None}),
        ({"attributes": {"owner": "Ann"}}, {"owner": "Ann"}),
        ({"label": None}, {"label": None}),
        ({"class": "cup"}, {"label": "cup"}),
        ({"name": "Old Faithful"}, {"name": "Old Faithful"}),
        ({"confidence": 0.5}, {"score": 0.5}),
        ({"colour": [0, 0, 1]}, {"color": [0, 0, 255]}),
        ({"centre": {"x": 1, "y": 2, "z": 3}}, {"center": [1, 2, 3]}),
        ({"yaw_deg": 90}, {"yaw": math.pi / 2}),
        ({"rotation": {"x": 0, "y": 0, "z": 1, "w": 0}}, {"yaw": math.pi}),
    ],
)
def test_only_the_fields_given_change(change, expected):
    scene = ROOM.updated([{"id": "m"} | change])
    assert scene == Scene.from_dict({"objects": [TABLE, MUG | expected, SINK]})


def test_a_box_takes_its_front_and_its_centroid_along():
    chair = {"id": 1, "center": [0, 0, 1], "size": [1, 1, 2], "front": [1, 0], "centroid": [0.2, 0, 0.8]}
    turned = Scene.from_dict({"objects": [chair]}).updated([{"id": 1, "center": [5, 5, 1], "yaw": math.pi / 2}])
    assert turned.objects[0].front == pytest.approx((0, 1))
    assert turned.objects[0].centroid == pytest.approx((5, 5.2, 0.8))
    assert turned.updated([{"id": 1, "yaw": 0}]).objects[0].front == pytest.approx((1, 0))


@pytest.mark.parametrize(
    ("update", "cause"),
    [
        ({"objects": [{"center": [0, 0, 0], "size": [1, 1, 1]}]}, r'objects\[0\]: .* needs its "id"'),
        ({"objects": [{"id": 8, "center": [0, 0, 0]}]}, '"size" is missing'),
        ({"objects": [{"id": 1, "center": [0, math.nan, 0]}]}, "center must be"),
        ({"objects": [{"id": 1}, {"id": "1"}]}, "comes twice"),
        ({"objects": [{"id": 1}], "removed": [1]}, "comes twice"),
        ({"objects": [{"id": 3, "rotation": {"x": 1, "y": 0, "z": 0, "w": 1}}]}, "tips the box over"),
        ({"objects": {"id": 1}}, "must be a list"),
        ({"removed": "m"}, "must be a list"),
        ({"removed": [4]}, "no object 4"),
    ],
)
def test_a_bad_update_is_refused(update, cause):
    with pytest.raises(LarcError, match=cause):
        ROOM.updated(**update)


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("the mug", None),
        ("put the mug on the table", None),
        ("how many mugs are there?", 0),
        ("is there a mug?", False),
        ("where is the mug?", None),
        ("all the chairs", None),
    ],
)
def test_an_empty_scene_finds_nothing(model, text, value):
    empty = ROOM.updated(removed=[1, "m", 3])
    for answer in (
        model.ground(empty, text),
        *model.ground_many(empty, [text]),
        model.conversation(empty).ground(text),
    ):
        fields = json.loads(json.dumps(answer.to_dict()))
        assert [fields[name] for name in ("status", "ids", "object", "ranking")] == ["not_found", [], None, []]
        assert repr(answer.value) == repr(value)
    assert empty.to_dict()["objects"] == []
    assert model.ground(empty.updated([MUG]), "the mug").ids == ["m"]


def test_a_conversation_follows_an_object_as_it_moves_and_vanishes(model):
    talk = model.conversation(ROOM.updated([MUG | {"id": "n", "center": [6.5, 1, 0.95]}]))
    assert talk.ground("the mug on the table").ids == ["m"]
    talk.scene = talk.scene.updated([{"id": "m", "center": [9, 9, 0.05]}, {"id": "n", "center": [2, 1, 0.95]}])
    assert talk.ground("pick it up").ids == ["m"]
    talk.scene = talk.scene.updated(removed=["m"])
    assert talk.ground("put it in the sink").status == "not_found"
    talk.scene = talk.scene.updated(removed=["n", 1, 3])
    assert talk.ground("bring it to me").status == "not_found"
    assert talk.ground("no, the other one").status == "not_found"
    talk.scene = ROOM
    assert talk.ground("the sink").ids == [3]


@settings(max_examples=15)
@given(st.lists(st.tuples(st.integers(0, 10), st.floats(0, 5), st.booleans()), max_size=4))
def test_updates_give_the_answers_of_a_scene_built_afresh(model, steps):
    scene = larc.generate_room(3)
    for index, x, is_removed in steps:
        item = scene.objects[index]
        moved = {"id": item.id, "center": [x, *item.center[1:]]}
        scene = scene.updated(removed=[item.id]) if is_removed else scene.updated([moved])
    afresh = Scene.from_dict(scene.to_dict() | {"id": "afresh"})
    text = "the chair closest to the door"
    assert model.ground(scene, text).to_dict() == model.ground(afresh, text).to_dict()


def building(rooms):
    objects = [
        item.to_dict() | {"id": f"{index} {item.id}", "center": np.add(item.center, [index % 4 * 9, index // 4 * 8, 0])}
        for index in range(rooms)
        for item in larc.generate_room(index).objects
    ]
    return Scene.from_dict({"objects": objects}).without_labels()


@pytest.mark.parametrize("rooms", [3, 12], ids=["a large room", "a building"])
def test_what_is_kept_between_updates_changes_no_answer(model, rooms):
    scene, text = building(rooms), "the chair in front of the desk"
    corner = min(scene.objects, key=lambda item: item.center[0])
    for item, change in [(scene.objects[9], [0.3, 0.1, 0]), (corner, [-0.2, 0, 0]), (scene.objects[40], [6, 1, 0])]:
        model.ground(scene, text)
        scene = scene.updated([{"id": item.id, "center": np.add(item.center, change), "yaw": 0.4, "color": "#ff0000"}])
        assert model.ground(scene, text).to_dict() == larc.load("default").ground(scene, text).to_dict()


def test_a_move_in_a_building_re_encodes_its_own_part_alone(monkeypatch):
    model, scene = larc.load(), building(12)
    model.ground(scene, "the chair")
    encoder = model.network.encoder
    monkeypatch.setattr(model.network, "encoder", Mock(wraps=encoder, network=encoder.network))
    corner = min(scene.objects, key=lambda item: item.center[0])
    model.ground(scene.updated([{"id": corner.id, "center": np.add(corner.center, [-0.2, 0, 0])}]), "the chair")
    assert model.network.encoder.call_count == 1


def test_a_building_is_tiled_alike_when_it_is_moved_turned_and_shuffled(model):
    scene, cos, sin = building(12), math.cos(0.7), math.sin(0.7)
    turn = np.array([[cos, -sin, 0], [sin, cos, 0], [0, 0, 1]])
    changes = [{"id": its.id, "center": turn @ its.center + 50, "yaw": its.yaw + 0.7} for its in scene.objects]
    moved = Scene("moved", scene.updated(changes).objects[::-1])
    before, after = (
        {its["id"]: its["probability"] for its in model.ground(one, "a bed").ranking} for one in (scene, moved)
    )
    assert after == pytest.approx(before, abs=0.01)
