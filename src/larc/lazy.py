"""Names that are imported when they are first used, so that nothing waits for a library that it does not need."""

from collections.abc import Callable, Mapping
from importlib import import_module
from typing import Any, NoReturn

from larc.errors import LarcError, missing_torch


def lazy_names(package: dict[str, Any], homes: Mapping[str, str]) -> Callable[[str], Any]:
    """A module's `__getattr__`. `package` is its globals, and `homes` gives each name's module within larc."""

    def find(name: str) -> Any:
        if name not in homes:
            raise AttributeError(f"module {package['__name__']!r} has no attribute {name!r}")
        try:
            module = import_module(f"larc.{homes[name]}")
        except ImportError as error:
            if advice := missing_torch(error):
                return _refusing(advice)
            raise
        package[name] = value = module if name == homes[name] else getattr(module, name)
        return value

    package["__dir__"] = lambda: list(homes)
    return find


def _refusing(advice: LarcError) -> Callable[..., NoReturn]:
    """Only a call fails, so that `from larc import *` and `help(larc)` work without torch."""

    def refuse(*_: Any, **__: Any) -> NoReturn:
        raise LarcError(str(advice))

    return refuse
