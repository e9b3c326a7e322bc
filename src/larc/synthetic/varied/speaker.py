"""A speaker who picks one thing out from others of its kind, for a listener who is in the same room.

The speaker prefers words that come readily to mind, are true of the thing and rule its rivals out, and goes on until it
is singled out. Sometimes more is said than is needed, and sometimes a word is said by mistake.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from larc.language.lexicon import CARDINALS, ORDINAL_NAMES
from larc.scene.geometry import Array, length
from larc.scene.scene import Scene
from larc.synthetic.varied import phrasebook
from larc.synthetic.varied.meanings import (
    Meaning,
    Survey,
    angle_of,
    between_meaning,
    quality_meanings,
    relation_meanings,
    side_meanings,
    view_meanings,
)
from larc.synthetic.varied.phrasebook import Entry

_LARGEST_GROUP, _MOST_CLAUSES, _MOST_ANCHOR_PAIRS = 8, 3, 40
_CLARITY = 3  # how much more a clause is liked for ruling more out
_SINGLED_OUT = 0.85  # the listener's chance of being right
_STILL_A_RIVAL = 0.4  # of the target's own fit
_SAYS_MORE, _MUDDLED = 0.3, 0.12  # the chances of a clause that is not needed, and that such a clause is wrong
_OWN_SIDES = 0.2  # the chance that the left of a seat or a bed is that of someone in it
_RANK_READINESS = 0.25
_NUMBER_NAMES = list(CARDINALS)


class _Clause(NamedTuple):
    entry: Entry
    meaning: Meaning  # [group]
    anchor: str = ""  # as it is said
    salience: float = 1.0
    view: str = ""  # the words that open the sentence


def varied_sentences(room: Scene, count: int, random: np.random.Generator) -> list[dict[str, Any]]:
    """At most `count` rows of an utterance file, about the things of which a labelled room has several."""
    seen = Survey(room, random)
    relations = relation_meanings(seen)
    kinds = [np.flatnonzero(seen.labels == label) for label in np.unique(seen.labels[~seen.is_shell]) if label]
    groups = [_Group(seen, relations, kind, random) for kind in kinds if 2 <= len(kind) <= _LARGEST_GROUP]
    targets = [(group, member) for group in groups for member in range(len(group.members))]
    rows = []
    for index in random.integers(len(targets), size=min(count, 4 * len(targets))) if targets else ():
        group, member = targets[index]
        if text := group.describe(member):
            rows.append({"scan_id": room.id, "utterance": text, "target_id": room.objects[group.members[member]].id})
    return rows


class _Group:
    """The things of one kind, and every clause that might be said of one of them."""

    def __init__(self, seen: Survey, relations: dict[str, Meaning], members: Array, random: np.random.Generator):
        self.seen, self.members, self.random = seen, members, random
        self.noun = str(seen.labels[members[0]])
        self.anchors = {str(label): np.flatnonzero(seen.labels == label) for label in np.unique(seen.labels) if label}
        # People go by what is large, and of which there is only one.
        prominence = np.sort(seen.boxes.size)[:, 1:].prod(1).clip(0.03, 2) ** 0.5
        self.salience = {
            label: float(prominence[its].mean() / len(its) ** 0.7 * (0.15 if label == self.noun else 1))
            for label, its in self.anchors.items()
        }
        self.clauses = [*self._qualities(), *self._relations(relations), *self._betweens(), *self._views()]
        self.truths, self.merits = np.zeros((2, len(self.clauses), len(members)))
        for row, clause in enumerate(self.clauses):
            self.truths[row], self.merits[row] = clause.meaning
        entries = {entry: number for number, entry in enumerate(dict.fromkeys(its.entry for its in self.clauses))}
        self.words = np.array([entries[clause.entry] for clause in self.clauses])
        self.readiness = np.array([entry.readiness for entry in entries])
        self.saliences = np.array([clause.salience for clause in self.clauses])
        self.has_view = np.array([bool(clause.view) for clause in self.clauses])

    def describe(self, target: int) -> str | None:
        """None if the speaker cannot single it out."""
        random, standing, said = self.random, np.ones(len(self.members)), list[int]()
        while standing[target] < _SINGLED_OUT * standing.sum():
            if len(said) == _MOST_CLAUSES or (chosen := self._choose(target, standing, said)) is None:
                return None
            standing = standing * self._fits(target, standing)[chosen]
            said.append(chosen)
        said = [self._slipped(row) if random.random() < self.clauses[row].entry.slip else row for row in said]
        while len(said) < _MOST_CLAUSES and random.random() < _SAYS_MORE:
            meant = random.integers(len(standing)) if random.random() < _MUDDLED else target
            if (chosen := self._choose(int(meant), np.ones_like(standing), said, clarity=1)) is None:
                break
            said.append(chosen)
        return self._worded([self.clauses[row] for row in said])

    def _fits(self, target: int, standing: Array) -> Array:
        """How well each clause suits each member [clauses, members], against those that are still in question."""
        is_rival = standing >= _STILL_A_RIVAL * standing[target]
        best = np.where(is_rival & (self.truths > 0), self.merits, -np.inf).max(1, keepdims=True)
        return self.truths * np.exp(np.minimum(self.merits - best, 0))

    def _choose(self, target: int, standing: Array, said: list[int], clarity: float = _CLARITY) -> int | None:
        after = self._fits(target, standing) * standing
        share = after[:, target] / (after.sum(1) + 1e-9)
        worth = after[:, target] * share**clarity * self.saliences
        worth *= ~np.isin(self.words, self.words[said]) & ~(self.has_view & self.has_view[said].any())
        worth *= share > 1.1 * standing[target] / standing.sum() if clarity > 1 else 1
        # The word is chosen by its best anchor, so that a room full of anchors does not drown the adjectives.
        by_word = np.zeros(len(self.readiness))
        np.maximum.at(by_word, self.words, worth)
        if not by_word.any():
            return None
        word = self._drawn(by_word * self.readiness)
        return self._drawn((worth / by_word[word]) ** 2 * (self.words == word))

    def _slipped(self, row: int) -> int:
        """A like clause that suits whichever member comes to mind."""
        member = self.random.integers(len(self.members))
        is_like = np.array([clause.entry.slip == self.clauses[row].entry.slip for clause in self.clauses])
        is_like &= self.has_view == self.has_view[row]
        weights = self._fits(int(member), np.ones(len(self.members)))[:, member] * self.saliences * is_like
        return self._drawn(weights * self.readiness[self.words]) if weights.any() else row

    def _drawn(self, weights: Array) -> int:
        total = weights.cumsum()
        return int(total.searchsorted(self.random.random() * total[-1], "right"))

    def _worded(self, clauses: list[_Clause]) -> str:
        phrases = []
        for clause in clauses:
            wordings = clause.entry.wordings.split("|")
            wording = wordings[self.random.integers(len(wordings))]
            phrases.append(wording.format(clause.anchor).replace("no the ", "no ").replace("no another ", "no "))
        after = [phrase for phrase in phrases if phrase.startswith(("is ", "has "))]
        before = [phrase for phrase in reversed(phrases) if phrase not in after]
        opening = "".join(f"{clause.view}, " for clause in clauses if clause.view)
        return " ".join([f"{opening}the", *before, self.noun]) + " that " * bool(after) + ". it ".join(after)

    def _qualities(self) -> Iterator[_Clause]:
        meanings = quality_meanings(self.seen, self.members)
        yield from (_Clause(phrasebook.QUALITIES[word], meaning) for word, meaning in meanings.items())
        for word, entry in phrasebook.QUALITY_DENIALS.items():
            if word in meanings:
                yield _Clause(entry, Meaning(1 - meanings[word].truth))

    def _relations(self, relations: dict[str, Meaning]) -> Iterator[_Clause]:
        count = len(self.seen.labels)
        is_other = np.arange(count)[:, None] != self.members
        for word, (truth, merit) in relations.items():
            truths = np.asarray(truth)[:, self.members] * is_other
            merits = np.broadcast_to(merit, (count, count))[:, self.members]
            for label, anchors in self.anchors.items():
                if word in phrasebook.SAID_OF_SHELL.get(label, (word,)) and truths[anchors].any():
                    yield from self._to_anchors(word, label, truths[anchors], merits[anchors], is_other[anchors])
        is_laden = np.asarray(relations["supporting"].truth)[:, self.members].max(0)
        yield _Clause(phrasebook.EMPTY, Meaning(1 - is_laden))

    def _to_anchors(self, word: str, label: str, truths: Array, merits: Array, is_other: Array) -> Iterator[_Clause]:
        """Any of the things with a label may be the anchor. To be far from them is to be far from them all."""
        named, salience = f"{'another' if label == self.noun else 'the'} {label}", self.salience[label]
        if word in ("far", "farthest"):
            meaning = Meaning(np.where(is_other, truths, 1).min(0), np.where(is_other, merits, np.inf).min(0))
        else:
            meaning = Meaning(truths.max(0), np.where(truths > 0, merits, merits.min()).max(0))
        if word in ("supporting", "with"):  # a small thing stands out, where it lies
            salience = max(salience, 0.6)
        if word in ("left", "right") and label.endswith(("chair", "couch", "bed")):
            word = {"left": "right", "right": "left"}[word] if self.random.random() < _OWN_SIDES else word
        yield _Clause(phrasebook.RELATIONS[word], meaning, named, salience)
        if word in phrasebook.DENIALS and truths.max() > 0.7:
            yield _Clause(phrasebook.DENIALS[word], Meaning((1 - meaning.truth) ** 2), named, salience)
        if word == "closest" and len(truths) == 1 and len(self.members) > 2:
            entry = Entry(_RANK_READINESS, f"is {ORDINAL_NAMES[1]} closest to {{}}")
            yield _Clause(entry, _ranked(meaning, 1), named, salience)
        if word in phrasebook.COUNTS and len(truths) > 1 and not label.endswith(("s", "x", "h", "f")):
            numbers = (truths > 0.5).sum(0)
            for number in np.unique(numbers[(numbers > 1) & (numbers < len(_NUMBER_NAMES))]):
                yield _Clause(phrasebook.COUNTS[word], Meaning(numbers == number), f"{_NUMBER_NAMES[number]} {label}s")

    def _betweens(self) -> Iterator[_Clause]:
        seen = self.seen
        is_near = (seen.pairs.gap()[:, self.members].min(1) < 2) & ~seen.is_shell & (seen.labels != "")
        first, second = np.nonzero(np.triu(is_near & is_near[:, None], 1))
        truths, merits = map(np.asarray, between_meaning(seen, first, second, self.members))
        truths = truths * (first[:, None] != self.members) * (second[:, None] != self.members)
        weights = np.array([self.salience.get(label, 0) for label in seen.labels])
        salience = np.sqrt(weights[first] * weights[second])
        for pair in np.argsort(-salience * truths.max(1), kind="stable")[:_MOST_ANCHOR_PAIRS]:
            one, other = seen.labels[first[pair]], seen.labels[second[pair]]
            meaning = Meaning(truths[pair], merits[pair])
            yield _Clause(phrasebook.BETWEEN, meaning, f"the {one} and the {other}", salience[pair])

    def _views(self) -> Iterator[_Clause]:
        """Left and right: from where a speaker would stand to see the group, and from places that are named."""
        seen, members = self.seen, self.members
        natural = self._towards_viewer(members)
        yield from self._sides(phrasebook.SIDES, natural)
        yield from self._sides(phrasebook.VIEWED_SIDES, natural, f"facing the {self.noun}", 0.8)
        spot = seen.places[members].mean(0)
        for label, anchors in self.anchors.items():
            if label == self.noun or seen.is_shell[anchors[0]] or self.salience[label] < 0.4:
                continue
            salience, away = self.salience[label], seen.places[anchors].mean(0) - spot
            facing_it, distance = self._towards_viewer(anchors), length(*away)
            yield from self._sides(phrasebook.VIEWED_SIDES, facing_it, f"facing the {label}", salience / (1 + distance))
            if len(anchors) > 1:
                continue
            if distance > 1:
                view, weight = f"standing at the {label}", salience * (0.6 if label == "door" else 0.15)
                yield from self._sides(phrasebook.VIEWED_SIDES, float(angle_of(away)), view, weight)
            for side, (truth, merit) in side_meanings(seen, anchors, np.array([facing_it]), members).items():
                meaning = Meaning(np.asarray(truth)[0], np.asarray(merit)[0])
                entry = phrasebook.RELATIONS[side]._replace(slip=phrasebook.VIEWED_SIDES["left"].slip)
                yield _Clause(entry, meaning, f"the {label}", salience / 2, f"facing the {label}")

    def _sides(
        self, entries: dict[str, Entry], direction: float, view: str = "", weight: float = 1
    ) -> Iterator[_Clause]:
        for side, meaning in view_meanings(self.seen, self.members, direction).items():
            yield _Clause(entries[side], meaning, salience=weight, view=view)
            for rank in range(1, len(self.members) // 2) if side in ("left", "right") else ():
                entry = Entry(4 * _RANK_READINESS, f"is {ORDINAL_NAMES[rank]} from the {side}", entries[side].slip)
                yield _Clause(entry, _ranked(meaning, rank), salience=weight, view=view)

    def _towards_viewer(self, things: Array) -> float:
        """People look at things from the open room; and from their front, if they all face one way."""
        seen = self.seen
        inward = seen.middle - seen.places[things].mean(0)
        facing = np.column_stack([np.cos(seen.facing[things]), np.sin(seen.facing[things])])
        front = (facing * seen.has_front[things, None]).mean(0)
        # Someone who looks at the seats round a desk stands behind them, as often as not.
        pull = self.random.uniform(0, 1) if seen.labels[things[0]].endswith("chair") else self.random.uniform(1, 3)
        return float(angle_of(pull * front + inward / (length(*inward) + 0.5) + self.random.normal(0, 0.2, 2)))


def _ranked(meaning: Meaning, rank: int) -> Meaning:
    """The one that has `rank` others ahead of it, if the order is plain."""
    merits = np.asarray(meaning.merit)
    is_plain = np.diff(np.sort(merits)[::-1][: rank + 2]).max() < -1
    return Meaning(is_plain * (np.argsort(np.argsort(-merits)) == rank))
