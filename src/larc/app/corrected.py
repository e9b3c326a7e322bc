"""A model that obeys its user's corrections at once: a corrected description is read as its object's id."""

import math
from collections.abc import Sequence
from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np

from larc.answers.answer import Answer
from larc.app.corrections import Correction, Corrections
from larc.app.meanings import Corrected, Description, described_by, with_meanings
from larc.errors import LarcError
from larc.execution.frames import Viewpoint
from larc.language.english.acts import Context, Utterance
from larc.language.program.conditions import Both, Quantified, Region, Speaker
from larc.language.program.nodes import Clause, Filter, Program, Relate
from larc.model import Model
from larc.scene.geometry import Array
from larc.scene.scene import Scene

_MOVED = 0.3  # metres, past which words about a thing's place may no longer mean it
_SAME_VIEW = math.cos(math.radians(45))
_SAME_SIZE = 0.05  # metres


class Standing(NamedTuple):
    """What has become of a correction, in the room as it now is."""

    correction: Correction
    description: Description | None
    lapse: str | None = None  # why it does not hold


class CorrectedModel(Model):
    def __init__(self, model: Model, corrections: Corrections) -> None:
        super().__init__(model.name, model.network, model.vocabulary)
        self.plain, self.corrections, self.encoded = model, corrections, model.encoded
        self._standings = lru_cache(2)(self._judge_all)

    def standings(self, scene: Scene) -> list[Standing]:
        """The corrections that were made in this room, the latest first."""
        return self._standings(scene, self.corrections.about(scene.id))

    def can_correct(self, scene: Scene, text: str) -> bool:
        return self._description(scene, self.plain.ground(scene, text)) is not None

    def correct(self, scene: Scene, text: str, object_id: str, viewer: Sequence[float] | None = None) -> None:
        """Record that `text` means the object. `viewer` is kept only if the sentence depends on it."""
        position, answer = scene.position(object_id), self.plain.ground(scene, text, viewer=viewer)
        description = self._description(scene, answer)
        if description is None:
            raise LarcError("only a description of one object can be corrected; ask for that object by itself")
        self.corrections.add(scene, text, position, viewer if _is_viewed(description[0]) else None)

    def _interpret(self, scene: Scene, text: str, viewpoint: Viewpoint, context: Context | None) -> Utterance:
        utterance = super()._interpret(scene, text, viewpoint, context)
        meanings = {
            its.description: Corrected((its.correction.target,))
            for its in reversed(self.standings(scene))
            if its.description and not its.lapse and _holds_from(its, viewpoint, scene)
        }
        return with_meanings(utterance, text, meanings) if meanings else utterance

    def _judge_all(self, scene: Scene, corrections: tuple[Correction, ...]) -> list[Standing]:
        standings: list[Standing] = []
        is_this_room = cache(lambda room: _is_same_room(room, scene))
        for correction in reversed(corrections):
            if is_this_room(correction.room):
                standing = self._judge(scene, correction)
                if not standing.lapse and any(_replaces(later, standing, scene) for later in standings):
                    standing = standing._replace(lapse="a later one replaces it")
                standings.append(standing)
        return standings

    def _judge(self, scene: Scene, correction: Correction) -> Standing:
        if _center(scene, correction.target) is None:
            return Standing(correction, None, "its object is gone")
        [answer] = self.plain.attempt(scene, [correction.text], Viewpoint(viewer=correction.viewer))
        if isinstance(answer, LarcError) or not (description := self._description(scene, answer)):
            return Standing(correction, None, "it does not describe one object")
        involved = [correction.target, *(str(anchor) for _, anchor in answer.nouns[1:])]
        if _is_placed(description[0]) and any(_has_moved(its, correction.room, scene) for its in involved):
            return Standing(correction, description, "its objects have moved")
        return Standing(correction, description)

    def _description(self, scene: Scene, answer: Answer) -> Description | None:
        """How the sentence describes its object; None if it asks a question, or has several objects to tell apart."""
        if not scene.objects:
            return None
        utterance, program = super()._interpret(scene, answer.text, Viewpoint(), None), answer._steps[-1].program
        is_question = utterance.asked and not utterance.asked.is_description
        is_set = isinstance(program, Quantified) and (program.quantifier == "all" or program.count > 1)
        if is_question or is_set or answer.destination or len(answer.steps) > 1 or isinstance(program, Both | Region):
            return None
        reading = next((its for its in utterance.readings() if its.program == program), utterance.likeliest)
        return described_by(reading, answer.text)


def _is_viewed(program: Program) -> bool:
    """Whether what a description means depends on where the speaker stands."""
    seen = Viewpoint(viewer=(0.0, 0.0))
    return any(
        isinstance(step, Speaker) or (isinstance(step, Filter | Relate) and seen.on(step).position is not None)
        for step in program.steps()
    )


def _is_placed(program: Program) -> bool:
    return _is_viewed(program) or any(isinstance(step, Clause) and len(step.inputs) > 1 for step in program.steps())


def _holds_from(standing: Standing, viewpoint: Viewpoint, scene: Scene) -> bool:
    correction, description, _ = standing
    if not (description and _is_viewed(description[0])):
        return True
    if (viewpoint.frame, viewpoint.convention, viewpoint.addressee) != ("auto", "reflected", None):
        return False
    if correction.viewer is None or viewpoint.viewer is None:
        return correction.viewer is None and viewpoint.viewer is None
    target = scene.boxes.center[scene.position(correction.target), :2]
    then, now = (target - scene.axes.level(its) for its in (correction.viewer, viewpoint.viewer))
    return bool(then @ now >= _SAME_VIEW * np.linalg.norm(then) * np.linalg.norm(now))


def _replaces(later: Standing, earlier: Standing, scene: Scene) -> bool:
    is_rival = not later.lapse and later.description == earlier.description
    return is_rival and _holds_from(later, Viewpoint(viewer=earlier.correction.viewer), scene)


def _center(scene: Scene, object_id: str) -> Array | None:
    try:
        return scene.boxes.center[scene.position(object_id)]
    except LarcError:
        return None


def _has_moved(object_id: str, earlier: Scene, scene: Scene) -> bool:
    before, now = _center(earlier, object_id), _center(scene, object_id)
    return before is None or now is None or bool(np.linalg.norm(now - before) > _MOVED)


def _is_same_room(earlier: Scene, scene: Scene) -> bool:
    """Rooms may share a name and their ids. In one that was only changed, most objects keep their size and place."""
    sizes = {str(item.id): size for item, size in zip(scene.objects, scene.boxes.size, strict=True)}
    alike = [
        str(item.id)
        for item, size in zip(earlier.objects, earlier.boxes.size, strict=True)
        if str(item.id) in sizes and np.abs(size - sizes[str(item.id)]).max() <= _SAME_SIZE
    ]
    return 2 * sum(not _has_moved(its, earlier, scene) for its in alike) >= len(earlier)
