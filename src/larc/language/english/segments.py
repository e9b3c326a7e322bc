"""An utterance's clauses: what is asked, what is forbidden, and the talk round them. Punctuation is optional."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from larc.language import lexicon
from larc.language.english import grammar, verbs
from larc.language.english.grammar import Nouns, listed
from larc.language.english.imperatives import Mood, imperatives
from larc.language.english.repairs import TAKEN_BACK
from larc.language.english.speech import trimmed
from larc.language.english.tokens import Token, Tokens, word_at
from larc.language.lexicon import Role


class Segment(NamedTuple):
    mood: Mood
    verb: Token | None
    words: Tokens  # those after the verb
    order: str = ""  # "before" or "after", of "after you wash it"
    is_led: bool = False  # any words lead up to the verb
    is_polite: bool = False  # words such as "could you" lead up to the verb
    viewpoint: Sequence[Token] = ()  # from another clause: "facing the door,"
    more: Sequence[Token] = ()  # likewise, about the object: "on the desk"

    @property
    def action(self) -> str:
        return verbs.base(self.verb.word) if self.verb else ""


_SUBJECTS_OF_TALK = listed("im ive id ill were weve theres somebody someone hes shes theyre youll because cause")
_MAY_START_CLAUSE = grammar.FUNCTION_WORDS | _SUBJECTS_OF_TALK | {"wheres"}
_PLACED = listed("sitting pointing holding next closest")
_MANNERS = listed("gently carefully slowly quickly quietly")
_SEEING = (Role.FACING, Role.STANDING)


def segments(tokens: Tokens, nouns: Nouns) -> list[Segment]:
    found = list(imperatives(tokens, nouns))
    ends = [*(verb.start for verb in found), len(tokens)]
    parts = list(_statements(tokens[: ends[0]], nouns))
    for verb, end in zip(found, ends[1:], strict=True):
        words = tokens[verb.position + 1 : end]
        cut = next(_clause_starts(words, nouns, is_command=True), len(words))
        if verb.mood is Mood.FORBIDDEN and (instead := _replacement(words[:cut])):
            parts.append(Segment(verb.mood, tokens[verb.position], trimmed(words[:instead])))
            mood = Mood.WISH if tokens[verb.position].word in verbs.WANTING else Mood.COMMAND
            verb, words, cut = verb._replace(mood=mood), trimmed(words[instead + 1 :]), cut - instead - 1
        manner = [its for its in tokens[verb.start : verb.position] if its.word in _MANNERS]
        said, is_led = [*trimmed(words[:cut]), *manner], verb.start < verb.position
        parts.append(Segment(verb.mood, tokens[verb.position], said, verb.order, is_led, verb.is_polite))
        parts += _statements(words[cut:], nouns)
    return _with_withdrawals(parts)


def _replacement(words: Tokens) -> int:
    """Where "just the phone" starts, in "don't bring the laptop, just the phone"; or 0."""
    for index in range(1, len(words) - 1):
        if words[index].word in ("just", "only", "but") and words[index + 1].word in grammar.ARTICLES:
            return index
    return 0


def _statements(tokens: Tokens, nouns: Nouns) -> Iterator[Segment]:
    starts = [0, *_clause_starts(tokens, nouns, is_command=False), len(tokens)]
    for start, end in pairwise(starts):
        words = trimmed(tokens[start:end])
        if word_at(words, 0) == TAKEN_BACK:
            yield Segment(Mood.WITHDRAWN, None, [])
            words = trimmed(words[1:])
        while word_at(words, 0) in ("but", "just", "and", "then", "now"):
            words = words[1:]
        if _is_denial(words):
            yield from _denial(words[1 + (words[0].word != "not") :], nouns)
        elif words:
            yield Segment(Mood.STATEMENT, None, words)


def _is_denial(words: Tokens) -> bool:
    first, second = word_at(words, 0), word_at(words, 1)
    if first == "not":
        return grammar.opens_phrase(second) or second in grammar.PRONOUNS
    return (first, second) in (("never", "mind"), ("instead", "of"), ("rather", "than"))


def _denial(words: Tokens, nouns: Nouns) -> Iterator[Segment]:
    """ "Not the red mug, the white one"."""
    for index in range(1, len(words)):
        word, before = words[index].word, words[index - 1].word
        is_restart = grammar.opens_phrase(word) and word not in ("one", "that")
        if word in (",", "but") or (is_restart and (nouns.ends_phrase(before) or before in ("that", "this"))):
            yield Segment(Mood.FORBIDDEN, None, words[:index])
            yield from _statements(words[index:], nouns)
            return
    yield Segment(Mood.FORBIDDEN, None, words)


def _clause_starts(tokens: Tokens, nouns: Nouns, is_command: bool) -> Iterator[int]:
    for index, token in enumerate(tokens):
        word = token.word
        if (
            word in grammar.STOPS
            or word == TAKEN_BACK
            or (
                (index or is_command) and word in _MAY_START_CLAUSE and _starts_clause(tokens, index, nouns, is_command)
            )
        ):
            yield index


def _starts_clause(tokens: Tokens, index: int, nouns: Nouns, is_command: bool) -> bool:
    word, before, after = tokens[index].word, word_at(tokens, index - 1), word_at(tokens, index + 1)
    if before in grammar.SUBORDINATORS or before in grammar.SURE_RELATIVES or before in grammar.STOPS:
        return False
    if word in grammar.SUBORDINATORS:
        is_clause = after in grammar.SUBJECTS or after in ("it", "its", "that", "there", "theres", "possible")
        return (
            is_clause or word in ("because", "cause", "since", "if", "while", "until") or _has_verb(tokens, index + 1)
        )
    if word in ("i", "im", "we", "you", "youre"):
        verb = word_at(tokens, index + 1 + (after in grammar.COPULAS))
        if before in grammar.PAUSES or before in ("and", "but"):
            return True
        is_relative = lexicon.ROLES.get(verb) in _SEEING or verb in _PLACED
        is_talk = word == "im" or (word != "you" and after in ("am", "are", "have", "feel", "cant", "dont", "want"))
        return is_talk and not is_relative and before != "that"
    if word in _SUBJECTS_OF_TALK:
        return word != "were" and before not in grammar.PREPOSITIONS and before != "that" and index > 0
    if word in ("it", "they", "there", "thats"):
        is_finite = after in grammar.FINITE or (word == "thats" and before in grammar.PAUSES)
        return is_finite and before != "that" and (before not in grammar.PREPOSITIONS or before in grammar.PARTICLES)
    if word == "its":
        return tokens[index].written.lower() != "its" or after in grammar.FUNCTION_WORDS or grammar.is_modifier(after)
    if word in ("where", "wheres"):
        return not is_command and (word == "wheres" or after in grammar.COPULAS)
    if word in grammar.ARTICLES and (before == "," or (before and nouns.ends_phrase(before))):
        return before not in grammar.PERSONS and _has_verb(tokens, index)
    return False


def _has_verb(tokens: Tokens, index: int) -> bool:
    """Whether a noun phrase and then its verb start here."""
    for token in tokens[index + 1 :]:
        if token.word in grammar.FUNCTION_WORDS:
            return token.word in grammar.FINITE
    return False


def _with_withdrawals(parts: list[Segment]) -> list[Segment]:
    kept: list[Segment] = []
    for part in parts:
        if part.mood is not Mood.WITHDRAWN:
            kept.append(part)
        elif kept:
            kept[-1] = kept[-1]._replace(mood=Mood.WITHDRAWN)
        else:
            kept.append(part)
    return kept
