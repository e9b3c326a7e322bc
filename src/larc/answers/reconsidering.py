"""When the second opinion is asked, and what it may change."""

from collections.abc import Mapping, Sequence

import numpy as np

from larc.answers.briefing import brief, open_slots
from larc.answers.results import Results
from larc.concepts.opinion_features import Shortlist
from larc.concepts.second_opinion import Brief, Briefs, SecondOpinion
from larc.execution.frames import Viewpoint
from larc.language.english.acts import Utterance
from larc.language.program.conditions import Both, Quantified, Region
from larc.networks.arrays import log_softmax, logsumexp, softmax
from larc.scene.geometry import Array
from larc.truth.degrees import FALSE

# The executor's probability from which nobody else is asked; it has less to miss in one plain relation
_SETTLED, _SETTLED_IF_PLAIN = 0.95, 0.7
_BRIEFS_AT_ONCE = 24
_LONG = 7  # words


def briefed(
    text: str, utterance: Utterance, referents: list[int], results: Results, vocabulary: Mapping[str, int]
) -> Brief | None:
    """What to tell the second opinion, if it has anything to decide."""
    if not _is_in_doubt(utterance, results, referents[0]) or (is_open := open_slots(results, referents[0])).sum() < 2:
        return None
    its = brief(text, utterance.likeliest, results, referents, is_open, vocabulary)
    # A short sentence that is false of everything is refused, and its nearest miss is a matter of measure.
    is_refuted = len(its.words) < _LONG and results.truth[referents[0]].max() < FALSE
    return its if its.words.size and not is_refuted else None


def reconsidered(
    network: SecondOpinion, room: Shortlist, results: Results, briefs: Sequence[tuple[int, Brief]]
) -> list[Results]:
    """The results for each of these sentences, given with their last steps, in the light of a second opinion."""
    opinions = second_opinions(network, [its for _, its in briefs], room)
    return [
        results.with_opinion(root, _shared_out(results.values[root], its, opinion, network.say))
        for (root, its), opinion in zip(briefs, opinions, strict=True)
    ]


def _is_in_doubt(utterance: Utterance, results: Results, root: int) -> bool:
    """Whether this is one description, which the executor could not settle and whose words are all a matter of usage.

    What is defined, such as a stated frame, a distance or an attribute, is for the executor alone.
    """
    plan, reading = results.plan, utterance.likeliest
    is_simple = reading.program.is_plain or not (reading.program.inputs or " " in reading.program.concept)
    is_spelt_out = is_simple and not (reading.unused or utterance.unread)
    is_beyond_it = results.labels.names or results.labels.room.layout.has_detections  # it has nothing to add there
    if (is_spelt_out and is_beyond_it) or utterance.asked or utterance.follows_up:
        return False
    settled = _SETTLED_IF_PLAIN if is_spelt_out else _SETTLED
    if softmax(results.values[root]).max() >= settled or plan.scores.network.parts.operators:
        return False
    if len(utterance.readings()) > 1 or not reading.referents or isinstance(reading.program, Both | Region):
        return False
    if isinstance(reading.program, Quantified) and (reading.program.count or reading.program.quantifier != "all"):
        return False
    steps = [(plan.steps[number], results.own[number]) for number in results.places_in_trace(root)]
    if plan.viewpoint != Viewpoint() and any(step.perspective.frame for step, _ in steps):
        return False
    return not any(
        step.formula or step.perspective.is_stated or (check.force == "firm" and check.truth is not None)
        for step, check in steps
    )


def second_opinions(network: SecondOpinion, briefs: Sequence[Brief], room: Shortlist) -> list[Array]:
    """For each brief, log-probabilities [K] among its open objects."""
    opinions: dict[int, Array] = {}
    by_length = sorted(range(len(briefs)), key=lambda index: len(briefs[index].words))
    for start in range(0, len(briefs), _BRIEFS_AT_ONCE):
        batch = by_length[start : start + _BRIEFS_AT_ONCE]
        stacked = Briefs.stack([briefs[index] for index in batch], [room] * len(batch))
        opinions |= zip(batch, log_softmax(network(stacked)), strict=True)
    return [opinions[index] for index in range(len(briefs))]


def _shared_out(values: Array, its: Brief, opinion: Array, say: float) -> Array:
    """The executor's log-probabilities [N], with what the open objects had among them shared out afresh.

    An object that a condition rules out cannot come first by this.
    """
    slots = its.slots[its.is_open]
    both = say * opinion[its.is_open] + (1 - say) * its.standings[its.is_open, 0]
    revised = logsumexp(values[slots]) + log_softmax(both)
    values = np.minimum(values, revised.max() - 1e-3)
    values[slots] = revised
    return values - max(values.max(), 0)
