"""Each joint method learns from tiny generated pairs."""

import json
import math
import random
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import torch
import toy_world
from rooms import box, read_lines, walled, write_lines
from toy_world import KINDS, OPENINGS, features

import larc
from larc import joint
from larc.joint import training_run
from larc.joint.caption_scores import cider
from larc.joint.losses import contrastive_loss, hardest_loss, triplet_loss
from larc.joint.retrieval_scores import retrieval_scores

BRIEFLY = {"quiet": True, "settings": {"batch": 16, "learning_rate": 0.01}}


def test_the_losses_on_a_small_matrix():
    cosines, others = torch.tensor([[0.5, 0.4, 0.6], [0.0, 0.9, 0.0], [0.0, 0.0, 0.9]]), ~torch.eye(3, dtype=torch.bool)
    assert triplet_loss(cosines, others) == pytest.approx((0.1 + 0.3) / 3)
    assert hardest_loss(cosines, others) == hardest_loss(cosines.T, others) == pytest.approx(0.3 / 3)
    logits = torch.tensor([[3.0, 1.0], [2.0, 2.0]]).log()
    assert contrastive_loss(logits, others[:2, :2]) == pytest.approx(-math.log(3 / 4 * 2 / 4 * 3 / 5 * 2 / 3) / 2)


def test_recalls_and_the_information_bound():
    things = np.eye(4)
    perfect = retrieval_scores(things, things, np.arange(4), 100)
    assert (perfect["text_to_thing"]["R@1"], perfect["mutual_information_bits"]) == (1, pytest.approx(2))
    blind = retrieval_scores(things, np.ones((4, 4)) / 2, np.arange(4), 100)
    assert (blind["thing_to_text"]["median_rank"], blind["mutual_information_bits"]) == (4, pytest.approx(0, abs=1e-5))


def test_cider():
    references = [["a red ball rolls"], ["some blue cube sits"]]
    assert cider(["A red ball rolls.", "some blue cube sits"], references) == pytest.approx(10)
    assert cider(["some blue cube sits", "a red ball rolls"], references) == 0
    # One of four words is right, and no longer run is; the second caption has nothing.
    assert cider(["the red dog runs", ""], references) == pytest.approx(10 * (1 / 4) / 4 / 2)


@pytest.mark.parametrize("loss", ["contrastive", "triplet", "hardest"])
def test_a_space_is_learned(tmp_path, loss):
    joint.train_space(toy_world.pairs(), tmp_path / "run", loss=loss, **BRIEFLY)
    scores = joint.evaluate(tmp_path / "run", toy_world.pairs(1, seed=1))
    assert scores["text_to_thing"]["R@1"] == scores["thing_to_text"]["R@1"] == 1
    assert 2.5 < scores["mutual_information_bits"] <= 4


def test_a_resumed_run_ends_as_an_unbroken_one(tmp_path, monkeypatch):
    write = training_run.write_checkpoint
    joint.train_space(toy_world.pairs(), tmp_path / "whole", epochs=3, quiet=True)
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(training_run, "write_checkpoint", lambda *its: write(*its) or interrupt())
        joint.train_space(toy_world.pairs(), tmp_path / "broken", epochs=3, quiet=True)
    with pytest.raises(larc.LarcError, match="other data"):
        joint.train_space(toy_world.pairs(seed=1), tmp_path / "broken", resume=True)
    joint.train_space(toy_world.pairs(), tmp_path / "broken", resume=True, quiet=True)
    assert (tmp_path / "whole/weights.safetensors").read_bytes() == (
        tmp_path / "broken/weights.safetensors"
    ).read_bytes()


def interrupt():
    raise KeyboardInterrupt


