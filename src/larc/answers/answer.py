"""The answer to one sentence."""

import html
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal, NamedTuple, NotRequired, TypedDict

import numpy as np

from larc.answers.clarification import Clarification
from larc.language.program.nodes import Program
from larc.language.program.questions import Question
from larc.pages.answers import answer_page
from larc.scene.geometry import Array
from larc.scene.names import Guesses, guess_field
from larc.scene.photo import Box, box_of, plane_fields
from larc.scene.scene import ObjectId, Scene

Status = Literal["found", "ambiguous", "not_found"]

UNREAD_FEATURES = "the objects' features"  # is `ignored` by a model that was trained without any

_FIELDS = (
    *("status", "object", "probability", "ranking", "program", "phrases", "ignored", "contenders", "anchors"),
    *("frame", "reason", "trace", "ids", "unmet"),
    *("value", "action", "destination", "question", "steps"),
)


class Ranked(TypedDict):
    id: ObjectId
    probability: float


class Phrase(TypedDict):
    text: str
    span: list[int]  # its start and end, in characters
    id: ObjectId | None
    box: NotRequired[Box | None]  # in a photo


class Score(TypedDict):
    id: ObjectId
    score: float  # how likely it is to be the one meant so far, against the others
    truth: float  # how far all that was said so far is true of it


class TraceStep(TypedDict):
    op: str
    concept: str | None
    inputs: list[int]  # earlier steps
    program: str
    scores: list[Score]  # every object, best first
    value: NotRequired[int | float | bool | str | None]  # of a question's step


class Destination(TypedDict):
    relation: str  # "on", "in", "to", "beside", ...
    id: ObjectId | None  # the best guess or the nearest miss; None if the room has nothing of the kind
    status: Status
    ids: NotRequired[list[ObjectId]]  # where there are several: "between the sofa and the lamp"


class CommandStep(TypedDict):
    """One of the things that a command says to do."""

    action: str | None
    ids: list[ObjectId]
    status: Status
    destination: Destination | None


class StepRecord(NamedTuple):
    """One step's result by slot, from which the ranking and the trace are listed when they are asked for."""

    program: Program
    inputs: list[int]
    ids: list[ObjectId]
    values: Array  # log-probabilities
    truth: Array
    value: int | float | bool | str | None = None  # of a question's step
    is_opinion: bool = False  # the second opinion's values for the step before


@dataclass(frozen=True, eq=False, repr=False)
class Answer:
    """A snapshot, in the scene's own ids and coordinates. It holds nothing of the model, or of other answers."""

    text: str
    status: Status
    best: ObjectId  # the id at the top of the ranking, whatever the status; None in an empty scene
    probability: float  # that `best` is the one meant; 0 if nothing was found
    ids: list[ObjectId]  # every object meant, best first; the best guess if ambiguous, and none if not found
    unmet: list[str]  # words that were checked, and are false of `best`
    reason: str | None  # why nothing was found, why a question has no value, or why `open` is in doubt
    contenders: list[ObjectId]  # if ambiguous, the objects that fit about equally well, best first
    anchors: list[ObjectId]  # the other objects that the answer rests on
    phrases: list[Phrase]  # each noun phrase and pronoun, with its object. The room is its floor.
    ignored: list[str]  # meaningful words that had no effect
    frame: str | None  # whose left, right, front or behind was taken, if the sentence used one
    nouns: list[tuple[str, ObjectId]]  # the target's noun and then each anchor's, with the object that it named
    region: dict[str, Any] | None  # a room that is itself meant, as a box
    scene: Scene = field(repr=False)
    guesses: Guesses  # by id, the likeliest name of each object that has no label
    _steps: list[StepRecord]
    _probabilities: Array
    _twins: list[list[int]]  # each slot's positions in the scene
    value: int | float | bool | str | None = None  # a question's answer
    action: str | None = None  # a command's verb, in its base form
    destination: Destination | None = None  # where a command says to put the object
    steps: list[CommandStep] = field(default_factory=list)  # all that a command says to do, in order
    _place: Answer | None = None  # the destination's own answer
    _clarification: Clarification | None = None
    _asked: list[StepRecord] | None = None  # a question's steps, where `_steps` are those of its subject
    _question: Question | None = None  # to ask of another subject, which takes the place of `PENDING`

    def to_dict(self) -> dict[str, Any]:
        """The fields that `larc ground --json` prints."""
        return {name: getattr(self, name) for name in _FIELDS} | ({"boxes": self.boxes} if self.scene.photo else {})

    def to_html(self) -> str:
        """One self-contained page with the room and the trace."""
        return answer_page(self.scene, self.text, self.to_dict(), self.guesses)

    @cached_property
    def object(self) -> dict[str, Any] | None:
        """The best object's fields; None if nothing was found."""
        if self.region:
            return self.region
        if self.status == "not_found":
            return None
        item = self.scene.objects[self.scene.position(self.best)]
        more = plane_fields(item) if self.scene.photo else guess_field(item, self.guesses)
        return {"id": item.id, "label": item.label} | item.to_dict() | more

    @cached_property
    def boxes(self) -> list[dict[str, Any]]:
        """In a photo, each object's `id`, `label`, `score` and `box`. A room has none."""
        items = self.scene.objects if self.scene.photo else ()
        return [{"id": item.id, "label": item.label, "score": item.score, "box": box_of(item)} for item in items]

    @cached_property
    def question(self) -> str | None:
        """If the object is ambiguous, or else the destination, what to ask the speaker."""
        return self._clarification.question if self._clarification else None

    @property
    def ignores_words(self) -> bool:
        return any(its != UNREAD_FEATURES for its in self.ignored)

    @property
    def program(self) -> str:
        return str((self._asked or self._steps)[-1].program)

    @cached_property
    def ranking(self) -> list[Ranked]:
        """Every object, best first. Of twins, one carries the probability and the others come last."""
        order, ids = np.argsort(-self._probabilities, kind="stable").tolist(), self._steps[-1].ids
        probabilities = self._probabilities.tolist()
        ranked = {ids[slot]: probabilities[slot] for slot in order}
        for position in (position for slot in order for position in self._twins[slot]):
            ranked.setdefault(self.scene.objects[position].id, 0.0)
        return [{"id": object_id, "probability": probability} for object_id, probability in ranked.items()]

    @cached_property
    def trace(self) -> list[TraceStep]:
        """Each step in order."""
        return [_trace_step(step) for step in self._asked or self._steps]

    def __repr__(self) -> str:
        found = f"id={self.best!r}, probability={self.probability:.2f}" if self.object else self.reason
        value = "" if self.value is None else f", value={self.value!r}"
        return f"Answer({self.status}: {found}{value})"

    def _repr_html_(self) -> str:
        page = html.escape(self.to_html())
        return f'<iframe sandbox="allow-scripts" style="width:100%;height:560px;border:0" srcdoc="{page}"></iframe>'


def _trace_step(step: StepRecord) -> TraceStep:
    scores = np.exp(step.values)
    rounded = scores.astype(float).round(5).tolist()
    truth = step.truth.astype(float).round(3).tolist()
    traced: TraceStep = {
        "op": step.program.op,
        "concept": step.program.concept or None,
        "inputs": step.inputs,
        "program": str(step.program),
        "scores": [
            {"id": step.ids[slot], "score": rounded[slot], "truth": truth[slot]}
            for slot in np.argsort(-scores, kind="stable").tolist()
        ],
    }
    if step.is_opinion:
        traced["op"], traced["concept"] = "second_opinion", None
    if isinstance(step.program, Question):
        traced["value"] = step.value
    return traced
