"""The picture behind a scene that is a photo. Its objects are flat boxes, in pixels from its top left corner."""

from dataclasses import dataclass
from typing import Any, TypedDict

from larc.scene.axes import Axes
from larc.scene.geometry import Array
from larc.scene.objects import SceneObject

LONGER_SIDE = 4.0  # what a photo's longer side counts as in `Scene.boxes`, whose lengths are otherwise metres
_DECIMALS = 2


class Box(TypedDict):
    """In the pixels of the upright photo."""

    xmin: float
    ymin: float
    xmax: float
    ymax: float


@dataclass(frozen=True, eq=False, repr=False)
class Photo:
    size: tuple[int, int]  # its width and height, upright
    pixels: Array  # [rows, columns, 3], sRGB and upright; of a large photo, fewer than `size` says
    look_model: str  # the image-text model that is to look at it: a name on the hub, or a folder
    device: str | None = None  # where that runs
    detectable: tuple[str, ...] = ()  # the classes of the detector that found its boxes; none if they were given

    @property
    def axes(self) -> Axes:
        """They stand the picture up like a wall."""
        return Axes("-y", scale=LONGER_SIDE / max(self.size))


def box_of(item: SceneObject) -> Box:
    (x, y, _), (width, height, _) = item.center, item.size
    edges = x - width / 2, y - height / 2, x + width / 2, y + height / 2
    xmin, ymin, xmax, ymax = (round(edge, _DECIMALS) for edge in edges)
    return {"xmin": xmin, "ymin": ymin, "xmax": xmax, "ymax": ymax}


def plane_fields(item: SceneObject) -> dict[str, Any]:
    """An object's place in a photo, as an answer gives it."""
    center, size = ([round(part, _DECIMALS) for part in its[:2]] for its in (item.center, item.size))
    return {"box": box_of(item), "center": center, "size": size}
