"""Self-corrections: "on the counter no wait on the desk". What follows the signal replaces the last thing like it."""

from larc.language import lexicon
from larc.language.english import grammar, verbs
from larc.language.english.grammar import Nouns, head_noun, listed
from larc.language.english.speech import trimmed
from larc.language.english.tokens import Token, Tokens, word_at, words_of

TAKEN_BACK = "<taken-back>"  # stands after a clause that the speaker withdrew

_CANCELLING = ("never mind", "nevermind", "scratch that", "cancel that", "forget that", "forget it", "strike that")
_SIGNALS = (
    *_CANCELLING,
    *(
        "on second thoughts",
        "on second thought",
        "i meant to say",
        "i mean",
        "i meant",
        "or rather",
        "make that",
        "or actually",
        "or no",
        "or wait",
        "well actually",
        "or better",
    ),
    *("make it", "hang on", "hold on", "my bad", "my mistake", "no", "nope", "nah", "wait", "sorry"),
    *("oops", "whoops", "actually", "correction", "rather", "cancel", "i said"),
)
_BY_START = {
    first: [signal.split() for signal in _SIGNALS if signal.split()[0] == first]
    for first in {signal.split()[0] for signal in _SIGNALS}
}
# A signal that opens with a commoner word has one of these in it too.
FIRST_WORDS = frozenset(_BY_START).difference(["on", "or", "my"]) | listed("thought thoughts bad mistake better")
_LONGEST_PHRASE = 4  # words
_BEFORE_PLAIN_NO = grammar.FINITE | listed("with and but theres having that or")


def repaired(tokens: Tokens, nouns: Nouns) -> tuple[Tokens, bool]:
    """The words that stand, and whether they open by correcting an earlier utterance: "no, the blue one"."""
    corrects, index, tokens = False, 0, _with_denial_marked(tokens)
    while index < len(tokens):
        end = _signal_end(tokens, index, nouns) if tokens[index].word in _BY_START else index
        if end == index:
            index += 1
            continue
        said, signal, repair = trimmed(tokens[:index]), tokens[index:end], tokens[end:]
        corrects |= not said
        is_cancelled = not repair and " ".join(words_of(trimmed(signal))).endswith((*_CANCELLING, "cancel"))
        kept = _replaced(said, signal, repair, nouns) if said or is_cancelled else repair
        tokens, index = kept, max(len(kept) - len(repair), 0)
    return tokens, corrects


def _with_denial_marked(tokens: Tokens) -> Tokens:
    """ "The apple, not the apple, the banana" takes the apple back."""
    words = words_of(tokens)
    if "not" in words:
        index = words.index("not")
        end = index - (word_at(tokens, index - 1) == ",")
        for length in range(2, min(end, _LONGEST_PHRASE) + 1):
            denied, after = words[index + 1 : index + 1 + length], word_at(tokens, index + 1 + length)
            if denied == words[end - length : end] and (after == "," or after in grammar.ARTICLES):
                return [*tokens[:index], *tokens[index].saying("no ,"), *tokens[index:]]
    return tokens


def _signal_end(tokens: Tokens, start: int, nouns: Nouns) -> int:
    """Where a run of signals ends, such as "no, wait, sorry". It is `start` if the words mean something else."""
    end, signals = start, []
    while signal := next(
        (its for its in _BY_START.get(word_at(tokens, end), ()) if words_of(tokens[end : end + len(its)]) == its), None
    ):
        signals.append(" ".join(signal))
        end += len(signal)
        while word_at(tokens, end) in grammar.PAUSES:
            end += 1
    if len(signals) != 1:
        return end
    before, after = word_at(tokens, start - 1), word_at(tokens, end)
    if nouns.is_compound(tokens[start].word, word_at(tokens, start + 1)):
        return start  # "correction fluid"
    is_set_off = tokens[end - 1].word in grammar.PAUSES
    opens_repair = grammar.opens_phrase(after) or after in grammar.PREPOSITIONS or verbs.is_common(after)
    opens_repair |= after in ("not", "dont", "just")
    match signals[0]:
        case "no" if before in _BEFORE_PLAIN_NO or after in ("one", "need"):
            is_signal = is_set_off
        case "no":
            is_swap = grammar.is_modifier(after) and (not before or grammar.is_modifier(before))
            is_swap |= _is_number(before) and _is_number(after)
            is_swap |= nouns.is_thing(after) and after in words_of(tokens[max(start - 3, 0) : start])
            is_signal = is_set_off or opens_repair or is_swap or not after or (not before and not nouns.is_thing(after))
        case "wait" | "cancel" | "hold on" | "hang on" | "make it":
            is_verb = after in grammar.PREPOSITIONS and (not before or before in grammar.JOINERS or before == "to")
            is_verb |= signals[0] in ("hang on", "cancel") and bool(after) and not is_set_off and not before
            is_verb |= signals[0] == "hang on" and grammar.opens_phrase(after) and not is_set_off
            is_verb |= signals[0] != "wait" and (before in grammar.JOINERS or before in grammar.RELATIVES)
            opens_repair |= signals[0] == "make it" and before in grammar.PAUSES and grammar.is_colour(after)
            is_signal = not is_verb and (opens_repair or is_set_off or not after)
        case "actually" | "rather":
            is_after_phrase = not before or before in grammar.PAUSES or nouns.ends_phrase(before)
            is_signal = is_after_phrase and (opens_repair or not before) and after != "than"
        case "sorry":
            is_signal = bool(after) and after not in grammar.SUBJECTS and before != "im"
            is_signal &= (after, word_at(tokens, end + 1)) != ("to", "bother") and after not in ("for", "about")
        case "never mind" | "forget that" | "cancel that" if not before and after and not is_set_off:
            is_signal = False  # "never mind the mug"
        case _:
            is_signal = not after or after[0].isalnum()
    return end if is_signal else start


