"""One command's verb with its particle, and the words that are left for its object and its destination."""

from collections.abc import Iterator
from typing import NamedTuple

from larc.language import lexicon, wordnet
from larc.language.english import grammar, verbs
from larc.language.english.divisions import Choice, Division, divide, first_source, whereabouts
from larc.language.english.grammar import Nouns, head_noun, head_word, listed
from larc.language.english.segments import Segment
from larc.language.english.speech import trimmed
from larc.language.english.tokens import Tokens, word_at, words_of


class Command(NamedTuple):
    action: str
    divisions: list[Division]  # the first that is true of the room is meant
    likeliest: int = 0  # if none is
    is_motion: bool = False  # the object is where the listener goes


# A light verb with its fixed words, and the plain verb that it comes to.
_IDIOMS = {
    "get rid of": "discard",
    "dispose of": "discard",
    "get hold of": "get",
    "take hold of": "hold",
    "take care of": "tend",
    "keep an eye on": "watch",
    "let go of": "release",
    "take a look": "look",
    "have a look": "look",
    "take a picture of": "photograph",
    "take a photo of": "photograph",
    "take a seat": "sit",
    "have a seat": "sit",
    "make your way": "go",
    "forget about": "forget",
    "bother with": "bother",
    "worry about": "worry",
}
_TRAILING = listed("""
    now again too also first next then later today tonight instead afterwards together alone here quick fast outside
    upstairs downstairs already though anyway forward forwards backwards straight finally just
""")
_TELLING = listed("later today tonight quick fast outside upstairs downstairs forward forwards backwards half")
_TRAILING_PHRASES = listed("""
    for_a_bit a_bit a_little as_well with_me with_you to_me to_us this_time will_you would_you can_you could_you
    out_of_the_way for_now for_a_second for_a_minute at_once in_half all_the_way
""")
_LONGEST_TRAILING = 4  # words
_ON_THE_WAY = listed("straight right over back up down out on across all the way just")
_SEARCHING = listed("search check look scan hunt")
_EXPANSES = listed("space area surface ledge lid")
_PARTS = lexicon.PARTS | listed("tank seat inside interior rim back ledge")
_PASSING = listed("hand pass bring knock tip wheel roll send")
_KNOWN_BY_USE = listed("machine container utensil furniture")
_ONLY_TURNING = verbs.TURNING - {"move", "return"}
_TURNS = _ON_THE_WAY | lexicon.DIRECTIONS | listed("to your around ahead")


def commands(segment: Segment, nouns: Nouns, has_antecedent: bool) -> Iterator[Command]:
    """Usually one; two for "put the mug in the sink and the book on the shelf"."""
    verb, words = _plain_verb(segment.action, _without_adverbs(segment.words))
    for part in _conjuncts(verb, words, nouns):
        command = _command(verb, part, nouns, has_antecedent)
        variants = [list(_variants(division, segment)) for division in command.divisions]
        likeliest = sum(map(len, variants[: command.likeliest]))
        yield command._replace(divisions=[its for group in variants for its in group], likeliest=likeliest)


def _variants(division: Division, segment: Segment) -> Iterator[Division]:
    if word_at(division.thing, 0) in ("", *grammar.PRONOUNS) and not first_source(division.thing):
        yield division
        return
    for thing in whereabouts(division.thing):
        yield division._replace(thing=[*segment.viewpoint, *thing, *segment.more])


def _plain_verb(verb: str, words: Tokens) -> tuple[str, Tokens]:
    for length in (3, 2, 1):
        if plain := _IDIOMS.get(" ".join([verb, *words_of(words[:length])])):
            return plain, words[length:]
    if verb == "give" and word_at(words, len(words) - 2) == "a" and verbs.may_be_verb(words[-1].word):
        return (words[-1].word, words[:-2]) if words[0].word not in grammar.PERSONS else (verb, words)  # "a wipe"
    return verb, words


def adverbs(words: Tokens) -> Tokens:
    """Those that say how, when or which way, and that a command's fields have no place for."""
    kept = set(_without_adverbs(words))
    return [its for its in words if its not in kept and (grammar.is_manner(its.word) or its.word in _TELLING)]


def _without_adverbs(words: Tokens) -> Tokens:
    kept: Tokens = []
    for index, token in enumerate(words):
        before = word_at(words, index - 1)
        if (before, token.word) in (("instead", "of"), ("rather", "than")):
            kept[-1:] = [*kept[-1].saying(","), *token.saying("not")]
        elif token.word == "," and grammar.awaits_noun(kept, len(kept)):
            continue
        elif not grammar.is_manner(token.word) or token.word in lexicon.ROLES or before in grammar.ARTICLES:
            kept.append(token)
    while length := _trailing_length(kept):
        kept = trimmed(kept[:-length])
    return kept


