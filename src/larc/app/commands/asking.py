"""Questions whose answer is a value."""

import json
import sys
from pathlib import Path
from typing import Annotated, Any

import typer

import larc
from larc.app.commands import retrieval
from larc.app.options import (
    NOT_FOUND,
    AddedRules,
    AsJson,
    DetectorFile,
    Device,
    Look,
    LookModel,
    RoomId,
    Scale,
    Scan,
    Units,
    Up,
    complain,
    position,
    read_room,
)
from larc.app.printing import names_text, printable, value_text
from larc.errors import LarcError


def ask(
    thing: Annotated[Path, typer.Argument(help="A room; with a captioner, also a photo or a .npy file.")],
    question: Annotated[str, typer.Argument(help="A question in English, or its program.")],
    room: RoomId = None,
    points: Scan = None,
    up: Up = None,
    units: Units = None,
    scale: Scale = None,
    detector: DetectorFile = None,
    rules: AddedRules = None,
    as_json: AsJson = False,
    viewer: Annotated[str | None, typer.Option(metavar="X,Y", help="Where the speaker stands.")] = None,
    heading: Annotated[str | None, typer.Option(metavar="DX,DY", help="Which way the speaker faces.")] = None,
    model: Annotated[
        str, typer.Option(help="A grounding model; or a folder from larc joint train-captioner, to answer in words.")
    ] = "default",
    object_id: retrieval.ObjectId = None,
    row: retrieval.Row = None,
    device: Device = None,
    look: Look = False,
    look_model: LookModel = None,
) -> None:
    """Answer a question about a room. Exits with 1 if the room cannot tell."""
    from larc.storage import is_grounding_model

    room_options: dict[str, Any] = {"room": room, "up": up, "units": units, "scale": scale}
    if not is_grounding_model(model):
        if points or detector or rules or as_json or viewer or heading:
            raise LarcError("--points, --detector, --rules, --json, --viewer and --heading do not go with a captioner")
        if look:
            raise LarcError("--look does not go with a captioner")
        captioner = retrieval.load_captioner(Path(model), device)
        seen = retrieval.read_thing(captioner.encoder.kind, thing, object_id, row, **room_options)
        print(printable(captioner.ask(seen, question)))
        return
    if object_id is not None or row is not None:
        raise LarcError("--object and --row go with a captioner as --model")
    scene = read_room(thing, look, look_model, points=points, detector=detector, device=device, **room_options)
    answer = larc.load(model, rules=rules, device=device or "cpu").ground(
        scene, question, viewer=position("--viewer", viewer), heading=position("--heading", heading)
    )
    if as_json:
        print(json.dumps(answer.to_dict()))
    elif answer.value is not None:
        print(printable(value_text(answer.value)))
        if len(answer.ids) > 1 and answer.trace[-1]["concept"] == "name":
            print(printable(f"all of them: {names_text(answer, answer.ids)}"), file=sys.stderr)
    else:
        reason = answer.reason or "that is not a question; larc ground finds what a sentence describes"
        complain(f"no answer: {reason}" + (f". {answer.question}" if answer.question else ""))
    raise typer.Exit(NOT_FOUND if answer.value is None else 0)
