"""`larc.train`: from files to a model folder."""

from __future__ import annotations

import sys
from pathlib import Path
from typing import Any, get_args

import msgspec

from larc.devices import choose_device
from larc.errors import LarcError
from larc.files import PathLike, at
from larc.formats.datasets import Inputs, Paths
from larc.language.llm import LLM
from larc.language.rules import Rules, read_rules
from larc.learning.card import keeping_edits, write_card
from larc.learning.checkpoints import (
    begin_run,
    check_folder,
    check_resumable,
    end_run,
    kept_file,
    read_checkpoint,
    write_checkpoint,
)
from larc.learning.dataset import Lesson, find_concepts, held_out, make_lessons
from larc.learning.loop import Trainer
from larc.learning.objective import GroundingTask
from larc.learning.processes import Team
from larc.learning.progress import EpochFigures, Progress, fingerprint
from larc.learning.settings import PRESETS, Preset, Settings, Supervision
from larc.learning.shape_store import ShapeStore
from larc.learning.teaching import FEW_ROWS, TEACHING, TeachingTask, outcome, relation_words_in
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
    init: Model | PathLike | None = None,
    supervision: Supervision | None = None,
    preset: Preset | None = None,
    rules: PathLike | None = None,
    parser: LLM | None = None,
    epochs: int | None = None,
    seed: int | None = None,
    device: str = "cpu",
    resume: bool = False,
    overwrite: bool = False,
    quiet: bool = False,
    settings: dict[str, Any] | None = None,
) -> Model:
    """Learn a model from (room, sentence, answer) triples, and write it to the folder `out`.

    `init` is a model to teach, in place of starting from nothing. `supervision` is "answers", and `preset` is
    "probabilistic", unless given. `settings` changes the rest of the recipe (`learning.settings.Settings`).
    With `resume`, whatever is not given is as it was when the run began.
    """
    folder, place, team = Path(out), choose_device(device), Team.joined()
    base = None if init is None else storage.loaded(init)
    known_rules = base.vocabulary.rules if base and not rules else read_rules(rules)
    with at(folder):
        check_folder(folder, resume, overwrite, {storage.RULES: known_rules.text.encode()})
        if base and storage.model_folder(base.name).resolve() == folder.resolve():
            raise LarcError("this is the model to be taught; choose another --out, so that it is kept")
    earlier, tensors = read_checkpoint(folder, Progress) if resume else (None, {})
    team.wait()  # nothing is written until every process has looked

    inputs = Inputs.read(scenes, utterances, detections, points)
    chosen = {"supervision": supervision, "preset": preset, "epochs": epochs, "seed": seed}
    changes = (settings or {}) | {key: value for key, value in chosen.items() if value is not None}
    recipe = _recipe(changes, earlier, base, inputs)
    inputs = inputs.parsed_by(parser) if parser else inputs
    lessons = _lessons(inputs, recipe, known_rules, base, ShapeStore(recipe.shape, folder))
    apart = held_out((lesson.room.scene.id for lesson in lessons), recipe.validation_share)
    training, validation = (
        [lesson for lesson in lessons if (lesson.room.scene.id in apart) == held] for held in (False, True)
    )
    task = (
        TeachingTask(training, base, known_rules, recipe, place)
        if base
        else GroundingTask(training, Vocabulary(find_concepts(training, known_rules), known_rules), recipe, place)
    )
    progress = Progress(recipe, fingerprint(lessons, known_rules, base), earlier.history if earlier else [])
    if earlier and earlier.fingerprint != progress.fingerprint:
        raise LarcError(f"{folder}: this run began with other data or rules; give the same files, or another --out")

    trainer, judge = Trainer(task, recipe.schedule()), Validation(validation, task.vocabulary)
    begin_run(folder, overwrite)
    with at(folder):
        if earlier:
            trainer.restore(tensors)

    def after_epoch(loss: float) -> str:
        accuracy = judge.accuracy(trainer.average)
        progress.history.append(EpochFigures(loss, accuracy))
        write_checkpoint(folder, progress, trainer.state())
        return "no room held out" if accuracy is None else f"validation accuracy {accuracy:.1%}"

    trainer.run(after_epoch, len(progress.history), quiet)
    network = trainer.average if base else judge.calibrated(trainer.average)
    edited_rules = kept_file(folder, storage.RULES)
    vocabulary = Vocabulary(task.vocabulary.concepts, read_rules(edited_rules)) if edited_rules else task.vocabulary
    model = Model(str(out), network, vocabulary, base.sharpness if base else judge.sharpness(network))
    if team.leads:
        card = write_card(folder.resolve().name, inputs, training, validation, task.vocabulary.concepts, progress, base)
        storage.save(model, folder, keeping_edits(folder, card))
        end_run(folder)
        if base and len(inputs.triples) <= FEW_ROWS and not (quiet or inputs.detections):
            print(outcome(model, inputs), file=sys.stderr)
    team.wait()
    return model


def _recipe(changes: dict[str, Any], earlier: Progress | None, base: Model | None, inputs: Inputs) -> Settings:
    for name, choices in (("supervision", get_args(Supervision)), ("preset", get_args(Preset))):
        if changes.get(name, choices[0]) not in choices:
            raise LarcError(f"{name} must be {' or '.join(choices)}, not {changes[name]!r}")
    if earlier:
        settings = earlier.settings.changed(changes)
        check_resumable(earlier.settings, settings, len(earlier.history))
    elif base:
        shape, few = base.network.shape, len(inputs.triples) <= FEW_ROWS
        its_preset = "probabilistic" if shape.operators == "probabilistic" else "larc" if shape.composes else "ns3d"
        recipe = TEACHING | ({"validation_share": 0} if few else {"learning_rate": 0.002})
        settings = msgspec.structs.replace(PRESETS[its_preset], shape=shape).changed(recipe).changed(changes)
        if (settings.preset, settings.shape) != (its_preset, shape):
            raise LarcError(f"--init keeps the model's own preset ({its_preset}) and shape")
    else:
        settings = PRESETS[changes.get("preset", "probabilistic")].changed(changes)
        if inputs.points and not settings.shape.points:
            settings = settings.changed(
                {"shape": {"points": "paper" if settings.shape.encoders == "paper" else "light"}}
            )
    return settings


def _lessons(inputs: Inputs, settings: Settings, rules: Rules, base: Model | None, store: ShapeStore) -> list[Lesson]:
    words = rules.relation_words
    if base:
        known = Vocabulary(base.vocabulary.concepts, rules).relation_words
        words = relation_words_in({triple.text for triple in inputs.triples}, known)
    lessons = []
    for part in inputs.true_and_detected() if settings.true_boxes_too else [inputs]:
        part.require_detections()
        lessons += make_lessons(part, settings.supervision == "labels", store, words)
    names = {option: ", ".join(listed) for option, listed in inputs.file_names.items()}
    if not lessons:
        cause = "parses and has a detected target" if inputs.detections else "parses"
        raise LarcError(f"{names['utterances']}: there is nothing to learn from, as no row {cause}")
    if settings.supervision == "labels" and not any(lesson.labels() for lesson in lessons):
        raise LarcError(
            f"{names['detections'] or names['scenes']}: --supervision labels needs labels, and no object has one"
        )
    return lessons
