"""Apple RoomPlan's `CapturedRoom` and `CapturedStructure`, as `JSONEncoder` writes them: in metres, with y up."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from larc.errors import LarcError
from larc.formats.devices.parts import Fields, as_words, numbers, posed_box, reading, require_few, rounded
from larc.formats.devices.roomplan_sections import Section, add_regions
from larc.scene.geometry import Array

_LISTS = ("objects", "doors", "windows", "openings", "walls", "floors")
_LABELS = {"opening": "doorway", "washer dryer": "washing machine"}
_NO_FRONT = {"table", "stairs", "bathtub"}
_CONFIDENCES = {"low": 1, "medium": 2, "high": 3}  # as numbers, or "the low table" would ask for one
_UNKNOWN = ("unidentified", "unknown")
_RECTANGLE = np.array([[-1, -1, 0], [1, -1, 0], [1, 1, 0], [-1, 1, 0]]) / 2


def is_capture(data: Any) -> bool:
    if not isinstance(data, Mapping):
        return False
    rooms = data["rooms"] if isinstance(data.get("rooms"), list) else []
    lists = (its.get(name) for its in (data, *rooms) if isinstance(its, Mapping) for name in _LISTS)
    firsts = (its[0] for its in lists if isinstance(its, list) and its and isinstance(its[0], Mapping))
    return any(first.keys() >= {"transform", "dimensions", "category"} and "center" not in first for first in firsts)


def scene_fields(data: Mapping[str, Any]) -> Fields:
    """Every object and surface, under its `identifier`; and the sections, as regions."""
    with reading("the capture", "a RoomPlan room or structure"):
        lists = {name: _merged(data, name) for name in (*_LISTS, "sections")}
    require_few(sum(map(len, lists.values())))
    objects, outlines, sections = [], [], []
    for name in _LISTS:
        for index, element in enumerate(lists[name]):
            with reading(f"{name}[{index}]", "a RoomPlan object or surface"):
                objects.append(_object(element, name))
                if name == "floors":
                    outlines.append(_outline(element))
    for index, section in enumerate(lists["sections"]):
        with reading(f"sections[{index}]", "a RoomPlan section"):
            sections.append(Section(as_words(_case(section["label"])[0]), numbers(section["center"], 3, "center")))
    return {"up": "y", "units": "m", "regions": add_regions(objects, sections, outlines), "objects": objects}


def _merged(data: Mapping[str, Any], name: str) -> list[Any]:
    """A structure lists what its rooms hold again, with what they share only once."""
    return list(data.get(name) or (element for room in data.get("rooms") or () for element in room.get(name) or ()))


def _object(element: Mapping[str, Any], listed_in: str) -> Fields:
    rotation, center = _pose(element)
    category, details = _case(element.get("category") or listed_in.removesuffix("s"))
    label = as_words(category)
    item = {"id": element.get("identifier"), "label": _LABELS.get(label, label)}
    if label in _LABELS:
        item["kind"] = label
    if label in (*_UNKNOWN, "object"):
        item["label"] = None
    item |= posed_box(rotation, center, numbers(element["dimensions"], 3, "dimensions"), "y")
    if listed_in == "objects" and item["label"] and label not in _NO_FRONT:
        item["front"] = rounded(rotation[:, 2])
    if "isOpen" in details:
        item["state"] = "open" if details["isOpen"] else "closed"
    item["story"], item["parent"] = element.get("story"), element.get("parentIdentifier")
    item["confidence_level"] = _CONFIDENCES.get(_case(element.get("confidence") or "")[0])
    return _attributes(element.get("attributes")) | item


def _attributes(attributes: Any) -> Fields:
    """`"TableType": "coffee"` is `"table_type": "coffee"`."""
    worded = {
        as_words(name).replace(" ", "_"): as_words(value)
        for name, value in (attributes.items() if isinstance(attributes, Mapping) else ())
        if isinstance(value, str)
    }
    return {name: value for name, value in worded.items() if value not in _UNKNOWN}


def _case(value: Any) -> tuple[str, Mapping[str, Any]]:
    """Swift writes an enum's case as `{"door": {"isOpen": true}}`; apps often write only its name."""
    if isinstance(value, str):
        return value, {}
    [(name, details)] = value.items()
    return name, details or {}


def _pose(element: Mapping[str, Any]) -> tuple[Array, Array]:
    """The matrix is written column by column, though some apps write it by rows."""
    matrix = numbers(element["transform"], 16, "transform").reshape(4, 4)
    matrix = matrix if matrix[:3, 3].any() and not matrix[3, :3].any() else matrix.T
    lengths = np.linalg.norm(matrix[:3, :3], axis=0)
    if not lengths.all():
        raise LarcError("transform must hold a rotation")
    return matrix[:3, :3] / lengths, matrix[:3, 3]


def _outline(floor: Mapping[str, Any]) -> Array:
    rotation, center = _pose(floor)
    corners = floor.get("polygonCorners") or _RECTANGLE * floor["dimensions"]
    return center + np.array(corners, float).reshape(-1, 3) @ rotation.T
