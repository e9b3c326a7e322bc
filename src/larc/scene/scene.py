"""The scene format: a room as a list of boxes."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import islice
from numbers import Real
from pathlib import Path
from typing import Any, ClassVar

import msgspec
import numpy as np

from larc.errors import LarcError
from larc.files import at
from larc.scene.axes import Axes, Units, Up
from larc.scene.changes import changed_objects, checked_id, id_of, read_change
from larc.scene.cloud import Cloud
from larc.scene.conventions import UNIT_WORDS, likelier_units, likelier_up, settled
from larc.scene.embeddings import Embeddings
from larc.scene.geometry import Array, Boxes
from larc.scene.objects import NO_ATTRIBUTES, ObjectId, SceneObject
from larc.scene.photo import Photo
from larc.scene.records import ReadObject, plain_fields, read_object
from larc.scene.regions import Region, checked_regions, regions_holding

MAX_OBJECTS = 5_000
TOO_MANY_OBJECTS = f"the room is over the limit of {MAX_OBJECTS:,} objects"
_MAX_TYPICAL_SIZE = 15.0  # metres; a room whose median object is larger is in other units

Records = Iterable[tuple[str, Any]]  # each object's place in its file, and its fields


@dataclass(frozen=True)
class Scene:
    """A room, with its objects in the user's own coordinates. It never changes, so a model can keep its encoding."""

    id: str
    objects: tuple[SceneObject, ...]
    axes: Axes = field(default_factory=Axes)
    points: Cloud | None = None  # the room's scan, thinned, in metres with z up
    regions: tuple[Region, ...] = ()
    embeddings: Embeddings | None = None  # of the objects' pictures
    source: Path | None = field(default=None, compare=False)  # the file that it was read from
    notes: tuple[str, ...] = field(default=(), compare=False)  # what was skipped or put right while it was read
    research_only: tuple[str, ...] = field(default=(), compare=False)  # what such weights did for it, in words
    photo: Photo | None = None  # if it is no room, but a picture: its boxes are then flat, and in pixels

    from_points: ClassVar[Callable[..., Scene]]  # it detects objects, so the package's top level supplies it
    from_frames: ClassVar[Callable[..., Scene]]  # likewise
    translate: ClassVar[Callable[[Any], Any]] = staticmethod(lambda data: data)  # likewise, from devices' formats

    @classmethod
    def from_dict(
        cls,
        data: Any,
        *,
        default_id: str = "scene",
        up: Up | None = None,
        units: Units | None = None,
        allow_empty: bool = False,
    ) -> Scene:
        """Check and take `{"id": ..., "objects": [{"center": ..., "size": ...}, ...], "regions": [...]}`.

        Args:
            data: The scene, as docs/scenes.md describes it. Vectors may be lists, numpy arrays or tensors.
                Or a ROS `Detection3DArray`, or the parsed JSON of RoomPlan or MRUK: see docs/devices.md.
            default_id: The scene's id, if `data` has none.
            up: The up axis, in place of the one that `data` gives.
            units: The units, likewise.
            allow_empty: Whether to take a scene with no objects, as a live detector may give.
        """
        data = Scene.translate(data)
        fields = plain_fields(data) if isinstance(data, Mapping) else {}
        records = fields.get("objects")
        if not isinstance(records, list):
            raise LarcError('a scene needs a list of "objects"')
        placed = ((f"objects[{index}]", record) for index, record in enumerate(records))
        up, units = up or fields.get("up"), units or fields.get("units")
        scene_id, handedness = str(fields.get("id", default_id)), fields.get("handedness")
        if allow_empty and not records:
            scene = cls(scene_id, (), _stated_axes(up, units, handedness))
        else:
            scene = cls.from_boxes(scene_id, placed, up, units, handedness)
        if embeddings := Embeddings.read(fields, (item.id for item in scene.objects)):
            scene = replace(scene, embeddings=embeddings)
        return replace(scene, regions=checked_regions(fields["regions"])) if "regions" in fields else scene

    @classmethod
    def restored(cls, data: Mapping[str, Any]) -> Scene:
        """The scene that `to_dict` gave, exactly: nothing about it is judged again."""
        placed = ((f"objects[{index}]", record) for index, record in enumerate(data["objects"]))
        scene = cls.from_records(
            data["id"], placed, Axes.given(data.get("up"), data.get("units"), data.get("handedness"))
        )
        return replace(scene, regions=checked_regions(data.get("regions", [])))

    @classmethod
    def from_boxes(
        cls, scene_id: str, records: Records, up: Up | None, units: Units | None, handedness: str | None = None
    ) -> Scene:
        """A user's boxes. Where `up` or `units` is None, the boxes must look as if z is up, or as if in metres."""
        axes = _stated_axes(up, units, handedness)
        read = _read_objects(records, axes)
        scene = cls(scene_id, settled(read), axes)
        if not units and (likelier := likelier_units(scene.objects)):
            raise LarcError(f"the boxes are too large to be in metres; {_advice('units', likelier, 'm')}")
        scene._require_usual_sizes()
        named_heights = any(its.has_named_height for its in read)
        if not up and (likelier := likelier_up(scene.objects, axes.units, named_heights)):
            raise LarcError(f"the boxes stand as if {likelier} were up, not z; {_advice('up', likelier, 'z')}")
        return scene

    @classmethod
    def from_records(cls, scene_id: str, records: Records, axes: Axes) -> Scene:
        """Boxes whose conventions are known, such as those that larc made. Errors name the place."""
        scene = cls(scene_id, tuple(its.item for its in _read_objects(records, axes)), axes)
        scene._require_usual_sizes()
        return scene

    def updated(self, objects: Iterable[Any] | None = None, removed: Iterable[ObjectId] | None = None) -> Scene:
        """A new scene with some objects added, changed or removed. It may be left empty.

        Args:
            objects: Records as `from_dict` takes them, in this scene's axes and units, each with an `id`. A new id
                adds an object. A known one changes the fields given, and None clears a field. An item of a scene's
                `objects` is taken whole.
            removed: The ids of the objects that are gone.
        """
        records = _listed("objects", objects)
        gone = {self.position(checked_id(its)) for its in _listed("removed", removed)}
        positions: dict[str, int | None] = {}
        olds, read = [], []
        for index, record in enumerate(records):
            with at(f"objects[{index}]"):
                key = str(object_id := id_of(record))
                position = self._positions.get(key)
                if key in positions or position in gone:
                    raise LarcError(f"id {object_id!r} comes twice in this update")
                positions[key] = position
                olds.append(None if position is None else self.objects[position])
                read.append(read_change(record, olds[-1], self.axes))
        items = list(self.objects)
        for position, item in zip(positions.values(), changed_objects(records, read, olds, self.axes), strict=True):
            if position is None:
                items.append(item)
            else:
                items[position] = item
        for position in sorted(gone, reverse=True):
            del items[position]
        if len(items) > MAX_OBJECTS:
            raise LarcError(TOO_MANY_OBJECTS)
        embeddings = self.embeddings and self.embeddings.only_of(item.id for item in items)
        scene = replace(self, objects=tuple(items), embeddings=embeddings)
        if any(its.item.features for its in read):
            _feature_length(items)
        if not gone and len(scene) == len(self):
            scene._inherit(self, [position for position in positions.values() if position is not None])
        return scene

    def to_dict(self) -> dict[str, Any]:
        """The scene as `from_dict` takes it, without its points."""
        goes_unsaid = self.axes == Axes() and not (
            self.objects and (likelier_units(self.objects) or likelier_up(self.objects, "m"))
        )
        axes = {} if goes_unsaid else self.axes.to_dict()
        axes |= {"handedness": "left"} if self.axes.is_left_handed else {}
        regions = {"regions": [region.to_dict() for region in self.regions]} if self.regions else {}
        fields = {"id": self.id, **axes, **regions, "objects": [item.to_dict() for item in self.objects]}
        return self.embeddings.added_to(fields) if self.embeddings else fields

    def without_labels(self) -> Scene:
        """The same room with no `label`, `score`, `front` or attributes."""
        unsaid = {"label": None, "score": None, "front": None, "attributes": NO_ATTRIBUTES}
        return replace(self, objects=tuple(msgspec.structs.replace(item, **unsaid) for item in self.objects))

    def without_features(self) -> Scene:
        return replace(self, objects=tuple(msgspec.structs.replace(item, features=None) for item in self.objects))

    def position(self, object_id: ObjectId, *spellings: ObjectId) -> int:
        """Where the object is in `objects`. 7 and "7" are one id."""
        for spelling in map(str, (object_id, *spellings)):
            if spelling in self._positions:
                return self._positions[spelling]
        raise LarcError(f"room {self.id!r} has no object {object_id!r}")

    @property
    def looks(self) -> bool:
        """Whether the objects' pictures have a say."""
        return bool(self.embeddings and self.embeddings.is_used)

    @cached_property
    def feature_length(self) -> int:
        """How many numbers an object's `features` has; 0 if none has any."""
        return _feature_length(self.objects)

    @cached_property
    def boxes(self) -> Boxes:
        """In metres, with z up."""
        center, size, yaw = self._boxes_in_file
        return Boxes(self.axes.upright(center), self.axes.upright_sizes(size), self.axes.upright_yaws(yaw))

    @cached_property
    def object_regions(self) -> tuple[str | None, ...]:
        """Each object's region: its own `region`, or else the smallest of `regions` that holds its centre."""
        holding = regions_holding(self.regions, self.axes, self.boxes.center)
        return tuple(item.region or name for item, name in zip(self.objects, holding, strict=True))

    @cached_property
    def _boxes_in_file(self) -> tuple[Array, Array, Array]:
        return _box_arrays(self.objects)

    @cached_property
    def _hash(self) -> int:
        return hash((self.id, self.objects, self.axes, self.points, self.regions))

    @cached_property
    def _positions(self) -> dict[str, int]:
        return {str(item.id): index for index, item in enumerate(self.objects)}

    def _inherit(self, earlier: Scene, changed: list[int]) -> None:
        """Take over what was worked out for a scene that differs only at these positions."""
        arrays = tuple(its.copy() for its in earlier._boxes_in_file)
        for array, rows in zip(arrays, _box_arrays([self.objects[position] for position in changed]), strict=True):
            array[changed] = rows
        vars(self).update(_positions=earlier._positions, _boxes_in_file=arrays)

    def _require_usual_sizes(self) -> None:
        if (typical := np.median(self.boxes.size.max(1))) > _MAX_TYPICAL_SIZE:
            raise LarcError(
                f"a typical object would be {typical:g} m long; pass --units cm, mm or in, "
                'or give a file of boxes a "units" field'
            )

    def __hash__(self) -> int:
        return self._hash

    def __getstate__(self) -> dict[str, Any]:
        """Another process hashes text differently."""
        return {name: value for name, value in vars(self).items() if name != "_hash"}

    def __len__(self) -> int:
        return len(self.objects)

    def __repr__(self) -> str:
        return f"Scene({self.id!r}, {len(self)} objects)"


