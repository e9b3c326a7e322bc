"""A saved index of photos, objects, feature rows or captions, which grows without being rebuilt."""

from __future__ import annotations

import hashlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
import numpy as np
from filelock import FileLock

from larc.errors import LarcError
from larc.files import PathLike, at
from larc.formats.box_files import BOX_SUFFIXES
from larc.formats.scan_readers import SCAN_SUFFIXES
from larc.joint.captions import checked_texts
from larc.joint.index_files import FORMAT_VERSION, MANIFEST, Manifest, Part, PartEntry, Side
from larc.joint.models import load_as
from larc.joint.objects import object_features
from larc.joint.reranking import SHORTLIST, Reranker
from larc.joint.room_ids import identified
from larc.joint.space import Space
from larc.joint.thing_encoder import Thing, feature_array
from larc.scene.geometry import Array
from larc.scene.scene import Scene

MAX_HITS = 10_000
_SPACE, _LOCK = "space", ".lock"
_PHOTOS_TO_A_PART = 2_048  # so that an interruption loses little
_ROOMS_KEPT = 512

Hit = dict[str, Any]


@dataclass
class Added:
    added: int = 0
    unchanged: int = 0  # already in the index
    unreadable: list[str] = field(default_factory=list)  # each names a file and the cause
    replaced: list[str] = field(default_factory=list)  # the ids of rooms that took the place of earlier ones


class _Found(NamedTuple):
    cosine: float
    part: Part
    row: int


