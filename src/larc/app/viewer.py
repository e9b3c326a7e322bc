"""The viewer: a page about one room, and its calls, on top of the service."""

import secrets
from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache
from threading import Lock
from typing import Any

import msgspec
from fastapi import FastAPI, Request, Response
from fastapi.responses import HTMLResponse
from starlette.concurrency import run_in_threadpool

from larc.app.corrected import CorrectedModel
from larc.app.corrections import Corrections
from larc.app.dialogue import MOST_TURNS, Dialogue, Point, Turn, Turns
from larc.app.edits import EditedFile
from larc.errors import LarcError
from larc.files import MAX_FILE_BYTES
from larc.model import Model
from larc.pages.document import document
from larc.pages.rooms import room_data, room_middle
from larc.scene.objects import MAX_LABEL_LENGTH
from larc.scene.scene import Scene
from larc.service.guard import is_loopback, json_response
from larc.service.http import LONGEST_WAIT, create_app, decoded
from larc.service.messages import Snapshot, Update
from larc.service.server import Server
from larc.service.service import Limits, Service

_NEW_BOX_SIDE = 0.5  # metres


class _Call(msgspec.Struct, rename="camel"):
    """Each call reads the fields that it needs."""

    run: str = ""  # of the viewer that sent the page its room
    version: int = 0  # of that room
    turns: Turns = []
    is_new: bool = False  # the last turn
    turn: Turn = msgspec.field(default_factory=Turn)
    id: str = ""  # an object's
    key: str = ""  # a correction's
    update: Update = msgspec.field(default_factory=Update)
    at: Point = (0, 0, 0)
    camera: dict[str, Any] | None = None


