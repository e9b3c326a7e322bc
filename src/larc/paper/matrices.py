"""The learned relation matrices: how far they keep the rules, and the paper's Figure 3."""

import io
from typing import Any

import numpy as np
import torch

from larc.concepts.room import Room
from larc.execution.operators import OPERATORS
from larc.learning.regularisers import exclusivity_loss, symmetry_loss
from larc.model import Model
from larc.scene.scene import Scene

_ROOMS = 60
_DRAWN = ("near", "far", "below", "above")
_DRAWN_OBJECTS = 20


def matrix_figures(model: Model, scenes: list[Scene]) -> dict[str, Any]:
    """Each error is the paper's loss for one entry. Its share is against what shuffled entries would give."""
    names, rules = model.vocabulary.concepts.relations, model.vocabulary.rules
    random, totals = torch.Generator().manual_seed(0), {"symmetry": np.zeros(3), "exclusivity": np.zeros(3)}
    for scene in scenes[:_ROOMS]:
        prob = _matrices(model, scene)
        apart = ~torch.eye(prob.shape[-1], dtype=torch.bool)
        shuffled = prob.clone()
        shuffled[:, apart] = prob[:, apart][:, torch.randperm(int(apart.sum()), generator=random)]
        for name, loss, listed in (
            ("symmetry", symmetry_loss, rules.symmetric),
            ("exclusivity", exclusivity_loss, rules.exclusive),
        ):
            chosen = [index for index, relation in enumerate(names) if relation in listed]
            totals[name] += [float(loss(prob[chosen])), float(loss(shuffled[chosen])), len(chosen) * int(apart.sum())]
    figures: dict[str, Any] = {}
    for name, (error, by_chance, entries) in totals.items():
        figures |= {name: error / max(entries, 1), f"{name} share": error / max(by_chance, 1e-12)}
    example = _matrices(model, min(scenes, key=lambda scene: abs(len(scene) - _DRAWN_OBJECTS))).double()
    return figures | {
        "matrices": {name: example[names.index(name)].round(decimals=2).tolist() for name in _DRAWN if name in names}
    }


def _matrices(model: Model, scene: Scene) -> torch.Tensor:
    """[relations, object, anchor]"""
    room, network = Room(scene.without_labels()), model.network
    logits = torch.tensor(network.relate_all(network.encode_room(room, None))[0])
    return OPERATORS[model.config.shape.operators].as_matrices(logits.permute(2, 1, 0))


def heat_maps(by_preset: dict[str, dict[str, list[list[float]]]]) -> bytes:
    """A PNG with a row for each preset and a column for each relation."""
    from matplotlib.figure import Figure

    figure = Figure((10.5, 2.3 * len(by_preset)), dpi=90, layout="constrained")
    grid = figure.subplots(len(by_preset), len(_DRAWN), squeeze=False)
    for row, (preset, matrices) in zip(grid, by_preset.items(), strict=True):
        for axes, relation in zip(row, _DRAWN, strict=True):
            axes.set(xticks=[], yticks=[], title=f"{preset}: {relation}")
            if relation in matrices:
                matrix = np.array(matrices[relation])
                np.fill_diagonal(matrix, np.nan)
                figure.colorbar(axes.imshow(matrix), shrink=0.8)
    figure.supxlabel("anchor")
    figure.supylabel("object")
    content = io.BytesIO()
    figure.savefig(content, format="png")
    return content.getvalue()
