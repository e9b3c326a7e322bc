"""Which of two things a trailing phrase is said of: "the lamp by the bed closest to the door"."""

from collections.abc import Callable
from typing import NamedTuple

from larc.language import lexicon
from larc.language.english.discourse import Discourse, Link, Mention, Said

Census = Callable[[str], int | None]  # how many things in the room a noun names; None if the room does not say

_HOLDING = ("on", "in")
_SIDES = ("left", "right")
_PLACING = lexicon.SUPERLATIVES | lexicon.DIRECTIONS | {"near", "beside", "against", "above", "below", "between"}


class LoosePhrase(NamedTuple):
    """One that the linker gave to an anchor, as the latest thing, and that may be about the thing before."""

    phrase: Link | Said
    anchor: Mention
    earlier: Mention


def unknown_count(noun: str) -> None:
    """The census of a room without labels."""


def loose_phrases(found: Discourse) -> list[LoosePhrase]:
    """A request may place the only table needlessly, so there only a word that picks one of several is loose."""
    loose: list[LoosePhrase] = []
    described = [held.subject for held in found.links]
    relations = lexicon.SUPERLATIVES if found.is_request else _PLACING
    for held in found.links:
        if len(held.anchors) != 1 or not (held.anchors[0].qualities or held.anchors[0] in described):
            continue
        if held.subject is None or not _introduces_anchor(held, found):
            continue
        [anchor], earlier = held.anchors, held.subject
        for later in found.links:
            is_of_anchor = later.subject is anchor and earlier not in later.anchors and not later.instead_of
            if is_of_anchor and later.said.predicate.word in relations and _trails(later.said, anchor):
                loose.append(LoosePhrase(later, anchor, earlier))
        if not (found.is_request and held.said.predicate.word in _HOLDING):
            sides = (said for said in anchor.qualities if said.predicate.word in _SIDES and _trails(said, anchor))
            loose += [LoosePhrase(said, anchor, earlier) for said in sides]
    return loose


def reattach(loose: list[LoosePhrase], census: Census, is_request: bool) -> None:
    """An anchor that needs no telling apart passes its phrase on. In an account, so does one that has no box."""
    for phrase, anchor, earlier in loose:
        count = census(anchor.noun)
        if count == 1 or (count == 0 and not is_request):
            if isinstance(phrase, Link):
                phrase.subject = earlier
            elif phrase in anchor.qualities:
                anchor.qualities.remove(phrase)
                earlier.qualities.append(phrase)


def _introduces_anchor(held: Link, found: Discourse) -> bool:
    """Whether a link is followed by its anchor, which is named nowhere else."""
    if held.said.step or held.said.predicate.negated or held.said.predicate.word == "with":
        return False
    anchor = held.anchors[0]
    is_free = not anchor.fixed and anchor is not found.target and anchor is not found.view
    return is_free and bool(anchor.noun) and len(anchor.spans) == 1 and anchor.span[0] >= held.said.span[0]


def _trails(said: Said, anchor: Mention) -> bool:
    return not (said.step or said.predicate.owner) and said.span[0] >= anchor.span[1]
