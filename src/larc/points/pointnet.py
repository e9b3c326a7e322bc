"""PointNet++ (Qi et al. 2017): set abstraction, feature propagation, and the paper's object encoder."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from larc.networks.arrays import (
    NORM_EPSILON,
    Tensor,
    batch_norm,
    like,
    linear,
    max_pool,
    mixed_precision,
    namespace,
    relu,
    take,
    to_numpy,
)
from larc.networks.layers import Linear
from larc.networks.weights import Weights, constant, normal
from larc.points.sampling import Balls, ball_query, farthest_points, flat_indices, group
from larc.scene.geometry import Array

_VALUES_AT_ONCE = 131_072  # few enough to stay in the processor's cache
_TRAINING_PARTS = 4
_INTERPOLATED = 3  # neighbours


class _PointLayer:
    """A linear layer, and perhaps a batch norm. Outside training the two are one linear layer."""

    def __init__(self, weights: Weights, depth: int, inputs: int, outputs: int, is_normalised: bool) -> None:
        initial = normal((2 / inputs) ** 0.5)
        self.linear = Linear(weights / "linears" / depth, inputs, outputs, not is_normalised, initial)
        self.mode, norm = weights.mode, weights / "norms" / depth
        starts = {"running_mean": 0, "running_var": 1, "weight": 1, "bias": 0} if is_normalised else {}
        self.norm = [
            norm.take(name, (outputs,), constant(start), is_learned=not name.startswith("running"))
            for name, start in starts.items()
        ]

    @property
    def uses_batch(self) -> bool:
        return bool(self.norm) and self.mode.is_training

    def affine(self) -> tuple[Tensor, Tensor | None]:
        if not self.norm or self.uses_batch:
            return self.linear.weight, self.linear.bias
        mean, variance, stretch, shift = self.norm
        scale = stretch / (variance + NORM_EPSILON) ** 0.5
        return self.linear.weight * scale[:, None], shift - mean * scale

    def activated(self, x: Tensor) -> Tensor:
        return relu(batch_norm(x, *self.norm) if self.uses_batch else x)

    def __call__(self, x: Tensor) -> Tensor:
        return self.activated(linear(x, *self.affine()))


class SharedLayers:
    """The same layers for every point, on the last axis."""

    def __init__(self, weights: Weights, widths: Sequence[int], is_normalised: bool = True) -> None:
        self.layers = [
            _PointLayer(weights, depth, inputs, outputs, is_normalised)
            for depth, (inputs, outputs) in enumerate(pairwise(widths))
        ]

    def __call__(self, x: Tensor) -> Tensor:
        for layer in self.layers:
            x = layer(x)
        return x

    def pooled(self, x: Tensor) -> Tensor:
        """The largest output over each cloud's points [B, P, F]."""
        return max_pool(self(x.swapaxes(0, 1)))


class Grouping(NamedTuple):
    """How a set abstraction cuts a cloud into balls."""

    centers: int
    radius: float
    neighbours: int

    def leading(self, clouds: int) -> Array:
        """The centres [B, C] among an earlier level's centres, which are in farthest-first order already."""
        return np.tile(np.arange(self.centers), (clouds, 1))

    def balls(self, xyz: Array, centers: Array | None = None) -> Balls:
        """Round the given `centers` [B, C] of the points [B, P, 3], or else round the farthest points."""
        centers = farthest_points(xyz, self.centers) if centers is None else centers
        return Balls(centers, ball_query(xyz, group(xyz, centers), self.radius, self.neighbours))


class SetAbstraction:
    def __init__(self, weights: Weights, grouping: Grouping, widths: Sequence[int], is_normalised: bool = True) -> None:
        """`widths` starts with the number of input features."""
        self.grouping, self.widest = grouping, max(widths[1:])
        self.layers = SharedLayers(weights / "layers", [3 + widths[0], *widths[1:]], is_normalised).layers

    def __call__(self, xyz: Tensor, features: Tensor, balls: Balls) -> tuple[Tensor, Tensor]:
        """[B, P, 3] and [B, P, F] to the centres [B, C, 3] and their features."""
        xp, radius = namespace(xyz), self.grouping.radius
        centers = group(xyz, to_numpy(balls.centers))
        members = flat_indices(to_numpy(balls.members), xyz.shape[1]).reshape(-1, balls.members.shape[-1])
        first, *middle, last = self.layers
        (weight, bias), (last_weight, last_bias) = first.affine(), last.affine()
        # The first layer is linear in a point's offset, so it runs once for each point and once for each centre.
        inputs = xp.concat([xyz / radius, features], axis=-1)
        of_point = linear(inputs.reshape(-1, inputs.shape[-1]), weight)
        of_center = linear(centers.reshape(-1, 3), weight[:, :3] / -radius, bias)

        parts, pooled = self._parts(members, isinstance(xyz, np.ndarray)), []
        for rows, count in parts:
            x = take(of_point, members[rows, :count].T.ravel()).reshape(count, len(rows), -1)
            x += take(of_center, rows)
            x = first.activated(x)
            for layer in middle:
                x = layer(x)
            pooled.append(max_pool(last(x) if last.uses_batch else linear(x, last_weight)))
        outputs = take(xp.concat(pooled), np.concatenate([rows for rows, _ in parts]).argsort())
        if not last.uses_batch:  # a bias and a ReLU keep the order of values, so they can wait for the largest
            outputs = relu(outputs + last_bias)
        return centers, outputs.reshape(*centers.shape[:2], -1)

    def _parts(self, members: Array, fits_cache: bool) -> list[tuple[Array, int]]:
        """Balls of about one size, with the most members that any of them has, so that few repeats are computed."""
        balls, neighbours = members.shape
        if self.layers[0].uses_batch:
            return [(np.arange(balls), neighbours)]
        sizes = 1 + (members != members[:, :1]) @ np.ones(neighbours, np.int64)
        order = sizes.argsort()
        step = _VALUES_AT_ONCE // (neighbours * self.widest) if fits_cache else balls // _TRAINING_PARTS
        parts = (order[start : start + step + 1] for start in range(0, balls, step + 1))
        return [(rows, int(sizes[rows[-1]])) for rows in parts]


