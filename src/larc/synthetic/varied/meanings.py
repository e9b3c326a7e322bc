"""What a speaker means by each word, in plain geometry. Lengths are in metres."""

from typing import NamedTuple

import numpy as np

from larc.language.lexicon import BACKDROPS
from larc.scene.geometry import Array, Pairs, length, ramp
from larc.scene.relations import SIDES, bearing, stacked_share
from larc.scene.scene import Scene
from larc.synthetic.varied.catalogue import PAINTS


class Meaning(NamedTuple):
    """For objects [..., K]. A speaker says a word of an object if it is true of it, and no rival has more merit."""

    truth: Array | float  # from 0 to 1
    merit: Array | float = 0.0  # a lead of 1 can just be seen


class Survey:
    """What anyone in a room can see of it. Tables of pairs are [anchors, objects]."""

    def __init__(self, room: Scene, random: np.random.Generator) -> None:
        self.room, self.boxes = room, room.boxes
        self.labels = np.array([item.label or "" for item in room.objects])
        self.is_shell = np.isin(self.labels, list(BACKDROPS))
        self.places, self.pairs = self.boxes.center[:, :2], Pairs.of(self.boxes[:, None], self.boxes)
        corners = self.boxes.corners().reshape(-1, 2)
        self.low, self.high = corners.min(0), corners.max(0)
        self.middle = (self.low + self.high) / 2
        self.has_front = np.array([bool(item.front) for item in room.objects])
        # What has no front of its own is taken to face the open room, with one of its sides.
        inward = self.middle - self.places + random.normal(0, 0.4, self.places.shape)
        quarters = np.round((angle_of(inward) - self.boxes.yaw) / (np.pi / 2))
        given = angle_of(np.array([room.axes.level(item.front) if item.front else (1, 0) for item in room.objects]))
        self.facing = np.where(self.has_front, given, self.boxes.yaw + quarters * np.pi / 2)
        self.offsets = self.places - self.places[:, None]


def angle_of(vectors: Array) -> Array:
    return np.arctan2(vectors[..., 1], vectors[..., 0])


def relation_meanings(seen: Survey) -> dict[str, Meaning]:
    """[anchors, objects], with no viewpoint but the anchor's front."""
    pairs, everything = seen.pairs, np.arange(len(seen.labels))
    sides = side_meanings(seen, everything, seen.facing, everything)
    gap, span = pairs.gap(), length(*pairs.offset[:2])
    remoteness = np.log(gap + 0.2 * span + 0.3)
    vertical = _vertical_meanings(seen)
    is_level = ramp(pairs.clearance[2], 0.8, 0.1) * (1 - 0.8 * vertical["on"].truth) * (1 - 0.8 * vertical["in"].truth)
    is_level *= 1 - 0.8 * vertical["supporting"].truth
    ahead, aside = bearing(-seen.offsets, seen.facing, 0)
    looks_at = ramp((ahead + 0.3 * _long_side(pairs.own.size)) / (length(ahead, aside) + 0.1), 0.6, 1.1) * (ahead > 0)
    holds = np.maximum(vertical["supporting"].truth, np.transpose(vertical["in"].truth))
    across_the_room = ramp(np.cos(angle_of(seen.middle - seen.places)[:, None] - angle_of(seen.offsets)), 0.6, 0.95)
    is_opposite = np.maximum(looks_at * sides["front"].truth, 0.6 * across_the_room * ramp(gap, 1, 2.5))
    return {
        "closest": Meaning(0.15 + 0.85 * ramp(gap, 3.5, 0.8), -7 * remoteness),
        "farthest": Meaning(ramp(gap, 0.2, 1.5), 9 * remoteness),
        "near": Meaning(ramp(gap, 2.2, 0.5), -4 * remoteness),
        "far": Meaning(ramp(gap, 0.6, 2.5), 5 * remoteness),
        "beside": Meaning(ramp(gap, 1.1, 0.2) * is_level, -3 * remoteness),
        "against": Meaning(ramp(gap, 0.4, 0.08) * is_level, -remoteness),
        "at": Meaning(ramp(gap, 0.7, 0.15), -remoteness),
        "around": Meaning(ramp(gap, 0.7, 0.2) * is_level * (_area(pairs.other.size) < _area(pairs.own.size))),
        "with": Meaning(np.maximum(holds, 0.4 * ramp(gap, 0.6, 0.1)), -remoteness),
        "facing": Meaning(looks_at * seen.has_front * ramp(gap, 7, 2), 2 * looks_at),
        "opposite": Meaning(is_opposite * ramp(gap, 0.2, 0.7), 2 * is_opposite),
        **vertical,
        **sides,
        **_part_meanings(seen),
    }


