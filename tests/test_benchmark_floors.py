"""The bundled models on the real benchmarks. These skip without LARC_DATA."""

import english
import pytest

import larc

SR3D, NR3D, SCANREFER = "referit3d/sr3d_test.csv", "referit3d/nr3d_dev.csv", "scanrefer/dev.json"


@pytest.mark.parametrize(
    ("utterances", "name", "labels", "floor"),
    [
        (SR3D, "natural", "hidden", 0.56),
        (SR3D, "default", "given", 0.985),
        (NR3D, "default", "given", 0.65),
        (NR3D, "natural", "hidden", 0.36),
        (SCANREFER, "default", "given", 0.66),
    ],
)
def test_accuracy(data, utterances, name, labels, floor):
    report = larc.evaluate(data / "scannet/layouts_val.jsonl", data / utterances, model=name, labels=labels)
    assert report.accuracy >= floor


def test_sr3d_parses(data):
    assert english.share(map(english.parses_right, english.read_csv(data / SR3D)))["share"] >= 0.999