class Index:
    def __init__(
        self, folder: PathLike, model: Space | PathLike | None = None, *, device: str | None = None, lazy: bool = False
    ) -> None:
        """Open an index, or start one.

        Args:
            folder: Where the index is, or is to be.
            model: The joint space of a new index, which then keeps it: a `Space`, or what `joint.load` takes.
            device: Where any pretrained encoder runs.
            lazy: Write a new index only with the first things that are added, so that a failure leaves none.
        """
        self.folder, self._part = Path(folder), lru_cache(None)(lambda number: Part.numbered(Path(folder), number))
        self._room = lru_cache(_ROOMS_KEPT)(lambda part, row: Scene.restored(part.record("rooms", row)))
        given = None if model is None else load_as(Space, model, device)
        self._is_on_disk = (self.folder / MANIFEST).exists()
        if self._is_on_disk:
            self._manifest = Manifest.read(self.folder)
            self.space = self._stored_space(self._manifest, given, device)
        elif given:
            self._require_own_folder()
            self.space, self._manifest = (
                given,
                Manifest(FORMAT_VERSION, "" if given.config else given.encoder.name, []),
            )
            if not lazy:
                with self._writing() as manifest:
                    self._commit(manifest)
        else:
            raise LarcError(f"{folder}: there is no index here; make one with larc index")
        grounding = self.space.encoder.grounding
        self._reranker = Reranker(grounding, self.space.scale, _ROOMS_KEPT) if grounding else None

    def __len__(self) -> int:
        return sum(len(self._part(entry.number)) - len(entry.replaced) for entry in self._manifest.parts)

    def add_photos(self, paths: PathLike | Iterable[PathLike]) -> Added:
        """Files, or folders to look through. A photo that cannot be read is named, and the rest are added."""
        from larc.joint.photos import encode_photos, photo_files

        self._require("photos")
        files, total = photo_files(paths), Added()
        encoder = self.space.encoder.pretrained
        for start in range(0, len(files), _PHOTOS_TO_A_PART):
            seen, part = {}, files[start : start + _PHOTOS_TO_A_PART]
            for path, its in zip(part, encode_photos(part, encoder), strict=True):
                if isinstance(its, LarcError):
                    total.unreadable.append(str(its))
                else:
                    seen[str(path), its.digest] = its.features
            if seen:
                vectors = self.space.embed_features(np.stack(list(seen.values())))
                added = self._add("things", vectors, [{"image": path} for path, _ in seen], list(seen))
                total.added, total.unchanged = total.added + added.added, total.unchanged + added.unchanged
        return total

    def add_rooms(self, scenes: Iterable[Scene]) -> Added:
        """Every object of each room.

        A room takes the place of any earlier one with its id. One that is only named after its file takes the place
        of none but that file's, and gets an id such as `kitchen/boxes` if its own is taken.
        """
        self._require("objects")
        assert self.space.encoder.grounding
        if not (scenes := list(scenes)):
            return Added()
        with self._writing() as manifest:
            held = {name: place for name, _, place in self._held(manifest, "things")}
            rooms = identified(
                scenes, manifest.room_files, lambda room_id: self._room_at(*held[room_id]) if room_id in held else None
            )
            vectors, items, sources = [], [], []
            for number, room in enumerate(rooms):
                vectors.append(self.space.embed_features(object_features(self.space.encoder.grounding, room)))
                items += [
                    {"scan_id": room.id, "object_id": its.id, "label": its.label, "center": its.center, "room": number}
                    for its in room.objects
                ]
                sources += [(room.id, hashlib.sha256(msgspec.json.encode(room.to_dict())).hexdigest()[:16])] * len(room)
            return self._append(manifest, "things", np.concatenate(vectors), items, sources, rooms)

    def add_features(self, features: Any, source: str | None = None) -> Added:
        """The rows of an array or a .npy file. They take the place of any earlier ones from the same `source`."""
        self._require("features")
        rows = feature_array(features).mean(1)
        version = hashlib.sha256(rows.data).hexdigest()[:16]
        name = source or (str(Path(features).resolve()) if isinstance(features, str | Path) else version)
        items = [{"source": name, "row": row} for row in range(len(rows))]
        return self._add("things", self.space.embed_features(rows), items, [(name, version)] * len(rows))

    def add_captions(self, captions: Iterable[str]) -> Added:
        if not (texts := list(dict.fromkeys(checked_texts(captions)))):
            return Added()
        items = [{"caption": text} for text in texts]
        return self._add("captions", self.space.embed_texts(texts), items, [(text, "") for text in texts])

    def search(self, text: str, top: int = 10, *, rerank: bool = True) -> list[Hit]:
        """The things that a text describes, best first. Objects are shortlisted, then ranked by the executor."""
        return self.search_many([text], top, rerank=rerank)[0]

    def search_many(self, texts: Sequence[str], top: int = 10, *, rerank: bool = True) -> list[list[Hit]]:
        if not (texts := checked_texts(texts)):
            return []
        reranker = self._reranker if rerank else None
        found = self._nearest("things", self.space.embed_texts(texts), max(_checked(top), SHORTLIST if reranker else 1))
        hits = [[its.part.record("items", its.row) | {"score": its.cosine} for its in row] for row in found]
        rooms = [
            [self._room(its.part, hit.pop("room")) for its, hit in zip(*pair, strict=True) if "room" in hit]
            for pair in zip(found, hits, strict=True)
        ]
        return [row[:top] for row in (reranker(texts, hits, rooms) if reranker else hits)]

    def captions_for(self, thing: Thing, top: int = 10) -> list[Hit]:
        """The indexed captions that suit a photo's path, a (scene, object id) or a row of features, best first."""
        [found] = self._nearest("captions", self.space.embed(thing)[None], _checked(top))
        return [its.part.record("items", its.row) | {"score": its.cosine} for its in found]

    def _nearest(self, side: Side, queries: Array, top: int) -> list[list[_Found]]:
        entries = [entry for entry in self._manifest.parts if entry.side == side]
        if not entries:
            raise LarcError(f"{self.folder}: the index holds no {side}")
        found: list[list[_Found]] = [[] for _ in queries]
        for entry in entries:
            part = self._part(entry.number)
            for of_query, (cosines, rows) in zip(found, part.nearest(queries, top, entry.replaced), strict=True):
                of_query += [_Found(cosine, part, row) for cosine, row in zip(cosines, rows, strict=True)]
        return [sorted(row, key=lambda its: (-its.cosine, its.part.path, its.row))[:top] for row in found]

    def _require(self, kind: str) -> None:
        if self.space.encoder.kind != kind:
            raise LarcError(f"{self.folder}: this is an index of {self.space.encoder.kind}, not of {kind}")

    def _stored_space(self, manifest: Manifest, given: Space | None, device: str | None) -> Space:
        space = load_as(Space, manifest.pretrained or self.folder / _SPACE, device)
        if given and given.identity != space.identity:
            raise LarcError(
                f"{self.folder}: the index was made with another model; leave the model out, or start a new index"
            )
        return space

    def _require_own_folder(self) -> None:
        with at(self.folder):
            # One look, as another writer may be starting too.
            names = {path.name for path in self.folder.iterdir()} if self.folder.exists() else set()
            if names and names.isdisjoint((_LOCK, MANIFEST)):
                raise LarcError("the folder holds other files; choose an empty or a new one")

    @contextmanager
    def _writing(self) -> Iterator[Manifest]:
        """The manifest as it now is, with other writers kept out."""
        with ExitStack() as locked:
            with at(self.folder):
                self.folder.mkdir(parents=True, exist_ok=True)
                locked.enter_context(FileLock(self.folder / _LOCK))
            if not (self.folder / MANIFEST).exists():
                yield Manifest(FORMAT_VERSION, self._manifest.pretrained, [])
                return
            manifest = Manifest.read(self.folder)
            if not self._is_on_disk:  # another writer has started it meanwhile
                self._stored_space(manifest, self.space, None)
            yield manifest

    def _commit(self, manifest: Manifest) -> None:
        if not (self.folder / MANIFEST).exists():
            if self.space.config:
                self.space.save(self.folder / _SPACE)
            else:
                self.space.embed_texts(["a"])  # a name that does not load must not be kept
        manifest.write(self.folder)
        self._manifest, self._is_on_disk = manifest, True

    def _held(self, manifest: Manifest, side: Side) -> Iterator[tuple[str, str, tuple[PartEntry, int]]]:
        """Each current row's source, that source's version, and its place."""
        for entry in (entry for entry in manifest.parts if entry.side == side):
            replaced = set(entry.replaced)
            for row, (name, version) in enumerate(self._part(entry.number).sources()):
                if row not in replaced:
                    yield name, version, (entry, row)

    def _room_at(self, entry: PartEntry, row: int) -> Scene:
        part = self._part(entry.number)
        return self._room(part, part.record("items", row)["room"])

    def _add(self, side: Side, vectors: Array, items: list[Hit], sources: list[tuple[str, str]]) -> Added:
        with self._writing() as manifest:
            return self._append(manifest, side, vectors, items, sources, [])

    def _append(
        self,
        manifest: Manifest,
        side: Side,
        vectors: Array,
        items: list[Hit],
        sources: list[tuple[str, str]],
        rooms: list[Scene],
    ) -> Added:
        versions, unchanged, replaced = dict(sources), set(), set()
        for name, version, (entry, row) in self._held(manifest, side):
            if versions.get(name) == version:
                unchanged.add(name)
            elif name in versions:
                entry.replaced.append(row)
                replaced.add(name)
        if new := [row for row, (name, _) in enumerate(sources) if name not in unchanged]:
            manifest.parts.append(PartEntry(len(manifest.parts) + 1, side))
            Part.numbered(self.folder, len(manifest.parts)).write(
                vectors[new], [items[row] for row in new], [sources[row] for row in new], rooms
            )
        self._commit(manifest)
        return Added(len(new), len(sources) - len(new), replaced=[room.id for room in rooms if room.id in replaced])


def kind_of(path: Path) -> str:
    """The kind of thing that a file holds, by its name. A folder is one of photos."""
    with at(path):
        path.stat()
    if path.suffix.lower() == ".npy":
        return "features"
    return "objects" if path.is_file() and path.suffix.lower() in (*BOX_SUFFIXES, *SCAN_SUFFIXES) else "photos"


def _checked(top: int) -> int:
    if not isinstance(top, int) or not 1 <= top <= MAX_HITS:
        raise LarcError(f"top must be a whole number from 1 to {MAX_HITS:,}, not {top!r}")
    return top