def side_meanings(seen: Survey, anchors: Array, towards_viewer: Array, objects: Array) -> dict[str, Meaning]:
    """[anchors, objects], for someone who stands in a direction [anchors] from each anchor."""
    gap, offsets, meanings = seen.pairs.gap()[anchors][:, objects], seen.offsets[anchors][:, objects], {}
    for side in ("left", "right", "front", "behind"):
        ahead, aside = bearing(offsets, towards_viewer[:, None], SIDES[side])
        # Anywhere along a wide thing is squarely before it.
        half_width = seen.boxes[anchors].reach(towards_viewer + SIDES[side])[1][:, None]
        cos = ahead / (length(ahead, np.maximum(np.abs(aside) - 0.7 * half_width, 0)) + 0.1)
        is_in_reach = 0.2 * ramp(gap, 6, 3) + 0.8 * ramp(gap, 2.2, 0.4)
        meanings[side] = Meaning(ramp(cos, 0.2, 0.8) * is_in_reach, 2 * cos - 1.5 * np.log(gap + 0.5))
    return meanings


def between_meaning(seen: Survey, first: Array, second: Array, group: Array) -> Meaning:
    """[pairs of anchors, group]."""
    line = seen.offsets[first, second]
    span = length(*line.T)[:, None] + 0.01
    along, across = bearing(seen.offsets[first][:, group], angle_of(line)[:, None], 0)
    gaps = seen.pairs.gap()[first][:, group] + seen.pairs.gap()[second][:, group]
    is_inside = ramp(np.minimum(along, span - along), 0.05, 0.3) * ramp(np.abs(across) / (span + 1), 0.3, 0.1)
    return Meaning(is_inside * (0.2 + 0.8 * ramp(gaps, 3, 0.8)), -2 * np.abs(across) - 0.5 * gaps)


def _vertical_meanings(seen: Survey) -> dict[str, Meaning]:
    pairs = seen.pairs
    anchor, thing, stacked = pairs.own, pairs.other, ramp(stacked_share(pairs), 0.1, 0.6)
    is_smaller = _area(thing.size) < 1.5 * _area(anchor.size)
    is_raised = thing.bottom > anchor.bottom + np.minimum(0.3 * anchor.size[..., 2], 0.15)
    rests = stacked * is_smaller * is_raised * ramp(thing.bottom - anchor.top, 0.2, 0.05)
    is_panel = (anchor.size[..., :2].min(-1) < 0.15) & (anchor.size[..., 2] > 1.8)
    hangs = is_panel * ~seen.is_shell * ramp(pairs.gap(), 0.2, 0.05) * (0.3 + 0.7 * is_raised)
    on = np.maximum(rests, hangs * (_long_side(thing.size) < _long_side(anchor.size)))
    inside = stacked * is_smaller * ramp(pairs.shared[2] / thing.size[..., 2], 0.3, 0.8) * (0.2 + 0.8 * is_raised)

    is_higher = ramp(pairs.offset[2], 0.05, 0.3) * ramp(pairs.shared[2] / thing.size[..., 2], 0.9, 0.4)
    shelters = stacked * (_area(thing.size) > 2 * _area(anchor.size)) * (thing.top > anchor.top) * ~is_raised.T
    above = np.maximum(is_higher * ramp(pairs.floor_gap(), 0.5, 0.03) * (1 - 0.6 * rests), shelters)
    above *= ~seen.is_shell & ~seen.is_shell[:, None]
    off_centre = np.log(length(*pairs.offset[:2]) + pairs.gap() + 0.5)
    return {
        "on": Meaning(on),
        "supporting": Meaning(on.T),
        "in": Meaning(inside),
        "above": Meaning(above, -2 * off_centre),
        "below": Meaning(above.T, -2 * off_centre),
    }


