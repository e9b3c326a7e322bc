"""Learning from (thing seen, caption) pairs: joint spaces, retrieval, captions, questions and grounded grammar."""

from __future__ import annotations

from typing import TYPE_CHECKING

from larc.lazy import lazy_names

if TYPE_CHECKING:
    from larc.joint.captioner import Captioner as Captioner
    from larc.joint.captioner_training import train_captioner as train_captioner
    from larc.joint.evaluation import evaluate as evaluate
    from larc.joint.grammar import Grammar as Grammar
    from larc.joint.grammar_training import train_grammar as train_grammar
    from larc.joint.index import Index as Index
    from larc.joint.instructions import generate_instructions as generate_instructions
    from larc.joint.models import load as load
    from larc.joint.pairs import Pairs as Pairs
    from larc.joint.pairs import read_pairs as read_pairs
    from larc.joint.space import Space as Space
    from larc.joint.space_training import train_space as train_space

_HOMES = {
    "Captioner": "joint.captioner",
    "Grammar": "joint.grammar",
    "Index": "joint.index",
    "Pairs": "joint.pairs",
    "Space": "joint.space",
    "evaluate": "joint.evaluation",
    "generate_instructions": "joint.instructions",
    "load": "joint.models",
    "read_pairs": "joint.pairs",
    "train_captioner": "joint.captioner_training",
    "train_grammar": "joint.grammar_training",
    "train_space": "joint.space_training",
}
__all__ = list(_HOMES)
__getattr__ = lazy_names(globals(), _HOMES)
