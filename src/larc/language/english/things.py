"""What each noun phrase and pronoun is to its clause: the subject, an anchor, the view, or something said before."""

from larc.language import lexicon
from larc.language.english.chunks import Chunk, says_other
from larc.language.english.clause import VERBS, Clause, link_name
from larc.language.english.discourse import Link, Mention, same_kind
from larc.language.english.people import on_body_part
from larc.language.english.spaces import is_abstract, on_abstract, on_room, room_of
from larc.language.english.word_classes import is_animate, is_person
from larc.language.lexicon import Role
from larc.language.program.conditions import Compared, Level
from larc.language.words import singular

_DESCRIBING = (Role.PREPOSITION, Role.RELATION, Role.RELATIVE, Role.CONDITION, Role.VERB)
_AROUND = ("front", "behind", "above", "below", "beside", "left", "right", "opposite")
_BUNDLES = ("pair", "set", "stack", "pile")
_ONE_AT_A_TIME = ("on", "in", "")  # a thing is not on two things, or in two rooms
_MEN = frozenset({"man", "boy", "guy", "gentleman", "father", "dad", "son", "brother", "husband", "groom"})
_WOMEN = frozenset({"woman", "girl", "lady", "mother", "mom", "daughter", "sister", "wife", "bride"})
_NEVER_CALLED = {"he": _WOMEN, "him": _WOMEN, "she": _MEN, "her": _MEN}


def on_pronoun(clause: Clause, chunk: Chunk) -> None:
    found = clause.found
    if clause.viewing:
        clause.viewing = None
        return
    if clause.relation is None and clause.before.role is Role.UNKNOWN:
        return
    if chunk.text in _NEVER_CALLED:
        _on_he_or_she(clause, chunk)
        return
    if clause.relation and clause.part and clause.relation.start == clause.part.end + 1:
        found.unused.append((clause.relation.start, chunk.end))  # "with a blue lid on it" places only the lid
        clause.relation = None
        return
    if clause.relation is None:
        found.target = found.target or clause.new(Mention(""))
        meant: Mention | None = found.target
        found.target.is_single |= chunk.text in ("it", "this", "that")
        found.target.is_plural |= chunk.text in ("these", "those") and found.is_request and not clause.negated
        found.target.is_definite = True
        clause.begin(found.target)
    else:
        meant = clause.reference() or found.target
        if clause.host is found.view is not None:
            meant = found.view
        elif clause.host is meant:
            others = (mention for mention in reversed(found.mentions) if mention is not meant)
            meant = next(others, found.view) if clause.relation.step else found.view or next(others, None)
        if clause.relation.text == "with":  # "has four chairs with it"
            clause.relation = Chunk(Role.RELATION, "near", clause.relation.start, clause.relation.end)
        if outer := _still_unplaced(clause, clause.relation):
            clause.host, meant = outer.anchors[0], outer.subject
        if meant:
            clause.add_link(clause.host or clause.subject, clause.relation, meant)
            clause.host = clause.subject if clause.host is not meant and clause.subject else clause.host
        clause.relation = None
    if meant:
        meant.spans.append((chunk.start, chunk.end))


def _on_he_or_she(clause: Clause, chunk: Chunk) -> None:
    """It means the first person named who can be called so, or else an animal, or else someone new."""
    host, relation = clause.host or clause.subject, clause.relation
    if relation and chunk.text == "he" and clause.after.role is Role.THING:  # a slip for "the"
        return
    others = (its for its in clause.found.mentions if not (its.plural or (relation and its is host)))
    heads = [(its, its.noun.rpartition(" ")[2]) for its in others]
    able = [(its, noun) for its, noun in heads if noun not in _NEVER_CALLED[chunk.text] and is_animate(noun)]
    meant = next((its for is_kind in (is_person, is_animate) for its, noun in able if is_kind(noun)), None)
    if meant is None:
        on_thing(clause, Chunk(Role.THING, "woman" if chunk.text in ("she", "her") else "man", chunk.start, chunk.end))
        return
    meant.spans.append((chunk.start, chunk.end))
    if relation:
        clause.add_link(host, relation, meant)
        clause.host, clause.relation = clause.subject or clause.host, None
    else:
        clause.begin(meant)


def _still_unplaced(clause: Clause, relation: Chunk) -> Link | None:
    """The first "with", of "the window with a couch with blue pillows under it": it is the couch that is under it."""
    if link_name(relation) not in _AROUND or not clause.host or clause.host is clause.subject:
        return None
    for held in clause.found.links:
        is_vague = held.said.predicate.word == "with" and not held.said.predicate.negated
        if is_vague and held.subject is clause.subject is not None and held.anchors[0] is not clause.host:
            describing = (its for its in clause.found.links if its.subject is held.anchors[0])
            if any(clause.host in its.anchors for its in describing):
                return held
    return None


