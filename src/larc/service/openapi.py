"""The shapes that the OpenAPI page shows. Scenes are read by their own, more lenient, rules."""

from http import HTTPStatus
from typing import Annotated, Any, NotRequired, TypedDict

import msgspec
from msgspec import Meta

from larc.answers.answer import CommandStep, Destination, Phrase, Ranked, Status, TraceStep
from larc.scene.objects import MAX_FEATURES, Coordinate, Name, ObjectId
from larc.scene.regions import Region
from larc.scene.scene import MAX_OBJECTS
from larc.service.messages import Position, Query, Summary

_REFERENCE = "#/components/schemas/{name}"
_CAUSES = {
    HTTPStatus.BAD_REQUEST: "The body is not JSON.",
    HTTPStatus.UNAUTHORIZED: "The service has a token, and the request did not bear it.",
    HTTPStatus.FORBIDDEN: "The request came from another origin, or for another host.",
    HTTPStatus.NOT_FOUND: "There is no such scene.",
    HTTPStatus.CONFLICT: "The service is at its limit of scenes.",
    HTTPStatus.REQUEST_ENTITY_TOO_LARGE: "The body is over the limit.",
    HTTPStatus.UNPROCESSABLE_ENTITY: "The request cannot be read, or does not fit the scene. Nothing changed.",
    HTTPStatus.INSUFFICIENT_STORAGE: "The change could not be stored, so it was not made.",
}

Vector = Annotated[list[Coordinate], Meta(min_length=3, max_length=3)]
Size = Annotated[list[Annotated[float, Meta(ge=0, le=1e6)]], Meta(min_length=3, max_length=3)]
Color = Annotated[list[Annotated[float, Meta(ge=0, le=255)]], Meta(min_length=3, max_length=3)]
Share = Annotated[float, Meta(ge=0, le=1)]


class Quaternion(TypedDict):
    x: float
    y: float
    z: float
    w: float


class _Details(TypedDict, total=False):
    label: Name | None
    score: Share | None
    yaw: Annotated[Coordinate, Meta(description="Radians, anticlockwise about the up axis.")] | None
    rotation: Quaternion | str | None
    color: Color | str | None
    front: Position | None
    region: Name | None
    features: Annotated[list[Coordinate], Meta(max_length=MAX_FEATURES)] | str | None


class Box(_Details):
    """One object. Any other field that holds text, a number or a boolean is an attribute."""

    id: NotRequired[ObjectId | None]
    center: Vector
    size: Size


class BoxChange(_Details):
    """The fields to change; null clears one. A new id needs a center and a size."""

    id: ObjectId
    center: NotRequired[Vector | None]
    size: NotRequired[Size | None]


class Scene(TypedDict):
    """A scene, as a scene file holds it. A ROS Detection3DArray, and RoomPlan's and MRUK's JSON, are taken too."""

    objects: Annotated[list[Box], Meta(max_length=MAX_OBJECTS)]
    regions: NotRequired[list[Region] | None]
    up: NotRequired[Annotated[str, Meta(description="z, y, x, -z, -y or -x.")] | Vector | None]
    units: NotRequired[Annotated[str, Meta(description="m, cm, mm, ft or in.")] | Annotated[float, Meta(gt=0)] | None]
    handedness: NotRequired[Annotated[str, Meta(description="right or left.")] | None]


class StoredScene(Scene):
    id: str
    version: int


class Update(msgspec.Struct, forbid_unknown_fields=True):
    """All of it is applied, or none."""

    objects: list[BoxChange] | None = None
    removed: list[ObjectId] | None = None


class Scenes(TypedDict):
    scenes: list[Summary]


class Answer(TypedDict):
    """Act on it when its status is found."""

    status: Status
    ids: list[ObjectId]
    object: dict[str, Any] | None
    probability: float
    value: bool | float | str | None
    action: str | None
    destination: Destination | None
    steps: list[CommandStep]
    question: str | None
    reason: str | None
    unmet: list[str]
    ignored: list[str]
    contenders: list[ObjectId]
    anchors: list[ObjectId]
    frame: str | None
    program: str
    phrases: list[Phrase]
    ranking: list[Ranked]
    trace: list[TraceStep]


class Error(TypedDict):
    error: Annotated[str, Meta(description="The cause, in one line.")]


_EXAMPLES: dict[type, Any] = {
    Scene: {
        "objects": [
            {"id": "t1", "label": "table", "center": [2, 1, 0.45], "size": [1.2, 0.8, 0.9]},
            {"id": "m1", "label": "mug", "center": [2, 1, 0.95], "size": [0.1, 0.1, 0.1], "owner": "Tom"},
        ]
    },
    Update: {"objects": [{"id": "m1", "center": [2.3, 1, 0.95]}], "removed": []},
    Query: {"text": "pick up the mug on the table", "conversation": "tom"},
}


def components() -> dict[str, Any]:
    """The schemas that `operation` refers to."""
    shapes = [Scene, StoredScene, Update, Scenes, Summary, Query, Answer, Error]
    return msgspec.json.schema_components(shapes, ref_template=_REFERENCE)[1]


def operation(reply: type, body: type | None = None) -> dict[str, Any]:
    """The arguments of a FastAPI route that describe what it takes and gives."""
    responses = {HTTPStatus.OK.value: {"description": "Done.", "content": _content(reply)}}
    responses |= {code.value: {"description": cause, "content": _content(Error)} for code, cause in _CAUSES.items()}
    request = {"requestBody": {"required": True, "content": _content(body, example=_EXAMPLES[body])}} if body else {}
    return {"responses": responses, "openapi_extra": request}


def _content(shape: type, **others: Any) -> dict[str, Any]:
    return {"application/json": {"schema": {"$ref": _REFERENCE.format(name=shape.__name__)}, **others}}
