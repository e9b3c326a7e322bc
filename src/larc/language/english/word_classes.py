"""What a word that the lexicon lacks can do in a description, by WordNet."""

from functools import lru_cache

from larc.language import lexicon, wordnet
from larc.language.thesaurus.tables import things
from larc.language.words import singular

_CACHED_WORDS = 1 << 14
_MOSTLY = 0.5
_LONGEST_NUMERAL = 2


@lru_cache(maxsize=_CACHED_WORDS)
def is_participle(word: str) -> bool:
    """Whether a word is a form of a verb such as "damaged", "broken" or "leaking"."""
    is_inflected = any(base != word for base in wordnet.base_forms(word, wordnet.VERB)) and not word.endswith("s")
    return is_inflected or (word.endswith("ed") and not wordnet.usage(word) and word.isalpha() and word != "ed")


@lru_cache(maxsize=_CACHED_WORDS)
def is_adjective(word: str) -> bool:
    """Whether a word more likely describes a thing than names one."""
    shares = wordnet.usage(word)
    if len(word) <= _LONGEST_NUMERAL or word.isdigit():  # WordNet has "iv" and "40" for adjectives
        return False
    if wordnet.NOUN not in shares:
        return wordnet.ADJECTIVE in shares or is_participle(word)
    return shares.get(wordnet.ADJECTIVE, 0) >= shares[wordnet.NOUN]


@lru_cache(maxsize=_CACHED_WORDS)
def is_adverb(word: str) -> bool:
    return wordnet.usage(word).get(wordnet.ADVERB, 0) > _MOSTLY


@lru_cache(maxsize=_CACHED_WORDS)
def is_verb(word: str) -> bool:
    """Whether a word can be nothing but a verb in a description: "resembles", but not "drill"."""
    return wordnet.usage(word).get(wordnet.VERB, 0) > _MOSTLY and not wordnet.is_physical_thing(word)


@lru_cache(maxsize=_CACHED_WORDS)
def is_compound(words: str) -> bool:
    """Whether some words are one name for a thing: "remote control", "kitchen cabinet"."""
    name = singular(words)
    return (
        name in lexicon.COMPOUNDS or name in lexicon.ROOM_FURNITURE or bool(wordnet.things_named(name) or things(name))
    )


def is_person(noun: str) -> bool:
    return _category(noun) == "person"


@lru_cache(maxsize=_CACHED_WORDS)
def is_animate(noun: str) -> bool:
    """Whether a noun names a person or an animal. In a room, a mug, a speaker and a mouse are neither."""
    return noun in ("man", "woman", "person") or (noun not in lexicon.NOUNS and _category(noun) in ("person", "animal"))


def is_body_part(noun: str) -> bool:
    return _category("foot" if noun == "feet" else noun) == "body"


def _category(noun: str) -> str:
    return next((thing.category for thing, _ in wordnet.things_named(singular(noun))), "")


@lru_cache(maxsize=_CACHED_WORDS)
def is_kind_of_room(noun: str) -> bool:
    """Whether a noun first of all names a room: "pantry", "lobby"."""
    if noun in lexicon.NOUNS:
        return False
    senses = [thing for thing, _ in wordnet.things_named(noun)[:1]]
    for sense in senses:  # grows as it goes
        senses.extend(map(wordnet.thing, sense.parents))
    return any(sense.names[:1] in (("room",), ("corridor",)) for sense in senses)