def on_thing(clause: Clause, chunk: Chunk) -> None:
    relation, clause.relation = clause.relation, None
    cue, clause.cue = clause.cue, None
    head = singular(chunk.text.rpartition(" ")[2])
    if head in _BUNDLES and relation is None and _stands_for_earlier(clause, chunk):
        chunk.text = head = ""
    if relation and relation.text == "of" and (cue is Role.QUALITY or clause.early):
        chunk.is_single = True  # "the tallest of all the shelves"
    if relation and clause.subject is None and (relation.text == "of" or cue is Role.COMMAND):
        relation = None
    if relation and not clause.viewing and on_body_part(clause, chunk, relation):
        return
    if (room := room_of(clause, chunk)) and on_room(clause, chunk, room, relation, cue):
        return
    if (room or is_abstract(clause, chunk, head, relation)) and singular(chunk.text) not in clause.names:
        on_abstract(clause, chunk, relation, head, cue)
    elif clause.viewing:
        _viewpoint(clause, chunk)
    elif relation:
        _after_relation(clause, chunk, relation, cue)
    else:
        _without_relation(clause, chunk, cue)


def _stands_for_earlier(clause: Clause, chunk: Chunk) -> bool:
    """Whether a phrase is as in "of the shoes, the leftmost pair"."""
    is_bare = chunk.determiner == "the" and chunk.text in _BUNDLES and chunk.text not in clause.names
    return is_bare and any(earlier.plural for earlier in clause.found.mentions)


def _after_relation(clause: Clause, chunk: Chunk, relation: Chunk, cue: Role | None) -> None:
    held = clause.last_link
    if relation.text == "of" and clause.host and _is_kind_of_host(clause, chunk, cue):
        clause.host.noun = clause.host.noun or chunk.text  # "the bigger of the two bins"
        clause.absorb(clause.host, chunk)
    elif isinstance(relation.step, Compared) and _is_among_rivals(clause, chunk, relation):
        assert clause.host
        clause.describe(clause.host, relation.text, (relation.start, chunk.end))
        clause.host.noun = clause.host.noun or chunk.text
        clause.host.spans.append((chunk.start, chunk.end))
    elif relation.text == "than":
        _compared_with(clause, chunk, relation)
    elif _is_implied(chunk, relation) and held and _is_in_furniture(clause, held):
        clause.found.heard.append(held.said.span)  # "on the rack, on the top shelf"
        clause.found.links.remove(held)
        clause.add_link(held.subject, relation, held.anchors[0])
    elif _ranks_among(clause, chunk, relation):
        assert clause.host
        clause.host.noun = clause.host.noun or chunk.text
        clause.absorb(clause.host, chunk)
        if relation.role is Role.PLACE:
            clause.describe(clause.host, relation.text, (relation.start, relation.end))
    else:
        _anchor(clause, chunk, relation)


def _without_relation(clause: Clause, chunk: Chunk, cue: Role | None) -> None:
    held = clause.last_link
    if clause.excepting and held is None and cue in (Role.AND, Role.OR, Role.COMMA) and clause.after.role not in VERBS:
        _exclude(clause, chunk)
    elif cue in (Role.AND, Role.COMMA) and _is_further_target(clause, chunk, cue):
        _further_target(clause, chunk)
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


def _is_among_rivals(clause: Clause, chunk: Chunk, relation: Chunk) -> bool:
    """Whether a comparison is as in "taller than the other chair", which says no more than "taller"."""
    is_bare = not (chunk.modifiers or chunk.tags) and bool(clause.host and clause.host.noun)
    # "Smaller than the one in the kitchen" says where the other is, and not the one meant.
    is_graded = lexicon.ROLES.get(relation.text) is Role.QUALITY and clause.after.role not in _DESCRIBING
    return is_graded and bool(clause.host) and (is_bare or says_other(chunk)) and _is_kind_of_host(clause, chunk, None)


def _compared_with(clause: Clause, chunk: Chunk, than: Chunk) -> None:
    """No step can say "softer than the couch". "Softer than the others" needs none."""
    host = clause.host
    if host and (chunk.is_plural or says_other(chunk)) and _is_kind_of_host(clause, chunk, None):
        host.noun = host.noun or chunk.text
        host.spans.append((chunk.start, chunk.end))
        clause.found.heard.append((than.start, chunk.end))
    else:
        clause.found.unused.append((than.start, than.end))
        clause.host = clause.mention(chunk, host, is_anchor=True)


