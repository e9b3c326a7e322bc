"""The scene format: a room as a list of boxes."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Annotated, Any, ClassVar

import msgspec
import numpy as np

from larc.errors import LarcError
from larc.files import at
from larc.scene.axes import Axes
from larc.scene.cloud import Cloud
from larc.scene.geometry import Boxes

MAX_OBJECTS = 5_000
MAX_LABEL_LENGTH = 200
_MAX_TYPICAL_SIZE = 15.0  # metres; a room whose median object is larger is in other units

ObjectId = int | str
# The bounds refuse NaN and infinity too.
_Coordinate = Annotated[float, msgspec.Meta(ge=-1e12, le=1e12)]
_Extent = Annotated[float, msgspec.Meta(ge=0, le=1e6)]
_Channel = Annotated[float, msgspec.Meta(ge=0, le=255)]
_EXPECTED = {
    "id": "an integer or a string",
    "center": "3 finite numbers",
    "size": "3 finite numbers, none negative",
    "yaw": "a finite number of radians",
    "label": f"text of at most {MAX_LABEL_LENGTH} characters",
    "score": "a number from 0 to 1",
    "color": "3 numbers from 0 to 255",
    "centroid": "3 finite numbers",
    "front": "2 or 3 finite numbers",
}


class SceneObject(msgspec.Struct, frozen=True, omit_defaults=True):
    id: ObjectId
    center: tuple[_Coordinate, _Coordinate, _Coordinate]
    size: tuple[_Extent, _Extent, _Extent]
    yaw: _Coordinate = 0.0
    label: Annotated[str, msgspec.Meta(max_length=MAX_LABEL_LENGTH)] | None = None
    score: Annotated[float, msgspec.Meta(ge=0, le=1)] | None = None
    color: tuple[_Channel, _Channel, _Channel] | None = None
    centroid: tuple[_Coordinate, _Coordinate, _Coordinate] | None = None
    front: Annotated[tuple[_Coordinate, ...], msgspec.Meta(min_length=2, max_length=3)] | None = None

    def to_dict(self) -> dict[str, Any]:
        fields = msgspec.to_builtins(self)
        return {key: list(value) if isinstance(value, tuple) else value for key, value in fields.items()}


@dataclass(frozen=True)
class Scene:
    """A room, with its objects in the user's own coordinates. It never changes, so a model can keep its encoding."""

    id: str
    objects: tuple[SceneObject, ...]
    axes: Axes = field(default_factory=Axes)
    points: Cloud | None = None  # the room's scan, thinned, in metres with z up

    from_points: ClassVar[Callable[..., Scene]]  # it detects objects, so the package's top level supplies it

    @classmethod
    def from_dict(
        cls, data: Mapping[str, Any], *, default_id: str = "scene", up: str | None = None, units: str | None = None
    ) -> Scene:
        """Check and take `{"id": ..., "objects": [{"center": ..., "size": ...}, ...]}`."""
        fields = _plain_fields(data) if isinstance(data, Mapping) else {}
        records = fields.get("objects")
        if not isinstance(records, list | tuple):
            raise LarcError('a scene needs a list of "objects"')
        placed = ((f"objects[{index}]", record) for index, record in enumerate(records))
        axes = Axes(up or fields.get("up", "z"), units or fields.get("units", "m"))
        return cls.from_records(str(fields.get("id", default_id)), placed, axes)

    @classmethod
    def from_records(cls, scene_id: str, records: Iterable[tuple[str, Any]], axes: Axes) -> Scene:
        """Like `from_dict`, from (place, fields) pairs; errors name the place."""
        objects: list[SceneObject] = []
        places: dict[str, str] = {}
        for place, record in records:
            if len(objects) == MAX_OBJECTS:
                raise LarcError(f"the room is over the limit of {MAX_OBJECTS:,} objects")
            with at(place):
                objects.append(item := _checked_object(record, len(objects)))
                if (first := places.setdefault(str(item.id), place)) != place:
                    raise LarcError(f"duplicate id {item.id!r}, already used at {first}")
        if not objects:
            raise LarcError("the room has no objects")
        scene = cls(scene_id, tuple(objects), axes)
        if (typical := np.median(scene.boxes.size.max(1))) > _MAX_TYPICAL_SIZE:
            raise LarcError(f"a typical object would be {typical:g} m long; pass --units cm or --units mm")
        return scene

    def to_dict(self) -> dict[str, Any]:
        axes = {} if self.axes == Axes() else {"up": self.axes.up, "units": self.axes.units}
        return {"id": self.id, **axes, "objects": [item.to_dict() for item in self.objects]}

    def without_labels(self) -> Scene:
        """The same room with no `label`, `score` or `front`."""
        bare = (msgspec.structs.replace(item, label=None, score=None, front=None) for item in self.objects)
        return replace(self, objects=tuple(bare))

    def position(self, object_id: ObjectId, *spellings: ObjectId) -> int:
        """Where the object is in `objects`. 7 and "7" are one id."""
        for spelling in map(str, (object_id, *spellings)):
            if spelling in self._positions:
                return self._positions[spelling]
        raise LarcError(f"room {self.id!r} has no object {object_id!r}")

    @cached_property
    def boxes(self) -> Boxes:
        """In metres, with z up."""
        center, size, yaw = (
            np.array([getattr(item, key) for item in self.objects]) for key in ("center", "size", "yaw")
        )
        return Boxes(self.axes.upright(center), np.abs(self.axes.upright(size)), yaw)

    @cached_property
    def _positions(self) -> dict[str, int]:
        return {str(item.id): index for index, item in enumerate(self.objects)}

    def __len__(self) -> int:
        return len(self.objects)

    def __repr__(self) -> str:
        return f"Scene({self.id!r}, {len(self)} objects)"


def _plain_fields(record: Mapping[str, Any]) -> dict[str, Any]:
    return {str(key).strip().lower(): _plain(value) for key, value in record.items() if value is not None}


def _plain(value: Any) -> Any:
    """Callers hand over numpy and torch values as readily as lists."""
    if isinstance(value, list | tuple):
        return [part.tolist() if hasattr(part, "tolist") else part for part in value]
    return value.tolist() if hasattr(value, "tolist") else value


def _checked_object(record: Any, position: int) -> SceneObject:
    if not isinstance(record, Mapping):
        raise LarcError('an object needs a "center" and a "size"')
    fields = {"id": position} | _plain_fields(record)
    for british, key in (("centre", "center"), ("colour", "color")):
        if british in fields:
            fields.setdefault(key, fields[british])
    if isinstance(label := fields.get("label"), str):
        fields["label"] = label.strip() or None
    for key in ("center", "size"):
        if key not in fields:
            raise LarcError(f'"{key}" is missing')
    try:
        item = msgspec.convert(fields, SceneObject, strict=False)
    except msgspec.ValidationError as error:
        key = re.findall(r"\$\.(\w+)", str(error))[-1]
        raise LarcError(f"{key} must be {_EXPECTED[key]}, not {fields[key]!r:.80}") from None
    if item.front and not any(item.front):
        raise LarcError("front must be a direction, not [0, 0]")
    return item
