"""A batch of rooms once it has been encoded."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import torch
from torch import Tensor

from larc.reasoning.frames import Fronts
from larc.reasoning.labels import Labels
from larc.reasoning.layout import Layout
from larc.reasoning.pair_table import PairTable
from larc.reasoning.vocabulary import Vocabulary
from larc.scene.geometry import Array

_LIKENESS = 4.0


@dataclass(frozen=True)
class Encoding:
    """R rooms of N slots, ready for any number of programs."""

    layout: Layout
    labels: Sequence[Labels | None]
    appearance: Tensor  # [R, N, features]: the encoder's embedding, then the box's own features
    class_logits: Tensor  # [R, N, nouns + 1]
    guessed_fronts: Fronts
    looks: Tensor  # [R, N, features]
    qualities: Tensor  # [R, N, qualities]
    middles: Array  # [R, N, 3], the middle of the part of the room round each slot
    noun_weights: Tensor  # [nouns + 1, width]
    taught_nouns: Callable[[Tensor], Tensor] | None  # from `traits` to their logits
    pairs: PairTable | None = None  # with the paper's encoders
    plain_relations: Callable[[], Tensor] | None = None  # `Network.relate_all`, worked out once for a small room

    @cached_property
    def beliefs(self) -> Tensor:
        """The probabilities [R, N, nouns + 1] of the competing classes, in the light of any labels."""
        beliefs = self._if_mislabelled.detach().clone()
        for room, labels in enumerate(self.labels):
            if labels:
                labels.revise(beliefs[room].numpy(), self.trust[room])
        return beliefs

    @property
    def traits(self) -> Tensor:
        return torch.cat([self.appearance, self.beliefs], -1)

    @cached_property
    def noun_logits(self) -> Tensor:
        """[R, N, classes], with the taught nouns."""
        if self.taught_nouns is None:
            return self.class_logits
        return torch.cat([self.class_logits, self.taught_nouns(self.traits)], -1)

    @cached_property
    def classes(self) -> Tensor:
        taught = self.noun_logits[..., self.class_logits.shape[-1] :]
        return torch.cat([self._if_mislabelled, taught.sigmoid()], -1)

    def seen_as(self, nouns: list[str], room: Array, vocabulary: Vocabulary) -> Tensor:
        """The encoder's probability [nouns, N] that each noun names each slot of its own `room`."""
        columns = {noun: column for column, noun in enumerate(dict.fromkeys(nouns))}
        shares = torch.from_numpy(vocabulary.share_table([*columns]))
        return (self.classes @ shares.T).clamp_max(1)[room, :, np.array([columns[noun] for noun in nouns], int)]

    @cached_property
    def has_color(self) -> list[bool]:
        return [not np.isnan(room).all() for room in self.layout.color]

    @cached_property
    def fronts(self) -> Fronts:
        return self.guessed_fronts.told(self.layout.front)

    @cached_property
    def facing(self) -> Tensor:
        return self.fronts.vectors()

    @cached_property
    def trust(self) -> list[Array]:
        classes = self._competing.detach().numpy()
        rooms = zip(self.labels, classes, self._confusions, strict=True)
        return [labels.trust(room, confusions) if labels else np.empty(0) for labels, room, confusions in rooms]

    @cached_property
    def _confusions(self) -> list[Array | None]:
        return [
            labels.confusions_of(self._likeness) if labels and labels.are_scored else None for labels in self.labels
        ]

    @cached_property
    def _likeness(self) -> Array:
        """Any classifier is taken to confuse the classes that this one finds alike."""
        directions = torch.nn.functional.normalize(self.noun_weights - self.noun_weights.mean(0)).detach()
        likeness = (_LIKENESS * (directions @ directions.T).clamp_max(0.6)).exp()
        return (likeness / likeness.mean(1, True)).numpy()

    @cached_property
    def _if_mislabelled(self) -> Tensor:
        """Even a wrong label says what an object looks like."""
        if all(confusions is None for confusions in self._confusions):
            return self._competing
        weights = torch.ones_like(self._competing)
        for room, confusions in enumerate(self._confusions):
            if confusions is not None:
                weights[room, : len(confusions)] = torch.from_numpy(confusions)
        return torch.nn.functional.normalize(self._competing * weights, p=1, dim=-1)

    @cached_property
    def _competing(self) -> Tensor:
        return self.class_logits.softmax(-1)
