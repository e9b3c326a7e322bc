"""Where a command's object ends and its destination begins. The words often allow several places."""

from typing import NamedTuple

from msgspec.structs import replace

from larc.language import lexicon
from larc.language.english import grammar, verbs
from larc.language.english.grammar import Nouns, Preposition, head_word, listed
from larc.language.english.speech import trimmed
from larc.language.english.tokens import Tokens, word_at, words_of
from larc.language.lexicon import Role


class Division(NamedTuple):
    thing: Tokens  # empty if it goes unsaid: "wash the cup and put on the shelf"
    relation: str = ""
    destination: Tokens = []  # noqa: RUF012
    unread: Tokens = []  # noqa: RUF012
    is_implied: bool = False  # the destination was not said, and counts only if the room has it


class Choice(NamedTuple):
    divisions: list[Division]  # the first that is true of the room is meant
    likeliest: int = 0  # if none is


ORIGIN = "<origin>"  # as a destination: where the object was said to come from
_MOST_DIVISIONS = 4
_NEVER_CARRYING = verbs.FINDING | (verbs.SELECTING - {"pick"}) | verbs.WANTING | verbs.VIEWING | listed("open close")
_CARRYING = verbs.PLACING | listed("bring take carry deliver send")
_NEEDING_NO_TOOL = verbs.FETCHING | verbs.PLACING | verbs.MOVING | verbs.SWITCHING | _NEVER_CARRYING
_DEFINITE = grammar.DETERMINERS - grammar.INDEFINITE
_SETTING = listed("put place set leave")
_WITHOUT_OBJECT = {"inside": "in", "underneath": "below"}
_GIVING = listed("give hand pass bring show send offer")
_POSTURES = listed("sitting lying standing hanging resting located parked placed stored stacked mounted leaning")
_BEFORE_PLACE = listed("right directly just straight somewhere over back down")
_DISTANT = listed("far farthest furthest farther further closest nearest distance")
_UNITS = listed("m cm mm ft foot feet inch inches yard yards steps meter metre meters metres")


def divide(verb: str, particle: str, words: Tokens, nouns: Nouns, has_recipient: bool) -> Choice:
    whole = Division(words)
    if word_at(words, len(words) - 1) == "there" and verb in _CARRYING and len(words) > 1 and not has_recipient:
        cut = -2 if words[-2].word in grammar.PREPOSITIONS else -1
        if words[cut].word != "from":
            return Choice([Division(words[:cut], words[cut].word if cut == -2 else "to", words[-1:])])
    if (
        verb in verbs.PLACING
        and len(words) > 1
        and words[-1].word in _WITHOUT_OBJECT
        and nouns.ends_phrase(words[-2].word)
    ):
        return Choice([Division(words[:-1], _WITHOUT_OBJECT[words[-1].word], words[-1].saying("it"))])
    if verb in _GIVING and not has_recipient and (cut := _second_object(words, nouns)):
        return Choice([Division(words[cut:], "to", words[:cut])])
    places = [its for its in grammar.prepositions(words) if _may_divide(words, its)]
    goals = [its for its in places if its.is_goal and word_at(words, its.start - 1) not in grammar.OPENINGS]
    if goals and _is_ranked_by(words[: goals[0].start], verb, has_recipient or len(goals) > 1):
        places, goals = [its for its in places if its != goals[0]], goals[1:]
    if goals and (verb in verbs.PLACING or verb not in _NEVER_CARRYING):
        return Choice([_to_last_goal(words, goals, nouns)])
    if verb in verbs.DISCARDING or (verb in verbs.THROWING and particle in ("away", "out")):
        said = [_divided(words, its) for its in places[-1:] if its.relation == "in"]
        implied = Division(words, "in", _unsaid(words, "the trash can"), is_implied=True)
        return Choice([implied, *said], len(said))
    if not places and (verb == "return" or (particle == "back" and verb in _CARRYING)):
        return Choice([Division(words, "to", _unsaid(words, ORIGIN), is_implied=True)])
    if verb in _SETTING and not (places or has_recipient) and (division := _beside_company(words)):
        return Choice([division])
    if has_recipient or not places:
        return Choice(_with_instrument(verb, whole))
    if (
        verb in verbs.PLACING
        and not (verb == "plug" and particle)
        and (particle not in ("out", "off") or verb == "drop")
    ):
        is_optional = verb in verbs.LOOSELY_PLACING or particle in ("away", "aside", "up")
        is_optional |= verb == "move" and places[0].relation == "on"
        return _placements(words, places[:_MOST_DIVISIONS], nouns, is_optional)
    last = _divided(words, places[-1])
    if words_of(last.thing) in ([], ["it"], ["them"]):
        return Choice([whole if verb in verbs.FINDING else last])
    is_treated = (
        verb in verbs.TREATING
        and last.relation in ("in", "on", "at")
        and not nouns.is_room(head_word(last.destination, nouns))
    )
    nearby = [its for its in places if its.relation in ("near", "beside") and words[its.start].word != "by"]
    if nearby and verb in ("bring", "carry", "send", "deliver"):
        return Choice([_divided(words, nearby[-1]), whole])
    is_stacked = len(places) > 1 and places[-2].relation == last.relation == "on" and verb in _CARRYING
    is_stacked |= verb in _CARRYING and last.relation == "on" and _is_after_relative(last.thing)
    if is_treated or is_stacked:
        return Choice([whole, last], 1)
    return Choice(_with_instrument(verb, whole))


