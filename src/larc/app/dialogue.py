"""The viewer's conversation. The page keeps it, and it is gone through afresh, so it outlasts reloads and restarts."""

from __future__ import annotations

from typing import Annotated, Any, NamedTuple

import msgspec
import numpy as np

from larc.answers.answer import Answer
from larc.app.corrected import CorrectedModel
from larc.errors import LarcError
from larc.language.program.conditions import Objects
from larc.language.taxonomy import ANY_OBJECT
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
    number: int  # of its turn
    answer: Answer
    options: dict[str, Any]


class Dialogue:
    """`middle` is the origin of the page's coordinates."""

    def __init__(self, model: CorrectedModel, scene: Scene, middle: Array) -> None:
        self.model, self.scene, self.middle = model, scene, middle

    def replies(self, turns: list[Turn], is_new: bool = False) -> dict[str, Any]:
        """The last answer in full, and a line for each one before it.

        An old turn that can no longer be read is passed over; but if the last one `is_new`, its error is raised.
        """
        talk, said = self.model.conversation(self.scene), list[_Said]()
        for number, turn in enumerate(turns):
            text = turn.text if turn.choice is None else _reply_naming(turn.choice, said[-1].answer if said else None)
            try:
                options = self.options(turn)
                answer = talk.ground(text, **options)
                if turn.text and self._is_new_request(answer, options):
                    talk = self.model.conversation(self.scene)
                    answer = talk.ground(text, **options)
                said.append(_Said(number, answer, options))
            except LarcError:
                if is_new and number == len(turns) - 1:
                    raise
        request = next((its for its in reversed(said) if turns[its.number].text and self._stands_alone(its)), None)
        is_correctable = request and self.model.can_correct(self.scene, request.answer.text)
        return {
            "answer": _shown(said[-1].answer) | {"followsUp": request is not said[-1]} if said else None,
            "earlier": [_line(its.answer) for its in said[:-1]],
            "request": request.number if request and is_correctable else None,
        }

    def options(self, turn: Turn) -> dict[str, Any]:
        """The speaker's place and heading, in the scene's own coordinates."""
        if turn.camera is None or turn.choice is not None:
            return {}
        in_file = self.scene.axes.in_file
        alone = self._alone(turn.text, {})
        names_speaker = alone is not None and "speaker()" in alone.program
        place = turn.camera.eye if names_speaker else turn.camera.afar
        return {
            "viewer": in_file(self.middle + place).round(3).tolist(),
            "heading": in_file(np.array(turn.camera.heading)).tolist(),
        }

    def _is_new_request(self, answer: Answer, options: dict[str, Any]) -> bool:
        """People try one description after another. A whole one that is sure of another object is no reply."""
        if answer.action or not isinstance(answer._steps[-1].program.head, Objects):
            return False
        alone = self._alone(answer.text, options)
        if alone is None or alone.status != "found" or (answer.status, answer.ids) == ("found", alone.ids):
            return False
        return not alone.ignored and alone.nouns[0][0] != ANY_OBJECT

    def _stands_alone(self, said: _Said) -> bool:
        """Whether the sentence means the same without those before it."""
        alone = self._alone(said.answer.text, said.options)
        meaning = said.answer.program, said.answer.destination
        return alone is not None and (alone.program, alone.destination) == meaning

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


def _reply_naming(object_id: str, asking: Answer | None) -> str:
    return _choices(asking).get(object_id) or str(Objects((object_id,)))