def _part_meanings(seen: Survey) -> dict[str, Meaning]:
    """Of things that are at some part of a larger one."""
    pairs = seen.pairs
    anchor, (x, y, z) = pairs.own, pairs.offset
    is_at = ramp(pairs.gap(), 0.6, 0.15) * (_area(pairs.other.size) < 0.6 * _area(anchor.size))
    is_at *= ~seen.is_shell[:, None]
    along = np.where(anchor.size[..., 0] > anchor.size[..., 1], x, y)
    outward = np.abs(along) / _long_side(anchor.size) * 2  # 1 at either end
    is_bed = (seen.labels == "bed")[:, None]
    forward = bearing(seen.offsets, seen.facing[:, None], 0)[0] / _long_side(anchor.size) * 2
    at_an_end = is_at * ramp(outward, 0.4, 0.9)
    is_within = is_at * ramp(stacked_share(pairs), 0.3, 0.8) * (anchor.size[..., 2] > 1.2)
    is_before = ramp(pairs.gap(), 0.3, 0.05) * ramp(pairs.shared[2] / anchor.size[..., 2], 0.4, 0.8)
    return {
        "end": Meaning(at_an_end, 3 * outward),
        "middle": Meaning(is_at * ramp(outward, 0.5, 0.15), -4 * outward),
        "head": Meaning(np.where(is_bed, is_at * ramp(forward, -0.2, -0.6), at_an_end * ramp(outward, 0.9, 1.1))),
        "foot": Meaning(is_bed * is_at * ramp(forward, 0.2, 0.7), 2 * forward),
        "bottom": Meaning(is_within * ramp(z, 0, -0.4), -4 * z),
        "covering": Meaning(is_before * (seen.labels == "curtain") * ~seen.is_shell[:, None]),
    }


def quality_meanings(seen: Survey, group: Array) -> dict[str, Meaning]:
    """[group], for words that need no anchor and no viewpoint."""
    boxes = seen.boxes[group]
    width, depth, height = np.log(_long_side(boxes.size)), np.log(boxes.size[:, :2].min(1)), np.log(boxes.size[:, 2])
    face = np.log(np.sort(boxes.size)[:, 1:]).sum(1)
    bulk, longest = face + 0.3 * np.log(boxes.size.min(1)), np.maximum(width, height)
    scales = {
        ("large", "small"): 5 * bulk,
        ("tall", "short"): 9 * height,
        ("long", "stubby"): 6 * (longest + width) / 2,
        ("wide", "narrow"): 7 * width,
        ("thick", "thin"): 3 * (depth + np.minimum(depth, height)),
        ("high", "low"): 7 * boxes.center[:, 2],
    }
    meanings: dict[str, Meaning] = {}
    for (more, less), merit in scales.items():
        meanings |= {more: _degree(merit), less: _degree(-merit)}
    meanings |= {
        "medium": Meaning(len(group) > 2, -5 * np.abs(bulk - np.median(bulk))),
        "square": Meaning(ramp(np.minimum(width - depth, np.abs(width - height)), 0.35, 0.1), 4 * (depth - width)),
        "round": Meaning(ramp(width - depth, 0.2, 0.05), 5 * (depth - width)),
        "rectangular": Meaning(ramp(width - depth, 0.15, 0.5), 3 * (width - depth)),
        "upright": Meaning(ramp(height - width, -0.1, 0.3), 3 * (height - width)),
        "horizontal": Meaning(ramp(width - height, 0, 0.4), 3 * (width - height)),
        "double": Meaning(ramp(width - width.min(), 0.35, 0.6)),
    }
    states = np.array([seen.room.objects[position].attributes.get("state", "") for position in group])
    meanings |= {state: Meaning(states == state) for state in ("open", "closed")}
    return meanings | _place_meanings(seen, group) | _color_meanings(seen, group)


