"""Whether an object stands as it is said to from the speaker or the listener."""

import numpy as np

from larc.execution.frames import Person
from larc.language import lexicon
from larc.language.program.predicate import Predicate
from larc.scene.geometry import Array, Boxes, Pairs, length, ramp, turn
from larc.scene.relations import between_degree
from larc.truth.degrees import CLEAR, DOUBTFUL, LESSER, at_rank, peers_of
from larc.truth.facts import Facts
from larc.truth.relations import DISTANCE_MARGIN, Scope, walled_off

_TURNS = {"front": 0.0, "ahead": 0.0, "left": np.pi / 2, "behind": np.pi, "back": np.pi, "right": -np.pi / 2}
_TURNS |= {f"{hour} oclock": -hour * np.pi / 6 for hour in range(1, 13)}
_WITHIN = {"beside": (0.8, 2.2), "at": (0.8, 2.2), "with": (0.8, 2.2), "around": (1.5, 3.5), "near": (1.5, 3.5)}
_ANOTHER_ROOM = 1_000.0
_BODY = 0.4, 0.4, 1.7  # metres


def distances_from(facts: Facts, person: Person) -> tuple[Array, Array]:
    """Metres along the floor to each box, and to its centre."""
    pairs = Pairs.of(Boxes(np.array([*person.position, 0]), np.zeros(3), np.zeros(())), facts.boxes)
    return pairs.floor_gap(), length(*pairs.offset[:2])


def in_room_of(facts: Facts, person: Person | None) -> Array | None:
    """None if the scene has several rooms, and the person's is not known."""
    if (rooms := facts.regions.numbers) is None:
        return np.ones(facts.count, np.float32)
    own = facts.regions.at(person.position, distances_from(facts, person)[0]) if person else -1
    return (rooms == own).astype(np.float32) if own >= 0 else None


def needs_heading(name: str) -> bool:
    return name in _TURNS


def off_course(facts: Facts, name: str, person: Person) -> Array:
    """Radians between a direction from the person and each centre. Zero for a relation that is no direction."""
    if name not in _TURNS or not person.heading:
        return np.zeros(facts.count)
    direction = np.arctan2(person.heading[1], person.heading[0]) + _TURNS[name]
    along, across = turn(facts.boxes.center[:, :2] - person.position, -direction)
    return np.arctan2(np.abs(across), along)


def person_truth(facts: Facts, name: str, said: Predicate, person: Person, candidates: Array) -> Array | None:
    """For "closest to me" or "on your left". None for a relation that needs a heading, and has none."""
    (gaps, spans), peers = distances_from(facts, person), peers_of(candidates)
    rooms = facts.regions.numbers
    apart = np.zeros(facts.count, bool)
    if rooms is not None and said.rank == 1:
        apart = walled_off(facts.regions.at(person.position, gaps), rooms, peers)

    def by_distance(sign: int, among: Array = peers) -> Array:
        merits = sign * np.array([gaps, spans]) - _ANOTHER_ROOM * (apart & (sign < 0))
        by_gap, by_span = at_rank(merits, among, said.rank, DISTANCE_MARGIN)
        return np.maximum(by_gap, LESSER * by_span)

    if name in ("closest", "farthest", "far") or (name == "near" and said.rank > 1):
        truth = by_distance(1 if name.startswith("far") else -1)
    elif name in _WITHIN:
        holds = np.minimum(ramp(gaps, *_WITHIN[name][::-1]), np.where(apart, DOUBTFUL, 1))
        truth = holds if said.negated else np.minimum(holds, np.maximum(by_distance(-1), LESSER))
    elif name in _TURNS and person.heading:
        holds = np.minimum(_in_direction(facts, name, person, spans), np.where(apart, 0.25, 1))
        truth = holds if said.negated or holds[peers].max() < CLEAR else _likeliest(holds, gaps, peers, said.rank)
    else:
        return None
    return 1 - truth if said.negated else truth


def between_truth(facts: Facts, person: Person, scope: Scope) -> Array:
    """For "between me and the door"."""
    boxes, things = facts.boxes, facts.slots[scope.objects]
    body = Boxes(np.array([*person.position, facts.floor_level + _BODY[2] / 2]), np.array(_BODY), np.zeros(()))
    return scope.for_some_anchor(between_degree(body, boxes[scope.anchors[:, None]], boxes[things]))


def lateral_rank(facts: Facts, name: str, said: Predicate, person: Person, candidates: Array) -> Array:
    """For "the second from the left", as the person sees the candidates."""
    peers = peers_of(candidates)
    offsets = facts.boxes.center[:, :2] - person.position
    towards = offsets[peers].mean(0)
    # Whoever faces some other way must have turned to look at them.
    looking = person.heading if person.heading and np.dot(person.heading, towards) > 0 else towards
    _, to_the_left = turn(offsets, -np.arctan2(looking[1], looking[0]))
    truth = at_rank(to_the_left if name == "left" else -to_the_left, peers, said.rank, 0.25)
    return 1 - truth if said.negated else truth


def _in_direction(facts: Facts, name: str, person: Person, spans: Array) -> Array:
    assert person.heading
    direction = np.arctan2(person.heading[1], person.heading[0]) + _TURNS[name]
    along, across = turn(facts.boxes.center[:, :2] - person.position, -direction)
    cos = along / (spans + 0.01)
    if name in ("left", "right"):  # even what is mostly ahead is on one side or the other
        return ramp(cos, 0.03, 0.35)
    miss = np.arctan2(np.maximum(np.abs(across) - facts.boxes.reach(direction)[1], 0), along)
    return ramp(miss, *np.radians((88, 35) if name in lexicon.DIRECTIONS else (50, 10))) * (along > 0)


def _likeliest(holds: Array, gaps: Array, peers: Array, rank: int) -> Array:
    """Of several things in one direction, a much nearer one is meant."""
    among = peers & (holds >= 0.8 * holds[peers].max())
    if rank > 1:
        return np.minimum(holds, at_rank(-gaps, among, rank, DISTANCE_MARGIN))
    return np.minimum(holds, np.maximum(ramp((gaps + 0.5) / (gaps[among].min() + 0.5), 3, 1.6), LESSER))
