"""Requests that are not worded as commands: "the mug goes in the sink", "the towel needs washing"."""

import re

from larc.language import lexicon, wordnet
from larc.language.english import grammar, verbs
from larc.language.english.grammar import Nouns
from larc.language.english.tokens import Tokens, word_at, words_of
from larc.language.lexicon import Role

_LONGEST = 16  # words; past this, "the shelf goes to the ceiling" is part of a description
CUES = grammar.listed("go goes belong belongs needs need want like be sure check")
_MUST = r"(?:should|must|can|could|(?:needs?|has|have|ought) to)"
_PLACE = rf"(?:back |over |up |down )?(?:{'|'.join(sorted(grammar.GOALS | grammar.LOCATIVES))}|next) .+"
_FORMS = tuple(
    re.compile(form)
    for form in (
        rf"(?P<thing>.+?) (?:{_MUST} go|goes|go|belongs?)(?P<rest> {_PLACE})",
        rf"(?:can|could|should) (?P<thing>.+?) go(?P<rest> {_PLACE})",
        rf"(?P<thing>.+?) (?:{_MUST} be|needs?) (?P<verb>\w+(?:ed|ing|en)|put|shut|brought|thrown|hung)(?P<rest>.*)",
        r"(?:(?:i|we) (?:want|need|would like)|id like) (?P<thing>.+?) (?P<verb>\w+ed|put|brought|taken)(?P<rest> .+|)",
        r"(?P<verb>make sure|check whether|check if|check that)(?: that)? (?P<thing>.+?) (?:is|are) \w+",
    )
)
_NOT_IN_SUBJECT = grammar.FINITE | grammar.RELATIVES | grammar.SUBJECTS | grammar.PAUSES | grammar.JOINERS - {"and"}


def as_command(tokens: Tokens, nouns: Nouns) -> Tokens:
    """The same list if the words are no such request."""
    words = words_of(tokens)
    if len(words) > _LONGEST or not words:
        return tokens
    if CUES.isdisjoint(words):
        return [*tokens[0].saying("move"), *tokens] if _is_verbless(tokens, nouns) else tokens
    said = " ".join(words[: -1 if words[-1] in grammar.STOPS else None])
    for match in filter(None, (form.fullmatch(said) for form in _FORMS)):
        thing, rest = (_matched(tokens, match, name) for name in ("thing", "rest"))
        verb = _verb(match.groupdict().get("verb") or "put")
        if verb and _is_subject(thing, nouns) and not (verb == "put" and _is_fixed(thing, rest, nouns)):
            return [*thing[0].saying(verb), *thing, *rest]
    return tokens


def _matched(tokens: Tokens, match: re.Match[str], name: str) -> Tokens:
    said = (match.groupdict().get(name) or "").split()
    start = len(match.string[: match.start(name)].split()) if said else 0
    return tokens[start : start + len(said)]


def _verb(said: str) -> str | None:
    if " " in said:
        return "check"
    if lexicon.ROLES.get(said) in (Role.RELATION, Role.QUALITY, Role.FACING) and said not in ("closed", "opened"):
        return None
    is_position = lexicon.ROLES.get(said) is Role.VERB and said not in ("put", "placed", "turned")
    bases = list(wordnet.base_forms(said, wordnet.VERB))
    return None if is_position or not bases else next(filter(verbs.is_common, bases), bases[-1])


def _is_subject(thing: Tokens, nouns: Nouns) -> bool:
    said = words_of(thing)
    if not _NOT_IN_SUBJECT.isdisjoint(said) or verbs.opens_command(thing, 0, nouns, is_expected=False):
        return False
    is_opened = grammar.opens_phrase(said[0]) or nouns.is_thing(said[0]) or grammar.is_modifier(said[0])
    return said[0] in grammar.PRONOUNS or (is_opened and nouns.ends_phrase(said[-1]))


def _is_fixed(thing: Tokens, rest: Tokens, nouns: Nouns) -> bool:
    """A door that "goes to the hall" stays where it is."""
    return grammar.head_word(thing, nouns) in grammar.OPENINGS | {"window", "curtain", "wall"} and bool(rest)


def _is_verbless(tokens: Tokens, nouns: Nouns) -> bool:
    """ "Red mug to the sink"."""
    if grammar.opens_phrase(tokens[0].word):
        return False
    end = grammar.head_noun(tokens, nouns)[1]
    noun = word_at(tokens, end - 1)
    return (
        all(nouns.is_thing(its.word) or grammar.is_modifier(its.word) for its in tokens[:end])
        and any(its.is_goal and its.start == end for its in grammar.prepositions(tokens))
        and word_at(tokens, end + 2) not in lexicon.PLACES
        and noun not in grammar.OPENINGS
        and nouns.is_present(noun)  # last, as it is held against every label
    )
