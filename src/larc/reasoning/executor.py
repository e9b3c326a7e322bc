"""The executor. It runs many programs on many rooms at once, for training and for answering alike."""

from __future__ import annotations

from dataclasses import dataclass
from functools import reduce
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from larc.reasoning.anchors import Anchors, likely_anchors
from larc.reasoning.features import QUARTER_TURNS
from larc.reasoning.frames import SIDES, side_score
from larc.reasoning.network import Encoding, Network
from larc.reasoning.operators import LITERAL, NEVER, Manner, Manners, assume_present, choose, narrow
from larc.reasoning.plan import Plan, Step
from larc.reasoning.qualities import lead_along
from larc.scene.geometry import Array, turn

_PAIRS_AT_ONCE = 100_000
_UNKNOWN_NOUN = 1e-7
_ABSENT = 0.003  # anchors this unlikely in all are as likely missing as there


class Tried(NamedTuple):
    """The anchors that a batch of steps tried, kept so that an answer can name the ones that it rests on."""

    anchors: Anchors
    support: Tensor  # [rows, N], for each slot as the answer
    holds: Tensor  # [rows, N], the probability that the relation holds between the slot and the row's anchors


@dataclass(frozen=True)
class Trace:
    """What every step of a plan made of every slot."""

    values: Tensor  # [steps, N], the log-probability that the slot fits the description so far
    truths: Tensor  # [steps, N], the probability that the step's own word is true of the slot
    tried: dict[int, tuple[Tried, int]]  # by step, with its clause number


def execute(plan: Plan, network: Network, rooms: Encoding, most_anchors: int | None = None) -> Trace:
    """`most_anchors` caps the anchors tried for each clause, to save time in training."""
    return _Executor(plan, network, rooms, most_anchors).run()


