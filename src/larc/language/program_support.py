"""Whether a program that an LLM wrote says what its sentence says: no word is made up, and none is left out.

A word is supported by the sentence itself, by a synonym, or by what larc's own parser makes of the sentence.
"""

import math
from collections.abc import Iterable, Iterator
from contextlib import suppress
from enum import Enum, auto
from functools import cache
from typing import NamedTuple

from larc.errors import LarcError
from larc.language import lexicon, wordnet
from larc.language.english.grammar import listed
from larc.language.english.quantities import quantities
from larc.language.english.utterance import parse
from larc.language.lexicon import Role
from larc.language.names import quality_name, relation_name
from larc.language.program.conditions import (
    Amount,
    ByRegion,
    Compared,
    Distance,
    Level,
    Measure,
    Objects,
    Quantified,
    Tagged,
)
from larc.language.program.nodes import Clause, Everything, Exclude, Filter, Noun, Program, Relate
from larc.language.program.predicate import Predicate
from larc.language.program.questions import Compare, Not, Question
from larc.language.rules import Rules, read_rules
from larc.language.taxonomy import ANY_OBJECT, Match, Taxonomy
from larc.language.words import Word, bare_words, singular, speller_for

_LONGEST_NAME = 3  # words
_ROUNDING = 0.02  # by which an amount may differ, once it is in metres
_LOOSE_RELATIONS = ("at", "with", "than")  # "of" and "for" give these too
_CONTENT_ROLES = (Role.UNKNOWN, Role.NOUN, Role.QUALITY)
_ASKING = listed("what which where who whose how is are does do can tell count check")
# What calls for an operation, or for a word that programs have and sentences do not.
_CUES = {
    name: listed(cues)
    for name, cues in {
        "not": "not no non nor neither never without except excluding but other besides",
        "either": "or either",
        "both": "and both plus &",
        "all": "all every each both everything many",
        "any": "a an any some either whichever whatever something anything",
        "speaker": "i me my mine myself we us our",
        "me": "my mine our ours",
        "addressee": "you your yourself robot",
        "own": "its their 's",
        "seen_from": "standing stand sitting from entering enter back",
        "level": "shelf level tier layer drawer",
        "count": "many number count more fewer",
        "exists": "there any exist have",
        "gap": "far distance apart close closer farther further",
        "color": "colour shade",
        "place": "where",
        "room": "where",
        "owner": "whose who",
        "name": "what which",
        "material": "made",
        "height": "tall taller high higher short shorter",
        "length": "long longer",
        "width": "wide wider narrower",
        "thickness": "thick thicker deep deeper",
        "elevation": "high higher lower floor ground",
    }.items()
}


class Kind(Enum):
    NOUN = auto()
    QUALITY = auto()
    RELATION = auto()
    AMOUNT = auto()
    NAME = auto()  # of an object, an owner, a room or a use
    OTHER = auto()  # an operation, or one of its fixed words


class Term(NamedTuple):
    """One thing that a program says."""

    kind: Kind
    word: str
    amount: Amount | None = None


_NOT = Term(Kind.OTHER, "not")


def require_support(program: Program, sentence: str) -> None:
    """Raise a LarcError that says how the program departs from the sentence, if it does."""
    own: Program = Everything()
    with suppress(LarcError):
        own = parse(sentence)
    said, written, expected = _Sentence(sentence), _terms(program), _terms(own)

    unsaid = [term for term in written if not (said.has(term) or _is_among(term, expected))]
    if made_up := _without_paraphrases(unsaid, expected, written):
        raise LarcError(f"the sentence does not say {_quoted(made_up)}")
    if twice := [term for term in _also_relations(written) if term not in expected]:
        raise LarcError(f"the program uses {_quoted(twice)} as both a quality and a relation")
    needed = [term for term in expected if _is_telling(term) and said.has(term)]
    if left_out := [term for term in needed if not _is_among(term, written)]:
        raise LarcError(f"the program leaves out {_quoted(left_out)}")
    if isinstance(program, Question) != isinstance(own, Question) and (isinstance(own, Question) or not said.may_ask):
        raise LarcError("only one of the sentence and the program is a question")
    _require_same_target(program, own)


