"""From chunks to mentions: which things a sentence speaks of, how they are linked, and which one is meant."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import NamedTuple

from larc.language import lexicon
from larc.language.chunks import Chunk
from larc.language.lexicon import Role
from larc.language.senses import Sense
from larc.language.words import Word, singular

Span = tuple[int, int]
_CLAUSE_ENDS = (Role.STOP, Role.COMMA, Role.AND, Role.COPULA, Role.THERE)
_TAILS = ("machine", "unit", "closet", "can", "top")  # "the trash" for "the trash can"
_VERBS = (Role.COPULA, Role.HAS)


class Said(NamedTuple):
    """A quality or a relation, and where the sentence says it."""

    sense: Sense
    span: Span


@dataclass(eq=False, slots=True)
class Mention:
    noun: str
    spans: list[Span] = field(default_factory=list)
    qualities: list[Said] = field(default_factory=list)
    count: int = 0
    alternatives: list[Mention] = field(default_factory=list)  # "or the ..."
    excluded: list[Mention] = field(default_factory=list)  # "not the ..."

    @property
    def plural(self) -> bool:
        return self.count not in (0, 1) or singular(self.noun) != self.noun


@dataclass(eq=False, slots=True)
class Link:
    subject: Mention | None  # None until the subject comes: "by the door is a chair"
    said: Said
    anchors: list[Mention]
    instead_of: Link | None = None  # "on the desk or under the bed"


@dataclass(slots=True)
class Discourse:
    target: Mention | None = None
    view: Mention | None = None  # what the viewer faces
    stands_at_view: bool = False
    mentions: list[Mention] = field(default_factory=list)
    links: list[Link] = field(default_factory=list)
    unused: list[Span] = field(default_factory=list)
    rooms: list[Span] = field(default_factory=list)  # "the room", "the kitchen"


def link(chunks: list[Chunk], names: frozenset[str]) -> Discourse:
    return _Linker(chunks, names).run()


class _Linker:
    """One pass from left to right. A clause has a subject; what follows attaches to it or to the latest thing."""

    def __init__(self, chunks: list[Chunk], names: frozenset[str]) -> None:
        self.chunks = [*chunks, Chunk(Role.STOP, "", 0, 0), Chunk(Role.STOP, "", 0, 0)]
        self.names = names
        self.found = Discourse()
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
        self.opens_loosely = False  # the target so far was brought in with "a", in the sentence in hand
        self.negated = False
        self.rank: Word | None = None
        self.after = self.before = self.chunks[-1]

    def run(self) -> Discourse:
        for index, chunk in enumerate(self.chunks[:-1]):
            self.after = self.chunks[index + 1]
            if chunk.role in _CLAUSE_ENDS and self.relation:
                self._drop_relation()
            if handler := _HANDLERS.get(chunk.role):
                handler(self, chunk)
            if chunk.role not in (Role.FILLER, Role.VERB):
                self.before = chunk
        self._settle_target()
        return self.found

    # Function words

    def _on_stop(self, chunk: Chunk) -> None:
        if self.rank:
            self.found.unused.append((self.rank.start, self.rank.end))
        if self.found.target and self.subject is None:
            self._begin(self.found.target)
        self.subject = self.host = self.last_link = self.cue = self.viewing = self.rank = self.either = None
        self.negated = self.opens_loosely = False

    def _on_pause(self, chunk: Chunk) -> None:
        self.negated = False
        if chunk.role is Role.COMMA and self.subject is self.found.view is not None:
            self.subject = self.last_link = None
        self.host, self.cue = self.subject, chunk.role

    def _on_or(self, chunk: Chunk) -> None:
        self.cue = Role.OR
        if self.last_link and self.after.role in (Role.PREPOSITION, Role.RELATION):
            self.host, self.either = self.last_link.subject, self.last_link

    def _on_copula(self, chunk: Chunk) -> None:
        if self.before.role is Role.PERSON or self.cue in (Role.COMMAND, Role.THERE):
            return
        if self.before.role is not Role.RELATIVE:
            self.host, self.last_link = self.subject, None
        self.cue, self.before_copula = Role.COPULA, self.before.role

    def _on_has(self, chunk: Chunk) -> None:
        if self.before.role is not Role.RELATIVE:
            self.host = self.subject
        self.relation = Chunk(Role.PREPOSITION, "with", chunk.start, chunk.end)

    def _on_relative(self, chunk: Chunk) -> None:
        if self.before.role is Role.THING and self.latest and self.latest.noun not in lexicon.BACKDROPS:
            self.host = self.latest

    def _on_opening(self, chunk: Chunk) -> None:
        """A command, or "there is"."""
        if self.subject not in (None, self.found.view) and Role.PERSON in (self.before.role, self.cue):
            return  # "the chair you want is ..."
        self.subject = self.host = self.relation = self.last_link = self.viewing = None
        self.cue = chunk.role

    def _on_not(self, chunk: Chunk) -> None:
        self.negated = True
        if self.before.role is Role.THING and chunk.text in ("not", "nor"):
            self.host = self.subject
        if chunk.text == "without":
            self.relation = Chunk(Role.PREPOSITION, "with", chunk.start, chunk.end)
        elif chunk.text == "nothing" and self.relation:
            self._on_thing(Chunk(Role.THING, "", chunk.start, chunk.end, "any"))

    def _on_ordinal(self, chunk: Chunk) -> None:
        self.rank = Word(chunk.text, chunk.role, chunk.start, chunk.end)

    def _on_number(self, chunk: Chunk) -> None:
        if self.before.role is Role.THING:  # "chair 3"
            self.found.unused.append((chunk.start, chunk.end))

    def _on_viewpoint(self, chunk: Chunk) -> None:
        about_viewer = self.subject in (None, self.found.view) or self.before.role is Role.PERSON
        about_viewer |= self.cue is Role.PERSON or chunk.text in ("seen", "viewed", "looking")
        if not about_viewer:
            if chunk.role is Role.FACING:
                self._on_relation(Chunk(Role.RELATION, "facing", chunk.start, chunk.end))
            return
        self.relation = None
        if chunk.role is Role.ENTERING and self.found.view is None:
            self.found.view, self.found.stands_at_view = Mention("door"), True
        self.viewing = Role.FACING if chunk.role is Role.FACING else Role.STANDING

    def _on_person(self, chunk: Chunk) -> None:
        if chunk.text == "i" and self.after.text == "am":
            return
        if self.relation:
            self._drop_relation()
        if self.cue is not Role.COMMAND:
            self.cue = Role.PERSON

    # Relations and qualities

    def _on_relation(self, chunk: Chunk) -> None:
        if self.viewing:
            if chunk.text == "from" or chunk.text == "away":
                self.viewing = Role.STANDING
            return
        if chunk.text == "from" and self.subject is None and self.relation is None and self.before.role is not Role.PLACE:
            self.viewing = Role.STANDING
            return
        held = self.relation
        if chunk.text == "than" and self.last_link and self.last_link.said.sense.base in lexicon.SUPERLATIVES:
            # "Closer to the door than to the window"
            opposite = "far" if self.last_link.said.sense.base == "closest" else "near"
            self.host, chunk = self.last_link.subject, Chunk(Role.RELATION, opposite, chunk.start, chunk.end)
        if held and held.role is Role.RELATION and chunk.role is Role.PREPOSITION:
            return
        if held and held.text == "facing" and chunk.text in ("toward", "towards"):
            return
        if held and chunk.text == "away" and held.role is Role.RELATION:
            return
        self.relation = chunk

    def _on_unknown(self, chunk: Chunk) -> None:
        """A new word just before a thing may be a relation that a model has been taught."""
        if self.host and self.relation is None and (self.after.role is Role.THING or self.after.text in ("of", "to")):
            self.relation = Chunk(Role.RELATION, chunk.text, chunk.start, chunk.end)
        else:
            self.found.unused.append((chunk.start, chunk.end))

    def _on_place(self, chunk: Chunk) -> None:
        held = self.relation
        if self.viewing:
            if chunk.text in ("front", "foot") and chunk.takes_anchor:
                self.viewing = Role.FACING
        elif held and lexicon.RELATIONS.get(held.text) in ("facing", "farthest", "far", "opposite"):
            # "Farthest from the end of the bed" is still about distance.
            if not chunk.takes_anchor:
                self.relation = None
                if held.text.startswith(("fa", "fu")) and held.text != "facing" and self.before.text != "from":
                    self._place_host(chunk)
                else:
                    self.found.unused.append((held.start, chunk.end))
        elif chunk.takes_anchor:
            self.relation = chunk
        else:
            self.relation = None
            self._place_host(chunk)

    def _place_host(self, chunk: Chunk) -> None:
        """A place with no anchor: "on the left", or "with a lamp on top"."""
        reference = self._reference()
        if reference and chunk.text not in ("corner", "middle", "center"):
            self._add_link(self.host, chunk, reference)
        elif chunk.text != "side":
            self._describe(self.host, chunk.text, (chunk.start, chunk.end), chunk.determiner)

    def _reference(self) -> Mention | None:
        """What a relation with no anchor relates the host to."""
        if (held := self.last_link) and held.said.sense.base == "with" and self.host in held.anchors:
            return held.subject
        is_aside = self.host is self.subject and self.host not in (None, self.found.target, self.found.view)
        return self.found.target if is_aside else None

    def _drop_relation(self) -> None:
        chunk, self.relation = self.relation, None
        if chunk is None or chunk.role is not Role.RELATION:
            return
        if reference := self._reference():
            self._add_link(self.host, chunk, reference)
        elif self.host is None and self.found.target:
            self._add_link(None, chunk, self.found.target)
        else:
            self._describe(self.host, chunk.text, (chunk.start, chunk.end))

    def _on_quality(self, chunk: Chunk) -> None:
        if self.relation and self.relation.role is Role.PREPOSITION:
            self.relation = None
        self._describe(self.host, chunk.text, (chunk.start, chunk.end))
        if self.after.text == "of":  # "the bigger of the two"
            self.cue = Role.QUALITY

    def _describe(self, mention: Mention | None, word: str, span: Span, owner: str = "") -> None:
        said = Said(self._sense(word, owner), span)
        if mention and self.cue is Role.OR and mention.qualities:
            earlier = mention.qualities.pop()
            both = earlier.sense._replace(base=f"{earlier.sense.base} or {word}")
            said, self.cue = Said(both, (earlier.span[0], span[1])), None
        (mention.qualities if mention else self.early).append(said)

    def _sense(self, base: str, owner: str = "") -> Sense:
        rank = lexicon.ORDINALS[self.rank.text] if self.rank and _can_be_ranked(base) else 0
        has_frame = owner in ("own", "my", "your") and base in lexicon.DIRECTIONS
        sense = Sense(base, self.negated, max(rank, 1), owner if has_frame else "")
        self.negated, self.rank = False, None if rank else self.rank
        return sense

    def _add_link(self, subject: Mention | None, chunk: Chunk, anchor: Mention) -> None:
        base = _relation_name(chunk)
        if self.rank and base in ("near", "far") and chunk.text != "to":
            base = "closest" if base == "near" else "farthest"
        added = Link(subject, Said(self._sense(base, chunk.determiner), (chunk.start, chunk.end)), [anchor])
        added.instead_of, self.either = self.either, None
        if subject is anchor:
            return
        # "with a lamp on it" is one link, not two.
        for vague in self.found.links:
            if vague.said.sense.base == "with" and vague.subject is anchor and vague.anchors == [subject]:
                added.said = added.said._replace(sense=added.said.sense._replace(negated=vague.said.sense.negated))
                self.found.links.remove(vague)
                self.host = anchor
                break
        self.found.links.append(added)
        self.last_link = added

    # Things

    def _on_pronoun(self, chunk: Chunk) -> None:
        found = self.found
        if self.viewing:
            self.viewing = None
            return
        if self.relation is None and self.before.role is Role.UNKNOWN:
            return
        if self.relation is None:
            found.target = found.target or self._new(Mention(""))
            meant: Mention | None = found.target
            self._begin(found.target)
        else:
            meant = self._reference() or found.target
            if self.host is found.view is not None:
                meant = found.view
            elif self.host is meant:
                others = (mention for mention in reversed(found.mentions) if mention is not meant)
                meant = found.view or next(others, None)
            if meant:
                self._add_link(self.host or self.subject, self.relation, meant)
                self.host = self.subject if self.host is not meant and self.subject else self.host
            self.relation = None
        if meant:
            meant.spans.append((chunk.start, chunk.end))

    def _on_thing(self, chunk: Chunk) -> None:
        relation, self.relation = self.relation, None
        cue, self.cue = self.cue, None
        head = singular(chunk.text.rpartition(" ")[2])
        is_abstract = head in lexicon.SPACES or head in lexicon.GROUPS or head in lexicon.PARTS
        held = self.last_link
        if relation and self.subject is None and (relation.text == "of" or cue is Role.COMMAND):
            relation = None
        if is_abstract and singular(chunk.text) not in self.names and chunk.text not in lexicon.COMPOUNDS:
            self._abstract(chunk, relation, head, cue)
        elif self.viewing:
            self._viewpoint(chunk)
        elif relation and relation.text in ("of", "than") and self.host and self._is_kind_of_host(chunk, cue):
            self.host.noun = self.host.noun or chunk.text  # "the bigger of the two bins"
            self._absorb(self.host, chunk, keep_qualities=relation.text == "of")
        elif relation and relation.text == "than":
            self.found.unused.append((relation.start, relation.end))
            self._mention(chunk, self.host, is_anchor=True)
        elif relation and self._ranks_among(chunk, relation):
            assert self.host
            self.host.noun = self.host.noun or chunk.text
            self._absorb(self.host, chunk)
            if relation.role is Role.PLACE:
                self._describe(self.host, relation.text, (relation.start, relation.end))
        elif relation:
            self._anchor(chunk, relation)
        elif cue is Role.OR and self.latest:
            self.latest.alternatives.append(self._mention(chunk, self.latest, is_anchor=True))
        elif cue in (Role.AND, Role.COMMA) and held and self._continues(held, chunk, cue):
            self._second_anchor(chunk, held)
        elif cue is Role.AND and self.subject is self.found.view is not None and self.after.role not in _VERBS:
            self._mention(chunk, None, is_anchor=True)  # "facing the sink and the mirror"
        elif self.negated and self.found.target:
            self.negated = False
            self.subject = self.host = self._mention(chunk, self.found.target, is_anchor=True)
            self.found.target.excluded.append(self.subject)
        elif cue is Role.COPULA and self.host and self.host is not self.found.view:
            self._predicate(chunk, self.host)
        else:
            self._subject(chunk, cue)

    def _is_kind_of_host(self, chunk: Chunk, cue: Role | None) -> bool:
        assert self.host
        return cue is Role.QUALITY or not self.host.noun or not chunk.text or _same_kind(chunk.text, self.host.noun)

    def _ranks_among(self, chunk: Chunk, relation: Chunk) -> bool:
        """Whether the thing is the set that the host is one of: "the middle of the three", "in the row of chairs"."""
        is_own_kind = self.host and chunk.text and (not self.host.noun or _same_kind(chunk.text, self.host.noun))
        if not is_own_kind or _says_other(chunk) or singular(chunk.text) == chunk.text:
            return False
        return relation.text == "in" or (relation.role is Role.PLACE and chunk.count > 2)

    def _continues(self, held: Link, chunk: Chunk, cue: Role) -> bool:
        """Whether "and the desk" is a further anchor, not the start of a clause."""
        if held.said.sense.base in ("between", "middle") and len(held.anchors) == 1:
            return cue is Role.AND
        return cue is Role.AND and self.after.role not in _VERBS and bool(chunk.determiner or chunk.count)

    def _abstract(self, chunk: Chunk, relation: Chunk | None, head: str, cue: Role | None) -> None:
        """The room, a group or a part: not an object, though its words may describe one."""
        if head in lexicon.ROOMS:
            self.found.rooms.append((chunk.start, chunk.end))
        if self.viewing:
            self.viewing = None if self.viewing is Role.FACING else self.viewing
        elif relation and relation.role is Role.PLACE and head not in lexicon.PARTS:
            self._describe(self.host, relation.text, (relation.start, relation.end))
        elif head in lexicon.PARTS and cue is Role.COPULA and relation is None and self.host:
            self._absorb(self.host, chunk)  # "it is a grey cylinder"
        elif head in ("color", "colour") and self.host:
            self._absorb(self.host, chunk, is_named=False)
        elif head not in lexicon.SPACES or chunk.modifiers or (relation and relation.role is Role.RELATION):
            self.found.unused.append((relation.start if relation else chunk.start, chunk.end))
            self.negated = False
            if relation is None and self.subject is None and self.found.target:
                self.subject = self.host = Mention("")  # "its legs are thin" says nothing of the target

    def _viewpoint(self, chunk: Chunk) -> None:
        found = self.found
        view = self._mention(chunk, found.target, is_anchor=True)
        if found.view is None or found.stands_at_view:
            found.view, found.stands_at_view = view, self.viewing is Role.STANDING
        self.subject = self.host = view
        self.viewing = None

    def _anchor(self, chunk: Chunk, relation: Chunk) -> None:
        rank, self.rank = self.rank, None
        anchor = self._mention(chunk, self.host, is_anchor=True)
        if chunk.determiner == "this" and self.opens_loosely and anchor not in (self.found.target, self.found.view):
            self.found.target, self.opens_loosely = anchor, False  # "there is a box in front of this cabinet"
        rank, self.rank = self.rank, rank  # the relation gets the ordinal before it, and the anchor its own
        self._add_link(self.host, relation, anchor)
        self.rank = rank or self.rank
        self._describe_next(anchor)

    def _second_anchor(self, chunk: Chunk, held: Link) -> None:
        anchor = self._mention(chunk, held.subject, is_anchor=True, besides=held.anchors[0])
        if held.said.sense.base in ("between", "middle") and len(held.anchors) == 1:
            held.anchors.append(anchor)
        else:
            self.last_link = Link(held.subject, held.said, [anchor])
            self.found.links.append(self.last_link)
        self.host = held.subject
        self._describe_next(anchor)

    def _describe_next(self, anchor: Mention) -> None:
        """What follows an anchor describes it, but "on the wall above the bed" is not about the wall."""
        is_backdrop = anchor.noun in lexicon.BACKDROPS and self.after.text != "with"
        if not is_backdrop and anchor not in (self.found.target, self.found.view):
            self.host = anchor

    def _predicate(self, chunk: Chunk, mention: Mention) -> None:
        """In "it is a black chair", the two are one thing."""
        if not mention.noun:
            mention.noun, mention.count = chunk.text, chunk.count
        elif chunk.text and not _same_kind(chunk.text, mention.noun):
            if chunk.determiner == "the" and self.before_copula is Role.PRONOUN and mention.plural:
                self._subject(chunk, Role.COMMAND)  # "there are two beds. it is the lamp between them"
                return
            self.found.unused.append((chunk.end - len(chunk.text), chunk.end))
        self._absorb(mention, chunk)

    def _subject(self, chunk: Chunk, cue: Role | None) -> None:
        found, target = self.found, self.found.target
        pointed_at = cue is Role.COMMAND or chunk.determiner == "this"
        if target is None or (not target.noun and chunk.text and self.subject in (None, found.view)):
            found.target = subject = target or self._new(Mention(""))
            subject.noun, subject.count = chunk.text, chunk.count
            found.unused += [(word.start, word.end) for word in chunk.modifiers if word.text == "other"]
            self.opens_loosely = target is None and (chunk.determiner in ("a", "an", "some", "") or cue is Role.THERE)
            self._absorb(subject, chunk)
        elif _says_other(chunk) and chunk.determiner == "the" and (pointed_at or not chunk.text):
            found.target = subject = self._mention(chunk, target, is_anchor=True)
            subject.excluded.append(target)
        elif not _says_other(chunk) and (not chunk.text or _same_kind(chunk.text, target.noun)):
            is_further = chunk.determiner in ("a", "an") and cue is not Role.COMMAND and not target.plural
            subject = self._mention(chunk, target, is_anchor=True) if is_further or chunk.count > 1 else target
            if subject is target:
                self._absorb(target, chunk)
        else:
            subject = self._mention(chunk, None)
            is_new = subject is found.mentions[-1]
            if cue is Role.COMMAND or (pointed_at and target.plural):
                found.target = subject
            elif pointed_at and is_new:  # "a sofa. this couch is ..."
                self._absorb(target, chunk)
                found.mentions.pop()
                subject = target
        self._begin(subject)

    def _begin(self, subject: Mention) -> None:
        """The clause's subject has come: give it what was said before it."""
        target = self.found.target
        for said in self.early:
            if target and subject is not target and said.sense.base in lexicon.PLACES:
                name = _relation_name(Chunk(Role.PLACE, said.sense.base, 0, 0))
                self.found.links.append(Link(subject, said._replace(sense=Sense(name)), [target]))
            else:
                subject.qualities.append(said)
        for waiting in self.found.links:
            waiting.subject = waiting.subject or subject
        self.early = []
        self.subject = self.host = self.latest = subject
        self.last_link = self.cue = None

    def _mention(
        self, chunk: Chunk, host: Mention | None, is_anchor: bool = False, besides: Mention | None = None
    ) -> Mention:
        """The earlier mention that a chunk repeats, or a new one."""
        found = self.found
        if chunk.text and chunk.determiner in ("the", "this", "that", "these", "those") and not _says_other(chunk):
            said = {word.text for word in chunk.modifiers}
            for earlier in (found.view, *found.mentions):
                if earlier is None or earlier is host or earlier is besides or not _repeats(chunk.text, earlier.noun):
                    continue
                if said <= {quality.sense.base for quality in earlier.qualities} or not (is_anchor or earlier.qualities):
                    return self._absorb(earlier, chunk)
        borrowed = host or found.target
        noun = chunk.text or (borrowed.noun if borrowed and chunk.determiner != "any" else "")
        return self._absorb(self._new(Mention(noun, count=chunk.count)), chunk)

    def _new(self, mention: Mention) -> Mention:
        self.found.mentions.append(mention)
        return mention

    def _absorb(self, mention: Mention, chunk: Chunk, keep_qualities: bool = True, is_named: bool = True) -> Mention:
        if is_named:
            mention.spans.append((chunk.start, chunk.end))
        negated, self.negated = self.negated, False
        for word in chunk.modifiers if keep_qualities else ():
            if word.role is Role.ORDINAL:
                self.rank = word
            elif word.role is Role.OR:
                self.cue = Role.OR
            elif word.role is Role.NOT:
                self.negated = True
            elif lexicon.QUALITIES.get(word.text) != "other" and word.text not in lexicon.PLACE_TAILS:
                self._describe(mention, word.text, (word.start, word.end))
        self.negated = negated
        if self.after.text in ("to", "from") and mention.qualities and chunk.modifiers:
            nearness = mention.qualities[-1]
            if nearness.sense.base in lexicon.RELATIONS:  # "the closest chair to the door"
                mention.qualities.pop()
                self.relation = Chunk(Role.RELATION, nearness.sense.base, *nearness.span)
                if nearness.sense.rank > 1:
                    self.rank = Word(lexicon.ORDINAL_NAMES[nearness.sense.rank - 1], Role.ORDINAL, *nearness.span)
        self.latest = mention
        return mention

    def _settle_target(self) -> None:
        found = self.found
        if found.target is None and found.mentions:
            found.target = found.view if found.view in found.mentions else found.mentions[0]
            self._begin(found.target)
        if found.target and not found.target.noun:
            # "Facing the beds, pick the left one" means a bed.
            earlier = [mention for mention in found.mentions[: found.mentions.index(found.target)] if mention.noun]
            sets = [mention for mention in earlier if mention.plural and singular(mention.noun) not in lexicon.BACKDROPS]
            found.target.noun = sets[-1].noun if sets else ""
        if found.view is found.target:
            found.view = None


