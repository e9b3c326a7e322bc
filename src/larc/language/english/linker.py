"""From chunks to a discourse, in one pass from left to right."""

from itertools import pairwise

from larc.language import lexicon
from larc.language.english.bearings import BEARING_CUES, BEARING_SIDES, without_bearings
from larc.language.english.chunks import Chunk
from larc.language.english.clause import NO_CHUNK, SPEAKER, Clause, link_name
from larc.language.english.discourse import Bound, Discourse, Mention
from larc.language.english.people import on_person, with_people_as_anchors
from larc.language.english.sets import is_phrase
from larc.language.english.targets import WANTERS, mark_sought, settle_target
from larc.language.english.things import on_pronoun, on_thing
from larc.language.english.word_classes import is_adjective, is_adverb, is_participle
from larc.language.lexicon import Role
from larc.language.program.conditions import Compared, Distance, Measure, Serving
from larc.language.program.nodes import Filter
from larc.language.words import Speller, Word

_VAGUE = ("", "furniture")
_PASSED_OVER = frozenset({Role.FILLER, Role.VERB})
_LOCATING = (Role.PREPOSITION, Role.RELATION)
_CLAUSE_ENDS = frozenset({Role.STOP, Role.COMMA, Role.AND, Role.COPULA, Role.THERE})


def link(chunks: list[Chunk], speller: Speller) -> Discourse:
    clause = Clause(speller)
    said = {chunk.text for chunk in chunks}
    if not (said.isdisjoint(BEARING_CUES) or said.isdisjoint(BEARING_SIDES)):
        chunks = without_bearings(chunks)
    if not said.isdisjoint(WANTERS):
        mark_sought(chunks)
    clause.found.is_request = is_phrase(chunks)
    clause.chunks = chunks
    if clause.found.is_request:
        clause.is_list = (Role.AND, Role.THING) in pairwise([chunk.role for chunk in chunks])
        chunks = with_people_as_anchors(chunks)
    for chunk, clause.after in pairwise([*chunks, NO_CHUNK, NO_CHUNK]):
        if (clause.relation or clause.waiting) and chunk.role in _CLAUSE_ENDS:
            clause.drop_relation()
            clause.settle_waiting()
        if handler := _HANDLERS.get(chunk.role):
            handler(clause, chunk)
        if chunk.role not in _PASSED_OVER:
            clause.before = chunk
    settle_target(clause)
    return clause.found


def _on_stop(clause: Clause, chunk: Chunk) -> None:
    if clause.rank:
        clause.found.unused.append((clause.rank.start, clause.rank.end))
    if clause.found.target and clause.subject is None:
        clause.begin(clause.found.target)
    clause.subject = clause.host = clause.last_link = clause.cue = clause.viewing = clause.rank = clause.either = None
    clause.negated = clause.opens_loosely = clause.excepting = False
    clause.denied = None


def _on_pause(clause: Clause, chunk: Chunk) -> None:
    if chunk.role is Role.COMMA and _is_in_list(clause):
        if clause.after.role is Role.QUALITY:
            _on_or(clause, chunk)
        return
    clause.negated = False
    if chunk.role is Role.COMMA and clause.subject is clause.found.view is not None:
        clause.subject = clause.last_link = None
    clause.host, clause.cue = clause.subject, chunk.role


def _is_in_list(clause: Clause) -> bool:
    """Whether a comma is as in "red, blue or white"."""
    return clause.before.role is Role.QUALITY and clause.before.end in _listed(clause.chunks)


def _listed(chunks: list[Chunk]) -> set[int]:
    """Where each quality ends that has only commas and qualities between it and an "or"."""
    ends, is_listing = set[int](), False
    for chunk in reversed(chunks):
        if chunk.role is Role.QUALITY and is_listing:
            ends.add(chunk.end)
        elif chunk.role is not Role.COMMA:
            is_listing = chunk.text in ("or", "nor")
    return ends


def _on_or(clause: Clause, chunk: Chunk) -> None:
    if clause.denied and clause.after.role is not Role.THING:  # "not white or yellow" is neither
        clause.host, clause.negated = clause.denied, True
        return
    clause.cue = Role.OR
    if clause.last_link and clause.after.role in (Role.PREPOSITION, Role.RELATION, Role.CONDITION):
        clause.host, clause.either = clause.last_link.subject, clause.last_link


