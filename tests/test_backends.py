"""numpy answers and torch trains, with the same code. These hold the two together."""

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays as some_arrays

from larc.networks import arrays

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