def test_photos_through_frozen_encoders(run, pretrained, tmp_path):
    table = toy_world.write_photos(tmp_path / "photos", 6)
    (tmp_path / "photos/red5.png").write_bytes(b"not a photo")
    encoders = ("--encoder", pretrained / "vision", "--text-encoder", pretrained / "text")
    code, _, err = run("joint", "train-space", "--pairs", table, *encoders, "--out", tmp_path / "run", "--epochs", 60)
    assert (code, "red5.png: not a readable image" in err) == (0, True)
    space = joint.load(tmp_path / "run")
    cosines = space.embed_texts([f"a {color} cube" for color in toy_world.COLORS]) @ space.embed(
        tmp_path / "photos/blue0.png"
    )
    assert cosines.argmax() == 2
    assert json.loads(run("joint", "eval", "--pairs", table, "--model", tmp_path / "run")[1])["things"] == 23


def test_one_token_from_a_space_is_captioned(run, pretrained, tmp_path):
    space = joint.train_space(toy_world.pairs(), tmp_path / "space", **BRIEFLY)
    options = {"space": space, "language_model": pretrained / "language", "lora": True, "epochs": 25}
    joint.train_captioner(toy_world.pairs(), tmp_path / "run", **options, **BRIEFLY)
    scores = joint.evaluate(tmp_path / "run", toy_world.pairs(1, seed=1))["captions"]
    assert scores["cider"] > 3 * scores["wrong_things"]
    np.save(tmp_path / "rows.npy", features(KINDS, 2))
    assert run("caption", tmp_path / "rows.npy", "--row", 9, "--model", tmp_path / "run")[:2] == (0, "a blue cube\n")


def test_a_released_captioner_says_what_it_said(monkeypatch):
    monkeypatch.chdir(Path(__file__).parent / "released/captioner-2")  # its language model is a folder in there
    captioner = joint.load(".")
    # Without its LoRA weights, it gets only the first of these right.
    assert [captioner.caption(row) for row in features(KINDS, 2)] == [f"a {color} {shape}" for color, shape in KINDS]


