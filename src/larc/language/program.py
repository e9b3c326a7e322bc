"""Programs: what a sentence asks for, in the syntax of NS3D and LARC."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from larc.errors import LarcError

MAX_DEPTH = 200
MAX_STEPS = 1_000

# Each operation's number of inputs, and whether a concept follows them.
SIGNATURES = {
    "scene": (0, False),
    "filter": (1, True),  # objects, noun or quality
    "relate": (2, True),  # objects, anchor, relation
    "relate_multi": (3, True),  # objects, two anchors, relation
    "relate_anchor": (3, True),  # objects, anchor, what the viewer faces, relation
    "filter_anchor": (2, True),  # objects, what the viewer faces, quality
    "seen_from": (1, False),  # in place of what the viewer faces: where the viewer stands
    "either": (2, False),
    "exclude": (2, False),  # objects, the one that is not meant
}
_OPENING = re.compile(r"\s*([a-z_]+\()+\s*[a-z_]*\s*[(),]|\s*(filter|relate\w*|scene)\s*\(\s*(\)|\w+\s*\(|$)", re.I)
_TOKEN = re.compile(r"[(),]|[^(),\s][^(),]*")


class Program(NamedTuple):
    op: str
    inputs: tuple[Program, ...] = ()
    concept: str = ""  # lower case, with spaces between its words

    def __str__(self) -> str:
        arguments = [*map(str, self.inputs), self.concept.replace(" ", "_")]
        return f"{self.op}({', '.join(filter(None, arguments))})"

    def __repr__(self) -> str:
        return f"Program({self})"

    def steps(self) -> Iterator[Program]:
        """Every step, inputs before the step that uses them."""
        for source in self.inputs:
            yield from source.steps()
        yield self

    @property
    def names_a_noun(self) -> bool:
        return self.op == "filter" and self.inputs[0].op == "scene"

    @property
    def is_plain(self) -> bool:
        """Whether this is one relation between bare nouns, which says more than its nouns do one by one."""
        return self.op.startswith("relate") and all(source.names_a_noun for source in self.inputs)

    @property
    def head(self) -> Program:
        """The step that supplies the candidates: the target's noun, `either`, or `scene()`."""
        step = self
        while step.inputs and not step.names_a_noun and step.op != "either":
            step = step.inputs[0]
        return step


SCENE = Program("scene")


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
        arity, has_concept = SIGNATURES[op]
        take("'('", r"\(")
        inputs = []
        for index in range(arity):
            inputs.append(step(depth + 1))
            if has_concept or index + 1 < arity:
                take(f"',' and the rest of {op}'s {arity + has_concept} arguments", ",")
        concept = take("a concept", r"""["']?[^\W_][\w\s-]*["']?""") if has_concept else ""
        take("')'", r"\)")
        return Program(op, tuple(inputs), " ".join(re.findall(r"[^\W_]+", concept)))

    program = step(1)
    take("the end", "")
    return program
