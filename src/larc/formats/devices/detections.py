"""ROS's `vision_msgs/Detection3DArray`, as a message object or as a dict with the same fields."""

from collections.abc import Iterable, Mapping
from typing import Any

from larc.errors import LarcError
from larc.formats.devices.parts import Fields, reading, require_few

_ORIGIN = (0, 0, 0)


def is_message(data: Any) -> bool:
    detections = _optional(data, "detections")
    if not isinstance(detections, list | tuple) or _optional(data, "objects") is not None:
        return False
    return not detections or _optional(detections[0], "bbox") is not None


def latest(messages: Iterable[Any]) -> Any:
    """Of a recording, the last message that holds a detection."""
    found = None
    for message in messages:
        found = message if _optional(message, "detections") else found
    if found is None:
        raise LarcError("no message holds a detection")
    return found


def scene_fields(message: Any) -> Fields:
    """In the message's own frame."""
    detections = _field(message, "detections")
    require_few(len(detections))
    frames = {_frame(detection) or _frame(message) for detection in detections}
    if len(frames) > 1:
        raise LarcError(f"the detections are in several frames ({', '.join(sorted(frames))}); transform them into one")
    objects = []
    for index, detection in enumerate(detections):
        with reading(f"detections[{index}]", "a vision_msgs/Detection3D"):
            objects.append(_box(detection) | _naming(detection))
    ids = [str(_optional(its, "id") or _optional(its, "tracking_id") or "") for its in detections]
    if len(set(ids) - {""}) == len(ids):
        objects = [{"id": its} | item for its, item in zip(ids, objects, strict=True)]
    else:
        objects = [item | {"tracking_id": its} for its, item in zip(ids, objects, strict=True)]
    is_optical = any("optical" in frame for frame in frames)  # REP 103: such a frame has z forward, and y down
    return {"units": "m", "objects": objects} | ({"up": "-y"} if is_optical else {})


def _box(detection: Any) -> Fields:
    box = _field(detection, "bbox")
    pose = _field(box, "center")
    # Pose estimators leave the box at the origin, and give its place with the hypothesis.
    if _parts(_field(pose, "position")) == _ORIGIN:
        estimated = _optional(_optional(_best_result(detection), "pose"), "pose")
        pose = estimated if estimated and _parts(_field(estimated, "position")) != _ORIGIN else pose
    fields: Fields = {"center": _parts(_field(pose, "position")), "size": _parts(_field(box, "size"))}
    quaternion = _parts(_optional(pose, "orientation"), "xyzw")
    return fields | ({"rotation": dict(zip("xyzw", quaternion, strict=True))} if any(quaternion) else {})


def _naming(detection: Any) -> Fields:
    """A class that is only a number names nothing, and a score of 0 was never filled in."""
    if (result := _best_result(detection)) is None:
        return {}
    hypothesis = _hypothesis(result)
    name, score = _optional(hypothesis, "class_id"), _score(result)
    name = _optional(hypothesis, "id") if name is None else name
    if not any(map(str.isalpha, str(name or ""))):
        return {"class_id": name, "class_score": score}
    return {"label": name, "score": score or None}


def _best_result(detection: Any) -> Any:
    return max(_optional(detection, "results") or (), key=_score, default=None)


def _hypothesis(result: Any) -> Any:
    """Up to Foxy, a result holds its class and score itself."""
    return _optional(result, "hypothesis") or result


def _score(result: Any) -> float:
    return float(_optional(_hypothesis(result), "score") or 0)


def _frame(stamped: Any) -> str:
    return str(_optional(_optional(stamped, "header"), "frame_id") or "").lstrip("/")


def _parts(vector: Any, names: str = "xyz") -> tuple[float, ...]:
    """As in ROS, a part that is left out is 0."""
    if vector and all(_optional(vector, name) is None for name in names):
        raise LarcError(f"{vector!r:.60} must have the parts {', '.join(names)}")
    return tuple(float(_optional(vector, name) or 0) for name in names)


def _optional(record: Any, name: str) -> Any:
    return record.get(name) if isinstance(record, Mapping) else getattr(record, name, None)


def _field(record: Any, name: str) -> Any:
    if (value := _optional(record, name)) is None:
        raise KeyError(name)
    return value
