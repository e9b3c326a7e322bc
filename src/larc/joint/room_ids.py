"""The ids that rooms have in an index. Many files are called `boxes.csv` or `scan.ply`, so a name is not enough."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path

from larc.errors import LarcError
from larc.scene.scene import Scene


def identified(scenes: Iterable[Scene], files: dict[str, str], indexed: Callable[[str], Scene | None]) -> list[Scene]:
    """Each room once, under the id that it is to have.

    Args:
        scenes: The rooms to add. One that is named after its file is known by that file; any other, by its id.
        files: The file behind each id of the first kind. It is brought up to date.
        indexed: The room that the index holds under an id, if any.
    """
    rooms: dict[str, Scene] = {}
    ids = {file: room_id for room_id, file in files.items()}
    for scene in sorted(scenes, key=_is_named_after_file):  # ids that users chose come first
        if _is_named_after_file(scene):
            file = str(scene.source)
            room_id = ids.get(file) or _free_id(scene, files, rooms, indexed)
            scene, ids[file], files[room_id] = replace(scene, id=room_id), room_id, file
        elif scene.source and scene.id in files:
            # The id is some other file's name, which is no sign that this is the same room.
            scene = replace(scene, id=f"{scene.source}:{scene.id}")
        if rooms.setdefault(scene.id, scene).to_dict() != scene.to_dict():
            raise LarcError(f"two different rooms have the id {scene.id!r}; give each an id of its own")
    return list(rooms.values())


def _is_named_after_file(scene: Scene) -> bool:
    return scene.source is not None and scene.source.stem == scene.id


def _free_id(
    scene: Scene, files: dict[str, str], added: dict[str, Scene], indexed: Callable[[str], Scene | None]
) -> str:
    """`boxes`, or else `kitchen/boxes`, or else the whole path."""
    assert scene.source
    for room_id in (scene.id, f"{scene.source.parent.name}/{scene.id}"):
        if room_id in added:
            continue
        holder = indexed(room_id)
        has_own_file = room_id in files and Path(files[room_id]).exists()
        if holder is None or (not has_own_file and _is_same_room(holder, scene)):  # its file moved, or was not recorded
            return room_id
    return str(scene.source)


def _is_same_room(one: Scene, other: Scene) -> bool:
    boxes, others = ({(item.center, item.size) for item in scene.objects} for scene in (one, other))
    return len(boxes & others) > max(len(boxes), len(others)) / 2
