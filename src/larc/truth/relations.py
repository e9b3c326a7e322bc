"""Whether a relation to some anchor is true of each object."""

from typing import NamedTuple

import numpy as np

from larc.execution.batch import Step
from larc.language import lexicon
from larc.language.program.predicate import Predicate
from larc.scene.geometry import Array, length, ramp
from larc.scene.relations import DEGREES, SIDES, between_degree, side_degree
from larc.truth.degrees import ACCEPTED, CLEAR, DOUBTFUL, FALSE, LESSER, NO, at_rank, peers_of
from larc.truth.facts import Columns, Facts

DISTANCE_MARGIN = 0.4  # metres by which a rival must be nearer for "closest" to be plainly false
BY_NEARNESS = ("near", "beside", "at", "around", "against")
_LOOSELY_ON = ("in", "at")  # "in the chair", "at the desk"
_MOST_ANCHORS_OF_A_PAIR = 40
_OUT_OF_THE_RUNNING = -1e9
_NOT_NEAREST = 0.7
_BELONGS_WITHIN = 0.5  # metres
_MOST_SPANS = 250_000  # pairs, past which only the gaps are compared
_NEAR_A_ROOM, _FAR_FROM_A_ROOM = (7.0, 2.5), (1.0, 4.0)  # metres from what stands in it: false, and true
_SURE_FRONT = 0.5  # the length of an expected direction


class Scope(NamedTuple):
    """What a relation is checked among."""

    candidates: Array  # [N], the truth of the description so far
    anchors: Array  # [A], slots
    weights: Array  # [A, 1], how truly each is the anchor
    objects: Columns  # the K slots that are checked
    peers: Array  # [K], those among which "closest" compares
    is_other: Array  # [A, K]: nothing stands in a relation to itself

    @classmethod
    def of(cls, facts: Facts, candidates: Array, anchor: Array) -> Scope:
        [anchors], objects = (anchor >= FALSE).nonzero(), facts.worth_checking(candidates)
        is_other = facts.slots[objects] != anchors[:, None]
        return cls(candidates, anchors, anchor[anchors, None], objects, peers_of(candidates[objects]), is_other)

    def by_slot(self, values: Array) -> Array:
        if len(values) == len(self.candidates):
            return values.astype(np.float32, copy=False)
        truth = np.zeros(len(self.candidates), np.float32)
        truth[self.objects] = values
        return truth

    def for_some_anchor(self, holds: Array) -> Array:
        """From [A, objects] to [N]."""
        truth = np.minimum(holds, self.weights) * self.is_other
        return self.by_slot(truth[0] if len(truth) == 1 else truth.max(0))


def relation_truth(facts: Facts, step: Step, inputs: list[Array], learned: Array | None) -> Array | None:
    """`inputs` are the truths of the step's inputs, and `learned` is the model's own view of the relation [N]."""
    said, name, scope = step.predicate, step.perspective.concept, Scope.of(facts, inputs[0], inputs[1])
    if not (scope.anchors.size and (not step.has_two_anchors or inputs[2].max() >= FALSE)):
        return np.full(facts.count, float(said.negated != (said.bound in ("at most", "fewest"))), np.float32)
    if step.has_two_anchors and said.word == "between":
        truth = _between(facts, scope, inputs[2])
    elif step.formula or step.has_two_anchors or (holds := _holds(facts, step, scope, inputs[-1])) is None:
        # The model's own view is all that there is: enough to doubt, and not to refuse.
        if learned is None or said.rank > 1:
            return None
        if (rooms := facts.regions.numbers) is not None and not said.negated:
            learned = learned * (np.isin(rooms, rooms[scope.anchors]) | (rooms < 0) | (rooms[scope.anchors] < 0).any())
        return np.clip(3 * learned, DOUBTFUL, 1)
    elif said.bound:
        return _bounded(scope, holds, said)
    elif said.count:
        return _counted(facts, scope, holds, said)
    else:
        truth = scope.for_some_anchor(holds)
        if name in BY_NEARNESS and not said.negated:
            truth = _nearest_first(facts, scope, truth, is_relative=name == "near")
        elif name in BY_NEARNESS and np.count_nonzero(scope.peers) > 1:  # the farthest is "not near", after a fashion
            truth = np.minimum(truth, 1 - DOUBTFUL * scope.for_some_anchor(_by_distance(facts, scope, 1, 1)))
        if name in DEGREES and not said.negated and truth[scope.objects][scope.peers].max(initial=0) < FALSE:
            gaps = facts.gaps(scope.anchors, scope.objects)  # so that the nearest miss is the nearest
            truth = np.maximum(truth, scope.for_some_anchor(NO / (1 + np.maximum(gaps, 0))))
    return 1 - truth if said.negated else truth


