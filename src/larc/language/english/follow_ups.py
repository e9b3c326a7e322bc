"""An utterance with no verb of its own, which answers a question or changes a part of the last request."""

from larc.errors import LarcError
from larc.language.english import grammar
from larc.language.english.acts import ANYTHING, Act, Context, Option, Topic, Utterance
from larc.language.english.grammar import Nouns, head_word
from larc.language.english.imperatives import Mood
from larc.language.english.parser import Reading
from larc.language.english.references import Resolver, chosen_by, is_fragment, is_pronoun, points_back
from larc.language.english.rewriting import noun_of, unquantified, without
from larc.language.english.segments import Segment
from larc.language.english.tokens import Token, Tokens, word_at, words_of
from larc.language.words import singular

_ANOTHER = Token("", "", 0, 0).saying("the other one")
_AGREEMENTS = grammar.listed("yes yeah yep ok okay sure correct right exactly")
_REJECTIONS = grammar.listed("wrong wrong_one the_wrong_one not_it not_right not_the_one not_the_right_one not_that")
_NONE_OF_THEM = grammar.listed("neither none neither_one neither_of_them none_of_them none_of_those")
_LEAD_INS = (["its"], ["thats"], ["it", "is"], ["that", "is"], ["it", "was"])


def follow_up(parts: list[Segment], resolver: Resolver, context: Context, corrects: bool) -> Utterance | None:
    """None if the utterance is a new request. `corrects` if it opened with a word such as "no" or "and"."""
    said = [part.words for part in parts if part.mood is Mood.STATEMENT]
    denied = [part.words for part in parts if part.mood is Mood.FORBIDDEN]
    if any(part.verb or part.mood is Mood.WITHDRAWN for part in parts) or len(said) > 1:
        return None
    if not (said or denied or corrects):
        return None
    words, nouns = _without_lead_in(said[0]) if said else _ANOTHER, resolver.nouns
    phrase = " ".join(words_of(words))
    if phrase in _NONE_OF_THEM:
        return _utterance(context, [])
    words = _ANOTHER if phrase in _REJECTIONS else words
    if words and set(words_of(words)) <= _AGREEMENTS - {"right"}:
        return _agreed(context)
    corrects |= bool(denied)
    place = context.destination
    if place and _is_about_destination(words if said else (denied or [words])[0], context, place, corrects, nouns):
        return _utterance(context, _redirected(words, resolver, context, place))
    topic = context.thing
    # Unless something was asked, "the kitchen" is the room itself. If it was, "desk" is the one on the desk.
    is_partial = is_fragment(words, nouns) and (bool(topic.choices) or corrects or not _is_room(words, nouns))
    if topic.choices and len(words) == 1 and nouns.is_present(phrase):
        is_partial = not nouns.are_alike(phrase, topic.noun)
    if not (corrects or is_partial or points_back(words, nouns) or (topic.choices and _names(words, topic, nouns))):
        return None
    if denied and not said and not is_pronoun(denied[0]):  # "not the red one"
        things = [Reading(topic.among)] if topic.among else resolver.readings(words[:1] + words[-1:], topic)
    else:
        things = resolver.reply(words, topic) if is_partial else resolver.readings(words, topic)
    for its in denied:
        if unwanted := resolver.readings(its, topic):
            program = (topic.best if is_pronoun(its) else None) or unquantified(unwanted[-1].program)
            things = [without(thing, program) for thing in things]
    return _utterance(context, [Option(thing, context.relation, place and place.meant) for thing in things])


def _is_room(words: Tokens, nouns: Nouns) -> bool:
    return words[0].word not in grammar.PREPOSITIONS and nouns.is_room(head_word(words, nouns))


def _without_lead_in(words: Tokens) -> Tokens:
    lead_in = next((its for its in _LEAD_INS if words_of(words[: len(its)]) == its), [])
    return words[len(lead_in) :] or words


def _agreed(context: Context) -> Utterance | None:
    """ "Yes" settles a question that named one thing."""
    topic, place = context.thing, context.destination
    things = [Reading(topic.best)] if topic.best and len(topic.choices) == 1 else [topic.meant] if topic.meant else []
    return _utterance(context, [Option(thing, context.relation, place and place.meant) for thing in things])


def _utterance(context: Context, options: list[Option]) -> Utterance:
    if not options:
        refusal = "nothing has been found that this could mean"
        return Utterance([Act(context.action, [Option(ANYTHING)], refusal=refusal)], follows_up=True)
    named = (index for index, option in enumerate(options) if noun_of(option.thing.program))
    return Utterance([Act(context.action, options, next(named, 0), is_motion=context.is_visited)], follows_up=True)


def _names(words: Tokens, topic: Topic, nouns: Nouns) -> bool:
    noun = singular(head_word(words, nouns))
    is_offered = any(noun in phrase.split()[:3] for _, phrase in topic.choices)
    return bool(chosen_by(words, topic)) or is_offered or nouns.are_same_kind(noun, topic.noun)


def _is_about_destination(words: Tokens, context: Context, place: Topic, corrects: bool, nouns: Nouns) -> bool:
    if context.thing.choices:
        return False
    if word_at(words, 0) in grammar.PREPOSITIONS - {"from"} or word_at(words, 0) == "there":
        return True
    if place.choices and (is_fragment(words, nouns) or points_back(words, nouns)):
        return True
    noun = head_word(words, nouns)
    is_alike = nouns.are_alike(noun, place.noun) and not nouns.are_alike(noun, context.thing.noun)
    is_named = _names(words, place, nouns) or (is_alike and noun not in grammar.STAND_INS)
    return is_named and (corrects or bool(place.choices))


def _redirected(words: Tokens, resolver: Resolver, context: Context, place: Topic) -> list[Option]:
    """The same object, to another place."""
    places: list[tuple[str, Reading]] = []
    if place.choices and is_fragment(words, resolver.nouns):
        places += [(context.relation, reading) for reading in resolver.reply(words, place)]
    opening = next((its for its in grammar.prepositions(words) if its.start == 0), None)
    if opening or not places:
        rest, relation = (words[opening.end :], opening.relation) if opening else (words, context.relation)
        try:
            places += [(relation, reading) for reading in resolver.readings(rest, place)]
        except LarcError:
            if not places:
                raise
    thing = context.thing.meant
    return [Option(thing, relation, reading) for relation, reading in places] if thing else []
