"""What callers of the service send and get back."""

from typing import Annotated, Any, NamedTuple

import msgspec
from msgspec import Meta

from larc.errors import LarcError
from larc.execution.frames import Convention, Frame
from larc.language.english.parser import MAX_PROGRAM_LENGTH
from larc.scene.objects import Coordinate, Name, ObjectId
from larc.scene.scene import Scene

Position = Annotated[list[Coordinate], Meta(min_length=2, max_length=3)]


class UnknownScene(LarcError):
    """No scene has the id."""


class OverLimit(LarcError):
    """The service holds as much as it may."""


class NotStored(LarcError):
    """The change could not be written, so it was not made."""


class Snapshot(NamedTuple):
    """A scene at one moment. Each change gives a higher `version`, and none comes twice, even after a restart."""

    scene: Scene
    version: int


class Summary(msgspec.Struct):
    """A scene's id, how many objects it has, and a number that rises with each change."""

    id: str
    objects: int
    version: int

    @classmethod
    def of(cls, snapshot: Snapshot) -> Summary:
        return cls(snapshot.scene.id, len(snapshot.scene), snapshot.version)


class Update(msgspec.Struct, forbid_unknown_fields=True):
    """Objects to add or to change, each with its id; and the ids of those that are gone."""

    objects: list[dict[str, Any]] | None = None
    removed: list[ObjectId] | None = None


class Query(msgspec.Struct, forbid_unknown_fields=True):
    """A sentence, with the options of `ground`. Queries that name one conversation are read in each other's light."""

    text: Annotated[str, Meta(min_length=1, max_length=MAX_PROGRAM_LENGTH)]
    conversation: Name | int | None = None
    frame: Frame | None = None
    convention: Convention | None = None
    viewer: Position | None = None
    addressee: Position | None = None
    heading: Position | None = None
    addressee_heading: Position | None = None

    def options(self) -> dict[str, Any]:
        """The keyword arguments of `Model.ground`."""
        return {name: value for name in _OPTIONS if (value := getattr(self, name)) is not None}


_OPTIONS = [name for name in Query.__struct_fields__ if name not in ("text", "conversation")]
