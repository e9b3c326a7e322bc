"""Reading a program back from its text."""

import re
from collections.abc import Callable
from typing import Any, NamedTuple, get_args
from urllib.parse import unquote

from larc.errors import LarcError
from larc.language.program import questions
from larc.language.program.conditions import (
    Addressee,
    Amount,
    Both,
    ByRegion,
    Compared,
    Dimension,
    Distance,
    InRegion,
    Level,
    Measure,
    Named,
    Objects,
    Owned,
    Quantified,
    Region,
    Serving,
    Speaker,
    Tagged,
)
from larc.language.program.nodes import Either, Everything, Exclude, Filter, Noun, Program, Relate, SeenFrom
from larc.language.program.predicate import read_predicate

MAX_DEPTH = 200
MAX_STEPS = 1_000


class Argument(NamedTuple):
    """One that is not a program."""

    expected: str
    pattern: str
    read: Callable[[str], Any]


class Signature(NamedTuple):
    inputs: int
    arguments: tuple[Argument, ...]
    build: Callable[..., Program]  # from the inputs, and then the arguments


def _words(text: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", text.lower()))


def _amount(text: str) -> Amount:
    comparison: Any
    comparison, *numbers = re.split(r"[\s_]+", text.lower())
    return Amount(comparison, *map(float, numbers))


def _quantified(source: Program, words: str) -> Program:
    quantifier: Any
    quantifier, _, count = words.partition(" ")
    return Quantified(source, quantifier, int(count or 0))


def _tagged(node: type[Tagged]) -> Signature:
    return Signature(
        1, (_CONCEPT,), lambda source, words: node(source, words.removeprefix("not "), words[:4] == "not ")
    )


_NUMBER = r"[\s_]+\d{1,16}(\.\d{0,30})?(e[-+]?\d\d)?"
_CONCEPT = Argument("a concept", r"""["']?[^\W_][\w\s-]*["']?""", _words)
_AMOUNT = Argument("an amount, such as under_1.5", rf"(about|under|over){_NUMBER}|between({_NUMBER}){{2}}", _amount)
_DIMENSION = Argument(f"one of {', '.join(get_args(Dimension))}", "|".join(get_args(Dimension)), str.lower)
_LEVEL = Argument("a level, such as 1 or -1", r"-?\d{1,3}", int)
_QUANTIFIER = Argument("all or any, and perhaps a count", r"(all|any)([\s_]+\d{1,4})?", _words)
_WHOLE = Argument("a whole number", r"\d{1,9}", int)
_COMPARATORS = get_args(questions.Comparator)
_COMPARATOR = Argument(f"one of {', '.join(_COMPARATORS)}", "|".join(_COMPARATORS), str.lower)
_IDS = Argument("ids", r"[^(),]+", lambda text: tuple(map(unquote, text.split())))


def filtered(source: Program, word: str) -> Program:
    """`filter` names a noun on the whole scene, and a quality on anything else."""
    return Noun(word) if isinstance(source, Everything) else Filter(source, read_predicate(word))


DESCRIPTIONS = {
    "scene": Signature(0, (), Everything),
    "filter": Signature(1, (_CONCEPT,), filtered),
    "relate": Signature(2, (_CONCEPT,), lambda source, anchor, word: Relate(source, read_predicate(word), anchor)),
    "relate_multi": Signature(
        3, (_CONCEPT,), lambda source, first, second, word: Relate(source, read_predicate(word), first, second)
    ),
    "relate_anchor": Signature(
        3, (_CONCEPT,), lambda source, anchor, view, word: Relate(source, read_predicate(word), anchor, view=view)
    ),
    "filter_anchor": Signature(2, (_CONCEPT,), lambda source, view, word: Filter(source, read_predicate(word), view)),
    "seen_from": Signature(1, (), SeenFrom),
    "either": Signature(2, (), Either),
    "exclude": Signature(2, (), Exclude),
    "both": Signature(2, (), Both),
    "quantify": Signature(1, (_QUANTIFIER,), _quantified),
    "measure": Signature(1, (_DIMENSION, _AMOUNT), Measure),
    "distance": Signature(2, (_AMOUNT,), Distance),
    "level": Signature(2, (_LEVEL,), Level),
    "compare_to": Signature(
        2, (_CONCEPT,), lambda source, anchor, word: Compared(source, read_predicate(word), anchor)
    ),
    "relate_region": Signature(
        1, (_CONCEPT, _CONCEPT), lambda source, name, word: ByRegion(source, name, read_predicate(word))
    ),
    "speaker": Signature(0, (), Speaker),
    "addressee": Signature(0, (), Addressee),
    "objects": Signature(0, (_IDS,), Objects),
    "region": Signature(0, (_CONCEPT,), Region),
    **{node.op: _tagged(node) for node in (InRegion, Named, Owned, Serving)},
}
QUESTIONS = {
    "count": Signature(1, (), questions.Count),
    "exists": Signature(1, (), questions.Exists),
    "query": Signature(1, (_CONCEPT,), questions.Query),
    "uniform": Signature(1, (_CONCEPT,), questions.Uniform),
    "gap": Signature(2, (), questions.Gap),
    "verify": Signature(2, (), questions.Verify),
    "number": Signature(0, (_WHOLE,), questions.Number),
    "compare": Signature(2, (_COMPARATOR,), questions.Compare),
    "not": Signature(1, (), questions.Not),
    "option": Signature(1, (_CONCEPT,), questions.Alternative),
    "choose": Signature(2, (), questions.Choose),
}
SIGNATURES = DESCRIPTIONS | QUESTIONS
OVER_VALUES = ("compare", "not", "option", "choose")  # their inputs are questions, and all others' are descriptions
_OPENING = re.compile(
    r"\s*([a-z_]+\()+\s*[a-z_]*\s*[(),]|\s*(filter|relate\w*|scene)\s*\(\s*(\)|\w+\s*\(|$)|\s*(objects|region)\([^()]*\)\s*$",
    re.I,
)
_TOKEN = re.compile(r"[(),]|[^(),\s][^(),]*")


def looks_like_program(text: str) -> bool:
    return _OPENING.match(text) is not None


def read_program(text: str) -> Program:
    """The program that `text` spells out. It is never evaluated as code."""
    tokens = [(match[0].strip(), match.start()) for match in _TOKEN.finditer(text)][::-1]
    if text.count("(") > MAX_STEPS:
        raise LarcError(f"the program is over the limit of {MAX_STEPS:,} steps")

    def take(expected: str, pattern: str) -> str:
        token, position = tokens.pop() if tokens else ("", len(text))
        if not re.fullmatch(pattern, token, re.I):
            found = repr(token[:40]) if token else "the end"
            raise LarcError(f"program, character {position + 1}: expected {expected}, found {found}")
        return token

    def step(depth: int) -> Program:
        if depth > MAX_DEPTH:
            raise LarcError(f"the program is nested over the limit of {MAX_DEPTH} levels")
        op = take(f"an operation ({', '.join(SIGNATURES)})", "|".join(SIGNATURES)).lower()
        signature, values = SIGNATURES[op], list[Any]()
        kinds = [*[None] * signature.inputs, *signature.arguments]
        take("'('", r"\(")
        for kind in kinds:
            if values:
                take(f"',' and the rest of {op}'s {len(kinds)} arguments", ",")
            values.append(step(depth + 1) if kind is None else kind.read(take(kind.expected, kind.pattern)))
        take("')'", r"\)")
        if any(isinstance(its, questions.Question) != (op in OVER_VALUES) for its in values[: signature.inputs]):
            wanted = "values, such as a count" if op in OVER_VALUES else "objects, and not values"
            raise LarcError(f"program: {op} takes {wanted}")
        return signature.build(*values)

    program = step(1)
    take("the end", "")
    if isinstance(program, questions.Question) and not any(program.descriptions()):
        raise LarcError("the program names no object")
    return program
