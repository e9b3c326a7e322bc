"""Comparisons, counts and turns of phrase. Above all, no word that decides the answer may vanish."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from test_truth import BLUE, FLAT, MUG, OBJECTS, REGIONS, WHITE, thing

import larc

MORE = [
    thing("mug_white", "mug", 2.4, 1.8, MUG, 0.75, color=WHITE, state="clean"),
    thing("lamp_on", "lamp", 7.7, 0.3, (0.3, 0.3, 1.6), state="on", brand="Anglepoise"),
    thing("lamp_off", "lamp", 0.3, 3.6, (0.2, 0.2, 0.5), state="off", brand="Philips"),
    thing("board", "whiteboard", 8, 2, (0.04, 1.2, 0.9), 1),
    thing("pen", "marker", 7.4, 2.4, (0.12, 0.02, 0.02), 0.75, color=BLUE),
    thing("locker_2", "locker", 1.5, 3.8, (0.4, 0.4, 1.5), number=2),
    thing("locker_4", "locker", 2, 3.8, (0.4, 0.4, 1.5), number=4),
]
HOME = larc.Scene.from_dict({"objects": OBJECTS + MORE, "regions": REGIONS})
SPEAKER = {"viewer": (6, 2), "heading": (0, 1)}


def rows(table):
    return [line.strip().split(" => ") for line in table.strip().splitlines()]


@pytest.mark.parametrize(
    ("text", "meant"),
    rows("""
    the lamp that is taller than the desk => lamp_on
    the lamp that is not as tall as the desk => lamp_off
    the book higher up than the laptop => book_top
    the chair as tall as the desk, in the study => chair_c
    the mug with the same colour as the couch => mug_blue
    the book of a different color from Ann's mug => book_top
    everything taller than the fridge => shelf door
    the trash can closest to the kitchen => bin_k
    the lamp far from the kitchen => lamp_on
    the crate with at least one ball in it => crate_full
    the chair between me and the desk => chair_c
    the mug that is neither red, white nor green => mug_blue
    the book that is yellow, green or purple => book_top
    bring a book, any colour but green => book_low
    switch off whichever lamp is on => lamp_on
    the lamp that has been left on => lamp_on
    wash whichever mug's dirty => mug_red
    the mug that needs washing => mug_red
    get me a mug, as long as it is blue => mug_blue
    bring every mug but Ann's => mug_blue mug_white
    all the mugs bar the white one => mug_red mug_blue
    pick up any books on the shelf => book_low book_top
    take the lamps away, both of them => lamp_on lamp_off
    the mugs and the books => mug_red mug_blue mug_white book_low book_top
    the mug that doesn't belong to Ann or Tom => mug_white
    Tom wants his mug => mug_blue
    get the second nearest mug to the fridge => mug_white
    have we got anything to write on the whiteboard with? Bring it => pen
    leave the Philips alone and take the other lamp => lamp_on
    I'd rather have the green book than the red => book_top
    go to the white bored => board
    open locker for => locker_4
    close locker 2 => locker_2
    some of the mugs are clean, put them away => mug_blue mug_white
    A mug is dirty. Wash it. => mug_red
    wash all the mugs if they're dirty => mug_red
    dust the lamps, ignore the Anglepoise => lamp_off
    One of the lamps is on. Switch it off. => lamp_on
    one of the mugs is dirty, so wash it => mug_red
    somebody left the lamp on, turn it off => lamp_on
    the lamp that is taller than the one in the kitchen => lamp_on
    To keep milk cold, put it in this. => fridge
    the door with "B2" written on it => door
    clean whatever mug is on the desk => mug_blue
    get a book, make it green => book_top
    get the mug, sorry, Tom's => mug_blue
    get a mug only if it is white => mug_white
    turn off the lamps left on => lamp_on
    bring all the mugs minus the red one => mug_white mug_blue
    the mug within a 1 m radius of the laptop => mug_blue
    that mug right there on the desk => mug_blue
    Imagine I am sitting on the couch, which lamp is closest? => lamp_on
    """),
)
def test_the_words_that_decide_are_heard(model, text, meant):
    answer = model.ground(HOME, text, **SPEAKER)
    assert (answer.status, set(answer.ids)) == ("found", set(meant.split())), answer.program


@pytest.mark.parametrize(
    ("text", "reason"),
    rows("""
    the chair that is taller than the fridge => no chair is taller than the refrigerator
    the mug with the same colour as the green chair => no mug is the same color as the green chair
    the crate with more than two balls in it => no crate has at least 3 balls
    the desk without a laptop => every desk has the laptop
    the couch that is third from the left => no couch is third from the left
    the pink book => no book is pink
    """),
)
def test_a_false_condition_is_told_in_plain_words(model, text, reason):
    answer = model.ground(HOME, text)
    assert answer.status == "not_found"
    assert answer.reason.partition(";")[0].replace("fridge", "refrigerator") == reason


@pytest.mark.parametrize(
    "text",
    [
        "the banana that is softer than the couch",
        "the banana with the same shape as the ball",
        "the desk with more than twenty mugs",
        "bring all but one of the mugs",
        "I hate dirty things, so get me a mug",
        "I am in a hurry, so get me something",
    ],
)
def test_what_cannot_be_checked_is_not_found_for_certain(model, text):
    assert model.ground(HOME, text).status == "ambiguous"


@pytest.mark.parametrize(
    ("said", "action", "meant"),
    [
        (["open locker 2", "close it"], "close", "locker_2"),
        (["wash the red mug", "same again but blue"], "wash", "mug_blue"),
        (["wash the mug", "whichever is closest to the laptop"], "wash", "mug_blue"),
        (["dust the Philips", "no, the other one"], "dust", "lamp_on"),
    ],
)
def test_follow_ups(model, said, action, meant):
    talk = model.conversation(HOME)
    answer = [talk.ground(text) for text in said][-1]
    assert (answer.status, answer.action, answer.ids) == ("found", action, [meant])


@pytest.mark.parametrize(
    "text",
    ["stay away from the desk", "I no longer want the banana", "no need for the laptop", "bring none of the books"],
)
def test_what_is_declined_is_not_found(model, text):
    assert model.ground(HOME, text).status == "not_found"


def test_a_count_is_asked_again(model):
    talk = model.conversation(HOME)
    said = ("how many mugs are there?", "and books?", "what about pianos?")
    assert [talk.ground(text).value for text in said] == [3, 2, 0]


def test_a_place_may_come_before_its_verb(model):
    answer = model.ground(HOME, "on the couch, put Ann's mug")
    assert (answer.ids, answer.destination["id"]) == (["mug_red"], "couch")


def test_a_word_that_is_a_verb_too_may_name_a_thing():
    assert str(larc.parse("Switch")) == "filter(scene(), switch)"


def test_a_question_hedges_a_landmark_that_has_no_label(model):
    objects = [item if item["label"] == "trash can" else item | {"label": None} for item in OBJECTS]
    question = model.ground(larc.Scene.from_dict({"objects": objects}), "the trash can").question
    assert "what looks like the" in question


@settings(max_examples=40)
@given(
    st.sampled_from(["the chair", "all the chairs", "the chair that is not"]),
    st.sampled_from(
        [
            "taller than",
            "as wide as",
            "the same colour as",
            "near",
            "with at most two",
            "with the most",
            "between me and",
        ]
    ),
    st.sampled_from(["the desk", "books", "the kitchen", "the piano", "me"]),
)
def test_a_condition_prints_as_a_program_that_means_the_same(model, start, relation, end):
    answer = model.ground(FLAT, f"{start} {relation} {end}", **SPEAKER)
    again = model.ground(FLAT, str(answer.program), **SPEAKER)
    own = [step for step in answer.trace if step["op"] != "second_opinion"]  # which needs words
    assert (str(again.program), again.trace) == (str(answer.program), own)