class Viewer:
    """The port is taken at once, and `server.run` serves it.

    Args:
        model: What answers, where no correction says otherwise.
        scene: The room. The service's own routes can change it too.
        corrections: Where corrections are kept.
        edits: Where the room is saved, when the page changes its boxes.
        host: The address to bind. On any but loopback, `url` holds a token that every call needs.
        port: 0 takes any that is free.
    """

    def __init__(
        self,
        model: Model,
        scene: Scene,
        corrections: Corrections,
        edits: EditedFile,
        host: str = "127.0.0.1",
        port: int = 0,
    ) -> None:
        self.model, self.corrections, self.edits = CorrectedModel(model, corrections), corrections, edits
        self.service = Service(self.model, limits=Limits(object_bytes=MAX_FILE_BYTES))
        self.scene_id, self._own_id = _servable(scene.id), scene.id
        self._middle, self._run, self._editing = room_middle(scene), secrets.token_hex(8), Lock()
        self._known_ids: set[str] = set()
        self._dialogues = lru_cache(1)(lambda scene, corrections: Dialogue(self.model, scene, self._middle))
        served = self.service.put(self.scene_id, scene).scene
        self.model.attempt(served, ["the chair near the door"])  # so that the first real sentence waits for nothing
        token = None if is_loopback(host) else secrets.token_urlsafe()
        app = create_app(self.service, host=host, token=token, open_paths=["/"])
        self._add_routes(app)
        self.server = Server(app, host, port)
        self.url = f"{self.server.url}/" + (f"#{token}" if token else "")

    @property
    def scene(self) -> Scene:
        return self.service.get(self.scene_id).scene

    def _add_routes(self, app: FastAPI) -> None:
        page = document("viewer", {"isLive": True, "mostTurns": MOST_TURNS}, is_live=True)

        @app.get("/", include_in_schema=False)
        async def home() -> Response:
            return HTMLResponse(page)

        @app.post("/viewer/watch", include_in_schema=False)
        async def watch(request: Request) -> Response:
            call = decoded(await request.body(), _Call)
            snapshot = await self.service.changed(self.scene_id, call.version, LONGEST_WAIT)
            return json_response({"hasChanged": snapshot.version != call.version})

        for handle in (self._ask, self._save_page):
            self._add_call(app, handle, names_objects=False)
        for handle in (self._pick, self._correct, self._undo, self._edit, self._add):
            self._add_call(app, handle, names_objects=True)

    def _add_call(self, app: FastAPI, handle: Callable[[_Call], dict[str, Any]], names_objects: bool) -> None:
        @app.post(f"/viewer/{handle.__name__.removeprefix('_')}", include_in_schema=False)
        async def route(request: Request) -> Response:
            call = decoded(await request.body(), _Call)
            if names_objects and call.run != self._run:  # the id may now be another object's
                raise LarcError("larc view was started again; look at the room, and try once more")
            return json_response(await run_in_threadpool(handle, call))

    def _dialogue(self, scene: Scene) -> Dialogue:
        """It begins again whenever the scene or the corrections change."""
        return self._dialogues(scene, self.corrections.about(scene.id))

    def _news(self, call: _Call, snapshot: Snapshot) -> dict[str, Any]:
        """The room, if the page's own is out of date."""
        scene, version = snapshot
        if version == call.version:
            return {}
        room = self._room_data(scene, with_points=call.run != self._run)
        return {"room": room | {"version": version, "run": self._run}}

    def _room_data(self, scene: Scene, with_points: bool) -> dict[str, Any]:
        return room_data(scene, self.model.guesses(scene) if scene.objects else {}, with_points, self._middle)

    def _ask(self, call: _Call) -> dict[str, Any]:
        """All that the page shows, of one moment."""
        snapshot = self.service.get(self.scene_id)
        listed = [
            {"key": its.key, "text": its.text, "id": its.target, "isViewed": bool(its.viewer), "lapse": lapse}
            for its, _, lapse in self.model.standings(snapshot.scene)
        ]
        kept = {"corrections": listed, "command": self.corrections.command, "savedAs": str(self.edits.path or "")}
        replies = self._dialogue(snapshot.scene).replies(call.turns, call.is_new)
        return self._news(call, snapshot) | replies | kept

    def _save_page(self, call: _Call) -> dict[str, Any]:
        scene = self.scene
        replies = self._dialogue(scene).replies(call.turns)
        data = replies | {"room": self._room_data(scene, with_points=True), "camera": call.camera}
        return {"page": document("viewer", data)}

    def _pick(self, call: _Call) -> dict[str, Any]:
        scene = self.scene
        item = scene.objects[scene.position(call.id)]
        try:
            description = f"“{self.model.describe(scene, item.id)}”"
        except LarcError:
            description = "No sentence singles it out. Give it a name or an attribute of its own."
        fields = {"record": item.to_dict(), "attributes": dict(item.attributes), "metres": scene.axes.metres}
        return fields | {"description": description}

    def _correct(self, call: _Call) -> dict[str, Any]:
        scene = self.scene
        viewer = self._dialogue(scene).options(call.turn).get("viewer")
        self.model.correct(scene, call.turn.text, call.id, viewer)
        return {}

    def _undo(self, call: _Call) -> dict[str, Any]:
        self.corrections.remove(call.key)
        return {}

    def _edit(self, call: _Call) -> dict[str, Any]:
        """A change that cannot be saved is not made."""
        with self._editing:
            self._known_ids.update(str(item.id) for item in self.scene.objects)
            changed = self.scene.updated(call.update.objects or (), call.update.removed or ())
            if not changed.objects:
                raise LarcError("a scene file needs at least one box")
            self.edits.write(replace(changed, id=self._own_id))
            self.service.update(self.scene_id, call.update)
        return {}

    def _add(self, call: _Call) -> dict[str, Any]:
        """A new box that stands at a point of the page. Its id is none that a deleted or corrected one had."""
        scene = self.scene
        rooms = {scene, *(its.room for its in self.corrections.about(scene.id))}
        ids = self._known_ids | {str(item.id) for room in rooms for item in room.objects}
        new_id = 1 + max((int(its) for its in ids if its.isdecimal()), default=-1)
        center = scene.axes.in_file(self._middle + call.at + (0, 0, _NEW_BOX_SIDE / 2)).round(3)
        record = {"id": new_id, "center": center, "size": [round(_NEW_BOX_SIDE / scene.axes.metres, 3)] * 3}
        self._edit(_Call(update=Update([record])))
        return {"id": str(new_id)}


def _servable(scene_id: str) -> str:
    """A scene's id is part of an address."""
    return "".join(its if its.isprintable() and its != "/" else "_" for its in scene_id[:MAX_LABEL_LENGTH]) or "scene"
