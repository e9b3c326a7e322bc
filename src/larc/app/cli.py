"""The `larc` command."""

import gc
import io
import os
import sys
import traceback
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

import typer

from larc.app.commands import asking, grounding, joint, learning, retrieval, rules, scans, serving
from larc.app.options import BAD_INPUT, command_group, complain
from larc.errors import LarcError, ResearchOnlyWarning, missing_torch

_CRASHED, _INTERRUPTED = 3, 130
_YOUNG_OBJECTS = 100_000  # between collections; at the usual 700, importing alone spends a sixth of its time on them
_COMMANDS: dict[str, Callable[..., None]] = {
    "demo": grounding.demo, "ground": grounding.ground, "view": grounding.view, "describe": grounding.describe,
    "parse": grounding.parse, "detect": scans.detect, "import": scans.import_scans, "train": learning.train,
    "eval": learning.evaluate, "generate": learning.generate, "reproduce": learning.reproduce,
    "index": retrieval.index, "search": retrieval.search, "caption": retrieval.caption, "ask": asking.ask,
    "predict": learning.predict, "serve": serving.serve, "mcp": serving.mcp,
}  # fmt: skip
_GROUPS = {"rules": rules.rules_group, "joint": joint.joint_group}


def _application(wanted: str) -> typer.Typer:
    """Reading a command's options takes time, so one that is named comes alone."""
    app = command_group("Find the object that an English sentence means in a 3D room.")
    app.callback()(lambda: None)
    for name in [wanted] if wanted in _COMMANDS or wanted in _GROUPS else [*_COMMANDS, *_GROUPS]:
        if name in _GROUPS:
            app.add_typer(_GROUPS[name], name=name)
        else:
            app.command(name)(_COMMANDS[name])
    return app


def main(arguments: list[str] | None = None) -> int:
    arguments = (sys.argv[1:] if arguments is None else arguments) or ["--help"]
    gc.set_threshold(_YOUNG_OBJECTS)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a label must not crash a terminal that cannot show it
    try:
        return _run(arguments)
    except LarcError as error:
        message = str(error)
    except typer.TyperException as error:
        message = " ".join(error.format_message().split())
    except typer.Abort:
        return _INTERRUPTED
    except BrokenPipeError:
        _drop_output()
        return 0
    except OSError as error:
        _drop_output()
        message = f"{error.filename or 'the output cannot be written'}: {error.strerror or error}"
    except MemoryError:
        message = "there is not enough memory"
    except Exception:  # Python's own exit code would say that nothing was found
        traceback.print_exc()
        return _CRASHED
    with suppress(OSError):
        complain(message)
    return BAD_INPUT


def _run(arguments: list[str]) -> int:
    try:
        with _warning_plainly():
            code = _application(arguments[0])(arguments, prog_name="larc", standalone_mode=False) or 0
    except ImportError as error:
        raise missing_torch(error) or error from None
    if sys.stdout:
        sys.stdout.flush()  # a full disk must show now, while the exit code can still say so
    return code


@contextmanager
def _warning_plainly() -> Iterator[None]:
    """larc's own warning is for the user, who has no use for a place in the source."""
    usual = warnings.showwarning

    def show(message: Warning | str, category: type[Warning], *place: Any) -> None:
        if category is ResearchOnlyWarning:
            complain(str(message))
        else:
            usual(message, category, *place)

    with warnings.catch_warnings():
        warnings.showwarning = show  # type: ignore[assignment]
        yield


def _drop_output() -> None:
    """If what is waiting cannot be written, Python must not try again as it exits."""
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
