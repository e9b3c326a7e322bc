"""The objects' own `features`."""

import json
from contextlib import closing

import numpy as np
import pytest
from rooms import SMALL, read_lines, write_lines
from test_service import serving

import larc
from larc.service.http import create_app
from larc.service.service import Service

NOUNS, STATES = ("mug", "vase"), ("glorped", "zarfed")


def cube(at, features):
    return {"id": at, "center": [at, 0, 0.5], "size": [0.4, 0.4, 0.4], "features": features}


def row_of_cubes(seed):
    """Four boxes that only their features, which are on a wild scale, tell apart; and a sentence for each."""
    kinds = np.random.default_rng(seed).permutation(4)
    objects = [cube(at, features=[5_000 + kind % 2, 1e-4 * (kind // 2), 7]) for at, kind in enumerate(kinds)]
    said = [f"the {STATES[kind // 2]} {NOUNS[kind % 2]}" for kind in kinds]
    rows = [{"scan_id": str(seed), "utterance": text, "target_id": at} for at, text in enumerate(said)]
    return larc.Scene.from_dict({"id": str(seed), "objects": objects}), rows


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder, (scenes, rows) = tmp_path_factory.mktemp("features"), zip(*map(row_of_cubes, range(24)), strict=True)
    scenes = [scenes[0].without_features(), *scenes[1:]]
    return (
        write_lines(folder / "scenes.jsonl", [scene.to_dict() for scene in scenes]),
        write_lines(folder / "rows.jsonl", [row for its in rows for row in its]),
    )


@pytest.fixture(scope="module")
def featured(files):
    larc.train(*files, files[0].parent / "run", epochs=10, quiet=True, settings=SMALL | {"learning_rate": 0.01})
    return larc.load(files[0].parent / "run")


def test_features_teach_nouns_and_qualities(featured):
    for scene, rows in map(row_of_cubes, range(100, 105)):
        answers = featured.ground_many(scene, [row["utterance"] for row in rows])
        assert [(its.best, its.ignored) for its in answers] == [(at, []) for at in range(4)]
    assert len(featured.ground(scene.without_features(), "the mug").ranking) == 4
    other = scene.without_features().updated([{"id": 0, "features": [1, 2]}])
    with pytest.raises(larc.LarcError, match="2 features each, but the model takes 3"):
        featured.ground(other, "the mug")


def test_a_new_quality_is_taught_from_features(featured, files, tmp_path):
    said = [row for row in read_lines(files[1])[4:40] if STATES[0] in row["utterance"]]
    renamed = [row | {"utterance": row["utterance"].replace(STATES[0], "blicked")} for row in said]
    rows = write_lines(tmp_path / "rows.jsonl", renamed)
    taught = larc.train(files[0], rows, tmp_path / "taught", init=featured, epochs=3, quiet=True)
    for scene, rows in map(row_of_cubes, range(100, 105)):
        texts = [row["utterance"].replace(STATES[0], "blicked") for row in rows]
        assert [its.best for its in taught.ground_many(scene, texts)] == [0, 1, 2, 3]


def test_features_outlast_saving_updates_and_the_service(featured, tmp_path):
    scene, rows = row_of_cubes(100)
    assert larc.Scene.from_dict(json.loads(json.dumps(scene.to_dict()))) == scene
    assert scene.updated([{"id": 0, "center": [0, 1, 0.5]}]).objects[0].features == scene.objects[0].features
    assert scene.updated([{"id": 0, "features": None}]).objects[0].features is None
    with pytest.raises(larc.LarcError, match="differ in length"):
        scene.updated([{"id": 0, "features": np.ones(2)}])

    wide = {"objects": [cube(0, features=np.linspace(0, 1, 1_024).tolist())]}
    swapped = [{"id": at, "features": scene.objects[1 - at].features} for at in (0, 1)]
    with closing(Service(featured, tmp_path)) as service:
        service.put("row", scene.to_dict())
        service.put("wide", wide)
    with closing(Service(featured, tmp_path)) as service, serving(create_app(service)) as client:
        assert client.get("/scenes/wide").json()["objects"] == wide["objects"]
        client.patch("/scenes/row", json={"objects": swapped}).raise_for_status()
        answer = client.post("/scenes/row/ground", json={"text": rows[0]["utterance"]}).json()
        assert answer["ranking"][0]["id"] == 1


def test_a_model_that_cannot_use_features_says_so_and_answers_as_ever(model, files, tmp_path):
    room = larc.generate_room(2)
    given = room.updated([{"id": room.objects[0].id, "features": [1, 2]}])
    text = model.describe(given, room.objects[-1].id)
    answer = model.ground(given, text)
    assert (answer.status, answer.ignored) == ("found", ["the objects' features"])
    assert answer.ranking == model.ground(room, text).ranking
    with pytest.raises(larc.LarcError, match="default takes none"):
        larc.train(*files, tmp_path, init="default")


def test_training_leaves_features_out_only_when_told_to(train, files, tmp_path):
    scenes, rows = files
    bare = write_lines(
        tmp_path / "bare.jsonl", [its.without_features().to_dict() for its in larc.read_scenes(scenes).values()]
    )
    assert train("told", *files, epochs=1, settings=SMALL | {"features": False}) == train("bare", bare, rows, epochs=1)
    with pytest.raises(larc.LarcError, match="the detections have none"):
        train("detected", *files, detections=bare)
    first, *others = read_lines(scenes)
    first["objects"][0]["features"] = [1]
    with pytest.raises(larc.LarcError, match="differ in length: room"):
        train("uneven", write_lines(tmp_path / "uneven.jsonl", [first, *others]), rows)


@pytest.mark.parametrize("cell", ["0.5 -2", "0.5,-2", "[0.5, -2]", "[ 5e-1 -2. ]", "0,5; -2"])
def test_features_in_a_table(tmp_path, cell):
    (tmp_path / "room.csv").write_text(f'x,y,z,size_x,size_y,size_z,Features\n0,0,0.5,1,1,1,"{cell}"\n')
    assert larc.read_scene(tmp_path / "room.csv").objects[0].features == (0.5, -2)


@pytest.mark.parametrize(("given", "kept"), [("wheels", "wheels"), (3, 3), (["wheels", "lid"], "wheels, lid")])
def test_features_in_words_are_an_attribute(given, kept):
    [item] = larc.Scene.from_dict({"objects": [cube(0, features=given)]}).objects
    assert (item.features, item.attributes["features"]) == (None, kept)


@pytest.mark.parametrize("given", [[1, float("nan")], [[1, 2]], {"a": 1}, [1, "lid"], [0] * 5_000, "[1. 2. ... 9.]"])
def test_bad_features_are_refused(given):
    with pytest.raises(larc.LarcError, match=r"objects\[0\]: features must be a list"):
        larc.Scene.from_dict({"objects": [cube(0, features=given)]})
