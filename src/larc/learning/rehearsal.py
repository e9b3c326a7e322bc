"""A finished model answers sentences whose answers are known: cases for its second opinion, and for its calibration."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import product
from typing import NamedTuple

import numpy as np

from larc.answers.calibration import calibrated, room_kind, sentence_kind
from larc.answers.reconsidering import briefed
from larc.concepts.encoding import Encoding
from larc.concepts.room import Room
from larc.execution.frames import Viewpoint
from larc.learning.ensemble import Ensemble
from larc.learning.imitation import as_if_unseen
from larc.learning.opinion_task import Case, has_mirror_image
from larc.model import Model
from larc.scene.geometry import Array
from larc.scene.scene import Scene

_FEWEST_TO_CALIBRATE = 150
_POWERS = np.geomspace(0.4, 2.5, 21).round(2)
_SLIPS = np.arange(0, 0.42, 0.03).round(2)
_SUREST = 0.995


class Quiz(NamedTuple):
    scene: Scene
    answers: Mapping[str, list[int]]  # by sentence, the positions of the objects that are right


class Rehearsal(Model):
    """A model knows its training rooms by heart. With an `ensemble`, it names objects as one who has not seen them."""

    def __init__(self, model: Model, ensemble: Ensemble | None = None) -> None:
        super().__init__(model.name, model.network, model.vocabulary, rooms_kept=1)
        self.ensemble = ensemble

    def cases(self, quiz: Quiz, vocabulary: Mapping[str, int]) -> Iterator[Case]:
        """The sentences on which a second opinion would be asked, and could be right."""
        labels, scores, *_ = self.encoded(quiz.scene)
        for planned, results in self._run(quiz.scene, quiz.answers, Viewpoint(), {}):
            if told := briefed(planned.text, planned.utterance, planned.steps, results, vocabulary):
                is_right = np.isin(told.slots, labels.room.slots[quiz.answers[planned.text]]) & told.is_open
                if is_right.any():
                    yield Case(told, scores.objects, is_right.astype(np.float32), has_mirror_image(planned.text))

    def calibration(self, quizzes: Iterable[Quiz]) -> dict[str, tuple[float, float]]:
        """For each kind of sentence and room, what makes the best object's probability likeliest to be borne out."""
        by_kind: defaultdict[str, list[tuple[Array, Array]]] = defaultdict(list)
        for scene, answers in quizzes:
            (labels, _, facts, *_), rows = self.encoded(scene), defaultdict(list)
            for planned, results in self._run(scene, answers, Viewpoint(), {}):
                if self._answer(scene, planned, results).status != "not_found":
                    values = results.values[planned.root] if results.opinion is None else results.opinion
                    kind = sentence_kind(planned.utterance.likeliest.program, results.opinion is not None)
                    rows[kind].append((values, values.argmax() in labels.room.slots[answers[planned.text]]))
            for kind, its in rows.items():
                values, is_right = zip(*its, strict=True)
                by_kind[f"{kind}: {room_kind(facts)}"].append((np.array(values), np.array(is_right)))
        return {
            kind: _fitted(rooms, may_lack_answer=kind.endswith("detected"))
            for kind, rooms in sorted(by_kind.items())
            if sum(len(values) for values, _ in rooms) >= _FEWEST_TO_CALIBRATE
        }

    def _encode_room(self, room: Room) -> Encoding:
        encoding = super()._encode_room(room)
        if not self.ensemble:
            return encoding
        unseen = self.ensemble.unseen_logits(room).numpy()
        return replace(encoding, class_logits=as_if_unseen(encoding.class_logits, unseen))


def _fitted(rooms: list[tuple[Array, Array]], may_lack_answer: bool) -> tuple[float, float]:
    is_right = np.concatenate([its for _, its in rooms])

    def likelihood(settings: tuple[float, float]) -> float:
        chances = np.concatenate([calibrated(values, *settings).max(1) for values, _ in rooms]).clip(max=_SUREST)
        return float(np.log(np.where(is_right, chances, 1 - chances)).sum())

    return max(product(_POWERS.tolist(), _SLIPS.tolist() if may_lack_answer else [0.0]), key=likelihood)
