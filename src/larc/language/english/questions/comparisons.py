"""Questions that set one value against another: sizes, distances, colours and numbers."""

from collections.abc import Iterator
from functools import reduce

from larc.language import lexicon
from larc.language.english import grammar
from larc.language.english.questions.bearings import bearings
from larc.language.english.questions.patterns import first_match, match, said, without
from larc.language.english.questions.phrases import Phrases, as_word
from larc.language.english.speech import trimmed
from larc.language.english.tokens import Tokens
from larc.language.names import quality_name
from larc.language.program.conditions import Speaker
from larc.language.program.nodes import Program
from larc.language.program.questions import (
    Alternative,
    Choose,
    Comparator,
    Compare,
    Count,
    Gap,
    Not,
    Number,
    Query,
    Question,
    Uniform,
)

# Each scale's attribute, with its words for more of it and for less. Model-labelled.
_SCALES = {
    "height": ("tall", "short"),
    "top": ("high", "low"),
    "length": ("long", ""),
    "width": ("wide", "narrow"),
    "depth": ("thick", "thin"),
    "volume": ("large", "small"),
    "weight": ("heavy heavier heaviest", "light"),
    "price": ("expensive dearer pricier", "cheap cheaper cheapest"),
    "age": ("old older oldest", "new newer newest"),
    "temperature": ("hot hotter warm warmer", "cold colder cool cooler"),
    "level": ("full fuller", "empty emptier"),
    "distance": ("far", "near"),
}
_ENDS: tuple[Comparator, ...] = ("more", "less")
_SCALE_OF: dict[str, tuple[str, Comparator]] = {
    word: (attribute, comparator)
    for attribute, ends in _SCALES.items()
    for comparator, words in zip(_ENDS, ends, strict=True)
    for word in words.split()
}
_AMOUNT = "[the|a] [total] (number|amount|count|quantity) of"
_PARITY = "(odd|even)"
_EITHER_PARITY = f"parity=({_PARITY} [or [an] {_PARITY}]|{{typo}} or even)"
_LIMITS = "limit=(more than|over|fewer than|less than|under|at least|at most|exactly|only|just)"
_SAME = "(the same|same|similar|identical|alike|different)"


def scale_of(word: str) -> tuple[str, Comparator] | None:
    """What an adjective measures, and which end it names."""
    return _SCALE_OF.get(word) or _SCALE_OF.get(quality_name(word))


def choice(options: list[tuple[Question, str]]) -> Question:
    alternatives: list[Question] = [Alternative(question, as_word(word)) for question, word in options]
    return reduce(lambda later, earlier: Choose(earlier, later), reversed(alternatives))


def of_numbers(words: Tokens, phrases: Phrases) -> Iterator[Question]:
    """Odd or even, multiples, and "more mugs than books"."""
    frames = (
        f"BE {_AMOUNT} <things> [an] {_EITHER_PARITY} [number]",
        f"BE there [an] {_EITHER_PARITY} {_AMOUNT} <things>",
    )
    if parts := first_match(frames, words):
        is_even = Compare(Count(phrases.every(parts["things"])), Number(2), "multiple")
        options: dict[str, Question] = {"even": is_even, "odd": Not(is_even)}
        yield options.get(said(parts["parity"])) or choice([(question, word) for word, question in options.items()])
    frame = f"(BE|MODAL) {_AMOUNT} <things> [be] [evenly] ((divided|divisible) by|a multiple of) number=(NUMBER)"
    if parts := match(frame, words):
        yield Compare(Count(phrases.every(parts["things"])), Number(_number(parts["number"])), "multiple")


