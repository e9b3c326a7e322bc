"""From chunks to a discourse, in one pass from left to right."""

from __future__ import annotations

from itertools import pairwise

from larc.language import lexicon
from larc.language.english.chunks import Chunk
from larc.language.english.clause import Clause
from larc.language.english.discourse import Discourse, Mention
from larc.language.english.things import on_pronoun, on_thing
from larc.language.lexicon import Role
from larc.language.words import Speller, Word, singular

_CLAUSE_ENDS = (Role.STOP, Role.COMMA, Role.AND, Role.COPULA, Role.THERE)


def link(chunks: list[Chunk], speller: Speller) -> Discourse:
    clause, stop = Clause(speller), Chunk(Role.STOP, "", 0, 0)
    for chunk, clause.after in pairwise([*chunks, stop, stop]):
        if chunk.role in _CLAUSE_ENDS and clause.relation:
            clause.drop_relation()
        if handler := _HANDLERS.get(chunk.role):
            handler(clause, chunk)
        if chunk.role not in (Role.FILLER, Role.VERB):
            clause.before = chunk
    _settle_target(clause)
    return clause.found


def _on_stop(clause: Clause, chunk: Chunk) -> None:
    if clause.rank:
        clause.found.unused.append((clause.rank.start, clause.rank.end))
    if clause.found.target and clause.subject is None:
        clause.begin(clause.found.target)
    clause.subject = clause.host = clause.last_link = clause.cue = clause.viewing = clause.rank = clause.either = None
    clause.negated = clause.opens_loosely = False


def _on_pause(clause: Clause, chunk: Chunk) -> None:
    clause.negated = False
    if chunk.role is Role.COMMA and clause.subject is clause.found.view is not None:
        clause.subject = clause.last_link = None
    clause.host, clause.cue = clause.subject, chunk.role


def _on_or(clause: Clause, chunk: Chunk) -> None:
    clause.cue = Role.OR
    if clause.last_link and clause.after.role in (Role.PREPOSITION, Role.RELATION):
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
    clause.negated = True
    if clause.before.role is Role.THING and chunk.text in ("not", "nor"):
        clause.host = clause.subject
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
    clause.relation = None
    if chunk.role is Role.ENTERING and clause.found.view is None:
        clause.found.view, clause.found.stands_at_view = Mention("door"), True
    clause.viewing = Role.FACING if chunk.role is Role.FACING else Role.STANDING


def _on_person(clause: Clause, chunk: Chunk) -> None:
    if chunk.text == "i" and clause.after.text == "am":
        return
    if clause.relation:
        clause.drop_relation()
    if clause.cue is not Role.COMMAND:
        clause.cue = Role.PERSON


def _on_relation(clause: Clause, chunk: Chunk) -> None:
    if clause.viewing:
        if chunk.text == "from" or chunk.text == "away":
            clause.viewing = Role.STANDING
        return
    if (
        chunk.text == "from"
        and clause.subject is None
        and clause.relation is None
        and clause.before.role is not Role.PLACE
    ):
        clause.viewing = Role.STANDING
        return
    held = clause.relation
    if chunk.text == "than" and clause.last_link and clause.last_link.said.predicate.word in lexicon.SUPERLATIVES:
        # "Closer to the door than to the window"
        opposite = "far" if clause.last_link.said.predicate.word == "closest" else "near"
        clause.host, chunk = clause.last_link.subject, Chunk(Role.RELATION, opposite, chunk.start, chunk.end)
    if held and held.role is Role.RELATION and chunk.role is Role.PREPOSITION:
        return
    if held and held.text == "facing" and chunk.text in ("toward", "towards"):
        return
    if held and chunk.text == "away" and held.role is Role.RELATION:
        return
    clause.relation = chunk


def _on_unknown(clause: Clause, chunk: Chunk) -> None:
    """A new word just before a thing may be a relation that a model has been taught."""
    if (
        clause.host
        and clause.relation is None
        and (clause.after.role is Role.THING or clause.after.text in ("of", "to"))
    ):
        clause.relation = Chunk(Role.RELATION, chunk.text, chunk.start, chunk.end)
    else:
        clause.found.unused.append((chunk.start, chunk.end))


def _on_place(clause: Clause, chunk: Chunk) -> None:
    held = clause.relation
    if clause.viewing:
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
    if found.view is found.target:
        found.view = None


_HANDLERS = {
    Role.STOP: _on_stop, Role.COMMA: _on_pause, Role.AND: _on_pause, Role.OR: _on_or,
    Role.COPULA: _on_copula, Role.HAS: _on_has, Role.RELATIVE: _on_relative,
    Role.COMMAND: _on_opening, Role.THERE: _on_opening, Role.NOT: _on_not,
    Role.ORDINAL: _on_ordinal, Role.NUMBER: _on_number, Role.PERSON: _on_person, Role.FACING: _on_viewpoint,
    Role.STANDING: _on_viewpoint, Role.ENTERING: _on_viewpoint, Role.RELATION: _on_relation,
    Role.PREPOSITION: _on_relation, Role.UNKNOWN: _on_unknown, Role.PLACE: _on_place,
    Role.QUALITY: _on_quality, Role.PRONOUN: on_pronoun, Role.THING: on_thing,
}  # fmt: skip
