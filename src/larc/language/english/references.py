"""Words that point back: "it", "the other one", "the blue one", and the reply to a question."""

from larc.language import lexicon
from larc.language.english import grammar
from larc.language.english.acts import Topic
from larc.language.english.grammar import Nouns, head_noun, head_word, listed
from larc.language.english.parser import Reading
from larc.language.english.rewriting import rewritten, unquantified, with_head, without
from larc.language.english.tokens import Token, Tokens, read_tokens, word_at, words_of
from larc.language.program.conditions import Objects, Quantified, Region
from larc.language.program.nodes import Clause, Exclude, Noun
from larc.language.taxonomy import ANY_OBJECT
from larc.language.words import Speller, singular

_PLACEHOLDER = "gizmo"  # the noun that stands for "it" while the description is read
_ITSELF = listed("""
    it them em that this these those there that_one this_one these_ones those_ones the_same_one the_same that_thing
    this_thing it_all
""")
_ALL = listed("both all both_of_them all_of_them them_all them_both each_of_them each every_one all_of_those the_lot")
_ANY = listed("either any whichever whatever one_of_them one")
_INDIFFERENT = listed("""
    either any whichever whatever one of them will would do is fine ok okay works good it doesnt does not matter i dont
    mind care you choose pick decide like want your choice up to which just
""")
_INDIFFERENCE = listed("either any whichever whatever matter mind care choose decide choice up")
_OTHER = listed("other another different others remaining")
_RANKS = {word: rank - 1 for word, rank in lexicon.ORDINALS.items()} | {"former": 0, "latter": -1, "last": -1}
_IDLE = listed(
    "the one ones a in on at to by of is thats its that which with from called option choice what looks like"
)
_BEFORE_OWN_PRONOUN = listed("with without has have having")
_NEVER_IN_FRAGMENT = listed("there theres where wheres you , .")
_OWNERS = {"mine": "my", "yours": "your", "hers": "her", "his": "his", "ours": "our"}
_PORTIONS = listed("slice piece half bit part")


def _phrase(words: Tokens) -> str:
    return " ".join(words_of(words))


def is_pronoun(words: Tokens) -> bool:
    return _phrase(words) in _ITSELF


def needs_context(words: Tokens) -> bool:
    """Whether the words mean nothing unless something was said before."""
    return len(words) <= 3 and (is_pronoun(words) or _is_other(words))


def is_indifferent(words: Tokens) -> bool:
    """ "Either", "any will do", "I don't mind"."""
    said = set(words_of(words)) - grammar.PAUSES
    return _phrase(words) in _ANY or (said <= _INDIFFERENT and not said.isdisjoint(_INDIFFERENCE))


def points_back(words: Tokens, nouns: Nouns) -> bool:
    """Whether a description's own noun is left for the listener to supply."""
    is_whole = _phrase(words) in _ALL or is_indifferent(words) or needs_context(words)
    return is_whole or _stand_in(words, nouns) is not None


def is_repeated(words: Tokens, noun: str, nouns: Nouns) -> bool:
    """Whether a later step's object is the same again: "the potato", or "a slice", after "slice the potato"."""
    said = [singular(word) for word in words_of(words) if word not in ("the", "that", "of", "it")]
    is_portion = not _PORTIONS.isdisjoint(said) and not any(map(nouns.is_label, _PORTIONS.intersection(said)))
    named = [word for word in said if not (is_portion and (word in _PORTIONS or word in ("a", "one")))]
    return set(named) <= set(noun.split()) and (is_portion or bool(named))


def is_fragment(words: Tokens, nouns: Nouns) -> bool:
    """As "red", "Tom's", "the kitchen" and "on the desk" are, in reply to a question."""
    said, noun = words_of(words), head_word(words, nouns)
    if points_back(words, nouns) or not said or not _NEVER_IN_FRAGMENT.isdisjoint(said):
        return False
    if said[0] in grammar.PREPOSITIONS or said[0] in lexicon.RELATIONS or said[0] == "number":
        return True
    if not noun:
        return all(map(grammar.opens_phrase, said))
    is_quality = noun in lexicon.PLACES or noun in lexicon.RELATIONS or noun in _OWNERS or grammar.is_modifier(noun)
    is_word = is_quality or nouns.is_room(noun) or noun in _RANKS or noun.isdigit() or len(noun) == 1
    return is_word and not any(map(nouns.is_present, said[: said.index(noun) + 1]))


