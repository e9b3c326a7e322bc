"""The array API, and the few primitives that networks need beyond it.

Take standard functions from `namespace(x)`. Each primitive here is torch's own kernel for a tensor, which keeps
training quick, and its definition for a numpy array. Nothing imports torch until it is handed a tensor.
"""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from functools import cache
from typing import Any

import numpy as np
from numpy import ndarray

from larc.scene.geometry import Array

type Tensor = Any  # a numpy array or a torch tensor; `Array` is always numpy's

_LARGEST_EXPONENT = 80.0  # exp overflows float32 a little past this
NORM_EPSILON = 1e-5


def namespace(x: Tensor) -> Any:
    """The array API for `x`. numpy is its own, with no wrapper to pay for on small arrays."""
    return np if type(x) is ndarray else _torch_namespace()


def like(values: Any, model: Tensor) -> Tensor:
    """numpy `values` in the library, and on the device, of `model`. Their type is kept."""
    return values if type(model) is ndarray else _torch_namespace().asarray(values, device=model.device)


def to_numpy(x: Tensor) -> Array:
    return x if type(x) is ndarray else x.detach().cpu().numpy()


def detach(x: Tensor) -> Tensor:
    """The same values, through which no gradient flows."""
    return x if type(x) is ndarray else x.detach()


def map_arrays(function: Callable[[Any], Any], value: Any) -> Any:
    """The same nest of tuples, with `function` applied to everything in it but None."""
    if not isinstance(value, tuple):
        return None if value is None else function(value)
    parts = [map_arrays(function, part) for part in value]
    return value._make(parts) if hasattr(value, "_make") else tuple(parts)


def clamp(x: Tensor, low: float | None = None, high: float | None = None) -> Tensor:
    if type(x) is not ndarray:
        return x.clamp(low, high)
    x = x if low is None else np.maximum(x, low)  # several times quicker than np.clip on small arrays
    return x if high is None else np.minimum(x, high)


def masked(x: Tensor, mask: Tensor, value: float) -> Tensor:
    """`x` with `value` wherever `mask`, which may be numpy's, is true."""
    return np.where(mask, value, x) if type(x) is ndarray else x.masked_fill(like(mask, x), value)


def amax(x: Tensor, axis: int = -1) -> Tensor:
    """The largest along an axis, which is kept."""
    return np.maximum.reduce(x, axis, keepdims=True) if type(x) is ndarray else x.amax(axis, True)


def max_pool(x: Tensor) -> Tensor:
    """The largest along the first axis, which goes. Of equals, one takes the whole gradient, which is quicker."""
    return np.maximum.reduce(x, 0) if type(x) is ndarray else x.max(0).values


def total(x: Tensor, axis: int = -1) -> Tensor:
    """The sum along an axis, which is kept."""
    if type(x) is not ndarray:
        return x.sum(axis, True)
    if axis == -1 and x.size > 512 and x.dtype == np.float32:  # numpy sums short rows far slower than BLAS does
        return (x.reshape(-1, x.shape[-1]) @ _ones(x.shape[-1])).reshape(*x.shape[:-1], 1)
    return np.add.reduce(x, axis, keepdims=True)


def norm(x: Tensor) -> Tensor:
    """The length along the last axis, which is kept."""
    return np.sqrt(total(x * x)) if type(x) is ndarray else x.norm(dim=-1, keepdim=True)


def unit(x: Tensor) -> Tensor:
    return x / clamp(norm(x), 1e-12)


def relu(x: Tensor) -> Tensor:
    """In place, so `x` must be a layer's fresh output."""
    return np.maximum(x, 0, out=x) if type(x) is ndarray else x.relu_()


def sigmoid(x: Tensor) -> Tensor:
    return np.reciprocal(_one_plus_exp_minus(x)) if type(x) is ndarray else x.sigmoid()


def silu(x: Tensor) -> Tensor:
    return x / _one_plus_exp_minus(x) if type(x) is ndarray else _functional().silu(x)


def log_sigmoid(x: Tensor) -> Tensor:
    return np.minimum(x, 0) - np.log1p(np.exp(-np.abs(x))) if type(x) is ndarray else _functional().logsigmoid(x)


