import json
import shutil
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import numpy as np
import pillow_heif
import pytest
import toy_world
from PIL import Image
from rooms import box, walled, write_lines
from scanning import IDS, XYZ
from toy_world import KINDS, features

import larc
from larc import joint
from larc.formats.writers import write_ply
from larc.scene.cloud import Cloud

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
    french = "la chaise qui est près de la porte"
    assert ("English" in index.search(french).reason, len(index.search(french, 3, rerank=False))) == (True, 3)

    index.add_rooms([office("bed", box("toilet", 1, 1, (0.4, 0.7, 0.75)))])
    labels = [hit["label"] for hit in joint.Index(tmp_path / "index").search("a bed", 100, rerank=False)]
    assert (len(labels), "bed" in labels, "toilet" in labels) == (len(index), False, True)
    index.add_captions(["a white toilet in the corner", "a whiteboard on the wall", "an office chair"])
    assert index.captions_for((ROOMS[0], "whiteboard"))[0]["caption"] == "a whiteboard on the wall"


def rooms_in(folder):
    found = {}
    for hit in joint.Index(folder).search("a thing", 100, rerank=False):
        found.setdefault(hit["scan_id"], set()).add(hit["label"])
    return found


def table(path, label, x):
    path.parent.mkdir(exist_ok=True)
    path.write_text(f"label,x,y,z,dx,dy,dz,owner\n{label},{x},0,0.5,1,1,1,Tom\n")
    return path


@pytest.mark.parametrize("calls", [[["a", "b"]], [["a"], ["b"], ["a", "b"]]])
def test_files_of_one_name_are_rooms_of_their_own(run, tmp_path, calls):
    files = {"a": table(tmp_path / "a/boxes.csv", "desk", 0), "b": table(tmp_path / "b/boxes.csv", "stove", 1)}
    index = ("index", "--out", tmp_path / "index")
    assert [run(*index, *map(files.get, call))[0] for call in calls] == [0] * len(calls)
    assert rooms_in(tmp_path / "index") == {"boxes": {"desk"}, "b/boxes": {"stove"}}
    assert "'b/boxes' has changed" in run(*index, table(files["b"], "sink", 2))[2]
    assert run(*index, (tmp_path / "a").rename(tmp_path / "moved") / "boxes.csv")[0] == 0
    assert rooms_in(tmp_path / "index") == {"boxes": {"desk"}, "b/boxes": {"sink"}}


def test_scans_of_one_name_are_rooms_of_their_own(tmp_path):
    for name, shift in (("a", 0), ("b", 1)):
        (tmp_path / name).mkdir()
        write_ply(tmp_path / name / "scan.ply", Cloud.checked(XYZ + shift, None, IDS))
        joint.Index(tmp_path / "index", "objects").add_rooms([larc.read_scene(tmp_path / name / "scan.ply")])
    assert set(rooms_in(tmp_path / "index")) == {"scan", "b/scan"}
    with pytest.raises(larc.LarcError, match="two different rooms have the id 'bed'"):
        joint.Index(tmp_path / "index").add_rooms([ROOMS[2], office("bed")])


def test_a_failed_start_does_not_block_the_retry(run, refused, space, room_file, tmp_path):
    np.save(tmp_path / "narrow.npy", np.ones((2, 3)))
    space.save(tmp_path / "space")
    assert "takes 8" in refused(
        "index", tmp_path / "narrow.npy", "--model", tmp_path / "space", "--out", tmp_path / "i"
    )
    assert "not of objects" in refused("index", room_file, "--model", tmp_path / "space", "--out", tmp_path / "i")
    assert run("index", room_file, "--out", tmp_path / "i")[0] == 0


def test_heic_and_16_bit_photos_are_seen_as_their_plain_twins(pretrained, tmp_path):
    greys = np.tile(np.arange(0, 256, 4, np.uint8), (64, 1))
    Image.fromarray(greys).save(tmp_path / "plain.png")
    Image.fromarray(greys.astype(np.uint16) * 257).save(tmp_path / "deep.png")
    pillow_heif.from_pillow(Image.fromarray(greys)).save(tmp_path / "phone.HEIC", quality=-1)
    space = joint.load(pretrained / "joint")
    plain, deep, phone = (space.embed(tmp_path / name) for name in ("plain.png", "deep.png", "phone.HEIC"))
    assert min(plain @ deep, plain @ phone) > 0.999


def test_a_joint_models_text_is_lower_cased(pretrained, tmp_path):
    space = joint.train_space(toy_world.pairs(1), tmp_path, text_encoder=pretrained / "joint", epochs=1, quiet=True)
    capitals, plain = space.embed_texts(["A Red Cube", "a red cube"])
    assert capitals @ plain == pytest.approx(1, abs=1e-5)


def test_a_released_index_finds_what_it_found(tmp_path):
    released = Path(__file__).parent / "released"
    shutil.copytree(released / "index-1", tmp_path / "index")
    joint.load("objects").save(tmp_path / "index/space")
    index = joint.Index(tmp_path / "index")
    for text, hits in json.loads((released / "index-1-hits.json").read_text()).items():
        close = [hit | {"score": pytest.approx(hit["score"], abs=1e-3)} for hit in hits]
        assert index.search(text, 3, rerank=False) == close
    # Reranking runs today's model on the rooms that were stored.
    for text, meant in {"a chair next to a desk": 4, "the picture above the couch": 8}.items():
        assert [(hit["scan_id"], hit["object_id"]) for hit in index.search(text, 1)] == [("room2", meant)]
    assert index.add_rooms([larc.read_scene(released.parents[1] / "examples/room.json")]).added == 0


