import json
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest
import toy_world
from rooms import box, walled, write_lines
from toy_world import KINDS, features

import larc
from larc import joint

BOARD = (1.8, 0.06, 1.1)


def office(name, *objects):
    return replace(walled(box("chair far", 7, 1), *objects), id=name)


ROOMS = [
    office("board", box("whiteboard", 2, 5.9, BOARD, 0.9), box("chair near", 2, 5.3)),
    office("apart", box("whiteboard", 1, 5.9, BOARD, 0.9)),
    office("bed", box("bed", 2, 4, (1.5, 2, 0.6)), box("chair near", 3.2, 4)),
]


@pytest.fixture(scope="module")
def space(tmp_path_factory):
    folder = tmp_path_factory.mktemp("space")
    return joint.train_space(toy_world.pairs(), folder, quiet=True, settings={"batch": 16, "learning_rate": 0.01})


def best(hits):
    return hits[0]["scan_id"], hits[0]["object_id"]


def test_objects_are_found_across_rooms(run, tmp_path):
    for part in (ROOMS[:2], ROOMS[1:]):
        code, out, _ = run(
            "index",
            write_lines(tmp_path / "rooms.jsonl", [room.to_dict() for room in part]),
            "--out",
            tmp_path / "index",
        )
    assert (code, "8 added, 7 already there" in out) == (0, True)
    assert best(json.loads(run("search", tmp_path / "index", "a chair next to a whiteboard", "--json")[1])) == (
        "board",
        "chair near",
    )
    index = joint.Index(tmp_path / "index")
    assert best(index.search("the chair beside the bed")) == ("bed", "chair near")
    assert len(index.search("la chaise qui est près de la porte", 3)) == 3  # it does not parse, so the shortlist stands

    index.add_rooms([office("bed", box("toilet", 1, 1, (0.4, 0.7, 0.75)))])
    labels = [hit["label"] for hit in joint.Index(tmp_path / "index").search("a bed", 100)]
    assert (len(labels), "bed" in labels, "toilet" in labels) == (len(index), False, True)
    index.add_captions(["a white toilet in the corner", "a whiteboard on the wall", "an office chair"])
    assert index.captions_for((ROOMS[0], "whiteboard"))[0]["caption"] == "a whiteboard on the wall"


def test_an_index_grows_without_being_rebuilt(run, space, tmp_path):
    index = joint.Index(tmp_path / "index", space)
    index.add_features(features(KINDS[:8]), "first")
    [part] = (tmp_path / "index").glob("part-*")
    written = part.stat().st_mtime_ns
    np.save(tmp_path / "more.npy", features(KINDS[8:]))
    (tmp_path / "captions.txt").write_text("\n".join(f"a {color} {shape}" for color, shape in KINDS))
    assert (
        run("index", tmp_path / "more.npy", "--captions", tmp_path / "captions.txt", "--out", tmp_path / "index")[0]
        == 0
    )
    assert part.stat().st_mtime_ns == written
    moved = (tmp_path / "index").rename(tmp_path / "moved")
    many = joint.Index(moved).search_many(["a red cone", "a blue cube"], 1)
    assert [(hit["source"], hit["row"]) for [hit] in many] == [("first", 2), (str(tmp_path / "more.npy"), 1)]
    assert run("search", moved, "a red cone", "--top", 1)[1].endswith("first: row 2\n")
    assert run("search", moved, "--like", tmp_path / "more.npy", "--row", 1, "--top", 1)[1].endswith("a blue cube\n")


def test_two_writers_lose_nothing(space, tmp_path):
    def add(seed):
        joint.Index(tmp_path, space).add_features(features(KINDS, seed))

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(add, range(8)))
    assert len(joint.Index(tmp_path)) == 8 * len(KINDS)


def test_unreadable_photos_are_named_and_the_rest_indexed(run, pretrained, tmp_path):
    photos = toy_world.write_photos(tmp_path / "photos").parent
    (photos / "cut.PNG").write_bytes((photos / "red0.png").read_bytes()[:60])
    (photos / "empty.jpg").touch()
    code, out, err = run("index", photos, "--model", pretrained / "joint", "--out", tmp_path / "index")
    assert (code, "4 added, 0 already there, 2 unreadable" in out) == (0, True)
    assert [line.count("cut.PNG") + 2 * line.count("empty.jpg") for line in err.splitlines()] == [1, 2]

    (photos / "red0.png").write_bytes((photos / "blue0.png").read_bytes())
    assert "1 added, 3 already there" in run("index", photos, "--out", tmp_path / "index")[1]
    scores = {hit["image"]: hit["score"] for hit in joint.Index(tmp_path / "index").search("a red cube")}
    assert (len(scores), scores[str(photos / "red0.png")]) == (
        4,
        pytest.approx(scores[str(photos / "blue0.png")], abs=1e-3),
    )


def test_bad_requests_are_refused(refused, space, room_file, tmp_path):
    assert "no index here" in refused("search", tmp_path / "nothing", "a chair")
    assert "holds other files" in refused("index", room_file, "--out", tmp_path)
    index = joint.Index(tmp_path / "index", space)
    assert "index of features, not of objects" in refused("index", room_file, "--out", tmp_path / "index")
    assert "another model" in refused("index", room_file, "--out", tmp_path / "index", "--model", "objects")
    for rows, cause in (
        (np.ones((2, 3)), "takes 8 features"),
        (np.full((2, 8), np.nan), "row 0 of the features is not finite"),
    ):
        with pytest.raises(larc.LarcError, match=cause):
            index.add_features(rows)
    index.add_features(features(KINDS))
    next((tmp_path / "index").glob("part-*")).write_bytes(b"oops")
    assert "damaged" in refused("search", tmp_path / "index", "a red cone")
