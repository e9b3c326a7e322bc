"""The `larc` command. Heavy modules are imported inside the commands, so that help and parsing start at once."""

import io
import json
import os
import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer

import larc
from larc.app.printing import answer_text, printable, report_text, scene_text
from larc.errors import LarcError

NOT_FOUND, BAD_INPUT = 1, 2

app = typer.Typer(
    help="Find the object that an English sentence means in a 3D room.",
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)


class Frame(StrEnum):
    auto = "auto"
    viewer = "viewer"
    addressee = "addressee"
    intrinsic = "intrinsic"


class Convention(StrEnum):
    reflected = "reflected"
    translated = "translated"
    rotated = "rotated"


class Supervision(StrEnum):
    answers = "answers"
    labels = "labels"


class LabelUse(StrEnum):
    hidden = "hidden"
    given = "given"


Scenes = Annotated[list[Path], typer.Option(help="Rooms: .json, .jsonl or .csv. May be repeated.")]
Utterances = Annotated[list[Path], typer.Option(help="Rows of scan_id, utterance and target_id. May be repeated.")]
Detections = Annotated[Path | None, typer.Option(help="Detected boxes to use in place of the true ones.")]
ModelName = Annotated[str, typer.Option("--model", help="default, natural, or a model folder.")]
PointsFolder = Annotated[Path | None, typer.Option(help="A folder of the rooms' scans, each named after its room.")]
Up = Annotated[
    str | None, typer.Option(metavar="z|y|x|-z|-y|-x", help="The file's up axis, if not what it says or shows.")
]
Units = Annotated[str | None, typer.Option(metavar="m|cm|mm|ft|in", help="The file's units, likewise.")]
DetectorFile = Annotated[Path | None, typer.Option(help="A detector file, in place of the bundled one.")]
Overwrite = Annotated[bool, typer.Option("--overwrite", help="Replace what is already there.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]


@app.command()
def demo(
    image: Annotated[Path, typer.Option(help="Where to draw the first answer.")] = Path("demo.png"),
    model: ModelName = "default",
) -> None:
    """Answer several sentences about the bundled room, and draw one."""
    from larc.app import demo, picture

    picture.check_picture_path(image)
    scene = larc.generate_room(demo.ROOM_SEED)
    answers = larc.load(model).ground_many(scene, demo.SENTENCES)
    for answer in answers:
        print(f"> {answer.text}\n{answer_text(scene, answer)}\n")
    picture.draw(scene, answers[0], image)
    print(f"The first answer is drawn in {image}")


@app.command()
def ground(
    scene: Annotated[
        Path, typer.Argument(help="The room: boxes (.json, .jsonl, .csv) or a scan (.ply, .pcd, .glb, ...).")
    ],
    text: Annotated[
        str, typer.Argument(help="A sentence or a program; or - to answer each line of stdin as JSON Lines.")
    ],
    room: Annotated[str | None, typer.Option(help="The room's id, in a file of several.")] = None,
    points: Annotated[Path | None, typer.Option(help="The scan under a file of boxes.")] = None,
    up: Up = None,
    units: Units = None,
    detector: DetectorFile = None,
    as_json: AsJson = False,
    image: Annotated[Path | None, typer.Option(help="Draw the room, with the target and anchors marked.")] = None,
    model: ModelName = "default",
    frame: Annotated[Frame, typer.Option(help="Whose left, right, front and behind.")] = Frame.auto,
    convention: Annotated[
        Convention, typer.Option(help="How a person's sides carry over to the anchor.")
    ] = Convention.reflected,
    viewer: Annotated[str | None, typer.Option(metavar="X,Y", help="Where the speaker stands.")] = None,
    addressee: Annotated[str | None, typer.Option(metavar="X,Y", help="Where the listener stands.")] = None,
) -> None:
    """Find the object that a sentence means. Exits with 1 if there is none."""
    if image:
        from larc.app import picture

        picture.check_picture_path(image)
        if text == "-":
            raise LarcError("--image draws one answer, so it cannot be used with - for the text")
    boxes = _read(scene, room=room, points=points, up=up, units=units, detector=detector)
    options: dict[str, Any] = {"frame": frame.value, "convention": convention.value}
    options |= {"viewer": _position("--viewer", viewer), "addressee": _position("--addressee", addressee)}
    if text == "-":
        raise typer.Exit(_answer_lines(larc.load(model), boxes, options))
    answer = larc.load(model).ground(boxes, text, **options)
    if image:
        picture.draw(boxes, answer, image)
    print(json.dumps(answer.to_dict()) if as_json else answer_text(boxes, answer))
    raise typer.Exit(NOT_FOUND if answer.status == "not_found" else 0)


def _read(path: Path, **options: Any) -> "larc.Scene":
    scene = larc.read_scene(path, **options)
    if scene.points:
        print(printable(f"{options.get('points') or path}: {scene_text(scene)}"), file=sys.stderr)
    return scene


def _position(option: str, text: str | None) -> list[float] | None:
    try:
        return None if text is None else [float(part) for part in text.strip("[]() ").replace(",", " ").split()]
    except ValueError:
        raise LarcError(f"{option} must be a position such as 1.5,-2, not {text!r}") from None


def _answer_lines(model: "larc.Model", scene: "larc.Scene", options: dict[str, Any]) -> int:
    """One line out for each line in, at once, so that a caller can wait for it. A bad line does not end the stream."""
    model.ground_many(scene, [], **options)
    code = 0
    for number, line in enumerate(sys.stdin.buffer, 1):
        try:
            reply = model.ground(scene, line.decode("utf-8-sig", "replace").rstrip("\r\n"), **options).to_dict()
        except LarcError as error:
            reply, code = {"status": "error", "error": str(error)}, BAD_INPUT
            _complain(f"stdin: line {number}: {error}")
        print(json.dumps(reply), flush=True)
    return code


@app.command()
def parse(text: Annotated[str, typer.Argument(help="An English sentence.")]) -> None:
    """Print a sentence's program."""
    print(larc.parse(text))


@app.command()
def train(
    scenes: Scenes,
    utterances: Utterances,
    out: Annotated[Path, typer.Option(help="The model folder to write.")],
    detections: Detections = None,
    points: PointsFolder = None,
    supervision: Annotated[
        Supervision | None, typer.Option(help="Learn from answers alone, or from labels too. [default: answers]")
    ] = None,
    rules: Annotated[Path | None, typer.Option(help="An edited copy of a model's rules.toml.")] = None,
    epochs: Annotated[int | None, typer.Option(min=1, help="[default: 30]")] = None,
    seed: Annotated[int | None, typer.Option(min=0, help="[default: 0]")] = None,
    resume: Annotated[bool, typer.Option("--resume", help="Go on from the last finished epoch.")] = False,
    overwrite: Overwrite = False,
) -> None:
    """Learn a model from rooms, sentences and their answers."""
    choice: Any = supervision and supervision.value
    larc.train(
        scenes, utterances, out, detections=detections, points=points, supervision=choice, rules=rules,
        epochs=epochs, seed=seed, resume=resume, overwrite=overwrite,
    )  # fmt: skip
    print(out)


@app.command("eval")
def evaluate(
    scenes: Scenes,
    utterances: Utterances,
    detections: Detections = None,
    points: PointsFolder = None,
    model: ModelName = "default",
    labels: Annotated[LabelUse, typer.Option(help="Whether the model sees labels and fronts.")] = LabelUse.hidden,
    as_json: AsJson = False,
) -> None:
    """Score a model on sentences whose answers are known."""
    report = larc.evaluate(scenes, utterances, detections=detections, points=points, model=model, labels=labels.value)
    print(json.dumps(report.to_dict()) if as_json else report_text(report))


@app.command()
def detect(
    scan: Annotated[Path, typer.Argument(help="A scan: .ply, .pcd, .glb, ...")],
    out: Annotated[Path, typer.Option(help="The scene file to write: .json or .jsonl.")],
    up: Up = None,
    units: Units = None,
    detector: DetectorFile = None,
    image: Annotated[Path | None, typer.Option(help="Draw the scan and its boxes.")] = None,
    overwrite: Overwrite = False,
) -> None:
    """Find the objects in a scan, and write them as a scene file to inspect, correct and label."""
    from larc.scene.writers import require_scene_path, write_scenes

    require_scene_path(out, overwrite)
    scene = _read(scan, up=up, units=units, detector=detector)
    if image:
        from larc.app import picture

        picture.draw(scene, None, image)
    write_scenes(out, [scene])
    print(out)


@app.command("import")
def import_scans(
    source: Annotated[
        Path, typer.Argument(help="A ScanNet release folder, or a folder of _vert.npy and _ins_label.npy pairs.")
    ],
    out: Annotated[
        Path, typer.Option(help="The scene file to write (.json, .jsonl), or a folder for scenes.jsonl and points/.")
    ],
    points: Annotated[
        Path | None, typer.Option(help="A folder in which to write each scan, with its object ids.")
    ] = None,
    overwrite: Overwrite = False,
) -> None:
    """Turn annotated ScanNet scans into scenes."""
    from larc.scene.writers import write_import

    if not out.suffix:
        out, points = out / "scenes.jsonl", points or out / "points"
    print(f"{out}: {write_import(source, out, points, overwrite):,} rooms")


@app.command()
def generate(
    out: Annotated[Path, typer.Option(help="The folder for scenes.jsonl and utterances.jsonl.")],
    scenes: Annotated[
        list[Path] | None, typer.Option(help="Your own labelled rooms, in place of generated ones.")
    ] = None,
    rooms: Annotated[int, typer.Option(min=1, max=100_000, help="How many rooms to furnish.")] = 100,
    sentences: Annotated[int, typer.Option(min=1, help="The most sentences for each room.")] = 40,
    seed: Annotated[int, typer.Option(min=0)] = 0,
) -> None:
    """Generate furnished rooms, and Sr3D-style sentences about them."""
    from larc.learning.generation import write_data_set

    made = (
        larc.read_scenes(*scenes).values()
        if scenes
        else (larc.generate_room(seed * 100_000 + index) for index in range(rooms))
    )
    print(f"{out}: {write_data_set(out, list(made), sentences, seed):,} sentences")


def _complain(message: str) -> None:
    print(f"larc: {printable(message)}", file=sys.stderr)


def main(arguments: list[str] | None = None) -> int:
    arguments = sys.argv[1:] if arguments is None else arguments
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a label must not crash a terminal that cannot show it
    try:
        return app(arguments or ["--help"], prog_name="larc", standalone_mode=False) or 0
    except LarcError as error:
        _complain(str(error))
    except typer.TyperException as error:
        _complain(" ".join(error.format_message().split()))
    except typer.Abort:
        return 130
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    return BAD_INPUT
