"""Descriptions as people give them: with a place to stand, landmarks, asides, and the thing itself named late."""

import pytest
from rooms import CHAIR, box, room
from test_wordings import rows

import larc

TABLE, LAMP = (1.2, 0.8, 0.75), (0.3, 0.3, 1.5)
LOUNGE = room(
    box("door", 0, 1, (0.1, 0.9, 2)),
    box("window", 8, 1, (0.1, 1.2, 1.2), 0.9),
    box("couch", 4, 5.5, (2, 0.9, 0.8), front=[0, -1, 0]),
    box("lamp west", 2.7, 5.5, LAMP),
    box("lamp east", 5.3, 5.5, LAMP),
    box("picture west", 3.4, 6, (0.5, 0.04, 0.4), 1.4),
    box("picture east", 4.6, 6, (0.5, 0.04, 0.4), 1.4),
    box("table", 4, 1, TABLE),
    box("chair west", 3.1, 1, CHAIR),
    box("chair east", 4.9, 1, CHAIR),
    box("plant west", 0.5, 2, (0.4, 0.4, 0.9)),
    box("plant east", 7.5, 2, (0.4, 0.4, 0.9)),
    box("shoes west", 0.6, 0.3, (0.3, 0.25, 0.1)),
    box("shoes east", 7.2, 0.3, (0.3, 0.25, 0.1)),
)


@pytest.fixture(scope="module")
def model():
    return larc.load()


@pytest.mark.parametrize(
    ("text", "meant"),
    rows("""
    Face the couch and look at the picture on the right => picture east
    Orient yourself so the door is on your left. The lamp you want is nearest the window. => lamp east
    With the window on the right, facing the couch, it is the lamp on the left => lamp west
    if your facing the couch it is the picture on the left => picture west
    the couch with lamps, you want the picture closest to the door => picture west
    There is a table. The correct chair is closest to the window. => chair east
    There is a table in the room. It is the chair closest to the door. => chair west
    It is not the plant by the door, it is the other one => plant east
    of the shoes, the pair nearest the window => shoes east
    the plant across the room from the door => plant east
    the plant on the opposite side of the room from the window => plant west
    the plant on the side of the room with the window => plant east
    the chair on the other side of the table from the door => chair east
    the chair at the table closest to the window => chair east
    the lamp by the couch farthest from the door => lamp east
    the plant farthermost from the window => plant west
    the plant by the floor-to-ceiling window => plant east
    the pop-up chair nearest the door => chair west
    the couch with two pictures, the picture nearest the window => picture east
    If the window is far away, this lamp is the closest to the door => lamp west
    the lamp on the left if you are sitting at the table => lamp west
    Facing the couch, door on the left, the lamp nearest the window => lamp east
    the antique looking lamp nearest the door => lamp west
    """),
)
def test_the_thing_meant_comes_first(model, text, meant):
    assert model.ground(LOUNGE, text).best == meant


def test_what_is_not_wanted_leaves_the_rest_of_its_kind_and_nothing_to_act_on(model):
    answer = model.ground(LOUNGE, "Not the plant by the door")
    assert (answer.status, answer.best) == ("not_found", "plant east")


def test_a_number_in_a_name_counts_nothing(model):
    assert not model.ground(LOUNGE, "the picture above the three seater couch closest to the door").unmet


def test_a_bearing_that_is_not_used_is_reported(model):
    answer = model.ground(LOUNGE, "With the door on your left, choose the lamp")
    assert (answer.status, answer.ignored) == ("ambiguous", ["With the door on your left"])


def test_a_trailing_superlative_stays_with_an_anchor_that_has_rivals(model):
    scene = room(
        box("door", 0, 0, (0.1, 0.9, 2)),
        box("table near", 2, 0, TABLE),
        box("table far", 6, 0, TABLE),
        box("mug west", 1.6, 0, (0.1, 0.1, 0.1), 0.75),
        box("mug east", 2.4, 0, (0.1, 0.1, 0.1), 0.75),
    )
    assert model.ground(scene, "the mug on the table closest to the door").status == "ambiguous"


def test_a_chair_counts_for_the_table_that_it_touches(model):
    chairs = [box(f"chair {x} {y}", x, y) for x, y in ((0, 0.7), (0, -0.7), (1.5, 0.7), (1.5, -0.7), (2.4, 0))]
    scene = room(box("table small", 0, 0, TABLE), box("table large", 1.5, 0, TABLE), *chairs)
    answer = model.ground(scene, "the table with two chairs")
    assert (answer.status, answer.best) == ("found", "table small")


@pytest.mark.parametrize(
    ("text", "plainly"),
    rows("""
    the rolled up towel on the bed => the rolled towel on the bed
    the all white monitor => the white monitor
    the table with a few things on it => the table with something on it
    the bin next to the desk and blue chair => the bin next to the desk and the blue chair
    the printer by the bin with a blue lid on it => the printer by the bin
    if your back is against the door, it is the left bed => with your back to the door, it is the left bed
    the second desk from left to right => the second desk from the left
    the chair on one side of the table => the chair on the side of the table
    the third door away from the sink => the third closest door to the sink
    the bin by the three drawer cabinet => the bin by the cabinet
    the closet to the left of the bed => the closet on the left of the bed
    he cabinet by the bed => the cabinet by the bed
    the bed near a wall of windows => the bed near the windows
    the wall mounted light => the light on the wall
    it is a desk. there is something white on it => the desk with something white on it
    the window with a couch with pillows under it => the window above a couch with pillows
    the rug with red, black, and blue stars => the rug with red black blue stars
    above this desk is a poster => the desk below a poster
    """),
)
def test_a_wording_reads_as_its_plain_form(text, plainly):
    assert larc.parse(text) == larc.parse(plainly)


def test_an_exclusion_that_cannot_be_checked_is_asked_about(model):
    assert model.ground(LOUNGE, "the chair, not the wobbly chair").status == "ambiguous"


def test_a_way_to_move_something_does_not_say_which(model):
    assert model.ground(LOUNGE, "move the chair from left to right").status == "ambiguous"
