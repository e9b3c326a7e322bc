"""Named scenes that change while they are asked about. Any thread may call."""

import asyncio
import time
from collections import OrderedDict, defaultdict
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path
from threading import Lock
from typing import Any

import msgspec

from larc.answers.answer import Answer
from larc.conversation import Conversation
from larc.errors import LarcError
from larc.model import Model
from larc.scene.changes import checked_id, id_of
from larc.scene.objects import MAX_LABEL_LENGTH, ObjectId, SceneObject
from larc.scene.records import plain_fields
from larc.scene.scene import Scene
from larc.service.messages import OverLimit, Query, Snapshot, Summary, UnknownScene, Update
from larc.service.store import Store, encode_object

_NAMED_IN_ERROR = 5  # scenes


@dataclass(frozen=True)
class Limits:
    scenes: int = 100
    conversations: int = 1_000  # past it, the one that has been silent longest is forgotten
    body_bytes: int = 8_000_000
    object_bytes: int = 10_000  # as JSON, or attributes could grow without end; features have their own limit


class Service:
    """A reader gets a scene whole, as it was before a change or after it, and never waits for a change.

    Args:
        model: What answers. It may be replaced at any time; conversations keep the one that they began with.
        store: A folder in which each change is kept before it is acknowledged. Its scenes are served at once.
        limits: How much the service takes.
    """

    def __init__(self, model: Model, store: Path | None = None, limits: Limits | None = None) -> None:
        self.model, self.limits = model, limits or Limits()
        self.store = Store(store) if store else None
        self._versions = count(time.time_ns() // 1_000)  # exact in JavaScript, and higher after a restart
        stored = self.store.scenes() if self.store else []
        self._snapshots = {scene.id: Snapshot(scene, next(self._versions)) for scene in stored}
        self._talks: OrderedDict[tuple[str, str], tuple[Conversation, Lock]] = OrderedDict()
        self._watchers: dict[str, set[Callable[[], object]]] = defaultdict(set)
        self._is_stopping = False
        self._changing = Lock()  # held for the whole of a change
        self._bookkeeping = Lock()  # held for a moment, over conversations and watchers

    def scenes(self) -> list[Summary]:
        return [Summary.of(snapshot) for snapshot in list(self._snapshots.values())]

    def get(self, scene_id: str) -> Snapshot:
        if snapshot := self._snapshots.get(scene_id):
            return snapshot
        known = ", ".join(map(repr, list(self._snapshots)[:_NAMED_IN_ERROR]))
        more = ", ..." if len(self._snapshots) > _NAMED_IN_ERROR else ""
        raise UnknownScene(f"there is no scene {scene_id!r:.80}; the service has {known or 'none'}{more}")

    def put(self, scene_id: str, data: Scene | Any) -> Snapshot:
        """Add or replace a scene. `data` is a `Scene`, or what `Scene.from_dict` takes; it may have no objects."""
        if not (0 < len(scene_id) <= MAX_LABEL_LENGTH and scene_id.isprintable() and "/" not in scene_id):
            raise LarcError(f"a scene's id is 1 to {MAX_LABEL_LENGTH} printable characters but /, not {scene_id!r:.80}")
        scene, has_ids = (data, True) if isinstance(data, Scene) else _read(data)
        scene = replace(scene, id=scene_id)
        self._require_small(scene.objects)
        with self._changing:
            if scene_id not in self._snapshots and len(self._snapshots) >= self.limits.scenes:
                raise OverLimit(f"the service is at its limit of {self.limits.scenes:,} scenes; delete one first")
            if self.store:
                self.store.put(scene)
            if not has_ids:  # "it" would be whatever now comes at the same place in the list
                self._forget_talks(scene_id)
            return self._publish(scene)

    def update(self, scene_id: str, update: Update) -> Snapshot:
        """As `Scene.updated`. If any part is refused, nothing changes."""
        with self._changing:
            records, removed = update.objects or [], update.removed or []
            scene = self.get(scene_id).scene.updated(records, removed)
            changed = [scene.objects[scene.position(id_of(record))] for record in records]
            self._require_small(changed)
            if self.store:
                self.store.update(scene, changed, map(checked_id, removed))
            return self._publish(scene)

    def delete(self, scene_id: str) -> Snapshot:
        """Remove a scene and its conversations. Return it as it last was."""
        with self._changing:
            last = self.get(scene_id)
            if self.store:
                self.store.delete(scene_id)
            del self._snapshots[scene_id]
            self._forget_talks(scene_id)
            self._notify(scene_id)
            return last

    def ground(self, scene_id: str, query: Query) -> tuple[Answer, int]:
        """The answer, and the version of the scene that it is about."""
        scene, version = self.get(scene_id)
        if query.conversation is None:
            return self.model.ground(scene, query.text, **query.options()), version
        talk, turn = self._talk(scene, str(query.conversation))
        with turn:
            talk.scene, version = self.get(scene_id)
            return talk.ground(query.text, **query.options()), version

    def describe(self, scene_id: str, object_id: ObjectId) -> str:
        """As `Model.describe`."""
        return self.model.describe(self.get(scene_id).scene, object_id)

    async def changed(self, scene_id: str, version: int, timeout: float) -> Snapshot:
        """The scene, as soon as its version is not `version`, or after `timeout` seconds as it stands."""
        loop, event = asyncio.get_running_loop(), asyncio.Event()

        def wake() -> None:
            loop.call_soon_threadsafe(event.set)

        with self._bookkeeping:
            self._watchers[scene_id].add(wake)
        try:
            if self.get(scene_id).version == version and not self._is_stopping:
                with suppress(TimeoutError):
                    await asyncio.wait_for(event.wait(), timeout)
        finally:
            with self._bookkeeping:
                self._watchers[scene_id].discard(wake)
                if not self._watchers[scene_id]:
                    del self._watchers[scene_id]
        return self.get(scene_id)

    def stop_waiting(self) -> None:
        """End every wait for a change, now and from now on, so that a server can stop."""
        self._is_stopping = True
        for scene_id in list(self._watchers):
            self._notify(scene_id)

    def close(self) -> None:
        """Let go of the store."""
        if self.store:
            self.store.close()

    def _publish(self, scene: Scene) -> Snapshot:
        snapshot = self._snapshots[scene.id] = Snapshot(scene, next(self._versions))
        self._notify(scene.id)
        return snapshot

    def _notify(self, scene_id: str) -> None:
        with self._bookkeeping:
            for wake in self._watchers.get(scene_id, ()):
                wake()

    def _talk(self, scene: Scene, name: str) -> tuple[Conversation, Lock]:
        key = scene.id, name
        with self._bookkeeping:
            if key not in self._talks:
                self._talks[key] = self.model.conversation(scene), Lock()
            self._talks.move_to_end(key)
            if len(self._talks) > self.limits.conversations:
                self._talks.popitem(last=False)
            return self._talks[key]

    def _forget_talks(self, scene_id: str) -> None:
        with self._bookkeeping:
            for key in [key for key in self._talks if key[0] == scene_id]:
                del self._talks[key]

    def _require_small(self, objects: Iterable[SceneObject]) -> None:
        for item in objects:
            unlimited = msgspec.structs.replace(item, features=None) if item.features else item
            if len(encode_object(unlimited)) > self.limits.object_bytes:
                raise LarcError(f"object {item.id!r:.80} is over the limit of {self.limits.object_bytes:,} bytes")


def _read(data: Any) -> tuple[Scene, bool]:
    """The scene, and whether each of its objects came with an id."""
    fields = Scene.translate(data)
    scene = Scene.from_dict(fields, allow_empty=True)
    records: list[Mapping[str, Any]] = plain_fields(fields)["objects"]
    return scene, all("id" in record or "id" in plain_fields(record) for record in records)