def _is_in_furniture(clause: Clause, held: Link) -> bool:
    is_within = held.said.predicate.word in ("on", "in", "at") and not (held.said.step or held.said.predicate.negated)
    return is_within and held in clause.found.links and held.anchors[0].noun not in lexicon.BACKDROPS


def _further_target(clause: Clause, chunk: Chunk) -> None:
    further = clause.absorb(clause.new(Mention(chunk.text or _target(clause).noun, count=chunk.count)), chunk)
    further.shares_clauses = not chunk.determiner and not chunk.tags and clause.last_link is None
    clause.found.further_targets.append(further)
    clause.begin(further)


def _target(clause: Clause) -> Mention:
    clause.found.target = clause.found.target or clause.new(Mention(""))
    return clause.found.target


def _exclude(clause: Clause, chunk: Chunk) -> None:
    target = _target(clause)
    clause.negated, clause.last_link = False, None
    clause.subject = clause.host = other = clause.mention(chunk, target, is_anchor=True)
    if clause.negation is not None:
        other.excluded_at, clause.negation = (clause.negation[0], chunk.end), None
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
    if cue is not Role.AND or clause.lacks_second_anchor(held):
        return cue is Role.AND
    # "Above the washer and dryer"
    is_bare_end = clause.after.role in (Role.STOP, Role.COMMA, Role.AND) and bool(chunk.text)
    return clause.after.role not in VERBS and bool(chunk.determiner or chunk.count or is_bare_end)


def _viewpoint(clause: Clause, chunk: Chunk) -> None:
    found = clause.found
    view = clause.mention(chunk, found.target, is_anchor=True)
    if found.view is None or found.stands_at_view:
        found.view, found.stands_at_view = view, clause.viewing is Role.STANDING
    if clause.is_placing:
        found.stance, clause.is_placing = view, False
    clause.subject = clause.host = clause.viewed = view
    clause.viewing = None


def _anchor(clause: Clause, chunk: Chunk, relation: Chunk) -> None:
    rank, clause.rank = clause.rank, None
    anchor = clause.mention(chunk, clause.host, is_anchor=True)
    is_pointed_at = chunk.determiner == "this" and anchor.noun not in lexicon.BACKDROPS
    if is_pointed_at and clause.found.target is None and clause.host is None and not clause.found.is_request:
        clause.found.target = anchor  # "above this desk is a poster"
    elif is_pointed_at and clause.opens_loosely and anchor not in (clause.found.target, clause.found.view):
        clause.found.target, clause.opens_loosely = anchor, False  # "there is a box in front of this cabinet"
    rank, clause.rank = clause.rank, rank  # the relation gets the ordinal before it, and the anchor its own
    clause.add_link(clause.host, relation, anchor)
    clause.rank = rank or clause.rank
    if not _is_implied(chunk, relation):
        _describe_next(clause, anchor)


def _is_implied(chunk: Chunk, relation: Chunk) -> bool:
    """Whether the thing is the furniture that "on the top shelf" leaves unnamed."""
    return isinstance(relation.step, Level) and chunk.start < relation.end and not chunk.tags


def _second_anchor(clause: Clause, chunk: Chunk, held: Link) -> None:
    anchor = clause.mention(chunk, held.subject, is_anchor=True, besides=held.anchors[0])
    if clause.lacks_second_anchor(held):
        held.anchors.append(anchor)
    else:
        clause.last_link = Link(held.subject, held.said, [anchor])
        clause.found.links.append(clause.last_link)
    clause.host = held.subject
    _describe_next(clause, anchor)


def _describe_next(clause: Clause, anchor: Mention) -> None:
    """What follows an anchor describes it, but "on the wall above the bed" is not about the wall."""
    is_measured = clause.last_link and clause.last_link.said.step and anchor.noun == "wall"  # which wall then matters
    is_backdrop = anchor.noun in lexicon.BACKDROPS and clause.after.text != "with" and not is_measured
    if not is_backdrop and anchor not in (clause.found.target, clause.found.view):
        clause.host = anchor


