"""`larc.train`: from files to a model folder."""

from __future__ import annotations

from pathlib import Path
from typing import Any, get_args

import msgspec

from larc.errors import LarcError
from larc.files import PathLike, at
from larc.language.rules import read_rules
from larc.learning.card import write_card
from larc.learning.checkpoints import CHECKPOINT, EpochFigures, Progress, fingerprint, read_checkpoint, write_checkpoint
from larc.learning.dataset import Lesson, find_concepts, held_out, make_lessons
from larc.learning.inputs import Inputs, Paths
from larc.learning.loop import Trainer
from larc.learning.objective import GroundingTask
from larc.learning.settings import Settings, Supervision
from larc.learning.validation import Validation
from larc.reasoning import storage
from larc.reasoning.model import Model
from larc.reasoning.vocabulary import Vocabulary


def train(
    scenes: Paths,
    utterances: Paths,
    out: PathLike,
    *,
    detections: PathLike | None = None,
    points: PathLike | None = None,
    supervision: Supervision | None = None,
    rules: PathLike | None = None,
    epochs: int | None = None,
    seed: int | None = None,
    resume: bool = False,
    overwrite: bool = False,
    quiet: bool = False,
    settings: dict[str, Any] | None = None,
) -> Model:
    """Learn a model from (room, sentence, answer) triples, and write it to the folder `out`.

    `supervision` is "answers" unless given. `settings` changes the rest of the recipe (`learning.settings.Settings`).
    With `resume`, whatever is not given is as it was when the run began.
    """
    folder = Path(out)
    known_rules = read_rules(rules)
    with at(folder):
        _check_folder(folder, known_rules.text, resume, overwrite)
    earlier, tensors = read_checkpoint(folder) if resume and (folder / CHECKPOINT).exists() else (None, {})
    chosen = {"supervision": supervision, "epochs": epochs, "seed": seed}
    recipe = _settings(earlier, (settings or {}) | {key: value for key, value in chosen.items() if value is not None})
    if points and not recipe.shape.points:
        recipe = msgspec.structs.replace(recipe, shape=msgspec.structs.replace(recipe.shape, points="light"))

    inputs = Inputs.read(scenes, utterances, detections, points)
    lessons = []
    for part in inputs.true_and_detected() if recipe.true_boxes_too else [inputs]:
        part.require_detections()
        lessons += make_lessons(part, recipe.supervision == "labels")
    _check_lessons(lessons, inputs, recipe)
    apart = held_out((lesson.room.scene.id for lesson in lessons), recipe.validation_share)
    training, validation = (
        [lesson for lesson in lessons if (lesson.room.scene.id in apart) == held] for held in (False, True)
    )
    vocabulary = Vocabulary(find_concepts(training, known_rules), known_rules)
    progress = Progress(recipe, fingerprint(lessons, vocabulary), earlier.history if earlier else [])
    if earlier and earlier.fingerprint != progress.fingerprint:
        raise LarcError(f"{folder}: this run began with other data or rules; give the same files, or another --out")

    with at(folder):
        folder.mkdir(parents=True, exist_ok=True)
    trainer = Trainer(GroundingTask(training, vocabulary, recipe), recipe.schedule())
    if earlier:
        with at(folder / CHECKPOINT):
            trainer.restore(tensors)

    judge = Validation(validation, vocabulary)

    def after_epoch(loss: float) -> str:
        accuracy = judge.accuracy(trainer.average)
        progress.history.append(EpochFigures(loss, accuracy))
        write_checkpoint(folder, progress, trainer.state())
        return "no room held out" if accuracy is None else f"validation accuracy {accuracy:.1%}"

    trainer.run(after_epoch, len(progress.history), quiet)
    network = judge.calibrated(trainer.average)
    model = Model(str(out), network, vocabulary, judge.sharpness(network))
    storage.save(
        model, folder, write_card(folder.resolve().name, inputs, training, validation, vocabulary.concepts, progress)
    )
    return model


def _check_folder(folder: Path, rules_text: str, resume: bool, overwrite: bool) -> None:
    if resume and overwrite:
        raise LarcError("--resume goes on with a run and --overwrite starts again; pass only one")
    if folder.exists() and not folder.is_dir():
        raise LarcError("this is a file, not a folder")
    if overwrite or (resume and (folder / CHECKPOINT).exists()):
        return
    if (folder / storage.CONFIG).exists():
        raise LarcError("the folder holds a finished run; choose another --out, or pass --overwrite")
    if (folder / CHECKPOINT).exists():
        raise LarcError("the folder holds an unfinished run; pass --resume to go on, or --overwrite to start again")
    for name, harmless in ((storage.WEIGHTS, None), (storage.CARD, None), (storage.RULES, rules_text.encode())):
        if (folder / name).exists() and (folder / name).read_bytes() != harmless:
            raise LarcError(f"training would replace {name}; choose another --out, or pass --overwrite")


def _settings(earlier: Progress | None, changes: dict[str, Any]) -> Settings:
    if changes.get("supervision", "answers") not in get_args(Supervision):
        raise LarcError(f"supervision must be answers or labels, not {changes['supervision']!r}")
    try:
        settings = msgspec.convert((msgspec.to_builtins(earlier.settings) if earlier else {}) | changes, Settings)
    except msgspec.ValidationError as error:
        raise LarcError(f"bad training setting: {error}") from None
    if earlier:
        for name, was in msgspec.structs.asdict(earlier.settings).items():
            if name != "epochs" and getattr(settings, name) != was:
                raise LarcError(f"--resume: the run began with {name} {was}, not {getattr(settings, name)}")
        if settings.epochs < len(earlier.history):
            raise LarcError(f"--resume: the run is already past epoch {settings.epochs}")
    return settings


def _check_lessons(lessons: list[Lesson], inputs: Inputs, settings: Settings) -> None:
    names = {option: ", ".join(listed) for option, listed in inputs.file_names.items()}
    if not lessons:
        cause = "parses and has a detected target" if inputs.detections else "parses"
        raise LarcError(f"{names['utterances']}: there is nothing to learn from, as no row {cause}")
    if settings.supervision == "labels" and not any(lesson.labels() for lesson in lessons):
        raise LarcError(
            f"{names['detections'] or names['scenes']}: --supervision labels needs labels, and no object has one"
        )
