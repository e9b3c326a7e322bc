"""Where a clause's subject ends and what is said of it begins, once the verb has moved to the front."""

from larc.language import lexicon, wordnet
from larc.language.english import grammar
from larc.language.english.grammar import Nouns, listed
from larc.language.english.questions.bearings import bearings
from larc.language.english.questions.patterns import match, search
from larc.language.english.speech import trimmed
from larc.language.english.tokens import Tokens, word_at

_STATES = listed("on off up down open out mine yours ours hers his theirs")
_PLACING = listed("""
    sitting standing lying laying hanging hung mounted placed located resting parked stacked stored kept leaning
""")
_BEFORE_PREDICATE = listed(
    "all both each not fully very too completely partially half more less as over under about already"
)
_WITH_COMPLEMENT = "(made|composed|built) [out] (of|from) ... | ... (than|same|similar|different|enough|as) ..."


def splits(words: Tokens, nouns: Nouns) -> list[tuple[Tokens, Tokens]]:
    """Each way to read the words as a subject and a predicate, the likeliest first."""
    fixed = bearings(words)
    inside = {index for its in fixed for index in range(its.start + 1, its.end)}
    opening, closing = {its.start for its in fixed}, {its.end for its in fixed}
    places = {its.start: its.end for its in grammar.prepositions(words)}
    inside |= {index for start, end in places.items() if start not in opening for index in range(start + 1, end + 1)}
    starts = [
        index
        for index in range(1, len(words))
        if index not in inside and (index in closing or _ends_subject(words, index, nouns))
    ]
    compared = {index for index in starts if _is_comparison(words[index:])}
    placing = [index for index in starts if index in opening or index in places or _places(words, index)]
    placing = [index for index in placing if index not in compared]
    for index in starts:
        if index not in placing and not _is_name(words, index, nouns) and _is_quality(words, index, nouns):
            return [_with_later_places(words, index, sorted({*opening, *places}))]
    last_or = max((index for index, token in enumerate(words) if token.word == "or"), default=len(words))
    return [(words[:index], words[index:]) for index in reversed(placing) if index < last_or]


def alternatives(predicate: Tokens) -> list[Tokens]:
    """The sides of "open or closed". Words that are said once are shared: "on my left or right"."""
    cuts = [index for index, token in enumerate(predicate) if token.word in ("or", ",")]
    if not any(predicate[index].word == "or" for index in cuts):
        return [predicate]
    bounds = zip([-1, *cuts], [*cuts, len(predicate)], strict=True)
    sides = [side for start, end in bounds if (side := trimmed(predicate[start + 1 : end]))]
    if len(sides) < 2 or [token.word for token in sides[-1]] == ["not"]:
        return sides[:1]
    first, last = sides[0], sides[-1]
    if ending := match("... (SIDE|in front) [side] tail=(of <anchor>)", last):
        shared = ending["anchor"] if first[-1].word == "behind" else ending["tail"]
        is_open = first[-1].word in lexicon.DIRECTIONS or first[-1].word == "side"
        sides = [*(side + shared * is_open for side in sides[:-1]), last]
    if first[0].word in grammar.PREPOSITIONS or first[0].word == "made":
        sides[1:] = [_opened_like(first, side) for side in sides[1:]]
    return sides


def _opened_like(first: Tokens, side: Tokens) -> Tokens:
    if side[0].word in grammar.PREPOSITIONS or side[0].word in lexicon.RELATIONS or len(first) == 1:
        return side
    length = next((index for index, token in enumerate(first) if token.word in grammar.DETERMINERS), None)
    if length is None:
        return first[:-1] + side
    return first[: length + (side[0].word not in grammar.DETERMINERS)] + side


