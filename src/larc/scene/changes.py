"""One object, with some of its fields changed."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from msgspec.structs import fields as fields_of
from msgspec.structs import replace

from larc.errors import LarcError
from larc.scene.axes import Axes
from larc.scene.conventions import settled
from larc.scene.geometry import turn
from larc.scene.objects import Attributes, ObjectId, SceneObject
from larc.scene.records import ReadObject, gives_turn, plain_fields, read_object

_OPTIONAL_FIELDS = [its.name for its in fields_of(SceneObject) if its.default is None]
_TIPPED = 1.5  # times a side's length; a box that only leans grows less


def id_of(record: Any) -> ObjectId:
    """The id in a record of an update."""
    if isinstance(record, SceneObject):
        return record.id
    object_id = plain_fields(record).get("id") if isinstance(record, Mapping) else None
    if object_id is None:
        raise LarcError('an object in an update needs its "id"')
    return checked_id(object_id)


def checked_id(value: Any) -> ObjectId:
    value = value.tolist() if hasattr(value, "tolist") else value
    if type(value) is float and value.is_integer():
        return int(value)
    if type(value) not in (int, str):
        raise LarcError(f"id must be an integer or a string, not {value!r:.80}")
    return value


def read_change(record: Any, old: SceneObject | None, axes: Axes) -> ReadObject:
    """What a record itself says, so that only that is judged for degrees and the range of colours."""
    if isinstance(record, SceneObject):
        return ReadObject(record, False, False)
    if old is None:
        return read_object(record, 0, axes.up)
    given = plain_fields(record)
    kept: dict[str, Any] = {"size": old.size} if "centre" in given else {"center": old.center, "size": old.size}
    if old.label and not _renames(given, old):
        kept["label"] = old.label
    return read_object(kept | given, 0, axes.up)


def changed_objects(
    records: Sequence[Any], read: Sequence[ReadObject], olds: Sequence[SceneObject | None], axes: Axes
) -> list[SceneObject]:
    """For each record, the object that it adds or that it leaves. `read` is from `read_change`."""
    changed = []
    for record, old, new in zip(records, olds, settled(read), strict=True):
        if isinstance(record, SceneObject):
            changed.append(record)
        else:
            changed.append(_merged(old, new, record, axes) if old else new)
    return changed


def _renames(given: Mapping[str, Any], old: SceneObject) -> bool:
    """A class is another word for the label. A `name`, beside a label, is an attribute."""
    return any(key.startswith(("class", "category")) and key not in old.attributes for key in given)


def _merged(old: SceneObject, new: SceneObject, record: Mapping[str, Any], axes: Axes) -> SceneObject:
    given, cleared = plain_fields(record), _cleared(record)
    if "size" not in given and _is_tipped(old, new):
        raise LarcError(f'object {old.id!r}: the rotation tips the box over, so give its "size" too')
    if new.color or "color" in new.attributes:  # numbers take the place of a word, and a word that of numbers
        cleared.add("color")
    is_turned = "yaw" in cleared or any(gives_turn(key) and key not in new.attributes for key in given)
    moved = _moved(old, new.center, new.yaw if is_turned else old.yaw, axes)
    fields: dict[str, Any] = {name: None for name in _OPTIONAL_FIELDS if name in cleared}
    fields |= {name: value for name in _OPTIONAL_FIELDS if (value := getattr(new, name)) is not None}
    if "label" in cleared and new.label == old.label:
        fields["label"] = None
    if "size" in given:
        fields["size"] = new.size
    if cleared or new.attributes:
        attributes = {name: value for name, value in old.attributes.items() if name not in cleared}
        fields["attributes"] = Attributes(attributes | dict(new.attributes))
    return replace(moved, **fields)


def _is_tipped(old: SceneObject, new: SceneObject) -> bool:
    """A scene keeps the upright box alone, so the sides that the rotation speaks of are no longer known."""
    return any(before > _TIPPED * after for before, after in zip(old.size, new.size, strict=True))


def _cleared(record: Mapping[str, Any]) -> set[str]:
    """The fields that are given as None, or as empty text."""
    inner = record.get("attributes")
    fields = [*record.items(), *(inner.items() if isinstance(inner, Mapping) else ())]
    empty = (key for key, value in fields if value is None or (isinstance(value, str) and not value.strip()))
    return {"color" if name == "colour" else name for key in empty for name in [str(key).strip().lower()]}


def _moved(item: SceneObject, center: tuple[float, float, float], yaw: float, axes: Axes) -> SceneObject:
    """A box takes its centroid and its front along."""
    angle = float(axes.upright_yaws(np.array(yaw - item.yaw)))

    def turned(vector: Sequence[float]) -> list[float]:
        if not math.fmod(angle, math.tau):
            return list(vector)
        upright = axes.upright(np.array(vector, float))
        return axes.in_file(np.array([*turn(upright, np.array(angle)), upright[2]])).tolist()

    fields: dict[str, Any] = {"center": center, "yaw": yaw}
    if item.centroid and (angle or center != item.center):
        lean = turned(np.subtract(item.centroid, item.center).tolist())
        fields["centroid"] = tuple(np.add(center, lean).tolist())
    if item.front and angle:
        up, front = "xyz".index(axes.up[-1]), list(item.front)
        whole = turned(front if len(front) == 3 else [*front[:up], 0.0, *front[up:]])
        fields["front"] = tuple(whole if len(front) == 3 else whole[:up] + whole[up + 1 :])
    return replace(item, **fields)
