"""Comparisons with a given thing: "taller than the desk", "as wide as the door", "the same colour as the couch"."""

from larc.language.english.discourse import PENDING
from larc.language.english.splicing import pattern, splice, word_at
from larc.language.lexicon import Role
from larc.language.program.conditions import COMPARATIVES, Compared
from larc.language.program.predicate import Predicate
from larc.language.words import Word

LIKENESS_CUES = frozenset({"than", "as", "same", "similar", "identical", "different", "matches", "match", "matching"})
_SAME_COMPARATIVE = {"bigger": "larger", "broader": "wider", "thinner": "narrower", "brighter": "lighter"}
_SAME_COMPARATIVE |= {"paler": "lighter", "skinnier": "narrower", "slimmer": "narrower", "tinier": "smaller"}
# For "as ... as": what is the same, and what "not as" comes to.
_DEGREES = {"tall": ("height", "shorter"), "high": ("elevation", "lower"), "low": ("elevation", "higher")}
_DEGREES |= {"big": ("size", "smaller"), "large": ("size", "smaller"), "small": ("size", "larger")}
_DEGREES |= {"long": ("length", "shorter"), "wide": ("width", "narrower"), "short": ("height", "taller")}
_SAME_ASPECT = {"colour": "color", "shade": "color", "level": "elevation", "make": "brand"}
_ASPECTS = "colou?r|shade|size|height|length|width|level|shape|material|brand|make|state|owner"
_BY_MUCH = r"(?:(?:much|far|a (?:bit|little|lot)|even) )?"
_FORMS = tuple(
    map(
        pattern,
        (
            rf"\b{_BY_MUCH}(?P<more>{'|'.join([*COMPARATIVES, *_SAME_COMPARATIVE])})"
            rf"(?: up| down| in (?:{_ASPECTS})| (?:off|above|from|to) the (?:floor|ground))? than\b",
            rf"(?P<denied>(?:\bnot|n['\u2019]t) (?:quite |nearly )?)?\b(?:as|so) (?P<degree>{'|'.join(_DEGREES)}) as\b",
            r"\b(?:(?:made (?:out )?(?:of|from)|with|in|of|at|has|have|having|shares?|sharing) )?"
            r"(?:(?:about|roughly|exactly) )?(?:the |an? )?(?:same|similar|identical|(?P<unlike>different)) (?:in )?"
            rf"(?P<aspect>{_ASPECTS}) (?:as|to|from|than|with)\b",
            rf"\bmatch(?:es|ing)? the (?P<aspect>{_ASPECTS}) of\b",
            rf"\b(?:whose|with an?) (?P<aspect>{_ASPECTS}) (?:that )?(?:match(?:es|ing)|is the same as)\b",
        ),
    )
)
_LINKING = pattern(rf"\b(?:than|as|match\w*|(?:{_ASPECTS}) (?:to|from|with))\b")
_OPENING = (Role.DETERMINER, Role.NOUN, Role.UNKNOWN, Role.QUALITY)


def with_likenesses(words: list[Word], text: str) -> list[Word]:
    """The words, with each comparison as one relation that holds its step."""
    if not _LINKING.search(text):
        return words
    for match in (match for form in _FORMS for match in form.finditer(text)):
        start, end = match.span()
        is_taken = any(word.step for word in words if word.end > start and word.start < end)
        following = word_at(words, sum(word.start < end for word in words))
        if following.role in _OPENING and not is_taken:
            said = {name: its.lower() for name, its in match.groupdict().items() if its}
            step = Compared(PENDING, _predicate(said), PENDING)
            words = splice(words, start, end, Word(said.get("more", step.op), Role.RELATION, start, end, step))
    return words


def _predicate(said: dict[str, str]) -> Predicate:
    if "more" in said:
        return Predicate(_SAME_COMPARATIVE.get(said["more"], said["more"]))
    if "degree" in said:
        aspect, less = _DEGREES[said["degree"]]
        return Predicate(less if "denied" in said else f"same {aspect}")
    return Predicate(f"same {_SAME_ASPECT.get(said['aspect'], said['aspect'])}", negated="unlike" in said)
