"""What the clauses round a command are to it: more of its description, the source of its "it", or only talk."""

from larc.language import lexicon
from larc.language.english import grammar, verbs
from larc.language.english.grammar import Nouns, head_noun, listed
from larc.language.english.imperatives import Mood
from larc.language.english.references import points_back
from larc.language.english.segments import Segment
from larc.language.english.speech import trimmed
from larc.language.english.tokens import Tokens, word_at, words_of
from larc.language.english.word_classes import is_person
from larc.language.lexicon import Role

_WHEREABOUTS = listed("is are was were be should must might probably somewhere left put sitting lying it them i just")
_OF_THE_SPEAKER = listed("im ive ill were weve")
_DESCRIBING = listed("find locate face imagine")
_UNSETTLED = listed("which whichever")
_WANTS = listed("needs wants left dropped forgot lost")
_POSTURES = listed("hang sit stand rest lean lay fit stick run go")
_SEEKING = verbs.WANTING | verbs.DECLINING | verbs.FINDING | verbs.FETCHING | verbs.MOVING | (verbs.PLACING - {"sit"})
_LINKING = (Role.RELATION, Role.PREPOSITION, Role.PLACE, Role.PRONOUN, Role.THERE, Role.NUMBER)
_OBJECT_OPENINGS = grammar.DETERMINERS | grammar.PRONOUNS | grammar.PERSONS | grammar.UNNAMED
_POINTING_BACK = grammar.PRONOUNS | grammar.STAND_INS | {"there"}
_LONG = 22  # words
_ABOUT_A_THING = listed("the a looking thinking referring talking describing searching after standing sitting facing")
_LEFT = listed("alone there be behind where")


def is_description(parts: list[Segment], nouns: Nouns) -> bool:
    """Whether the whole utterance describes one thing, as "stand at the door, and choose the left chair" does."""
    if not parts or _is_long_account(parts):
        return True
    if any(_is_aside(part, parts) for part in parts):
        return False
    is_plain = is_chosen = False  # whether anything is stated; whether a choice is asked for
    is_handled = is_moved = False
    for index, part in enumerate(parts):
        if part.mood is Mood.WISH and not is_plain:
            return False
        if part.mood is Mood.WITHDRAWN or (part.mood is Mood.FORBIDDEN and not (is_plain or is_chosen)):
            return False
        if part.mood is Mood.STATEMENT:
            if _is_small_talk(part.words) and len(parts) > 1 and not index:
                return False
            is_plain = True
        elif _chooses(part):
            is_chosen, is_handled = True, is_handled and _is_described(parts[0])
        elif part.mood is Mood.WISH and _is_chosen_from(part, parts[0]):
            is_chosen = True
        elif _is_motion(part):
            is_moved = True
        elif not _only_looks(part) and part.mood is not Mood.FORBIDDEN:
            is_handled |= not is_plain or _is_surely_asked(part)
    if is_handled or is_chosen:
        return not is_handled
    if is_plain:
        return not any(_is_small_talk(part.words) for part in parts if part.verb is None) or len(parts) == 1
    return not is_moved and (len(parts) > 1 or (parts[0].action in _DESCRIBING and not parts[0].is_led))


def _is_long_account(parts: list[Segment]) -> bool:
    """Whoever describes a thing at length may use any verb on the way."""
    stated = sum(len(part.words) for part in parts if part.mood is Mood.STATEMENT and not _is_small_talk(part.words))
    if not stated or sum(len(part.words) + 1 for part in parts) <= _LONG or parts[0].mood is Mood.FORBIDDEN:
        return False
    asked = (part for part in parts if part.mood is Mood.COMMAND and not _only_looks(part) and not _chooses(part))
    is_asked = any(part.action in verbs.PLACING or part.action in verbs.FETCHING or part.is_polite for part in asked)
    return not is_asked and all(part.mood is not Mood.WITHDRAWN for part in parts)


