"""Which of the bundled networks, all trained on research-only data, had a part in reading a scan."""

from dataclasses import replace

from larc.files import PathLike
from larc.points.detector import Detector, is_bundled
from larc.scene.axes import Axes, Stated
from larc.scene.scene import Scene

_DETECTED = "the bundled detector found its objects (give your own boxes, or your own detector)"
_STOOD_UP = "the bundled up network found which way is up (give up as three numbers, such as 0,0,1)"


def with_terms(scene: Scene, stated: Stated, detector: Detector | PathLike | None = None, boxed: bool = False) -> Scene:
    """The scene of a scan, with its `research_only`. `boxed` is whether its boxes came from a file of their own."""
    is_detected = not boxed and any(item.objectness is not None for item in scene.objects)
    parts = {_DETECTED: is_detected and is_bundled(detector), _STOOD_UP: not Axes.given(*stated).vertical}
    return replace(scene, research_only=tuple(part for part, was_used in parts.items() if was_used))
