"""A search among rooms agrees with `ground` in each of them."""

import json
from dataclasses import replace

import pytest
from rooms import box, flat, room, walled, write_lines
from scanning import IDS, XYZ
from test_looking import like, write_room

import larc
from larc import joint
from larc.formats.writers import write_ply
from larc.scene.cloud import Cloud

FRIDGE, DESK, CAN = (0.6, 0.6, 0.7), (1.4, 0.7, 0.75), (0.07, 0.07, 0.12)
ROOMS = {
    "flat": flat(),
    "kitchen": walled(box("refrigerator", 1, 1, FRIDGE), box("table", 3, 3, DESK), box("kettle", 3, 3, CAN, 0.75)),
    "office": walled(box("refrigerator", 1, 1, FRIDGE), box("desk", 6, 4, DESK), box("armchair", 3, 3)),
    "store": room(box("zither", 1, 1), box("can", 2, 2, CAN, brand="Fanta"), box("mattress", 4, 4, (2, 1, 0.2))),
    "bare": larc.generate_room(99).without_labels(),
} | {f"room{seed}": larc.generate_room(seed) for seed in range(24)}


@pytest.fixture(scope="module")
def index(tmp_path_factory):
    index = joint.Index(tmp_path_factory.mktemp("index"), "objects")
    index.add_rooms(replace(scene, id=name) for name, scene in ROOMS.items())
    return index


def places(hits):
    return [(hit["scan_id"], hit["object_id"]) for hit in hits]


def test_every_label_comes_first(index):
    labels = sorted({item.label for scene in ROOMS.values() for item in scene.objects if item.label})
    assert [hits[0]["label"] for hits in index.search_many([f"a {label}" for label in labels], 1)] == labels


@pytest.mark.parametrize(
    ("text", "first"),
    [
        ("the Fanta", ("store", "can")),
        ("Tom's mug", ("flat", "mug blue")),
        ("the trash can in the study", ("flat", "bin study")),
        ("something to boil water in", ("kitchen", "kettle")),
        ("could you bring me the red mug?", ("flat", "mug red")),
        ("put the zither on the piano", ("store", "zither")),
        ("where is the mattress?", ("store", "mattress")),
        ("the study", ("flat", "study")),
    ],
)
def test_what_one_room_alone_has_is_found(index, text, first):
    assert places(index.search(text, 1)) == [first]


def test_a_broader_label_serves_only_where_no_room_has_the_noun(index):
    assert {hit["label"] for hit in index.search("an armchair", 100)} - {None} == {"armchair"}
    assert {hit["label"] for hit in index.search("a folding chair")} >= {"chair"}


def test_hits_have_the_status_that_ground_gives(index, model):
    texts = [
        "a chair next to a window",
        "the lamp",
        "a desk with no chair near it",
        "it is a brown table. there is a chair on its left, and a piano stands behind it.",
    ]
    for text, hits in zip(texts, index.search_many(texts), strict=True):
        assert places(hits) == places(index.search(text))
        assert len(hits) > 1
        for hit in hits:
            assert hit["status"] == (answer := model.ground(ROOMS[hit["scan_id"]], text)).status != "not_found"
            assert hit["object_id"] in answer.ids or hit["status"] == "ambiguous" or hit["truth"] >= 0.3


def test_what_is_false_everywhere_gives_no_hit_and_a_reason(run, tmp_path):
    rooms = [ROOMS[name].to_dict() | {"id": name} for name in ("kitchen", "office")]
    assert run("index", write_lines(tmp_path / "rooms.jsonl", rooms), "--out", tmp_path / "i")[0] == 0
    code, out, err = run("search", tmp_path / "i", "a refrigerator under a desk", "--json")
    assert (code, json.loads(out), "no refrigerator is below the desk" in err) == (1, [], True)
    assert run("search", tmp_path / "i", "a piano")[:2] == (1, "")
    code, out, _ = run("search", tmp_path / "i", "the kettle on the table")
    assert (code, out.endswith(", found\n"), out.count("\n")) == (0, True, 1)


def test_the_one_true_room_is_found_behind_many_that_look_likelier(tmp_path):
    def with_box(name, *place):
        return replace(room(box("desk", 0, 0, DESK), box("box", *place)), id=name)

    index = joint.Index(tmp_path, "objects")
    beside = [with_box(f"beside{at}", 0, 0, (0.3, 0.3, 0.3 + at / 100), 0.75) for at in range(30)]
    index.add_rooms([*beside, with_box("under", 0, 0, (0.3, 0.3, 0.3))])
    assert places(index.search("a box under a desk")) == [("under", "box")]


def test_rooms_without_labels_are_searched_by_shape(tmp_path, model):
    index = joint.Index(tmp_path, "objects")
    index.add_rooms([ROOMS["room2"].without_labels()])
    [hit] = index.search("a couch", 1)
    assert (hit["label"], hit["object_id"]) == (None, model.ground(ROOMS["room2"], "the couch").best)
    assert "has not learned the word 'zither'" in index.search("a zither").reason


def test_a_scan_is_grounded_with_its_points(tmp_path, model):
    write_ply(tmp_path / "scan.ply", Cloud.checked(XYZ, None, IDS))
    scene = larc.read_scene(tmp_path / "scan.ply")
    joint.Index(tmp_path / "index", "objects").add_rooms([scene])
    text = f"the {max(model.guesses(scene).values(), key=lambda guess: guess.probability).name}"
    chances = {its["id"]: its["probability"] for its in model.ground(scene, text).ranking}
    [hit] = joint.Index(tmp_path / "index").search(text, 1)
    assert hit["probability"] == pytest.approx(chances[hit["object_id"]], abs=1e-6)


@pytest.mark.parametrize("noun", ["guitar", "hardware"])  # the model has learned only the first
def test_embeddings_find_a_word_that_no_label_has(run, tmp_path, noun):
    (folder := tmp_path / "rooms").mkdir()
    for at in range(10):
        write_room(folder / f"room{at}.json", [like("suitcase"), like(noun if at == 9 else "trash can")])
    assert "pass --look" in run("index", folder, "--out", tmp_path / "index")[2]
    assert run("search", tmp_path / "index", f"the {noun}")[0] == 1
    assert run("index", folder, "--look", "--out", tmp_path / "index")[0] == 0
    assert places(joint.Index(tmp_path / "index").search(f"the {noun}")) == [("room9", 1)]
