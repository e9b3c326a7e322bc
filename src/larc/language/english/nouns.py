"""Where a noun phrase's noun begins and ends, by the scene's own words and by parts of speech."""

from msgspec.structs import replace

from larc.language import lexicon
from larc.language.english.discourse import PENDING
from larc.language.english.regions import room_name
from larc.language.english.roles import IN_PHRASE, MODIFYING, NAMING, NAMING_OR_QUALITY, OPENING, is_modal
from larc.language.english.word_classes import is_adjective, is_adverb, is_animate, is_compound, is_participle, is_verb
from larc.language.lexicon import Role
from larc.language.program.conditions import InRegion
from larc.language.program.nodes import Noun, Relate
from larc.language.program.predicate import Predicate
from larc.language.wordnet import is_physical_thing, verb_base
from larc.language.words import Speller, Word

_ACTING = (Role.COMMAND, Role.FACING, Role.STANDING, Role.ENTERING)
_VERBS = frozenset({Role.VERB, *_ACTING})
_JOINING = frozenset({Role.AND, Role.OR, Role.COMMA})
_LEADING_ON = IN_PHRASE | _JOINING | {Role.VERB}
_MAY_NAME = frozenset({Role.QUALITY, Role.PLACE, Role.ORDINAL, Role.VERB, Role.FILLER, Role.RELATION, *_ACTING})
_CLOSING = frozenset({Role.STOP, Role.COMMA, Role.AND, Role.COPULA, Role.PREPOSITION, Role.RELATIVE, Role.HAS})
_PARTICLES = ("out", "up", "down")
SUFFIXES = ("shaped", "colored", "coloured", "sized", "spaced", "like", "looking")  # they add nothing to "L" or "red"
_ADJECTIVE_TAILS = (*_PARTICLES, "off", "looking")
_LONGEST_COMPOUND = 3  # words


