"""Questions that open with a question word, which says what kind of value is wanted."""

from __future__ import annotations

from collections.abc import Iterator

from larc.language import lexicon, wordnet
from larc.language.english import grammar
from larc.language.english.discourse import PENDING
from larc.language.english.questions import comparisons, polar
from larc.language.english.questions.bearings import bearings
from larc.language.english.questions.patterns import first_match, match, said, search, without
from larc.language.english.questions.phrases import Phrases, Unreadable
from larc.language.english.tokens import Tokens, word_at
from larc.language.names import relation_name
from larc.language.program.conditions import Quantified, Serving, Speaker
from larc.language.program.nodes import Noun, Program, Relate
from larc.language.program.predicate import Predicate
from larc.language.program.questions import Count, Gap, Query, Question
from larc.language.taxonomy import ANY_OBJECT

_GOING = "(go|turn|move|walk|head|face|look|drive)"
_OUGHT = "(MODAL|DO) ANYONE [(have|need) to]"
_IN_ORDER_TO = "([in order] to|if I (want|wanted|need|needed|would like|like|wish) [to]|so [that] I can|for)"
_ROOM = "(room|area|zone|region|aisle|part of the {building})"
_KIND = "(kind|kinds|type|types|sort|sorts)"
_VAGUE = "(object|objects|item|items|thing|things|furniture|stuff|else|all)"
_STRANDED = """
    [sitting|standing|lying|resting|placed|hanging|parked|pushed|leaning|stored|kept]
    relation=(on top of|next to|close to|closest to|nearest [to]|in front of|on|in|inside|under|underneath
    |beneath|below|above|over|behind|beside|near|by|against|at)"""
_USE = """
    [THAT] ([MODAL|DO] ANYONE [MODAL] [use|need] [to] | [BE|MODAL be] used (to|for) | BE for
    | helps [ANYONE|me] [to|with] | (allows|lets) (ANYONE|me) [to])"""
_AMOUNTS = {"weigh": "weight", "cost": "price", "hold": "capacity"}


def wh_questions(words: Tokens, phrases: Phrases, goal: Tokens) -> Iterator[Question]:
    """The readings of a question, the likeliest first. `goal` is what the speaker has said that they want to do."""
    yield from comparisons.which_of(words, phrases)
    for reader in (_counts, _distances, _owners, _places, _attributes, _names):
        if ways := list(_ways(words, phrases, goal) if reader is _counts else ()) or list(reader(words, phrases)):
            yield from ways
            return


def _counts(words: Tokens, phrases: Phrases) -> Iterator[Question]:
    frames = ("how many <things>", "(count [up]|[WHICH BE] [the] [total] (number|count) of) [how many] <things>")
    if not (parts := first_match(frames, words)):
        return
    things, turns = polar.turned(without("be able to|total", parts["things"]))
    if seen := match("<things> ((MODAL|DO) I|I MODAL) (see|count) [<rest>]", things):
        yield Count(polar.in_view(seen["things"] + seen["rest"], phrases, turns))
        return
    things = without(
        "[DO|HAVE|MODAL] (I|you) [MODAL] (HAVE|see|count|find) [left] | [BE] there [BE] | BE left $ | BE $", things
    )
    if held := match("<things> DO <holder> (HAVE|hold|contain|own) [<rest>]", things):
        things = polar.held_by(held["holder"], held["things"] + held["rest"], phrases)
    if phrases.topic and (elided := match("[of (them|those|these)] rest=([!of (BE|PREP) ...])", things)):
        things = [*words[0].saying("the ones"), *elided["rest"]]
    yield Count(phrases.every(without("BE $", things[word_at(things, 0) == "of" :])))


def _distances(words: Tokens, phrases: Phrases) -> Iterator[Question]:
    asking = "(how (far|close|near|distant) [away|apart] | [WHICH BE] the (distance|gap) | how much (space|room))"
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
    first, second = parts["first"], parts.get("second", [])
    if match("[the] (floor|ground)", second):
        yield Query(phrases.thing(first), "elevation")
        return
    things = [phrases.thing(first), phrases.thing(second) if second else Speaker()]
    yield Gap(*sorted(things, key=lambda thing: not thing.words and not thing.inputs))


