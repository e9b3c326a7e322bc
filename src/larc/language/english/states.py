"""States, materials, contents and ratings that take more than an adjective: "switched off", "made of oak"."""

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
STATE_CUES = frozenset({"on", "off", "made", "full", "filled", "out", "use", "stock", *_GRADES, *_RATINGS})
STATE_CUES |= {"works", "work", "needs", "need", "wants"}
# What a thing is that needs this done
_NEEDS = {"washing": "dirty", "cleaning": "dirty", "charging": "discharged", "emptying": "full", "drying": "wet"}
_NEEDS |= {"filling": "empty", "refilling": "empty", "fixing": "broken", "repairing": "broken", "mending": "broken"}
_CONTAINING = ("with", "containing", "contains", "has", "holding", "holds")
_SWITCHING = ("switched", "turned", "powered", "still", "currently", "already")
_OPENING = (*NAMING, Role.DETERMINER, Role.PRONOUN, Role.PERSON, Role.PLACE, Role.QUALITY, Role.NUMBER, Role.ORDINAL)


def with_states(words: list[Word], speller: Speller) -> list[Word]:
    """The words, with each such phrase as one quality."""
    for index in [index for index, word in enumerate(words) if word.text in STATE_CUES][::-1]:
        word, before, after = words[index], word_at(words, index - 1), word_at(words, index + 1)
        if word.text in _GRADES or word.text in _RATINGS:
            words = _with_rating(words, index - (word.text in _RATINGS))
        elif word.text in ("needs", "need", "wants"):
            if after.text in _NEEDS:
                words = [
                    *words[:index],
                    Word(_NEEDS[after.text], Role.QUALITY, word.start, after.end),
                    *words[index + 2 :],
                ]
        elif word.text in ("works", "work"):
            if before.text in ("that", "which", "not", "still", "actually") and after.role in (Role.STOP, Role.COMMA):
                words[index] = Word("working", Role.QUALITY, word.start, word.end)
        elif word.text in ("out", "use", "stock"):
            words = _with_idiom(words, index)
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


def with_contents(words: list[Word], speller: Speller) -> list[Word]:
    """The words, with "that contains shampoo" as a quality, where shampoo is an attribute and no object."""
    for index in [index for index, word in enumerate(words) if word.text in _CONTAINING][::-1]:
        contents, last = word_at(words, index + 1), index + 2
        is_attribute = contents.text in speller.scene.values and not any(
            contents.text in name.split() for name in speller.names
        )
        if is_attribute and is_substance(contents) and word_at(words, last).role not in NAMING:
            tail = [word.text for word in words[last : last + 2]]
            last += 2 if tail in (["in", "it"], ["inside", "it"], ["in", "them"]) else 0
            words = [
                *words[:index],
                Word(contents.text, Role.QUALITY, words[index].start, words[last - 1].end),
                *words[last:],
            ]
    return words


def _with_idiom(words: list[Word], index: int) -> list[Word]:
    """Read "is in use" and "is out of paper" as qualities."""
    first, last = (index, index + 3) if words[index].text == "out" else (index - 1, index + 1)
    said = [word_at(words, at) for at in range(first, last)]
    is_idiom = said[-2].text == ("of" if words[index].text == "out" else "in") and is_substance(said[-1])
    if not is_idiom or word_at(words, last).role in NAMING or word_at(words, first - 1).text == "made":
        return words
    quality = Word(" ".join(word.text for word in said), Role.QUALITY, said[0].start, said[-1].end)
    return [*words[:first], quality, *words[last:]] if singular(said[-1].text) == said[-1].text else words


def _with_rating(words: list[Word], index: int) -> list[Word]:
    """Read "size 10" and "500 ml", which a box cannot tell, as qualities that an attribute may."""
    first, second = word_at(words, index), word_at(words, index + 1)
    parts = [str(lexicon.CARDINALS.get(word.text, word.text)) for word in (first, second)]
    if not parts[first.text in _GRADES].isdigit():
        return words
    return [*words[:index], Word(" ".join(parts), Role.QUALITY, first.start, second.end), *words[index + 2 :]]


def _with_substance(words: list[Word], index: int, speller: Speller) -> list[Word]:
    first = index + 1 + (word_at(words, index + 1).text == "out")
    if word_at(words, first).text not in ("of", "from", "with", "by"):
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
