"""The words whose role depends on their neighbours: "can", "that", "right", "left", "sitting"."""

from itertools import pairwise

from msgspec.structs import replace

from larc.language import lexicon
from larc.language.english.word_classes import is_verb
from larc.language.lexicon import Role
from larc.language.words import Word, singular

NAMING = frozenset({Role.NOUN, Role.UNKNOWN})
NAMING_OR_QUALITY = NAMING | {Role.QUALITY}
MODIFYING = frozenset({Role.QUALITY, Role.PLACE, Role.NUMBER, Role.ORDINAL})
IN_PHRASE = NAMING | MODIFYING  # what may follow a determiner
OPENING = IN_PHRASE | {Role.DETERMINER}  # what a noun phrase may begin with

_POSTURES = frozenset({"sitting", "sit", "seated", "sat", "lying", "laying", "lie"})
_SUPPOSING = ("if", "when", "while")
_SETTLING = frozenset({"set", "sets", "rest", "rests"})
TWO_FACED = frozenset({"'s", "its", "what", "which", "where", "but", "besides", "that", "can", "stand", "your", "he"})
TWO_FACED |= {"left", "right", "back", "next", *_SETTLING, *_POSTURES, *lexicon.RELATIONS_BEFORE_NOUN}


def in_context(words: list[Word], index: int, before: Role) -> Word:
    """A word of `TWO_FACED`, with the role that it has there. `before` is the role of the last chunk."""
    word, after = words[index], words[index + 1]
    if word.text in ("but", "besides") and _excepts(words, index):
        return replace(word, text="except", role=Role.NOT)
    if word.text == "next" and after.text.endswith("est") and after.role in (Role.RELATION, Role.QUALITY):
        return replace(word, text="second", role=Role.ORDINAL)
    if word.text == "he" and before not in (Role.THING, Role.RELATIVE, Role.PERSON) and _is_surely_no_verb(after):
        return replace(word, text="the", role=Role.DETERMINER)  # mistyped
    role = _of_function_word(word, before, after) or _of_verb(words, index, before) or _of_place(words, index, before)
    return replace(word, role=role) if role else word


def is_modal(words: list[Word], index: int) -> bool:
    """Whether "can" is as in "you can see"."""
    before, after = words[index - 1], words[index + 1]
    is_named = before.role in (Role.DETERMINER, Role.QUALITY)
    has_person = before.role is Role.PERSON or (after.role is Role.PERSON and before.role is not Role.NOUN)
    return not is_named and (has_person or after.text in ("be", "see", "find", "you") or before.role is Role.RELATIVE)


def is_substance(word: Word) -> bool:
    """Whether a word can say what a thing is made of or holds."""
    return word.role in NAMING and word.text not in lexicon.STAND_INS


def _is_surely_no_verb(word: Word) -> bool:
    is_quality = word.role is Role.QUALITY and not word.text.endswith("ed")
    return is_quality or (word.text in lexicon.NOUNS and word.text != "can")


def _of_function_word(word: Word, before: Role, after: Word) -> Role | None:
    is_verb_next = after.role in (Role.COPULA, Role.POSSESSIVE)
    if word.role is Role.POSSESSIVE or (word.text == "its" and after.role is Role.DETERMINER):
        return Role.COPULA
    if word.text == "your" and (
        after.role in (Role.FACING, Role.STANDING, Role.ENTERING) and after.text.endswith("ing")
    ):
        return Role.PERSON if before is Role.PERSON else None  # "if your facing the door"
    if word.text in ("what", "which") and before in (Role.STOP, Role.COMMA):
        if word.text == "what" and is_verb_next:
            return Role.PRONOUN
        is_noun_next = after.role in (Role.NOUN, Role.QUALITY) or after.text in lexicon.RELATIONS_BEFORE_NOUN
        return Role.COMMAND if is_noun_next or (after.role is Role.UNKNOWN and not is_verb(after.text)) else None
    if word.text == "where" and (is_verb_next or before is Role.STOP):
        return Role.COMMAND
    if word.text == "that" and before is not Role.THING and after.role in NAMING_OR_QUALITY:
        return Role.DETERMINER
    if word.text == "that" and before in (Role.PREPOSITION, Role.RELATION, Role.PLACE):
        return Role.PRONOUN
    return None


