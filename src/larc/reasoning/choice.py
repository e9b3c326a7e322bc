"""How a word chooses among candidates. Every value is a log-probability [rows, N] that an object fits a description."""

from __future__ import annotations

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.functional import logsigmoid

NEVER = -40.0
_RIVALS = 12


class Manner(NamedTuple):
    """How a word chooses among candidates. Each part is [rows, 1]."""

    strictness: Tensor  # how much it matters that the word is true of the object
    sharpness: Tensor  # how small a lead beats a rival
    rivalry: Tensor  # the chance that a better rival rules an object out: 1 for "closest", 0 for "wooden"
    contrast: Tensor  # the chance that the word is only said when there is a worse rival
    slip: Tensor  # the log-chance that the word says nothing of the object


# For a word whose meaning is given, not learned: the best candidate wins.
LITERAL = Manner(*torch.tensor([0.1, 3.0, 0.9999, 0.0, -12.0]))


class Manners(nn.Module):
    def __init__(self, count: int) -> None:
        super().__init__()
        self.shared = nn.Parameter(torch.zeros(len(Manner._fields)))
        self.by_form = nn.Parameter(torch.zeros(2, len(Manner._fields)))
        self.own = nn.Parameter(torch.zeros(count, len(Manner._fields)))

    def forward(self, concepts: Tensor, forms: Tensor | None = None) -> Manner:
        """`forms` [rows, 2] is 1 where the word is a comparative or superlative, and where a viewpoint is given."""
        logits = self.shared + self.own[concepts] + (0 if forms is None else forms @ self.by_form)
        strictness, sharpness, rivalry, contrast, slip = (3 * logits).split(1, -1)
        return Manner(
            2 * strictness.sigmoid(), 8 * (sharpness - 1.5).sigmoid(), 0.9999 * (rivalry + 1).sigmoid(),
            0.9 * contrast.sigmoid(), logsigmoid(slip - 4),
        )  # fmt: skip


def log_odds(log_probability: Tensor, most: float) -> Tensor:
    return log_probability - torch.log1p(-most * log_probability.exp())


def choose(candidates: Tensor, scores: Tensor, manner: Manner, ranks: Tensor, looks: Tensor) -> Tensor:
    """The log-chance that a speaker who means each object would use the word that gave these scores.

    The word should be true of the object, exactly `ranks` - 1 candidates should score higher, and some candidate should
    score lower. Objects whose `looks` [rows, N, features] are alike are more likely to be rivals.
    """
    with torch.no_grad():
        real = candidates > NEVER / 2
        low, high = scores.masked_fill(~real, 1e4).amin(1, True), scores.masked_fill(~real, -1e4).amax(1, True)
        merit = candidates + 2 * real * (scores - low) / (high - low).clamp_min(1e-3)
        rivals = merit.topk(min(_RIVALS, merit.shape[1])).indices
        others = rivals[:, None] != torch.arange(merit.shape[1])[:, None]
    rival_looks = looks.gather(1, rivals[..., None].expand(-1, -1, looks.shape[-1]))
    unlike = looks.square().sum(-1, True) + rival_looks.square().sum(-1)[:, None] - 2 * looks @ rival_looks.mT
    odds = log_odds(candidates.gather(1, rivals), 0.99999)[:, None] + 4 / (1 + unlike.clamp_min(0)) - 2
    is_rival = odds.sigmoid().clamp_max(0.99999) * others
    # Whoever counts objects off sees a clear order, however close the scores.
    counted = (ranks > 1)[:, None]
    sharpened = (
        torch.where(counted, 6 / _spread(scores, candidates), manner.sharpness) if counted.any() else manner.sharpness
    ) * scores
    beaten = is_rival * (sharpened.gather(1, rivals)[:, None] - sharpened[..., None]).sigmoid()
    unbeaten = torch.log1p(-manner.rivalry[..., None] * beaten).sum(-1)
    unrivalled = torch.log1p(-is_rival).sum(-1)
    chance = (
        manner.strictness * logsigmoid(scores)
        + unbeaten
        + torch.log1p(-manner.contrast * (unrivalled - unbeaten).exp())
    )
    if (ranked := (ranks > 1).nonzero()[:, 0]).numel():
        chance = chance.index_put((ranked,), _exactly(beaten[ranked], ranks[ranked] - 1))
    return chance


@torch.no_grad()
def _spread(scores: Tensor, candidates: Tensor) -> Tensor:
    shares = (2 * candidates).softmax(1)
    return (shares * (scores - (shares * scores).sum(1, True)).abs()).sum(1, True) + 0.05


def _exactly(events: Tensor, counts: Tensor) -> Tensor:
    """The log-chance that exactly `counts` [rows] of the independent `events` [rows, N, E] happen."""
    chances = events.new_zeros(*events.shape[:2], int(counts.max()) + 1)
    chances[..., 0] = 1
    for event in events.split(1, -1):
        chances = chances + event * (nn.functional.pad(chances, (1, -1)) - chances)
    return (chances.gather(2, counts[:, None, None].expand(-1, events.shape[1], 1))[..., 0].clamp_min(0) + 1e-6).log()


def narrow(candidates: Tensor, chance: Tensor) -> Tensor:
    """The candidates after a clause. The best keeps its standing, so that the next clause has rivals to compare."""
    narrowed = candidates + chance
    return (narrowed - narrowed.amax(1, True) + candidates.amax(1, True)).clamp(NEVER, 0)


def assume_present(candidates: Tensor) -> Tensor:
    """A speaker names what is there: scale unlikely candidates up until one is expected."""
    real = candidates > NEVER
    return candidates + real * (-candidates.logsumexp(1, True)).clamp(0, -NEVER / 4)
