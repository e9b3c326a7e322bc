"""An answer with the numbers behind it, by which one room's objects can be set against another's."""

from typing import NamedTuple

from larc.answers.answer import Answer
from larc.answers.results import Results
from larc.language.program.conditions import Quantified
from larc.scene.geometry import Array
from larc.scene.scene import ObjectId


class Findings(NamedTuple):
    """Each list or array has an entry for each object, or for each set of twins."""

    answer: Answer
    ids: list[ObjectId]
    probabilities: Array  # of being the one meant, within the room
    truths: Array  # how far all that could be checked holds
    log_chances: Array  # that every word holds, as the model has learned the words
    is_about_a_kind: bool  # "a chair" or "the chairs", which is as true of one as of another

    @classmethod
    def of(cls, answer: Answer, results: Results) -> Findings:
        step = answer._steps[-1]
        log_chances = results.evidence(results.plan.add(0, step.program))
        return cls(
            answer, step.ids, answer._probabilities, step.truth, log_chances, isinstance(step.program, Quantified)
        )
