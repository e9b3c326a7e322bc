"""The pairs of the rooms that were encoded last. When a few objects move, only their own pairs are measured again."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from threading import Lock
from typing import NamedTuple

import numpy as np

from larc.concepts.encoder import PairEmbeddings, PairLayer
from larc.concepts.features import PairFeatures, Traits, measure_all_pairs, measure_pairs
from larc.scene.geometry import Array

_ROOMS_KEPT = 4  # each of up to 8 MB
_BLOCK = 1_104  # pairs; few enough for the processor's cache, and a multiple of the strides of BLAS kernels
_MOST_CHANGED = 0.2  # of a room's objects; with more, starting afresh is as quick


class _Tables(NamedTuple):
    traits: Array  # [N, fields]
    features: PairFeatures
    embeddings: PairEmbeddings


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
            if changed.size:
                self._measure_again(tables, traits, changed)
        else:
            tables = self._measure_all(rows, traits)
        yield tables.features, tables.embeddings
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
        features, count = measure_all_pairs(traits, np.ones(traits.yaw.shape, bool)), len(rows)
        context = features.context.reshape(count * count, -1)
        blocks = np.split(context, range(_BLOCK, len(context), _BLOCK))
        embedded = zip(*(self._embedded(block, slice(None), len(block)) for block in blocks), strict=True)
        pairs, biases = (np.concatenate(parts).reshape(1, count, count, -1) for parts in embedded)
        return _Tables(rows, features, PairEmbeddings(pairs, np.ascontiguousarray(np.moveaxis(biases, 3, 1))))

    def _measure_again(self, tables: _Tables, traits: Traits, changed: Array) -> None:
        """The changed objects' views of all others, and all others' views of them."""
        count = len(tables.traits)
        each, every = np.broadcast_arrays(changed[:, None], np.arange(count))
        own, other = np.concatenate([each, every]), np.concatenate([every, each])
        viewers, viewed = (Traits(*(values[0][slots] for values in traits)) for slots in (own, other))
        fresh = measure_pairs(viewers, viewed, own != other)
        (context, *sides), (pairs, biases) = tables.features, tables.embeddings
        context[0, own, other] = fresh.context
        for table, values in zip(sides, fresh[1:], strict=True):
            table[0, own, :, other] = values.swapaxes(1, 2)
        for places, size in _sharing_blocks(np.unique(own * count + other), count * count):
            own, other = np.divmod(places, count)
            pairs[0, own, other], biases[0, :, own, other] = self._embedded(
                context[0, own, other], places % _BLOCK, size
            )

    def _embedded(self, context: Array, rows: Array | slice, size: int) -> tuple[Array, Array]:
        """BLAS rounds a row by its place in a product, so a pair always has the same row in a block of one size."""
        outputs = [context]
        for linear, activation in self._layers:
            block = np.zeros((size, outputs[-1].shape[1]), np.float32)
            block[rows] = outputs[-1]
            outputs.append(activation((block @ linear.weight.T)[rows] + linear.bias))
        return outputs[-2], outputs[-1]


def _sharing_blocks(places: Array, total: int) -> Iterator[tuple[Array, int]]:
    """Groups of the places, of `total` pairs, that need different rows of a block; each with the block's size."""
    is_in_last = places >= total - total % _BLOCK
    if is_in_last.any():
        yield places[is_in_last], total % _BLOCK
    waiting = places[~is_in_last]
    while waiting.size:
        firsts = np.unique(waiting % _BLOCK, return_index=True)[1]
        yield waiting[firsts], _BLOCK
        waiting = np.delete(waiting, firsts)
