"""The rooms or zones of a scene, as named outlines on the floor."""

from collections.abc import Mapping, Sequence
from typing import Annotated, Any

import msgspec
import numpy as np

from larc.errors import LarcError
from larc.scene.axes import Axes
from larc.scene.geometry import Array
from larc.scene.objects import MAX_LABEL_LENGTH, Coordinate, Name
from larc.scene.records import plain_fields

MAX_REGIONS = 1_000
MAX_CORNERS = 1_000
_ON_EDGE = 1e-6  # metres

_Corner = Annotated[tuple[Coordinate, ...], msgspec.Meta(min_length=2, max_length=3)]


class Region(msgspec.Struct, frozen=True):
    """`polygon` is in the file's coordinates. A corner is 3 numbers, or the 2 that leave out the up axis."""

    name: Name
    polygon: Annotated[tuple[_Corner, ...], msgspec.Meta(min_length=3, max_length=MAX_CORNERS)]

    def to_dict(self) -> dict[str, Any]:
        return {"name": self.name, "polygon": [list(corner) for corner in self.polygon]}


def checked_regions(records: Any) -> tuple[Region, ...]:
    """Regions from a scene's `regions` field."""
    if not isinstance(records, list):
        raise LarcError('"regions" must be a list, of a "name" and a "polygon" each')
    if len(records) > MAX_REGIONS:
        raise LarcError(f"the scene is over the limit of {MAX_REGIONS:,} regions")
    return tuple(_checked_region(record, f"regions[{index}]") for index, record in enumerate(records))


def regions_holding(regions: Sequence[Region], axes: Axes, centers: Array) -> list[str | None]:
    """For each upright centre [N, 3], the name of the smallest region that holds it, or None."""
    outlines = [np.array([axes.level(corner) for corner in region.polygon]) for region in regions]
    names: list[str | None] = [None] * len(centers)
    for region, outline in sorted(zip(regions, outlines, strict=True), key=lambda pair: -_area(pair[1])):
        for index in np.flatnonzero(_holds(outline, centers[:, :2])):
            names[index] = region.name
    return names


def _checked_region(record: Any, place: str) -> Region:
    if isinstance(record, Region):
        return record
    fields = plain_fields(record) if isinstance(record, Mapping) else {}
    name = fields.get("name")
    if not (isinstance(name, str) and 0 < len(name.strip()) <= MAX_LABEL_LENGTH):
        raise LarcError(f'{place}: a region needs a "name" of 1 to {MAX_LABEL_LENGTH} characters')
    try:
        return msgspec.convert(fields | {"name": name.strip()}, Region, strict=False)
    except msgspec.ValidationError:
        raise LarcError(f'{place}: "polygon" must be 3 to {MAX_CORNERS:,} corners, each such as [4, 0]') from None


def _area(outline: Array) -> float:
    x, y = (outline - outline[0]).T
    return abs(x @ np.roll(y, -1) - y @ np.roll(x, -1)) / 2


def _holds(outline: Array, points: Array) -> Array:
    """Whether each point is on the outline, or has an odd number of edges to its right."""
    start = outline - points[:, None]
    end = np.roll(start, -1, axis=1)
    cross = start[..., 0] * end[..., 1] - start[..., 1] * end[..., 0]
    spans = (start[..., 1] > 0) != (end[..., 1] > 0)
    is_to_the_right = spans & ((cross > 0) == (end[..., 1] > start[..., 1]))
    is_on_edge = (np.abs(cross) <= _ON_EDGE) & ((start * end).sum(-1) <= 0)
    return (is_to_the_right.sum(1) % 2 == 1) | is_on_edge.any(1)
