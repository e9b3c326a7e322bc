"""Give a bundled model its second opinion and its calibration. Run it after rebuild_models.py and rebuild_namers.py."""

import argparse
import os
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import msgspec
import numpy as np
from rebuild_models import RECIPE, SCENES, utterance_files
from simulated_detections import simulated

import larc
from larc import storage
from larc.concepts.config import OpinionShape
from larc.concepts.designs import frozen_network
from larc.concepts.room import Room
from larc.concepts.second_opinion import word_numbers
from larc.formats.utterances import Triple, read_utterances
from larc.learning.dataset import Example, RoomExamples, held_out
from larc.learning.detection.naming_task import true_room
from larc.learning.ensemble import Ensemble
from larc.learning.imitation import Namers
from larc.learning.opinion_task import common_words, with_second_opinion
from larc.learning.rehearsal import Quiz, Rehearsal
from larc.networks.arrays import softmax
from larc.networks.folders import CARD
from larc.scene.geometry import Pairs

EPOCHS = 8
SAY = 0.7
FEWEST_SENTENCES = 3  # a room with no more has only generated ones
RIGHT_OVERLAP = 0.25
# A simulated classifier sees what the ensemble does, less well; and something of the true class, more or less.
SHAPE_WEIGHT, CLASS_NOISE, OBJECT_NOISE = 0.6, 0.8, 0.6
POOR, GOOD = 0.6, 1.6  # about 63% and 78% right
HEADING = "\n## The second opinion\n"
CARD_TEXT = """
It was trained for {epochs} epochs on {cases:,} cases from the same sentences, in the training rooms with and without
labels. Objects were named mostly by the member of the ensemble that had not seen the room. The probabilities were then
calibrated on the held-out rooms, also with simulated classifiers and detectors. {labels}

    LARC_DATA=path/to/data python scripts/rebuild_opinions.py {name}
"""
LABELS = {
    "default": "",
    "natural": "The labels of its rooms were\nthe sentences' nouns and its own beliefs: no true label was read.",
}


class Examiner:
    """Sets quizzes on one room, in each of the ways in which users give rooms."""

    def __init__(self, name: str, model: larc.Model, ensemble: Ensemble, room: larc.Scene, rows: list[Triple]) -> None:
        self.model, self.bare, self.rows = model, room.without_labels(), rows
        self.random, slotted = np.random.default_rng(list(room.id.encode())), Room(self.bare)
        self.labelled = room if name == "default" else self._with_own_names(slotted)
        self.logits = ensemble.unseen_logits(slotted).numpy()[slotted.slots, :-1]
        is_plain = {row.text: _program(row.text).is_plain for row in rows}
        self.plain, self.other = ([row for row in rows if is_plain[row.text] == its] for its in (True, False))

    def for_training(self) -> Iterator[Quiz]:
        if len(self.other) > FEWEST_SENTENCES:
            yield self._quiz(self.labelled if self.random.random() < 0.6 else self._without_fronts(), self.other)
            yield self._quiz(self.bare, self.other)
        yield self._quiz(self.bare, self.plain)

    def for_calibration(self, with_labels: bool) -> Iterator[Quiz]:
        yield from (self._quiz(scene, self.rows) for scene in [self.bare, *[self.labelled] * with_labels])
        for start in range(3):
            rows = self.plain + self.other[start::9]
            yield self._quiz(self._classified(), rows)
            yield from (self._detected(rows, has_labels) for has_labels in (True, False))

    def _quiz(self, scene: larc.Scene, rows: list[Triple]) -> Quiz:
        return Quiz(scene, {row.text: [row.target] for row in rows})

    def _with_own_names(self, room: Room) -> larc.Scene:
        said = [Example(_program(row.text), int(room.slots[row.target])) for row in self.rows]
        classes = true_room(RoomExamples(room, False, lambda: None, said), self.model.network, self.model.vocabulary)
        names = [self.model.nouns[its] for its in classes.classes[room.slots, :-1].argmax(1)]
        return self.bare.updated(
            [{"id": its.id, "label": name} for its, name in zip(self.bare.objects, names, strict=True)]
        )

    def _without_fronts(self) -> larc.Scene:
        return self.bare.updated([{"id": item.id, "label": item.label} for item in self.labelled.objects])

    def _beliefs(self, insight: float) -> np.ndarray:
        """A simulated classifier's [objects, nouns]."""
        is_true = self._is_true()
        noise = self.random.normal(0, CLASS_NOISE, is_true.shape[1]) + self.random.normal(
            0, OBJECT_NOISE, is_true.shape
        )
        return softmax(SHAPE_WEIGHT * self.logits + noise + insight * is_true)

    def _is_true(self) -> np.ndarray:
        labels = [item.label or "" for item in self.labelled.objects]
        return self.model.vocabulary.share_table(labels)[:, : self.logits.shape[1]] == 1

    def _classified(self) -> larc.Scene:
        """With a poor classifier's labels. Many give every label the same score."""
        beliefs = self._beliefs(POOR)
        scores = np.sqrt(beliefs.max(1)) if self.random.random() < 0.3 else np.full(len(beliefs), 0.65)
        named = zip(self.bare.objects, beliefs.argmax(1), scores.tolist(), strict=True)
        return self.bare.updated([{"id": its.id, "label": self.model.nouns[at], "score": p} for its, at, p in named])

    def _detected(self, rows: list[Triple], has_labels: bool) -> Quiz:
        boxes, beliefs = [], self._beliefs(GOOD)
        for box, position, quality in simulated(self.bare, self.random):
            first, second = np.argsort(-beliefs[position])[:2]
            # A twin is the same box with the next likeliest label.
            noun = first if quality and self.random.random() < 0.6 + 0.4 * quality else second
            score = beliefs[position, noun] ** (0.25 if noun == first else 1) * self.random.uniform(quality, 1)
            boxes.append(box | {"label": self.model.nouns[noun], "score": float(score)} if has_labels else box)
        if not boxes:
            return Quiz(self.bare, {})
        scene = larc.Scene.from_dict({"id": self.bare.id, "up": "z", "units": "m", "objects": boxes})
        overlaps = Pairs.of(self.bare.boxes[:, None], scene.boxes).iou()
        return Quiz(scene, {row.text: np.flatnonzero(overlaps[row.target] >= RIGHT_OVERLAP).tolist() for row in rows})


