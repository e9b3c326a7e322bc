"""The point operations, each against a naive twin."""

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from larc.points.sampling import ball_query, farthest_points, group

DEVICES = ["cpu", pytest.param("cuda", marks=pytest.mark.skipif(not torch.cuda.is_available(), reason="no GPU"))]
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


@pytest.mark.parametrize("device", DEVICES)
@given(SEEDS, st.integers(20, 300), st.integers(1, 20))
@settings(max_examples=25)
def test_farthest_points(device, seed, points, count):
    xyz = clouds(seed, points)
    assert farthest_points(torch.tensor(xyz, device=device), count).tolist() == [
        naive_farthest(one, count) for one in xyz
    ]


@pytest.mark.parametrize("device", DEVICES)
@given(SEEDS, st.sampled_from([1, 50, 2500]), st.floats(0.05, 1), st.integers(1, 12))
@settings(max_examples=25)
def test_ball_query(device, seed, points, radius, count):
    xyz, centers = clouds(seed, points), clouds(seed + 1, 6)
    found = ball_query(torch.tensor(xyz, device=device), torch.tensor(centers, device=device), radius, count)
    assert found.tolist() == [
        [naive_ball(one, center, radius, count) for center in its] for one, its in zip(xyz, centers, strict=True)
    ]


@pytest.mark.parametrize("device", DEVICES)
def test_group(device):
    values, indices = clouds(0, 9), np.random.default_rng(0).integers(9, size=(2, 4, 5))
    grouped = group(torch.tensor(values, device=device), torch.tensor(indices, device=device))
    assert grouped.tolist() == [
        [[values[cloud, index].tolist() for index in ball] for ball in indices[cloud]] for cloud in (0, 1)
    ]
