"""What the devices' formats share: posed boxes, their names for things, and errors."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from larc.errors import LarcError
from larc.files import at
from larc.scene.geometry import Array
from larc.scene.rotations import enclosing_box
from larc.scene.scene import MAX_OBJECTS, TOO_MANY_OBJECTS

Fields = dict[str, Any]
_DECIMALS = 6


@contextmanager
def reading(place: str, kind: str) -> Iterator[None]:
    """Turn a missing or misshapen field into a message. `kind` is what was expected, such as "an MRUK anchor"."""
    with at(place), np.errstate(all="ignore"):
        try:
            yield
        except KeyError as error:
            raise LarcError(f"{kind} needs {error}") from None
        except (AttributeError, IndexError, OverflowError, TypeError, ValueError) as error:
            raise LarcError(f"this is not {kind} ({error!s:.100})") from None


def require_few(count: int) -> None:
    if count > MAX_OBJECTS:
        raise LarcError(TOO_MANY_OBJECTS)


def numbers(values: Any, count: int, name: str) -> Array:
    """A field's numbers in one flat row, however they are nested."""
    row = np.array(values, float).ravel()
    if len(row) != count or not np.isfinite(row).all():
        raise LarcError(f"{name} must be {count} finite numbers, not {values!r:.60}")
    return row


def posed_box(rotation: Array, center: Array, size: Array, up: str) -> Fields:
    """An object's fields. The columns of `rotation` [3, 3] are the box's own axes, along which `size` is measured."""
    yaw, extents = enclosing_box(rotation, tuple(size), up)
    return {"center": rounded(center), "size": rounded(extents), "yaw_rad": yaw}


def rounded(values: Any) -> list[Any]:
    return (np.round(values, _DECIMALS) + 0.0).tolist()


def as_words(name: str) -> str:
    """`livingRoom` and `LIVING_ROOM` are "living room"."""
    return " ".join(re.sub(r"(?<=[a-z])(?=[A-Z])|_", " ", name).lower().split())


def numbered(names: list[str]) -> list[str]:
    """Those that come more than once get a number: "bedroom 1", "bedroom 2"."""
    return [
        f"{name} {names[: index + 1].count(name)}" if names.count(name) > 1 else name
        for index, name in enumerate(names)
    ]
