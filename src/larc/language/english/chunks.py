"""From words to chunks: noun phrases, places and the function words between them."""

from __future__ import annotations

from dataclasses import dataclass, field

from larc.language import lexicon
from larc.language.lexicon import Role
from larc.language.words import Word, singular

_NAMING = (Role.NOUN, Role.UNKNOWN)
_MODIFYING = (Role.QUALITY, Role.PLACE, Role.NUMBER, Role.ORDINAL)
_OPENING = (Role.DETERMINER, *_NAMING, *_MODIFYING)
_BEFORE_NOUN = (
    "far",
    "near",
    "closest",
    "nearest",
    "closer",
    "farthest",
    "furthest",
    "farther",
    "further",
    "distant",
    "opposite",
)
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


def chunk(words: list[Word]) -> list[Chunk]:
    return _Chunker(words).run()


class _Chunker:
    def __init__(self, words: list[Word]) -> None:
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
                self.chunks.append(Chunk(word.role, word.text, word.start, word.end))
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
        body = start
        while words[body].role is Role.DETERMINER:
            body += 1
        determiner = words[body - 1].text if body > start else ""
        first, last = self._find_noun(body, bool(determiner))
        if first == last:
            return self._nounless(start, body, determiner)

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

        if head in lexicon.STAND_INS:
            thing.text = ""
            if head == "other":
                thing.modifiers.append(words[first]._replace(text="other"))
            elif head in ("anything", "something", "stuff") or (head != "one" and determiner in ("", "a", "an", "any")):
                thing.determiner = "any"
        if (head in lexicon.GROUPS or head == "one") and words[last].text == "of" and words[last + 1].role in _OPENING:
            return self._member(thing, last + 1)
        if words[last].role is Role.POSSESSIVE and words[last + 1].role in (*_NAMING, *_MODIFYING):
            return self._owned(thing, last + 1)
        self.chunks.append(thing)
        return last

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
            return index > body and self.words[index - 1].role is not Role.PLACE and after.role is Role.QUALITY
        inside = determined or (index > body and self.words[index - 1].role is not Role.PLACE)
        if word.role is Role.NOT:
            return inside and after.role is Role.QUALITY
        return word.role in (Role.FILLER, Role.VERB) and inside and after.role in (*_OPENING[1:], Role.RELATION)

    def _member(self, group: Chunk, index: int) -> int:
        """In "the second row of chairs" and "one of the chairs", the thing is the chairs."""
        place = len(self.chunks)
        end = self._phrase(index) if place < 200 and index < 200 else index
        if len(self.chunks) > place and (thing := self.chunks[place]).role is Role.THING:
            thing.start, thing.determiner = group.start, group.determiner or thing.determiner
            thing.modifiers = group.modifiers + thing.modifiers
            thing.count = thing.count if group.text else 0
        else:
            self.chunks.insert(place, group)
        return end

    def _owned(self, owner: Chunk, index: int) -> int:
        """Turn "the sofa's left" into "own left of the sofa", and "the desk's chair" into "chair at the desk"."""
        place = len(self.chunks)
        end = self._phrase(index + (self.words[index].text == "own")) if index < 200 else index
        if len(self.chunks) > place and self.chunks[-1].role is Role.PLACE:
            self.chunks[-1].takes_anchor, self.chunks[-1].determiner = True, "own"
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
        if anchored and words[index + 1].role in (*_OPENING, Role.PRONOUN, Role.RELATIVE):
            telling.takes_anchor = True
            self.chunks.append(telling)
            return index + 1
        self.chunks.extend(places)
        return index
