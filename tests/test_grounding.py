"""The executor and the answer format, through `Model.ground`."""

import contextlib
import json
import math
import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from rooms import box, room
from test_parser import WORDS

import larc

SEEDS = st.integers(0, 500)
EXTRA = [
    "the biggest chair",
    "the leftmost chair",
    "the chair that is not next to the desk",
    "the desk",
    "the red book",
]


def sentences(scene):
    return [row["utterance"] for row in larc.generate_sentences(scene, 12)] + EXTRA


def rankings(model, scene, texts, rename=lambda object_id: object_id):
    answers = model.ground_many(scene, texts)
    return [
        (answer.status, {rename(entry["id"]): entry["probability"] for entry in answer.ranking}) for answer in answers
    ]


def assert_same(these, those, tolerance):
    for (status, ranking), (other_status, other) in zip(these, those, strict=True):
        assert ranking == pytest.approx(other, abs=tolerance)
        assert status == other_status or tolerance > 1e-3


def test_the_answer_follows_the_contract(model):
    scene = room(box("chair 1", 0, 0), box("chair 2", 3, 0), box("window", 4, 0, (0.1, 1, 1), 1))
    answer = model.ground(scene, "the chair closest to the window")
    fields = json.loads(json.dumps(answer.to_dict()))
    assert fields == {name: getattr(answer, name) for name in fields}
    assert fields["object"] == {"id": "chair 2", "label": "chair", "center": [3, 0, 0.45], "size": [0.5, 0.5, 0.9]}
    assert fields["program"] == "relate(filter(scene(), chair), filter(scene(), window), closest)"
    assert [entry["id"] for entry in fields["ranking"]] == ["chair 2", "chair 1", "window"]
    assert fields["probability"] == fields["ranking"][0]["probability"] > 0.9
    assert fields["phrases"][1] == {"text": "the window", "span": [21, 31], "id": "window"}
    assert [fields[name] for name in ("status", "ignored", "contenders", "anchors", "frame")] == [
        "found",
        [],
        [],
        ["window"],
        None,
    ]
    assert [(step["concept"], step["inputs"]) for step in fields["trace"]] == [
        ("chair", []),
        ("window", []),
        ("closest", [0, 1]),
    ]
    assert [step["scores"][0]["id"] for step in fields["trace"][1:]] == ["window", "chair 2"]


@pytest.mark.parametrize(("labelled", "least"), [(True, 0.95), (False, 0.5)])
def test_generated_sentences_find_their_targets(bundled, labelled, least):
    right = []
    for scene in map(larc.generate_room, range(900, 912)):
        rows = larc.generate_sentences(scene, 30)
        answers = bundled.ground_many(scene if labelled else scene.without_labels(), [row["utterance"] for row in rows])
        right += [answer.ranking[0]["id"] == row["target_id"] for answer, row in zip(answers, rows, strict=True)]
    assert sum(right) / len(right) > least


@given(SEEDS, st.booleans(), st.tuples(*[st.floats(-5e6, 5e6)] * 3))
@settings(max_examples=12)
def test_shuffling_renumbering_and_moving_change_nothing(bundled, seed, labelled, shift):
    texts = sentences(scene := larc.generate_room(seed))
    scene = scene if labelled else scene.without_labels()
    objects = scene.to_dict()["objects"]
    random.Random(seed).shuffle(objects)
    old_ids = {f"new {index}": item["id"] for index, item in enumerate(objects)}
    for new_id, item in zip(old_ids, objects, strict=True):
        item |= {"id": new_id, "center": [value + step for value, step in zip(item["center"], shift, strict=True)]}
    assert_same(rankings(bundled, scene, texts), rankings(bundled, room(*objects), texts, old_ids.get), 1e-6)


def test_ties_do_not_depend_on_the_order(model):
    objects = [box(f"chair {x}", x, 0) for x in (-1, 1)] + [box("table", 0, 0)]
    first, second = (model.ground(room(*order), "the chair next to the table") for order in (objects, objects[::-1]))
    assert first.to_dict() == second.to_dict()


@given(SEEDS, st.booleans(), st.floats(-7, 7))
@settings(max_examples=12)
def test_turning_the_room_changes_nothing(model, seed, labelled, angle):
    texts = sentences(scene := larc.generate_room(seed))
    scene = scene if labelled else scene.without_labels()
    objects = [item | {"yaw": angle} for item in scene.to_dict()["objects"]]
    for vector in (item[key] for item in objects for key in ("center", "front") if key in item):
        x, y = vector[:2]
        vector[:2] = math.cos(angle) * x - math.sin(angle) * y, math.sin(angle) * x + math.cos(angle) * y
    assert_same(rankings(model, scene, texts), rankings(model, room(*objects), texts), 0.02)


