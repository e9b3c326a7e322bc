"""A saved index of photos, objects, feature rows or captions, which changes without being rebuilt."""

import hashlib
import os
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import numpy as np
from filelock import FileLock

from larc.errors import LarcError
from larc.files import PathLike, at
from larc.formats.datasets import Paths, listed
from larc.joint.captions import checked_texts
from larc.joint.catalogue import Catalogue, Change
from larc.joint.hits import Hits, nearest_hits
from larc.joint.index_files import LOCK, MANIFEST, Rows, Side, Source
from larc.joint.index_sources import is_one_room, room_files, rooms_in, whereabouts
from larc.joint.models import load_as
from larc.joint.room_ids import identified
from larc.joint.room_search import RoomSearch
from larc.joint.space import Space
from larc.joint.stored_rooms import room_rows, version_of
from larc.joint.thing_encoder import Thing, feature_array
from larc.model import Model
from larc.scene.scene import Scene

MAX_HITS = 10_000
_SPACE = "space"
_PHOTOS_TO_A_PART = 2_048  # so that an interruption loses little
_ROOMS_TO_A_PART = 128  # so that a change to one room writes little


@dataclass
class Added:
    """The counts are of photos, objects, rows or captions."""

    added: int = 0
    unchanged: int = 0  # already in the index
    removed: int = 0  # gone from a folder that was given
    unreadable: list[str] = field(default_factory=list)  # each names a file and the cause
    replaced: list[str] = field(default_factory=list)  # the ids of rooms that took the place of earlier ones
    out_of_reach: list[str] = field(default_factory=list)  # missing, but kept, as their drive may not be mounted
    rooms: list[Scene] = field(default_factory=list, repr=False)  # those given, under their ids in the index


