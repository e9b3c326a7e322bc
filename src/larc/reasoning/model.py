"""A trained model, as users call it."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cache, lru_cache, partial

import torch

from larc.errors import LarcError
from larc.language.parser import Reading, as_text, nouns_first, read
from larc.language.program import Program
from larc.reasoning.answer import Answer
from larc.reasoning.description import describe
from larc.reasoning.encoding import Encoding
from larc.reasoning.executor import execute
from larc.reasoning.frames import Convention, Frame, Viewpoint
from larc.reasoning.labels import Labels
from larc.reasoning.network import Network
from larc.reasoning.outcome import Results
from larc.reasoning.plan import Plan
from larc.reasoning.room import Room
from larc.reasoning.tiles import encode_scene
from larc.reasoning.vocabulary import Vocabulary
from larc.scene.scene import ObjectId, Scene

_SCORES_AT_ONCE = 40_000  # steps times objects, which bounds memory however many sentences there are
_SMALL_ROOM = 100  # objects; scoring all their pairs once is quicker than scoring a few for each sentence


class Model:
    """Get one from `larc.load` or `larc.train`. It keeps the encodings of the rooms that it saw last."""

    def __init__(
        self, name: str, network: Network, vocabulary: Vocabulary, sharpness: float, rooms_kept: int = 16
    ) -> None:
        self.name, self.network, self.vocabulary = name, network.eval().requires_grad_(False), vocabulary
        self.sharpness = sharpness  # calibrates plain sentences about bare boxes
        self.encoded = lru_cache(rooms_kept)(self._encode)

    def __repr__(self) -> str:
        return f"Model({self.name!r}, {len(self.vocabulary.concepts.nouns)} nouns)"

    def ground(
        self,
        scene: Scene,
        text: str | Program,
        *,
        frame: Frame = "auto",
        convention: Convention = "reflected",
        viewer: Sequence[float] | None = None,
        addressee: Sequence[float] | None = None,
    ) -> Answer:
        """The object that a sentence, or a program, means. Positions are in the scene's coordinates."""
        [answer] = self.attempt(scene, [text], Viewpoint.checked(frame, convention, viewer, addressee))
        if isinstance(answer, LarcError):
            raise answer
        return answer

    def ground_many(
        self,
        scene: Scene,
        texts: Iterable[str | Program],
        *,
        frame: Frame = "auto",
        convention: Convention = "reflected",
        viewer: Sequence[float] | None = None,
        addressee: Sequence[float] | None = None,
    ) -> list[Answer]:
        """As `ground` for each text, and much quicker."""
        if isinstance(texts, str | Program):
            raise LarcError("ground_many takes a list of sentences; use ground for one")
        answers = []
        for index, answer in enumerate(
            self.attempt(scene, texts, Viewpoint.checked(frame, convention, viewer, addressee))
        ):
            if isinstance(answer, LarcError):
                raise LarcError(f"texts[{index}]: {answer}")
            answers.append(answer)
        return answers

    def describe(self, scene: Scene, object_id: ObjectId) -> str:
        """The shortest sentence that is true of the object alone, and that grounds back to it."""
        return describe(self, _checked(scene), object_id)

    @torch.inference_mode()
    def attempt(
        self, scene: Scene, texts: Iterable[str | Program], viewpoint: Viewpoint | None = None
    ) -> list[Answer | LarcError]:
        """An answer for each text, or the error that says why it could not be read."""
        labels, encoding = self.encoded(_checked(scene))
        viewpoint = (viewpoint or Viewpoint()).within(labels.room)
        written = [str(text) if isinstance(text, Program) else as_text(text) for text in texts]
        sharpness = 1.0 if labels.names or scene.points else self.sharpness
        answers: dict[str, Answer | LarcError] = {}
        waiting = list(dict.fromkeys(written))
        while waiting:
            plan = Plan(self.vocabulary, self.network.shape, encoding.has_color, viewpoint)
            planned: list[tuple[str, Reading, list[int]]] = []
            while waiting and len(plan.steps) * len(labels.room) < _SCORES_AT_ONCE:
                text = waiting.pop()
                try:
                    reading = read(text, labels.speller)
                    viewpoint.require_viewer(reading.program)
                except LarcError as error:
                    answers[text] = error
                    continue
                if not reading.referents:
                    reading = Reading(nouns_first(reading.program))
                steps = [reading.program, *(referent.step for referent in reading.referents[1:])]
                planned.append((text, reading, [plan.add(0, step) for step in steps]))
            if planned:
                results = Results(plan, execute(plan, self.network, encoding), labels, sharpness)
                answers |= {text: Answer(text, reading, results, numbers) for text, reading, numbers in planned}
        return [answers[text] for text in written]

    @torch.inference_mode()
    def _encode(self, scene: Scene) -> tuple[Labels, Encoding]:
        labels = Labels(Room(scene), self.vocabulary)
        room, network = labels.room, self.network
        encoding = encode_scene(network, room, labels if labels.names else None, network.shapes(room))
        if len(room) <= _SMALL_ROOM:
            encoding = replace(encoding, plain_relations=cache(partial(network.relate_all, encoding)))
        return labels, encoding


def _checked(scene: Scene) -> Scene:
    if not isinstance(scene, Scene):
        raise LarcError(f"the scene must come from larc.read_scene or Scene.from_dict, not be a {type(scene).__name__}")
    return scene
