"""Which of the things in a sentence is the one meant, where it is not simply the first."""

from larc.language import lexicon
from larc.language.english.chunks import Chunk
from larc.language.english.clause import Clause
from larc.language.english.discourse import Discourse, Link, Mention
from larc.language.lexicon import Role
from larc.language.program.conditions import Measure, Serving
from larc.language.words import singular

WANTERS = frozenset({"you", "we", "i"})
_WANTING = ("want", "need", "looking for", "searching for", "choose", "select", "pick", "find")
_AROUND_THE_WANTER = (Role.RELATIVE, Role.COPULA, Role.FILLER)


def mark_sought(chunks: list[Chunk]) -> None:
    """Mark the chair of "you want the chair", and of "the chair that you want is"."""
    for index, verb in enumerate(chunks):
        if verb.role is not Role.COMMAND or verb.text not in _WANTING:
            continue
        before = [chunk for chunk in chunks[max(index - 4, 0) : index] if chunk.role not in _AROUND_THE_WANTER]
        if not before or before[-1].text not in WANTERS:
            continue
        if index + 1 < len(chunks) and chunks[index + 1].role is Role.THING:
            chunks[index + 1].is_sought = True
        elif len(before) > 1 and before[-2].role is Role.THING:
            before[-2].is_sought = True


def settle_target(clause: Clause) -> None:
    """Once the whole sentence is read, it has a target, and the target has a noun if any can be found."""
    found = clause.found
    if found.target is None and found.mentions:
        # "Face the couch and look at the painting"
        found.target = clause.viewed or (found.view if found.view in found.mentions else found.mentions[0])
        clause.begin(found.target)
    for position, further in enumerate(found.further_targets):
        shared = [held for held in found.links if held.subject is further and further.shares_clauses]
        for earlier in (found.target, *found.further_targets[:position]):
            found.links += [Link(earlier, held.said, held.anchors) for held in shared]
    if found.target and not found.target.noun:
        found.target.noun = _borrowed_noun(found, found.target)
    if found.view is found.target:
        found.view = None


def _borrowed_noun(found: Discourse, target: Mention) -> str:
    """What "the one" stands for. "Facing the beds, pick the left one" means a bed."""
    if any(held.subject is target and isinstance(held.said.step, Measure | Serving) for held in found.links):
        return ""
    earlier = [mention for mention in found.mentions[: found.mentions.index(target)] if mention.noun]
    sets = [mention for mention in earlier if mention.plural and singular(mention.noun) not in lexicon.BACKDROPS]
    if sets:
        counted = [mention for mention in sets if mention.count > 1]
        return (counted or [mention for mention in sets if mention is not found.view][:1] or sets)[-1].noun
    described = {held.subject for held in found.links}
    is_one_of_a_kind = target.borrows_noun or not found.is_request
    others = [other for other in target.excluded if is_one_of_a_kind and (other.qualities or other in described)]
    if others:
        return others[0].noun  # "not the red mug, the white one", "all but the red mug"
    faced = None if found.stands_at_view or not target.says_one else found.view
    is_landmark = any(faced in held.anchors for held in found.links)
    return faced.noun if faced and not is_landmark and faced.noun not in lexicon.BACKDROPS else ""
