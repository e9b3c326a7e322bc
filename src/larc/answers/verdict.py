"""From truth and choice to a status. Truth says whether anything fits, and choice says which of those is meant."""

from typing import NamedTuple

import numpy as np

from larc.answers.answer import Status
from larc.answers.results import Results
from larc.language.program.conditions import Both, Quantified, Region
from larc.language.program.nodes import Relate
from larc.scene.geometry import Array
from larc.truth.degrees import ACCEPTED, FALSE, LESSER_KIND
from larc.truth.relations import BY_NEARNESS

_AS_TRUE = 0.8  # of the best object's truth
_MEMBER = 0.4  # the truth from which an object belongs to a set
_POOR_LABELS = 0.5  # the `label_doubt` of labels that are scored 0.7
_CONCEIVABLE = 0.005
_WORST_FIRST: tuple[Status, ...] = ("not_found", "ambiguous", "found")


class Verdict(NamedTuple):
    """Objects are slots, best first."""

    status: Status
    meant: list[int]
    contenders: list[int] = []  # noqa: RUF012
    unmet: list[int] = []  # noqa: RUF012  # the steps whose words are false of the best object


class Doubts(NamedTuple):
    """What the wording adds to the judgement."""

    has_unread_words: bool  # which might tell the candidates apart
    has_unread_condition: bool  # which might be false of even a lone candidate
    is_long: bool
    is_very_long: bool
    names_a_kind: bool  # it has no article, and so does not say how many are meant


def judge(results: Results, number: int, doubts: Doubts) -> Verdict:
    step = results.plan.steps[number]
    if isinstance(step.program, Quantified):
        if isinstance(step.program.source, Both):
            return judge(results, step.inputs[0], doubts)
        return _judge_set(results, number, step.program, doubts)
    if isinstance(step.program, Both):
        sides = [judge(results, side, doubts) for side in step.inputs]
        worst = min(sides, key=lambda side: _WORST_FIRST.index(side.status))
        meant = list(dict.fromkeys(slot for side in sides for slot in side.meant))
        return worst._replace(meant=meant * (worst.status != "not_found"))
    best, truth = results.best[number], results.truth[number]
    if _is_singled_out(results, number, doubts):
        return Verdict("found", [best])
    if truth[best] < ACCEPTED or doubts.has_unread_condition:
        return _judge_doubtful(results, number, doubts)
    if isinstance(step.program, Region):
        is_one = len(results.facts.regions.called(step.program.name)) <= 1
        return Verdict("found", [best]) if is_one else Verdict("ambiguous", [best], [best])
    rivals = _rivals(results, number, doubts) if np.count_nonzero(truth >= FALSE) > 1 else []
    if doubts.names_a_kind and len(kind := _of_the_kind(results, number)) > 1:
        return Verdict("ambiguous", kind, list(dict.fromkeys(kind + rivals)))
    chances = results.probabilities[number]
    least = results.constants.sure_choice if _is_labelled_scan(results) else results.constants.unsure_choice
    if results.opinion is not None and len(rivals) < 2 and chances[best] < least:
        rivals = _ordered(truth >= FALSE, chances)[:2]
    return Verdict("ambiguous", [best], rivals) if len(rivals) > 1 else Verdict("found", [best])


def _rivals(results: Results, number: int, doubts: Doubts) -> list[int]:
    """The best object, and those that the words fit as well or that the speaker is about as likely to mean."""
    best, truth, chances = results.best[number], results.truth[number], results.probabilities[number]
    checked = np.array([its for _, its in results.checks(number)] or [truth])
    fits = (checked >= _AS_TRUE * checked[:, best, None]).all(0)
    possible = truth >= FALSE
    is_close = chances >= results.constants.close_contender * chances[best]
    fits |= (truth >= ACCEPTED) & (is_close | doubts.has_unread_words) | (
        possible & is_close & ~results.facts.naming.is_labelled
    )
    if chances[best] < 0.5 * chances[possible].sum():  # more likely wrong than right
        fits[_ordered(possible, chances)[:2]] = True
    return _ordered(fits, chances)


def _is_labelled_scan(results: Results) -> bool:
    return results.facts.is_scanned and results.labels.is_complete


def _is_singled_out(results: Results, number: int, doubts: Doubts) -> bool:
    """Whether a description clearly picks one from several of a kind, in a scanned room, with nothing false in it.

    A scan's boxes are ragged and its colours dull. So its checks are lenient, and often pass a rival too or doubt an
    anchor, where the choice is as a rule right.
    """
    best, truth = results.best[number], results.truth[number]
    if not _is_labelled_scan(results) or results.probabilities[number][best] < results.constants.sure_choice:
        return False
    is_unread = doubts.has_unread_condition or (doubts.has_unread_words and not doubts.is_long)
    if is_unread or truth[best] < max(FALSE, _AS_TRUE * truth.max()):
        return False
    noun = results.plan.spine(number)[-1]
    clauses, of_the_kind = [its for its in results.checks(number) if its[0] != noun], results.truth[noun]
    if not clauses or of_the_kind[best] < ACCEPTED or np.count_nonzero(of_the_kind >= ACCEPTED) < 2:
        return False

    def is_excused(step: int) -> bool:
        anchors, is_soft = results.plan.steps[step].inputs[1:], results.own[step].force != "firm"
        return is_soft and (doubts.is_long or any(results.truth[its].max() < ACCEPTED for its in anchors))

    return all(its[best] >= ACCEPTED or is_excused(step) for step, its in clauses)


