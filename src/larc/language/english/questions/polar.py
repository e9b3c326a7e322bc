"""Questions that open with their verb, and are answered by yes, no, or one of the choices that they offer."""

from collections.abc import Iterator

from larc.language import lexicon
from larc.language.english import grammar
from larc.language.english.questions import comparisons
from larc.language.english.questions.bearings import bearings
from larc.language.english.questions.patterns import Parts, first_match, match, said, split_off, without
from larc.language.english.questions.phrases import Phrases, as_word
from larc.language.english.questions.predicates import alternatives, splits
from larc.language.english.tokens import Tokens, word_at
from larc.language.program.conditions import Amount, Distance, Measure, Owned, Quantified, Speaker
from larc.language.program.nodes import Either, Noun, Program, Relate
from larc.language.program.predicate import Predicate
from larc.language.program.questions import Exists, Not, Question, Verify
from larc.language.taxonomy import ANY_OBJECT

_ARM = Amount("under", 0.7)  # metres from where a person stands
_STEP = Amount("under", 0.45)
_KNEE, _HEAD = Amount("over", 0.25), Amount("under", 1.2)
_WAYS = {"forward": "ahead", "forwards": "ahead", "ahead": "ahead", "straight": "ahead", "front": "ahead"}
_WAYS |= dict.fromkeys(("back", "backward", "backwards", "around", "round", "behind"), "6 oclock")
_WAYS |= {"left": "9 oclock", "right": "3 oclock"}
_TURNING = f"""
    [,] [if|when|after|by|once] [I] (turn|turned|turning|look|looked|looking) [my head] [to|towards] [the|my] [straight]
    way=({"|".join(_WAYS)}) [me] [,]"""
_UNMOVED = """
    [,] without [having to] (move|moving|walking|going|getting|turning|standing|taking) ... $
    | within [my|arm's] reach"""
_IS_THERE = (
    "BE there <things>",
    "BE things=((any|anything|anyone|anybody|something|someone|somebody|a|an) ...)",
    "(DO (I|you) (HAVE|own|stock) | HAVE (I|you) got | (DO|MODAL) you (see|spot)) <things>",
    "(HAVE|DO) {someone} (seen|left|leave|put) things=((a|an|any|anything) ...)",
)
_LINKED = ("HAVE <subject> been <predicate>", "DO !not <subject> (look|seem|appear) [to be] !PREP <predicate>")
_FACING = ("in front of", "facing", "looking at")
_SEEING = "(see|view|watch|spot|look at|look out [of])"
_WALKING = "[keep|continue] [to] (walk|move|go|step|walking|moving|going|drive)"


def polar_questions(words: Tokens, phrases: Phrases) -> Iterator[Question]:
    """The readings of a question, the likeliest first."""
    yield from comparisons.of_numbers(words, phrases)
    yield from _of_the_speaker(words, phrases)
    if word_at(words, 0) in grammar.COPULAS:
        yield from comparisons.which_of(words, phrases)
    if parts := first_match(_IS_THERE, words):
        yield existence(parts["things"], phrases)
    elif parts := first_match(("BE <clause>", "(DO|HAVE) ANYONE (leave|left) <clause>"), words):
        for subject, predicate in splits(parts["clause"], phrases.nouns):
            yield _copular(subject, predicate, phrases)
    elif parts := match("DO <subject> (HAVE|share) likeness=((the same|[a] similar|[a] different) ...)", words):
        yield _copular(parts["subject"], parts["likeness"], phrases)
    elif parts := match("(DO|HAVE) <holder> (HAVE|contain|hold|own) <things>", words):
        yield existence(parts["things"], phrases, holder=parts["holder"])
    elif parts := match("DO <subject> belong to <owner>", words):
        thing = phrases.thing(parts["subject"])
        yield Verify(thing, Owned(thing.head, as_word(said(parts["owner"]))))
    elif parts := first_match(_LINKED, words):
        yield _copular(parts["subject"], parts["predicate"], phrases)


def existence(words: Tokens, phrases: Phrases, holder: Tokens | None = None) -> Question:
    """For what follows "is there", or "does the desk have"."""
    words = without("left $ | [else] (here|around|anywhere|[at] home) $", words) if not bearings(words, True) else words
    is_denied = word_at(words, 0) in ("no", "nothing", "nobody")
    if parts := match("vague=(nothing|nobody|anyone|anybody|someone|somebody) [<rest>]", words):
        words = [*words[0].saying("anything" if words[0].word == "nothing" else "a person"), *parts["rest"]]
    words = words[word_at(words, 0) == "no" :]
    words = held_by(holder, words, phrases) if holder else words
    if counted := comparisons.existence(words, phrases):
        return counted
    sides = alternatives(words)
    found = bearings(sides[0], True)
    if len(sides) == 2 and found and found[-1].start and match("[PREP] [my] (SIDE|behind) [side|me]", sides[1]):
        subject, places = words[: found[-1].start], alternatives(words[found[-1].start :])
        options = [Exists(phrases.every(subject + place)) for place in places]
        return comparisons.choice(list(zip(options, comparisons.choice_names(places), strict=True)))
    exists = Exists(phrases.every(words))
    return Not(exists) if is_denied else exists


