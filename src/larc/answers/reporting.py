"""From one sentence's share of an execution to its Answer."""

from __future__ import annotations

import re

from larc.answers.ambiguity import contenders
from larc.answers.answer import Answer, Phrase, Status, StepRecord
from larc.answers.refusal import is_impossible, refusal
from larc.answers.results import Results
from larc.language.english.discourse import Span
from larc.language.english.parser import Reading
from larc.language.program.nodes import Relate
from larc.scene.scene import ObjectId


def report(text: str, reading: Reading, results: Results, referents: list[int]) -> Answer:
    """`referents` are the steps that pick out what the sentence speaks of, the target first."""
    return _Report(text, reading, results, referents).answer()


class _Report:
    def __init__(self, text: str, reading: Reading, results: Results, referents: list[int]) -> None:
        self.text, self.reading, self.results, self.referents = text, reading, results, referents
        self.root, self.steps = referents[0], results.plan.steps
        self.slot = results.best[self.root]
        self.places = results.places_in_trace(self.root)
        self.bindings = list(results.bindings(self.root, self.slot))
        is_whole = not reading.unused and all(number in self.places for number in referents)
        self.reason = refusal(results, self.root, is_whole)

    def answer(self) -> Answer:
        results, ids, room = self.results, self.results.ids(self.root), self.results.labels.room
        rivals = [] if self.reason else [ids[slot] for slot in contenders(results, self.root)]
        status: Status = "not_found" if self.reason else "ambiguous" if rivals else "found"
        probabilities = results.probabilities[self.root].copy()
        anchors = (results.ids(number)[slot] for number, slot in self.bindings if slot != self.slot)
        return Answer(
            text=self.text,
            status=status,
            best=ids[self.slot],
            probability=0.0 if self.reason else float(probabilities[self.slot]),
            ids=[] if self.reason else [ids[self.slot]],
            unmet=[],
            reason=self.reason,
            contenders=rivals,
            anchors=[] if self.reason else list(dict.fromkeys(anchors)),
            phrases=self._phrases(),
            ignored=self._ignored(),
            frame=self._frame(),
            nouns=[
                (self.steps[number].program.head.concept, results.ids(number)[slot]) for number, slot in self.bindings
            ],
            scene=room.scene,
            _steps=[self._record(number) for number in self.places],
            _probabilities=probabilities,
            _twins=room.members,
        )

    def _record(self, number: int) -> StepRecord:
        step = self.steps[number]
        inputs = [self.places[source] for source in step.inputs]
        return StepRecord(step.program, inputs, self.results.ids(number), self.results.values[number].copy())

    def _frame(self) -> str | None:
        steps = (self.steps[number] for number in reversed(self.places))
        return next((step.perspective.frame for step in steps if step.perspective.frame and step.kind != "skip"), None)

    def _phrases(self) -> list[Phrase]:
        results, waiting = self.results, list(self.bindings)
        named: list[tuple[Span, ObjectId | None]] = []
        for referent, number in zip(self.reading.referents, self.referents, strict=False):
            bound = next((binding for binding in waiting if binding[0] == number), None)
            if bound:
                waiting.remove(bound)  # "between a chair and a chair" binds one step twice
            slot = bound[1] if bound else results.best_near(number, self.slot)
            is_missing = results.absent[number] or (self.reason and slot == self.slot and bound)
            named += [(span, None if is_missing else results.ids(number)[slot]) for span in referent.spans]
        named += [(span, results.labels.floor) for span in self.reading.rooms]
        named.sort(key=lambda phrase: phrase[0])
        return [{"text": self.text[start:end], "span": [start, end], "id": its} for (start, end), its in named]

    def _ignored(self) -> list[str]:
        results, spans = self.results, dict(self.reading.sources)
        unused, unplaced = set(self.reading.unused), []
        for number in self.places:
            step = self.steps[number]
            is_relation = isinstance(step.program, Relate) and not self.reason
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
        for referent, number in zip(self.reading.referents[1:], self.referents[1:], strict=True):
            if number not in self.places or (results.absent[number] and not self.reason):
                unused.update(referent.spans[:1])
        return [self.text[start:end] for start, end in sorted(unused)] + unplaced
