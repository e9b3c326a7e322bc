"""Asking about one room."""

import json
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

import larc
from larc.app.lines import answer_lines
from larc.app.options import (
    NOT_FOUND,
    AddedRules,
    AsJson,
    DetectorFile,
    Device,
    LlmModel,
    LlmTimeout,
    LlmUrl,
    Look,
    LookModel,
    ModelName,
    Overwrite,
    Parser,
    Room,
    RoomId,
    Scale,
    Scan,
    Units,
    Up,
    chosen_llm,
    complain,
    position,
    read_room,
)
from larc.app.printing import answer_text, printable, reasoning_text
from larc.errors import LarcError
from larc.files import at, write_whole
from larc.formats.photos.suffixes import is_photo_file


def demo(
    image: Annotated[Path, typer.Option(help="Where to draw the first answer.")] = Path("demo.png"),
    model: ModelName = "default",
) -> None:
    """Hold a short conversation about the bundled room, and draw one answer."""
    from larc.app import demo, picture

    picture.check_picture_path(image)
    scene = larc.generate_room(demo.ROOM_SEED)
    talk = larc.load(model).conversation(scene)
    answers = [talk.ground(text) for text in demo.EXCHANGE]
    for answer in answers:
        print(f"> {answer.text}\n{answer_text(answer, with_reasoning=False)}\n")
    print(f"The reasoning behind the first answer:\n{reasoning_text(answers[0])}\n")
    picture.draw(scene, answers[0], image)
    print(f"It is drawn in {image}")


def ground(
    scene: Annotated[
        Path, typer.Argument(help="Boxes (.json, .csv, a ROS bag, ...), a scan (.ply, ...), frames, or a photo.")
    ],
    text: Annotated[
        str,
        typer.Argument(help="A sentence or a program; or - to answer each line of stdin, text or JSON."),
    ],
    room: RoomId = None,
    points: Scan = None,
    up: Up = None,
    units: Units = None,
    scale: Scale = None,
    boxes: Annotated[
        Path | None,
        typer.Option(help="A photo's boxes: JSON, COCO, CSV, VOC or YOLO. Without them, they are detected."),
    ] = None,
    detector: Annotated[
        Path | None, typer.Option(help="A detector file, in place of the bundled one. For a photo, a name on the hub.")
    ] = None,
    model: ModelName = "default",
    rules: AddedRules = None,
    as_json: AsJson = False,
    image: Annotated[Path | None, typer.Option(help="Draw the room or the photo, with the answer marked.")] = None,
    html: Annotated[Path | None, typer.Option(help="Write one page with the room and the trace.")] = None,
    frame: Annotated[
        Literal["auto", "viewer", "addressee", "intrinsic"], typer.Option(help="Whose left, right, front and behind.")
    ] = "auto",
    convention: Annotated[
        Literal["reflected", "translated", "rotated"],
        typer.Option(help="How a person's sides carry over to the anchor."),
    ] = "reflected",
    viewer: Annotated[str | None, typer.Option(metavar="X,Y", help="Where the speaker stands.")] = None,
    addressee: Annotated[str | None, typer.Option(metavar="X,Y", help="Where the listener stands.")] = None,
    heading: Annotated[str | None, typer.Option(metavar="DX,DY", help="Which way the speaker faces.")] = None,
    addressee_heading: Annotated[
        str | None, typer.Option(metavar="DX,DY", help="Which way the listener faces.")
    ] = None,
    parser: Parser = "builtin",
    llm_url: LlmUrl = None,
    llm_model: LlmModel = None,
    llm_timeout: LlmTimeout = 60,
    device: Device = None,
    look: Look = False,
    look_model: LookModel = None,
) -> None:
    """Find the object that a sentence means. Exits with 1 if there is none."""
    if text == "-" and (image or html):
        raise LarcError(
            f"{'--image' if image else '--html'} shows one answer, so it cannot be used with - for the text"
        )
    if image:
        from larc.app import picture

        picture.check_picture_path(image)
    if html:
        from larc.pages.document import require_page_path

        require_page_path(html)
    llm = chosen_llm(parser, llm_url, llm_model, llm_timeout)
    axes = {"up": up, "units": units, "scale": scale}
    if is_photo_file(scene):
        if unfit := [name for name, given in (axes | {"room": room, "points": points, "html": html}).items() if given]:
            raise LarcError(f"--{unfit[0]} goes with a room, and {scene} is a photo")
        seen = larc.read_photo(scene, boxes, detector=detector, look_model=look_model, device=device)
    elif boxes:
        raise LarcError(f"--boxes goes with a photo, and {scene} is none; a scan goes under boxes with --points")
    else:
        seen = read_room(scene, look, look_model, room=room, points=points, detector=detector, device=device, **axes)
    options: dict[str, Any] = {"frame": frame, "convention": convention}
    places = {"viewer": viewer, "addressee": addressee, "heading": heading, "addressee_heading": addressee_heading}
    options |= {name: position("--" + name.replace("_", "-"), given) for name, given in places.items()}
    loaded = larc.load(model, rules=rules, device=device or "cpu")
    parsed: Callable[[str], str | larc.Program] = llm.parse if llm else str
    if text == "-":
        loaded.ground_many(seen, [], **options)
        raise typer.Exit(answer_lines(loaded, seen, options, parsed))
    answer = loaded.ground(seen, parsed(text), **options)
    if image:
        picture.draw(seen, answer, image)
    if html:
        write_whole(html, answer.to_html().encode())
    print(json.dumps(answer.to_dict()) if as_json else answer_text(answer))
    raise typer.Exit(NOT_FOUND if answer.status == "not_found" else 0)