def _is_surely_asked(part: Segment) -> bool:
    """After a statement, a verb may be the statement's own: "they are white and stretch the length of the wall"."""
    has_object = word_at(part.words, 0) in _OBJECT_OPENINGS
    has_object |= word_at(part.words, 0) in grammar.PARTICLES or word_at(part.words, 0).endswith("'s")
    has_object &= part.action not in _POSTURES or word_at(part.words, 0) not in grammar.PREPOSITIONS
    is_handling = verbs.is_common(part.action) or word_at(part.words, 0) in grammar.PRONOUNS
    return part.is_polite or (has_object and is_handling)


def _is_chosen_from(wish: Segment, statement: Segment) -> bool:
    """ "There are two tables. I want the smaller"."""
    return wish.action in verbs.WANTING and word_at(statement.words, 0) in ("there", "of", "if", "when", "facing")


def _is_described(part: Segment) -> bool:
    return part.mood is Mood.COMMAND and (part.action in verbs.FETCHING or _chooses(part))


def _chooses(part: Segment) -> bool:
    is_lifted = part.action in ("pick", "mark") and not {"up", "off", "from"}.isdisjoint(words_of(part.words))
    return part.action in verbs.SELECTING and not is_lifted and part.mood is not Mood.FORBIDDEN


def _is_motion(part: Segment) -> bool:
    first = word_at(part.words, 0)
    is_intransitive = not grammar.opens_phrase(first) and first not in grammar.PRONOUNS and first not in grammar.PERSONS
    is_intransitive &= first in grammar.FUNCTION_WORDS or (first in lexicon.ROLES and first not in lexicon.NOUNS)
    return part.action in verbs.MOVING and (is_intransitive or part.action in ("enter", "approach", "go"))


def _only_looks(part: Segment) -> bool:
    """A verb that finds the object, or that puts the listener where it can be seen."""
    said = words_of(part.words)
    if part.action in ("turn", "rotate", "spin"):
        is_switched = "on" in (*said[:1], *said[-1:]) or not {"off", "up", "down"}.isdisjoint(said)
        has_object = bool(said) and (grammar.opens_phrase(said[0]) or said[0] in grammar.PRONOUNS)
        return not (is_switched or has_object)
    is_own_body = said[:1] == ["yourself"] or said[:2] in (["your", "back"], ["your", "view"])
    return part.action in verbs.VIEWING or part.action in verbs.FINDING or is_own_body


def _is_small_talk(words: Tokens) -> bool:
    said = words_of(words)
    is_own = said[0] in _OF_THE_SPEAKER or said[:2] in (["i", "am"], ["i", "feel"], ["we", "are"])
    is_weather = said[0] in ("it", "its") and said[-1] in ("here", "outside", "late") and "the" not in said
    return (is_own and word_at(words, 1 + (said[0] in ("i", "we"))) not in _ABOUT_A_THING) or is_weather


def _is_aside(part: Segment, parts: list[Segment]) -> bool:
    """As "the tv is too loud" is to "find the remote": it places nothing, and nothing points back at it."""
    said = words_of(part.words)
    if len(parts) != 2 or part.verb or said[0] not in ("the", "my", "our") or grammar.FINITE.isdisjoint(said):
        return False
    [request] = [other for other in parts if other is not part]
    asked = words_of(request.words)
    is_search = request.action in verbs.FINDING or (request.verb is None and asked[0] in ("where", "wheres"))
    is_linked = any(lexicon.ROLES.get(word) in _LINKING for word in said)
    is_shared = any(word in asked for word in said if word not in grammar.FUNCTION_WORDS)
    return is_search and not is_linked and not is_shared and not leans_on_earlier(request.words)


def choosing_verb(parts: list[Segment]) -> str | None:
    chosen = (part for part in reversed(parts) if part.mood is Mood.COMMAND)
    return next((part.action for part in chosen if _chooses(part) or part.action in verbs.FINDING), None)


