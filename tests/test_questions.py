import json
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

import larc

RED, BLUE, BROWN, WHITE = [200, 30, 30], [30, 60, 190], [120, 80, 45], [240, 240, 240]


def box(object_id, label, center, size, **fields):
    return {"id": object_id, "label": label, "center": center, "size": size, **fields}


FLAT = {
    "regions": [
        {"name": "Kitchen", "polygon": [[0, 0], [4, 0], [4, 4], [0, 4]]},
        {"name": "study", "polygon": [[4, 0], [9, 0], [9, 4], [4, 4]]},
    ],
    "objects": [
        box("table", "table", [2, 2, 0.375], [1.4, 0.8, 0.75], color=BROWN, material="Oak"),
        box("fridge", "refrigerator", [0.4, 0.4, 0.9], [0.7, 0.7, 1.8], color=WHITE, brand="Bosch", weight_kg=60),
        box("mug1", "mug", [1.6, 2, 0.8], [0.1, 0.1, 0.1], color=RED, state="dirty", owner="Tom"),
        box("mug2", "mug", [2.4, 2, 0.8], [0.1, 0.1, 0.1], color=RED, state="clean", owner="Anna"),
        box("chair1", "chair", [1.6, 1.3, 0.45], [0.45, 0.45, 0.9], color=BROWN),
        box("chair2", "chair", [2.4, 2.7, 0.45], [0.45, 0.45, 0.9], color=BROWN),
        box("desk", "desk", [6, 3.5, 0.375], [1.6, 0.7, 0.75], color=WHITE, front=[0, -1]),
        box("mug3", "mug", [5.5, 3.5, 0.8], [0.1, 0.1, 0.1], color=BLUE, contents="tea"),
        box("lamp", "lamp", [6.6, 3.6, 1], [0.2, 0.2, 0.5], color=WHITE, state="on"),
        box("couch", "couch", [6, 0.5, 0.4], [2, 0.9, 0.8], color=BLUE),
        box("laptop", "laptop", [6.3, 0.5, 0.82], [0.35, 0.25, 0.03]),
        box("door", "door", [8.95, 2, 1], [0.1, 0.9, 2], color=WHITE, state="closed"),
        box("bin", "trash can", [4.5, 2, 0.2], [0.3, 0.3, 0.4]),
    ],
}
AT_THE_DESK = {"viewer": (6, 2), "heading": (0, 1)}


@pytest.fixture(scope="module")
def flat():
    return larc.Scene.from_dict(FLAT)


VALUES = {
    "how many mugs are there": 3,
    "How many mugs are on the desk?": 1,
    "count the chairs in the kitchen": 2,
    "um could you tell me how many red mugs there are": 2,
    "how many mugs does Tom have": 1,
    "how many lamps are on": 1,
    "how many rooms are there": 2,
    "how many pianos do we have": 0,
    "is there a lamp on the desk": True,
    "are there any mugs on the couch?": False,
    "are there more mugs than chairs": True,
    "are there at least four mugs": False,
    "does the desk have a lamp on it": True,
    "is the laptop in the kitchen": False,
    "is the lamp on": True,
    "is the lamp in the study switched off": False,
    "check if the door is open": False,
    "is the mug on the desk blue": True,
    "is the laptop on the couch?": True,
    "is the dirty mug Tom's": True,
    "is the fridge taller than the desk": True,
    "is the mug on the desk the same colour as the couch": True,
    "is the door open or closed": "closed",
    "is the laptop on the desk or the couch": "couch",
    "is the number of mugs odd or even": "odd",
    "which is longer, the table or the couch?": "couch",
    "what is on the couch": "laptop",
    "what is on the fridge": "nothing",
    "what is the lamp standing on": "desk",
    "what's in the blue mug": "tea",
    "where is the laptop": "on the couch in the study",
    "which room is the fridge in": "kitchen",
    "whose is the dirty mug": "tom",
    "who does the clean mug belong to": "anna",
    "what colour is the mug on the desk": "blue",
    "what color are the chairs": "brown",
    "what is the table made of": "oak",
    "what brand is the fridge": "bosch",
    "what's the state of the door": "closed",
    "how much does the fridge weigh": 60,
    "how tall is the fridge": 1.8,
    "how many metres long is the couch": 2.0,
    "what is the area of the study": 20.0,
    "the fridge is what colour": "white",
    "is the table made of wood": True,
    "is the fridge over 1.5 m tall": True,
    "is the couch closer to the desk than the fridge": True,
    "are all the mugs clean": False,
    "are the mugs in the kitchen all red": True,
    "how many mugs are in the building": 3,
    "how wide is the desk": 1.6,
    "how far is the couch from the desk": 2.2,
    "what is the distance between the desk and the couch": 2.2,
}
FROM_THE_DESK = {
    "what is behind me": "couch",
    "what is at my 3 o'clock": "door",
    "what is behind me that I can sit on": "couch",
    "which way is the door": "right",
    "which way should I go if I want to throw something away": "left",
    "is the door on my left or my right": "right",
    "can I see the couch": False,
    "can I see the couch if I turn around": True,
    "can I reach the door without moving": False,
    "which is closer to me, the door or the desk": "desk",
    "how far away is the desk": 1.15,
    "which room am I in": "study",
    "am I in the kitchen": False,
    "how many mugs are in this room": 1,
}


