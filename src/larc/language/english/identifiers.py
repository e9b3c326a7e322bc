"""Names, numbers, ids and owners: "dock door 2", "the one called Bob", "pal3", "Tom's mug"."""

import re

from msgspec.structs import replace

from larc.language import lexicon
from larc.language.english.discourse import PENDING
from larc.language.english.regions import room_name
from larc.language.english.roles import NAMING
from larc.language.english.splicing import condition, splice, word_at
from larc.language.english.word_classes import is_person, is_verb
from larc.language.lexicon import Role
from larc.language.program.conditions import Named, Owned
from larc.language.words import Speller, Word, bare_words, singular

_IN_PHRASE = (*NAMING, Role.QUALITY, Role.NUMBER, Role.ORDINAL)
_CALLING = frozenset({"called", "named", "labelled", "labeled", "marked", "numbered", "tagged"})
_SAYING = frozenset({"says", "saying", "reads", "reading"})
_WRITING = frozenset({"text", "word", "words", "label", "letters", "writing"})
_NUMBERING = frozenset({"number", "no", "num", "nr", "id"})
_OWNING = frozenset({"belongs", "belong", "belonging", "owned"})
_PRONOUNS = {"me": "me", "mine": "me", "us": "me", "ours": "me", "you": "you", "yours": "you"}
_CUES = frozenset(
    {*_CALLING, *_SAYING, *_WRITING, *_NUMBERING, *_OWNING, *lexicon.CARDINALS, "mine", "ours", "yours", "'s", "a"}
)
_NEW = frozenset({Role.UNKNOWN, Role.NUMBER})
_COUNTED_OFF = (
    "from",
    "away",
    "over",
    "down",
    "up",
    "of",
    "more",
    "other",
    "or",
    "by",
    "x",
)  # "the chair two from the left"
_CODE = re.compile(r"[a-z]{0,3}\d+[a-z]?|[a-z]")
_BARE_ID = re.compile(r"[a-z]{2,}\d+")
_RUN = re.compile(r"[^\W_]+(?:[-_.:/]+[^\W_]+)*")
_QUOTED = re.compile(r"""\s*["“'\u2018]([^"”'\u2019]{1,60})["”'\u2019]""")
_APOSTROPHES = ("s'", "s\u2019")

_Found = tuple[int, int, list[Word]]  # the words from one index to before another, and what takes their place


def with_identifiers(words: list[Word], text: str, speller: Speller) -> list[Word]:
    """The words, with each name and each owner as one word that holds its step."""
    if speller.scene.ids and not speller.scene.ids.isdisjoint(map(str.lower, _RUN.findall(text))):
        words = _with_ids(words, text, speller)
    unread = len(words)  # the words at the end that are still to be looked at
    for remaining in [
        len(words) - index for index, word in enumerate(words) if word.text in _CUES or word.role in _NEW
    ]:
        index = len(words) - remaining
        if remaining <= unread and (found := _owner(words, index, text, speller) or _name(words, index, text, speller)):
            first, last, read = found
            words, unread = [*words[:first], *read, *words[last:]], len(words) - last
    return words


def _with_ids(words: list[Word], text: str, speller: Speller) -> list[Word]:
    """An id that is also an ordinary word, such as "fridge", stays that word."""
    for run in _RUN.finditer(text):
        if (typed := run[0].lower()) in speller.scene.ids and not speller.is_ordinary(typed):
            words = splice(words, *run.span(), *_object_named(bare_words(typed), *run.span()))
    return words


def _object_named(name: str, start: int, end: int) -> list[Word]:
    return [Word("something", Role.NOUN, start, end), condition(Named(PENDING, name), start, end, Role.NAME)]


def typed(words: list[Word], text: str) -> str:
    """The words as they were written, and not as they were corrected."""
    return bare_words(text[words[0].start : words[-1].end])


def _owner(words: list[Word], index: int, text: str, speller: Speller) -> _Found | None:
    word, after = words[index], word_at(words, index + 1)
    if word.text in ("mine", "ours", "yours"):
        return index, index + 1, [condition(Owned(PENDING, _PRONOUNS[word.text]), word.start, word.end)]
    if word.text in _OWNING and after.text in ("to", "by"):
        first = index + 2 + (word_at(words, index + 2).role is Role.DETERMINER)
        last = end_of_name(words, first, text)
        is_thing = word_at(words, first).role is Role.NOUN and word_at(words, first).text not in speller.scene.owners
        if is_thing:  # "the chair that belongs to the desk"
            return index, index + 2, [Word("of", Role.PREPOSITION, word.start, after.end)]
        if name := first < last and typed(words[first:last], text):
            read = [condition(Owned(PENDING, _PRONOUNS.get(name, name)), word.start, words[last - 1].end)]
            while (joint := word_at(words, last)).text in ("or", "nor") and (
                other := word_at(words, last + 1)
            ).text in speller.scene.owners:
                read, last = [*read, joint, condition(Owned(PENDING, other.text), other.start, other.end)], last + 2
            return index, last, read
    if word.text in speller.scene.owners and (held := _user(words, index)):
        return held
    if word.role is Role.POSSESSIVE and index:
        return _possessor(words, index - 1, index + 1, text, speller)
    if word.role is Role.UNKNOWN and word.text.endswith("s") and after.role in _IN_PHRASE:
        if text.startswith(_APOSTROPHES, word.end - 1):
            return _possessor(words, index, index + 1, text, speller)
        if word.text[:-1] in speller.scene.owners:  # speech has no apostrophes
            return (
                index,
                index + 1,
                [Word("the", Role.DETERMINER, word.start, word.end, Owned(PENDING, word.text[:-1]))],
            )
    return None


