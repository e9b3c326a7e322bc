"""From words to chunks: noun phrases, places and the function words between them."""

from __future__ import annotations

from dataclasses import dataclass, field

from larc.language import lexicon
from larc.language.english.regions import room_name
from larc.language.english.word_classes import is_adjective, is_adverb, is_compound, is_participle, is_verb
from larc.language.lexicon import Role
from larc.language.program.conditions import InRegion, Owned
from larc.language.program.nodes import Everything, Program
from larc.language.wordnet import is_physical_thing
from larc.language.words import Speller, Word, singular

_NAMING = (Role.NOUN, Role.UNKNOWN)
_MODIFYING = (Role.QUALITY, Role.PLACE, Role.NUMBER, Role.ORDINAL)
_OPENING = (Role.DETERMINER, *_NAMING, *_MODIFYING)
_BEFORE_NOUN = lexicon.RELATIONS_BEFORE_NOUN
_QUANTIFIERS = dict.fromkeys(("all", "every", "each", "both", "everything"), "all")
_QUANTIFIERS |= dict.fromkeys(("any", "either", "whichever", "whatever", "anything"), "any")
_QUANTIFIERS |= dict.fromkeys(("a", "an", "some", "something"), "a")
_POSSESSORS = {"my": "me", "our": "me", "your": "you"}
_PEOPLE = ("me", "us", "myself", "you", "yourself")
_SEPARATE_GROUPS = ("row", "group", "couple", "line", "cluster", "rest")  # a pair or a stack is one object
_OWNERS = ("my", "your", "its", "their")
_END = Word("", Role.STOP, 0, 0)


@dataclass(slots=True)
class Chunk:
    role: Role
    text: str  # a thing's noun, which is empty for "the one"
    start: int
    end: int
    determiner: str = ""  # of a thing, or a place's owner: "your", "own"
    modifiers: list[Word] = field(default_factory=list)
    count: int = 0  # -1 for "several"
    takes_anchor: bool = False  # a place before "of"
    step: Program | None = None  # as a word's
    tags: list[Word] = field(default_factory=list)  # a thing's owner, name, room and size, each with its step
    quantifier: str = ""
    is_plural: bool = False
    noun_start: int = 0


def _is_appendage(word: str) -> bool:
    return singular(word) in (
        "section",
        "part",
        "portion",
        "set",
        "object",
        "item",
        "thing",
        "one",
        "group",
        "opening",
        "pane",
    )


def chunk(words: list[Word], speller: Speller) -> list[Chunk]:
    return _Chunker(words, speller).run()


