"""The shelves and drawers of furniture: "on the top shelf", "on the second level of the rack"."""

import re

from larc.language import lexicon
from larc.language.english.discourse import PENDING
from larc.language.english.splicing import condition, pattern, splice
from larc.language.lexicon import Role
from larc.language.program.conditions import Level
from larc.language.words import Speller, Word

LEVEL_NOUNS = frozenset({"shelf", "level", "tier", "layer", "drawer"})
_FROM_ABOVE = r"top(?: ?most)?|upper(?:most)?|highest|higher"
_FROM_BELOW = r"bottom(?: ?most)?|lowest|lower|ground"
_FURNITURE = "shelf|case|rack|cabinet|cupboard|dresser|fridge|refrigerator|closet|wardrobe|unit|cart|trolley"
_NOUN = "|".join(sorted(LEVEL_NOUNS))
_LEVEL = pattern(
    rf"\b(?:on|in|at|from|off|inside)(?: of)? (?:the |its )?(?:(?P<owner>\w+(?: \w+)??)['\u2019]s )?(?:very )?"
    rf"(?:(?P<rank>{'|'.join(lexicon.ORDINALS)}) (?:(?:to|from) (?:the )?)?)?"
    rf"(?:(?:(?P<top>{_FROM_ABOVE})|(?P<bottom>{_FROM_BELOW})|(?P<middle>middle|cent(?:er|re))) )?"
    rf"(?P<noun>{_NOUN})\b(?:(?<=[lr]) (?P<number>[1-9]|one|two|three|four|five|six)\b)?"
    r"(?: (?:(?P<down>(?:down )?from (?:the )?top|down)|(?:up )?from (?:the )?(?:bottom|floor|ground)|up)\b)?"
    rf"(?P<anchored> (?:of|(?:in|on)(?= (?:the |this |that )?(?:\w+ )?\w*(?:{_FURNITURE})))\b)?"
)


def with_levels(words: list[Word], text: str, speller: Speller) -> list[Word]:
    """The words, with each level as one relation, followed by its furniture."""
    for match in _LEVEL.finditer(text):
        noun, level = match["noun"].lower(), _level(match)
        if level is None or (noun != "shelf" and noun in speller.names):
            continue
        read = [condition(Level(PENDING, PENDING, level), *match.span(), Role.RELATION)]
        if match["owner"]:
            read += [word for word in words if match.start("owner") <= word.start < match.end("owner")]
        elif not match["anchored"]:
            read.append(Word("dresser" if noun == "drawer" else "shelf", Role.NOUN, *match.span("noun")))
        words = splice(words, *match.span(), *read)
    return words


def _level(match: re.Match[str]) -> int | None:
    if match["middle"]:
        return 0
    if number := match["number"]:
        return lexicon.CARDINALS.get(number.lower()) or int(number)
    if not (match["rank"] or match["top"] or match["bottom"]):
        return None
    rank = lexicon.ORDINALS[match["rank"].lower()] if match["rank"] else 1
    return -rank if match["top"] or match["down"] else rank
