"""Frames of reference: whose left a sentence means."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple, get_args

import numpy as np

from larc.concepts.room import Room
from larc.errors import LarcError
from larc.language import lexicon
from larc.language.names import quality_name, relation_name
from larc.language.program.conditions import Addressee
from larc.language.program.nodes import Filter, Program, Relate, SeenFrom
from larc.language.program.predicate import Predicate

Frame = Literal["auto", "viewer", "addressee", "intrinsic"]
Convention = Literal["reflected", "translated", "rotated"]
Position = tuple[float, ...]

_SWAPS: dict[str, dict[str, str]] = {
    "reflected": {},
    "translated": {"front": "behind", "behind": "front"},
    "rotated": {"left": "right", "right": "left"},
}


class Person(NamedTuple):
    position: Position
    heading: Position | None


class Perspective(NamedTuple):
    """How one step is to be seen."""

    concept: str  # as someone facing the anchor's front would say it
    frame: str | None = None
    position: Position | None = None
    uses_view: bool = False  # the step's last input gives the viewpoint
    is_stated: bool = False  # the caller or the sentence fixed the frame, so nothing is left to guess
    stands_at_view: bool = False  # and does not face it

    @property
    def is_viewed(self) -> bool:
        return self.uses_view or self.position is not None


@dataclass(frozen=True)
class Viewpoint:
    frame: Frame = "auto"
    convention: Convention = "reflected"
    viewer: Position | None = None
    addressee: Position | None = None
    heading: Position | None = None
    addressee_heading: Position | None = None

    @classmethod
    def checked(
        cls,
        frame: Frame = "auto",
        convention: Convention = "reflected",
        viewer: Sequence[float] | None = None,
        addressee: Sequence[float] | None = None,
        heading: Sequence[float] | None = None,
        addressee_heading: Sequence[float] | None = None,
    ) -> Viewpoint:
        for name, value, choices in (
            ("frame", frame, get_args(Frame)),
            ("convention", convention, get_args(Convention)),
        ):
            if value not in choices:
                raise LarcError(f"{name} must be one of {', '.join(choices)}, not {value!r}")
        if frame == "addressee" and addressee is None:
            raise LarcError("the addressee's frame needs the addressee's position")
        for name, facing, person, position in (
            ("heading", heading, "viewer", viewer),
            ("addressee_heading", addressee_heading, "addressee", addressee),
        ):
            if facing is not None and position is None:
                raise LarcError(f"{name} needs the {person}'s position too")
        given = {"viewer": viewer, "addressee": addressee, "heading": heading, "addressee_heading": addressee_heading}
        return cls(frame, convention, **{name: _position(name, value) for name, value in given.items()})

    def within(self, room: Room) -> Viewpoint:
        """The same, with positions in the room's layout."""
        if self.viewer is None and self.addressee is None:
            return self
        viewer, addressee = (point and room.level(point) for point in (self.viewer, self.addressee))
        heading, other = (its and room.scene.axes.level(its) for its in (self.heading, self.addressee_heading))
        if (0, 0) in (heading, other):
            raise LarcError("a heading must be a direction along the floor, such as 0,1")
        return replace(self, viewer=viewer, addressee=addressee, heading=heading, addressee_heading=other)

    def person(self, who: Program) -> Person | None:
        """The `Speaker` or the `Addressee`, if their position is known. With no listener, "you" is the speaker."""
        return self.beholder("your" if isinstance(who, Addressee) else "my")

    def beholder(self, owner: str) -> Person | None:
        """Whose left or nearest is meant, if their position is known."""
        if self.addressee and (owner == "your" or self.frame == "addressee" or not (owner or self.viewer)):
            return Person(self.addressee, self.addressee_heading)
        return Person(self.viewer, self.heading) if self.viewer else None

    def require_viewer(self, program: Program) -> None:
        if self.frame == "viewer" and self.viewer is None:
            perspectives = (self.on(step) for step in program.steps() if isinstance(step, Filter | Relate))
            if any(its.frame and not its.uses_view for its in perspectives):
                raise LarcError("the viewer's frame needs the viewer's position, or words such as 'facing the window'")

    def on(self, step: Filter | Relate) -> Perspective:
        if isinstance(step, Relate):
            return self.on_relation(step.predicate, step.view)
        name = quality_name(step.predicate.phrase)
        if name not in lexicon.SEEN_FROM_A_SIDE:
            return Perspective(name)
        return self._on_side(name, step.predicate.owner, step.view, is_relation=False)

    def on_relation(self, said: Predicate, view: Program | None) -> Perspective:
        name = relation_name(said.phrase)
        return (
            self._on_side(name, said.owner, view, is_relation=True) if name in lexicon.DIRECTIONS else Perspective(name)
        )

    def _on_side(self, name: str, owner: str, view: Program | None, is_relation: bool) -> Perspective:
        has_view = view is not None
        frame: str = self.frame
        if frame == "auto":
            frame = {"own": "intrinsic", "your": "addressee"}.get(owner, "viewer")
            if self.viewer is None and self.addressee is not None and not (owner or has_view):
                frame = "addressee"
        if frame == "intrinsic" and is_relation:
            return Perspective(_SWAPS["rotated"].get(name, name), frame, is_stated=True)
        position = self.addressee if frame == "addressee" else None
        if position is None:  # "on your left" then speaks to the viewer
            frame, position = "viewer", None if has_view and self.frame == "auto" else self.viewer
        if position is None and not has_view and is_relation and name in ("front", "behind") and self.frame == "auto":
            return Perspective(name, "intrinsic")
        name = _SWAPS[self.convention].get(name, name) if is_relation else name
        if position is not None:
            return Perspective(name, frame, position, is_stated=True)
        return Perspective(name, frame, uses_view=has_view, stands_at_view=isinstance(view, SeenFrom))


def _position(name: str, value: Sequence[float] | None) -> Position | None:
    if value is None:
        return None
    try:
        point = np.asarray(value, float)
    except TypeError, ValueError:
        point = np.empty(0)
    if point.shape not in ((2,), (3,)) or not (np.abs(point) <= 1e12).all():
        raise LarcError(f"{name} must be 2 or 3 finite numbers, not {value!r:.80}")
    return tuple(point.tolist())
