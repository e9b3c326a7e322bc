from importlib import import_module
from typing import Any


class LarcError(Exception):
    """Bad input. The message is one line that names the place and the cause."""


def optional(module: str, extra: str) -> Any:
    """A library that the core install leaves out."""
    try:
        return import_module(module)
    except ImportError:
        raise LarcError(f"this needs {module}; in larc's checkout, run: pip install '.[{extra}]'") from None