def _program(text: str) -> larc.Program:
    try:
        return larc.parse(text)
    except larc.LarcError:
        return larc.parse("the object")


def examiners(name: str, model: larc.Model, data: Path, runs: Path, held: bool) -> Iterator[Examiner]:
    rooms, by_room = larc.read_scenes(data / SCENES), defaultdict(list)
    for row in read_utterances(utterance_files(name, data, runs), rooms)[0]:
        by_room[row.scan_id].append(row)
    apart, ensemble = held_out(by_room, RECIPE["validation_share"]), Namers.read(runs / name, model.config).ensemble
    return (Examiner(name, model, ensemble, rooms[key], its) for key, its in by_room.items() if (key in apart) == held)


def changed(model: larc.Model, **changes: object) -> larc.Model:
    config = msgspec.structs.replace(model.config, **changes)
    arrays = model.network.arrays
    kept = {key: its for key, its in arrays.items() if config.second_opinion or not key.startswith("second_opinion.")}
    return larc.Model(model.name, frozen_network(config, kept), model.vocabulary)


def calibrated(name: str, model: larc.Model, data: Path, runs: Path) -> larc.Model:
    """`natural`'s own names are too often wrong to say how far true labels can be trusted."""
    model = changed(model, calibration={})
    quizzes = (
        quiz for its in examiners(name, model, data, runs, True) for quiz in its.for_calibration(name == "default")
    )
    return changed(model, calibration=Rehearsal(model).calibration(quizzes))


def rebuild(name: str, data: Path, runs: Path) -> None:
    model = changed(larc.load(name), second_opinion=None)
    training = list(examiners(name, model, data, runs, held=False))
    shape = OpinionShape(common_words(row.text for its in training for row in its.rows), say=SAY)
    rehearsal, numbers = Rehearsal(model, Namers.read(runs / name, model.config).ensemble), word_numbers(shape)
    cases = [case for its in training for quiz in its.for_training() for case in rehearsal.cases(quiz, numbers)]
    model = larc.Model(name, with_second_opinion(model.network, cases, shape, EPOCHS), model.vocabulary)
    card = (storage.BUNDLED[name] / CARD).read_text(encoding="utf-8").partition(HEADING)[0] + HEADING
    card += CARD_TEXT.format(epochs=EPOCHS, cases=len(cases), labels=LABELS[name], name=name).replace(" \n", "\n")
    storage.save(calibrated(name, model, data, runs), storage.BUNDLED[name], card)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="+", choices=[*LABELS])
    parser.add_argument("--runs", type=Path, default=Path("runs"), help="as rebuild_models.py was given")
    arguments = parser.parse_args()
    for model_name in arguments.names:
        rebuild(model_name, Path(os.environ["LARC_DATA"]), arguments.runs)
