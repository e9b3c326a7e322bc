"""Objects in rooms as things seen: features from a grounding model's own encoder."""

import numpy as np

from larc.model import Model
from larc.scene.geometry import Array, Boxes, Pairs
from larc.scene.scene import Scene

_NEIGHBOURS = 24
_COUNTS = 6  # of things alike that are told apart
_NEXT_TO, _NEAR = 0.4, 2.5  # metres over which a neighbour fades
_CENTRE_WEIGHT = 0.1  # of the distance between centres, beside the gap


def class_columns(model: Model) -> slice:
    """Where an object's own class probabilities are among its features."""
    return slice(model.vocabulary.spare_class)


def object_features(model: Model, scene: Scene) -> Array:
    """[objects, F]: what each is, how it looks, how many like it there are, and what stands next to it and near it."""
    labels, scores, *_ = model.encoded(scene)
    beliefs = scores.nouns.beliefs[0]
    neighbours, distances = neighbours_of(labels.room.layout.boxes[0])
    next_to, near = (
        (beliefs[neighbours] * np.exp(-distances / reach)[..., None]).max(1) for reach in (_NEXT_TO, _NEAR)
    )
    count = (beliefs @ beliefs.sum(0)).clip(1, _COUNTS)
    alike = np.maximum(1 - np.abs(count[:, None] - np.arange(1, _COUNTS + 1)), 0)
    features = np.concatenate([beliefs, scores.encoding.appearance[0], alike, next_to, near], 1, dtype=np.float32)
    return features[labels.room.slots]


def neighbours_of(boxes: Boxes) -> tuple[Array, Array]:
    """Each box's nearest others [N, K], and how far each is. In a small room it is among them, infinitely far."""
    x, y, z = (np.square(along[:, None] - along) for along in boxes.center.T)
    squares = x + y + z
    np.fill_diagonal(squares, np.inf)
    count = min(_NEIGHBOURS, len(boxes))
    nearest = squares.argpartition(count - 1, 1)[:, :count]
    between_centres = np.sqrt(np.take_along_axis(squares, nearest, 1))
    gaps = Pairs.of(boxes[:, None], boxes[nearest]).gap()
    return nearest, (gaps + _CENTRE_WEIGHT * between_centres).astype(np.float32)
