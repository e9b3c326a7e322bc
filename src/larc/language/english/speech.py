"""From a transcript to what the speaker meant to say: no wake words, fillers, repeats or misheard words."""

import re
from functools import lru_cache

from larc.language import lexicon, wordnet
from larc.language.english import grammar, verbs
from larc.language.english.grammar import Nouns, listed
from larc.language.english.tokens import Tokens, word_at, words_of

_NOISES = re.compile(r"u+[hm]+|e+r+m*|e+h+m*|a+h+m*|h+m+|m{3,}|o+h+")
_ANYWHERE = listed("please pls plz kindly thanks thankyou cheers asap basically literally")
_GREETINGS = listed("hey hi hello yo ok okay alright well so yeah yes yep listen great good cool perfect fine and now")
_WAKE_WORDS = listed("robot alexa siri google jarvis computer assistant buddy mate bot larc")
_ASIDES = (
    *("thank you very much", "thank you so much", "thanks a lot", "thanks so much", "thank you", "excuse me"),
    *("if you dont mind", "if you please", "real quick", "right away", "right now", "for me", "for us", "you know"),
    *("i think", "i guess", "i believe", "let me see", "let me think", "lets see", "by the way", "do me a favor"),
    *("do me a favour", "good morning", "good evening", "good afternoon", "as soon as possible", "whats it called"),
)
_ASIDES_BY_START = {
    first: [aside.split() for aside in _ASIDES if aside.startswith(first + " ")]
    for first in {aside.split()[0] for aside in _ASIDES}
}
_ASIDE_WORDS = listed("thank me us quick now way possible called good like about well")
_SLURRED = {"gimme": "give me", "wanna": "want to", "gotta": "need to", "lemme": "let me", "u": "you", "ya": "you"}
_SLURRED |= {"da": "the", "outta": "out of", "couldya": "could you", "thee": "the"}
# Within a noun phrase. The room's own nouns are matched by their sound.
_MISHEARD = {"read": "red", "blew": "blue", "write": "right", "rite": "right", "wight": "white", "steal": "steel"}
_MISHEARD |= {"medal": "metal", "won": "one", "would": "wood", "grate": "gray", "draw": "drawer", "palette": "pallet"}
# Before a noun phrase.
_MISHEARD_PREPOSITIONS = {"too": "to", "two": "to", "buy": "by", "bye": "by", "inn": "in", "four": "for"}
_MISHEARD_NUMBERS = {"to": "two", "too": "two", "for": "four", "won": "one", "ate": "eight", "tree": "three"}
_LETTERS = {"bee": "B", "be": "B", "see": "C", "sea": "C", "dee": "D", "eff": "F", "gee": "G", "pee": "P", "ay": "A"}
_SOUNDS = tuple(
    (re.compile(spelling), sound)
    for spelling, sound in (
        *((r"^wr", "r"), (r"^kn", "n"), (r"^wh", "w"), (r"ph", "f"), (r"c(?=[eiy])", "s"), (r"ck|c(?!h)", "k")),
        *((r"igh|i(?=[^aeiou]es?$)", "I"), (r"a[iy]|eigh|a(?=[^aeiou]es?$)", "A"), (r"e[ea]", "E")),
        *((r"oa|ow|o(?=[^aeiou]e[sd]?$)", "O"), (r"(?<=[^aeiou])e(?=[sd]?$)", ""), (r"y", "i"), (r"(.)\1", r"\1")),
    )
)
_SOMETIMES_FILLERS = listed("like what how as")
_LONGEST_STAMMER = 3  # letters
_LONGEST_REPEAT = 4  # words
_LOOSE_ENDS = grammar.JOINERS - {"next", "first"}


def _is_coded(tokens: Tokens, index: int, nouns: Nouns) -> bool:
    """Whether a word comes where the "B" of "rack B" or "rack B 2" would."""
    after = word_at(tokens, index + 1)
    is_last = not after or after in lexicon.CARDINALS or after.isdigit()
    return is_last and _takes_number(tokens, index - 1, nouns)


def _takes_number(tokens: Tokens, index: int, nouns: Nouns) -> bool:
    """Whether the words up to here are a name with no article, as in "go to desk"."""
    noun, start = word_at(tokens, index), index
    while word_at(tokens, start - 1) and tokens[start - 1].word not in grammar.FUNCTION_WORDS:
        start -= 1
    is_bare = word_at(tokens, start - 1) not in grammar.DETERMINERS
    return noun in nouns.words and is_bare and grammar.UNNAMED.isdisjoint(words_of(tokens[:start]))


