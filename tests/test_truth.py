"""Whether what is said is true: statuses, sets, measures, rooms, attributes and the first person."""

import gc
import json
import pickle
import weakref

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import larc

RED, BLUE, WHITE, BLACK, GREEN = [200, 30, 30], [30, 60, 190], [240, 240, 240], [15, 15, 15], [40, 150, 60]
MUG, CHAIR = (0.1, 0.1, 0.1), (0.45, 0.45, 0.9)


def thing(name, label, x, y, size, bottom=0.0, /, **fields):
    return {"id": name, "label": label, "center": [x, y, bottom + size[2] / 2], "size": size, **fields}


OBJECTS = [
    thing("fridge", "refrigerator", 0.4, 0.4, (0.7, 0.7, 1.8), color=WHITE),
    thing("table", "dining table", 2.2, 2, (1.4, 0.8, 0.75), material="oak"),
    thing("chair_a", "chair", 1.9, 1.4, CHAIR, color=BLACK),
    thing("chair_b", "chair", 2.5, 2.6, (0.45, 0.45, 1.2), color=BLACK),
    thing("mug_red", "mug", 2, 2, MUG, 0.75, color=RED, state="dirty", owner="Ann"),
    thing("banana", "banana", 2.5, 2, (0.2, 0.05, 0.04), 0.75),
    thing("bin_k", "trash can", 3.7, 0.3, (0.3, 0.3, 0.5)),
    thing("couch", "couch", 6, 0.5, (2, 0.9, 0.8), color=BLUE, front=[0, 1], material="leather"),
    thing("desk", "desk", 7.4, 3, (0.7, 1.4, 0.75)),
    thing("laptop", "laptop", 7.4, 2.8, (0.25, 0.35, 0.02), 0.75, brand="Lenovo ThinkPad"),
    thing("mug_blue", "mug", 7.4, 3.3, MUG, 0.75, color=BLUE, state="clean", owner="Tom", fragile=True),
    thing("phone", "cell phone", 7.3, 3.55, (0.07, 0.15, 0.01), 0.75),
    thing("chair_c", "chair", 6.7, 3, CHAIR, color=GREEN),
    thing("shelf", "bookshelf", 4.3, 3, (0.35, 1, 1.9)),
    thing("book_low", "book", 4.3, 3, (0.2, 0.05, 0.25), 0.1, color=RED),
    thing("book_top", "book", 4.3, 3, (0.2, 0.05, 0.25), 1.55, color=GREEN),
    thing("bin_o", "trash can", 4.3, 1.9, (0.3, 0.3, 0.5)),
    thing("door", "door", 6, 4, (0.9, 0.06, 2), name="B2"),
    thing("plant", "plant", 5, 3.75, (0.4, 0.4, 0.8)),
    thing("crate_full", "crate", 4.5, 0.5, (0.5, 0.5, 0.3)),
    thing("ball", "ball", 4.5, 0.5, (0.2, 0.2, 0.2), 0.03),
    thing("crate_bare", "crate", 7.6, 1.2, (0.5, 0.5, 0.3)),
]
REGIONS = [
    {"name": "kitchen", "polygon": [[0, 0], [4, 0], [4, 4], [0, 4]]},
    {"name": "study", "polygon": [[4, 0], [8, 0], [8, 4.2], [4, 4.2]]},
]


def flat(score=None, regions=REGIONS):
    scores = [score] * len(OBJECTS) if score != "mixed" else [0.55 + 0.1 * (at % 5) for at in range(len(OBJECTS))]
    objects = [item | {"score": its} for item, its in zip(OBJECTS, scores, strict=True)]
    return larc.Scene.from_dict({"objects": objects, "regions": regions})


FLAT = flat()
SCORED = pytest.mark.parametrize("scene", [FLAT, flat(0.8), flat("mixed")], ids=["certain", "scored", "mixed"])


@SCORED
@pytest.mark.parametrize(
    ("text", "meant"),
    [
        ("the red mug", "mug_red"),
        ("the mug that is not on the desk", "mug_red"),
        ("the plant to the left of the door", "plant"),
        ("the mug less than 1 meter from the laptop", "mug_blue"),
        ("the mug more than six feet from the laptop", "mug_red"),
        ("the chair that is about 1.2 m tall", "chair_b"),
        ("the second closest chair to the fridge", "chair_b"),
        ("the book on the top shelf", "book_top"),
        ("the mug in the kitchen", "mug_red"),
        ("the kitchen bin", "bin_k"),
        ("the bin near the dining table", "bin_k"),
        ("Tom's mug", "mug_blue"),
        ("the dirty mug", "mug_red"),
        ("the fragile mug", "mug_blue"),
        ("the wooden table", "table"),
        ("the thinkpad", "laptop"),
        ("the phone", "phone"),
        ("door B2", "door"),
        ("chair_b", "chair_b"),
        ("the empty crate", "crate_bare"),
    ],
)
def test_a_true_sentence_is_found(model, scene, text, meant):
    answer = model.ground(scene, text)
    assert (answer.status, answer.ids, answer.unmet) == ("found", [meant], []), answer.program


