"""The questions of the paper's Appendix A, and those for antonyms and compositions; and how to read the replies.

Each question also asks for JSON, and follows a worked example, without which a small model seldom keeps to the form.
Whatever a reply says of a word that was not asked about is dropped.
"""

import json
import re
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from larc.errors import LarcError
from larc.language.formulas import read_formula
from larc.language.llm import LLM, Messages
from larc.language.names import relation_name
from larc.language.words import plain_name, singular

_GROUPS = "Reply with JSON only: a list of groups, each a list of names."
_EXAMPLE_RELATIONS = ["uphill", "aligned", "downhill", "adjoining"]
_EXAMPLE_NOUNS = ["ship", "spade", "horse", "boat", "shovel"]
_FEWEST_UNLIKE = 6  # words, which are surely not all of one group


def ask_symmetry(llm: LLM, relations: list[str]) -> dict[str, bool]:
    """Whether each relation is symmetric, or else exclusive. The reply may leave some out."""

    def question(names: list[str]) -> str:
        return (
            "We define two kinds of spatial relations: Asymmetric relations are relations that don't exhibit "
            "reciprocity when the order of the objects is reversed. Symmetric relations are relations that exhibit "
            f"reciprocity when the order of the objects is reversed. Here are some relations: {json.dumps(names)}. "
            "For each relation, specify whether it is a symmetric relation or an asymmetric relation. "
            'Reply with JSON only: an object that maps each relation to "symmetric" or "asymmetric".'
        )

    def read(reply: str) -> dict[str, bool]:
        answers: dict[str, set[bool]] = {name: set() for name in relations}
        for key, value in _pairs(reply):
            # {"symmetric": ["near"]}, or {"near": "symmetric"}
            kind, words = (key, value) if isinstance(value, list) else (str(value), [key])
            for name in map(_relation, words):
                if name in answers and re.match("a?sym|excl", kind.lower()):
                    answers[name].add(kind.lower().startswith("sym"))
        if not (found := {name: said.pop() for name, said in answers.items() if len(said) == 1}):
            raise LarcError("it calls none of the relations either symmetric or asymmetric")
        return found

    answer = dict(zip(_EXAMPLE_RELATIONS, ["asymmetric", "symmetric"] * 2, strict=True))
    return llm.ask(_exchange(question(_EXAMPLE_RELATIONS), answer) + _user(question(relations)), read)


def ask_synonyms(llm: LLM, nouns: list[str]) -> list[list[str]]:
    """Two rounds: alike in meaning, then of those, alike to look at."""

    def question(names: list[str]) -> str:
        listed = json.dumps(names)
        return f"Here are some object categories: {listed}. List categories that have similar meanings. {_GROUPS}"

    def read(reply: str) -> list[list[str]]:
        return _groups(reply, nouns, _noun)

    example = _exchange(question(_EXAMPLE_NOUNS), [["ship", "boat"], ["spade", "shovel"]])
    if not (groups := llm.ask(example + _user(question(nouns)), read)):
        return []
    second = _user(f"Within each group, list categories that have similar appearances. {_GROUPS}")
    alike = llm.ask(example + _exchange(question(nouns), groups) + second, read)
    return [
        within for found in alike for group in groups if len(within := [noun for noun in found if noun in group]) > 1
    ]


def ask_antonyms(llm: LLM, relations: list[str]) -> list[tuple[str, str]]:
    def question(names: list[str]) -> str:
        return (
            f"Here are some spatial relations: {json.dumps(names)}. List the pairs of them that are antonyms. {_GROUPS}"
        )

    example = _exchange(question(_EXAMPLE_RELATIONS), [["uphill", "downhill"]])
    pairs = llm.ask(example + _user(question(relations)), lambda reply: _groups(reply, relations, _relation))
    return list({frozenset(pair): (pair[0], pair[1]) for pair in pairs if len(pair) == 2}.values())


def ask_compositions(llm: LLM, parts: list[str], wanted: list[str]) -> dict[str, str]:
    """Definitions of the `wanted` relations that use only the `parts`."""

    def question(known: list[str], further: list[str]) -> str:
        return (
            f"A robot knows these spatial relations between an object and an anchor: {json.dumps(known)}. Compose each "
            f"of these further relations from them: {json.dumps(further)}. Use and, or, not and brackets. Where a "
            'relation has two anchors, call them A and B, as in "above(A) and below(B)". Reply with JSON only: an '
            "object that maps each further relation to its composition. Leave out any that cannot be composed."
        )

    def read(reply: str) -> dict[str, str]:
        definitions, answers = {}, _pairs(reply)
        for name, text in answers:
            with suppress(LarcError):
                terms = read_formula(text).terms() if isinstance(text, str) else []
                if plain_name(name) in wanted and terms and all(_relation(term.name) in parts for term in terms):
                    definitions[plain_name(name)] = text
        if answers and not definitions:
            raise LarcError("it composes none of the further relations from the known ones")
        return definitions

    example = _exchange(question(_EXAMPLE_RELATIONS, ["just uphill"]), {"just uphill": "uphill and adjoining"})
    return llm.ask(example + _user(question(parts, wanted)), read)


def _exchange(question: str, answer: Any) -> Messages:
    return [*_user(question), {"role": "assistant", "content": json.dumps(answer)}]


def _user(text: str) -> Messages:
    return [{"role": "user", "content": text}]


def _noun(word: Any) -> str:
    return singular(plain_name(str(word)))


def _relation(word: Any) -> str:
    return relation_name(plain_name(str(word)))


def _json_in(reply: str) -> Any:
    try:
        return json.JSONDecoder().raw_decode(reply, min(at for mark in "[{" if (at := reply.find(mark)) >= 0))[0]
    except ValueError, RecursionError:
        raise LarcError("it holds no valid JSON") from None


def _pairs(reply: str) -> list[tuple[str, Any]]:
    if not isinstance(found := _json_in(reply), dict):
        raise LarcError("the JSON is not an object")
    return list(found.items())


def _groups(reply: str, asked: list[str], spelling: Callable[[Any], str]) -> list[list[str]]:
    found = _json_in(reply)
    if isinstance(found, dict):  # {"groups": [...]}, or a name for each group
        found = list(found.values())
        found = (
            found[0]
            if len(found) == 1 and isinstance(found[0], list) and not any(isinstance(part, str) for part in found[0])
            else found
        )
    if not all(isinstance(group, list) for group in found):
        raise LarcError("the JSON is not a list of lists")
    groups = [[word for word in dict.fromkeys(map(spelling, group)) if word in asked] for group in found]
    if any(found) and not any(groups):
        raise LarcError("it names none of the words that were asked about")
    if len(asked) >= _FEWEST_UNLIKE and any(len(group) == len(asked) for group in groups):
        raise LarcError("it puts all the words into one group")
    return [group for group in groups if len(group) > 1]