@lru_cache(maxsize=16)
def _openings(label_words: frozenset[str]) -> frozenset[str]:
    """What may be the first word of a label that is written as one."""
    return frozenset(word[:end] for word in label_words for end in range(_LONGEST_STAMMER + 1, len(word)))


def _compound_heard(first: str, second: str, label_words: frozenset[str]) -> str | None:
    """ "Board", of "white bored" in a room with a whiteboard."""
    if second in grammar.FUNCTION_WORDS:
        return None
    ends = (word.removeprefix(first) for word in sorted(label_words) if word.startswith(first) and word != first)
    return next((end for end in ends if end != second and _sound(end) == _sound(second)), None)


_SUSPECTS = frozenset({*_MISHEARD, *_MISHEARD_PREPOSITIONS, *_MISHEARD_NUMBERS})
_BEFORE_TO = listed("next close closest nearest go over back")
_NUMBERED = listed("door dock bay aisle shelf rack room bed station gate level row")


def cleaned(tokens: Tokens, nouns: Nouns) -> Tokens:
    """The same list if there is nothing to change."""
    kept = _without_repeats(_without_opening(_without_fillers(tokens), nouns))
    kept = _as_meant(_without_false_starts(kept, nouns), nouns)
    return tokens if kept == tokens else trimmed(kept)


def may_change(word: str) -> bool:
    """Whether a word can be why a sentence is changed, in any room. "To" and "for" are, but only beside rarer words."""
    is_misheard = (word in _SUSPECTS and word not in ("to", "for", "two", "four")) or word in _NUMBERED - lexicon.NOUNS
    is_aside = word in _WAKE_WORDS - lexicon.NOUNS or word in _ASIDE_WORDS or word in _ANYWHERE or word in _SLURRED
    return is_misheard or is_aside or bool(_NOISES.fullmatch(word))


def misheard_labels(words: list[str], label_words: frozenset[str]) -> list[str]:
    """Those of the words that name nothing, and sound like a word of a label."""
    strange = filter(_is_no_thing, words)
    return [word for word in strange if _sound(word) in _sounds(label_words) and word not in label_words]


def trimmed(tokens: Tokens) -> Tokens:
    """With no pause or joining word at either end."""
    start, end = 0, len(tokens)
    while start < end and tokens[start].word in grammar.PAUSES:
        start += 1
    while start < end and (tokens[end - 1].word in grammar.PAUSES or tokens[end - 1].word in _LOOSE_ENDS):
        end -= 1
    return tokens[start:end]


@lru_cache(maxsize=1 << 14)
def _may_be_filler(word: str) -> bool:
    is_listed = word in _ANYWHERE or word in _ASIDES_BY_START or word in _SLURRED or word in _SOMETIMES_FILLERS
    return is_listed or bool(_NOISES.fullmatch(word))


def _without_fillers(tokens: Tokens) -> Tokens:
    if not any(map(_may_be_filler, words_of(tokens))):
        return tokens
    kept: Tokens = []
    resume = 0
    for index, token in enumerate(tokens):
        if index < resume:
            continue
        if token.word == "as" and words_of(tokens[index + 1 : index + 3]) == ["well", "as"]:
            kept, resume = [*kept, *token.saying("and")], index + 3
        elif not _may_be_filler(token.word):
            kept.append(token)
        elif length := _filler_length(tokens, index):
            resume = index + length
            if word_at(tokens, resume) == "," and word_at(kept, len(kept) - 1) in grammar.FUNCTION_WORDS:
                resume += 1
                if kept[-1].word == "," and word_at(kept, len(kept) - 2) in grammar.FUNCTION_WORDS:
                    kept.pop()  # "the, um, mug"
        elif token.word in _SLURRED and not word_at(tokens, index + 1).startswith("shape"):
            kept += token.saying(_SLURRED[token.word])
        elif token.word == "oh":  # which was kept, between two digits
            kept += token.saying("zero")
        else:
            kept.append(token)
    return kept


