"""Garbage collection for a process that runs for weeks."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

_YOUNG_OBJECTS = 2_000  # between collections; an old encoding is few objects, but holds large arrays


@contextmanager
def collecting_steadily() -> Iterator[None]:
    """What is loaded already lasts for good, and a collection that walked it would hold up requests."""
    thresholds = gc.get_threshold()
    gc.freeze()
    gc.set_threshold(_YOUNG_OBJECTS)
    try:
        yield
    finally:
        gc.set_threshold(*thresholds)
        gc.unfreeze()
