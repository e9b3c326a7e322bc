"""A trained model, as users call it."""

import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache, lru_cache, partial
from typing import Any, NamedTuple

from larc.answers.answer import UNREAD_FEATURES, Answer
from larc.answers.appearance import Appearance, appearance_of, volumes_of
from larc.answers.calibration import calibrations
from larc.answers.description import describe
from larc.answers.emptiness import answer_in_empty
from larc.answers.findings import Findings
from larc.answers.questions.replies import answered
from larc.answers.reconsidering import briefed, reconsidered
from larc.answers.reporting import report
from larc.answers.results import Results
from larc.answers.settling import settle
from larc.concepts.encoding import Encoding
from larc.concepts.labels import Labels
from larc.concepts.network import Network
from larc.concepts.room import Room
from larc.concepts.scores import ConceptScores
from larc.concepts.vocabulary import Vocabulary
from larc.conversation import Conversation
from larc.errors import LarcError, ResearchOnlyWarning
from larc.execution.frames import Convention, Frame, Viewpoint
from larc.execution.matrices import noun_table, relation_table
from larc.execution.plan import Plan
from larc.language.english.acts import Context, Utterance
from larc.language.english.grammar import Nouns
from larc.language.english.parser import Reading, as_text
from larc.language.english.utterance import interpret
from larc.language.program.nodes import Program
from larc.photos.facts import PhotoFacts
from larc.photos.plan import PhotoPlan
from larc.photos.results import PhotoResults
from larc.photos.wording import without_the_photo
from larc.scene.geometry import Array
from larc.scene.names import Guess
from larc.scene.scene import ObjectId, Scene
from larc.truth.facts import Facts

_SCORES_AT_ONCE = 40_000  # steps times objects, which bounds memory however many sentences there are
_NOUNS_KEPT = 1_024
_ANYWHERE = Viewpoint()


class EncodedScene(NamedTuple):
    labels: Labels
    scores: ConceptScores
    facts: Facts
    nouns: Nouns
    appearance: Callable[[], Appearance]


