"""The steps whose meaning is given and not learned: measures, rooms, names, people and sets."""

from typing import Literal, NamedTuple
from urllib.parse import quote

from larc.language.program.nodes import Clause, Program
from larc.language.program.predicate import Predicate

Comparison = Literal["about", "under", "over", "between"]
# `length` and `width` are the longer and the shorter side of the footprint, and `side` is whichever of the three fits.
Dimension = Literal["height", "length", "width", "thickness", "side", "area", "volume", "elevation"]
Quantifier = Literal["all", "any"]
HERE = "here"  # as the name of a region: the one that the speaker is in

# Each with its converse
COMPARATIVES = {"taller": "shorter", "larger": "smaller", "longer": "shorter", "wider": "narrower"}
COMPARATIVES |= {"higher": "lower", "lighter": "darker"}
COMPARATIVES |= {less: more for more, less in reversed(COMPARATIVES.items())}


class Amount(NamedTuple):
    """In metres, or square or cubic metres."""

    comparison: Comparison
    value: float
    upper: float = 0.0  # of "between"

    def __str__(self) -> str:
        numbers = (self.value, self.upper) if self.comparison == "between" else (self.value,)
        return " ".join([self.comparison, *map(repr, map(float, numbers))])


class Speaker(Program, frozen=True):
    """As an anchor: "me"."""

    op = "speaker"


class Addressee(Program, frozen=True):
    """As an anchor: "you"."""

    op = "addressee"


class Objects(Program, frozen=True):
    """Particular objects, such as those that a conversation has settled on."""

    op = "objects"
    ids: tuple[str, ...]

    def __str__(self) -> str:
        return f"objects({' '.join(quote(object_id, safe='') for object_id in self.ids)})"


class Region(Program, frozen=True):
    """A room itself: "go to the bedroom"."""

    op = "region"
    name: str

    @property
    def words(self) -> tuple[str, ...]:
        return (self.name,)


class Both(Program, frozen=True):
    """Two things that are both meant: "the mug and the book"."""

    op = "both"
    first: Program
    second: Program

    @property
    def inputs(self) -> tuple[Program, ...]:
        return self.first, self.second


class Quantified(Clause, frozen=True):
    """All the objects that fit, or any that will do. With a `count`: "the two chairs", or "any two chairs"."""

    op = "quantify"
    quantifier: Quantifier
    count: int = 0

    @property
    def words(self) -> tuple[str, ...]:
        return (f"{self.quantifier} {self.count}" if self.count else self.quantifier,)


class Measure(Clause, frozen=True):
    op = "measure"
    dimension: Dimension
    amount: Amount

    @property
    def words(self) -> tuple[str, ...]:
        return self.dimension, str(self.amount)


class Distance(Clause, frozen=True):
    op = "distance"
    anchor: Program
    amount: Amount

    @property
    def inputs(self) -> tuple[Program, ...]:
        return self.source, self.anchor

    @property
    def words(self) -> tuple[str, ...]:
        return (str(self.amount),)


class Level(Clause, frozen=True):
    """On one shelf of `anchor`: 1 is the lowest, -1 the top, -2 the second from the top, and 0 the middle."""

    op = "level"
    anchor: Program
    level: int

    @property
    def inputs(self) -> tuple[Program, ...]:
        return self.source, self.anchor

    @property
    def words(self) -> tuple[str, ...]:
        return (str(self.level),)


class Compared(Clause, frozen=True):
    """With a given thing. The predicate is one of `COMPARATIVES`, or such as "same color"."""

    op = "compare_to"
    predicate: Predicate
    anchor: Program

    @property
    def inputs(self) -> tuple[Program, ...]:
        return self.source, self.anchor

    @property
    def words(self) -> tuple[str, ...]:
        return (str(self.predicate),)


class ByRegion(Clause, frozen=True):
    """With a room as the landmark: "near the kitchen"."""

    op = "relate_region"
    name: str
    predicate: Predicate

    @property
    def words(self) -> tuple[str, ...]:
        return self.name, str(self.predicate)


class Tagged(Clause, frozen=True):
    """A clause about what the scene says of an object."""

    name: str
    negated: bool = False

    @property
    def words(self) -> tuple[str, ...]:
        return ("not " * self.negated + self.name,)


class InRegion(Tagged, frozen=True):
    op = "in_region"


class Named(Tagged, frozen=True):
    """By a name, a number or an id: "rack C", "dock door 2", "chair 13"."""

    op = "named"


class Owned(Tagged, frozen=True):
    """`name` is the owner's; "me" for "my"."""

    op = "owned_by"


class Serving(Tagged, frozen=True):
    """`name` is a use: "drink from"."""

    op = "used_to"