def _is_number(word: str) -> bool:
    return word.isdigit() or word in lexicon.NUMBERS or word == "one" or (len(word) == 1 and word in "bcdefgh")


def _replaced(said: Tokens, signal: Tokens, repair: Tokens, nouns: Nouns) -> Tokens:
    first = word_at(repair, 0)
    withdrawn = [*said, *signal[0].saying(TAKEN_BACK), *repair]
    if not first:
        return withdrawn
    if first == "not":
        return _after_denial(said, signal, repair, nouns)
    is_verb = verbs.opens_command(repair, 0, nouns, is_expected=False) and not nouns.is_present(first)
    if is_verb or first in grammar.SUBJECTS or first in grammar.MODALS or first in ("dont", "just", "where", "wheres"):
        return withdrawn
    if first in ("its", "it") or (first, word_at(repair, 1)) == ("they", "are"):  # "no wait, it's on the desk"
        rest = repair[1 + (word_at(repair, 1) in grammar.COPULAS) :]
        return _replaced(said, signal, rest, nouns) if rest else withdrawn
    if first in grammar.PREPOSITIONS or (grammar.prepositions(repair[:3])[:1] and first in ("left", "right", "close")):
        return [*said[: _last_preposition(said, first)], *repair]
    if grammar.opens_phrase(first) and not _is_number(first):
        return _with_phrase(said, repair, nouns)
    return _with_word(said, repair, nouns)


def _after_denial(said: Tokens, signal: Tokens, repair: Tokens, nouns: Nouns) -> Tokens:
    """ "The red mug, no, not the red one, the blue one": the denial only repeats what is withdrawn."""
    for index in range(2, len(repair)):
        word, before = repair[index].word, repair[index - 1].word
        is_restart = word == repair[1].word or grammar.opens_phrase(word) or verbs.is_common(word)
        if before in (",", "but") or (is_restart and (nouns.ends_phrase(before) or before == "that")):
            return _replaced(said, signal, repair[index + (word == "but") :], nouns)
    return [*said, *signal[0].saying(TAKEN_BACK)]


def _last_preposition(said: Tokens, word: str) -> int:
    """Where the phrase starts that one opening with `word` replaces."""
    starts = [its.start for its in grammar.prepositions(said)]
    starts += [index for index, token in enumerate(said) if token.word in ("from", "with", "off", word)]
    starts = sorted(start for start in starts if start > 0 and word_at(said, start - 1) not in ("next", "close"))
    alike = [start for start in starts if said[start].word == word]
    if said[-1].word in grammar.PREPOSITIONS or said[-1].word in grammar.ARTICLES:  # "put it on the no in the sink"
        return max((index for index, token in enumerate(said) if token.word in grammar.PREPOSITIONS), default=len(said))
    return (alike or starts or [len(said)])[-1]


