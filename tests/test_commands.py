"""Commands and speech, in a small flat."""

import json
import pickle
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from rooms import flat

import larc

FLAT = flat()


def where(answer):
    return answer.destination and (answer.destination["relation"], answer.destination["id"])


@pytest.mark.parametrize(
    ("text", "action", "meant"),
    [
        ("pass me the remote", "pass", "remote"),
        ("microwave the bowl", "microwave", "bowl"),
        ("Pick the remote up off the table.", "pick up", "remote"),
        ("switch on the lamp", "switch on", "lamp"),
        ("turn the lamp off", "turn off", "lamp"),
        ("would you mind watering the plant", "water", "plant"),
        ("i'm freezing close the window", "close", "window"),
        ("close the window the baby is sleeping", "close", "window"),
        ("the lamp is too bright, could you dim it", "dim", "lamp"),
        ("i left my mug on the desk can you fetch it", "fetch", "mug blue"),
        ("get me the mug, it should be on the desk", "get", "mug blue"),
        ("get the mug from the kitchen", "get", "mug red"),
        ("go to the desk and grab the mug", "grab", "mug blue"),
        ("give the desk a wipe", "wipe", "desk"),
        ("wipe the desk with the sponge", "wipe", "desk"),
        ("the bowl needs washing", "wash", "bowl"),
        ("why don't you fetch the remote", "fetch", "remote"),
        ("find the red mug", "find", "mug red"),
        ("I need the remote", None, "remote"),
        ("the plant", None, "plant"),
    ],
)
def test_the_action_and_the_object_are_separate(model, text, action, meant):
    answer = model.ground(FLAT, text)
    assert (answer.status, answer.action, answer.ids, answer.destination) == ("found", action, [meant], None)


@pytest.mark.parametrize(
    ("text", "meant", "destination"),
    [
        ("put the remote on the desk", "remote", ("on", "desk")),
        ("carry the red mug over to the desk", "mug red", ("to", "desk")),
        ("put the book on the table on the shelf", "book red", ("on", "shelf")),
        ("put the remote on the desk in the study", "remote", ("on", "desk")),
        ("put the remote in the bowl on the counter", "remote", ("in", "bowl")),
        ("take the mug from the desk and put it next to the bowl", "mug blue", ("beside", "bowl")),
        ("put the remote to the left of the lamp", "remote", ("left", "lamp")),
        ("take the remote to the kitchen", "remote", ("to", "kitchen")),
        ("put the red mug in the bin", "mug red", ("in", "bin kitchen")),
        ("throw away the blue mug", "mug blue", ("in", "bin study")),
        ("put the red book on the book", "book red", ("on", "book green")),
        ("the remote goes on the shelf", "remote", ("on", "shelf")),
    ],
)
def test_the_room_settles_the_destination(model, text, meant, destination):
    answer = model.ground(FLAT, text)
    assert (answer.status, answer.ids, where(answer)) == ("found", [meant], destination)
    assert answer.destination["status"] == "found"


def test_the_object_and_the_destination_fail_apart(model):
    absent, nowhere = model.ground_many(FLAT, ["put the piano on the desk", "put the remote on the piano"])
    assert (absent.status, where(absent)) == ("not_found", ("on", "desk"))
    assert (nowhere.status, nowhere.destination) == ("found", {"relation": "on", "id": None, "status": "not_found"})


def test_steps_are_in_the_order_to_do_them(model):
    def steps(text):
        return [(step["action"], *step["ids"]) for step in model.ground(FLAT, text).steps]

    assert steps("go to the desk get the mug and put it on the table then close the window") == [
        ("go", "desk"),
        ("get", "mug blue"),
        ("put", "mug blue"),
        ("close", "window"),
    ]
    assert steps("put the bowl on the shelf after you wash it") == [("wash", "bowl"), ("put", "bowl")]
    both = model.ground(FLAT, "put the remote on the desk and the bowl on the shelf").steps
    assert [(*step["ids"], step["destination"]["id"]) for step in both] == [("remote", "desk"), ("bowl", "shelf")]


@pytest.mark.parametrize(
    "text",
    [
        "hey robot um can you like grab the uh the blue mug please",
        "get the blew mug",
        "get the mug next too the lamp",
        "get the mug on the counter no wait on the desk",
        "get the red mug sorry I mean the blue one",
        "get the red no blue mug",
        "get the red the blue mug",
        "get the remote, scratch that, get the blue mug",
        "don't take the red mug, take the other one",
        "not the red mug the blue one",
        "leave the red mug and bring any mug",
        "don't touch the lamp just get the mug next to it",
    ],
)
def test_what_was_meant_is_what_stands(model, text):
    answer = model.ground(FLAT, text)
    assert (answer.status, answer.ids) == ("found", ["mug blue"])


