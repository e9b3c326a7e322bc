"""Which word is a command's verb, and what sort of verb it is. Model-labelled.

Any word may be a verb where the words round it say so. The lists only say what follows a verb of each sort.
"""

from functools import lru_cache

from larc.language import lexicon, wordnet
from larc.language.english import grammar
from larc.language.english.grammar import Nouns, listed
from larc.language.english.tokens import Tokens, word_at
from larc.language.lexicon import Role

# "On the table" says where the object goes.
PLACING = listed("""
    put place set lay drop leave stick pop hang throw toss chuck stack store stow stash load insert pour return move
    transfer shift push drag slide park dump deposit position rest tuck shove relocate replace pile mount install
    shelve fit plug dispose hide keep lean prop spread drape arrange unload pack file dock wheel roll pull plonk bung
    lower lift sit stand empty tip scoot nudge haul reposition restock stock discard
""")
# These as often take no destination: "lift the box on the pallet".
LOOSELY_PLACING = listed("""
    push pull drag lift lower empty replace keep pack file unload wheel roll plug stock restock discard dispose tip
    arrange haul fit sit stand nudge
""")
FETCHING = listed("get grab fetch bring take pass hand give carry retrieve collect gather deliver send show pick")
FINDING = listed("find locate search seek spot")
SELECTING = listed("choose chose select pick click identify highlight mark")
MOVING = listed("go walk drive navigate head come run travel proceed approach enter reach move return get step hurry")
VIEWING = listed("""
    face look stand imagine stare see orient sit start begin assume pretend suppose note notice lie view think consider
    picture say turn rotate spin focus count
""")
# "In the sink" may say where it is done.
TREATING = listed("wash rinse soak heat warm cook microwave bake boil toast chill cool freeze charge dry reheat fry")
SWITCHING = listed("turn switch power shut flick flip plug")
DECLINING = listed("ignore forget skip avoid disregard")
WANTING = listed("want need like love have fancy require prefer")
THROWING = listed("throw toss chuck")
DISCARDING = listed("discard bin trash")
TURNING = MOVING | VIEWING | listed("stop wait stay")  # these may have no object
_COMMON = PLACING | FETCHING | FINDING | SELECTING | MOVING | TREATING | SWITCHING | DECLINING
_COMMON |= listed(
    "open close clean wipe slice cut fill use check look tidy lock unlock inspect scan unplug remove make wait"
)

_NEVER = (
    grammar.FUNCTION_WORDS
    | listed("up down away back")
    | listed("like near next left right middle thank thanks mind let been being")
)
_ONLY_AFTER_VERBS = listed("up off away out down")
_DESCRIBING = (Role.RELATION, Role.PLACE, Role.ORDINAL, Role.NUMBER, Role.COPULA, Role.HAS, Role.NOT, Role.FILLER)
_MOSTLY = 0.5


def base(word: str) -> str:
    return word if word in _COMMON else wordnet.verb_base(word) or word


def is_common(word: str) -> bool:
    return word in _COMMON


@lru_cache(maxsize=1 << 14)
def may_be_verb(word: str) -> bool:
    """Whether a word is a verb's base form."""
    return word in _COMMON or (word not in _NEVER and wordnet.verb_base(word) == word)


def takes_object(tokens: Tokens, index: int) -> bool:
    """Whether a noun phrase plainly starts after this word, or after its particle."""
    after = index + 1 + (word_at(tokens, index + 1) in _ONLY_AFTER_VERBS)
    word = word_at(tokens, after)
    if word in ("the", "a"):  # but not "chair the closest to the door"
        role = lexicon.ROLES.get(word_at(tokens, after + 1))
        is_aside = role in (Role.RELATION, Role.PLACE) and word_at(tokens, after + 2) in ("to", "of", "from", "")
        return not is_aside
    if word == "all":
        return word_at(tokens, after + 1) not in ("alone", "by") and word_at(tokens, after + 2) != "way"
    if word == "that":
        return word_at(tokens, after + 1) not in grammar.FINITE and not word_at(tokens, after + 1).endswith("s")
    if word in grammar.INDEFINITE and word not in ("an", "some", "any", "another"):
        following = word_at(tokens, after + 1)  # but not "rack 2" or "door two"
        is_counted = grammar.is_modifier(following) or (following.endswith("s") and following not in grammar.FINITE)
        return is_counted and tokens[index].word in _COMMON
    return grammar.opens_phrase(word) or word in grammar.PRONOUNS or word in ("me", "us", "everything", "something")