def _phrases(said: Tokens, nouns: Nouns) -> list[tuple[int, int, int]]:
    """The start of each noun phrase, and the start and end of its noun."""
    found = []
    inside = {index for its in grammar.prepositions(said) for index in range(its.start, its.end)}
    for index, token in enumerate(said):
        before = word_at(said, index - 1)
        is_bare = (not before or before in grammar.PREPOSITIONS or verbs.is_common(before)) and nouns.is_thing(
            token.word
        )
        is_determined = (
            grammar.opens_phrase(token.word) and not grammar.opens_phrase(before) and not _is_number(token.word)
        )
        if (is_bare or is_determined) and index not in inside and token.word != "that":
            start, end = head_noun(said[index:], nouns)
            found.append((index, index + start, index + end))
    return found


def _with_phrase(said: Tokens, repair: Tokens, nouns: Nouns) -> Tokens:
    phrases = _phrases(said, nouns)
    if not phrases:
        return [*said, *repair]
    is_quality = len(repair) == 2 and (grammar.is_colour(repair[1].word) or repair[1].word in lexicon.PLACES)
    if (is_quality and not nouns.is_label(repair[1].word)) or repair[-1].word.endswith("'s"):
        repair = [*repair, *repair[-1].saying("one")]
    noun_end = 2 if word_at(repair, 1) in grammar.STAND_INS else head_noun(repair, nouns)[1]
    noun, has_more = word_at(repair, noun_end - 1), word_at(repair, noun_end) in grammar.PREPOSITIONS
    has_colour = any(grammar.is_colour(token.word) for token in repair[:noun_end])

    def likeness(phrase: tuple[int, int, int]) -> tuple[float, ...]:
        start, _, end = phrase
        return (
            end == start + 1 == len(said) and said[start].word in grammar.ARTICLES,  # broken off
            word_at(said, end - 1) == noun,
            has_colour and any(grammar.is_colour(token.word) for token in said[start:end]),
            has_more and word_at(said, end) in grammar.PREPOSITIONS,
            noun in grammar.STAND_INS and start == phrases[0][0] and not _is_moved(said),
            nouns.are_alike(word_at(said, end - 1), noun),
            start,
        )

    start, old_start, old_end = max(phrases, key=likeness)
    if noun in grammar.STAND_INS and old_end > old_start:
        old = said[old_start:old_end]
        if word_at(repair, 1) == "other":  # "the red mug, no, the other one"
            but = repair[noun_end - 1].saying("except")
            return [*said[:start], repair[0], *old, *but, *said[start:old_end], *said[old_end:], *repair[noun_end:]]
        repair = [*repair[: noun_end - 1], *_at(old, repair[noun_end - 1]), *repair[noun_end:]]
    rest = said[old_end:]
    while rest and (_is_number(rest[0].word) or words_of(rest) == ["a"] or rest[0].word in grammar.STAND_INS):
        rest = rest[1:]
    if has_more:
        goals = [its.start for its in grammar.prepositions(rest) if its.is_goal]
        is_restated = any(its.is_goal for its in grammar.prepositions(repair))
        rest = rest[goals[0] :] if goals and not is_restated else []
    return [*said[:start], *trimmed(repair), *rest] if rest else [*said[:start], *repair]


def _is_moved(said: Tokens) -> bool:
    return any(token.word in verbs.PLACING for token in said) or any(its.is_goal for its in grammar.prepositions(said))


def _at(tokens: Tokens, place: Token) -> Tokens:
    return place.saying(" ".join(token.written for token in tokens))


def _with_word(said: Tokens, repair: Tokens, nouns: Nouns) -> Tokens:
    """ "The red, no, blue mug"; "dock door 2, sorry, 3"; "the mug, I mean bottle"."""
    word = repair[0].word
    if word_at(repair, 1) in grammar.STAND_INS:
        return _with_phrase(said, [*repair[0].saying("the"), *repair], nouns)
    tests = (_is_number, grammar.is_colour, lexicon.PLACES.__contains__, grammar.is_modifier, nouns.is_thing)
    is_alike = next((test for test in tests if test(word)), nouns.ends_phrase)
    alike = [index for index, token in enumerate(said) if is_alike(token.word)]
    if is_alike is _is_number and said[-1].word == "a":
        alike.append(len(said) - 1)
    if not alike or is_alike == nouns.is_thing:
        phrases = _phrases(said, nouns)
        is_determined = bool(phrases) and grammar.opens_phrase(said[phrases[-1][0]].word)
        if len(repair) == 1 and not alike and phrases:
            return [*said[: phrases[-1][1]], *repair, *said[phrases[-1][1] :]]
        return _with_phrase(said, [*repair[0].saying("the" * is_determined), *repair], nouns)
    if len(trimmed(repair)) == 1:
        return [*said[: alike[-1]], repair[0], *said[alike[-1] + 1 :]]
    return [*said[: alike[-1]], *repair]
