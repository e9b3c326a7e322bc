"""Follow-ups, and the question that an ambiguous answer carries."""

import gc
import weakref

import pytest
from rooms import box, flat, room

import larc

FLAT = flat()


def last(model, *texts, scene=FLAT):
    talk = model.conversation(scene)
    return [talk.ground(text) for text in texts][-1]


def changed(scene, **objects):
    """With those objects' fields changed; None removes one."""
    fields = {name.replace("_", " "): its for name, its in objects.items()}
    kept = [item for item in scene.to_dict()["objects"] if fields.get(item["id"], {}) is not None]
    return larc.Scene.from_dict({"objects": [item | fields.get(item["id"], {}) for item in kept]})


@pytest.mark.parametrize(
    "reply",
    [
        "the blue one",
        "blue",
        "the blue mug",
        "the study one",
        "Tom's",
        "on the desk",
        "the desk one",
        "not the red one",
    ],
)
def test_a_reply_settles_the_object_and_keeps_the_command(model, reply):
    answer = last(model, "put the mug on the shelf", reply)
    assert (answer.status, answer.ids, answer.action) == ("found", ["mug blue"], "put")
    assert (answer.destination["id"], answer.question) == ("shelf", None)


def test_a_reply_may_count_or_not_care(model):
    asked = model.ground(FLAT, "get the mug")
    colours = [its.split()[1] for its in asked.contenders]
    assert asked.question == "The {} one, or the {} one?".format(*colours)
    assert last(model, "get the mug", "the second").ids == asked.contenders[1:]
    assert set(last(model, "get the mug", "both").ids) == set(asked.contenders)
    either = last(model, "get the mug", "either will do")
    assert (either.status, len(either.ids)) == ("found", 1)
    assert last(model, "get the mug", "the green one").status == "not_found"
    assert last(model, "get the mug", "never mind").status == "not_found"


def test_every_choice_in_a_question_settles_it(model):
    chairs = [box(f"chair {number}", 1.2 * number, 0) for number in range(6)]
    scene = room(*chairs, box("lamp", -1, 0), box("plant", 3.7, 1.5))
    asked = model.ground(scene, "the chair")
    choices = asked.question.removesuffix("?").replace(", or ", ", ").split(", ")
    assert [last(model, "the chair", its, scene=scene).ids for its in choices] == [[its] for its in asked.contenders]
    for choice, meant in zip(choices, asked.contenders, strict=True):  # each is true, and not only a tag
        assert model.ground(scene, choice.replace("one", "chair")).ids == [meant]


def test_an_ambiguous_destination_is_asked_about(model):
    asked = model.ground(FLAT, "put the remote on the book")
    assert (asked.status, asked.destination["status"]) == ("found", "ambiguous")
    assert asked.question.startswith("Where to: ")
    answer = last(model, "put the remote on the book", "the green one")
    assert (answer.ids, answer.destination) == (["remote"], {"relation": "on", "id": "book green", "status": "found"})


@pytest.mark.parametrize(
    ("texts", "meant"),
    [
        (["the red mug", "no, the other one"], ["mug blue"]),
        (["the red mug", "not that one"], ["mug blue"]),
        (["the red mug", "the other one", "no the other one"], ["mug red"]),
        (["the red mug", "what about the blue one"], ["mug blue"]),
        (["the red mug", "not that one, the one on the desk"], ["mug blue"]),
        (["the lamp", "the mug next to it"], ["mug blue"]),
        (["the red mug", "the desk with a lamp on it"], ["desk"]),
        (["all the books", "the green one", "pick it up"], ["book green"]),
        (["go to the kitchen", "get the mug"], ["mug red"]),
    ],
)
def test_a_follow_up_leans_on_what_went_before(model, texts, meant):
    answer = last(model, *texts)
    assert (answer.status, answer.ids) == ("found", meant)


@pytest.mark.parametrize(
    ("text", "meant", "place"),
    [
        ("now put it on the shelf", "remote", "shelf"),
        ("no, on the counter", "remote", "counter"),
        ("no, the counter", "remote", "counter"),
        ("no, the bowl", "bowl", "desk"),
        ("put the bowl there too", "bowl", "desk"),
    ],
)
def test_a_follow_up_may_change_either_end_of_a_command(model, text, meant, place):
    answer = last(model, "put the remote on the desk", text)
    assert (answer.action, answer.ids, answer.destination["id"]) == ("put", [meant], place)


def test_a_reply_keeps_the_other_steps(model):
    steps = last(model, "wash the mug, put it on the shelf and close the window", "the red one").steps
    assert [(its["action"], *its["ids"]) for its in steps] == [
        ("wash", "mug red"),
        ("put", "mug red"),
        ("close", "window"),
    ]


def test_it_is_no_surer_than_what_it_stands_for(model):
    assert last(model, "the mug", "pick it up").status == "ambiguous"
    assert last(model, "the piano", "pick it up").status == "not_found"


def test_objects_are_followed_as_they_move_or_vanish(model):
    talk = model.conversation(FLAT)
    talk.ground("the mug on the counter")
    talk.scene = changed(FLAT, mug_red={"center": [4.5, 3.5, 0.55]})
    assert talk.ground("pick it up").object["center"] == [4.5, 3.5, 0.55]
    talk.scene = changed(FLAT, mug_red=None)
    assert talk.ground("put it on the desk").status == "not_found"

    talk.scene = FLAT
    asked = talk.ground("get the mug")
    talk.scene = changed(FLAT, **{asked.contenders[0]: None})
    assert talk.ground("the first").status == "not_found"


def test_a_bad_sentence_and_other_conversations_change_nothing(model):
    talk = model.conversation(FLAT)
    talk.ground("the red mug")
    with pytest.raises(larc.LarcError, match="empty"):
        talk.ground("")
    assert model.conversation(FLAT).ground("wash it").status == model.ground(FLAT, "wash it").status == "not_found"
    assert talk.ground("wash it").ids == ["mug red"]


def test_a_question_does_not_need_the_model():
    model = larc.load()
    answer, alive = model.ground(FLAT, "the mug"), weakref.ref(model.network)
    del model
    gc.collect()
    assert (alive(), "red one" in answer.question) == (None, True)


def test_a_whole_description_of_another_object_is_no_reply(model):
    scene, text = larc.generate_room(2), "the chair closest to the window"
    talk = model.conversation(scene)
    assert talk.ground("the chair near the door").status == "ambiguous"
    assert talk.ground(text).ids == model.ground(scene, text).ids == [4]
