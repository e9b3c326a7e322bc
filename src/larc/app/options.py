"""The options that several commands share."""

import json
import sys
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

import larc
from larc.app.printing import printable, scene_text
from larc.errors import LarcError

NOT_FOUND, BAD_INPUT = 1, 2

Room = Annotated[Path, typer.Argument(help="Boxes (.json, .csv, a ROS bag, ...), a scan (.ply, ...) or frames.")]
RoomId = Annotated[str | None, typer.Option(help="The room's id, in a file of several.")]
Scan = Annotated[Path | None, typer.Option(help="The scan, or the folder of frames, under a file of boxes.")]
Scenes = Annotated[list[Path], typer.Option(help="Rooms: .json, .jsonl or .csv. May be repeated.")]
Utterances = Annotated[list[Path], typer.Option(help="Rows of scan_id, utterance and target_id. May be repeated.")]
Detections = Annotated[Path | None, typer.Option(help="Detected boxes to use in place of the true ones.")]
ModelName = Annotated[str, typer.Option("--model", help="default, natural, open, or a model folder.")]
AddedRules = Annotated[Path | None, typer.Option(help="A rules file to add to the model's own, such as definitions.")]
PointsFolder = Annotated[Path | None, typer.Option(help="A folder of the rooms' scans, each named after its room.")]
Up = Annotated[
    str | None, typer.Option(metavar="z|y|x|-z|-y|-x|X,Y,Z", help="The file's up axis, if not what it says or shows.")
]
Units = Annotated[str | None, typer.Option(metavar="m|cm|mm|ft|in", help="The file's units, likewise.")]
Scale = Annotated[float | None, typer.Option(help="The metres in one unit, for a scan that has no scale.")]
DetectorFile = Annotated[Path | None, typer.Option(help="A detector file, in place of the bundled one.")]
Device = Annotated[str | None, typer.Option(metavar="cpu|cuda|mps", help="Where the encoders and the detector run.")]
Look = Annotated[bool, typer.Option("--look", help="Name objects by their pictures too. It downloads a model, once.")]
LookModel = Annotated[str | None, typer.Option(help="The image-text model for --look: a name on the hub, or a folder.")]
LabelUse = Annotated[Literal["hidden", "given"], typer.Option(help="Whether the model sees labels and fronts.")]
ModelFolder = Annotated[Path, typer.Option(help="The model folder to write.")]
Epochs = Annotated[int | None, typer.Option(min=1, help="Passes over the data.")]
Seed = Annotated[int | None, typer.Option(min=0, help="[default: 0]")]
Changes = Annotated[
    list[str] | None, typer.Option("--set", metavar="NAME=VALUE", help="Change the recipe. May be repeated.")
]
Resume = Annotated[bool, typer.Option("--resume", help="Go on from the last finished epoch.")]
Overwrite = Annotated[bool, typer.Option("--overwrite", help="Replace what is already there.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]
Parser = Annotated[Literal["builtin", "llm"], typer.Option(help="llm sends each sentence to the LLM named.")]
LlmUrl = Annotated[str | None, typer.Option(help="An OpenAI-compatible endpoint. Any key goes in LARC_LLM_KEY.")]
LlmModel = Annotated[str | None, typer.Option(help="The model's name at that endpoint.")]
LlmTimeout = Annotated[float, typer.Option(min=0.01, help="Seconds to wait for each reply.")]


def command_group(help: str) -> typer.Typer:
    return typer.Typer(
        help=help,
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"]},
    )


def complain(message: str) -> None:
    print(f"larc: {printable(message)}", file=sys.stderr)


def read_room(path: Path, look: bool = False, look_model: str | None = None, **options: Any) -> larc.Scene:
    """A scan's axes are worked out, so they are reported."""
    if look_model and not look:
        raise LarcError("--look-model goes with --look")
    scene = larc.read_scene(path, look=look_model or look, **options)
    if scene.points:
        told = "; ".join([scene_text(scene), *scene.notes])
        print(printable(f"{options.get('points') or path}: {told}"), file=sys.stderr)
    return scene


def position(option: str, text: str | None) -> list[float] | None:
    try:
        return None if text is None else [float(part) for part in text.strip("[]() ").replace(",", " ").split()]
    except ValueError:
        raise LarcError(f"{option} must be a position such as 1.5,-2, not {text!r}") from None


def chosen_llm(parser: str, url: str | None, model: str | None, timeout: float) -> larc.LLM | None:
    if parser != "llm" and (url or model):
        raise LarcError("--llm-url and --llm-model go with --parser llm")
    return larc.LLM(url, model, timeout=timeout) if parser == "llm" else None


def settings_from(changes: list[str] | None) -> dict[str, Any]:
    """`weights.symmetry=0` is {"weights": {"symmetry": 0}}."""
    settings: dict[str, Any] = {}
    for change in changes or ():
        name, equals, text = (part.strip() for part in change.partition("="))
        group, _, key = name.rpartition(".")
        table = settings.setdefault(group, {}) if group else settings
        if not (equals and isinstance(table, dict)):
            raise LarcError(f"--set takes NAME=VALUE, such as weights.symmetry=0, not {change!r}")
        try:
            table[key] = json.loads(text)
        except ValueError, RecursionError:
            table[key] = text
    return settings