def _ways(words: Tokens, phrases: Phrases, goal: Tokens) -> Iterator[Question]:
    way = "[PREP] WHICH (way|direction|side|hand)"
    frames = (
        f"({way}|how|where) ({_OUGHT}|to) {_GOING} [to] [,] [{_IN_ORDER_TO} <goal>]",
        f"({way}|how) {_OUGHT} <goal>",
        f"{way} (BE [there]|to) <thing> [from ME] [in|on]",
        f"{way} <thing> BE [in|on]",
        f"<thing> BE {way}",
    )
    if not (parts := first_match(frames, words)):
        return
    if parts.get("thing"):
        yield Query(phrases.thing(parts["thing"]), "direction")
    elif goal := parts["goal"] or goal:
        for things in _goals(goal, phrases):
            yield Query(things, "direction")


def _goals(goal: Tokens, phrases: Phrases) -> Iterator[Program]:
    """Where one goes to do something: to a thing that is named, or else to whatever serves for it."""
    starts = [index for index in range(len(goal)) if _opens_thing(goal, index, phrases)]
    named = [index for index in starts if _is_labelled(goal[index:], phrases)]
    use: Program = Serving(Noun(ANY_OBJECT), _use(goal))
    if match("(leave|exit|get out|go out|go outside|walk out) [of] [the|this] [{room}] ...", goal):
        yield Quantified(Noun("door"), "any")
        yield Quantified(Noun("doorframe"), "any")
        return
    for index in [*named, None, *(index for index in starts if index not in named)]:
        try:
            things = use if index is None else phrases.thing(without("(to|for) !DET ... $", goal[index:]))
        except Unreadable:
            continue
        yield things if isinstance(things, Quantified) else phrases.changed(things, lambda its: Quantified(its, "any"))


def _opens_thing(words: Tokens, index: int, phrases: Phrases) -> bool:
    word, before = words[index].word, word_at(words, index - 1)
    is_after_verb = index == 1 or before in grammar.PREPOSITIONS or before in grammar.PARTICLES
    return grammar.opens_phrase(word) or (is_after_verb and word not in grammar.FUNCTION_WORDS and index > 0)


def _is_labelled(words: Tokens, phrases: Phrases) -> bool:
    noun = word_at(words, grammar.head_noun(words, phrases.nouns)[1] - 1)
    return noun in phrases.nouns.words or phrases.nouns.is_present(noun)


def _use(words: Tokens) -> str:
    verb, *rest = (token.word for token in words)
    return " ".join(filter(str.isalnum, [wordnet.verb_base(verb) or verb, *rest])) or "use"


def _owners(words: Tokens, phrases: Phrases) -> Iterator[Question]:
    frames = (
        "whose BE <thing>",
        "(who owns|who BE the owner of) <thing>",
        "[to] (who|whom) [DO] <thing> (belong|belongs) [to]",
        "who BE <thing> (assigned to|owned by)",
    )
    if parts := first_match(frames, words):
        yield Query(phrases.thing(parts["thing"]), "owner")
    elif parts := match("whose <kind> BE [it|this|that|these|those] [<rest>]", words):
        is_pointed = not parts["rest"] and phrases.topic
        thing = words[-1:] if is_pointed else [*words[0].saying("the"), *parts["kind"], *parts["rest"]]
        yield Query(phrases.thing(thing), "owner")
    elif parts := match("who (made|makes|manufactured) <thing>", words):
        yield Query(phrases.thing(parts["thing"]), "brand")
    elif parts := match("who BE <rest>", words):
        yield Query(phrases.every([*words[0].saying("the people"), *parts["rest"]]), "name")


def _places(words: Tokens, phrases: Phrases) -> Iterator[Question]:
    room = f"[in] WHICH [{_KIND} of] {_ROOM}"
    frames = (
        f"{room} (BE|HAVE|contains|holds|{_OUGHT} (find|leave|put|keep)) <thing> [in]",
        f"{room} <thing> BE [in]",
    )
    if parts := first_match(frames, words):
        thing = parts["thing"]
        yield Query(Speaker() if said(thing) == "this" else phrases.thing(thing), "room")
    elif match("where (BE I|I BE)", words):
        yield Query(Speaker(), "room")
    elif parts := first_match(("where BE <thing>", "where !there <thing> BE"), words):
        yield Query(phrases.thing(without("at $", parts["thing"])), "place")
    elif parts := match("where [MODAL|DO|HAVE] ANYONE [MODAL] (find|leave|left|put|keep) !(it|them) <thing>", words):
        if word_at(words, 1) not in grammar.MODALS or said(words[3:4]) == "find":
            yield Query(phrases.thing(parts["thing"]), "place")
    elif match("where (MODAL|DO) ANYONE ...", words):
        yield Query(PENDING, "name")