def _filler_length(tokens: Tokens, index: int) -> int:
    word, before, after = tokens[index].word, word_at(tokens, index - 1), word_at(tokens, index + 1)
    for aside in _ASIDES_BY_START.get(word, ()):
        if words_of(tokens[index : index + len(aside)]) == aside:
            return 0 if word == "you" and before in ("do", "if") else len(aside)
    if (word, after) in (("what", "about"), ("how", "about")):
        return 2 * bool(word_at(tokens, index + 2))
    if word == "like":
        is_stalling = before in grammar.ARTICLES or before in (",", "", "me") or bool(_NOISES.fullmatch(before))
        return is_stalling or after == "," or (before in verbs.FETCHING and grammar.opens_phrase(after))
    is_zero = word == "oh" and before in lexicon.CARDINALS and after in lexicon.CARDINALS
    return word in _ANYWHERE or (bool(_NOISES.fullmatch(word)) and not is_zero)


def _without_opening(tokens: Tokens, nouns: Nouns) -> Tokens:
    start = 0
    while start < len(tokens) - 1 and _is_opening(tokens, start, nouns):
        start += 1
    is_called = len(tokens) - start > 2 and tokens[-1].word in _WAKE_WORDS and not nouns.is_label(tokens[-1].word)
    is_called = is_called and (tokens[-2].word == "," or tokens[-1].word in ("robot", "alexa", "buddy", "mate"))
    return tokens[start : len(tokens) - (is_called and nouns.ends_phrase(tokens[-2].word.replace(",", "it")))]


def _is_opening(tokens: Tokens, index: int, nouns: Nouns) -> bool:
    word, after = tokens[index].word, tokens[index + 1].word
    if word in grammar.PAUSES:
        return True
    is_before_clause = after in grammar.PAUSES or after in grammar.SUBJECTS or after in grammar.ARTICLES
    is_before_clause |= after in _GREETINGS or after in _WAKE_WORDS or after in ("where", "wheres", "what", "how")
    is_before_request = after in grammar.MODALS and word_at(tokens, index + 2) in ("you", "i")
    if word in ("cool", "good", "fine", "great", "perfect", "right"):
        return after in ("now", "so", "then") or (after == "," and word != "right")
    if word in _GREETINGS:
        return True
    is_greeted = word_at(tokens, index - 1) in ("hey", "hi", "hello", "yo")
    if word in _WAKE_WORDS:
        is_before_verb = verbs.may_be_verb(after) and verbs.takes_object(tokens, index + 1)
        is_before_verb |= verbs.is_common(after) and word_at(tokens, index + 2) in ("on", "off", "up", "to")
        if nouns.is_label(word) or word in lexicon.NOUNS:
            return is_greeted or is_before_request or is_before_verb
        return not nouns.is_compound(word, after) and after not in ("arm", "vacuum", "dog")
    # Any other name that is called.
    is_name = word not in grammar.FUNCTION_WORDS and word not in lexicon.ROLES and not nouns.is_label(word)
    if not is_name or verbs.may_be_verb(word) or not word.isalpha():
        return False
    is_before_verb = verbs.is_common(after) and verbs.takes_object(tokens, index + 1)
    return is_before_request or is_before_verb or (is_greeted and is_before_clause)


def _without_repeats(tokens: Tokens) -> Tokens:
    words = words_of(tokens)
    if len(set(words)) == len(words):
        return tokens
    kept, resume = [], 0
    for index, word in enumerate(words):
        if index < resume:
            continue
        if word in words[index + 1 : index + _LONGEST_REPEAT + 2] and word not in grammar.PAUSES:
            resume = index + _repeated_length(words, index)
        if index >= resume:
            kept.append(tokens[index])
    return kept


def _repeated_length(words: list[str], index: int) -> int:
    """How many words from here are said again at once, with the pause between."""
    for length in range(1, _LONGEST_REPEAT + 1):
        said, end = words[index : index + length], index + length
        again = end + (words[end : end + 1] in ([","], ["-"]))
        if words[again : again + length] == said:
            is_meant = length > 2 and said[0] in grammar.PREPOSITIONS and said[-1] not in grammar.DETERMINERS
            is_meant |= length > 2 and not grammar.PREPOSITIONS.isdisjoint(said[1:])  # "the box on the box on the rack"
            is_meant |= said == ["can"] or said[0].isdigit() or (again > end and said[-1] not in grammar.FUNCTION_WORDS)
            return 0 if is_meant else again - index
    return 0


