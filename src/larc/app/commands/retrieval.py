"""Searching and captioning."""

from __future__ import annotations

import json
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

import larc
from larc.app.options import (
    NOT_FOUND,
    AsJson,
    Device,
    Look,
    RoomId,
    Scale,
    Units,
    Up,
    complain,
    read_room,
)
from larc.app.printing import hit_text, printable, scene_text
from larc.errors import LarcError

if TYPE_CHECKING:
    from larc.joint.index import Added

Thing = Annotated[Path, typer.Argument(help="A photo, a room, or a .npy file, as the model was trained.")]
ObjectId = Annotated[str | None, typer.Option("--object", help="An object's id, in a room.")]
Row = Annotated[int | None, typer.Option(min=0, help="A row, in a .npy file.")]
CaptionerFolder = Annotated[Path, typer.Option("--model", help="A folder from larc joint train-captioner.")]


def index(
    out: Annotated[Path, typer.Option(help="The index folder, to start or to change.")],
    sources: Annotated[
        list[Path] | None, typer.Argument(help="Photos, or files of rooms, or folders of either; or .npy files.")
    ] = None,
    captions: Annotated[list[Path] | None, typer.Option(help="A table with a caption column, or a .txt file.")] = None,
    remove: Annotated[
        list[str] | None, typer.Option(help="A room's id, or a file or folder, to take out. May be repeated.")
    ] = None,
    model: Annotated[
        str | None, typer.Option(help="A joint space. [default: objects for rooms, and SigLIP for photos]")
    ] = None,
    up: Up = None,
    units: Units = None,
    scale: Scale = None,
    look: Look = False,
    device: Device = None,
) -> None:
    """Index photos, the objects of rooms, feature rows or captions, for larc search."""
    from larc.joint.captions import read_captions
    from larc.joint.index_files import MANIFEST
    from larc.joint.index_sources import kind_of
    from larc.joint.models import OBJECT_SPACE_TERMS

    paths = sources or []
    if remove:
        if paths or captions:
            raise LarcError("--remove goes alone; add things with another command")
        opened = larc.joint.Index(out)
        print(printable(f"{out}: {opened.remove(remove):,} removed; {len(opened):,} in all"))
        return
    kinds = {"objects" if look and path.is_dir() else kind_of(path) for path in paths}
    kinds_of_files = {kind_of(path) for path in paths if not path.is_dir()}
    is_settled = bool(model) or (out / MANIFEST).exists()  # and a folder is then searched for the index's own kind
    if len(kinds_of_files if is_settled else kinds) > 1 or not (paths or captions):
        raise LarcError("give photos, or rooms, or .npy files, or --captions; an index holds one kind of thing")
    if not (is_settled or kinds - {"features"}):
        raise LarcError("name the joint space with --model")
    texts = [text for path in captions or () for text in read_captions(path)]
    model = model if is_settled else kinds.pop()
    opened = larc.joint.Index(out, model, device=device, lazy=True)
    kind = next(iter(kinds_of_files), opened.space.encoder.kind)
    if look and kind != "objects":
        raise LarcError(f"--look goes with rooms, and not with {kind}")
    results: list[Added] = []
    if kind == "features":
        results += map(opened.add_features, paths)
    elif paths and kind == "photos":
        results.append(opened.add_photos(paths))
    elif paths:
        results.append(opened.add_room_files(paths, up=up, units=units, scale=scale, look=look, device=device))
    results.append(opened.add_captions(texts))
    _report(results, out, paths, len(opened))
    if model == "objects":
        complain(OBJECT_SPACE_TERMS)


