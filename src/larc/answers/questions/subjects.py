"""The objects that a question is about: the one that a description means, or all that it is true of."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from larc.answers.answer import Answer
from larc.answers.questions.prominence import by_prominence, narrowed, truth_at_anchors
from larc.answers.reasons import NEEDS_LABELS
from larc.answers.results import Results
from larc.execution.frames import Person
from larc.language import lexicon, wordnet
from larc.language.lexicon import Role
from larc.language.names import relation_name
from larc.language.program.conditions import HERE, Addressee, InRegion, Quantified, Region, Speaker
from larc.language.program.nodes import Filter, Noun, Program, Relate
from larc.language.program.questions import ANY_ROOM
from larc.language.words import singular
from larc.truth.degrees import ACCEPTED, DOUBTFUL, FALSE, peers_of
from larc.truth.people import needs_heading

_UNBOXED = lexicon.PARTS | lexicon.BACKDROPS | lexicon.GROUPS | {"drawer", "light"}


class Unanswerable(Exception):
    """The scene cannot tell. The message says why."""


class Subject(NamedTuple):
    answer: Answer
    slots: list[int]  # best first; if `answer` is ambiguous, the contenders
    doubt: str = ""  # why these may not be the objects meant, or not all of them
    is_wider: bool = False  # the doubt is only that words which could not be checked may rule some of them out

    def required(self) -> list[int]:
        """The slots that may be meant, for a question that takes it that there are some."""
        if not self.slots or (self.doubt and not self.is_wider):
            raise Unanswerable(self.doubt or self.answer.reason)
        return self.slots

    @property
    def are_all_meant(self) -> bool:
        return self.answer.status == "found" and not self.doubt


def is_person(program: Program) -> bool:
    return isinstance(program, Speaker | Addressee)


def person(results: Results, who: Program, with_heading: bool = False) -> Person:
    found = results.plan.viewpoint.person(who)
    if found is None or (with_heading and not found.heading):
        raise Unanswerable(f"the {who.op}'s {'heading' if found else 'position'} was not given")
    return found


def subject(results: Results, program: Program, answer: Answer) -> Subject:
    """`answer` is that of the description, had it been said alone."""
    number = results.plan.add(0, program)
    try:
        require_poses(results, program)
    except Unanswerable as error:
        return Subject(answer, [], str(error))
    if isinstance(program, Quantified) and not program.count and not isinstance(program.source, Region):
        return _members(results, number, answer, takes_any=program.quantifier == "any")
    found = as_settled(results, answer)
    if answer.status != "ambiguous" or found.doubt:
        return found
    slots = narrowed(results, number, found.slots)
    is_settled = len(slots) == 1 < len(found.slots) and not answer.ignored
    return Subject(about(results, number, answer, slots) if is_settled else answer, slots)


def as_settled(results: Results, answer: Answer) -> Subject:
    room = results.labels.room
    ids = [answer.best] if answer.region else answer.contenders or answer.ids
    doubt = f"{answer.unmet[0]!r} is false of the best fit" if answer.unmet and ids else ""
    doubt = NEEDS_LABELS if answer.reason == NEEDS_LABELS else doubt
    return Subject(answer, [int(room.slots[room.scene.position(its)]) for its in ids], doubt)


def rooms_called(results: Results, name: str, answer: Answer) -> tuple[Subject, int]:
    """The scene's regions of that name, and how many they are. An answer's `ids` are then their names."""
    regions = results.facts.regions
    if not regions.listed:
        raise Unanswerable("the scene has no regions")
    called = regions.listed if name == ANY_ROOM else regions.called(name)
    if filled := [its for its in called if its in regions.names]:
        region = regions.as_object(filled[0])
        answer = replace(
            answer, status="found", ids=[*called], contenders=[], unmet=[], reason=None, region=region, probability=1.0
        )
    return Subject(answer, []), len(called)


def shared_among(results: Results, things: Program, slots: list[int]) -> str:
    """The noun of "on the table", if the things are on several tables and no one of those has them all."""
    for number in results.plan.spine(results.plan.add(0, things)):
        step = results.plan.steps[number]
        if step.kind != "binary" or step.perspective.concept not in ("on", "in") or len(slots) < 2:
            continue
        noun, truth = step.program.inputs[1].head.concept, results.truth[step.inputs[1]]
        anchors = np.flatnonzero(peers_of(truth))
        if len(anchors) > 1 and noun == singular(noun) and noun not in lexicon.BACKDROPS:
            holds = (results.facts.degree(name, anchors, np.array(slots)) for name in ("on", "in"))
            if not (np.maximum(*holds) >= FALSE).all(1).any():
                return noun
    return ""


def require_poses(results: Results, program: Program) -> None:
    """A description may take "my left" from the likeliest place to stand, but an answer may not."""
    for step in program.steps():
        if isinstance(step, InRegion) and step.name == HERE:
            person(results, Speaker())
        if isinstance(step, Filter) and step.predicate.owner in ("my", "your"):
            person(results, Speaker() if step.predicate.owner == "my" else Addressee(), with_heading=True)
        for who in filter(is_person, step.inputs):
            is_sided = isinstance(step, Relate) and needs_heading(relation_name(step.predicate.phrase))
            person(results, who, with_heading=is_sided)


def about(results: Results, number: int, answer: Answer, slots: list[int]) -> Answer:
    """The answer, with these as the objects found, and at the top of its ranking."""
    ids = [results.ids(number)[slot] for slot in slots]
    if answer.status == "found" and ids == answer.ids:
        return answer
    chances = answer._probabilities.copy()
    order = list(dict.fromkeys([*slots, *np.argsort(-chances, kind="stable").tolist()]))
    chances[order] = np.sort(chances)[::-1] * np.linspace(1, 1 - 1e-9, len(order))
    return replace(
        answer,
        status="found",
        best=ids[0],
        ids=ids,
        probability=float(results.truth[number][slots].min()),
        contenders=[],
        unmet=[],
        reason=None,
        _probabilities=chances,
    )


def _members(results: Results, number: int, answer: Answer, takes_any: bool) -> Subject:
    truth, naming = truth_at_anchors(results, number), results.facts.naming
    members = np.flatnonzero(truth >= ACCEPTED)
    if answer.status == "found" and not takes_any:  # "how many chairs" counts no more than "all the chairs" means
        members = np.intersect1d(members, as_settled(results, answer).slots).astype(int)
    slots = by_prominence(results, number, members)
    is_guessed = ((truth >= FALSE) & (truth < 1 - ACCEPTED) & ~naming.is_labelled).any()
    if is_guessed and not (takes_any and truth.max() >= 1 - ACCEPTED):
        return Subject(answer, slots, "without labels, it is not sure which objects fit")
    if not slots:
        if np.isclose(truth, DOUBTFUL).any():
            return Subject(answer, [], "the scene does not say whether anything fits")
        if not (results.labels.names or results.plan.vocabulary.knows(results.plan.steps[number].program.head.concept)):
            return Subject(answer, [], answer.reason or "no object has a label")
        nouns = (step for step in results.plan.steps[number].program.steps() if isinstance(step, Noun))
        if unseen := next((noun.name for noun in nouns if _would_have_no_box(results, noun)), None):
            return Subject(answer, [], f"the scene has no boxes for {unseen!r}")
        reason = answer.reason or "nothing fits"
        return Subject(replace(answer, status="not_found", ids=[], contenders=[], probability=0.0, reason=reason), [])
    unchecked = [
        results.plan.steps[its].program.concept for its in results.plan.spine(number) if _is_guess(results, its)
    ]
    if unread := answer.ignored or unchecked:
        return Subject(
            answer, slots, f"the scene cannot tell {unread[0]!r}", is_wider=not _is_condition(answer.ignored)
        )
    slots = slots[:1] if takes_any else slots
    return Subject(about(results, number, answer, slots), slots)


def _would_have_no_box(results: Results, noun: Noun) -> bool:
    """That a scene has no "legs" or "corners" does not mean that the room has none."""
    if results.truth[results.plan.add(0, noun)].max() >= FALSE:
        return False
    last = singular(noun.name).rpartition(" ")[2]
    return (last in _UNBOXED and last == singular(noun.name)) or not (
        last in lexicon.NOUNS or wordnet.is_physical_thing(noun.name)
    )


def _is_condition(unread: list[str]) -> bool:
    """Whether words say where a thing is, or what it is not, which may be false even of a lone candidate."""
    roles = (lexicon.ROLES.get(word) for words in unread for word in words.lower().split())
    return any(role in (Role.NOT, Role.RELATION, Role.PREPOSITION, Role.PLACE) for role in roles)


def _is_guess(results: Results, number: int) -> bool:
    return bool(results.plan.steps[number].concepts) and results.own[number].truth is None
