"""Sizes and distances: what a quantity measures, and how it is compared, from the words on either side of it."""

import re
from functools import lru_cache

from larc.language.english.discourse import PENDING
from larc.language.english.quantities import Quantity, quantities
from larc.language.english.splicing import condition, pattern, splice
from larc.language.lexicon import Role
from larc.language.program.conditions import Amount, Comparison, Dimension, Distance, Measure
from larc.language.program.nodes import Filter
from larc.language.program.predicate import Predicate
from larc.language.words import Word

_DIMENSIONS: dict[Dimension, str] = {
    "height": "height tall high taller higher shorter lower",
    "length": "length long longer diameter across",
    "width": "width wide breadth broad wider broader narrower",
    "thickness": "thickness depth thick deep thicker deeper thinner shallower",
    "area": "area footprint surface",
    "volume": "volume capacity",
    "elevation": "elevation altitude",
    "side": "size side",
}
_DIMENSION_OF = {word: dimension for dimension, words in _DIMENSIONS.items() for word in words.split()}
_BY_POWER: dict[int, Dimension] = {2: "area", 3: "volume"}
_SLIGHTLY = 0.25  # "just over a metre" is at most this share more
_CONTEXT = 120  # characters

_NAME = (
    r"(?:height|length|width|breadth|depth|thickness|diameter|area|footprint|surface|volume|capacity"
    r"|elevation|altitude|size|side|dimension|distance|space|radius)s?"
)
_NAMES = rf"{_NAME}(?:(?:,? and|,)? {_NAME}){{0,3}}"
_KIND = r"(?:total|overall|approximate|floor|horizontal|vertical|base|significant|notable|rough)"
_OVER = (
    r"(?:more|greater|bigger|larger|taller|higher|longer|wider|broader|thicker|deeper|f[au]rther(?: away)?) than"
    r"|over|above|at least|exceed(?:s|ing)?|beyond|upwards of|in excess of|outside(?: of)?|(?:a )?minimum(?: of)?|>=?"
)
_UNDER = (
    r"(?:less|fewer|smaller|shorter|lower|narrower|thinner|shallower|closer|nearer) than"
    r"|under|below|at most|up to|within|inside(?: of)?|(?:a )?max(?:imum)?(?: of)?|<=?"
)
_SLIGHT = r"just|slightly|a (?:little|bit|tad)(?: bit)?|barely"
_HEDGE = (
    r"about|around|approx(?:imately|\.)?|roughly|nearly|almost|exactly|precisely|only|just|some|maybe|like|well|~"
    r"|(?:close|closest|nearest|equal|equivalent) to|near|(?:shy|short) of|between|from"
)
_VERB = r"(?:measur|occup|cover|span|stand|ris|reach|extend|stretch|protrud|tak)(?:e|es|s|y|ies|ying|ing)?(?: up| out)?"
_BEFORE = pattern(
    rf"(?<![\w'])(?:(?P<verb>{_VERB}) )?"
    rf"(?:(?P<at>at )?(?:(?:an?|the|its) ){{0,2}}(?:{_KIND} ){{0,2}}(?P<names>{_NAMES}),? "
    r"(?:(?:of|is|are|that|which|all|both|each|being|measuring) ){0,3})?"
    rf"(?:(?P<slight>{_SLIGHT}) (?=\w))?(?:(?:{_HEDGE}) ?){{0,2}}"
    rf"(?:(?P<over>{_OVER}) ?|(?P<under>{_UNDER}) ?)?(?:(?:{_HEDGE}) ?){{0,2}}(?:(?<=within\s)an? )?$"
)
_FLOOR = r"(?:up )?(?:above|off(?: of)?|from|over) (?:the )?(?:floor|ground)\b|(?:high )?up\b"
_AFTER = pattern(
    r"(?: or (?:(?P<over>more|over|f[au]rther|taller|longer)|(?P<under>less|under|closer|shorter)|so)\b)?"
    rf"(?: (?:(?P<floor>(?:high )?(?:{_FLOOR}))"
    rf"|(?:in |of (?:the )?(?:floor )?(?=area|space))(?P<names>{_NAMES})\b"
    r"|(?P<adjective>tall|high|long|wide|broad|deep|thick|across(?! (?:from|the)))\b"
    r"|(?P<away>(?:away|apart|distant|distance|radius|off)\b)?"
    r"(?P<anchored> ?(?:from|of|to(?! (?:the |my |your |its )?(?:left|right|side|front|back)))\b)?))?"
    r"(?: or (?:(?P<over_too>more|over|taller|longer)|(?P<under_too>less|under|shorter))\b)?(?: each\b)?"
)
_SQUARE = pattern(
    r"\b(?:(?:an?|almost|nearly|about) )?(?:the )?(?:similar|same|equal) (?:width and length|length and width)\b"
)
_PROPORTION = pattern(
    rf"\b(?:an? )?(?:\d+:\d+ aspect ratio|aspect ratio(?: (?:of|that|is|{_HEDGE}))* \d+:\d+)"
    rf"|\b(?:an? |the )?{_NAME} (?:(?:is|{_HEDGE}) )*(?:twice|half|\w+ times) (?:of )?(?:its|the) (?:room )?{_NAME}\b"
)
_UNIT_SIGN = re.compile(r"\d|½|met[er]|^(?:inch|feet|foot$|yard|yd|mtr|reach|length|pace|steps?$|[cm]?ms?$|ft$)")
_LOCATING = (Role.RELATION, Role.PREPOSITION, Role.PLACE, Role.FILLER)


