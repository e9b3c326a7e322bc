"""Phrases that hyphens make into one adjective: "a floor-to-ceiling window", "the stand-up shower"."""

import re

from larc.language.english.roles import NAMING
from larc.language.english.splicing import splice, word_at
from larc.language.english.word_classes import is_compound
from larc.language.lexicon import Role
from larc.language.words import Speller, Word

_HYPHENATED = re.compile(r"\b[a-z]{2,20}(?:-[a-z]{2,20}){1,3}\b(?= [a-z])", re.I)
_JOINING = ("to", "in", "on", "it", "up", "down", "out", "facing", "ish")


def with_hyphens(words: list[Word], text: str, speller: Speller) -> list[Word]:
    """The words, with each such phrase as a quality, so that its nouns are not taken for things in the room."""
    for match in _HYPHENATED.finditer(text):
        inside = [index for index, word in enumerate(words) if match.start() <= word.start < match.end()]
        if len(inside) < 2 or not any(words[index].text in _JOINING for index in inside[1:]):
            continue
        said, following = [words[index].text for index in inside], word_at(words, inside[-1] + 1)
        is_name = speller.is_scene_word(said[0]) and speller.is_scene_word(said[1])
        if following.role in NAMING and not (is_name or is_compound(" ".join([*said, following.text]))):
            words = splice(words, *match.span(), Word("".join(said), Role.QUALITY, *match.span()))
    return words
