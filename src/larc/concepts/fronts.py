"""Which way things face."""

from dataclasses import dataclass

import numpy as np

from larc.concepts.features import FACE_FEATURES, QUARTER_TURNS, Features
from larc.networks.arrays import Tensor, like, namespace, softmax, total
from larc.networks.layers import MLP, Linear
from larc.networks.weights import Weights
from larc.scene.geometry import Array

_FACE_WIDTH, _HIDDEN_WIDTH = 16, 48
_FIRST_SIDE = np.array([1, 0, 0, 0], np.float32)


@dataclass(frozen=True)
class Fronts:
    """For each thing, one of four directions a quarter turn apart."""

    direction: Array  # [...], the first of the four, in radians
    belief: Tensor  # [..., 4]
    guessed: Array  # [...], false where the front was given

    def __getitem__(self, index: tuple[Array, ...]) -> Fronts:
        return Fronts(self.direction[index], self.belief[index], self.guessed[index])

    def overruled(self, direction: Array) -> Fronts:
        """These fronts, with `direction` in their place wherever it is not NaN."""
        known, belief = ~np.isnan(direction), self.belief
        if not known.any():
            return self
        belief = namespace(belief).where(like(known[..., None], belief), like(_FIRST_SIDE, belief), belief)
        return Fronts(np.where(known, direction, self.direction).astype(np.float32), belief, self.guessed & ~known)

    def vectors(self) -> Tensor:
        """The expected direction [..., 2]; the less sure, the shorter."""
        angles = self.direction[..., None] + QUARTER_TURNS
        sides = np.stack([np.cos(angles), np.sin(angles)], -1)
        return (self.belief[..., None, :] @ like(sides, self.belief))[..., 0, :]


class FrontGuesser:
    def __init__(self, weights: Weights, width: int) -> None:
        self.context = Linear(weights / "face_context", width, 2 * _FACE_WIDTH)
        self.score = MLP(weights / "front", FACE_FEATURES + 2 * _FACE_WIDTH, _HIDDEN_WIDTH, 1)

    def __call__(self, features: Features, embeddings: Tensor) -> Fronts:
        """From each side's own features, its object's embedding [R, N, width], and those of what stands before it."""
        xp, context = namespace(embeddings), self.context(embeddings)
        faces, neighbours = like(features.faces, embeddings), like(features.face_neighbours, embeddings)
        before = (neighbours @ context[:, None, :, _FACE_WIDTH:]) / (1 + total(neighbours))
        own = xp.broadcast_to(context[:, :, None, :_FACE_WIDTH], before.shape)
        learned = self.score(xp.concat([faces, own, before], axis=-1))[..., 0]
        # Answers alone cannot tell a front from a back with left and right swapped. This settles it: things face the
        # open room with their broad side.
        open_room = faces[..., 0] - faces[..., 1] + faces[..., 3]
        direction = features.face_directions[..., 0]
        return Fronts(direction, softmax(2 * learned + open_room), np.ones(direction.shape, bool))
