"""`larc.Scene`, with the constructors that need more than a scene's own folder may import."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from larc.files import PathLike
from larc.formats.devices.recognition import as_scene_fields
from larc.scene.axes import Stated, Units, Up
from larc.scene.cloud import Cloud
from larc.scene.scene import Scene as Scene

if TYPE_CHECKING:
    from larc.points.detector import Detector


def from_points(
    xyz: Any,
    rgb: Any = None,
    object_ids: Any = None,
    *,
    up: Up | None = None,
    units: Units | None = None,
    scale: float | None = None,
    detector: Detector | PathLike | None = None,
) -> Scene:
    """The objects in a point cloud.

    Args:
        xyz: The points [P, 3].
        rgb: Their colours [P, 3], from 0 to 255 or, as floats, to 1.
        object_ids: Each point's object [P], negative for none. Without them, objects are detected.
        up: The up axis, or the exact direction as 3 numbers, if not what the room shows.
        units: "m", "cm", "mm", "ft" or "in", if not what the room shows.
        scale: The metres in one unit, for a cloud that has no scale of its own.
        detector: A detector or its file, in place of the bundled one and of `object_ids`.
    """
    from larc.points.scans import scene_from_cloud
    from larc.points.terms import with_terms
    from larc.points.upright import decide_axes

    cloud, stated = Cloud.checked(xyz, rgb, object_ids), Stated.checked(up, units, scale)
    scene = scene_from_cloud("scan", cloud, decide_axes(cloud, stated), detector, cache=False)
    return with_terms(scene, stated, detector)


def from_frames(
    frames: Iterable[Any],
    intrinsics: Any = None,
    *,
    up: Up | None = None,
    units: Units | None = None,
    scale: float | None = None,
    detector: Detector | PathLike | None = None,
    look: bool | PathLike = False,
) -> Scene:
    """The objects in posed RGB-D frames, which may come from a generator.

    Args:
        frames: Each is a mapping, an object or a tuple with `color` [H, W, 3], `depth` [H', W'] in metres or
            millimetres, `pose` [4, 4] from the camera to the world (None if it was lost), and `intrinsics` [3, 3].
        intrinsics: Those of the frames that have none of their own.
        up: The world's up axis, or the exact direction as 3 numbers, if not what the room shows.
        units: The poses' unit: "m", "cm", "mm", "ft" or "in", if not what the frames show.
        scale: The metres in one of the poses' units, if they have no scale of their own.
        detector: A detector or its file, in place of the bundled one.
        look: Also name the objects by their photos, as `larc.read_scene` does.
    """
    from tempfile import TemporaryDirectory

    from larc.formats.frames.arrays import stored
    from larc.formats.frames.captures import Capture
    from larc.formats.looking.embedding import looked_at
    from larc.formats.scan_scenes import scan_scene

    stated = Stated.checked(up, units, scale)
    with TemporaryDirectory(prefix="larc-frames-") as folder:
        capture = Capture(stored(frames, intrinsics, Path(folder), keeps_photos=bool(look)), lasts=False)
        scene = scan_scene("capture", capture, stated, detector)
        return looked_at(scene, look, capture, stated) if look else scene


Scene.from_points = staticmethod(from_points)
Scene.from_frames = staticmethod(from_frames)
Scene.translate = staticmethod(as_scene_fields)