def _ends_subject(words: Tokens, index: int, nouns: Nouns) -> bool:
    """Whether a noun phrase may end before this word."""
    before, word = words[index - 1].word, words[index].word
    if before in grammar.POINTERS:
        return index == 1 and not any(nouns.is_thing(token.word) for token in words[1:3])
    if before in ("i", "we", "you", "they", ",") or before in grammar.UNNAMED:
        return True
    is_side = before in ("left", "right", "front", "side") and word_at(words, index - 2) in (
        "the",
        "in",
        *lexicon.PLACES,
    )
    is_name = _is_name(words, index - 1, nouns)
    is_named = nouns.ends_phrase(before) or nouns.is_label(before) or before in lexicon.ALSO_NOUNS or is_name
    if (
        (word == "of" and not _is_comparison(words[index:]))
        or before in grammar.ARTICLES - {"a"}
        or nouns.is_compound(before, word)
    ):
        return False
    return is_side or (is_named and not (word.isdigit() and not _is_measure(words[index:])))


def _is_name(words: Tokens, index: int, nouns: Nouns) -> bool:
    """As the letter is in "rack B", and not in "is the thing a rack"."""
    word, after = words[index].word, word_at(words, index + 1)
    is_article = words[index].written == "a" and (nouns.is_thing(after) or after in lexicon.QUALITIES)
    return len(word) == 1 and word.isalnum() and nouns.is_thing(word_at(words, index - 1)) and not is_article


def _places(words: Tokens, index: int) -> bool:
    word, after = words[index].word, word_at(words, index + 1)
    if word in _STATES and after in ("", "or", ","):
        return False
    if word in _PLACING or (word in lexicon.RELATIONS and (after or word in ("behind", "ahead"))):
        return True
    return word in grammar.PREPOSITIONS and bool(match("{word} (the|my|your|top|front) ...", words[index:]))


def _is_quality(words: Tokens, index: int, nouns: Nouns) -> bool:
    """Whether a predicate that is no place starts here: an adjective, a participle, a measure or a noun phrase."""
    word, after = words[index].word, word_at(words, index + 1)
    if word in grammar.RELATIVES or word in ("and", "or", ",", "with", "i", "im", "than"):
        return False
    if word in _STATES or word in _BEFORE_PREDICATE or word in grammar.ARTICLES or word.endswith("'s"):
        return True
    if _is_comparison(words[index:]):
        return True
    if word in grammar.FUNCTION_WORDS:
        return False
    if word in lexicon.QUALITIES or grammar.is_modifier(word) or word.endswith(("ed", "ing")):
        return not (after and nouns.is_compound(word, after)) and not nouns.is_label(word)
    if nouns.is_thing(word):
        return after in ("", "or") and not nouns.is_label(word) and word not in lexicon.NOUNS
    return after in ("", "or", ",", "of", "out", "from") or wordnet.ADJECTIVE in wordnet.parts_of_speech(word)


def _is_comparison(words: Tokens) -> bool:
    """With a measure, or with another thing: "over 1 m tall", "closer to me than the desk", "of the same colour"."""
    word = words[0].word
    if word in ("over", "under", "above", "below", "between"):
        return _is_measure(words[1:])
    is_comparative = word.endswith("er") and (word in lexicon.RELATIONS or word in lexicon.QUALITIES)
    return _is_measure(words) or bool(match("... than ..." if is_comparative else "of the same {what}", words))


def _is_measure(words: Tokens) -> bool:
    return bool(match("{number} {unit} (tall|high|wide|long|deep|away|from) ...", words)) and (
        words[0].word[0].isdigit() or words[0].word in lexicon.CARDINALS
    )


def _with_later_places(words: Tokens, index: int, places: list[int]) -> tuple[Tokens, Tokens]:
    """In "is the door open behind me", the place still says which door."""
    predicate = words[index:]
    has_complement = match(_WITH_COMPLEMENT, predicate) or next(search("by|with|from|away", predicate), None)
    is_placed = predicate[0].word in ("not", *grammar.ARTICLES, *_BEFORE_PREDICATE) or _is_comparison(predicate)
    ends = (its for its in places if its > index and words[its - 1].word != "or")
    end = len(words) if has_complement or is_placed else next(ends, len(words))
    return words[:index] + words[end:], words[index:end]
