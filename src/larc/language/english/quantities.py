"""Numbers with units, in digits or words: "50cm", "two and a half feet", "between 1 and 2 square metres"."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from larc.language.english.splicing import pattern
from larc.language.lexicon import CARDINALS

INCH, FOOT, YARD = 0.0254, 0.3048, 0.9144
ARMS_REACH = 0.9  # metres
_PACE = 0.75
_DECIMALS = 6
_UNITS = {
    r"millimet(?:er|re)s?|mm": 0.001,
    r"centimet(?:er|re)s?|cms?": 0.01,
    r"met(?:er|re|e)s?|mtrs?|m": 1.0,
    r"inch(?:es)?|(?<=\d)in|in(?= (?:tall|high|long|wide|deep|thick|away|from)\b)|(?<=\d)(?:[\"”″]|'')": INCH,
    r"feet|foot(?! ?(?:rest|stool|board|locker))|ft|(?<=\d)['\u2019\u2032](?!s)": FOOT,
    r"yards?|yds?": YARD,
    r"paces?|steps?(?= (?:away|from|ahead|behind|of (?:me|you))\b)": _PACE,
}
_FRACTIONS = {"half": 1 / 2, "third": 1 / 3, "quarter": 1 / 4, "½": 1 / 2, "¼": 1 / 4, "¾": 3 / 4}
_ROUGH_COUNTS = {"couple": 2, "few": 3}

_CARDINAL = rf"(?:{'|'.join(sorted(CARDINALS, key=len, reverse=True))}|hundred)\b"
_DIGITS = r"\d{1,3}(?:,\d{3})+|\d{1,2}/[1-9]\d?|\d{0,6}\.\d{1,6}|\d{1,6}(?:,\d\d?)?"
_FRACTION = r"(?:(?:an?|one|two|three) )?(?:half|thirds?|quarters?)\b"
_WHOLE = rf"{_DIGITS}|(?:a (?=hundred)|point )?{_CARDINAL}(?: (?:point |(?<=hundred\s)and )?{_CARDINAL}){{0,4}}"
_NUMBER = (
    rf"{_FRACTION}(?: of)?(?: an?\b)?|(?:{_WHOLE})(?: and {_FRACTION}|\s\d/[1-9]| ?(?:½|¼|¾))?|½|¼|¾"
    r"|(?:a )?(?:couple|few)(?: of)?|an?(?=\s)"
)
_UNIT = "|".join(f"(?P<unit{index}>{names})" for index, names in enumerate(_UNITS))
_ANY_UNIT = pattern(
    rf"(?P<power>(?:square|sq\.?|cubic|cu\.?) ?)?(?:{_UNIT})"
    r"(?P<exponent>\^?[23]\b|²|³| (?:squared|cubed))?(?![a-z])(?:(?<=ft|in|cm|mm|yd)\.(?= (?-i:[a-z])))?"
)
_NUMBER_BEFORE = pattern(rf"(?<![\w.])(?:{_NUMBER}) ?$")
_LOWER_BOUND = pattern(
    rf"(?<![\w.])(?:between (?P<first>{_NUMBER}) and |(?:from )?(?P<low>{_NUMBER})(?:\s?[-\u2013]\s?| to | or ))$"
)
_REMAINDER = pattern(
    rf" and (?P<fraction>{_FRACTION})"
    rf"|\s?(?P<small>\d\d?|{_CARDINAL})(?P<unit>\s?(?:inch(?:es)?|cm|\"|”|''))?(?![\w.]\w)"
)
_RANGE_LINK = pattern(r"\s?[-\u2013]\s?| (?:to|and) ")
_REACH = pattern(
    r"\b(?:(?:an |my |your |easy )?arm['\u2019]?s?['\u2019]? (?:reach|length)|(?<=within\s)(?:my |your |easy )?reach)\b"
)
_LONGEST_NUMBER = 50  # characters
_TOKEN = re.compile(r"[\d.,/]+|[a-z]+|[½¼¾]")


class Quantity(NamedTuple):
    start: int
    end: int
    value: float  # in metres, to the `power`
    power: int = 1
    upper: float = 0.0  # of a range
    is_reach: bool = False


def quantities(text: str) -> list[Quantity]:
    """Each length, area and volume in the text, in order."""
    found: list[Quantity] = []
    for quantity in _single_quantities(text):
        earlier = found[-1] if found else None
        if earlier and quantity.start < earlier.end:
            continue  # the inches of "5 feet 6 inches"
        if earlier and _is_range(text, earlier, quantity):
            found[-1] = earlier._replace(end=quantity.end, upper=quantity.value)
        else:
            found.append(quantity)
    found += [Quantity(*reach.span(), ARMS_REACH, is_reach=True) for reach in _REACH.finditer(text)]
    return sorted(found)


def _is_range(text: str, first: Quantity, second: Quantity) -> bool:
    link = _RANGE_LINK.fullmatch(text, first.end, second.start)
    is_joined = link and ("and" not in link[0].lower() or text[: first.start].lower().rstrip().endswith("between"))
    return bool(is_joined) and first.value < second.value


def _single_quantities(text: str) -> Iterator[Quantity]:
    for unit in _ANY_UNIT.finditer(text):
        if text[unit.start() - 1 : unit.start()].isalpha():
            continue
        number = _NUMBER_BEFORE.search(text, max(unit.start() - _LONGEST_NUMBER, 0), unit.start())
        if not number:
            continue
        size, power = _size_of(unit)
        start, end, count = number.start(), unit.end(), value_of(number[0])
        if power == 1 and (more := _REMAINDER.match(text, end)) and (extra := _remainder(more, size)):
            end, count = more.end(), count + extra
        bound = _LOWER_BOUND.search(text, max(start - _LONGEST_NUMBER, 0), start)
        value = round(count * size, _DECIMALS)
        if bound and (lower := value_of(bound["first"] or bound["low"])) < count:
            yield Quantity(bound.start(), end, round(lower * size, _DECIMALS), power, value)
        else:
            yield Quantity(start, end, value, power)


def _size_of(unit: re.Match[str]) -> tuple[float, int]:
    said = f"{unit['power'] or ''}{unit['exponent'] or ''}".lower()
    power = 3 if any(sign in said for sign in ("cu", "3", "³")) else 2 if said else 1
    return next(size for index, size in enumerate(_UNITS.values()) if unit[f"unit{index}"]) ** power, power


def _remainder(more: re.Match[str], size: float) -> float:
    """What follows the unit in "a metre and a half", "5 foot 6" and "1 m 50", in that unit."""
    if more["fraction"]:
        return value_of(more["fraction"])
    return value_of(more["small"]) * {FOOT: INCH / FOOT, 1.0: 0.01}.get(size, 0)


def value_of(number: str) -> float:
    """The value of a number in digits or words."""
    whole, _, decimals = number.lower().partition("point")
    total, part = 0.0, 0.0  # what stands before "and", and what is being read
    for token in _TOKEN.findall(whole):
        if token.removesuffix("s") in _FRACTIONS:
            fraction = _FRACTIONS[token.removesuffix("s")]
            part = (part or 1) * fraction if token.isalpha() else part + fraction
        elif token == "and":
            total, part = total + part, 0
        elif token == "hundred":
            part = (part or 1) * 100
        elif token.isalpha():
            part += CARDINALS.get(token) or _ROUGH_COUNTS.get(token, 0)
        else:
            part += _digits_value(token)
    digits = "".join(str(CARDINALS.get(token, "")) for token in _TOKEN.findall(decimals))
    is_article = whole.strip(" -\t\n") in ("a", "an")
    return 1.0 if is_article else total + part + float(f"0.{digits}")


def _digits_value(digits: str) -> float:
    above, _, below = digits.partition("/")
    return float(re.sub(r",(?=\d{3})", "", above).replace(",", ".")) / float(below or 1)
