"""Which of WordNet's senses a word has when it is said in a room, and which listed things those are."""

from collections.abc import Iterable
from functools import lru_cache

from larc.language import wordnet
from larc.language.thesaurus.spelling import CACHED_NAMES
from larc.language.thesaurus.tables import Group, things
from larc.language.wordnet import Thing

# WordNet counts senses in prose. In a room, a "runner" is likelier a rug than an athlete.
_INDOOR_ODDS = {"artifact": 1, "food": 1, "animal": 0.4, "plant": 0.3, "object": 0.3, "substance": 0.3}
_INDOOR_ODDS |= {"person": 0.15, "body": 0.05}


def senses(noun: str) -> list[Thing]:
    """A noun's physical senses, the likeliest in a room first."""
    named = next(filter(None, map(wordnet.things_named, wordnet.base_forms(noun, wordnet.NOUN))), [])
    return [thing for thing, _ in sorted(named, key=lambda sense: -sense[1] * _INDOOR_ODDS[sense[0].category])]


@lru_cache(maxsize=CACHED_NAMES)
def ancestry(thing: Thing) -> dict[Thing, int]:
    """A sense and all that it is a kind of, each with the number of steps up to it."""
    steps = {thing: 0}
    for parent in thing.parents:
        steps |= {above: count + 1 for above, count in ancestry(wordnet.thing(parent)).items() if above not in steps}
    return steps


def names_above(thing: Thing) -> set[str]:
    """Every name of a sense, and of what it is a kind of."""
    return {name for above in ancestry(thing) for name in above.names}


def group_names(groups: Iterable[Group]) -> set[str]:
    """Every name of the groups, and of those that they are indented under."""
    return {name for group in groups for above in group.lineage() for name in above.names}


@lru_cache(maxsize=CACHED_NAMES)
def sense_of_listed(name: str) -> Thing | None:
    """The sense that agrees best with what the table says of a name: its "mouse" is a device."""
    context = group_names(things(name))
    alike = (thing for thing in senses(name) if ("room" in context) == ("room" in names_above(thing)))
    return max(alike, key=lambda thing: len(context & names_above(thing)), default=None)


def is_main_sense(noun: str, thing: Thing) -> bool:
    """Whether most uses of a noun have this sense. None has of "piece", "line" or "side"."""
    weight = dict(wordnet.things_named(noun)).get(thing, 0)
    return 2 * weight >= wordnet.frequency(noun, wordnet.NOUN)


def listed_as(thing: Thing) -> list[str]:
    """The first names of the table's groups that are this sense."""
    groups = (group for name in thing.names for group in things(name) if _is_sure(name, group, thing))
    return list(dict.fromkeys(group.id for group in groups))


def _is_sure(name: str, group: Group, thing: Thing) -> bool:
    """One shared word is not enough: the table's "controller" is for games, and WordNet's may be a tap."""
    is_plain = name == group.id and (not group.parent or is_main_sense(name, thing))
    is_borne_out = is_plain or " " in name or len(group_names([group]) & names_above(thing)) > 1
    return is_borne_out and sense_of_listed(name) == thing
