"""Which nouns name a room or a zone."""

from larc.language import lexicon
from larc.language.english.word_classes import is_kind_of_room
from larc.language.words import Speller, bare_words, singular

_ZONES = ("room", "area", "zone")


def room_name(noun: str, speller: Speller) -> str:
    """The room that a noun names, or nothing. "The room" itself names none."""
    if noun in speller.regions:
        return noun
    noun = singular(noun)
    rest, _, head = noun.rpartition(" ")
    if head in _ZONES and rest:
        return room_name(rest, speller) if head == "area" and room_name(rest, speller) else bare_words(noun)
    if noun in speller.regions or head in lexicon.NAMED_ROOMS:
        return bare_words(noun)
    is_other_room = noun not in speller.names and head not in lexicon.ROLES and is_kind_of_room(noun)
    return bare_words(noun) if is_other_room else ""
