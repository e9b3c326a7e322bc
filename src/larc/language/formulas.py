"""Definitions of relations, such as `under and near` or `left(A) and right(B)`. A and B are the anchors."""

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from larc.errors import LarcError
from larc.language.names import relation_name

MAX_TERMS = 64
_MAX_DEPTH = 32
_ANCHORS = ("a", "b")
_RESERVED = ("and", "or", "not", "(", ")", ",", "")


class Formula(NamedTuple):
    op: str  # "and", "or", "not"; or empty for a term, which is one relation
    parts: tuple[Formula, ...] = ()
    name: str = ""
    anchors: tuple[int, ...] = (0,)

    def walk(self) -> Iterator[Formula]:
        if not self.op:
            yield self
        for part in self.parts:
            yield from part.walk()

    def terms(self) -> list[Formula]:
        return list(dict.fromkeys(self.walk()))

    @property
    def is_ternary(self) -> bool:
        return any(1 in term.anchors for term in self.walk())


def defined_name(phrase: str) -> str:
    """A word stands for all its spellings; a phrase of several words is its own."""
    return phrase if " " in phrase else relation_name(phrase)


def read_formula(text: str) -> Formula:
    tokens = ["", *re.findall(r"[^\W_]+|[^\s_-]", text.lower())[::-1]]

    def skip(token: str) -> bool:
        return tokens[-1] == token and bool(tokens.pop())

    def fail(expected: str) -> LarcError:
        return LarcError(f"expected {expected}, found {repr(tokens[-1]) if tokens[-1] else 'the end'}")

    def close() -> None:
        if not skip(")"):
            raise fail("')'")

    def joined(op: str, depth: int) -> Formula:
        parts: list[Formula] = []
        while not parts or skip(op):
            parts.append(joined("and", depth) if op == "or" else single(depth))
        return Formula(op, tuple(parts)) if len(parts) > 1 else parts[0]

    def single(depth: int) -> Formula:
        if depth > _MAX_DEPTH:
            raise LarcError(f"the definition is nested over the limit of {_MAX_DEPTH} levels")
        if skip("not"):
            return Formula("not", (single(depth + 1),))
        if skip("("):
            inner = joined("or", depth + 1)
            close()
            return inner
        words, anchors = [], list[int]()
        while tokens[-1] not in _RESERVED and tokens[-1].isalnum():
            words.append(tokens.pop())
        if not words:
            raise fail("a relation")
        while len(anchors) < 2 and skip("," if anchors else "("):
            if tokens[-1] not in _ANCHORS:
                raise fail("A or B")
            anchors.append(_ANCHORS.index(tokens.pop()))
        if anchors:
            close()
        elif len(words) > 1 and words[-1] in _ANCHORS:  # "left of A"
            anchors.append(_ANCHORS.index(words.pop()))
        return Formula("", name=" ".join(words), anchors=tuple(anchors or [0]))

    formula = joined("or", 0)
    if tokens[-1]:
        raise fail("'and', 'or' or the end")
    return formula


def expand(name: str, definitions: Mapping[str, Formula], within: tuple[str, ...] = ()) -> Formula:
    """A definition with the definitions that it uses written out."""
    if name in within:
        raise LarcError(f"the definitions go round in a cycle: {' > '.join([*within[within.index(name) :], name])}")
    if len(within) > _MAX_DEPTH:
        raise LarcError(f"the definition of {within[0]!r} is nested over the limit of {_MAX_DEPTH} levels")
    written = 0

    def unfold(formula: Formula) -> Formula:
        nonlocal written
        if formula.op:
            return formula._replace(parts=tuple(map(unfold, formula.parts)))
        used = formula.name if formula.name in definitions else relation_name(formula.name)
        if used in definitions:
            inner = expand(used, definitions, (*within, name))
            if len(formula.anchors) != 1 + inner.is_ternary:
                raise LarcError(f"{name!r} must give {used!r} {'two anchors' if inner.is_ternary else 'one anchor'}")
            formula = _with_anchors(inner, formula.anchors)
        if (written := written + len([*formula.walk()])) > MAX_TERMS:
            raise LarcError(f"the definition of {name!r} is over the limit of {MAX_TERMS} terms")
        return formula

    return unfold(definitions[name])


def _with_anchors(formula: Formula, anchors: tuple[int, ...]) -> Formula:
    if formula.op:
        return formula._replace(parts=tuple(_with_anchors(part, anchors) for part in formula.parts))
    return formula._replace(anchors=tuple(anchors[anchor] for anchor in formula.anchors))
