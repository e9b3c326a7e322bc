"""A researcher's own losses, operators and encoder."""

import json

import numpy as np
import pytest
import torch
from rooms import SMALL

import larc
from larc import toolkit
from larc.concepts.designs import frozen_network

ROOM = larc.generate_room(99).without_labels()
WIDTH = SMALL["shape"]["width"]


class Normed(torch.nn.Module):
    def __init__(self, width=WIDTH):
        super().__init__()
        self.linear, self.norm = torch.nn.Linear(toolkit.OBJECT_FEATURES, width), torch.nn.BatchNorm1d(width)

    def forward(self, objects):
        embeddings = self.norm(self.linear(objects.boxes).mT).mT
        return embeddings if objects.points is None else embeddings + objects.points.amax((2, 3))[..., None]


def halved(batch, scores):
    return toolkit.OPERATORS["probabilistic"].by_kind["binary"](batch, scores).values / 2


def nothing_is_above(batch):
    return batch.relation_logits("above").sigmoid().mean()


@pytest.fixture(scope="module")
def files(data_set):
    return data_set / "scenes.jsonl", data_set / "utterances.jsonl"


@pytest.fixture(scope="module")
def trained(files, tmp_path_factory):
    folder, encoder = tmp_path_factory.mktemp("own"), Normed()
    parts = {"encoder": encoder, "operators": {"binary": halved}}
    model = larc.train(*files, folder, epochs=1, quiet=True, settings=SMALL, **parts)
    return model, folder, encoder


def test_a_model_loads_again_with_its_parts_and_says_which_are_missing(trained, refused, room_file):
    model, folder, encoder = trained
    again = larc.load(folder, encoder=Normed(), operators={"binary": halved})
    text = "the chair closest to the door"
    assert again.ground(ROOM, text).ranking == model.ground(ROOM, text).ranking
    assert not np.allclose(model.network.arrays["encoder.own.linear.weight"], encoder.linear.weight.detach())
    assert model.network.arrays["encoder.own.norm.running_mean"].any()
    assert not encoder.norm.running_mean.any()

    assert 'pass encoder=Normed(...), operators={"binary": halved} to larc.load' in refused(
        "ground", room_file, text, "--model", folder
    )
    with pytest.raises(larc.LarcError, match=r'pass operators=\{"binary": halved\}'):
        larc.load(folder, encoder=Normed())
    with pytest.raises(larc.LarcError, match=r"not built as the trained one was: linear\.weight"):
        larc.load(folder, encoder=Normed(8), operators={"binary": halved})
    with pytest.raises(larc.LarcError, match="trained with larc's encoder"):
        larc.load(encoder=Normed())


def test_an_own_encoder_takes_a_large_room_a_scan_and_a_device(trained, files, tmp_path):
    model, _, _ = trained
    many = [{"center": [at % 20, at // 20, 0.5], "size": [0.5, 0.5, 1]} for at in range(200)]
    assert len(model.ground(larc.Scene.from_dict({"objects": many}), "the chair").ranking) == 200
    network = model.network
    placed = frozen_network(model.config, network.arrays, torch.device("cpu"), network.parts)
    assert larc.Model("placed", placed, model.vocabulary).noun_scores(ROOM) == pytest.approx(model.noun_scores(ROOM))

    scene = next(iter(larc.read_scenes(files[0]).values()))
    xyz = scene.boxes.center + scene.boxes.size * np.random.default_rng(0).uniform(-0.4, 0.4, (50, len(scene), 3))
    np.save(scan := tmp_path / f"{scene.id}.npy", xyz.reshape(-1, 3))
    options = {"epochs": 1, "quiet": True, "settings": SMALL, "encoder": Normed(), "points": tmp_path}
    scanning = larc.train(*files, tmp_path / "run", **options)
    scanned = larc.read_scene(files[0], room=scene.id, points=scan).without_labels()
    assert not np.allclose(scanning.noun_scores(scanned), scanning.noun_scores(scene.without_labels()))


def test_a_model_with_own_parts_is_taught_and_resumed_only_with_them(trained, files, tmp_path):
    model, folder, _ = trained
    with pytest.raises(larc.LarcError, match="began with encoder=Normed, operators"):
        larc.train(*files, folder, epochs=2, resume=True, quiet=True)
    larc.train(*files, tmp_path, init=model, epochs=1, quiet=True)
    taught = larc.load(tmp_path, encoder=Normed(), operators={"binary": halved})
    assert taught.noun_scores(ROOM, ["chair"]) == pytest.approx(model.noun_scores(ROOM, ["chair"]), abs=0.3)


def test_an_operator_decides_the_answer(model):
    text, room = "the chair closest to the door", larc.generate_room(2)
    deaf = larc.load(operators={"binary": lambda batch, scores: batch.input(0)})
    assert deaf.ground(room, text).ranking != model.ground(room, text).ranking


def test_a_loss_moves_the_weights_is_logged_and_leaves_an_ordinary_model(train, tmp_path):
    rows = []
    train("plain", epochs=1)
    train("own", epochs=1, losses={"above": nothing_is_above}, callback=lambda row, _: rows.append(row))
    plain, own = (larc.load(tmp_path / name).relation_matrix(ROOM, "above").mean() for name in ("plain", "own"))
    assert own < plain
    assert 0 < rows[0]["loss_above"] < 1
    assert "extensions" not in json.loads((tmp_path / "own/config.json").read_text())


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"losses": nothing_is_above}, "losses must map names"),
        ({"losses": {"each": lambda batch: batch.log_probabilities}}, "'each' must return one number"),
        ({"operators": {"relate": halved}}, "'relate' is no kind of step"),
        ({"operators": {"noun": lambda batch, scores: None}}, r"must return \[steps, objects\]"),
        ({"encoder": Normed}, "must be an instance"),
        ({"encoder": Normed(8)}, r"Normed must return \[rooms, objects, width\]"),
        ({"encoder": Normed(), "init": "default"}, "init keeps"),
    ],
)
def test_a_part_that_does_not_fit_is_refused(train, options, cause):
    with pytest.raises(larc.LarcError, match=cause):
        train("run", **options)