def logsumexp(x: Tensor) -> Tensor:
    """Along the last axis, which is kept."""
    if type(x) is not ndarray:
        return x.logsumexp(-1, True)
    most = amax(x)
    return most + np.log(total(np.exp(x - most)))


def softmax(x: Tensor) -> Tensor:
    """Along the last axis."""
    if type(x) is not ndarray:
        return x.softmax(-1)
    powers = x - amax(x)
    np.exp(powers, out=powers)
    powers /= total(powers)
    return powers


def log_softmax(x: Tensor) -> Tensor:
    return x - logsumexp(x) if type(x) is ndarray else x.log_softmax(-1)


def linear(x: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    """[..., inputs] to [..., outputs], for a `weight` of [outputs, inputs]."""
    if type(x) is not ndarray:
        return _functional().linear(x, weight, bias)
    rows = x.reshape(-1, x.shape[-1]) @ weight.T  # one product, where matmul would loop over the leading axes
    if bias is not None:
        rows += bias
    return rows.reshape(*x.shape[:-1], len(weight))


def layer_norm(x: Tensor, weight: Tensor, bias: Tensor) -> Tensor:
    if type(x) is not ndarray:
        return _functional().layer_norm(x, weight.shape, weight, bias, NORM_EPSILON)
    centred = x - total(x) / len(weight)
    return centred / np.sqrt(total(centred * centred) / len(weight) + NORM_EPSILON) * weight + bias


def batch_norm(x: Tensor, mean: Tensor, variance: Tensor, weight: Tensor, bias: Tensor) -> Tensor:
    """By the statistics of `x` [..., F], toward which `mean` and `variance` move. Only training does this."""
    rows = x.reshape(-1, x.shape[-1])
    return _functional().batch_norm(rows, mean, variance, weight, bias, training=True, eps=NORM_EPSILON).view(x.shape)


def mixed_precision(x: Tensor, is_training: bool) -> AbstractContextManager[Any]:
    """While training, products are in bfloat16 if the device of `x` has it."""
    if type(x) is ndarray or not is_training:
        return nullcontext()
    import torch

    from larc.networks.devices import quickest_type

    return torch.autocast(x.device.type, torch.bfloat16, enabled=quickest_type(x.device) == torch.bfloat16)


def dropout(x: Tensor, share: float) -> Tensor:
    """Only training, and so only torch, drops anything."""
    return _functional().dropout(x, share) if share else x


def top_indices(x: Array, count: int) -> Array:
    """The columns [rows, count] of each row's largest values, largest first."""
    return (-x).argsort(-1)[..., :count]


def pick(x: Tensor, columns: Array) -> Tensor:
    """Each row's entries [rows, N, ...] at its own `columns` [rows, K], as [rows, K, ...]."""
    if type(x) is ndarray:
        return x[np.arange(len(x))[:, None], columns]
    index = like(np.ascontiguousarray(columns), x).view(*columns.shape, *[1] * (x.ndim - 2))
    return x.gather(1, index.expand(-1, -1, *x.shape[2:]))


def take(x: Tensor, rows: Array) -> Tensor:
    """`x[rows]`, whose gradient torch finds far sooner this way."""
    return x.take(rows, 0) if type(x) is ndarray else x.index_select(0, like(rows, x))


def segment_sum(x: Tensor, segments: Array, count: int) -> Tensor:
    """The sums [count, F] of the rows [R, F] that belong to each segment. The rows of one segment must be together."""
    if type(x) is not ndarray:
        return x.new_zeros(count, x.shape[1]).index_add(0, like(segments, x), x)
    if count == 1:
        return np.add.reduce(x, 0, keepdims=True)
    sums, starts = np.zeros((count, x.shape[1]), x.dtype), np.flatnonzero(np.diff(segments, prepend=-1))
    sums[segments[starts]] = np.add.reduceat(x, starts)
    return sums


def _one_plus_exp_minus(x: Array) -> Array:
    powers = np.minimum(-x, _LARGEST_EXPONENT)
    np.exp(powers, out=powers)
    powers += 1
    return powers


@cache
def _ones(count: int) -> Array:
    return np.ones(count, np.float32)


@cache
def _torch_namespace() -> Any:
    import array_api_compat.torch

    return array_api_compat.torch


@cache
def _functional() -> Any:
    from torch.nn import functional

    return functional
