"""The lecture's three losses, on cosines [..., B, B] of things (rows) and texts (columns), matched on the diagonal.

`others` [B, B] is true where a thing and a text do not belong together.
"""

import torch
from torch import Tensor

MARGIN = 0.2


def violations(cosines: Tensor, others: Tensor, margin: float = MARGIN) -> Tensor:
    """[2, ..., B, B]: for each pair, the margin less its lead over each other text; and over each other thing."""
    matched = cosines.diagonal(dim1=-2, dim2=-1)[..., None]
    return torch.stack([(margin - matched + cosines) * others, (margin - matched + cosines.mT) * others.mT])


def triplet_loss(cosines: Tensor, others: Tensor) -> Tensor:
    return violations(cosines, others).relu().sum((0, -1)).mean()


def hardest_loss(cosines: Tensor, others: Tensor) -> Tensor:
    """VSE++"""
    return violations(cosines, others).relu().amax(-1).sum(0).mean()


def contrastive_loss(logits: Tensor, others: Tensor) -> Tensor:
    """-log P(text | thing) - log P(thing | text)"""
    logits = logits.masked_fill(~others & ~torch.eye(len(logits), dtype=torch.bool, device=logits.device), -torch.inf)
    return -(logits.log_softmax(1).diagonal() + logits.log_softmax(0).diagonal()).mean()
