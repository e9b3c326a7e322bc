"""What a network makes of a batch of rooms, before any word is said."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from larc.concepts.fronts import Fronts
from larc.concepts.layout import Layout
from larc.networks.arrays import Tensor
from larc.scene.geometry import Array


@dataclass(frozen=True)
class Encoding:
    """R rooms of N slots."""

    layout: Layout
    appearance: Tensor  # [R, N, features]: the encoder's embedding, then the box's own features
    class_logits: Tensor  # [R, N, nouns + 1]
    guessed_fronts: Fronts
    rival_features: Tensor  # [R, N, features]; objects that are close in these are likelier to be rivals
    qualities: Tensor  # [R, N, qualities]
    middles: Array  # [R, N, 3], the middle of the part of the room round each slot
    pair_logits: Tensor | None = None  # [R, anchors, N, scores], from a network that scores every pair as it encodes

    @cached_property
    def has_color(self) -> list[bool]:
        return [not np.isnan(room).all() for room in self.layout.color]

    @cached_property
    def fronts(self) -> Fronts:
        return self.guessed_fronts.overruled(self.layout.front)

    @cached_property
    def facing(self) -> Tensor:
        return self.fronts.vectors()
