"""The second opinion: when it is asked, what it may change, and that it learns what a program leaves out."""

import json
from functools import partial
from pathlib import Path

import numpy as np
import pytest
import safetensors.numpy
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec import structs
from rooms import SMALL, box, room, walled

import larc
from larc.concepts.config import OpinionShape
from larc.concepts.designs import frozen_network
from larc.concepts.second_opinion import SecondOpinion, word_numbers
from larc.learning.opinion_task import with_second_opinion
from larc.learning.rehearsal import Quiz, Rehearsal
from larc.networks.trainable import Trainable

RED, BLUE = [190, 35, 35], [35, 60, 190]
SAID = "This is a red chair. It stands near the table, towards the left side of the room."


def study(turn=0.0):
    spots = {"chair a": (3, 2, RED), "chair b": (5, 2, RED), "chair c": (4, 4.1, BLUE), "chair d": (7, 5, RED)}
    scene = walled(box("table", 4, 3, (1.6, 0.9, 0.75)), *(box(k, x, y, color=c) for k, (x, y, c) in spots.items()))
    cos, sin = np.cos(turn), np.sin(turn)
    places = [(item.id, *item.center) for item in scene.objects]
    turned = [{"id": k, "center": [cos * x - sin * y + 9, sin * x + cos * y, z], "yaw": turn} for k, x, y, z in places]
    return scene.updated(turned)


def with_opinion(model, shape, arrays):
    kept = {name: array for name, array in model.network.arrays.items() if not name.startswith("second_opinion.")}
    kept |= {f"second_opinion.{name}": array for name, array in arrays.items()}
    network = frozen_network(structs.replace(model.config, second_opinion=shape, calibration={}), kept)
    return larc.Model("changed", network, model.vocabulary)


def wayward(model, seed):
    """The model, with a second opinion that holds strong views for no reason."""
    shape = OpinionShape(["chair", "red"], width=16, layers=2)
    torch.manual_seed(seed)
    arrays = Trainable(partial(SecondOpinion, shape=shape, classes=len(model.network.nouns.weight))).arrays()
    arrays["score.weight"] = np.random.default_rng(seed).normal(0, 30, (1, 16)).astype(np.float32)
    return with_opinion(model, shape, arrays)


def test_it_is_the_last_step_of_the_trace_and_gives_the_ranking(model):
    answer = wayward(model, 0).ground(study(), SAID)
    before, last = answer.trace[-2:]
    assert (last["op"], last["inputs"]) == ("second_opinion", [len(answer.trace) - 2])
    assert last["program"] == before["program"] == answer.program
    assert last["scores"] != before["scores"] and last["scores"][0]["id"] == answer.ranking[0]["id"]
    assert sum(its["probability"] for its in answer.ranking) == pytest.approx(1)
    assert "second opinion" in answer.to_html()


@settings(max_examples=25)
@given(seed=st.integers(0, 10_000))
def test_it_never_puts_first_what_is_plainly_false(model, seed):
    answer = wayward(model, seed).ground(study(), SAID)
    assert answer.best in ("chair a", "chair b", "chair d") and not answer.unmet


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("the chair near the table", {}),
        ("the red chair on the left", {"viewer": (13, 0)}),
        ("the red chair that is within 1 m of the table", {}),
        ("how many red chairs are near the table?", {}),
        ("put the red chair next to the blue chair", {}),
        ("the green chair", {}),
    ],
)
def test_it_has_no_say_in_what_is_defined(model, text, options):
    assert "second_opinion" not in [step["op"] for step in wayward(model, 1).ground(study(), text, **options).trace]


@settings(max_examples=15)
@given(seed=st.integers(0, 10_000))
def test_it_cannot_settle_a_short_sentence_that_is_as_true_of_two(model, seed):
    assert wayward(model, seed).ground(study(), "the red chair near the table").status == "ambiguous"


def test_sentences_that_share_a_program_are_weighed_apart_and_as_they_are_alone(model):
    texts, changed = [SAID, "red chair near the table on the left", "the red chair near the table"], wayward(model, 2)
    for together, text in zip(changed.ground_many(study(), texts), texts, strict=True):
        assert together.probability == pytest.approx(changed.ground(study(), text).probability, abs=1e-3)


@settings(max_examples=10)
@given(turn=st.floats(0, 6.28))
def test_the_bundled_one_does_not_mind_how_the_room_is_turned(bundled, turn):
    first, second = (
        bundled.ground(study(angle), "the red chair by the table, nearer the blue one") for angle in (0, turn)
    )
    assert first.probability == pytest.approx(second.probability, abs=0.02)


def test_it_learns_words_that_no_program_holds(model):
    random, shape = np.random.default_rng(0), OpinionShape(["frobby", "snarky"], width=16, layers=2)

    def quiz():
        low, high = random.uniform(0.5, 0.7), random.uniform(1.1, 1.4)
        places = random.uniform(0, 5, (2, 2)).tolist()
        scene = room(box("chair low", *places[0], (0.5, 0.5, low)), box("chair high", *places[1], (0.5, 0.5, high)))
        return Quiz(scene, {"the frobby chair": [0], "the snarky chair": [1]})

    bare = with_opinion(model, None, {})
    cases = [case for _ in range(12) for case in Rehearsal(bare).cases(quiz(), word_numbers(shape))]
    taught = larc.Model("taught", with_second_opinion(bare.network, cases, shape, 120, quiet=True), model.vocabulary)
    for scene, answers in (quiz() for _ in range(4)):
        assert [scene.position(its.best) for its in taught.ground_many(scene, list(answers))] == [0, 1]


def test_calibration_lowers_probabilities_that_are_not_borne_out(model):
    bare, scenes = with_opinion(model, None, {}), [larc.generate_room(number) for number in range(6)]
    quizzes = []
    for scene in scenes:
        rows = list(larc.generate_sentences(scene))
        wrong = {row["utterance"]: [] for row in rows[::3]}
        quizzes.append(Quiz(scene, {row["utterance"]: [scene.position(row["target_id"])] for row in rows} | wrong))
    calibration = Rehearsal(bare).calibration(quizzes)
    network = frozen_network(structs.replace(bare.config, calibration=calibration), bare.network.arrays)
    humbler, (scene, answers) = larc.Model("humbler", network, model.vocabulary), quizzes[0]
    before, after = (its.ground_many(scene, list(answers)) for its in (bare, humbler))
    assert [its.best for its in before] == [its.best for its in after]
    assert np.mean([its.probability for its in after]) < np.mean([its.probability for its in before]) - 0.05


def test_a_model_learns_from_an_ensemble_and_resumes_with_it(train, tmp_path):
    recipe = SMALL | {"ensemble": {"members": 2, "epochs": 1, "imitation_epochs": 1}}
    train("run", epochs=1, settings=recipe)
    members = (tmp_path / "run/namers.safetensors").read_bytes()
    train("run", epochs=2, resume=True, settings=recipe)
    assert (tmp_path / "run/namers.safetensors").read_bytes() == members
    student = safetensors.numpy.load(members)["nouns.bias"][0]
    assert larc.load(tmp_path / "run").network.arrays["nouns.bias"] == pytest.approx(student, abs=1e-6)


def test_a_folder_of_format_3_is_as_sure_as_it_was():
    released = Path(__file__).parent / "released"
    model, scene = larc.load(released / "model-3"), larc.generate_room(3).without_labels()
    for text, ranking in json.loads((released / "model-3-answers.json").read_text()).items():
        assert [its["probability"] for its in model.ground(scene, text).ranking[:3]] == pytest.approx(ranking, abs=1e-4)