class Planned(NamedTuple):
    text: str
    utterance: Utterance
    referents: dict[int, list[int]]  # by the `id` of each reading: steps of the plan, the target's first

    @property
    def steps(self) -> list[int]:
        return self.referents[id(self.utterance.likeliest)]

    @property
    def root(self) -> int:
        return self.steps[0]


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
            scene: the room, or a photo from `larc.read_photo`.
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
        return Conversation(_checked(scene), self._respond)

    def guesses(self, scene: Scene) -> dict[ObjectId, Guess]:
        """By id, the likeliest `name` of each object that has no label, with its `probability`."""
        return dict(self.encoded(_checked(scene)).facts.guesses)

    @property
    def nouns(self) -> list[str]:
        """The nouns that it has learned."""
        return list(self.vocabulary.noun_classes)

    @property
    def relations(self) -> list[str]:
        """The relations that it has learned."""
        return list(dict.fromkeys([*self.config.concepts.relations, *self.config.concepts.ternary_relations]))

    def noun_scores(self, scene: Scene, nouns: Sequence[str] | None = None) -> Array:
        """The chance [objects, nouns] that each noun names each of `scene.objects`, by all the evidence.

        Args:
            scene: the room.
            nouns: any nouns, in place of `model.nouns`. A broader word covers its kinds.
        """
        labels, scores, *_ = self.encoded(_with_objects(scene))
        return noun_table(scores, labels, self.nouns if nouns is None else nouns)

    def relation_matrix(self, scene: Scene, relation: str, *, viewer: Sequence[float] | None = None) -> Array:
        """From 0 to 1, how well "object i is `relation` object j" fits: [i, j], or [i, j, k] for "between".

        Args:
            scene: the room. The indices are those of `scene.objects`.
            relation: one of `model.relations`, another way to say one, or one that the rules define.
            viewer: where left, right, front and behind are seen from.
        """
        labels, scores, *_ = self.encoded(_with_objects(scene))
        return relation_table(scores, labels.room.slots, relation, Viewpoint.checked(viewer=viewer).within(labels.room))

    def describe(self, scene: Scene, object_id: ObjectId) -> str:
        """The shortest sentence that is true of the object with that id alone, and that grounds back to it."""
        _checked(scene).position(object_id)
        if scene.photo:
            raise LarcError("describe needs a room, and this is a photo")
        labels, scores, *_ = self.encoded(scene)
        return describe(object_id, labels, scores.nouns.beliefs[0], partial(self.attempt, scene))

    def attempt(
        self, scene: Scene, texts: Iterable[str | Program], viewpoint: Viewpoint = _ANYWHERE
    ) -> list[Answer | LarcError]:
        """An answer for each text, or the error that says why it could not be read."""
        written = [_written(text) for text in texts]
        answers: dict[str, Answer | LarcError] = {}
        if not _checked(scene).objects:
            return [_attempt_in_empty(scene, text) for text in written]
        for planned, results in self._run(scene, written, viewpoint, answers):
            answers[planned.text] = self._answer(scene, planned, results)
        return [answers[text] for text in written]

    def evidence(self, scene: Scene, texts: Iterable[str]) -> dict[str, Findings | LarcError]:
        """For each text, what a search needs to set this room against others; or why it cannot be read."""
        found: dict[str, Any] = {}
        for planned, results in self._run(scene, texts, _ANYWHERE, found):
            found[planned.text] = Findings.of(self._answer(scene, planned, results), results)
        return found

    def _respond(
        self, scene: Scene, text: str | Program, viewpoint: Viewpoint, context: Context | None
    ) -> tuple[Answer, Utterance]:
        errors: dict[str, Any] = {}
        if not _checked(scene).objects:
            return answer_in_empty(scene, _written(text), context)
        for planned, results in self._run(scene, [_written(text)], viewpoint, errors, context):
            return self._answer(scene, planned, results), planned.utterance
        raise errors.popitem()[1]

    def _answer(self, scene: Scene, planned: Planned, results: Results) -> Answer:
        def answer_to(reading: Reading) -> Answer:
            return report(planned.text, reading, results, planned.referents[id(reading)])

        asked, appearance = planned.utterance.asked, self.encoded(scene).appearance
        answer = settle(planned.text, planned.utterance, answer_to, appearance)
        answer = answered(asked, answer, results, answer_to, appearance) if asked else answer
        if scene.feature_length and not self.config.added.features:
            return replace(answer, ignored=[*answer.ignored, UNREAD_FEATURES])
        return answer

    def _run(
        self,
        scene: Scene,
        texts: Iterable[str],
        viewpoint: Viewpoint,
        errors: dict[str, Answer | LarcError],
        context: Context | None = None,
    ) -> Iterator[tuple[Planned, Results]]:
        """Read, plan and execute the texts, many at a time. Those that cannot be read go into `errors`."""
        labels, scores, facts, *_ = self.encoded(scene)
        in_room, waiting = viewpoint.within(labels.room), list(dict.fromkeys(texts))
        while waiting:
            plan, planned = (PhotoPlan if scene.photo else Plan)(scores, in_room), []
            while waiting and len(plan.steps) * scores.slots < _SCORES_AT_ONCE:
                text = waiting.pop()
                try:
                    utterance = self._interpret(scene, text, viewpoint, context)
                    readings = utterance.readings()
                    for reading in readings:
                        viewpoint.require_viewer(reading.program)
                except LarcError as error:
                    errors[text] = error
                    continue
                planned.append(Planned(text, utterance, {id(its): _added(plan, its) for its in readings}))
            if planned:
                results = (PhotoResults if scene.photo else Results)(plan, facts, calibrations(self.config, facts))
                revised = self._reconsidered(scene, planned, results)
                yield from ((its, revised.get(its.text, results)) for its in planned)

    def _reconsidered(self, scene: Scene, planned: list[Planned], results: Results) -> dict[str, Results]:
        """By text, for the sentences on which a second opinion is asked."""
        if scene.photo or not (network := self.network.second_opinion):
            return {}
        briefs = {
            its.text: (its.root, told)
            for its in planned
            if (told := briefed(its.text, its.utterance, its.steps, results, network.word_numbers))
        }
        if not briefs:
            return {}
        revised = reconsidered(network, self.encoded(scene).scores.objects, results, list(briefs.values()))
        return dict(zip(briefs, revised, strict=True))

    def _interpret(self, scene: Scene, text: str, viewpoint: Viewpoint, context: Context | None) -> Utterance:
        """The viewer's model puts its user's corrections in here."""
        encoded = self.encoded(scene)
        text = without_the_photo(text, encoded.labels.names) if scene.photo else text
        return interpret(text, encoded.labels.speller, encoded.nouns, context)

    def _encode(self, scene: Scene) -> EncodedScene:
        if self.config.is_open and scene.research_only:
            parts = "; ".join(scene.research_only)
            message = f"weights that are for non-commercial research only were used on scene {scene.id!r}: {parts}"
            warnings.warn(message, ResearchOnlyWarning, stacklevel=1)
        labels = Labels(Room(scene), self.vocabulary)
        nouns = Nouns(labels.names, labels.speller.regions, lru_cache(_NOUNS_KEPT)(partial(volumes_of, labels)))
        if scene.photo:
            facts = PhotoFacts(labels, self.network)
            return EncodedScene(labels, facts.scores, facts, nouns, cache(facts.appearance))
        scores = ConceptScores(self.network, self.vocabulary, self._encode_room(labels.room), [labels])
        return EncodedScene(labels, scores, Facts(labels, scores), nouns, cache(partial(appearance_of, labels, scores)))

    def _encode_room(self, room: Room) -> Encoding:
        return self.network.encode_room(room, self.network.sample_points(self.config.shape, room))


def _attempt_in_empty(scene: Scene, text: str) -> Answer | LarcError:
    try:
        return answer_in_empty(scene, text)[0]
    except LarcError as error:
        return error


def _added(plan: Plan, reading: Reading) -> list[int]:
    """The steps that pick out what a reading speaks of, the target's first."""
    return [plan.add(0, step) for step in (reading.program, *(its.step for its in reading.referents[1:]))]


def _written(text: str | Program) -> str:
    return str(text) if isinstance(text, Program) else as_text(text)


def _with_objects(scene: Scene) -> Scene:
    if not _checked(scene).objects:
        raise LarcError("the room has no objects")
    if scene.photo:
        raise LarcError("the model's own scores are for rooms, and this is a photo")
    return scene


def _checked(scene: Scene) -> Scene:
    if not isinstance(scene, Scene):
        raise LarcError(f"the scene must come from larc.read_scene or Scene.from_dict, not be a {type(scene).__name__}")
    return scene
