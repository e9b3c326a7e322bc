"""From one sentence's share of an execution to its Answer."""

import re
from typing import Any

from larc.answers.answer import Answer, Phrase, StepRecord
from larc.answers.reasons import doubt, reason
from larc.answers.results import Results
from larc.answers.verdict import Doubts, judge
from larc.language import lexicon, wordnet
from larc.language.english.discourse import Span
from larc.language.english.parser import Reading
from larc.language.lexicon import Role
from larc.language.program import conditions
from larc.language.program.nodes import Clause, Filter, Noun, Program
from larc.language.words import singular
from larc.scene.photo import box_of
from larc.scene.scene import ObjectId

_LONG, _VERY_LONG = 9, 15  # words
_COMPARING = ("than", "most", "fewest")
_SAYS_ALL = re.compile(r"\b(all|every|each|both)\b", re.I)
_LEFT_AS_A_VERB = re.compile(r"\b(I|we|you|he|she|they) left$", re.I)
_WORDLESS = (conditions.Speaker, conditions.Addressee, conditions.Quantified, conditions.Both)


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
        self.spans = dict(reading.sources)
        self.unread = [number for number in self.places if self._is_unread(number)]
        self.ignored = self._ignored()
        has_condition = any(map(self._may_be_false, self.unread)) or any(map(self._drops_a_condition, reading.unused))
        lengths = self._is_long(_LONG), self._is_long(_VERY_LONG)
        doubts = Doubts(bool(self.ignored), has_condition, *lengths, self._names_a_kind())
        self.means_one = self._means_one()
        self.verdict = judge(results, self.steps[self.root].inputs[0] if self.means_one else self.root, doubts)
        self.is_refused = self.verdict.status == "not_found"
        if not self.is_refused and (unboxed := list(filter(self._has_absent_anchor, self.verdict.unmet))):
            self.unread += unboxed
            self.ignored = self._ignored()

    def answer(self) -> Answer:
        results, ids, room, verdict = self.results, self.results.ids(self.root), self.results.labels.room, self.verdict
        probabilities = results.probabilities[self.root].copy()
        anchors = (results.ids(number)[slot] for number, slot in self.bindings if slot not in verdict.meant)
        region = self._region()
        meant = verdict.meant or [self.slot]
        chance = (
            probabilities[self.slot]
            if verdict.status == "ambiguous" or (len(meant) == 1 and not self._takes_any())
            else results.truth[self.root][meant].min()
        )
        return Answer(
            text=self.text,
            status=verdict.status,
            best=ids[self.slot],
            probability=0.0 if self.is_refused else float(chance),
            ids=[region["id"]] if region else [ids[slot] for slot in verdict.meant],
            unmet=[words for number in reversed(verdict.unmet) if (words := self._words_of(number))],
            reason=self._reason(),
            contenders=[ids[slot] for slot in verdict.contenders],
            anchors=[] if self.is_refused else list(dict.fromkeys(anchors)),
            region=region,
            phrases=self._phrases(),
            ignored=self.ignored,
            frame=self._frame(),
            nouns=[
                (self.steps[number].program.head.concept, results.ids(number)[slot]) for number, slot in self.bindings
            ],
            scene=room.scene,
            guesses=results.facts.guesses,
            _steps=self._records(),
            _probabilities=probabilities,
            _twins=room.members,
        )

    def _reason(self) -> str | None:
        if self.is_refused:
            return reason(self.results, self.root, self.verdict.unmet)
        return doubt(self.results, self.root) if self.verdict.status == "ambiguous" else None

    def _records(self) -> list[StepRecord]:
        records = [self._record(number) for number in self.places]
        if (opinion := self.results.opinion) is not None:
            records.append(records[-1]._replace(inputs=[len(records) - 1], values=opinion, is_opinion=True))
        return records

    def _record(self, number: int) -> StepRecord:
        step = self.steps[number]
        inputs = [self.places[source] for source in step.inputs]
        return StepRecord(
            step.program,
            inputs,
            self.results.ids(number),
            self.results.values[number].copy(),
            self.results.truth[number],
        )

    def _frame(self) -> str | None:
        steps = (self.steps[number] for number in reversed(self.places))
        return next((step.perspective.frame for step in steps if step.perspective.frame and step.kind != "skip"), None)

    def _phrases(self) -> list[Phrase]:
        results, waiting = self.results, list(self.bindings)
        named: list[tuple[Span, ObjectId | None]] = []
        sides = self._sides(self.root)
        if len(sides) > 1:  # each of "the man and the dog" has its own object
            waiting = [binding for side in sides for binding in results.bindings(side, results.best[side])]
        for referent, number in zip(self.reading.referents, [sides[0], *self.referents[1:]], strict=False):
            bound = next((binding for binding in waiting if binding[0] == number), None)
            if bound:
                waiting.remove(bound)  # "between a chair and a chair" binds one step twice
            side = next((its for its in sides[1:] if number in results.plan.spine(its)), None)
            slot = bound[1] if bound else results.best_near(number, self.slot) if side is None else results.best[side]
            is_missing = results.absent[number] or (self.is_refused and slot == self.slot and bound)
            named += [(span, None if is_missing else results.ids(number)[slot]) for span in referent.spans]
        named += [(span, results.labels.floor) for span in self.reading.rooms]
        named.sort(key=lambda phrase: phrase[0])
        return [self._phrase(*span, its) for span, its in named]

    def _sides(self, number: int) -> list[int]:
        """The descriptions that "and" joins in a step; or else the step itself."""
        step = self.steps[number]
        if isinstance(step.program, conditions.Both):
            return [side for source in step.inputs for side in self._sides(source)]
        return [number]

    def _phrase(self, start: int, end: int, object_id: ObjectId | None) -> Phrase:
        scene = self.results.labels.room.scene
        phrase: Phrase = {"text": self.text[start:end], "span": [start, end], "id": object_id}
        if scene.photo:
            phrase["box"] = None if object_id is None else box_of(scene.objects[scene.position(object_id)])
        return phrase

    def _names_a_kind(self) -> bool:
        """Whether the text is a phrase with no article, such as "box on the desk"."""
        referents = self.reading.referents
        if not (referents and referents[0].spans) or self.text[: referents[0].spans[0][0]].strip():
            return False
        opening = self.text.split(maxsplit=1)[0].lower()
        is_definite = "'" in opening or isinstance(self.reading.program, conditions.Tagged)
        return not is_definite and lexicon.ROLES.get(opening) not in (Role.DETERMINER, Role.PRONOUN, Role.RELATIVE)

    def _drops_a_condition(self, span: Span) -> bool:
        """Whether words that fit no step say more than what a thing is like."""
        words = self.text[slice(*span)].lower().split()
        return any(
            word[0].isdigit() or word in _COMPARING or lexicon.ROLES.get(word) in (Role.NOT, Role.RELATION)
            for word in words
        )

    def _takes_any(self) -> bool:
        return isinstance(self.reading.program, conditions.Quantified | conditions.Region) and not self.means_one

    def _means_one(self) -> bool:
        """Whether what reads as a set is one thing: "the kitchen cabinets" of one box, or "I left a mug"."""
        program, referents = self.reading.program, self.reading.referents
        if not (isinstance(program, conditions.Quantified) and not program.count and referents and referents[0].spans):
            return False
        if program.quantifier == "all":
            name = program.head.concept
            return name in self.results.labels.names and singular(name) != name and not _SAYS_ALL.search(self.text)
        start, end = referents[0].spans[0]
        before = ["", *self.text[:start].lower().split()][-1]
        is_past = not before.endswith(("ing", "s")) and wordnet.verb_base(before) not in (None, before, "get", "do")
        is_told = is_past or before.endswith(("'s", "\u2019s")) or before in ("is", "theres")
        return is_told and self.text[start:end].lower().startswith(("a ", "an "))

    def _region(self) -> dict[str, Any] | None:
        """A room that is itself meant, and has no box."""
        program, regions = self.reading.program, self.results.facts.regions
        if self.is_refused or not isinstance(program, conditions.Region) or self.slot in regions.boxed:
            return None
        return regions.as_object(regions.names[self.slot]) if regions.called(program.name) else None

    def _is_long(self, words: int) -> bool:
        spans = [span for referent in self.reading.referents for span in referent.spans]
        spans += [*self.spans.values(), *self.reading.unused]
        start, end = min(spans, default=(0, 0))[0], max((end for _, end in spans), default=0)
        clauses = sum(isinstance(self.steps[number].program, Clause) for number in self.places)
        return self.text.count(" ", start, end) + 1 >= words and clauses + len(self.ignored) > 1

    def _is_unread(self, number: int) -> bool:
        span = self.spans.get(self.steps[number].program)
        if span and span[1] - span[0] == len("left") and _LEFT_AS_A_VERB.search(self.text, 0, span[1]):
            return True
        step = self.steps[number]
        if self.results.own[number].truth is not None or isinstance(step.program, _WORDLESS):
            return False
        return step.kind in ("skip", "given") or self._has_absent_anchor(number)

    def _has_absent_anchor(self, number: int) -> bool:
        step = self.steps[number]
        return step.kind != "exclude" and len(step.inputs) > 1 and self.results.absent[step.inputs[1]]

    def _may_be_false(self, number: int) -> bool:
        """Whether an unread step says where a thing is, or what it is not; and not only what it is like."""
        step = self.steps[number]
        if isinstance(step.program, Filter):
            return step.predicate.negated
        return step.kind in ("skip", "given") and not isinstance(step.program, conditions.Owned)

    def _words_of(self, number: int) -> str:
        """A step's words as they were said, with its anchor's where those follow at once."""
        program: Program = self.steps[number].program
        named = {referent.step.head: referent.spans for referent in reversed(self.reading.referents)}
        named |= {referent.step: referent.spans for referent in reversed(self.reading.referents)}
        if isinstance(program, Noun) or program not in self.spans:
            return program.concept or " or ".join(source.head.concept for source in program.inputs)
        start, end = self.spans[program]
        for anchor in program.inputs[1:]:
            following = (span for span in named.get(anchor, ()) if span[0] >= start and span[0] - end < 12)
            end = max(end, next(following, (end, end))[1])
        return self.text[start:end]

    def _ignored(self) -> list[str]:
        results, unused, unplaced = self.results, set(self.reading.unused), []
        for number in self.places:
            program = self.steps[number].program
            if isinstance(program, Noun) and " " in program.name and results.facts.is_by_label_alone(program.name):
                for word in results.labels.unused_words(program.name):
                    if written := re.search(rf"\b{re.escape(word)}\b", self.text, re.I):
                        unused.add(written.span())
        for number in self.unread:
            if (program := self.steps[number].program) in self.spans:
                unused.add(self.spans[program])
            else:
                unplaced.append(program.concept)
        unboxed = {
            source for number in self.unread for source in self.steps[number].inputs[1:] if results.absent[source]
        }
        for referent, number in zip(self.reading.referents[1:], self.referents[1:], strict=True):
            is_person = isinstance(referent.step, conditions.Speaker | conditions.Addressee)
            if number in unboxed or (number not in self.places and not is_person):
                unused.update(referent.spans[:1])
        return [self.text[start:end] for start, end in sorted(unused)] + unplaced
