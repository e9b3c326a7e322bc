"""The pairs of the rooms that were encoded last. When a few objects move, only their own pairs are measured again."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from threading import Lock
from typing import NamedTuple

import numpy as np

from larc.concepts.encoder import PairEmbeddings, PairLayer
from larc.concepts.features import PairFeatures, Traits, measure_all_pairs, measure_pairs
from larc.scene.geometry import Array

_ROOMS_KEPT = 4  # each of up to 13 MB
_MOST_CHANGED = 0.2  # of a room's objects; with more, starting afresh is as quick


class _Tables(NamedTuple):
    traits: Array  # [N, fields]
    features: PairFeatures
    outputs: list[Array]  # of each layer [1, N, N, width]
    biases: Array  # the last of those, as the attention reads it


class RecentPairs:
    """It changes how soon the tables are ready, and not one bit of what they hold."""

    def __init__(self, layers: Sequence[PairLayer]) -> None:
        self._layers, self._lock = layers, Lock()
        self._kept: list[_Tables] = []

    @contextmanager
    def tables_for(self, traits: Traits) -> Iterator[tuple[PairFeatures, PairEmbeddings]]:
        """Every pair of one room. The arrays are lent: afterwards they are written over."""
        rows = np.column_stack([values[0] for values in traits])
        if found := self._take_alike(rows):
            tables, changed = found
            tables.traits[:] = rows
            self._measure_again(tables, traits, changed)
        else:
            tables = self._measure_all(rows, traits)
        yield tables.features, PairEmbeddings(tables.outputs[-2], tables.biases)
        with self._lock:
            self._kept = [tables, *self._kept[: _ROOMS_KEPT - 1]]

    def _take_alike(self, rows: Array) -> tuple[_Tables, Array] | None:
        """The tables of a room that differs in few slots, and those slots."""
        with self._lock:
            for index, tables in enumerate(self._kept):
                if tables.traits.shape == rows.shape:
                    changed = np.flatnonzero((tables.traits != rows).any(1))
                    if len(changed) <= _MOST_CHANGED * len(rows):
                        return self._kept.pop(index), changed
        return None

    def _measure_all(self, rows: Array, traits: Traits) -> _Tables:
        features = measure_all_pairs(traits, np.ones(traits.yaw.shape, bool))
        outputs = [features.context]
        for linear, activation in self._layers:
            outputs.append(activation(linear(outputs[-1])))
        return _Tables(rows, features, outputs[1:], np.ascontiguousarray(np.moveaxis(outputs[-1], 3, 1)))

    def _measure_again(self, tables: _Tables, traits: Traits, changed: Array) -> None:
        """The changed objects' views of all others, and all others' views of them."""
        if not changed.size:
            return
        each, every = np.broadcast_arrays(changed[:, None], np.arange(len(tables.traits)))
        own, other = np.concatenate([each, every]), np.concatenate([every, each])
        viewers, viewed = (Traits(*(values[0][slots] for values in traits)) for slots in (own, other))
        fresh = measure_pairs(viewers, viewed, own != other)
        inputs, *sides = tables.features
        inputs[0, own, other] = fresh.context
        for table, values in zip(sides, fresh[1:], strict=True):
            table[0, own, :, other] = values.swapaxes(1, 2)
        for (linear, activation), outputs in zip(self._layers, tables.outputs, strict=True):
            # BLAS rounds a row by its place in the product, so the whole of that is done again. The rest costs more.
            product = inputs.reshape(-1, inputs.shape[-1]) @ linear.weight.T
            outputs[0, own, other] = activation(product.reshape(outputs.shape)[0, own, other] + linear.bias)
            inputs = outputs
        tables.biases[0, :, own, other] = inputs[0, own, other]
