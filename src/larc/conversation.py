"""Several sentences about one room, each read in the light of those before it."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from larc.answers.answer import Answer
from larc.errors import LarcError
from larc.execution.frames import Viewpoint
from larc.language.english.acts import Context, Topic, Utterance
from larc.language.english.parser import Reading
from larc.language.english.rewriting import noun_of
from larc.language.program.conditions import Objects, Quantified
from larc.language.program.nodes import Program
from larc.language.taxonomy import ANY_OBJECT
from larc.language.words import plain_name, singular
from larc.scene.scene import ObjectId, Scene

Respond = Callable[[Scene, str | Program, Viewpoint, Context | None], tuple[Answer, Utterance]]


class Conversation:
    """Get one from `Model.conversation`. Assign `scene` as things move: objects are followed by their ids."""

    def __init__(self, scene: Scene, respond: Respond) -> None:
        self.scene, self._respond = scene, respond
        self._last: Answer | None = None
        self._noun, self._is_visited = ANY_OBJECT, False
        self._rejected: list[ObjectId] = []  # turned down since the last new request
        self._offered: list[ObjectId] = []  # the contenders of the last question about the object

    def ground(self, text: str | Program, **options: Any) -> Answer:
        """As `Model.ground`, with the same options. A sentence that cannot be read changes nothing."""
        last = self._last
        context = self._context(last) if last else None
        viewpoint = Viewpoint.checked(**options)
        answer, utterance = self._respond(self.scene, text, viewpoint, context)
        if not answer.action and isinstance(answer._steps[-1].program.head, Objects):
            with suppress(LarcError):
                alone = self._respond(self.scene, text, viewpoint, None)
                if _is_new_request(alone[0], answer):
                    answer, utterance = alone
        if utterance.follows_up and last:
            answer = _with_other_steps(answer, last)
            self._rejected += [its for its in last.ids if last.status == "found" and its not in answer.ids]
        else:
            self._rejected, self._offered = [], []
        self._offered = answer.contenders or self._offered
        self._noun = _noun(answer) or (self._noun if utterance.follows_up else _label(answer))
        self._last, self._is_visited = answer, utterance.acts[utterance.main].is_motion
        return answer

    def _context(self, last: Answer) -> Context:
        thing = self._topic(last, self._noun, last)._replace(rejected=self._objects(self._rejected))
        if self._offered:
            thing = thing._replace(among=self._objects(self._offered))
        place = self._topic(last._place, _noun(last._place) or _label(last._place), last) if last._place else None
        relation = last.destination["relation"] if last.destination else ""
        return Context(thing, last.action, relation, place, self._is_visited, last._question)

    def _topic(self, answer: Answer, noun: str, asking: Answer) -> Topic:
        """`asking` is the answer that carried the question."""
        ids = answer.contenders or answer.ids
        things = answer._steps[-1].program if answer.region else self._objects(ids)
        is_set = len(answer.ids) > 1
        meant = Reading(Quantified(things, "all") if is_set else things) if things else None
        asked = asking._clarification
        choices = asked.choices if asked and asked.ids == ids and answer.status == "ambiguous" else []
        return Topic(
            noun,
            meant,
            described=answer._steps[-1].program,
            among=things if len(ids) > 1 else None,
            choices=tuple((str(its), phrase) for its, phrase in choices),
            best=self._objects(answer.ids),
        )

    def _objects(self, ids: Sequence[ObjectId]) -> Program | None:
        """Those that are still there."""
        present = {str(item.id) for item in self.scene.objects} if ids else set()
        kept = tuple(str(its) for its in ids if str(its) in present)
        return Objects(kept) if kept else None


def _is_new_request(alone: Answer, as_reply: Answer) -> bool:
    """People try one description after another. A whole one that is sure of another object is no reply."""
    if alone.status != "found" or (as_reply.status, as_reply.ids) == ("found", alone.ids):
        return False
    return not alone.ignores_words and alone.nouns[0][0] != ANY_OBJECT


def _noun(answer: Answer) -> str:
    """Empty for a word such as "the Pepsi", which is an attribute and says nothing of the kind."""
    noun, fields = noun_of(answer._steps[-1].program), answer.object or {}
    is_attribute = any(
        singular(str(value).lower()) == noun for name, value in fields.items() if name not in ("id", "label")
    )
    return "" if is_attribute and fields.get("label") else noun


def _label(answer: Answer) -> str:
    label = answer.object["label"] if answer.object else None
    return plain_name(label or ANY_OBJECT)


def _with_other_steps(answer: Answer, last: Answer) -> Answer:
    """A reply changes one object of a command, and leaves its other steps as they were."""
    if len(last.steps) < 2 or len(answer.steps) != 1:
        return answer
    [changed] = answer.steps
    steps = [
        step | {"ids": answer.ids, "status": answer.status} if step["ids"] == last.ids else step for step in last.steps
    ]
    is_main = [step["destination"] == last.destination and step["action"] == last.action for step in last.steps]
    return replace(answer, steps=[changed if its else step for step, its in zip(steps, is_main, strict=True)])
