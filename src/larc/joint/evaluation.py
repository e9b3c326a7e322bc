"""Scoring any of the joint models."""

from pathlib import Path
from typing import Any

from larc.errors import LarcError
from larc.files import PathLike
from larc.joint.caption_scores import caption_scores
from larc.joint.captioner import Captioner
from larc.joint.grammar import Grammar
from larc.joint.models import load
from larc.joint.pairs import CaptionPairs
from larc.joint.retrieval_scores import retrieval_scores
from larc.joint.space import Space
from larc.joint.tree_scores import tree_scores


def evaluate(
    model: Space | Captioner | Grammar | PathLike, pairs: CaptionPairs, *, trees: PathLike | None = None
) -> dict[str, Any]:
    """A space's recalls and mutual information, a captioner's CIDEr and accuracy, or the scores of a grammar's trees.

    Args:
        model: A joint model, or what `load` takes.
        pairs: The pairs to score on, read with the model's own `encoder`.
        trees: For a grammar, a file of the right trees, in brackets.
    """
    model = model if isinstance(model, Space | Captioner | Grammar) else load(model)
    pairs.require_encoder(model.encoder)
    if isinstance(model, Grammar):
        return tree_scores(model, pairs, Path(trees) if trees else None)
    if trees:
        raise LarcError("trees are for scoring a grammar, and this model is not one")
    if isinstance(model, Captioner):
        return caption_scores(model, pairs)
    things, texts = model.embed_features(pairs.features), model.embed_texts(pairs.captions)
    return retrieval_scores(things, texts, pairs.owners, model.scale)
