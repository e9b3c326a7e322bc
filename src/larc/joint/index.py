"""A saved index of photos, objects, feature rows or captions, which grows without being rebuilt."""

from __future__ import annotations

import hashlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
import torch
from filelock import FileLock
from torch import Tensor

from larc.errors import LarcError
from larc.files import PathLike, at
from larc.formats.box_files import BOX_SUFFIXES
from larc.formats.datasets import listed
from larc.formats.scan_readers import SCAN_SUFFIXES
from larc.joint.models import load_as
from larc.joint.objects import object_features
from larc.joint.pairs import checked_texts
from larc.joint.photos import PHOTO_SUFFIXES, see_photos
from larc.joint.pretrained import encoder_named
from larc.joint.reranking import SHORTLIST, Reranker
from larc.joint.shelves import FORMAT_VERSION, MANIFEST, Manifest, Part, PartEntry, Side
from larc.joint.sight import Thing, feature_array
from larc.joint.space import Space
from larc.scene.scene import Scene

MAX_HITS = 10_000
_SPACE, _LOCK = "space", ".lock"
_PHOTOS_TO_A_PART = 2_048  # so that an interruption loses little
_SCORES_AT_ONCE = 16_000_000
_ROOMS_KEPT = 512

Hit = dict[str, Any]


@dataclass
class Added:
    added: int = 0
    unchanged: int = 0  # already in the index
    unreadable: list[str] = field(default_factory=list)  # each names a file and the cause


class _Found(NamedTuple):
    cosine: float
    part: Part
    row: int


