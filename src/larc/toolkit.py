"""What a researcher's own losses, operators and encoders are written with: see docs/research.md."""

from __future__ import annotations

from typing import TYPE_CHECKING

from larc.lazy import lazy_names

if TYPE_CHECKING:
    from larc.concepts.features import CONTEXT_FEATURES as CONTEXT_FEATURES
    from larc.concepts.features import OBJECT_FEATURES as OBJECT_FEATURES
    from larc.concepts.own_encoder import Objects as Objects
    from larc.concepts.scores import ConceptScores as ConceptScores
    from larc.execution.batch import Batch as Batch
    from larc.execution.batch import Outcome as Outcome
    from larc.execution.operators import OPERATORS as OPERATORS
    from larc.learning.own_losses import TrainingBatch as TrainingBatch
    from larc.networks.arrays import namespace as namespace

_HOMES = {
    "CONTEXT_FEATURES": "concepts.features",
    "OBJECT_FEATURES": "concepts.features",
    "Objects": "concepts.own_encoder",
    "ConceptScores": "concepts.scores",
    "Batch": "execution.batch",
    "Outcome": "execution.batch",
    "OPERATORS": "execution.operators",
    "TrainingBatch": "learning.own_losses",
    "namespace": "networks.arrays",
}
__all__ = list(_HOMES)
__getattr__ = lazy_names(globals(), _HOMES)
