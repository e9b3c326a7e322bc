"""Questions that open with a question word, which says what kind of value is wanted."""

from collections.abc import Iterator
from functools import partial

from larc.language.english.discourse import PENDING
from larc.language.english.questions import comparisons, polar
from larc.language.english.questions.attributes import KIND, attributes, owners
from larc.language.english.questions.names import names
from larc.language.english.questions.patterns import first_match, match, said, without
from larc.language.english.questions.phrases import Phrases, Unreadable
from larc.language.english.questions.ways import OUGHT, ways
from larc.language.english.tokens import Tokens, word_at
from larc.language.program.conditions import Region, Speaker
from larc.language.program.questions import ANY_ROOM, Count, Gap, Query, Question

_ROOM = "(room|area|zone|region|aisle|part of the {building})"
_COUNTING = ("how many <things>", "([WHICH BE] [the] [total] (number|count) of|count [up]) [how many] <things>")
_UNCOUNTED = "(rows|stacks|kinds|types) of ... | ... !can MODAL ... | {things} can ..."
_THERE = "[DO|HAVE|MODAL] (I|you) [MODAL] (HAVE|see|count|find|leave|put) [left] | [BE] there [BE] | BE [left] $"


def wh_questions(words: Tokens, phrases: Phrases, goal: Tokens) -> Iterator[Question]:
    """The readings of a question, the likeliest first. `goal` is what the speaker has said that they want to do."""
    yield from comparisons.which_of(words, phrases)
    for reader in (partial(ways, goal=goal), _distances, _counts, owners, _places, attributes, names):
        if programs := list(reader(words, phrases)):
            yield from programs
            return


def _counts(words: Tokens, phrases: Phrases) -> Iterator[Question]:
    if not (parts := first_match(_COUNTING, words)):
        return
    things, turns = polar.turned(without("be able to|total", parts["things"]))
    seen = match("<things> ((MODAL|DO) I|I MODAL) (see|count) [<rest>]", things)
    things = without(_THERE, things)
    if match("(rooms|regions|zones|areas) [DO ...]", things):
        yield Count(Region(ANY_ROOM))
    elif seen:
        yield Count(polar.in_view(seen["things"] + seen["rest"], phrases, turns))
    elif turns or match(_UNCOUNTED, things):
        raise Unreadable("only things that are there are counted")
    elif held := match("<things> (DO|HAVE) <holder> (HAVE|hold|contain|own) [<rest>]", things):
        yield Count(phrases.every(polar.held_by(held["holder"], held["things"] + held["rest"], phrases)))
    elif phrases.topic and (elided := match("[of (them|those|these)] rest=([!of (BE|PREP) ...])", things)):
        yield Count(phrases.every(words[0].saying("the ones") + elided["rest"]))
    else:
        yield Count(phrases.every(things[word_at(things, 0) == "of" :]))


def _distances(words: Tokens, phrases: Phrases) -> Iterator[Question]:
    asking = "(how (far|close|near|distant) [away|apart] | [WHICH BE] [the] (distance|gap) | how much (space|room))"
    frames = (
        f"{asking} [BE] [it|there] (between <first> and <second>)",
        f"{asking} [BE] [it] from <first> to <second>",
        f"{asking} [BE] [it] to <first> [from <second>]",
        f"{asking} (to|from) <second> BE <first>",
        f"{asking} [BE|of] <first> [BE] [away] (from|and) <second> [BE] [apart|from each other]",
        "how (close|near) [BE] <first> [BE] to <second>",
        f"{asking} [BE] <first> [BE] [away]",
    )
    if not (parts := first_match(frames, words)):
        return
    first, second = without("apart $", parts["first"]), parts.get("second", [])
    if not second and match("... apart ...", words):
        yield Gap(phrases.thing(first), phrases.thing(first))
        return
    if match("[the] (floor|ground)", second):
        yield Query(phrases.thing(first), "elevation")
        return
    things = [phrases.thing(first), phrases.thing(second) if second else Speaker()]
    yield Gap(*sorted(things, key=lambda thing: not thing.words and not thing.inputs))


def _places(words: Tokens, phrases: Phrases) -> Iterator[Question]:
    room = f"[in] WHICH [{KIND} of] {_ROOM}"
    frames = (
        f"{room} (BE|HAVE|contains|holds|{OUGHT} (find|leave|put|keep)) <thing> [in]",
        f"{room} <thing> BE [in]",
    )
    if parts := first_match(frames, words):
        thing = parts["thing"]
        if match("[the] (most|fewest|least|more|fewer|no) ...", thing):
            raise Unreadable("rooms are not compared")
        yield Query(Speaker() if said(thing) == "this" else phrases.thing(thing), "room")
    elif match("where (BE I|I BE)", words):
        yield Query(Speaker(), "room")
    elif parts := first_match(("where [in the {building}] BE <thing>", "where !there <thing> BE"), words):
        yield Query(phrases.thing(without("at $", parts["thing"])), "place")
    elif parts := match(
        "where ([did|HAVE] ANYONE (leave|left|put)|[MODAL|DO] ANYONE [MODAL] (find|keep)) <thing>", words
    ):
        yield Query(phrases.thing(parts["thing"]), "place")
    elif match("where (MODAL|DO) ANYONE ...", words):
        yield Query(PENDING, "name")
