"""Box geometry, against slow and obvious twins."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from larc.scene.geometry import Boxes, Pairs, turn


def triples(low, high):
    return st.tuples(*[st.floats(low, high)] * 3).map(np.array)


BOXES = st.builds(Boxes, triples(-1, 1), triples(0.3, 2), st.one_of(st.just(0.0), st.floats(-4, 4)).map(np.array))


def points_in(box, steps):
    local = np.stack(np.meshgrid(*[steps] * 3), -1).reshape(-1, 3) * box.size
    return np.stack([*turn(local, box.yaw), local[:, 2]], -1) + box.center


def distances_to(box, points):
    offset = points - box.center
    local = np.stack([*turn(offset, -box.yaw), offset[:, 2]], -1)
    return np.linalg.norm(np.maximum(np.abs(local) - box.size / 2, 0), axis=1)


@given(BOXES, BOXES)
def test_gap_is_the_shortest_distance(first, second):
    sampled = distances_to(second, points_in(first, np.linspace(-0.5, 0.5, 41))).min()
    assert sampled - 0.05 <= Pairs.of(first, second).gap() <= sampled + 1e-3


@given(BOXES, BOXES)
def test_iou_is_the_shared_volume(first, second):
    common = (distances_to(second, points_in(first, (np.arange(40) + 0.5) / 40 - 0.5)) == 0).mean() * first.size.prod()
    assert Pairs.of(first, second).iou() == pytest.approx(
        common / (first.size.prod() + second.size.prod() - common), abs=0.04
    )


@given(BOXES, BOXES, st.floats(-4, 4), triples(-100, 100))
def test_order_and_pose_do_not_matter(first, second, angle, shift):
    def moved(box):
        return Boxes(np.array([*turn(box.center, angle), box.center[2]]) + shift, box.size, box.yaw + angle)

    before, after = Pairs.of(first, second), Pairs.of(moved(second), moved(first))
    assert (after.gap(), after.iou()) == pytest.approx((before.gap(), before.iou()), abs=1e-3)


def test_known_values():
    cube = Boxes(np.zeros(3), np.ones(3), np.array(0.0))
    others = Boxes(np.array([[0.5, 0, 0], [4, 5, 0], [0, 0, 0]]), np.ones((3, 3)), np.array([0, 0, np.pi / 4]))
    assert Pairs.of(cube, others).iou() == pytest.approx([1 / 3, 0, 0.5**0.5])
    assert Pairs.of(cube, others).gap() == pytest.approx([0, 5, 0])
