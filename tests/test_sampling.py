"""The point operations, each against a naive twin."""

from functools import partial

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from torch.nn import functional

from larc.networks.trainable import Trainable
from larc.points.pointnet import (
    ENCODER_SIZES,
    Grouping,
    PlaceEncoder,
    PointEncoder,
    SetAbstraction,
    object_balls,
    place_balls,
)
from larc.points.sampling import ball_query, farthest_points, group

SEEDS = st.integers(0, 1000)


def clouds(seed, points):
    return np.random.default_rng(seed).uniform(-1, 1, (2, points, 3)) + 50


def naive_farthest(xyz, count):
    chosen = [0]
    while len(chosen) < count:
        chosen.append(int(np.linalg.norm(xyz[:, None] - xyz[chosen], axis=-1).min(1).argmax()))
    return chosen


def naive_ball(xyz, center, radius, count):
    inside = [index for index, distance in enumerate(np.linalg.norm(xyz - center, axis=1)) if distance < radius] or [0]
    return (inside + inside[:1] * count)[:count]


@given(SEEDS, st.integers(20, 300), st.integers(1, 20))
@settings(max_examples=25)
def test_farthest_points(seed, points, count):
    xyz = clouds(seed, points)
    assert farthest_points(xyz, count).tolist() == [naive_farthest(one, count) for one in xyz]


@given(SEEDS, st.sampled_from([1, 50, 2500]), st.floats(0.05, 1), st.integers(1, 12))
@settings(max_examples=25)
def test_ball_query(seed, points, radius, count):
    xyz, centers = clouds(seed, points), clouds(seed + 1, 6)
    assert ball_query(xyz, centers, radius, count).tolist() == [
        [naive_ball(one, center, radius, count) for center in its] for one, its in zip(xyz, centers, strict=True)
    ]


@pytest.mark.parametrize("library", [np, torch])
def test_group(library):
    values, indices = clouds(0, 9), np.random.default_rng(0).integers(9, size=(2, 4, 5))
    assert group(library.asarray(values), indices).tolist() == [
        [[values[cloud, index].tolist() for index in ball] for ball in indices[cloud]] for cloud in (0, 1)
    ]


def naive_abstraction(arrays, xyz, features, balls, radius, is_training):
    centers = group(xyz, balls.centers)
    x = torch.cat([(group(xyz, balls.members) - centers[:, :, None]) / radius, group(features, balls.members)], -1)
    for depth in range(3):
        x = functional.linear(x, arrays[f"layers.linears.{depth}.weight"], arrays.get(f"layers.linears.{depth}.bias"))
        if f"layers.norms.{depth}.bias" in arrays:
            names = "running_mean", "running_var", "weight", "bias"
            norm = (arrays[f"layers.norms.{depth}.{name}"].clone() for name in names)
            x = functional.batch_norm(x.flatten(0, 2), *norm, is_training).view(x.shape)
        x = x.relu()
    return x.amax(2)


@pytest.mark.parametrize("is_normalised", [False, True])
def test_set_abstraction(is_normalised):
    grouping, xyz = Grouping(40, 0.4, 8), (clouds(0, 200) - 50).astype(np.float32)
    balls, features = grouping.balls(xyz), np.cos(5 * xyz)
    model = Trainable(lambda weights: SetAbstraction(weights, grouping, (3, 8, 8, 512), is_normalised))
    tensors = torch.asarray(xyz), torch.asarray(features)
    for is_training in (True, False):
        expected = naive_abstraction(model.state_dict(), *tensors, balls, grouping.radius, is_training)
        assert torch.allclose(model.train(is_training).network(*tensors, balls)[1], expected, atol=1e-4)
    assert np.allclose(model.frozen()(xyz, features, balls)[1], expected, atol=1e-4)


@pytest.mark.parametrize(
    ("build", "find_balls"),
    [
        (partial(PointEncoder, size=ENCODER_SIZES["light"]), partial(object_balls, size=ENCODER_SIZES["light"])),
        (PlaceEncoder, place_balls),
    ],
)
def test_an_encoder_is_the_same_on_numpy_and_torch(build, find_balls):
    model, xyz = Trainable(build).eval(), (clouds(0, 192) - 50).astype(np.float32) / 2
    on_torch = model.network(torch.asarray(xyz), find_balls(xyz))
    assert np.allclose(model.frozen()(xyz, find_balls(xyz)), on_torch.detach(), atol=1e-4)
    on_torch.sum().backward()
    assert all(weight.grad.any() for weight in model.parameters())
