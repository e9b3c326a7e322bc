"""The paper's formulas on small matrices, its presets, and its tables."""

import json
from dataclasses import replace
from functools import partial
from itertools import product
from pathlib import Path

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from rooms import box, read_lines, room

import larc
from larc.concepts.config import Concepts, ModelConfig
from larc.concepts.paper_network import PaperNetwork
from larc.concepts.room import Room
from larc.concepts.scores import ConceptScores
from larc.concepts.vocabulary import Vocabulary
from larc.execution.executor import execute
from larc.execution.plan import Plan
from larc.files import write_json_lines
from larc.language.rules import read_rules
from larc.learning.detection.scans import box_surfaces
from larc.learning.regularisers import exclusivity_loss, sparsity_loss, symmetry_loss
from larc.learning.settings import PRESETS
from larc.networks.trainable import Trainable
from larc.paper import runs
from larc.paper.data import PUBLISHED, SCANS, noisy
from larc.paper.page import page

PROB = torch.tensor([[9.0, 2.0, -1.0], [3.0, 9.0, 4.0], [-2.0, -0.5, 9.0]])
NOUNS, RELATIONS = ["chair", "desk", "lamp"], ["behind", "front", "left", "right"]
CHAIR, DESK, LAMP = (f"filter(scene(), {noun})" for noun in NOUNS)


def test_the_three_losses():
    assert symmetry_loss(PROB) == 2 * ((2 - 3) ** 2 + (-1 + 2) ** 2 + (4 + 0.5) ** 2)
    assert exclusivity_loss(PROB) == 2 * (2 * 3)
    assert sparsity_loss(PROB) == 2 + 1 + 3 + 4 + 2 + 0.5
    assert sparsity_loss(-torch.ones(3, 3, 3), arity=3) == 6  # the triples of three different objects


class Scores:
    """Random scores in the place of a network's, and the executor's result on them."""

    def __init__(self, count, seed, preset="larc", ternary=()):
        random = np.random.default_rng(seed)
        self.y = dict(zip(NOUNS, random.normal(0, 3, (3, count)), strict=True))
        self.prob = dict(zip(RELATIONS, random.normal(0, 3, (4, count, count)), strict=True))
        self.terms = random.normal(0, 3, (3, count, count))
        config = ModelConfig(preset, PRESETS[preset].shape, Concepts(NOUNS, [], RELATIONS, list(ternary), []))
        network = Trainable(partial(PaperNetwork, config=config)).frozen()
        layout = Room(room(*(box(f"thing {index}", index, index**2) for index in range(count)))).layout
        spare = np.zeros((count, count))
        terms = [score for term in self.terms for score in (*[term] * len(ternary), spare)]
        logits, pairs = (
            np.array(part, np.float32).T[None]
            for part in ([*self.y.values(), np.zeros(count)], [*terms, *self.prob.values(), spare])
        )
        encoding = replace(network.encode(layout, [None]), class_logits=logits, pair_logits=pairs)
        self.scores = ConceptScores(network, Vocabulary(config, read_rules()), encoding)

    def check(self, program, expected):
        plan = Plan(self.scores)
        number = plan.add(0, larc.parse(program))
        assert softmax(execute(plan).values[number]) == pytest.approx(softmax(np.array(expected)), abs=1e-4)

    def binary(self, name):
        prob = np.where(np.eye(len(self.prob[name])), -10, self.prob[name])
        return np.minimum(self.y["chair"], prob @ softmax(self.y["desk"]))

    def ternary(self, prob):
        u, v, objects = softmax(self.y["desk"]), softmax(self.y["lamp"]), range(len(self.y["chair"]))
        mixed = [
            sum(u[j] * v[k] * (prob(i, j, k) if len({i, j, k}) == 3 else -10) for j, k in product(objects, objects))
            for i in objects
        ]
        return np.minimum(self.y["chair"], mixed)


def softmax(scores):
    return np.exp(scores) / np.exp(scores).sum()


@given(st.integers(3, 6), st.integers(0, 1_000))
def test_the_papers_operators(count, seed):
    scores = Scores(count, seed, ternary=["between"])
    scores.check(CHAIR, scores.y["chair"])
    scores.check(f"relate({CHAIR}, {DESK}, left)", scores.binary("left"))
    a, b, c = scores.terms
    scores.check(
        f"relate_multi({CHAIR}, {DESK}, {LAMP}, between)", scores.ternary(lambda i, j, k: a[i, j] + b[i, k] + c[k, j])
    )


