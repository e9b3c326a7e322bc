"""English to Program, offline."""

import unicodedata
from functools import reduce

from larc.errors import LarcError
from larc.language import lexicon
from larc.language.english.attachment import Census, loose_phrases, reattach, unknown_count
from larc.language.english.chunks import chunk
from larc.language.english.compiler import compile_discourse
from larc.language.english.fields import FIELDS, with_fields
from larc.language.english.hyphens import with_hyphens
from larc.language.english.identifiers import with_identifiers
from larc.language.english.leftovers import with_leftovers
from larc.language.english.levels import LEVEL_NOUNS, with_levels
from larc.language.english.likeness import LIKENESS_CUES, with_likenesses
from larc.language.english.linker import link
from larc.language.english.measures import may_measure, with_measures
from larc.language.english.people import SOMEONE, with_someone
from larc.language.english.purposes import PURPOSE_CUES, with_purposes
from larc.language.english.reading import Reading as Reading
from larc.language.english.reading import Referent as Referent
from larc.language.english.sets import (
    BOUND_CUES,
    EXCEPTING,
    INDIFFERENCE_CUES,
    with_bounds,
    with_exceptions,
    with_indifference,
)
from larc.language.english.sides import SIDE_CUES, with_sides, with_sweeps
from larc.language.english.states import STATE_CUES, with_contents, with_states
from larc.language.lexicon import Role
from larc.language.program.nodes import Everything, Filter, Noun, Program
from larc.language.program.syntax import filtered, looks_like_program, read_program
from larc.language.taxonomy import ANY_OBJECT
from larc.language.words import Speller, Word, speller_for

MAX_SENTENCE_LENGTH = 1_000
MAX_PROGRAM_LENGTH = 50_000
_MAX_THINGS = 50
_FEWEST_STRANGE = 4  # unknown words, and as many again for each English one, that mark another language
_UNKNOWN = frozenset({Role.UNKNOWN})  # a set is quicker to ask than the enum


def parse(text: str) -> Program:
    """The program for an English sentence. Text in the program syntax is read as it stands."""
    return read(as_text(text)).program


def as_text(text: object) -> str:
    if not isinstance(text, str):
        raise LarcError(f"the sentence must be text, not {type(text).__name__}")
    return str(text)


def checked_sentence(text: str) -> str:
    if len(as_text(text)) > MAX_SENTENCE_LENGTH:
        raise LarcError(f"the sentence is over the limit of {MAX_SENTENCE_LENGTH:,} characters")
    if not text.strip():
        raise LarcError("the sentence is empty")
    return text


def read(text: str, speller: Speller | None = None, census: Census = unknown_count) -> Reading:
    if looks_like_program(text[:200]):
        if len(text) > MAX_PROGRAM_LENGTH:
            raise LarcError(f"the program is over the limit of {MAX_PROGRAM_LENGTH:,} characters")
        return Reading(read_program(text))
    speller = speller or speller_for()
    words = speller.words(checked_sentence(text))
    _require_english(words)
    words = _with_phrases(words, text, speller)
    discourse = link(chunk(words, speller), speller)
    if discourse.target is None:
        raise LarcError(f"the sentence names no object: {text[:80]!r}")
    if len(discourse.mentions) > _MAX_THINGS:
        raise LarcError(f"the sentence speaks of more than {_MAX_THINGS} things")
    if loose := loose_phrases(discourse):
        reattach(loose, census, discourse.is_request)
    reading = with_leftovers(compile_discourse(discourse, speller.ternary), discourse, words)
    return reading._replace(depends_on_room=True) if loose else reading


def _with_phrases(words: list[Word], text: str, speller: Speller) -> list[Word]:
    """The words, with each phrase that has a grammar of its own as one word."""
    said = {word.text for word in words}
    if any(map(may_measure, said)):
        words = with_measures(words, text)
    if not said.isdisjoint(LIKENESS_CUES):
        words = with_likenesses(words, text)
    if not said.isdisjoint(SIDE_CUES):
        words = with_sides(words, text, said)
    if "left" in said and "right" in said:
        words = with_sweeps(words, text)
    if not said.isdisjoint(LEVEL_NOUNS):
        words = with_levels(words, text, speller)
    if not said.isdisjoint(PURPOSE_CUES) or (words and words[0].text in ("a", "an", "some") and "to" in said):
        words = with_purposes(words, text)
    if not (said.isdisjoint(FIELDS) and said.isdisjoint(speller.scene.fields)):
        words = with_fields(words, text, speller)
    if speller.scene.values:
        words = with_contents(words, speller)
    if not said.isdisjoint(STATE_CUES):
        words = with_states(words, speller)
    if not said.isdisjoint(INDIFFERENCE_CUES):
        words = with_indifference(words, text)
    if not said.isdisjoint(BOUND_CUES):
        words = with_bounds(words, text)
    if not said.isdisjoint(EXCEPTING):
        words = with_exceptions(words)
    if not said.isdisjoint(SOMEONE):
        words = with_someone(words)
    words = with_identifiers(words, text, speller)
    return with_hyphens(words, text, speller) if "-" in text else words


def nouns_first(program: Program) -> Program:
    """The same meaning, with a noun as the first filter on `scene()`. People write `filter(scene(), red)` too."""
    words, step = list[str](), program
    while isinstance(step, Filter) and not step.view:
        words, step = [step.concept, *words], step.source
    if isinstance(step, Noun):
        words, step = [step.name, *words], Everything()
        if _is_quality(words[0]):
            noun = next((word for word in words if not _is_quality(word)), ANY_OBJECT)
            words = [noun, *(word for word in words if word != noun)]
    return reduce(filtered, words, step.map_inputs(nouns_first))


def _is_quality(concept: str) -> bool:
    return lexicon.ROLES.get(concept) is Role.QUALITY and concept not in lexicon.ALSO_NOUNS


def _require_english(words: list[Word]) -> None:
    unknown = [word.text for word in words if word.role in _UNKNOWN and not word.text.isdigit()]
    foreign = sum(word in lexicon.FOREIGN_WORDS or not _is_latin(word) for word in unknown) if unknown else 0
    if not foreign and len(unknown) < _FEWEST_STRANGE:
        return
    english = sum(word.role is not Role.UNKNOWN and word.text.isalpha() for word in words)
    if (
        foreign > english
        or (foreign and foreign == english < len(unknown))
        or len(unknown) >= _FEWEST_STRANGE * (1 + english)
    ):
        raise LarcError("the sentence does not look like English, the only language that larc reads")


def _is_latin(word: str) -> bool:
    return word.isascii() or unicodedata.name(word[0], "").startswith("LATIN")