@pytest.mark.parametrize(("text", "value"), [*VALUES.items(), *FROM_THE_DESK.items()])
def test_a_question_has_its_value(model, flat, text, value):
    answer = model.ground(flat, text, **(AT_THE_DESK if text in FROM_THE_DESK else {}))
    assert (type(answer.value), answer.value) == (type(value), pytest.approx(value))
    assert answer.trace[-1]["value"] == answer.value
    again = model.ground(flat, answer.program, **(AT_THE_DESK if text in FROM_THE_DESK else {}))
    assert (again.program, again.value, again.ids) == (answer.program, answer.value, answer.ids)


@pytest.mark.parametrize(
    ("text", "status", "ids"),
    [
        ("is there a piano", "not_found", []),
        ("how many mugs are on the couch", "not_found", []),
        ("how many mugs are in the kitchen", "found", ["mug1", "mug2"]),
        ("what is on the desk", "found", ["lamp", "mug3"]),
        ("where is the laptop", "found", ["laptop"]),
        ("is the laptop in the kitchen", "found", ["laptop"]),
        ("which is longer, the table or the couch", "found", ["couch"]),
    ],
)
def test_the_status_is_about_the_objects(model, flat, text, status, ids):
    answer = model.ground(flat, text)
    assert (answer.status, sorted(answer.ids)) == (status, ids)
    assert answer.ids[:1] in ([], [answer.ranking[0]["id"]])


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("whose is the laptop", "owner"),
        ("what colour is the laptop", "color"),
        ("what colour is the mug", "several"),
        ("is the mug in the kitchen", "some"),
        ("what colour is the piano", "no piano"),
        ("is the piano in the kitchen", "no piano"),
        ("is the couch comfortable", "comfortable"),
        ("is the laptop Tom's", "tom"),
        ("how many mugs are in here", "position"),
        ("how many legs does the table have", "legs"),
        ("is the blue mug dirty", "dirty"),
        ("how many wobbly chairs are there", "wobbly"),
        ("what is behind me", "position"),
        ("how many chairs are on my left", "position"),
        ("which way is the door", "position"),
        ("why is the door closed?", "kind of question"),
    ],
)
def test_what_the_scene_cannot_tell_has_a_reason_and_no_value(model, flat, text, reason):
    answer = model.ground(flat, text)
    assert answer.value is None
    assert reason in answer.reason


def test_contenders_that_agree_give_their_value(model, flat):
    answer = model.ground(flat, "what colour is the mug on the table")
    assert (answer.status, answer.value) == ("ambiguous", "red")


def test_a_description_in_the_form_of_a_question_keeps_its_ranking(model, flat):
    asked, said = model.ground_many(flat, ["Which chair is closest to the fridge?", "the chair closest to the fridge"])
    assert (asked.ranking, asked.program, asked.value) == (said.ranking, said.program, "chair")
    assert model.ground(flat, "which mug is on the desk").value == "blue mug"