def view_meanings(seen: Survey, group: Array, towards_viewer: float) -> dict[str, Meaning]:
    """[group], for someone who stands in that direction from it."""
    places = seen.places[group] - seen.places[group].mean(0)
    spread = length(*places.T).mean() + 0.15
    merits = {side: bearing(places, towards_viewer, SIDES[side])[0] for side in ("left", "right", "front", "back")}
    return {side: Meaning(ramp(merit / spread, 0, 0.6), 4 * merit / spread) for side, merit in merits.items()}


def _place_meanings(seen: Survey, group: Array) -> dict[str, Meaning]:
    places, reach = seen.places[group], np.column_stack(seen.boxes[group].reach(np.zeros(1)))
    to_walls = np.minimum(places - seen.low, seen.high - places) - reach
    to_corner, off_centre = length(*to_walls.T), length(*((places - seen.middle) / (seen.high - seen.low)).T)
    to_nearest = np.sort(seen.pairs.gap()[group][:, group])[:, 1]
    # The others lie on both sides of the middle one, and all to one side of one at an end.
    offsets = seen.offsets[group][:, group]
    apart = length(offsets[..., 0], offsets[..., 1])
    pull = (apart > 0) / (apart + 0.3)
    lopsided = length(*(offsets * (pull / (apart + 1e-6))[..., None]).sum(1).T) / (pull.sum(1) + 1e-6)
    is_crowd = len(group) > 2
    return {
        "corner": Meaning(ramp(to_corner, 1.2, 0.35), -3 * np.log(to_corner + 0.3)),
        "room middle": Meaning(ramp(off_centre, 0.35, 0.12), -12 * off_centre),
        "edge": Meaning(ramp(to_walls.min(1), 0.8, 0.2), 3 * off_centre),
        "alone": Meaning(is_crowd * ramp(to_nearest, 0.3, 1.2), 3 * np.log(to_nearest + 0.3)),
        "middle": Meaning(is_crowd * ramp(lopsided, 0.7, 0.3), -6 * lopsided),
        "end": Meaning(is_crowd * ramp(lopsided, 0.6, 0.95), 3 * lopsided),
    }


def _color_meanings(seen: Survey, group: Array) -> dict[str, Meaning]:
    given = [seen.room.objects[position].color for position in group]
    if None in given:
        return {}
    colors = np.array(given, float)
    unlike = np.linalg.norm(_perceived(colors) - _perceived(np.array(list(PAINTS.values()), float))[:, None], axis=-1)
    fits = np.exp((unlike.min(0) - unlike) / 12)  # the nearest name fits, and so does one that is almost as near
    meanings = {name: Meaning(fit) for name, fit in zip(PAINTS, fits, strict=True)}
    brightness = np.log(colors.mean(1) + 20)
    return meanings | {
        "wooden": Meaning(np.maximum(meanings["brown"].truth, meanings["tan"].truth)),
        "colorful": Meaning(ramp(np.ptp(colors, axis=1), 70, 130)),
        "dark": _degree(-5 * brightness, ramp(colors.mean(1), 170, 80)),
        "light": _degree(5 * brightness, ramp(colors.mean(1), 70, 160)),
    }


def _degree(merit: Array, truth: Array | float = 1.0) -> Meaning:
    """Nothing is called large, or dark, unless another of its kind is plainly less so."""
    return Meaning(truth * ramp(merit - merit.min(), 0.5, 2), merit)


def _perceived(colors: Array) -> Array:
    """Hue counts for more than brightness."""
    gray = colors.mean(-1, keepdims=True)
    return 0.5 * gray + 1.5 * (colors - gray)


def _long_side(size: Array) -> Array:
    return size[..., :2].max(-1)


def _area(size: Array) -> Array:
    return size[..., 0] * size[..., 1]