def describe(
    scene: Room,
    object_id: Annotated[str, typer.Option("--object", help="The object's id.")],
    room: RoomId = None,
    points: Scan = None,
    up: Up = None,
    units: Units = None,
    scale: Scale = None,
    detector: DetectorFile = None,
    model: ModelName = "default",
    device: Device = None,
    look: Look = False,
    look_model: LookModel = None,
) -> None:
    """Say the shortest sentence that singles an object out. Exits with 1 if there is none."""
    axes = {"up": up, "units": units, "scale": scale}
    boxes = read_room(scene, look, look_model, room=room, points=points, detector=detector, device=device, **axes)
    with at(scene):
        boxes.position(object_id)
    loaded = larc.load(model, device=device or "cpu")
    try:
        print(printable(loaded.describe(boxes, object_id)))
    except LarcError as error:
        complain(str(error))
        raise typer.Exit(NOT_FOUND) from None


def view(
    scene: Room,
    room: RoomId = None,
    points: Scan = None,
    up: Up = None,
    units: Units = None,
    scale: Scale = None,
    detector: DetectorFile = None,
    model: ModelName = "default",
    rules: AddedRules = None,
    teach: Annotated[Path, typer.Option(help="The utterance file that corrections are added to.")] = Path(
        "taught.jsonl"
    ),
    save: Annotated[
        Path | None, typer.Option(help="The scene file that changes to boxes go in. [default: a new SCENE.edited.json]")
    ] = None,
    overwrite: Overwrite = False,
    host: Annotated[str, typer.Option(help="On any but loopback, the printed address holds a token.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65_535, help="0 takes any that is free.")] = 0,
    browser: Annotated[bool, typer.Option(help="Open the page.")] = True,
    device: Device = None,
    look: Look = False,
    look_model: LookModel = None,
) -> None:
    """Open the room in the browser, to ask about it, to correct the answers and to change its boxes."""
    import threading
    import webbrowser

    from larc.app.corrections import Corrections
    from larc.app.edits import EditedFile
    from larc.app.viewer import Viewer

    corrections, edits = Corrections(teach, model), EditedFile.chosen(scene, room, save, overwrite)
    axes = {"up": up, "units": units, "scale": scale}
    boxes = read_room(scene, look, look_model, room=room, points=points, detector=detector, device=device, **axes)
    loaded = larc.load(model, rules=rules, device=device or "cpu")
    viewer = Viewer(loaded, boxes, corrections, edits, host or "127.0.0.1", port)
    print(viewer.url, flush=True)
    print("Press Ctrl-C to stop.", file=sys.stderr)
    if browser:
        threading.Thread(target=webbrowser.open, args=[viewer.url], daemon=True).start()
    viewer.server.run()


def parse(
    text: Annotated[str, typer.Argument(help="An English sentence.")],
    parser: Parser = "builtin",
    llm_url: LlmUrl = None,
    llm_model: LlmModel = None,
    llm_timeout: LlmTimeout = 60,
) -> None:
    """Print a sentence's program."""
    print((chosen_llm(parser, llm_url, llm_model, llm_timeout) or larc).parse(text))
