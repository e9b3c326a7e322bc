"""Noun scores and relation matrices."""

import numpy as np
import pytest
from rooms import box

import larc

OBJECTS = [
    box("desk", 0, 0, (1.4, 0.7, 0.75), label="desk"),
    box("lamp", 0, 0, (0.2, 0.2, 0.4), 0.75, label="lamp"),
    box("chair", 2, 0, label="chair"),
    box("bed", 5, 0, (2, 1.6, 0.6), label="bed"),
    box("twin", 2, 0, label="chair"),
]
ROOM = larc.Scene.from_dict({"objects": OBJECTS})


def test_noun_scores_are_those_that_an_answer_starts_from(model):
    assert model.noun_scores(ROOM, ["Lamps", "bed"]).argmax(0).tolist() == [1, 3]
    bare = larc.generate_room(2).without_labels()
    table = model.noun_scores(bare)
    assert table.shape == (len(bare), len(model.nouns))
    traced = {its["id"]: its["score"] for its in model.ground(bare, "the bed").trace[-1]["scores"]}
    assert table[:, model.nouns.index("bed")] == pytest.approx([traced[item.id] for item in bare.objects], abs=1e-3)


def test_a_matrix_is_by_object_then_anchor_in_the_scenes_order(model):
    on = model.relation_matrix(ROOM, "on top of")
    assert np.unravel_index(on.argmax(), on.shape) == (1, 0)
    assert not on.diagonal().any()
    assert (on[2] == on[4]).all()
    backwards = larc.Scene.from_dict({"objects": OBJECTS[::-1]})
    assert model.relation_matrix(backwards, "on")[::-1, ::-1] == pytest.approx(on)

    between = model.relation_matrix(ROOM, "between")
    assert between.shape == (5, 5, 5)
    assert between[:, 0, 3].argmax() == 2
    from_south, from_north = (model.relation_matrix(ROOM, "left of", viewer=(2, y))[0, 2] for y in (-3, 3))
    assert from_south > 0.5 > from_north
    for word in model.relations:
        matrix = model.relation_matrix(ROOM, word)
        assert matrix.ndim == 2 + (word in model.config.concepts.ternary_relations)
        assert np.isfinite(matrix).all()


def test_what_has_no_scores_is_refused(model):
    with pytest.raises(larc.LarcError, match="not learned the relation 'glorping'"):
        model.relation_matrix(ROOM, "glorping")
    with pytest.raises(larc.LarcError, match="not learned the noun 'glorp'"):
        model.noun_scores(ROOM.without_labels(), ["glorp"])
    with pytest.raises(larc.LarcError, match="a list of words"):
        model.noun_scores(ROOM, "chair")
    crowd = larc.Scene.from_dict({"objects": [box(f"chair {at}", at % 20, at // 20) for at in range(200)]})
    with pytest.raises(larc.LarcError, match="past the limit"):
        model.relation_matrix(crowd, "between")