def _on_copula(clause: Clause, chunk: Chunk) -> None:
    clause.passed = chunk
    if chunk.text == "are" and clause.host in clause.found.further_targets and clause.host and not clause.host.plural:
        clause.host.shares_clauses = True  # "the apple and the mug that are on the desk"
    if clause.before.role is Role.PERSON or clause.cue in (Role.COMMAND, Role.THERE):
        return
    if clause.before.role is not Role.RELATIVE:
        clause.host, clause.last_link = clause.subject, None
    clause.cue, clause.before_copula = Role.COPULA, clause.before.role


def _on_has(clause: Clause, chunk: Chunk) -> None:
    if clause.before.role is not Role.RELATIVE:
        clause.host = clause.subject
    clause.relation = Chunk(Role.PREPOSITION, "with", chunk.start, chunk.end)


def _on_relative(clause: Clause, chunk: Chunk) -> None:
    if clause.before.role is Role.THING and clause.latest and clause.latest.noun not in lexicon.BACKDROPS:
        clause.host = clause.latest
    held = clause.relation
    if chunk.text == "which" and held and held.text in ("on", "in", "under") and clause.after.role is Role.THING:
        # "The table on which the laptop stands"
        clause.relation = Chunk(Role.RELATION, lexicon.CONVERSES[link_name(held)], held.start, chunk.end)
    elif chunk.text == "where" and clause.before.role is Role.THING and clause.after.role is Role.THING:
        # "The table where the laptop is"
        clause.host, clause.relation = clause.latest, Chunk(Role.PREPOSITION, "with", chunk.start, chunk.end)


def _on_opening(clause: Clause, chunk: Chunk) -> None:
    """A command, or "there is"."""
    if chunk.role is Role.THERE and clause.before.role is Role.THING and clause.after.role in _LOCATING:
        return  # "the mug there by the door"
    is_relative = Role.PERSON in (clause.before.role, clause.cue)
    if is_relative and clause.subject not in (None, clause.found.view) and not _names_its_object(clause, chunk):
        return  # "the chair you want is ..."
    clause.subject = clause.host = clause.relation = clause.last_link = clause.viewing = None
    clause.cue = chunk.role


def _names_its_object(clause: Clause, verb: Chunk) -> bool:
    """As in "the bed by the window, you want the top pillow"."""
    return verb.role is Role.COMMAND and clause.after.role is Role.THING and clause.after.is_sought


def _on_not(clause: Clause, chunk: Chunk) -> None:
    clause.negated, clause.negation = True, (chunk.start, chunk.end)
    if clause.before.role is Role.THING and chunk.text in ("not", "nor", "except"):
        clause.host = clause.subject
    if chunk.text == "except":
        clause.excepting, clause.cue = True, None
    elif chunk.text in ("not", "nor") and clause.cue in (Role.AND, Role.COMMA) and clause.after.role is Role.THING:
        clause.cue = clause.cue if clause.last_link and not clause.found.is_request else None
    if chunk.text == "without":
        clause.relation = Chunk(Role.PREPOSITION, "with", chunk.start, chunk.end)
    elif chunk.text == "nothing" and clause.relation:
        on_thing(clause, Chunk(Role.THING, "", chunk.start, chunk.end, "any"))


def _on_ordinal(clause: Clause, chunk: Chunk) -> None:
    clause.rank = Word(chunk.text, chunk.role, chunk.start, chunk.end)


def _on_number(clause: Clause, chunk: Chunk) -> None:
    if clause.before.role is Role.THING:  # "chair 3"
        clause.found.unused.append((chunk.start, chunk.end))


def _on_viewpoint(clause: Clause, chunk: Chunk) -> None:
    about_viewer = clause.subject in (None, clause.found.view) or clause.before.role is Role.PERSON
    about_viewer |= clause.cue is Role.PERSON or chunk.text in ("seen", "viewed", "looking")
    if not about_viewer:
        if chunk.role is Role.FACING:
            _on_relation(clause, Chunk(Role.RELATION, "facing", chunk.start, chunk.end))
        return
    clause.relation, clause.is_placing = None, chunk.role is not Role.FACING and not chunk.text.endswith("back to")
    if chunk.role is Role.ENTERING and clause.found.view is None:
        clause.found.view, clause.found.stands_at_view = Mention("door"), True
        clause.found.stance = clause.found.view
    clause.viewing = Role.FACING if chunk.role is Role.FACING else Role.STANDING


