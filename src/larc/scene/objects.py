"""One object of a scene: a box, and what is known about it."""

from collections.abc import ItemsView, Iterator, Mapping
from typing import Annotated, Any

import msgspec

MAX_LABEL_LENGTH = 200
MAX_FEATURES = 4_096

ObjectId = int | str
AttributeValue = str | int | float | bool
# The bounds refuse NaN and infinity too.
Coordinate = Annotated[float, msgspec.Meta(ge=-1e12, le=1e12)]
Name = Annotated[str, msgspec.Meta(max_length=MAX_LABEL_LENGTH)]
_Extent = Annotated[float, msgspec.Meta(ge=0, le=1e6)]
_Channel = Annotated[float, msgspec.Meta(ge=0, le=255)]


class Attributes(Mapping[str, AttributeValue]):
    """An object's further fields, such as `owner` or `state`, by their lower-cased names. It is read-only."""

    __slots__ = ("_values",)

    def __init__(self, values: Mapping[str, AttributeValue] | None = None) -> None:
        self._values = {name.lower(): value for name, value in (values or {}).items()}

    def __getitem__(self, name: str) -> AttributeValue:
        return self._values[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._values)

    def __len__(self) -> int:
        return len(self._values)

    def items(self) -> ItemsView[str, AttributeValue]:
        return self._values.items()  # many times quicker than the one inherited

    def __hash__(self) -> int:
        return hash(frozenset(self._values.items()))

    def __repr__(self) -> str:
        return f"Attributes({self._values!r})"


NO_ATTRIBUTES = Attributes()


class SceneObject(msgspec.Struct, frozen=True, omit_defaults=True, cache_hash=True):
    """In the file's own coordinates. docs/scenes.md says what each field means."""

    id: ObjectId
    center: tuple[Coordinate, Coordinate, Coordinate]
    size: tuple[_Extent, _Extent, _Extent]
    yaw: Coordinate = 0.0
    label: Name | None = None
    score: Annotated[float, msgspec.Meta(ge=0, le=1)] | None = None
    color: tuple[_Channel, _Channel, _Channel] | None = None
    centroid: tuple[Coordinate, Coordinate, Coordinate] | None = None
    front: Annotated[tuple[Coordinate, ...], msgspec.Meta(min_length=2, max_length=3)] | None = None
    region: Name | None = None
    objectness: Annotated[float, msgspec.Meta(ge=0, le=1)] | None = None
    attributes: Attributes = NO_ATTRIBUTES
    features: Annotated[tuple[Coordinate, ...], msgspec.Meta(min_length=1, max_length=MAX_FEATURES)] | None = None

    def to_dict(self) -> dict[str, Any]:
        """The object as a scene file holds it, with its attributes beside its other fields."""
        fields = msgspec.to_builtins(self, enc_hook=dict)
        attributes = fields.pop("attributes", {})
        return {key: list(value) if isinstance(value, tuple) else value for key, value in fields.items()} | attributes
