"""From words to chunks: noun phrases, places and the function words between them."""

from msgspec import Struct, field
from msgspec.structs import replace

from larc.language import lexicon
from larc.language.english.discourse import PENDING
from larc.language.english.nouns import SUFFIXES, NounFinder
from larc.language.english.regions import room_name
from larc.language.english.roles import IN_PHRASE, MODIFYING, NAMING, OPENING, TWO_FACED, in_context, is_substance
from larc.language.lexicon import QUANTIFIERS, Role
from larc.language.program.conditions import InRegion, Owned
from larc.language.program.nodes import Program
from larc.language.words import Speller, Word, singular

_POSSESSORS = {"my": "me", "our": "me", "your": "you"}
_PEOPLE = ("me", "us", "myself", "you", "yourself")
_OWNERS = ("my", "your", "its", "their")
_SEPARATE_GROUPS = ("row", "group", "couple", "line", "cluster", "rest")  # a pair or a stack is one object
_PARTS = frozenset({"one", "part", "portion", "section"})
_PARTITIVES = lexicon.GROUPS | _PARTS
_APPENDAGES = _PARTS | {"set", "object", "item", "thing", "group", "opening", "pane", "way"}
_APPENDAGES |= {"piece", "surface", "space"}
_OF_SEVERAL = lexicon.PORTIONS | {"wall", "bank"}  # with no article after: "a wall of windows"
_INDEFINITE = ("", "a", "an", "any", "some", "few", "several", "many", "multiple")
_COUNTED_PARTS = ("seat", "seater", "person", "drawer", "door", "tier", "layer", "pane", "panel")  # "a two seat sofa"
_MASSES = ("everything", "stuff")
_DESCRIBING = IN_PHRASE | {Role.OR, Role.NOT}
_ANCHORING = OPENING | {Role.PRONOUN, Role.RELATIVE}
_DEEPEST = 200  # words, within which phrases may nest
_END = Word("", Role.STOP, 0, 0)


class Chunk(Struct, gc=False):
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
    is_single: bool = False  # for all its plural: "the taller of the two lamps"
    noun_start: int = 0
    says_one: bool = False  # "the left one", and not "the left object"
    is_sought: bool = False  # it is said to be the one meant: "the correct chair"


def says_other(chunk: Chunk) -> bool:
    return bool(chunk.modifiers) and any(lexicon.QUALITIES.get(word.text) == "other" for word in chunk.modifiers)


def chunk(words: list[Word], speller: Speller) -> list[Chunk]:
    """The sentence's chunks. Each of `words` is left with the role that it turned out to have."""
    return _Chunker(words, speller).run()