class Index:
    def __init__(self, folder: PathLike, model: Space | PathLike | None = None, *, device: str | None = None) -> None:
        """Open the index in `folder`; or start one there, in the joint space `model`, which it then keeps."""
        self.folder, self._part = Path(folder), lru_cache(None)(lambda number: Part.numbered(Path(folder), number))
        self._room = lru_cache(_ROOMS_KEPT)(lambda part, row: Scene.from_dict(part.record("rooms", row)))
        given = None if model is None else load_as(Space, model, device)
        if given and not (self.folder / MANIFEST).exists():
            self._start(given)
        if not (self.folder / MANIFEST).exists():
            raise LarcError(f"{folder}: there is no index here; make one with larc index")
        self._manifest = Manifest.read(self.folder)
        self.space = load_as(Space, self._manifest.pretrained or self.folder / _SPACE, device)
        if given and given.identity != self.space.identity:
            raise LarcError(
                f"{folder}: the index was made with another model; leave the model out, or start a new index"
            )
        grounding = self.space.sight.grounding
        self._reranker = Reranker(grounding, self.space.scale, _ROOMS_KEPT) if grounding else None

    def __len__(self) -> int:
        return sum(
            len(self._part(entry.number).tensors["vectors"]) - len(entry.replaced) for entry in self._manifest.parts
        )

    def add_photos(self, paths: PathLike | Iterable[PathLike]) -> Added:
        """Files, or folders to look through. A photo that cannot be read is named, and the rest are added."""
        self._require("photos")
        files, total = _photo_files(paths), Added()
        encoder = encoder_named(self.space.sight.encoder, self.space.sight.device)
        for start in range(0, len(files), _PHOTOS_TO_A_PART):
            seen, part = {}, files[start : start + _PHOTOS_TO_A_PART]
            for path, its in zip(part, see_photos(part, encoder), strict=True):
                if isinstance(its, LarcError):
                    total.unreadable.append(str(its))
                else:
                    seen[str(path), its.digest] = its.features
            if seen:
                vectors = self.space.embed_features(torch.stack(list(seen.values())))
                added = self._add("things", vectors, [{"image": path} for path, _ in seen], list(seen))
                total.added, total.unchanged = total.added + added.added, total.unchanged + added.unchanged
        return total

    def add_rooms(self, scenes: Iterable[Scene]) -> Added:
        """Every object of each room. A room takes the place of any earlier one with its id."""
        self._require("objects")
        assert self.space.sight.grounding
        rooms, vectors, items, sources = list({scene.id: scene for scene in scenes}.values()), [], [], []
        for number, room in enumerate(rooms):
            vectors.append(self.space.embed_features(object_features(self.space.sight.grounding, room)))
            items += [
                {"scan_id": room.id, "object_id": item.id, "label": item.label, "center": item.center, "room": number}
                for item in room.objects
            ]
            sources += [(room.id, hashlib.sha256(msgspec.json.encode(room.to_dict())).hexdigest()[:16])] * len(room)
        return self._add("things", torch.cat(vectors), items, sources, rooms) if rooms else Added()

    def add_features(self, features: Any, source: str | None = None) -> Added:
        """The rows of an array or a .npy file. They take the place of any earlier ones from the same `source`."""
        self._require("features")
        rows = feature_array(features).mean(1)
        version = hashlib.sha256(rows.numpy().data).hexdigest()[:16]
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

    def _nearest(self, side: Side, queries: Tensor, top: int) -> list[list[_Found]]:
        entries = [entry for entry in self._manifest.parts if entry.side == side]
        if not entries:
            raise LarcError(f"{self.folder}: the index holds no {side}")
        found: list[list[_Found]] = [[] for _ in queries]
        for entry in entries:
            part = self._part(entry.number)
            vectors = part.tensors["vectors"]
            for rows in torch.arange(len(queries)).split(max(_SCORES_AT_ONCE // len(vectors), 1)):
                # One query streams through the vectors as they are stored; many are worth a wider copy.
                cosines = (
                    torch.mv(vectors, queries[rows[0]].half())[None]
                    if len(rows) == 1
                    else queries[rows] @ vectors.float().T
                )
                cosines[:, entry.replaced] = -torch.inf
                best = cosines.float().topk(min(top, len(vectors) - len(entry.replaced)))
                for row, values, places in zip(rows.tolist(), best.values.tolist(), best.indices.tolist(), strict=True):
                    found[row] += [_Found(value, part, place) for value, place in zip(values, places, strict=True)]
        return [sorted(row, key=lambda its: -its.cosine)[:top] for row in found]

    def _require(self, kind: str) -> None:
        if self.space.sight.kind != kind:
            raise LarcError(f"{self.folder}: this is an index of {self.space.sight.kind}, not of {kind}")

    def _start(self, space: Space) -> None:
        with at(self.folder):
            self.folder.mkdir(parents=True, exist_ok=True)
            names = {path.name for path in self.folder.iterdir()}  # one look, as another writer may be starting too
            if names and names.isdisjoint((_LOCK, MANIFEST)):
                raise LarcError("the folder holds other files; choose an empty or a new one")
            with FileLock(self.folder / _LOCK):
                if not (self.folder / MANIFEST).exists():
                    if space.config:
                        space.save(self.folder / _SPACE)
                    else:
                        space.embed_texts(["a"])  # a name that does not load must not be kept
                    Manifest(FORMAT_VERSION, "" if space.config else space.sight.encoder, []).write(self.folder)

    def _add(
        self, side: Side, vectors: Tensor, items: list[Hit], sources: list[tuple[str, str]], rooms: Sequence[Scene] = ()
    ) -> Added:
        with at(self.folder), FileLock(self.folder / _LOCK):
            manifest, versions, held = Manifest.read(self.folder), dict(sources), set()
            for entry in (entry for entry in manifest.parts if entry.side == side):
                replaced = set(entry.replaced)
                for row, (name, version) in enumerate(self._part(entry.number).sources()):
                    if name in versions and row not in replaced:
                        if versions[name] == version:
                            held.add(name)
                        else:
                            entry.replaced.append(row)
            if new := [row for row, (name, _) in enumerate(sources) if name not in held]:
                manifest.parts.append(PartEntry(len(manifest.parts) + 1, side))
                Part.numbered(self.folder, len(manifest.parts)).write(
                    vectors[new], [items[row] for row in new], [sources[row] for row in new], list(rooms)
                )
                manifest.write(self.folder)
            self._manifest = manifest
        return Added(len(new), len(sources) - len(new))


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


def _photo_files(paths: PathLike | Iterable[PathLike]) -> list[Path]:
    files: list[Path] = []
    for path in listed(paths):
        inside = (file for file in path.rglob("*") if file.suffix.lower() in PHOTO_SUFFIXES and file.is_file())
        files += sorted(file for file in inside if not file.name.startswith(".")) if path.is_dir() else [path]
    return list(dict.fromkeys(file.resolve() for file in files))
