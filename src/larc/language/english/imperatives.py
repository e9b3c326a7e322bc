"""Finding the verbs that ask for something, with the words that lead up to them: "could you", "don't", "I need to"."""

from collections.abc import Iterator
from enum import Enum, auto
from itertools import pairwise
from typing import NamedTuple

from larc.language import lexicon
from larc.language.english import grammar, verbs
from larc.language.english.grammar import Nouns, listed
from larc.language.english.repairs import TAKEN_BACK
from larc.language.english.tokens import Tokens, word_at
from larc.language.lexicon import Role


class Mood(Enum):
    COMMAND = auto()
    WISH = auto()  # "I need a pen", "I want to sit"
    FORBIDDEN = auto()
    WITHDRAWN = auto()
    STATEMENT = auto()  # also a bare description
    REMARK = auto()  # a statement that only goes with a command


class Imperative(NamedTuple):
    start: int  # of the words that lead up to it: "could you"
    position: int
    mood: Mood
    order: str = ""
    is_polite: bool = False


# The words that may lead up to a request's verb.
_LEADING = grammar.MODALS | grammar.JOINERS | verbs.WANTING
_LEADING |= listed("""
    i id im you youd we wed to do dont not never why lets let us help me try go come ahead make sure remember forget be
    able mind think wonder wondering was if possible is it its time maybe perhaps really how about going gonna need
    didnt did cant cannot wont shouldnt mustnt no please after before once stop there any chance way so kind as enough
""")
_ASKING = listed("lets help try sure remember forget able mind possible time about chance")
_BEFORE_AND = listed("go come ahead try")
_NEGATIONS = listed("dont didnt not never shouldnt mustnt no stop")
_UNFINISHED = grammar.FUNCTION_WORDS - grammar.PRONOUNS - grammar.PERSONS - {"one"}  # no clause ends with these
_BOUNDARIES = grammar.PAUSES | {"", TAKEN_BACK, '"', "'"}


def imperatives(tokens: Tokens, nouns: Nouns) -> Iterator[Imperative]:
    floor = 0  # just past the last verb
    for index, token in enumerate(tokens):
        word = token.word
        if word in grammar.FUNCTION_WORDS and word not in verbs.WANTING:
            continue
        before = tokens[index - 1].word if index else ""
        is_led = before in _LEADING or before in _BOUNDARIES or grammar.is_manner(before)
        if not is_led and not verbs.may_be_verb(word):
            continue
        verb = _led_verb(tokens, index, floor, nouns) if is_led else None
        if verb is None and _is_run_on(tokens, index, floor, nouns):
            verb = Imperative(index, index, Mood.COMMAND)
        if verb:
            floor = index + 1
            yield verb


def _led_verb(tokens: Tokens, index: int, floor: int, nouns: Nouns) -> Imperative | None:
    word, after = tokens[index].word, word_at(tokens, index + 1)
    if word in _LEADING and _leads_on(tokens, index):
        return None
    if word_at(tokens, index - 1) in (",", "and") and grammar.awaits_noun(tokens, index - 1):
        return None  # "a cold and clean cup"
    start = _lead_start(tokens, index, floor, nouns)
    lead = [token.word for token in tokens[start:index] if not grammar.is_manner(token.word)]
    is_joined = bool(lead) and lead[0] in grammar.JOINERS
    at_boundary = (
        is_joined or word_at(tokens, start - 1) in _BOUNDARIES or (start == floor and bool(floor) and not lead)
    )
    lead = [its for its in lead if its not in grammar.JOINERS and its not in ("go", "come", "ahead", "really", "maybe")]
    if word in verbs.WANTING or (word == "get" and lead[-2:] in (["can", "i"], ["could", "i"])):
        is_wish = bool({"i", "id", "we"} & set(lead[-3:])) and (word != "have" or lead[0] in grammar.MODALS)
        is_wish &= after not in grammar.FINITE and after not in grammar.PREPOSITIONS and after not in _BOUNDARIES
        mood = Mood.FORBIDDEN if _is_negated(lead) else Mood.WISH
        return Imperative(start, index, mood, is_polite=True) if is_wish else None
    if floor and lead == ["to", "be"] and word in ("placed", "put", "moved", "stored"):
        return Imperative(start, index, Mood.COMMAND)
    if word.endswith("ing") and not verbs.may_be_verb(word):
        return _gerund(tokens, index, start, lead, is_next_step=floor > 0 and at_boundary)
    mood = Mood.FORBIDDEN if _is_negated(lead) or (word in verbs.DECLINING and not lead) else Mood.COMMAND
    if not lead or set(lead) <= _NEGATIONS | {"do"}:
        if not at_boundary and not lead:
            return None
        if lead and lead[-1] in ("not", "no") and "do" not in lead:
            return None
        is_expected = (
            bool(lead or floor)
            or is_joined
            or word_at(tokens, start) in ("go", "come")
            or _is_followed_by_command(tokens, index)
        )
        is_expected &= not (is_joined and floor and nouns.is_thing(word) and not verbs.is_common(word))
        if word == "forget" and lead:
            mood = Mood.WISH
        return Imperative(start, index, mood) if verbs.opens_command(tokens, index, nouns, is_expected) else None
    return _requested(tokens, Imperative(start, index, mood), lead, at_boundary, floor, nouns)


