"""The descriptions inside a question. Each is read by the ordinary parser, and kept with its spans."""

from collections.abc import Callable

from msgspec.structs import replace

from larc.errors import LarcError
from larc.language import lexicon
from larc.language.english import grammar
from larc.language.english.acts import Topic
from larc.language.english.discourse import Span
from larc.language.english.parser import Reading, Referent
from larc.language.english.questions.bearings import bearings, hour_relation, side_of
from larc.language.english.questions.patterns import match, said, search, split_off, without
from larc.language.english.references import Resolver
from larc.language.english.rewriting import rewritten, unquantified, with_head
from larc.language.english.speech import trimmed
from larc.language.english.tokens import Token, Tokens, span_of, word_at
from larc.language.program.conditions import HERE, Addressee, InRegion, Quantified, Speaker
from larc.language.program.nodes import Noun, Program, Relate
from larc.language.program.predicate import Predicate
from larc.language.words import bare_words

_SUBJECT = "gizmo"  # the noun that stands for a claim's subject while the claim is read
_PEOPLE = {"you": Addressee(), "yourself": Addressee()} | dict.fromkeys(("i", "me", "we", "us", "here"), Speaker())
_WHOLE_PLACE = """(in|inside) (here=(here|(the|this) room)
    | (the|this|my|our) [whole] name=(scene|house|home|flat|apartment|building|warehouse|factory|shop|store|place))"""
_HOUR_OF = "(on|at|to|in) [the] hour=(NUMBER) (oclock|[o] ['|/|\u2019] clock) [direction|position] [of|from]"
# Seen from the speaker, twelve o'clock of a thing is beyond it.
_SIDES_OF = {"front": "behind", "behind": "in front of", "left": "to the left of", "right": "to the right of"}


class Unreadable(LarcError):
    """A phrase is not what the question's frame took it for."""


def as_word(text: str) -> str:
    """As a program spells it."""
    if not (word := bare_words(text)):
        raise Unreadable(f"{text!r} is no word")
    return word


class Phrases:
    def __init__(self, resolver: Resolver, topic: Topic | None) -> None:
        self.resolver, self.nouns, self.topic = resolver, resolver.nouns, topic
        self.readings: dict[Program, Reading] = {}

    def thing(self, words: Tokens) -> Program:
        """What a noun phrase picks out, which may be the speaker or the listener."""
        return _PEOPLE.get(said(words)) or self._kept(self._read(words))

    def every(self, words: Tokens) -> Program:
        """All that fits a noun and whatever is said of it: "mugs are on the desk"."""
        if stated := match("<things> BE [switched|turned] state=(on|off)", words):
            words = [*stated["things"], *stated["state"][0].saying("that are"), *stated["state"]]
        reading = self._read(words, is_predicate=True)
        things = unquantified(reading.program)
        return self._kept(_as(reading, Quantified(things, "all")))

    def claim(self, subject: Program, words: Tokens) -> Program:
        """A predicate, said of things of the subject's kind."""
        if not (words := trimmed(words[word_at(words, 0) in ("all", "both", "each") :])):
            raise Unreadable("nothing is said of the subject")
        is_kind = word_at(words, 0) in ("a", "an") and not match("a (bit|little) ...", words)
        if is_kind or (word_at(words, 0) == "the" and self.names(words)):
            return self.thing(words)
        words = without("(made|composed|built) [out] (of|from)", words) or words
        opening = words[0].saying(f"the {_SUBJECT} that is")
        reading = self._read([*opening, *without("the one|one $", words)], is_predicate=True)
        reading = _as(reading, unquantified(reading.program))
        if isinstance(reading.program, Noun) and not reading.unused:
            reading = reading._replace(unused=(span_of(words),))
        head = subject.head if subject.head.words or subject.head.inputs else Noun("object")
        return self._kept(rewritten(reading._replace(referents=_unspanned(reading)), Noun(_SUBJECT), head))

    def changed(self, things: Program, change: Callable[[Program], Program], of_noun: bool = False) -> Program:
        """With a further clause on the whole description, or on its noun."""
        reading = self.readings.get(things, Reading(things))
        if of_noun:
            return self._kept(with_head(reading, change))
        changed = change(unquantified(things))
        return self._kept(_as(reading, replace(things, source=changed) if isinstance(things, Quantified) else changed))

    def names(self, words: Tokens) -> bool:
        """Whether a phrase has a noun of its own."""
        start, end = grammar.head_noun(words, self.nouns)
        noun = word_at(words, end - 1)
        return end > start and noun not in grammar.STAND_INS and self.nouns.ends_phrase(noun)

    def _kept(self, reading: Reading) -> Program:
        return self.readings.setdefault(reading.program, reading).program

    def _read(self, words: Tokens, is_predicate: bool = False) -> Reading:
        words = [its for index, token in enumerate(words) for its in _unmistakable(token, word_at(words, index + 1))]
        regions, (rest, places) = self.resolver.speller.scene.regions, split_off(_WHOLE_PLACE, words)
        words = trimmed(words if any(said(its["name"]) in regions for its in places) else rest)
        found = bearings(words, is_predicate)
        finer = {span_of(words[its.start : its.end]): its.relations[0] for its in found if its.is_finer}
        for bearing in reversed(found):
            words = [*words[: bearing.start], *bearing.plainly(words), *words[bearing.end :]]
        for start, end, parts in reversed(list(search(_HOUR_OF, words))):
            side = _SIDES_OF[side_of(hour_relation(said(parts["hour"])))]
            words = [*words[:start], *replace(words[start], end=words[end - 1].end).saying(side), *words[end:]]
        try:
            readings = self.resolver.readings(words, self.topic) if words else []
        except LarcError as error:
            raise Unreadable(str(error)) from None
        if not readings:
            raise Unreadable(f"nothing has been found that {said(words)!r} could mean")
        reading = readings[0]
        for span, relation in finer.items():
            reading = _refined(reading, span, relation)
        if len(regions) > 1 and any(its["here"] for its in places):
            reading = with_head(reading, lambda head: InRegion(head, HERE))
        return reading


def _unmistakable(token: Token, after: str) -> Tokens:
    return token.saying("around") if token.word == "round" and after in grammar.ARTICLES else [token]


def _refined(reading: Reading, span: Span, relation: str) -> Reading:
    for step, (start, _) in reading.sources:
        if span[0] <= start < span[1] and isinstance(step, Relate) and step.predicate.word in lexicon.DIRECTIONS:
            return rewritten(reading, step, replace(step, predicate=Predicate(relation, step.predicate.negated)))
    return reading


def _as(reading: Reading, program: Program) -> Reading:
    referents = (*(its._replace(step=program) for its in reading.referents[:1]), *reading.referents[1:])
    return reading._replace(program=program, referents=referents)


def _unspanned(reading: Reading) -> tuple[Referent, ...]:
    return (*(its._replace(spans=()) for its in reading.referents[:1]), *reading.referents[1:])