def _is_ranked_by(thing: Tokens, verb: str, goes_elsewhere: bool) -> bool:
    """Whether "to" after these words is as in "the closest mug to the kettle"."""
    said = words_of(thing)
    is_ranked = not {"closest", "nearest"}.isdisjoint(said) and grammar.PREPOSITIONS.isdisjoint(said)
    is_counted = any(lexicon.ROLES.get(word) is Role.ORDINAL for word in said)
    return is_ranked and (goes_elsewhere or is_counted or verb not in _CARRYING)


def _unsaid(words: Tokens, phrase: str) -> Tokens:
    return replace(words[-1], start=words[-1].end).saying(phrase)


def _may_divide(words: Tokens, preposition: Preposition) -> bool:
    """False within "that is on the table", "from under the bed", "with a lamp on it" and "something to eat"."""
    earlier, word = words_of(words[: preposition.start]), words[preposition.start].word
    before, after = word_at(words, preposition.start - 1), word_at(words, preposition.end)
    if before in grammar.COPULAS or before in grammar.SURE_RELATIVES or before in grammar.ARTICLES:
        return False
    if (
        before in _POSTURES
        or before in ("not", "or", "belong", "belongs", "belonging")
        or (before == "from" and word != "to")
        or (not grammar.SUBJECTS.isdisjoint(earlier[-2:]) and word not in ("into", "onto"))
    ):
        return False
    if word == "to" and verbs.may_be_verb(after) and not grammar.VAGUE.isdisjoint(earlier):
        return False
    is_measure = word in ("within", "over", "under") and (after[:1].isdigit() or after in lexicon.NUMBERS)
    return not is_measure and not (after in grammar.PRONOUNS and not {"with", "has"}.isdisjoint(earlier))


def _is_after_relative(thing: Tokens) -> bool:
    """As in "the laptop that is on the table"."""
    return any(word_at(thing, its.start - 1) in (*grammar.COPULAS, "thats") for its in grammar.prepositions(thing))


def _beside_company(words: Tokens) -> Division | None:
    """ "Put it with the others", "put it where the laptop is"."""
    said = words_of(words)
    if "where" in said[1:] and said[-1] in grammar.COPULAS:
        return Division(words[: said.index("where")], "near", words[said.index("where") + 1 : -1])
    if (
        "with" in said[1:-1]
        and grammar.PRONOUNS.isdisjoint(said[1:])
        and word_at(words, said.index("with") + 1) == "the"
    ):
        return Division(words[: said.index("with")], "near", words[said.index("with") + 1 :])
    return None


def _second_object(words: Tokens, nouns: Nouns) -> int:
    """Where the second noun phrase starts in "hand the nurse the chart"; 0 if there is one."""
    for index in range(1, len(words)):
        if words[index].word in grammar.ARTICLES or words[index].word in ("some", "this"):
            is_same_thing = not grammar.STAND_INS.isdisjoint(words_of(words[index:]))  # "the bottle the blue one"
            return index if nouns.ends_phrase(words[index - 1].word) and not is_same_thing else 0
        if words[index].word in grammar.FUNCTION_WORDS:
            break
    return 0


def _to_last_goal(words: Tokens, goals: list[Preposition], nouns: Nouns) -> Division:
    """In "to the fridge and then to the stove", the fridge is on the way."""
    first = _divided(words, goals[0])
    for goal in reversed(goals[1:]):
        before = word_at(words, goal.start - 1)
        if before in ("then", "and", ",", "back") or (nouns.is_thing(before) and before not in grammar.OPENINGS):
            on_the_way = trimmed(words[goals[0].start : goal.start])
            return Division(first.thing, goal.relation, words[goal.end :], on_the_way)
    return first


