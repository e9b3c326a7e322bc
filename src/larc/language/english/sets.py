"""How many objects are meant: one, all that fit, or any that will do."""

from msgspec.structs import replace

from larc.language.english.chunks import Chunk
from larc.language.english.discourse import Mention
from larc.language.english.splicing import pattern, splice, word_at
from larc.language.lexicon import CARDINALS, Role
from larc.language.program.conditions import Quantified
from larc.language.program.nodes import Program
from larc.language.words import Word, bare_words, singular

# What each kind of chunk may follow within one phrase. A main verb, a viewpoint or a second sentence ends that.
_ANY_BUT_STOP = frozenset(Role) - {Role.STOP}
_MAY_FOLLOW = {
    **dict.fromkeys((Role.COPULA, Role.HAS), frozenset({Role.RELATIVE, Role.AND, Role.PERSON, Role.COMMAND})),
    **dict.fromkeys(
        (Role.THERE, Role.FACING, Role.STANDING, Role.ENTERING), _ANY_BUT_STOP - {Role.COMMAND, Role.COMMA}
    ),
    **dict.fromkeys((Role.STOP, Role.FILLER), frozenset(Role)),
}
INDIFFERENCE_CUES = frozenset({"any", "either", "whichever", "matter", "care", "mind", "them", "last", "lot"})
_SUFFICES = (
    r"(?:will|would|['\u2019]ll) (?:do|work|be fine)|(?:is|are) (?:fine|ok(?:ay)?|good)"
    r"|works|you (?:like|want|can find)"
)
_INDIFFERENCE = pattern(
    rf"(?:[,.;]\s*(?:any|either|whichever)(?: one)?(?: of them)?(?: (?:{_SUFFICES})|\W*$)|\b(?:{_SUFFICES})\W*$"
    r"|(?:[,.;]\s*)?\b(?:it |i )?(?:do(?:es)?(?:n['\u2019]?t| not)|no) (?:matter|care|mind) which(?: one)?)"
)
_ALL_OF_THEM = pattern(r"[,.;-]\s*(?:(?:all|both|each) of them|every last one(?: of them)?|the (?:whole )?lot)\W*$")
BOUND_CUES = frozenset({"least", "most", "than", "fewest", "more", "but"})
_MOST_COUNTED = 10  # that a predicate can hold
_NUMBER = rf"\d{{1,4}}|{'|'.join(CARDINALS)}"
# Each as a predicate's bound, and what it adds to the number
_BOUNDS = {"at least": ("at least", 0), "more than": ("at least", 1), "or more": ("at least", 0)}
_BOUNDS |= {"no fewer than": ("at least", 0), "no less than": ("at least", 0), "no more than": ("at most", 0)}
_BOUNDS |= {"at most": ("at most", 0), "fewer than": ("at most", -1), "less than": ("at most", -1)}
_BOUNDS |= {"most": ("the most", 0), "more": ("the most", 0), "fewest": ("fewest", 0), "least": ("fewest", 0)}
_BOUND = pattern(
    rf"\b(?:(?:at (?:least|most)|(?:no )?(?:more|fewer|less) than) (?P<number>{_NUMBER})|(?P<first>{_NUMBER}) or more"
    r"|(?:(?<=with\s)|(?<=has\s))(?:the )?(?:most|fewest|least|more))\b"
)
_ALL_BUT_SOME = pattern(rf"\ball but (?:{_NUMBER}) of\b")
EXCEPTING = frozenset({"bar", "save", "minus"})
_LONGEST_NOUN = 2  # words


def with_indifference(words: list[Word], text: str) -> list[Word]:
    """The words, with "any will do" or "it doesn't matter which" as one; and likewise "all of them"."""
    for match in _INDIFFERENCE.finditer(text):
        words = splice(words, *match.span(), Word("any", Role.ANY, *match.span()))
    if whole := _ALL_OF_THEM.search(text):
        words = splice(words, *whole.span(), Word("all", Role.ANY, *whole.span()))
    return words


def with_exceptions(words: list[Word]) -> list[Word]:
    """The words, with "except" for the "bar" of "all the chairs bar the red one"."""
    has_set = any(word.text in ("all", "every", "everything") for word in words)
    return [
        replace(word, text="except", role=Role.NOT)
        if has_set and word.text in EXCEPTING and word_at(words, index + 1).text == "the"
        else word
        for index, word in enumerate(words)
    ]


def with_bounds(words: list[Word], text: str) -> list[Word]:
    """The words, with "at least two" and "the most" each as one word, such as "at least 2"."""
    for match in _ALL_BUT_SOME.finditer(text):
        words = splice(words, *match.span(), Word("", Role.UNREAD, *match.span()))
    for match in _BOUND.finditer(text):
        if any(word.step for word in words if word.start < match.end() and word.end > match.start()):
            continue  # "more than one metre"
        following = [word for word in words if word.start >= match.end()][:_LONGEST_NOUN]
        is_counting = any(word.role is Role.NOUN and singular(word.text) != word.text for word in following)
        said = (match["number"] or match["first"] or "").lower()
        number = int(said) if said.isdigit() else CARDINALS.get(said, 0)
        if (is_counting or (following and number == 1)) and (said or following[0].role is not Role.QUALITY):
            phrase = " ".join(word for word in bare_words(match[0]).split() if word not in (said, "the"))
            bound, more = _BOUNDS[phrase]
            is_held = not said or 0 < number + more <= _MOST_COUNTED
            words = splice(words, *match.span(), Word(f"{bound} {number + more}" * is_held, Role.BOUND, *match.span()))
    return words


def is_phrase(chunks: list[Chunk]) -> bool:
    """Whether the text asks for something, as "a chair that is red" does, and does not tell of it: "it is a chair"."""
    before = Role.COMMAND
    for chunk in chunks:
        if before not in _MAY_FOLLOW.get(chunk.role, _ANY_BUT_STOP):
            return False
        before = chunk.role
    return True


def quantified(step: Program, mention: Mention, is_request: bool) -> Program:
    """The step for a target, under the quantifier that its words call for."""
    count = mention.count if mention.count > 1 and mention.plural else 0
    if mention.quantifier == "any" or (mention.quantifier == "a" and is_request and not mention.is_definite):
        return Quantified(step, "any", 0 if mention.is_single else count)
    if not mention.is_single and (mention.quantifier == "all" or mention.plural):
        return Quantified(step, "all", count)
    return step
