"""From all that was said to the things to do. This stands in front of the parser, which reads each description."""

from larc.language.english import remarks
from larc.language.english.acts import Act, Asked, Context, Option, Utterance
from larc.language.english.follow_ups import follow_up
from larc.language.english.grammar import Nouns
from larc.language.english.indirect import as_command
from larc.language.english.paraphrases import paraphrased
from larc.language.english.parser import Reading, as_text, checked_sentence, nouns_first, read
from larc.language.english.questions.asking import asked_again, asked_by, read_question
from larc.language.english.references import Resolver, needs_context
from larc.language.english.repairs import repaired
from larc.language.english.segments import segments
from larc.language.english.shortcut import plain_description
from larc.language.english.speech import cleaned
from larc.language.english.steps import Steps
from larc.language.english.tokens import Tokens, read_tokens, tokenize, word_at
from larc.language.program.nodes import Program
from larc.language.program.questions import Question
from larc.language.program.syntax import looks_like_program
from larc.language.words import Speller, speller_for

_NO_LABELS = Nouns()
_GOING_ON = ("and", "now", "then", "also")


def parse(text: str) -> Program:
    """The program for an English sentence; for a command, its object's. A program's text is read as it stands."""
    if looks_like_program(as_text(text)[:200]):
        return read(text).program
    utterance = interpret(text, speller_for(), _NO_LABELS)
    asked = utterance.asked
    return asked.programs[0] if asked and not asked.is_description else utterance.likeliest.program


def interpret(text: str, speller: Speller, nouns: Nouns, context: Context | None = None) -> Utterance:
    """`speller` and `nouns` know the room's words, and `context` what was said before."""
    if looks_like_program(text[:200]):
        program = nouns_first(read(text, speller).program)
        return _asking(asked_by(program)) if isinstance(program, Question) else _described(Reading(program))
    checked_sentence(text)
    if context is None and (action := plain_description(text, nouns)) is not None:
        return _described(read(text, speller, nouns.count), action or None)
    typed = tokenize(text)
    tokens, corrects = repaired(paraphrased(cleaned(typed, nouns), nouns, speller.scene.owners), nouns)
    # From here on, `tokens` are the words that the speaker meant.
    resolver = Resolver(speller, nouns)
    asked = read_question(tokens, resolver, context.thing if context else None)
    if asked and not asked.is_description:
        return _asking(asked)
    utterance = _said(text, as_command(tokens, nouns), typed, corrects, resolver, context)
    if context and context.question and not (asked or utterance.acts[0].action):
        is_asked_again = utterance.follows_up or any(token.word == "about" for token in typed[1:3])  # "what about"
        asked = asked_again(context.question) if is_asked_again else None
    return utterance._replace(asked=asked) if asked else utterance


def _said(
    text: str, tokens: Tokens, typed: Tokens, corrects: bool, resolver: Resolver, context: Context | None
) -> Utterance:
    """A description, a command or a reply."""
    speller, nouns = resolver.speller, resolver.nouns
    if len(tokens) == 1 and context is None and nouns.is_thing(tokens[0].word):  # "switch", which is a verb too
        return _described(read_tokens(tokens, speller))
    corrects |= word_at(tokens, 0) == "and"
    parts = segments(tokens[word_at(tokens, 0) == "and" :], nouns)
    is_description = remarks.is_description(parts, nouns)
    if is_description and context is None and not needs_context(tokens):
        is_reworded = tokens and tokens is not typed
        reading = read_tokens(tokens, speller, nouns.count) if is_reworded else read(text, speller, nouns.count)
        return _described(reading, remarks.choosing_verb(parts))
    if context and (reply := follow_up(parts, resolver, context, corrects or typed[0].word in _GOING_ON)):
        return reply
    steps = Steps(resolver, context)
    if is_description:
        steps.describe(tokens, remarks.choosing_verb(parts))
    else:
        steps.follow(remarks.attached(parts, nouns))
    return steps.utterance(text)


def _asking(asked: Asked) -> Utterance:
    return _described(next(iter(asked.readings.values())))._replace(asked=asked)


def _described(reading: Reading, action: str | None = None) -> Utterance:
    return Utterance([Act(action, [Option(reading)])])
