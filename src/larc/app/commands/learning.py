"""Training, scoring and the paper's tables."""

import json
import os
from pathlib import Path
from typing import Annotated, Literal

import typer

import larc
from larc.app.options import (
    AddedRules,
    AsJson,
    Changes,
    Detections,
    Device,
    Epochs,
    LabelUse,
    LlmModel,
    LlmTimeout,
    LlmUrl,
    ModelFolder,
    ModelName,
    Overwrite,
    Parser,
    PointsFolder,
    Resume,
    Scenes,
    Seed,
    Units,
    Up,
    Utterances,
    chosen_llm,
    complain,
    settings_from,
)
from larc.app.printing import report_text

SavedLooks = Annotated[bool, typer.Option("--look", help="Use the embeddings that were saved with the boxes.")]


def train(
    scenes: Scenes,
    utterances: Utterances,
    out: ModelFolder,
    detections: Detections = None,
    points: PointsFolder = None,
    up: Up = None,
    units: Units = None,
    init: Annotated[str | None, typer.Option(help="A model to teach: default, natural, open, or a folder.")] = None,
    supervision: Annotated[
        Literal["answers", "labels"] | None,
        typer.Option(help="Learn from answers alone, or from labels too. [default: answers]"),
    ] = None,
    preset: Annotated[
        Literal["probabilistic", "larc", "ns3d"] | None,
        typer.Option(help="Our operators and losses, or the paper's. [default: probabilistic]"),
    ] = None,
    rules: Annotated[Path | None, typer.Option(help="An edited copy of a model's rules.toml.")] = None,
    epochs: Epochs = None,
    seed: Seed = None,
    changes: Changes = None,
    parser: Parser = "builtin",
    llm_url: LlmUrl = None,
    llm_model: LlmModel = None,
    llm_timeout: LlmTimeout = 60,
    device: Device = None,
    resume: Resume = False,
    overwrite: Overwrite = False,
) -> None:
    """Learn a model from rooms, sentences and their answers."""
    larc.train(
        scenes, utterances, out, detections=detections, points=points, init=init, supervision=supervision,
        preset=preset, rules=rules, epochs=epochs, seed=seed, settings=settings_from(changes), device=device or "cpu",
        parser=chosen_llm(parser, llm_url, llm_model, llm_timeout), resume=resume, overwrite=overwrite,
        up=up, units=units,
    )  # fmt: skip
    if os.environ.get("RANK", "0") == "0":
        print(out)


def evaluate(
    scenes: Scenes,
    utterances: Utterances,
    detections: Detections = None,
    points: PointsFolder = None,
    up: Up = None,
    units: Units = None,
    model: ModelName = "default",
    rules: AddedRules = None,
    labels: LabelUse = "hidden",
    report: Annotated[Path | None, typer.Option(help="Write a page of the failures, by cause.")] = None,
    as_json: AsJson = False,
    parser: Parser = "builtin",
    llm_url: LlmUrl = None,
    llm_model: LlmModel = None,
    llm_timeout: LlmTimeout = 60,
    device: Device = None,
    look: SavedLooks = False,
    predictions: Annotated[Path | None, typer.Option(help="Write each row's answer: .jsonl, .json or .csv.")] = None,
    referit3d: Annotated[Path | None, typer.Option(help="Write ReferIt3D's leaderboard figures: .csv.")] = None,
    overwrite: Overwrite = False,
) -> None:
    """Score a model on sentences whose answers are known."""
    scores = larc.evaluate(
        scenes, utterances, detections=detections, points=points, model=model, rules=rules, labels=labels,
        report=report, parser=chosen_llm(parser, llm_url, llm_model, llm_timeout), device=device or "cpu",
        up=up, units=units, look=look, predictions=predictions, referit3d=referit3d, overwrite=overwrite,
    )  # fmt: skip
    print(json.dumps(scores.to_dict()) if as_json else report_text(scores))