def attached(parts: list[Segment], nouns: Nouns) -> list[Segment]:
    """Each statement is joined to the command that it describes the object of, or is marked as a remark."""
    has_command = any(part.mood is Mood.COMMAND and not _is_viewpoint(part) for part in parts)
    has_request = has_command or any(part.mood is Mood.WISH for part in parts)
    kept: list[Segment] = []
    viewpoint, setting = Tokens(), Tokens()
    for index, part in enumerate(parts):
        words = part.words
        is_last = index == len(parts) - 1
        if _is_viewpoint(part) and not is_last:
            viewpoint = [*([part.verb] if part.verb else []), *words, *words[-1].saying(",")]
        elif kept and kept[-1].mood in (Mood.COMMAND, Mood.WISH) and (more := _further_description(part, nouns)):
            kept[-1] = kept[-1]._replace(more=more)
        elif part.mood is Mood.STATEMENT and words[0].word in grammar.LOCATIVES and not is_last and has_request:
            setting = words  # "in the kitchen, grab the mug"
        elif part.mood is Mood.WISH and has_command:
            kept.append(Segment(Mood.REMARK, None, [*([part.verb] if part.verb else []), *words]))
        elif part.mood is Mood.WISH and _is_purpose(part, nouns):
            assert part.verb
            kept.append(Segment(Mood.STATEMENT, None, [*part.verb.saying("something to"), part.verb, *words]))
        elif part.mood is Mood.STATEMENT and (has_request or _is_small_talk(words) or _is_aside(part, parts)):
            kept.append(part._replace(mood=Mood.REMARK))
        elif part.mood is Mood.COMMAND and _leaves_be(part):
            kept.append(part._replace(mood=Mood.FORBIDDEN, words=[its for its in words if its.word not in _LEFT]))
        else:
            kept.append(part._replace(viewpoint=viewpoint, more=setting))
            viewpoint, setting = [], []
    return kept


def _leaves_be(part: Segment) -> bool:
    """ "Leave the red mug", with nowhere to leave it."""
    is_placed = bool(grammar.prepositions(part.words)) and part.words[-1].word not in _LEFT
    return part.action == "leave" and not is_placed and word_at(part.words, len(part.words) - 1) not in lexicon.ROOMS


def _is_viewpoint(part: Segment) -> bool:
    if part.verb:
        return part.action == "face" and bool(part.words)
    said = words_of(part.words[:4])
    is_seen = any(lexicon.ROLES.get(word) in (Role.FACING, Role.STANDING) for word in said) and len(part.words) > 1
    return (
        part.mood is Mood.STATEMENT
        and said[0] not in _OF_THE_SPEAKER
        and not grammar.opens_phrase(said[0])
        and (is_seen or said[0] == "from")
    )


def _is_purpose(part: Segment, nouns: Nouns) -> bool:
    """ "I need to dry my hands" asks for something to do it with."""
    is_sought = part.action in _SEEKING or word_at(part.words, 0) == "for"
    names_thing = any(nouns.is_label(token.word) for token in part.words) and part.action not in ("cut", "charge")
    return not is_sought and not names_thing


def _further_description(part: Segment, nouns: Nouns) -> Tokens:
    """ "On the desk", of "it should be on the desk"; "the red one" likewise."""
    words = part.words
    if part.mood is Mood.COMMAND and part.action == "find" and word_at(words, 0) in grammar.PRONOUNS:
        words = words[1:]
    elif part.mood is not Mood.STATEMENT:
        return []
    elif words[0].word in ("it", "its", "they", "theyre", "i", "ive"):
        words = words[1:]
        while words and words[0].word in _WHEREABOUTS:
            words = words[1:]
    if not words or words[-1].word == "here" or words[-1].word == "way":
        return []
    if words[0].word in grammar.PLACE_OPENINGS and len(words) > 2:
        return words
    if len(words) == 1 and (grammar.is_colour(words[0].word) or words[0].word.endswith("'s")):
        return [*words[0].saying("that is"), *words]
    is_same = words[0].word in ("the", "a", "an") and points_back(words, nouns)
    return [*words[0].saying(". it is"), *words] if is_same else []