def _of_verb(words: list[Word], index: int, before: Role) -> Role | None:
    earlier, word, after = words[index - 1], words[index], words[index + 1]
    is_located = after.role in (Role.PREPOSITION, Role.RELATION) and after.text != "of"
    if word.text == "can" and is_modal(words, index):
        return Role.FILLER
    if word.text == "stand" and before in (Role.PERSON, Role.STOP) and after.role not in (Role.COPULA, Role.STOP):
        return Role.STANDING
    if word.text in _SETTLING and after.text != "of" and before is not Role.PREPOSITION:
        return Role.VERB if index or is_located else None
    is_done = earlier.text in ("i", "you", "we", "was", "were", "been", "person")
    is_done |= earlier.role in NAMING and after.text in ("on", "in", "under") and words[index + 2].text == "the"
    is_done |= earlier.role is Role.NOUN and after.text in ("on", "open") and words[index + 2].role is Role.STOP
    if word.text == "left" and is_done and (is_located or after.role is Role.QUALITY):
        return Role.VERB  # "the book I left on the desk"
    if word.text in _POSTURES and is_located and _is_viewers_posture(words, index):
        return Role.STANDING
    return None


def _is_viewers_posture(words: list[Word], index: int) -> bool:
    """Whether it is the viewer who sits: "if you are sitting on the bed", "sitting on the bed, which lamp"."""
    subject = words[index - 1 - (words[index - 1].role is Role.COPULA)]
    if subject.text in ("i", "you", "we", "while", "when", "if"):
        is_supposed = any(word.text in _SUPPOSING for word in words[max(index - 3, 0) : index])
        is_supposed &= any(word.text == "you" for word in words[max(index - 2, 0) : index])
        is_first = not any(word.role is Role.NOUN for word in words[:index])
        return words[index + 2].role in OPENING and (is_first or is_supposed)
    return index == 0 and any(
        pause.role is Role.COMMA and (word.role is Role.COMMAND or word.text in ("which", "what", "you"))
        for pause, word in pairwise(words)
    )


def _of_place(words: list[Word], index: int, before: Role) -> Role | None:
    word, after = words[index], words[index + 1]
    if word.text == "right" and after.text in ("there", "here") and words[index + 2].role is not Role.COPULA:
        return Role.FILLER if words[index - 1].text != "the" else None
    if word.text == "right":
        leads_on = after.role in (Role.RELATION, Role.PREPOSITION) and after.text not in ("of", "from")
        is_adverb = leads_on and words[index - 1].text not in ("on", "to", "from", "far", "or")
        return Role.FILLER if is_adverb else None  # "right next to"
    if word.text in lexicon.RELATIONS_BEFORE_NOUN:
        if after.text in lexicon.DIRECTIONS:
            return Role.FILLER  # "far left"
        return Role.QUALITY if after.role is Role.NOUN and before in (Role.STOP, Role.COMMAND) else None
    return Role.FILLER if word.text == "back" and before is Role.PREPOSITION and after.text == "to" else None


def _excepts(words: list[Word], index: int) -> bool:
    """Whether "but" is as in "everything but the mug"."""
    has_set = any(lexicon.QUANTIFIERS.get(word.text) in ("all", "any") for word in words[:index])
    before, after = words[index - 1], words[index + 1]
    if before.role is Role.NOUN and after.role is Role.QUALITY:  # "any colour but red"
        return has_set
    is_plural = before.role is Role.NOUN and singular(before.text) != before.text
    has_set |= is_plural and not any(word.role in (Role.COPULA, Role.HAS) for word in words)
    return has_set and after.role in (Role.DETERMINER, Role.NOUN)