def held_by(holder: Tokens, things: Tokens, phrases: Phrases) -> Tokens:
    """What a person has is theirs, and what a room or a thing has is in it or on it."""
    if parts := match("<things> relation=(PREP|on top of|next to|in front of) (it|them)", things):
        return [*parts["things"], *parts["relation"], *holder]
    if len(holder) == 1 and holder[0].word not in grammar.PRONOUNS and not phrases.nouns.is_present(holder[0].word):
        return [*things, *holder[0].saying(f"that belongs to {holder[0].written}")]
    return [*things, *holder[0].saying("in" if holder[-1].word in lexicon.ROOMS else "on"), *holder]


def in_view(words: Tokens, phrases: Phrases, turns: list[Parts]) -> Program:
    """The things that are before the speaker, who may first have turned. Nothing is taken to hide them."""
    things = phrases.every(words)
    if not turns and bearings(words, is_predicate=True):
        return things
    way = _WAYS[said(turns[0]["way"])] if turns else "ahead"
    side = {"ahead": "front", "6 oclock": "behind", "9 oclock": "left", "3 oclock": "right"}[way]
    return phrases.changed(things, lambda source: Relate(source, Predicate(side), Speaker()))


def turned(words: Tokens) -> tuple[Tokens, list[Parts]]:
    """The words without "if I turn around", and any such turn."""
    return split_off(_TURNING, words)


def _of_the_speaker(words: Tokens, phrases: Phrases) -> Iterator[Question]:
    """What the speaker can see or reach from where they are, and which way is clear."""
    words = without("be able to|able to", words)
    rest, turns = turned(words)
    rest, unmoved = split_off(_UNMOVED, rest)
    seeing = (f"(MODAL|DO|BE) I {_SEEING} <things>", "BE <things> (visible|in [my] (view|sight)) [to me]")
    if parts := first_match((*seeing, "BE there <things>" if turns else seeing[0]), rest):
        yield Exists(in_view(parts["things"], phrases, turns))
    elif parts := match(f"(MODAL|BE) I {_WALKING} [any] [further] [to] [the|my] way=({'|'.join(_WAYS)}) ...", words):
        blocking = Measure(Measure(Either(Noun(ANY_OBJECT), Noun("wall")), "height", _KNEE), "elevation", _HEAD)
        way = Relate(blocking, Predicate(_WAYS[said(parts["way"])]), Speaker())
        yield Not(Exists(Quantified(Distance(way, Speaker(), _STEP), "all")))
    elif parts := match("(MODAL|BE) I [easily] (reach|touch|{other} [up|on|off|down|to]) things=(DET ...)", rest):
        if unmoved or not parts["other"]:
            things = phrases.every(parts["things"])
            yield Exists(phrases.changed(things, lambda source: Distance(source, Speaker(), _ARM)))
    elif unmoved and (parts := match("BE <thing>", rest)):
        thing = phrases.thing(parts["thing"])
        yield Verify(thing, Distance(thing.head, Speaker(), _ARM))


def _copular(subject: Tokens, predicate: Tokens, phrases: Phrases) -> Question:
    if compared := comparisons.against_another(subject, predicate, phrases):
        return compared
    if parts := match("the (shape|color|colour|material|state|size) of <thing>", subject):
        subject = parts["thing"]
    sides = alternatives(predicate)
    claims = [_claimed(subject, side, phrases) for side in sides]
    if len(claims) == 1:
        return claims[0]
    return comparisons.choice(list(zip(claims, comparisons.choice_names(sides), strict=True)))


def _claimed(subject: Tokens, predicate: Tokens, phrases: Phrases) -> Question:
    if predicate[0].word == "not" and predicate[1:]:
        return Not(_claimed(subject, predicate[1:], phrases))
    standing = "[standing|sitting] how=(in front of|facing|looking at|next to|close to|PREP) <place>"
    parts = match(standing, predicate) if match("I", subject) else None
    if parts and not any(token.word in lexicon.ROOMS for token in parts["place"]):
        how = said(parts["how"])
        relation = "ahead" if how in _FACING else "near" if how in ("near", "close to") else "beside"
        things = phrases.every(parts["place"])
        return Exists(phrases.changed(things, lambda source: Relate(source, Predicate(relation), Speaker())))
    thing = phrases.thing(subject)
    return Verify(thing, phrases.claim(thing, predicate))