def _lead_start(tokens: Tokens, index: int, floor: int, nouns: Nouns) -> int:
    start = index
    while start > floor and (tokens[start - 1].word in _LEADING or grammar.is_manner(tokens[start - 1].word)):
        start -= 1
        if tokens[start].word in ("and", "but", "then") and word_at(tokens, start - 1) not in _BEFORE_AND:
            break
    while start < index and _belongs_before(tokens, start, nouns):
        start += 1
    return start


def _requested(
    tokens: Tokens, verb: Imperative, lead: list[str], at_boundary: bool, floor: int, nouns: Nouns
) -> Imperative | None:
    """A verb after such words as "could you" or "I need you to"."""
    word = tokens[verb.position].word
    is_plain = verbs.takes_object(tokens, verb.position)
    if not verbs.may_be_verb(word) and not (is_plain and word not in lexicon.ROLES and not word.endswith(("ed", "s"))):
        return None
    if lead == ["to"]:  # "To chill the plate"; "get a rag to put on the dresser"
        is_next_step = floor > 0 and word in ("put", "place", "set", "move", "store", "throw")
        is_next_step &= grammar.UNNAMED.isdisjoint(token.word for token in tokens[floor : verb.position])
        is_opening = verb.start == 0 and verbs.opens_command(tokens, verb.position, nouns, is_expected=True)
        return verb if is_next_step or (is_opening and word not in verbs.VIEWING) else None
    if lead in (["no", "need", "to"], ["i", "didnt"], ["i", "did", "not"], ["i", "never"]):
        return verb
    if lead[0] in ("after", "before", "once") and lead[1:] == ["you"]:
        return verb._replace(order="before" if lead[0] == "before" else "after") if is_plain else None
    pairs = set(pairwise(lead))
    is_asked = any((modal, "you") in pairs for modal in (*grammar.MODALS, "dont", "cant", "wont"))
    is_asked |= ("you", "to") in pairs or not _ASKING.isdisjoint(lead) or ("let", "us") in pairs
    is_asked |= "you" in lead and lead[-1] == "could" and lead[0] != "you"  # "I wonder if you could"
    is_told = at_boundary and lead[0] in ("you", "we") and lead[-1] in (*grammar.MODALS, "to", *_NEGATIONS)
    if is_asked or is_told or (lead[-2:] == ["need", "to"] and lead[0] in _NEGATIONS):
        is_noun = lead[-1] == "about" or (lead[-1] in ("try", "mind", "forget") and not is_plain)
        return None if is_noun else verb._replace(is_polite=is_asked and "you" in lead)
    if lead[0] in ("i", "id", "we") and lead[-1] == "to":
        return verb._replace(mood=Mood.WISH) if verb.mood is Mood.COMMAND else verb
    if lead[-2:] in (["i", "cant"], ["i", "cannot"]) and word in ("find", "reach"):
        return verb._replace(mood=Mood.WISH)
    return None


def _gerund(tokens: Tokens, index: int, start: int, lead: list[str], is_next_step: bool) -> Imperative | None:
    action, last = verbs.base(tokens[index].word), lead[-1] if lead else ""
    if not verbs.may_be_verb(action) or action in verbs.VIEWING:
        return None
    if last in ("mind", "about", "try", "stop"):
        return Imperative(start, index, Mood.COMMAND)
    is_plain = verbs.takes_object(tokens, index) or (index == 0 and action in ("put", "place", "move", "throw"))
    if not (verbs.is_common(action) and is_plain) or action in ("enter", "keep"):
        return None
    if last in ("after", "before"):
        return Imperative(start, index, Mood.COMMAND, last)
    return Imperative(start, index, Mood.COMMAND) if index == 0 or (is_next_step and not lead) else None