class NounFinder:
    """`words` end in at least three stops. A word that turns out to have another role is changed in place."""

    def __init__(self, words: list[Word], speller: Speller) -> None:
        self.words, self.speller = words, speller

    def find(self, body: int, determined: bool) -> tuple[int, int]:
        """The span of the noun in the phrase whose determiners end at `body`; empty if it has none."""
        words = self.words
        if words[body].role is Role.NOUN and words[body + 1].role in _CLOSING and words[body].text != "can":
            return body, body + 1
        if determined and not (words[body + 1].role in _CLOSING and words[body + 1].text != "off"):
            self._join_adjective(body)
        index = first = last = body
        has_noun = False  # and not only adjectives that the lexicon lacks
        while True:
            word = words[index]
            follows_noun = last > first and words[last - 1].role is Role.NOUN
            if word.role is Role.UNKNOWN:
                if self._ends_phrase(index, follows_noun, has_noun or not determined):
                    break
            elif word.role in _MAY_NAME:
                word = self._settled(index, has_noun, determined)
            elif word.text == "can" and is_modal(words, index):
                break
            elif word.text in ("color", "colour") and index > body and words[index + 1].role in NAMING:
                words[index] = word = replace(word, text="colored", role=Role.VERB)
            if word.text in lexicon.PLACE_TAILS and words[index - 1].role is Role.PLACE:
                pass
            elif word.role in NAMING or (word.text in lexicon.ALSO_NOUNS and self._names_object(index, determined)):
                if follows_noun and self._is_settling(index):
                    break
                first, last = (first if last == index else index), index + 1
                has_noun = has_noun or word.role is not Role.UNKNOWN or not self.describes(word.text)
            elif not self._goes_on(index, body, follows_noun, determined):
                break
            index += 1
        return (self._after_adjectives(first, last), last) if last - first > 1 else (first, last)

    def _join_adjective(self, body: int) -> None:
        """Make one quality of "rolled up" or "antique looking", near the start of a phrase whose noun follows."""
        words = self.words
        index = body
        while words[index].role is Role.QUALITY and words[index + 1].text not in _ADJECTIVE_TAILS:
            index += 1
        word, tail, after = words[index : index + 3]
        if tail.text not in _ADJECTIVE_TAILS or after.role not in (*NAMING, Role.QUALITY):
            return
        is_phrasal = word.text.endswith("ed") and is_participle(word.text)
        if word.role in (Role.UNKNOWN, Role.QUALITY) if tail.text == "looking" else is_phrasal:
            words[index] = replace(word, role=Role.QUALITY, end=tail.end)
            words[index + 1] = replace(tail, role=Role.FILLER)

    def describes(self, word: str) -> bool:
        """Whether a word that the lexicon lacks is an adjective, or an adverb of one."""
        return is_adjective(word) or is_adverb(word) or (word in self.speller.scene.values and is_participle(word))

    def is_verb(self, index: int, follows_noun: bool) -> bool:
        text, after = self.words[index].text, self.words[index + 1]
        if self._is_a_deed(index):
            return True
        if after.role is Role.NOUN:
            return follows_noun and text.endswith("s")
        takes_object = after.role in (Role.DETERMINER, Role.PRONOUN)
        if takes_object and (follows_noun or self.words[index - 1].role not in OPENING):
            return True
        if text.endswith(("ed", "ing", "ly")):
            return is_participle(text) or not is_physical_thing(text)  # but not "ring" or "dolly"
        return follows_noun and text.endswith("s") and after.role is not Role.COPULA

    def _is_a_deed(self, index: int) -> bool:
        """Whether a word is as in "a dog runs", or in "a woman in a coat rides a horse"."""
        before, word, after = self.words[index - 1], self.words[index], self.words[index + 1]
        if before.role not in NAMING or f"{before.text} {word.text}" in self.speller.names:
            return False
        if word.text.endswith("s") and after.text in ("a", "an") and verb_base(word.text):
            return True
        return is_animate(before.text) and is_verb(word.text) and after.role is not Role.COPULA

    def _ends_phrase(self, index: int, follows_noun: bool, may_end: bool) -> bool:
        """Whether an unknown word is a verb, or an adjective that no noun follows: "the mug is dirty"."""
        before, word, after = self.words[index - 1], self.words[index], self.words[index + 1]
        if not may_end and not (follows_noun and after.role is Role.NOUN):
            return False
        if follows_noun and word.text in self.speller.scene.owners:  # "the book Anna is reading"
            return True
        is_last = after.role not in (*NAMING, Role.QUALITY, Role.NAME)
        opens_phrase = index == 0 and not is_last  # "damaged crates"
        ends = (self.is_verb(index, follows_noun) and not opens_phrase) or (is_last and self.describes(word.text))
        return ends and not (before.role in NAMING and is_compound(f"{before.text} {word.text}"))

    def _is_settling(self, index: int) -> bool:
        """Whether a word after a noun is as in "the lamp set on the desk"."""
        word, after = self.words[index], self.words[index + 1]
        is_last = after.role in (Role.COPULA, Role.STOP) or is_compound(f"{self.words[index - 1].text} {word.text}")
        return word.text in ("set", "sets", "rest", "rests") and not is_last

    def _settled(self, index: int, has_noun: bool, determined: bool) -> Word:
        """A word that has another role, as a noun or an adjective if it is one here."""
        words = self.words
        if words[index].text == "closet to" and determined and words[index + 2].text in lexicon.DIRECTIONS:
            words[index] = replace(words[index], text="closet", role=Role.NOUN)  # no slip for "closest to"
        elif length := self._name_length(index, has_noun, determined):
            words[index : index + length] = [replace(word, role=Role.NOUN) for word in words[index : index + length]]
        elif determined and not has_noun and self._is_attributive(index):
            words[index] = replace(words[index], role=Role.QUALITY)
        return words[index]

    def _is_attributive(self, index: int) -> bool:
        """Whether a verb is as in "the used towel"."""
        word, after = self.words[index], self.words[index + 1]
        is_verb = word.role in _VERBS and word.text not in SUFFIXES
        return is_verb and after.role in IN_PHRASE and is_participle(word.text)

    def _name_length(self, index: int, has_noun: bool, determined: bool) -> int:
        """How many words from here name a thing, for all their roles: "orange juice", "the first aid kit"."""
        before, word, after = self.words[index - 1], self.words[index], self.words[index + 1]
        if has_noun:
            is_head = word.role is Role.QUALITY and after.role not in NAMING_OR_QUALITY
            return is_head and (is_compound(f"{before.text} {word.text}") or self._is_physical(word))
        if not (determined or index == 0 or word.role is Role.QUALITY):
            return 0
        if length := self._compound_length(index):
            return length
        if (
            word.role in _ACTING and determined and word.text.isalpha() and not is_participle(word.text)
        ):  # "the take out box"
            return 1 + (after.text in _PARTICLES)
        if word.text in _PARTICLES and before.role in (Role.UNKNOWN, Role.DETERMINER):
            return after.role in NAMING
        if word.role is Role.PLACE:  # "a head of lettuce"
            return word.text in lexicon.PORTIONS and after.text == "of" and self.words[index + 2].role is Role.UNKNOWN
        if after.role in _LEADING_ON or after.text == "of":
            return 0
        is_first = determined and self._is_first(index)
        return (determined or index == 0) and (
            word.text in self.speller.names or (is_first and self._is_physical(word))
        )

    def _is_first(self, index: int) -> bool:
        return not any(earlier.role is Role.NOUN for earlier in self.words[:index])

    def _is_physical(self, word: Word) -> bool:
        """Whether a word with another role is mostly a thing: "the chocolate", "the robot", but not "the red"."""
        if word.role is Role.QUALITY:
            return word.text in lexicon.ALSO_THINGS
        return word.role is not Role.RELATION and not is_adjective(word.text) and is_physical_thing(word.text)

    def _compound_length(self, index: int) -> int:
        word, after = self.words[index], self.words[index + 1]
        # A round table is a table that is round, and the left hand is a side.
        if after.role not in NAMING_OR_QUALITY or after.text in lexicon.PLACE_TAILS:
            return 0
        if word.role not in _ACTING and after.role is not Role.UNKNOWN:
            return 0
        for length in range(_LONGEST_COMPOUND, 1, -1):
            if is_compound(" ".join(part.text for part in self.words[index : index + length])):
                return length
        return 0

    def _goes_on(self, index: int, body: int, follows_noun: bool, determined: bool) -> bool:
        """Whether a word that names nothing is still inside the phrase."""
        word, after = self.words[index], self.words[index + 1]
        if follows_noun and self._makes_adjective(index):
            return True
        if follows_noun and (word.role is not Role.QUALITY or after.role not in (Role.NOUN, Role.QUALITY)):
            return False
        if word.text in lexicon.RELATIONS_BEFORE_NOUN and (index > body or determined) and after.role in IN_PHRASE:
            self.words[index] = replace(word, role=Role.FILLER if after.role is Role.PLACE else Role.QUALITY)
            return True
        return word.role in MODIFYING or self._joins_modifiers(index, body, determined)

    def _makes_adjective(self, index: int) -> bool:
        """Whether a word makes an adjective of the noun before it: "wall-mounted tv", "barrel-shaped table"."""
        before, word, after = self.words[index - 1], self.words[index], self.words[index + 1]
        is_fixing = before.text in lexicon.BACKDROPS and word.role in (Role.VERB, Role.STANDING)
        if is_fixing and (after.role in NAMING or after.text in lexicon.ALSO_NOUNS) and self._is_first(index - 1):
            fixed = Relate(PENDING, Predicate("on"), Noun(before.text))
            self.words[index - 1] = Word(before.text, Role.CONDITION, before.start, word.end, fixed)
            self.words[index] = replace(word, role=Role.FILLER)
            return True
        return after.role in NAMING and word.text in SUFFIXES

    def _names_object(self, index: int, determined: bool) -> bool:
        before, after = self.words[index - 1], self.words[index + 1]
        describes = after.role in NAMING_OR_QUALITY or after.text in ("colored", "coloured")
        describes |= after.role in (Role.AND, Role.COMMA) and self.words[index + 2].role is Role.QUALITY
        is_due = determined or before.role is Role.NOUN or before.text == "with" or self._is_first(index)
        return is_due and not describes and before.text not in ("something", "anything", "everything")

    def _joins_modifiers(self, index: int, body: int, determined: bool) -> bool:
        """Whether a word is part of "the long, very dark and L-shaped ..."."""
        before, word, after = self.words[index - 1], self.words[index], self.words[index + 1]
        follows_modifier = index > body and before.role is not Role.PLACE
        if word.role in _JOINING:
            is_adjective_next = after.role is Role.QUALITY or (after.role is Role.UNKNOWN and is_adjective(after.text))
            is_last_of_list = word.role is Role.COMMA and after.role is Role.AND
            is_adjective_next |= is_last_of_list and self.words[index + 2].role is Role.QUALITY
            return follows_modifier and is_adjective_next
        if not (determined or follows_modifier):
            return False
        if word.role is Role.NOT:
            return after.role in (Role.QUALITY, Role.UNKNOWN)
        if word.role is Role.CONDITION:
            return after.role in NAMING_OR_QUALITY
        return word.role in (Role.FILLER, Role.VERB) and after.role in (*IN_PHRASE, Role.RELATION)

    def _after_adjectives(self, first: int, last: int) -> int:
        """Where the noun begins in a run of naming words. A room before it becomes a condition."""
        words = self.words
        while last - first > 1:
            word, after = words[first], words[first + 1]
            room = word.text not in lexicon.NOUNS and room_name(word.text, self.speller)
            is_denied = words[first - 1].text == "non"
            if not (room or is_denied or (word.role is Role.UNKNOWN and self.describes(word.text))):
                break
            whole = " ".join(part.text for part in words[first:last])
            is_one_name = is_compound(f"{word.text} {after.text}") or is_compound(whole)
            if is_one_name or (room and room_name(whole, self.speller)):
                break
            if room:
                words[first] = replace(word, role=Role.CONDITION, step=InRegion(PENDING, room))
            first += 1
        return first