class _Executor:
    """Each kind of step has a method of its name, which gives the batch's values and truths."""

    def __init__(self, plan: Plan, network: Network, rooms: Encoding, most_anchors: int | None) -> None:
        self.plan, self.network, self.rooms, self.most_anchors = plan, network, rooms, most_anchors
        self.present = torch.from_numpy(rooms.layout.present)
        self.values = self.truths = torch.empty(0, self.present.shape[1])
        self.rows = np.zeros(len(plan.steps), int)  # where each step is in `values`
        self.tried: dict[int, tuple[Tried, int]] = {}
        # The batch in hand
        self.numbers: list[int] = []
        self.steps: list[Step] = []
        self.room: Array = self.rows[:0]

    def run(self) -> Trace:
        for numbers in self.plan.batches():
            self.numbers, self.steps = numbers, [self.plan.steps[number] for number in numbers]
            self.room = np.array([step.room for step in self.steps])
            value, truth = getattr(self, self.steps[0].kind)()
            self.rows[self.numbers] = len(self.values) + np.arange(len(value))
            self.values = torch.cat([self.values, value.masked_fill(~self.present[self.room], NEVER)])
            self.truths = torch.cat([self.truths, torch.ones_like(value) if truth is None else truth])
        return Trace(self.values[self.rows], self.truths[self.rows], self.tried)

    def scene(self) -> tuple[Tensor, None]:
        return torch.zeros(len(self.steps), self.present.shape[1]), None

    def same(self) -> tuple[Tensor, None]:
        return self._input(0), None

    skip = same

    def either(self) -> tuple[Tensor, None]:
        """Each side's best stands level with the other's, so what is true of it decides between them."""
        sides = [self._input(side) + (self.truths[self._input_rows(side)] + 0.02).log() for side in (0, 1)]
        candidates = torch.maximum(self._input(0), self._input(1))
        return narrow(candidates, torch.maximum(*sides) - candidates), None

    def exclude(self) -> tuple[Tensor, None]:
        excluded = self._input(1)
        is_excluded = (excluded - excluded.amax(1, True)).exp() * self._found(excluded)
        return narrow(self._input(0), torch.log1p(-0.999 * is_excluded)), None

    def noun(self) -> tuple[Tensor, None]:
        nouns = [step.program.concept for step in self.steps]
        seen = self.rooms.seen_as(nouns, self.room, self.plan.vocabulary)
        given, left = np.zeros(seen.shape, np.float32), np.ones(seen.shape, np.float32)
        for room, labels in enumerate(self.rooms.labels):
            if labels and (here := np.flatnonzero(self.room == room)).size:
                slots = slice(len(labels.room))
                given[here, slots], left[here, slots] = labels.evidence(
                    [nouns[i] for i in here], self.rooms.trust[room]
                )
        return (torch.from_numpy(given) + torch.from_numpy(left) * seen + _UNKNOWN_NOUN).log().clamp_max(0), None

    def quality(self) -> tuple[Tensor, Tensor]:
        return self._choose_by_quality(self._plain_qualities())

    def place(self) -> tuple[Tensor, Tensor]:
        places = torch.from_numpy(self.rooms.layout.center[self.room, :, :2])
        peers = _standing(self._input(0).detach())
        towards_viewer = self._towards_viewer(places, peers)
        along, among = self.network.qualities.placed(self._concepts(), self._viewed(), places, peers, towards_viewer)
        is_direction = torch.tensor([[step.outlook.frame is not None] for step in self.steps])
        scores = torch.where(is_direction, along, among + self._plain_qualities())
        if (stated := self._stated()).any():
            side = torch.from_numpy(np.stack(turn(towards_viewer[:, 0].detach().numpy(), self._sides()), -1))
            scores = torch.where(stated[:, None], lead_along(side, places, peers), scores)
        return self._choose_by_quality(scores)

    def binary(self) -> tuple[Tensor, Tensor]:
        return self._choose_by_relation(self.network.relation_manners)

    def ternary(self) -> tuple[Tensor, Tensor]:
        return self._choose_by_relation(self.network.ternary_manners)

    def tally(self) -> tuple[Tensor, Tensor]:
        """Count the anchors that each object stands in the relation to: none for "not", or the number said."""
        anchors = self._anchors(self.most_anchors and 2 * self.most_anchors)
        scores = torch.cat([self._relation_scores(part) for part in self._parts(anchors)])
        self._record(anchors, scores, scores.sigmoid())
        is_anchor = self._input(1)[anchors.clause, anchors.slots[:, 0], None].exp()
        holds = 0.9999 * is_anchor * scores.sigmoid()
        none = _total(anchors, torch.log1p(-holds), len(self.steps))
        count = _total(anchors, is_anchor * (2 * scores).sigmoid(), len(self.steps))
        wanted = torch.tensor([[step.sense.anchors] for step in self.steps])
        negated = self._negated()
        scores = torch.where(negated, none - torch.log(1e-4 - none.expm1()), 3 - 5 * (count - wanted).abs())
        manner = _pick(negated, self._manner(self.network.negation_manner), self._manner(self.network.count_manner))
        return self._choose(scores, manner), torch.where(negated, none.exp(), scores.sigmoid())

    # Qualities

    def _plain_qualities(self) -> Tensor:
        """The best of each step's qualities, for "red or green or blue"."""
        positions = range(max(len(step.concepts) for step in self.steps))
        return reduce(torch.maximum, (self.rooms.qualities[self.room, :, self._concepts(at)] for at in positions))

    def _choose_by_quality(self, scores: Tensor) -> tuple[Tensor, Tensor]:
        negated = self._negated()
        scores = torch.where(negated, -scores, scores)
        plain = self.network.quality_manners(self._concepts(), self._forms())
        manner = _pick(
            negated, self._manner(self.network.negation_manner), _pick(self._stated()[:, None], LITERAL, plain)
        )
        return self._choose(scores, manner), scores.sigmoid()

    def _towards_viewer(self, places: Tensor, peers: Tensor) -> Tensor:
        """Two guesses [S, 2, 2]: the viewer stands before the front of what is looked at, and in the open room."""
        has_view = torch.tensor([[step.outlook.uses_view] for step in self.steps])
        looked_at = torch.where(has_view, _standing(self._input(-1).detach()), peers)

        def mean(values: Tensor, weights: Tensor) -> Tensor:
            return (values * weights[..., None]).sum(1) / weights.sum(1, True)

        spot = mean(places, looked_at)
        middle = mean(torch.from_numpy(self.rooms.middles[self.room, :, :2]), looked_at)
        guesses = torch.stack([mean(self.rooms.facing[self.room], looked_at), middle - spot], 1)
        guesses = guesses / (guesses.norm(dim=-1, keepdim=True) + 0.3)
        viewer = torch.where(
            torch.from_numpy(self._stands_at_view())[:, None], spot, torch.from_numpy(self._positions())
        )
        stated = torch.nn.functional.normalize(viewer.nan_to_num() - mean(places, peers), dim=-1)
        return torch.where(viewer.isnan()[:, None], guesses, stated[:, None])

    # Relations

    def _choose_by_relation(self, manners: Manners) -> tuple[Tensor, Tensor]:
        """Choose among the candidates for each likely anchor, then mix by the anchor's own probability."""
        candidates, anchors = self._input(0), self._anchors(self.most_anchors)
        rivals, manner, ranks = assume_present(candidates), manners(self._concepts(), self._forms()), self._ranks()
        supports, holds = [], []
        for part in self._parts(anchors):
            scores = self._relation_scores(part)
            its_manner = Manner(*(value[part.clause] for value in manner))
            others = rivals[part.clause].masked_fill(scores <= NEVER, NEVER)
            chance = choose(others, scores, its_manner, ranks[part.clause], self.rooms.looks[self.room[part.clause]])
            supports.append(part.weight[:, None] + chance.masked_fill(scores <= NEVER, NEVER))
            holds.append(scores.sigmoid())
        support, held = torch.cat(supports), torch.cat(holds)
        self._record(anchors, support, held)
        found = self._found(self._input(1))
        if self.steps[0].kind == "ternary":
            found = found * self._found(self._input(2))
        chance = manner.slip.exp() + found * _total(anchors, support.exp(), len(candidates)) + (1 - found)
        weights = anchors.weight.exp()[:, None]
        truth = _total(anchors, weights * held, len(candidates))
        return narrow(candidates, chance.log()), truth

    def _anchors(self, most: int | None) -> Anchors:
        is_ternary = self.steps[0].program.op == "relate_multi"
        paired = np.array([is_ternary or (s.outlook.uses_view and s.inputs[1] != s.inputs[-1]) for s in self.steps])
        places = self.rooms.layout.center[self.room]
        return likely_anchors(self._input(1), self._input(-1), paired, is_ternary, places, most)

    def _parts(self, anchors: Anchors) -> list[Anchors]:
        size = max(_PAIRS_AT_ONCE // self.present.shape[1], 1)
        return [anchors.part(slice(start, start + size)) for start in range(0, len(anchors.clause), size)]

    def _relation_scores(self, anchors: Anchors) -> Tensor:
        """Logits [rows, N] of each slot standing in its clause's relation to the row's anchors; never to itself."""
        clause, room = anchors.clause, self.room[anchors.clause]
        first, second = anchors.slots.T
        boxes, slots = self.rooms.layout.boxes, np.arange(self.present.shape[1])
        concepts = self._concepts()[clause]
        if self.steps[0].program.op == "relate_multi":
            table = self.network.ternary_relations(
                boxes[room], boxes[room, first][:, None], boxes[room, second][:, None]
            )
            is_anchor = (slots == first[:, None]) | (slots == second[:, None])
            return table[np.arange(len(room)), :, concepts].masked_fill(torch.from_numpy(is_anchor), NEVER)
        viewer = np.where(
            self._stands_at_view()[clause, None], boxes.center[room, second, :2], self._positions()[clause]
        )
        to_viewer = viewer - boxes.center[room, first, :2]
        direction = np.where(to_viewer.any(1), np.arctan2(to_viewer[:, 1], to_viewer[:, 0]), np.nan)
        viewed = self._viewed().numpy()[clause]
        # Clauses that share an anchor and a viewpoint share their scores.
        keys = np.stack([room, first, second, viewed, np.nan_to_num(direction, nan=9)], 1)
        _, one, row = np.unique(keys.view(f"V{keys.strides[0]}")[:, 0], return_index=True, return_inverse=True)
        table = self.network.relate(self.rooms, room[one], first[one], second[one], direction[one], viewed[one])
        scores = table[row, :, concepts]
        if (stated := self._stated())[clause].any():
            fronts = self.rooms.fronts[room, first].told(direction)
            likeliest = fronts.direction + QUARTER_TURNS[fronts.belief.argmax(-1).numpy()]
            exact = side_score(
                self._sides()[clause], likeliest, boxes.center[room] - boxes.center[room, first][:, None]
            )
            scores = torch.where(stated[clause, None], torch.from_numpy(exact), scores)
        return scores.clamp_min(NEVER + 1).masked_fill(torch.from_numpy(slots == first[:, None]), NEVER)

    def _record(self, anchors: Anchors, support: Tensor, holds: Tensor) -> None:
        tried = Tried(anchors, support.detach(), holds.detach())
        self.tried.update((number, (tried, clause)) for clause, number in enumerate(self.numbers))

    # The batch's arguments

    def _choose(self, scores: Tensor, manner: Manner) -> Tensor:
        candidates = self._input(0)
        chance = choose(assume_present(candidates), scores, manner, self._ranks(), self.rooms.looks[self.room])
        return narrow(candidates, torch.logaddexp(chance, manner.slip))

    def _input(self, position: int) -> Tensor:
        return self.values[self._input_rows(position)]

    def _input_rows(self, position: int) -> Array:
        return self.rows[[step.inputs[position] for step in self.steps]]

    def _concepts(self, position: int = 0) -> Tensor:
        return torch.tensor([step.concepts[min(position, len(step.concepts) - 1)] for step in self.steps])

    def _manner(self, only: Manners) -> Manner:
        return only(torch.zeros(len(self.steps), dtype=torch.long))

    def _ranks(self) -> Tensor:
        return torch.tensor([step.sense.rank for step in self.steps])

    def _negated(self) -> Tensor:
        return torch.tensor([[step.sense.negated] for step in self.steps])

    def _viewed(self) -> Tensor:
        return torch.tensor([step.outlook.uses_view or step.outlook.position is not None for step in self.steps])

    def _forms(self) -> Tensor:
        return torch.stack([torch.tensor([step.sense.compares for step in self.steps]), self._viewed()], 1).float()

    def _stated(self) -> Tensor:
        return torch.tensor([step.outlook.is_stated for step in self.steps])

    def _sides(self) -> Array:
        return np.array([SIDES.get(step.outlook.concept, 0) for step in self.steps], np.float32)

    def _stands_at_view(self) -> Array:
        return np.array([step.outlook.uses_view and step.program.inputs[-1].op == "seen_from" for step in self.steps])

    def _positions(self) -> Array:
        return np.array([step.outlook.position or (np.nan, np.nan) for step in self.steps], np.float32)

    @staticmethod
    def _found(anchors: Tensor) -> Tensor:
        expected = anchors.detach().exp().sum(1, True)
        return expected**2 / (expected**2 + _ABSENT**2)


def _standing(values: Tensor) -> Tensor:
    """Each slot's probability against the best one's; 0 where negligible."""
    relative = (values - values.amax(1, True)).exp()
    return relative * (relative > 0.08)


def _total(anchors: Anchors, values: Tensor, clauses: int) -> Tensor:
    return values.new_zeros(clauses, values.shape[1]).index_add(0, torch.from_numpy(anchors.clause), values)


def _pick(condition: Tensor, this: Manner, otherwise: Manner) -> Manner:
    return Manner(*(torch.where(condition, *parts) for parts in zip(this, otherwise, strict=True)))
