import pytest
from frames import sweep
from rooms import box, room, walled

import larc

# The sofa faces south.
COMPASS = walled(
    box("sofa", 4, 3, (1.8, 0.9, 0.8), front=[0, -1]),
    box("lamp north", 4, 4.6),
    box("lamp south", 4, 1.4),
    box("lamp east", 5.8, 3),
    box("lamp west", 2.2, 3),
    box("window", 4, 5.98, (1.4, 0.1, 1.2), 0.9),
    box("door", 7.98, 3, (0.1, 0.9, 2.0)),
)
NORTH, EAST = (4, 9), (11, 3, 1.6)


@pytest.mark.parametrize(
    ("text", "options", "meant", "frame"),
    [
        ("the lamp left of the sofa", {}, "west", "viewer"),
        ("the lamp in front of the sofa", {}, "south", "intrinsic"),
        ("the lamp on the sofa's left", {}, "east", "intrinsic"),
        ("the lamp left of the sofa", {"frame": "intrinsic", "viewer": EAST}, "east", "intrinsic"),
        ("the lamp left of the sofa", {"viewer": NORTH}, "east", "viewer"),
        ("the lamp in front of the sofa", {"viewer": NORTH}, "north", "viewer"),
        ("the lamp in front of the sofa", {"viewer": NORTH, "convention": "translated"}, "south", "viewer"),
        ("the lamp left of the sofa", {"viewer": NORTH, "convention": "rotated"}, "west", "viewer"),
        ("the lamp to your left of the sofa", {"viewer": NORTH, "addressee": EAST}, "south", "addressee"),
        ("the lamp on your left", {"viewer": NORTH, "addressee": EAST}, "south", "addressee"),
        ("the lamp on my left", {"viewer": NORTH, "addressee": EAST}, "east", "viewer"),
        ("facing the window, the lamp to the right of the sofa", {}, "east", "viewer"),
        ("facing the door, the lamp to the right of the sofa", {}, "south", "viewer"),
        ("from the door, the lamp to the right of the sofa", {}, "north", "viewer"),
        ("the lamp behind the sofa, as seen from the door", {}, "west", "viewer"),
        ("the lamp closest to the door", {"viewer": NORTH}, "east", None),
    ],
)
def test_whose_left(model, text, options, meant, frame):
    answer = model.ground(COMPASS, text, **options)
    assert (answer.object["id"], answer.frame) == (f"lamp {meant}", frame)


def test_nothing_on_the_stated_side_is_not_found(model):
    scene = room(box("sofa", 0, 0), box("lamp", 2, 0))
    statuses = [
        model.ground(scene, f"the lamp {side} of the sofa", viewer=(0, -5)).status for side in ("right", "left")
    ]
    assert statuses == ["found", "not_found"]


def test_the_sweep_is_right_in_every_frame(bundled):
    assert {share for figures in sweep(bundled).values() for share in figures.values()} == {1.0}


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"frame": "mine"}, "frame must be one of"),
        ({"frame": "viewer"}, "needs the viewer's position"),
        ({"frame": "addressee"}, "needs the addressee's position"),
        ({"viewer": (1, float("nan"))}, "2 or 3 finite numbers"),
    ],
)
def test_a_frame_that_cannot_be_used_is_refused(model, options, cause):
    with pytest.raises(larc.LarcError, match=cause):
        model.ground(COMPASS, "the lamp left of the sofa", **options)
