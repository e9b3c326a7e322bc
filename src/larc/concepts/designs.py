"""The designs of network, by the name that a config gives."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING

from larc.concepts.config import ModelConfig
from larc.concepts.geometric_network import GeometricNetwork
from larc.concepts.network import Network
from larc.concepts.paper_network import PaperNetwork, PaperNetworkWithBoxes
from larc.concepts.parts import NO_PARTS, Parts
from larc.networks.weights import build_from
from larc.scene.geometry import Array

if TYPE_CHECKING:
    import torch

DESIGNS: dict[str, type[Network]] = {
    "geometric": GeometricNetwork,
    "paper": PaperNetwork,
    "paper_with_boxes": PaperNetworkWithBoxes,
}


def frozen_network(
    config: ModelConfig, arrays: Mapping[str, Array], device: torch.device | None = None, parts: Parts = NO_PARTS
) -> Network:
    """The network that answers with these weights."""
    return build_from(
        lambda weights: DESIGNS[config.shape.encoders](weights, config, device=device, parts=parts), arrays
    )
