"""The one name under which each quality and relation is learned, however it is said."""

from functools import lru_cache

from larc.language import lexicon


@lru_cache(maxsize=1 << 12)
def quality_name(word: str) -> str:
    """One name for "big", "larger" and "biggest"."""
    name = lexicon.QUALITIES.get(word) or lexicon.PLACES.get(word) or lexicon.RELATIONS.get(word, word)
    return lexicon.SAME_QUALITY.get(name, name)


@lru_cache(maxsize=1 << 12)
def relation_name(phrase: str) -> str:
    """One name for `next_to`, `adjacent` and `beside`, as users and the paper write them in programs."""
    words = phrase.split()
    for word in words:
        if word in lexicon.PLACES:
            return lexicon.PLACE_RELATIONS.get(lexicon.PLACES[word], lexicon.PLACES[word])
    telling = (lexicon.RELATIONS[word] for word in words if word in lexicon.RELATIONS)
    return next(telling, lexicon.PREPOSITIONS.get(phrase, phrase))


def ternary_name(phrase: str) -> str:
    name = relation_name(phrase)
    return "between" if name == "middle" else name
