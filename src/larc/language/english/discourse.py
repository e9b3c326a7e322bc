"""What a sentence speaks of: its mentions, the links between them, and when two phrases are one thing."""

from typing import NamedTuple

from msgspec import Struct, field

from larc.language.program.nodes import Everything, Program
from larc.language.program.predicate import Predicate
from larc.language.words import singular

Span = tuple[int, int]
PENDING = Everything()  # in the place of a step's inputs, until the sentence has been read
_TAILS = ("machine", "unit", "closet", "can", "top")  # "the trash" for "the trash can"


class Said(NamedTuple):
    """A quality or a relation, and where the sentence says it."""

    predicate: Predicate
    span: Span
    step: Program | None = None  # of a measure, a room or a name, whose predicate only says if it is negated


class Bound(NamedTuple):
    """On how many there are of the thing that follows it."""

    word: str  # as a predicate's
    number: int
    span: Span


class Mention(Struct, eq=False):
    noun: str
    spans: list[Span] = field(default_factory=list)
    qualities: list[Said] = field(default_factory=list)
    count: int = 0
    alternatives: list[Mention] = field(default_factory=list)  # "or the ..."
    excluded: list[Mention] = field(default_factory=list)  # "not the ..."
    excluded_at: Span | None = None  # the words that leave it out: "except the black one"
    fixed: Program | None = None  # the step for a person or a room, which no noun picks out
    quantifier: str = ""  # "all", "any", or "a", which means any only in a request
    is_single: bool = False  # some phrase speaks of it as one thing
    is_definite: bool = False
    borrows_noun: bool = False  # "the one" does, and "anything" does not
    is_plural: bool = False  # "the ones"
    says_one: bool = False  # and so is one of a kind that has been named
    shares_clauses: bool = False  # with the targets before it: "the apple and banana on the table"

    @property
    def span(self) -> Span:
        """Where it is first named. Something that is only implied has an empty one."""
        return self.spans[0] if self.spans else (0, 0)

    @property
    def plural(self) -> bool:
        return self.is_plural or self.count not in (0, 1) or singular(self.noun) != self.noun


class Link(Struct, eq=False):
    subject: Mention | None  # None until the subject comes: "by the door is a chair"
    said: Said
    anchors: list[Mention]
    instead_of: Link | None = None  # "on the desk or under the bed"


class Discourse(Struct):
    target: Mention | None = None
    further_targets: list[Mention] = field(default_factory=list)  # "the mug and the book"
    is_request: bool = False  # one phrase, which asks for something and does not tell of it
    view: Mention | None = None  # what the viewer faces
    stance: Mention | None = None  # where the viewer is
    stands_at_view: bool = False
    mentions: list[Mention] = field(default_factory=list)
    links: list[Link] = field(default_factory=list)
    bounds: list[Bound] = field(default_factory=list)
    unused: list[Span] = field(default_factory=list)
    rooms: list[Span] = field(default_factory=list)  # "the room", "the kitchen"
    heard: list[Span] = field(default_factory=list)  # words that had their effect without a step of their own


def same_kind(first: str, second: str) -> bool:
    one, other = singular(first), singular(second)
    return bool(one and other) and (
        one.endswith(other)
        or other.endswith(one)
        or (other.startswith(one + " ") and " " not in one and other.rpartition(" ")[2] in _TAILS)
    )


def repeats(noun: str, earlier: str) -> bool:
    return noun == earlier or earlier.endswith(" " + noun)