def _stated_axes(up: Up | None, units: Units | None, handedness: str | None) -> Axes:
    for name, value in (("up", up), ("units", units), ("handedness", handedness)):
        if isinstance(value, Real | list | dict) and not value:
            raise LarcError(f"{name} cannot be {value!r}")
    spelled = UNIT_WORDS.get(units.strip().lower(), units) if isinstance(units, str) else units
    return Axes.given(up.strip().lower() if isinstance(up, str) else up, spelled, handedness)


def _box_arrays(objects: Sequence[SceneObject]) -> tuple[Array, Array, Array]:
    center, size, yaw = (np.array([getattr(item, key) for item in objects], float) for key in ("center", "size", "yaw"))
    return center.reshape(-1, 3), size.reshape(-1, 3), yaw


def _listed(name: str, values: Any) -> list[Any]:
    if isinstance(values, str | bytes | Mapping) or not isinstance(values, Iterable | None):
        raise LarcError(f'"{name}" must be a list, not {values!r:.60}')
    listed = list(islice(() if values is None else values, MAX_OBJECTS + 1))
    if len(listed) > MAX_OBJECTS:
        raise LarcError(TOO_MANY_OBJECTS)
    return listed


def _read_objects(records: Records, axes: Axes) -> list[ReadObject]:
    listed = list(islice(records, MAX_OBJECTS + 1))
    if len(listed) > MAX_OBJECTS:
        raise LarcError(TOO_MANY_OBJECTS)
    if not listed:
        raise LarcError("the room has no objects")
    read: list[ReadObject] = []
    places: dict[str, str] = {}
    for place, record in listed:
        with at(place):
            read.append(its := read_object(record, len(read), axes.up))
            if (first := places.setdefault(str(its.item.id), place)) != place:
                raise LarcError(f"duplicate id {its.item.id!r}, already used at {first}")
    _feature_length(its.item for its in read)
    return read


def _feature_length(objects: Iterable[SceneObject]) -> int:
    """Which the objects that have features must share."""
    holders = {len(item.features): item.id for item in objects if item.features}
    if len(holders) > 1:
        (one, first), (other, second), *_ = holders.items()
        raise LarcError(f"features differ in length: object {first!r:.80} has {one}, and {second!r:.80} has {other}")
    return max(holders, default=0)


def _advice(name: str, likelier: str, usual: str) -> str:
    return f'pass --{name} {likelier} (or {usual}, if that is right), or give the file a field "{name}": "{likelier}"'
