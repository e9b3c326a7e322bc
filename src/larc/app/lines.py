"""`larc ground SCENE -`: one line of JSON out for each line in."""

from __future__ import annotations

import json
import sys
from collections.abc import Callable
from functools import lru_cache, partial
from typing import TYPE_CHECKING, Any

from larc.app.options import BAD_INPUT, complain
from larc.errors import LarcError

if TYPE_CHECKING:
    from larc.answers.answer import Answer
    from larc.language.program.nodes import Program
    from larc.model import Model
    from larc.scene.scene import Scene

MAX_CONVERSATIONS = 1_000  # past it, the one that has been silent longest is forgotten


def answer_lines(model: Model, scene: Scene, options: dict[str, Any], parse: Callable[[str], str | Program]) -> int:
    """Each is answered at once, so that a caller can wait for it. A bad line does not end the stream."""
    conversation = lru_cache(MAX_CONVERSATIONS)(lambda name: model.conversation(scene))

    def answer_to(line: str) -> Answer:
        request = _request(line, options) if line.lstrip().startswith("{") else {"text": line}
        text, name = request.pop("text"), request.pop("conversation", None)
        ground = partial(model.ground, scene) if name is None else conversation(str(name)).ground
        return ground(parse(text), **options | request)

    code = 0
    for number, line in enumerate(sys.stdin.buffer, 1):
        try:
            reply = answer_to(line.decode("utf-8-sig", "replace").rstrip("\r\n")).to_dict()
        except LarcError as error:
            reply, code = {"status": "error", "error": str(error)}, BAD_INPUT
            complain(f"stdin: line {number}: {error}")
        print(json.dumps(reply), flush=True)
    return code


def _request(line: str, options: dict[str, Any]) -> dict[str, Any]:
    try:
        request: dict[str, Any] = json.loads(line)
    except (ValueError, RecursionError) as error:
        raise LarcError(f"the line starts as JSON, but is not: {error}") from None
    known = ("text", "conversation", *options)
    if unknown := [name for name in request if name not in known]:
        raise LarcError(f"unknown field {unknown[0][:40]!r}; the fields are {', '.join(known)}")
    if not isinstance(request.get("text"), str):
        raise LarcError('a line of JSON needs a "text"')
    return {name: value for name, value in request.items() if value is not None}
