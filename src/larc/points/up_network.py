"""The small network that tells which of six directions is a room's up."""

from functools import cache
from pathlib import Path

import numpy as np
import safetensors.numpy

from larc.networks.arrays import Tensor, relu
from larc.networks.weights import Weights, build_from, normal
from larc.scene.axes import TURNS, Axes
from larc.scene.cloud import column_ends
from larc.scene.geometry import Array

UP_WEIGHTS = Path(__file__).parents[1] / "bundled" / "detector" / "up.safetensors"
_BANDS = np.array([0.1, 0.3, 0.55, 0.7, 0.82, 1.0, 1.3, 1.7, 2.1, 2.6, 3.2])  # metres
_FEATURES, _HIDDEN = 92, 48


class UpNetwork:
    def __init__(self, weights: Weights) -> None:
        self.hidden = weights.take("hidden", (_FEATURES, _HIDDEN), normal(0.1))
        self.bias = weights.take("bias", (_HIDDEN,), normal(0.1))
        self.output = weights.take("output", (_HIDDEN,), normal(0.1))

    def __call__(self, features: Tensor) -> Tensor:
        return relu(features @ self.hidden + self.bias) @ self.output


def up_odds(xyz: Array, normals: Array) -> Array:
    """The log-odds that each direction of `TURNS` is up, for evenly spread points in metres and their normals."""
    return _bundled()(np.stack([up_features(xyz, normals, name) for name in TURNS]))


def up_features(xyz: Array, normals: Array, up: str) -> Array:
    """If this way were up: how level and upright surfaces are spread over the heights, and where columns end."""
    xyz, rise = Axes(up).upright(xyz), np.abs(Axes(up).upright(normals)[:, 2])
    low, high = np.percentile(xyz[:, 2], [0.5, 99.5])
    heights, kinds = xyz[:, 2] - low, np.digitize(rise, [0.2, 0.9])
    bottoms, tops, column = column_ends(xyz - [0, 0, low], 0.2)

    def shares(values: Array, edges: Array, by_kind: bool = True) -> Array:
        cells = np.digitize(values, edges) * 3 + kinds if by_kind else np.digitize(values, edges)
        return np.bincount(cells, minlength=(len(edges) + 1) * (3 if by_kind else 1)) / len(values)

    spreads = [
        shares(heights, _BANDS),
        shares(high - low - heights, _BANDS[:3]),
        shares(tops[column] - heights, _BANDS[:2]),
        shares(heights - bottoms[column], _BANDS[:2]),
        shares(bottoms, _BANDS, by_kind=False),
        shares(tops - bottoms, _BANDS, by_kind=False),
    ]
    sizes = np.log([min(high - low, 8) + 0.01, min((high - low + 0.01) / (extents(xyz).min() + 0.01), 4)])
    return np.concatenate([4 * np.sqrt(np.concatenate(spreads)), sizes]).astype(np.float32)


def extents(xyz: Array) -> Array:
    """The lengths along the axes, without stray points."""
    return np.subtract(*np.percentile(xyz, [99.7, 0.3], axis=0))


@cache
def _bundled() -> UpNetwork:
    return build_from(UpNetwork, safetensors.numpy.load_file(UP_WEIGHTS))
