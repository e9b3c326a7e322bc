"""States, materials, contents and ratings that take more than an adjective: "switched off", "made of oak"."""

from __future__ import annotations

from larc.language import lexicon
from larc.language.english.roles import NAMING, is_substance
from larc.language.english.splicing import word_at
from larc.language.lexicon import Role
from larc.language.words import Speller, Word, singular

_GRADES = ("size", "model", "type", "grade")
_RATINGS = (
    "ml",
    "l",
    "litre",
    "liter",
    "gallon",
    "oz",
    "ounce",
    "kg",
    "kilo",
    "g",
    "gram",
    "lb",
    "pound",
    "watt",
    "volt",
)
STATE_CUES = frozenset({"on", "off", "made", "full", "filled", *_GRADES, *_RATINGS})
_SWITCHING = ("switched", "turned", "powered", "still", "currently", "already")
_OPENING = (*NAMING, Role.DETERMINER, Role.PRONOUN, Role.PERSON, Role.PLACE, Role.QUALITY, Role.NUMBER, Role.ORDINAL)


def with_states(words: list[Word], speller: Speller) -> list[Word]:
    """The words, with each such phrase as one quality."""
    for index in [index for index, word in enumerate(words) if word.text in STATE_CUES][::-1]:
        word, before, after = words[index], word_at(words, index - 1), word_at(words, index + 1)
        if word.text in _GRADES or word.text in _RATINGS:
            words = _with_rating(words, index - (word.text in _RATINGS))
        elif word.text not in ("on", "off"):
            words = _with_substance(words, index, speller)
        elif before.text in _SWITCHING[:3] and (after.role not in _OPENING or after.role in NAMING):
            words = [*words[: index - 1], Word(word.text, Role.QUALITY, before.start, word.end), *words[index + 1 :]]
        elif before.text in (*_SWITCHING, "is", "'s", "are", "not", "that") and _is_state(words, index):
            first = index - (before.text in _SWITCHING)
            words = [*words[:first], Word(word.text, Role.QUALITY, words[first].start, word.end), *words[index + 1 :]]
    return words


def _is_state(words: list[Word], index: int) -> bool:
    """Whether "on" is as in "the lamp that is on", and not as in "the desk that the lamp is on"."""
    after = word_at(words, index + 1)
    if after.role in _OPENING or after.role is Role.FILLER or after.text in ("to", "of", "that", "or", "by itself"):
        return after.text in ("now", "please")
    earlier = (word for word in reversed(words[:index]) if word.text not in (*_SWITCHING, "is", "'s", "are", "not"))
    subject = next(earlier, None)
    return subject is not None and (subject.role not in NAMING or words[0].text == "which")


def _with_rating(words: list[Word], index: int) -> list[Word]:
    """Read "size 10" and "500 ml", which a box cannot tell, as qualities that an attribute may."""
    first, second = word_at(words, index), word_at(words, index + 1)
    parts = [str(lexicon.CARDINALS.get(word.text, word.text)) for word in (first, second)]
    if not parts[first.text in _GRADES].isdigit():
        return words
    return [*words[:index], Word(" ".join(parts), Role.QUALITY, first.start, second.end), *words[index + 2 :]]


def _with_substance(words: list[Word], index: int, speller: Speller) -> list[Word]:
    first = index + 1 + (word_at(words, index + 1).text == "out")
    if word_at(words, first).text not in ("of", "from", "with"):
        return words
    last = first + 1
    while is_substance(word_at(words, last)):
        last += 1
    substance = " ".join(word.text for word in words[first + 1 : last])
    start = words[index].start
    is_thing = singular(substance) != substance or substance in speller.names or substance in lexicon.NOUNS
    if substance and (words[index].text == "made" or not is_thing):
        return [*words[:index], Word(substance, Role.QUALITY, start, words[last - 1].end), *words[last:]]
    if words[index].text != "made":  # "the shelf full of books"
        return [*words[:index], Word("with", Role.PREPOSITION, start, words[first].end), *words[first + 1 :]]
    return words
