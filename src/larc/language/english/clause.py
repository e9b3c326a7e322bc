"""The state of the clause being read, and the ways in which it adds to the discourse."""

from larc.language import lexicon
from larc.language.english.chunks import Chunk, says_other
from larc.language.english.discourse import Discourse, Link, Mention, Said, Span, repeats
from larc.language.lexicon import Role
from larc.language.names import relation_name
from larc.language.program.conditions import Addressee, Distance, Speaker
from larc.language.program.nodes import Program
from larc.language.program.predicate import Predicate
from larc.language.words import Speller, Word

VERBS = (Role.COPULA, Role.HAS)
GAZE = "in view"  # the relation of "the one that I am looking at"
_SOURCES = {"from": "at", "off": "on"}  # where a thing is to be taken from
NO_CHUNK = Chunk(Role.STOP, "", 0, 0)
SPEAKER, ADDRESSEE = Mention("", fixed=Speaker()), Mention("", fixed=Addressee())


class Clause:
    """A clause has a subject; what follows attaches to it or to the latest thing."""

    def __init__(self, speller: Speller) -> None:
        self.names, self.ternary = speller.names, speller.ternary
        self.speller, self.found = speller, Discourse()
        self.subject: Mention | None = None
        self.host: Mention | None = None  # what the next quality or relation describes
        self.latest: Mention | None = None
        self.relation: Chunk | None = None  # waiting for its anchor
        self.last_link: Link | None = None
        self.either: Link | None = None  # the link before "or"
        self.early: list[Said] = []  # qualities waiting for their subject
        self.cue: Role | None = None  # the last word that tells what the next thing is
        self.before_copula: Role | None = None
        self.viewing: Role | None = None  # FACING or STANDING, while the viewpoint is awaited
        self.viewed: Mention | None = None  # the last thing to be faced or looked at
        self.part: Chunk | None = None  # the last part that something was said to have
        self.is_placing = False  # the viewpoint that is awaited is where the viewer is
        self.is_list = False  # "and" brings in a thing, so commas may too
        self.opens_loosely = False  # the target so far was brought in with "a", in the sentence in hand
        self.negated = False
        self.negation: Span | None = None  # the word that negates
        self.denied: Mention | None = None  # what the last thing said was about, if it was negated
        self.excepting = False  # the things in hand are those that "except" leaves out
        self.waiting: Said | None = None  # for the anchor of the next relation, as "2 m" does in "2 m behind"
        self.rank: Word | None = None
        self.chunks: list[Chunk] = []  # the whole sentence's
        self.passed: Chunk | None = None  # the last copula, or verb that only links
        self.after = self.before = NO_CHUNK  # the chunks on either side

    def reference(self) -> Mention | None:
        """What a relation with no anchor relates the host to."""
        if (held := self.last_link) and held.said.predicate.word == "with" and self.host in held.anchors:
            return held.subject
        is_aside = self.host is self.subject and self.host not in (None, self.found.target, self.found.view)
        return self.found.target if is_aside else None

    def lacks_second_anchor(self, held: Link) -> bool:
        return held.said.predicate.word in self.ternary and len(held.anchors) == 1

    def drop_relation(self) -> None:
        chunk, self.relation = self.relation, None
        if chunk is None:
            return
        if chunk.role is not Role.RELATION:
            if chunk.text in ("on", "in") and self.before is chunk and (reference := self.reference()):
                self.add_link(self.host, chunk, reference)  # "the desk that the lamp is on"
            elif chunk.text in ("on", "off") and self.before is chunk and self._follows_verb(chunk):
                self.describe(self.host, chunk.text, (chunk.start, chunk.end))  # "whichever lamp was left on"
        elif chunk.step:
            self.found.unused.append((chunk.start, chunk.end))
            self.negated = False
        elif reference := self.reference():
            self.add_link(self.host, chunk, reference)
        elif chunk.text == "ahead" and self.host:
            self.add_link(self.host, chunk, SPEAKER)
        elif self.host is None and self.found.target:
            self.add_link(None, chunk, self.found.target)
        else:
            self.describe(self.host, chunk.text, (chunk.start, chunk.end))

    def _follows_verb(self, chunk: Chunk) -> bool:
        is_last_named = self.host is not None and self.host is self.latest
        return (
            is_last_named
            and self.cue is not Role.PERSON
            and self.passed is not None
            and self.passed.end + 1 == chunk.start
        )

    def describe(self, mention: Mention | None, word: str, span: Span, owner: str = "") -> None:
        said = self.say(mention, word, span, owner)
        if mention and self.cue is Role.OR and mention.qualities:
            earlier = mention.qualities.pop()
            both = earlier.predicate._replace(alternatives=(*earlier.predicate.alternatives, word))
            said, self.cue = Said(both, (earlier.span[0], span[1])), None
        (mention.qualities if mention else self.early).append(said)

    def say(self, subject: Mention | None, name: str, span: Span, owner: str = "", step: Program | None = None) -> Said:
        """What is said of the subject, with the negation and the ordinal that were waiting for it."""
        rank = lexicon.ORDINALS[self.rank.text] if self.rank and _can_be_ranked(name) else 0
        has_frame = owner in ("own", "my", "your") and name in lexicon.DIRECTIONS
        predicate = Predicate(name, self.negated, max(rank, 1), owner if has_frame else "")
        start, end = span
        if self.negated and self.negation is not None:
            start, end, self.negation = min(start, self.negation[0]), max(end, self.negation[1]), None
        if rank and self.rank:
            start = min(start, self.rank.start)
        self.denied = subject if self.negated else None
        self.negated, self.rank = False, None if rank else self.rank
        return Said(predicate, (start, end), step)

    def add_condition(self, subject: Mention | None, step: Program, span: Span) -> Link:
        """Say of the subject a step that has no anchor."""
        added = Link(subject, self.say(subject, "", span, step=step), [], self.either)
        self.found.links.append(added)
        self.either = None
        return added

    def settle_waiting(self, anchor: Mention = SPEAKER) -> None:
        """Give what is waiting its anchor. With none, "2 m away" is from the speaker."""
        said, self.waiting = self.waiting, None
        if said and (said.step or anchor is not SPEAKER) and anchor is not self.host:
            self.found.links.append(Link(self.host, said, [anchor]))

    def add_link(self, subject: Mention | None, chunk: Chunk, anchor: Mention) -> None:
        name = link_name(chunk)
        self.settle_waiting(anchor)
        if chunk.step:
            name = "near" if isinstance(chunk.step, Distance) else "on"
        elif self.rank and name in ("near", "far") and chunk.text != "to":
            name = "closest" if name == "near" or chunk.text == "away" else "farthest"  # "the third away from"
        elif self.found.is_request:
            name = _SOURCES.get(chunk.text, name)
        added = Link(subject, self.say(subject, name, (chunk.start, chunk.end), chunk.determiner, chunk.step), [anchor])
        added.instead_of, self.either = self.either, None
        if subject is anchor:
            return
        # "with a lamp on it" is one link, not two.
        for vague in self.found.links:
            if vague.said.predicate.word == "with" and vague.subject is anchor and vague.anchors == [subject]:
                predicate = added.said.predicate._replace(negated=vague.said.predicate.negated)
                added.said = added.said._replace(predicate=predicate)
                if predicate.negated:
                    added.said = added.said._replace(span=(vague.said.span[0], chunk.end))
                self.found.heard.append(vague.said.span)
                self.found.links.remove(vague)
                self.host = anchor
                break
        self.found.links.append(added)
        self.last_link = added

    def begin(self, subject: Mention) -> None:
        """The clause's subject has come: give it what was said before it."""
        target = self.found.target
        for said in self.early:
            if target and subject is not target and said.predicate.word in lexicon.PLACES:
                name = relation_name(said.predicate.word)
                self.found.links.append(Link(subject, said._replace(predicate=Predicate(name)), [target]))
            else:
                subject.qualities.append(said)
        for waiting in self.found.links:
            waiting.subject = waiting.subject or subject
        self.early = []
        self.subject = self.host = self.latest = subject
        self.last_link = self.cue = None

    def mention(
        self, chunk: Chunk, host: Mention | None, is_anchor: bool = False, besides: Mention | None = None
    ) -> Mention:
        """The earlier mention that a chunk repeats, or a new one."""
        found = self.found
        if chunk.text and chunk.determiner in ("the", "this", "that", "these", "those") and not says_other(chunk):
            for earlier in (found.view, *found.mentions):
                if earlier is None or earlier is host or earlier is besides or not repeats(chunk.text, earlier.noun):
                    continue
                said = {word.text for word in (*chunk.modifiers, *chunk.tags)}
                if said <= {quality.predicate.word for quality in earlier.qualities} or not (
                    is_anchor or earlier.qualities
                ):
                    return self.absorb(earlier, chunk)
        borrowed = host or found.target
        noun = chunk.text or (borrowed.noun if borrowed and not _is_of_any_kind(chunk) else "")
        return self.absorb(self.new(Mention(noun, count=chunk.count)), chunk)

    def new(self, mention: Mention) -> Mention:
        self.found.mentions.append(mention)
        return mention

    def absorb(self, mention: Mention, chunk: Chunk, keep_qualities: bool = True, is_named: bool = True) -> Mention:
        if is_named:
            mention.spans.append((chunk.start, chunk.end))
            self.found.heard.append((chunk.noun_start or chunk.start, chunk.end))
            _count_in(mention, chunk)
        outer = self.negated, self.negation, self.either
        self.negated, self.either = False, None
        for tag in chunk.tags if keep_qualities else ():
            if tag.step:
                self.add_condition(mention, tag.step, (tag.start, tag.end))
            else:
                self.found.unused.append((tag.start, tag.end))
        for word in chunk.modifiers if keep_qualities else ():
            if word.role is Role.ORDINAL:
                self.rank = word
            elif word.role is Role.OR and self.denied is mention:
                self.negated = True
            elif word.role is Role.OR:
                self.cue = Role.OR
            elif word.role is Role.NOT:
                self.negated, self.negation = True, (word.start, word.end)
            elif word.text in ("hand", "side", "most") and word is not chunk.modifiers[0]:  # "the left hand wall"
                self.found.heard.append((word.start, word.end))
            elif lexicon.QUALITIES.get(word.text) != "other" and word.text not in lexicon.PLACE_TAILS:
                self.describe(mention, word.text, (word.start, word.end))
            elif word.text in ("other", "another"):  # which has had its effect: the mention is a new one
                self.found.heard.append((word.start, word.end))
        self.negated, self.negation, self.either = outer
        if self.after.text in ("to", "from") and mention.qualities and chunk.modifiers:
            nearness = mention.qualities[-1]
            if nearness.predicate.word in lexicon.RELATIONS:  # "the closest chair to the door"
                mention.qualities.pop()
                self.relation = Chunk(Role.RELATION, nearness.predicate.word, *nearness.span)
                if nearness.predicate.rank > 1:
                    self.rank = Word(lexicon.ORDINAL_NAMES[nearness.predicate.rank - 1], Role.ORDINAL, *nearness.span)
        self.latest = mention
        return mention


