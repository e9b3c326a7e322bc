import json
import os
import subprocess
import sys
from functools import partial

import numpy as np
import pytest
import safetensors.numpy
import scans
import torch
from matplotlib.image import imread
from rooms import read_lines
from scanning import COUCH, IDS, RGB, ROOM, XYZ, best_match, write_ply

import larc
from larc.concepts.room import Room
from larc.learning.dataset import RoomExamples
from larc.learning.detection.naming_task import detected_room, true_room, with_detection_namer
from larc.learning.detection.scans import box_surfaces
from larc.learning.detection.votenet_task import votenet_loss
from larc.networks.trainable import Trainable
from larc.points.overlaps import near_pairs
from larc.points.proposals import best_proposals
from larc.points.selection import SelectingMerger
from larc.points.votenet import VoteNet, Votes
from larc.scene.cloud import Cloud
from larc.scene.geometry import Boxes


@pytest.fixture(scope="module")
def detected():
    return larc.Scene.from_points(XYZ, RGB)


def test_most_objects_are_found(detected):
    assert np.mean([best_match(detected, item)[1] >= 0.25 for item in ROOM.objects]) > 0.7
    assert len(detected) <= 64


def test_the_floor_and_the_walls_are_there_to_name(model, detected):
    floor, wall = (answer.object for answer in model.ground_many(detected, ["the floor", "the wall"]))
    assert floor["size"][2] < 0.3 < 4 < min(floor["size"][:2])
    assert min(wall["size"][:2]) < 0.3 < 2 < wall["size"][2]


def test_a_detected_file_can_be_labelled_and_is_not_overwritten(run, refused, tmp_path):
    scan, out = write_ply(tmp_path / "a.ply", XYZ[:, [0, 2, 1]] * [1000, 1000, -1000]), tmp_path / "a.json"
    assert run("detect", scan, "--out", out)[0] == 0
    written, couch = json.loads(out.read_text()), best_match(larc.read_scene(out), COUCH)[0]
    assert (written["up"], written["units"]) == ("y", "mm")
    written["objects"][couch.id]["label"] = "chesterfield"
    out.write_text(json.dumps(written))
    for more in ((), ("--points", scan)):
        answer = json.loads(run("ground", out, "the chesterfield", "--json", *more)[1])
        assert (answer["status"], answer["object"]["id"]) == ("found", couch.id)
    assert "already there" in refused("detect", scan, "--out", out)


def test_a_detected_file_gives_the_answers_of_its_scan(run, model, tmp_path):
    scan, out = write_ply(tmp_path / "a.ply"), tmp_path / "a.json"
    run("detect", scan, "--out", out)
    texts = ["the couch", "the table", "the chair closest to the couch", "the piano"]
    direct, read_back = (
        model.ground_many(scene, texts) for scene in (larc.read_scene(scan), larc.read_scene(out, points=scan))
    )
    assert [(its.status, its.best) for its in read_back] == [(its.status, its.best) for its in direct]
    assert [its.probability for its in read_back] == pytest.approx([its.probability for its in direct], abs=1e-3)


@pytest.mark.parametrize("name", ["default", "natural"])
def test_a_box_that_the_detector_doubts_is_no_rival(detected, name):
    couch = best_match(detected, COUCH)[0]

    def chance_of_fragment(objectness):
        fragment = couch.to_dict() | {"id": 99, "size": np.multiply(couch.size, 0.6), "objectness": objectness}
        scene = detected.updated(objects=[fragment]).without_labels()
        chances = {its["id"]: its["score"] for its in larc.load(name).ground(scene, "the couch").trace[-1]["scores"]}
        return chances[99] / chances[couch.id]

    assert chance_of_fragment(0.02) < 0.25
    assert chance_of_fragment(0.9) > 1.5 * chance_of_fragment(0.02)


@pytest.mark.parametrize(("large", "meant"), [({"objectness": 0.01}, 1), ({"objectness": 0.9}, 0), ({}, 0)])
@pytest.mark.parametrize("label", [{}, {"label": "box"}])
def test_a_box_that_the_detector_doubts_is_not_an_object(model, large, meant, label):
    boxes = [
        {"center": [0, 0, 1], "size": [2, 2, 2]} | large,
        {"center": [3, 0, 0.5], "size": [1, 1, 1], "objectness": 0.9},
        {"center": [3, 2, 0.2], "size": [0.4, 0.4, 0.4], "objectness": 0.9} | label,
    ]
    answer = model.ground(larc.Scene.from_dict({"objects": boxes}), "the largest object")
    assert (answer.status, answer.ids) == ("found", [meant])


def test_a_namer_learns_the_boxes_that_it_is_shown(model, detected):
    true = true_room(RoomExamples(room := Room(ROOM), False, lambda: None), model.network, model.vocabulary)
    shown = detected_room(detected, ROOM.boxes, true.classes[room.slots], model.network)

    def loss(epochs):
        network = with_detection_namer(model.network, [shown], [true], epochs, quiet=True)
        logits = torch.tensor(network.encode(shown.layout, [None]).class_logits[0])
        assert (network.encode(true.layout, [None]).class_logits == untouched).all()
        return -(logits.log_softmax(1).numpy() * shown.classes).sum()

    untouched = model.network.encode(true.layout, [None]).class_logits
    assert loss(10) < 0.9 * loss(1)