def _placements(words: Tokens, places: list[Preposition], nouns: Nouns, is_optional: bool) -> Choice:
    """A longer description that is true of something is no accident, so the longest comes first."""
    divisions = [_divided(words, its) for its in places]
    first = divisions[0]
    if not first.thing or first.thing[0].word in grammar.PRONOUNS:
        return Choice([first])
    is_definite = first.thing[0].word in _DEFINITE
    rooms = [its for its in divisions[1:] if nouns.is_room(head_word(its.destination, nouns))]
    holders = [its for its in divisions if its.relation in ("on", "in") and its not in rooms]
    holders = [its for its in holders if head_word(its.destination, nouns) not in ("wall", "corner")]
    if holders and (is_definite or first.relation not in ("on", "in")):
        likeliest = holders[-1] if is_definite else holders[0]
    else:
        likeliest = first
    ordered = [Division(words)] * is_optional + [its for its in reversed(divisions) if its not in rooms] + rooms
    return Choice(ordered, ordered.index(likeliest))


def _divided(words: Tokens, preposition: Preposition) -> Division:
    thing, destination = trimmed(words[: preposition.start]), words[preposition.end :]
    while thing and thing[-1].word in _BEFORE_PLACE and word_at(thing, len(thing) - 2) not in grammar.ARTICLES:
        thing = thing[:-1]
    if source := first_source(destination):  # "put the book on the bed from the desk"
        thing, destination = [*thing, *destination[source:]], destination[:source]
    if word_at(destination, 0) in ("me", "us", "here", "him") and preposition.relation == "to":
        return Division(thing, unread=destination[1:])
    return Division(thing, preposition.relation, destination)


def _with_instrument(verb: str, whole: Division) -> list[Division]:
    """ "Wipe the table with the towel" may say which table, or how."""
    said = words_of(whole.thing)
    cut = next((index for index, word in enumerate(said) if word in ("with", "using") and index), 0)
    if not cut:
        return [whole]
    bare = Division(whole.thing[:cut], unread=whole.thing[cut:])
    if said[cut] == "using" or said[0] in grammar.PRONOUNS:
        return [bare]
    return [whole] if verb in _NEEDING_NO_TOOL or not grammar.PRONOUNS.isdisjoint(said[cut:]) else [whole, bare]


def first_source(words: Tokens) -> int:
    """Where "from" says where a thing is, and is not as in "second from the left" or "2 m from the door"; or 0."""
    for index in range(1, len(words) - 1):
        word, before, after = words[index].word, words[index - 1].word, words[index + 1].word
        if word in _DISTANT or lexicon.ROLES.get(word) is Role.ORDINAL:
            break
        if (
            word not in grammar.SOURCES
            or (word == "out" and after != "of")
            or after == "to"
            or before in grammar.COPULAS
        ):
            continue
        is_measured = before.lstrip("0123456789.") in _UNITS or before in ("across", "away", "opposite", "apart")
        if not is_measured and word_at(words, index + 1 + (after == "the")) not in (*lexicon.DIRECTIONS, "me", "you"):
            return index
    return 0


def whereabouts(words: Tokens) -> list[Tokens]:
    """ "The book from the desk" is on it, in it or at it. "The door to the hall" may be counted as in it."""
    is_room = word_at(words, len(words) - 1) in lexicon.ROOMS
    for index in range(1, len(words)) if is_room else ():
        if words[index].word == "to" and words[index - 1].word in grammar.OPENINGS:
            return [[*words[:index], *words[index].saying("in"), *words[index + 1 :]], words]
    index = first_source(words)
    if not index or words[index + 1].word == "there":
        return [words]
    word, end = words[index].word, index + 1 + (words[index + 1].word in ("of", "from", "off"))
    if word_at(words, end) in grammar.PLACE_OPENINGS:
        return [[*words[:index], *words[end:]]]
    relations = ("in",) if word == "out" else ("on",) if word == "off" else ("on", "in", "at")
    if word_at(words, end + 1) in lexicon.ROOMS and end + 2 == len(words):
        relations = ("in",)
    # In "everything but the book from the desk", it is everything that is there.
    cut = next((at for at in range(1, index) if words[at].word in ("except", "but", "apart", "besides")), index)
    return [[*words[:cut], *words[index].saying(relation), *words[end:], *words[cut:index]] for relation in relations]
