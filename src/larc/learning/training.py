"""`larc.train`: from files to a model folder."""

import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, get_args

import msgspec
from torch import nn

from larc import storage
from larc.answers.calibration import calibration_of_plain
from larc.concepts.config import ModelConfig, Preset
from larc.concepts.designs import DESIGNS, frozen_network
from larc.concepts.parts import Parts
from larc.concepts.vocabulary import Vocabulary
from larc.errors import LarcError
from larc.execution.operators import OPERATORS
from larc.execution.operators.own import OwnOperators, check_operators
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
from larc.learning.dataset import RoomExamples, examples_by_room, find_concepts, held_out
from larc.learning.extensions import feature_length, own_code, without_features
from larc.learning.imitation import TaskRoundStudent, namers_for
from larc.learning.log import LOG, log_rows, write_log
from larc.learning.loop import Trainer
from larc.learning.objective import GroundingTask
from larc.learning.own_losses import OwnLosses, check_losses
from larc.learning.point_store import PointStore
from larc.learning.processes import Team
from larc.learning.run_state import EpochFigures, RunState, fingerprint
from larc.learning.settings import PRESETS, WITH_POINTS, Settings, Supervision
from larc.learning.teaching import FEW_ROWS, TEACHING, TeachingTask, lessons, outcome, relation_words_in
from larc.learning.validation import Validation
from larc.model import Model
from larc.networks.placement import accelerator
from larc.scene.axes import Units, Up


def train(
    scenes: Paths,
    utterances: Paths,
    out: PathLike,
    *,
    detections: PathLike | None = None,
    points: PathLike | None = None,
    up: Up | None = None,
    units: Units | None = None,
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
    losses: OwnLosses | None = None,
    operators: OwnOperators | None = None,
    encoder: nn.Module | None = None,
    callback: Callable[[dict[str, Any], Model], object] | None = None,
) -> Model:
    """Learn a model from (room, sentence, answer) triples.

    Args:
        scenes: one or more files of rooms.
        utterances: one or more files of `scan_id`, `utterance` and `target_id`.
        out: the model folder to write.
        detections: boxes to train on, in place of the true ones.
        points: a folder of the rooms' scans, which adds a point encoder.
        up: the up axis of the rooms and their scans, in place of what the files say.
        units: their units, likewise.
        init: a model to teach, in place of starting from nothing.
        supervision: "answers" (the default), or "labels" to learn from the objects' labels and fronts too.
        preset: "probabilistic" (the default), or the paper's "larc" or "ns3d".
        rules: a rules file, in place of the bundled one.
        parser: an LLM to parse with, in place of larc's own parser.
        epochs: passes over the rooms.
        seed: decides every random choice.
        device: where the encoders run.
        resume: go on from the last finished epoch. Whatever is not given is as it was when the run began.
        overwrite: start again in a folder that holds a run.
        quiet: print nothing.
        settings: changes to the rest of the recipe, `learning.settings.Settings`.
        losses: your own terms of the loss, by name. docs/research.md describes this and the next two.
        operators: your own operators, by kind of step. `load` needs them again.
        encoder: your own object encoder, a torch module. `load` needs one like it.
        callback: is called after each epoch, with that epoch's row of `log.csv` and the model so far.
    """
    folder, place, team = Path(out), accelerator(device), Team.joined()
    base = None if init is None else storage.loaded(init)
    if base and (operators or encoder is not None):
        raise LarcError("init keeps the model's own encoder and operators; give them to larc.load")
    parts, losses = base.network.parts if base else Parts(encoder, operators or {}), losses or {}
    check_losses(losses)
    known_rules = base.vocabulary.rules if base and not rules else read_rules(rules)
    with at(folder):
        check_folder(folder, resume, overwrite, {storage.RULES: known_rules.text.encode(), LOG: None})
        if base and storage.model_folder(base.name).resolve() == folder.resolve():
            raise LarcError("this is the model to be taught; choose another --out, so that it is kept")
    earlier, tensors = read_checkpoint(folder, RunState) if resume else (None, {})
    team.wait()  # nothing is written until every process has looked

    inputs = Inputs.read(scenes, utterances, detections, points, up, units)
    inputs = lessons(inputs) if base else inputs
    chosen = {"supervision": supervision, "preset": preset, "epochs": epochs, "seed": seed}
    changes = (settings or {}) | {key: value for key, value in chosen.items() if value is not None}
    recipe = _recipe(changes, earlier, base, inputs)
    if recipe.ensemble.members and (base or parts.encoder is not None or recipe.shape.encoders != "geometric"):
        raise LarcError("an ensemble teaches only a new model with larc's own geometric encoder")
    check_operators(OPERATORS[recipe.shape.operators], parts.operators)
    inputs = inputs if recipe.features else without_features(inputs)
    inputs = inputs.parsed_by(parser) if parser else inputs
    rooms = _examples(inputs, recipe, known_rules, base, PointStore(recipe.shape, folder))
    apart = held_out((its.room.scene.id for its in rooms), recipe.validation_share)
    training, validation = ([its for its in rooms if (its.room.scene.id in apart) == held] for held in (False, True))
    features = feature_length(inputs, training, validation, base)
    if base:
        task: GroundingTask = TeachingTask(training, base, known_rules, recipe, place, losses)
    else:
        config = ModelConfig(recipe.preset, recipe.shape, find_concepts(training, known_rules))
        task = GroundingTask(training, parts.named_in(config, features), known_rules, recipe, place, parts, losses)
    history = earlier.history if earlier else []
    state = RunState(recipe, fingerprint(rooms, known_rules, base), history, own_code(parts, losses))
    if earlier:
        with at(folder):
            state.require_same_start(earlier)

    begin_run(folder, overwrite)
    lesson = TaskRoundStudent(task, namers_for(task, folder, resume, quiet)) if recipe.ensemble.members else task
    trainer, judge = Trainer(lesson, recipe.schedule()), Validation(validation, task.vocabulary)
    with at(folder):
        if earlier:
            trainer.restore(tensors)
    if earlier and team.leads:
        write_log(folder, state.history)

    def after_epoch(loss: float) -> str:
        so_far = trainer.average.frozen()
        accuracy, held_out_loss = judge.figures(so_far)
        state.history.append(EpochFigures(loss, accuracy, held_out_loss, dict(trainer.terms)))
        write_checkpoint(folder, state, trainer.state())
        write_log(folder, state.history)
        if callback:
            callback(log_rows(state.history)[-1], Model(str(out), so_far, task.vocabulary))
        return "no room held out" if accuracy is None else f"validation accuracy {accuracy:.1%}"

    trainer.run(after_epoch, len(state.history), quiet)
    network = trainer.average.frozen()
    if not base:
        network = judge.calibrated(network)
        config = msgspec.structs.replace(task.config, calibration=calibration_of_plain(judge.sharpness(network)))
        network = frozen_network(config, network.arrays, place, parts)
    edited_rules = kept_file(folder, storage.RULES)
    vocabulary = Vocabulary(task.config, read_rules(edited_rules)) if edited_rules else task.vocabulary
    model = Model(str(out), network, vocabulary)
    if team.leads:
        card = write_card(folder.resolve().name, inputs, training, validation, task.vocabulary.concepts, state, base)
        storage.save(model, folder, keeping_edits(folder, card))
        end_run(folder)
        if base and len(inputs.triples) <= FEW_ROWS and not (quiet or inputs.detections):
            print(outcome(model, inputs), file=sys.stderr)
    team.wait()
    return model


