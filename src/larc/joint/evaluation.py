"""Scoring any of the joint models."""

from __future__ import annotations

from typing import Any

from larc.files import PathLike
from larc.joint.caption_scores import caption_scores
from larc.joint.captioner import Captioner
from larc.joint.grammar import Grammar
from larc.joint.models import load
from larc.joint.pairs import CaptionPairs
from larc.joint.retrieval_scores import retrieval_scores
from larc.joint.space import Space


def evaluate(model: Space | Captioner | Grammar | PathLike, pairs: CaptionPairs) -> dict[str, Any]:
    """A space's recalls and mutual information, a captioner's CIDEr and accuracy, or a grammar's concreteness.

    Args:
        model: A joint model, or what `load` takes.
        pairs: The pairs to score on, read with the model's own `encoder`.
    """
    model = model if isinstance(model, Space | Captioner | Grammar) else load(model)
    pairs.require_encoder(model.encoder)
    if isinstance(model, Captioner):
        return caption_scores(model, pairs)
    if isinstance(model, Grammar):
        return {"texts": len(pairs.captions), "word_concreteness": model.word_concreteness(pairs)}
    things, texts = model.embed_features(pairs.features), model.embed_texts(pairs.captions)
    return retrieval_scores(things, texts, pairs.owners, model.scale)
