"""One sentence's search among rooms: which to run it in next, which of their objects are hits, and when to stop."""

import math

import numpy as np

from larc.answers.findings import Findings
from larc.errors import LarcError
from larc.joint.hits import Hit, Hits
from larc.joint.shortlist import Shortlist
from larc.scene.geometry import Array
from larc.truth.degrees import ACCEPTED, CLEAR, FALSE

# Scores are logits. These weights were fitted together with the shortlist's.
_PROBABILITY_WEIGHT, _CHANCE_WEIGHT, _TRUTH_WEIGHT, _IGNORED_WEIGHT = 0.15, 0.6, 0.2, 0.2
_LEAST_PROBABILITY, _LEAST_TRUTH = 0.01, 0.1
_DOUBT_WEIGHT = 2.0  # in a query, so that what is plainly true comes first

# A few words are a query, and are meant literally. Many are a description of one thing, like those trained on.
_QUERY_WORDS, _LONG_WORDS = 4, 9

_FEWEST_RANKED = 10  # so that asking for fewer hits does not change the first ones
_SLACK = 1.0  # by which a room may promise more than a query's last hit, and go untried
_SPARE_ROOMS = 2  # with hits enough, a description is tried in at most so many more rooms than hits are wanted
_SPARE_QUERY_ROOMS = 30  # likewise a query, whose hits so far may all be doubtful
_MOST_LONG_SHOTS = 2  # rooms where the sentence seems false, and which do give nothing


class Reranking:
    """Ask it for `next_room`, and have it `take` what the sentence gave there, until there is none."""

    def __init__(self, text: str, top: int, shortlist: Shortlist, logits: Array) -> None:
        """`logits` are the joint space's, for each of the shortlist's objects."""
        self.text, self._top, self._wanted = text, top, max(top, _FEWEST_RANKED)
        words = len(text.split())
        self._looseness = min(max((words - _QUERY_WORDS) / (_LONG_WORDS - _QUERY_WORDS), 0), 1)
        self._is_long, self._starts = words >= _LONG_WORDS, shortlist.starts
        self._merits, self._may_hold, self._has_own_name = shortlist.guess(text, logits, self._looseness)
        self._promises = shortlist.by_room(self._merits)
        self._waiting = iter(np.argsort(-self._promises, kind="stable").tolist())
        self._most_rooms = self._wanted + (_SPARE_ROOMS if self._is_long else _SPARE_QUERY_ROOMS)
        self._hits: list[Hit] = []
        self._best_gain, self._tried, self._long_shots = -math.inf, 0, 0
        self._reason: str | None = None

    def next_room(self) -> int | None:
        is_patient = self._long_shots < _MOST_LONG_SHOTS
        room = next((room for room in self._waiting if is_patient or self._may_hold[room]), None)
        if room is None or len(self._hits) < self._wanted:
            return room
        hoped_for = self._promises[room] + (self._best_gain if self._is_long else -_SLACK)
        return room if hoped_for > self._hits[-1]["score"] and self._tried < self._most_rooms else None

    def take(self, room: int, found: Findings | LarcError) -> None:
        if isinstance(found, LarcError):
            hits, self._reason = [], self._reason or str(found)
        else:
            hits = [self._hit(room, found, slot) for slot in self._offered(found)]
            if not (hits or self._reason):
                answer = found.answer
                cause = answer.reason or f"{' and '.join(map(repr, answer.unmet))} is false"
                self._reason = f"nothing fits; in the likeliest room, {answer.scene.id!r}, {cause}"
        self._tried += 1
        self._long_shots += not (hits or self._may_hold[room])
        if not self._is_long and self._has_own_name[room] and any(hit["truth"] >= CLEAR for hit in hits):
            # Once a coffee table is found, the list is not filled up with tables.
            self._may_hold, self._long_shots = self._has_own_name, _MOST_LONG_SHOTS
        self._hits = sorted(self._hits + hits, key=lambda hit: -hit["score"])[: self._wanted]

    def hits(self, scale: float) -> Hits:
        """Their scores are divided by the space's `scale`, as its logits are to give cosines."""
        return Hits((hit | {"score": hit["score"] / scale} for hit in self._hits[: self._top]), self._reason)

    def _offered(self, found: Findings) -> list[int]:
        """What `ground` names or asks about; and for a long description that it is unsure of, the runners-up."""
        answer = found.answer
        if answer.status == "not_found" or (answer.unmet and not self._is_long):
            return []
        if answer.region:
            return [found.ids.index(answer.best)]
        named = {*answer.ids, *answer.contenders}
        is_offered = np.array([its in named for its in found.ids])
        if found.is_about_a_kind:
            is_offered |= found.truths >= ACCEPTED
        if self._is_long and answer.status == "ambiguous":
            is_offered |= found.probabilities >= _LEAST_PROBABILITY
        elif not self._is_long:
            is_offered &= found.truths >= FALSE
        return np.flatnonzero(is_offered).tolist()

    def _hit(self, room: int, found: Findings, slot: int) -> Hit:
        answer, probability, truth = found.answer, float(found.probabilities[slot]), float(found.truths[slot])
        learned = _PROBABILITY_WEIGHT * math.log(probability + _LEAST_PROBABILITY)
        learned += _CHANCE_WEIGHT * float(found.log_chances[slot])
        checked = _TRUTH_WEIGHT * math.log(truth + _LEAST_TRUTH) - _IGNORED_WEIGHT * len(answer.ignored)
        doubt = len(answer.ignored) + max(1 - truth / CLEAR, 0)
        gain = self._looseness * learned + checked - (0 if self._is_long else _DOUBT_WEIGHT * doubt)
        self._best_gain = max(self._best_gain, gain)
        position = answer.scene.position(found.ids[slot])
        item = answer.scene.objects[position]
        box = answer.region or {"id": item.id, "label": item.label, "center": item.center}
        return {
            "scan_id": answer.scene.id,
            "object_id": box["id"],
            "label": box["label"],
            "center": list(box["center"]),
            "score": float(self._merits[self._starts[room] + position]) + gain,
            "status": answer.status,
            "probability": probability,
            "truth": round(truth, 3),
            "ignored": answer.ignored,
        }