def _report(results: list[Added], out: Path, paths: list[Path], held: int) -> None:
    rooms = [room for result in results for room in result.rooms]
    for room in (room for room in rooms if room.points):  # a scan's axes are worked out, so they are reported
        print(printable(f"{room.source}: {'; '.join([scene_text(room), *room.notes])}"), file=sys.stderr)
    if unused := sum(bool(room.embeddings) and not room.looks for room in rooms):
        complain(f"pass --look to search by the embeddings that {unused:,} of the rooms have")
    for room_id in (room_id for result in results for room_id in result.replaced):
        complain(f"room {room_id!r} has changed, and takes the place of the earlier one")
    for cause in (unreadable := [cause for result in results for cause in result.unreadable]):
        complain(f"left out: {cause}")
    if away := [name for result in results for name in result.out_of_reach]:
        complain(
            f"{len(away):,} kept that cannot be reached, such as {away[0]}, as a drive may not be mounted; "
            "if they are gone for good, give their folder to --remove"
        )
    added, unchanged = sum(result.added for result in results), sum(result.unchanged for result in results)
    removed = sum(result.removed for result in results)
    if not added + unchanged + removed:
        raise LarcError(f"{', '.join(map(str, paths))}: nothing there can be indexed")
    counts = f"{added:,} added, {unchanged:,} already there, {len(unreadable):,} unreadable, {removed:,} removed"
    print(printable(f"{out}: {counts}; {held:,} in all"))


def search(
    folder: Annotated[Path, typer.Argument(help="The index folder.")],
    text: Annotated[str | None, typer.Argument(help="What to find.")] = None,
    like: Annotated[Path | None, typer.Option(help="A photo, a room or a .npy file to find captions for.")] = None,
    room: RoomId = None,
    object_id: ObjectId = None,
    row: Row = None,
    up: Up = None,
    units: Units = None,
    scale: Scale = None,
    top: Annotated[int, typer.Option(min=1)] = 10,
    rerank: Annotated[
        bool, typer.Option(help="Ground the text in the likely rooms, and leave out what is false.")
    ] = True,
    grounding: Annotated[
        str | None, typer.Option(help="The model that does so: default, natural, or a model folder.")
    ] = None,
    as_json: AsJson = False,
    device: Device = None,
) -> None:
    """Find things from text, or captions from a thing."""
    if (text is None) == (like is None):
        raise LarcError("give either a text or --like")
    opened = larc.joint.Index(folder, grounding=grounding, device=device)
    if like:
        seen = read_thing(opened.space.encoder.kind, like, object_id, row, room=room, up=up, units=units, scale=scale)
        hits = opened.captions_for(seen, top)
    else:
        hits = opened.search(text or "", top, rerank=rerank)
    if as_json or hits:
        print(json.dumps(hits) if as_json else "\n".join(map(hit_text, hits)))
    if hits.reason:
        complain(hits.reason)
        raise typer.Exit(NOT_FOUND)


def caption(
    thing: Thing,
    model: CaptionerFolder,
    room: RoomId = None,
    object_id: ObjectId = None,
    row: Row = None,
    up: Up = None,
    units: Units = None,
    scale: Scale = None,
    device: Device = None,
) -> None:
    """Caption a photo, an object or a row of features."""
    captioner = load_captioner(model, device)
    seen = read_thing(captioner.encoder.kind, thing, object_id, row, room=room, up=up, units=units, scale=scale)
    print(printable(captioner.caption(seen)))


def read_thing(kind: str, path: Path, object_id: str | None, row: int | None, **room_options: Any) -> Any:
    from larc.joint.index_sources import kind_of
    from larc.joint.thing_encoder import feature_array

    if kind_of(path) != kind:
        raise LarcError(f"{path}: the model was trained on {kind}, and this is not a file of those")
    if kind == "objects":
        scene = read_room(path, **room_options)
        return scene if object_id is None else (scene, object_id)
    if kind == "features":
        rows = feature_array(path)
        if (row is None and len(rows) > 1) or (row or 0) >= len(rows):
            raise LarcError(f"{path}: choose a row from 0 to {len(rows) - 1} with --row")
        return rows[row or 0]
    return path


def load_captioner(folder: Path, device: str | None) -> larc.joint.Captioner:
    from larc.joint.captioner import Captioner
    from larc.joint.models import load_as

    return load_as(Captioner, folder, device)