_HANDLERS = {
    Role.STOP: _Linker._on_stop, Role.COMMA: _Linker._on_pause, Role.AND: _Linker._on_pause, Role.OR: _Linker._on_or,
    Role.COPULA: _Linker._on_copula, Role.HAS: _Linker._on_has, Role.RELATIVE: _Linker._on_relative,
    Role.COMMAND: _Linker._on_opening, Role.THERE: _Linker._on_opening, Role.NOT: _Linker._on_not,
    Role.ORDINAL: _Linker._on_ordinal, Role.NUMBER: _Linker._on_number, Role.PERSON: _Linker._on_person, Role.FACING: _Linker._on_viewpoint,
    Role.STANDING: _Linker._on_viewpoint, Role.ENTERING: _Linker._on_viewpoint, Role.RELATION: _Linker._on_relation,
    Role.PREPOSITION: _Linker._on_relation, Role.UNKNOWN: _Linker._on_unknown, Role.PLACE: _Linker._on_place,
    Role.QUALITY: _Linker._on_quality, Role.PRONOUN: _Linker._on_pronoun, Role.THING: _Linker._on_thing,
}  # fmt: skip


def _relation_name(chunk: Chunk) -> str:
    if chunk.role is Role.PLACE:
        place = lexicon.PLACES[chunk.text]
        return lexicon.PLACE_RELATIONS.get(place, place)
    return (lexicon.PREPOSITIONS if chunk.role is Role.PREPOSITION else lexicon.RELATIONS).get(chunk.text, chunk.text)


def _can_be_ranked(base: str) -> bool:
    return base in lexicon.DIRECTIONS or base in ("top", "bottom", "end") or base.endswith(("est", "most"))


def _says_other(chunk: Chunk) -> bool:
    return any(lexicon.QUALITIES.get(word.text) == "other" for word in chunk.modifiers)


def _same_kind(first: str, second: str) -> bool:
    one, other = singular(first), singular(second)
    return bool(one and other) and (one.endswith(other) or other.endswith(one) or (other.startswith(one + " ") and " " not in one and other.rpartition(" ")[2] in _TAILS))


def _repeats(noun: str, earlier: str) -> bool:
    return noun == earlier or earlier.endswith(" " + noun)
