"""What a pretrained image-text model made of each object's pictures."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np

from larc.errors import LarcError
from larc.scene.geometry import Array
from larc.scene.objects import ObjectId
from larc.scene.records import plain_fields

_DECIMALS = 4
_WIDEST = 8_192


@dataclass(frozen=True, eq=False)
class Embeddings:
    model: str  # its name on the hub, or its folder
    vectors: Mapping[str, Array]  # of unit length, by each object's id; one that was not seen has none
    source: Literal["photos", "renders"] = "photos"  # renders of a scan's points show much less
    is_used: bool = False  # only `look` turns them on, as their words need the model

    @classmethod
    def read(cls, fields: Mapping[str, Any], ids: Iterable[ObjectId]) -> Embeddings | None:
        """From a scene's `embedding_model`, and its objects' `embedding`."""
        if not isinstance(model := fields.get("embedding_model"), str):
            return None
        vectors: dict[str, Array] = {}
        for object_id, record in zip(ids, fields["objects"], strict=True):
            if (values := plain_fields(record).get("embedding")) is not None:
                vectors[str(object_id)] = _unit(values, object_id)
        if len(widths := {len(vector) for vector in vectors.values()}) > 1:
            raise LarcError(f"the embeddings differ in length: {min(widths)} and {max(widths)}")
        are_of_renders = fields.get("embedding_source") == "renders"
        return cls(model, vectors, "renders" if are_of_renders else "photos") if vectors else None

    def only_of(self, ids: Iterable[ObjectId]) -> Embeddings | None:
        """An id that is gone may come back as another object."""
        vectors = {key: self.vectors[key] for key in map(str, ids) if key in self.vectors}
        return replace(self, vectors=vectors) if vectors else None

    def added_to(self, fields: dict[str, Any]) -> dict[str, Any]:
        """A scene's fields, with those that `read` takes."""
        objects = [item | self._of(str(item["id"])) for item in fields["objects"]]
        return fields | {"embedding_model": self.model, "embedding_source": self.source, "objects": objects}

    def _of(self, object_id: str) -> dict[str, list[float]]:
        vector = self.vectors.get(object_id)
        return {} if vector is None else {"embedding": vector.astype(float).round(_DECIMALS).tolist()}


def _unit(values: Any, object_id: ObjectId) -> Array:
    try:
        vector = np.array(values, float)
    except TypeError, ValueError, OverflowError:
        vector = np.zeros(0)
    if vector.ndim != 1 or len(vector) > _WIDEST or not 0 < np.abs(vector).max(initial=0) < np.finfo(np.float32).max:
        raise LarcError(f"object {object_id}: embedding must be a list of finite numbers, not all 0")
    return (vector / np.linalg.norm(vector)).astype(np.float32)
