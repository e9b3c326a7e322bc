"""Reading a program back from its text."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import NamedTuple

from larc.errors import LarcError
from larc.language.program.nodes import Either, Everything, Exclude, Filter, Noun, Program, Relate, SeenFrom
from larc.language.program.predicate import read_predicate

MAX_DEPTH = 200
MAX_STEPS = 1_000


class Signature(NamedTuple):
    inputs: int
    has_concept: bool
    build: Callable[..., Program]  # from the inputs, and then the concept


def filtered(source: Program, word: str) -> Program:
    """`filter` names a noun on the whole scene, and a quality on anything else."""
    return Noun(word) if isinstance(source, Everything) else Filter(source, read_predicate(word))


SIGNATURES = {
    "scene": Signature(0, False, Everything),
    "filter": Signature(1, True, filtered),
    "relate": Signature(2, True, lambda source, anchor, word: Relate(source, read_predicate(word), anchor)),
    "relate_multi": Signature(
        3, True, lambda source, first, second, word: Relate(source, read_predicate(word), first, second)
    ),
    "relate_anchor": Signature(
        3, True, lambda source, anchor, view, word: Relate(source, read_predicate(word), anchor, view=view)
    ),
    "filter_anchor": Signature(2, True, lambda source, view, word: Filter(source, read_predicate(word), view)),
    "seen_from": Signature(1, False, SeenFrom),
    "either": Signature(2, False, Either),
    "exclude": Signature(2, False, Exclude),
}
_OPENING = re.compile(r"\s*([a-z_]+\()+\s*[a-z_]*\s*[(),]|\s*(filter|relate\w*|scene)\s*\(\s*(\)|\w+\s*\(|$)", re.I)
_TOKEN = re.compile(r"[(),]|[^(),\s][^(),]*")


def looks_like_program(text: str) -> bool:
    return _OPENING.match(text) is not None


def read_program(text: str) -> Program:
    """The program that `text` spells out. It is never evaluated as code."""
    tokens = [(match[0].strip().lower(), match.start()) for match in _TOKEN.finditer(text)][::-1]
    if text.count("(") > MAX_STEPS:
        raise LarcError(f"the program is over the limit of {MAX_STEPS:,} steps")

    def take(expected: str, pattern: str) -> str:
        token, position = tokens.pop() if tokens else ("", len(text))
        if not re.fullmatch(pattern, token):
            found = repr(token[:40]) if token else "the end"
            raise LarcError(f"program, character {position + 1}: expected {expected}, found {found}")
        return token

    def step(depth: int) -> Program:
        if depth > MAX_DEPTH:
            raise LarcError(f"the program is nested over the limit of {MAX_DEPTH} levels")
        op = take(f"an operation ({', '.join(SIGNATURES)})", "|".join(SIGNATURES))
        arity, has_concept, build = SIGNATURES[op]
        take("'('", r"\(")
        inputs = []
        for index in range(arity):
            inputs.append(step(depth + 1))
            if has_concept or index + 1 < arity:
                take(f"',' and the rest of {op}'s {arity + has_concept} arguments", ",")
        concept = take("a concept", r"""["']?[^\W_][\w\s-]*["']?""") if has_concept else ""
        take("')'", r"\)")
        return build(*inputs, " ".join(re.findall(r"[^\W_]+", concept))) if has_concept else build(*inputs)

    program = step(1)
    take("the end", "")
    return program
