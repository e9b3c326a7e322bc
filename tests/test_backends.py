"""numpy answers and torch trains, with the same code. These hold the two together."""

from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays as some_arrays
from msgspec import structs
from rooms import room

import larc
from larc.concepts.designs import DESIGNS
from larc.concepts.labels import Labels
from larc.concepts.room import Room
from larc.concepts.scores import ConceptScores
from larc.execution.executor import execute
from larc.execution.frames import Viewpoint
from larc.execution.plan import Plan
from larc.learning.detection.scans import box_surfaces
from larc.learning.settings import PRESETS
from larc.networks import arrays
from larc.networks.trainable import Trainable, fill

MATRICES = some_arrays(
    np.float32, st.tuples(st.integers(1, 40), st.integers(2, 30)), elements=st.floats(-120, 120, width=32)
)
PRIMITIVES = {
    **{
        name: getattr(arrays, name)
        for name in ("amax", "total", "norm", "unit", "sigmoid", "silu", "log_sigmoid", "logsumexp", "softmax")
    },
    "log_softmax": arrays.log_softmax,
    "relu": lambda x: arrays.relu(x - 1),
    "clamp": lambda x: arrays.clamp(x, -1, 2),
    "masked": lambda x: arrays.masked(x, np.arange(x.shape[1]) % 2 == 0, 7),
    "linear": lambda x: arrays.linear(x[None], arrays.sigmoid(x), x[:, 0]) / 100,
    "layer_norm": lambda x: arrays.layer_norm(x / 100 + arrays.like(np.arange(x.shape[1], dtype="f4"), x), x[0], x[-1]),
    "pick": lambda x: arrays.pick(x, arrays.top_indices(arrays.to_numpy(x), 2)),
    "take": lambda x: arrays.take(x, np.arange(5) % len(x)),
    "segment_sum": lambda x: arrays.segment_sum(x, np.arange(len(x)) // 3 * 2, len(x)),
}


@pytest.mark.parametrize("name", PRIMITIVES)
@given(x=MATRICES)
def test_primitives_agree(name, x):
    ours, theirs = PRIMITIVES[name](x), PRIMITIVES[name](torch.tensor(x)).numpy()
    assert (ours.shape, ours.dtype) == (theirs.shape, theirs.dtype)
    np.testing.assert_allclose(ours, theirs, rtol=1e-4, atol=2e-3)


SENTENCES = [
    "the tall red or blue chair",
    "the second chair from the left",
    "the chair in the middle",
    "the chair that is not next to the desk",
    "the desk with two books on it",
    "the chair between the desk and the door",
    "facing the window, the lamp to the left of the bed",
    "from the door, the leftmost chair",
    "the chair farthest from the lamp on the desk, not the tallest chair",
    "the chair or the lamp behind the bed",
]


def run_sentences(network, vocabulary, scene, viewpoint):
    labels = Labels(Room(scene), vocabulary)
    encoding = network.encode_room(labels.room, network.sample_points(network.config.shape, labels.room))
    plan = Plan(ConceptScores(network, vocabulary, encoding, [labels]), viewpoint)
    for text in SENTENCES:
        plan.add(0, larc.parse(text))
    return [arrays.to_numpy(part) for part in execute(plan)[:2]]


@pytest.mark.parametrize("preset", PRESETS)
@pytest.mark.parametrize(("evidence", "viewer"), [("labels", None), ("scores", (1.0, 2.0)), ("points", None)])
def test_every_step_agrees(model, preset, evidence, viewer):
    shape = model.config.shape if preset == "probabilistic" else structs.replace(PRESETS[preset].shape, points="light")
    config = structs.replace(model.config, preset=preset, shape=shape)
    trainable = Trainable(partial(DESIGNS[shape.encoders], config=config)).eval()
    if preset == "probabilistic":
        fill(trainable, model.network.arrays, Path(model.name))
    scene = larc.generate_room(0)
    if evidence == "scores":
        scene = room(*(item | {"score": 0.7} for item in scene.to_dict()["objects"]))
    elif evidence == "points":
        scene = replace(scene.without_labels(), points=box_surfaces(scene.boxes, np.random.default_rng(0)).thinned())
    on_torch, on_numpy = (
        run_sentences(network, model.vocabulary, scene, Viewpoint(viewer=viewer))
        for network in (trainable.network, trainable.frozen())
    )
    for ours, theirs in zip(on_numpy, on_torch, strict=True):
        assert ours.dtype == theirs.dtype == np.float32
        np.testing.assert_allclose(ours, theirs, atol=0.02)
