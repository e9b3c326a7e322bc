"""Stopwatches, and the form in which their readings are printed."""

from __future__ import annotations

import subprocess
import sys
import time
from collections.abc import Callable


def seconds(job: Callable[[], object], repeats: int = 3) -> float:
    def once() -> float:
        start = time.perf_counter()
        job()
        return time.perf_counter() - start

    return min(once() for _ in range(repeats))


def command(*arguments: object, repeats: int = 3) -> float:
    return seconds(
        lambda: subprocess.run([sys.executable, *map(str, arguments)], capture_output=True, check=True), repeats
    )


def peak_gigabytes(*arguments: object) -> float:
    """Of a `larc` command, on Linux."""
    script = "import larc.app.cli as cli; assert cli.main() < 2; print(open('/proc/self/status').read())"
    done = subprocess.run([sys.executable, "-c", script, *map(str, arguments)], capture_output=True, check=True)
    return int(done.stdout.rpartition(b"VmHWM:")[2].split()[0]) * 1024 / 1e9


def show(title: str, taken: float, baseline: str = "", its_time: float = 0.0) -> None:
    ratio = f"{taken / its_time:.3g} x" if taken > its_time > 0 else f"{its_time / taken:.3g} x as fast as"
    print(f"{title:<56}{taken * 1000:>10.2f} ms", f"  {ratio} {baseline}" if baseline else "", flush=True)
