"""From chunks to a discourse, in one pass from left to right."""

from __future__ import annotations

from itertools import pairwise

from larc.language import lexicon
from larc.language.english.chunks import Chunk
from larc.language.english.clause import GAZE, Clause
from larc.language.english.discourse import Discourse, Mention
from larc.language.english.sets import is_phrase
from larc.language.english.things import on_person, on_pronoun, on_thing, person_named
from larc.language.english.word_classes import is_adjective, is_adverb
from larc.language.lexicon import Role
from larc.language.program.conditions import Measure, Serving
from larc.language.words import Speller, Word, singular

_CLAUSE_ENDS = (Role.STOP, Role.COMMA, Role.AND, Role.COPULA, Role.THERE)


def link(chunks: list[Chunk], speller: Speller) -> Discourse:
    clause, stop = Clause(speller), Chunk(Role.STOP, "", 0, 0)
    clause.found.is_request = is_phrase(chunks)
    if clause.found.is_request:
        clause.is_list = any(one.role is Role.AND and other.role is Role.THING for one, other in pairwise(chunks))
        chunks = _with_gaze(chunks)
    for chunk, clause.after in pairwise([*chunks, stop, stop]):
        if chunk.role in _CLAUSE_ENDS:
            clause.drop_relation()
            clause.settle_distance()
        if handler := _HANDLERS.get(chunk.role):
            handler(clause, chunk)
        if chunk.role not in (Role.FILLER, Role.VERB):
            clause.before = chunk
    _settle_target(clause)
    return clause.found


def _with_gaze(chunks: list[Chunk]) -> list[Chunk]:
    """Turn "the one that I am looking at" into "the one ahead of me"."""
    telling = [chunk for chunk in chunks if chunk.role not in (Role.COPULA, Role.RELATIVE, Role.FILLER, Role.STOP)]
    for index, (person, verb) in enumerate(pairwise(telling)):
        if index and person_named(person.text) and (verb.role is Role.FACING or verb.text == "pointing"):
            rest = telling[index + 2 :]
            last = rest.pop(0) if rest and rest[0].text in ("at", "to", "towards", "toward") else verb
            if not rest or rest[0].role not in (Role.THING, Role.PRONOUN, Role.PLACE, Role.RELATION):
                ahead = Chunk(Role.RELATION, GAZE, person.start, last.end)
                anchor = Chunk(Role.PERSON, "you" if person.text == "you" else "me", person.start, person.end)
                before = [chunk for chunk in chunks if chunk.start < person.start]
                return [*before, ahead, anchor, *(chunk for chunk in chunks if chunk.start >= last.end)]
    return chunks


def _on_stop(clause: Clause, chunk: Chunk) -> None:
    if clause.rank:
        clause.found.unused.append((clause.rank.start, clause.rank.end))
    if clause.found.target and clause.subject is None:
        clause.begin(clause.found.target)
    clause.subject = clause.host = clause.last_link = clause.cue = clause.viewing = clause.rank = clause.either = None
    clause.negated = clause.opens_loosely = clause.excepting = False
    clause.denied = None


def _on_pause(clause: Clause, chunk: Chunk) -> None:
    clause.negated = False
    if chunk.role is Role.COMMA and clause.subject is clause.found.view is not None:
        clause.subject = clause.last_link = None
    clause.host, clause.cue = clause.subject, chunk.role


def _on_or(clause: Clause, chunk: Chunk) -> None:
    if clause.denied and clause.after.role is not Role.THING:  # "not white or yellow" is neither
        clause.host, clause.negated = clause.denied, True
        return
    clause.cue = Role.OR
    if clause.last_link and clause.after.role in (Role.PREPOSITION, Role.RELATION, Role.CONDITION):
        clause.host, clause.either = clause.last_link.subject, clause.last_link


def _on_copula(clause: Clause, chunk: Chunk) -> None:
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


def _on_opening(clause: Clause, chunk: Chunk) -> None:
    """A command, or "there is"."""
    if clause.subject not in (None, clause.found.view) and Role.PERSON in (clause.before.role, clause.cue):
        return  # "the chair you want is ..."
    clause.subject = clause.host = clause.relation = clause.last_link = clause.viewing = None
    clause.cue = chunk.role


def _on_not(clause: Clause, chunk: Chunk) -> None:
    clause.negated, clause.negation = True, chunk.start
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
    clause.relation, clause.is_placing = None, chunk.role is not Role.FACING
    if chunk.role is Role.ENTERING and clause.found.view is None:
        clause.found.view, clause.found.stands_at_view = Mention("door"), True
        clause.found.stance = clause.found.view
    clause.viewing = Role.FACING if chunk.role is Role.FACING else Role.STANDING


