"""The command line of a benchmark that has several parts."""

import argparse
import tempfile
from collections.abc import Callable
from pathlib import Path


def run_parts(description: str, *parts: Callable[[Path], None], runs: Path | None = None) -> None:
    """Each part gets a folder to work in: `--runs`, which is kept, or else a temporary one."""
    named = {part.__name__: part for part in parts}
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(named)}; all if none")
    if runs:
        parser.add_argument("--runs", type=Path, default=runs)
    arguments = parser.parse_args()
    for part in [named[name] for name in arguments.parts] or parts:
        with tempfile.TemporaryDirectory() as temporary:
            folder = arguments.runs if runs else Path(temporary)
            folder.mkdir(parents=True, exist_ok=True)
            part(folder)
