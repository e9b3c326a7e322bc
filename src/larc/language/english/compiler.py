"""From a discourse to a program."""

from collections.abc import Iterable
from functools import reduce
from itertools import islice

from msgspec.structs import replace

from larc.errors import LarcError
from larc.language import lexicon
from larc.language.english.discourse import Bound, Discourse, Link, Mention, Said, Span
from larc.language.english.reading import Reading, Referent
from larc.language.english.sets import quantified
from larc.language.names import quality_name, relation_name, ternary_name
from larc.language.program.conditions import (
    COMPARATIVES,
    Addressee,
    Both,
    ByRegion,
    Compared,
    Comparison,
    Distance,
    Level,
    Measure,
    Speaker,
    Tagged,
)
from larc.language.program.nodes import Either, Exclude, Filter, Noun, Program, Relate, SeenFrom
from larc.language.program.predicate import Predicate
from larc.language.taxonomy import ANY_OBJECT

_MAX_STEPS = 300  # a phrase that a program uses twice counts twice
_MAX_COUNT = 10  # that a predicate can hold
_COUNTABLE = ("with", "supporting", "below", "above", "beside", "near", "around")
_OPPOSITES: dict[Comparison, Comparison] = {"under": "over", "over": "under"}
_PEOPLE: dict[str, Program] = {"my": Speaker(), "your": Addressee()}

_Links = dict[Link, tuple[Said, list[Mention]]]  # each as it is said of one mention, with its anchors


def compile_discourse(discourse: Discourse, ternary: frozenset[str]) -> Reading:
    """`ternary` are the relations that take two anchors."""
    return _Compiler(discourse, ternary).run()


