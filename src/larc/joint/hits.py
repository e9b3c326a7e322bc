"""What a search gives."""

import os
from collections.abc import Iterable
from itertools import islice
from typing import Any

from larc.joint.catalogue import Catalogue, Neighbour
from larc.joint.index_files import Side
from larc.scene.geometry import Array

_WIDENING = 8  # times as many photos are looked at, when some of the nearest are gone
_ALL_GONE = "none of the indexed photos is where it was; mount its drive, or index its folder again"

Hit = dict[str, Any]


class Hits(list[Hit]):
    """A list, best first. If it is empty, `reason` says why."""

    def __init__(self, hits: Iterable[Hit] = (), reason: str | None = None) -> None:
        super().__init__(hits)
        self.reason = None if self else reason


def nearest_hits(catalogue: Catalogue, side: Side, queries: Array, top: int) -> list[Hits]:
    """By cosine alone, and without photos whose files are not there."""

    def alive(found: list[Neighbour], query: Array, asked: int) -> Hits:
        hits = (hit for hit in map(_hit, found) if "image" not in hit or os.path.isfile(hit["image"]))
        if len(kept := list(islice(hits, top))) == top or len(found) < asked:
            return Hits(kept, _ALL_GONE)
        [more] = catalogue.nearest(side, query[None], asked * _WIDENING)
        return alive(more, query, asked * _WIDENING)

    return [alive(*its, top) for its in zip(catalogue.nearest(side, queries, top), queries, strict=True)]


def _hit(found: Neighbour) -> Hit:
    item = found.part.item(found.row)
    item.pop("room", None)
    return item | {"score": found.cosine}