class _Sentence:
    def __init__(self, text: str) -> None:
        self._words = speller_for().words(text)
        self._amounts = [value for its in quantities(text) for value in (its.value, its.upper) if value]
        spelt, typed = [word.text for word in self._words], bare_words(text).split()
        self._phrases = {
            " ".join(words[start : start + length])
            for words in (spelt, typed)
            for start in range(len(words))
            for length in range(1, _LONGEST_NAME + 1)
        }
        self.may_ask = "?" in text or not _ASKING.isdisjoint(typed[:1])
        self._forms = {form for word in (*spelt, *typed) for form in _forms(word)}

    def has(self, term: Term) -> bool:
        if term.amount:
            values = filter(None, (term.amount.value, term.amount.upper))
            return all(any(_is_about(value, said) for said in self._amounts) for value in values)
        if term.kind is Kind.OTHER and term.word in _CUES:
            is_plural = term.word == "all" and any(word.text != singular(word.text) for word in self._things())
            is_spelt_out = term.word in self._forms and term.word not in ("all", "any")
            return is_plural or is_spelt_out or not self._forms.isdisjoint(_CUES[term.word])
        if all(not self._forms.isdisjoint(_forms(word)) for word in term.word.split()):
            return _fits_its_kind(term)
        return any(_means_the_same(term, phrase) for phrase in self._phrases)

    def _things(self) -> Iterator[Word]:
        return (word for word in self._words if word.role in (Role.NOUN, Role.UNKNOWN))


def _terms(program: Program) -> list[Term]:
    return list(dict.fromkeys(term for step in program.steps() for term in _terms_of(step)))


def _terms_of(step: Program) -> Iterator[Term]:
    if step.op in _CUES:
        yield Term(Kind.OTHER, step.op)
    match step:
        case Noun(name):
            yield from [Term(Kind.NOUN, name)] if name != ANY_OBJECT else []
        case Filter() | Compared():
            yield from _predicate_terms(step.predicate, Kind.QUALITY)
        case Relate():
            yield from _predicate_terms(step.predicate, Kind.RELATION)
        case ByRegion():
            yield Term(Kind.NAME, step.name)
            yield from _predicate_terms(step.predicate, Kind.RELATION)
        case Measure() | Distance():
            yield Term(Kind.AMOUNT, str(step.amount), step.amount)
            yield from [Term(Kind.OTHER, step.dimension)] if isinstance(step, Measure) else []
        case Tagged():
            yield Term(Kind.OTHER if step.name == "me" else Kind.NAME, step.name)
            yield from [_NOT] * step.negated
        case Quantified():
            yield from (Term(Kind.OTHER, word) for word in step.concept.split())
        case Level():
            yield Term(Kind.OTHER, {1: "bottom", 0: "middle", -1: "top"}.get(step.level, str(abs(step.level))))
        case Objects():
            yield from (Term(Kind.NAME, bare_words(name)) for name in step.ids)
        case Exclude() | Not():
            yield _NOT
        case Compare():
            pass  # "more" stands for any comparative
        case _:
            yield from (Term(Kind.OTHER, word) for word in step.words)


def _predicate_terms(predicate: Predicate, kind: Kind) -> Iterator[Term]:
    yield from (Term(kind, word) for word in predicate.words)
    yield from [_NOT] * predicate.negated
    numbers = [predicate.rank] * (predicate.rank > 1) + [predicate.count] * bool(predicate.count)
    yield from (Term(Kind.OTHER, word) for word in (*map(str, numbers), predicate.owner, predicate.bound) if word)


def _forms(word: str) -> set[str]:
    """A word, and the plainer ones that it may stand for."""
    number = lexicon.CARDINALS.get(word) or lexicon.ORDINALS.get(word)
    return {word, singular(word), wordnet.verb_base(word) or word, str(number or word), *word.split()}


def _fits_its_kind(term: Term) -> bool:
    """That "red" or "the" was said does not make it a relation or a noun."""
    roles = {lexicon.ROLES.get(word, Role.UNKNOWN) for word in term.word.split()}
    if term.kind is Kind.RELATION:
        return not roles <= {Role.NOUN, Role.QUALITY, Role.DETERMINER, Role.COPULA, Role.RELATIVE}
    return term.kind is not Kind.NOUN or not roles.isdisjoint(_CONTENT_ROLES)


