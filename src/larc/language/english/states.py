"""States, materials and contents that are said with more than an adjective: "switched off", "made of oak"."""

from __future__ import annotations

from larc.language import lexicon
from larc.language.english.splicing import word_at
from larc.language.lexicon import Role
from larc.language.words import Speller, Word, singular

STATE_CUES = frozenset({"on", "off", "made", "full", "filled"})
_SWITCHING = ("switched", "turned", "powered", "still", "currently", "already")
_NAMING = (Role.NOUN, Role.UNKNOWN)
_OPENING = (*_NAMING, Role.DETERMINER, Role.PRONOUN, Role.PERSON, Role.PLACE, Role.QUALITY, Role.NUMBER, Role.ORDINAL)


def with_states(words: list[Word], speller: Speller) -> list[Word]:
    """The words, with each such phrase as one quality."""
    for index in [index for index, word in enumerate(words) if word.text in STATE_CUES][::-1]:
        word, before, after = words[index], word_at(words, index - 1), word_at(words, index + 1)
        if word.text not in ("on", "off"):
            words = _with_substance(words, index, speller)
        elif before.text in _SWITCHING[:3] and (after.role not in _OPENING or after.role in _NAMING):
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
    return subject is not None and (subject.role not in _NAMING or words[0].text == "which")


def _with_substance(words: list[Word], index: int, speller: Speller) -> list[Word]:
    first = index + 1 + (word_at(words, index + 1).text == "out")
    if word_at(words, first).text not in ("of", "from", "with"):
        return words
    last = first + 1
    while word_at(words, last).role in _NAMING:
        last += 1
    substance = " ".join(word.text for word in words[first + 1 : last])
    start = words[index].start
    is_thing = singular(substance) != substance or substance in speller.names or substance in lexicon.NOUNS
    if substance and (words[index].text == "made" or not is_thing):
        return [*words[:index], Word(substance, Role.QUALITY, start, words[last - 1].end), *words[last:]]
    if words[index].text != "made":  # "the shelf full of books"
        return [*words[:index], Word("with", Role.PREPOSITION, start, words[first].end), *words[first + 1 :]]
    return words
