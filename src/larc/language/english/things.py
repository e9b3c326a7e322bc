"""What each noun phrase and pronoun is to its clause: the subject, an anchor, the view, or something said before."""

from __future__ import annotations

from larc.language import lexicon
from larc.language.english.chunks import Chunk
from larc.language.english.clause import VERBS, Clause
from larc.language.english.discourse import Link, Mention, same_kind, says_other
from larc.language.lexicon import Role
from larc.language.words import singular


def on_pronoun(clause: Clause, chunk: Chunk) -> None:
    found = clause.found
    if clause.viewing:
        clause.viewing = None
        return
    if clause.relation is None and clause.before.role is Role.UNKNOWN:
        return
    if clause.relation is None:
        found.target = found.target or clause.new(Mention(""))
        meant: Mention | None = found.target
        clause.begin(found.target)
    else:
        meant = clause.reference() or found.target
        if clause.host is found.view is not None:
            meant = found.view
        elif clause.host is meant:
            others = (mention for mention in reversed(found.mentions) if mention is not meant)
            meant = found.view or next(others, None)
        if meant:
            clause.add_link(clause.host or clause.subject, clause.relation, meant)
            clause.host = clause.subject if clause.host is not meant and clause.subject else clause.host
        clause.relation = None
    if meant:
        meant.spans.append((chunk.start, chunk.end))


def on_thing(clause: Clause, chunk: Chunk) -> None:
    relation, clause.relation = clause.relation, None
    cue, clause.cue = clause.cue, None
    head = singular(chunk.text.rpartition(" ")[2])
    is_abstract = head in lexicon.SPACES or head in lexicon.GROUPS or head in lexicon.PARTS
    held = clause.last_link
    if relation and clause.subject is None and (relation.text == "of" or cue is Role.COMMAND):
        relation = None
    if is_abstract and singular(chunk.text) not in clause.names and chunk.text not in lexicon.COMPOUNDS:
        _abstract(clause, chunk, relation, head, cue)
    elif clause.viewing:
        _viewpoint(clause, chunk)
    elif relation and relation.text in ("of", "than") and clause.host and _is_kind_of_host(clause, chunk, cue):
        clause.host.noun = clause.host.noun or chunk.text  # "the bigger of the two bins"
        clause.absorb(clause.host, chunk, keep_qualities=relation.text == "of")
    elif relation and relation.text == "than":
        clause.found.unused.append((relation.start, relation.end))
        clause.mention(chunk, clause.host, is_anchor=True)
    elif relation and _ranks_among(clause, chunk, relation):
        assert clause.host
        clause.host.noun = clause.host.noun or chunk.text
        clause.absorb(clause.host, chunk)
        if relation.role is Role.PLACE:
            clause.describe(clause.host, relation.text, (relation.start, relation.end))
    elif relation:
        _anchor(clause, chunk, relation)
    elif cue is Role.OR and clause.latest:
        clause.latest.alternatives.append(clause.mention(chunk, clause.latest, is_anchor=True))
    elif cue in (Role.AND, Role.COMMA) and held and _continues(clause, held, chunk, cue):
        _second_anchor(clause, chunk, held)
    elif cue is Role.AND and clause.subject is clause.found.view is not None and clause.after.role not in VERBS:
        clause.mention(chunk, None, is_anchor=True)  # "facing the sink and the mirror"
    elif clause.negated and clause.found.target:
        clause.negated = False
        clause.subject = clause.host = clause.mention(chunk, clause.found.target, is_anchor=True)
        clause.found.target.excluded.append(clause.subject)
    elif cue is Role.COPULA and clause.host and clause.host is not clause.found.view:
        _predicate(clause, chunk, clause.host)
    else:
        _subject(clause, chunk, cue)


def _is_kind_of_host(clause: Clause, chunk: Chunk, cue: Role | None) -> bool:
    assert clause.host
    return cue is Role.QUALITY or not clause.host.noun or not chunk.text or same_kind(chunk.text, clause.host.noun)


def _ranks_among(clause: Clause, chunk: Chunk, relation: Chunk) -> bool:
    """Whether the thing is the set that the host is one of: "the middle of the three", "in the row of chairs"."""
    is_own_kind = clause.host and chunk.text and (not clause.host.noun or same_kind(chunk.text, clause.host.noun))
    if not is_own_kind or says_other(chunk) or singular(chunk.text) == chunk.text:
        return False
    return relation.text == "in" or (relation.role is Role.PLACE and chunk.count > 2)


def _continues(clause: Clause, held: Link, chunk: Chunk, cue: Role) -> bool:
    """Whether "and the desk" is a further anchor, not the start of a clause."""
    if held.said.predicate.word in clause.ternary and len(held.anchors) == 1:
        return cue is Role.AND
    return cue is Role.AND and clause.after.role not in VERBS and bool(chunk.determiner or chunk.count)


