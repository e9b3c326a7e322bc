"""Whether an utterance asks a question, and its programs if it does."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress

from larc.language import lexicon
from larc.language.english import grammar, verbs
from larc.language.english.acts import Asked, Topic
from larc.language.english.discourse import PENDING
from larc.language.english.grammar import Nouns, listed
from larc.language.english.parser import Reading
from larc.language.english.questions.patterns import first_match, match, without
from larc.language.english.questions.phrases import Phrases, Unreadable
from larc.language.english.questions.polar import polar_questions
from larc.language.english.questions.wh import wh_questions
from larc.language.english.references import Resolver
from larc.language.english.speech import trimmed
from larc.language.english.tokens import Tokens, word_at
from larc.language.program.nodes import Program
from larc.language.program.questions import Query, Question

_LONGEST = 60  # words
_WH = listed("what which where who whom whose how why")
_CONTRACTIONS = {"whats": "what is", "wheres": "where is", "whos": "who is", "how's": "how is", "theres": "there is"}
_AUXILIARIES = grammar.COPULAS | grammar.MODALS | listed("do does did dont doesnt have has")
_POSTURES = listed("facing standing sitting seated looking entering lying watching")
_LEADING = listed("tell know check see say wonder wondering ask out count me us idea confirm")
# A question holds one of these, or else opens with a question word or an auxiliary.
_CUES = listed("? what whats wheres whos how whether tell count check know wonder wondering")
_OPENERS = _WH | _AUXILIARIES | listed("in on to at if number got")
_IDLE = """[,] (
    [from|at] where I BE [standing|sitting|now] !(in|on|at|facing)
    | (from|at|in) my [current] (position|location|spot|place|seat|angle of view|point of view|viewpoint)
    | from here | in total | in all !DET | altogether | currently | still | at the moment | in (meters|metres)
    | (again|now|located|situated|exactly|roughly|approximately) $
    | (in|inside) (here|(the|this) (room|scene)) !(behind|to|on)
) [,]"""
_EMBEDDING = """
    [MODAL|DO] [you|I|id] [(want|need|like|would like) to] [go [and]] [BE]
    ((tell|show) ME|let ME know|know|check|see|say|confirm|wonder|wondering|find out|work out|any idea)"""
_TAG = "(,|;|.|:) (true or false|yes or no|right|correct|isnt it|is it|arent they|isnt there) [?]"
_WISH = "[if] [I|id] (want|wanted|need|needed|would like|like|have|were) to <goal>"


def asked_by(program: Question) -> Asked:
    """For a question that was written as a program."""
    return _asked([program], {})


def read_question(tokens: Tokens, resolver: Resolver, topic: Topic | None) -> Asked | None:
    """None if the tokens ask nothing, as a description or a request does not."""
    if not tokens or len(tokens) > _LONGEST:
        return None
    if tokens[0].word not in _OPENERS and _CUES.isdisjoint([token.word for token in tokens]):
        return None
    tokens = [its for token in tokens for its in token.saying(_CONTRACTIONS.get(token.word, "")) or [token]]
    is_unread = False
    for before, words in _clauses(tokens, resolver.nouns):
        if _is_followed_by_command(words):
            return None
        phrases = Phrases(resolver, topic)
        if not (programs := _programs(words, before, phrases)):
            is_unread |= not before and (tokens[-1].word == "?" or words[0].word in ("how", "why", "when"))
            continue
        first = programs[0]
        # "Facing the door, which chair is on my left?" is one description.
        is_placed = any(token.word in _POSTURES for token in before) and _names_a_thing(before, resolver.nouns)
        is_placed &= isinstance(first, Query) and first.attribute in ("name", "place")
        if isinstance(first, Query) and (first.thing == PENDING or is_placed):
            return Asked([Query(PENDING, first.attribute)], {})
        return _asked(programs, phrases.readings)
    return Asked([], {}) if is_unread else None


def _asked(programs: list[Question], known: dict[Program, Reading]) -> Asked:
    described = (its for program in programs for its in program.descriptions())
    return Asked(programs, {its: known.get(its) or Reading(its) for its in described})


def _programs(words: Tokens, before: Tokens, phrases: Phrases) -> list[Question]:
    programs: list[Question] = []
    wish = match(f"... {_WISH} [(,|.|and|but|so) ...]", before)
    with suppress(Unreadable):
        if words[0].word in _AUXILIARIES:
            programs.extend(polar_questions(words, phrases))
        else:
            programs.extend(wh_questions(words, phrases, wish["goal"] if wish else []))
    return programs


def _clauses(tokens: Tokens, nouns: Nouns) -> Iterator[tuple[Tokens, Tokens]]:
    """Each stretch that may be a question, in the order of a direct one, with the words before it."""
    if tagged := first_match((f"<claim> {_TAG}", "true or false (,|:|;) <claim> [?|.]"), tokens):
        yield [], _inverted(without(_IDLE, tagged["claim"])) or tokens
        return
    for index, token in enumerate(tokens):
        if not _opens_question(tokens, index, nouns):
            continue
        words = _sentence(tokens[index:])
        if token.word in ("if", "whether"):
            words = _inverted(without("or not", words[1:]))
        turn = match("... turn=(if I (turn|turned|look|looked) ...)", trimmed(tokens[:index]))
        if len(words) > 1:
            yield tokens[:index], words + (turn["turn"] if turn else [])
    if parts := first_match(("[got] things=(any ...) ?", "got things=(any ...)"), tokens):
        yield [], [*tokens[0].saying("is there"), *parts["things"]]


def _opens_question(tokens: Tokens, index: int, nouns: Nouns) -> bool:
    word, before, after = tokens[index].word, word_at(tokens, index - 1), word_at(tokens, index + 1)
    is_first = not index or before in grammar.PAUSES
    if before in _LEADING and word in (*_WH, "if", "whether", "the") and match(f"... {_EMBEDDING}", tokens[:index]):
        return True
    if word in ("count", "number"):
        return is_first or before in ("you", "and")
    if word in grammar.PREPOSITIONS:
        return is_first and after in ("what", "which", "whom")
    if word in _WH and (is_first or after in ("way", "direction", "many", "far")):
        return True
    # A description may say "by the desk, is a chair" and "the box what is open".
    is_possible = word in ("what", "how") or (is_first and word in _AUXILIARIES and after != "to")
    is_marked = tokens[-1].word == "?" or after in ("there", "i")
    return is_possible and (is_marked or not _names_a_thing(tokens[:index], nouns))


def _names_a_thing(words: Tokens, nouns: Nouns) -> bool:
    return any(nouns.is_thing(token.word) or token.word in lexicon.PLACES for token in words)


def _sentence(tokens: Tokens) -> Tokens:
    """Up to the end of the question. Its choices may follow a stop: "Which is taller? The lamp or the shelf?"."""
    end = next((index for index, token in enumerate(tokens) if token.word in ("?", ".", "!")), len(tokens))
    has_choices = match("{stop} DET ... or ...", tokens[end:])
    return trimmed(without(_IDLE, tokens if has_choices or _is_followed_by_command(tokens) else tokens[:end]))


def _inverted(claim: Tokens) -> Tokens:
    """A statement in the order of a question: "is the lamp on" for "the lamp is on"."""
    for index, token in enumerate(claim):
        if index and claim[index - 1].word not in grammar.RELATIVES:
            if token.word in grammar.COPULAS or (
                token.word in grammar.MODALS and claim[index - 1].word in ("i", "you")
            ):
                return [token, *claim[:index], *claim[index + 1 :]]
            if token.word in ("has", "have", "belongs", "contains"):
                return [
                    *token.saying("does"),
                    *claim[:index],
                    *token.saying(verbs.base(token.word)),
                    *claim[index + 1 :],
                ]
    return claim


def _is_followed_by_command(words: Tokens) -> bool:
    """As in "where is the remote? Bring it here"."""
    return any(
        verbs.is_common(token.word)
        and words[index - 1].word in (*grammar.PAUSES, "and", "then", "you", "so")
        and (word_at(words, index + 1) in grammar.PRONOUNS or word_at(words, index + 1) in ("me", "the", "one"))
        and word_at(words, index - 2) not in ("where", "did", "do")
        for index, token in enumerate(words[3:], 3)
    )
