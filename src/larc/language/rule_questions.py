"""The questions of the paper's Appendix A, and those for antonyms and compositions; and how to read the replies.

Each question also asks for JSON. Whatever a reply says of a word that was not asked about is dropped.
"""

from __future__ import annotations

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

_WORDS_AT_ONCE = 300
_GROUPS = 'Reply with JSON only: a list of groups, each a list of names, such as [["a", "b"], ["c", "d"]].'


def ask_symmetry(llm: LLM, relations: list[str]) -> tuple[list[str], list[str]]:
    """The symmetric relations, and the exclusive ones."""

    def read(reply: str) -> dict[str, bool]:
        kinds: dict[str, str] = {}
        for name, kind in _pairs(reply):
            if isinstance(kind, list):  # {"symmetric": ["near"]}
                kinds |= {_relation(word): name.lower() for word in kind}
            else:
                kinds[_relation(name)] = str(kind).lower()
        found = {
            name: kinds[name].startswith("sym") for name in relations if re.match("a?sym|excl", kinds.get(name, ""))
        }
        if not found:
            raise LarcError("it calls none of the relations symmetric or asymmetric")
        return found

    is_symmetric = llm.ask(
        _user(
            "We define two kinds of spatial relations: Asymmetric relations are relations that don't exhibit "
            "reciprocity when the order of the objects is reversed. Symmetric relations are relations that exhibit "
            f"reciprocity when the order of the objects is reversed. Here are some relations: {json.dumps(relations)}. "
            "For each relation, specify whether it is a symmetric relation or an asymmetric relation. "
            'Reply with JSON only: an object that maps each relation to "symmetric" or "asymmetric".'
        ),
        read,
    )
    return [name for name, it_is in is_symmetric.items() if it_is], [
        name for name, it_is in is_symmetric.items() if not it_is
    ]


def ask_synonyms(llm: LLM, nouns: list[str]) -> list[list[str]]:
    """Two rounds: alike in meaning, then of those, alike to look at. `nouns` has the commonest first."""
    nouns = nouns[:_WORDS_AT_ONCE]
    first = _user(
        f"Here are some object categories: {json.dumps(nouns)}. List categories that have similar meanings. {_GROUPS}"
    )
    if not (groups := llm.ask(first, lambda reply: _groups(reply, nouns, _noun))):
        return []
    second = [*first, {"role": "assistant", "content": json.dumps(groups)}]
    second += _user(f"Within each group, list categories that have similar appearances. {_GROUPS}")
    alike = llm.ask(second, lambda reply: _groups(reply, nouns, _noun))
    return [
        within for found in alike for group in groups if len(within := [noun for noun in found if noun in group]) > 1
    ]


def ask_antonyms(llm: LLM, relations: list[str]) -> list[tuple[str, str]]:
    question = (
        f"Here are some spatial relations: {json.dumps(relations)}. List the pairs of them that are antonyms. {_GROUPS}"
    )
    pairs = llm.ask(_user(question), lambda reply: _groups(reply, relations, _relation))
    return list({frozenset(pair): (pair[0], pair[1]) for pair in pairs if len(pair) == 2}.values())


def ask_compositions(llm: LLM, relations: list[str], wanted: list[str]) -> dict[str, str]:
    """Definitions of the `wanted` relations that use only the others."""

    def read(reply: str) -> dict[str, str]:
        definitions, asked = {}, {_relation(name): name for name in wanted}
        for name, text in _pairs(reply):
            with suppress(LarcError):
                terms = read_formula(text).terms() if isinstance(text, str) else []
                if _relation(name) in asked and terms and all(_relation(term.name) in parts for term in terms):
                    definitions[asked[_relation(name)]] = text
        return definitions

    parts = [name for name in relations if name not in wanted]
    question = (
        f"A robot knows these spatial relations between an object and an anchor: {json.dumps(parts)}. Compose each of "
        f"these further relations from them: {json.dumps(wanted)}. Use and, or, not and brackets. Where a relation has "
        'two anchors, call them A and B, as in "above(A) and below(B)". Reply with JSON only: an object that maps each '
        "further relation to its composition. Leave out any that cannot be composed."
    )
    return llm.ask(_user(question), read)


def _user(text: str) -> Messages:
    return [{"role": "user", "content": text}]


def _noun(word: Any) -> str:
    return singular(plain_name(str(word)))


def _relation(word: Any) -> str:
    return relation_name(plain_name(str(word)))


def _json_in(reply: str) -> Any:
    try:
        return json.JSONDecoder().raw_decode(reply, min(at for mark in "[{" if (at := reply.find(mark)) >= 0))[0]
    except (ValueError, RecursionError):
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
    groups = ([word for word in dict.fromkeys(map(spelling, group)) if word in asked] for group in found)
    return [group for group in groups if len(group) > 1]
