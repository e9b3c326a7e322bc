"""How well a grammar's trees agree with known constituents, beside trees that took no learning."""

import random
import re
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

from larc.errors import LarcError
from larc.files import at, read_text
from larc.joint.grammar import Grammar, merged_spans
from larc.joint.pairs import CaptionPairs
from larc.joint.words import split_words
from larc.language.english.parser import read

Spans = set[tuple[int, int]]  # the first word, and the one after the last

_WORDS_SHOWN = 10  # at each end of the scale of concreteness
_MOST_WORDS = 1_000  # in a tree
_BRACKET_OR_TOKEN = re.compile(r"[()]|[^\s()]+")
_ESCAPED = {"-LRB-": "(", "-RRB-": ")"}


class Bracketed(NamedTuple):
    words: list[str]
    spans: Spans


def tree_scores(grammar: Grammar, pairs: CaptionPairs, trees: Path | None) -> dict[str, Any]:
    """The recall of the captions' noun phrases, the F1 against any given trees, and the extremes of concreteness."""
    scores: dict[str, Any] = {"texts": len(pairs.captions)}
    scores["noun_phrases"] = _agreement(grammar, [*map(noun_phrases, pairs.captions)], with_f1=False)
    if trees:
        scores["given_trees"] = _agreement(grammar, read_trees(trees), with_f1=True)
    ranked = list(grammar.word_concreteness(pairs).items())
    return scores | {"word_concreteness": dict(ranked[:_WORDS_SHOWN] + ranked[-_WORDS_SHOWN:])}


def noun_phrases(caption: str) -> Bracketed:
    """As larc's own English parser finds them, which owes nothing to the grammar."""
    try:
        places = [span for referent in read(caption).referents for span in referent.spans]
    except LarcError:
        places = []
    spans = {(len(split_words(caption[:start])), len(split_words(caption[:end]))) for start, end in places}
    return Bracketed(split_words(caption), spans)


def read_trees(path: Path) -> list[Bracketed]:
    """Trees in brackets: as the Penn Treebank writes them, or without labels, as `larc joint tree` does."""
    with at(path):
        tokens = _BRACKET_OR_TOKEN.findall(read_text(path))
        opening = [token for before, token in pairwise(tokens) if before == "(" and token not in "()"]
        has_labels = any(map(str.isupper, opening)) and not any(letter.islower() for letter in "".join(opening))
        if not (trees := list(_trees(tokens, has_labels))):
            raise LarcError("the file holds no tree in brackets, such as ((a dog) runs)")
    return trees


def _trees(tokens: list[str], has_labels: bool) -> Iterator[Bracketed]:
    tree, starts, label, number = Bracketed([], set()), list[int](), "", 1
    for before, token in zip(["", *tokens], tokens, strict=False):
        if token == "(":
            starts.append(len(tree.words))
        elif not starts:
            raise LarcError(f"tree {number}: {token!r:.30} is outside any brackets")
        elif token == ")":
            tree.spans.add((starts.pop(), len(tree.words)))
        elif has_labels and before == "(":
            label = token
        elif label != "-NONE-":  # a treebank's traces are not words
            tree.words.extend(split_words(_ESCAPED.get(token, token)))
        if len(tree.words) > _MOST_WORDS:
            raise LarcError(f"tree {number} is over the limit of {_MOST_WORDS:,} words")
        if not starts:
            yield tree
            tree, number = Bracketed([], set()), number + 1
    if starts:
        raise LarcError(f"tree {number}: a bracket is never closed")


def _agreement(grammar: Grammar, known: list[Bracketed], with_f1: bool) -> dict[str, Any]:
    """Over all the sentences together. Single words and whole sentences are in every tree, and do not count."""

    def telling(spans: Any, words: list[str]) -> Spans:
        return {(start, end) for start, end in spans if 1 < end - start < len(words)}

    sentences = [its.words for its in known if its.words]
    wanted = [telling(its.spans, its.words) for its in known if its.words]
    if not (count := sum(map(len, wanted))):
        return {"spans": 0}
    choices = {
        "left_branching": lambda _: 0,
        "right_branching": lambda gaps: gaps - 1,
        "random": random.Random(0).randrange,
    }
    trees = {"grammar": [tree.spans for tree in grammar.parse_words(sentences)]} | {
        name: [merged_spans(len(words), [*map(choose, range(len(words) - 1, 0, -1))]) for words in sentences]
        for name, choose in choices.items()
    }
    made = sum(max(len(words) - 2, 0) for words in sentences)
    right = {
        name: sum(len(want.intersection(got)) for want, got in zip(wanted, its, strict=True))
        for name, its in trees.items()
    }
    scores = {"spans": count, "recall": {name: round(its / count, 4) for name, its in right.items()}}
    return scores | (
        {"f1": {name: round(2 * its / (count + made), 4) for name, its in right.items()}} if with_f1 else {}
    )
