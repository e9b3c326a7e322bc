"""The viewer's conversation. The page keeps its turns and sends them all, so it outlasts reloads and restarts."""

from threading import Lock
from typing import Annotated, Any, NamedTuple

import msgspec
import numpy as np

from larc.answers.answer import Answer
from larc.app.corrected import CorrectedModel
from larc.errors import LarcError
from larc.language.program.conditions import Objects
from larc.pages.answers import answer_data, value_text
from larc.scene.geometry import Array
from larc.scene.objects import Coordinate
from larc.scene.scene import Scene

MOST_TURNS = 20

Point = tuple[Coordinate, Coordinate, Coordinate]


class Camera(msgspec.Struct):
    """In the page's coordinates."""

    eye: Point
    afar: Point  # far behind the eye, from where the speaker's left is the screen's left all over the room
    heading: Point


class Turn(msgspec.Struct):
    """A sentence, or the id that was clicked in reply to a question."""

    text: str = ""
    choice: str | None = None
    camera: Camera | None = None


Turns = Annotated[list[Turn], msgspec.Meta(max_length=MOST_TURNS)]


class _Said(NamedTuple):
    turn: Turn
    answer: Answer | None  # None if it can no longer be read
    stands_alone: bool = False  # it means the same without those before it


class Dialogue:
    """About one scene, under one set of corrections. `middle` is the origin of the page's coordinates."""

    def __init__(self, model: CorrectedModel, scene: Scene, middle: Array) -> None:
        self.model, self.scene, self.middle = model, scene, middle
        self._talk, self._said, self._lock = model.conversation(scene), list[_Said](), Lock()

    def replies(self, turns: list[Turn], is_new: bool = False) -> dict[str, Any]:
        """The last answer in full, and a line for each one before it.

        An old turn that can no longer be read is passed over; but if the last one `is_new`, its error is raised.
        """
        with self._lock:
            self._hear(turns, is_new)
            said = list(self._said)
        answers = [its.answer for its in said if its.answer]
        number = max((number for number, its in enumerate(said) if its.stands_alone), default=None)
        request = None if number is None else said[number].answer
        return {
            "answer": _shown(answers[-1]) | {"followsUp": request is not answers[-1]} if answers else None,
            "earlier": list(map(_line, answers[:-1])),
            "request": number if request and self.model.can_correct(self.scene, request.text) else None,
        }

    def _hear(self, turns: list[Turn], is_new: bool) -> None:
        """Go on from the last call, if these turns do."""
        heard = [its.turn for its in self._said]
        if len(heard) == MOST_TURNS and turns[:-1] == heard[1:] and turns != heard:
            del self._said[0]
        elif turns[: len(heard)] != heard:
            self._talk, self._said = self.model.conversation(self.scene), []
        for turn in turns[len(self._said) :]:
            try:
                self._said.append(self._answered(turn))
            except LarcError:
                if is_new and turn is turns[-1]:
                    raise
                self._said.append(_Said(turn, None))

    def _answered(self, turn: Turn) -> _Said:
        if turn.choice is not None:
            asking = self._said[-1].answer if self._said else None
            return _Said(turn, self._talk.ground(_choices(asking).get(turn.choice) or Objects((turn.choice,))))
        options = self.options(turn)
        answer, alone = self._talk.ground(turn.text, **options), self._alone(turn.text, options)
        if alone is None:
            return _Said(turn, answer)
        return _Said(turn, answer, (alone.program, alone.destination) == (answer.program, answer.destination))

    def options(self, turn: Turn) -> dict[str, Any]:
        """The speaker's place and heading, in the scene's own coordinates."""
        if turn.camera is None:
            return {}
        in_file = self.scene.axes.in_file
        alone = self._alone(turn.text, {})
        names_speaker = alone is not None and "speaker()" in alone.program
        place = turn.camera.eye if names_speaker else turn.camera.afar
        return {
            "viewer": in_file(self.middle + place).round(3).tolist(),
            "heading": in_file(np.array(turn.camera.heading)).tolist(),
        }

    def _alone(self, text: str, options: dict[str, Any]) -> Answer | None:
        try:
            return self.model.ground(self.scene, text, **options)
        except LarcError:
            return None


def _shown(answer: Answer) -> dict[str, Any]:
    shown = answer_data(answer.scene, answer.text, answer.to_dict(), answer.guesses)
    return shown | {"choices": list(_choices(answer).items())}


def _line(answer: Answer) -> dict[str, Any]:
    members = list(map(str, answer.ids))
    return {"text": answer.text, "status": answer.status, "members": members, "value": value_text(answer.value)}


def _choices(answer: Answer | None) -> dict[str, str]:
    """By id, the words in which the answer's question offers each object."""
    asked = answer._clarification if answer else None
    return {str(its): phrase for its, phrase in asked.choices} if asked else {}
