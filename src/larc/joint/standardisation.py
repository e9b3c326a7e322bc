"""`Standardisation` for the networks that are torch's own modules."""

import torch
from torch import Tensor, nn

from larc.joint.space_network import Standardisation
from larc.networks.weights import Weights
from larc.scene.geometry import Array


class StandardisationModule(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.mean, self.scale = nn.Buffer(torch.zeros(width)), nn.Buffer(torch.ones(width))

    def fit(self, features: Array) -> None:
        self._layer().fit(features)

    def forward(self, features: Array | Tensor) -> Tensor:
        return self._layer()(features)

    def _layer(self) -> Standardisation:
        return Standardisation(Weights(dict(self.named_buffers())), len(self.mean))