class Resolver:
    def __init__(self, speller: Speller, nouns: Nouns) -> None:
        self.speller, self.nouns = speller, nouns
        self._parsed: dict[tuple[Token, ...], Reading] = {}

    def readings(self, words: Tokens, topic: Topic | None) -> list[Reading]:
        """A description's readings, the likeliest first. There are none if it points back at nothing."""
        if topic is None:
            return [] if needs_context(words) else self._with_boxed_room(self._parse(words))
        if is_pronoun(words):
            return [topic.meant] if topic.meant else []
        if _phrase(words) in _ALL or is_indifferent(words):
            return [Reading(Quantified(topic.among or Noun(topic.noun), "all" if _phrase(words) in _ALL else "any"))]
        if chosen := chosen_by(words, topic):
            return [Reading(Objects((chosen,)))]
        if self._says_other(words, topic):
            plain = self._with_noun(_without_other(words), topic)
            return [its for said in plain for its in _others(self._read(said, topic), topic, _is_other(words))]
        is_narrowed = topic.among and (topic.choices or _stand_in(words, self.nouns) is not None)
        readings: list[Reading] = []
        for reading in (self._read(said, topic) for said in self._with_noun(words, topic)):
            readings += [_within(reading, topic), reading] if is_narrowed else self._with_boxed_room(reading)
        return readings

    def reply(self, words: Tokens, topic: Topic) -> list[Reading]:
        """The readings of a fragment, as one of the topic's kind."""
        if chosen := chosen_by(words, topic):
            return [Reading(Objects((chosen,)))]
        first, last = words[0], words[-1]
        if first.word in _OWNERS:
            words = first.saying(f"{_OWNERS[first.word]} one")
        elif first.word in grammar.PREPOSITIONS or first.word in lexicon.RELATIONS:
            words = [*first.saying("the one"), *words]
        elif len(words) <= 2 and (last.word.isdigit() or last.word in lexicon.NUMBERS or len(last.word) == 1):
            words = [*first.saying(topic.noun), last]  # "number 2"
        else:
            end = head_noun(words, self.nouns)[1] or len(words)
            opening = [] if grammar.opens_phrase(first.word) else first.saying("the")
            words = [*opening, *words[:end], *last.saying("one"), *words[end:]]
        return self.readings(words, topic)

    def _parse(self, words: Tokens) -> Reading:
        if (said := tuple(words)) not in self._parsed:
            self._parsed[said] = read_tokens(words, self.speller, self.nouns.count)
        return self._parsed[said]

    def _with_boxed_room(self, reading: Reading) -> list[Reading]:
        """A room may be a label, like any other thing."""
        room = reading.program
        if isinstance(room, Region) and self.nouns.is_present(room.name):
            return [rewritten(reading, room, Noun(room.name)), reading]
        return [reading]

    def _says_other(self, words: Tokens, topic: Topic) -> bool:
        if _is_other(words):
            return True
        end = head_noun(words, self.nouns)[1]
        if _OTHER.isdisjoint(words_of(words[:end])):
            return False
        noun = word_at(words, end - 1)
        is_same_kind = noun in grammar.STAND_INS or self.nouns.are_same_kind(singular(noun), topic.noun)
        return is_same_kind or not self.nouns.is_present(topic.noun)  # "the Pepsi" may be any kind of thing

    def _is_about(self, words: Tokens, topic: Topic) -> bool:
        return self.nouns.are_same_kind(head_word(words, self.nouns), topic.noun)

    def _with_noun(self, words: Tokens, topic: Topic) -> list[Tokens]:
        index = _stand_in(words, self.nouns)
        if index is None:
            return [words]
        before, after = words[:index], words[index + 1 :]
        noun = words[index].saying(_plural(topic.noun) if words[index].word == "ones" else topic.noun)
        compound = [*before, *noun, *after]
        start, end = head_noun(before, self.nouns)
        if not (end == len(before) > start and self.nouns.is_present(_phrase(before[start:]))):
            return [compound]
        # "The desk one" is the lamp on the desk, a desk lamp, or the lamp by the desk.
        opening, anchor = [*before[:start], *noun], [*before[start:], *after]
        on, by = ([*opening, *anchor[0].saying(f"{relation} the"), *anchor] for relation in ("on", "by"))
        return [on, compound, by]

    def _read(self, words: Tokens, topic: Topic) -> Reading:
        """With the topic in place of a pronoun, as in "the lamp next to it"."""
        for index, token in enumerate(words):
            if token.word in _BEFORE_OWN_PRONOUN or token.word in grammar.STOPS:
                break
            before, after = word_at(words, index - 1), word_at(words, index + 1)
            is_pointer = token.word in grammar.POINTERS and (not after or after in grammar.STAND_INS)
            is_anchor = before in grammar.PREPOSITIONS or before in lexicon.RELATIONS
            if is_anchor and topic.best and _is_other(words[index:]) and not self._is_about(words, topic):
                reading = self._parse([*words[:index], *token.saying(f"the {_PLACEHOLDER}")])
                return rewritten(reading, Noun(_PLACEHOLDER), Exclude(Noun(topic.noun), topic.best))
            if is_anchor and (token.word in grammar.PRONOUNS or is_pointer or token.word == "there"):
                rest = words[index + 1 + (is_pointer and bool(after)) :]
                meant = topic.meant.program if topic.meant else topic.described or Noun(topic.noun)
                reading = self._parse([*words[:index], *token.saying(f"the {_PLACEHOLDER}"), *rest])
                return rewritten(reading, Noun(_PLACEHOLDER), unquantified(meant))
        return self._parse(words)