def _without_false_starts(tokens: Tokens, nouns: Nouns) -> Tokens:
    """ "The red the blue mug", "the mu- the bottle", "the bl blue mug"."""
    words, dropped = words_of(tokens), set[int]()
    for index in (index for index, word in enumerate(words[:-2]) if word in grammar.ARTICLES):
        word, after = words[index + 1], words[index + 2]
        is_cut = after == "-" and tokens[index + 1].end == tokens[index + 2].start and word not in lexicon.ROLES
        if word in grammar.ARTICLES:
            dropped.add(index)
        elif is_cut and not nouns.is_present(word):
            dropped.update(range(index + (word_at(tokens, index + 3) not in grammar.ARTICLES), index + 3))
        elif after in grammar.ARTICLES and grammar.is_colour(word) and not nouns.is_thing(word) and word != "light":
            dropped.update((index, index + 1))
        elif after.startswith(word) and 1 < len(word) <= _LONGEST_STAMMER and word not in lexicon.ROLES:
            dropped.update([] if nouns.is_thing(word) or word in nouns.words or word.isdigit() else [index + 1])
    return [token for index, token in enumerate(tokens) if index not in dropped] if dropped else tokens


def _as_meant(tokens: Tokens, nouns: Nouns) -> Tokens:
    meant, openings, words = list(tokens), _openings(nouns.words), words_of(tokens)
    like_labels = misheard_labels(words, nouns.words)
    for index, token in enumerate(tokens):
        word, before = token.word, words[index - 1] if index else ""
        is_suspect = word in _SUSPECTS or word in like_labels
        if before in openings and (whole := _compound_heard(before, word, nouns.words)):
            [meant[index]] = token.saying(whole)
        elif word in _LETTERS and _is_coded(meant, index, nouns):
            [meant[index]] = token.saying(_LETTERS[word])
        elif is_suspect and (heard := _misheard(meant, index, nouns)):
            [meant[index]] = token.saying(heard)
    return meant


def _misheard(tokens: Tokens, index: int, nouns: Nouns) -> str | None:
    word, before, after = tokens[index].word, word_at(tokens, index - 1), word_at(tokens, index + 1)
    if word in _MISHEARD_PREPOSITIONS and after in grammar.ARTICLES and before not in grammar.DETERMINERS:
        is_counted = word in ("two", "four") and not (nouns.ends_phrase(before) or before in _BEFORE_TO)
        return None if is_counted else _MISHEARD_PREPOSITIONS[word]
    if word in _MISHEARD_NUMBERS:
        is_count = before in ("the", "all") and after.endswith("s") and nouns.is_thing(after) and word != "tree"
        is_number = not after and (before == "number" or before in _NUMBERED) and word not in nouns.words
        if is_count or is_number or (not after and word != "tree" and _takes_number(tokens, index - 1, nouns)):
            return _MISHEARD_NUMBERS[word]
    is_in_phrase = before in grammar.ARTICLES or before.endswith("'s") or grammar.is_modifier(before)
    if word in _MISHEARD:
        meant = _MISHEARD[word]
        is_plausible = meant in nouns.words or (meant in lexicon.ROLES and meant not in lexicon.NOUNS)
        is_plausible &= word != "grate" or nouns.is_thing(after)
        return meant if is_in_phrase and is_plausible and word not in nouns.words else None
    return (
        _sounds(nouns.words).get(_sound(word))
        if word not in _SUSPECTS and (is_in_phrase or before in nouns.words)
        else None
    )


@lru_cache(maxsize=1 << 14)
def _is_no_thing(word: str) -> bool:
    """The absent "flour" is not the flower."""
    is_known = word in lexicon.ROLES or word in grammar.FUNCTION_WORDS or grammar.is_modifier(word)
    return word.isalpha() and not is_known and not wordnet.is_physical_thing(word) and not verbs.is_common(word)


@lru_cache(maxsize=16)
def _sounds(words: frozenset[str]) -> dict[str, str]:
    return {_sound(word): word for word in sorted(words) if len(word) > 2}


@lru_cache(maxsize=1 << 14)
def _sound(word: str) -> str:
    for spelling, sound in _SOUNDS:
        word = spelling.sub(sound, word)
    return word