@given(SEEDS, st.booleans())
@settings(max_examples=8)
def test_a_batch_gives_the_answers_of_its_sentences_alone(model, seed, labelled):
    texts = sentences(scene := larc.generate_room(seed))
    scene = scene if labelled else scene.without_labels()
    assert_same(rankings(model, scene, texts), [rankings(model, scene, [text])[0] for text in texts], 1e-4)


@given(st.lists(WORDS, max_size=25).map(" ".join), st.sampled_from([1, 2, 30]), st.booleans())
@settings(max_examples=300)
def test_any_text_gives_a_distribution_or_a_clear_error(model, text, count, labelled):
    scene = room(*larc.generate_room(1).to_dict()["objects"][:count])
    with contextlib.suppress(larc.LarcError):
        fields = model.ground(scene if labelled else scene.without_labels(), text).to_dict()
        probabilities = [entry["probability"] for entry in fields["ranking"]]
        assert sorted(entry["id"] for entry in fields["ranking"]) == sorted(item.id for item in scene.objects)
        assert probabilities == sorted(probabilities, reverse=True)
        assert sum(probabilities) == pytest.approx(1)
        json.dumps(fields, allow_nan=False)


ROW = room(
    *(box(f"{label} {x}", x, y) for x in (0, 3, 6) for label, y in (("chair", 0), ("desk", 0.7))), box("door", 8, 0)
)


def test_a_program_may_stand_for_a_sentence_and_nest(model):
    desk = "relate(filter(scene(), desk), filter(scene(), door), farthest)"
    program = f"relate(filter(scene(), chair), {desk}, next_to)"
    assert model.ground(ROW, program).object["id"] == model.ground(ROW, larc.parse(program)).object["id"] == "chair 0"
    for _ in range(30):
        desk = f"relate(filter(scene(), desk), relate(filter(scene(), chair), {desk}, closest), closest)"
    assert model.ground(ROW, desk).ranking[0]["id"] == "desk 0"


def test_filters_may_come_in_any_order(model):
    scene = room(box("chair low", 0, 0), box("chair tall", 2, 0, (0.5, 0.5, 1.4)), box("shelf", 4, 0, (1, 0.4, 2.2)))
    programs = ["filter(filter(scene(), tallest), chair)", "filter(scene(), tallest)"]
    assert [answer.ranking[0]["id"] for answer in model.ground_many(scene, programs)] == ["chair tall", "shelf"]


def test_twins_are_one_object(model):
    scene = room(box("chair a", 0, 0), box("chair b", 0.005, 0), box("chair far", 5, 0), box("desk", 0, 1))
    answer = model.ground(scene, "the chair closest to the desk")
    assert (answer.status, answer.probability > 0.9, len(answer.ranking)) == ("found", True, 4)
    assert answer.object["id"] in ("chair a", "chair b")


def test_twins_share_their_labels(model):
    scene = room(box("one", 0, 0, label="crate"), box("two", 0, 0, label="pallet"), box("desk", 0, 3))
    assert [answer.object["id"] for answer in model.ground_many(scene, ["the crate", "the pallet"])] == ["one", "two"]


def test_a_scored_label_is_evidence_and_a_plain_one_is_certain(model):
    def status(**score):
        objects = larc.generate_room(0).to_dict()["objects"]
        bed = next(item for item in objects if item["label"] == "bed")
        bed |= {"label": "table", **score}
        answer = model.ground(room(*objects), "the bed")
        return answer.status, answer.ranking[0]["id"] == bed["id"]

    assert status() == ("not_found", True)
    assert status(score=0.3) == ("ambiguous", True)


def test_labels_and_colours_may_be_missing_for_some_objects(bundled):
    objects = larc.generate_room(0).to_dict()["objects"]
    bed = next(item for item in objects if item["label"] == "bed")
    del bed["label"], bed["color"]
    assert bundled.ground(room(*objects), "the bed").object["id"] == bed["id"]


def test_a_floor_of_a_building(model):
    objects = [
        item | {"id": f"{index} {item['id']}", "center": [item["center"][0] + 9 * index, *item["center"][1:]]}
        for index in range(30)
        for item in larc.generate_room(index).to_dict()["objects"]
    ]
    scene = room(*objects, box("piano", 400, 0), box("chair meant", 330, 0), box("harp", 300, 0))
    texts = ["the chair closest to the piano", "the chair between the piano and the harp"]
    assert [answer.object["id"] for answer in model.ground_many(scene, texts)] == ["chair meant"] * 2


def test_bad_arguments_raise_larc_errors(model):
    for call, cause in (
        (lambda: model.ground(ROW, ""), "empty"),
        (lambda: model.ground(ROW, None), "must be text"),
        (lambda: model.ground({"objects": []}, "the chair"), "Scene.from_dict"),
        (lambda: model.ground_many(ROW, "the chair"), "list of sentences"),
        (lambda: model.ground_many(ROW, ["the chair", " "]), r"texts\[1\]"),
    ):
        with pytest.raises(larc.LarcError, match=cause):
            call()