@pytest.mark.parametrize("release", ["0.2.0", "0.3.0"])
def test_a_released_index_with_a_replaced_room_opens_whole_and_can_be_changed(tmp_path, release):
    """The release indexed a study with a desk and a den with a sofa; then the study again, with a piano."""
    folder = shutil.copytree(Path(__file__).parent / f"released/index-1-by-{release}", tmp_path / "index")
    joint.load("objects").save(folder / "space")
    before = {path: path.read_bytes() for path in folder.glob("*.*")}
    index = joint.Index(folder)
    assert [[hit["scan_id"] for hit in index.search(f"a {noun}")] for noun in ("piano", "sofa", "desk")] == [
        ["study"],
        ["den"],
        [],
    ]
    assert (len(index), {path: path.read_bytes() for path in folder.glob("*.*")}) == (5, before)
    assert (index.remove("study"), index.add_rooms(ROOMS[2:]).added) == (2, 8)
    assert {room: labels - {"wall", "floor"} for room, labels in rooms_in(folder).items()} == {
        "den": {"sofa", "lamp"},
        "bed": {"bed", "chair"},
    }
    assert (best(index.search("the lamp")), len(joint.Index(folder))) == (("den", 1), 11)


def test_a_folder_of_rooms_is_followed(run, refused, tmp_path):
    folder = tmp_path / "rooms"
    for name in ("desk", "stove", "sink", "bed"):
        table(folder / f"{name}.csv", name, 0)
    write_lines(folder / "offices.jsonl", [room.to_dict() for room in ROOMS[:2]])
    table(tmp_path / "rooms2/piano.csv", "piano", 0)
    index = ("index", "--out", folder / "index")
    assert run(*index, folder, tmp_path / "rooms2")[0] == 0

    (folder / "desk.csv").unlink()
    (folder / "stove.csv").rename(folder / "cooker.csv")
    table(folder / "sink.csv", "toilet", 0)
    (folder / "bed.csv").write_text("half writ")
    write_lines(folder / "offices.jsonl", [ROOMS[0].to_dict()])
    code, out, err = run(*index, folder)
    assert (code, "1 unreadable, 9 removed" in out, "bed.csv" in err) == (0, True, True)
    rooms = rooms_in(folder / "index")
    assert (set(rooms), rooms["sink"]) == ({"cooker", "sink", "bed", "board", "piano"}, {"toilet"})

    assert "nothing called 'attic'" in refused(*index, "--remove", "board", "--remove", "attic")
    assert "nothing called ''" in refused(*index, "--remove", "")
    assert "9 removed; 3 in all" in run(*index, "--remove", "board", "--remove", tmp_path / "rooms2")[1]
    assert not any(b"whiteboard" in part.read_bytes() for part in (folder / "index").glob("part-*"))
    assert run("search", folder / "index", "a piano")[0] == 1


def test_photos_that_are_gone_are_never_hits_and_an_unmounted_drive_loses_nothing(run, pretrained, tmp_path):
    photos = toy_world.write_photos(tmp_path / "photos").parent
    first, second = sorted(set(photos.glob("*.png")) - {photos / "red0.png", photos / "blue0.png"})
    (drive := photos / "drive").mkdir()
    first.rename(drive / "blue1.png")
    (photos / "link.png").symlink_to(second.rename(tmp_path / "far.png"))
    index = joint.Index(tmp_path / "index", pretrained / "joint")
    assert index.add_photos(photos).added == 4

    def names(top=10):
        return {Path(hit["image"]).name for hit in index.search("a red cube", top)}

    (photos / "red0.png").rename(photos / "new.png")
    (photos / "link.png").unlink()
    (drive / "blue1.png").rename(tmp_path / "blue1.png")
    assert names() == names(2) == {"blue0.png", "far.png"}
    again = index.add_photos(photos)
    assert (again.added, again.removed, again.out_of_reach) == (1, 2, [str(drive / "blue1.png")])
    (tmp_path / "blue1.png").rename(drive / "blue1.png")
    assert names() == {"blue0.png", "blue1.png", "new.png"}

    photos.rename(tmp_path / "unmounted")
    photos.mkdir()
    assert run("index", photos, "--out", index.folder)[0] == 2
    code, _, err = run("search", index.folder, "a red cube")
    assert (code, "mount its drive" in err, len(index)) == (1, True, 3)


def test_a_reader_follows_a_writer(tmp_path):
    writer = joint.Index(tmp_path, "objects")
    writer.add_rooms(ROOMS)
    reader = joint.Index(tmp_path)

    def write():
        for _ in range(8):
            writer.remove("board")
            writer.add_rooms(ROOMS[:1])
        writer.add_rooms([ROOMS[2].updated(removed=[item.id for item in ROOMS[2].objects])])

    with ThreadPoolExecutor(1) as pool:
        writing = pool.submit(write)
        while not writing.done():
            assert "apart" in {hit["scan_id"] for hit in reader.search("a whiteboard")}
        writing.result()
    assert (reader.search("a bed"), len(reader)) == ([], 15)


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