def test_tokens_are_aligned_and_then_tuned_on_instructions(pretrained, tmp_path):
    def instructions(seed):
        tokens = np.stack([features(KINDS * 3, seed) * (np.arange(8) // 4 == half) for half in (0, 1)], 1)
        answers = [word for kind in KINDS * 3 for word in kind]
        return joint.Pairs.from_arrays(tokens, answers, np.arange(96) // 2, ["what color", "what shape"] * 48)

    first = joint.train_captioner(
        instructions(0), tmp_path / "first", language_model=pretrained / "language", **BRIEFLY
    )
    said = joint.evaluate(first, instructions(1))
    joint.train_captioner(instructions(0), tmp_path / "shared", init=first, epochs=2, **BRIEFLY)
    assert joint.evaluate(first, instructions(1)) == said  # though a later stage shares its language model
    second = joint.train_captioner(instructions(0), tmp_path / "second", init=tmp_path / "first", epochs=50, **BRIEFLY)
    assert (first.config.lora_rank, second.config.lora_rank) == (0, 8)
    scores = joint.evaluate(tmp_path / "second", instructions(1))["questions"]
    assert scores["accuracy"] > 0.9 > 0.6 > scores["wrong_things"]


def test_rooms_and_photos_can_be_asked_about(run, refused, pretrained, data_set, room_file, tmp_path):
    rooms, questions = ("--scenes", data_set / "scenes.jsonl"), tmp_path / "questions.jsonl"
    assert run("joint", "instructions", *rooms, "--out", questions, "--count", 2)[0] == 0
    closed = [row for row in read_lines(questions) if row["question"].startswith("Is there")]
    assert {row["answer"] for row in closed} == {"yes", "no"}
    write_lines(questions, closed)
    train = ("joint", "train-captioner", "--language-model", pretrained / "language", "--lora", "--epochs", 20, "--out")
    assert run(*train, tmp_path / "rooms", *rooms, "--pairs", questions, "--set", "learning_rate=0.02")[0] == 0
    assert run("ask", room_file, "Is there a bed?", "--model", tmp_path / "rooms")[1] in ("yes\n", "no\n")

    table = toy_world.write_photos(tmp_path / "photos", 6)
    assert run(*train, tmp_path / "patches", "--pairs", table, "--encoder", pretrained / "vision")[0] == 0
    assert run("caption", table.with_name("green0.png"), "--model", tmp_path / "patches")[1] == "a green cube\n"
    assert "trained on photos" in refused("ask", room_file, "Is there a bed?", "--model", tmp_path / "patches")


def test_generated_answers_are_true():
    scene = walled(
        box("desk", 2, 2, (1.4, 0.7, 0.75)),
        box("lamp", 2, 2, (0.2, 0.2, 0.4), 0.75),
        box("box a", 6, 2),
        box("box b", 6, 5),
    )
    asked = {row["question"]: row["answer"] for row in joint.generate_instructions([scene], 100)}
    assert asked["How many boxes are there?"] == "two"
    assert asked["What is on the desk?"] == asked["What is closest to the desk?"] == "lamp"
    assert not any("wall" in question for question in asked)


@pytest.mark.parametrize("head_initial", [False, True])
def test_concrete_words_become_constituents(run, tmp_path, head_initial):
    chance, kinds = random.Random(0), KINDS * 30
    captions = [f"{chance.choice(OPENINGS)} {' '.join(kind)} {chance.choice(OPENINGS)}" for kind in kinds]
    pairs = joint.Pairs.from_arrays(features(kinds), captions)
    grammar = joint.train_grammar(pairs, tmp_path / "run", head_initial=head_initial, epochs=6, **BRIEFLY)
    trees = [str(grammar.parse(caption)) for caption in captions[:64]]
    assert np.mean([f"({' '.join(kind)})" in tree for kind, tree in zip(kinds, trees, strict=False)]) > 0.7
    scores = joint.evaluate(grammar, pairs)
    assert set(list(scores["word_concreteness"])[:8]) == {word for kind in KINDS for word in kind}
    assert len(scores["word_concreteness"]) <= 20

    spans = json.loads(run("joint", "tree", "look at it red ball", "--model", tmp_path / "run", "--json")[1])["spans"]
    assert (len(spans), spans[-1]["span"]) == (9, [0, 5])
    assert spans[3]["concreteness"] > spans[0]["concreteness"]
    assert str(grammar.parse("red")) == "red"


def test_trees_are_scored_against_noun_phrases_and_given_trees(tmp_path):
    pairs = joint.Pairs.from_arrays(features(KINDS[:2]), ["the box is on a red desk", "a lamp"])
    grammar = joint.train_grammar(pairs, tmp_path / "run", epochs=1, **BRIEFLY)

    def scores(trees):
        (tmp_path / "trees.txt").write_text(trees)
        return joint.evaluate(grammar, pairs, trees=tmp_path / "trees.txt")

    own = scores(str(grammar.parse(pairs.captions[0])))
    assert (own["given_trees"]["f1"]["grammar"], own["noun_phrases"]["spans"]) == (1, 2)
    assert [own["noun_phrases"]["recall"][f"{side}_branching"] for side in ("left", "right")] == [0.5, 0.5]
    labelled = scores("(S (NP (DT A) (NN box))\n (VP (VBZ holds) (NP (DT a) (NN lamp) (-NONE- *))))")["given_trees"]
    assert labelled == scores("((a box) (holds (a lamp)))")["given_trees"]
    assert labelled["f1"]["right_branching"] == pytest.approx(2 / 3, abs=1e-3)
    with pytest.raises(larc.LarcError, match=r"trees\.txt: tree 2: a bracket is never closed"):
        scores("(a box)\n((a lamp)")


def test_the_core_install_needs_no_extras(tmp_path, room_file):
    script = f"""
import sys
sys.modules.update(transformers=None, openai=None)
from larc.app.cli import main
assert main(["index", {str(room_file)!r}, "--out", "rooms"]) == main(["search", "rooms", "a couch"]) == 0
assert main(["index", ".", "--out", "photos"]) == 2
"""
    (tmp_path / "photo.png").touch()
    done = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True, check=True)
    assert "joint extra; run: pip install " in done.stderr
    assert "'transformers>=" in done.stderr
