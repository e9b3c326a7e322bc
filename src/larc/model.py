"""A trained model, as users call it."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache, partial
from typing import NamedTuple

from larc.answers.answer import Answer
from larc.answers.description import describe
from larc.answers.reporting import report
from larc.answers.results import Results
from larc.concepts.labels import Labels
from larc.concepts.network import Network
from larc.concepts.room import Room
from larc.concepts.scores import ConceptScores
from larc.concepts.vocabulary import Vocabulary
from larc.conversation import Conversation
from larc.errors import LarcError
from larc.execution.frames import Convention, Frame, Viewpoint
from larc.execution.plan import Plan
from larc.language.english.parser import Reading, as_text, nouns_first, read
from larc.language.program.nodes import Program
from larc.scene.geometry import Array
from larc.scene.scene import ObjectId, Scene
from larc.truth.facts import Facts

_SCORES_AT_ONCE = 40_000  # steps times objects, which bounds memory however many sentences there are
_ANYWHERE = Viewpoint()


class EncodedScene(NamedTuple):
    labels: Labels
    scores: ConceptScores
    facts: Facts


class _Planned(NamedTuple):
    text: str
    reading: Reading
    referents: list[int]  # steps of the plan, the target's first


class Model:
    """Get one from `larc.load` or `larc.train`. It keeps the encodings of the rooms that it saw last."""

    def __init__(self, name: str, network: Network, vocabulary: Vocabulary, rooms_kept: int = 16) -> None:
        self.name, self.network, self.vocabulary, self.config = name, network, vocabulary, network.config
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
        heading: Sequence[float] | None = None,
        addressee_heading: Sequence[float] | None = None,
    ) -> Answer:
        """The object that a sentence means.

        Args:
            scene: the room.
            text: an English sentence, or a program.
            frame: whose left and right are meant: "viewer", "addressee" or "intrinsic". "auto" follows the sentence.
            convention: how a person's own sides carry over to a thing: "reflected", "translated" or "rotated".
            viewer: where the speaker is, as 2 or 3 numbers in the scene's coordinates.
            addressee: where the listener is, likewise.
            heading: the direction in which the speaker faces, likewise.
            addressee_heading: the direction in which the listener faces.
        """
        [answer] = self.attempt(
            scene, [text], Viewpoint.checked(frame, convention, viewer, addressee, heading, addressee_heading)
        )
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
        heading: Sequence[float] | None = None,
        addressee_heading: Sequence[float] | None = None,
    ) -> list[Answer]:
        """As `ground` for each text, and much quicker."""
        if isinstance(texts, str | Program):
            raise LarcError("ground_many takes a list of sentences; use ground for one")
        answers = []
        for index, answer in enumerate(
            self.attempt(
                scene, texts, Viewpoint.checked(frame, convention, viewer, addressee, heading, addressee_heading)
            )
        ):
            if isinstance(answer, LarcError):
                raise LarcError(f"texts[{index}]: {answer}")
            answers.append(answer)
        return answers

    def conversation(self, scene: Scene) -> Conversation:
        """A conversation about a room, whose `ground` remembers what was said."""
        return Conversation(_checked(scene), self.ground)

    def describe(self, scene: Scene, object_id: ObjectId) -> str:
        """The shortest sentence that is true of the object with that id alone, and that grounds back to it."""
        labels, scores, _ = self.encoded(_checked(scene))
        return describe(object_id, labels, scores.nouns.beliefs[0], partial(self.attempt, scene))

    def attempt(
        self, scene: Scene, texts: Iterable[str | Program], viewpoint: Viewpoint = _ANYWHERE
    ) -> list[Answer | LarcError]:
        """An answer for each text, or the error that says why it could not be read."""
        written = [str(text) if isinstance(text, Program) else as_text(text) for text in texts]
        answers: dict[str, Answer | LarcError] = {}
        for planned, results in self._run(_checked(scene), written, viewpoint, answers):
            answers[planned.text] = report(planned.text, planned.reading, results, planned.referents)
        return [answers[text] for text in written]

    def evidence(self, scene: Scene, texts: Iterable[str]) -> dict[str, tuple[Array, Array]]:
        """For each text that can be read, two numbers for each of the scene's objects.

        They are its probability within its room; and the log-chance that all that was said is true of it, which can be
        compared between rooms.
        """
        slots = self.encoded(scene).labels.room.slots
        return {
            text: (results.probabilities[root][slots], results.evidence(root)[slots])
            for (text, _, (root, *_)), results in self._run(scene, texts, _ANYWHERE, {})
        }

    def _run(
        self, scene: Scene, texts: Iterable[str], viewpoint: Viewpoint, errors: dict[str, Answer | LarcError]
    ) -> Iterator[tuple[_Planned, Results]]:
        """Read, plan and execute the texts, many at a time. Those that cannot be read go into `errors`."""
        labels, scores, facts = self.encoded(scene)
        viewpoint, waiting = viewpoint.within(labels.room), list(dict.fromkeys(texts))
        sharpness = 1.0 if labels.names or scene.points else self.config.sharpness
        while waiting:
            plan, planned = Plan(scores, viewpoint), []
            while waiting and len(plan.steps) * scores.slots < _SCORES_AT_ONCE:
                text = waiting.pop()
                try:
                    reading = read(text, labels.speller)
                    viewpoint.require_viewer(reading.program)
                except LarcError as error:
                    errors[text] = error
                    continue
                if not reading.referents:
                    reading = Reading(nouns_first(reading.program))
                steps = [reading.program, *(referent.step for referent in reading.referents[1:])]
                planned.append(_Planned(text, reading, [plan.add(0, step) for step in steps]))
            if planned:
                results = Results(plan, facts, sharpness)
                yield from ((its, results) for its in planned)

    def _encode(self, scene: Scene) -> EncodedScene:
        labels, network = Labels(Room(scene), self.vocabulary), self.network
        encoding = network.encode_room(labels.room, network.sample_points(self.config.shape, labels.room))
        scores = ConceptScores(network, self.vocabulary, encoding, [labels])
        return EncodedScene(labels, scores, Facts(labels, scores))


def _checked(scene: Scene) -> Scene:
    if not isinstance(scene, Scene):
        raise LarcError(f"the scene must come from larc.read_scene or Scene.from_dict, not be a {type(scene).__name__}")
    return scene
