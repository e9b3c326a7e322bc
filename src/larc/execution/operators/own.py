"""A researcher's operators, in the place of some of a preset's."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from larc.concepts.parts import name_of
from larc.concepts.scores import ConceptScores
from larc.errors import LarcError
from larc.execution.batch import Batch, Operators, Outcome

OwnOperators = Mapping[str, Callable[[Batch, ConceptScores], Any]]  # each gives an `Outcome`, or only its values


def check_operators(usual: Operators, own: OwnOperators) -> None:
    if not isinstance(own, Mapping) or not all(map(callable, own.values())):
        raise LarcError('operators must map kinds of step to functions, as in {"binary": my_relate}')
    if unknown := [kind for kind in own if kind not in usual.by_kind]:
        raise LarcError(f"operators: {unknown[0]!r} is no kind of step; this preset has {', '.join(usual.by_kind)}")


def overlaid(usual: Operators, own: OwnOperators) -> Operators:
    by_kind = {kind: partial(_run, own[kind]) if kind in own else its for kind, its in usual.by_kind.items()}
    return usual._replace(by_kind=by_kind)


def _run(operator: Callable[[Batch, ConceptScores], Any], batch: Batch, scores: ConceptScores) -> Outcome:
    result = operator(batch, scores)
    outcome = result if isinstance(result, Outcome) else Outcome(result)
    wanted, got = [len(batch.steps), scores.slots], list(getattr(outcome.values, "shape", ()))
    if got != wanted:
        raise LarcError(f"the operator {name_of(operator)} must return [steps, objects], here {wanted}, not {got}")
    return outcome