def _holds(facts: Facts, step: Step, scope: Scope, view: Array) -> Array | None:
    """[A, objects]; None for a relation that geometry does not define."""
    said, name, anchors, objects = step.predicate, step.perspective.concept, scope.anchors, scope.objects
    if name in ("closest", "farthest") or (said.rank > 1 and name in ("near", "far")):
        return _by_distance(facts, scope, said.rank, 1 if name.startswith("far") else -1)
    if name == "far":
        is_far = ramp(facts.gaps(anchors, objects), 0.3, 1.8)
        is_farthest = _by_distance(facts, scope, 1, 1) * (np.count_nonzero(scope.peers) > 1)
        return is_far if said.negated else np.maximum(LESSER * is_far, is_farthest if is_farthest.any() else is_far)
    if name in lexicon.DIRECTIONS:
        return _on_side(facts, step, scope, view) if said.rank == 1 else None
    if name == "facing" and not facts.scores.encoding.fronts.guessed[0, objects][scope.peers].any():
        offsets = facts.boxes.center[anchors, None] - facts.boxes.center[objects]
        return side_degree(offsets, np.nan_to_num(facts.scores.layout.front[0, objects]), 0)
    if name not in DEGREES:
        return None
    holds = facts.degree(name, anchors, objects)
    if name in _LOOSELY_ON:
        holds = np.maximum(holds, (1 if name == "at" else 0.25) * facts.degree("on", anchors, objects))
    if name in BY_NEARNESS and (apart := _in_other_rooms(facts, scope)) is not None:
        holds = np.where(apart, np.minimum(holds, DOUBTFUL), holds)
    return holds


def _in_other_rooms(facts: Facts, scope: Scope) -> Array | None:
    """[A, objects]: where a wall stands between the two, and the anchor's own room has a candidate."""
    if (rooms := facts.regions.numbers) is None:
        return None
    return walled_off(rooms[scope.anchors, None], rooms[scope.objects], scope.peers & scope.is_other)


def walled_off(own: Array | int, rooms: Array, are_candidates: Array) -> Array:
    apart = (rooms != own) & (rooms >= 0) & (own >= 0)
    return apart & (~apart & are_candidates).any(-1, keepdims=True)


def _by_distance(facts: Facts, scope: Scope, rank: int, sign: int) -> Array:
    """People judge by the gap or, less often, by the centres."""
    is_counted = scope.is_other
    if sign < 0 and rank == 1 and (apart := _in_other_rooms(facts, scope)) is not None:
        is_counted = is_counted & ~apart
    gaps = facts.gaps(scope.anchors, scope.objects)
    distances = np.array([gaps, facts.spans(scope.anchors, scope.objects)]) if gaps.size <= _MOST_SPANS else gaps[None]
    truths = at_rank(np.where(is_counted, sign * distances, _OUT_OF_THE_RUNNING), scope.peers, rank, DISTANCE_MARGIN)
    truth = np.maximum(truths[0], LESSER * truths[1]) if len(truths) > 1 else truths[0]
    lesser = (scope.candidates[scope.objects] >= ACCEPTED) & ~scope.peers
    if np.count_nonzero(lesser) > 1:  # "the farthest chair" may be said among the office chairs alone
        among_lesser = at_rank(np.where(is_counted, sign * gaps, _OUT_OF_THE_RUNNING), lesser, rank, DISTANCE_MARGIN)
        truth = np.maximum(truth, DOUBTFUL * among_lesser * lesser)
    return truth


def _nearest_first(facts: Facts, scope: Scope, truth: Array, is_relative: bool) -> Array:
    """Of several things near an anchor, the nearest is meant. And the nearest of several is "near", up to a point."""
    if np.count_nonzero(scope.peers) < 2:
        return truth
    nearest = _by_distance(facts, scope, 1, -1)
    if is_relative:
        in_reach = ramp(facts.gaps(scope.anchors, scope.objects), 4.5, 2)
        truth = np.maximum(truth, scope.for_some_anchor(nearest * LESSER * in_reach))
    return truth * np.maximum(scope.by_slot((nearest * scope.is_other).max(0)), _NOT_NEAREST)


def _counted(facts: Facts, scope: Scope, holds: Array, said: Predicate) -> Array:
    """What is on or in a thing is counted first, and then what only stands with it."""
    holds = np.minimum(holds, scope.weights) * scope.is_other
    is_right = ((holds >= CLEAR).sum(0) == said.count) | ((holds >= ACCEPTED).sum(0) == said.count)
    # Of tables that stand close together, each chair belongs to the one that it touches.
    gaps = np.where(scope.is_other, facts.gaps(scope.anchors, scope.objects), np.inf)
    is_own = (gaps <= gaps.min(1, keepdims=True, initial=np.inf, where=scope.peers)) & (gaps < _BELONGS_WITHIN)
    has_its_own = (is_own & (scope.weights >= ACCEPTED)).sum(0) == said.count
    is_right |= (is_own & (holds >= ACCEPTED)).sum(0) == said.count
    if said.word == "with":  # "the door on the side with two doors" is one of the two
        is_right |= ~scope.is_other.all(0) & ((holds >= ACCEPTED).sum(0) == said.count - 1) & (said.count > 1)
    is_arguable = ((holds >= CLEAR).sum(0) <= said.count) & (said.count <= (holds >= FALSE).sum(0))
    is_arguable |= (holds >= CLEAR).any(0) & (len(holds) < said.count)  # several may share one box
    is_arguable |= has_its_own & (holds >= FALSE).any(0)
    truth = scope.by_slot(np.where(is_right, 1, np.where(is_arguable, DOUBTFUL, NO)))
    return 1 - truth if said.negated else truth