def _of_the_kind(results: Results, number: int) -> list[int]:
    """All that the noun names, and that the clauses fit as well as they fit the best."""
    best, fits = results.best[number], results.truth[number] >= ACCEPTED
    for _, truth in results.checks(number)[:-1]:
        fits &= truth >= _AS_TRUE * truth[best]
    return _ordered(fits, results.probabilities[number])


def _judge_doubtful(results: Results, number: int, doubts: Doubts) -> Verdict:
    best, truth, chances = results.best[number], results.truth[number], results.probabilities[number]
    checks = results.checks(number)
    unmet = [step for step, its in checks if its[best] < FALSE]
    noun = results.plan.spine(number)[-1]
    if truth.max() >= FALSE:
        # Something that is often taken for the noun will do only if more is said to bear it out.
        is_bare = (
            not any(isinstance(results.plan.steps[step].program, Relate) for step, _ in checks) and not doubts.is_long
        )
        if is_bare and results.facts.naming.is_look_alike(results.plan.steps[noun].program.concept):
            return Verdict("not_found", [], [], [noun, *unmet])
        contenders = (truth >= max(_AS_TRUE * truth.max(), FALSE)) | (truth >= ACCEPTED)
        contenders[best] = True
        return Verdict("ambiguous", [best], _ordered(contenders, chances), unmet)
    may_be_misread = doubts.is_very_long or (doubts.is_long and doubts.has_unread_words)
    if may_be_misread or _may_be_mislabelled(results, best, noun, unmet):
        return Verdict("ambiguous", [best], [best], unmet)
    if noun in unmet or not _may_be_a_slip(results, checks, unmet, doubts):
        return Verdict("not_found", [], [], unmet)
    rest = np.min([its for step, its in checks if step not in unmet], 0)
    contenders = (rest >= _AS_TRUE * rest[best]) & (chances >= results.constants.conceivable_contender * chances[best])
    return Verdict("ambiguous", [best], _ordered(contenders, chances), unmet)


def _may_be_mislabelled(results: Results, best: int, noun: int, unmet: list[int]) -> bool:
    """Whether the labels are poor, and the shapes leave a fair chance that what they make false is true."""
    if results.facts.label_doubt < _POOR_LABELS:
        return False
    steps, chance = results.plan.steps, np.exp(results.values[noun, best])
    for step in set(unmet) - {noun}:
        if not (isinstance(steps[step].program, Relate) and steps[step].concepts):
            return noun in unmet and chance > FALSE
        anchors = np.exp(results.values[list(steps[step].inputs[1:])]).sum(1).clip(max=1)
        chance *= results.learned_truths[step, best] * anchors.prod()
    return bool(chance > _CONCEIVABLE)


def _may_be_a_slip(results: Results, checks: list[tuple[int, Array]], unmet: list[int], doubts: Doubts) -> bool:
    """Whoever describes a thing at length is looking at it, and often says one thing that the boxes do not bear out."""
    steps = results.plan.steps
    beneath = (
        inner for step in unmet for source in steps[step].inputs[1:] for inner in results.places_in_trace(source)
    )
    checked = (results.own[step] for step in beneath)
    if any(results.own[step].force == "firm" for step in unmet) or any(
        its.force == "firm" and its.truth is not None and its.truth.max() < FALSE for its in checked
    ):
        return False
    placing = [
        step for step, _ in checks if step not in unmet and (steps[step].kind == "place" or len(steps[step].inputs) > 1)
    ]
    lacks_anchors = all(any(results.absent[source] for source in steps[step].inputs[1:]) for step in unmet)
    is_plain = steps[checks[0][0]].program.is_plain
    return doubts.is_long or bool(placing) or (lacks_anchors and results.facts.is_scanned and not is_plain)


def _judge_set(results: Results, number: int, said: Quantified, doubts: Doubts) -> Verdict:
    best, truth, chances = results.best[number], results.truth[number], results.probabilities[number]
    least = min(_MEMBER, max(truth.max(), ACCEPTED))
    if truth[best] < least or doubts.has_unread_condition:
        return _judge_doubtful(results, number, doubts)
    # An armchair is one of "all the chairs", but hardly of "the chairs at the table" if plain ones stand there.
    steps, spine = results.plan.steps, results.plan.spine(number)
    is_member, is_plain_kind = truth >= least, results.truth[spine[-1]] > LESSER_KIND
    is_counted = np.count_nonzero(is_member & is_plain_kind) == said.count
    if is_plain_kind[best] and (is_counted or any(steps[step].perspective.concept in BY_NEARNESS for step in spine)):
        is_member &= is_plain_kind
    members = _ordered(is_member, chances)
    if len(members) < said.count:
        return Verdict("not_found", [], [], [number])
    if said.quantifier == "any":
        meant, is_sure = members[: said.count or 1], len(members) == 1 or not doubts.has_unread_words
    else:
        # By shape alone, an object may well be left out of a set, or let into it.
        is_guessed = ((truth >= FALSE) & (truth < 1 - ACCEPTED) & ~results.facts.naming.is_labelled).any()
        is_unread = doubts.has_unread_words or results.has_guess(number)
        meant = members[: said.count or None]
        is_sure = meant == members and not is_guessed and (len(members) == 1 or not is_unread)
    return Verdict("found", meant) if is_sure else Verdict("ambiguous", meant, members)


def _ordered(chosen: Array, chances: Array) -> list[int]:
    slots = np.flatnonzero(chosen)
    return slots[np.argsort(-chances[slots], kind="stable")].tolist()