def existence(words: Tokens, phrases: Phrases) -> Question | None:
    """For what follows "are there", if it speaks of a number: "at least two mugs", "more mugs than books"."""
    if parts := match(f"[{_LIMITS}] number=(NUMBER) !(of|PREP) <things>", words):
        count, number = Count(phrases.every(parts["things"])), Number(_number(parts["number"]))
        limit = said(parts["limit"]) or ("at least" if number.value == 1 else "exactly")
        if limit in ("at least", "at most"):
            return Not(Compare(count, number, "less" if limit == "at least" else "more"))
        is_exact = limit in ("exactly", "only", "just")
        return Compare(count, number, "same" if is_exact else "more" if limit in ("more than", "over") else "less")
    if parts := match("(multiple|several) <things>", words):
        return Compare(Count(phrases.every(parts["things"])), Number(1), "more")
    frame = "end=(more|fewer|less|as many|the same number of) <first> link=(than|as|or) [there BE] [more] <second>"
    if not (parts := match(frame, words)):
        return None
    first, second = _sharing(parts["first"], parts["second"], phrases)
    comparator: Comparator = {"more": "more", "fewer": "less", "less": "less"}.get(said(parts["end"]), "same")  # type: ignore[assignment]
    counts = Count(phrases.every(first)), Count(phrases.every(second))
    if said(parts["link"]) != "or":
        return Compare(*counts, comparator)
    names = _names([first, second], phrases)
    return choice([(Compare(*counts, comparator), names[0]), (Compare(*counts[::-1], comparator), names[1])])


def against_another(subject: Tokens, predicate: Tokens, phrases: Phrases) -> Question | None:
    """For "taller than the desk", "closer to me than the door", and "the same colour as the couch"."""
    if parts := match("[much|any] [more] {word} [away] [(to|from) <anchor>] than [(it|I) BE] <other>", predicate):
        if not (scale := scale_of(said(parts["word"]))):
            return None
        thing = phrases.thing(subject)
        if ending := match("(to|from) <anchor>", parts["other"]):  # "closer to the bed than to the desk"
            gaps = (Gap(thing, phrases.thing(its)) for its in (parts["anchor"], ending["anchor"]))
            return Compare(next(gaps), next(gaps), scale[1])
        if match("[a|half a] (NUMBER|meter|metre|foot) ...", parts["other"]) or parts["other"][0].word[0].isdigit():
            return None
        anchor = phrases.thing(parts["anchor"]) if parts["anchor"] else Speaker()
        return _compared(thing, phrases.thing(parts["other"]), scale, anchor)
    if (parts := match("as {word} as <other>", predicate)) and (scale := scale_of(said(parts["word"]))):
        return Not(_compared(phrases.thing(parts["other"]), phrases.thing(subject), scale, Speaker()))
    frame = f"[all] [made] [out] [of|in] [a] how=({_SAME}|{_SAME} in) [in] {{attribute}} [(as|to|from|than) <other>]"
    if not (parts := match(frame, predicate)):
        return None
    attribute, pair = attribute_name(parts["attribute"]), match("[both] <first> and <second>", subject)
    same: Question
    if parts["other"] or pair:
        sides = (pair["first"], pair["second"]) if pair and not parts["other"] else (subject, parts["other"])
        first, second = (Query(phrases.thing(side), attribute) for side in sides)
        same = Compare(first, second, "same")
    else:
        same = Uniform(phrases.every(subject), attribute)
    return Not(same) if "different" in said(parts["how"]) else same


def which_of(words: Tokens, phrases: Phrases) -> Iterator[Question]:
    """For "which is taller, the lamp or the shelf?" and "is the lamp or the shelf closer to me?"."""
    degree = "[the] [more] {word} [one] [away] [in (size|area|height)] [(to|from) <anchor>]"
    frames = (
        f"WHICH [one|{{kind}}] BE {degree} [,|;|:|?|-] (between|of|out of) <first> (and|or) <second>",
        f"WHICH [one|{{kind}}] BE {degree} (,|;|:|?|-) <first> [,] or <second>",
        f"WHICH [one|{{kind}}] BE {degree} first=((the|my|a|one) ...) or <second>",
        f"BE <first> or <second> {degree}",
        "BE subject=(I|you|it|the ...) {word} (to|from) <first> or [to|from] <second>",
    )
    for frame in frames:
        if not ((parts := match(frame, words)) and (scale := scale_of(said(parts["word"])))):
            continue
        sides = _with_nouns([parts["first"], parts["second"]], parts.get("kind", []), phrases)
        said_anchor = parts.get("anchor") or parts.get("subject")
        anchor = phrases.thing(said_anchor) if said_anchor else Speaker()
        (first, second), names = map(phrases.thing, sides), _names(sides, phrases)
        comparisons = _compared(first, second, scale, anchor), _compared(second, first, scale, anchor)
        yield choice(list(zip(comparisons, names, strict=True)))
        return


