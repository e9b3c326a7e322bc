"""Scores for captions and answers, each beside the same model given the wrong things."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np

from larc.joint.captioner import Captioner
from larc.joint.pairs import CaptionPairs

_LENGTH_SPREAD = 6.0


def cider(captions: Sequence[str], references: Sequence[Sequence[str]]) -> float:
    """CIDEr-D (Vedantam et al. 2015), with the references as the corpus."""

    def grams(text: str, size: int) -> Counter[tuple[str, ...]]:
        return Counter(zip(*(_words(text)[start:] for start in range(size)), strict=False))

    total = 0.0
    for size in range(1, 5):
        counted = [[grams(text, size) for text in texts] for texts in references]
        things_with = Counter(gram for counts in counted for gram in set().union(*counts))
        for caption, texts, counts in zip(captions, references, counted, strict=True):
            said, *others = (
                {gram: count * math.log(len(references) / max(things_with[gram], 1)) for gram, count in its.items()}
                for its in (grams(caption, size), *counts)
            )
            for text, other in zip(texts, others, strict=True):
                shared = sum(min(weight, other[gram]) * other[gram] for gram, weight in said.items() if gram in other)
                cosine = shared / (math.hypot(*said.values()) * math.hypot(*other.values()) or 1)
                longer_by = len(_words(caption)) - len(_words(text))
                total += cosine * math.exp(-((longer_by / _LENGTH_SPREAD) ** 2) / 2) / len(texts)
    return 10 * total / 4 / len(captions)


def caption_scores(captioner: Captioner, pairs: CaptionPairs) -> dict[str, Any]:
    """CIDEr over the plain captions, and exact matches over the questions."""
    scores: dict[str, Any] = {}
    is_asked = np.array([bool(question) for question in pairs.questions])
    if not is_asked.all():
        plain = pairs.only(np.flatnonzero(~is_asked))
        said = captioner.replies(captioner.visual_tokens(plain.features, plain.tokens), [""] * len(plain.tokens))
        references = [[plain.captions[row] for row in rows] for rows in plain.rows_by_thing()]
        wrong = [said[thing] for thing in _others(len(said))]
        scores["captions"] = {
            "things": len(said),
            "cider": cider(said, references),
            "wrong_things": cider(wrong, references),
        }
    if is_asked.any():
        asked = pairs.only(np.flatnonzero(is_asked))
        tokens, scores["questions"] = captioner.visual_tokens(asked.features, asked.tokens), {"rows": len(asked.owners)}
        for name, things in (
            ("accuracy", asked.owners),
            ("wrong_things", np.array(_others(len(tokens)))[asked.owners]),
        ):
            said = captioner.replies([tokens[thing] for thing in things], asked.questions)
            right = [_words(reply) == _words(answer) for reply, answer in zip(said, asked.captions, strict=True)]
            scores["questions"][name] = float(np.mean(right))
    return scores


def _others(count: int) -> list[int]:
    """For each thing, one far from it in the file, where a rescan of the same room would not be."""
    return np.roll(np.arange(count), count // 2).tolist()


def _words(text: str) -> list[str]:
    return re.findall(r"\w+", text.lower())