class FeaturePropagation:
    def __init__(self, weights: Weights, widths: Sequence[int]) -> None:
        self.layers = SharedLayers(weights / "layers", widths)

    def __call__(self, xyz: Array, skipped: Tensor, coarse_xyz: Array, coarse: Tensor) -> Tensor:
        """Features at the points [B, P, 3], from their own `skipped` ones and those of the nearest coarse points."""
        from scipy.spatial import cKDTree

        found = [cKDTree(few).query(many, _INTERPOLATED) for few, many in zip(coarse_xyz, xyz, strict=True)]
        distances, nearest = (np.stack(part) for part in zip(*found, strict=True))
        nearness = (1 / (distances + 1e-8)).astype(np.float32)
        shares = like(nearness / nearness.sum(-1, keepdims=True), coarse)
        interpolated = (group(coarse, nearest) * shares[..., None]).sum(2)
        return self.layers(namespace(coarse).concat([interpolated, skipped], axis=-1))


class EncoderSize(NamedTuple):
    points: int
    neighbours: int
    widths: tuple[tuple[int, ...], ...]
    centers: int = 32  # of the first level; the second has half as many, with twice the radius
    radius: float = 0.2
    # A CPU compiles a bfloat16 kernel for each new shape, which takes longer than a narrow layer does.
    mixes_precision: bool = True

    @property
    def groupings(self) -> tuple[Grouping, Grouping]:
        fine = Grouping(self.centers, self.radius, self.neighbours)
        return fine, Grouping(self.centers // 2, 2 * self.radius, self.neighbours)


ENCODER_SIZES = {
    "paper": EncoderSize(1024, 32, ((64, 64, 128), (128, 128, 256), (256, 512, 128))),
    "light": EncoderSize(192, 12, ((24, 48), (48, 96), (128, 128))),
    "small": EncoderSize(96, 8, ((32, 32), (64, 64), (128, 128)), centers=16, radius=0.3, mixes_precision=False),
}
_PLACE_GROUPING = Grouping(8, 0.4, 32)


def object_balls(xyz: Array, size: EncoderSize) -> tuple[Balls, Balls]:
    """The groups that a `PointEncoder` reads in the points [objects, P, 3].

    They do not change when an object is turned or mirrored, so training finds them once.
    """
    fine, coarse = size.groupings
    first = fine.balls(xyz)
    return first, coarse.balls(group(xyz, first.centers), coarse.leading(len(xyz)))


def place_balls(xyz: Array) -> Balls:
    """The groups that a `PlaceEncoder` reads in the points [objects, P, 3]."""
    return _PLACE_GROUPING.balls(xyz)


class PointEncoder:
    """One feature vector for each object's points, scaled into the unit ball."""

    def __init__(self, weights: Weights, size: EncoderSize) -> None:
        (first, second, last), (fine, coarse) = size.widths, size.groupings
        self.size, self.width, self.mode = size, last[-1], weights.mode
        # No batch statistics: an object's features must not depend on the others in its batch.
        self.first = SetAbstraction(weights / "first", fine, (3, *first), is_normalised=False)
        self.second = SetAbstraction(weights / "second", coarse, (first[-1], *second), is_normalised=False)
        self.whole = SharedLayers(weights / "whole", (3 + second[-1], *last), is_normalised=False)

    def __call__(self, xyz: Tensor, balls: tuple[Balls, Balls]) -> Tensor:
        xp = namespace(xyz)
        with mixed_precision(xyz, self.mode.is_training and self.size.mixes_precision):
            centers, features = self.second(*self.first(xyz, xyz, balls[0]), balls[1])
            pooled = self.whole.pooled(xp.concat([centers, features], axis=-1))
        return xp.astype(pooled, xyz.dtype, copy=False)


class PlaceEncoder:
    """The paper's second, small PointNet++. It reads each object's points in the room's coordinates."""

    width = 128

    def __init__(self, weights: Weights) -> None:
        self.first = SetAbstraction(weights / "first", _PLACE_GROUPING, (3, 32, 64), is_normalised=False)
        self.whole = SharedLayers(weights / "whole", (3 + 64, self.width, self.width), is_normalised=False)

    def __call__(self, xyz: Tensor, balls: Balls) -> Tensor:
        xp = namespace(xyz)
        return self.whole.pooled(xp.concat(self.first(xyz, xp.zeros_like(xyz), balls), axis=-1))