@pytest.mark.parametrize(
    "text",
    [
        "don't take the red mug",
        "please do not move the red mug",
        "not the red mug",
        "I don't want the red mug",
        "no need to bring the red mug",
        "bring me the red mug, actually never mind",
        "pick it up",
        "take the red mug from the desk",
        "somebody spilled tea by the desk, could you mop it up",
    ],
)
def test_nothing_is_found_where_nothing_that_is_there_is_asked_for(model, text):
    answer = model.ground(FLAT, text)
    assert (answer.status, answer.ids, answer.object) == ("not_found", [], None)


def test_phrases_point_at_the_words_as_typed(model):
    text = "uh, put the the read mug on the desk because I'm thirsty"
    answer = model.ground(FLAT, text)
    assert [(text[slice(*its["span"])], its["id"]) for its in answer.phrases] == [
        ("the read mug", "mug red"),
        ("the desk", "desk"),
    ]
    assert answer.ignored == ["because I'm thirsty"]


def test_parse_gives_the_objects_program():
    assert larc.parse("could you put the red mug on the desk") == larc.parse("the red mug")


def test_an_answer_to_a_command_is_plain_data(model):
    answer = model.ground(FLAT, "put the mug on the shelf")
    assert pickle.loads(pickle.dumps(answer)).question == answer.question
    assert json.loads(json.dumps(answer.to_dict())) == answer.to_dict()


WORDS = """
    put take go give turn leave throw find pick need don't not no wait sorry I mean can you please um and then , . it
    them one other the a that my red mug desk bowl kitchen on in to from off up with there is next after before for me
"""


@settings(max_examples=400)
@given(st.lists(st.lists(st.sampled_from(WORDS.split()), min_size=1, max_size=9).map(" ".join), min_size=1, max_size=2))
def test_any_words_get_an_answer_or_a_clear_error(model, texts):
    talk = model.conversation(FLAT)
    talk.ground("put the mug on the desk")
    for text in texts:
        for ground in (talk.ground, lambda text: model.ground(FLAT, text)):
            try:
                answer = ground(text)
            except larc.LarcError:
                continue
            assert bool(answer.ids) == (answer.status != "not_found")
            assert answer.question or answer.status != "ambiguous" or answer.value is not None
            assert all(text[slice(*its["span"])] == its["text"] for its in answer.phrases)


def test_the_command_line_prints_a_commands_parts(run, tmp_path):
    (tmp_path / "flat.json").write_text(json.dumps(FLAT.to_dict()))
    out = run("ground", tmp_path / "flat.json", "put the mug on the shelf")[1].splitlines()
    assert {"action: put", "destination: on shelf shelf"} <= set(out)
    assert any(line.startswith("question: The ") for line in out)
    for heading, meant in (("1,0", "bin kitchen"), ("-1,0", "bin study")):
        arguments = ("the bin behind me", "--viewer", "4,2", "--heading", heading, "--json")
        assert json.loads(run("ground", tmp_path / "flat.json", *arguments)[1])["ids"] == [meant]


def test_lines_of_json_carry_options_and_conversations(tmp_path):
    (tmp_path / "flat.json").write_text(json.dumps(FLAT.to_dict()))
    lines = [
        {"text": "the nearest mug", "viewer": [7, 1]},
        {"text": "wash the mug", "conversation": "a"},
        {"text": "wash it", "conversation": "b"},
        {"text": "the red one", "conversation": "a"},
        {"text": "the mug", "viwer": [0, 0]},
    ]
    said = "".join(json.dumps(line) + "\n" for line in lines) + "wash it\n"
    command = [sys.executable, "-m", "larc", "ground", tmp_path / "flat.json", "-"]
    replies = list(
        map(json.loads, subprocess.run(command, input=said, capture_output=True, text=True).stdout.splitlines())
    )
    assert [its["status"] for its in replies] == ["found", "ambiguous", "not_found", "found", "error", "not_found"]
    assert (replies[0]["ids"], replies[3]["ids"], replies[3]["action"]) == (["mug blue"], ["mug red"], "wash")
