"""Frames of reference: whose left a sentence means."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple, get_args

import numpy as np
import torch
from torch import Tensor

from larc.errors import LarcError
from larc.language import lexicon
from larc.language.program import Program
from larc.language.senses import quality_name, read_sense, relation_name
from larc.reasoning.features import QUARTER_TURNS
from larc.reasoning.room import Room
from larc.scene.geometry import Array, length, turn

Frame = Literal["auto", "viewer", "addressee", "intrinsic"]
Convention = Literal["reflected", "translated", "rotated"]
Position = tuple[float, ...]

# Anticlockwise from the direction of someone who faces a thing.
SIDES = {
    "front": 0.0,
    "near": 0.0,
    "right": np.pi / 2,
    "behind": np.pi,
    "back": np.pi,
    "far": np.pi,
    "left": -np.pi / 2,
}
_SWAPS: dict[str, dict[str, str]] = {
    "reflected": {},
    "translated": {"front": "behind", "behind": "front"},
    "rotated": {"left": "right", "right": "left"},
}


@dataclass(frozen=True)
class Fronts:
    """Which way things face: one of four directions a quarter turn apart."""

    direction: Array  # [...], the first of the four, in radians
    belief: Tensor  # [..., 4]
    guessed: Array  # [...], false where the front was given

    def __getitem__(self, index: tuple[Array, ...]) -> Fronts:
        return Fronts(self.direction[index], self.belief[tuple(map(torch.from_numpy, index))], self.guessed[index])

    def told(self, direction: Array) -> Fronts:
        """These fronts, overruled wherever `direction` is not NaN."""
        known = ~np.isnan(direction)
        belief = torch.where(torch.from_numpy(known)[..., None], torch.tensor([1.0, 0, 0, 0]), self.belief)
        return Fronts(np.where(known, direction, self.direction).astype(np.float32), belief, self.guessed & ~known)

    def vectors(self) -> Tensor:
        """The expected direction [..., 2]; the less sure, the shorter."""
        angles = self.direction[..., None] + QUARTER_TURNS
        return (self.belief[..., None] * torch.from_numpy(np.stack([np.cos(angles), np.sin(angles)], -1))).sum(-2)


def side_score(side: Array, towards_front: Array, offset: Array) -> Array:
    """Logits [A, N] that objects at `offset` from their anchor lie on its `side` [A], in a frame that was stated.

    Nothing is learned here: a stated frame defines the four sides as quarters of the compass.
    """
    ahead, aside = turn(offset, -(towards_front + side)[:, None])
    distance = length(ahead, aside)
    return (14 * (ahead / (distance + 1e-3) - np.sqrt(0.5)) + 1 - np.log1p(distance)).astype(np.float32)


class Outlook(NamedTuple):
    """How one step is to be seen."""

    concept: str  # as someone facing the anchor's front would say it
    frame: str | None = None
    position: Position | None = None
    uses_view: bool = False  # the step's last input gives the viewpoint
    is_stated: bool = False  # the caller or the sentence fixed the frame, so nothing is left to guess


@dataclass(frozen=True)
class Viewpoint:
    frame: Frame = "auto"
    convention: Convention = "reflected"
    viewer: Position | None = None
    addressee: Position | None = None

    @classmethod
    def checked(
        cls, frame: Frame, convention: Convention, viewer: Sequence[float] | None, addressee: Sequence[float] | None
    ) -> Viewpoint:
        for name, value, choices in (
            ("frame", frame, get_args(Frame)),
            ("convention", convention, get_args(Convention)),
        ):
            if value not in choices:
                raise LarcError(f"{name} must be one of {', '.join(choices)}, not {value!r}")
        if frame == "addressee" and addressee is None:
            raise LarcError("the addressee's frame needs the addressee's position")
        return cls(frame, convention, _position("viewer", viewer), _position("addressee", addressee))

    def within(self, room: Room) -> Viewpoint:
        """The same, with positions in the room's layout."""
        viewer, addressee = (point and room.level(point) for point in (self.viewer, self.addressee))
        return replace(self, viewer=viewer, addressee=addressee)

    def require_viewer(self, program: Program) -> None:
        if self.frame == "viewer" and self.viewer is None:
            outlooks = (self.outlook(step.op, step.concept) for step in program.steps() if not step.names_a_noun)
            if any(outlook.frame and not outlook.uses_view for outlook in outlooks):
                raise LarcError("the viewer's frame needs the viewer's position, or words such as 'facing the window'")

    def outlook(self, op: str, concept: str) -> Outlook:
        sense = read_sense(concept)
        is_relation, has_view = op.startswith("relate"), op.endswith("_anchor")
        name = relation_name(sense.base) if is_relation else quality_name(sense.base)
        if name not in (lexicon.DIRECTIONS if is_relation else lexicon.SEEN_FROM_A_SIDE):
            return Outlook(name)
        frame: str = self.frame
        if frame == "auto":
            frame = {"own": "intrinsic", "your": "addressee"}.get(sense.owner, "viewer")
            if self.viewer is None and self.addressee is not None and not (sense.owner or has_view):
                frame = "addressee"
        if frame == "intrinsic" and is_relation:
            return Outlook(_SWAPS["rotated"].get(name, name), frame, is_stated=True)
        position = self.addressee if frame == "addressee" else None
        if position is None:  # "on your left" then speaks to the viewer
            frame, position = "viewer", None if has_view and self.frame == "auto" else self.viewer
        if position is None and not has_view and is_relation and name in ("front", "behind") and self.frame == "auto":
            return Outlook(name, "intrinsic")
        name = _SWAPS[self.convention].get(name, name) if is_relation else name
        return Outlook(name, frame, position, has_view and position is None, position is not None)


def _position(name: str, value: Sequence[float] | None) -> Position | None:
    if value is None:
        return None
    try:
        point = np.asarray(value, float)
    except (TypeError, ValueError):
        point = np.empty(0)
    if point.shape not in ((2,), (3,)) or not (np.abs(point) <= 1e12).all():
        raise LarcError(f"{name} must be a position of 2 or 3 finite numbers, not {value!r:.80}")
    return tuple(point.tolist())