def _is_of_any_kind(chunk: Chunk) -> bool:
    """As "something" and "the green thing" are, and "the green one" is not."""
    return chunk.determiner == "any" or (bool(chunk.modifiers) and not (chunk.says_one or says_other(chunk)))


def _count_in(mention: Mention, chunk: Chunk) -> None:
    mention.quantifier = mention.quantifier if chunk.quantifier in ("", "a") and mention.spans[1:] else chunk.quantifier
    mention.is_single |= chunk.is_single or (not chunk.is_plural and chunk.quantifier != "all" and chunk.count < 2)
    mention.is_plural |= chunk.is_plural and not chunk.text
    mention.borrows_noun |= not chunk.text and chunk.determiner != "any"
    mention.says_one |= chunk.says_one
    mention.is_definite |= not chunk.quantifier


def link_name(chunk: Chunk) -> str:
    if chunk.text == GAZE:
        return "ahead"
    if chunk.role is Role.PLACE:
        return relation_name(chunk.text)
    return (lexicon.PREPOSITIONS if chunk.role is Role.PREPOSITION else lexicon.RELATIONS).get(chunk.text, chunk.text)


def _can_be_ranked(name: str) -> bool:
    return name in lexicon.DIRECTIONS or name in ("top", "bottom", "end") or name.endswith(("est", "most"))
