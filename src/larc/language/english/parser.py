"""English to Program, offline."""

from __future__ import annotations

import unicodedata
from collections.abc import Iterable
from functools import reduce
from itertools import islice
from typing import NamedTuple

from larc.errors import LarcError
from larc.language import lexicon
from larc.language.english.chunks import chunk
from larc.language.english.discourse import Discourse, Link, Mention, Said, Span
from larc.language.english.linker import link
from larc.language.lexicon import Role
from larc.language.names import quality_name, ternary_name
from larc.language.program.nodes import Either, Everything, Exclude, Filter, Noun, Program, Relate, SeenFrom
from larc.language.program.predicate import Predicate
from larc.language.program.syntax import filtered, looks_like_program, read_program
from larc.language.taxonomy import ANY_OBJECT
from larc.language.words import Speller, Word, speller_for

MAX_SENTENCE_LENGTH = 1_000
MAX_PROGRAM_LENGTH = 50_000
_MAX_THINGS = 50
_MAX_STEPS = 300  # a phrase that a program uses twice counts twice
_COUNTABLE = ("with", "supporting", "below", "above", "beside", "near", "around")


class Referent(NamedTuple):
    """A thing that the sentence speaks of, and the step that picks it out."""

    step: Program
    spans: tuple[Span, ...]


class Reading(NamedTuple):
    program: Program
    referents: tuple[Referent, ...] = ()  # the target first
    sources: tuple[tuple[Program, Span], ...] = ()  # the words behind each quality and relation
    unused: tuple[Span, ...] = ()
    rooms: tuple[Span, ...] = ()  # phrases for the room itself


def parse(text: str) -> Program:
    """The program for an English sentence. Text in the program syntax is read as it stands."""
    return read(as_text(text)).program


def as_text(text: object) -> str:
    if not isinstance(text, str):
        raise LarcError(f"the sentence must be text, not {type(text).__name__}")
    return str(text)


def checked_sentence(text: str) -> str:
    if len(as_text(text)) > MAX_SENTENCE_LENGTH:
        raise LarcError(f"the sentence is over the limit of {MAX_SENTENCE_LENGTH:,} characters")
    if not text.strip():
        raise LarcError("the sentence is empty")
    return text


def read(text: str, speller: Speller | None = None) -> Reading:
    if looks_like_program(text[:200]):
        if len(text) > MAX_PROGRAM_LENGTH:
            raise LarcError(f"the program is over the limit of {MAX_PROGRAM_LENGTH:,} characters")
        return Reading(read_program(text))
    speller = speller or speller_for()
    words = speller.words(checked_sentence(text))
    _require_english(words)
    discourse = link(chunk(words), speller)
    if discourse.target is None:
        raise LarcError(f"the sentence names no object: {text[:80]!r}")
    if len(discourse.mentions) > _MAX_THINGS:
        raise LarcError(f"the sentence speaks of more than {_MAX_THINGS} things")
    return _Compiler(discourse, speller.ternary).run()


def nouns_first(program: Program) -> Program:
    """The same meaning, with a noun as the first filter on `scene()`. People write `filter(scene(), red)` too."""
    words, step = list[str](), program
    while isinstance(step, Filter) and not step.view:
        words, step = [step.concept, *words], step.source
    if isinstance(step, Noun):
        words, step = [step.name, *words], Everything()
        if _is_quality(words[0]):
            noun = next((word for word in words if not _is_quality(word)), ANY_OBJECT)
            words = [noun, *(word for word in words if word != noun)]
    return reduce(filtered, words, step.map_inputs(nouns_first))


def _is_quality(concept: str) -> bool:
    return lexicon.ROLES.get(concept) is Role.QUALITY and concept not in lexicon.ALSO_NOUNS


def _require_english(words: list[Word]) -> None:
    unknown = [word.text for word in words if word.role is Role.UNKNOWN and not word.text.isdigit()]
    if not unknown:
        return
    foreign = sum(word in lexicon.FOREIGN_WORDS or not _is_latin(word) for word in unknown)
    english = sum(word.role is not Role.UNKNOWN and word.text.isalpha() for word in words)
    if foreign > english or (foreign and foreign == english < len(unknown)) or len(unknown) >= 4 + 4 * english:
        raise LarcError("the sentence does not look like English, the only language that larc reads")


def _is_latin(word: str) -> bool:
    return word.isascii() or unicodedata.name(word[0], "").startswith("LATIN")