def leans_on_earlier(words: Tokens) -> bool:
    """Whether a command's words have a pronoun or a "one" that an earlier clause must explain."""
    said = words_of(words)
    has_pronoun = not _POINTING_BACK.isdisjoint(said) and "with" not in said
    return (
        not words
        or has_pronoun
        or said[-1] in grammar.POINTERS
        or said[0] in grammar.POINTERS
        or said[-1] in ("both", "all")
    )


def subject_matter(words: Tokens, nouns: Nouns) -> Tokens:
    """The description in a remark: "my phone on the desk", of "I left my phone on the desk"."""
    starts = [index for index in range(len(words)) if _opens_thing(words, index, nouns)]
    if len(starts) > 1 and starts[0] == 0 and words[1].word in _WANTS:  # "Tom needs his mug"
        starts, owner = starts[1:], words[0].written + "'s"
        words = [its for token in words for its in (token.saying(owner) if token.word in ("his", "her") else [token])]
    if len(starts) > 1 and is_person(agent := grammar.head_word(words, nouns)) and not nouns.is_present(agent):
        starts = [start for start in starts if start >= head_noun(words, nouns)[1]]  # "the kids left a ball"
    if not starts:
        return []
    # In "one of the lamps is on", as after "if", only the rest of the clause says which.
    is_condition = words[0].word == "if" or not _UNSETTLED.isdisjoint(words_of(words[: starts[0] + 1]))
    is_condition |= words[starts[0]].word in grammar.INDEFINITE
    is_left = word_at(words, starts[0] - 1) == "left" and words[-1].word in ("on", "off", "open")
    words = _without_contraction(words[starts[0] :], nouns)
    if words_of(words[:2]) == ["some", "of"] and not grammar.COPULAS.isdisjoint(words_of(words)):
        words = words[2:]  # "some of the mugs are dirty" speaks of all that are
    if is_left:
        return [*words[:-1], *words[-1].saying("that is"), words[-1]]
    for index in range(head_noun(words, nouns)[1], len(words)):
        word, after = words[index].word, word_at(words, index + 1)
        is_relative = words[index - 1].word in grammar.RELATIVES
        if (word in grammar.FINITE and not is_relative) or _is_verb(words, index, nouns):
            if word in grammar.COPULAS and (after in grammar.PLACE_OPENINGS) and len(words) > index + 3:
                return [*words[:index], *words[index + 1 :]]
            return [*words[:index], *words[index].saying("that"), *words[index:]] if is_condition else words[:index]
    return trimmed(words)


def _without_contraction(words: Tokens, nouns: Nouns) -> Tokens:
    """ "The kettle's boiled" has no owner in it."""
    for index, token in enumerate(words):
        noun = token.word.removesuffix("'s")
        if noun != token.word and nouns.is_present(noun) and not nouns.is_thing(word_at(words, index + 1)):
            return [*words[:index], *token.saying(f"{noun} is"), *words[index + 1 :]]
    return words


def _opens_thing(words: Tokens, index: int, nouns: Nouns) -> bool:
    word = words[index].word
    if word in grammar.SUBJECTS or (word in grammar.POINTERS and word_at(words, index + 1) in grammar.FUNCTION_WORDS):
        return False
    if word in ("something", "anything") and word_at(words, index + 1) in ("to", "for"):
        return True
    return grammar.opens_phrase(word) or (nouns.is_thing(word) and word not in grammar.UNNAMED)


def _is_verb(words: Tokens, index: int, nouns: Nouns) -> bool:
    word = words[index].word
    is_inflected = word.endswith("ed") and word not in lexicon.ROLES and not nouns.is_thing(word)
    return is_inflected and nouns.is_thing(words[index - 1].word)
