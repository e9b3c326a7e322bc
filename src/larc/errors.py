"""The error for bad input, the warning about research-only weights, and the advice for a missing library."""

import re
import shlex
from importlib import import_module
from typing import Any

_DISTRIBUTION = "larc3d"


class LarcError(Exception):
    """Bad input. The message is one line that names the place and the cause."""


class ResearchOnlyWarning(UserWarning):
    """A model that is for any use was given a scene that weights for non-commercial research helped to make."""


def optional(module: str, *extras: str) -> Any:
    """A library that the plain install leaves out, and that the user is to get by installing `extras`."""
    try:
        return import_module(module)
    except ImportError:
        raise _not_installed(module, *extras) from None


def missing_torch(error: ImportError) -> LarcError | None:
    """What to tell the user, if it is for want of torch that an import failed."""
    is_torch = re.search(r"\btorch\b", error.name or str(error))
    return _not_installed("torch", "train") if is_torch else None


def _not_installed(module: str, *extras: str) -> LarcError:
    # larc is not on PyPI, so the command names the extra's own packages.
    packages = [package for extra in extras for package in _packages_of(extra)]
    own = module.partition(".")[0].replace("_", "-")
    if not any(package.startswith(own) for package in packages):  # the metadata is missing, or out of date
        packages.append(own)
    command = shlex.join(["pip", "install", *dict.fromkeys(packages)])
    named = " and ".join(extras) + (" extras" if len(extras) > 1 else " extra")
    return LarcError(f"this needs {module}, from larc's {named}; run: {command}")


def _packages_of(extra: str) -> list[str]:
    from importlib import metadata

    try:
        requirements = metadata.requires(_DISTRIBUTION) or []
    except metadata.PackageNotFoundError:
        return []
    packages = []
    for package, _, marker in (requirement.partition(";") for requirement in requirements):
        if re.search(rf"extra == .{re.escape(extra)}\b", marker):
            further = re.fullmatch(rf"{_DISTRIBUTION}\[(\w+)\]", package.strip())
            packages += _packages_of(further[1]) if further else [package.strip()]
    return packages