@pytest.mark.parametrize(
    "text",
    ["can you bring me the laptop?", "where is the laptop? bring it to me", "is it possible to bring me the laptop?"],
)
def test_a_request_is_no_question(model, flat, text):
    answer = model.ground(flat, text)
    assert (answer.ids, answer.action, answer.value, answer.reason) == (["laptop"], "bring", None, None)


@pytest.mark.parametrize("text", ["is there left", "is there no", "how many", "how far is", "what is the of"])
def test_half_a_question_has_no_value(model, flat, text):
    with suppress(larc.LarcError):
        assert model.ground(flat, text).value is None


@pytest.mark.parametrize("text", ["Have your back to the desk and look at the couch.", "see the front of the couch"])
def test_a_description_with_a_viewpoint_is_no_question(model, flat, text):
    answer = model.ground(flat, text)
    assert (answer.value, "value" in answer.trace[-1]) == (None, False)


def test_a_conversation_takes_questions(model, flat):
    talk = model.conversation(flat)
    assert talk.ground("what is on the couch").value == "laptop"
    assert talk.ground("which room is it in").value == "study"
    assert talk.ground("how many mugs are there").value == 3
    assert talk.ground("how many of them are red").value == 2


def test_a_reply_settles_the_subject_of_a_question(model, flat):
    talk = model.conversation(flat)
    asked = talk.ground("what colour is the mug")
    assert (asked.value, bool(asked.question)) == (None, True)
    assert talk.ground("the one on the desk").value == "blue"
    assert talk.ground("what about the fridge?").value == "white"
    assert talk.ground("is the mug in the kitchen").value is None
    assert talk.ground("the blue one").value is False
    assert talk.ground("what about the fridge").value is True


def test_a_count_is_not_summed_over_the_anchors_that_may_be_meant(model, flat):
    scene = flat.updated(objects=[{"id": "desk", "label": "table"}])
    assert model.ground(scene, "how many mugs are on the table").value is None
    assert model.ground(scene, "how many mugs are on the tables").value == 3


@pytest.mark.parametrize(
    "program", ["filter(count(scene()), red)", "not(scene())", "count(count(scene()))", "not(number(2))"]
)
def test_a_program_that_mixes_values_and_objects_is_refused(program):
    with pytest.raises(larc.LarcError, match="program"):
        larc.parse(program)


WORDS = [*" ".join([*VALUES, *FROM_THE_DESK]).split(), "?", ",", "not", "it", "or"]


@given(st.sampled_from([*VALUES, *FROM_THE_DESK]), st.data())
def test_a_garbled_question_is_answered_or_refused(model, flat, text, data):
    words = text.split()
    start = data.draw(st.integers(1, len(words)))
    words[start : data.draw(st.integers(start, len(words)))] = data.draw(st.lists(st.sampled_from(WORDS), max_size=3))
    try:
        answer = model.ground(flat, " ".join(words), **AT_THE_DESK)
    except larc.LarcError:
        return
    assert str(larc.parse(answer.program)) == answer.program
    assert json.loads(json.dumps(answer.to_dict()))["value"] == answer.value


def test_ask_prints_the_value(run, tmp_path):
    path = tmp_path / "flat.json"
    path.write_text(json.dumps(FLAT))
    assert run("ask", path, "how many mugs are there") == (0, "3\n", "")
    assert run("ask", path, "is there a piano") == (0, "no\n", "")
    assert run("ask", path, "which way is the door", "--viewer", "6,2", "--heading", "0,1")[1] == "right\n"
    assert json.loads(run("ask", path, "how tall is the fridge", "--json")[1])["value"] == 1.8
    code, out, error = run("ask", path, "whose is the laptop")
    assert (code, out, "owner" in error) == (1, "", True)
    assert run("parse", "how many mugs are there")[1] == "count(quantify(filter(scene(), mugs), all))\n"
    assert "value: 3" in run("ground", path, "how many mugs are there")[1]
