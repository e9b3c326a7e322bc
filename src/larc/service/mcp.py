"""The service as tools for an LLM, over the Model Context Protocol."""

from collections import Counter
from collections.abc import Callable
from functools import wraps
from typing import Annotated, Any

import msgspec
from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations
from pydantic import Field

from larc.answers.answer import Answer
from larc.errors import LarcError
from larc.execution.frames import Convention, Frame
from larc.scene.objects import ObjectId
from larc.scene.scene import Scene
from larc.service.messages import Query, Update
from larc.service.service import Service

_INSTRUCTIONS = (
    "larc finds the object that an English sentence means in a 3D room. Act on an answer only if its status is "
    '"found". If it is "ambiguous", put its question to the user, and send their reply in the same conversation.'
)
_MOST_IDS, _MOST_OBJECTS, _MOST_LABELS = 30, 5, 20  # in one reply
_MOST_CHARACTERS = 300  # of one text
_DECIMALS = 3
_UNSHOWN = ("centroid", "front", "features")

SceneId = Annotated[str | None, Field(description="The scene's id. It may be left out if only one is loaded.")]
Talk = Annotated[str | None, Field(description='Any name. Calls that share it may say "it", or answer a question.')]
Place = Annotated[list[float] | None, Field(description="A position, as [x, y] in the scene's coordinates.")]
Facing = Annotated[list[float] | None, Field(description="The direction faced, as [dx, dy].")]
Boxes = Annotated[
    list[dict[str, Any]],
    Field(description='Such as {"id": "m1", "label": "mug", "center": [2, 1, 0.95], "size": [0.1, 0.1, 0.1]}.'),
]


def create_server(service: Service) -> MCPServer:
    """The tools read no file: a scene comes in a call, or was put in the service beforehand."""
    server, tools = MCPServer("larc", instructions=_INSTRUCTIONS, log_level="WARNING"), _Tools(service)
    reading, changing = (
        (tools.list_scenes, tools.find, tools.ask, tools.describe),
        (tools.load_scene, tools.update_scene),
    )
    for tool in (*reading, *changing):
        hints = ToolAnnotations(read_only_hint=tool in reading, open_world_hint=False)
        server.tool(annotations=hints, structured_output=False)(_replying(tool))
    return server


class _Tools:
    def __init__(self, service: Service) -> None:
        self.service = service

    def list_scenes(self) -> Any:
        """List the scenes that are loaded, with their rooms and their commonest labels."""
        return {"scenes": [_overview(self.service.get(its.id).scene) for its in self.service.scenes()]}

    def load_scene(
        self,
        scene: Annotated[str, Field(description="An id for the scene. One with the same id is replaced.")],
        objects: Boxes,
        regions: Annotated[
            list[dict[str, Any]] | None, Field(description='Rooms: {"name": "kitchen", "polygon": [[0, 0], ...]}.')
        ] = None,
        up: Annotated[str | None, Field(description="The up axis, if not z.")] = None,
        units: Annotated[str | None, Field(description="cm, mm, ft or in, if not metres.")] = None,
    ) -> Any:
        """Load a scene from its boxes. An object may also have a yaw, a color, and attributes such as an owner."""
        fields = {"objects": objects, "regions": regions, "up": up, "units": units}
        return _overview(self.service.put(scene, fields).scene)

    def update_scene(
        self, objects: Boxes | None = None, removed: list[ObjectId] | None = None, scene: SceneId = None
    ) -> Any:
        """Add objects, change the fields given of those whose ids are known, and remove others by id."""
        updated = self.service.update(self._named(scene), Update(objects, removed)).scene
        return {"id": updated.id, "objects": len(updated)}

    def find(
        self,
        text: str,
        scene: SceneId = None,
        conversation: Talk = None,
        viewer: Place = None,
        heading: Facing = None,
        addressee: Place = None,
        addressee_heading: Facing = None,
        frame: Frame = "auto",
        convention: Convention = "reflected",
    ) -> Any:
        """Find what a description or a command means: "the mug by the sink", "put the red book on the desk".

        The viewer is the speaker, and the addressee the listener.
        """
        query = Query(text, conversation, frame, convention, viewer, addressee, heading, addressee_heading)
        return _brief(self.service.ground(self._named(scene), query)[0])

    def ask(
        self, text: str, scene: SceneId = None, conversation: Talk = None, viewer: Place = None, heading: Facing = None
    ) -> Any:
        """Answer a question, in `value`: "how many chairs are in the kitchen?", "is there a piano?"."""
        return self.find(text, scene, conversation, viewer, heading)

    def describe(self, object_id: ObjectId, scene: SceneId = None) -> Any:
        """Give an object's fields, and the shortest sentence that tells it from all others."""
        scene_id = self._named(scene)
        shown = _object(self.service.get(scene_id).scene, object_id)
        try:
            return {"text": self.service.describe(scene_id, object_id), "object": shown}
        except LarcError as error:
            return {"text": None, "reason": str(error), "object": shown}

    def _named(self, scene_id: str | None) -> str:
        if scene_id is not None:
            return scene_id
        loaded = [its.id for its in self.service.scenes()]
        if len(loaded) != 1:
            raise LarcError("name the scene; list_scenes has their ids" if loaded else "call load_scene first")
        return loaded[0]


