"""Searching an index's rooms: a shortlist says which to try, and the sentence is grounded in each of those."""

from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache

import msgspec
import numpy as np

from larc.files import PathLike
from larc.joint.catalogue import Catalogue, Held
from larc.joint.hits import Hits
from larc.joint.index_files import Part
from larc.joint.matcher import bundled_matcher
from larc.joint.models import is_bundled
from larc.joint.reranking import Reranking
from larc.joint.shortlist import Shortlist
from larc.joint.space import Space
from larc.joint.stored_rooms import RoomSummary, restored, summary_of
from larc.model import Model
from larc.scene.geometry import Array
from larc.scene.scene import Scene
from larc.storage import loaded

_ROOMS_KEPT = 512
_SCORES_AT_ONCE = 10_000_000  # sentences times objects
_decoded_summary = msgspec.msgpack.Decoder(RoomSummary).decode


class RoomSearch:
    def __init__(self, space: Space, grounding: Model | PathLike | None) -> None:
        """The bundled space goes with the model of `larc ground`. Any other gets no weights that it did not ask for."""
        assert space.encoder.grounding
        self._is_bundled = is_bundled(space)
        model = loaded(grounding or ("default" if self._is_bundled else space.encoder.grounding))
        self._space, self.model = space, Model(model.name, model.network, model.vocabulary, _ROOMS_KEPT)
        self.room = lru_cache(_ROOMS_KEPT)(_room_at)
        self._listed = lru_cache(1)(self._list)
        self._summaries: dict[Held, RoomSummary] = {}

    def __call__(self, catalogue: Catalogue, texts: Sequence[str], top: int) -> list[Hits]:
        catalogue.require("things")
        rooms, shortlist = self._listed(catalogue)
        step = max(_SCORES_AT_ONCE // sum(room.rows for room in rooms), 1)
        hits: list[Hits] = []
        for start in range(0, len(texts), step):
            some = texts[start : start + step]
            logits = self._space.scale * _cosines(catalogue, self._space.embed_texts(some))
            searches = [Reranking(text, top, shortlist, its) for text, its in zip(some, logits, strict=True)]
            self._run(searches, rooms)
            hits += [search.hits(self._space.scale) for search in searches]
        return hits

    def _run(self, searches: list[Reranking], rooms: list[Held]) -> None:
        """All that wait for one room run together, which is much quicker."""
        waiting = defaultdict[int, list[Reranking]](list)

        def send_on(arrived: list[Reranking]) -> None:
            for search in arrived:
                if (room := search.next_room()) is not None:
                    waiting[room].append(search)

        send_on(searches)
        while waiting:
            room = max(waiting, key=lambda room: len(waiting[room]))
            here = waiting.pop(room)
            found = self.model.evidence(self.room(rooms[room]), [search.text for search in here])
            for search in here:
                search.take(room, found[search.text])
            send_on(here)

    def _list(self, catalogue: Catalogue) -> tuple[list[Held], Shortlist]:
        rooms = list(catalogue.held["things"].values())
        self._summaries = summaries = {room: self._summaries.get(room) or self._summary(room) for room in rooms}
        return rooms, Shortlist(
            list(summaries.values()), self.model.vocabulary, bundled_matcher() if self._is_bundled else None
        )

    def _summary(self, room: Held) -> RoomSummary:
        """Format 1 kept none."""
        kept = room.part.summary(_number(room))
        return _decoded_summary(kept) if kept else summary_of(self.room(room), self.model)


def _room_at(room: Held) -> Scene:
    return restored(room.part.room(_number(room)))


def _number(room: Held) -> int:
    return room.part.item(room.first_row)["room"]


def _cosines(catalogue: Catalogue, queries: Array) -> Array:
    """[queries, objects], in the order of the catalogue's rooms."""

    def of_part(part: Part, replaced: list[int]) -> Array:
        return np.delete(part.cosines(queries), replaced, 1) if replaced else part.cosines(queries)

    return np.concatenate([of_part(part, entry.replaced) for entry, part in catalogue.parts("things")], 1)
