"""What each noun phrase and pronoun is to its clause: the subject, an anchor, the view, or something said before."""

from __future__ import annotations

from larc.language import lexicon
from larc.language.english.chunks import Chunk
from larc.language.english.clause import ADDRESSEE, SPEAKER, VERBS, Clause
from larc.language.english.discourse import PENDING, Link, Mention, same_kind, says_other
from larc.language.english.regions import room_name
from larc.language.lexicon import Role
from larc.language.program.conditions import InRegion, Named, Owned, Region
from larc.language.words import singular

_WITHIN = ("in", "inside", "within", "into", "from", "of", "at", "on")
_ASPECTS = ("color", "colour", "shape", "size", "height", "length", "width", "front", "view", "direction", "way")
_ONE_AT_A_TIME = ("on", "in", "")  # a thing is not on two things, or in two rooms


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
        found.target.is_single |= chunk.text in ("it", "this", "that")
        found.target.is_definite = True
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
    if relation and relation.text == "of" and (cue is Role.QUALITY or clause.early):
        chunk.is_plural, chunk.quantifier, chunk.count = False, "", 0  # "the tallest of all the shelves"
    if relation and clause.subject is None and (relation.text == "of" or cue is Role.COMMAND):
        relation = None
    is_wanted = clause.found.is_request and clause.found.target is None and not (relation or clause.viewing)
    if is_abstract and is_wanted and head not in lexicon.ROOMS and head not in _ASPECTS:
        is_abstract = False  # "the lid"
    if (room := _room_of(clause, chunk)) and _in_room(clause, chunk, room, relation, cue):
        return
    if (is_abstract or room) and singular(chunk.text) not in clause.names and chunk.text not in lexicon.COMPOUNDS:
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
    elif clause.excepting and cue in (Role.AND, Role.OR, Role.COMMA) and clause.after.role not in VERBS:
        _exclude(clause, chunk)
    elif cue in (Role.AND, Role.COMMA) and _is_further_target(clause, chunk, cue):
        further = clause.absorb(clause.new(Mention(chunk.text or _target(clause).noun, count=chunk.count)), chunk)
        clause.found.further_targets.append(further)
        clause.begin(further)
    elif cue is Role.OR and clause.latest:
        clause.latest.alternatives.append(clause.mention(chunk, clause.latest, is_anchor=True))
    elif cue in (Role.AND, Role.COMMA) and held and held.anchors and _continues(clause, held, chunk, cue):
        _second_anchor(clause, chunk, held)
    elif cue is Role.AND and clause.subject is clause.found.view is not None and clause.after.role not in VERBS:
        clause.mention(chunk, None, is_anchor=True)  # "facing the sink and the mirror"
    elif clause.negated and (clause.found.target or clause.found.is_request):
        _exclude(clause, chunk)
    elif cue is Role.COPULA and clause.host and clause.host is not clause.found.view:
        _predicate(clause, chunk, clause.host)
    else:
        _subject(clause, chunk, cue)


def on_person(clause: Clause, chunk: Chunk) -> None:
    """ "Me" and "you" are anchors after a relation. Elsewhere they begin a clause about the viewer."""
    if chunk.text == "i" and clause.after.text == "am":
        return
    relation, person = clause.relation, person_named(chunk.text)
    is_subject = chunk.text in ("i", "we") or (
        chunk.text == "you" and clause.after.role in (Role.FACING, Role.ENTERING)
    )
    if (
        relation
        and person
        and not is_subject
        and clause.host
        and (relation.role is not Role.PREPOSITION or relation.text in ("by", "from"))
        and (relation.text != "from" or clause.rank)
    ):
        clause.relation = None
        clause.add_link(clause.host, relation, person)
        clause.found.heard.append((chunk.start, chunk.end))
        clause.host = clause.subject
        return
    if relation:
        clause.drop_relation()
    if clause.cue is not Role.COMMAND:
        clause.cue = Role.PERSON


def person_named(word: str) -> Mention | None:
    if word in ("i", "me", "we", "us", "myself"):
        return SPEAKER
    return ADDRESSEE if word in ("you", "yourself") else None


def _target(clause: Clause) -> Mention:
    clause.found.target = clause.found.target or clause.new(Mention(""))
    return clause.found.target


def _exclude(clause: Clause, chunk: Chunk) -> None:
    target = _target(clause)
    clause.negated, clause.last_link = False, None
    clause.subject = clause.host = other = clause.mention(chunk, target, is_anchor=True)
    if clause.negation is not None:
        other.excluded_at, clause.negation = (clause.negation, chunk.end), None
    target.excluded.append(other)


