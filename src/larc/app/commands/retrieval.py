"""Searching and captioning."""

import json
from pathlib import Path
from typing import Annotated, Any

import typer

import larc
from larc.app.options import (
    AsJson,
    Device,
    RoomId,
    Scale,
    Units,
    Up,
    complain,
    read_room,
)
from larc.app.printing import hit_text, printable
from larc.errors import LarcError

Thing = Annotated[Path, typer.Argument(help="A photo, a room, or a .npy file, as the model was trained.")]
ObjectId = Annotated[str | None, typer.Option("--object", help="An object's id, in a room.")]
Row = Annotated[int | None, typer.Option(min=0, help="A row, in a .npy file.")]
CaptionerFolder = Annotated[Path, typer.Option("--model", help="A folder from larc joint train-captioner.")]


def index(
    out: Annotated[Path, typer.Option(help="The index folder, to start or to add to.")],
    sources: Annotated[
        list[Path] | None, typer.Argument(help="Photos or folders of them; files of rooms; or .npy files.")
    ] = None,
    captions: Annotated[list[Path] | None, typer.Option(help="A table with a caption column, or a .txt file.")] = None,
    model: Annotated[
        str | None, typer.Option(help="A joint space. [default: objects for rooms, and SigLIP for photos]")
    ] = None,
    up: Up = None,
    units: Units = None,
    scale: Scale = None,
    device: Device = None,
) -> None:
    """Index photos, the objects of rooms, feature rows or captions, for larc search."""
    from larc.joint.captions import read_captions
    from larc.joint.index import kind_of
    from larc.joint.index_files import MANIFEST
    from larc.joint.models import OBJECT_SPACE_TERMS

    paths = sources or []
    kinds = {kind_of(path) for path in paths}
    if len(kinds) > 1 or not (paths or captions):
        raise LarcError("give photos, or rooms, or .npy files, or --captions; an index holds one kind of thing")
    texts = [text for path in captions or () for text in read_captions(path)]
    rooms = [room for path in paths if kinds == {"objects"} for room in _rooms_in(path, up, units, scale, device)]
    if not (model or (out / MANIFEST).exists()):
        if not kinds - {"features"}:
            raise LarcError("name the joint space with --model")
        [model] = kinds
    opened = larc.joint.Index(out, model, device=device, lazy=True)
    results = [opened.add_rooms(rooms)] if kinds == {"objects"} else []
    results += [opened.add_photos(paths)] if kinds == {"photos"} else []
    results += [opened.add_features(path) for path in paths if kinds == {"features"}]
    results.append(opened.add_captions(texts))
    for room_id in (room_id for result in results for room_id in result.replaced):
        complain(f"room {room_id!r} has changed, and takes the place of the earlier one")
    for cause in (unreadable := [cause for result in results for cause in result.unreadable]):
        complain(f"left out: {cause}")
    added, unchanged = sum(result.added for result in results), sum(result.unchanged for result in results)
    if not added + unchanged:
        raise LarcError(f"{', '.join(map(str, paths))}: nothing there can be indexed")
    if model == "objects":
        complain(OBJECT_SPACE_TERMS)
    print(
        f"{out}: {added:,} added, {unchanged:,} already there, {len(unreadable):,} unreadable; {len(opened):,} in all"
    )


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
    rerank: Annotated[bool, typer.Option(help="Rank objects by running the sentence in their rooms.")] = True,
    as_json: AsJson = False,
    device: Device = None,
) -> None:
    """Find things from text, or captions from a thing."""
    if (text is None) == (like is None):
        raise LarcError("give either a text or --like")
    opened = larc.joint.Index(folder, device=device)
    if like:
        seen = read_thing(opened.space.encoder.kind, like, object_id, row, room=room, up=up, units=units, scale=scale)
        hits = opened.captions_for(seen, top)
    else:
        hits = opened.search(text or "", top, rerank=rerank)
    print(json.dumps(hits) if as_json else "\n".join(map(hit_text, hits)))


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
    from larc.joint.index import kind_of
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


def _rooms_in(
    path: Path, up: str | None, units: str | None, scale: float | None, device: str | None
) -> list["larc.Scene"]:
    from larc.formats.readers import is_scan_file
    from larc.scene.axes import Stated

    if is_scan_file(path):
        return [read_room(path, up=up, units=units, scale=scale, device=device)]
    stated = Stated.checked(up, units, scale)
    return list(larc.read_scenes(path, up=stated.up, units=stated.units).values())


def load_captioner(folder: Path, device: str | None) -> "larc.joint.Captioner":
    from larc.joint.captioner import Captioner
    from larc.joint.models import load_as

    return load_as(Captioner, folder, device)