@SCORED
@pytest.mark.parametrize(
    ("text", "word", "nearest"),
    [
        ("the purple couch", "purple", "couch"),
        ("the red book on the desk", "desk", "book_low"),
        ("the banana in the fridge", "fridge", "banana"),
        ("the plant to the right of the door", "right", "plant"),
        ("the laptop that is not on the desk", "desk", "laptop"),
        ("the banana less than 1 meter from the laptop", "1 meter", "banana"),
        ("the laptop in the kitchen", "kitchen", "laptop"),
        ("the fabric couch", "fabric", "couch"),
        ("Ann's laptop", "Ann", "laptop"),
        ("the fridge over 2 meters tall", "2 meters", "fridge"),
        ("door B7", "7", "door"),
    ],
)
def test_a_false_sentence_is_not_found(model, scene, text, word, nearest):
    answer = model.ground(scene, text)
    assert (answer.status, answer.ids, answer.object, answer.best) == ("not_found", [], None, nearest), answer.program
    assert any(word in words for words in answer.unmet)
    assert nearest in answer.reason
    assert max(entry["truth"] for entry in answer.trace[-1]["scores"]) < 0.1


@SCORED
@pytest.mark.parametrize("text", ["the phone charger", "the laptop bag", "the piano", "the mug in the garage"])
def test_what_is_absent_is_not_found(model, scene, text):
    assert model.ground(scene, text).status == "not_found"


@pytest.mark.parametrize("colour", ["purple", "red", "green", "white", "yellow"])
def test_a_vivid_colour_among_dull_ones_is_no_other(model, colour):
    scene = larc.generate_room(2)
    assert [model.ground(scene, f"the {its} couch").status for its in ("blue", colour)] == ["found", "not_found"]


def test_what_is_ruled_out_is_never_the_answer(model):
    answer = model.ground(FLAT, "not the couch")
    assert answer.status != "found"
    assert "couch" not in answer.contenders + answer.ids


def test_one_slip_in_a_long_description_is_ambiguous(model):
    answer = model.ground(FLAT, "the green chair that is next to the desk and is under the fridge")
    assert (answer.status, answer.ids, answer.unmet) == ("ambiguous", ["chair_c"], ["under the fridge"])


@SCORED
@pytest.mark.parametrize(
    ("text", "ids"),
    [
        ("the mugs", {"mug_red", "mug_blue"}),
        ("both black chairs", {"chair_a", "chair_b"}),
        ("every chair in the kitchen", {"chair_a", "chair_b"}),
        ("everything on the desk", {"laptop", "mug_blue", "phone"}),
        ("all the chairs except the green one", {"chair_a", "chair_b"}),
        ("the two chairs closest to the fridge", {"chair_a", "chair_b"}),
        ("the banana and the laptop", {"banana", "laptop"}),
    ],
)
def test_sets(model, scene, text, ids):
    answer = model.ground(scene, text)
    assert (answer.status, set(answer.ids)) == ("found", ids), answer.program


def test_a_plural_label_or_a_thing_that_was_left_is_no_set(model):
    scene = larc.Scene.from_dict({"objects": [thing(at, "scissors", at, 0, MUG) for at in range(2)]})
    assert [model.ground(scene, text).status for text in ("the scissors", "all the scissors")] == ["ambiguous", "found"]
    assert [model.ground(FLAT, f"{verb} a mug").status for verb in ("I left", "fetch")] == ["ambiguous", "found"]


def test_a_set_must_have_the_size_that_is_said(model):
    statuses = [model.ground(FLAT, text).status for text in ("both chairs", "the three mugs", "any chair")]
    assert statuses == ["ambiguous", "not_found", "found"]


@SCORED
@pytest.mark.parametrize(
    ("text", "options", "meant"),
    [
        ("the chair closest to me", {"viewer": (6, 2)}, "chair_c"),
        ("the nearest mug", {"viewer": (1, 1)}, "mug_red"),
        ("the mug closest to you", {"viewer": (1, 1), "addressee": (6, 3)}, "mug_blue"),
        ("the crate behind me", {"viewer": (6, 1), "heading": (1, 0)}, "crate_full"),
        ("the crate on my left", {"viewer": (6, 1.5), "heading": (0, -1)}, "crate_bare"),
        ("the crate that I'm facing", {"viewer": (6, 1), "heading": (1, 0)}, "crate_bare"),
    ],
)
def test_first_person(model, scene, text, options, meant):
    answer = model.ground(scene, text, **options)
    assert (answer.status, answer.ids) == ("found", [meant]), answer.program


