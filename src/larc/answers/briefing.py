"""What the second opinion is told of a sentence: its words, and the executor's trace for its likeliest objects."""

import re
from collections.abc import Mapping

import numpy as np

from larc.answers.results import Results
from larc.concepts.second_opinion import MOST_OBJECTS, MOST_WORDS, UNKNOWN_WORD, Brief
from larc.language.english.parser import Reading
from larc.networks.arrays import amax
from larc.scene.geometry import Array
from larc.truth.degrees import FALSE

_WORD = re.compile(r"[a-z]+|\d+|[.,;]", re.I | re.A)
_FILLER, _UNUSED, _CLAUSE, _ANCHOR, _TARGET = range(5)  # the roles of words
_LEAST_CHANCE = 1e-3
# What puts an object on the shortlist, against being the likeliest
_OF_THE_KIND, _AS_AN_ANCHOR, _NEARNESS = 0.7, 0.6, 0.2


def words_of(text: str) -> list[str]:
    return _WORD.findall(text.lower())[:MOST_WORDS]


def open_slots(results: Results, root: int) -> Array:
    """The slots [N] of which nothing is plainly false, but for what is false of the executor's best as well."""
    best = results.best[root]
    binding = [truth for _, truth in results.checks(root) if truth[best] >= FALSE]
    return np.minimum.reduce(binding) >= FALSE if binding else np.ones(results.facts.count, bool)


def brief(
    text: str, reading: Reading, results: Results, referents: list[int], is_open: Array, vocabulary: Mapping[str, int]
) -> Brief:
    """`referents` are the steps that pick out what the sentence speaks of, the target first."""
    plan, root = results.plan, referents[0]
    clauses = [(number, span) for step, span in reading.sources if (number := plan.number_of(0, step)) is not None]
    numbers = [*referents, *(number for number, _ in clauses)]
    role_at, phrase_at = np.zeros((2, len(text)), int)  # by character
    for start, end in reading.unused:
        role_at[start:end] = _UNUSED
    for phrase, referent in enumerate(reading.referents, 1):
        for start, end in referent.spans:
            role_at[start:end], phrase_at[start:end] = _TARGET if phrase == 1 else _ANCHOR, phrase
    for phrase, (_, (start, end)) in enumerate(clauses, len(referents) + 1):
        role_at[start:end], phrase_at[start:end] = _CLAUSE, phrase
    found = list(_WORD.finditer(text))[:MOST_WORDS]
    words = np.array([vocabulary.get(word[0].lower(), UNKNOWN_WORD) for word in found], np.int32)
    starts = [word.start() for word in found]

    values, spines = results.values[numbers], [plan.spine(number) for number in numbers]
    by_noun = np.exp(results.values[[spine[-1] for spine in spines]])
    gain = values - results.values[[spine[:2][-1] for spine in spines]]
    standing, truth = np.exp(values - amax(values)), np.array([results.truth[number] for number in numbers])
    of_the_kind = by_noun[0] / by_noun[0].max()
    slots = _shortlist(results, root, standing[: len(referents)], of_the_kind, is_open)
    links = np.zeros((len(numbers) + 1, len(slots), 4), np.float32)
    links[1:] = np.array([by_noun, standing, truth, np.tanh(gain / 3)])[..., slots].transpose(1, 2, 0)
    chances = standing[0] / standing[0].sum()
    standings = np.array([np.log(chances + _LEAST_CHANCE), of_the_kind, chances, by_noun[0], truth[0]])
    return Brief(words, role_at[starts], phrase_at[starts], links, slots, standings.T[slots], is_open[slots])


def _shortlist(results: Results, root: int, standing: Array, of_the_kind: Array, is_open: Array) -> Array:
    """The likeliest objects, their rivals, what the other phrases may mean, and then what stands near them."""
    if len(is_open) <= MOST_OBJECTS:
        return results.facts.slots
    nearness = 1 / (1 + results.facts.gaps(np.array([results.best[root]]), slice(None))[0])
    as_target = np.maximum(np.sqrt(np.sqrt(standing[0])) * is_open, _OF_THE_KIND * np.sqrt(of_the_kind))
    merit = np.maximum(as_target, _AS_AN_ANCHOR * np.sqrt(standing.max(0))) + _NEARNESS * nearness
    return np.argsort(-merit, kind="stable")[:MOST_OBJECTS]