def _abstract(clause: Clause, chunk: Chunk, relation: Chunk | None, head: str, cue: Role | None) -> None:
    """The room, a group or a part: not an object, though its words may describe one."""
    if head in lexicon.ROOMS:
        clause.found.rooms.append((chunk.start, chunk.end))
    if clause.viewing:
        clause.viewing = None if clause.viewing is Role.FACING else clause.viewing
    elif relation and relation.role is Role.PLACE and head not in lexicon.PARTS:
        is_central = head in lexicon.ROOMS and lexicon.PLACES[relation.text] == "middle"
        clause.describe(clause.host, "room middle" if is_central else relation.text, (relation.start, relation.end))
    elif head in lexicon.PARTS and cue is Role.COPULA and relation is None and clause.host:
        clause.absorb(clause.host, chunk)  # "it is a grey cylinder"
    elif head in ("color", "colour") and clause.host:
        clause.absorb(clause.host, chunk, is_named=False)
    elif head not in lexicon.SPACES or chunk.modifiers or (relation and relation.role is Role.RELATION):
        clause.found.unused.append((relation.start if relation else chunk.start, chunk.end))
        clause.negated = False
        if relation is None and clause.subject is None and clause.found.target:
            clause.subject = clause.host = Mention("")  # "its legs are thin" says nothing of the target


def _viewpoint(clause: Clause, chunk: Chunk) -> None:
    found = clause.found
    view = clause.mention(chunk, found.target, is_anchor=True)
    if found.view is None or found.stands_at_view:
        found.view, found.stands_at_view = view, clause.viewing is Role.STANDING
    clause.subject = clause.host = view
    clause.viewing = None


def _anchor(clause: Clause, chunk: Chunk, relation: Chunk) -> None:
    rank, clause.rank = clause.rank, None
    anchor = clause.mention(chunk, clause.host, is_anchor=True)
    if chunk.determiner == "this" and clause.opens_loosely and anchor not in (clause.found.target, clause.found.view):
        clause.found.target, clause.opens_loosely = anchor, False  # "there is a box in front of this cabinet"
    rank, clause.rank = clause.rank, rank  # the relation gets the ordinal before it, and the anchor its own
    clause.add_link(clause.host, relation, anchor)
    clause.rank = rank or clause.rank
    _describe_next(clause, anchor)


def _second_anchor(clause: Clause, chunk: Chunk, held: Link) -> None:
    anchor = clause.mention(chunk, held.subject, is_anchor=True, besides=held.anchors[0])
    if held.said.predicate.word in clause.ternary and len(held.anchors) == 1:
        held.anchors.append(anchor)
    else:
        clause.last_link = Link(held.subject, held.said, [anchor])
        clause.found.links.append(clause.last_link)
    clause.host = held.subject
    _describe_next(clause, anchor)


def _describe_next(clause: Clause, anchor: Mention) -> None:
    """What follows an anchor describes it, but "on the wall above the bed" is not about the wall."""
    is_backdrop = anchor.noun in lexicon.BACKDROPS and clause.after.text != "with"
    if not is_backdrop and anchor not in (clause.found.target, clause.found.view):
        clause.host = anchor


def _predicate(clause: Clause, chunk: Chunk, mention: Mention) -> None:
    """In "it is a black chair", the two are one thing."""
    if not mention.noun:
        mention.noun, mention.count = chunk.text, chunk.count
    elif chunk.text and not same_kind(chunk.text, mention.noun):
        if chunk.determiner == "the" and clause.before_copula is Role.PRONOUN and mention.plural:
            _subject(clause, chunk, Role.COMMAND)  # "there are two beds. it is the lamp between them"
            return
        clause.found.unused.append((chunk.end - len(chunk.text), chunk.end))
    clause.absorb(mention, chunk)


def _subject(clause: Clause, chunk: Chunk, cue: Role | None) -> None:
    found, target = clause.found, clause.found.target
    pointed_at = cue is Role.COMMAND or chunk.determiner == "this"
    if target is None or (not target.noun and chunk.text and clause.subject in (None, found.view)):
        found.target = subject = target or clause.new(Mention(""))
        subject.noun, subject.count = chunk.text, chunk.count
        found.unused += [(word.start, word.end) for word in chunk.modifiers if word.text == "other"]
        clause.opens_loosely = target is None and (chunk.determiner in ("a", "an", "some", "") or cue is Role.THERE)
        clause.absorb(subject, chunk)
    elif says_other(chunk) and chunk.determiner == "the" and (pointed_at or not chunk.text):
        found.target = subject = clause.mention(chunk, target, is_anchor=True)
        subject.excluded.append(target)
    elif not says_other(chunk) and (not chunk.text or same_kind(chunk.text, target.noun)):
        is_further = chunk.determiner in ("a", "an") and cue is not Role.COMMAND and not target.plural
        subject = clause.mention(chunk, target, is_anchor=True) if is_further or chunk.count > 1 else target
        if subject is target:
            clause.absorb(target, chunk)
    else:
        subject = clause.mention(chunk, None)
        is_new = subject is found.mentions[-1]
        if cue is Role.COMMAND or (pointed_at and target.plural):
            found.target = subject
        elif pointed_at and is_new:  # "a sofa. this couch is ..."
            clause.absorb(target, chunk)
            found.mentions.pop()
            subject = target
    clause.begin(subject)
