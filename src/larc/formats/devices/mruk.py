"""The JSON that Meta's Mixed Reality Utility Kit saves on a Quest. It keeps its own axes, which may be left-handed."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np

from larc.errors import LarcError
from larc.formats.devices.parts import Fields, as_words, numbered, numbers, posed_box, reading, require_few, rounded
from larc.scene.geometry import Array
from larc.scene.rotations import quaternion_matrix

_LABELS = {
    "WALL_FACE": "wall",
    "INNER_WALL_FACE": "wall",
    "DOOR_FRAME": "door",
    "WINDOW_FRAME": "window",
}
_NO_OBJECT = {"GLOBAL_MESH", "INVISIBLE_WALL_FACE"}  # the latter only closes off an open side of the room
_UNNAMED = {"OTHER", "UNKNOWN"}
_UPRIGHT = 0.5  # the largest upward part of an upright plane's normal


def _about(axis: int, degrees: float) -> Array:
    half = np.radians(degrees) / 2
    return quaternion_matrix(dict.fromkeys("xyz", 0.0) | {"xyz"[axis]: np.sin(half), "w": np.cos(half)})


def _unity_rotation(values: Any) -> Array:
    x, y, z = numbers(values, 3, "Rotation")
    return _about(1, y) @ _about(0, x) @ _about(2, z)


def _unreal_rotation(values: Any) -> Array:
    pitch, yaw, roll = numbers(values, 3, "Rotation")
    return _about(2, yaw) @ _about(1, -pitch) @ _about(0, -roll)


def _openxr_rotation(values: Any) -> Array:
    return quaternion_matrix(dict(zip("xyzw", numbers(values, 4, "Rotation"), strict=True)))


class _System(NamedTuple):
    up: str
    units: str
    handedness: str
    rotation: Callable[[Any], Array]
    plane: list[int]  # the anchor's own axes that its plane spans
    normal: tuple[int, int, int]  # the way that its plane faces


_SYSTEMS = {
    "unity": _System("y", "m", "left", _unity_rotation, [0, 1], (0, 0, 1)),
    "unreal": _System("z", "cm", "left", _unreal_rotation, [1, 2], (-1, 0, 0)),
    "openxr": _System("y", "m", "right", _openxr_rotation, [0, 1], (0, 0, 1)),
}


def is_scene(data: Any) -> bool:
    rooms = data.get("Rooms") if isinstance(data, Mapping) else None
    return isinstance(rooms, list) and all(isinstance(room, Mapping) and "Anchors" in room for room in rooms)


def scene_fields(data: Mapping[str, Any]) -> Fields:
    """The rooms share one space, so they make one scene, with a region each if there are several."""
    rooms = data["Rooms"]
    with reading("Rooms", "a list of MRUK rooms"):
        require_few(sum(len(room["Anchors"]) for room in rooms))
        system = _system(data)
    names = numbered([as_words(str(room.get("RoomLabel") or "room")) for room in rooms])
    objects, regions = [], []
    for number, (room, name) in enumerate(zip(rooms, names, strict=True)):
        for index, anchor in enumerate(room["Anchors"]):
            with reading(f"Rooms[{number}].Anchors[{index}]", "an MRUK anchor"):
                if not (item := _object(anchor, system)):
                    continue
                objects.append(item | ({} if name == "room" else {"region": name}))
                if name != "room" and item["label"] == "floor" and anchor.get("PlaneBoundary2D"):
                    regions.append({"name": name, "polygon": _outline(anchor, system)})
    axes = {"up": system.up, "units": system.units, "handedness": system.handedness}
    return axes | {"regions": regions, "objects": objects}


def _system(data: Mapping[str, Any]) -> _System:
    """A room and its mirror image look alike, so this is never guessed from the room. Only OpenXR has quaternions."""
    anchors = [anchor for room in data["Rooms"] for anchor in room["Anchors"]]
    has_quaternions = all(len(anchor["Transform"]["Rotation"]) == len("xyzw") for anchor in anchors)
    name = str(data.get("CoordinateSystem", "openxr" if has_quaternions else "")).lower()
    if name not in _SYSTEMS:
        raise LarcError('left and right depend on the file\'s "CoordinateSystem": "Unity", "Unreal" or "OpenXR"')
    return _SYSTEMS[name]


def _object(anchor: Mapping[str, Any], system: _System) -> Fields | None:
    classes = [name.upper() for name in anchor.get("SemanticClassifications") or ()]
    if _NO_OBJECT & set(classes) or not (anchor.get("VolumeBounds") or anchor.get("PlaneBounds")):
        return None
    rotation, origin, scale = _pose(anchor, system)
    corners = np.zeros((2, 3))
    if volume := anchor.get("VolumeBounds"):
        corners[:] = [numbers(volume[end], 3, end) for end in ("Min", "Max")]
    else:
        corners[:, system.plane] = [numbers(anchor["PlaneBounds"][end], 2, end) for end in ("Min", "Max")]
    low, high = corners * scale
    labels = [_LABELS.get(name, as_words(name)) for name in classes if name not in _UNNAMED]
    item = {"id": anchor.get("UUID"), "label": labels[0] if labels else None}
    item |= posed_box(rotation, origin + rotation @ (low + high) / 2, np.abs(high - low), system.up)
    # A plane faces into the room. A volume's turn comes of how it was drawn, and says nothing of its front.
    normal = rotation @ system.normal
    if not volume and abs(normal["xyz".index(system.up)]) < _UPRIGHT:
        item["front"] = rounded(normal)
    return item | ({"kind": labels[1]} if len(labels) > 1 else {})


def _outline(anchor: Mapping[str, Any], system: _System) -> list[Any]:
    rotation, origin, scale = _pose(anchor, system)
    corners = np.zeros((len(anchor["PlaneBoundary2D"]), 3))
    corners[:, system.plane] = anchor["PlaneBoundary2D"]
    return rounded(origin + (corners * scale) @ rotation.T)


def _pose(anchor: Mapping[str, Any], system: _System) -> tuple[Array, Array, Array]:
    transform = anchor["Transform"]
    return (
        system.rotation(transform["Rotation"]),
        numbers(transform["Translation"], 3, "Translation"),
        numbers(transform.get("Scale", (1, 1, 1)), 3, "Scale"),
    )
