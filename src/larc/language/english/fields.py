"""Attributes that are asked for by their field: "whose owner is Tom", "with status damaged"."""

from larc.language.english.discourse import PENDING
from larc.language.english.identifiers import end_of_name, typed
from larc.language.english.splicing import condition, word_at
from larc.language.lexicon import Role
from larc.language.program.conditions import Named, Owned
from larc.language.program.nodes import Filter, Program
from larc.language.program.predicate import read_predicate
from larc.language.words import Speller, Word

_NAMES = frozenset({"name", "id", "sku", "serial", "barcode", "code"})
FIELDS = _NAMES | {"owner", "status", "state", "condition", "brand", "material", "contents"}
_VALUES = (Role.UNKNOWN, Role.NUMBER, Role.QUALITY, Role.NOUN)


def with_fields(words: list[Word], text: str, speller: Speller) -> list[Word]:
    """The words, with each field and its value as one word that holds its step."""
    for index in [
        index for index, word in enumerate(words) if word.text in FIELDS or word.text in speller.scene.fields
    ][::-1]:
        field = words[index].text
        opening = index - 1 - (word_at(words, index - 1).role is Role.DETERMINER)
        first = index + 1 + (word_at(words, index + 1).text in ("number", "name"))
        first += word_at(words, first).text in ("is", "of", ":")
        is_negated = word_at(words, first).text == "not"
        value = word_at(words, first + is_negated)
        is_value = value.role in _VALUES or (value.text in speller.scene.values and value.role is not Role.NOT)
        if word_at(words, opening).text in ("with", "whose") and is_value and field not in speller.names:
            last = end_of_name(words, first + is_negated, text)
            step = _step(field, typed(words[first + is_negated : last], text))
            negation = [Word("not", Role.NOT, words[opening].start, value.start)] * is_negated
            read = condition(step, words[opening].start, words[last - 1].end)
            words = [*words[:opening], *negation, read, *words[last:]]
    return words


def _step(field: str, value: str) -> Program:
    if field == "owner":
        return Owned(PENDING, value)
    return Named(PENDING, value) if field in _NAMES else Filter(PENDING, read_predicate(value))
