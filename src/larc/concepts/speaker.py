"""The speaker model: how each word chooses among the candidates that it might be said of."""

from typing import Literal, NamedTuple

import numpy as np

from larc.concepts.config import Concepts
from larc.networks.arrays import Tensor, like, log_sigmoid, namespace, sigmoid
from larc.networks.weights import Weights, constant

WordClass = Literal["quality", "relation", "ternary", "negation", "count"]


class WordUse(NamedTuple):
    """Each part is [rows, 1]."""

    strictness: Tensor  # how much it matters that the word is true of the object
    sharpness: Tensor  # how small a lead beats a rival
    rivalry: Tensor  # the chance that a better rival rules an object out: 1 for "closest", 0 for "wooden"
    contrast: Tensor  # the chance that the word is only said when there is a worse rival
    slip: Tensor  # the log-chance that the word says nothing of the object

    @classmethod
    def of(cls, rows: Tensor) -> WordUse:
        return cls(rows[:, 0:1], rows[:, 1:2], rows[:, 2:3], rows[:, 3:4], rows[:, 4:5])


_PARTS = len(WordUse._fields)
_GAIN = 3
_OFFSETS = np.array([0, -1.5, 1, 0, -4], np.float32)
_HIGHEST = np.array([2, 8, 0.9999, 0.9], np.float32)  # of all parts but the slip
_FORMS = np.array([[0, 0], [1, 0], [0, 1], [1, 1]], np.float32)  # whether the word compares, and has a viewpoint
# For a word whose meaning is given, not learned: the best candidate wins.
_LITERAL = np.array([[0.1, 3.0, 0.9999, 0.0, -12.0]], np.float32)
LITERAL_ROW = 0
_STORED_AS: dict[WordClass, str] = {
    "quality": "quality_manners",
    "relation": "relation_manners",
    "ternary": "ternary_manners",
    "negation": "negation_manner",
    "count": "count_manner",
}


class _WordClassWeights(NamedTuple):
    shared: Tensor
    by_form: Tensor
    own: Tensor


class Speaker:
    def __init__(self, weights: Weights, concepts: Concepts) -> None:
        words = {"quality": concepts.qualities, "relation": concepts.relations, "ternary": concepts.ternary_relations}
        self.classes: dict[WordClass, _WordClassWeights] = {}
        self._first_rows: dict[WordClass, int] = {}
        rows = len(_LITERAL)
        for name, stored in _STORED_AS.items():
            count = len(words.get(name, ())) + 1
            shapes = {"shared": (_PARTS,), "by_form": (2, _PARTS), "own": (count, _PARTS)}
            parts = ((weights / stored).take(part, shape, constant(0)) for part, shape in shapes.items())
            self.classes[name], self._first_rows[name] = _WordClassWeights(*parts), rows
            rows += count * len(_FORMS)

    def row(self, word_class: WordClass, concept: int = 0, compares: bool = False, is_viewed: bool = False) -> int:
        """Where a word's use is in `table`."""
        return self._first_rows[word_class] + concept * len(_FORMS) + compares + 2 * is_viewed

    def table(self) -> Tensor:
        """[rows, parts of `WordUse`], for every word in every form."""
        by_class = [
            (shared + own[:, None] + like(_FORMS, own) @ by_form).reshape(-1, _PARTS)
            for shared, by_form, own in self.classes.values()
        ]
        xp = namespace(by_class[0])
        logits = _GAIN * xp.concat(by_class) + like(_OFFSETS, by_class[0])
        learned = xp.concat([like(_HIGHEST, logits) * sigmoid(logits[:, :-1]), log_sigmoid(logits[:, -1:])], axis=1)
        return xp.concat([like(_LITERAL, logits), learned])
