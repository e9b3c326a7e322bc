"""The bundled models on the real benchmarks. These skip without LARC_DATA."""

import commands
import english
import pytest
import questions
import truth

import larc

SR3D, NR3D, SCANREFER = "referit3d/sr3d_test.csv", "referit3d/nr3d_dev.csv", "scanrefer/dev.json"


@pytest.mark.parametrize(
    ("utterances", "name", "labels", "floor"),
    [
        pytest.param(SR3D, "natural", "hidden", 0.635, marks=pytest.mark.slow),
        (SR3D, "default", "hidden", 0.725),
        (SR3D, "default", "given", 0.99),
        (NR3D, "default", "given", 0.765),
        (NR3D, "natural", "hidden", 0.58),
        (SCANREFER, "default", "given", 0.695),
    ],
)
def test_accuracy(data, utterances, name, labels, floor):
    report = larc.evaluate(data / "scannet/layouts_val.jsonl", data / utterances, model=name, labels=labels)
    assert report.accuracy >= floor


@pytest.mark.parametrize(
    ("rooms", "detections", "name", "labels", "floor"),
    [
        ("predicted_labels", None, "default", "given", 0.73),
        ("layouts", "detections", "default", "given", 0.58),
    ],
)
@pytest.mark.slow
def test_accuracy_on_predictions(data, rooms, detections, name, labels, floor):
    options = {"detections": detections and data / f"scannet/{detections}_val.jsonl", "model": name, "labels": labels}
    assert larc.evaluate(data / f"scannet/{rooms}_val.jsonl", data / SR3D, **options).accuracy >= floor


def test_sr3d_parses(data):
    assert english.share(map(english.parses_right, english.read_csv(data / SR3D)))["share"] >= 0.999


def test_sqa3d(data, model):
    outcomes = questions.score(model, data, slice(1, None, 2))
    assert sum(outcome.is_right for outcome in outcomes) / len(outcomes) >= 0.43


def test_commands(data, model):
    outcomes = commands.score(model, data / "commands")
    assert sum(outcome.is_right for outcome in outcomes) / len(outcomes) >= 0.98
    assert not any(outcome.is_confidently_wrong for outcome in outcomes)


def test_false_clauses_are_seldom_found(data, model):
    for figures in truth.clauses(data, model, "val").values():
        assert figures["true"]["found"] >= 97
        assert max(figures[kind]["found"] for kind in ("colour", "relation", "distance")) <= 2.4