@lru_cache(maxsize=1 << 14)
def may_measure(word: str) -> bool:
    """Whether a sentence with this word is worth searching for measures."""
    return _UNIT_SIGN.search(word) is not None


def with_measures(words: list[Word], text: str) -> list[Word]:
    """The words, with each size or distance as one word that holds its step."""
    reached = 0
    for quantity in quantities(text):
        if quantity.start >= reached and (read := _read(quantity, text, reached, words)):
            reached = max(word.end for word in read)
            words = splice(words, read[0].start, reached, *read)
    for match in _SQUARE.finditer(text):
        words = splice(words, *match.span(), condition(Filter(PENDING, Predicate("square")), *match.span()))
    for match in _PROPORTION.finditer(text):
        words = splice(words, *match.span(), Word("", Role.UNREAD, *match.span()))
    return words


def _read(quantity: Quantity, text: str, reached: int, words: list[Word]) -> list[Word]:
    before = _BEFORE.search(text, max(quantity.start - _CONTEXT, reached), quantity.start)
    after = _AFTER.match(text, quantity.end)
    if not (before and after):
        return []
    start, end = before.start(), quantity.end + len(after[0].rstrip(" -"))
    amount, dimensions = _amount(quantity, before, after), _dimensions(quantity, before, after)
    following = next((word for word in words if word.start >= end), None)
    is_placed = following is not None and following.role in _LOCATING and not before["verb"]
    is_distance = after["away"] or after["anchored"] or quantity.is_reach or "within" in before[0].lower()
    if any(word.role is Role.ENTERING and 0 < start - word.end <= len(" forward ") for word in words):
        return [Word("", Role.UNREAD, start, end)]  # "walk 2 m"
    if dimensions:
        read = [condition(Measure(PENDING, dimension, amount), start, end) for dimension in dimensions]
    elif is_distance or is_placed:
        role = Role.RELATION if after["anchored"] else Role.DISTANCE
        read = [condition(Distance(PENDING, PENDING, amount), start, end, role)]
    elif text[quantity.start : quantity.end].lower().endswith("feet") and start == quantity.start:
        return []  # "a stool with three feet"
    else:
        stands = (before["verb"] or "").lower().startswith(("stand", "ris"))
        is_raised = (before["over"] or before["under"] or "").lower() in ("above", "below")
        dimension: Dimension = "elevation" if is_raised else "height" if stands else "side"
        read = [condition(Measure(PENDING, dimension, amount), start, end)]
    is_predicate = before["verb"] and not before["verb"].lower().split()[0].endswith("ing")
    return [Word("is", Role.COPULA, start, start), *read] if is_predicate else read


def _amount(quantity: Quantity, before: re.Match[str], after: re.Match[str]) -> Amount:
    value = quantity.value
    if quantity.upper:
        return Amount("between", value, quantity.upper)
    comparison: Comparison = "under" if quantity.is_reach else "about"
    if before["over"] or after["over"] or after["over_too"]:
        comparison = "over"
    elif before["under"] or after["under"] or after["under_too"]:
        comparison = "under"
    if before["slight"] and (before["over"] or before["under"]) and "within" not in before[0].lower():
        bound = value * (1 + _SLIGHTLY if comparison == "over" else 1 - _SLIGHTLY)
        return Amount("between", *sorted((value, round(bound, 6))))
    return Amount(comparison, value)


def _dimensions(quantity: Quantity, before: re.Match[str], after: re.Match[str]) -> list[Dimension]:
    """What the quantity is a size of. There is nothing for a distance."""
    if quantity.power > 1:
        return [_BY_POWER[quantity.power]]
    if after["floor"]:
        return ["elevation"]
    for said in (after["names"], after["adjective"], before["names"], before["over"], before["under"]):
        named = [
            _DIMENSION_OF.get(word.removesuffix("s"), _DIMENSION_OF.get(word))
            for word in re.findall("[a-z]+", (said or "").lower())
        ]
        if dimensions := [dimension for dimension in named if dimension and dimension not in _BY_POWER.values()]:
            return ["elevation"] if before["at"] and dimensions == ["height"] else dimensions
    return []
