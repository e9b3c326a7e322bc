"""An object from the fields that a user wrote, under the names that people give them."""

import math
import re
from collections.abc import Mapping
from functools import lru_cache
from typing import Any, NamedTuple

import msgspec
from msgspec.structs import replace

from larc.errors import LarcError
from larc.files import field_name, written_numbers
from larc.scene.objects import MAX_FEATURES, MAX_LABEL_LENGTH, Attributes, SceneObject
from larc.scene.rotations import NAME_THE_PARTS, angle_about_up, checked_parts, upright_box

LEVEL_SIZES = ("length", "width", "depth")  # in the order in which they take the two level axes
_LABEL_FIELDS = ("label", "class", "classname", "category", "categoryname", "name")
_ROTATION_FIELDS = ("rotation", "orientation", "quaternion")
_ROTATION_PART = re.compile(r"(?:q|quat|quaternion|rot|rotation|orientation|orientationq)([xyzw])")
_RADIANS_IN = {"yawrad": 1.0, "yawradians": 1.0, "yawdeg": math.pi / 180, "yawdegrees": math.pi / 180}
_SAME_TURN = 0.02  # radians
_EXPECTED = {
    "id": "an integer or a string",
    "center": "3 finite numbers",
    "size": "3 finite numbers, none negative",
    "yaw": "a finite number of radians",
    "label": f"text of at most {MAX_LABEL_LENGTH} characters",
    "score": "a number from 0 to 1",
    "objectness": "a number from 0 to 1",
    "color": "3 numbers from 0 to 255",
    "centroid": "3 finite numbers",
    "front": "2 or 3 finite numbers",
    "region": f"text of at most {MAX_LABEL_LENGTH} characters",
    "features": f"a list of 1 to {MAX_FEATURES:,} finite numbers",
}
_spelling = lru_cache(1_024)(field_name)


class ReadObject(NamedTuple):
    """An object, with what its record left open. Only the whole room can settle that."""

    item: SceneObject
    may_be_degrees: bool  # its yaw was a number with no unit
    has_named_height: bool  # its size was put on the axes by the up axis


def plain_fields(record: Mapping[str, Any]) -> dict[str, Any]:
    """With lower-cased names, and without those that hold None."""
    return {str(key).strip().lower(): _plain(value) for key, value in record.items() if value is not None}


def read_object(record: Any, position: int, up: str) -> ReadObject:
    """Check one record. Its `position` is its id if it has none."""
    if not isinstance(record, Mapping):
        raise LarcError('an object needs a "center" and a "size"')
    others = plain_fields(record)
    for british, key in (("centre", "center"), ("colour", "color")):
        if british in others:
            others.setdefault(key, others.pop(british))
    fields = {"id": position} | {key: others.pop(key) for key in _EXPECTED if key in others}
    for key in ("center", "size"):
        if key not in fields:
            raise LarcError(f'"{key}" is missing')
    has_named_height = isinstance(fields["size"], Mapping) and "height" in plain_fields(fields["size"])
    _list_named_parts(fields, up)
    _tidy_texts(fields, others)
    if "features" in fields:
        _tidy_features(fields, others)
    if not others:
        return ReadObject(_checked(fields), True, has_named_height)
    _take_label(fields, others)
    _take_score(fields, others)
    item, may_be_degrees = _turned(fields, others, up)
    if attributes := _attributes(others):
        item = replace(item, attributes=Attributes(attributes))
    return ReadObject(item, may_be_degrees, has_named_height)


def gives_turn(key: str) -> bool:
    """Whether a field with that lower-cased name may say how its box is turned."""
    spelling = _spelling(key)
    return (
        key in ("yaw", "heading", *_ROTATION_FIELDS)
        or spelling in _RADIANS_IN
        or bool(_ROTATION_PART.fullmatch(spelling))
    )


def _plain(value: Any) -> Any:
    """Callers hand over numpy and torch values as readily as lists."""
    if isinstance(value, list | tuple):
        return [part.tolist() if hasattr(part, "tolist") else part for part in value]
    return value.tolist() if hasattr(value, "tolist") else value


def _checked(fields: dict[str, Any]) -> SceneObject:
    try:
        item = msgspec.convert(fields, SceneObject, strict=False)
    except msgspec.ValidationError as error:
        key = re.findall(r"\$\.(\w+)", str(error))[-1]
        raise LarcError(f"{key} must be {_EXPECTED[key]}, not {fields[key]!r:.80}") from None
    if item.front and not any(item.front):
        raise LarcError("front must be a direction, not [0, 0]")
    return item


def _list_named_parts(fields: dict[str, Any], up: str) -> None:
    for key, names in (("center", "xyz"), ("size", "xyz"), ("centroid", "xyz"), ("color", "rgb")):
        if isinstance(fields.get(key), dict):
            parts = plain_fields(fields[key])
            parts = _sizes_by_axis(parts, up) if key == "size" else parts
            fields[key] = [parts[name] for name in names] if parts.keys() >= set(names) else fields[key]