def _replying(tool: Callable[..., Any]) -> Callable[..., str]:
    @wraps(tool)
    def reply(**arguments: Any) -> str:
        try:
            return msgspec.json.encode(_shortened(tool(**arguments))).decode()
        except LarcError as error:
            raise ToolError(str(error)) from None

    return reply


def _brief(answer: Answer) -> dict[str, Any]:
    """What a caller acts on: no ranking, no trace, and no field that is empty."""
    names = ("status", "value", "ids", "object", "probability", "action", "destination", "question", "reason")
    fields = {name: getattr(answer, name) for name in (*names, "unmet", "ignored")}
    fields["object"] = answer.object and _without_details(answer.object)
    fields["steps"] = answer.steps if len(answer.steps) > 1 else None
    fields["contenders"] = [_object(answer.scene, its) for its in answer.contenders[:_MOST_OBJECTS]]
    fields["more_contenders"] = max(len(answer.contenders) - _MOST_OBJECTS, 0) or None
    return {name: value for name, value in fields.items() if value is not None and value != []}


def _overview(scene: Scene) -> dict[str, Any]:
    labels = Counter(item.label or "unlabelled" for item in scene.objects)
    fields = {"id": scene.id, "objects": len(scene), "labels": dict(labels.most_common(_MOST_LABELS))}
    if len(labels) > _MOST_LABELS:
        fields["more_labels"] = len(labels) - _MOST_LABELS
    rooms = sorted(set(filter(None, scene.object_regions)))
    return fields | ({"rooms": rooms} if rooms else {})


def _object(scene: Scene, object_id: ObjectId) -> dict[str, Any]:
    position = scene.position(object_id)
    region = scene.object_regions[position]
    return _without_details(scene.objects[position].to_dict()) | ({"region": region} if region else {})


def _without_details(fields: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if name not in _UNSHOWN}


def _shortened(value: Any) -> Any:
    """Numbers are rounded, and a list or a text that is cut short says so."""
    if isinstance(value, dict):
        return {name: _shortened(its) for name, its in value.items()}
    if isinstance(value, list):
        rest = [f"... and {len(value) - _MOST_IDS} more"] if len(value) > _MOST_IDS else []
        return [*map(_shortened, value[:_MOST_IDS]), *rest]
    if isinstance(value, str) and len(value) > _MOST_CHARACTERS:
        return value[:_MOST_CHARACTERS] + "..."
    return round(value, _DECIMALS) if isinstance(value, float) else value