def test_a_patch_merger_of_format_1_gives_the_boxes_that_it_gave(tmp_path):
    """The boxes are release 0.2.0's, for these weights."""
    arrays = {
        name: np.random.default_rng(list(name.encode())).normal(0, 0.1, array.shape).astype(np.float32)
        for name, array in larc.load_detector().arrays.items()
        if name.startswith(("first.", "early.", "late."))
    }
    safetensors.numpy.save_file(arrays, tmp_path / "old.safetensors", {"larc_detector": "1"})
    xyz = XYZ + np.random.default_rng(0).normal(0, 0.005, XYZ.shape)
    scene = larc.Scene.from_points(xyz, detector=tmp_path / "old.safetensors", up="z", units="m")
    assert scene.boxes.center[:2] == pytest.approx(
        np.array([[7.0572, 3.334, -0.0405], [5.4495, 5.5563, -0.0438]]), abs=2e-3
    )


def test_near_pairs_are_those_of_every_box_against_every_other():
    random = np.random.default_rng(0)
    low = random.uniform(0, 10, (700, 3))
    high = low + random.exponential(0.7, low.shape)
    near = (np.maximum(low[:, None] - high, low - high[:, None]) <= 0.1).all(-1)
    found = np.sort(near_pairs(np.stack([low, high], 1), 0.1), 0).T.tolist()
    assert sorted(found) == np.argwhere(np.triu(near, 1)).tolist()


def test_a_second_question_does_not_detect_again(run, tmp_path, cache_folder, monkeypatch):
    scan, calls, detect = write_ply(tmp_path / "a.ply"), [], SelectingMerger.detect
    monkeypatch.setattr(SelectingMerger, "detect", lambda *arguments: calls.append(1) or detect(*arguments))
    first = run("ground", scan, "the couch", "--json")
    assert (run("ground", scan, "the couch", "--json"), len(calls)) == (first, 1)
    next(cache_folder.iterdir()).write_bytes(b"damaged")
    assert (run("ground", scan, "the couch", "--json"), len(calls)) == (first, 2)
    run("ground", write_ply(scan, XYZ[COUCH.id != IDS]), "the table")
    assert len(calls) == 3


def test_a_ceiling_does_not_hide_the_room(run, tmp_path):
    ceiling = np.random.default_rng(0).uniform([0, 0, 2.5], [*XYZ.max(0)[:2], 2.5], (30_000, 3))
    colors = np.concatenate([RGB, np.tile(np.uint8([255, 0, 255]), (len(ceiling), 1))])
    scan = write_ply(
        tmp_path / "a.ply", np.concatenate([XYZ, ceiling]), **dict(zip(("red", "green", "blue"), colors.T, strict=True))
    )
    run("ground", scan, "the couch", "--image", tmp_path / "a.png")
    picture = imread(tmp_path / "a.png")[..., :3]
    assert (picture[..., 0] - picture[..., 1] > 0.6).mean() < 0.001
    assert (picture < 0.9).any(-1).mean() > 0.2


@pytest.mark.parametrize("design", ["patches", "votenet"])
def test_a_detector_is_the_same_on_numpy_and_torch(design):
    cloud = Cloud(XYZ + np.random.default_rng(0).normal(0, 0.005, XYZ.shape)).thinned()[:5000]
    if design == "patches":
        model = Trainable(SelectingMerger).eval()
        model.load_state_dict({name: torch.tensor(array) for name, array in larc.load_detector().arrays.items()})
    else:
        torch.manual_seed(0)
        model = Trainable(partial(VoteNet, mean_sizes=np.ones((2, 3)))).eval()
    on_torch, on_numpy = (network.detect(cloud, 8) for network in (model.network, model.frozen()))
    assert len(on_numpy.scores)
    assert on_numpy.scores == pytest.approx(on_torch.scores, abs=1e-3)
    assert on_numpy.boxes.center == pytest.approx(on_torch.boxes.center, abs=1e-3)


def test_detection_needs_no_torch(tmp_path):
    scan, out = write_ply(tmp_path / "a.ply"), tmp_path / "a.json"
    program = "import runpy, sys; sys.modules['torch'] = None; runpy.run_module('larc', run_name='__main__')"
    subprocess.run([sys.executable, "-c", program, "detect", scan, "--out", out], check=True)
    assert best_match(larc.read_scene(out), COUCH)[1] > 0.5


def test_suppression_keeps_the_best_of_each_overlapping_set():
    boxes = Boxes(np.array([[0, 0, 0], [0.2, 0, 0], [0.9, 0, 0], [5, 0, 0]]), np.ones((4, 3)), np.zeros(4))
    assert best_proposals(boxes, np.array([0.8, 0.9, 0.5, 0.01]), 0.05, 0.25, 64).scores.tolist() == [0.9, 0.5]