def chosen_by(words: Tokens, topic: Topic) -> str | None:
    """The id of the choice that a reply names by its place in the question, or in the question's own words."""
    said = _telling(words_of(words), topic)
    if not topic.choices or not said:
        return None
    if len(said) == 1 and said[0] in _RANKS:
        rank = _RANKS[said[0]]
        return topic.choices[rank][0] if rank < len(topic.choices) else None
    exact = [its for its, phrase in topic.choices if _telling(phrase.lower().split(), topic) == said]
    return exact[0] if len(exact) == 1 else None


def _telling(words: list[str], topic: Topic) -> list[str]:
    kept = [word for word in words if word not in _IDLE and word not in grammar.PAUSES]
    return [word for word in kept if word != topic.noun] or kept


def _stand_in(words: Tokens, nouns: Nouns) -> int | None:
    """Where "one" stands for the first phrase's noun."""
    for index, token in enumerate(words):
        word, after = token.word, word_at(words, index + 1)
        if word in grammar.STAND_INS:
            is_number = not index and bool(after) and after not in grammar.PREPOSITIONS | grammar.RELATIVES
            is_numbered = (
                index > 0 and not grammar.opens_phrase(words[0].word) and nouns.is_thing(words[index - 1].word)
            )
            return None if is_number or is_numbered or after == "of" or nouns.is_thing(after) else index
        if word in grammar.FUNCTION_WORDS and not grammar.opens_phrase(word):
            return None
    return None


def _is_other(words: Tokens) -> bool:
    said = [word for word in words_of(words) if word not in ("the", "a", "all", "one", "ones", "two", "three")]
    return len(said) == 1 and (said[0] in _OTHER or (said[0] in ("next", "rest") and words[0].word == "the"))


def _without_other(words: Tokens) -> Tokens:
    if _is_other(words):
        opening = "a" if words[0].word in ("another", "a") else "the"
        return words[0].saying(
            "the ones" if words[-1].word in ("others", "rest", "ones", "two", "three") else f"{opening} one"
        )
    return [
        its
        for token in words
        for its in (token.saying("a" * (token.word == "another")) if token.word in _OTHER else [token])
    ]


def _plural(noun: str) -> str:
    return noun + ("es" if noun.endswith(("s", "x", "ch", "sh")) else "s")


def _others(reading: Reading, topic: Topic, is_bare: bool) -> list[Reading]:
    """Another that fits what was said before, or else another of the kind."""
    if topic.meant is None:
        return [reading]
    last = topic.best or unquantified(topic.meant.program)
    unwanted = (last, topic.rejected) if topic.rejected else (last,)
    readings = [_within(reading, topic)] if topic.among else []
    if is_bare and isinstance(topic.described, Clause) and not isinstance(reading.program, Quantified):
        readings.insert(0, Reading(unquantified(topic.described)))
    return [*(without(its, *unwanted) for its in [*readings, reading]), without(reading, last)]


def _within(reading: Reading, topic: Topic) -> Reading:
    head = reading.program.head
    is_same_kind = isinstance(head, Noun) and singular(head.name) in (topic.noun, ANY_OBJECT)
    return with_head(reading, lambda _: topic.among or head) if is_same_kind else reading