def _is_further_target(clause: Clause, chunk: Chunk, cue: Role) -> bool:
    """Whether the thing is wanted too, as in "the mug and the book"."""
    found, held = clause.found, clause.last_link
    if not found.is_request or clause.negated or clause.subject not in (found.target, *found.further_targets):
        return False
    if found.target is None or (cue is Role.COMMA and not (clause.is_list and chunk.text)):
        return False
    return held is None or (
        held.said.predicate.word in _ONE_AT_A_TIME and not held.said.predicate.negated and not _target(clause).plural
    )


def _room_of(clause: Clause, chunk: Chunk) -> str:
    """The name of the room that a thing is, with its number or owner: "aisle 3", "Tom's room"."""
    if not chunk.text or chunk.text in lexicon.NOUNS:
        return chunk.text if chunk.text in clause.speller.regions and chunk.text not in clause.names else ""
    room = room_name(chunk.text, clause.speller)
    if not (room or (chunk.tags and chunk.text in ("room", "area", "zone", "aisle", "bay", "section"))):
        return ""
    if not room and chunk.text in clause.names:
        return ""
    owners = [f"{tag.step.name} s" for tag in chunk.tags if isinstance(tag.step, Owned) and tag.text == "the"]
    numbers = [tag.step.name for tag in chunk.tags if isinstance(tag.step, Named)]
    return " ".join([*owners, room or chunk.text, *numbers]) if room or owners or numbers else ""


def _in_room(clause: Clause, chunk: Chunk, room: str, relation: Chunk | None, cue: Role | None) -> bool:
    """Read a room as where something is, or as the target. Return whether it was either."""
    found, held = clause.found, clause.last_link
    span = (relation.start if relation else chunk.start, chunk.end)
    if clause.viewing:
        return False
    if relation is None and cue in (Role.OR, Role.AND) and held and isinstance(held.said.step, InRegion):
        clause.negated = held.said.predicate.negated
        clause.host, clause.either = held.subject, None if clause.negated else held
    elif relation is None:
        if found.target or not found.is_request or clause.negated:
            return False
        found.target = clause.new(Mention(room, [span], fixed=Region(room)))
        found.heard.append((chunk.noun_start, chunk.end))
        clause.begin(found.target)
        return True
    elif relation.role is Role.PLACE:
        _abstract(clause, chunk, relation, "room", cue)
        span = chunk.start, chunk.end
    elif relation.text not in _WITHIN:
        return False
    clause.last_link = clause.add_condition(clause.host, InRegion(PENDING, room), span)
    found.unused += [(word.start, word.end) for word in chunk.modifiers]
    if (chunk.start, chunk.end) not in found.rooms:
        found.rooms.append((chunk.start, chunk.end))
    clause.host = clause.subject
    return True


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
    if head in lexicon.SPACES or head in ("color", "colour") or cue is Role.COPULA:
        is_vague = head in lexicon.ROOMS and not clause.viewing and room_name(chunk.text, clause.speller)
        (
            clause.found.unused if is_vague and not (relation and relation.role is Role.PLACE) else clause.found.heard
        ).append((chunk.noun_start, chunk.end))
    if clause.viewing:
        clause.viewing = None if clause.viewing is Role.FACING else clause.viewing
    elif relation and relation.role is Role.PLACE and head not in lexicon.PARTS:
        is_central = head in lexicon.ROOMS and lexicon.PLACES[relation.text] == "middle"
        clause.describe(clause.host, "room middle" if is_central else relation.text, (relation.start, relation.end))
    elif head in lexicon.PARTS and cue is Role.COPULA and relation is None and clause.host:
        clause.absorb(clause.host, chunk)  # "it is a grey cylinder"
    elif head in ("color", "colour") and clause.host:
        clause.absorb(clause.host, chunk, is_named=False)
    elif (
        head not in lexicon.SPACES
        or chunk.modifiers
        or (relation and relation.role is Role.RELATION and relation.text not in _WITHIN)
    ):
        clause.found.unused.append((relation.start if relation else chunk.start, chunk.end))
        clause.negated = False
        if relation is None and clause.subject is None and clause.found.target:
            clause.subject = clause.host = Mention("")  # "its legs are thin" says nothing of the target


def _viewpoint(clause: Clause, chunk: Chunk) -> None:
    found = clause.found
    view = clause.mention(chunk, found.target, is_anchor=True)
    if found.view is None or found.stands_at_view:
        found.view, found.stands_at_view = view, clause.viewing is Role.STANDING
    if clause.is_placing:
        found.stance, clause.is_placing = view, False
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
        clause.excepting = False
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
