"""Training and scoring the models that learn from (thing seen, caption) pairs."""

import json
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

import larc
from larc.app.commands.retrieval import ObjectId, Row, read_thing
from larc.app.options import (
    AsJson,
    Changes,
    Device,
    Epochs,
    LabelUse,
    ModelFolder,
    Overwrite,
    Resume,
    RoomId,
    Scale,
    Scenes,
    Seed,
    Units,
    Up,
    command_group,
    complain,
    settings_from,
)
from larc.app.printing import printable
from larc.errors import LarcError, optional

joint_group = command_group("Learn from (thing seen, caption) pairs: joint spaces, captioners and grammars.")

PairFiles = Annotated[list[Path], typer.Option(help="A table of captions and what each is of. May be repeated.")]
SomeScenes = Annotated[list[Path] | None, typer.Option(help="The rooms, if the things are objects or rooms.")]
Features = Annotated[Path | None, typer.Option(help="A .npy file, if the things are its rows.")]
Encoder = Annotated[str | None, typer.Option(help="A pretrained image model, or a grounding model for rooms.")]


@joint_group.command()
def train_space(
    pairs: PairFiles,
    out: ModelFolder,
    scenes: SomeScenes = None,
    features: Features = None,
    encoder: Encoder = None,
    labels: LabelUse = "given",
    loss: Annotated[
        Literal["contrastive", "triplet", "hardest"] | None,
        typer.Option(help="hardest is VSE++. [default: contrastive]"),
    ] = None,
    text_encoder: Annotated[str | None, typer.Option(help="A pretrained text model; or words, to learn one.")] = None,
    epochs: Epochs = None,
    seed: Seed = None,
    changes: Changes = None,
    device: Device = None,
    resume: Resume = False,
    overwrite: Overwrite = False,
) -> None:
    """Learn a space in which things and their captions lie close together."""
    larc.joint.train_space(
        _read(pairs, scenes, features, encoder, labels, device), out, loss=loss, text_encoder=text_encoder,
        epochs=epochs, seed=seed, settings=settings_from(changes), device=device, resume=resume, overwrite=overwrite,
    )  # fmt: skip
    print(out)


@joint_group.command()
def train_captioner(
    pairs: PairFiles,
    out: ModelFolder,
    scenes: SomeScenes = None,
    features: Features = None,
    encoder: Encoder = None,
    labels: LabelUse = "given",
    space: Annotated[str | None, typer.Option(help="Show each thing as one token from this joint space.")] = None,
    init: Annotated[Path | None, typer.Option(help="An earlier stage to go on from, with LoRA.")] = None,
    language_model: Annotated[str | None, typer.Option(help="A causal language model's name or folder.")] = None,
    lora: Annotated[bool | None, typer.Option(help="Adapt the language model as well as the projector.")] = None,
    epochs: Epochs = None,
    seed: Seed = None,
    changes: Changes = None,
    device: Device = None,
    resume: Resume = False,
    overwrite: Overwrite = False,
) -> None:
    """Teach a language model to caption things, or to answer questions about them."""
    from larc.joint.captioner import Captioner
    from larc.joint.models import load_as

    start = load_as(Captioner, init, device) if init else None
    through = load_as(larc.joint.Space, space, device) if space else None
    earlier = start or through
    larc.joint.train_captioner(
        _read(pairs, scenes, features, encoder or (earlier and earlier.encoder), labels, device), out, space=through,
        init=start, language_model=language_model, lora=lora, epochs=epochs, seed=seed, settings=settings_from(changes),
        device=device, resume=resume, overwrite=overwrite,
    )  # fmt: skip
    print(out)


@joint_group.command()
def train_grammar(
    pairs: PairFiles,
    out: ModelFolder,
    scenes: SomeScenes = None,
    features: Features = None,
    encoder: Encoder = None,
    labels: LabelUse = "given",
    head_initial: Annotated[bool | None, typer.Option(help="Favour abstract words on the left, as in English.")] = None,
    epochs: Epochs = None,
    seed: Seed = None,
    changes: Changes = None,
    device: Device = None,
    resume: Resume = False,
    overwrite: Overwrite = False,
) -> None:
    """Learn a parser from pairs alone (VG-NSL)."""
    larc.joint.train_grammar(
        _read(pairs, scenes, features, encoder, labels, device), out, head_initial=head_initial, epochs=epochs,
        seed=seed, settings=settings_from(changes), resume=resume, overwrite=overwrite,
    )  # fmt: skip
    print(out)


@joint_group.command("eval")
def evaluate(
    pairs: PairFiles,
    model: Annotated[str, typer.Option(help="A space, a captioner or a grammar.")],
    scenes: SomeScenes = None,
    features: Features = None,
    labels: LabelUse = "given",
    trees: Annotated[Path | None, typer.Option(help="For a grammar: a file of the right trees, in brackets.")] = None,
    device: Device = None,
) -> None:
    """Print a model's scores on some pairs, as JSON."""
    loaded = larc.joint.load(model, device=device)
    scored = _read(pairs, scenes, features, loaded.encoder, labels, device)
    print(json.dumps(larc.joint.evaluate(loaded, scored, trees=trees), indent=1))


@joint_group.command()
def tree(
    text: Annotated[str, typer.Argument(help="A caption.")],
    model: Annotated[Path, typer.Option(help="A grammar.")],
    thing: Annotated[Path | None, typer.Option(help="What the caption is of: a photo, a room or a .npy file.")] = None,
    room: RoomId = None,
    object_id: ObjectId = None,
    row: Row = None,
    up: Up = None,
    units: Units = None,
    scale: Scale = None,
    as_json: AsJson = False,
) -> None:
    """Print a caption's tree, and how concrete each word and span is."""
    from larc.joint.grammar import Grammar
    from larc.joint.models import load_as

    grammar = load_as(Grammar, model)
    seen = thing and read_thing(grammar.encoder.kind, thing, object_id, row, room=room, up=up, units=units, scale=scale)
    found = grammar.parse(text, seen).to_dict()
    lines = [found["tree"], *(f"{span['concreteness']:6.2f}  {span['text']}" for span in found["spans"])]
    print(json.dumps(found) if as_json else "\n".join(map(printable, lines)))


@joint_group.command()
def instructions(
    scenes: Scenes,
    out: Annotated[Path, typer.Option(help="The .jsonl file to write.")],
    count: Annotated[int, typer.Option(min=1, max=10_000, help="The most questions for each room.")] = 12,
    seed: Seed = None,
    overwrite: Overwrite = False,
) -> None:
    """Generate questions and answers about labelled rooms."""
    from larc.files import write_json_lines

    if out.suffix.lower() != ".jsonl" or (out.exists() and not overwrite):
        raise LarcError(f"{out}: give a new name that ends in .jsonl, or pass --overwrite")
    if not (rows := larc.joint.generate_instructions(larc.read_scenes(*scenes).values(), count, seed=seed or 0)):
        raise LarcError("no question can be made, as no object has a label")
    write_json_lines(out, rows)
    print(f"{out}: {len(rows):,} questions")


def _read(
    files: list[Path], scenes: list[Path] | None, features: Path | None, encoder: Any, labels: str, device: str | None
) -> larc.joint.Pairs:
    optional("torch", "train")  # reading can take minutes, and all that follows it needs torch
    pairs = larc.joint.read_pairs(
        files, scenes=scenes, features=features, encoder=encoder, labels=labels, device=device
    )
    for cause in pairs.skipped:
        complain(f"left out: {cause}")
    return pairs
