"""What an index holds at one moment, and changes to it that are made whole or not at all."""

import os
from collections.abc import Collection, Iterator
from contextlib import suppress
from functools import cached_property
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from larc.errors import LarcError
from larc.files import at, write_whole
from larc.joint.index_files import FORMAT_VERSION, MANIFEST, PART_NAMES, Manifest, Part, PartEntry, Rows, Side, Source
from larc.scene.geometry import Array


class Held(NamedTuple):
    """A source that is in the index: its rows lie together in one part."""

    version: str
    part: Part
    first_row: int
    rows: int


class Neighbour(NamedTuple):
    cosine: float
    part: Part
    row: int


class Catalogue:
    """It never changes. `current` gives the one that has taken its place."""

    def __init__(self, folder: Path, content: bytes, known_parts: Collection[Part] = ()) -> None:
        """`content` is the manifest's. `known_parts` have been read already."""
        self.folder, self.content = folder, content
        with at(folder / MANIFEST):
            self.manifest = Manifest.decoded(content)
            parts = [Part.numbered(folder, entry.number) for entry in self.manifest.parts]
        known = {part: part for part in known_parts}
        self._parts = [known.get(part, part) for part in parts]

    @classmethod
    def empty(cls, folder: Path, pretrained: str) -> Catalogue:
        return cls(folder, Manifest(FORMAT_VERSION, pretrained, []).encoded())

    def current(self) -> Catalogue:
        """With what has been written since, by this process or another."""
        with at(self.folder / MANIFEST):
            try:
                content = (self.folder / MANIFEST).read_bytes()
            except FileNotFoundError:
                content = Manifest(FORMAT_VERSION, self.manifest.pretrained, []).encoded()
        return self if content == self.content else Catalogue(self.folder, content, self._parts)

    def __len__(self) -> int:
        return sum(len(part) - len(entry.replaced) for entry, part in self.parts())

    def parts(self, side: Side | None = None) -> Iterator[tuple[PartEntry, Part]]:
        return (its for its in zip(self.manifest.parts, self._parts, strict=True) if side in (None, its[0].side))

    def require(self, side: Side) -> None:
        if not any(self.parts(side)):
            raise LarcError(f"{self.folder}: the index holds no {side}")

    @cached_property
    def held(self) -> dict[Side, dict[str, Held]]:
        """Each side's sources, by name."""
        held: dict[Side, dict[str, Held]] = {"things": {}, "captions": {}}
        for entry, part in self.parts():
            row, replaced = 0, set(entry.replaced)
            for (name, version), rows in groupby(part.sources()):
                count = len(list(rows))
                if row not in replaced:
                    held[entry.side][name] = Held(version, part, row, count)
                row += count
        return held

    def holds(self, side: Side, source: Source) -> bool:
        name, version = source
        return name in self.held[side] and self.held[side][name].version == version

    def origin(self, name: str) -> str:
        """The file that a thing came from. A photo's or an array's is its name."""
        return self.manifest.origins.get(name) or self.manifest.room_files.get(name, name)

    def from_within(self, place: Path) -> list[str]:
        """The things that came from a file, or from anywhere in a folder."""
        inside = os.path.join(place, "")
        return [name for name in self.held["things"] if os.path.join(self.origin(name), "").startswith(inside)]

    def called(self, name: str) -> list[tuple[Side, str]]:
        """What goes by a name; or else what came from that path."""
        if named := [(side, name) for side, held in self.held.items() if name in held]:
            return named
        path = Path(name).absolute()
        places = {path.resolve(), path.parent.resolve() / path.name} if name.strip() else set()
        return [("things", its) for place in places for its in self.from_within(place)]

    def nearest(self, side: Side, queries: Array, top: int) -> list[list[Neighbour]]:
        self.require(side)
        found: list[list[Neighbour]] = [[] for _ in queries]
        for entry, part in self.parts(side):
            for of_query, (cosines, rows) in zip(found, part.nearest(queries, top, entry.replaced), strict=True):
                of_query += [Neighbour(cosine, part, row) for cosine, row in zip(cosines, rows, strict=True)]
        return [sorted(row, key=lambda its: (-its.cosine, its.part.path, its.row))[:top] for row in found]


class Change:
    """One writer's changes, of which readers see nothing until `commit`. The writer holds the index's lock."""

    def __init__(self, catalogue: Catalogue) -> None:
        self.catalogue, self.manifest = catalogue, Manifest.decoded(catalogue.content)
        self._dropped: dict[Part, set[int]] = {}

    def add(self, side: Side, rows: Rows) -> None:
        """They take the place of any earlier rows from their sources."""
        held = self.catalogue.held[side]
        for name in {name for name, _ in rows.sources} & held.keys():
            self._drop(held[name])
        self._write(side, rows)

    def remove(self, side: Side, name: str) -> int:
        """Take a source out, and give the number of its rows."""
        self._drop(held := self.catalogue.held[side][name])
        if side == "things":
            self.manifest.origins.pop(name, None)
            self.manifest.room_files.pop(name, None)
        return held.rows

    def set_origin(self, name: str, file: Path | None) -> None:
        self.manifest.origins.pop(name, None)
        if file and str(file) != name:
            self.manifest.origins[name] = str(file)

    def commit(self) -> None:
        """A part that lost rows is written again, so that what was removed is gone from the disk too."""
        folder, manifest = self.catalogue.folder, self.manifest
        for entry, part in self.catalogue.parts():
            if dropped := self._dropped.get(part, set()).union(entry.replaced):
                manifest.parts.remove(entry)
                if kept := [row for row in range(len(part)) if row not in dropped]:
                    self._write(entry.side, part.read().only(kept))
        write_whole(folder / MANIFEST, manifest.encoded())
        listed = {Part.numbered(folder, entry.number).path for entry in manifest.parts}
        for path in set(folder.glob(PART_NAMES)) - listed:
            with suppress(OSError):  # the next writer tries again
                path.unlink()

    def _drop(self, held: Held) -> None:
        self._dropped.setdefault(held.part, set()).update(range(held.first_row, held.first_row + held.rows))

    def _write(self, side: Side, rows: Rows) -> None:
        self.manifest.last_number += 1
        Part.numbered(self.catalogue.folder, self.manifest.last_number).write(rows)
        self.manifest.parts.append(PartEntry(self.manifest.last_number, side))