class _Compiler:
    """Unfolds the mentions' links into a tree, outwards from the target."""

    def __init__(self, discourse: Discourse, ternary: frozenset[str]) -> None:
        self.discourse, self.ternary = discourse, ternary
        self.unlinked = list(discourse.links)
        self.steps: dict[Mention, Program] = {}
        self.open: set[Mention] = set()
        self.sources: list[tuple[Program, Span]] = []
        self.unused = list(discourse.unused)
        self.view: Program | None = None

    def run(self) -> Reading:
        found = self.discourse
        assert found.target
        self.open.add(found.target)
        if found.view:
            faced = self._describe(found.view)
            self.view = SeenFrom(faced) if found.stands_at_view else faced
        program = self._describe(found.target)
        sources = tuple(self.sources)
        self.unused += [left.said.span for left in self.unlinked]
        mentions = dict.fromkeys([found.target, *found.mentions])
        referents = [Referent(self._describe(mention), tuple(mention.spans)) for mention in mentions]
        return Reading(program, tuple(referents), sources, tuple(self.unused), tuple(found.rooms))

    def _describe(self, mention: Mention) -> Program:
        if mention in self.steps:
            return self.steps[mention]
        self.open.add(mention)
        step: Program = Noun(mention.noun or ANY_OBJECT)
        for alternative in self._closed(mention.alternatives):
            step = self._add(Either(step, self._describe(alternative)), alternative.spans[0])
        qualities = {
            said.predicate._replace(word=quality_name(said.predicate.phrase)): said for said in mention.qualities
        }
        # "The leftmost black chair by the wall" ranks the black chairs by the wall.
        ranking = [said for said in qualities.values() if _ranks(said.predicate)]
        for said in qualities.values():
            if said not in ranking:
                step = self._qualify(step, said, mention)
        before: dict[Link | None, Program] = {}
        for held, (said, anchors) in sorted(
            self._links_of(mention).items(), key=lambda item: item[1][0].predicate.compares
        ):
            before[held] = before.get(held.instead_of, step)
            related = self._relate(before[held], said, anchors, mention)
            step = related if before[held] is step else self._add(Either(step, related), said.span)
        for other in self._closed(mention.excluded):
            step = self._add(Exclude(step, self._describe(other)), other.spans[0])
        for said in ranking:
            step = self._qualify(step, said, mention)
        self.open.discard(mention)
        self.steps[mention] = step
        return step

    def _closed(self, mentions: Iterable[Mention]) -> list[Mention]:
        return [mention for mention in mentions if mention not in self.open]

    def _links_of(self, mention: Mention) -> dict[Link, tuple[Said, list[Mention]]]:
        """The mention's own links, and those that point at it, turned round."""
        taken: dict[Link, tuple[Said, list[Mention]]] = {}
        is_target = mention is self.discourse.target
        for held in self.unlinked:
            said, subject = held.said, held.subject
            if subject is mention and self._closed(held.anchors) == held.anchors:
                taken[held] = said, held.anchors
            elif subject and mention in held.anchors and self._is_free(subject, is_target):
                name = lexicon.CONVERSES.get(said.predicate.word, said.predicate.word)
                taken[held] = said._replace(predicate=Predicate(name, said.predicate.negated)), [subject]
        self.unlinked = [held for held in self.unlinked if held not in taken]
        once = {(said.predicate, *anchors): held for held, (said, anchors) in taken.items()}
        return {held: taken[held] for held in once.values()}

    def _is_free(self, subject: Mention, for_target: bool) -> bool:
        """Whether a link's subject may serve as the anchor of the link turned round."""
        is_anchor = any(subject in held.anchors for held in self.discourse.links)
        return subject not in self.open and (for_target or not is_anchor)

    def _qualify(self, step: Program, said: Said, mention: Mention) -> Program:
        if (
            self.view
            and mention is self.discourse.target
            and quality_name(said.predicate.phrase) in lexicon.SEEN_FROM_A_SIDE
        ):
            return self._add(Filter(step, said.predicate, self.view), said.span)
        return self._add(Filter(step, said.predicate), said.span)

    def _relate(self, step: Program, said: Said, anchors: list[Mention], mention: Mention) -> Program:
        predicate, inputs = said.predicate, [self._describe(anchor) for anchor in anchors]
        if predicate.word in self.ternary and (predicate.word != "middle" or len(anchors) == 2 or anchors[0].plural):
            name = ternary_name(predicate.word) if predicate.word == "middle" else predicate.word
            related = Relate(step, predicate._replace(word=name), inputs[0], inputs[-1])
        elif (
            self.view
            and predicate.word in lexicon.DIRECTIONS
            and mention is self.discourse.target
            and predicate.owner != "own"
        ):
            related = Relate(step, predicate, inputs[0], view=self.view)
        else:
            counted = anchors[0].count if predicate.word in _COUNTABLE and anchors[0].count > 0 else 0
            related = Relate(step, predicate._replace(count=counted), inputs[0])
        return self._add(related, said.span)

    def _add(self, step: Program, span: Span) -> Program:
        if len(self.sources) > 4 and next(islice(step.steps(), _MAX_STEPS, None), None):
            raise LarcError(f"the sentence needs more than {_MAX_STEPS} steps; say it more simply")
        self.sources.append((step, span))
        return step


def _ranks(predicate: Predicate) -> bool:
    return predicate.compares or quality_name(predicate.phrase) in ("left", "right", "middle", "room middle", "corner")