def _leads_on(tokens: Tokens, index: int) -> bool:
    """Whether a word such as "go" or "need" only leads up to another verb."""
    word, after = tokens[index].word, word_at(tokens, index + 1)
    if word in ("go", "come"):
        next_verb = word_at(tokens, index + 1 + (after == "and"))
        return after == "ahead" or (verbs.is_common(next_verb) and next_verb not in grammar.PARTICLES | {"close"})
    if word in verbs.WANTING or word in ("forget", "remember", "try"):
        return after in ("to", "you", "and", "help") or (word == "try" and after.endswith("ing"))
    if word == "make":
        return after == "sure"
    if word == "stop":
        return after.endswith("ing")
    return not (word == "help" and after == "the")


def _belongs_before(tokens: Tokens, index: int, nouns: Nouns) -> bool:
    """Whether the first of the leading words ends the clause before: "bring it to me", "the trash can"."""
    word, before, after = tokens[index].word, word_at(tokens, index - 1), word_at(tokens, index + 1)
    if before in grammar.ARTICLES or nouns.is_compound(word, after) or (word == "first" and after in nouns.words):
        return True
    if word == "can":
        return after not in ("you", "i", "we") or nouns.is_compound(before, word)
    if word in ("it", "there", "its"):
        return after not in ("time", "possible", "is", "would") and (word, after) != ("there", "any")
    if word in ("me", "us"):
        return True
    if word == "to":
        return after in ("me", "us", "you", "it")
    return word in ("you", "next", "first") and before in grammar.PREPOSITIONS


def _is_negated(lead: list[str]) -> bool:
    is_suggestion = "why" in lead or "forget" in lead or lead[:2] in (["dont", "you"], ["wont", "you"])
    return not is_suggestion and not _NEGATIONS.isdisjoint(lead)


def _is_followed_by_command(tokens: Tokens, index: int) -> bool:
    """As in "clean cloth and put it away"."""
    return any(
        tokens[later - 1].word in ("and", "then", ",") and tokens[later].word in ("put", "place", "return", "move")
        for later in range(index + 2, len(tokens))
    )


def _is_run_on(tokens: Tokens, index: int, floor: int, nouns: Nouns) -> bool:
    """Whether a command starts with no pause before it: "I'm cold close the window"."""
    word, before = tokens[index].word, word_at(tokens, index - 1)
    if (
        not verbs.may_be_verb(word)
        or (word in verbs.VIEWING and word != "turn")
        or index == floor
        or (word == "use" and not floor)
    ):
        return False
    is_after_phrase = before in ("here", "there", "that", "up", "off", "down", "out", "away", "back", "alone", "on")
    if before == "can" and word_at(tokens, index - 2) in grammar.SUBJECTS:
        return False
    if before == "that" and word_at(tokens, index - 2) not in verbs.WANTING | {"not", "touch", "do"}:
        return False
    if before in _UNFINISHED and not is_after_phrase:
        return False
    if (word_at(tokens, index - 2) in grammar.DETERMINERS and grammar.is_modifier(before)) or before.endswith("'s"):
        return False
    if nouns.is_compound(before, word) or (lexicon.ROLES.get(word) in (Role.RELATION, Role.PLACE) and word != "close"):
        return False
    after = word_at(tokens, index + 1)
    is_plain = verbs.takes_object(tokens, index) or (word in verbs.SWITCHING and after in ("on", "off"))
    is_plain |= word in ("go", "come", "head", "walk", "look") and after in ("to", "into", "for")
    if not is_plain or (word in verbs.PLACING and after == "up" and before not in grammar.PRONOUNS):
        return False
    if verbs.is_common(word):
        return not nouns.is_label(word)
    if after in grammar.PRONOUNS:
        return not nouns.is_thing(word) and (floor > 0 or grammar.is_modifier(before))
    # "Close the window water the plant"; "shrink wrap the pallet"
    if after not in grammar.ARTICLES or word in lexicon.ROLES:
        return False
    is_after_clause = nouns.is_thing(before) if floor else index == 1 and not nouns.is_present(before)
    return (
        is_after_clause
        and nouns.is_present(grammar.head_word(tokens[index + 1 :], nouns))
        and not nouns.is_present(word)
    )
