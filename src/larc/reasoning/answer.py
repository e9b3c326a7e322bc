"""The answer to one sentence. Its parts are worked out when they are first asked for."""

from __future__ import annotations

import html
import re
from functools import cached_property
from typing import Any, Literal

import numpy as np

from larc.language.parser import Reading
from larc.reasoning.ambiguity import contenders
from larc.reasoning.outcome import Results
from larc.reasoning.refusal import is_impossible, refusal
from larc.scene.scene import ObjectId

Status = Literal["found", "ambiguous", "not_found"]

_FIELDS = (
    "status", "object", "probability", "ranking", "program", "phrases", "ignored", "contenders", "anchors", "frame",
    "reason", "trace",
)  # fmt: skip


class Answer:
    """The attributes hold what `to_dict` holds, with the scene's own ids and coordinates."""

    def __init__(self, text: str, reading: Reading, results: Results, referents: list[int]) -> None:
        self.text = text
        self._reading, self._results, self._referents = reading, results, referents
        self._root = referents[0]
        self._probabilities = results.probabilities[self._root]
        self._slot = int(self._probabilities.argmax())

    def to_dict(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in _FIELDS}

    def __repr__(self) -> str:
        found = f"id={self.best!r}, probability={self.probability:.2f}" if self.object else self.reason
        return f"Answer({self.status}: {found})"

    def to_html(self) -> str:
        """One self-contained page with the room and the trace."""
        from larc.pages.answers import answer_page

        return answer_page(self._results.labels.room.scene, self)

    def _repr_html_(self) -> str:
        page = html.escape(self.to_html())
        return f'<iframe sandbox="allow-scripts" style="width:100%;height:560px;border:0" srcdoc="{page}"></iframe>'

    @property
    def status(self) -> Status:
        return "not_found" if self.reason else "ambiguous" if self.contenders else "found"

    @cached_property
    def reason(self) -> str | None:
        """Why nothing was found."""
        return refusal(self._results, self._root, is_whole=self._is_whole)

    @property
    def best(self) -> ObjectId:
        """The id at the top of the ranking, whatever the status."""
        return self._id(self._slot, self._root)

    @cached_property
    def object(self) -> dict[str, Any] | None:
        scene = self._results.labels.room.scene
        item = scene.objects[scene.position(self.best)]
        return None if self.reason else {"id": item.id, "label": item.label} | item.to_dict()

    @property
    def probability(self) -> float:
        return 0.0 if self.reason else float(self._probabilities[self._slot])

    @cached_property
    def ranking(self) -> list[dict[str, Any]]:
        """Every object, best first. Of twins, one carries the probability and the others come last."""
        order = np.argsort(-self._probabilities, kind="stable").tolist()
        ranked = {self._id(slot, self._root): float(self._probabilities[slot]) for slot in order}
        room = self._results.labels.room
        every = dict.fromkeys(
            [*ranked, *(room.scene.objects[twin].id for slot in order for twin in room.members[slot])]
        )
        return [{"id": object_id, "probability": ranked.get(object_id, 0.0)} for object_id in every]

    @cached_property
    def contenders(self) -> list[ObjectId]:
        """The objects that fit about equally well, best first; empty unless the answer is ambiguous."""
        slots = [] if self.reason else contenders(self._results, self._root)
        return [self._id(slot, self._root) for slot in slots]

    @property
    def program(self) -> str:
        return str(self._reading.program)

    @cached_property
    def anchors(self) -> list[ObjectId]:
        """The other objects that the answer rests on."""
        bound = [] if self.reason else self._bindings
        return list(dict.fromkeys(self._id(slot, number) for number, slot in bound if slot != self._slot))

    @cached_property
    def phrases(self) -> list[dict[str, Any]]:
        """Each noun phrase and pronoun, with the id of its object or None. The room is its floor."""
        waiting = list(self._bindings)
        phrases = []
        for referent, number in zip(self._reading.referents, self._referents, strict=False):
            bound = next((binding for binding in waiting if binding[0] == number), None)
            if bound:
                waiting.remove(bound)  # "between a chair and a chair" binds one step twice
            slot = bound[1] if bound else self._results.best_near(number, self._slot)
            is_missing = self._results.absent[number] or (self.reason and slot == self._slot and bound)
            object_id = None if is_missing else self._id(slot, number)
            phrases += [
                {"text": self.text[start:end], "span": [start, end], "id": object_id} for start, end in referent.spans
            ]
        floor = self._results.labels.floor
        phrases += [
            {"text": self.text[start:end], "span": [start, end], "id": floor} for start, end in self._reading.rooms
        ]
        return sorted(phrases, key=lambda phrase: phrase["span"])

    @cached_property
    def ignored(self) -> list[str]:
        """Meaningful words that had no effect."""
        results = self._results
        steps, spans = results.plan.steps, dict(self._reading.sources)
        unused, unplaced = set(self._reading.unused), []
        for number in self._steps:
            step = steps[number]
            is_relation = step.program.op.startswith("relate") and not self.reason
            if step.kind == "noun" and not self.reason:
                for word in results.labels.unused_words(step.program.concept):
                    if written := re.search(rf"\b{re.escape(word)}\b", self.text, re.I):
                        unused.add(written.span())
            elif step.kind == "skip" or (
                is_relation and (results.absent[step.inputs[1]] or is_impossible(results, number))
            ):
                if step.program in spans:
                    unused.add(spans[step.program])
                else:
                    unplaced.append(step.program.concept)
        for referent, number in zip(self._reading.referents[1:], self._referents[1:], strict=True):
            if number not in self._steps or (results.absent[number] and not self.reason):
                unused.update(referent.spans[:1])
        return [self.text[start:end] for start, end in sorted(unused)] + unplaced

    @cached_property
    def frame(self) -> str | None:
        """Whose left, right, front or behind was taken, if the sentence used one."""
        steps = (self._results.plan.steps[number] for number in reversed(self._steps))
        return next((step.outlook.frame for step in steps if step.outlook.frame and step.kind != "skip"), None)

    @cached_property
    def trace(self) -> list[dict[str, Any]]:
        """Each step in order, with how well every object fits the description so far, best first."""
        trace = []
        for number in self._steps:
            step, scores = self._results.plan.steps[number], np.exp(self._results.values[number])
            order = np.argsort(-scores, kind="stable").tolist()
            trace.append({
                "op": step.program.op,
                "concept": step.program.concept or None,
                "inputs": [self._steps[source] for source in step.inputs],
                "program": str(step.program),
                "scores": [{"id": self._id(slot, number), "score": round(float(scores[slot]), 5)} for slot in order],
            })  # fmt: skip
        return trace

    def nouns(self) -> list[tuple[str, ObjectId]]:
        """The target's noun and then each anchor's, with the object that it was taken to name."""
        steps = self._results.plan.steps
        return [(steps[number].program.head.concept, self._id(slot, number)) for number, slot in self._bindings]

    def evidence_for(self, object_id: ObjectId) -> tuple[float, float]:
        """An object's probability among its room's; and the log-chance that all that was said is true of it.

        The second, unlike the first, can be compared between rooms.
        """
        room = self._results.labels.room
        slot = room.slots[room.scene.position(object_id)]
        return float(self._probabilities[slot]), float(self._results.truth(self._root)[slot])

    @property
    def _is_whole(self) -> bool:
        """Whether the program holds all that the sentence says."""
        return not self._reading.unused and all(number in self._steps for number in self._referents)

    @cached_property
    def _bindings(self) -> list[tuple[int, int]]:
        return list(self._results.bindings(self._root, self._slot))

    @cached_property
    def _steps(self) -> dict[int, int]:
        """The program's steps in the plan, each with its place in the trace."""
        places: dict[int, int] = {}

        def visit(number: int) -> None:
            if number not in places:
                for source in self._results.plan.steps[number].inputs:
                    visit(source)
                places[number] = len(places)

        visit(self._root)
        return places

    def _id(self, slot: int, number: int) -> ObjectId:
        labels = self._results.labels
        members = labels.room.members[slot]
        member = (
            members[0]
            if len(members) == 1
            else labels.best_member(slot, self._results.plan.steps[number].program.head.concept)
        )
        return labels.room.scene.objects[member].id