def attribute_name(words: Tokens) -> str:
    name = said(without("the|main|exact|approximate|current|overall", words)).replace("colour", "color")
    return as_word(name.replace("colors", "color"))


def _compared(first: Program, second: Program, scale: tuple[str, Comparator], anchor: Program) -> Question:
    attribute, comparator = scale
    if attribute == "distance":
        return Compare(Gap(first, anchor), Gap(second, anchor), comparator)
    return Compare(Query(first, attribute), Query(second, attribute), comparator)


def _number(words: Tokens) -> int:
    return int(lexicon.CARDINALS.get(said(words), said(words)))


def _sharing(first: Tokens, second: Tokens, phrases: Phrases) -> tuple[Tokens, Tokens]:
    """What is said once holds for both: "more mugs on the desk than on the table", "more mugs than books here"."""
    ends = [grammar.head_noun(side, phrases.nouns)[1] for side in (first, second)]
    if second[0].word in grammar.PREPOSITIONS or second[0].word in lexicon.RELATIONS:
        return first, first[: ends[0]] + second
    return first + second[ends[1] :] * (ends[0] == len(first)), second


def _with_nouns(sides: list[Tokens], kind: Tokens, phrases: Phrases) -> list[Tokens]:
    """ "The one on the left" is of the kind that the question, or the other side, names."""
    start, end = grammar.head_noun(sides[0], phrases.nouns)
    noun = kind or sides[0][start:end] * phrases.names(sides[0])
    completed = []
    for side in map(trimmed, sides):
        stand_in = match("before=([the] ...) one [<after>]", side)
        if noun and stand_in and not phrases.names(side):
            side = [*stand_in["before"], *noun, *stand_in["after"]]
        elif noun and side[0].word in grammar.PREPOSITIONS:
            side = noun + side
        completed.append(side)
    return completed


def _names(sides: list[Tokens], phrases: Phrases) -> list[str]:
    """The fewest words that tell the sides apart: their nouns, or else where they are."""
    heads = [side[: grammar.head_noun(side, phrases.nouns)[1]] or side for side in sides]
    names = [said(without("DET", head) or head) for head in heads]
    if len(set(names)) > 1:
        return names
    return [place_name(side[len(head) :]) or name for side, head, name in zip(sides, heads, names, strict=True)]


def choice_names(sides: list[Tokens]) -> list[str]:
    """The words in which a question's choices differ: "desk" and "couch", of "on the desk or on the couch"."""
    is_shared = sides[0][0].word in grammar.PREPOSITIONS and len({side[0].word for side in sides}) == 1
    return [place_name(side).removeprefix(f"{side[0].word} " * is_shared).removeprefix("the ") for side in sides]


def place_name(words: Tokens) -> str:
    """A predicate as an answer: "left" for "on my left side", and "wood" for "made of wood"."""
    found = bearings(words, is_predicate=True)
    if found and (found[0].start, found[0].end) == (0, len(words)):
        return " ".join(found[0].relations)
    if parts := match("[PREP] [the] side=(left|right|front|behind) [side] [of] ...", words):
        return said(parts["side"])
    return said(without("made [out] (of|from)|turned|switched|a|an", words) or words).removesuffix("'s")
