"""Scenes on disk, in SQLite, a row for each object. A change is there whole before its call returns, or not at all."""

import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from threading import Lock
from typing import Any

import msgspec
import numpy as np
import safetensors.numpy

from larc.errors import LarcError
from larc.files import at
from larc.scene.axes import Axes
from larc.scene.cloud import Cloud
from larc.scene.embeddings import Embeddings
from larc.scene.objects import Attributes, ObjectId, SceneObject
from larc.scene.regions import Region
from larc.scene.scene import Scene
from larc.service.messages import NotStored

FORMAT = 1
_FILE = "scenes.sqlite"
_VECTOR = "<f4"
_TABLES = f"""
BEGIN;
CREATE TABLE scenes (id TEXT PRIMARY KEY, header BLOB NOT NULL, points BLOB);
CREATE TABLE objects (
    position INTEGER PRIMARY KEY,
    scene TEXT NOT NULL REFERENCES scenes ON DELETE CASCADE,
    id TEXT NOT NULL,
    fields BLOB NOT NULL,
    embedding BLOB,
    UNIQUE (scene, id)
);
PRAGMA user_version = {FORMAT};
COMMIT;
"""
_SETTINGS = ("locking_mode = EXCLUSIVE", "journal_mode = WAL", "synchronous = FULL", "foreign_keys = ON")
_WRITE_OBJECT = (
    "INSERT INTO objects (scene, id, fields, embedding) VALUES (?, ?, ?, ?) "
    "ON CONFLICT (scene, id) DO UPDATE SET fields = excluded.fields"
)

encode_object = msgspec.json.Encoder(enc_hook=dict).encode
_decode_object = msgspec.json.Decoder(SceneObject, dec_hook=lambda _, values: Attributes(values)).decode


class _Header(msgspec.Struct):
    axes: Axes
    regions: tuple[Region, ...]
    embeddings: dict[str, Any]  # all but their vectors


class Store:
    """One process at a time may have a folder open."""

    def __init__(self, folder: Path) -> None:
        self._lock, self._path = Lock(), folder / _FILE
        with at(folder):
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        with self._reading():
            self._database = sqlite3.connect(self._path, timeout=0, check_same_thread=False)
            for setting in _SETTINGS:
                self._database.execute(f"PRAGMA {setting}")
            [found] = self._database.execute("PRAGMA user_version").fetchone()
            if found > FORMAT:
                raise LarcError(f"a later release of larc wrote it, in format {found}")
            if not found:
                self._database.executescript(_TABLES)

    def scenes(self) -> list[Scene]:
        """Exactly as they were last written."""
        with self._lock, self._reading():
            rows = self._database.execute("SELECT id, header, points FROM scenes ORDER BY rowid").fetchall()
            return [self._scene(*row) for row in rows]

    def put(self, scene: Scene) -> None:
        told = vars(scene.embeddings) if scene.embeddings else {}
        embeddings = {name: value for name, value in told.items() if name != "vectors"}
        header = msgspec.json.encode(_Header(scene.axes, scene.regions, embeddings), enc_hook=float)
        with self._transaction() as database:
            database.execute("DELETE FROM scenes WHERE id = ?", [scene.id])
            database.execute("INSERT INTO scenes VALUES (?, ?, ?)", [scene.id, header, _as_bytes(scene.points)])
            database.executemany(_WRITE_OBJECT, _rows(scene, scene.objects))

    def update(self, scene: Scene, changed: Iterable[SceneObject], removed: Iterable[ObjectId]) -> None:
        with self._transaction() as database:
            gone = [(scene.id, str(its)) for its in removed]
            database.executemany("DELETE FROM objects WHERE scene = ? AND id = ?", gone)
            database.executemany(_WRITE_OBJECT, _rows(scene, changed))

    def delete(self, scene_id: str) -> None:
        with self._transaction() as database:
            database.execute("DELETE FROM scenes WHERE id = ?", [scene_id])

    def close(self) -> None:
        with self._lock:
            self._database.close()

    def _scene(self, scene_id: str, header: bytes, points: bytes | None) -> Scene:
        query = "SELECT id, fields, embedding FROM objects WHERE scene = ? ORDER BY position"
        rows, rest = self._database.execute(query, [scene_id]).fetchall(), msgspec.json.decode(header, type=_Header)
        objects = tuple(_decode_object(fields) for _, fields, _ in rows)
        vectors = {key: np.frombuffer(vector, _VECTOR) for key, _, vector in rows if vector}
        embeddings = Embeddings(vectors=vectors, **rest.embeddings) if vectors else None
        cloud = Cloud(**safetensors.numpy.load(points)) if points else None
        return Scene(scene_id, objects, rest.axes, cloud, rest.regions, embeddings)

    @contextmanager
    def _reading(self) -> Iterator[None]:
        with at(self._path):
            try:
                yield
            except (sqlite3.Error, msgspec.DecodeError, safetensors.SafetensorError) as error:
                is_in_use = getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_BUSY
                raise LarcError(
                    "another service is using it" if is_in_use else f"not a usable store ({error})"
                ) from None

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        try:
            with self._lock, self._database:
                yield self._database
        except sqlite3.Error as error:
            raise NotStored(f"the change could not be stored, so it was not made: {error}") from None


def _rows(scene: Scene, objects: Iterable[SceneObject]) -> Iterator[tuple[str, str, bytes, bytes | None]]:
    for item in objects:
        vector = scene.embeddings.vectors.get(str(item.id)) if scene.embeddings else None
        yield scene.id, str(item.id), encode_object(item), None if vector is None else vector.astype(_VECTOR).tobytes()


def _as_bytes(cloud: Cloud | None) -> bytes | None:
    if cloud is None:
        return None
    arrays: dict[str, Any] = {"xyz": cloud.xyz, "rgb": cloud.rgb, "owner": cloud.owner}
    return safetensors.numpy.save({name: its.copy("C") for name, its in arrays.items() if its is not None})