def opens_command(tokens: Tokens, index: int, nouns: Nouns, is_expected: bool) -> bool:
    """Whether the word that starts a clause is a verb. `is_expected` after "please", or beside another command."""
    word, after = tokens[index].word, word_at(tokens, index + 1)
    if word in ("head", "point") and (after in grammar.GOALS or after in ("over", "back", "at")):
        return True
    if word in _NEVER or not word.isalpha() or (lexicon.ROLES.get(word) in _DESCRIBING and after != "the"):
        is_handling = takes_object(tokens, index) or after in nouns.words
        if word == "touch" and after in grammar.PRONOUNS:
            return True
        return word == "close" and after != "to" and (is_expected or is_handling)
    if not may_be_verb(word):
        is_new_word = not wordnet.usage(word) and word not in lexicon.ROLES and not nouns.is_thing(word)
        is_new_word |= after == "the" and any(its.is_goal for its in grammar.prepositions(tokens[index:]))
        return is_new_word and takes_object(tokens, index) and not _is_statement(tokens, index)
    if takes_object(tokens, index):
        if word in _COMMON:
            return True
        is_numbered = after == "a" and word_at(tokens, index + 2) in grammar.NO_CONTENT  # "rack A"
        is_aside = lexicon.ROLES.get(word) in (*_DESCRIBING, Role.QUALITY) and word_at(tokens, index + 2) == "one"
        return not is_numbered and not is_aside and not _is_statement(tokens, index)
    if after in grammar.FINITE or after == "of" or nouns.is_compound(word, after) or after in grammar.RELATIVES:
        return word in _COMMON and after == "of" and word == "dispose"
    if word in SWITCHING and after in grammar.PARTICLES:
        return word_at(tokens, index + 3) != "wall"
    if nouns.is_label(word) or (word in lexicon.NOUNS and word not in _COMMON):
        return is_expected and _is_bare_object(after, nouns) and word in _COMMON
    if word in ("file", "pack", "stock", "pile", "stack", "set", "head", "hand", "spot", "position", "rest"):
        return is_expected or after in _ONLY_AFTER_VERBS or after == "to"
    if lexicon.ROLES.get(word) is Role.QUALITY or grammar.is_modifier(word):
        is_phrasal = after in _ONLY_AFTER_VERBS or after in ("and", ",")
        return word in _COMMON and after != "to" and (is_expected or (is_phrasal and word not in lexicon.QUALITIES))
    if word in _COMMON or word in VIEWING:
        return is_expected or not (word in lexicon.NOUNS and after in grammar.PREPOSITIONS)
    is_verb = wordnet.usage(word)[wordnet.VERB] >= _MOSTLY and not wordnet.is_physical_thing(word)
    if after in _ONLY_AFTER_VERBS and wordnet.is_phrasal(word, after):
        return True
    return is_verb and (is_expected or _is_bare_object(after, nouns) or after in ("to", "at", "for"))


def _is_bare_object(word: str, nouns: Nouns) -> bool:
    return nouns.is_thing(word) or grammar.is_modifier(word)


def _is_statement(tokens: Tokens, index: int) -> bool:
    """Whether a clause follows, as in "hint the chair is red"."""
    for position in range(index + 2, len(tokens)):
        word = tokens[position].word
        if word in grammar.COPULAS:
            return True
        if word in grammar.FUNCTION_WORDS:
            break
    return False