def test_votenet_losses_on_a_case_worked_by_hand():
    def tensor(*rows):
        return torch.tensor([rows], dtype=torch.float32)

    # One object at the origin. A seed on it votes 0.3 off; one proposal is on it, 0.1 off, and one is far away.
    found = Votes(
        seeds=np.array([[0, 1]]), votes=tensor([0.1, 0.2, 0], [9, 9, 9]), clusters=tensor([0, 0, 0], [5, 0, 0]),
        objectness=tensor([0, 0], [0, 0]), centers=tensor([0.1, 0, 0], [5, 0, 0]), size_logits=tensor([0, 0], [0, 0]),
        sizes=tensor([[1.6, 1, 1], [9, 9, 9]], [[9, 9, 9], [9, 9, 9]]),
    )  # fmt: skip
    loss = votenet_loss(
        found, torch.tensor([0, -1]), torch.zeros(1, 3), torch.ones(1, 3), torch.tensor([[1.0] * 3, [3.0] * 3])
    )
    assert loss.item() == pytest.approx(
        0.3 + 0.5 * 0.5 * np.log(2) + 2 * 0.01 + 0.1 * np.log(2) + 0.5 * 0.6**2 / 3, abs=1e-4
    )


def losses_of_a_detector_that_loads_back(tmp_path, capsys, **options):
    scan, out = write_ply(tmp_path / "a.ply", object_id=IDS), tmp_path / "mine.safetensors"
    trained = larc.train_detector([scan], out, **options)
    assert larc.Scene.from_points(XYZ, detector=trained).objects == larc.Scene.from_points(XYZ, detector=out).objects
    return [float(line.split()[3]) for line in capsys.readouterr().err.splitlines() if line.startswith("epoch")]


def test_a_detector_trains_and_loads_back(tmp_path, capsys):
    first, second = losses_of_a_detector_that_loads_back(tmp_path, capsys, epochs=2, steps_per_epoch=25)
    assert second < first


def test_a_votenet_takes_steps_and_loads_back(tmp_path, capsys):
    # Its loss needs some 60 steps, or a minute, to fall by more than it wavers.
    [loss] = losses_of_a_detector_that_loads_back(tmp_path, capsys, design="votenet", epochs=1, steps_per_epoch=2)
    assert 0 < loss < 10


def test_training_goes_on_from_a_detector_of_its_design(tmp_path):
    scans, start = [write_ply(tmp_path / "a.ply", object_id=IDS)], larc.load_detector()
    train = partial(larc.train_detector, scans, init=start, epochs=1, steps_per_epoch=2, quiet=True)
    with pytest.raises(larc.LarcError, match="not a detector of the design 'votenet'"):
        train(tmp_path / "other.safetensors", design="votenet")
    trained = train(tmp_path / "mine.safetensors")
    assert 0 < max(np.abs(trained.arrays[name] - array).max() for name, array in start.arrays.items()) < 0.01


class Trap:
    def __init__(self, path):
        self.path = str(path)

    def __reduce__(self):
        return os.mkdir, (self.path,)


@pytest.mark.parametrize("is_zipped", [True, False])
def test_pickled_code_in_a_checkpoint_is_not_run(tmp_path, is_zipped):
    np.savez(tmp_path / "mean_sizes.npz", np.ones((18, 3)))
    torch.save(
        {"model_state_dict": Trap(tmp_path / "ran")}, tmp_path / "a.pth", _use_new_zipfile_serialization=is_zipped
    )
    with pytest.raises(larc.LarcError, match="pickled code"):
        larc.load_detector(tmp_path / "a.pth")
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize("size", ["light", "paper"])
def test_training_and_scoring_with_points(data_set, tmp_path, size):
    files = data_set / "scenes.jsonl", data_set / "utterances.jsonl"
    for room in map(larc.Scene.from_dict, read_lines(files[0])[:3]):
        np.save(tmp_path / f"{room.id}.npy", box_surfaces(room.boxes, np.random.default_rng(0)).xyz)
    shape = {"width": 32, "layers": 1, "points": size}
    larc.train(*files, tmp_path / "run", points=tmp_path, epochs=1, quiet=True, settings={"shape": shape})
    assert larc.evaluate(*files, points=tmp_path, model=tmp_path / "run").protocol["rooms_with_points"] == 3
    alone = larc.generate_room(0)
    scanned = larc.read_scene(files[0], room=alone.id, points=tmp_path / f"{alone.id}.npy")
    model = larc.load(tmp_path / "run")
    assert (
        model.ground(alone.without_labels(), "the bed").ranking
        != model.ground(scanned.without_labels(), "the bed").ranking
    )


def test_the_published_votenet_is_reproduced(data):
    found = scans.published_votenet(data, thinned=False)
    assert (found["recall@0.25"], found["recall@0.5"]) == pytest.approx((0.641, 0.312), abs=0.02)


@pytest.mark.slow
def test_the_floors_on_the_val_scans(data):
    figures = scans.scan_to_answer(data, models=("natural",))
    assert figures["detector"]["recall@0.25"] >= 0.77
    assert figures["detector"]["recall@0.5"] >= 0.57
    assert figures["natural, scan to answer"]["acc@0.25"] >= 0.47
    assert figures["natural, scan to answer"]["paper"] >= 0.48