class _Chunker:
    def __init__(self, words: list[Word], speller: Speller) -> None:
        self.speller = speller
        self.words = [*words, _END, _END, _END]
        self.size = len(words)
        self.chunks: list[Chunk] = []

    def run(self) -> list[Chunk]:
        index = 0
        while index < self.size:
            word = self._in_context(index)
            if word.role in _OPENING:
                index = self._phrase(index)
            else:
                self.chunks.append(Chunk(word.role, word.text, word.start, word.end, step=word.step))
                index += 1
        return self.chunks

    def _in_context(self, index: int) -> Word:
        """Settle the words whose role depends on their neighbours."""
        word, after = self.words[index], self.words[index + 1]
        before = self.chunks[-1].role if self.chunks else Role.STOP
        role = word.role
        if role is Role.POSSESSIVE or (word.text == "its" and after.role is Role.DETERMINER):
            role = Role.COPULA
        elif word.text == "what" and before is Role.STOP and after.role in (Role.COPULA, Role.POSSESSIVE):
            role = Role.PRONOUN
        elif word.text in ("which", "what") and before in (Role.STOP, Role.COMMA) and self._opens_question(index):
            role = Role.COMMAND
        elif word.text in ("but", "besides") and self._excepts(index):
            self.words[index] = word = word._replace(text="except")
            role = Role.NOT
        elif word.text == "left" and self.words[index - 1].text in ("i", "you", "we", "was", "were", "someone"):
            role = Role.VERB if after.role in (Role.PREPOSITION, Role.RELATION) and after.text != "of" else role
        elif word.text == "where" and (after.role in (Role.COPULA, Role.POSSESSIVE) or before is Role.STOP):
            role = Role.COMMAND
        elif word.text == "that" and before is not Role.THING and after.role in (*_NAMING, Role.QUALITY):
            role = Role.DETERMINER
        elif word.text == "that" and before in (Role.PREPOSITION, Role.RELATION, Role.PLACE):
            role = Role.PRONOUN
        elif word.text == "can" and self._is_modal(index):
            role = Role.FILLER
        elif word.text == "stand" and before in (Role.PERSON, Role.STOP) and after.role is not Role.COPULA:
            role = Role.STANDING
        elif word.text in ("set", "rest", "rests") and after.text != "of" and before is not Role.PREPOSITION:
            role = Role.VERB
        elif word.text == "right" and self._is_adverb(index):
            role = Role.FILLER
        elif word.text in _BEFORE_NOUN and after.text in lexicon.DIRECTIONS:
            role = Role.FILLER  # "far left"
        elif word.text in _BEFORE_NOUN and after.role is Role.NOUN and before is Role.STOP:
            role = Role.QUALITY
        elif word.text == "back" and before is Role.PREPOSITION and after.text == "to":
            role = Role.FILLER
        if role is not word.role:
            self.words[index] = word = word._replace(role=role)
        return word

    def _opens_question(self, index: int) -> bool:
        after = self.words[index + 1]
        return after.role in (Role.NOUN, Role.QUALITY) or (after.role is Role.UNKNOWN and not is_verb(after.text))

    def _excepts(self, index: int) -> bool:
        """Whether "but" is as in "everything but the mug"."""
        has_set = any(_QUANTIFIERS.get(word.text) in ("all", "any") for word in self.words[:index])
        return has_set and self.words[index + 1].role in (Role.DETERMINER, Role.NOUN)

    def _is_modal(self, index: int) -> bool:
        """Whether "can" is as in "you can see"."""
        before, after = self.words[index - 1], self.words[index + 1]
        return Role.PERSON in (before.role, after.role) or after.text in ("be", "see", "find")

    def _is_adverb(self, index: int) -> bool:
        """Whether "right" is as in "right next to"."""
        after = self.words[index + 1]
        leads_on = after.role in (Role.RELATION, Role.PREPOSITION) and after.text not in ("of", "from")
        return leads_on and self.words[index - 1].text not in ("on", "to", "from", "far", "or")

    def _phrase(self, start: int) -> int:
        """Read a noun phrase, or the qualities and places that begin like one. Return where it ends."""
        words = self.words
        body = self._after_determiners(start)
        determiner = words[body - 1].text if body > start else ""
        first, last = self._find_noun(body, bool(determiner))
        if first == last:
            return self._nounless(start, body, determiner)
        first = self._noun_proper(first, last)

        named = last
        while named - first > 1 and words[named - 2].role is Role.NOUN and _is_appendage(words[named - 1].text):
            named -= 1  # "the window section"
        noun = " ".join(word.text for word in words[first:named])
        head = singular(words[named - 1].text)
        modifiers = [word for word in words[body:first] if word.role in (*_MODIFYING, *_NAMING, Role.OR, Role.NOT)]
        count = next((lexicon.NUMBERS[word.text] for word in modifiers if word.role is Role.NUMBER), 0)
        count = count or -(determiner in ("several", "many", "multiple", "few"))
        modifiers = [word for word in modifiers if word.role is not Role.NUMBER]
        if words[first].text.isdigit() and last - first > 1:
            noun = noun.partition(" ")[2]
        if words[first].text == "one" and last - first > 1:
            noun, count = noun.removeprefix("one "), 1
        thing = Chunk(Role.THING, noun, words[start].start, words[last - 1].end, determiner, modifiers, count)
        thing.noun_start = words[first].start
        thing.is_plural = head != words[named - 1].text or head == "everything"
        if first > start or head in _QUANTIFIERS:
            self._determine(thing, words[start:first], head)
        if (name := words[last]).role is Role.NAME:
            thing.tags.append(name)
            thing.end, last = name.end, last + 1
            thing.quantifier = "" if head == "something" else thing.quantifier

        if head in lexicon.STAND_INS:
            thing.text = ""
            if head == "other":
                thing.modifiers.append(words[first]._replace(text="other"))
            elif head in (*_QUANTIFIERS, "stuff") or (head != "one" and determiner in ("", "a", "an", "any")):
                thing.determiner = "any"
        if words[last].text == "of" and words[last + 1].role in _OPENING:
            is_portion = head in lexicon.PORTIONS and words[last + 1].role is not Role.DETERMINER
            if head in lexicon.GROUPS or head in ("one", "part", "portion", "section") or is_portion:
                return self._member(thing, last + 1)
            last = self._contents(thing, last)
        if words[last].role is Role.POSSESSIVE and words[last + 1].role in (*_NAMING, *_MODIFYING):
            return self._owned(thing, last + 1)
        self.chunks.append(thing)
        return last

    def _after_determiners(self, index: int) -> int:
        """Pass over "the", "all of the" and "both my"."""
        words, start = self.words, index
        while True:
            word, after = words[index], words[index + 1]
            is_partitive = word.text == "of" and index > start and after.role is Role.DETERMINER
            is_counted = word.role is Role.NUMBER and after.text == "of" and words[index + 2].role is Role.DETERMINER
            is_both = word.text == "both" and after.role is Role.DETERMINER
            if not (word.role is Role.DETERMINER or is_partitive or is_counted or is_both):
                return index
            index += 1

    def _determine(self, thing: Chunk, leading: list[Word], head: str) -> None:
        """Give a thing the quantifier, the count and the owner that the words before its noun say."""
        for word in leading:
            if word.step:
                thing.tags.append(word)
            elif word.text in _POSSESSORS:
                thing.tags.append(word._replace(step=Owned(Everything(), _POSSESSORS[word.text])))
            elif word.role is Role.NUMBER and thing.is_plural:
                thing.count = thing.count or lexicon.NUMBERS[word.text]
            thing.quantifier = thing.quantifier or _QUANTIFIERS.get(word.text, "")
        if leading and leading[0].role is Role.NUMBER:
            thing.quantifier = thing.quantifier or "a"  # "two chairs", and not "the two chairs"
        if leading and leading[0].text == "both" and not thing.is_plural:
            thing.quantifier = ""  # "both the mug and the book"
        thing.quantifier = thing.quantifier or _QUANTIFIERS.get(head, "")

    def _noun_proper(self, first: int, last: int) -> int:
        """Where the noun begins in a run of naming words, after any adjectives and a room."""
        words = self.words
        while last - first > 1:
            word, after = words[first], words[first + 1]
            room = word.text not in lexicon.NOUNS and room_name(word.text, self.speller)
            if not (room or (word.role is Role.UNKNOWN and self._describes(word.text))):
                break
            whole = " ".join(word.text for word in words[first:last])
            if (
                is_compound(f"{word.text} {after.text}")
                or is_compound(whole)
                or (room and room_name(whole, self.speller))
            ):
                break
            if room:
                words[first] = word._replace(role=Role.CONDITION, step=InRegion(Everything(), room))
            first += 1
        return first

    def _describes(self, word: str) -> bool:
        return is_adjective(word) or is_adverb(word) or (word in self.speller.scene.values and is_participle(word))

    def _contents(self, thing: Chunk, of: int) -> int:
        """Read the rest of "a bottle of shampoo". Return where the phrase ends."""
        words, names = self.words, self.speller.names
        end = of + 1
        while words[end].role in _NAMING and not (end > of + 1 and self._is_verb(end, True, True)):
            end += 1
        contents = " ".join(word.text for word in words[of + 1 : end])
        if not contents or not thing.text or thing.text in lexicon.PARTS or thing.text in lexicon.SPACES:
            return of
        if (label := f"{singular(contents)} {singular(thing.text)}") in names or f"{contents} {thing.text}" in names:
            thing.text = label
        elif singular(contents) in names and singular(thing.text) not in names:
            thing.text = contents
        elif singular(contents) == contents and contents not in names and lexicon.ROLES.get(contents) is None:
            thing.modifiers.append(Word(contents, Role.QUALITY, words[of].start, words[end - 1].end))
        else:
            return of
        thing.end = words[end - 1].end
        return end

    def _find_noun(self, index: int, determined: bool) -> tuple[int, int]:
        """The span of the phrase's last run of naming words; empty if it has none."""
        words = self.words
        body = first = last = index
        while True:
            word, after = words[index], words[index + 1]
            named = last > first and words[last - 1].role is Role.NOUN
            if word.role is Role.UNKNOWN and self._is_verb(index, named, last > first or not determined):
                break
            if word.text == "can" and self._is_modal(index):
                break
            if word.role is Role.UNKNOWN and self._is_predicate(index, last > first or not determined):
                break
            if word.role not in _NAMING and self._is_part_of_name(index, body, last > first, determined):
                words[index] = word = word._replace(role=Role.NOUN)
            if word.text in lexicon.PLACE_TAILS and words[index - 1].role is Role.PLACE:
                pass
            elif word.role in _NAMING or (word.text in lexicon.ALSO_NOUNS and self._names_object(index, determined)):
                if named and word.text in ("set", "rest", "rests") and after.role is not Role.COPULA:
                    break
                first, last = (first if last == index else index), index + 1
            elif named and (word.role is not Role.QUALITY or after.role not in (Role.NOUN, Role.QUALITY)):
                break
            elif word.text in _BEFORE_NOUN and (index > body or determined) and after.role in _OPENING[1:]:
                words[index] = word._replace(role=Role.FILLER if after.role is Role.PLACE else Role.QUALITY)
            elif word.role not in _MODIFYING and not self._joins_modifiers(index, body, determined):
                break
            index += 1
        return first, last

    def _is_predicate(self, index: int, may_be_bare: bool) -> bool:
        """Whether a word is an adjective that no noun follows: "the mug is dirty"."""
        text, after = self.words[index].text, self.words[index + 1]
        if not may_be_bare or after.role in _NAMING or after.role is Role.QUALITY or after.role is Role.NAME:
            return False
        if after.role in (Role.AND, Role.COMMA) and self.words[index - 1].role is Role.DETERMINER:
            return False
        is_compounded = self.words[index - 1].role in _NAMING and is_compound(f"{self.words[index - 1].text} {text}")
        return self._describes(text) and not is_compounded

    def _is_part_of_name(self, index: int, body: int, follows_noun: bool, determined: bool) -> bool:
        """Whether a word with another role names a thing here: "orange juice", "the set square", "the chocolate"."""
        before, word, after = self.words[index - 1], self.words[index], self.words[index + 1]
        if word.role not in (Role.QUALITY, Role.PLACE, Role.VERB, Role.FACING, Role.COMMAND):
            return False
        if after.role is Role.UNKNOWN and (determined or word.role is Role.QUALITY):
            return word.role is not Role.PLACE and is_compound(f"{word.text} {after.text}")
        if after.role in (*_NAMING, Role.QUALITY):
            return False
        if follows_noun:
            return word.role is Role.QUALITY and is_compound(f"{before.text} {word.text}")
        if word.role is Role.PLACE:
            return word.text in lexicon.PORTIONS and after.text == "of" and self.words[index + 2].role is Role.UNKNOWN
        if not (determined or index == 0) or after.role in (Role.AND, Role.OR, Role.COMMA, Role.VERB):
            return False
        is_first = not self.chunks and determined and word.text not in lexicon.COLORS and after.text != "of"
        return word.text in self.speller.names or (
            is_first and not is_adjective(word.text) and is_physical_thing(word.text)
        )

    def _is_verb(self, index: int, after_noun: bool, may_be_bare: bool) -> bool:
        text, after = self.words[index].text, self.words[index + 1]
        if after.role is Role.NOUN:
            return after_noun and text.endswith("s")
        takes_object = after.role in (Role.DETERMINER, Role.PRONOUN) and (
            after_noun or self.words[index - 1].role not in _OPENING
        )
        inflected = text.endswith(("ed", "ing", "ly")) or (
            after_noun and text.endswith("s") and after.role is not Role.COPULA
        )
        return may_be_bare and (takes_object or inflected)

    def _names_object(self, index: int, determined: bool) -> bool:
        before, after = self.words[index - 1], self.words[index + 1]
        describes = after.role in (*_NAMING, Role.QUALITY) or after.text in ("colored", "coloured")
        describes |= after.role in (Role.AND, Role.COMMA) and self.words[index + 2].role is Role.QUALITY
        return not describes and (determined or index == 0 or before.role is Role.NOUN or before.text == "with")

    def _joins_modifiers(self, index: int, body: int, determined: bool) -> bool:
        """Whether a word is part of "the long, very dark and L-shaped ..."."""
        word, after = self.words[index], self.words[index + 1]
        if word.role in (Role.AND, Role.OR, Role.COMMA):
            return (
                index > body
                and self.words[index - 1].role is not Role.PLACE
                and (after.role is Role.QUALITY or (after.role is Role.UNKNOWN and is_adjective(after.text)))
            )
        inside = determined or (index > body and self.words[index - 1].role is not Role.PLACE)
        if word.role is Role.NOT:
            return inside and after.role in (Role.QUALITY, Role.UNKNOWN)
        if word.role is Role.CONDITION:
            return inside and after.role in (*_NAMING, Role.QUALITY)
        return word.role in (Role.FILLER, Role.VERB) and inside and after.role in (*_OPENING[1:], Role.RELATION)

    def _member(self, group: Chunk, index: int) -> int:
        """In "the second row of chairs" and "one of the chairs", the thing is the chairs."""
        place = len(self.chunks)
        end = self._phrase(index) if place < 200 and index < 200 else index
        if len(self.chunks) > place and (thing := self.chunks[place]).role is Role.THING:
            thing.start, thing.determiner = group.start, group.determiner or thing.determiner
            thing.modifiers = group.modifiers + thing.modifiers
            thing.count = thing.count if group.text else 0
            thing.tags += group.tags
            thing.noun_start = min(thing.noun_start, group.noun_start) if not thing.modifiers else thing.noun_start
            thing.is_plural &= group.is_plural or group.text in _SEPARATE_GROUPS
            is_any = not (group.text or group.determiner or group.modifiers)  # "one of the chairs"
            thing.quantifier = group.quantifier or "a" * is_any
        else:
            self.chunks.insert(place, group)
        return end

    def _owned(self, owner: Chunk, index: int) -> int:
        """Turn "the sofa's left" into "own left of the sofa", and "the desk's chair" into "chair at the desk"."""
        place = len(self.chunks)
        end = self._phrase(index + (self.words[index].text == "own")) if index < 200 else index
        if len(self.chunks) > place and self.chunks[-1].role is Role.PLACE:
            self.chunks[-1].takes_anchor, self.chunks[-1].determiner = True, "own"
        elif len(self.chunks) > place and (room := room_name(owner.text, self.speller)):
            self.chunks[-1].tags.append(
                Word(room, Role.CONDITION, owner.start, owner.end, InRegion(Everything(), room))
            )
            return end
        else:
            self.chunks.append(Chunk(Role.PREPOSITION, "of", owner.end, owner.end))
        self.chunks.append(owner)
        return end

    def _nounless(self, start: int, index: int, determiner: str) -> int:
        words = self.words
        word = words[index]
        if word.role is Role.FILLER and words[index + 1].role is Role.PLACE:  # "the far left"
            return self._nounless(start, index + 1, determiner)
        if word.role is Role.PLACE:
            return self._places(index, determiner if determiner in _OWNERS else "")
        if word.text in ("other", "another") and words[index + 1].role is not Role.QUALITY:
            count = lexicon.NUMBERS.get(words[index + 1].text, 0)  # "the other two"
            index += count > 0
            self.chunks.append(Chunk(Role.THING, "", words[start].start, words[index].end, determiner, [word], count))
        elif determiner in ("all", "any", "either", "whichever") and word.text == "except":
            span = words[start].start, words[index - 1].end
            self.chunks.append(Chunk(Role.THING, "", *span, quantifier=_QUANTIFIERS[determiner]))
            return index
        elif word.role in _MODIFYING or word.role is Role.UNKNOWN:
            self.chunks.append(Chunk(word.role, word.text, word.start, word.end))
        else:
            if determiner in ("this", "these", "those", "that"):
                self.chunks.append(Chunk(Role.PRONOUN, determiner, words[start].start, words[index - 1].end))
            return max(index, start + 1)
        return index + 1

    def _places(self, index: int, owner: str) -> int:
        """Read "top left-hand corner of"."""
        words = self.words
        places: list[Chunk] = []
        while words[index].role is Role.PLACE or words[index].text in lexicon.PLACE_TAILS:
            if not places or words[index].text not in lexicon.PLACE_TAILS:
                places.append(Chunk(Role.PLACE, words[index].text, words[index].start, words[index].end, owner))
            index += 1
        telling = next((place for place in places if place.text in ("left", "right")), places[0])
        after = words[index].text
        anchored = after == "of" or (after in ("to", "from") and telling.text in lexicon.DIRECTIONS)
        has_anchor = (
            words[index + 1].role in (*_OPENING, Role.PRONOUN, Role.RELATIVE) or words[index + 1].text in _PEOPLE
        )
        if anchored and has_anchor:
            telling.start, telling.end = places[0].start, words[index].end
            telling.takes_anchor = True
            self.chunks.append(telling)
            return index + 1
        places[-1].end = words[index - 1].end
        self.chunks.extend(places)
        return index