def _sizes_by_axis(sizes: dict[str, Any], up: str) -> dict[str, Any]:
    """`height` lies along the up axis, and the other words along the level axes that have no size of their own."""
    level = [axis for axis in "xyz" if axis != up[-1] and axis not in sizes]
    by_word = dict(zip(level, (sizes[word] for word in LEVEL_SIZES if word in sizes), strict=False))
    return by_word | ({up[-1]: sizes["height"]} if "height" in sizes else {}) | sizes


def _tidy_texts(fields: dict[str, Any], others: dict[str, Any]) -> None:
    if type(fields.get("region")) is int:
        fields["region"] = str(fields["region"])
    for key in ("label", "region"):
        if isinstance(fields.get(key), str):
            fields[key] = fields[key].strip() or None
    if isinstance(color := fields.get("color"), str):
        if re.fullmatch(r"#[0-9a-fA-F]{6}", color.strip()):
            fields["color"] = list(bytes.fromhex(color.strip()[1:]))
        elif _is_word(color):
            others["color"] = fields.pop("color")


def _tidy_features(fields: dict[str, Any], others: dict[str, Any]) -> None:
    """A table holds the numbers in one cell. Words, such as "wheels", and a single value are an attribute."""
    given = fields["features"]
    if isinstance(given, str) and re.match(r"\s*\[\s*[-.\d]", given):  # even if numpy cut it short
        fields["features"] = written_numbers(given) or given
    elif isinstance(given, str) and len(numbers := written_numbers(given) or ()) > 1:
        fields["features"] = numbers
    elif isinstance(given, str | int | float):
        others["features"] = fields.pop("features")
    elif isinstance(given, list) and all(_is_word(part) and not written_numbers(part) for part in given):
        others["features"] = ", ".join(fields.pop("features"))


def _is_word(value: Any) -> bool:
    return isinstance(value, str) and any(map(str.isalpha, value))


def _is_number(value: Any) -> bool:
    return type(value) in (int, float)


def _take_label(fields: dict[str, Any], others: dict[str, Any]) -> None:
    if _is_word(fields.get("label")):
        return
    worded = [key for key, value in others.items() if _spelling(key) in _LABEL_FIELDS and _is_word(value)]
    if worded:
        others.setdefault("label_id", fields.get("label"))
        fields["label"] = others.pop(min(worded, key=lambda key: _LABEL_FIELDS.index(_spelling(key)))).strip()


def _take_score(fields: dict[str, Any], others: dict[str, Any]) -> None:
    if "score" not in fields and _is_number(others.get("confidence")) and 0 <= others["confidence"] <= 1:
        fields["score"] = others.pop("confidence")


def _turned(fields: dict[str, Any], others: dict[str, Any], up: str) -> tuple[SceneObject, bool]:
    """The object with its yaw, from whichever field gives it; and whether that came with no unit."""
    unit = None
    for key in [key for key in others if _spelling(key) in _RADIANS_IN]:
        fields["yaw"], unit = others.pop(key), _RADIANS_IN[_spelling(key)]
    rotation = _take_rotation(others, has_yaw="yaw" in fields)
    if "w" not in rotation and rotation and not fields.get("yaw"):
        fields["yaw"], unit = angle_about_up(rotation, up), None
    item = _checked(fields)
    if unit:
        item = replace(item, yaw=math.fmod(item.yaw * unit, math.tau))
    if "w" not in rotation:
        return item, unit is None
    yaw, size = upright_box(rotation, item.size, up)
    if item.yaw and min(abs(math.sin(its - yaw)) for its in (item.yaw, math.radians(item.yaw))) > _SAME_TURN:
        raise LarcError(f"yaw is {item.yaw:g}, but the rotation turns the box by {yaw:.3g}; give only one")
    return replace(item, yaw=yaw, size=size), False


def _take_rotation(others: dict[str, Any], has_yaw: bool) -> dict[str, float]:
    """The named parts of the object's rotation; none if it has none. A word, such as "upright", is an attribute."""
    parts = {found[1]: others.pop(key) for key in list(others) if (found := _ROTATION_PART.fullmatch(_spelling(key)))}
    if not has_yaw and _is_number(others.get("heading")):
        parts = parts or {"yaw": others.pop("heading")}
    for key in _ROTATION_FIELDS:
        value = others.get(key)
        if isinstance(value, Mapping):
            parts = others.pop(key)
        elif has_yaw or parts:
            continue
        elif _is_number(value):
            parts = {"yaw": others.pop(key)}
        elif isinstance(value, list) or (isinstance(value, str) and re.fullmatch(r"[^a-df-z]*\d[^a-df-z]*", value)):
            raise LarcError(f"{key} {value!r:.60} is ambiguous, as tools differ in its order; {NAME_THE_PARTS}")
    return checked_parts(parts) if parts else {}


def _attributes(others: dict[str, Any]) -> dict[str, Any]:
    """The fields that hold text, a finite number or a boolean; also from within one that is called `attributes`."""
    if isinstance(others.get("attributes"), Mapping):
        inner = plain_fields(others["attributes"])
        others = {key: value for key, value in inner.items() if key not in _EXPECTED or key == "features"} | others
    tidied = {key: value.strip() if isinstance(value, str) else value for key, value in others.items() if key}
    return {
        key: value
        for key, value in tidied.items()
        if (isinstance(value, str | int) and value != "") or (isinstance(value, float) and math.isfinite(value))
    }