def _means_the_same(term: Term, other: str) -> bool:
    if term.word == other:
        return True
    if term.kind is Kind.NOUN:
        taxonomy = _taxonomy()
        return taxonomy.concept(term.word) == taxonomy.concept(other) or taxonomy.match(term.word, other) >= Match.SAME
    if term.kind is Kind.QUALITY and _taxonomy().same_quality(term.word, other):
        return True
    name = relation_name if term.kind is Kind.RELATION else quality_name
    return _group(name(term.word)) == _group(name(other))


def _is_among(term: Term, terms: list[Term]) -> bool:
    if term.amount:
        amounts = (its.amount for its in terms if its.amount and its.amount.comparison == term.amount.comparison)
        return any(_is_about(term.amount.value, its.value) for its in amounts)
    terms = [its for its in terms if _is_used_alike(term, its)]
    if any(_means_the_same(term, its.word) for its in terms):
        return True
    # The parser and an LLM may cut "office chair" differently.
    words = {singular(word) for its in terms for word in its.word.split()}
    return term.kind is not Kind.OTHER and all(singular(word) in words for word in term.word.split())


def _is_used_alike(term: Term, other: Term) -> bool:
    kinds = {term.kind, other.kind}
    if kinds == {Kind.QUALITY, Kind.RELATION}:
        return term.word in lexicon.PLACES  # "the left chair", "the chair to the left of it"
    return len(kinds) == 1 or kinds == {Kind.NOUN, Kind.QUALITY} or kinds == {Kind.NOUN, Kind.NAME}


def _is_telling(term: Term) -> bool:
    """Whether a program without it would surely mean something else."""
    match term.kind:
        case Kind.NOUN:
            return wordnet.is_physical_thing(term.word)
        case Kind.QUALITY:
            return term.word in lexicon.ROLES or wordnet.ADJECTIVE in wordnet.parts_of_speech(term.word)
        case Kind.RELATION:
            return _is_known_relation(term) and relation_name(term.word) not in _LOOSE_RELATIONS
        case Kind.OTHER:
            return term.word in ("not", "me", "speaker", "count") or term.word.isdigit()
    return True


def _is_known_relation(term: Term) -> bool:
    return term.kind is Kind.RELATION and relation_name(term.word) in lexicon.ROLES


def _without_paraphrases(unsaid: list[Term], expected: list[Term], written: list[Term]) -> list[Term]:
    """An LLM may put one of larc's relations in the place of each that larc does not know, such as "hugging"."""
    unknown = [term for term in expected if term.kind is Kind.RELATION and not _is_known_relation(term)]
    paraphrases = list(filter(_is_known_relation, unsaid))[: len(set(unknown) - set(written))]
    return [term for term in unsaid if term not in paraphrases]


def _also_relations(terms: list[Term]) -> Iterator[Term]:
    relations = [term for term in terms if term.kind is Kind.RELATION]
    qualities = (term for term in terms if term.kind is Kind.QUALITY)
    return (term for term in qualities if any(_means_the_same(its, term.word) for its in relations))


def _require_same_target(program: Program, own: Program) -> None:
    """Where a sentence has one relation, larc's parser knows which of its words are about the target."""
    if sum(isinstance(step, Relate) for step in own.steps()) == 1 and isinstance(own.head, Noun):
        picked = list(_target_terms(program))
        if moved := [term for term in _target_terms(own) if _is_telling(term) and not _is_among(term, picked)]:
            raise LarcError(f"the object that is meant must have {_quoted(moved)}")


def _target_terms(step: Program) -> Iterator[Term]:
    if isinstance(step, Noun | Filter):
        yield from _terms_of(step)
    if isinstance(step, Clause):
        yield from _target_terms(step.source)


def _is_about(value: float, other: float) -> bool:
    return math.isclose(value, other, rel_tol=_ROUNDING)


def _group(name: str) -> str:
    return next((group[0] for group in _rules().relation_synonyms if name in group), name)


def _quoted(terms: Iterable[Term]) -> str:
    return ", ".join(repr(term.word[:40]) for term in terms)[:200]


@cache
def _rules() -> Rules:
    return read_rules()


@cache
def _taxonomy() -> Taxonomy:
    return Taxonomy(_rules())
