"""How a speaker words each meaning, how readily it comes to mind, and how often it is said by mistake."""

from typing import NamedTuple

_USUAL_SLIP = 0.04
_SIDE_SLIP = 0.12  # people mix up left and right, and seldom say where they stand


class Entry(NamedTuple):
    readiness: float
    wordings: str  # parted by "|". One that begins with "is" or "has" follows the noun, and any other comes before it.
    slip: float = _USUAL_SLIP


QUALITIES = {
    "large": Entry(2.5, "large|big|larger|bigger|largest|biggest"),
    "small": Entry(2.5, "small|little|smaller|smaller|smallest"),
    "tall": Entry(1.2, "tall|taller|tallest"),
    "short": Entry(0.8, "short|shorter|shortest"),
    "long": Entry(1, "long|longer|longest"),
    "stubby": Entry(0.3, "short|shorter|shortest"),
    "wide": Entry(0.5, "wide|wider|widest"),
    "narrow": Entry(0.4, "narrow|narrower|narrowest"),
    "thick": Entry(0.3, "thick|thicker"),
    "thin": Entry(0.25, "thin|thinner"),
    "high": Entry(3, "high|higher|highest|upper|top|is on top|is above"),
    "low": Entry(3, "low|lower|lowest|bottom|is on the bottom|is underneath"),
    "medium": Entry(0.3, "medium"),
    "square": Entry(0.5, "square"),
    "round": Entry(0.8, "round"),
    "rectangular": Entry(0.6, "rectangular", 0.15),
    "upright": Entry(0.3, "upright"),
    "horizontal": Entry(0.3, "horizontal"),
    "double": Entry(0.6, "double"),
    "open": Entry(4, "open|is open"),
    "closed": Entry(3, "closed|is closed"),
    "corner": Entry(3, "is in the corner|is in the corner of the room"),
    "room middle": Entry(1.5, "is in the middle of the room|is in the center of the room|is in the middle"),
    "edge": Entry(0.3, "is on the edge|is on the side", 0.2),
    "alone": Entry(2, "is by itself|lone|is alone"),
    "middle": Entry(6, "middle|is in the middle"),
    "end": Entry(1, "is at the end|last"),
    **{name: Entry(2, name, 0.06) for name in ("black", "white", "gray", "brown", "tan", "silver")},
    **{name: Entry(4, name) for name in ("red", "orange", "yellow", "green", "blue", "purple", "pink")},
    "wooden": Entry(0.8, "wooden", 0.15),
    "colorful": Entry(0.4, "colorful", 0.15),
    "dark": Entry(0.8, "dark|darker|darkest"),
    "light": Entry(0.7, "light|lighter|lightest"),
}
# With no viewpoint, and after one such as "facing the window"
SIDES = {
    "left": Entry(2, "is on the left|is on the left|left|leftmost", _SIDE_SLIP),
    "right": Entry(2, "is on the right|is on the right|right|rightmost", _SIDE_SLIP),
    "front": Entry(0.6, "is in the front|front|nearest", _SIDE_SLIP),
    "back": Entry(0.7, "is in the back|back|far|farthest", _SIDE_SLIP),
}
VIEWED_SIDES = {
    "left": Entry(3, "is on the left|is on the left|leftmost", _SIDE_SLIP / 2),
    "right": Entry(3, "is on the right|is on the right|rightmost", _SIDE_SLIP / 2),
    "front": Entry(0.7, "is in the front|is closest to you"),
    "back": Entry(0.7, "is in the back|is farthest from you"),
}
RELATIONS = {
    "closest": Entry(6, "is closest to {}|is nearest to {}|is closer to {}"),
    "farthest": Entry(2.2, "is farthest from {}|is further from {}"),
    "near": Entry(2.5, "is near {}|is close to {}"),
    "far": Entry(0.6, "is far from {}|is away from {}"),
    "beside": Entry(5, "is next to {}|is beside {}|is by {}|has {} next to it"),
    "against": Entry(1.2, "is against {}|is touching {}"),
    "at": Entry(0.8, "is at {}"),
    "around": Entry(0.3, "is around {}"),
    "with": Entry(3, "has {}"),
    "facing": Entry(1.5, "is facing {}", 0.1),
    "opposite": Entry(0.9, "is across from {}|is opposite {}", 0.1),
    "on": Entry(9, "is on {}|is on top of {}"),
    "supporting": Entry(9, "has {} on it"),
    "in": Entry(3, "is in {}|is inside {}"),
    "above": Entry(8, "is above {}|is over {}|has {} under it"),
    "below": Entry(8, "is under {}|is below {}|has {} above it"),
    "left": Entry(1.6, "is to the left of {}|is on the left side of {}", _SIDE_SLIP),
    "right": Entry(1.6, "is to the right of {}|is on the right side of {}", _SIDE_SLIP),
    "front": Entry(2, "is in front of {}", 0.1),
    "behind": Entry(1.5, "is behind {}", 0.1),
    "end": Entry(1, "is at the end of {}|is at the corner of {}"),
    "middle": Entry(1, "is in the middle of {}"),
    "head": Entry(2, "is at the head of {}"),
    "foot": Entry(6, "is at the foot of {}"),
    "bottom": Entry(4, "is at the bottom of {}"),
    "covering": Entry(5, "is covering {}"),
}
DENIALS = {
    "beside": Entry(0.6, "is not next to {}|is not by {}"),
    "near": Entry(0.4, "is not near {}"),
    "against": Entry(0.3, "is not against {}"),
    "at": Entry(0.3, "is not at {}"),
    "on": Entry(0.8, "is not on {}"),
    "supporting": Entry(1.5, "has no {} on it"),
    "with": Entry(0.5, "has no {}"),
    "above": Entry(0.6, "is not above {}"),
    "below": Entry(0.6, "is not under {}"),
    "facing": Entry(0.1, "is not facing {}", 0.1),
}
QUALITY_DENIALS = {"corner": Entry(0.4, "is not in the corner"), "black": Entry(0.1, "is not black")}
COUNTS = {"supporting": Entry(4, "has {} on it"), "with": Entry(2, "has {}"), "at": Entry(2, "has {} around it")}
BETWEEN = Entry(2.5, "is between {}")
EMPTY = Entry(1, "empty|has nothing on it")
SAID_OF_SHELL = {"floor": ("on",), "wall": ("on", "against", "closest", "near", "beside", "farthest", "facing")}
