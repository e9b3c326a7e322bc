"""What WordNet says of a word: its parts of speech, its base form, and the physical things that it names.

The bundled digest is two sorted tables, which are searched where they lie, so opening it costs next to nothing.
Words are lower case, with spaces inside a compound.
"""

import mmap
from bisect import bisect_left
from collections.abc import Iterator, Mapping
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

from larc.language.thesaurus.tables import things

NOUN, VERB, ADJECTIVE, ADVERB = PARTS = ("noun", "verb", "adjective", "adverb")
PHYSICAL_SHARE = 0.1  # of a noun's uses; below it, as for "way", a physical sense is a curiosity

_DIGEST = Path(__file__).parents[1] / "bundled" / "wordnet"
_CACHED_WORDS = 1 << 14
_SHORT_NAMES = {NOUN: "noun", VERB: "verb", ADJECTIVE: "adj", ADVERB: "adv"}
_PLURAL_ENDINGS = (("s", ""), ("ies", "y"), *((end + "es", end) for end in ("s", "x", "z", "ch", "sh", "o")))
_ENDINGS = {
    NOUN: (*_PLURAL_ENDINGS, ("men", "man")),
    VERB: (*_PLURAL_ENDINGS, ("ed", "e"), ("ed", ""), ("ing", "e"), ("ing", "")),
    ADJECTIVE: (("er", "e"), ("er", ""), ("est", "e"), ("est", "")),
    ADVERB: (),
}
_SHORTEST_STEM = 2
_BLOCK_BYTES = 1 << 12


class Thing(NamedTuple):
    """One physical sense, shared by all its names."""

    id: str
    category: str  # artifact, food, plant, animal, person, body, object or substance
    names: tuple[str, ...]
    parents: tuple[str, ...]  # the ids of what it is a kind of
    purposes: tuple[str, ...]  # from its definition: "boiling water"


class _Entry(NamedTuple):
    weights: dict[str, int]  # by part of speech
    things: dict[str, int]  # weights by id, the commonest first
    irregular: tuple[str, ...]  # "verb:take" for "took"


def parts_of_speech(word: str) -> frozenset[str]:
    """Which of "noun", "verb", "adjective" and "adverb" a word can be, in any inflection. Empty if it is unknown."""
    return frozenset(usage(word))


@lru_cache(maxsize=_CACHED_WORDS)
def usage(word: str) -> Mapping[str, float]:
    """The share of a word's uses that each of its parts of speech has. Shares sum to 1.

    They are counted in edited prose, where "microwave" is hardly a verb: take them as a prior.
    """
    weights = {part: _entry(base).weights[part] for part in PARTS if (base := base_form(word, part))}
    total = sum(weights.values())
    return {part: weight / total for part, weight in weights.items()}


def frequency(word: str, part: str) -> int:
    """How common a word's base form is as that part of speech: 0 if never, 2 if rare, thousands for "take"."""
    base = base_form(word, part)
    return _entry(base).weights[part] if base else 0


def verb_base(word: str) -> str | None:
    """The verb that a word is a form of: "take" for "took", "taking" and "take". None if it is no verb."""
    return base_form(word, VERB)


@lru_cache(maxsize=_CACHED_WORDS)
def base_form(word: str, part: str) -> str | None:
    """The dictionary form of a word as that part of speech, or None. A word that is one itself stays: "saw"."""
    return next(base_forms(word, part), None)


def base_forms(word: str, part: str) -> Iterator[str]:
    """Every dictionary form that a word may have as that part of speech: "glasses", then "glass"."""
    prefix = _SHORT_NAMES[part] + ":"
    irregular = [base.removeprefix(prefix) for base in _entry(word).irregular if base.startswith(prefix)]
    stems = [word.removesuffix(ending) + base for ending, base in _ENDINGS[part] if word.endswith(ending)]
    regular = [] if irregular or word.endswith("ss") else [stem for stem in stems if len(stem) >= _SHORTEST_STEM]
    return (form for form in dict.fromkeys((word, *irregular, *regular)) if part in _entry(form).weights)


def is_phrasal(verb: str, particle: str) -> bool:
    """Whether a verb, in any inflection, and a particle make one verb: "picked" and "up"."""
    return any(VERB in _entry(f"{base} {particle}").weights for base in base_forms(verb, VERB))


def is_physical_thing(noun: str) -> bool:
    """Whether a noun commonly names something that can be in a room. An unlisted compound goes by its last words."""
    if physical_share(noun) >= PHYSICAL_SHARE:
        return True
    # To WordNet a letter or a sign is only a message, and a Roomba is nothing.
    last = noun.rpartition(" ")[2]
    return any(things(name) or things(name.removesuffix("s")) for name in (noun, last))


@lru_cache(maxsize=_CACHED_WORDS)
def physical_share(noun: str) -> float:
    """The share of a noun's uses that name a physical thing: 1 for "sofa", 0 for "idea" and for an unknown word."""
    words = noun.split()
    for start in range(len(words)):
        entries = [_entry(base) for base in base_forms(" ".join(words[start:]), NOUN)]
        if entries:
            return max(sum(entry.things.values()) / entry.weights[NOUN] for entry in entries)
    return 0.0


def things_named(noun: str) -> list[tuple[Thing, int]]:
    """The physical senses of a noun in its dictionary form, with their weights, the commonest first."""
    return [(thing(sense), weight) for sense, weight in _entry(noun).things.items()]


@lru_cache(maxsize=_CACHED_WORDS)
def thing(sense: str) -> Thing:
    """The physical sense that has this id."""
    category, names, parents, purposes = _row("things.tsv", sense, columns=4)
    return Thing(sense, category, _items(names), tuple(parents.split()), _items(purposes))


@lru_cache(maxsize=_CACHED_WORDS)
def _entry(word: str) -> _Entry:
    *weights, physical, irregular = _row("words.tsv", word.replace("-", " "), columns=len(PARTS) + 2)
    senses = (sense.split(":") for sense in physical.split())
    return _Entry(
        {part: int(weight) for part, weight in zip(PARTS, weights, strict=True) if weight},
        {sense: int(weight) for sense, weight in senses},
        _items(irregular),
    )


def _items(field: str) -> tuple[str, ...]:
    return tuple(field.split(",")) if field else ()


def _row(name: str, key: str, columns: int) -> list[str]:
    """The fields after `key` on its line of a table. They are empty if it has no line."""
    table, (first_lines, starts) = _table(name), _blocks(name)
    wanted = key.encode("ascii", "replace") + b"\t"
    block = bisect_left(first_lines, wanted)
    # The line is the first of this block, or within the block before.
    start = starts[min(block, len(first_lines) - 1)]
    if table[start : start + len(wanted)] != wanted:
        start = table.find(b"\n" + wanted, starts[max(block - 1, 0)], starts[block]) + 1 or len(table)
    fields = table[start : table.find(b"\n", start)].decode().split("\t")[1:]
    return fields + [""] * (columns - len(fields))


@cache
def _blocks(name: str) -> tuple[list[bytes], list[int]]:
    """The first line of each block of a table; and where each block starts, then where the table ends."""
    table = _table(name)
    starts = [table.rfind(b"\n", 0, position) + 1 for position in range(0, len(table), _BLOCK_BYTES)]
    return [table[start : table.find(b"\n", start)] for start in starts], [*starts, len(table)]


@cache
def _table(name: str) -> mmap.mmap:
    with (_DIGEST / name).open("rb") as file:
        return mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
