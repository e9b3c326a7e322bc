"""Recordings of `vision_msgs/Detection3DArray`: ROS bags, and the YAML that `ros2 topic echo` prints."""

from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from larc.errors import LarcError, optional
from larc.files import at, read_text
from larc.formats.devices import detections
from larc.formats.devices.parts import Fields

BAG_SUFFIXES = (".mcap", ".db3", ".bag")
ECHO_SUFFIXES = (".yaml", ".yml")
_TYPE = "vision_msgs/msg/Detection3DArray"
_LONGEST_HEADER = 400  # bytes; a longer message holds a detection, and need not be decoded to tell

# Bags from before Iron do not hold their messages' definitions.
_DETECTION = "std_msgs/Header header\nObjectHypothesisWithPose[] results\nBoundingBox3D bbox\n"
_SINCE_HUMBLE = {
    "Detection3DArray": "std_msgs/Header header\nDetection3D[] detections",
    "Detection3D": _DETECTION + "string id",
    "BoundingBox3D": "geometry_msgs/Pose center\ngeometry_msgs/Vector3 size",
    "ObjectHypothesisWithPose": "ObjectHypothesis hypothesis\ngeometry_msgs/PoseWithCovariance pose",
    "ObjectHypothesis": "string class_id\nfloat64 score",
}
_FOXY = _SINCE_HUMBLE | {
    "Detection3D": _DETECTION + "sensor_msgs/PointCloud2 source_cloud\nbool is_tracking\nstring tracking_id",
    "ObjectHypothesisWithPose": "string id\nfloat64 score\ngeometry_msgs/PoseWithCovariance pose",
}


def is_bag(path: Path) -> bool:
    return path.suffix.lower() in BAG_SUFFIXES or (path / "metadata.yaml").is_file()


def read_bag(path: Path) -> Iterator[Fields]:
    """A scene for each topic of detections, with the topic as its id."""
    highlevel = optional("rosbags.highlevel", "ros")
    path.stat()
    try:
        with highlevel.AnyReader([path], default_typestore=_typestores()[0]) as reader:
            topics = sorted({its.topic for its in reader.connections if its.msgtype == _TYPE})
            latest = {topic: _latest(reader, topic) for topic in topics}
            held = ", ".join(sorted({its.msgtype for its in reader.connections})) or "nothing"
    except LarcError:
        raise
    except Exception as error:  # a damaged bag gives errors of every kind
        raise LarcError(f"the bag is cut short or damaged ({' '.join(str(error).split()):.160})") from None
    if not any(latest.values()):
        raise LarcError("no message holds a detection" if topics else f"the bag has no {_TYPE}; it holds {held:.200}")
    for topic, message in latest.items():
        if message:
            with at(topic):
                fields = detections.scene_fields(message)
            yield {"id": topic} | fields


def read_echo(path: Path) -> Fields:
    yaml = optional("ruamel.yaml", "ros")
    try:
        documents = yaml.YAML(typ="safe").load_all(read_text(path))
        messages = [document for document in documents if detections.is_message(document)]
    except (yaml.YAMLError, RecursionError) as error:
        raise LarcError(f"not valid YAML ({' '.join(str(error).split()):.160})") from None
    if not messages:
        raise LarcError(f"a YAML file must hold {_TYPE} messages, as ros2 topic echo prints them")
    return detections.scene_fields(detections.latest(messages))


def _latest(reader: Any, topic: str) -> Any:
    connections = [its for its in reader.connections if its.topic == topic and its.msgtype == _TYPE]
    last = None
    for _, _, raw in reader.messages(connections):
        if len(raw) > _LONGEST_HEADER or _decoded(reader, raw).detections:
            last = raw
    return last and _decoded(reader, last)


def _decoded(reader: Any, raw: bytes) -> Any:
    with suppress(Exception):  # the bag's own definition, or else today's
        return reader.deserialize(raw, _TYPE)
    return _typestores()[1].deserialize_cdr(raw, _TYPE)


@cache
def _typestores() -> list[Any]:
    typesys = optional("rosbags.typesys", "ros")
    stores = []
    for definitions in (_SINCE_HUMBLE, _FOXY):
        stores.append(store := typesys.get_typestore(typesys.Stores.ROS2_HUMBLE))
        for name, text in definitions.items():
            store.register(typesys.get_types_from_msg(text, f"vision_msgs/msg/{name}"))
    return stores