def _predicate(clause: Clause, chunk: Chunk, mention: Mention) -> None:
    """In "it is a black chair", the two are one thing."""
    if not mention.noun:
        mention.noun, mention.count = chunk.text, chunk.count
    elif chunk.text and not same_kind(chunk.text, mention.noun):
        is_labelled = singular(chunk.text) in clause.names or chunk.text in clause.names
        is_other_kind = mention.plural or (is_labelled and singular(mention.noun) in clause.names)
        if chunk.determiner == "the" and clause.before_copula is Role.PRONOUN and is_other_kind:
            _subject(clause, chunk, Role.COMMAND)  # "there are two beds. it is the lamp between them"
            return
        clause.found.unused.append((chunk.end - len(chunk.text), chunk.end))
    clause.absorb(mention, chunk)


def _several(clause: Clause) -> Mention | None:
    """The last things to be counted, if nothing has been named since."""
    last = clause.found.mentions[-1]
    return last if last.count > 1 else None


def _is_something_else(clause: Clause, target: Mention, cue: Role | None) -> bool:
    """As in "there is something white on it", and "on it is something white"."""
    is_awaited = any(held.subject is None and target in held.anchors for held in clause.found.links)
    return is_awaited or (cue is Role.THERE and bool(target.noun))


def _set_drawn_from(clause: Clause, chunk: Chunk, cue: Role | None) -> Mention | None:
    """The pillows, of "the bed with three pillows, the pillow on the left"."""
    found = clause.found
    is_one = chunk.determiner == "the" and not chunk.is_plural and not says_other(chunk)
    if not is_one or cue not in (None, Role.COMMA) or clause.subject is not found.target:
        return None
    for held in found.links:
        if held.subject is found.target and held.said.predicate.word in ("with", "supporting"):
            several = held.anchors[0]
            is_of_them = same_kind(chunk.text, several.noun) or (chunk.says_one and not found.is_request)
            if several.count > 1 and is_of_them:
                return several
    return None


def _subject(clause: Clause, chunk: Chunk, cue: Role | None) -> None:
    found, target = clause.found, clause.found.target
    if target and chunk.is_sought and chunk.text and not same_kind(chunk.text, target.noun):
        cue = Role.COMMAND
    pointed_at = cue is Role.COMMAND or chunk.determiner == "this"
    if target is None or (not target.noun and chunk.text and clause.subject in (None, found.view)):
        found.target = subject = target or clause.new(Mention(""))
        subject.noun, subject.count = chunk.text, chunk.count
        clause.excepting = False
        found.unused += [(word.start, word.end) for word in chunk.modifiers if word.text == "other"]
        clause.opens_loosely = target is None and (chunk.determiner in ("a", "an", "some", "") or cue is Role.THERE)
        clause.absorb(subject, chunk)
    elif says_other(chunk) and target.excluded and not (target.noun or chunk.text):
        subject = clause.absorb(target, chunk)  # "not the big one, but the other one"
    elif says_other(chunk) and chunk.determiner == "the" and (pointed_at or not chunk.text):
        found.target = subject = clause.mention(chunk, target, is_anchor=True)
        subject.excluded.append(target)
    elif not target.plural and (drawn_from := _set_drawn_from(clause, chunk, cue)):
        found.target = subject = clause.absorb(drawn_from, chunk)
    elif cue is Role.COMMAND and not (chunk.text or target.plural) and (several := _several(clause)):
        found.target = subject = clause.absorb(several, chunk)  # "the desk has two monitors. pick the left one"
    elif not chunk.text and chunk.determiner == "any" and _is_something_else(clause, target, cue):
        subject = clause.mention(chunk, target, is_anchor=True)  # "on it is a blue object"
    elif cue is Role.COMMAND and chunk.determiner in ("that", "this") and not (chunk.text or found.mentions[-1].noun):
        found.target = subject = clause.absorb(found.mentions[-1], chunk)  # "find that object"
    elif not says_other(chunk) and (not chunk.text or same_kind(chunk.text, target.noun)):
        is_further = chunk.determiner in ("a", "an") and cue is not Role.COMMAND and not target.plural
        is_further &= not (found.is_request and cue is Role.COMMA and not chunk.text)  # "a mug, a clean one"
        subject = clause.mention(chunk, target, is_anchor=True) if is_further or chunk.count > 1 else target
        if subject is target:
            clause.absorb(target, chunk)
    else:
        subject = clause.mention(chunk, None)
        is_new = subject is found.mentions[-1]
        # "If the window is ahead, this picture is on the left"
        is_other_thing = cue is Role.COMMA and {singular(chunk.text), singular(target.noun)} <= clause.names
        if cue is Role.COMMAND or (pointed_at and (target.plural or is_other_thing)):
            found.target = subject
        elif pointed_at and is_new:  # "a sofa. this couch is ..."
            clause.absorb(target, chunk)
            found.mentions.pop()
            subject = target
    clause.begin(subject)
