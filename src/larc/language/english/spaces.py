"""The noun phrases that are no objects: rooms, groups, and the parts and aspects of things."""

from larc.language import lexicon
from larc.language.english.chunks import Chunk
from larc.language.english.clause import Clause
from larc.language.english.discourse import PENDING, Mention
from larc.language.english.regions import room_name
from larc.language.lexicon import Role
from larc.language.program.conditions import ByRegion, InRegion, Named, Owned, Region
from larc.language.program.predicate import Predicate

_WITHIN = ("in", "inside", "within", "into", "from", "of", "at", "on")
_BY_DISTANCE = {"near": "near", "beside": "near", "by": "near", "closest": "closest", "far": "far"}
_BY_DISTANCE |= {"farthest": "farthest"}
_NUMBERED = ("room", "area", "zone", "aisle", "bay", "section")  # rooms only with a name: "aisle 3"
_DOORS = ("door", "doorway", "entrance", "entry")
_LOOKS = ("color", "colour", "shape")
_ASPECTS = (*_LOOKS, "size", "height", "length", "width", "front", "view", "direction", "way", "kind", "type", "sort")
_ABSTRACT = lexicon.SPACES | lexicon.GROUPS | lexicon.PARTS


def is_abstract(clause: Clause, chunk: Chunk, head: str, relation: Chunk | None) -> bool:
    """Whether a phrase is no object. In a request, "the lid" is one: it is wanted, or something is next to it."""
    if head not in _ABSTRACT or chunk.text in lexicon.COMPOUNDS:
        return False
    if not clause.found.is_request or clause.viewing or head in lexicon.ROOMS or head in _ASPECTS:
        return True
    if relation is None:
        return clause.found.target is not None
    is_landmark = relation.role is Role.RELATION and chunk.determiner == "the" and clause.after.text != "of"
    return not (is_landmark and head in lexicon.PARTS)


def room_of(clause: Clause, chunk: Chunk) -> str:
    """The name of the room that a phrase is, with its number or owner: "aisle 3", "Tom's room"."""
    noun = chunk.text
    if not noun or noun in lexicon.NOUNS:
        return noun if noun in clause.speller.regions and noun not in clause.names else ""
    room = room_name(noun, clause.speller)
    if not chunk.tags or not (room or (noun in _NUMBERED and noun not in clause.names)):
        return room
    owners = [_possessive(tag.step.name) for tag in chunk.tags if isinstance(tag.step, Owned) and tag.text == "the"]
    numbers = [tag.step.name for tag in chunk.tags if isinstance(tag.step, Named)]
    return " ".join([*owners, room or noun, *numbers]) if owners or numbers else room


def _possessive(owner: str) -> str:
    return owner if owner.endswith("s") else f"{owner} s"


def on_room(clause: Clause, chunk: Chunk, room: str, relation: Chunk | None, cue: Role | None) -> bool:
    """Read a room as where something is, or as the target. Return whether it was either."""
    found, held = clause.found, clause.last_link
    span = (relation.start if relation else chunk.start, chunk.end)
    if clause.viewing:
        return False
    is_listed = cue in (Role.OR, Role.AND) or clause.before.text == "nor"
    if relation is None and is_listed and held and isinstance(held.said.step, InRegion):
        clause.negated = held.said.predicate.negated
        clause.host, clause.either = held.subject, None if clause.negated else held
    elif relation is None and clause.negated and held and isinstance(held.said.step, InRegion):
        clause.host = held.subject  # "in the hall, not the kitchen"
    elif relation is None:
        return _as_target(clause, chunk, room)
    elif relation.role is Role.PLACE:
        on_abstract(clause, chunk, relation, "room", cue)
        span = chunk.start, chunk.end
    elif relation.text == "outside":
        clause.negated = not clause.negated
    elif (name := lexicon.RELATIONS.get(relation.text, relation.text)) in _BY_DISTANCE and not relation.step:
        step = ByRegion(PENDING, room, Predicate(_BY_DISTANCE[name]))
        clause.last_link = clause.add_condition(clause.host, step, span)
        found.rooms.append((chunk.start, chunk.end))
        return True
    elif relation.text not in _WITHIN and not (relation.text == "to" and clause.host and clause.host.noun in _DOORS):
        return False
    clause.last_link = clause.add_condition(clause.host, InRegion(PENDING, room), span)
    found.unused += [(word.start, word.end) for word in chunk.modifiers]
    if (chunk.start, chunk.end) not in found.rooms:
        found.rooms.append((chunk.start, chunk.end))
    clause.host = clause.subject
    return True


def _as_target(clause: Clause, chunk: Chunk, room: str) -> bool:
    found = clause.found
    if found.target or not found.is_request or clause.negated:
        return False
    found.target = clause.new(Mention(room, [(chunk.start, chunk.end)], fixed=Region(room)))
    found.heard.append((chunk.noun_start, chunk.end))
    found.heard += [(tag.start, tag.end) for tag in chunk.tags]
    clause.begin(found.target)
    return True


def on_abstract(clause: Clause, chunk: Chunk, relation: Chunk | None, head: str, cue: Role | None) -> None:
    """The room, a group or a part: not an object, though its words may describe one."""
    found, noun = clause.found, (chunk.noun_start, chunk.end)
    is_placed = relation is not None and relation.role is Role.PLACE and head not in lexicon.PARTS
    is_inside = relation is None or relation.role is not Role.RELATION or relation.text in _WITHIN
    if head in lexicon.ROOMS:
        found.rooms.append((chunk.start, chunk.end))
    if clause.viewing:
        found.heard.append(noun)
        clause.viewing = None if clause.viewing is Role.FACING else clause.viewing
    elif relation and is_placed:
        is_central = head in lexicon.ROOMS and lexicon.PLACES[relation.text] == "middle"
        clause.describe(clause.host, "room middle" if is_central else relation.text, (relation.start, relation.end))
        found.heard.append(noun)
    elif head in lexicon.PARTS and cue is Role.COPULA and relation is None and clause.host:
        clause.absorb(clause.host, chunk)  # "it is a grey cylinder"
    elif head in _LOOKS and clause.host:
        clause.absorb(clause.host, chunk, is_named=False)
        found.heard += [noun, (relation.start, relation.end) if relation else noun]
    elif head in lexicon.SPACES and not chunk.modifiers and is_inside and not room_name(chunk.text, clause.speller):
        found.heard.append((relation.start if relation else chunk.start, chunk.end))  # "in the room"
    else:
        start = relation.start if relation else chunk.start
        found.unused.append(
            (min(start, clause.negation[0]) if clause.negated and clause.negation else start, chunk.end)
        )
        clause.negated = False
        clause.part = chunk if relation and relation.text == "with" and head in lexicon.PARTS else clause.part
        if relation is None and clause.subject is None and found.target and head not in lexicon.SPACES:
            clause.subject = clause.host = Mention("")  # "its legs are thin" says nothing of the target