def _trailing_length(words: Tokens) -> int:
    said = words_of(words)
    for length in range(_LONGEST_TRAILING, 1, -1):
        is_bound = word_at(words, len(words) - length - 1) in lexicon.RELATIONS  # "next to me"
        if len(said) >= length and " ".join(said[-length:]) in _TRAILING_PHRASES and not is_bound:
            return length
    before = word_at(words, len(words) - 2)
    if not said or said[-1] not in _TRAILING or before in grammar.ARTICLES or before in grammar.COPULAS:
        return 0
    return 2 if said[-1] == "here" and before in ("over", "in", "up", "to") else 1


def _conjuncts(verb: str, words: Tokens, nouns: Nouns) -> Iterator[Tokens]:
    said = words_of(words)
    places = [its for its in grammar.prepositions(words) if its.is_goal or verb in verbs.PLACING]
    start = 0
    for index in (index for index, word in enumerate(said) if word in ("and", "then") and index):
        if said[index] == "then":  # "the banana, then the apple"
            if word_at(words, index + 1) in grammar.ARTICLES and index > start:
                yield trimmed(words[start:index])
                start = index + 1
            continue
        earlier = [its for its in places if start < its.start < index]
        if not earlier or not any(its.start > index + 1 for its in places) or said[index + 1] in ("then", "back"):
            continue
        is_between = earlier[-1].relation == "between" and "and" not in said[earlier[-1].end : index]
        if not is_between and said[index + 1] not in grammar.PREPOSITIONS and nouns.ends_phrase(said[index - 1]):
            yield trimmed(words[start:index])
            start = index + 1
    yield words[start:]


def _command(verb: str, words: Tokens, nouns: Nouns, has_antecedent: bool) -> Command:
    has_recipient = _starts_with_recipient(words)
    particle, words = _leading_particle(verb, words[has_recipient:], has_antecedent)
    if _starts_with_recipient(words):
        has_recipient, words = True, words[1:]
    is_elided = has_antecedent and not has_recipient and verb not in _ONLY_TURNING
    is_elided &= verb in verbs.PLACING or verb in verbs.FETCHING or verb in verbs.TREATING
    if is_elided and word_at(words, 0) == "in" and word_at(words, 1) in ("on", "in"):
        words = words[1:]  # mistyped for "it"
    if not is_elided and (command := _intransitive(verb, words, nouns)):
        return command
    if not particle:
        particle, words = _later_particle(verb, words, nouns)
    action = f"{verb} {particle}".strip()
    if verb in _SEARCHING and "for" in words_of(words)[1:]:  # "search the bedroom for my keys"
        cut = words_of(words).index("for")
        return Command(action, [Division([*words[cut + 1 :], *words[cut].saying("from"), *words[:cut]])])
    words, unread = _without_purpose(words, nouns)
    divisions, likeliest = divide(verb, particle, words, nouns, has_recipient) if words else Choice([Division([])])
    divisions = [_at_whole(its, nouns)._replace(unread=[*its.unread, *unread]) for its in divisions]
    return Command(action, divisions, likeliest, is_motion=verb in ("enter", "approach", "reach", "visit", "go"))


def _at_whole(division: Division, nouns: Nouns) -> Division:
    """What goes on "the lid of the toilet" or "the desk area" goes on the whole, unless the part has a box."""
    place = division.destination
    start, end = head_noun(place, nouns)
    noun = " ".join(words_of(place[start:end]))
    if (
        end - start > 1
        and place[end - 1].word in _EXPANSES
        and not nouns.is_present(noun)
        and not nouns.is_room(place[start].word)
    ):
        return division._replace(destination=[*place[: end - 1], *place[end:]])
    is_part = word_at(place, end - 1) in _PARTS and word_at(place, end) == "of" and not nouns.is_label(noun)
    return division._replace(destination=place[end + 1 :]) if is_part and end + 1 < len(place) else division


def _starts_with_recipient(words: Tokens) -> bool:
    first, after = word_at(words, 0), word_at(words, 1)
    is_her_own = first == "her" and not grammar.opens_phrase(after) and after not in grammar.UNNAMED
    return first in grammar.PERSONS and bool(after) and not is_her_own


def _leading_particle(verb: str, words: Tokens, has_antecedent: bool) -> tuple[str, Tokens]:
    first, after = word_at(words, 0), word_at(words, 1)
    if first in ("open", "closed", "shut", "back"):  # "get back door key"
        is_particle = not after or after in grammar.FUNCTION_WORDS
    elif first in ("on", "in", "over", "around", "through"):
        is_free = not has_antecedent and verb not in verbs.TURNING and verb not in _SEARCHING
        is_particle = verb in verbs.SWITCHING or verb in _PASSING or (is_free and wordnet.is_phrasal(verb, first))
        is_particle &= after not in grammar.GOALS
    else:
        is_particle = first in grammar.PARTICLES and (first, after) != ("out", "of")
    return (first, words[1:]) if is_particle else ("", words)


