"""Serving scenes that change."""

from __future__ import annotations

import sys
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

import larc
from larc.app.options import AddedRules, Device, Look, LookModel, ModelName, Units, Up, complain, read_room
from larc.errors import LarcError, optional

if TYPE_CHECKING:
    from larc.service.service import Service

_WARM_UP = ("the red chair near the door", "put the mug on the table", "how many lamps are there?")
_OF_MANY_ROOMS = (".json", ".jsonl", ".ndjson", ".csv", ".tsv")

SceneFiles = Annotated[
    list[Path] | None, typer.Argument(metavar="[SCENE]...", help="Rooms to begin with: files of boxes, or scans.")
]
StoreFolder = Annotated[Path | None, typer.Option(help="Keep every change in this folder, and begin with what it has.")]


def serve(
    scenes: SceneFiles = None,
    port: Annotated[int, typer.Option(min=0, max=65_535, help="0 takes any that is free.")] = 8765,
    host: Annotated[str, typer.Option(help="Any address but loopback needs a token.")] = "127.0.0.1",
    token: Annotated[
        str | None, typer.Option(envvar="LARC_TOKEN", help="What each request must bear. Better given as LARC_TOKEN.")
    ] = None,
    store: StoreFolder = None,
    max_scenes: Annotated[int, typer.Option(min=1, help="Further ones are refused.")] = 100,
    max_conversations: Annotated[int, typer.Option(min=1, help="Past it, the longest silent is forgotten.")] = 1_000,
    up: Up = None,
    units: Units = None,
    model: ModelName = "default",
    rules: AddedRules = None,
    device: Device = None,
    look: Look = False,
    look_model: LookModel = None,
) -> None:
    """Hold scenes, take changes to them, and answer sentences, over HTTP."""
    from larc.service.http import create_app
    from larc.service.server import Server
    from larc.service.service import Limits, Service

    loaded = larc.load(model, rules=rules, device=device or "cpu")
    with closing(Service(loaded, store, Limits(max_scenes, max_conversations))) as service:
        app = create_app(service, host=host, token=token)
        _begin(service, scenes or [], up=up, units=units, device=device, look=look, look_model=look_model)
        server = Server(app, host, port)
        print(server.url, flush=True)
        print(f"The routes are described at {server.url}/docs. Press Ctrl-C to stop.", file=sys.stderr)
        server.run()


def mcp(
    scenes: SceneFiles = None,
    store: StoreFolder = None,
    up: Up = None,
    units: Units = None,
    model: ModelName = "default",
    rules: AddedRules = None,
    device: Device = None,
    look: Look = False,
    look_model: LookModel = None,
) -> None:
    """Give an LLM tools to load, change and ask about scenes: an MCP server on stdin and stdout."""
    optional("mcp", "mcp")
    from larc.service.mcp import create_server
    from larc.service.memory import collecting_steadily
    from larc.service.service import Service

    with closing(Service(larc.load(model, rules=rules, device=device or "cpu"), store)) as service:
        _begin(service, scenes or [], up=up, units=units, device=device, look=look, look_model=look_model)
        server = create_server(service)
        with collecting_steadily():
            server.run()


def _begin(service: Service, paths: list[Path], **options: Any) -> None:
    """A stored scene has changes that its file lacks, so it stays."""
    stored, scenes = {its.id for its in service.scenes()}, _scenes_in(paths, **options)
    for scene in scenes.values():
        if scene.id in stored:
            complain(f"the store has scene {scene.id!r}, which is served in place of the file's")
        else:
            service.put(scene.id, scene)
    service.model.attempt(larc.generate_room(0), _WARM_UP)  # so that the first real sentence waits for nothing


def _scenes_in(paths: list[Path], **options: Any) -> dict[str, larc.Scene]:
    scenes: dict[str, larc.Scene] = {}
    for path in paths:
        if path.suffix.lower() in _OF_MANY_ROOMS and not (options["look"] or options["look_model"]):
            found = list(larc.read_scenes(path, up=options["up"], units=options["units"]).values())
        else:
            found = [read_room(path, **options)]
        for scene in found:
            if scenes.setdefault(scene.id, scene) is not scene:
                raise LarcError(f"{path}: an earlier file has a scene {scene.id!r} too; give each its own id")
    return scenes
