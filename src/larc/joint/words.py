"""Captions as word ids, for the methods that learn their own words."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np

from larc.scene.geometry import Array

PADDING, UNKNOWN = 0, 1
RESERVED_IDS = 2
_MOST_WORDS = 20_000


def split_words(text: str) -> list[str]:
    return re.findall(r"\w+|[^\w\s]", text.lower())


def common_words(captions: Sequence[str]) -> list[str]:
    counts = Counter(word for caption in captions for word in split_words(caption))
    least = 1 + (len(captions) > 1_000) + (len(captions) > 10_000)
    return [word for word, count in counts.most_common(_MOST_WORDS) if count >= least]


class WordIds:
    def __init__(self, words: Sequence[str]) -> None:
        self._numbers = {word: number for number, word in enumerate(words, RESERVED_IDS)}

    def __call__(self, sentences: Iterable[Sequence[str]], most: int | None = None) -> Array:
        """[sentences, words], padded."""
        rows = [[self._numbers.get(word, UNKNOWN) for word in words[:most]] for words in sentences]
        numbers = np.full((len(rows), max(map(len, rows))), PADDING)
        for padded, row in zip(numbers, rows, strict=True):
            padded[: len(row)] = row
        return numbers


def trimmed(numbers: Array) -> Array:
    return numbers[:, : int((numbers != PADDING).sum(1).max())]
