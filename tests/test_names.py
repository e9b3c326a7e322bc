"""Objects that have no label: their guessed names, and what a label beside them settles."""

from rooms import box, walled

import larc

BED, COUCH, CHAIR = (1.6, 2.0, 0.6), (2.1, 1.1, 0.7), (0.55, 0.55, 0.85)


def with_labels(scene, *kept):
    objects = [
        its if its["id"] in kept else {**its, "label": None, "front": None} for its in scene.to_dict()["objects"]
    ]
    return larc.Scene.from_dict({"objects": objects})


def test_a_label_settles_its_noun_against_something_of_another_shape(model):
    scene = walled(box("bed", 1, 1.2, BED), box("couch", 5, 1.2, (2.4, 2.4, 1.1)))
    assert model.ground(with_labels(scene), "the bed").ranking[1]["probability"] > 0.1
    answer = model.ground(with_labels(scene, "bed"), "the bed")
    assert (answer.status, answer.ids) == ("found", ["bed"])


def test_a_second_chair_like_the_labelled_one_still_contends(model):
    chairs = [box(f"chair {y}", 3, y, CHAIR) for y in (2.2, 3.8)]
    scene = with_labels(walled(box("table", 3, 3, (1.6, 0.9, 0.75)), *chairs), "chair 2.2")
    answer = model.ground(scene, "the chair")
    assert (answer.status, answer.contenders) == ("ambiguous", ["chair 2.2", "chair 3.8"])
