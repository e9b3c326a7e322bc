"""Objects in rooms as things seen: features from a grounding model's own encoder."""

from __future__ import annotations

import numpy as np
import torch
from torch import Tensor

from larc.model import Model
from larc.scene.geometry import Pairs
from larc.scene.scene import Scene

_NEIGHBOURS = 24
_COUNTS = 6


def class_columns(model: Model) -> slice:
    """Where an object's own class probabilities are among its features."""
    return slice(model.vocabulary.spare_class)


@torch.no_grad()
def object_features(model: Model, scene: Scene) -> Tensor:
    """[objects, F]: what each is, how it looks, how many like it there are, and what stands next to it and near it."""
    labels, scores = model.encoded(scene)
    boxes, beliefs = labels.room.layout.boxes[0], torch.from_numpy(scores.nouns.beliefs[0])
    centers = torch.from_numpy(boxes.center)
    nearby = torch.cdist(centers, centers).fill_diagonal_(torch.inf).topk(min(_NEIGHBOURS, len(boxes)), largest=False)
    gaps = torch.from_numpy(Pairs.of(boxes[:, None], boxes[nearby.indices.numpy()]).gap().astype(np.float32))
    gaps = (gaps + 0.1 * nearby.values)[..., None]
    next_to, near = ((beliefs[nearby.indices] * (-gaps / reach).exp()).amax(1) for reach in (0.4, 2.5))
    alike = (1 - ((beliefs @ beliefs.sum(0))[:, None].clamp(1, _COUNTS) - torch.arange(1, _COUNTS + 1)).abs()).relu()
    return torch.cat([beliefs, torch.from_numpy(scores.encoding.appearance[0]), alike, next_to, near], 1)[
        labels.room.slots
    ]
