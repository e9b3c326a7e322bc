"""Questions about which way a thing is, or which way to go to do something."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial

from larc.language import wordnet
from larc.language.english import grammar
from larc.language.english.questions import polar
from larc.language.english.questions.patterns import first_match, match, without
from larc.language.english.questions.phrases import Phrases, Unreadable, as_word
from larc.language.english.tokens import Tokens
from larc.language.program.conditions import Quantified, Region, Serving
from larc.language.program.nodes import Noun, Program
from larc.language.program.questions import Query, Question
from larc.language.taxonomy import ANY_OBJECT

_GOING = "(go|turn|move|walk|head|face|look|drive)"
OUGHT = "(MODAL|DO) ANYONE [(have|need) to]"
_IN_ORDER_TO = "([in order] to|if I (want|wanted|need|needed|would like|like|wish) [to]|so [that] I can|for)"
_AFTER_THING = "(to !DET|for|if|after|before|so|because|and) ... $"
_WAY = "[PREP] WHICH (way|direction|side|hand)"
_FRAMES = (
    f"({_WAY}|how|where) ({OUGHT}|to) {_GOING} [to] [,] [{_IN_ORDER_TO} <goal>]",
    f"({_WAY}|how) {OUGHT} <goal>",
    f"{_WAY} [of ME] (BE [there]|to) <thing> [from ME] [in|on] [if I ...]",
    f"{_WAY} <thing> BE [in|on]",
)
_LEAVING = "(leave|exit|get out|go out|go outside|walk out) [of] [the|this] [{room}] [(,|through|by|from) ...]"


def ways(words: Tokens, phrases: Phrases, goal: Tokens) -> Iterator[Question]:
    """`goal` is what the speaker has said before that they want to do."""
    parts = first_match(_FRAMES, words) or {}
    if sides := match("<thing> , (left|right) or ...", parts.get("thing", [])):
        is_it, places = words[0].saying("is"), words[-1].saying("on my left or right")
        yield from polar.polar_questions([*is_it, *sides["thing"], *places], phrases)
    elif parts.get("thing"):
        yield Query(phrases.thing(parts["thing"]), "direction")
    elif parts and (goal := parts.get("goal") or goal):
        yield from (Query(things, "direction") for things in _goals(goal, phrases))


def _goals(goal: Tokens, phrases: Phrases) -> Iterator[Program]:
    """Where one goes to do something: to a thing that is named, or else to whatever serves for it."""
    if match(_LEAVING, goal):
        yield from (Quantified(Noun(name), "any") for name in ("door", "doorframe"))
        return
    starts = [index for index in range(1, len(goal)) if _opens_thing(goal, index)]
    present = [index for index in starts if _is_present(goal[index:], phrases)]
    yield from _named(goal, present, phrases)
    yield Quantified(Serving(Noun(ANY_OBJECT), purpose(goal)), "any")
    yield from _named(goal, [index for index in starts if index not in present], phrases)


def _named(goal: Tokens, starts: list[int], phrases: Phrases) -> Iterator[Program]:
    for start in starts:
        with suppress(Unreadable):
            things = phrases.thing(without(_AFTER_THING, goal[start:]))
            yield (
                things
                if isinstance(things, Quantified | Region)
                else phrases.changed(things, partial(Quantified, quantifier="any"))
            )


def _opens_thing(words: Tokens, index: int) -> bool:
    word, before = words[index].word, words[index - 1].word
    is_after_verb = index == 1 or before in grammar.PREPOSITIONS or before in grammar.PARTICLES
    return grammar.opens_phrase(word) or (is_after_verb and word not in grammar.FUNCTION_WORDS)


def _is_present(words: Tokens, phrases: Phrases) -> bool:
    noun = grammar.head_word(words, phrases.nouns)
    return noun in phrases.nouns.words or phrases.nouns.is_present(noun)


def purpose(words: Tokens) -> str:
    """A verb phrase as a program spells a use."""
    verb, *rest = (token.word for token in words)
    return as_word(" ".join([wordnet.verb_base(verb) or verb, *rest]))