@pytest.mark.parametrize("seed", range(3))
def test_the_papers_compositions(seed):
    scores, without = Scores(5, seed), Scores(5, seed, "ns3d")
    left, right = scores.prob["left"], scores.prob["right"]
    center, not_behind = f"relate_multi({CHAIR}, {DESK}, {LAMP}, center)", f"relate({CHAIR}, {DESK}, not_behind)"
    scores.check(center, scores.ternary(lambda i, j, k: max(left[i, j] + right[i, k], right[i, j] + left[i, k])))
    scores.check(not_behind, scores.binary("front"))
    for program in (center, not_behind):
        without.check(program, without.y["chair"])


def test_larc_is_ns3d_and_its_switches(train):
    def weights(name, preset, **settings):
        return train(name, preset=preset, epochs=1, settings={"weight_decay": 0.01} | settings)

    losses = ("symmetry", "exclusivity", "sparsity")
    plain = weights("ns3d", "ns3d")
    assert weights("bare", "larc", weights=dict.fromkeys(losses, 0), synonym_rate=0) == plain
    switched = [weights(name, "ns3d", weights={name: 0.1}) for name in losses]
    switched += [weights("synonyms", "ns3d", synonym_rate=1), weights("labels", "ns3d", supervision="labels")]
    assert len({plain, *switched}) == 6


@pytest.mark.parametrize("preset", ["ns3d", "larc"])
def test_a_preset_learns_and_answers(run, data_set, tmp_path, room_file, preset):
    files = data_set / "scenes.jsonl", data_set / "utterances.jsonl"
    options = ("--preset", preset, "--epochs", 30, "--set", "validation_share=0")
    assert run("train", "--scenes", files[0], "--utterances", files[1], "--out", tmp_path / "run", *options)[0] == 0
    assert larc.evaluate(*files, model=tmp_path / "run").accuracy > 0.4  # chance is 0.04
    model, scene = larc.load(tmp_path / "run"), larc.read_scene(room_file)
    answer = model.ground(scene, "the chair second closest to the window").to_dict()
    assert (answer["object"]["label"], answer["ignored"]) == ("chair", ["second closest"])
    assert model.ground(scene, "the piano").status == "not_found"


@pytest.fixture
def on_a_scan(data_set, tmp_path):
    """Trains `larc` where the first room has a scan. Gives the model, and that room with its points and without."""
    files = data_set / "scenes.jsonl", data_set / "utterances.jsonl"
    scene = next(iter(larc.read_scenes(files[0]).values()))
    np.save(tmp_path / f"{scene.id}.npy", box_surfaces(scene.boxes, np.random.default_rng(0)).xyz)

    def train(name="run", epochs=1, shape=None, **options):
        options |= {"preset": "larc", "quiet": True, "settings": {"validation_share": 0, "shape": shape or {}}}
        return larc.train(*files, tmp_path / name, points=tmp_path, epochs=epochs, **options)

    return train, larc.read_scene(files[0], room=scene.id, points=tmp_path / f"{scene.id}.npy"), scene


@pytest.mark.parametrize("shape", [{}, {"encoders": "paper", "points": "paper"}])
def test_the_papers_encoders_read_points(on_a_scan, shape):
    train, *scenes = on_a_scan
    model = train(shape=shape)
    with_points, without = (model.encoded(its).scores.encoding for its in scenes)
    assert not np.allclose(with_points.class_logits, without.class_logits, atol=1e-2)
    assert model.config.shape.points == shape.get("points", "small")
    assert any(name.startswith("point_relations") for name in model.network.arrays) == bool(shape)


def test_size_and_height_reach_the_nouns_of_a_scan(on_a_scan):
    train, scanned, _ = on_a_scan
    network, scan = train().network, Room(scanned)
    points = [network.sample_points(network.config.shape, scan)]
    doubled = replace(scan.layout, center=2 * scan.layout.center, size=2 * scan.layout.size)
    usual, large = (
        network.encode(layout, points).class_logits[0, points[0].slots] for layout in (scan.layout, doubled)
    )
    assert np.abs(usual - large).max(1).min() > 0.01