def test_what_cannot_be_checked_is_not_acted_on(model):
    for text, scene in (("the couch behind me", FLAT), ("the laptop in the garage", flat(regions=[]))):
        answer = model.ground(scene, text)
        assert (answer.status, bool(answer.ignored)) == ("ambiguous", True)


def test_rooms_are_inferred_or_boxed(model):
    assert model.ground(flat(regions=[]), "the mug in the kitchen").ids == ["mug_red"]
    boxed = larc.Scene.from_dict({"objects": [*OBJECTS, thing("k", "kitchen", 2, 2, (4, 4, 2.5))]})
    assert [model.ground(boxed, text).ids for text in ("the bin in the kitchen", "the kitchen")] == [["bin_k"], ["k"]]


def test_a_region_may_be_meant(model):
    answer = model.ground(FLAT, "the kitchen")
    assert (answer.status, answer.ids, answer.object["center"][:2]) == ("found", ["kitchen"], [2, 2])
    assert "kitchen" in answer.to_html()


NOUNS = st.sampled_from(["mug", "chair", "book", "laptop", "crate"])
BEFORE = st.sampled_from(["red", "purple", "dirty", "leather", "tallest", "wobbly", "zorbish", "empty", "broken"])
AFTER = st.sampled_from(
    [
        *("on the desk", "under the piano", "in the kitchen", "in the attic", "next to the couch", "behind me"),
        *("within 2 meters of the door", "that is not on the table", "over 1 m tall", "that belongs to Tom"),
    ]
)


@given(NOUNS, st.none() | BEFORE, st.none() | AFTER, st.sampled_from([None, 0.8]))
@settings(max_examples=150)
def test_each_meaningful_word_is_checked_or_ignored(model, noun, before, after, score):
    """A phrase is checked if it is a step of the trace that makes something less true, or finds it true of all."""
    scene = flat(score) if score else FLAT
    answer = model.ground(scene, " ".join(filter(None, ("the", before, noun, after))))
    json.dumps(answer.to_dict(), allow_nan=False)
    assert answer.status != "found" or not answer.unmet
    for phrase, others in ((before, (noun, after)), (after, (before, noun))):
        if phrase and not any(words in phrase or phrase in words for words in answer.ignored):
            without = model.ground(scene, " ".join(filter(None, ("the", *others))))
            has_effect = (answer.status, answer.trace[-1]["scores"]) != (without.status, without.trace[-1]["scores"])
            assert has_effect or answer.status == "not_found" or holds_of_all(model, scene, noun, phrase), phrase


def holds_of_all(model, scene, noun, phrase):
    text = f"all the {noun}s {phrase}" if " " in phrase else f"all the {phrase} {noun}s"
    return set(model.ground(scene, text).ids) == set(model.ground(scene, f"all the {noun}s").ids)


def test_an_answer_keeps_neither_its_batch_nor_its_model():
    model = larc.load()
    answer, network = model.ground_many(FLAT, ["the red mug", "the desk"])[0], weakref.ref(model.network)
    del model
    gc.collect()
    assert network() is None
    assert pickle.loads(pickle.dumps(answer)).trace == answer.trace


def test_a_crowd_gets_the_answers_of_a_room(model):
    objects = [
        thing(f"{label} {at}", label, 3 * (at % 25) + offset, 3 * (at // 25), size)
        for at in range(600)
        for label, offset, size in (("desk", 0, (1.2, 0.6, 0.75)), ("chair", 0.9 if at == 77 else 1.5, CHAIR))
    ]
    scene = larc.Scene.from_dict({"objects": objects})
    assert model.ground(scene, "the chair against a desk").best == "chair 77"
    assert model.ground(scene, "the chair on a desk").status == "not_found"


@pytest.mark.parametrize(
    ("label", "noun", "status"),
    [
        ("table", "coffee table", "found"),
        ("refrigerator", "mini fridge", "found"),
        ("bin", "trash can", "found"),
        ("table", "kitchen counter", "ambiguous"),
        ("machine", "range hood", "ambiguous"),
        ("furniture", "file cabinet", "ambiguous"),
    ],
)
def test_a_broader_label_will_do_only_as_the_nouns_last_word(model, label, noun, status):
    scene = larc.Scene.from_dict({"objects": [thing(0, label, 1, 1, CHAIR), thing(1, "plant", 3, 3, CHAIR)]})
    answer = model.ground(scene, f"the {noun}")
    assert (answer.status, answer.ids) == (status, [0])