def _on_condition(clause: Clause, chunk: Chunk) -> None:
    assert chunk.step
    clause.drop_relation()
    subject, target = clause.host, clause.found.target
    # In "the object behind the table that is 2 m tall", only the size says what the object is.
    if target and target.noun in _VAGUE and isinstance(chunk.step, Measure | Serving | Filter):
        subject = target
    clause.last_link, clause.cue = clause.add_condition(subject, chunk.step, (chunk.start, chunk.end)), None
    if subject and isinstance(chunk.step, Serving) and not subject.noun and clause.found.is_request:
        subject.quantifier = subject.quantifier or "any"


def _on_any(clause: Clause, chunk: Chunk) -> None:
    if clause.found.target:
        clause.found.target.quantifier = chunk.text


def _on_distance(clause: Clause, chunk: Chunk) -> None:
    clause.drop_relation()
    clause.settle_waiting()
    clause.waiting = clause.say(clause.host, "near", (chunk.start, chunk.end), step=chunk.step)


def _on_unread(clause: Clause, chunk: Chunk) -> None:
    clause.relation, clause.negated = None, False
    clause.found.unused.append((chunk.start, chunk.end))


def _on_bound(clause: Clause, chunk: Chunk) -> None:
    word, _, number = chunk.text.rpartition(" ")
    clause.found.bounds.append(Bound(word, int(number or 0), (chunk.start, chunk.end)))


def _on_relation(clause: Clause, chunk: Chunk) -> None:
    if clause.viewing:
        clause.found.heard.append((chunk.start, chunk.end))
        if chunk.text == "from" or chunk.text == "away":
            clause.viewing = Role.STANDING
        return
    if (
        chunk.text == "from"
        and clause.subject is None
        and clause.relation is None
        and clause.before.role is not Role.PLACE
    ):
        clause.viewing, clause.is_placing = Role.STANDING, True
        return
    held, target = clause.relation, clause.found.target
    if chunk.text in ("among", "amongst") and target is None:  # "among the pillows, the white one"
        clause.found.heard.append((chunk.start, chunk.end))
        return
    if isinstance(chunk.step, Distance | Compared) and target and target.noun in _VAGUE and clause.cue is Role.COPULA:
        clause.host = target
    if chunk.text == "than" and clause.last_link and clause.last_link.said.predicate.word in lexicon.SUPERLATIVES:
        # "Closer to the door than to the window"
        opposite = "far" if clause.last_link.said.predicate.word == "closest" else "near"
        clause.host, chunk = clause.last_link.subject, Chunk(Role.RELATION, opposite, chunk.start, chunk.end)
    if held and held.role is Role.RELATION:
        is_tail = chunk.text == "away" or (held.text == "facing" and chunk.text in ("toward", "towards"))
        if chunk.role is Role.PREPOSITION or is_tail:
            clause.found.heard.append((chunk.start, chunk.end))
            return
        if lexicon.RELATIONS.get(held.text) == lexicon.RELATIONS.get(chunk.text):
            clause.found.heard.append((held.start, held.end))
    clause.relation = chunk


def _on_unknown(clause: Clause, chunk: Chunk) -> None:
    """A new word just before a thing may be a relation that a model has been taught."""
    leads_on = clause.after.role is Role.THING or clause.after.text in ("of", "to")
    describes = is_adjective(chunk.text) or (clause.cue is Role.COPULA and is_participle(chunk.text))
    if clause.viewing and chunk.text == "through":  # "coming through the door"
        clause.found.heard.append((chunk.start, chunk.end))
    elif describes and not (leads_on or clause.viewing or is_adverb(chunk.text)):
        _on_quality(clause, chunk)
    elif clause.host and clause.relation is None and leads_on:
        clause.relation = Chunk(Role.RELATION, chunk.text, chunk.start, chunk.end)
    else:
        clause.found.unused.append((chunk.start, chunk.end))


def _on_verb(clause: Clause, chunk: Chunk) -> None:
    """A verb that only links says something of a thing if it ends the clause: "that isn't used", "that are down"."""
    if chunk.text in ("left", "been", "kept", "turned"):
        clause.passed = chunk
    if chunk.text not in lexicon.ALSO_STATES:
        return
    if clause.before.role in (Role.COPULA, Role.NOT) and clause.after.role in _CLAUSE_ENDS:
        _on_quality(clause, chunk)
    elif chunk.text == "used" and clause.after.text not in ("to", "for"):
        clause.found.unused.append((chunk.start, chunk.end))