class _Compiler:
    """Unfolds the mentions' links into a tree, outwards from the target."""

    def __init__(self, discourse: Discourse, ternary: frozenset[str]) -> None:
        self.discourse, self.ternary = discourse, ternary
        self.unlinked = list(discourse.links)
        self.steps: dict[Mention, Program] = {}
        self.open: set[Mention] = set()
        self.sources: list[tuple[Program, Span]] = []
        self.unused = list(discourse.unused)
        self.repeated: list[Span] = []  # what was said twice, and has one step
        self.bounds = list(discourse.bounds)  # those that no step holds yet
        self.view: Program | None = None

    def run(self) -> Reading:
        found = self.discourse
        assert found.target
        self.open.update([found.target, *found.further_targets])
        if found.view:
            faced = self._describe(found.view)
            self.view = SeenFrom(faced) if found.stands_at_view else faced
        program = reduce(Both, map(self._wanted, [found.target, *found.further_targets]))
        sources = tuple(self.sources)  # what is described from here on is not in the program
        found.heard += self.repeated
        self.unused += [left.said.span for left in self.unlinked] + [bound.span for bound in self.bounds]
        mentions = dict.fromkeys([found.target, *found.mentions])
        self.unused += [span for mention in mentions if mention not in self.steps for span in mention.spans[:1]]
        referents = [Referent(self._describe(mention), tuple(mention.spans)) for mention in mentions]
        if not found.further_targets:
            referents[0] = Referent(program, referents[0].spans)
        return Reading(program, tuple(referents), sources, tuple(self.unused), tuple(found.rooms))

    def _wanted(self, mention: Mention) -> Program:
        step = self._describe(mention)
        whole = step if mention.fixed else quantified(step, mention, self.discourse.is_request)
        return step if whole is step else self._add(whole, mention.span)

    def _describe(self, mention: Mention) -> Program:
        if mention.fixed:
            self.steps[mention] = mention.fixed
        if mention in self.steps:
            return self.steps[mention]
        self.open.add(mention)
        step: Program = Noun(mention.noun or ANY_OBJECT)
        links = self._links_of(mention) if self.unlinked else {}
        qualities = self._qualities_of(mention, links) if mention.qualities or self.view else []
        if mention.alternatives:
            step = self._with_alternatives(step, mention, qualities, links)
        # "The leftmost black chair by the wall" ranks the black chairs by the wall.
        ranking = [said for said in qualities if _ranks(said.predicate)]
        for said in qualities:
            if said not in ranking:
                step = self._qualify(step, said, mention)
        if links or mention.excluded:
            step = self._with_links(step, mention, links)
        for said in ranking:
            step = self._qualify(step, said, mention)
        self.open.discard(mention)
        self.steps[mention] = step
        return step

    def _with_alternatives(self, step: Program, mention: Mention, qualities: list[Said], links: _Links) -> Program:
        """In "the red mug or the blue one", what comes before "or" is said of the first alone, and leaves the lists."""
        for alternative in self._closed(mention.alternatives):
            start = alternative.span[0]
            if alternative.qualities or any(held.subject is alternative for held in self.discourse.links):
                for said in [said for said in qualities if said.span[1] <= start]:
                    qualities.remove(said)
                    step = self._qualify(step, said, mention)
                for held in [held for held in links if held.said.span[1] <= start and not held.anchors]:
                    step = self._relate(step, *links.pop(held), mention)
            step = self._add(Either(step, self._describe(alternative)), alternative.span)
        return step

    def _with_links(self, step: Program, mention: Mention, links: _Links) -> Program:
        """What is left out goes before what compares: "the closest to the door, except the red one"."""
        before: dict[Link | None, Program] = {}
        comparing = [held for held, (said, _) in links.items() if said.predicate.compares]
        for compares in (False, True):
            for held, (said, anchors) in links.items():
                if (held in comparing) is compares:
                    before[held] = before.get(held.instead_of, step)
                    related = self._relate(before[held], said, anchors, mention)
                    step = related if before[held] is step else self._add(Either(step, related), said.span)
            for other in self._closed(mention.excluded) if mention.excluded and not compares else ():
                step = self._add(Exclude(step, self._describe(other)), other.excluded_at or other.span)
        return step

    def _qualities_of(self, mention: Mention, links: _Links) -> list[Said]:
        """Each quality once. Where the sentence gives a view, "closest to you" is one too, and leaves `links`."""
        said_of = list(mention.qualities)
        for held, (said, anchors) in list(links.items()) if self.view else ():
            if anchors and anchors[0].fixed and not said.step:
                said_of.append(links.pop(held)[0])
        if len(said_of) == 1:
            return said_of
        qualities = {said.predicate._replace(word=quality_name(said.predicate.phrase)): said for said in said_of}
        if len(qualities) < len(said_of):
            self.repeated += [said.span for said in said_of]
        return list(qualities.values())

    def _closed(self, mentions: Iterable[Mention]) -> list[Mention]:
        return [mention for mention in mentions if mention not in self.open]

    def _links_of(self, mention: Mention) -> _Links:
        """The mention's own links, and those that point at it, turned round."""
        taken: _Links = {}
        is_target = mention is self.discourse.target
        for held in self.unlinked:
            said, subject = held.said, held.subject
            if subject is mention and self.open.isdisjoint(held.anchors):
                taken[held] = said, held.anchors
            elif subject and mention in held.anchors and self._is_free(subject, is_target):
                name = lexicon.CONVERSES.get(said.predicate.word, said.predicate.word)
                step: Program | None = said.step if isinstance(said.step, Distance) else None
                if isinstance(said.step, Compared):
                    word = said.step.predicate.word
                    step = replace(said.step, predicate=said.step.predicate._replace(word=COMPARATIVES.get(word, word)))
                taken[held] = Said(Predicate(name, said.predicate.negated), said.span, step), [subject]
        if taken:
            self.unlinked = [held for held in self.unlinked if held not in taken]
        if len(taken) < 2:
            return taken
        once = {(said.predicate, said.step, *anchors): held for held, (said, anchors) in taken.items()}
        if len(once) < len(taken):
            self.repeated += [held.said.span for held in taken]
        return {held: taken[held] for held in once.values()}

    def _is_free(self, subject: Mention, for_target: bool) -> bool:
        """Whether a link's subject may serve as the anchor of the link turned round."""
        is_anchor = any(subject in held.anchors for held in self.discourse.links)
        return subject not in self.open and (for_target or not is_anchor)

    def _qualify(self, step: Program, said: Said, mention: Mention) -> Program:
        nearness = lexicon.RELATIONS.get(said.predicate.word, "")
        if isinstance(self.view, SeenFrom) and mention is self.discourse.target and nearness in lexicon.SUPERLATIVES:
            return self._add(Relate(step, said.predicate._replace(word=nearness), self.view.source), said.span)
        if (
            self.view
            and mention is self.discourse.target
            and quality_name(said.predicate.phrase) in lexicon.SEEN_FROM_A_SIDE
        ):
            return self._add(Filter(step, said.predicate, self.view), said.span)
        if not self.view and said.predicate.owner in _PEOPLE and said.predicate.rank == 1:
            side = said.predicate._replace(word=relation_name(said.predicate.word), owner="")
            return self._add(Relate(step, side, _PEOPLE[said.predicate.owner]), said.span)
        return self._add(Filter(step, said.predicate), said.span)

    def _condition(self, source: Program, said: Said, anchors: list[Mention]) -> Program:
        """A step that was read as a whole, over its inputs."""
        step, negated = said.step, said.predicate.negated
        if isinstance(step, Tagged):
            return replace(step, source=source, negated=negated)
        if isinstance(step, Compared):
            predicate = step.predicate._replace(negated=negated != step.predicate.negated)
            return Compared(source, predicate, self._describe(anchors[0]))
        if isinstance(step, Filter | Relate | ByRegion):
            return replace(step, source=source, predicate=step.predicate._replace(negated=negated))
        assert isinstance(step, Measure | Distance | Level)
        step = replace(step, source=source)
        if not isinstance(step, Measure):
            stance = self.discourse.stance
            is_placed = anchors[0].fixed and stance and stance not in self.open
            step = replace(step, anchor=self._describe(stance if stance and is_placed else anchors[0]))
        if negated and not isinstance(step, Level) and step.amount.comparison in _OPPOSITES:
            return replace(step, amount=step.amount._replace(comparison=_OPPOSITES[step.amount.comparison]))
        return Exclude(source, step) if negated else step

    def _relate(self, step: Program, said: Said, anchors: list[Mention], mention: Mention) -> Program:
        if said.step:
            return self._add(self._condition(step, said, anchors), said.span)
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
        elif predicate.word in (*_COUNTABLE, "at") and (bound := self._bound_on(anchors[0])):
            related = Relate(step, predicate._replace(bound=bound.word, count=bound.number), inputs[0])
            return self._add(related, (min(said.span[0], bound.span[0]), max(said.span[1], bound.span[1])))
        else:
            counted = anchors[0].count if predicate.word in _COUNTABLE and 0 < anchors[0].count <= _MAX_COUNT else 0
            related = Relate(step, predicate._replace(count=counted) if counted else predicate, inputs[0])
        return self._add(related, said.span)

    def _bound_on(self, anchor: Mention) -> Bound | None:
        bound = next((its for its in self.bounds if its.word and 0 <= anchor.span[0] - its.span[1] <= 1), None)
        if bound:
            self.bounds.remove(bound)
        return bound

    def _add(self, step: Program, span: Span) -> Program:
        if len(self.sources) > 4 and next(islice(step.steps(), _MAX_STEPS, None), None):
            raise LarcError(f"the sentence needs more than {_MAX_STEPS} steps; say it more simply")
        self.sources.append((step, span))
        return step


def _ranks(predicate: Predicate) -> bool:
    return predicate.compares or quality_name(predicate.phrase) in ("left", "right", "middle", "room middle", "corner")
