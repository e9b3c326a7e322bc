"""How well a joint space finds things from captions, and captions from things."""

import math
from typing import Any

import numpy as np
import torch

from larc.joint.losses import contrastive_loss
from larc.scene.geometry import Array

_AT_ONCE = 1_024
_BOUND_BATCH = 2_048


def recalls(ranks: Array) -> dict[str, float]:
    return {f"R@{k}": float((ranks <= k).mean()) for k in (1, 5, 10)} | {"median_rank": float(np.median(ranks))}


def retrieval_scores(things: Array, texts: Array, owners: Array, scale: float) -> dict[str, Any]:
    """A thing is found if any of its captions is. Ties count against."""
    of_things, of_texts = [], []
    for rows in _batches(np.arange(len(texts))):
        cosines = texts[rows] @ things.T
        of_things.append((cosines >= np.take_along_axis(cosines, owners[rows, None], 1)).sum(1))
    for rows in _batches(np.unique(owners)):
        cosines, is_own = things[rows] @ texts.T, owners == rows[:, None]
        best_own = cosines.max(1, keepdims=True, where=is_own, initial=-np.inf)
        of_texts.append(1 + ((cosines >= best_own) & ~is_own).sum(1))
    bound, most = information_bound(things, texts, owners, scale)
    return {
        "things": len(things),
        "texts": len(texts),
        "text_to_thing": recalls(np.concatenate(of_things)),
        "thing_to_text": recalls(np.concatenate(of_texts)),
        "mutual_information_bits": bound,
        "most_measurable_bits": most,
    }


def information_bound(things: Array, texts: Array, owners: Array, scale: float) -> tuple[float, float]:
    """I(text; thing) >= log N - the contrastive loss, for N pairs of different things; and log N. Both in bits."""
    random, losses = np.random.default_rng(0), []
    for _ in range(5):
        order = random.permutation(len(owners))
        rows = random.permutation(order[np.unique(owners[order], return_index=True)[1]])[:_BOUND_BATCH]
        logits = torch.from_numpy(scale * things[owners[rows]] @ texts[rows].T)
        losses.append(float(contrastive_loss(logits, ~torch.eye(len(rows), dtype=torch.bool))) / 2)
    return math.log2(len(rows)) - float(np.mean(losses)) / math.log(2), math.log2(len(rows))


def _batches(rows: Array) -> list[Array]:
    return np.split(rows, range(_AT_ONCE, len(rows), _AT_ONCE))