def _recipe(changes: dict[str, Any], earlier: RunState | None, base: Model | None, inputs: Inputs) -> Settings:
    for name, choices in (("supervision", get_args(Supervision)), ("preset", get_args(Preset))):
        if changes.get(name, choices[0]) not in choices:
            raise LarcError(f"{name} must be {' or '.join(choices)}, not {changes[name]!r}")
    if earlier:
        settings = earlier.settings.changed(changes)
        check_resumable(earlier.settings, settings, len(earlier.history))
    elif base:
        its_preset, shape, few = base.config.preset, base.config.shape, len(inputs.triples) <= FEW_ROWS
        recipe = TEACHING | ({"validation_share": 0} if few else {"learning_rate": 0.002})
        settings = msgspec.structs.replace(PRESETS[its_preset], shape=shape).changed(recipe).changed(changes)
        if (settings.preset, settings.shape) != (its_preset, shape):
            raise LarcError(f"--init keeps the model's own preset ({its_preset}) and shape")
    else:
        preset = changes.get("preset", "probabilistic")
        settings = PRESETS[preset].changed(WITH_POINTS[preset] if inputs.points else {}).changed(changes)
        if inputs.points and not settings.shape.points:
            settings = settings.changed({"shape": {"points": DESIGNS[settings.shape.encoders].points_size}})
    return settings


def _examples(
    inputs: Inputs, settings: Settings, rules: Rules, base: Model | None, store: PointStore
) -> list[RoomExamples]:
    words = rules.relation_words
    if base:
        known = Vocabulary(base.config, rules).relation_words
        words = relation_words_in({triple.text for triple in inputs.triples}, known)
    rooms = []
    for part in inputs.true_and_detected() if settings.true_boxes_too else [inputs]:
        part.require_detections()
        rooms += examples_by_room(part, settings.supervision == "labels", store, words)
    names = {option: ", ".join(listed) for option, listed in inputs.file_names.items()}
    if not rooms:
        cause = "parses and has a detected target" if inputs.detections else "parses"
        raise LarcError(f"{names['utterances']}: there is nothing to learn from, as no row {cause}")
    if settings.supervision == "labels" and not any(its.labels() for its in rooms):
        raise LarcError(
            f"{names['detections'] or names['scenes']}: --supervision labels needs labels, and no object has one"
        )
    return rooms