def _attributes(words: Tokens, phrases: Phrases) -> Iterator[Question]:
    made = "[mainly|mostly|primarily] (made|composed|built) [out] (of|from)"
    materials = (f"WHICH [material] BE <thing> {made} [<rest>]", f"WHICH [material] <thing> BE {made}")
    if parts := first_match(materials, words):
        yield Query(phrases.thing(parts["thing"] + parts.get("rest", [])), "material")
    elif parts := first_match(("how {word} [up] BE <thing>", "how {word} <thing> BE"), words):
        word, (thing, lifted) = said(parts["word"]), _lifted(parts["thing"])
        attribute = {"much": "price", "big": "size", "large": "size"}.get(word) or (
            comparisons.scale_of(word) or (word,)
        )[0]
        yield Query(phrases.thing(thing), "elevation" if lifted or words[2].word == "up" else attribute)
    elif parts := match("(how much|what) [DO] <thing> verb=(weigh|weighs|cost|costs)", words):
        yield Query(phrases.thing(parts["thing"]), _AMOUNTS[said(parts["verb"]).removesuffix("s")])
    elif parts := match(f"WHICH attribute=({_KIND}|brand|make|model|color|colour) of <kind> BE [<rest>]", words):
        rest = parts["rest"]
        is_named = grammar.opens_phrase(word_at(rest, 0)) and phrases.names(rest)
        thing = rest if is_named or said(rest) == "it" else [*words[0].saying("the"), *parts["kind"], *rest]
        is_kind = match(_KIND, parts["attribute"])
        yield Query(phrases.thing(thing), "kind" if is_kind else comparisons.attribute_name(parts["attribute"]))
    else:
        yield from _named_attributes(words, phrases)


def _named_attributes(words: Tokens, phrases: Phrases) -> Iterator[Question]:
    frames = (
        "WHICH BE the attribute=({first} [{second}] [{third}]) (of|on|for) <thing>",
        "the attribute=({first} [{second}]) of <thing>",
        "WHICH attribute=({first} [{second}]) BE !(PREP|there) <thing> [in]",
        "WHICH attribute=({first} [{second}]) DO <thing> HAVE",
        "WHICH attribute=({first} [{second}]) thing=(DET ...) BE [in]",
    )
    for frame in frames:
        parts = match(frame, words)
        if parts and _is_attribute(parts["attribute"], phrases) and _is_subject(parts["thing"], phrases):
            yield Query(phrases.thing(parts["thing"]), comparisons.attribute_name(parts["attribute"]))
            return
    owned = [index for index, token in enumerate(words) if token.word.endswith("'s") or token.word == "its"]
    if owned and match("WHICH BE ...", words) and _is_attribute(attribute := words[owned[-1] + 1 :], phrases):
        owner = words[owned[-1]]
        thing = [*words[2 : owned[-1]], *owner.saying("it" if owner.word == "its" else owner.written[:-2])]
        yield Query(phrases.thing(thing), comparisons.attribute_name(attribute))


def _is_attribute(words: Tokens, phrases: Phrases) -> bool:
    """Whether a noun names something that a thing has, and not a thing."""
    last = word_at(words, len(words) - 1)
    if not last or any(token.word in grammar.FUNCTION_WORDS for token in words) or phrases.nouns.is_label(last):
        return False
    if last in (
        "color",
        "colour",
        "colors",
        "colours",
        "material",
        "shape",
        "size",
        "height",
        "width",
        "length",
        "area",
    ):
        return True
    is_other_role = last in lexicon.ROLES and last not in lexicon.PARTS
    is_noun = wordnet.NOUN in wordnet.usage(last) or not wordnet.usage(last)
    return is_noun and not is_other_role and not phrases.nouns.is_present(last)


