"""Weighted means over groups of rows, as a graph network takes them. Like those in `arrays`, it is a primitive."""

import numpy as np
from scipy.sparse import csc_array

from larc.networks.arrays import Tensor, segment_sum
from larc.scene.geometry import Array


class Groups:
    def __init__(self, of_row: Array, count: int) -> None:
        """`of_row` [R] numbers each row's group, in any order."""
        self.of_row, self.count = of_row.astype(np.int64, copy=False), count
        rows = len(of_row)
        self._matrix = csc_array((np.ones(rows, np.float32), self.of_row, np.arange(rows + 1)), (count, rows))

    def means(self, values: Tensor, weights: Tensor, spare_weight: float = 0.0) -> Tensor:
        """[count, F] from `values` [R, F] and `weights` [R, 1]. Each group also has a zero of `spare_weight`."""
        if isinstance(values, np.ndarray):
            self._matrix.data = weights[:, 0]
            sums, totals = self._matrix @ values, self._matrix @ np.ones_like(weights)
        else:
            sums, totals = (segment_sum(part, self.of_row, self.count) for part in (values * weights, weights))
        return sums / (totals + spare_weight)
