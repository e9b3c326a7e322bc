"""When a sentence fits several objects."""

from __future__ import annotations

import numpy as np

from larc.answers.results import Results

_TRUE, _AS_TRUE = 0.3, 0.8  # a probability; and a share of that of the best object


def contenders(results: Results, number: int) -> list[int]:
    """The slots that fit a step's description about equally well, best first; none if one stands out."""
    probabilities, best = results.probabilities[number], results.best[number]
    close, conceivable = results.constants.close_contender, results.constants.conceivable_contender
    shares = probabilities / probabilities[best]
    if np.count_nonzero(shares >= conceivable) < 2 and probabilities[best] >= 0.5:
        return []
    fits = shares >= close
    if probabilities[best] < 0.5:  # more likely wrong than right
        fits[np.argsort(-probabilities, kind="stable")[:2]] = True
    plan = results.plan
    clauses = [clause for clause in plan.spine(number) if plan.steps[clause].concepts]
    ranking = (*plan.vocabulary.concepts.distances, "left", "right")
    if clauses and not any(
        plan.steps[clause].predicate.compares or plan.steps[clause].perspective.concept in ranking for clause in clauses
    ):
        # A speaker may prefer one of two stools at the counter, but what is said is true of both.
        truths = results.truths[clauses]
        is_true = (truths >= np.maximum(_AS_TRUE * truths[:, best, None], _TRUE)).all(0)
        noun = results.values[plan.spine(number)[-1]]
        fits |= (shares >= conceivable) & is_true & (noun >= noun[best] + np.log(close))
    slots = np.flatnonzero(fits)
    return slots[np.argsort(-probabilities[slots], kind="stable")].tolist() if len(slots) > 1 else []