def _user(words: list[Word], index: int) -> _Found | None:
    """For "the desk of Marcus" and "the mug that Priya uses"."""
    word, before, after = words[index], word_at(words, index - 1), word_at(words, index + 1)
    if after.text in ("uses", "owns"):
        return index, index + 2, [condition(Owned(PENDING, word.text), word.start, after.end)]
    if before.text == "of" and after.role not in (Role.POSSESSIVE, *_IN_PHRASE):
        return index - 1, index + 1, [condition(Owned(PENDING, word.text), before.start, word.end)]
    return None


def _possessor(words: list[Word], first: int, last: int, text: str, speller: Speller) -> _Found | None:
    """The owner that `words[first]` names, if it is a person and not a thing, as in "the sofa's left"."""
    owner, before, after = words[first], word_at(words, first - 1), word_at(words, last)
    name = typed([owner], text)
    is_proper = text[owner.start].isupper() and not text.isupper() and owner.role in (Role.FILLER, Role.QUALITY)
    if name not in speller.scene.owners and not is_proper:
        is_thing = singular(owner.text) in speller.names or room_name(owner.text, speller) or owner.role is Role.NOUN
        is_common = before.role in (Role.DETERMINER, Role.QUALITY) and not text[owner.start].isupper()
        if owner.role not in NAMING or is_thing or (is_common and not is_person(name)):
            return None
    if not name or name in ("what", "how"):
        return None
    if before.role is Role.UNKNOWN and (
        before.text in speller.scene.owners
        or (
            text[before.start].isupper()
            and text[owner.start].isupper()
            and not text.isupper()
            and not is_verb(before.text)
        )
    ):
        first, name = first - 1, typed([before, owner], text)
    first -= word_at(words, first - 1).role is Role.DETERMINER
    step, start, end = Owned(PENDING, name), words[first].start, words[last - 1].end
    if after.role is Role.PLACE and word_at(words, last + 1).role not in _IN_PHRASE:
        return None  # "on Tom's left"
    if after.role in (*_IN_PHRASE, Role.PLACE) or after.text in lexicon.RELATIONS_BEFORE_NOUN:
        return first, last, [Word("the", Role.DETERMINER, start, end, step)]
    lead = word_at(words, first - 1)
    is_listed = lead.text in ("and", "or") and any(its.step and its.role is Role.DETERMINER for its in words[:first])
    if lead.role is Role.RELATION or lead.text in ("but", "except", "bar") or is_listed:  # "every mug but Tom's"
        return first, last, [Word("the", Role.DETERMINER, start, end, step), Word("one", Role.NOUN, start, end)]
    return first, last, [condition(step, start, end)]


def end_of_name(words: list[Word], first: int, text: str) -> int:
    """A name is one word of any kind, and the codes, capitalised words and unknown words that follow it."""
    if first >= len(words) or words[first].role in (Role.STOP, Role.COMMA, Role.NOT):
        return first
    last = first + 1
    while last < len(words) and (
        words[last].role in (Role.UNKNOWN, Role.NUMBER) or (text[words[last].start].isupper() and not text.isupper())
    ):
        last += 1
    return last


def _name(words: list[Word], index: int, text: str, speller: Speller) -> _Found | None:
    word, before, after = words[index], word_at(words, index - 1), word_at(words, index + 1)
    is_written = word.text in _SAYING and (_QUOTED.match(text, word.end) or text[after.start : after.end].isupper())
    is_written = is_written or (word.text in _SAYING and after.text in speller.scene.values)
    if word.text in _WRITING and (written := _written_on(words, index, text)):
        return written
    if (word.text in _CALLING or is_written) and before.role is not Role.DETERMINER:
        return _called(words, index, text)
    is_announced = word.text in _NUMBERING and (word.text != "no" or before.role in NAMING)
    if not is_announced and before.role not in NAMING and word.text.isalpha():
        return None
    first = index + is_announced + (is_announced and after.text == ".")
    follows_noun = before.role is Role.NOUN or (before.role is Role.UNKNOWN and not is_verb(before.text))
    if (is_announced or follows_noun) and (last := _end_of_code(words, first, text, is_announced)) > first:
        name = _in_digits(typed(words[first:last], text))
        read = _object_named(name, word.start, words[last - 1].end)
        if before.text == "with" or (word.text == "id" and not follows_noun and index > 1):
            return index - (before.text == "with"), last, [replace(read[1], role=Role.CONDITION)]
        if not follows_noun and word_at(words, last).role in NAMING:  # "the number 2 door"
            return index, last, [replace(read[1], role=Role.CONDITION)]
        return _listed(words, index, last, read[1], text) if follows_noun else (index, last, read)
    is_bare = word.role is Role.UNKNOWN and after.role not in NAMING  # not "the mp3 player"
    if is_bare and _BARE_ID.fullmatch(word.text) and not speller.is_scene_word(word.text):
        read = _object_named(word.text, word.start, word.end)
        return index, index + 1, read[1:] if before.role is Role.NOUN else read
    return None


