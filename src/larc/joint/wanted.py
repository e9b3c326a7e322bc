"""What a sentence asks for, as far as can be told before any room is chosen."""

from collections.abc import Iterator
from typing import NamedTuple

from larc.language.english.acts import Utterance
from larc.language.names import relation_name
from larc.language.program import conditions, nodes
from larc.language.program.nodes import Program
from larc.language.taxonomy import ANY_OBJECT

Nouns = tuple[str, ...]  # of which any one will do
_AT_A_DISTANCE = ("far", "farthest", "across", "opposite", "facing")


class Anchor(NamedTuple):
    nouns: Nouns
    is_close: bool  # to the target
    relation: str = ""  # the target's to it, where that is said outright


class Wanted(NamedTuple):
    nouns: Nouns = (ANY_OBJECT,)
    anchors: tuple[Anchor, ...] = ()  # the other things that the room must have
    tags: tuple[str, ...] = ()  # words that an attribute or a region may bear out
    purposes: tuple[str, ...] = ()

    @classmethod
    def of(cls, utterance: Utterance) -> Wanted:
        """Of a command, only its object matters. Where there are several readings, it is what they all need."""
        programs = [option.thing.program for option in utterance.acts[utterance.main].options]
        first, *others = (dict.fromkeys(_anchors(program, is_close=True)) for program in programs)
        said = [step for step in _spine(utterance.likeliest.program) if not _is_denial(step)]
        return cls(
            tuple(dict.fromkeys(noun for program in programs for noun in _nouns(program))),
            tuple(anchor for anchor in first if all(anchor in other for other in others)),
            tuple(word for step in said for word in _tags(step)),
            tuple(step.name for step in said if isinstance(step, conditions.Serving)),
        )


def _spine(step: Program) -> Iterator[Program]:
    yield step
    if isinstance(step, nodes.Clause):
        yield from _spine(step.source)


def _nouns(step: Program) -> Nouns:
    head = step.head
    if isinstance(head, nodes.Noun):
        return (head.name,)
    return tuple(noun for side in head.inputs for noun in _nouns(side)) or (ANY_OBJECT,)


def _anchors(description: Program, is_close: bool) -> Iterator[Anchor]:
    for step in _spine(description):
        if not isinstance(step, nodes.Clause) or _is_denial(step):
            continue
        beside: tuple[Program | None, ...] = ()
        relation = ""
        if is_close and isinstance(step, nodes.Relate):
            name = relation_name(step.predicate.phrase)
            beside = () if name in _AT_A_DISTANCE else (step.anchor, step.second_anchor)
            relation = "" if step.second_anchor or step.predicate.alternatives else name
        for source in step.inputs[1:]:
            if ANY_OBJECT not in (nouns := _nouns(source)):
                yield Anchor(nouns, source in beside, relation if source in beside else "")
            yield from _anchors(source, is_close=False)


def _tags(step: Program) -> tuple[str, ...]:
    match step:
        case nodes.Filter():
            return tuple(step.predicate.words)
        case conditions.Tagged() | conditions.Region():
            return (step.name,)
        case conditions.Objects():
            return tuple(step.ids)
    return ()


def _is_denial(step: Program) -> bool:
    match step:
        case nodes.Relate(predicate=said) | nodes.Filter(predicate=said):
            return said.negated or bool(said.bound)  # "at most one" allows none
        case conditions.Tagged():
            return step.negated
    return isinstance(step, nodes.Exclude)