def _on_place(clause: Clause, chunk: Chunk) -> None:
    held = clause.relation
    if clause.viewing:
        clause.found.heard.append((chunk.start, chunk.end))
        if chunk.text in ("front", "foot") and chunk.takes_anchor:
            clause.viewing = Role.FACING
    elif held and held.step and chunk.determiner in ("my", "your") and chunk.text not in lexicon.DIRECTIONS:
        on_person(clause, Chunk(Role.PERSON, "me" if chunk.determiner == "my" else "you", chunk.start, chunk.end))
        clause.found.heard.append((chunk.start, chunk.end))  # "a metre from my head"
    elif held and held.step and chunk.takes_anchor:
        clause.found.heard.append((chunk.start, chunk.end))  # "2 m from the edge of the table"
    elif held and lexicon.RELATIONS.get(held.text) in ("facing", "farthest", "far", "opposite"):
        # "Farthest from the end of the bed" is still about distance.
        if not chunk.takes_anchor:
            clause.relation = None
            if held.text.startswith(("fa", "fu")) and held.text != "facing" and clause.before.text != "from":
                clause.found.heard.append((held.start, held.end))
                _place_host(clause, chunk)
            else:
                clause.found.unused.append((held.start, chunk.end))
    else:
        if held and chunk.takes_anchor and (name := lexicon.RELATIONS.get(held.text, "")) in ("above", "below"):
            clause.waiting = clause.say(clause.host, name, (held.start, held.end))  # "under the foot of the bed"
        elif held and held.role is Role.RELATION and not held.step:
            clause.found.heard.append((held.start, held.end))  # "near the end of the bed" is at its end
        clause.relation = chunk if chunk.takes_anchor else None
        if not chunk.takes_anchor:
            _place_host(clause, chunk)


def _place_host(clause: Clause, chunk: Chunk) -> None:
    """A place with no anchor: "on the left", or "with a lamp on top"."""
    reference = clause.reference()
    if reference and chunk.text not in ("corner", "middle", "center"):
        clause.add_link(clause.host, chunk, reference)
    elif (held := clause.last_link) and held.anchors == [SPEAKER] and chunk.text in ("left", "right"):
        is_side = held.said.predicate.word in ("behind", "front", "ahead")  # "behind me and to the right"
        clause.describe(clause.host, chunk.text, (chunk.start, chunk.end), chunk.determiner or "my" * is_side)
    elif chunk.text != "side":
        clause.describe(clause.host, chunk.text, (chunk.start, chunk.end), chunk.determiner)


def _on_quality(clause: Clause, chunk: Chunk) -> None:
    if clause.relation and clause.relation.role is Role.PREPOSITION:
        clause.relation = None
    clause.describe(clause.host, chunk.text, (chunk.start, chunk.end))
    if clause.after.text == "of":  # "the bigger of the two"
        clause.cue = Role.QUALITY


_HANDLERS = {
    Role.STOP: _on_stop, Role.COMMA: _on_pause, Role.AND: _on_pause, Role.OR: _on_or,
    Role.COPULA: _on_copula, Role.HAS: _on_has, Role.RELATIVE: _on_relative,
    Role.COMMAND: _on_opening, Role.THERE: _on_opening, Role.NOT: _on_not,
    Role.ORDINAL: _on_ordinal, Role.NUMBER: _on_number, Role.PERSON: on_person, Role.FACING: _on_viewpoint,
    Role.STANDING: _on_viewpoint, Role.ENTERING: _on_viewpoint, Role.RELATION: _on_relation,
    Role.PREPOSITION: _on_relation, Role.UNKNOWN: _on_unknown, Role.PLACE: _on_place,
    Role.QUALITY: _on_quality, Role.PRONOUN: on_pronoun, Role.THING: on_thing,
    Role.CONDITION: _on_condition, Role.NAME: _on_unread, Role.DISTANCE: _on_distance, Role.UNREAD: _on_unread,
    Role.BOUND: _on_bound, Role.ANY: _on_any, Role.VERB: _on_verb, Role.FILLER: _on_verb,
}  # fmt: skip
