"""What the network may see of rooms: boxes, colours and features, as padded arrays. No ids and no labels."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property

import numpy as np

from larc.errors import LarcError
from larc.scene.geometry import Array, Boxes, Pairs


@dataclass(frozen=True)
class Layout:
    """R rooms of at most N objects. NaN marks what a scene does not give."""

    center: Array  # [R, N, 3]
    size: Array  # [R, N, 3]
    yaw: Array  # [R, N]
    color: Array  # [R, N, 3], from 0 to 1
    lean: Array  # [R, N, 3], from the centre to the centroid
    front: Array  # [R, N], radians
    objectness: Array  # [R, N], from a detector
    present: Array  # [R, N], False in the padding
    features: Array  # [R, N, F], the user's own; F is 0 if no object has any

    @cached_property
    def boxes(self) -> Boxes:
        return Boxes(self.center, self.size, self.yaw)

    @cached_property
    def pairs(self) -> Pairs:
        """Every box against every other [R, N, N]. Only for small rooms."""
        return Pairs.of(self.boxes[:, :, None], self.boxes[:, None])

    @property
    def has_detections(self) -> bool:
        return not np.isnan(self.objectness).all()

    def select(self, objects: Array) -> Layout:
        return Layout(*(getattr(self, field.name)[:, objects] for field in fields(self)))

    def without_fronts(self, rooms: Array | bool = True) -> Layout:
        """`rooms` [R, 1] says which lose them."""
        return replace(self, front=np.where(rooms, np.float32("nan"), self.front))

    def features_of_length(self, length: int) -> Array:
        """`features`, also for rooms that have none."""
        if self.features.shape[-1] == length:
            return self.features
        if self.features.size:
            raise LarcError(f"the objects have {self.features.shape[-1]} features each, but the model takes {length}")
        return np.full((*self.present.shape, length), np.nan, np.float32)

    @classmethod
    def stack(cls, layouts: Sequence[Layout]) -> Layout:
        """Several single rooms as one batch. The padding repeats each room's first object, so it is never NaN."""
        if length := max(layout.features.shape[-1] for layout in layouts):
            layouts = [replace(layout, features=layout.features_of_length(length)) for layout in layouts]
        counts = np.array([layout.present.shape[1] for layout in layouts])
        places = np.arange(counts.max())
        present = places < counts[:, None]
        rows = (counts.cumsum() - counts)[:, None] + places * present
        parts = {
            field.name: np.concatenate([getattr(layout, field.name)[0] for layout in layouts])[rows]
            for field in fields(cls)
        }
        return cls(**parts | {"present": present})