def test_a_run_on_scans_resumes_to_the_same_weights(on_a_scan):
    def interrupt(row, model):
        raise KeyboardInterrupt

    train = on_a_scan[0]
    with pytest.raises(KeyboardInterrupt):
        train("broken", 2, callback=interrupt)
    np.testing.assert_equal(train("broken", 2, resume=True).network.arrays, train("whole", 2).network.arrays)


def test_the_table_on_scans_is_made_and_fills_from_training_scans_alone(tmp_path):
    source, rooms = tmp_path / "source", [larc.generate_room(seed) for seed in range(3)]
    for folder in (SCANS, "referit3d", "scanrefer"):
        (source / folder).mkdir(parents=True)
    (source / PUBLISHED["scanrefer"]).write_text("[]")
    for split, its_rooms in (("train", rooms[:2]), ("test", rooms[2:])):
        write_json_lines(source / PUBLISHED[f"{split}-rooms"], (its.to_dict() for its in its_rooms))
        rows = [row for its in its_rooms for row in larc.generate_sentences(its, 6)]
        lines = [f'{row["scan_id"]},"{row["utterance"]}",{row["target_id"]}' for row in rows]
        for name in {split, "sample"}:
            (source / PUBLISHED[name]).write_text("\n".join(["scan_id,utterance,target_id", *lines]))
    for scanned, has_ids in ((rooms[0], True), (rooms[2], False)):  # filling from the test scan would need its ids
        scan = box_surfaces(scanned.boxes, np.random.default_rng(0)).thinned()
        np.savez(source / SCANS / scanned.id, xyz=scan.xyz, **{"object_id": scan.owner} if has_ids else {})

    out = tmp_path / "out"
    table = larc.reproduce(out, data=source, tables=["scans"], settings={"epochs": 1}, quiet=True)["tables"]["scans"]
    assert (list(table["rows"]), table["epochs"], table["test_rows"]) == (["ns3d", "larc"], 1, {"scanned@test": 6})
    assert {path.stem for path in (out / "data/filled").iterdir()} == {rooms[0].id, rooms[1].id}
    kept = [item for its in read_lines(out / "data/confident.jsonl") for item in its["objects"]]
    assert min(item["objectness"] for item in kept) >= 0.2


def test_box_noise_is_a_share_of_the_size():
    scene = larc.generate_room(0)
    moved = noisy(scene, 0.3)
    for change in (moved.boxes.center - scene.boxes.center, moved.boxes.size - scene.boxes.size):
        assert 0.27 < np.abs(change / scene.boxes.size).max() <= 0.3


def test_every_table_is_made_and_an_interrupted_run_goes_on(run, tmp_path, monkeypatch):
    trained, train = [], runs.train

    def counted(**options):
        trained.append(options["out"])
        if len(trained) == 3:
            raise KeyboardInterrupt
        train(**options)

    monkeypatch.setattr(runs, "train", counted)
    assert run("reproduce", "--quick", "--out", tmp_path)[0] == 130
    assert run("reproduce", "--quick", "--out", tmp_path)[0] == 0
    assert len(trained) == len(set(trained)) + 1
    text, results = (tmp_path / "tables.md").read_text(), json.loads((tmp_path / "results.json").read_text())
    assert all(f"## Table {number}" in text for number in range(1, 8))
    assert all(set(table["rows"]) == set(PRESETS) for table in results["tables"].values())
    assert (tmp_path / "figure3.png").read_bytes().startswith(b"\x89PNG")
    assert not any("between" in row["reference_type"] for row in read_lines(tmp_path / "data/binary.jsonl"))
    assert all(" not " in row["utterance"] for row in read_lines(tmp_path / "data/negated@antonym.jsonl"))

    more = larc.reproduce(tmp_path, quick=True, tables=[1], seeds=2, quiet=True)
    assert len(more["tables"]["1"]["rows"]["larc"]["Test"]) == 2
    assert more["tables"]["7"] == results["tables"]["7"]


def test_the_committed_page_is_made_from_the_committed_results():
    folder = Path(__file__).parents[1] / "docs/paper"
    assert page(json.loads((folder / "results.json").read_bytes())) == (folder / "tables.md").read_text("utf-8")