def _later_particle(verb: str, words: Tokens, nouns: Nouns) -> tuple[str, Tokens]:
    """As in "turn the lamp off" and "pick it up off the floor"."""
    for index in range(1, len(words)):
        word, before, after = words[index].word, words[index - 1].word, word_at(words, index + 1)
        if word not in grammar.PARTICLES or (before in grammar.RELATIVES and index > 1):
            continue
        if not (nouns.ends_phrase(before) or before in grammar.POINTERS or before in ("all", "both", "left", "right")):
            continue
        is_stranded = word in ("on", "in") and (words[0].word in grammar.UNNAMED or "with" in words_of(words[:index]))
        is_stranded |= words[0].word in grammar.UNNAMED and word_at(words, 1) == "to"  # "something to put it out"
        if _stands_alone(word, after) and (not is_stranded or verb in verbs.SWITCHING):
            rest = words[index + 1 :]
            if word == "back" and after in ("on", "off", "up", "down") and len(rest) == 1:
                word, rest = after, []  # "turn it back on"
            is_on_the_way = word in ("over", "around", "down", "up") and after in ("to", "into")
            return "" if is_on_the_way else word, [*words[:index], *rest]
    return "", words


def _stands_alone(particle: str, after: str) -> bool:
    """Whether a word such as "on" has no object of its own."""
    if (particle, after) in (("away", "from"), ("off", "from")) or (
        particle in ("in", "on") and after in grammar.GOALS
    ):
        return False
    is_before_phrase = after in grammar.PREPOSITIONS or after in grammar.PARTICLES or after == ","
    return not after or (is_before_phrase and after != "of") or (after == "there" and particle not in ("in", "on"))


def _intransitive(verb: str, words: Tokens, nouns: Nouns) -> Command | None:
    """ "Go to the sofa", "look for my keys", "wait by the door": the object follows a preposition."""
    first = word_at(words, 0)
    if first in ("for", "with", "through", "after", "about"):
        return Command(f"{verb} for" if first == "for" else verb, [Division(words[1:])], is_motion=first == "through")
    for preposition in grammar.prepositions(words):
        leading = words[: preposition.start]
        if not _ON_THE_WAY.issuperset(words_of(leading)) and not (first == "from" and preposition.is_goal):
            continue
        place, unread = _without_route(words[preposition.end :], nouns)
        if verb in _SEARCHING and "for" in words_of(place):  # "look in the fridge for milk"
            cut = words_of(place).index("for")
            return Command(f"{verb} for", [Division([*place[cut + 1 :], *words[: preposition.end], *place[:cut]])])
        if preposition.relation not in ("to", "in", "on", "at", "near", "beside"):
            unread = [*words[preposition.start : preposition.end], *unread]
        return Command(verb, [Division(place, unread=unread)], is_motion=verb not in verbs.FINDING)
    if verb in verbs.TURNING - {"return", "get"} and _TURNS.issuperset(words_of(words)):
        return Command(verb, [Division([], unread=words)], is_motion=True)
    return None


def _without_route(place: Tokens, nouns: Nouns) -> tuple[Tokens, Tokens]:
    """ "The kitchen", of "the kitchen through the hall"."""
    is_room = nouns.is_room(head_word(place, nouns))
    for index in range(1, len(place)):
        word = place[index].word
        is_means = word == "by" and word_at(place, index + 1).endswith("ing")
        if is_means or word in ("through", "via") or index == first_source(place) or (is_room and word == "with"):
            return place[:index], place[index:]
    return _without_purpose(place, nouns)


def _without_purpose(words: Tokens, nouns: Nouns) -> tuple[Tokens, Tokens]:
    """ "The knife", of "the knife to cut the bread". In "something to cut with", the purpose is the description."""
    if head_word(words, nouns) in grammar.VAGUE or word_at(words, 0) in grammar.VAGUE:
        return words, []
    if head_word(words, nouns) in _KNOWN_BY_USE and not nouns.is_label(head_word(words, nouns)):
        return words, []
    for index in range(1, len(words) - 1):
        word, after = words[index].word, words[index + 1].word
        if word == "to" and words[index - 1].word not in lexicon.RELATIONS and _is_infinitive(words, index + 1, nouns):
            return words[:index], words[index:]
        if word == "without" and after.endswith("ing") and not nouns.is_thing(after) and after not in grammar.UNNAMED:
            return words[:index], words[index:]
        if word == "for" and index > 1 and after not in grammar.ARTICLES and not nouns.is_label(after):
            return words[:index], words[index:]
    return words, []


def _is_infinitive(words: Tokens, index: int, nouns: Nouns) -> bool:
    word, after = words[index].word, word_at(words, index + 1)
    if not verbs.may_be_verb(word) or word in lexicon.PLACES or word in nouns.words or nouns.is_compound(word, after):
        return False
    is_noun_phrase = nouns.is_thing(word) or (grammar.is_modifier(word) and nouns.is_thing(after))
    return (verbs.takes_object(words, index) and after != "a") or not is_noun_phrase