class Index:
    def __init__(
        self,
        folder: PathLike,
        model: Space | PathLike | None = None,
        *,
        grounding: Model | PathLike | None = None,
        device: str | None = None,
        lazy: bool = False,
    ) -> None:
        """Open an index, or start one. It follows what other processes write.

        Args:
            folder: Where the index is, or is to be.
            model: The joint space of a new index, which then keeps it: a `Space`, or what `joint.load` takes.
            grounding: The model that runs sentences in rooms: `default`, or the one that your own space was trained on.
            device: Where any pretrained encoder runs.
            lazy: Write a new index only with the first things that are added, so that a failure leaves none.
        """
        self.folder, self._grounding = Path(folder), grounding
        given = None if model is None else load_as(Space, model, device)
        self._catalogue = Catalogue.empty(self.folder, given.encoder.name if given and not given.config else "")
        self._is_on_disk = (self.folder / MANIFEST).exists()
        if self._is_on_disk:
            self.space = self._stored_space(given, device)
        elif given:
            self._require_own_folder()
            self.space = given
            if not lazy:
                with self._changing():
                    pass
        else:
            raise LarcError(f"{folder}: there is no index here; make one with larc index")
        if grounding:
            self._require("objects")

    def __len__(self) -> int:
        return self._reading(len)

    def add_photos(self, paths: Paths) -> Added:
        """Files, or folders to look through. A photo that cannot be read is named, and the rest are added.

        What has gone from a folder since it was last given is removed.
        """
        from larc.joint.photos import encode_photos, photo_files

        self._require("photos")
        paths = listed(paths)
        found, total, earlier = photo_files(paths), Added(), self._reading(lambda its: its.held["things"])
        files, encoder = list(found), self.space.encoder.pretrained
        for start in range(0, len(files), _PHOTOS_TO_A_PART):
            seen, part = {}, files[start : start + _PHOTOS_TO_A_PART]
            for path, its in zip(part, encode_photos(part, encoder), strict=True):
                if isinstance(its, LarcError):
                    total.unreadable.append(str(its))
                else:
                    seen[str(path), its.digest] = its.features
            if seen:
                vectors = self.space.embed_features(np.stack(list(seen.values())))
                self._add("things", Rows(vectors, [{"image": path} for path, _ in seen], list(seen)), total)
        if self._is_on_disk:
            with self._changing() as change:
                for name, link in ((str(photo), link) for photo, link in found.items()):
                    if name in change.catalogue.held["things"] and (
                        name not in earlier or name in change.manifest.origins
                    ):
                        change.set_origin(name, link)
                self._forget(change, _folders(paths), set(map(str, found)), (), total)
        return total

    def add_rooms(self, scenes: Iterable[Scene]) -> Added:
        """Every object of each room.

        A room takes the place of any earlier one with its id. One that is only named after its file takes the place
        of none but that file's, and gets an id such as `kitchen/boxes` if its own is taken.
        """
        self._require("objects")
        return self._add_rooms(list(scenes), [], Added())

    def add_room_files(self, paths: Paths, **options: Any) -> Added:
        """The rooms in files, or in folders of files. What has gone from a folder since it was last given is removed.

        Args:
            paths: Files of boxes, scans, folders of frames, or folders to look through. In the last, a file that
                cannot be read is named, and the rest are added.
            options: As `larc.read_scene` takes them: `up`, `units`, `scale`, `look` and `device`.
        """
        self._require("objects")
        paths = listed(paths)
        folders, total = [folder for folder in _folders(paths) if not is_one_room(folder)], Added()
        scenes = [room for path in paths if path.resolve() not in folders for room in rooms_in(path, **options)]
        for file in (file for folder in folders for file in room_files(folder)):
            try:
                scenes += rooms_in(file, **options)
            except LarcError as error:
                total.unreadable.append(str(error))
        return self._add_rooms(scenes, folders, total)

    def add_features(self, features: Any, source: str | None = None) -> Added:
        """The rows of an array or a .npy file. They take the place of any earlier ones from the same `source`."""
        self._require("features")
        rows = feature_array(features).mean(1)
        version = hashlib.sha256(rows.data).hexdigest()[:16]
        name = source or (str(Path(features).resolve()) if isinstance(features, str | Path) else version)
        items = [{"source": name, "row": row} for row in range(len(rows))]
        return self._add("things", Rows(self.space.embed_features(rows), items, [(name, version)] * len(rows)), Added())

    def add_captions(self, captions: Iterable[str]) -> Added:
        if not (texts := list(dict.fromkeys(checked_texts(captions)))):
            return Added()
        items, sources = [{"caption": text} for text in texts], [(text, "") for text in texts]
        return self._add("captions", Rows(self.space.embed_texts(texts), items, sources), Added())

    def remove(self, names: PathLike | Iterable[PathLike]) -> int:
        """Take things out, and give their number. If a name fits nothing, nothing is removed.

        Args:
            names: Rooms' ids, arrays' sources or captions; or else the files or folders that things came from.
        """
        with self._changing() as change:
            doomed: set[tuple[Side, str]] = set()
            for name in map(str, [names] if isinstance(names, str | os.PathLike) else names):
                if not (fitting := change.catalogue.called(name)):
                    raise LarcError(f"{self.folder}: the index holds nothing called {name!r}, or from there")
                doomed.update(fitting)
            return sum(change.remove(side, name) for side, name in doomed)

    def search(self, text: str, top: int = 10, *, rerank: bool = True) -> Hits:
        """The things that a text describes, best first: a list, which has a `reason` if it is empty.

        Args:
            text: What to find.
            top: The most hits to give.
            rerank: Ground the text in the likely rooms, and leave out what is false. If not, the space alone decides.
        """
        return self.search_many([text], top, rerank=rerank)[0]

    def search_many(self, texts: Sequence[str], top: int = 10, *, rerank: bool = True) -> list[Hits]:
        """As `search` for each text, and quicker."""
        if not (texts := checked_texts(texts)):
            return []
        if rerank and self.space.encoder.grounding:
            return self._reading(partial(self._rooms, texts=texts, top=_checked(top)))
        return self._reading(
            partial(nearest_hits, side="things", queries=self.space.embed_texts(texts), top=_checked(top))
        )

    def captions_for(self, thing: Thing, top: int = 10) -> Hits:
        """The indexed captions that suit a photo's path, a (scene, object id) or a row of features, best first."""
        queries = self.space.embed(thing)[None]
        return self._reading(partial(nearest_hits, side="captions", queries=queries, top=_checked(top)))[0]

    @cached_property
    def _rooms(self) -> RoomSearch:
        return RoomSearch(self.space, self._grounding)

    def _require(self, kind: str) -> None:
        if self.space.encoder.kind != kind:
            raise LarcError(f"{self.folder}: this is an index of {self.space.encoder.kind}, not of {kind}")

    def _stored_space(self, given: Space | None, device: str | None) -> Space:
        space = load_as(Space, self._current().manifest.pretrained or self.folder / _SPACE, device)
        if given and given.identity != space.identity:
            raise LarcError(
                f"{self.folder}: the index was made with another model; leave the model out, or start a new index"
            )
        return space

    def _require_own_folder(self) -> None:
        with at(self.folder):
            # One look, as another writer may be starting too.
            names = {path.name for path in self.folder.iterdir()} if self.folder.exists() else set()
            if names and names.isdisjoint((LOCK, MANIFEST)):
                raise LarcError("the folder holds other files; choose an empty or a new one")

    def _current(self) -> Catalogue:
        self._catalogue = catalogue = self._catalogue.current()
        return catalogue

    def _reading[Result](self, read: Callable[[Catalogue], Result]) -> Result:
        """Readers take no lock. If a writer has deleted a part meanwhile, they start again."""
        while True:
            catalogue = self._current()
            try:
                return read(catalogue)
            except LarcError:
                if self._current().content == catalogue.content:
                    raise

    @contextmanager
    def _changing(self) -> Iterator[Change]:
        """The index as it now is, with other writers kept out. The change is committed unless there is an error."""
        with ExitStack() as locked:
            with at(self.folder):
                self.folder.mkdir(parents=True, exist_ok=True)
                locked.enter_context(FileLock(self.folder / LOCK))
            is_new = not (self.folder / MANIFEST).exists()
            if not (is_new or self._is_on_disk):  # another writer has started it meanwhile
                self._stored_space(self.space, None)
            yield (change := Change(self._current()))
            if is_new and self.space.config:
                self.space.save(self.folder / _SPACE)
            elif is_new:
                self.space.embed_texts(["a"])  # a name that does not load must not be kept
            change.commit()
            self._is_on_disk = True

    def _add(self, side: Side, rows: Rows, total: Added) -> Added:
        with self._changing() as change:
            new = [row for row, source in enumerate(rows.sources) if not change.catalogue.holds(side, source)]
            if new:
                change.add(side, rows.only(new))
        total.added, total.unchanged = total.added + len(new), total.unchanged + len(rows.sources) - len(new)
        return total

    def _add_rooms(self, scenes: list[Scene], folders: list[Path], total: Added) -> Added:
        if not (scenes or (folders and self._is_on_disk)):
            return total
        if any(scene.photo for scene in scenes):
            raise LarcError("a photo's boxes are not a room; index the photo itself")
        with self._changing() as change:
            held = change.catalogue.held["things"]
            total.rooms = rooms = identified(
                scenes, change.manifest.room_files, lambda its: self._rooms.room(held[its]) if its in held else None
            )
            new: list[tuple[Scene, Source]] = []
            for room in filter(len, rooms):
                change.set_origin(room.id, room.source)
                if change.catalogue.holds("things", source := (room.id, version_of(room))):
                    total.unchanged += len(room)
                else:
                    new.append((room, source))
                    total.added += len(room)
                    total.replaced += [room.id] * (room.id in held)
            for start in range(0, len(new), _ROOMS_TO_A_PART):
                change.add("things", room_rows(new[start : start + _ROOMS_TO_A_PART], self.space, self._rooms.model))
            total.removed += sum(change.remove("things", room.id) for room in rooms if not room and room.id in held)
            self._forget(change, folders, {room.id for room in rooms}, {str(room.source) for room in rooms}, total)
        return total

    def _forget(
        self, change: Change, folders: list[Path], present: Collection[str], read: Collection[str], total: Added
    ) -> None:
        """Remove what came from the folders and is not `present`, if its file is gone, or was `read` and lacks it."""
        catalogue = change.catalogue
        for name in dict.fromkeys(name for folder in folders for name in catalogue.from_within(folder)):
            if name not in present:
                where = "gone" if (file := catalogue.origin(name)) in read else whereabouts(Path(file))
                total.removed += change.remove("things", name) if where == "gone" else 0
                total.out_of_reach += [name] * (where == "out of reach")


def _folders(paths: list[Path]) -> list[Path]:
    return [path.resolve() for path in paths if path.is_dir()]


def _checked(top: int) -> int:
    if not isinstance(top, int) or not 1 <= top <= MAX_HITS:
        raise LarcError(f"top must be a whole number from 1 to {MAX_HITS:,}, not {top!r}")
    return top
