"""From an utterance's readings to one Answer: the room says which reading is meant."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache
from typing import NamedTuple

from larc.answers.answer import Answer, CommandStep
from larc.answers.appearance import Appearance
from larc.answers.clarification import Clarification
from larc.answers.destinations import destination, refused, sensible
from larc.language import lexicon
from larc.language.english.acts import ANYTHING, Act, Option, Utterance
from larc.language.english.parser import Reading
from larc.language.english.rewriting import unquantified
from larc.language.program.conditions import Quantified
from larc.language.words import bare_words
from larc.truth.degrees import ACCEPTED

_SHORT = 12  # words
_NARROWING = frozenset({"one", "ones", "other", "only", "except", "unless", "neither", "nor", "whichever"})


class _Settled(NamedTuple):
    option: Option
    thing: Answer
    place: Answer | None


def settle(
    text: str, utterance: Utterance, answer_to: Callable[[Reading], Answer], appearance: Callable[[], Appearance]
) -> Answer:
    """`answer_to` grounds any of the utterance's readings."""
    acts = utterance.acts
    if len(acts) > 1 or len(acts[0].options) > 1:
        answer_to = cache(answer_to)
    settled: list[_Settled] = []
    for act in acts:
        settled.append(_settled(act, None if act.same_as is None else settled[act.same_as].thing, answer_to))
    option, thing, place = settled[utterance.main]
    action = acts[utterance.main].action
    unsure = next((its for its in (thing, place) if its and its.status == "ambiguous"), None)
    if not (action or utterance.follows_up or unsure or utterance.unread or option.relation or len(acts) > 1):
        return thing
    unread = sorted({*utterance.unread, *(span for its in settled for span in its.option.unread)})
    answers = [answer for its in settled for answer in (its.thing, its.place) if answer]
    phrases = {tuple(phrase["span"]): phrase for answer in answers for phrase in answer.phrases if phrase["text"]}
    ignored = [*thing.ignored, *(place.ignored if place else ()), *(text[start:end] for start, end in unread)]
    if thing.status == "found" and _may_narrow(thing, [text[start:end] for start, end in unread], len(acts) > 1):
        unsure = thing = _unsure(thing)
    return replace(
        thing,
        action=action,
        destination=destination(option.relation, place),
        steps=[_step(acts[index], settled[index]) for index in utterance.order if acts[index].action],
        phrases=[phrases[span] for span in sorted(phrases)],
        ignored=ignored,
        _place=place,
        _clarification=Clarification(appearance(), unsure.contenders or unsure.ids, unsure is place)
        if unsure
        else None,
    )


def _settled(act: Act, shared: Answer | None, answer_to: Callable[[Reading], Answer]) -> _Settled:
    def tried(option: Option) -> _Settled:
        thing = shared or _doubted(answer_to(option.thing))
        if act.refusal:
            thing = refused(thing, act.refusal)
        place = option.destination and sensible(answer_to(option.destination), thing, option.is_implied)
        if option.is_implied and place and place.status == "not_found":
            return _Settled(option._replace(relation="", destination=None), thing, None)
        return _Settled(option, thing, place)

    if len(act.options) == 1:
        return tried(act.options[0])
    holding = [its for its in map(tried, act.options) if _holds(its.thing)]
    whole = [its for its in holding if not its.option.relation or (its.place and _holds(its.place))]
    if any(its.thing.status == "found" and not its.option.relation for its in whole):
        # In "bring the mug near the laptop", the last words are needed to tell which mug.
        whole = [its for its in whole if its.thing.status == "found" or not its.option.relation]
    if whole:
        return min(whole, key=_doubts)
    alike = (its for its in holding if its.option.destination == act.usual.destination)
    return next(alike, None) or tried(act.usual)


def _doubts(settled: _Settled) -> tuple[int, int]:
    """How many of its descriptions are only doubtfully true, and how many of their words had no effect."""
    answers = [answer for answer in (settled.thing, settled.place) if answer]
    doubtful = sum(answer._steps[-1].truth.max() < ACCEPTED for answer in answers)
    return int(doubtful), sum(len(answer.ignored) for answer in answers)


def _doubted(answer: Answer) -> Answer:
    """A short sentence that names an object to no purpose has been misread: that may be the one meant."""
    if answer.status != "found" or not answer.ignored or answer.region or answer.text.count(" ") >= _SHORT:
        return answer
    unplaced = [its["id"] for its in answer.phrases if its["text"] in answer.ignored and its["id"] is not None]
    if not unplaced:
        return answer
    return _unsure(answer)


def _may_narrow(answer: Answer, talk: list[str], has_other_steps: bool) -> bool:
    """Whether words outside the description may be what says which object is meant."""
    said = {word for words in talk for word in bare_words(words).split()}
    is_unnamed = unquantified(answer._steps[-1].program) == ANYTHING.program
    if (
        said
        and isinstance(answer._steps[-1].program, Quantified)
        and said & (lexicon.COLORS | _attributes_of_kind(answer))
    ):
        return True
    return (is_unnamed and bool(said or has_other_steps)) or not _NARROWING.isdisjoint(said)


def _attributes_of_kind(answer: Answer) -> set[str]:
    """The words, such as "dirty", that the scene says of things with the answer's label."""
    label = answer.object and answer.object["label"]
    kind = (item for item in answer.scene.objects if item.label == label)
    return {value.lower() for item in kind for value in item.attributes.values() if isinstance(value, str)}


def _unsure(answer: Answer) -> Answer:
    return replace(answer, status="ambiguous", contenders=answer.ids)


def _holds(answer: Answer) -> bool:
    return answer.status != "not_found" and not answer.unmet


def _step(act: Act, settled: _Settled) -> CommandStep:
    thing, where = settled.thing, destination(settled.option.relation, settled.place)
    return {"action": act.action, "ids": thing.ids, "status": thing.status, "destination": where}
