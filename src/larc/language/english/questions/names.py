"""Questions that a thing's name answers: "what is on the desk", "what is the lamp standing on"."""

from collections.abc import Iterator

from larc.language import lexicon, wordnet
from larc.language.english import grammar
from larc.language.english.discourse import PENDING
from larc.language.english.questions import polar
from larc.language.english.questions.bearings import bearings
from larc.language.english.questions.patterns import match, said, search, without
from larc.language.english.questions.phrases import Phrases, Unreadable
from larc.language.english.questions.ways import purpose
from larc.language.english.tokens import Tokens, word_at
from larc.language.names import relation_name
from larc.language.program.conditions import Quantified, Serving
from larc.language.program.nodes import Noun, Relate
from larc.language.program.predicate import Predicate
from larc.language.program.questions import Query, Question
from larc.language.taxonomy import ANY_OBJECT
from larc.language.words import singular

_VAGUE = "(object|objects|item|items|thing|things|furniture|stuff|else|all)"
_STRANDED = """
    [sitting|standing|lying|resting|placed|hanging|parked|pushed|leaning|stored|kept]
    relation=(on top of|next to|close to|closest to|nearest [to]|in front of|on|in|inside|under|underneath
    |beneath|below|above|over|behind|beside|near|by|against|at)"""
_USE = """
    [THAT] ([MODAL|DO] ANYONE [MODAL] [use|need] [to] | [BE|MODAL be] used (to|for) | BE for
    | helps [ANYONE|me] [to|with] | (allows|lets) (ANYONE|me) [to]) | THAT MODAL !(ANYONE|be)"""
_SEEN = f"WHICH [{_VAGUE}] (BE I (facing|looking at)|(MODAL|DO|HAVE) (I|you) (see|HAVE)) [<rest>]"
_MET = "first | [THAT] (id|I [would]) (run into|bump into|hit|pass)"  # the nearest thing is named first anyway


def names(words: Tokens, phrases: Phrases) -> Iterator[Question]:
    """A question that is only a description, such as "which chair is red", is about `PENDING`."""
    if word_at(words, 0) not in ("what", "which"):
        return
    parts = match(f"WHICH [<kind>] BE thing=((DET|it|they) ...) {_STRANDED}", words)
    if parts and not match("... (THAT|I|im) ...", parts["thing"]):
        yield from _holders(parts["kind"], parts["thing"], said(parts["relation"]), phrases)
        return
    words, turns = polar.turned(words)
    everything = words[0].saying("everything")
    if parts := match(_SEEN, words):
        things, is_placed = everything + parts["rest"], parts["rest"] and not turns
        yield Query(phrases.every(things) if is_placed else polar.in_view(things, phrases, turns), "name")
    elif parts := match("what DO <holder> (HAVE|contain|hold) [<rest>]", words):
        yield Query(phrases.every(polar.held_by(parts["holder"], everything + parts["rest"], phrases)), "name")
        yield Query(phrases.thing(parts["holder"]), "contents")
    elif parts := match("which [one] of (the|these|those) [NUMBER] [<first>] {kind} BE <rest>", words):
        kind = parts["kind"][0].saying(f"{singular(said(parts['kind']))} that is")
        yield Query(phrases.thing([*words[0].saying("the"), *parts["first"], *kind, *parts["rest"]]), "name")
    elif turns:
        raise Unreadable("the speaker's sides are those of the heading that was given")
    elif bearings(words) or match("what [else|all] BE !(the|a|an|this|that|it|my) ...", words):
        yield from _things_that(words, phrases)
    else:
        yield Query(PENDING, "name")


def _things_that(words: Tokens, phrases: Phrases) -> Iterator[Question]:
    """For "what is on the desk" and "what behind me can I sit on"."""
    rest, use = _without_use(without(_MET, words[1:]))
    rest = (match(f"[{_VAGUE}] [BE [there]] [the {_VAGUE}] [<rest>]", rest) or {}).get("rest", [])
    if phrases.names(rest) and phrases.nouns.is_thing(grammar.head_word(rest, phrases.nouns)):
        things = phrases.thing(rest)  # "which box is in front of me" is answered by one box
    else:
        things = phrases.every(words[0].saying("the object that is" if rest else "the object") + rest)
    if use:
        things = phrases.changed(things, lambda head: Serving(head, purpose(use)), of_noun=True)
    yield Query(things, "name")
    if inside := match("(in|inside) [of] holder=(DET ...)", rest):
        yield Query(phrases.thing(inside["holder"]), "contents")


def _without_use(words: Tokens) -> tuple[Tokens, Tokens]:
    """The words that say where a thing is, and those that say what it is for."""
    # "That boils water" says what a thing is for, as "that can boil water" does.
    words = [
        its for index, token in enumerate(words) for its in [*token.saying("can" * _is_habit(words, index)), token]
    ]
    fixed = bearings(words, is_predicate=True)
    inside = {index for its in fixed for index in range(its.start, its.end)}
    for start, end, _ in search(_USE, words):
        if start not in inside and word_at(words, end) not in grammar.COPULAS:
            stop = next((at for at in range(end, len(words)) if words[at].word in ("that", "and", ",")), len(words))
            use = [words[at] for at in range(end, stop) if at not in inside]
            if not use:
                raise Unreadable("no use is said")
            places = [words[at] for at in range(end, stop) if at in inside]
            later = words[stop:] if match("THAT BE ...", words[stop:]) else []
            return words[:start] + places + later, use[word_at(use, 0) == "to" :]
    return words, []


def _is_habit(words: Tokens, index: int) -> bool:
    word = words[index].word
    is_verb = word.endswith("s") and word not in lexicon.ROLES and wordnet.verb_base(word) is not None
    return is_verb and word_at(words, index - 1) in ("that", "which") and word not in ("allows", "lets", "helps")


def _holders(kind: Tokens, thing: Tokens, relation: str, phrases: Phrases) -> Iterator[Question]:
    """For "what is the mug on" and "which rack is the tote on"."""
    name = relation_name(relation)
    converse = Predicate(name if name == "closest" else lexicon.CONVERSES.get(name, name))
    anchor = phrases.thing(thing)
    holders = phrases.every(kind) if kind else Quantified(Noun(ANY_OBJECT), "all")
    if kind or name != "in":
        yield Query(phrases.changed(holders, lambda source: Relate(source, converse, anchor)), "name")
    if name in ("on", "in") and not kind:
        yield Query(anchor, "support")