class _Chunker:
    def __init__(self, words: list[Word], speller: Speller) -> None:
        self.words, self.size, self.speller = words, len(words), speller
        words += [_END] * 3
        self.nouns = NounFinder(words, speller)
        self.chunks: list[Chunk] = []

    def run(self) -> list[Chunk]:
        index = 0
        while index < self.size:
            word = self.words[index]
            if word.text in TWO_FACED:
                word = self._settle(index)
            if word.role in OPENING:
                index = self._phrase(index)
            else:
                self.chunks.append(Chunk(word.role, word.text, word.start, word.end, step=word.step))
                index += 1
        return self.chunks

    def _settle(self, index: int) -> Word:
        self.words[index] = in_context(self.words, index, self.chunks[-1].role if self.chunks else Role.STOP)
        return self.words[index]

    def _phrase(self, start: int) -> int:
        """Read a noun phrase, or the qualities and places that begin like one. Return where it ends."""
        words = self.words
        body = self._after_determiners(start)
        determiner = words[body - 1].text if body > start else ""
        if words[body].text == "next":
            self._settle(body)
        first, last = self.nouns.find(body, bool(determiner))
        if first == last:
            return self._nounless(start, body, determiner)
        thing, head = self._thing(start, body, first, last)
        if (name := words[last]).role is Role.NAME:
            thing.tags.append(name)
            thing.end, last = name.end, last + 1
            thing.quantifier = "" if head == "something" else thing.quantifier
        if words[last].text == "of" and words[last + 1].role in OPENING:
            if head in _PARTITIVES or (head in _OF_SEVERAL and words[last + 1].role is not Role.DETERMINER):
                words[first:last] = [replace(word, role=Role.FILLER) for word in words[first:last]]
                return self._member(thing, last + 1)
            last = self._contents(thing, last)
        if words[last].role is Role.POSSESSIVE and words[last + 1].role in IN_PHRASE:
            return self._owned(thing, last + 1)
        self.chunks.append(thing)
        return last

    def _thing(self, start: int, body: int, first: int, last: int) -> tuple[Chunk, str]:
        """A phrase and its head. Its determiners begin at `start`, its modifiers at `body` and its noun at `first`."""
        words, named = self.words, last
        while (
            named - first > 1 and words[named - 2].role is Role.NOUN and singular(words[named - 1].text) in _APPENDAGES
        ):
            named -= 1  # "the window section"
        noun = " ".join([word.text for word in words[first:named]])
        head, determiner = singular(words[named - 1].text), words[body - 1].text if body > start else ""
        thing = Chunk(Role.THING, noun, words[start].start, words[last - 1].end, determiner)
        thing.noun_start, thing.is_plural = words[first].start, head != words[named - 1].text or head in _MASSES
        if first > body:
            self._modify(thing, words[body:first])
        if first > start and (first > start + 1 or words[start].text != "the" or words[start].step):
            self._determine(thing, words[start:first])
        if last - first > 1 and (words[first].text == "one" or words[first].text.isdigit()):
            thing.text, thing.count = noun.partition(" ")[2], int(words[first].text == "one")
            thing.noun_start = words[first + (not thing.count)].start
        elif named - first > 1 and words[first].text in _COUNTED_PARTS and words[first - 1].role is Role.NUMBER:
            thing.text, thing.noun_start = noun.removeprefix(words[first].text + " "), words[first + 1].start
        if head in lexicon.STAND_INS:
            thing.modifiers += [word for word in words[first : named - 1] if word.text not in lexicon.STAND_INS]
            thing.text, thing.quantifier = "", thing.quantifier or QUANTIFIERS.get(head, "")
            thing.says_one = head in ("one", "option", "choice")
            if head == "other":
                thing.modifiers.append(replace(words[first], text="other"))
            elif head in QUANTIFIERS or head == "stuff" or (head != "one" and determiner in _INDEFINITE):
                thing.determiner = "any"
        # "Pick up any towels" and "whatever is on the desk" leave none behind.
        is_sweeping = determiner == "any" and thing.is_plural and not thing.count
        if is_sweeping or (head == "whatever" and words[last].role in (Role.COPULA, Role.POSSESSIVE)):
            thing.quantifier, thing.is_plural = "all", True
        return thing, head

    def _modify(self, thing: Chunk, words: list[Word]) -> None:
        is_asked_for = thing.is_plural and all(chunk.role is Role.COMMAND for chunk in self.chunks)
        for before, word, after in zip([_END, *words], words, [*words[1:], _END], strict=False):
            if word.role is Role.NUMBER:
                thing.count = thing.count or lexicon.NUMBERS[word.text]
                if not thing.is_plural and word.text != "both":  # "the three drawer cabinet"
                    thing.tags.append(word)
                    thing.is_single, thing.count = True, int(thing.count == 1)
            elif word.text in lexicon.SOUGHT:
                thing.is_sought = True
            elif word.role in _DESCRIBING or (word.role is Role.VERB and word.text not in SUFFIXES):
                thing.modifiers.append(word)
            elif word.text == "and" and is_asked_for and {before.text, after.text} <= lexicon.COLORS:
                thing.modifiers.append(replace(word, role=Role.OR))  # "the red and blue mugs" are of either colour

    def _after_determiners(self, index: int) -> int:
        """Pass over "the", "all of the" and "both my"."""
        words, start = self.words, index
        if words[index].text == "the" and words[index + 1].role in NAMING:
            return index + 1
        while True:
            word, after = words[index], words[index + 1]
            is_partitive = word.text == "of" and index > start and after.role is Role.DETERMINER
            is_counted = word.role is Role.NUMBER and after.text == "of" and words[index + 2].role is Role.DETERMINER
            is_both = word.text == "both" and after.role is Role.DETERMINER
            if not (word.role is Role.DETERMINER or is_partitive or is_counted or is_both):
                return index
            index += 1

    def _determine(self, thing: Chunk, leading: list[Word]) -> None:
        """Give a thing the quantifier, the count and the owner that the words before its noun say."""
        for word in leading:
            if word.step:
                thing.tags.append(word)
            elif word.text in _POSSESSORS:
                thing.tags.append(replace(word, step=Owned(PENDING, _POSSESSORS[word.text])))
            elif word.text in ("his", "her"):  # whose, the sentence does not say
                thing.tags.append(word)
            elif word.role is Role.NUMBER and thing.is_plural:
                thing.count = thing.count or lexicon.NUMBERS[word.text]
            thing.quantifier = thing.quantifier or QUANTIFIERS.get(word.text, "")
        if leading and leading[0].role is Role.NUMBER:
            thing.quantifier = thing.quantifier or "a"  # "two chairs", and not "the two chairs"
        if leading and leading[0].text == "both" and not thing.is_plural:
            thing.quantifier = ""  # "both the mug and the book"
        if [word.text for word in leading[:2]] == ["the", "all"] and not thing.is_plural:
            thing.quantifier = ""  # "the all white monitor"
        thing.count = thing.count or -(thing.determiner in ("several", "many", "multiple", "few"))

    def _contents(self, thing: Chunk, of: int) -> int:
        """Read the rest of "a bottle of shampoo". Return where the phrase ends."""
        words, names = self.words, self.speller.names
        end = of + 1
        while is_substance(words[end]) and not (end > of + 1 and self.nouns.is_verb(end, follows_noun=True)):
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

    def _member(self, group: Chunk, index: int) -> int:
        """In "the second row of chairs" and "one of the chairs", the thing is the chairs."""
        place = len(self.chunks)
        end = self._phrase(index) if place < _DEEPEST and index < _DEEPEST else index
        if len(self.chunks) > place and (thing := self.chunks[place]).role is Role.THING:
            thing.start, thing.determiner = group.start, group.determiner or thing.determiner
            thing.modifiers = group.modifiers + thing.modifiers
            thing.count = thing.count if group.text else 0
            thing.tags += group.tags
            thing.is_single = not group.is_plural and group.text not in _SEPARATE_GROUPS
            is_any = not (group.text or group.determiner or group.modifiers)  # "one of the chairs"
            thing.quantifier = group.quantifier or "a" * is_any
        else:
            self.chunks.insert(place, group)
        return end

    def _owned(self, owner: Chunk, index: int) -> int:
        """Turn "the sofa's left" into "own left of the sofa", and "the desk's chair" into "chair at the desk"."""
        place = len(self.chunks)
        end = self._phrase(index + (self.words[index].text == "own")) if index < _DEEPEST else index
        if len(self.chunks) > place and self.chunks[-1].role is Role.PLACE:
            self.chunks[-1].takes_anchor, self.chunks[-1].determiner = True, "own"
        elif len(self.chunks) > place and (room := room_name(owner.text, self.speller)):
            self.chunks[-1].tags.append(Word(room, Role.CONDITION, owner.start, owner.end, InRegion(PENDING, room)))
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
        elif QUANTIFIERS.get(determiner) in ("all", "any") and self._settle(index).text == "except":
            span = words[start].start, words[index - 1].end
            self.chunks.append(Chunk(Role.THING, "", *span, quantifier=QUANTIFIERS[determiner], is_plural=True))
            return index
        elif word.role in MODIFYING or word.role is Role.UNKNOWN:
            self.chunks.append(Chunk(word.role, word.text, word.start, word.end))
        else:
            if determiner in ("this", "these", "those", "that", "her"):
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
        has_anchor = words[index + 1].role in _ANCHORING or words[index + 1].text in _PEOPLE
        if anchored and has_anchor:
            telling.start, telling.end = places[0].start, words[index].end
            telling.takes_anchor = True
            self.chunks.append(telling)
            return index + 1
        places[-1].end = words[index - 1].end
        self.chunks.extend(places)
        return index
