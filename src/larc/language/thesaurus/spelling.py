"""From a noun as it was said, or a label as it was written, to the name that the table of things lists."""

from functools import cache, lru_cache

from larc.language import wordnet
from larc.language.thesaurus.tables import groups_by_name, things

CACHED_NAMES = 1 << 13


@lru_cache(maxsize=CACHED_NAMES)
def listed_name(noun: str) -> str | None:
    """ "bookshelf" for "book shelves". A plural with a meaning of its own stays: "glasses"."""
    if things(noun):
        return noun
    forms = (noun, *singulars(noun))
    spelt = next((form for form in forms if things(form)), None)
    return spelt or next(filter(None, (_names_by_letters().get(form.replace(" ", "")) for form in forms)), None)


def singulars(noun: str) -> list[str]:
    """What a noun may be the plural of."""
    front, space, last = noun.rpartition(" ")
    bases = list(wordnet.base_forms(last, wordnet.NOUN)) or [last.removesuffix("s")]
    return [front + space + base for base in bases if base and base != last]


def is_word(noun: str) -> bool:
    """Whether it is English, and so no slip of the finger."""
    return bool(listed_name(noun) or wordnet.parts_of_speech(noun))


@cache
def _names_by_letters() -> dict[str, str]:
    return {name.replace(" ", ""): name for name in reversed(groups_by_name("things"))}
