"""Statuses where the boxes are a scan's, or the labels are poor."""

import pytest
from rooms import box, room, walled


def scanned(*objects):
    scene = walled(*objects)
    fields = (
        {"id": item.id, "centroid": item.center, "color": item.color or [131, 119, 102]} for item in scene.objects
    )
    return scene.updated(fields)


def test_in_a_scan_a_clear_choice_is_found_though_its_anchor_is_dull(model):
    things = box("chair a", 1, 1), box("chair b", 6, 4), box("table", 2, 1, (1, 1, 0.7), color=[96, 100, 104])
    text = "the chair closest to the blue table"
    assert model.ground(walled(*things), text).status != "found"
    assert (answer := model.ground(scanned(*things), text)).status == "found" and answer.ids == ["chair a"]


@pytest.mark.parametrize(
    "text", ["the chair", "the blue chair closest to the table", "the chair on the table", "the wobbly chair"]
)
def test_in_a_scan_nothing_false_or_unread_is_found(model, text):
    grey = {"color": [96, 100, 104]}
    scene = scanned(box("chair a", 1, 1, **grey), box("chair b", 6, 4, **grey), box("table", 2, 1, (1, 1, 0.7)))
    assert model.ground(scene, text).status != "found"


@pytest.mark.parametrize(("score", "status"), [(0.95, "not_found"), (0.65, "ambiguous")])
def test_poor_labels_alone_do_not_refute_an_anchor(model, score, status):
    things = box("chair a", 1, 1), box("chair b", 6, 4), box("desk", 2, 1, (1.4, 0.7, 0.75), label="cabinet")
    scene = room(*(its | {"score": score} for its in things))
    assert model.ground(scene, "the chair next to the table").status == status