def _bounded(scope: Scope, holds: Array, said: Predicate) -> Array:
    """ "With at least three chairs", "with the most books"."""
    holds = np.minimum(holds, scope.weights) * scope.is_other
    counts = np.array([(holds >= least).sum(0) for least in (CLEAR, ACCEPTED)])
    if said.count:
        fits = counts >= said.count if said.bound == "at least" else counts <= said.count
    else:
        merits = counts.sum(0, keepdims=True) * (1 if said.bound == "the most" else -1)
        fits = at_rank(merits, scope.peers, said.rank, 1) > CLEAR
    truth = scope.by_slot(np.where(fits.all(0), 1, np.where(fits.any(0), LESSER, NO)))
    return 1 - truth if said.negated else truth


def region_truth(facts: Facts, name: str, said: Predicate, candidates: Array) -> Array | None:
    """For "near the kitchen", by the gap to the nearest thing in it. None if the scene cannot tell the room apart."""
    inside = facts.regions.truth(name)
    if inside is None or inside.min() >= CLEAR or inside.max() < CLEAR:
        return None
    scope = Scope.of(facts, candidates, inside * (inside >= CLEAR))
    gaps, is_far = facts.gaps(scope.anchors, scope.objects).min(0), said.word.startswith("far")
    truth = at_rank(gaps if is_far else -gaps, scope.peers, said.rank, DISTANCE_MARGIN)
    if said.word in ("near", "far"):
        plainly = ramp(gaps, *(_FAR_FROM_A_ROOM if is_far else _NEAR_A_ROOM))
        truth = plainly if said.negated else np.minimum(plainly, np.maximum(truth, LESSER))
    return scope.by_slot(1 - truth if said.negated else truth)


def _on_side(facts: Facts, step: Step, scope: Scope, view: Array) -> Array:
    """Where nobody said where the speaker is, a side is true if it is so for any likely speaker."""
    seen, centers, anchors = step.perspective, facts.boxes.center, scope.anchors
    offsets = centers[scope.objects] - centers[anchors, None]
    faced = np.full(len(anchors), view.argmax()) if seen.uses_view and step.inputs[1] != step.inputs[-1] else anchors
    encoding, is_known = facts.scores.encoding, np.ones((len(anchors), 1), bool)
    if seen.position or seen.stands_at_view:
        directions = [np.subtract(seen.position or centers[faced, :2], centers[anchors, :2])]
    else:
        front, inward = encoding.facing[0, faced], (encoding.middles[0, faced] - centers[faced])[:, :2]
        is_guessed = encoding.fronts.guessed[0, faced, None]
        directions = [front] if seen.is_stated else [front, np.where(is_guessed, inward, front)]
        agreement = (front * inward).sum(1) / (length(*inward.T) + 0.3)
        is_known = ~is_guessed | (agreement > _SURE_FRONT)[:, None]
    angles = np.array([np.arctan2(its[:, 1], its[:, 0]) for its in directions])
    holds = side_degree(offsets, angles[..., None], SIDES[seen.concept]).max(0)
    holds = np.where(is_known, holds, np.maximum(holds, DOUBTFUL))
    gaps = facts.gaps(anchors, scope.objects)
    return np.minimum(holds, np.maximum(ramp(gaps, 6, 2), DOUBTFUL + FALSE * seen.is_stated))


def _between(facts: Facts, scope: Scope, second: Array) -> Array:
    """Each object is tried with the anchors nearest to it."""
    boxes, things = facts.boxes, np.arange(facts.count)[scope.objects]
    others = np.flatnonzero(second >= FALSE)
    most = max(int(np.sqrt(_MOST_ANCHORS_OF_A_PAIR**3 / len(things))), 3)

    def nearest(anchors: Array) -> Array:
        if len(anchors) <= most:
            return anchors[:, None]
        return anchors[np.argpartition(facts.spans(anchors, things), most, axis=0)[:most]]

    one, other = nearest(scope.anchors)[:, None], nearest(others)[None]
    first = np.zeros(facts.count, np.float32)
    first[scope.anchors] = scope.weights[:, 0]
    holds = np.minimum(between_degree(boxes[one], boxes[other], boxes[things]), np.minimum(first[one], second[other]))
    return scope.by_slot((holds * ((one != other) & (one != things) & (other != things))).max((0, 1)))
