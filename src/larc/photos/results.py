"""One run of the executor on a photo."""

import numpy as np

from larc.answers.results import Results
from larc.language.program.nodes import Relate
from larc.photos import plane
from larc.photos.checker import PhotoChecker, between_each_pair
from larc.photos.facts import PhotoFacts
from larc.truth.degrees import FALSE

_NEARER_FIRST = 0.01  # of anchors that fit equally well


class PhotoResults(Results):
    facts: PhotoFacts
    checker = PhotoChecker

    def _anchor_by_geometry(self, clause: int, slot: int) -> list[int]:
        """The anchors of which a relation is truest."""
        step, facts, here = self.plan.steps[clause], self.facts, np.array([slot])
        if not isinstance(step.program, Relate) or self.own[clause].truth is None:
            return []
        first = np.where(facts.slots == slot, 0, self.truth[step.inputs[1]])
        if step.has_two_anchors:
            ones, others, holds = between_each_pair(facts, first, self.truth[step.inputs[2]], here)
            best = np.unravel_index(holds.argmax(), holds.shape) if holds.size else ()
            return [int(anchors[place]) for anchors, place in zip((ones, others), best, strict=False)]
        if not (anchors := np.flatnonzero(first >= FALSE)).size:
            return []
        name = step.perspective.concept
        holds = facts.degree(name, anchors, here)[:, 0] if name in plane.RELATIONS else np.ones(len(anchors))
        return [int(anchors[(first[anchors] * holds - _NEARER_FIRST * facts.gaps(anchors, here)[:, 0]).argmax()])]
