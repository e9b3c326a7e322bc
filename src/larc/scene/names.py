"""What an object is called where people read of it: by its label, or else by the model's guess, marked as one."""

import re
from collections.abc import Mapping
from types import MappingProxyType
from typing import Any, NamedTuple

from larc.scene.objects import ObjectId, SceneObject

_UUID = re.compile(r"[0-9a-f]{8}(-?[0-9a-f]{4}){3}-?[0-9a-f]{12}", re.IGNORECASE)
_UUID_SHOWN = 4  # characters


class Guess(NamedTuple):
    """The likeliest name of an object that has no label."""

    name: str
    probability: float


Guesses = Mapping[ObjectId, Guess]
NO_GUESSES: Guesses = MappingProxyType({})


def object_name(item: SceneObject, guesses: Guesses, with_chance: bool = True) -> str:
    """Such as "chair 7" if that is its label, and "chair? 7 (62%)" if it is a guess."""
    return _name(item, str(item.id), guesses.get(item.id), with_chance)


def caption(item: SceneObject, guesses: Guesses) -> str:
    """As `object_name`, with only the start of a UUID."""
    written = str(item.id)
    return _name(item, written[:_UUID_SHOWN] if _UUID.fullmatch(written) else written, guesses.get(item.id), True)


def guess_field(item: SceneObject, guesses: Guesses) -> dict[str, Any]:
    """To go beside an object's own fields. It is nested, so it is never read back as a label or an attribute."""
    return {"guess": guesses[item.id]._asdict()} if item.id in guesses else {}


def _name(item: SceneObject, written_id: str, guess: Guess | None, with_chance: bool) -> str:
    if not guess:
        return f"{item.label or 'object'} {written_id}"
    return f"{guess.name}? {written_id}" + f" ({guess.probability:.0%})" * with_chance