def predict(
    scenes: Scenes,
    utterances: Utterances,
    out: Annotated[Path, typer.Option(help="The file to write: .jsonl, .json or .csv; .zip or .json for ScanRefer.")],
    format: Annotated[
        Literal["rows", "scanrefer"],
        typer.Option(help="Each row with its answer, or a ScanRefer submission. For ReferIt3D, see eval --referit3d."),
    ] = "rows",
    label_map: Annotated[Path | None, typer.Option(help="scannetv2-labels.combined.tsv, for ScanRefer.")] = None,
    points: PointsFolder = None,
    up: Up = None,
    units: Units = None,
    model: ModelName = "default",
    rules: AddedRules = None,
    labels: LabelUse = "hidden",
    parser: Parser = "builtin",
    llm_url: LlmUrl = None,
    llm_model: LlmModel = None,
    llm_timeout: LlmTimeout = 60,
    device: Device = None,
    look: SavedLooks = False,
    overwrite: Overwrite = False,
) -> None:
    """Write a model's answer to each sentence. No target is needed."""
    rows = larc.predict(
        scenes,
        utterances,
        out,
        format=format,
        label_map=label_map,
        points=points,
        up=up,
        units=units,
        model=model,
        rules=rules,
        labels=labels,
        parser=chosen_llm(parser, llm_url, llm_model, llm_timeout),
        device=device or "cpu",
        look=look,
        overwrite=overwrite,
    )
    if format == "scanrefer" and not label_map:
        complain("without --label-map, the rows' split into unique and multiple is only near ScanRefer's own")
    print(f"{out}: {len(rows):,} rows")


def generate(
    out: Annotated[Path, typer.Option(help="The folder for scenes.jsonl and utterances.jsonl.")],
    scenes: Annotated[
        list[Path] | None, typer.Option(help="Your own labelled rooms, in place of generated ones.")
    ] = None,
    rooms: Annotated[int, typer.Option(min=1, max=100_000, help="How many rooms to furnish.")] = 100,
    sentences: Annotated[int, typer.Option(min=1, help="The most sentences for each room.")] = 40,
    seed: Annotated[int, typer.Option(min=0)] = 0,
    up: Up = None,
    units: Units = None,
) -> None:
    """Generate furnished rooms, and Sr3D-style sentences about them."""
    from larc.synthetic.sentences import write_data_set

    made = (
        larc.read_scenes(*scenes, up=up, units=units).values()
        if scenes
        else (larc.generate_room(seed * 100_000 + index) for index in range(rooms))
    )
    print(f"{out}: {write_data_set(out, list(made), sentences, seed):,} sentences")


def reproduce(
    out: Annotated[Path, typer.Option(help="The folder for the runs, results.json and tables.md.")] = Path(
        "runs/paper"
    ),
    data: Annotated[Path | None, typer.Option(help="The benchmark folder. [default: LARC_DATA]")] = None,
    tables: Annotated[
        str | None, typer.Option(help="Some of 1,2,3,4,5,6,7,figure3,scans,tuning. [default: all but the last two]")
    ] = None,
    seeds: Annotated[int, typer.Option(min=1, max=100)] = 1,
    quick: Annotated[bool, typer.Option("--quick", help="A brief trial on generated rooms.")] = False,
    rules: Annotated[Path | None, typer.Option(help="A rules file for every preset.")] = None,
    changes: Changes = None,
    workers: Annotated[int | None, typer.Option(min=1, help="Runs at once. [default: one a core, up to 4]")] = None,
) -> None:
    """Make the paper's tables and its Figure 3. An interrupted run goes on where it stopped."""
    larc.reproduce(
        out, data=data, tables=tables.replace(",", " ").split() if tables else None, seeds=seeds, quick=quick,
        rules=rules, settings=settings_from(changes), workers=workers or (1 if quick else min(os.cpu_count() or 1, 4)),
    )  # fmt: skip
    print(out / "tables.md")