def _written_on(words: list[Word], index: int, text: str) -> _Found | None:
    """For 'with the word "fragile" on it'."""
    opening = index - 1 - (word_at(words, index - 1).role is Role.DETERMINER)
    if word_at(words, opening).text not in ("with", "has", "bearing"):
        return None
    if not _QUOTED.match(text, words[index].end) or not (found := _called(words, index, text)):
        return None
    _, last, [name] = found
    last += word_at(words, last).text in ("written", "printed")
    last += 2 * ((word_at(words, last).text, word_at(words, last + 1).text) == ("on", "it"))
    return opening, last, [replace(name, start=words[opening].start, end=words[last - 1].end)]


def _listed(words: list[Word], index: int, last: int, name: Word, text: str) -> _Found:
    """A name after its noun, and any further names that share the noun: "racks A and B"."""
    first = index - 1 - (word_at(words, index - 2).role in NAMING)
    noun = [*words[first : index - 1], replace(words[index - 1], text=singular(words[index - 1].text))]
    read = [*noun, name]
    while (joint := word_at(words, last)).role in (Role.AND, Role.OR, Role.COMMA):
        end = _end_of_code(words, last + 1, text, is_announced=True)
        if end == last + 1 or word_at(words, end).role in (*_IN_PHRASE, Role.PLACE, Role.PERSON, Role.COMMAND):
            break
        span = words[last + 1].start, words[end - 1].end
        step = Named(PENDING, _in_digits(typed(words[last + 1 : end], text)))
        read += [joint, *(Word(word.text, word.role, *span) for word in noun), condition(step, *span, Role.NAME)]
        last = end
    return first, last, read


def _called(words: list[Word], index: int, text: str) -> _Found | None:
    first = index + 1 + (word_at(words, index + 1).text == "as")
    if quoted := _QUOTED.match(text, words[first - 1].end):
        last = sum(word.start < quoted.end(1) for word in words)
    elif word_at(words, first).role in (Role.PREPOSITION, Role.RELATION) or word_at(words, first).text == "the":
        return None
    else:
        last = end_of_name(words, first, text)
    name = _in_digits(typed(words[first:last], text)) if last > first else ""
    if not name or name.startswith("not "):  # a program would read that as negated
        return None
    return index, last, [condition(Named(PENDING, name), words[index].start, words[last - 1].end)]


def _end_of_code(words: list[Word], first: int, text: str, is_announced: bool) -> int:
    """Where "2", "twenty one", "C" or "B-12" ends. It is `first` if there is none, or if it counts what follows."""
    last = first
    while (word := word_at(words, last)).text in lexicon.CARDINALS or _CODE.fullmatch(word.text):
        is_joined = last == first or text[words[last - 1].end : word.start] == "-"
        if word.text in ("a", "i") and not is_joined:
            break
        last += 1
    if last == first or is_announced:
        return last
    word, before, after = words[first], words[first - 1], word_at(words, last)
    if word.text in ("a", "i", "s", "one") and last == first + 1:
        is_capital = text[word.start] == "A" and not text.isupper()
        is_last = after.role in (Role.STOP, Role.COMMA, Role.AND, Role.OR, Role.PREPOSITION, Role.COPULA)
        has_article = word_at(words, first - 2).role in (Role.DETERMINER, Role.QUALITY)
        is_name = is_capital or (word.text == "a" and is_last) or (word.text == "one" and not has_article)
        if not is_name or (word.text == "one" and before.text not in lexicon.NOUNS and not is_last):
            return first
    counts = after.role in (*_IN_PHRASE, Role.PLACE) or (
        after.text in _COUNTED_OFF and word.text.isalpha() and len(word.text) > 1 and after.text not in ("or", "by")
    )
    is_describing = (
        after.text in ("shaped", "of")
        or (after.text in ("by", "x") and word_at(words, last + 1).step is not None)
        or (after.text == "from" and word_at(words, last + 2).role is Role.PLACE)
    )
    is_plural = singular(before.text) != before.text and after.role is not Role.AND
    return first if counts or is_describing or is_plural or before.text in ("one", "other") else last


def _in_digits(name: str) -> str:
    parts = name.split()
    if parts and all(part in lexicon.CARDINALS for part in parts):
        values = [lexicon.CARDINALS[part] for part in parts]
        return str(sum(values)) if values[0] >= lexicon.CARDINALS["twenty"] else "".join(map(str, values))
    if len(parts) > 2 and all(part in lexicon.CARDINALS for part in parts[1:]):  # "P two zero four"
        return f"{parts[0]} {_in_digits(' '.join(parts[1:]))}"
    return " ".join(str(lexicon.CARDINALS.get(part, part)) for part in parts)