def _on_condition(clause: Clause, chunk: Chunk) -> None:
    assert chunk.step
    clause.drop_relation()
    subject, target = clause.host, clause.found.target
    # In "the object behind the table that is 2 m tall", only the size says what the object is.
    if target and not target.noun and isinstance(chunk.step, Measure | Serving):
        subject = target
    clause.last_link, clause.cue = clause.add_condition(subject, chunk.step, (chunk.start, chunk.end)), None
    if subject and isinstance(chunk.step, Serving) and not subject.noun and not subject.quantifier:
        subject.quantifier = "any"


def _on_distance(clause: Clause, chunk: Chunk) -> None:
    clause.drop_relation()
    clause.settle_distance()
    clause.distance = clause.say(clause.host, "near", (chunk.start, chunk.end), step=chunk.step)


def _on_unread(clause: Clause, chunk: Chunk) -> None:
    clause.relation, clause.negated = None, False
    clause.found.unused.append((chunk.start, chunk.end))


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
    held = clause.relation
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
    if not leads_on and not clause.viewing and is_adjective(chunk.text) and not is_adverb(chunk.text):
        _on_quality(clause, chunk)
    elif clause.host and clause.relation is None and leads_on:
        clause.relation = Chunk(Role.RELATION, chunk.text, chunk.start, chunk.end)
    else:
        clause.found.unused.append((chunk.start, chunk.end))


def _on_place(clause: Clause, chunk: Chunk) -> None:
    held = clause.relation
    if clause.viewing:
        clause.found.heard.append((chunk.start, chunk.end))
        if chunk.text in ("front", "foot") and chunk.takes_anchor:
            clause.viewing = Role.FACING
    elif held and lexicon.RELATIONS.get(held.text) in ("facing", "farthest", "far", "opposite"):
        # "Farthest from the end of the bed" is still about distance.
        if not chunk.takes_anchor:
            clause.relation = None
            if held.text.startswith(("fa", "fu")) and held.text != "facing" and clause.before.text != "from":
                _place_host(clause, chunk)
            else:
                clause.found.unused.append((held.start, chunk.end))
    elif chunk.takes_anchor:
        clause.relation = chunk
    else:
        clause.relation = None
        _place_host(clause, chunk)


def _place_host(clause: Clause, chunk: Chunk) -> None:
    """A place with no anchor: "on the left", or "with a lamp on top"."""
    reference = clause.reference()
    if reference and chunk.text not in ("corner", "middle", "center"):
        clause.add_link(clause.host, chunk, reference)
    elif chunk.text != "side":
        clause.describe(clause.host, chunk.text, (chunk.start, chunk.end), chunk.determiner)


def _on_quality(clause: Clause, chunk: Chunk) -> None:
    if clause.relation and clause.relation.role is Role.PREPOSITION:
        clause.relation = None
    clause.describe(clause.host, chunk.text, (chunk.start, chunk.end))
    if clause.after.text == "of":  # "the bigger of the two"
        clause.cue = Role.QUALITY


def _settle_target(clause: Clause) -> None:
    found = clause.found
    if found.target is None and found.mentions:
        found.target = found.view if found.view in found.mentions else found.mentions[0]
        clause.begin(found.target)
    if found.target and not found.target.noun:
        # "Facing the beds, pick the left one" means a bed.
        earlier = [mention for mention in found.mentions[: found.mentions.index(found.target)] if mention.noun]
        sets = [mention for mention in earlier if mention.plural and singular(mention.noun) not in lexicon.BACKDROPS]
        found.target.noun = sets[-1].noun if sets else ""
        if not sets and found.target.excluded and found.target.is_single and found.target.is_definite:
            found.target.noun = found.target.excluded[0].noun  # "not the red mug, the white one"
    if found.view is found.target:
        found.view = None


_HANDLERS = {
    Role.STOP: _on_stop, Role.COMMA: _on_pause, Role.AND: _on_pause, Role.OR: _on_or,
    Role.COPULA: _on_copula, Role.HAS: _on_has, Role.RELATIVE: _on_relative,
    Role.COMMAND: _on_opening, Role.THERE: _on_opening, Role.NOT: _on_not,
    Role.ORDINAL: _on_ordinal, Role.NUMBER: _on_number, Role.PERSON: on_person, Role.FACING: _on_viewpoint,
    Role.STANDING: _on_viewpoint, Role.ENTERING: _on_viewpoint, Role.RELATION: _on_relation,
    Role.PREPOSITION: _on_relation, Role.UNKNOWN: _on_unknown, Role.PLACE: _on_place,
    Role.QUALITY: _on_quality, Role.PRONOUN: on_pronoun, Role.THING: on_thing,
    Role.CONDITION: _on_condition, Role.NAME: _on_unread, Role.DISTANCE: _on_distance, Role.UNREAD: _on_unread,
}  # fmt: skip