def _is_subject(words: Tokens, phrases: Phrases) -> bool:
    is_pronoun = said(words) in ("it", "they", "that", "this", "that one", "this one")
    is_placed = words[0].word in lexicon.RELATIONS or words[0].word.endswith(("ed", "ing", "ly"))
    return is_pronoun or grammar.opens_phrase(words[0].word) or (phrases.names(words) and not is_placed)


def _lifted(words: Tokens) -> tuple[Tokens, bool]:
    rest = without("[up] (off|above|from) the (floor|ground) $", words)
    return rest, len(rest) < len(words)


def _names(words: Tokens, phrases: Phrases) -> Iterator[Question]:
    if word_at(words, 0) not in ("what", "which"):
        return
    parts = match(f"WHICH [<kind>] BE thing=((DET|it|they) ...) {_STRANDED}", words)
    if parts and not match("... (THAT|I|im) ...", parts["thing"]):
        yield from _holders(parts["kind"], parts["thing"], said(parts["relation"]), phrases)
        return
    words, turns = polar.turned(words)
    if parts := match(f"WHICH [{_VAGUE}] (BE I (facing|looking at)|(MODAL|DO) (I|you) see) [<rest>]", words):
        things = [*words[0].saying("everything"), *parts["rest"]]
        is_placed = parts["rest"] and not turns
        yield Query(phrases.every(things) if is_placed else polar.in_view(things, phrases, turns), "name")
        return
    is_bare = match("what [else|all] (BE|HAVE|DO) !(the|a|an|this|that|it|my) ...", words)
    if not (is_bare or bearings(words)):
        yield Query(PENDING, "name")
    elif held := match("what DO <holder> (HAVE|contain|hold) [<rest>]", words):
        things = [*words[0].saying("everything"), *held["rest"]]
        yield Query(phrases.every(polar.held_by(held["holder"], things, phrases)), "name")
    elif not bearings(words) and match("what DO ...", words):
        yield Query(PENDING, "name")
    else:
        yield from _things_that(words, phrases)


def _things_that(words: Tokens, phrases: Phrases) -> Iterator[Question]:
    """For "what is on the desk" and "what behind me can I sit on"."""
    rest, use = _without_use(words[1:])
    parts = match(f"[{_VAGUE}] [BE [there]] [the {_VAGUE}] [<rest>]", rest)
    assert parts
    is_named = phrases.names(parts["rest"]) and phrases.nouns.is_thing(
        word_at(parts["rest"], grammar.head_noun(parts["rest"], phrases.nouns)[1] - 1)
    )
    described = parts["rest"] if is_named else [*words[0].saying("the object that is"), *parts["rest"]]
    things = phrases.every(described if parts["rest"] else words[0].saying("the object"))
    if use:
        things = phrases.changed(things, lambda head: Serving(head, _use(use)), of_noun=True)
    yield Query(things, "name")
    if inside := match("(in|inside) [of] <holder>", parts["rest"]):
        yield Query(phrases.thing(inside["holder"]), "contents")


def _without_use(words: Tokens) -> tuple[Tokens, Tokens]:
    """The words that say where a thing is, and those that say what it is for."""
    fixed = bearings(words, is_predicate=True)
    inside = {index for its in fixed for index in range(its.start, its.end)}
    for start, end, _ in search(_USE, words):
        if start not in inside and word_at(words, end) not in grammar.COPULAS:
            stop = next((at for at in range(end, len(words)) if words[at].word in ("that", "and", ",")), len(words))
            use = [words[at] for at in range(end, stop) if at not in inside]
            places = [words[at] for at in range(end, stop) if at in inside]
            later = words[stop:] if match("THAT BE ...", words[stop:]) else []
            return words[:start] + places + later, use[word_at(use, 0) == "to" :]
    return words, []


def _holders(kind: Tokens, thing: Tokens, relation: str, phrases: Phrases) -> Iterator[Question]:
    """For "what is the mug on" and "which rack is the tote on"."""
    name = relation_name(relation)
    converse = Predicate(name if name == "closest" else lexicon.CONVERSES.get(name, name))
    anchor = phrases.thing(thing)
    holders = phrases.every(kind) if kind else Quantified(Noun(ANY_OBJECT), "all")
    yield Query(phrases.changed(holders, lambda source: Relate(source, converse, anchor)), "name")
    if name in ("on", "in") and not kind:
        yield Query(anchor, "support")
